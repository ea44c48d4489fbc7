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

use super::{Elements, attributes, bad_header, cut_off, variable};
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
    let stored: Vec<Stored> =
        header.variables.iter().map(|own| Stored::new(input, own, record_bytes)).collect();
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

struct Stored {
    input: Input,
    start: u64,
    shape: Vec<u64>,
    /// In bytes: of the whole, along each dimension, and so last of one element. Records lie further apart.
    spans: Vec<u64>,
    record_bytes: Option<u64>,
}

impl Stored {
    fn new(input: &Input, variable: &NcVariable, record_bytes: u64) -> Self {
        let (shape, element_bytes) = (variable.shape(), variable.dtype.size().unwrap_or(1) as u64);
        let mut spans = vec![element_bytes; shape.len() + 1];
        for axis in (0..shape.len()).rev() {
            spans[axis] = spans[axis + 1].saturating_mul(shape[axis]);
        }
        let record_bytes = variable.is_record_var.then_some(record_bytes);
        Self { input: input.clone(), start: variable.data_offset, shape, spans, record_bytes }
    }

    /// Whether the file ends too early for it, with the first record that is not whole if it has records.
    fn first_lost(&self) -> Option<Option<u64>> {
        let spare = |bytes: u64| self.input.len().checked_sub(self.start.saturating_add(bytes));
        let Some(record_bytes) = self.record_bytes else {
            return spare(self.spans[0]).is_none().then_some(None);
        };
        let whole = spare(self.spans[1]).map_or(0, |spare| spare / record_bytes.max(1) + 1);
        (whole < self.shape[0]).then_some(Some(whole))
    }

    fn bytes(&self, ranges: &[Range<usize>]) -> Result<Vec<u8>, Error> {
        // One read takes the dimensions at the end that are wanted whole, and the one before them.
        let is_partial = |axis: &usize| ranges[*axis].len() as u64 != self.shape[*axis];
        let outer = (0..ranges.len()).rfind(is_partial).unwrap_or(0).max(self.record_bytes.is_some().into());
        let run_bytes =
            ranges[outer..].iter().fold(self.spans[ranges.len()] as usize, |len, range| len * range.len());
        let stride = |axis: usize| self.record_bytes.filter(|_| axis == 0).unwrap_or(self.spans[axis + 1]);
        let mut bytes = Vec::new();
        for step in ndarray::indices(ranges[..outer].iter().map(Range::len).collect::<Vec<_>>()) {
            let index = |axis: usize| ranges[axis].start + if axis < outer { step[axis] } else { 0 };
            let offset: u64 = (0..ranges.len()).map(|axis| index(axis) as u64 * stride(axis)).sum();
            let run = self.input.read_at(self.start + offset, run_bytes)?;
            if bytes.is_empty() { bytes = run } else { bytes.extend(run) }
        }
        Ok(bytes)
    }
}

impl Elements for Stored {
    fn read<T: NcReadable>(&self, ranges: &[Range<usize>]) -> Result<Vec<T>, Error> {
        let bytes = self.bytes(ranges)?;
        T::decode_bulk_be(&bytes, bytes.len() / size_of::<T>())
            .map_err(|error| Error::Damaged(error.to_string()))
    }

    fn characters(&self) -> Result<Vec<u8>, Error> {
        self.bytes(&self.shape.iter().map(|&len| 0..len as usize).collect::<Vec<_>>())
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        Ok(None)
    }
}
