//! The dataset format, which `docs/reference/format.md` specifies: a manifest, and packs of immutable objects
//! named by their checksums. This crate does no I/O; it turns values into packs and packs into values.

mod brick;
mod deflate;
#[cfg(feature = "write")]
mod encode;
mod error;
mod fetch;
mod index;
mod join;
mod json;
mod manifest;
mod object;
#[cfg(feature = "write")]
mod packer;
mod places;
#[cfg(feature = "write")]
mod quantise;
mod reader;
mod record;
mod scale;
#[cfg(feature = "write")]
mod split;
mod store;
#[cfg(feature = "write")]
mod tiles;
mod untrusted;
mod variable;
mod wait;
#[cfg(feature = "write")]
mod writer;

pub use brick::{
    BRICK_SHAPE, Brick, MISSING_CODE, NO_ECHO_CODE, RANGE_FOLDED_CODE, brick_counts, brick_shape, code_range,
};
pub use error::Error;
pub use fetch::Fetch;
pub use index::{Array, BrickEntry, BrickList, FieldIndex, tier_count};
pub use json::{from_json, to_json};
pub use manifest::{FORMAT_VERSION, MANIFEST_PATH, Manifest, Provider, UNDATED, Variable};
pub use object::{Extent, Kind, ObjectId, PACK_BYTES, Reference, Stored};
#[cfg(feature = "write")]
pub use packer::{Pack, Packer, Sink};
#[cfg(feature = "write")]
pub use quantise::Precision;
pub use reader::{LoadedArray, LoadedField, Region, probe};
pub use scale::Scale;
pub use store::{Priority, Store};
#[cfg(feature = "write")]
pub use tiles::{Codes, Tiles};
pub use untrusted::is_web_page;
pub use variable::{FieldEntry, Mean, Means, Page, VariableIndex};
pub use wait::{Wait, WiderError};
#[cfg(feature = "write")]
pub use writer::ArrayWriter;

/// Runs `work`, and what is inlined into it, with the best instructions that this processor has.
/// The results are the same on all.
#[cfg(feature = "write")]
#[inline(always)]
fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => work())
}
