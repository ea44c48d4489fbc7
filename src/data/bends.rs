//! How sharply a field rises and bends. This decides how far apart a ray's samples of a volume may be,
//! and whether a thin feature of a transfer function could fall between them.

use glam::{DVec2, Vec2};
use skybrick_bricks::{BRICK_SHAPE, LoadedField};
use skybrick_field::{Missing, sample_column};

const SAMPLES: usize = 1500;

/// Values at scattered points, each with its first and second differences.
pub struct Bends(Vec<(f32, [Vec2; 2])>);

/// Mean differences over one cell (x) and over one level (y).
pub struct Roughness {
    pub rise: DVec2,
    pub bend: DVec2,
}

impl Bends {
    /// Between two heights, as -ln p or m, that are `levels` apart.
    pub fn measure(field: &LoadedField, [bottom, top]: [f64; 2], levels: f64) -> Self {
        let (stacks, shape) = (&field.region.stacks, field.grid.shape());
        let position = |upward| field.levels.axis().position(upward);
        let at = |column, upward: f64| match sample_column(&field.levels, field, column, position(upward)) {
            Err(Missing::NoEcho) => Some(0.0),
            sample => sample.ok(),
        };
        let sample = |n: usize| {
            let shares = super::evenly(n);
            let column = [0, 1].map(|axis| {
                let first = stacks[n % stacks.len()][axis] * BRICK_SHAPE[axis];
                first + (shares[axis] * BRICK_SHAPE[axis].min(shape[axis] - first) as f64) as usize
            });
            let (upward, rise) = (bottom + (top - bottom) * shares[2], (top - bottom) / levels);
            let beside = |offset: isize| {
                let mut moved = column;
                moved[n % 2] =
                    column[n % 2].checked_add_signed(offset).filter(|&index| index < shape[n % 2])?;
                at(moved, upward)
            };
            let value = at(column, upward)?;
            let before = DVec2::new(beside(-1)?, at(column, upward - rise)?);
            let after = DVec2::new(beside(1)?, at(column, upward + rise)?);
            Some((value as f32, [after - value, after + before - 2.0 * value].map(|sum| sum.abs().as_vec2())))
        };
        Self((0..SAMPLES).filter_map(sample).collect())
    }

    /// Where the value is in `intervals`, if it is at any of the points.
    pub fn among(&self, intervals: &[[f64; 2]]) -> Option<Roughness> {
        let (mut count, mut rise, mut bend) = (0.0, DVec2::ZERO, DVec2::ZERO);
        for (value, [first, second]) in &self.0 {
            if intervals.iter().any(|&[low, high]| (low..=high).contains(&f64::from(*value))) {
                (count, rise, bend) = (count + 1.0, rise + first.as_dvec2(), bend + second.as_dvec2());
            }
        }
        (count > 0.0).then(|| Roughness { rise: rise / count, bend: bend / count })
    }
}
