//! Undoes HDF5's filters, with a limit on what each may yield.
//!
//! `hdf5-reader` lacks some that netCDF-C writes and is slow at another. Once one of a pipeline's
//! filters is not its own, it lets the others unpack to 4 GiB. So all of them go through here.

use std::{io::Read, sync::LazyLock};

use hdf5_reader::{
    FilterRegistry,
    error::{Error, Result},
    filters::{FILTER_DEFLATE, FILTER_LZ4, FILTER_NBIT, FILTER_SCALEOFFSET, FILTER_SHUFFLE, FILTER_SZIP},
    messages::filter_pipeline::FilterDescription,
};

use crate::container::chunks;

pub const MAX_CHUNK_BYTES: usize = hdf5_reader::DEFAULT_MAX_CHUNK_BYTES;
/// As registered with the HDF Group.
const BZIP2: u16 = 307;
const ZSTANDARD: u16 = 32015;

static BUILT_IN: LazyLock<FilterRegistry> = LazyLock::new(FilterRegistry::new);

/// The `len` bytes of a chunk. A set bit of `mask` says that this chunk skipped that filter.
pub fn decode(
    stored: impl AsRef<[u8]>,
    filters: &[FilterDescription],
    mask: u32,
    element_bytes: usize,
    len: usize,
) -> Result<Vec<u8>> {
    // What lies between two filters may have a header or a checksum, or have been packed in vain.
    let limit = len + len / 8 + 1024;
    let mut applied = filters.iter().zip(0..u32::BITS).rev().filter(|(_, bit)| mask >> bit & 1 == 0);
    let mut bytes = match applied.next() {
        Some((last, _)) => undo(last, stored.as_ref(), element_bytes, limit)?,
        None => stored.as_ref().to_vec(),
    };
    // No more than two stages are in memory at once.
    drop(stored);
    for (filter, _) in applied {
        bytes = undo(filter, &bytes, element_bytes, limit)?;
    }
    if bytes.len() != len {
        return Err(Error::InvalidData(format!("a chunk does not unpack to its size of {len} bytes")));
    }
    Ok(bytes)
}

/// For the chunks that the library reads itself. It does not tell a filter their size.
pub fn registry() -> FilterRegistry {
    let mut registry = FilterRegistry::new();
    for id in [FILTER_SHUFFLE, FILTER_SZIP, FILTER_NBIT, FILTER_SCALEOFFSET, FILTER_LZ4, BZIP2, ZSTANDARD] {
        registry.register(id, Box::new(|filter, bytes, width| undo(filter, bytes, width, MAX_CHUNK_BYTES)));
    }
    // The library's own would reserve the whole limit.
    let inflate = |bytes: &[u8]| unpack(flate2::bufread::ZlibDecoder::new(bytes), MAX_CHUNK_BYTES);
    registry.register(FILTER_DEFLATE, Box::new(move |_, bytes, _| inflate(bytes)));
    registry
}

fn undo(filter: &FilterDescription, bytes: &[u8], element_bytes: usize, limit: usize) -> Result<Vec<u8>> {
    match (filter.id, element_bytes) {
        (FILTER_SHUFFLE, 2) => Ok(interleave::<2>(bytes)),
        (FILTER_SHUFFLE, 4) => Ok(interleave::<4>(bytes)),
        // Of netCDF-C's chunks, libdeflate takes a quarter less time than the library's own.
        #[cfg(not(target_arch = "wasm32"))]
        (FILTER_DEFLATE, _) => {
            let mut unpacked = vec![0; limit];
            match libdeflater::Decompressor::new().zlib_decompress(bytes, &mut unpacked) {
                Ok(len) => unpacked.truncate(len),
                Err(libdeflater::DecompressionError::InsufficientSpace) => {
                    return Err(undecodable(chunks::too_long(limit)));
                }
                Err(error) => return Err(undecodable(error)),
            }
            Ok(unpacked)
        }
        (BZIP2, _) => unpack(bzip2::bufread::BzDecoder::new(bytes), limit),
        (ZSTANDARD, _) => unpack(ruzstd::decoding::StreamingDecoder::new(bytes).map_err(undecodable)?, limit),
        _ => BUILT_IN.apply_with_limit(filter, bytes, element_bytes, Some(limit)),
    }
}

fn undecodable(error: impl ToString) -> Error {
    Error::DecompressionError(error.to_string())
}

fn unpack(decoder: impl Read, limit: usize) -> Result<Vec<u8>> {
    chunks::unpack_within(decoder, limit).map_err(undecodable)
}

/// With the width known, the compiler makes vector code of this.
fn interleave<const WIDTH: usize>(bytes: &[u8]) -> Vec<u8> {
    let count = bytes.len() / WIDTH;
    let planes: [&[u8]; WIDTH] = std::array::from_fn(|byte| &bytes[byte * count..][..count]);
    // What is left over stays at the end.
    let mut interleaved = bytes.to_vec();
    for (index, element) in (0..count).zip(interleaved.as_chunks_mut::<WIDTH>().0) {
        let word = (0..WIDTH).fold(0_u32, |word, byte| word | u32::from(planes[byte][index]) << (8 * byte));
        element.copy_from_slice(&word.to_le_bytes()[..WIDTH]);
    }
    interleaved
}
