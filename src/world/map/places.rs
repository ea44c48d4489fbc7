//! Towns and airports, as `scripts/write-places.js` writes them, and the choice of those that are named.
//!
//! A file is deflated UTF-8 with a line for each place: its name, a detail for the search, its latitude, its
//! longitude and its *room*, parted by tabs. A town's room is the km to the nearest larger one. It is named
//! once that is enough pixels. So the choice hardly changes when the camera moves sideways, and only grows
//! when it comes nearer. Filling the screen by population would reshuffle the names with every move.

use glam::{DVec2, DVec3};
use miniz_oxide::{
    DataFormat, MZFlush, MZStatus,
    inflate::stream::{InflateState, inflate},
};

use super::{Align, Label, atlas::Vicinity, outlines::DAMAGED};
use crate::{
    work::pause,
    world::{
        camera::Camera,
        space::{Rect, Space},
    },
};

/// The room that a place needs, in CSS pixels as the next three.
const ROOM: f64 = 64.0;
/// To any other label.
const GAP: DVec2 = DVec2::new(10.0, 5.0);
/// From a place to its name.
const INDENT: f64 = 6.0;
/// Hosts write the title here.
const TITLE: Rect = Rect { low: DVec2::ZERO, high: DVec2::new(440.0, 84.0) };
/// The sine of an angle of view from which what covers a place also lies over it.
const STEEP: f64 = 0.8;
/// The towns' licence asks for it.
const CREDIT: &str = "© GeoNames";
const MOST_BYTES: usize = 8 << 20;

pub const DOT: &[[f64; 2]] = &[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];
const TRIANGLE: &[[f64; 2]] = &[[0.0, -3.5], [3.2, 2.2], [-3.2, 2.2], [0.0, -3.5]];

pub struct File {
    pub name: &'static str,
    most_room_km: f64,
    symbol: &'static [[f64; 2]],
}

/// In the order in which their places are given room.
pub static FILES: [File; 3] = [
    File { name: "map-cities.bin", most_room_km: f64::MAX, symbol: DOT },
    File { name: "map-towns.bin", most_room_km: 60.0, symbol: DOT },
    File { name: "map-airports.bin", most_room_km: 40.0, symbol: TRIANGLE },
];

impl File {
    pub fn has_towns(&self) -> bool {
        self.symbol == DOT
    }

    /// Whether any of its places can be named. `camera` is sized in CSS pixels.
    pub fn shows_for(&self, camera: &Camera) -> bool {
        self.most_room_km >= ROOM * camera.pixel_km()
    }
}

pub struct Place {
    pub name: Box<str>,
    pub point: DVec2,
    pub room_km: f64,
}

/// Those of one file that lie on a scene's map, the one with the most room first.
pub struct Places {
    places: Vec<Place>,
    symbol: &'static [[f64; 2]],
}

impl Places {
    pub fn iter(&self) -> impl Iterator<Item = &Place> {
        self.places.iter()
    }

    pub async fn read(file: &File, space: &Space, bytes: &[u8]) -> Result<Self, String> {
        let text = String::from_utf8(inflated(bytes).await.ok_or(DAMAGED)?).map_err(|_| DAMAGED)?;
        let (vicinity, rect, mut places) = (Vicinity::of(space), space.map_rect(), Vec::new());
        for (n, line) in text.lines().enumerate() {
            let (name, lon_lat, room_km) = parse(line).ok_or(DAMAGED)?;
            if !vicinity.is_far(lon_lat, 0.0) && rect.contains(space.plane(lon_lat)) {
                places.push(Place { name: name.into(), point: space.plane(lon_lat), room_km });
            }
            if n % 500 == 0 {
                pause().await;
            }
        }
        places.sort_by(|a, b| b.room_km.total_cmp(&a.room_km));
        Ok(Self { places, symbol: file.symbol })
    }
}

fn parse(line: &str) -> Option<(&str, [f64; 2], f64)> {
    let mut cells = line.split('\t');
    let (name, _detail) = (cells.next()?, cells.next()?);
    let mut number = || cells.next()?.parse().ok().filter(|number: &f64| number.is_finite());
    let (lat, lon, room_km) = (number()?, number()?, number()?);
    Some((name, [lon, lat], room_km))
}

async fn inflated(mut packed: &[u8]) -> Option<Vec<u8>> {
    let (mut state, mut piece, mut bytes) =
        (InflateState::new_boxed(DataFormat::Raw), vec![0; 1 << 15], Vec::new());
    while bytes.len() < MOST_BYTES {
        let result = inflate(&mut state, packed, &mut piece, MZFlush::None);
        packed = &packed[result.bytes_consumed..];
        bytes.extend(&piece[..result.bytes_written]);
        if result.status.ok()? == MZStatus::StreamEnd {
            return Some(bytes);
        }
        pause().await;
    }
    None
}

/// Beside its `symbol`, which is at a pixel.
pub fn label(text: String, at: DVec2, symbol: &[[f64; 2]]) -> Label {
    let symbol = symbol.iter().map(|&[x, y]| [x - INDENT, y]).collect();
    Label { symbol, ..Label::new(text, at + DVec2::X * INDENT, Align::Start) }
}

/// Adds those that find room among `placed`. `on_floor` lifts a point to where the map is seen, if it is.
pub fn add_labels<'a>(
    files: impl Iterator<Item = &'a Places>,
    space: &Space,
    camera: &Camera,
    on_floor: &dyn Fn(DVec2) -> Option<DVec3>,
    is_covered: &dyn Fn(DVec3) -> bool,
    placed: &mut Vec<Label>,
) {
    let credit = Label::new(CREDIT.into(), DVec2::new(8.0, camera.size.y - 7.0), Align::Start);
    let credit = Label { faint: true, ..credit };
    // It keeps its room before it is known to be needed.
    let first = placed.len();
    placed.push(credit);
    let (project, least_km) = (camera.projector(), ROOM * camera.pixel_km());
    for Places { places, symbol } in files {
        for place in places.iter().take_while(|place| place.room_km >= least_km) {
            let Some(point) = on_floor(space.wrapped(place.point, camera.target.x)) else { continue };
            let Some(at) = project(point).filter(|&at| camera.screen().contains(at)) else { continue };
            // A slanting view shortens the map one way only, so its area goes by the slope.
            let slope = camera.steepness(point).max(0.0);
            let pixels = place.room_km * slope.sqrt() / camera.pixel_km_at(camera.bent(point));
            if pixels < ROOM || TITLE.contains(at) {
                continue;
            }
            let label = label(place.name.to_string(), at, symbol);
            if label.fits(camera.size, placed, GAP) && (slope > STEEP || !is_covered(point)) {
                placed.push(label);
            }
        }
    }
    if placed.len() == first + 1 {
        placed.pop();
    }
}
