//! Finds and decodes single chunks of a NetCDF-4 variable.
//!
//! `hdf5-reader` walks a variable's whole B-tree for every slice, so that reading a long file level
//! by level takes quadratic time. It also gives zeros for chunks that were never written. Here the
//! index is walked once.

use std::ops::Range;

use hdf5_reader::{
    Dataset, Datatype, H5Type, Hdf5File,
    btree_v1::{BTreeV1Key, collect_btree_v1_leaves_storage},
    chunk_index::{ChunkEntry, collect_v2_chunk_entries_storage, single_chunk_entry},
    error::{Error, Result},
    extensible_array::collect_extensible_array_chunk_entries_storage,
    fixed_array::collect_fixed_array_chunk_entries_storage,
    messages::{
        HdfMessage,
        filter_pipeline::FilterDescription,
        layout::{ChunkIndexing, DataLayout},
    },
};
use ndarray::ArrayD;

use super::filters::{self, MAX_CHUNK_BYTES};
use crate::container::{chunks, element_count};

pub struct ChunkIndex {
    shape: Vec<usize>,
    element: Datatype,
    element_bytes: usize,
    /// `None` where they may be among the messages that objects share, which only the library resolves.
    filters: Option<Vec<FilterDescription>>,
    /// One element.
    fill: Option<Vec<u8>>,
    /// In the order of their offsets.
    entries: Vec<ChunkEntry>,
}

impl ChunkIndex {
    /// `None` unless the variable has chunks and an index of them.
    pub fn new(file: &Hdf5File, dataset: &Dataset) -> Result<Option<Self>> {
        let Some(sides) = dataset.chunks() else { return Ok(None) };
        if sides.contains(&0) || sides.len() != dataset.ndim() {
            return Err(Error::InvalidData("its chunks have an impossible shape".into()));
        }
        let (mut entries, mut filters, mut is_shared) = (None, None, false);
        for message in &file.get_or_parse_header(dataset.address())?.messages {
            match message {
                HdfMessage::DataLayout(message) => {
                    if let DataLayout::Chunked { address, chunk_indexing, .. } = &message.layout {
                        entries = list(file, dataset, &sides, *address, chunk_indexing.as_ref())?;
                    }
                }
                HdfMessage::FilterPipeline(pipeline) => filters = Some(pipeline.filters.clone()),
                HdfMessage::Shared(_) => is_shared = true,
                _ => {}
            }
        }
        let Some(entries) = entries else { return Ok(None) };
        // A chunk under a damaged key would pass for one that was never written.
        let is_on_grid = |entry: &ChunkEntry| {
            entry.offsets.iter().zip(&sides).all(|(offset, &side)| offset.is_multiple_of(side.into()))
        };
        if !(entries.iter().all(is_on_grid) && entries.is_sorted_by(|a, b| a.offsets < b.offsets)) {
            return Err(Error::InvalidData("the index of its chunks is out of order".into()));
        }
        Ok(Some(Self {
            shape: sides.into_iter().map(|side| side as usize).collect(),
            element: dataset.dtype().clone(),
            element_bytes: dataset.raw_element_size()?,
            filters: filters.or((!is_shared).then(Vec::new)),
            fill: dataset.fill_value().and_then(|fill| fill.value.clone()),
            entries,
        }))
    }

    /// The part of `ranges` in each chunk that was written or has a fill value.
    pub fn pieces(&self, ranges: Vec<Range<usize>>) -> impl Iterator<Item = Vec<Range<usize>>> {
        chunks::touched(&ranges, &self.shape).filter_map(move |place| {
            let chunk = self.extent(place);
            let overlap = |(a, b): (&Range<usize>, &Range<usize>)| a.start.max(b.start)..a.end.min(b.end);
            (self.fill.is_some() || self.entry(&chunk).is_some())
                .then(|| ranges.iter().zip(&chunk).map(overlap).collect())
        })
    }

    fn extent(&self, place: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
        place
            .into_iter()
            .zip(&self.shape)
            .map(|(at, side)| at * side..(at * side).saturating_add(*side))
            .collect()
    }

    fn entry(&self, chunk: &[Range<usize>]) -> Option<&ChunkEntry> {
        let starts = || chunk.iter().map(|range| range.start as u64);
        let at = self.entries.binary_search_by(|entry| entry.offsets.iter().copied().cmp(starts()));
        at.ok().map(|at| &self.entries[at])
    }

