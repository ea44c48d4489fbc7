//! The dataset format, which `docs/format.md` specifies: a manifest, and immutable objects named by
//! their checksums. This crate does no I/O; it turns values into objects and objects into values.

mod brick;
#[cfg(feature = "write")]
mod deflate;
mod error;
mod index;
mod manifest;
mod object;
mod reader;
mod scale;
mod store;
mod untrusted;
mod wait;
#[cfg(feature = "write")]
mod writer;

pub use brick::{
    BRICK_SHAPE, Brick, MISSING_CODE, NO_ECHO_CODE, RANGE_FOLDED_CODE, brick_counts, brick_shape, code_range,
};
pub use error::Error;
pub use index::{Array, BrickEntry, BrickList, FieldEntry, FieldIndex, VariableIndex, tier_count};
pub use manifest::{FORMAT_VERSION, MANIFEST_PATH, Manifest, UNDATED, Variable};
pub use object::{Kind, ObjectId, Stored};
pub use reader::{LoadedArray, LoadedField, Region, probe};
pub use scale::{Precision, Scale};
pub use store::Store;
pub use untrusted::is_web_page;
pub use wait::{Wait, WiderError};
#[cfg(feature = "write")]
pub use writer::{ArrayWriter, Sink};
