//! How a grid lies on the Earth at each of its points: the lengths of its steps, and their bearing.
//!
//! Both are measured from the projection itself, by a small step on its plane. So each projection
//! is turned and scaled by its own rule, and a new one needs nothing here. Only cones take a
//! short cut, since the largest regional grids lie on them.
//!
//! Vectors "along the grid's axes" are those towards east and north, turned by the angle that north
//! has on the plane. So they keep their length also where x and y do not cross at right angles.

use crate::{Column, Earth, Grid, Projection, difference::Differences, projection::Cone};

/// The Earth's angular velocity, in rad/s.
const OMEGA: f64 = 7.292_115e-5;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    /// Units of the grid's coordinates in a metre, along x and y.
    per_metre: [f32; 2],
    /// How the cells widen: ∂h_y/∂x and ∂h_x/∂y over h_x·h_y, for the step lengths h; in 1/m.
    pub(crate) curvature: [f32; 2],
    /// In 1/s.
    pub(crate) coriolis: f32,
}

struct Measured {
    point: Point,
    skew: [f32; 2],
    bearing: [f64; 2],
}

pub struct Metric {
    pub(crate) grid: Grid,
    /// One for each stored point, or else for each row.
    points: Vec<Point>,
    by_rows: bool,
    /// Where the axes are not square: units of y in a metre along x, and of x in a metre along y.
    skews: Vec<[f32; 2]>,
    differences: Differences,
}

impl Metric {
    pub fn new(grid: &Grid) -> Self {
        let [nx, ny] = grid.shape();
        let by_rows = grid.projection == Projection::LonLat;
        let per_row = if by_rows { 1 } else { nx };
        let (mut points, mut skews) = (Vec::with_capacity(per_row * ny), Vec::new());
        let cone = grid.projection.cone(grid.earth);
        let mut point = |column| {
            cone.as_ref().and_then(|cone| on_cone(cone, grid.position(column))).unwrap_or_else(|| {
                let Measured { point, skew, .. } = measure(grid, column);
                skews.extend((!grid.projection.is_square()).then_some(skew));
                point
            })
        };
        for j in 0..ny {
            if axes_turn(grid.projection) {
                points.extend((0..nx).map(|i| point([i, j])));
            } else {
                points.resize(points.len() + per_row, point([0, j]));
            }
        }
        let mut metric =
            Self { grid: grid.clone(), points, by_rows, skews, differences: Differences::new(grid) };
        if !grid.projection.is_in_degrees() {
            metric.measure_curvature();
        }
        metric
    }

    /// In bytes, roughly.
    pub fn memory(&self) -> usize {
        size_of_val(&self.points[..]) + size_of_val(&self.skews[..])
    }

    #[inline(always)]
    pub(crate) fn point(&self, at: usize, [_, row]: Column) -> &Point {
        &self.points[if self.by_rows { row } else { at }]
    }

    /// A level's change in a metre along x (0) or y (1), at the stored point `at`.
    #[inline(always)]
    pub(crate) fn slope(&self, axis: usize, values: &[f32], at: usize, column: Column) -> f32 {
        let square = self.differences.along(axis, values, column) * self.point(at, column).per_metre[axis];
        match self.skews.get(at) {
            None => square,
            Some(skew) => square + self.differences.along(1 - axis, values, column) * skew[axis],
        }
    }

    /// The divergence of the unit vector along each axis, from its flux through the sides of a cell.
    fn measure_curvature(&mut self) {
        let nx = self.grid.x.count();
        let skew = |at: usize| self.skews.get(at).copied().unwrap_or_default();
        let area = |(at, point): (usize, &Point)| {
            1.0 / (point.per_metre[0] * point.per_metre[1] - skew(at)[0] * skew(at)[1])
        };
        let areas: Vec<f32> = self.points.iter().enumerate().map(area).collect();
        for axis in 0..2 {
            let own: Vec<f32> =
                self.points.iter().zip(&areas).map(|(it, area)| it.per_metre[axis] * area).collect();
            let across: Vec<f32> =
                self.skews.iter().zip(&areas).map(|(skew, area)| skew[axis] * area).collect();
            for (at, point) in self.points.iter_mut().enumerate() {
                let (column, by) = ([at % nx, at / nx], &self.differences);
                let sideways = if across.is_empty() { 0.0 } else { by.along(1 - axis, &across, column) };
                point.curvature[axis] = (by.along(axis, &own, column) + sideways) / areas[at];
            }
        }
    }
}

/// For each stored point of a grid, the sine and cosine of the angle from north, clockwise, to the y axis.
pub struct Bearings(Vec<[f32; 2]>);

impl Bearings {
    pub fn new(grid: &Grid) -> Self {
        let ([nx, ny], cone) = (grid.shape(), grid.projection.cone(grid.earth));
        let bearing = |column| {
            let on_cone = cone.as_ref().and_then(|cone| cone.bearing(grid.position(column)));
            on_cone.unwrap_or_else(|| measure(grid, column).bearing).map(|part| part as f32)
        };
        let mut bearings = Vec::with_capacity(nx * ny);
        (0..ny).for_each(|j| bearings.extend((0..nx).map(|i| bearing([i, j]))));
        Self(bearings)
    }

