//! A local Zarr store, version 2 or 3, as a [`Container`], with xarray's conventions for dimensions
//! and fill values.

mod codecs;
mod store;

use std::{fmt::Display, fs, ops::Range, path::Path, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use store::{Object, Store};
use zarrs::array::{
    ArrayBytes, ArrayError, ArrayShardedExt, ArraySubset, CodecOptions, DataType, ElementOwned, data_type,
};

use super::{
    Array, Attribute, Attributes, Container, Dimension, Kind, Numbers, Variable, element_count,
    limits::{MAX_HEADER_BYTES, check_members},
};
use crate::{Error, Remark};

const MAX_CHUNK_BYTES: usize = 1 << 30;
/// The index of a shard is read for each of its chunks.
const MAX_CHUNKS_PER_SHARD: usize = 1 << 20;

type Read = fn(&Stored, &[Range<usize>]) -> Result<Numbers, Error>;

pub fn open(folder: &Path) -> Result<Container, Error> {
    codecs::register();
    let store = Arc::new(Store::new(folder)?);
    let root = Node::read(&store, "")?.unwrap_or_default();
    if root.is_array() {
        return Err(Error::Unsupported("it is one Zarr array; give the folder of its whole dataset".into()));
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        names.extend(entry.path().is_dir().then(|| entry.file_name().to_string_lossy().into_owned()));
        check_members(names.len())?;
    }
    names.sort();
    let (mut variables, mut unread) = (Vec::new(), Vec::new());
    for name in names {
        let Some(node) = Node::read(&store, &name)? else { continue };
        match node.into_variable(&store, &name) {
            Ok(variable) => variables.push(variable),
            Err(reason) => unread.push(Remark { reason, name }),
        }
    }
    Container::new(attributes(&root.attributes), variables, unread)?.check_density(|len| store.has_bytes(len))
}

/// An array or a group.
#[derive(Default)]
struct Node {
    metadata: Object,
    attributes: Object,
}

impl Node {
    fn read(store: &Store, name: &str) -> Result<Option<Self>, Error> {
        let json = |file| store.json(&Path::new(name).join(file));
        if let Some(mut metadata) = json("zarr.json")? {
            let attributes = metadata.remove("attributes").and_then(|own| own.as_object().cloned());
            return Ok(Some(Self { metadata, attributes: attributes.unwrap_or_default() }));
        }
        let (metadata, attributes) = (json(".zarray")?.or(json(".zgroup")?), json(".zattrs")?);
        Ok(metadata.map(|metadata| Self { metadata, attributes: attributes.unwrap_or_default() }))
    }

    fn is_array(&self) -> bool {
        self.metadata.contains_key("shape")
    }

    fn into_variable(self, store: &Arc<Store>, name: &str) -> Result<Arc<Variable>, String> {
        if !self.is_array() {
            return Err("a nested group; give its folder".into());
        }
        let mut attributes = attributes(&self.attributes);
        let is_version_2 = self.metadata.contains_key("dtype");
        let fill = if is_version_2 { self.metadata.get("fill_value").and_then(Value::as_f64) } else { None };
        // Version 3 keeps a float's fill value as the Base64 of a little-endian double.
        let encoded = BASE64_STANDARD
            .decode(attributes.text("_FillValue"))
            .ok()
            .and_then(|bytes| bytes.try_into().ok());
        if let Some(fill) = fill.or(encoded.map(f64::from_le_bytes)) {
            attributes.0.insert(0, ("_FillValue".into(), Attribute::Reals(vec![fill])));
        }
        let names = self.metadata.get("dimension_names").or(self.attributes.get("_ARRAY_DIMENSIONS"));
        let names: Vec<String> =
            names.and_then(|names| serde_json::from_value(names.clone()).ok()).unwrap_or_default();

        let unread = |error: &dyn Display| format!("a Zarr array that is not read: {error}");
        let metadata = compressor_as_filter(text_as_bytes(self.metadata));
        let metadata = serde_json::from_value(metadata.into()).map_err(|error| unread(&error))?;
        let array = zarrs::array::Array::new_with_metadata(store.clone(), &format!("/{name}"), metadata);
        let array = array.map_err(|error| unread(&error))?;
        if names.len() != array.dimensionality() {
            return Err("a Zarr array whose dimensions have no names; write it with xarray".into());
        }
        let dimensions =
            names.into_iter().zip(array.shape()).map(|(name, &len)| Dimension { name, len: len as usize });
        let dimensions = dimensions.collect();
        let chunk_shape = chunk_shape(&array)?;
        let (kind, read) = element(array.data_type());
        Ok(Variable::new(
            name.into(),
            dimensions,
            attributes,
            kind,
            Stored { name: name.into(), array, chunk_shape, read },
        ))
    }
}

/// NumPy's strings of a fixed width are not all known to `zarrs`, so they are read as raw bytes.
fn text_as_bytes(mut metadata: Object) -> Object {
    let dtype = metadata.get("dtype").and_then(Value::as_str).unwrap_or("");
    let width = |code, bytes_each| dtype.strip_prefix(code)?.parse::<u16>().ok()?.checked_mul(bytes_each);
    let in_version_2 = width("|S", 1).or(width("<U", 4)).map(|bytes| ("dtype", format!("|V{bytes}"), bytes));
    let in_version_3 = || {
        let bytes =
            u16::try_from(metadata.get("data_type")?.pointer("/configuration/length_bytes")?.as_u64()?)
                .ok()?;
        Some(("data_type", format!("r{}", 8 * u32::from(bytes)), bytes))
    };
    if let Some((key, raw, bytes)) = in_version_2.or_else(in_version_3) {
        metadata.extend([(key.into(), raw.into()), ("fill_value".into(), vec![0; bytes.into()].into())]);
    }
    metadata
}

/// It means the same as a last filter, and only so does `zarrs` leave Blosc to [`codecs`].
fn compressor_as_filter(mut metadata: Object) -> Object {
    if let Some(compressor) = metadata.get_mut("compressor").filter(|own| !own.is_null()).map(Value::take) {
        let mut filters = metadata.get("filters").and_then(Value::as_array).cloned().unwrap_or_default();
        filters.push(compressor);
        metadata.insert("filters".into(), filters.into());
    }
    metadata
}

/// The shape of what is decoded at once, which in a shard is one of its inner chunks.
fn chunk_shape(array: &zarrs::array::Array<Store>) -> Result<Option<Vec<usize>>, String> {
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

fn attributes(object: &Object) -> Attributes {
    let convert = |value: &Value| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        if let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            return Some(Attribute::Text(words.join(" ")));
        }
        let numbers = items.iter().map(Value::as_f64).collect::<Option<_>>()?;
        Some(if items.iter().any(Value::is_f64) {
            Attribute::Reals(numbers)
        } else {
            Attribute::Integers(numbers)
        })
    };
    Attributes(object.iter().filter_map(|(name, value)| Some((name.clone(), convert(value)?))).collect())
}

fn element(of: &DataType) -> (Kind, Read) {
    let integer = |bits| Kind::Integer { bits };
    let known: [(DataType, Kind, Read); 10] = [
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
        (data_type::float32(), Kind::Float32, Stored::singles::<f32>),
        (data_type::float64(), Kind::Float64, Stored::doubles::<f64>),
    ];
    let found = known.into_iter().find(|(known, ..)| known == of);
    found.map_or((Kind::Other, Stored::doubles::<f64>), |(_, kind, read)| (kind, read))
}

struct Stored {
    name: String,
    array: zarrs::array::Array<Store>,
    chunk_shape: Option<Vec<usize>>,
    read: Read,
}

impl Stored {
    fn read<T: ElementOwned, U>(
        &self,
        ranges: &[Range<usize>],
        widen: impl Fn(T) -> U,
    ) -> Result<Vec<U>, Error> {
        let ranges: Vec<_> = ranges.iter().map(|range| range.start as u64..range.end as u64).collect();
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
        (self.read)(self, ranges)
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

    fn implicit_fill(&self) -> Option<f64> {
        None
    }
}
