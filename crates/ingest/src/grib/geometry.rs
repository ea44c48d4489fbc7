//! From a grid's description to the places of its points, and from the file's order to the grid's.

use std::{f64::consts::PI, sync::Arc};

use skybrick_field::{Axis, Earth, Grid, Plane, Projection, axes_turn, wrap_degrees};

use super::thinned::Thinned;
use crate::{Error, Layout, unstructured::Remap};

/// GRIB1 rounds angles to thousandths of a degree.
const ROUNDING_DEG: f64 = 2e-3;

// Flag table 3.4, the scanning mode.
const WESTWARD: u8 = 0x80;
const NORTHWARD: u8 = 0x40;
const COLUMNS_FIRST: u8 = 0x20;
const ALTERNATING: u8 = 0x10;
const STAGGERED: u8 = 0x0e;

/// What a grid section of either edition says.
pub struct Description {
    pub earth: Earth,
    pub shape: [usize; 2],
    /// Empty unless rows differ in length.
    pub row_lengths: Vec<usize>,
    /// The longitude and latitude of the first point; on a rotated grid, its own.
    pub first: [f64; 2],
    pub spacing: Spacing,
    pub projection: Projection,
    pub scanning: u8,
    /// Flag table 3.3.
    pub component_flags: u8,
}

pub enum Spacing {
    /// Evenly up to the last point; or along y on Gaussian latitudes, of which a hemisphere has so many.
    Degrees {
        last: [f64; 2],
        step_x: Option<f64>,
        gaussian: Option<usize>,
    },
    Metres([f64; 2]),
}

pub struct Geometry {
    pub grid: Arc<Grid>,
    /// How many points the file has.
    pub point_count: usize,
    /// u and v lie along the grid's axes, and these are not east and north.
    pub has_grid_winds: bool,
    order: Order,
    /// The length of the runs of points, if every other one is backwards.
    alternating: Option<usize>,
}

enum Order {
    Full { layout: Layout, strides: [usize; 2] },
    Reduced { north_first: bool },
    Thinned { layout: Layout, thinned: Thinned },
    Mesh(Arc<Remap>),
}

impl Description {
    /// The projection of a grid whose south pole is moved, and which is then turned about its axis.
    pub fn rotated([south_lon, south_lat]: [f64; 2], angle: f64) -> Projection {
        Projection::RotatedPole {
            pole_lon: wrap_degrees(south_lon + 180.0),
            pole_lat: -south_lat,
            north_pole_grid_lon: 0.0 - angle,
        }
    }

    /// NCEP describes a rotated grid by the true longitude and latitude of its centre and corners.
    /// A last point of 0, 0 is not given, and lies opposite the first.
    pub fn around(self, [lon, lat]: [f64; 2], last: [f64; 2]) -> Result<Self, Error> {
        let projection = if lat >= 0.0 {
            Self::rotated([lon, lat - 90.0], 0.0)
        } else {
            Self::rotated([lon + 180.0, -90.0 - lat], 180.0)
        };
        let first = projection.forward(self.earth, self.first);
        let last = if last == [0.0; 2] { first.map(|at| -at) } else { projection.forward(self.earth, last) };
        let directions = [self.scanning & WESTWARD == 0, self.scanning & NORTHWARD != 0];
        if [0, 1].map(|axis| last[axis] > first[axis]) != directions {
            return Err(Error::Unsupported(
                "the corners of its rotated grid contradict its scanning mode".into(),
            ));
        }
        Ok(Self {
            projection,
            first,
            spacing: Spacing::Degrees { last, step_x: None, gaussian: None },
            ..self
        })
    }

    pub fn lambert(central_lon: f64, parallels: [f64; 2]) -> Projection {
        Projection::Lambert { central_lon: wrap_degrees(central_lon), origin_lat: parallels[0], parallels }
    }

    /// `centre_flags` is flag table 3.5.
    pub fn polar(central_lon: f64, true_lat: f64, centre_flags: u8) -> Projection {
        let true_lat = if centre_flags & 0x80 == 0 { true_lat } else { -true_lat.abs() };
        Projection::PolarStereographic { central_lon: wrap_degrees(central_lon), true_lat }
    }

    /// GRIB has no central meridian for this; the grid's middle keeps the map in one piece.
    pub fn mercator([first_lon, last_lon]: [f64; 2], true_lat: f64, scanning: u8) -> Projection {
        let [west, east] =
            if scanning & WESTWARD == 0 { [first_lon, last_lon] } else { [last_lon, first_lon] };
        let central_lon = wrap_degrees(west + (east - west).rem_euclid(360.0) / 2.0).round();
        Projection::Mercator { central_lon, true_lat }
    }

