//! Normal curves: from seeds spread evenly over an isosurface, along the gradient toward its core.
//!
//! The gradient is taken in the scene's own space, so that curves leave the surface at right angles
//! as it is drawn.

use glam::{DVec3, UVec3};

use crate::{
    scene::Palette,
    work::pause,
    world::drawing::{Drawing, Line, StrokeStyle},
};

pub const PALETTE: &str = "plasma";
const COLORS: usize = 16;
const MOST_SEEDS: usize = 500;
const MOST_STEPS: usize = 150;
/// The corners of a tetrahedron give a gradient from four samples.
const CORNERS: [[f64; 3]; 4] = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];

/// All but the field that decides the curves.
#[derive(Clone, Copy, PartialEq)]
pub struct Seeding {
    pub value: f64,
    pub to: Option<f64>,
    /// The low and high corner of the box that the seeds lie in.
    pub bounds: [DVec3; 2],
    /// The bottom and the top that curves stay between.
    pub z_range: [f64; 2],
    /// The field's range at all times, toward an end of which the colours run.
    pub scale: [f64; 2],
    /// Between neighbouring seeds.
    pub spacing: f64,
}

/// NaN is missing.
type Field<'a> = &'a dyn Fn(DVec3) -> f64;
/// Points with their values.
type Curve = Vec<(DVec3, f64)>;

/// Where the value is `level` between two points that lie on either side of it.
fn crossing(field: Field, mut ends: [(DVec3, f64); 2], level: f64) -> DVec3 {
    let guess = |[a, b]: [(DVec3, f64); 2]| a.0.lerp(b.0, (level - a.1) / (b.1 - a.1));
    // Halving comes first, since a secant creeps where it grazes the surface.
    for round in 0..6 {
        let point = if round < 3 { ends[0].0.midpoint(ends[1].0) } else { guess(ends) };
        let value = field(point);
        if value.is_nan() || value == level {
            return point;
        }
        ends[usize::from((value < level) != (ends[0].1 < level))] = (point, value);
    }
    guess(ends)
}

impl Seeding {
    /// The seeds, and whether the core has the higher values: that is the side with less air.
    async fn seeds(&self, field: Field<'_>) -> (Vec<DVec3>, bool) {
        let [low, high] = self.bounds;
        // Shells are thin in the vertical.
        let cells = ((high - low) / self.spacing * DVec3::new(1.0, 1.0, 2.0)).ceil();
        let cells = cells.clamp(DVec3::new(2.0, 2.0, 8.0), DVec3::new(96.0, 96.0, 24.0));
        let size = cells.as_uvec3();
        let index = |n: u32| UVec3::new(n % size.x, n / size.x % size.y, n / size.x / size.y);
        let point = |n: u32| low + (high - low) * (index(n).as_dvec3() + 0.5) / cells;
        let (mut values, mut edges) = (Vec::new(), Vec::new());
        for row in 0..size.y * size.z {
            values.extend((row * size.x..(row + 1) * size.x).map(|n| field(point(n))));
            pause().await;
        }
        for n in 0..size.element_product() {
            for (axis, stride) in [1, size.x, size.x * size.y].into_iter().enumerate() {
                let side = |n: u32| values[n as usize] - self.value;
                if index(n)[axis] + 1 < size[axis] && side(n) * side(n + stride) < 0.0 {
                    edges.push([n, n + stride]);
                }
            }
            if n % 1024 == 0 {
                pause().await;
            }
        }
        // A surface has about three such edges to a square of the spacing.
        let apart = 0.8 * self.spacing * (edges.len() as f64 / (3 * MOST_SEEDS) as f64).sqrt().max(1.0);
        let mut seeds: Vec<DVec3> = Vec::new();
        for ends in edges.into_iter().map(|edge| edge.map(|n| (point(n), values[n as usize]))) {
            let rough = ends[0].0.lerp(ends[1].0, (self.value - ends[0].1) / (ends[1].1 - ends[0].1));
            if seeds.iter().rev().all(|seed| seed.distance_squared(rough) > apart * apart) {
                seeds.push(crossing(field, ends, self.value));
                pause().await;
            }
        }
        let balance: f64 = values.iter().filter(|it| !it.is_nan()).map(|it| (it - self.value).signum()).sum();
        (seeds, balance <= 0.0)
    }

