//! What a container may describe. A few bytes can claim any size, so each claim is checked before
//! anything of that size is made.

use super::{Container, Variable, element_count};
use crate::Error;

/// The most values that are read at once: of one level, or of one sweep.
pub const MAX_POINTS: usize = 1 << 26;
/// The most elements of a coordinate, or of a list of labels.
pub const MAX_COORDINATES: usize = 1 << 22;
/// Variables and groups together.
pub const MAX_MEMBERS: usize = 1 << 14;
/// Of NetCDF-3's header, and of each of Zarr's files of metadata.
pub const MAX_HEADER_BYTES: usize = 1 << 24;
/// Variables × times × members.
pub const MAX_STACKS: usize = 1 << 20;
/// HDF5's own limit.
const MAX_RANK: usize = 32;
/// So that sums of two indices fit in 32 bits.
const MAX_LENGTH: usize = 1 << 30;
/// Each costs a pass over the values.
const MAX_MISSING_VALUES: usize = 64;

/// Chunks that were never written take no room, and Zstandard packs 8192 equal floats into a byte.
const MAX_VALUES_PER_BYTE: u64 = 1 << 14;
const ALWAYS_ALLOWED_VALUES: u64 = 1 << 28;

/// Each chunk takes time to find, whether or not it was written.
const MAX_TINY_CHUNKS: usize = 1 << 20;
const TINY_CHUNK_VALUES: usize = 64;

pub fn check_members(count: usize) -> Result<(), Error> {
    if count > MAX_MEMBERS {
        return Err(Error::Unsupported(format!(
            "it has over {MAX_MEMBERS} variables and groups, which is the limit; give a file with fewer"
        )));
    }
    Ok(())
}

impl Container {
    /// Refuses a decompression bomb. `has_bytes` tells whether at least so many are stored.
    pub(super) fn check_density(
        self,
        has_bytes: impl FnOnce(u64) -> Result<bool, Error>,
    ) -> Result<Self, Error> {
        let values = |own: &Variable| {
            own.dimensions.iter().fold(1u64, |count, along| count.saturating_mul(along.len as u64))
        };
        let values = self.variables.iter().map(|own| values(own)).fold(0, u64::saturating_add);
        if values > ALWAYS_ALLOWED_VALUES && !has_bytes(values / MAX_VALUES_PER_BYTE)? {
            return Err(Error::Unsupported(format!(
                "it describes {values} values, and the limit is {MAX_VALUES_PER_BYTE} for each byte that it \
                 stores; it is damaged, or hardly any were written"
            )));
        }
        Ok(self)
    }
}

impl Variable {
    /// Why it cannot be read at all, if it cannot.
    pub(super) fn excess(&self) -> Option<String> {
        let dimensions = &self.dimensions;
        Some(if dimensions.len() > MAX_RANK {
            format!("over {MAX_RANK} dimensions, which is the limit")
        } else if let Some(long) = dimensions.iter().find(|own| own.len > MAX_LENGTH) {
            format!("the dimension {} is longer than {MAX_LENGTH}, which is the limit", long.name)
        } else if dimensions.iter().enumerate().any(|(axis, own)| self.axis_of(&own.name) != Some(axis)) {
            "a dimension occurs twice".into()
        } else if self.attributes.numbers("missing_value").len() > MAX_MISSING_VALUES {
            format!("over {MAX_MISSING_VALUES} values in missing_value, which is the limit")
        } else {
            return None;
        })
    }

    /// The shape of its chunks, if it has any and they are not too many.
    pub(super) fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        let Some(shape) = self.array.chunk_shape()? else { return Ok(None) };
        let along = || self.dimensions.iter().zip(&shape).map(|(own, &side)| (own.len, side.max(1)));
        if element_count(along().map(|(len, side)| side.min(len))) < TINY_CHUNK_VALUES
            && element_count(along().map(|(len, side)| len.div_ceil(side))) > MAX_TINY_CHUNKS
        {
            return Err(Error::Unsupported(format!(
                "{} has over {MAX_TINY_CHUNKS} chunks of fewer than {TINY_CHUNK_VALUES} values, which is the \
                 limit; write larger ones",
                self.name
            )));
        }
        Ok(Some(shape))
    }
}
