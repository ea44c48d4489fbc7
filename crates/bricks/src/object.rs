//! Immutable files, named by their checksums.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Error,
    untrusted::{WEB_PAGE, check_size, is_web_page},
};

/// The first 96 bits of an object's SHA-256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ObjectId(u128);

const HEX_DIGITS: usize = 24;

/// Decides an object's file name ending, by which hosts choose what to compress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Json,
    Brick,
}

impl Kind {
    /// A reader need take in no more of an object, and a writer makes none that is larger.
    pub const fn max_bytes(self) -> usize {
        match self {
            Self::Json => 32 << 20,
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

    /// The memory that it takes, where that is far more than its file's size.
    fn memory(&self) -> usize {
        0
    }
}

impl ObjectId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes)[..HEX_DIGITS / 2].iter().fold(0, |id, &byte| id << 8 | u128::from(byte)))
    }

    /// Fails unless `bytes` are this object's.
    pub fn check(self, kind: Kind, bytes: &[u8]) -> Result<(), Error> {
        let size = check_size(bytes, kind.max_bytes());
        let cause = match size {
            Ok(()) if Self::of(bytes) == self => return Ok(()),
            _ if is_web_page(bytes) => WEB_PAGE.into(),
            Ok(()) => "its checksum is wrong".into(),
            Err(cause) => cause,
        };
        Err(Error::Damaged { path: self.path(kind), cause })
    }

    /// The object whose [`Self::path`] is just this; `None` for any other path.
    pub fn at_path(path: &str) -> Option<(Self, Kind)> {
        let (digits, _) = path.strip_prefix("objects/")?.split_once('.')?;
        let id = Self::try_from(digits.replace('/', "")).ok()?;
        [Kind::Json, Kind::Brick].into_iter().find(|&kind| id.path(kind) == path).map(|kind| (id, kind))
    }

    /// The object's place under the dataset's root.
    pub fn path(self, kind: Kind) -> String {
        let hex = self.to_string();
        let ending = match kind {
            Kind::Json => "json",
            Kind::Brick => "bin",
        };
        format!("objects/{}/{}.{ending}", &hex[..2], &hex[2..])
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:0HEX_DIGITS$x}", self.0)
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
        let is_plain = hex.len() == HEX_DIGITS && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
        let id = u128::from_str_radix(&hex, 16).ok().filter(|_| is_plain);
        id.map(Self).ok_or("an object id must be 24 hexadecimal digits")
    }
}