    /// `sign` is 1 to climb, and -1 to descend.
    fn follow(&self, field: Field, seed: DVec3, sign: f64) -> Curve {
        let longest = self.spacing / 3.0;
        let (mut curve, mut step, mut heading) = (vec![(seed, self.value)], longest, DVec3::ZERO);
        for _ in 0..MOST_STEPS {
            let here @ (point, value) = curve[curve.len() - 1];
            // Taken half a step ahead, and as wide as a step, it smooths the field's kinks.
            let middle = point + heading * step / 2.0;
            let corners =
                CORNERS.map(DVec3::from).map(|corner| corner * (field(middle + corner * step / 2.0) - value));
            let gradient = (corners.iter().sum::<DVec3>() * sign).normalize_or_zero();
            // Along a ridge it points from side to side, which the last heading evens out.
            let ahead = (gradient + heading * 0.7).normalize_or_zero();
            let next = point + ahead * step;
            let there = (next, field(next));
            if (there.1 - value) * sign > 0.0 && (self.z_range[0]..=self.z_range[1]).contains(&next.z) {
                if let Some(to) = self.to.filter(|to| (there.1 - to) * sign >= 0.0) {
                    curve.push((crossing(field, [here, there], to), to));
                    break;
                }
                curve.push(there);
                (heading, step) = (ahead, (step * 1.3).min(longest));
            } else if step > longest / 8.0 {
                (heading, step) = (heading * 0.5, step / 2.0);
            } else {
                break;
            }
        }
        // What is left of the zigzag along a ridge.
        for n in (0..3).flat_map(|_| 2..curve.len()).collect::<Vec<_>>() {
            curve[n - 1].0 = curve[n - 1].0.lerp(curve[n - 2].0.midpoint(curve[n].0), 0.5);
        }
        curve
    }

    async fn curves(&self, field: Field<'_>) -> Vec<Curve> {
        let (seeds, is_core_high) = self.seeds(field).await;
        let sign = if self.to.map_or(is_core_high, |to| to > self.value) { 1.0 } else { -1.0 };
        let mut curves = Vec::new();
        for seed in seeds {
            curves.push(self.follow(field, seed, sign));
            pause().await;
        }
        curves
    }

    /// The curves, and the values at the ends of their palette.
    pub async fn drawing(&self, field: Field<'_>) -> (Drawing, Option<[f64; 2]>) {
        let curves = if self.to == Some(self.value) { Vec::new() } else { self.curves(field).await };
        let beyond = curves.iter().flatten().map(|point| point.1).find(|&value| value != self.value);
        let extreme = |value| self.to.unwrap_or(self.scale[usize::from(value > self.value)]);
        let end = beyond.map_or(self.value, extreme);
        let color = |n: usize| {
            Palette::named(PALETTE).and_then(|palette| palette.at((n as f64 + 0.5) / COLORS as f64))
        };
        let mut lines: Vec<Line> = (0..COLORS)
            .map(|n| Line::new(StrokeStyle { color: color(n), ..StrokeStyle::ink(1.0, 1.3) }))
            .collect();
        for piece in curves.iter().flat_map(|curve| curve.windows(2)) {
            let share = ((piece[0].1 + piece[1].1) / 2.0 - self.value) / (end - self.value);
            lines[((share * COLORS as f64) as usize).min(COLORS - 1)].add(&[piece[0].0, piece[1].0]);
        }
        (Drawing { lines, notes: Vec::new() }, (end != self.value).then_some([self.value, end]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORE: DVec3 = DVec3::new(3.0, -2.0, 51.0);
    const BALL: Seeding = Seeding {
        value: 30.0,
        to: None,
        bounds: [DVec3::new(-50.0, -50.0, 0.0), DVec3::new(50.0, 50.0, 100.0)],
        z_range: [0.0, 100.0],
        scale: [0.0, 60.0],
        spacing: 10.0,
    };

    #[test]
    fn in_a_ball_they_are_radii_from_evenly_spread_seeds() {
        for sign in [1.0, -1.0] {
            let field = |point: DVec3| 30.0 + sign * (30.0 - point.distance(CORE));
            for (to, radius, within) in [(None, 0.0, 1.0), (Some(30.0 + sign * 18.0), 12.0, 1e-3)] {
                let curves = crate::work::at_once(Seeding { to, ..BALL }.curves(&field));
                // The ball's area is 113 squares of the spacing.
                assert!((80..160).contains(&curves.len()), "{}", curves.len());
                for curve in &curves {
                    let [seed, end] = [curve[0].0, curve[curve.len() - 1].0].map(|point| point - CORE);
                    assert!((seed.length() - 30.0).abs() < 1e-3, "{seed}");
                    assert!((end.length() - radius).abs() < within, "{end}");
                    assert!(
                        curve.iter().all(|point| (point.0 - CORE).cross(seed.normalize()).length() < 1.5)
                    );
                    let distances =
                        curves.iter().map(|other| other[0].0.distance(curve[0].0)).filter(|&it| it > 0.0);
                    assert!((7.0..14.0).contains(&distances.fold(f64::MAX, f64::min)));
                }
            }
        }
    }
}
