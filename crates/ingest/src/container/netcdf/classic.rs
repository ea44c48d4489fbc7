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
use crate::{Error, Input, container::Container};

const FIRST_HEADER_BYTES: usize = 1 << 16;
const MAX_HEADER_BYTES: usize = 1 << 26;

pub fn open(input: &Input) -> Result<Container, Error> {
    let header = header(input)?;
    let record_bytes = compute_record_stride(&header.variables).map_err(bad_header)?;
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
        let error = match parse_header(&bytes, format) {
            Ok(header) => return Ok(header),
            Err(error) => error,
        };
        let needs_more = matches!(error, netcdf_reader::Error::UnexpectedEof { .. })
            || error.to_string().contains(" remain");
        if !needs_more || len >= MAX_HEADER_BYTES {
            return Err(bad_header(error));
        } else if bytes.len() < len {
            return Err(cut_off(input, "inside its header"));
        }
        len *= 4;
    }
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
        let span = |axis: usize| shape[axis..].iter().copied().fold(element_bytes, u64::saturating_mul);
        let spans = (0..=shape.len()).map(span).collect();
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
