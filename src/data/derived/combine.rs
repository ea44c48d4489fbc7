//! Means and differences, point by point. They are linear, and so may be interpolated afterwards.

use skybrick_bricks::{FieldIndex, LoadedField, NO_ECHO_CODE, Scale};
use skybrick_field::Blend;

use super::{BrickJob, DerivedCache, Step, TOP_CODE, level_range, made_array, no_echo, scale_over, union};
use crate::{
    data::{DataCache, Field, together},
    error::Wait,
    scene::Statistic,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// Point by point, only the mean.
    Statistic(Statistic),
    /// The first field less the second, which this scale and offset bring to the first one's unit.
    Difference([f64; 2]),
}

impl Operation {
    fn scale(self, inputs: &[Field], level: usize) -> Option<Scale> {
        let ranges: Vec<_> =
            inputs.iter().map(|input| level_range(&input.index, level)).collect::<Option<_>>()?;
        match self {
            Self::Statistic(_) => ranges.into_iter().reduce(union).map(scale_over),
            Self::Difference([scale, offset]) => {
                Some(difference_scale(ranges[0], ranges[1].map(|value| value * scale + offset)))
            }
        }
    }
}

/// For the differences between values in two ranges.
pub(super) fn difference_scale(ours: [f64; 2], theirs: [f64; 2]) -> Scale {
    let [low, high] = union(ours, theirs);
    // With a power of two as the step, no difference is exactly zero.
    let step = ((high - low).max(1e-30) / f64::from(TOP_CODE / 2)).log2().ceil().exp2();
    let half = ((high - low) / step).ceil();
    Scale { offset: -half * step, step, top: 2 * half as u16 }
}

impl DerivedCache {
    /// On the points of the first of `fields`, at which the others are sampled.
    pub(super) fn combined(&mut self, operation: Operation, fields: &[Field]) -> Field {
        let inputs: Vec<Field> = fields.iter().map(|field| self.aligned(field, &fields[0])).collect();
        let describe = |index: &mut FieldIndex, id| {
            let scales = (0..index.levels.count()).map(|level| operation.scale(&inputs, level)).collect();
            index.values = made_array(index, id, scales);
            index.blend = if index.levels.sweeps().is_some() { Blend::Moment } else { Blend::Linear };
        };
        self.derive(&fields[0], Step::Combine(operation, inputs.clone()), &describe)
    }
}

/// Adds one level of a loaded brick to `totals`, with a weight and an offset. Where a value is missing, so is the total.
fn add(input: &LoadedField, level: usize, totals: &mut [f64], [weight, offset]: [f64; 2]) {
    let (Some(scale), brick) = (input.values.scales[level], &input.values.bricks[0].2) else {
        return totals.fill(f64::NAN);
    };
    let (codes, no_echo) =
        (&brick.codes[(level - input.region.levels.start) * totals.len()..], no_echo(&input.index));
    for (total, &code) in totals.iter_mut().zip(codes) {
        let value = match code {
            ..=TOP_CODE => scale.offset + f64::from(code) * scale.step,
            NO_ECHO_CODE => no_echo,
            _ => f64::NAN,
        };
        *total += value * weight + offset;
    }
}

pub(super) fn make(
    cache: &mut DataCache,
    job: &BrickJob,
    operation: Operation,
    inputs: &[Field],
) -> Result<Vec<f64>, Wait> {
    let inputs = together(inputs.iter().map(|input| input.load(cache, job.region())))?;
    let mut values = vec![0.0; job.area() * job.levels.len()];
    cache.scheduler.budget.spend()?;

    for (totals, level) in values.chunks_mut(job.area()).zip(job.levels.clone()) {
        for (n, input) in inputs.iter().enumerate() {
            let weight = match operation {
                Operation::Statistic(_) => [1.0 / inputs.len() as f64, 0.0],
                Operation::Difference(_) if n == 0 => [1.0, 0.0],
                Operation::Difference([scale, offset]) => [-scale, -offset],
            };
            add(input, level, totals, weight);
        }
    }
    Ok(values)
}
