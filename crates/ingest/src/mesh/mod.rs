//! Recovers a grid from the longitude and latitude of each of its points.
//!
//! WRF's projection attributes go stale when a nest moves or a file is cropped, and cfgrib, wgrib2
//! and CDO often write none. So a projection is only proposed, by the file or from the shape of the
//! mesh, and is accepted if it makes the rows and columns straight.

mod patches;
mod proposals;

use std::borrow::Cow;

use skybrick_field::{Column, Earth, Projection};

use crate::{Error, Layout, Remark, cf::units, container::Planes};

pub const WGS84: Earth = Earth { radius_m: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };
/// How far positions stray when a model computes them in single precision.
const ROUNDING_M: f64 = 30.0;
/// How far a point may lie from where its grid has it, in cells.
const TOLERANCE_CELLS: f64 = 0.05;
/// How far an axis may stray from even spacing, and still be taken for even.
const UNEVEN_CELLS: f64 = 0.5;
/// This many rows and columns are checked.
const CHECKED_LINES: usize = 9;

pub struct Mesh {
    shape: [usize; 2],
    /// How far neighbours along x and y are apart in the two lists.
    strides: [usize; 2],
    lon_lat: [Vec<f32>; 2],
}

pub struct Fit {
    pub layout: Layout,
    /// Its projection is not the one that the file states.
    is_recovered: bool,
    /// Some points lie beside the grid.
    pub is_patched: bool,
}

impl Fit {
    /// What was inferred from the `places`, which names the longitudes and latitudes.
    pub fn remarks(&self, places: &str) -> impl Iterator<Item = Remark> + use<> {
        let projection = self.layout.grid.projection;
        let recovered = (self.is_recovered && projection != Projection::LonLat).then(|| Remark {
            name: "the projection".into(),
            reason: format!("{}, on which {places} make a rectangle", projection.name()),
        });
        let patched = self.is_patched.then(|| Remark {
            name: "the grid".into(),
            reason: format!(
                "{places} lie beside it in patches, as beneath a nest with feedback, so the points around them place it"
            ),
        });
        recovered.into_iter().chain(patched)
    }
}

impl Mesh {
    pub fn read([lon, lat]: [Planes; 2]) -> Result<Self, Error> {
        let shape = lon.horizontal.map(|axis| lon.variable.dimensions[axis].len);
        Layout::check_shape(shape)?;
        Ok(Self { shape, strides: [1, shape[0]], lon_lat: [read_degrees(&lon)?, read_degrees(&lat)?] })
    }

