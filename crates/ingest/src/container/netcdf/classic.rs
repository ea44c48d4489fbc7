//! NetCDF-3: the classic, 64-bit offset and 64-bit data formats.
//!
//! Only the header is parsed by `netcdf-reader`. Its own way to open a file fails on some headers
//! beyond 64 KiB, which WRF's are.

use std::ops::Range;

use netcdf_reader::{
    NcFormat, NcReadable, NcVariable,
    classic::{
        data::compute_record_stride,
        header::{ClassicHeader, parse_header},
    },
};

use super::{Elements, attributes, bad_header, contiguous::Contiguous, cut_off, variable};
use crate::{
    Error, Input,
    container::{
        Container,
        limits::{MAX_HEADER_BYTES, check_members},
    },
};

/// In place of the number of records, from a writer that could not go back to fill it in.
const STREAMING: [u8; 4] = [0xff; 4];
const FIRST_HEADER_BYTES: usize = 1 << 16;
/// `NC_MAX_NAME` of netCDF-C.
const MAX_NAME_BYTES: u64 = 256;

pub fn open(input: &Input) -> Result<Container, Error> {
    let mut header = header(input)?;
    check_members(header.variables.len())?;
    let record_bytes = compute_record_stride(&header.variables).map_err(bad_header)?;
    if input.read_at(4, 4)? == STREAMING {
        count_records(&mut header, input.len(), record_bytes);
    }
    let is_misplaced = |own: &&NcVariable| own.dimensions.iter().skip(1).any(|along| along.is_unlimited);
    if let Some(own) = header.variables.iter().find(is_misplaced) {
        return Err(bad_header(format!("the unlimited dimension of {} is not its first", own.name)));
    }
    let locate = |own: &NcVariable| {
        let (element_bytes, record_bytes) =
            (own.dtype.size().unwrap_or(1), own.is_record_var.then_some(record_bytes));
        Contiguous::new(input, own.data_offset, own.shape(), element_bytes, record_bytes)
    };
    let stored: Vec<Contiguous> = header.variables.iter().map(locate).collect();
    let lost =
        stored.iter().zip(&header.variables).filter_map(|(stored, own)| Some((stored.first_lost()?, own)));
    if let Some((record, own)) = lost.min_by_key(|(record, own)| (*record, own.data_offset)) {
        let within =
            record.map_or(String::new(), |record| format!(" in record {} of {}", record + 1, header.numrecs));
        return Err(cut_off(input, &format!("before the end of {}{within}", own.name)));
    }
    let variables = header.variables.iter().zip(stored).map(|(own, stored)| variable(own, stored));
    Container::new(attributes(&header.global_attributes), variables, Vec::new())
}

/// Nothing says how long a header is, so it is parsed from ever more bytes.
fn header(input: &Input) -> Result<ClassicHeader, Error> {
    let mut len = FIRST_HEADER_BYTES;
    loop {
        let bytes = input.read_up_to(0, len)?;
        let format = match bytes[3] {
            1 => NcFormat::Classic,
            2 => NcFormat::Offset64,
            _ => NcFormat::Cdf5,
        };
        check_dimension_names(&bytes, if format == NcFormat::Cdf5 { 8 } else { 4 })?;
        let error = match parse_header(&bytes, format) {
            Ok(header) => return Ok(header),
            Err(error) => error,
        };
        let needs_more = matches!(error, netcdf_reader::Error::UnexpectedEof { .. })
            || error.to_string().contains(" remain");
        if !needs_more {
            return Err(bad_header(error));
        } else if bytes.len() < len {
            return Err(cut_off(input, "inside its header"));
        } else if len >= MAX_HEADER_BYTES {
            return Err(bad_header(format!("it claims over {} MiB, which is the limit", len >> 20)));
        }
        len *= 4;
    }
}

/// The parser copies a dimension's name for each use, so a long one would multiply. The list of
/// dimensions comes first, and its counts are `width` bytes wide.
fn check_dimension_names(header: &[u8], width: usize) -> Result<(), Error> {
    let count_at = |at: usize| {
        let bytes = header.get(at..at + width).unwrap_or_default();
        bytes.iter().fold(0, |count, &byte| count << 8 | u64::from(byte))
    };
    let mut at = 8 + 2 * width;
    for _ in 0..count_at(8 + width).min(header.len() as u64) {
        match count_at(at) {
            len @ ..=MAX_NAME_BYTES => at += 2 * width + (len as usize).next_multiple_of(4),
            _ => return Err(bad_header(format!("a dimension's name has over {MAX_NAME_BYTES} bytes"))),
        }
    }
    Ok(())
}

/// The records of a streamed file reach to its end. One that has begun counts, and so is found cut off.
fn count_records(header: &mut ClassicHeader, file_bytes: u64, record_bytes: u64) {
    let starts = header.variables.iter().filter(|own| own.is_record_var).map(|own| own.data_offset);
    header.numrecs =
        file_bytes.saturating_sub(starts.min().unwrap_or(u64::MAX)).div_ceil(record_bytes.max(1));
    let dimensions = header.variables.iter_mut().flat_map(|own| &mut own.dimensions);
    dimensions.filter(|own| own.is_unlimited).for_each(|own| own.size = header.numrecs);
}

/// NetCDF-3's numbers are big-endian.
impl Elements for Contiguous {
    fn read<T: NcReadable>(&self, ranges: &[Range<usize>]) -> Result<Vec<T>, Error> {
        let bytes = self.bytes(ranges)?;
        T::decode_bulk_be(&bytes, bytes.len() / size_of::<T>())
            .map_err(|error| Error::Damaged(error.to_string()))
    }

    fn characters(&self) -> Result<Vec<u8>, Error> {
        self.bytes(&self.whole())
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        Ok(None)
    }
}
