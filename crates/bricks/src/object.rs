//! Immutable files, named by their checksums.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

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
        let id = u128::from_str_radix(&hex, 16).ok().filter(|_| hex.len() == HEX_DIGITS);
        id.map(Self).ok_or("an object id must be 24 hexadecimal digits")
    }
}