    pub fn geometry(self) -> Result<Geometry, Error> {
        let is_reduced = !self.row_lengths.is_empty();
        let [nx, ny] = [self.row_lengths.iter().copied().max().unwrap_or(self.shape[0]), self.shape[1]];
        if nx.max(ny) > Grid::MAX_SIDE || nx.saturating_mul(ny) > Grid::MAX_POINTS {
            return Err(Error::Unsupported(format!(
                "its grid is {nx} × {ny} points; the limits are {} a side and {} in all",
                Grid::MAX_SIDE,
                Grid::MAX_POINTS
            )));
        }
        if self.scanning & STAGGERED != 0 {
            return Err(staggered_rows());
        }
        let (x, y) = self.coordinates([nx, ny])?;
        let columns_first = self.scanning & COLUMNS_FIRST != 0;
        let (grid, order, point_count) = if is_reduced {
            self.reduced(x, &y)?
        } else {
            let layout = Layout::new(self.projection, self.earth, &x, &y)?;
            let strides = if columns_first { [ny, 1] } else { [1, nx] };
            (layout.grid.clone(), Order::Full { layout, strides }, nx * ny)
        };
        Ok(Geometry {
            grid,
            point_count,
            has_grid_winds: axes_turn(self.projection) && self.component_flags & 0x08 != 0,
            order,
            alternating: (self.scanning & ALTERNATING != 0).then_some(if columns_first { ny } else { nx }),
        })
    }

    /// Along x and y, in the file's order.
    fn coordinates(&self, [nx, ny]: [usize; 2]) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let evenly = |start: f64, step: f64, count| (0..count).map(|i| start + step * i as f64).collect();
        let x_sign = if self.scanning & WESTWARD == 0 { 1.0 } else { -1.0 };
        match self.spacing {
            Spacing::Metres([dx, dy]) => {
                let [x, y] = self.projection.forward(self.earth, self.first);
                let y_sign = if self.scanning & NORTHWARD == 0 { -1.0 } else { 1.0 };
                Ok((evenly(x, x_sign * dx, nx), evenly(y, y_sign * dy, ny)))
            }
            Spacing::Degrees { last, step_x, gaussian } => {
                let step = longitude_step(x_sign * (last[0] - self.first[0]), step_x, nx);
                let y = match gaussian {
                    Some(per_hemisphere) => gaussian_rows(per_hemisphere, [self.first[1], last[1]], ny)?,
                    None => evenly(self.first[1], (last[1] - self.first[1]) / (ny as f64 - 1.0), ny),
                };
                Ok((evenly(self.first[0], x_sign * step, nx), y))
            }
        }
    }

    /// Rows that circle the globe eastward are kept as they are, and others are filled up.
    fn reduced(&self, x: Vec<f64>, y: &[f64]) -> Result<(Arc<Grid>, Order, usize), Error> {
        let (north_first, mut lats, mut row_lengths) =
            (y.first() > y.last(), y.to_vec(), self.row_lengths.clone());
        if north_first {
            lats.reverse();
            row_lengths.reverse();
        }
        let grid = Grid::new(self.projection, self.earth, Axis::through(x.clone()), Axis::through(lats));
        let (grid, is_eastward) =
            (Grid { row_lengths: Some(row_lengths), ..grid }, self.scanning & !NORTHWARD == 0);
        if is_eastward && grid.check().is_ok() {
            return Ok((grid.into(), Order::Reduced { north_first }, self.row_lengths.iter().sum()));
        }
        Layout::check_shape([x.len(), y.len()])?;
        let thinned = match self.spacing {
            Spacing::Degrees { gaussian: None, .. } if is_eastward => {
                Thinned::spanning(&self.row_lengths, x, grid.wraps)
            }
            Spacing::Degrees { .. } if is_eastward => {
                Thinned::cut_from_circles(&self.row_lengths, [x[0], x[x.len() - 1]])
            }
            _ => {
                return Err(Error::Unsupported(
                    "a reduced grid is read only if its rows run eastward".into(),
                ));
            }
        };
        let (layout, count) =
            (Layout::new(self.projection, self.earth, &thinned.columns, y)?, thinned.point_count());
        Ok((layout.grid.clone(), Order::Thinned { layout, thinned }, count))
    }
}

/// Writers differ on which points of a thinned grid's rows lie within its area.
pub fn misfit_rows() -> Error {
    Error::Unsupported("the rows of its reduced grid do not add up to its number of values".into())
}

pub fn staggered_rows() -> Error {
    Error::Unsupported("a grid with staggered rows, such as Arakawa's E grid, is not read".into())
}

pub fn unread_grid(what: &str) -> Error {
    Error::Unsupported(format!("{what} is not read"))
}

pub fn spectral() -> Error {
    Error::Unsupported("spectral fields are not read; `cdo sp2gpl IN OUT` makes them readable".into())
}

