//! Immutable objects, named by their checksums, and where they lie.

use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Error,
    places::Places,
    record,
    untrusted::{WEB_PAGE, check_size, is_web_page},
};

/// The first 96 bits of an object's SHA-256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ObjectId(pub(crate) [u8; ID_BYTES]);

const ID_BYTES: usize = 12;

/// No pack is larger, unless it holds a single index.
pub const PACK_BYTES: usize = 8 << 20;

/// A part of a pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Extent {
    pub pack: ObjectId,
    pub offset: u32,
    pub length: u32,
}

/// An object and where it lies. JSON holds only the id, so that no checksum depends on the packing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "ObjectId", from = "ObjectId")]
pub struct Reference {
    pub id: ObjectId,
    /// `None` for an object that is a file of its own, as all are in version 1.
    pub extent: Option<Extent>,
}

/// Decides a file's name ending, by which hosts choose what to compress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Index,
    Brick,
    Pack,
}

impl Kind {
    /// A reader need take in no more of an object, and a writer makes none that is larger.
    pub const fn max_bytes(self) -> usize {
        match self {
            Self::Index | Self::Pack => 32 << 20,
            // Twice the codes of a whole brick.
            Self::Brick => 256 << 10,
        }
    }
}

/// What an object's bytes can be decoded to.
pub trait Stored: Sized + Send + Sync + 'static {
    const KIND: Kind;

    /// Fails with the cause, for a message.
    fn decode(bytes: &[u8]) -> Result<Self, String>;

    /// All that it names of other objects.
    fn references(&mut self) -> Vec<&mut Reference> {
        Vec::new()
    }

    /// The memory that it takes, where that is far more than its file's size.
    fn memory(&self) -> usize {
        0
    }
}

impl Extent {
    pub fn range(&self) -> Range<u32> {
        self.offset..self.offset + self.length
    }
}

impl Reference {
    /// Of the file that holds it, under the dataset's root.
    pub fn path(self, kind: Kind) -> String {
        let (id, kind) = self.file(kind);
        id.path(kind)
    }

    /// The file that holds it.
    pub fn file(self, kind: Kind) -> (ObjectId, Kind) {
        self.extent.map_or((self.id, kind), |extent| (extent.pack, Kind::Pack))
    }

    pub fn damaged(self, kind: Kind, cause: impl Into<String>) -> Error {
        Error::Damaged { path: self.path(kind), cause: cause.into() }
    }

    /// Checks and decodes its stored `bytes`. Also gives the memory that it takes.
    pub fn open<T: Stored>(self, bytes: &[u8]) -> Result<(T, usize), Error> {
        let decode = |content: &[u8], places: Places| {
            let mut object = T::decode(content)?;
            places.locate(object.references(), self.extent.map(|extent| extent.pack))?;
            let memory = object.memory().max(content.len());
            Ok((object, memory))
        };
        self.id.checked(T::KIND, bytes, decode).map_err(|cause| self.damaged(T::KIND, cause))
    }
}

impl ObjectId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(*Sha256::digest(bytes).first_chunk().expect("a digest is longer"))
    }

    /// Fails with the cause unless `bytes` are this object's, as they are stored.
    pub fn check(self, kind: Kind, bytes: &[u8]) -> Result<(), String> {
        self.checked(kind, bytes, |_, _| Ok(()))
    }

    fn checked<T>(
        self,
        kind: Kind,
        bytes: &[u8],
        then: impl FnOnce(&[u8], Places) -> Result<T, String>,
    ) -> Result<T, String> {
        let unpacked = if kind == Kind::Index { record::decode(bytes)? } else { None };
        let (content, places) = unpacked.map_or((None, Places::default()), |(json, it)| (Some(json), it));
        let content = content.as_deref().unwrap_or(bytes);
        Err(match check_size(content, kind.max_bytes()) {
            Ok(()) if Self::of(content) == self => return then(content, places),
            _ if is_web_page(content) => WEB_PAGE.into(),
            Ok(()) => "its checksum is wrong".into(),
            Err(cause) => cause,
        })
    }

    /// The id of the file whose [`Self::path`] is just this; `None` for any other path.
    pub fn at_path(path: &str) -> Option<Self> {
        let (digits, _) = path.strip_prefix("objects/")?.split_once('.')?;
        let id = Self::try_from(digits.replace('/', "")).ok()?;
        [Kind::Index, Kind::Pack].into_iter().any(|kind| id.path(kind) == path).then_some(id)
    }

    /// The place under the dataset's root of the file that has this checksum.
    pub fn path(self, kind: Kind) -> String {
        let hex = self.to_string();
        let ending = if kind == Kind::Index { "json" } else { "bin" };
        format!("objects/{}/{}.{ending}", &hex[..2], &hex[2..])
    }
}

impl From<ObjectId> for Reference {
    fn from(id: ObjectId) -> Self {
        Self { id, extent: None }
    }
}

impl From<Reference> for ObjectId {
    fn from(reference: Reference) -> Self {
        reference.id
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(base16ct::lower::encode_str(&self.0, &mut [0; 2 * ID_BYTES]).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ObjectId {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let mut id = [0; ID_BYTES];
        let is_whole = base16ct::mixed::decode(hex, &mut id).is_ok_and(|bytes| bytes.len() == ID_BYTES);
        is_whole.then_some(Self(id)).ok_or("an object id must be 24 hexadecimal digits")
    }
}
