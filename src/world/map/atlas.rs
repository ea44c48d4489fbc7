//! The coasts, the borders and the land on a scene's plane.

use skybrick_field::wrap_degrees;

use super::{
    Outlines, Segment,
    land::Land,
    outlines::{TILE_DEGREES, TILES},
    segments_in,
};
use crate::{
    work::pause,
    world::space::{Rect, Space},
};

/// No segment spans this many degrees.
const LONGEST: f64 = 10.0;

#[derive(Default)]
pub struct Atlas {
    pub land: Land,
    pub coasts: Vec<Segment>,
    pub borders: Vec<Segment>,
}

/// A map's surroundings. Projecting is slow, so only points in them are.
pub struct Vicinity<'a> {
    space: &'a Space,
    rect: Rect,
    limits: [[f64; 2]; 2],
}

impl<'a> Vicinity<'a> {
    pub fn of(space: &'a Space) -> Self {
        Self { space, rect: space.map_rect(), limits: space.map_limits() }
    }

    /// Whether a place lies more than `degrees` outside.
    pub fn is_far(&self, [lon, lat]: [f64; 2], degrees: f64) -> bool {
        let ([[west, east], [south, north]], reach) = (self.limits, LONGEST + degrees);
        !(south - 2.0 - reach..north + 2.0 + reach).contains(&lat)
            || wrap_degrees(lon - (west + east) / 2.0).abs() > 0.7 * (east - west) + reach
    }

    pub fn project(&self, line: &[[f32; 2]]) -> Vec<Segment> {
        let wide = |&[lon, lat]: &[f32; 2]| [lon.into(), lat.into()];
        let near = line.split(|point| self.is_far(wide(point), 0.0)).filter(|run| run.len() > 1);
        near.flat_map(|run| segments_in(self.space, self.rect, run.iter().map(wide))).collect()
    }
}

impl Atlas {
    /// Ground without coasts.
    pub fn plain() -> Self {
        Self { land: Land::default().filled(true), ..Self::default() }
    }

    pub async fn new(space: &Space, outlines: &Outlines) -> Result<Self, String> {
        let (vicinity, mut atlas) = (Vicinity::of(space), Self::default());
        let mut land = Land::at_sea(vicinity.rect);
        // The coasts between a place and the North Pole, which is at sea, tell whether it is on land.
        let (corner, mut coasts_to_pole) = (space.lon_lat(land.first_texel()), 0);
        for tile in 0..TILES {
            let (middle, reach) = (Outlines::middle(tile), TILE_DEGREES / 2.0 + LONGEST);
            let is_on_the_way =
                wrap_degrees(middle[0] - corner[0]).abs() < reach && middle[1] + reach > corner[1];
            let is_near = !vicinity.is_far(middle, TILE_DEGREES / 2.0);
            if !is_near && !is_on_the_way {
                continue;
            }
            for line in outlines.lines(tile)? {
                let segments = if is_near { vicinity.project(&line.points) } else { Vec::new() };
                if line.is_coast {
                    coasts_to_pole += if is_on_the_way { crossings_north(&line.points, corner) } else { 0 };
                    land.add_coasts(&segments);
                }
                if line.is_coast { &mut atlas.coasts } else { &mut atlas.borders }.extend(segments);
                pause().await;
            }
        }
        atlas.land = land.filled(coasts_to_pole % 2 == 1);
        Ok(atlas)
    }
}

/// How often a line crosses the meridian north of a place.
fn crossings_north(line: &[[f32; 2]], [lon, lat]: [f64; 2]) -> usize {
    let crosses = |pair: &&[[f32; 2]]| {
        let [from, to] = [0, 1].map(|n| wrap_degrees(f64::from(pair[n][0]) - lon));
        let [a, b] = [0, 1].map(|n| f64::from(pair[n][1]));
        (from < 0.0) != (to < 0.0) && (to - from).abs() < 180.0 && a + (b - a) * from / (from - to) > lat
    };
    line.windows(2).filter(crosses).count()
}