/// The stated step is often rounded, so it only says whether the row goes round more than once.
fn longitude_step(difference: f64, stated: Option<f64>, count: usize) -> f64 {
    let steps = count as f64 - 1.0;
    let mut span = difference.rem_euclid(360.0);
    if span < ROUNDING_DEG || stated.is_some_and(|step| (step * steps - span - 360.0).abs() < step) {
        span += 360.0;
    }
    let closing = 360.0 / count as f64;
    if (span + closing - 360.0).abs() < ROUNDING_DEG { closing } else { span / steps }
}

/// `count` Gaussian latitudes, from the one at `first` towards `last`.
fn gaussian_rows(per_hemisphere: usize, [first, last]: [f64; 2], count: usize) -> Result<Vec<f64>, Error> {
    const MOST: usize = Grid::MAX_SIDE / 2;
    let total = 2 * per_hemisphere.min(MOST);
    let start = ((90.0 - first) / 180.0 * (total as f64 + 0.5) - 0.75).round() as i64;
    let rows = (0..count as i64).map(|row| if first > last { start + row } else { start - row });
    if per_hemisphere > MOST || !rows.clone().all(|row| (0..total as i64).contains(&row)) {
        return Err(Error::Unsupported(format!(
            "its {count} rows do not fit a Gaussian grid N{per_hemisphere}"
        )));
    }
    Ok(rows.map(|row| gaussian_latitude(total, row as usize)).collect())
}

/// Row `row` from the north lies at a root of the Legendre polynomial, found by Newton's method.
fn gaussian_latitude(degree: usize, row: usize) -> f64 {
    /// Further from a pole, Tricomi's first guess is within a centimetre, and saves a sum over all rows.
    const POLAR_ROWS: usize = 32;
    let n = degree as f64;
    let angle = PI * (row as f64 + 0.75) / (n + 0.5);
    let mut x = (angle + 1.0 / (8.0 * (n + 0.5).powi(2) * angle.tan())).cos();
    if row.min(degree - 1 - row) >= POLAR_ROWS {
        return x.asin().to_degrees();
    }
    for _ in 0..8 {
        let (below, value) = (1..degree).fold((1.0, x), |(below, value), k| {
            let share = k as f64 / (k as f64 + 1.0);
            (value, x * value + share * (x * value - below))
        });
        let change = value * (x * x - 1.0) / (n * (x * value - below));
        x -= change;
        if change.abs() < 1e-14 {
            break;
        }
    }
    x.asin().to_degrees()
}

impl Geometry {
    /// Template 3.101 has no flag for the winds, which point east and north.
    pub fn of_mesh(remap: Arc<Remap>, point_count: usize) -> Self {
        Self {
            grid: remap.grid.clone(),
            point_count,
            has_grid_winds: false,
            order: Order::Mesh(remap),
            alternating: None,
        }
    }

    pub fn remap(&self) -> Option<&Remap> {
        if let Order::Mesh(remap) = &self.order { Some(remap) } else { None }
    }

    pub fn is_thinned(&self) -> bool {
        matches!(self.order, Order::Thinned { .. })
    }

    /// All of the file's values, in the grid's order.
    pub fn arrange(&self, Plane { mut values, step }: Plane) -> Plane {
        if let Some(run) = self.alternating {
            values.chunks_mut(run).skip(1).step_by(2).for_each(<[f32]>::reverse);
        }
        let values = match &self.order {
            Order::Full { layout, strides } => layout.gather(&values, *strides),
            Order::Thinned { layout, thinned } => layout.reorder(&thinned.filled(&values)),
            Order::Mesh(remap) => return remap.plane(&values, 1),
            Order::Reduced { north_first } => {
                let [nx, ny] = self.grid.shape();
                let (mut plane, mut rest) = (vec![f32::NAN; nx * ny], &values[..]);
                for row in (0..ny).map(|row| if *north_first { ny - 1 - row } else { row }) {
                    let (own, others) = rest.split_at(self.grid.row_length(row));
                    plane[row * nx..][..own.len()].copy_from_slice(own);
                    rest = others;
                }
                plane
            }
        };
        Plane { values, step: step.filter(|_| !self.is_thinned()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From SciPy's `roots_legendre`, on both sides of the change of method.
    #[test]
    fn gaussian_latitudes_are_right_to_a_centimetre() {
        for (degree, row, expected) in [
            (66, 31, 4.060_035_436_565_6),
            (66, 32, 1.353_345_202_533_659),
            (2560, 0, 89.946_187_715_665_62),
            (2560, 31, 87.767_986_033_419_56),
            (2560, 32, 87.697_688_120_188_06),
            (2560, 700, 40.738_136_141_720_17),
            (2560, 2527, -87.697_688_120_188_06),
        ] {
            assert!((gaussian_latitude(degree, row) - expected).abs() < 9e-8, "row {row} of {degree}");
        }
    }
}
