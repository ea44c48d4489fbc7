//! Variables of which only a part is wanted, so that the rest of their chunks is never asked for.

use std::{ops::Range, sync::Arc};

use super::{Array, Numbers, Variable, element_count};
use crate::Error;

/// Runs of indices, along x and y.
pub type Runs = Arc<[Vec<Range<usize>>; 2]>;

/// Ascending `indices` as ranges.
pub fn runs_of(indices: &[usize]) -> Vec<Range<usize>> {
    indices.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
}

fn with(ranges: &[Range<usize>], axis: usize, range: Range<usize>) -> Vec<Range<usize>> {
    [&ranges[..axis], &[range], &ranges[axis + 1..]].concat()
}

impl Variable {
    /// With only the ascending `indices` of a dimension.
    #[cfg_attr(not(feature = "zarr"), expect(dead_code))]
    pub fn picked(self: &Arc<Self>, dimension: &str, indices: &Arc<[usize]>) -> Arc<Self> {
        let Some(axis) = self.axis_of(dimension) else { return self.clone() };
        let mut dimensions = self.dimensions.clone();
        dimensions[axis].len = indices.len();
        let array = Picked { whole: self.clone(), axis, indices: indices.clone() };
        Self::new(self.name.clone(), dimensions, self.attributes.clone(), self.kind, array)
    }

    /// With nothing in the chunks that lie outside `runs` of the two `axes`.
    pub fn within(self: &Arc<Self>, axes: [usize; 2], runs: Runs) -> Arc<Self> {
        let array = Within { whole: self.clone(), axes, runs };
        Self::new(self.name.clone(), self.dimensions.clone(), self.attributes.clone(), self.kind, array)
    }
}

struct Picked {
    whole: Arc<Variable>,
    axis: usize,
    indices: Arc<[usize]>,
}

impl Picked {
    fn boxes(&self, ranges: &[Range<usize>]) -> Vec<Vec<Range<usize>>> {
        let runs = runs_of(&self.indices[ranges[self.axis].clone()]);
        runs.into_iter().map(|run| with(ranges, self.axis, run)).collect()
    }
}

/// Joins `boxes` along an axis, before which each has so many `rows`.
fn joined<T: Copy>(mut boxes: Vec<Vec<T>>, rows: usize) -> Vec<T> {
    if boxes.len() == 1 {
        return boxes.remove(0);
    }
    let row = |at: usize| boxes.iter().flat_map(move |own| &own[own.len() / rows * at..][..own.len() / rows]);
    (0..rows).flat_map(row).copied().collect()
}

impl Array for Picked {
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        let (mut singles, mut doubles) = (Vec::new(), Vec::new());
        for ranges in self.boxes(ranges) {
            match self.whole.numbers(&ranges)? {
                Numbers::Single(numbers) => singles.push(numbers),
                Numbers::Double(numbers) => doubles.push(numbers),
            }
        }
        let rows = element_count(ranges[..self.axis].iter().map(Range::len));
        Ok(match doubles.is_empty() {
            true => Numbers::Single(joined(singles, rows)),
            false => Numbers::Double(joined(doubles, rows)),
        })
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        let mut shape = self.whole.array.chunk_shape()?;
        shape.iter_mut().for_each(|shape| shape[self.axis] = shape[self.axis].min(self.indices.len()));
        Ok(shape)
    }

    fn foresee(&self, ranges: &[Range<usize>]) {
        self.boxes(ranges).iter().for_each(|ranges| self.whole.array.foresee(ranges));
    }
}

struct Within {
    whole: Arc<Variable>,
    axes: [usize; 2],
    runs: Runs,
}

impl Within {
    /// What `ranges` have of the wanted part.
    fn boxes(&self, ranges: &[Range<usize>]) -> Vec<Vec<Range<usize>>> {
        let [columns, rows] = [0, 1].map(|side| {
            let asked = &ranges[self.axes[side]];
            let shared = |run: &Range<usize>| run.start.max(asked.start)..run.end.min(asked.end);
            Vec::from_iter(self.runs[side].iter().map(shared).filter(|run| !run.is_empty()))
        });
        let strips = columns.into_iter().map(|run| with(ranges, self.axes[0], run));
        strips.flat_map(|strip| rows.iter().map(move |run| with(&strip, self.axes[1], run.clone()))).collect()
    }
}

impl Array for Within {
    /// Planes are read chunk by chunk.
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        if self.boxes(ranges).is_empty() {
            return Ok(Numbers::Single(vec![f32::NAN; element_count(ranges.iter().map(Range::len))]));
        }
        self.whole.numbers(ranges)
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        self.whole.array.chunk_shape()
    }

    fn foresee(&self, ranges: &[Range<usize>]) {
        self.boxes(ranges).iter().for_each(|ranges| self.whole.array.foresee(ranges));
    }
}
