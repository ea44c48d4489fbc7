//! A Zarr store on a web host or in a bucket. Only the chunks that are read are asked for.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    ops::Range,
    sync::Arc,
};

use serde_json::Value;
use skybrick_field::Time;
use zarrs::{
    array::{ArrayShardedReadableExt, ArrayShardedReadableExtCache},
    storage::{
        MaybeBytesIterator, ReadableStorageTraits, StorageError, StoreKey,
        byte_range::{ByteRange, ByteRangeIterator},
    },
};

use super::{
    Chunked, MAX_PACKED_BYTES, Stored, arrays, container,
    node::Node,
    store::{Chunks, Object, Store, inside, parse},
};
use crate::{
    Error, LazyPlane, Source,
    assemble::{Selection, without_panic},
    cf::{self, narrow},
    container::{Container, chunks::touched, limits::MAX_HEADER_BYTES, remedy},
    open::by_convention_or,
};

const VERSION_3: &str = "zarr.json";
const CONSOLIDATED_2: &str = ".zmetadata";
const VERSION_2: [&str; 3] = [".zarray", ".zgroup", ".zattrs"];
/// Of one read. The others are fetched in their turn.
const MOST_FORESEEN: usize = 4096;

/// Some of a file's bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    All,
    /// From an offset, so many.
    At(u64, u64),
    Last(u64),
}

/// Fetches the files of a store, each part once however often it is read.
pub trait Host: Send + Sync {
    /// `None` if there is no such file. It is an error if they are over `most` bytes.
    fn read(&self, key: &str, extent: Extent, most: usize) -> io::Result<Option<Vec<u8>>>;
    /// Begins to fetch a file that will be read.
    fn foresee(self: Arc<Self>, key: String, most: usize);
    /// Does `work`, which mostly waits for the host, beside other such.
    fn spawn(&self, work: Box<dyn FnOnce() + Send>);
    /// The names of the folders in `folder`, which is empty or ends in a slash. `None` if it cannot list.
    fn folders(&self, folder: &str) -> io::Result<Option<Vec<String>>>;
}

pub struct HostedZarr {
    container: Container,
    arrays: BTreeMap<String, Stored>,
}

impl HostedZarr {
    /// A store has one of these files at its top.
    pub const MARKS: [&str; 4] = [VERSION_3, CONSOLIDATED_2, ".zgroup", ".zarray"];
    /// Of a chunk's file.
    pub const MOST_BYTES: usize = MAX_PACKED_BYTES;

    /// Reads its metadata, given the first of [`Self::MARKS`] that it has.
    pub fn open(host: Arc<dyn Host>, mark: &str) -> Result<Self, Error> {
        let mut store = Hosted { host, is_version_3: mark == VERSION_3, consolidated: None };
        store.consolidated = store.fetch(mark)?.and_then(|top| consolidated(top, mark));
        let (attributes, arrays, unread) = arrays(&store)?;
        let by_name = arrays.iter().map(|(own, stored)| (own.name.clone(), stored.clone())).collect();
        Ok(Self { container: container(attributes, arrays, unread)?, arrays: by_name })
    }

    /// One of the store as a whole; empty if it has none.
    pub fn attribute(&self, name: &str) -> &str {
        self.container.attributes.text(name)
    }

    /// Of its fields, keeps only those of `names`, each under the name that follows it there.
    pub fn keep(&mut self, names: &BTreeMap<&str, &str>) -> Result<(), Error> {
        if let Some(name) = names.keys().find(|name| self.container.variable(name).is_none()) {
            return Err(Error::Unsupported(format!("it has no variable \"{name}\"")));
        }
        self.container.unread.clear();
        self.container.variables.retain_mut(|own| {
            let Some(&name) = names.get(&*own.name) else { return own.dimensions.len() < 2 };
            let stored = self.arrays.remove(&own.name);
            self.arrays.extend(stored.map(|stored| (name.into(), stored)));
            Arc::make_mut(own).name = name.into();
            true
        });
        Ok(())
    }

