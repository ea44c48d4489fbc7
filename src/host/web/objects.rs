//! What the page is to fetch, and how it checks and decodes that apart from any viewer.

use serde::Serialize;
use skybrick_bricks::{Brick, Kind, Manifest, ObjectId, Reference};
use wasm_bindgen::prelude::*;

use crate::{
    Error,
    data::{Request, Resource},
};

const MAX_MAP_BYTES: usize = 16 << 20;

/// A [`Request`], as the page reads it.
#[derive(Serialize)]
pub(super) struct Wanted {
    key: String,
    url: String,
    resource: Resource,
    /// The limit on the whole file.
    most_bytes: usize,
    /// Its first byte, and the one after its last.
    range: Option<[u32; 2]>,
    objects: Vec<WantedObject>,
}

#[derive(Serialize)]
struct WantedObject {
    id: ObjectId,
    is_brick: bool,
    /// In the file.
    range: Option<[u32; 2]>,
}

impl From<Request> for Wanted {
    fn from(Request { key, url, resource, fetch, .. }: Request) -> Self {
        let ends = |range: std::ops::Range<u32>| [range.start, range.end];
        let most_bytes = match (resource, fetch.objects.first()) {
            (Resource::Manifest, _) => Manifest::MAX_BYTES,
            (_, Some(&(object, kind))) => object.file(kind).1.max_bytes(),
            _ => MAX_MAP_BYTES,
        };
        let object = |(Reference { id, extent }, kind)| WantedObject {
            id,
            is_brick: kind == Kind::Brick,
            range: extent.map(|extent| ends(extent.range())),
        };
        let objects = fetch.objects.into_iter().map(object).collect();
        Self { key, url, resource, most_bytes, range: fetch.range.map(ends), objects }
    }
}

#[wasm_bindgen]
pub fn check_object(id: String, is_brick: bool, bytes: &[u8]) -> Result<(), JsValue> {
    Ok(ObjectId::try_from(id)?.check(if is_brick { Kind::Brick } else { Kind::Index }, bytes)?)
}

#[wasm_bindgen]
pub fn check_manifest(bytes: &[u8]) -> Result<(), Error> {
    Ok(Manifest::parse(bytes).map(drop)?)
}

/// For a worker: a brick's codes, then its shape backwards. Nothing if it is damaged; `receive` then says how.
#[wasm_bindgen]
pub fn decode_brick(id: String, bytes: &[u8]) -> Option<Vec<u16>> {
    let (Brick { shape, mut codes }, _) = Reference::from(ObjectId::try_from(id).ok()?).open(bytes).ok()?;
    codes.extend(shape.iter().rev().map(|&side| side as u16));
    Some(codes)
}
