//! NetCDF-4, which is HDF5.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, OnceLock},
};

use hdf5_reader::{
    Dataset, Datatype, Hdf5File, SliceInfo, SliceInfoElem, Storage, StorageBuffer,
    error::Error as Hdf5Error,
    io::Cursor,
    messages::{HdfMessage, layout::DataLayout},
    superblock::Superblock,
};
use netcdf_reader::{NcFile, NcGroup, NcOpenOptions, NcReadable, NcVariable};

use super::{
    Boxes, Elements, attributes, bad_header, chunk_index::ChunkIndex, contiguous::Contiguous, cut_off,
    filters, variable,
};
use crate::{
    Error, Input, Remark,
    container::{
        Container, Group, element_count,
        limits::{MAX_HEADER_BYTES, check_members},
    },
};

const MAX_GROUP_DEPTH: usize = 32;
/// NetCDF has one.
const MAX_PATHS_TO_MEMBER: usize = 16;

pub fn open(input: &Input) -> Result<Container, Error> {
    check_length(input)?;
    let storage = Arc::new(input.clone());
    let options = || NcOpenOptions {
        chunk_cache_bytes: 0,
        chunk_cache_slots: 1,
        filter_registry: Some(filters::registry()),
        ..Default::default()
    };
    let handle =
        || Hdf5File::from_storage_with_options(storage.clone(), options().into()).map_err(bad_header);
    Census::default().visit(&handle()?.root_group().map_err(bad_header)?)?;
    let header = NcFile::from_storage_with_options(storage.clone(), options()).map_err(bad_header)?;
    let root = header.root_group().map_err(bad_header)?;
    // A new handle, so that the parsed header need not stay in memory for every open file.
    let file = Arc::new(handle()?);
    let nested = |group: &NcGroup| Remark {
        name: group.name.clone(),
        reason: "a nested group; `ncks -G : -g GROUP IN OUT` makes a file of it".into(),
    };
    let Group { attributes, variables, groups, .. } = group(&file, input, root, "");
    Ok(Container {
        groups,
        ..Container::new(attributes, variables, root.groups.iter().map(nested).collect())?
    })
}

/// `netcdf-reader` follows every link, so it would never leave a group that contains itself, and
/// it copies a member's attributes for each path to it.
#[derive(Default)]
struct Census {
    /// The addresses of the groups around the present one.
    above: Vec<u64>,
    paths_by_address: HashMap<u64, usize>,
    paths: usize,
}

impl Census {
    fn visit(&mut self, group: &hdf5_reader::group::Group) -> Result<(), Error> {
        if self.above.contains(&group.address()) {
            return Err(Error::Damaged(format!("its group {} contains itself", group.name())));
        }
        if self.above.len() > MAX_GROUP_DEPTH {
            return Err(Error::Unsupported(format!(
                "its groups are nested over {MAX_GROUP_DEPTH} deep, which is the limit"
            )));
        }
        self.count(group.address(), group.name())?;
        let (groups, datasets) = group.members().map_err(bad_header)?;
        datasets.iter().try_for_each(|dataset| self.count(dataset.address(), dataset.name()))?;
        self.above.push(group.address());
        groups.iter().try_for_each(|inner| self.visit(inner))?;
        self.above.pop();
        Ok(())
    }

    fn count(&mut self, address: u64, name: &str) -> Result<(), Error> {
        let own = self.paths_by_address.entry(address).or_default();
        (*own, self.paths) = (*own + 1, self.paths + 1);
        if *own > MAX_PATHS_TO_MEMBER {
            return Err(Error::Unsupported(format!(
                "over {MAX_PATHS_TO_MEMBER} paths lead to {name}, which is the limit"
            )));
        }
        check_members(self.paths)
    }
}

/// `path` is empty or ends in a slash.
fn group(file: &Arc<Hdf5File>, input: &Input, own: &NcGroup, path: &str) -> Group {
    let stored = |own: &NcVariable| Stored {
        file: file.clone(),
        input: input.clone(),
        name: format!("{path}{}", own.name),
        shape: own.shape(),
        extent: OnceLock::new(),
    };
    Group {
        name: own.name.clone(),
        attributes: attributes(&own.attributes),
        variables: own.variables.iter().map(|own| variable(own, stored(own))).collect(),
        groups: own
            .groups
            .iter()
            .map(|inner| group(file, input, inner, &format!("{path}{}/", inner.name)))
            .collect(),
    }
}

fn check_length(input: &Input) -> Result<(), Error> {
    match Superblock::parse_from_storage(input) {
        Ok(block) if block.eof_address > input.len() => {
            Err(cut_off(input, &format!("but should have {} bytes", block.eof_address)))
        }
        Err(Hdf5Error::UnexpectedEof { .. }) => Err(cut_off(input, "inside its header")),
        _ => Ok(()),
    }
}

impl Storage for Input {
    fn len(&self) -> u64 {
        Input::len(self)
    }

    fn read_range(&self, offset: u64, len: usize) -> hdf5_reader::error::Result<StorageBuffer> {
        use Hdf5Error::{Io, UnexpectedEof};
        self.read_at(offset, len).map(StorageBuffer::from_vec).map_err(|error| match error {
            Error::Io(error) => Io(error),
            _ => UnexpectedEof { offset, needed: len as u64, available: self.len().saturating_sub(offset) },
        })
    }
}

struct Stored {
    file: Arc<Hdf5File>,
    input: Input,
    name: String,
    shape: Vec<u64>,
    extent: OnceLock<Extent>,
}

