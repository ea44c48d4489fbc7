//! Elements that lie in a file one after another, as in NetCDF-3 and in NetCDF-4 without chunks.

use std::ops::Range;

use crate::{Error, Input};

pub struct Contiguous {
    input: Input,
    start: u64,
    shape: Vec<u64>,
    /// In bytes: of the whole, along each dimension, and so last of one element.
    spans: Vec<u64>,
    /// How far apart NetCDF-3's records lie, which are the steps of the first dimension.
    record_bytes: Option<u64>,
}

impl Contiguous {
    pub fn new(
        input: &Input,
        start: u64,
        shape: Vec<u64>,
        element_bytes: usize,
        record_bytes: Option<u64>,
    ) -> Self {
        let mut spans = vec![element_bytes as u64; shape.len() + 1];
        for axis in (0..shape.len()).rev() {
            spans[axis] = spans[axis + 1].saturating_mul(shape[axis]);
        }
        Self { input: input.clone(), start, shape, spans, record_bytes }
    }

    pub fn whole(&self) -> Vec<Range<usize>> {
        self.shape.iter().map(|&len| 0..len as usize).collect()
    }

    /// Whether the file ends too early for it, with the first record that is not whole if it has records.
    pub fn first_lost(&self) -> Option<Option<u64>> {
        let spare = |bytes: u64| self.input.len().checked_sub(self.start.saturating_add(bytes));
        let Some(record_bytes) = self.record_bytes else {
            return spare(self.spans[0]).is_none().then_some(None);
        };
        let whole = spare(self.spans[1]).map_or(0, |spare| spare / record_bytes.max(1) + 1);
        (whole < self.shape[0]).then_some(Some(whole))
    }

    /// A box of elements, once [`Self::first_lost`] has found them all in the file.
    pub fn bytes(&self, ranges: &[Range<usize>]) -> Result<Vec<u8>, Error> {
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