    /// The keys of the files that hold its fields at `time`; none if it has no such time.
    pub fn files_at(&self, time: Time) -> Result<Vec<String>, Error> {
        let Some(axis) = narrow::Axis::of(&self.container)? else { return Ok(Vec::new()) };
        let Some(&at) = axis.indices(&[[time; 2]]).first() else { return Ok(Vec::new()) };
        let fields = self.container.variables.iter().filter(|own| own.dimensions.len() > 1);
        let files = fields.flat_map(|field| {
            let ranges = field
                .dimensions
                .iter()
                .map(|own| if own == axis.dimension { at..at + 1 } else { 0..own.len });
            self.arrays[&field.name].files(&Vec::from_iter(ranges))
        });
        Ok(files.collect())
    }

    /// At least what `selection` takes of it. Without one, it is only described: all values are missing,
    /// and a store of too many times gives its last.
    pub fn describe(&self, selection: Option<&Selection>) -> Result<Source, Error> {
        let area = selection.and_then(|own| own.area);
        let by_cf = |whole: &Container| cf::read_within(&narrow::times(whole, selection)?, area);
        let mut source = remedy::for_zarr(by_convention_or(&self.container, by_cf))?;
        for stack in source.stacks.iter_mut().filter(|_| selection.is_none()) {
            let points = stack.grid.point_count();
            stack.read = LazyPlane::reader(move |_| Ok(vec![f32::NAN; points].into()));
        }
        Ok(source)
    }
}

/// The files of metadata that the file `mark` holds, by their keys.
fn consolidated(mut top: Object, mark: &str) -> Option<Object> {
    if mark == CONSOLIDATED_2 {
        return serde_json::from_value(top.remove("metadata")?).ok();
    }
    let mut inner = top.remove("consolidated_metadata")?;
    let members: Object = serde_json::from_value(inner.get_mut("metadata")?.take()).ok()?;
    let members = members.into_iter().map(|(path, own)| (inside(&path, VERSION_3), own));
    Some(members.chain([(VERSION_3.into(), top.into())]).collect())
}

struct Hosted {
    host: Arc<dyn Host>,
    is_version_3: bool,
    consolidated: Option<Object>,
}

impl Hosted {
    fn fetch(&self, key: &str) -> Result<Option<Object>, Error> {
        self.host.read(key, Extent::All, MAX_HEADER_BYTES)?.map_or(Ok(None), |text| parse(key, &text))
    }
}

impl Store for Hosted {
    fn json(&self, key: &str) -> Result<Option<Object>, Error> {
        match &self.consolidated {
            Some(files) => Ok(files.get(key).and_then(Value::as_object).cloned()),
            None if key.ends_with(VERSION_3) == self.is_version_3 => self.fetch(key),
            None => Ok(None),
        }
    }

    fn folders(&self, group: &str) -> Result<Vec<String>, Error> {
        let folder = inside(group, "");
        let names: BTreeSet<String> = match &self.consolidated {
            Some(files) => files
                .keys()
                .filter_map(|key| Some(key.strip_prefix(&folder)?.split_once('/')?.0.into()))
                .collect(),
            None => self.host.folders(&folder)?.map(BTreeSet::from_iter).ok_or_else(|| {
                let cause = "it is a Zarr store without consolidated metadata, and a web host cannot be \
                             listed; consolidate them, or give the store's s3:// URL";
                Error::Unsupported(cause.into())
            })?,
        };
        let names = names.iter().filter(|name| !matches!(name.as_str(), "" | "." | ".."));
        let paths = Vec::from_iter(names.map(|name| inside(group, name)));
        let files = if self.is_version_3 { &[VERSION_3][..] } else { &VERSION_2 };
        for path in paths.iter().filter(|_| self.consolidated.is_none()).take(MOST_FORESEEN) {
            files.iter().for_each(|file| self.host.clone().foresee(inside(path, file), MAX_HEADER_BYTES));
        }
        Ok(paths)
    }

    fn chunks(&self, array: &Node) -> (Chunks, Option<Files>) {
        let files = Files { host: self.host.clone(), are_shards: array.has_shards() };
        (Arc::new(files.clone()), Some(files))
    }
}

/// Those of one array. A chunk's is fetched whole, and a shard by its parts.
#[derive(Clone)]
pub struct Files {
    host: Arc<dyn Host>,
    are_shards: bool,
}

