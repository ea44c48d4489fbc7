//! Finds and decodes single chunks of a NetCDF-4 variable.
//!
//! `hdf5-reader` walks a variable's whole B-tree for every slice, so that reading a long file level
//! by level takes quadratic time. Here the tree is walked once.

use std::ops::Range;

use hdf5_reader::{
    Dataset, Datatype, H5Type, Hdf5File,
    btree_v1::{BTreeV1Key, collect_btree_v1_leaves_storage},
    error::{Error, Result},
    messages::{HdfMessage, filter_pipeline::FilterDescription, layout::DataLayout},
};
use ndarray::{ArrayD, Slice};

use super::filters::{self, MAX_CHUNK_BYTES};
use crate::container::element_count;

pub struct ChunkIndex {
    shape: Vec<usize>,
    element: Datatype,
    element_bytes: usize,
    filters: Vec<FilterDescription>,
    /// In the order of their offsets.
    entries: Vec<Entry>,
}

struct Entry {
    offsets: Box<[u64]>,
    address: u64,
    bytes: u32,
    filter_mask: u32,
}

impl ChunkIndex {
    /// `None` unless the chunks are in a version 1 B-tree, as netCDF-C and h5py write them.
    pub fn new(file: &Hdf5File, dataset: &Dataset) -> Result<Option<Self>> {
        let (mut tree, mut filters) = (None, Vec::new());
        for message in &file.get_or_parse_header(dataset.address())?.messages {
            match message {
                HdfMessage::DataLayout(message) => {
                    if let DataLayout::Chunked { address, chunk_indexing: None, .. } = message.layout {
                        tree = Some(address);
                    }
                }
                HdfMessage::FilterPipeline(pipeline) => filters.clone_from(&pipeline.filters),
                HdfMessage::Shared(_) => return Ok(None),
                _ => {}
            }
        }
        let Some((tree, sides)) = tree.zip(dataset.chunks()) else { return Ok(None) };
        let (block, rank) = (file.superblock(), sides.len());
        let (offset_size, length_size) = (block.offset_size, block.length_size);
        let leaves = collect_btree_v1_leaves_storage(
            file.storage(),
            tree,
            offset_size,
            length_size,
            Some(rank as u32),
            &sides,
            None,
        )?;
        let entry = |(key, address)| match key {
            BTreeV1Key::RawData { chunk_size, filter_mask, offsets } => {
                Some(Entry { offsets: offsets.get(..rank)?.into(), address, bytes: chunk_size, filter_mask })
            }
            BTreeV1Key::Group { .. } => None,
        };
        let entries: Vec<Entry> = leaves.into_iter().filter_map(entry).collect();
        // A chunk under a damaged key would pass for one that was never written.
        let is_on_grid = |entry: &Entry| {
            entry.offsets.iter().zip(&sides).all(|(offset, &side)| offset.is_multiple_of(side.into()))
        };
        if !(entries.iter().all(is_on_grid) && entries.is_sorted_by(|a, b| a.offsets < b.offsets)) {
            return Err(Error::InvalidData("the index of its chunks is out of order".into()));
        }
        let shape = sides.into_iter().map(|side| side as usize).collect();
        let (element, element_bytes) = (dataset.dtype().clone(), dataset.raw_element_size()?);
        Ok(Some(Self { shape, element, element_bytes, filters, entries }))
    }

    /// Whether `ranges` lie within a chunk that was never written.
    pub fn lacks(&self, ranges: &[Range<usize>]) -> bool {
        let start = |(range, &side): (&Range<usize>, &usize)| {
            let place = range.start.checked_div(side)?;
            (range.end.div_ceil(side) == place + 1).then_some(place * side)
        };
        let starts: Option<Vec<usize>> = ranges.iter().zip(&self.shape).map(start).collect();
        starts.is_some_and(|starts| self.entry(starts).is_none())
    }

    fn entry(&self, starts: impl IntoIterator<Item = usize>) -> Option<&Entry> {
        let starts: Vec<u64> = starts.into_iter().map(|start| start as u64).collect();
        self.entries.binary_search_by(|entry| (*entry.offsets).cmp(&starts)).ok().map(|at| &self.entries[at])
    }

    /// The elements in `ranges`, if they start a stored chunk and lie within it.
    pub fn read<T: H5Type>(&self, file: &Hdf5File, ranges: &[Range<usize>]) -> Result<Option<Vec<T>>> {
        let count = element_count(self.shape.iter().copied());
        let len = count.saturating_mul(self.element_bytes);
        let fits = ranges.iter().zip(&self.shape).all(|(range, &side)| range.len() <= side)
            && len <= MAX_CHUNK_BYTES;
        let Some(entry) = self.entry(ranges.iter().map(|range| range.start)).filter(|_| fits) else {
            return Ok(None);
        };

        let stored = file.storage().read_range(entry.address, entry.bytes as usize)?;
        let bytes = filters::decode(&stored, &self.filters, entry.filter_mask, self.element_bytes, len)?;
        let Some(elements) = T::decode_vec(&bytes, &self.element, count).transpose()? else {
            return Ok(None);
        };
        if ranges.iter().map(Range::len).eq(self.shape.iter().copied()) {
            return Ok(Some(elements));
        }
        // A chunk at the edge is stored whole.
        let whole = ArrayD::from_shape_vec(self.shape.clone(), elements).ok();
        let cropped = |whole: ArrayD<T>| {
            whole
                .slice_each_axis(|along| Slice::from(..ranges[along.axis.0].len()))
                .to_owned()
                .into_raw_vec_and_offset()
                .0
        };
        Ok(whole.map(cropped))
    }
}
