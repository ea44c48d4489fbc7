//! The regular grid that covers a mesh: in longitude and latitude, or about the pole that wastes fewest points.

use skybrick_field::{Axis, Earth, Grid, Projection, wrap_degrees};

use super::{direction, lon_lat};

/// That of ICON, MPAS and, but for 9 m, CAM.
const EARTH: Earth = Earth::sphere(6_371_229.0);
/// A rotated grid is taken if the plain one has this many times its points.
const WORTH_ROTATING: f64 = 1.25;
/// So many centres choose the projection.
const SAMPLE: usize = 4096;
/// A mesh that is wider than this circles the globe.
const WIDEST_DEG: f64 = 300.0;

/// The box around some places, on a projection's plane.
struct Extent {
    projection: Projection,
    x: [f64; 2],
    y: [f64; 2],
}

/// No coarser than `spacing_deg` anywhere, unless that takes more than `most_points`.
pub fn grid(
    places: &[[f64; 2]],
    middle: [f64; 2],
    [spacing_deg, widest_deg]: [f64; 2],
    most_points: usize,
) -> Grid {
    let placed = || places.iter().copied().filter(|[lon, lat]| (lon + lat).is_finite());
    let sample: Vec<_> = placed().step_by(places.len().div_ceil(SAMPLE)).collect();
    let rotated = (0..180).step_by(5).map(|bearing| (rotated_about(middle, bearing.into()), WORTH_ROTATING));
    let scored = [(Projection::LonLat, 1.0)].into_iter().chain(rotated).map(|(projection, handicap)| {
        (handicap * Extent::new(projection, middle, sample.iter().copied(), widest_deg).area(), projection)
    });
    let projection = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Projection::LonLat, |best| best.1);
    let extent = Extent::new(projection, middle, placed(), widest_deg);

    let mut step = rounded_down(spacing_deg.clamp(1e-5, 45.0));
    loop {
        let grid = extent.grid(step);
        if Grid::check_shape(grid.shape()).is_ok() && grid.point_count() <= most_points {
            return grid;
        }
        step *= 1.01;
    }
}

/// With `middle` on its equator at x = 0, and its y axis along `bearing`.
fn rotated_about(middle: [f64; 2], bearing: f64) -> Projection {
    let [lon, lat] = middle;
    let (north, east) = (direction([lon, lat + 90.0]), direction([lon + 90.0, 0.0]));
    let (sin, cos) = bearing.to_radians().sin_cos();
    let pole = north * cos + east * sin;
    // Round numbers give the same grid for centres that were rounded differently.
    let rounded = |degrees: f64| (degrees * 10.0).round() / 10.0;
    let [pole_lon, pole_lat] = lon_lat(pole * pole.z.signum()).map(rounded);
    let about = |north_pole_grid_lon| Projection::RotatedPole { pole_lon, pole_lat, north_pole_grid_lon };
    about(rounded(-about(0.0).forward(EARTH, middle)[0]))
}

/// To two digits.
fn rounded_down(step: f64) -> f64 {
    let unit = 10f64.powf(step.log10().floor() - 1.0);
    (step / unit).floor() * unit
}

impl Extent {
    fn new(
        projection: Projection,
        middle: [f64; 2],
        places: impl Iterator<Item = [f64; 2]>,
        widest_deg: f64,
    ) -> Self {
        let middle = projection.forward(EARTH, middle)[0];
        let [mut x, mut y] = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
        for [own_x, own_y] in places.map(|place| projection.forward(EARTH, place)) {
            let own_x = middle + wrap_degrees(own_x - middle);
            (x, y) = ([x[0].min(own_x), x[1].max(own_x)], [y[0].min(own_y), y[1].max(own_y)]);
        }
        // A triangle may then lie over a pole.
        if x[1] - x[0] + 2.0 * widest_deg > WIDEST_DEG {
            (x, y) = ([-180.0, 180.0], [y[0] - widest_deg, y[1] + widest_deg]);
        }
        Self { projection, x, y: y.map(|lat| lat.clamp(-90.0, 90.0)) }
    }

    /// The length of a degree along its longest row, in degrees of arc.
    fn row_scale(&self) -> f64 {
        0f64.max(self.y[0]).min(self.y[1]).to_radians().cos().max(0.01)
    }

    fn area(&self) -> f64 {
        (self.x[1] - self.x[0]) * self.row_scale() * (self.y[1] - self.y[0])
    }

    /// The part of a global grid that holds it.
    fn grid(&self, step: f64) -> Grid {
        let part = |[low, high]: [f64; 2], step: f64, whole: f64| {
            let steps = (whole / step - 1e-6).ceil().max(2.0);
            let index = |degrees: f64| (degrees / whole + 0.5) * steps;
            let first = index(low).floor();
            ((first / steps - 0.5) * whole, whole / steps, index(high).ceil() - first + 1.0, steps)
        };
        let (start, x_step, count, circle) = part(self.x, step / self.row_scale(), 360.0);
        let x = Axis::Regular { start: wrap_degrees(start), step: x_step, count: count.min(circle) as usize };
        let (start, step, count, _) = part(self.y, step, 180.0);
        Grid::new(self.projection, EARTH, x, Axis::Regular { start, step, count: count as usize })
    }
}
