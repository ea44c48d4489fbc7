//! Coastlines and borders, as `scripts/write-maps.js` writes them.
//!
//! A file has a part for each tile of 15°, row by row from 180°W, 90°S: its length in 32 bits, then its
//! lines as deflated 16-bit integers, all little-endian. A tile has the segments that begin in it. Each line
//! is 0 for a coast or 1 for a border, its number of points, and then each point's step in thousandths of a
//! degree from the one before, or from the tile's middle.

use std::ops::Range;

pub const TILE_DEGREES: f64 = 15.0;
const ACROSS: usize = 24;
pub const TILES: usize = ACROSS * ACROSS / 2;
const MOST_TILE_BYTES: usize = 1 << 22;
pub(super) const DAMAGED: &str = "it is not a map file";

#[derive(Debug, PartialEq)]
pub struct Outlines {
    bytes: Vec<u8>,
    tiles: Vec<Range<usize>>,
}

pub struct Line {
    pub is_coast: bool,
    /// Longitudes and latitudes.
    pub points: Vec<[f32; 2]>,
}

impl Outlines {
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let (mut tiles, mut rest) = (Vec::new(), bytes);
        for _ in 0..TILES {
            let (length, after) = rest.split_first_chunk().ok_or(DAMAGED)?;
            rest = after.get(u32::from_le_bytes(*length) as usize..).ok_or(DAMAGED)?;
            tiles.push(bytes.len() - after.len()..bytes.len() - rest.len());
        }
        Ok(Self { bytes: bytes.to_vec(), tiles })
    }

    /// A tile's longitude and latitude.
    pub fn middle(tile: usize) -> [f64; 2] {
        let offset = |index: usize| (index as f64 + 0.5) * TILE_DEGREES;
        [offset(tile % ACROSS) - 180.0, offset(tile / ACROSS) - 90.0]
    }

    pub fn lines(&self, tile: usize) -> Result<Vec<Line>, String> {
        let packed = &self.bytes[self.tiles[tile].clone()];
        let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MOST_TILE_BYTES)
            .map_err(|_| DAMAGED)?;
        let pairs: Vec<[i16; 2]> = bytemuck::pod_collect_to_vec(&bytes);
        let (mut lines, mut rest) = (Vec::new(), pairs.as_slice());
        while let Some((&[kind, count], after)) = rest.split_first() {
            let steps;
            (steps, rest) = after.split_at_checked(count as usize).ok_or(DAMAGED)?;
            let mut at = Self::middle(tile).map(|degrees| (degrees * 1000.0) as i32);
            let points = steps.iter().map(|step| {
                at = [at[0].wrapping_add(step[0].into()), at[1].wrapping_add(step[1].into())];
                [at[0] as f32 / 1000.0, at[1] as f32 / 1000.0]
            });
            lines.push(Line { is_coast: kind == 0, points: points.collect() });
        }
        Ok(lines)
    }
}
