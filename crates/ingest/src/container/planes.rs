//! Reads horizontal planes out of a variable, whatever the order of its dimensions.

use std::{borrow::Cow, ops::Range, sync::Arc};

use skybrick_field::Plane;

use super::{Variable, chunks, element_count, limits::MAX_POINTS, pieces::Pieces};
use crate::{Error, Layout, LazyPlane, memory::Lease};

/// The size of the blocks in which a variable is read whose planes are interleaved.
const BLOCK_VALUES: usize = 1 << 20;
/// More values are read in pieces, since the largest chunk must fit beside them.
const MOST_AT_ONCE: usize = 1 << 25;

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
    pub fn read(&self, layout: &Arc<Layout>, levels: Range<usize>) -> Result<Vec<LazyPlane>, Error> {
        let (layout, step) = (layout.clone(), self.variable.packing.step());
        self.map(levels, move |values, strides| Plane { values: layout.arrange(values, strides), step })
    }

    /// Hands each level to `arrange`, as values whose neighbours along x and y are the given strides apart.
    pub fn map(
        &self,
        levels: Range<usize>,
        arrange: impl Fn(Cow<[f32]>, [usize; 2]) -> Plane + Send + Sync + 'static,
    ) -> Result<Vec<LazyPlane>, Error> {
        let variable = &*self.variable;
        let mut ranges: Vec<_> = self.at.iter().map(|&index| index..index + 1).collect();
        for axis in self.horizontal {
            ranges[axis] = 0..variable.dimensions[axis].len;
        }
        variable.check_size(&ranges, MAX_POINTS)?;
        if variable.dimensions.iter().any(|own| own.len == 0) {
            return Err(Error::Unsupported(format!("{} is empty", variable.name)));
        }
        let chunk_shape = variable.chunk_shape()?.or_else(|| self.blocks());
        let spans = |shape: &[usize], axis: usize| shape[axis].min(variable.dimensions[axis].len) > 1;
        let is_shared = chunk_shape.as_ref().is_some_and(|shape| {
            (0..shape.len()).any(|axis| !self.horizontal.contains(&axis) && spans(shape, axis))
        });
        let planes_lie_apart = self.horizontal.iter().all(|&axis| self.vertical < Some(axis));

        let (own, shape) = (self.clone(), chunk_shape.clone());
        // With the strides along x, y and the levels.
        let read = move |ranges: &[Range<usize>]| {
            let values = match &shape {
                Some(shape) => chunks::values(&own.variable, shape, ranges, is_shared)?,
                None => own.variable.values(ranges)?,
            };
            let stride = |axis: usize| ranges[axis + 1..].iter().map(Range::len).product::<usize>();
            Ok::<_, Error>((values, own.horizontal.map(stride), own.vertical.map_or(0, stride)))
        };
        let vertical = self.vertical;
        let ranges_of = move |levels: Range<usize>| {
            let mut ranges = ranges.clone();
            vertical.inspect(|&axis| ranges[axis] = levels);
            ranges
        };
        if !levels.is_empty() {
            variable.foresee(&ranges_of(levels.clone()));
        }
        // One level at a time, unless that would scatter or repeat reads.
        if planes_lie_apart && !is_shared || levels.is_empty() {
            return Ok(LazyPlane::each(levels, move |level| {
                read(&ranges_of(level..level + 1)).map(|(values, strides, _)| arrange(values.into(), strides))
            }));
        }
        let ranges = ranges_of(levels.clone());
        let len = Some(element_count(ranges.iter().map(Range::len))).filter(|&len| len <= MOST_AT_ONCE);
        if let Some(lease) = len.and_then(|len| Lease::if_free(len * size_of::<f32>())) {
            let (values, strides, level_stride) = read(&ranges)?;
            return Ok(LazyPlane::each(0..levels.len(), move |level| {
                let _ = &lease;
                Ok(arrange(values[level * level_stride..].into(), strides))
            }));
        }
        let shape = chunk_shape.filter(|shape| !shape.contains(&0)).unwrap_or_else(|| self.runs());
        let (pieces, width) = (Pieces::read(self, &shape, &ranges)?, ranges[self.horizontal[0]].len());
        Ok(LazyPlane::each(levels, move |level| Ok(arrange(pieces.level(level)?.into(), [1, width]))))
    }

    /// Where levels or times run fastest, a plane alone would take a read for each of its points.
    /// Such a variable is read as if it were in chunks of this shape.
    fn blocks(&self) -> Option<Vec<usize>> {
        let fastest = self.variable.dimensions.iter().rposition(|own| own.len > 1)?;
        (!self.horizontal.contains(&fastest)).then(|| self.runs())
    }

    /// The shape of blocks that are each one run of the file.
    fn runs(&self) -> Vec<usize> {
        let dimensions = &self.variable.dimensions;
        let (mut shape, mut room) = (vec![1; dimensions.len()], BLOCK_VALUES);
        for axis in (self.horizontal[0].min(self.horizontal[1])..shape.len()).rev() {
            shape[axis] = dimensions[axis].len.clamp(1, room);
            room /= shape[axis];
        }
        shape
    }
}
