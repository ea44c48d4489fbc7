//! A Zarr store, version 2 or 3, as a [`Container`].

mod codecs;
mod delta;
mod hosted;
mod node;
mod store;

use std::{collections::BTreeMap, fmt::Display, ops::Range, path::Path, sync::Arc};

use hosted::Files;
pub use hosted::{Extent, Host, HostedZarr};
use node::Node;
use store::{Folder, Store};
use zarrs::{
    array::{
        ArrayBytes, ArrayError, ArrayShardedExt, ArraySubset, CodecOptions, DataType, ElementOwned, data_type,
    },
    storage::ReadableStorageTraits,
};

use super::{
    Array, Attributes, Container, Dimension, Kind, Numbers, Variable,
    chunks::touched,
    element_count,
    limits::{MAX_HEADER_BYTES, check_members},
};
use crate::{Error, Remark};

/// A link may make a group its own member.
const MAX_DEPTH: usize = 32;
/// Decoding holds a chunk twice.
const MAX_CHUNK_BYTES: usize = 320 << 20;
/// Packing in vain adds a little.
const MAX_PACKED_BYTES: usize = MAX_CHUNK_BYTES + MAX_CHUNK_BYTES / 8;
/// The index of a shard is read for each of its chunks.
const MAX_CHUNKS_PER_SHARD: usize = 1 << 20;

type Read = fn(&Stored, &[Range<usize>]) -> Result<Numbers, Error>;
type Chunked = zarrs::array::Array<dyn ReadableStorageTraits>;
type Member = (Arc<Variable>, Stored);

pub fn open(folder: &Path) -> Result<Container, Error> {
    let store = Folder::new(folder)?;
    let (attributes, arrays, unread) = arrays(&store)?;
    container(attributes, arrays, unread)?.check_density(|len| store.has_bytes(len))
}

fn container(attributes: Attributes, arrays: Vec<Member>, unread: Vec<Remark>) -> Result<Container, Error> {
    Container::new(attributes, arrays.into_iter().map(|(variable, _)| variable), unread)
}

/// The attributes of a store's dataset, its arrays, and what is not read.
fn arrays(store: &dyn Store) -> Result<(Attributes, Vec<Member>, Vec<Remark>), Error> {
    codecs::register();
    let root = Node::read(store, String::new())?.unwrap_or_default();
    if root.rank().is_some() {
        return Err(Error::Unsupported("it is one Zarr array; give the folder of its whole dataset".into()));
    }
    let (attributes, members) = dataset(store, root)?;
    // xarray gives no coordinate the fill value 0, and zarr-python gives it to all.
    let zero_is_chosen = !members.values().any(|own| own.rank() == Some(1) && own.fill() == Some(0.0));
    let (mut variables, mut unread) = (Vec::new(), Vec::new());
    for (name, node) in members {
        match variable(store, &node, node.attributes(zero_is_chosen)) {
            Ok(variable) => variables.push(variable),
            Err(reason) => unread.push(Remark { reason, name }),
        }
    }
    Ok((attributes, variables, unread))
}

/// The attributes and the members of `group`. If it has no field but one group, they are that group's,
/// which inherits its coordinates as in xarray's trees.
fn dataset(store: &dyn Store, mut group: Node) -> Result<(Attributes, BTreeMap<String, Node>), Error> {
    let (mut attributes, mut members) = (Attributes::default(), BTreeMap::new());
    for depth in 1.. {
        attributes.0.splice(..0, group.attributes(false).0);
        for path in store.folders(&group.path)? {
            members.extend(Node::read(store, path)?.map(|node| (node.name().to_string(), node)));
            check_members(members.len())?;
        }
        let mut others = members.iter().filter(|(_, own)| own.rank().is_none_or(|rank| rank > 1));
        let only = others.next().filter(|(_, own)| own.rank().is_none() && others.next().is_none());
        let name = only.filter(|_| depth < MAX_DEPTH).map(|(name, _)| name.clone());
        let Some(inner) = name.and_then(|name| members.remove(&name)) else { break };
        group = inner;
    }
    Ok((attributes, members))
}

fn variable(store: &dyn Store, node: &Node, attributes: Attributes) -> Result<Member, String> {
    if node.rank().is_none() {
        return Err("a nested group; give its folder".into());
    }
    let unread = |error: &dyn Display| format!("a Zarr array that is not read: {error}");
    let metadata = node.for_zarrs().map_err(|error| unread(&error))?;
    let (chunks, hosted) = store.chunks(node);
    let array = Chunked::new_with_metadata(chunks, &format!("/{}", node.path), metadata);
    let array = array.map_err(|error| unread(&error))?;
    let mut names = node.dimension_names();
    // NCZarr stores a scalar along a dimension of one element.
    names.retain(|name| name != "_scalar_");
    let is_scalar = names.is_empty() && array.shape() == [1];
    if names.len() != array.dimensionality() && !is_scalar {
        return Err("a Zarr array whose dimensions have no names; write it with xarray".into());
    }
    let dimensions =
        names.into_iter().zip(array.shape()).map(|(name, &len)| Dimension { name, len: len as usize });
    let dimensions = dimensions.collect();
    let (name, chunk_shape) = (node.name().to_string(), chunk_shape(&array)?.filter(|_| !is_scalar));
    let (kind, read) = element(array.data_type());
    let stored = Stored { name: name.clone(), array: array.into(), chunk_shape, read, hosted };
    Ok((Variable::new(name, dimensions, attributes, kind, stored.clone()), stored))
}