    pub fn transposed(self) -> Self {
        Self { shape: [self.shape[1], self.shape[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }

    pub fn coincides_with(&self, other: &Self) -> bool {
        let differs = |(a, b): (&f32, &f32)| (a - b).abs() > 1e-4;
        self.lon_lat.iter().zip(&other.lon_lat).all(|(own, others)| !own.iter().zip(others).any(differs))
    }

    fn at(&self, [i, j]: [usize; 2]) -> [f64; 2] {
        self.lon_lat.each_ref().map(|values| values[i * self.strides[0] + j * self.strides[1]].into())
    }

    /// How far a layout puts some of its columns from their places, in multiples of the tolerance.
    fn misfits(&self, layout: &Layout, columns: impl Iterator<Item = Column>) -> impl Iterator<Item = f64> {
        let (grid, [nx, ny]) = (&layout.grid, layout.grid.shape());
        let distance_m = |a, b| grid.earth.radius_m * length(minus(direction(a), direction(b)));
        let cell_m = distance_m(grid.lon_lat([nx / 2, ny / 2]), grid.lon_lat([nx / 2, ny / 2 - 1]));
        columns.map(move |column| {
            let apart_m = distance_m(grid.lon_lat(column), self.at(layout.in_file(column)));
            apart_m / ROUNDING_M.max(TOLERANCE_CELLS * cell_m)
        })
    }

    fn all_misfits(&self, layout: &Layout) -> impl Iterator<Item = f64> {
        let shape = layout.grid.shape();
        self.misfits(layout, (0..2).flat_map(move |axis| lines(shape, axis)).flatten())
    }

    /// Whether a layout puts any point elsewhere than the mesh does. Missing points say nothing.
    pub fn contradicts(&self, layout: &Layout) -> bool {
        self.all_misfits(layout).any(|misfit| misfit > 1.0)
    }

    /// Whether a layout puts a corner where the mesh does. Of a patched mesh, no more can be asked.
    pub fn touches(&self, layout: &Layout) -> bool {
        self.misfits(layout, corners(layout.grid.shape()).into_iter()).any(|misfit| misfit <= 1.0)
    }

    /// On the `stated` projection, or else on any other that fits.
    pub fn fit(&self, stated: Option<Projection>, earth: Earth) -> Option<Fit> {
        let exact = self.exact_layout(stated, earth).map(|layout| (layout, false));
        let (layout, is_patched) = exact.or_else(|| Some((patches::layout(self, stated, earth)?, true)))?;
        Some(Fit { is_recovered: Some(layout.grid.projection) != stated, is_patched, layout })
    }

    fn exact_layout(&self, stated: Option<Projection>, earth: Earth) -> Option<Layout> {
        let on = |projection, earth| {
            let [x, y] = [0, 1].map(|axis| self.axis(projection, earth, axis));
            Layout::new(projection, earth, &x, &y).ok()
        };
        let fits = |layout: &Layout| !self.contradicts(layout);
        let stated = stated.and_then(|projection| on(projection, earth)).filter(fits);
        stated.or_else(|| on(Projection::LonLat, earth).filter(fits)).or_else(|| {
            // A small domain fits several. The less usual must fit clearly better.
            let proposals = [
                (self.cone(earth), earth, 1.0),
                (self.rotated_pole(), earth, 2.0),
                (self.cone(WGS84), WGS84, 4.0),
            ];
            let scored = proposals.into_iter().filter_map(|(projection, earth, handicap)| {
                let layout = on(projection?, earth).filter(fits)?;
                Some((handicap * self.all_misfits(&layout).fold(0.0, f64::max), layout))
            });
            scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, layout)| layout)
        })
    }

    /// The coordinates along x or y, evenly spaced unless they clearly are not.
    fn axis(&self, projection: Projection, earth: Earth, axis: usize) -> Vec<f64> {
        let period = projection.x_period(earth).filter(|_| axis == 0);
        let on_plane = |index, across| {
            projection.forward(earth, self.at(if axis == 0 { [index, across] } else { [across, index] }))
                [axis]
        };
        let mut values: Vec<f64> = Vec::new();
        for index in 0..self.shape[axis] {
            let near = values.last().copied().unwrap_or_else(|| on_plane(0, self.shape[1 - axis] / 2));
            let unwrapped = |value: f64| {
                period.map_or(value, |period| value - period * ((value - near) / period).round())
            };
            values
                .push(median(spread(self.shape[1 - axis]).map(|across| unwrapped(on_plane(index, across)))));
        }
        let half = values.len() / 2;
        let step = median(values.iter().zip(&values[half..]).map(|(low, high)| (high - low) / half as f64));
        let start = median(values.iter().enumerate().map(|(index, value)| value - step * index as f64));
        let even: Vec<f64> = (0..values.len()).map(|index| start + step * index as f64).collect();
        let mut strays = even.iter().zip(&values).map(|(even, value)| (even - value).abs());
        let is_even = if projection.is_in_degrees() {
            strays.all(|degrees| degrees.to_radians() * earth.radius_m < ROUNDING_M)
        } else {
            strays.all(|m| m < UNEVEN_CELLS * step.abs())
        };
        if is_even { even } else { values }
    }
}

/// A plane of longitudes or latitudes, with x fastest.
pub fn read_degrees(planes: &Planes) -> Result<Vec<f32>, Error> {
    let shape = planes.horizontal.map(|axis| planes.variable.dimensions[axis].len);
    let degrees = units::degrees(planes.variable.units()) as f32;
    let copy = move |values: Cow<[f32]>, [dx, dy]: [usize; 2]| {
        let mut plane = Vec::with_capacity(shape[0] * shape[1]);
        for j in 0..shape[1] {
            plane.extend((0..shape[0]).map(|i| degrees * values[i * dx + j * dy]));
        }
        plane.into()
    };
    planes.map(0..1, copy)?.remove(0).get().map(|plane| plane.values)
}

/// Indices from the first of `count` to the last.
fn spread(count: usize) -> impl Iterator<Item = usize> {
    (0..CHECKED_LINES).map(move |line| line * (count - 1) / (CHECKED_LINES - 1))
}

/// The points of each checked row (0) or column (1).
fn lines(shape: [usize; 2], axis: usize) -> impl Iterator<Item = impl Iterator<Item = Column>> {
    spread(shape[1 - axis]).map(move |line| {
        (0..shape[axis]).map(move |along| if axis == 0 { [along, line] } else { [line, along] })
    })
}

fn corners([nx, ny]: [usize; 2]) -> [Column; 4] {
    [[0, 0], [nx - 1, 0], [0, ny - 1], [nx - 1, ny - 1]]
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

pub fn direction([lon, lat]: [f64; 2]) -> [f64; 3] {
    let (lon, lat) = (lon.to_radians(), lat.to_radians());
    [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
}

fn minus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn length(vector: [f64; 3]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}