impl Files {
    /// Begins to fetch the chunks of `stored` that `ranges` touch.
    pub(super) fn foresee(&self, stored: &Stored, ranges: &[Range<usize>]) {
        let Some(shape) = stored.chunk_shape.as_ref().filter(|shape| !shape.contains(&0)) else { return };
        if !self.are_shards {
            let files = stored.files(ranges).take(MOST_FORESEEN);
            return files.for_each(|key| self.host.clone().foresee(key, MAX_PACKED_BYTES));
        }
        let indexes = Arc::new(ArrayShardedReadableExtCache::new(&*stored.array));
        for place in touched(ranges, shape).take(MOST_FORESEEN) {
            let (array, indexes) = (stored.array.clone(), indexes.clone());
            self.host.spawn(Box::new(move || fetch_from_shard(&array, &indexes, place)));
        }
    }

    /// Comes right before `ranges` are read.
    pub(super) fn prepare(&self, stored: &Stored, ranges: &[Range<usize>]) {
        let Some(shape) = stored.chunk_shape.as_ref().filter(|shape| !shape.contains(&0)) else { return };
        let mut places = touched(ranges, shape);
        match (places.next(), places.next(), self.are_shards) {
            // A coordinate, which is read at once. Shards may then come whole, so their parts must not.
            (_, Some(_), false) => self.foresee(stored, ranges),
            // Of one that is not compressed, each read would ask for other rows.
            (Some(place), None, true) => {
                fetch_from_shard(&stored.array, &ArrayShardedReadableExtCache::new(&*stored.array), place);
            }
            _ => {}
        }
    }

    fn read(&self, key: &StoreKey, extent: Extent) -> Result<Option<Vec<u8>>, StorageError> {
        Ok(self.host.read(key.as_str(), extent, MAX_PACKED_BYTES).map_err(|cause| cause.to_string())?)
    }
}

/// Has the host fetch the chunk at `place`. Whoever reads it meets any fault again.
fn fetch_from_shard(array: &Chunked, indexes: &ArrayShardedReadableExtCache, place: Vec<usize>) {
    let place = Vec::from_iter(place.into_iter().map(|at| at as u64));
    without_panic(|| Ok(array.retrieve_encoded_subchunk(indexes, &place).is_ok())).ok();
}

impl ReadableStorageTraits for Files {
    fn get_partial_many<'a>(
        &'a self,
        key: &StoreKey,
        ranges: ByteRangeIterator<'a>,
    ) -> Result<MaybeBytesIterator<'a>, StorageError> {
        let ranges = Vec::from_iter(ranges);
        let bounds = |range: &ByteRange| match *range {
            ByteRange::FromStart(first, Some(len)) => Some([first, first.checked_add(len)?]),
            _ => None,
        };
        // A chunk that is not compressed is read row by row, and they lie within one extent.
        let span =
            ranges.iter().map(bounds).reduce(|a, b| a.zip(b).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]));
        let (extent, start) = match (&ranges[..], span.flatten()) {
            (&[ByteRange::Suffix(len)], _) if self.are_shards && len > 0 => (Extent::Last(len), 0),
            (_, Some([first, end])) if self.are_shards && first < end => {
                (Extent::At(first, end - first), first)
            }
            _ => (Extent::All, 0),
        };
        let (Some(bytes), key) = (self.read(key, extent)?, key.to_string()) else { return Ok(None) };
        let bytes = zarrs::storage::Bytes::from(bytes);
        let part = move |range| {
            let len = bytes.len() as u64;
            let (first, count) = match range {
                ByteRange::FromStart(first, count) => {
                    (first - start, count.unwrap_or(len.saturating_sub(first)))
                }
                ByteRange::Suffix(count) => (len.saturating_sub(count), count),
            };
            match first.checked_add(count).filter(|&end| end <= len) {
                Some(end) => Ok(bytes.slice(first as usize..end as usize)),
                None => Err(format!("{key} is cut off").into()),
            }
        };
        Ok(Some(Box::new(ranges.into_iter().map(part))))
    }

    fn size_key(&self, key: &StoreKey) -> Result<Option<u64>, StorageError> {
        Ok(self.read(key, Extent::All)?.map(|bytes| bytes.len() as u64))
    }

    fn supports_get_partial(&self) -> bool {
        self.are_shards
    }
}