    /// The elements of one of [`Self::pieces`], unless only the library can read them.
    pub fn read<T: H5Type>(&self, file: &Hdf5File, piece: &[Range<usize>]) -> Result<Option<Vec<T>>> {
        let chunk = self.extent(piece.iter().zip(&self.shape).map(|(range, side)| range.start / side));
        let Some(entry) = self.entry(&chunk) else {
            let count = element_count(piece.iter().map(Range::len));
            let fill = self.fill.as_ref().and_then(|fill| T::decode_vec(fill, &self.element, 1));
            return Ok(fill.transpose()?.and_then(|mut fill| Some(vec![fill.pop()?; count])));
        };
        let count = element_count(self.shape.iter().copied());
        let len = count.saturating_mul(self.element_bytes);
        let Some(filters) = self.filters.as_ref().filter(|_| len <= MAX_CHUNK_BYTES) else { return Ok(None) };

        // The newer indices state the sizes of filtered chunks only.
        let stored_len = if entry.size == 0 { len } else { entry.size.try_into().unwrap_or(usize::MAX) };
        let stored = file.storage().read_range(entry.address, stored_len)?;
        let bytes = filters::decode(stored, filters, entry.filter_mask, self.element_bytes, len)?;
        let elements = T::decode_vec(&bytes, &self.element, count).transpose()?;
        drop(bytes);
        if piece == chunk {
            return Ok(elements);
        }
        let whole = elements.and_then(|elements| ArrayD::from_shape_vec(self.shape.clone(), elements).ok());
        Ok(whole.map(|whole| {
            let part =
                whole.slice_each_axis(|along| chunks::slice_of(&piece[along.axis.0], &chunk[along.axis.0]));
            part.as_standard_layout().into_owned().into_raw_vec_and_offset().0
        }))
    }
}

/// `None` if the chunks need no index, since all were laid out at the start.
fn list(
    file: &Hdf5File,
    dataset: &Dataset,
    sides: &[u32],
    address: u64,
    indexing: Option<&ChunkIndexing>,
) -> Result<Option<Vec<ChunkEntry>>> {
    let (storage, block, rank) = (file.storage(), file.superblock(), sides.len());
    let (offset_size, length_size, most) = (block.offset_size, block.length_size, dataset.max_dims());
    Ok(Some(match indexing {
        None => {
            let leaves = collect_btree_v1_leaves_storage(
                storage,
                address,
                offset_size,
                length_size,
                Some(rank as u32),
                sides,
                None,
            )?;
            let entry = |(key, address)| match key {
                BTreeV1Key::RawData { chunk_size, filter_mask, offsets } => Some(ChunkEntry {
                    offsets: offsets.get(..rank)?.into(),
                    address,
                    size: chunk_size.into(),
                    filter_mask,
                }),
                BTreeV1Key::Group { .. } => None,
            };
            leaves.into_iter().filter_map(entry).collect()
        }
        Some(ChunkIndexing::Implicit) => return Ok(None),
        Some(&ChunkIndexing::SingleChunk { filtered_size, filters }) => {
            vec![single_chunk_entry(address, filtered_size, filters, rank)]
        }
        Some(ChunkIndexing::BTreeV2) => collect_v2_chunk_entries_storage(
            storage,
            address,
            offset_size,
            length_size,
            rank as u32,
            sides,
            None,
        )?,
        // It has a place for each chunk of the greatest shape that the variable may take.
        Some(ChunkIndexing::FixedArray { .. }) => {
            let shape = most.unwrap_or(dataset.shape());
            collect_fixed_array_chunk_entries_storage(
                storage,
                address,
                offset_size,
                length_size,
                shape,
                sides,
                None,
            )?
        }
        // Its order has the unlimited dimension slowest.
        Some(ChunkIndexing::ExtensibleArray { .. }) => {
            let mut entries = collect_extensible_array_chunk_entries_storage(
                storage,
                address,
                offset_size,
                length_size,
                dataset.shape(),
                most,
                sides,
                None,
            )?;
            entries.sort_by(|a, b| a.offsets.cmp(&b.offsets));
            entries
        }
    }))
}