/// The shape of what is decoded at once, which in a shard is one of its inner chunks.
fn chunk_shape(array: &Chunked) -> Result<Option<Vec<usize>>, String> {
    let Ok(outer) = array.chunk_shape_usize(&vec![0; array.dimensionality()]) else { return Ok(None) };
    let inner = array.effective_subchunk_shape().filter(|inner| inner.len() == outer.len());
    let inner = inner.map_or(outer.clone(), |inner| inner.iter().map(|side| side.get() as usize).collect());
    let element_bytes = array.data_type().fixed_size().unwrap_or(size_of::<String>());
    if element_count(inner.iter().copied()).saturating_mul(element_bytes) > MAX_CHUNK_BYTES {
        return Err(format!("chunks of over {} MiB; write smaller ones", MAX_CHUNK_BYTES >> 20));
    }
    if element_count(outer.iter().zip(&inner).map(|(shard, &side)| shard.div_ceil(side)))
        > MAX_CHUNKS_PER_SHARD
    {
        return Err(format!("shards of over {MAX_CHUNKS_PER_SHARD} chunks; write smaller ones"));
    }
    Ok(Some(inner))
}

fn element(of: &DataType) -> (Kind, Read) {
    let integer = |bits| Kind::Integer { bits };
    let known: [(DataType, Kind, Read); 12] = [
        (data_type::bool(), integer(8), Stored::singles::<bool>),
        (data_type::int8(), integer(8), Stored::singles::<i8>),
        (data_type::uint8(), integer(8), Stored::singles::<u8>),
        (data_type::int16(), integer(16), Stored::singles::<i16>),
        (data_type::uint16(), integer(16), Stored::singles::<u16>),
        (data_type::int32(), integer(32), Stored::doubles::<i32>),
        (data_type::uint32(), integer(32), Stored::doubles::<u32>),
        (data_type::int64(), integer(64), |own, ranges| {
            own.read(ranges, |n: i64| n as f64).map(Numbers::Double)
        }),
        (data_type::uint64(), integer(64), |own, ranges| {
            own.read(ranges, |n: u64| n as f64).map(Numbers::Double)
        }),
        (data_type::float16(), Kind::Float32, Stored::singles::<half::f16>),
        (data_type::float32(), Kind::Float32, Stored::singles::<f32>),
        (data_type::float64(), Kind::Float64, Stored::doubles::<f64>),
    ];
    let found = known.into_iter().find(|(known, ..)| known == of);
    found.map_or((Kind::Other, Stored::doubles::<f64>), |(_, kind, read)| (kind, read))
}

#[derive(Clone)]
struct Stored {
    name: String,
    array: Arc<Chunked>,
    chunk_shape: Option<Vec<usize>>,
    read: Read,
    hosted: Option<Files>,
}

impl Stored {
    /// The keys of the chunks or shards that `ranges` touch.
    fn files(&self, ranges: &[Range<usize>]) -> impl Iterator<Item = String> + use<> {
        let array = self.array.clone();
        let shape = array.chunk_shape_usize(&vec![0; ranges.len()]).ok().filter(|shape| !shape.contains(&0));
        let key = move |place: Vec<usize>| {
            array.chunk_key(&Vec::from_iter(place.into_iter().map(|at| at as u64))).to_string()
        };
        shape.map(|shape| touched(ranges, &shape)).into_iter().flatten().map(key)
    }

    fn read<T: ElementOwned, U>(
        &self,
        ranges: &[Range<usize>],
        widen: impl Fn(T) -> U,
    ) -> Result<Vec<U>, Error> {
        let mut ranges: Vec<_> = ranges.iter().map(|range| range.start as u64..range.end as u64).collect();
        // For NCZarr's scalars.
        ranges.resize(self.array.dimensionality(), 0..1);
        // The caller keeps the cores busy.
        let options = CodecOptions::default().with_concurrent_target(1);
        let stored =
            self.array.retrieve_array_subset_opt::<Vec<T>>(&ArraySubset::new_with_ranges(&ranges), &options);
        Ok(stored.map_err(|error| self.unreadable(error))?.into_iter().map(widen).collect())
    }

    fn unreadable(&self, error: ArrayError) -> Error {
        Error::Damaged(format!("the values of {} cannot be read: {error}", self.name))
    }

    fn singles<T: ElementOwned + Into<f32>>(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        self.read(ranges, T::into).map(Numbers::Single)
    }

    fn doubles<T: ElementOwned + Into<f64>>(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        self.read(ranges, T::into).map(Numbers::Double)
    }
}

impl Array for Stored {
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        self.hosted.iter().for_each(|files| files.prepare(self, ranges));
        (self.read)(self, ranges)
    }

    fn foresee(&self, ranges: &[Range<usize>]) {
        self.hosted.iter().for_each(|files| files.foresee(self, ranges));
    }

    /// Zero bytes are dropped, which also makes ASCII of UTF-32.
    fn strings(&self) -> Result<Vec<String>, Error> {
        let (all, unreadable) = (self.array.subset_all(), |error| self.unreadable(error));
        let Some(width) = self.array.data_type().fixed_size() else {
            return self.array.retrieve_array_subset(&all).map_err(unreadable);
        };
        if all.num_elements().saturating_mul(width as u64) > MAX_HEADER_BYTES as u64 {
            let (name, limit) = (&self.name, MAX_HEADER_BYTES >> 20);
            return Err(Error::Unsupported(format!(
                "{name} has over {limit} MiB of text, which is the limit"
            )));
        }
        let bytes: ArrayBytes = self.array.retrieve_array_subset(&all).map_err(unreadable)?;
        let bytes = bytes.into_fixed().unwrap_or_default();
        Ok(bytes.chunks(width.max(1)).map(|text| String::from_utf8_lossy(text).replace('\0', "")).collect())
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        Ok(self.chunk_shape.clone())
    }
}
