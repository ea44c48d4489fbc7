//! Values packed as a JPEG 2000 code stream (template 5.40).
//!
//! The decoder allocates for each tile, component and code block that the headers claim, and takes a
//! missing tile for grey. So the headers are checked first, after annex A of ITU-T T.800.

use std::collections::BTreeSet;

use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

use super::{check_image_size, damaged_image, unread_packing};
use crate::{Error, grib::octets::Octets};

/// The start of a stream, and of the SIZ segment of an image with one component.
const START: [u8; 6] = [0xff, 0x4f, 0xff, 0x51, 0, 41];
const FIRST_SEGMENT: usize = 45;

const COD: u64 = 0xff52;
const COC: u64 = 0xff53;
const TLM: u64 = 0xff55;
const PLT: u64 = 0xff58;
const QCD: u64 = 0xff5c;
const QCC: u64 = 0xff5d;
const COM: u64 = 0xff64;
const SOT: u64 = 0xff90;
const SOD: u64 = 0xff93;
const EOC: u64 = 0xffd9;

pub fn unpack(data: &[u8], count: usize) -> Result<Vec<u32>, Error> {
    check_headers(data, count)?;
    let settings = DecodeSettings { strict: true, ..DecodeSettings::default() };
    let image = Image::new(data, &settings).map_err(damaged)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(damaged)?;
    let samples = decoded.components().first().map_or(&[][..], |grey| grey.samples());
    Ok(samples.iter().map(|&sample| (sample + 0.5) as u32).collect())
}

fn damaged(why: impl std::fmt::Display) -> Error {
    damaged_image("JPEG 2000", why)
}

fn check_headers(data: &[u8], count: usize) -> Result<(), Error> {
    let stream = Octets(data);
    let [width, height, left, top, tile_width, tile_height, tiles_left, tiles_top] =
        std::array::from_fn(|index| stream.unsigned(9 + 4 * index..=12 + 4 * index));
    let is_plain = data.starts_with(&START)
        && [left, top, tiles_left, tiles_top] == [0; 4]
        && matches!(data.get(40..FIRST_SEGMENT), Some([0, 1, ..0x80, 1, 1]));
    if !is_plain || tile_width == 0 || tile_height == 0 {
        return Err(damaged("it is no code stream of one plain grey image"));
    }
    check_image_size([width as u32, height as u32], count)?;

    let (mut tiles, mut blocks, mut layers) = (BTreeSet::new(), 0, 0);
    let (mut at, mut tile_end) = (FIRST_SEGMENT, 0);
    let tile = [tile_width.min(width), tile_height.min(height)];
    while at < data.len() {
        let segment = stream.skip(at);
        let (marker, len) = (segment.unsigned(1..=2), segment.unsigned(3..=4) as usize);
        // The decoder does not go by the lengths of these, so any other would hide a segment from this check.
        let own_len = match marker {
            EOC => break,
            SOD if tile_end > at => {
                at = tile_end;
                continue;
            }
            SOT => {
                tiles.insert(segment.unsigned(5..=6));
                let stated = segment.unsigned(7..=10) as usize;
                tile_end = if stated == 0 { data.len() } else { at.saturating_add(stated) };
                10
            }
            COD | COC => {
                let (style_at, before) = if marker == COD { (5, 9) } else { (6, 6) };
                let (has_precincts, parameters) = (segment.byte(style_at) & 1 != 0, segment.skip(before));
                blocks = blocks.max(blocks_of_tile(tile, parameters, has_precincts));
                layers = layers.max(if marker == COD { segment.unsigned(7..=8) } else { 0 });
                before + 3 + if has_precincts { usize::from(parameters.byte(1)) + 1 } else { 0 }
            }
            QCD if segment.byte(5) & 0x1f == 1 => 5,
            QCC if segment.byte(6) & 0x1f == 1 => 6,
            QCD | QCC | TLM | PLT | COM => len,
            _ => return Err(unread_packing(&format!("JPEG 2000 with the marker {marker:04X}"))),
        };
        if len != own_len {
            return Err(damaged(format!("its segment {marker:04X} has an impossible length")));
        }
        at += 2 + len;
    }
    let tile_count = width.div_ceil(tile_width) * height.div_ceil(tile_height);
    if !tiles.into_iter().eq(0..tile_count) {
        return Err(damaged(format!("it lacks some of its {tile_count} tiles")));
    }
    // A block takes about as much memory as eight of its layers. Encoders make them of 4096 pixels.
    if (tile_count * blocks).saturating_mul(layers + 8) > 2 * count as u64 + (1 << 16) {
        return Err(damaged("its code blocks are absurdly small"));
    }
    Ok(())
}

/// Roughly, from the parameters of a coding style: levels, block size, and from the sixth on, precinct sizes.
fn blocks_of_tile(tile: [u64; 2], parameters: Octets, has_precincts: bool) -> u64 {
    let levels = parameters.byte(1).min(32);
    let of_resolution = |resolution: u8| {
        let precinct = if has_precincts { parameters.byte(6 + usize::from(resolution)) } else { 0xff };
        let along = |axis: usize, precinct: u8| {
            let block = parameters.byte(2 + axis).saturating_add(2).min(precinct);
            tile[axis].div_ceil(1 << (levels - resolution + block))
        };
        along(0, precinct & 0xf) * along(1, precinct >> 4)
    };
    (0..=levels).map(of_resolution).sum()
}