    /// The eastward (0) or northward (1) `part` of vectors along the grid's axes.
    pub fn to_earth(&self, part: usize, [x, y]: [&[f32]; 2]) -> Vec<f32> {
        let points = self.0.iter().zip(x.iter().zip(y));
        match part {
            0 => points.map(|([sin, cos], (x, y))| cos * x + sin * y).collect(),
            _ => points.map(|([sin, cos], (x, y))| cos * y - sin * x).collect(),
        }
    }

    /// The reverse of [`Self::to_earth`].
    pub fn to_grid(&self, part: usize, [east, north]: [&[f32]; 2]) -> Vec<f32> {
        self.to_earth(1 - part, [north, east])
    }
}

/// Whether x and y are anywhere other than east and north.
pub fn axes_turn(projection: Projection) -> bool {
    !matches!(projection, Projection::LonLat | Projection::Mercator { .. } | Projection::Cartesian { .. })
}

fn on_cone(cone: &Cone, position: [f64; 2]) -> Option<Point> {
    let (sin_lat, metres) = cone.locally(position)?;
    Some(Point {
        per_metre: [(1.0 / metres) as f32; 2],
        curvature: [0.0; 2],
        coriolis: (2.0 * OMEGA * sin_lat) as f32,
    })
}

fn measure(grid: &Grid, column: Column) -> Measured {
    let (projection, [x, y]) = (grid.projection, grid.position(column));
    if let Projection::Cartesian { coriolis, beta } = projection {
        let point =
            Point { per_metre: [1.0; 2], curvature: [0.0; 2], coriolis: (coriolis + beta * y) as f32 };
        return Measured { point, skew: [0.0; 2], bearing: [0.0, 1.0] };
    }
    // A pole is rotated on a sphere, whatever figure the file names. Only there are its axes square.
    let is_rotated = matches!(projection, Projection::RotatedPole { .. });
    let earth = if is_rotated { Earth::sphere(grid.earth.radius_m) } else { grid.earth };
    // About a metre, and towards the equator, so as not to step over a pole.
    let step = if projection.is_in_degrees() { -1e-5 * y.signum() } else { 1.0 };
    let here = projection.inverse(earth, [x, y]);
    let [start, east, north] = frame(earth, here);
    // Metres to the east and north in one unit towards `next`.
    let stride = |next| {
        let [end, ..] = frame(earth, projection.inverse(earth, next));
        [east, north].map(|axis| (0..3).map(|k| (end[k] - start[k]) * axis[k]).sum::<f64>() / step)
    };
    let [y_east, y_north] = stride([x, y + step]);
    let point = |per_metre: [f64; 2], narrowing: f64| Point {
        per_metre: per_metre.map(|units| units as f32),
        // On planes in metres it is measured once all steps are known.
        curvature: [0.0, -narrowing as f32],
        coriolis: (2.0 * OMEGA * here[1].to_radians().sin()) as f32,
    };
    if projection.is_square() {
        let y_step = y_east.hypot(y_north);
        let (x_step, narrowing) = if projection.is_in_degrees() {
            let radius = earth.parallel_radius_m(y);
            (radius.to_radians(), y.to_radians().sin() / radius)
        } else {
            (y_step, 0.0)
        };
        let (point, bearing) =
            (point([1.0 / x_step, 1.0 / y_step], narrowing), [y_east / y_step, y_north / y_step]);
        return Measured { point, skew: [0.0; 2], bearing };
    }
    let [x_east, x_north] = stride([x + step, y]);
    let bearing @ [sin, cos] = [y_east, x_east].map(|part| part / y_east.hypot(x_east));
    let area = x_east * y_north - y_east * x_north;
    let on_plane = |[east, north]: [f64; 2]| {
        [(y_north * east - y_east * north) / area, (x_east * north - x_north * east) / area]
    };
    let [along_x, along_y] = [[cos, -sin], [sin, cos]].map(on_plane);
    Measured {
        point: point([along_x[0], along_y[1]], 0.0),
        skew: [along_x[1] as f32, along_y[0] as f32],
        bearing,
    }
}

/// A place's position from the Earth's centre in m, and its unit vectors to the east and north.
fn frame(earth: Earth, [lon, lat]: [f64; 2]) -> [[f64; 3]; 3] {
    let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (lon.to_radians().sin_cos(), lat.to_radians().sin_cos());
    let squashing = (1.0 - earth.flattening).powi(2);
    let normal = earth.radius_m / (cos_lat * cos_lat + squashing * sin_lat * sin_lat).sqrt();
    [
        [normal * cos_lat * cos_lon, normal * cos_lat * sin_lon, normal * squashing * sin_lat],
        [-sin_lon, cos_lon, 0.0],
        [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
    ]
}
