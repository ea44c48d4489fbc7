//! The counties of the US, which warnings name. Their file is one of [`Outlines`], with borders only.

use std::rc::Rc;

use skybrick_field::wrap_degrees;

use super::{
    Outlines, Segment,
    atlas::Vicinity,
    outlines::{TILE_DEGREES, TILES},
};
use crate::{work::pause, world::space::Space};

pub const FILE: &str = "map-counties.bin";

/// West, east, south and north, with half a view to spare: the mainland with Puerto Rico, Alaska, Hawaii.
const REGIONS: [[f64; 4]; 3] =
    [[-135.0, -57.0, 14.0, 56.0], [-180.0, -120.0, 48.0, 76.0], [-168.0, -147.0, 13.0, 28.0]];

/// Whether a close view of a place may hold any.
pub fn are_near([lon, lat]: [f64; 2]) -> bool {
    let lon = wrap_degrees(lon);
    REGIONS
        .iter()
        .any(|&[west, east, south, north]| (west..east).contains(&lon) && (south..north).contains(&lat))
}

pub async fn read(space: &Space, bytes: &[u8]) -> Result<Rc<[Segment]>, String> {
    let (outlines, vicinity, mut segments) = (Outlines::decode(bytes)?, Vicinity::of(space), Vec::new());
    for tile in (0..TILES).filter(|&tile| !vicinity.is_far(Outlines::middle(tile), TILE_DEGREES / 2.0)) {
        for line in outlines.lines(tile)? {
            segments.extend(vicinity.project(&line.points));
            pause().await;
        }
    }
    Ok(segments.into())
}
