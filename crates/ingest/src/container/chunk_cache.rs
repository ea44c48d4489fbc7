//! Keeps decoded chunks that span several levels, times or members for the reads that follow.
//!
//! There is one cache for the process. The libraries' own are per file, and would grow with the
//! number of files.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use ndarray::{ArrayD, Slice};
use quick_cache::{OptionsBuilder, Weighter, sync::Cache};

use super::{Variable, element_count};
use crate::Error;

const CAPACITY_BYTES: usize = 384 << 20;
/// Roughly what an entry costs beside its values.
const ENTRY_BYTES: usize = 256;

/// A variable's id, and a chunk's place in its grid of chunks.
type Key = (u64, Vec<usize>);
type Chunk = Arc<ArrayD<f32>>;

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Chunk> for BySize {
    fn weight(&self, _: &Key, chunk: &Chunk) -> u64 {
        (chunk.len() * size_of::<f32>() + ENTRY_BYTES) as u64
    }
}

static CHUNKS: LazyLock<Cache<Key, Chunk, BySize>> = LazyLock::new(|| {
    // Shards would each get a part of the capacity, too small for a large chunk.
    let options = OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(4096)
        .weight_capacity(CAPACITY_BYTES as u64)
        .build()
        .expect("the options are constant");
    Cache::with_options(options, BySize, Default::default(), Default::default())
});

pub fn can_hold(chunk_shape: &[usize]) -> bool {
    (1..=CAPACITY_BYTES / 2 / size_of::<f32>()).contains(&element_count(chunk_shape.iter().copied()))
}

/// The same as [`Variable::values`].
pub fn values(
    variable: &Variable,
    chunk_shape: &[usize],
    ranges: &[Range<usize>],
) -> Result<Vec<f32>, Error> {
    let mut values = ArrayD::zeros(ranges.iter().map(Range::len).collect::<Vec<_>>());
    let touched: Vec<_> = ranges
        .iter()
        .zip(chunk_shape)
        .map(|(range, &side)| range.start / side..range.end.div_ceil(side))
        .collect();
    for step in ndarray::indices(touched.iter().map(Range::len).collect::<Vec<_>>()) {
        let place: Vec<usize> =
            touched.iter().enumerate().map(|(axis, range)| range.start + step[axis]).collect();
        let covered = |axis: usize| {
            let start = place[axis] * chunk_shape[axis];
            start..(start + chunk_shape[axis]).min(variable.dimensions[axis].len)
        };
        let covered: Vec<_> = (0..place.len()).map(covered).collect();
        let chunk = CHUNKS.get_or_insert_with(&(variable.id, place), || decode(variable, &covered))?;
        let overlap_in = |frame: &[Range<usize>], axis: usize| {
            let (wanted, held, origin) = (&ranges[axis], &covered[axis], frame[axis].start);
            Slice::from(wanted.start.max(held.start) - origin..wanted.end.min(held.end) - origin)
        };
        values
            .slice_each_axis_mut(|along| overlap_in(ranges, along.axis.0))
            .assign(&chunk.slice_each_axis(|along| overlap_in(&covered, along.axis.0)));
    }
    Ok(values.into_raw_vec_and_offset().0)
}

fn decode(variable: &Variable, ranges: &[Range<usize>]) -> Result<Chunk, Error> {
    let shape: Vec<usize> = ranges.iter().map(Range::len).collect();
    let chunk = ArrayD::from_shape_vec(shape, variable.values(ranges)?);
    chunk
        .map(Arc::new)
        .map_err(|_| Error::Damaged(format!("a chunk of {} has the wrong size", variable.name)))
}
