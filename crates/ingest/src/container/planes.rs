//! Reads horizontal planes out of a variable, whatever the order of its dimensions.

use std::{ops::Range, sync::Arc};

use skybrick_field::Plane;

use super::{Variable, chunk_cache};
use crate::{Error, Layout};

/// Levels are read together up to this many values, so that the copies in between stay small.
const BATCH_VALUES: usize = 1 << 18;

/// The planes of a variable at one time, for one member.
#[derive(Clone)]
pub struct Planes {
    pub variable: Arc<Variable>,
    /// Which of the variable's dimensions are x and y.
    pub horizontal: [usize; 2],
    pub vertical: Option<usize>,
    /// An index along each dimension; those of the three above do not matter.
    pub at: Vec<usize>,
}

impl Planes {
    pub fn read(&self, layout: &Layout, levels: Range<usize>) -> Result<Vec<Plane>, Error> {
        let step = self.variable.packing.step();
        self.map(levels, |values, strides| Plane { values: layout.gather(values, strides), step })
    }

    /// Hands each level to `arrange`, as values whose neighbours along x and y are the given strides apart.
    pub fn map<T>(
        &self,
        levels: Range<usize>,
        arrange: impl Fn(&[f32], [usize; 2]) -> T,
    ) -> Result<Vec<T>, Error> {
        let variable = &*self.variable;
        let mut ranges: Vec<_> = self.at.iter().map(|&index| index..index + 1).collect();
        for axis in self.horizontal {
            ranges[axis] = 0..variable.dimensions[axis].len;
        }
        variable.check_size(&ranges)?;
        let chunk_shape = variable.array.chunk_shape()?;
        let spans_planes = |shape: &Vec<usize>| {
            let spans = |axis: usize| shape[axis].min(variable.dimensions[axis].len) > 1;
            (0..shape.len()).any(|axis| !self.horizontal.contains(&axis) && spans(axis))
        };
        let shared_chunks = chunk_shape.filter(spans_planes);
        let planes_lie_apart = self.horizontal.iter().all(|&axis| self.vertical < Some(axis));
        let batch = if planes_lie_apart && shared_chunks.is_none() {
            BATCH_VALUES / ranges.iter().map(Range::len).product::<usize>().max(1)
        } else {
            levels.len()
        };

        let mut planes = Vec::with_capacity(levels.len());
        for first in levels.clone().step_by(batch.max(1)) {
            let batch = first..levels.end.min(first + batch.max(1));
            if let Some(axis) = self.vertical {
                ranges[axis] = batch.clone();
            }
            let values = match &shared_chunks {
                Some(shape) if chunk_cache::can_hold(shape) => chunk_cache::values(variable, shape, &ranges)?,
                _ => variable.values(&ranges)?,
            };
            let stride = |axis: usize| ranges[axis + 1..].iter().map(Range::len).product::<usize>();
            let (level_stride, strides) = (self.vertical.map_or(0, stride), self.horizontal.map(stride));
            planes.extend((0..batch.len()).map(|level| arrange(&values[level * level_stride..], strides)));
        }
        Ok(planes)
    }
}