/// Where a variable's values are.
struct Extent {
    /// It may be shorter than an unlimited dimension.
    shape: Vec<u64>,
    is_allocated: bool,
    /// Without one, as netCDF-C's no-fill mode leaves it, the library reads zeros where nothing was written.
    has_fill_value: bool,
    /// Without either of these, the library's general way is needed. It is slower.
    contiguous: Option<(Contiguous, Datatype)>,
    chunks: Option<ChunkIndex>,
}

impl Extent {
    fn new(file: &Hdf5File, input: &Input, dataset: &Dataset) -> Result<Self, Hdf5Error> {
        let (shape, block) = (dataset.shape().to_vec(), file.superblock());
        let (mut is_allocated, mut contiguous) = (true, None);
        for message in &file.get_or_parse_header(dataset.address())?.messages {
            match message {
                HdfMessage::ExternalFiles(_) => {
                    return Err(Hdf5Error::Other("they are in another file".into()));
                }
                HdfMessage::DataLayout(message) => match message.layout {
                    DataLayout::Contiguous { address, .. } | DataLayout::Chunked { address, .. }
                        if Cursor::is_undefined_offset(address, block.offset_size) =>
                    {
                        is_allocated = false
                    }
                    DataLayout::Contiguous { address, size } if size == dataset.raw_byte_len()? as u64 => {
                        let stored =
                            Contiguous::new(input, address, shape.clone(), dataset.raw_element_size()?, None);
                        contiguous = stored.first_lost().is_none().then(|| (stored, dataset.dtype().clone()));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        let has_fill_value = dataset.fill_value().is_some_and(|fill| fill.value.is_some());
        let chunks = if is_allocated { ChunkIndex::new(file, dataset)? } else { None };
        Ok(Self { shape, is_allocated, has_fill_value, contiguous, chunks })
    }
}

impl Stored {
    fn unreadable(&self, error: Hdf5Error) -> Error {
        let name = &self.name;
        match error {
            Hdf5Error::UnsupportedFilter(filter) => Error::Unsupported(format!(
                "the compression of {name} ({filter}) is not read; write it again with deflate"
            )),
            Hdf5Error::ResourceLimit(limit) => Error::Unsupported(format!(
                "the chunks of {name} are too large ({limit}); write it again with smaller ones"
            )),
            error => Error::Damaged(format!("the values of {name} cannot be read: {error}")),
        }
    }

    /// A variable may be stored shorter than its unlimited dimension.
    fn with_dataset<T>(&self, read: impl FnOnce(Dataset) -> Result<T, Hdf5Error>) -> Result<T, Error> {
        let dataset =
            self.file.dataset(&self.name).and_then(|dataset| dataset.with_padded_shape(&self.shape));
        dataset.and_then(read).map_err(|error| self.unreadable(error))
    }

    fn extent(&self) -> Result<&Extent, Error> {
        if let Some(extent) = self.extent.get() {
            return Ok(extent);
        }
        let measure = |dataset: Dataset| {
            let extent = Extent::new(&self.file, &self.input, &dataset)?;
            dataset.with_padded_shape(&self.shape).map(|_| extent)
        };
        let extent =
            self.file.dataset(&self.name).and_then(measure).map_err(|error| self.unreadable(error))?;
        Ok(self.extent.get_or_init(|| extent))
    }
}

impl Elements for Stored {
    fn read<T: NcReadable>(&self, ranges: &[Range<usize>]) -> Result<Vec<T>, Error> {
        let elements = match self.extent()? {
            Extent { contiguous: Some((stored, element)), .. } => {
                T::decode_vec(&stored.bytes(ranges)?, element, element_count(ranges.iter().map(Range::len)))
                    .transpose()
            }
            Extent { chunks: Some(index), .. } => index.read(&self.file, ranges),
            _ => Ok(None),
        };
        if let Some(elements) = elements.map_err(|error| self.unreadable(error))? {
            return Ok(elements);
        }
        let slice = |range: &Range<usize>| SliceInfoElem::Slice {
            start: range.start as u64,
            end: range.end as u64,
            step: 1,
        };
        let selection = SliceInfo { selections: ranges.iter().map(slice).collect() };
        Ok(self.with_dataset(|dataset| dataset.read_slice(&selection))?.into_raw_vec_and_offset().0)
    }

    fn written(&self, ranges: &[Range<usize>]) -> Result<Boxes<'_>, Error> {
        let extent = self.extent()?;
        let within = |(range, &len): (&Range<usize>, &u64)| range.start..(range.end as u64).min(len) as usize;
        let written: Vec<_> = ranges.iter().zip(&extent.shape).map(within).collect();
        if written.iter().any(Range::is_empty) || !(extent.is_allocated || extent.has_fill_value) {
            return Ok(Box::new(std::iter::empty()));
        }
        Ok(match &extent.chunks {
            Some(chunks) => Box::new(chunks.pieces(written)),
            None => Box::new(std::iter::once(written)),
        })
    }

    fn characters(&self) -> Result<Vec<u8>, Error> {
        self.with_dataset(|dataset| dataset.read_raw_bytes())
    }

    fn strings(&self) -> Result<Vec<String>, Error> {
        self.with_dataset(|dataset| match dataset.raw_byte_len()? {
            ..=MAX_HEADER_BYTES => dataset.read_strings(),
            len => Err(Hdf5Error::InvalidData(format!("{len} bytes are too many for labels"))),
        })
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        let sides = self
            .with_dataset(|dataset| Ok(dataset.chunks()))?
            .filter(|sides| sides.len() == self.shape.len());
        Ok(sides.map(|sides| sides.into_iter().map(|side| side as usize).collect()))
    }
}
