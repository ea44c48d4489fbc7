//! Reads a variable chunk by chunk, and keeps chunks that span several planes for the reads that follow.
//!
//! There is one cache for the process. The libraries' own are per file, and would grow with the
//! number of files.

use std::{
    cell::Cell,
    io::{self, Read},
    ops::Range,
    sync::{Arc, LazyLock},
    time::Duration,
};

use ndarray::{ArrayD, Slice};
use quick_cache::{
    OptionsBuilder, Weighter,
    sync::{Cache, GuardResult},
};

use super::{Kind, Variable, element_count};
use crate::{
    Error,
    memory::{self, Gate, Lease},
};

const CAPACITY_BYTES: usize = 384 << 20;
/// Larger ones are decoded anew for each read.
const LARGEST_KEPT_BYTES: usize = CAPACITY_BYTES / 2;
/// Roughly what an entry costs beside its values.
const ENTRY_BYTES: usize = 256;

/// A thread decodes a chunk itself after waiting this long for another. A pool's thread may
/// otherwise wait for itself, if it takes up more work from within a decoder.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// For the chunks that are being decoded. It loses patience for the same reason.
static DECODING: Gate = Gate::new(192 << 20, Duration::from_secs(60));

/// A variable's id, and a chunk's place in its grid of chunks.
type Key = (u64, Vec<usize>);
type Chunk = Arc<(ArrayD<f32>, Lease)>;

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Chunk> for BySize {
    fn weight(&self, _: &Key, chunk: &Chunk) -> u64 {
        weight(&chunk.0) as u64
    }
}

fn weight(values: &ArrayD<f32>) -> usize {
    values.len() * size_of::<f32>() + ENTRY_BYTES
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

/// Drops kept chunks while memory is overdrawn, down to `spared_bytes` of them.
pub fn give_way(spared_bytes: usize) {
    let overdraft = memory::overdraft();
    if overdraft > 0 {
        let excess = Cell::new(overdraft.min((CHUNKS.weight() as usize).saturating_sub(spared_bytes)));
        CHUNKS.retain(|_, chunk| excess.replace(excess.get().saturating_sub(weight(&chunk.0))) == 0);
    }
}

/// The same as [`Variable::values`]. Chunks that are `shared` with other reads are kept.
pub fn values(
    variable: &Variable,
    chunk_shape: &[usize],
    ranges: &[Range<usize>],
    shared: bool,
) -> Result<Vec<f32>, Error> {
    let len = element_count(chunk_shape.iter().copied());
    let is_kept = shared && len <= LARGEST_KEPT_BYTES / size_of::<f32>();
    let decode = |ranges: &[Range<usize>]| {
        // Decoding holds a chunk twice. One of a single plane is part of that plane's own work.
        let width = if matches!(variable.kind, Kind::Float64 | Kind::Integer { bits: 32.. }) { 8 } else { 4 };
        let _pass = shared.then(|| DECODING.enter(len.min(CAPACITY_BYTES / width) * width * 2));
        if shared {
            give_way(LARGEST_KEPT_BYTES);
        }
        variable.values(ranges)
    };
    if len == 0 || !is_kept && ranges.iter().zip(chunk_shape).all(|(range, &side)| range.len() <= side) {
        return decode(ranges);
    }
    let decode = |ranges: &[Range<usize>]| {
        let shape = Vec::from_iter(ranges.iter().map(Range::len));
        let values = ArrayD::from_shape_vec(shape, decode(ranges)?).map_err(|_| misfit(variable))?;
        let lease = Lease::needed(weight(&values));
        Ok(Arc::new((values, lease)))
    };
    let whole = Vec::from_iter(variable.dimensions.iter().map(|own| 0..own.len));
    let mut values = ArrayD::zeros(ranges.iter().map(Range::len).collect::<Vec<_>>());
    for place in touched(ranges, chunk_shape) {
        let covered = overlap(if is_kept { &whole } else { ranges }, &place, chunk_shape);
        let chunk =
            if is_kept { cached((variable.id, place), || decode(&covered)) } else { decode(&covered) }?;
        values.slice_each_axis_mut(|along| slice_of(&covered[along.axis.0], &ranges[along.axis.0])).assign(
            &chunk.0.slice_each_axis(|along| slice_of(&ranges[along.axis.0], &covered[along.axis.0])),
        );
    }
    Ok(values.into_raw_vec_and_offset().0)
}

/// The part of `ranges` that is in the chunk at `place`.
pub fn overlap(ranges: &[Range<usize>], place: &[usize], chunk_shape: &[usize]) -> Vec<Range<usize>> {
    let along = |((range, at), side): ((&Range<usize>, &usize), &usize)| {
        range.start.max(at * side)..range.end.min((at * side).saturating_add(*side))
    };
    ranges.iter().zip(place).zip(chunk_shape).map(along).collect()
}

/// The place of each chunk that holds some of `ranges`, in the grid of chunks.
pub fn touched(ranges: &[Range<usize>], chunk_shape: &[usize]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let along = |(range, &side): (&Range<usize>, &usize)| range.start / side..range.end.div_ceil(side);
    let places: Vec<_> = ranges.iter().zip(chunk_shape).map(along).collect();
    let steps = ndarray::indices(places.iter().map(Range::len).collect::<Vec<_>>()).into_iter();
    steps.map(move |step| places.iter().enumerate().map(|(axis, range)| range.start + step[axis]).collect())
}

/// Where `part` is in an array that holds `whole`, along one axis.
pub fn slice_of(part: &Range<usize>, whole: &Range<usize>) -> Slice {
    Slice::from(part.start.max(whole.start) - whole.start..part.end.min(whole.end) - whole.start)
}

/// All that `decoder` yields of one chunk, which is a bomb if that is over `limit` bytes.
pub fn unpack_within(decoder: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decoder.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_long(limit)) } else { Ok(bytes) }
}

pub fn too_long(limit: usize) -> io::Error {
    io::Error::other(format!("a chunk does not unpack to its size, but to over {limit} bytes"))
}

pub fn misfit(variable: &Variable) -> Error {
    Error::Damaged(format!("a chunk of {} has the wrong size", variable.name))
}

fn cached(key: Key, decode: impl FnOnce() -> Result<Chunk, Error>) -> Result<Chunk, Error> {
    match CHUNKS.get_value_or_guard(&key, Some(LONGEST_WAIT)) {
        GuardResult::Value(chunk) => Ok(chunk),
        GuardResult::Guard(slot) => decode().inspect(|chunk| drop(slot.insert(chunk.clone()))),
        GuardResult::Timeout => decode(),
    }
}
