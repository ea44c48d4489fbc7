//! The files of a Zarr store, and those of one in a folder.
//!
//! The store of `zarrs` follows links anywhere, waits on pipes, and allocates whatever length a
//! shard's index claims.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Map, Value};
use zarrs::storage::{
    MaybeBytesIterator, ReadableStorageTraits, StorageError, StoreKey,
    byte_range::{ByteRange, ByteRangeIterator},
};

use super::{MAX_PACKED_BYTES, hosted::Files, node::Node};
use crate::{
    Error, Input,
    container::limits::{MAX_HEADER_BYTES, check_members},
};

pub type Object = Map<String, Value>;

pub type Chunks = Arc<dyn ReadableStorageTraits>;

pub trait Store {
    /// `None` if there is nothing at `key`.
    fn json(&self, key: &str) -> Result<Option<Object>, Error>;
    /// The paths of the folders within `group`, in order.
    fn folders(&self, group: &str) -> Result<Vec<String>, Error>;
    /// Where `zarrs` finds those of `array`, and the same again if that is on a host.
    fn chunks(&self, array: &Node) -> (Chunks, Option<Files>);
}

/// The key of `name` in a group, which is empty at the top.
pub fn inside(group: &str, name: &str) -> String {
    if group.is_empty() { name.into() } else { format!("{group}/{name}") }
}

pub fn parse(key: &str, text: &[u8]) -> Result<Option<Object>, Error> {
    serde_json::from_slice(&without_bare_numbers(text))
        .map_err(|error| Error::Damaged(format!("{key} is damaged: {error}")))
}

#[derive(Clone)]
pub struct Folder {
    /// Without links.
    root: PathBuf,
}

impl Folder {
    pub fn new(folder: &Path) -> Result<Self, Error> {
        Ok(Self { root: folder.canonicalize()? })
    }

    /// `None` if there is nothing at `key`.
    fn file(&self, key: &Path) -> Result<Option<Input>, Error> {
        let (path, fault) =
            (self.root.join(key), |cause: &str| Error::Damaged(format!("{} {cause}", key.display())));
        match path.canonicalize() {
            Ok(real) if !real.starts_with(&self.root) => {
                Err(fault("is a link out of the store; `cp -rL IN OUT` makes a copy without links"))
            }
            Ok(real) if real.is_file() => Input::file(&real).map(Some),
            Ok(_) => Err(fault("is not a regular file")),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            // Its values exist, but have not been fetched.
            Err(_) if path.ancestors().any(|part| part.is_symlink() && !part.exists()) => {
                Err(fault("is a link to nothing"))
            }
            Err(_) => Ok(None),
        }
    }

    /// Whether its files have at least so many bytes. It looks no further than it must.
    pub fn has_bytes(&self, mut wanted: u64) -> Result<bool, Error> {
        let mut folders = vec![self.root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let metadata = entry.metadata()?;
                if metadata.is_dir() {
                    folders.push(entry.path());
                } else if metadata.len() >= wanted {
                    return Ok(true);
                } else {
                    wanted -= metadata.len();
                }
            }
        }
        Ok(false)
    }

    fn chunk(&self, key: &StoreKey) -> Result<Option<Input>, StorageError> {
        Ok(self.file(key.as_str().as_ref()).map_err(|error| error.to_string())?)
    }
}

impl Store for Folder {
    fn json(&self, key: &str) -> Result<Option<Object>, Error> {
        let Some(file) = self.file(key.as_ref())? else { return Ok(None) };
        if file.len() > MAX_HEADER_BYTES as u64 {
            let limit = MAX_HEADER_BYTES >> 20;
            return Err(Error::Unsupported(format!("{key} has over {limit} MiB, which is the limit")));
        }
        parse(key, &file.read_up_to(0, MAX_HEADER_BYTES)?)
    }

    fn folders(&self, group: &str) -> Result<Vec<String>, Error> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(self.root.join(group))? {
            let entry = entry?;
            if entry.path().is_dir() {
                paths.push(inside(group, &entry.file_name().to_string_lossy()));
                check_members(paths.len())?;
            }
        }
        paths.sort();
        Ok(paths)
    }

    fn chunks(&self, _: &Node) -> (Chunks, Option<Files>) {
        (Arc::new(self.clone()), None)
    }
}

impl ReadableStorageTraits for Folder {
    fn get_partial_many<'a>(
        &'a self,
        key: &StoreKey,
        ranges: ByteRangeIterator<'a>,
    ) -> Result<MaybeBytesIterator<'a>, StorageError> {
        let (Some(file), key) = (self.chunk(key)?, key.to_string()) else { return Ok(None) };
        let read = move |range| {
            let (offset, len) = match range {
                ByteRange::FromStart(offset, len) => {
                    (offset, len.unwrap_or(file.len().saturating_sub(offset)))
                }
                ByteRange::Suffix(len) => (file.len().saturating_sub(len), len),
            };
            if len > MAX_PACKED_BYTES as u64 {
                return Err(format!("{key} claims {len} bytes, more than any chunk may have").into());
            }
            Ok(file.read_at(offset, len as usize).map_err(|error| format!("{key}: {error}"))?.into())
        };
        Ok(Some(Box::new(ranges.map(read))))
    }

    fn size_key(&self, key: &StoreKey) -> Result<Option<u64>, StorageError> {
        Ok(self.chunk(key)?.map(|file| file.len()))
    }

    fn supports_get_partial(&self) -> bool {
        true
    }
}

/// Python writes `NaN` and `Infinity` bare, which JSON does not allow; they are quoted, as Zarr
/// has them. The parsers that take them have no limit on nesting.
fn without_bare_numbers(mut text: &[u8]) -> Vec<u8> {
    let (mut json, mut is_quoted) = (Vec::with_capacity(text.len()), false);
    while let Some(&first) = text.first() {
        let mut bare = ["NaN", "Infinity", "-Infinity"].into_iter();
        if let Some(word) = bare.find(|word| !is_quoted && text.starts_with(word.as_bytes())) {
            json.extend(format!("\"{word}\"").bytes());
            text = &text[word.len()..];
            continue;
        }
        is_quoted ^= first == b'"';
        let (taken, rest) = text.split_at(text.len().min(if first == b'\\' { 2 } else { 1 }));
        json.extend(taken);
        text = rest;
    }
    json
}
