//! The marks that show no data: the path's frame, the sounding's pole, and a radar's rings.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use skybrick_field::{Sweeps, beam};

use crate::{
    data::Field,
    scene::{Units, round::round_to_step},
    world::{
        drawing::{Drawing, Line, Note, StrokeStyle},
        map::{Align, axis, coordinate_name},
        path, sheet,
        space::{Height, Space},
    },
};

const BOLD: StrokeStyle = StrokeStyle { halo: true, ..StrokeStyle::ink(1.0, 1.8) };
/// A pole is labelled as if it were this many CSS pixels long; labels without room are left out.
const POLE_PIXELS: f64 = 130.0;
const CIRCLE_POINTS: u32 = 120;
const CONE_RAYS: u32 = 12;
const CONE_STEPS: u32 = 16;

/// The path on the map, and at `floor_z` where a slice hides the map, with the edges of its wall.
pub fn path_frame(space: &Space, height: Height, waypoints: &[[f64; 2]], floor_z: f64) -> Drawing {
    let posts = sheet::posts(space, &path::points(waypoints));
    let (mut foot, mut frame) = (Line::new(BOLD), Line::new(StrokeStyle::ink(0.55, 1.0)));
    // Where a projection is cut open, neighbours on the Earth lie far apart.
    for pair in posts.windows(2).filter(|pair| pair[0].plane.distance(pair[1].plane) < 3000.0) {
        let at = |z: f64| [pair[0].plane.extend(z), pair[1].plane.extend(z)];
        frame.add(&at(height.top_z()));
        foot.add(&at(0.0));
        if floor_z > 0.0 {
            foot.add(&at(floor_z));
        }
    }
    let mut notes = Vec::new();
    for (n, post) in posts.iter().filter(|post| post.point.is_waypoint).enumerate() {
        let ends @ [_, top] = [0.0, height.top_z()].map(|z| post.plane.extend(z));
        frame.add(&ends);
        notes.push(Note::new(waypoint_name(n), top, [0.0, -10.0], Align::Centre));
    }
    Drawing { lines: vec![foot, frame], notes }
}

/// A to Z, then A1 and so on.
pub fn waypoint_name(index: usize) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    if index < 26 { letter.into() } else { format!("{letter}{}", index / 26) }
}

/// Its name, and its [`place_name`].
pub fn waypoint_text(index: usize, km_per_degree: Option<f64>, lon_lat: [f64; 2], step: f64) -> String {
    format!("{} {}", waypoint_name(index), place_name(km_per_degree, lon_lat, step))
}

/// To a `step` of degrees, or off the Earth to 10 m.
pub fn place_name(km_per_degree: Option<f64>, lon_lat: [f64; 2], step: f64) -> String {
    let rounded = |degrees| {
        km_per_degree.map_or(round_to_step(degrees, step), |km| round_to_step(degrees * km, 0.01) / km)
    };
    let [x, y] = [0, 1].map(|axis| coordinate_name(km_per_degree, rounded(lon_lat[axis]), axis == 0));
    if km_per_degree.is_some() { format!("{x}, {y}") } else { format!("{y} {x}") }
}

pub fn pole(space: &Space, height: Height, units: Units, lon_lat: [f64; 2]) -> Drawing {
    let foot = sheet::posts(space, &path::points(&[lon_lat]))[0].plane;
    let (top, altitude) = (height.top_z(), axis::altitude(units, height.axis));
    let mut line = Line::new(BOLD);
    line.add(&[foot.extend(0.0), foot.extend(top)]);
    let name = place_name(space.km_per_degree(), lon_lat, 0.01);
    let mut notes = vec![Note::new(name, foot.extend(top), [0.0, -16.0], Align::Centre)];
    for (level, _) in axis::ticks(height, altitude, POLE_PIXELS) {
        let point = foot.extend(height.z(level));
        for arm in [DVec3::X, DVec3::Y].map(|axis| axis * top * 0.012) {
            line.add(&[point - arm, point + arm]);
        }
        notes.push(Note::new(altitude.label(level), point, [8.0, 0.0], Align::Start));
    }
    Drawing { lines: vec![line], notes }
}

/// Range rings, the site, and the cone above the highest sweep, where the radar did not look.
pub fn radar(space: &Space, height: Height, field: &Field, volume: &Sweeps) -> Drawing {
    let grid = &field.index.grid;
    let point = |turns: f64, distance_m: f64, z: f64| {
        let from_site = DVec2::from_angle(TAU * turns) * distance_m;
        space.plane(grid.projection.inverse(grid.earth, from_site.into())).extend(z)
    };
    let circle = |distance_m: f64, z: f64| -> Vec<DVec3> {
        (0..=CIRCLE_POINTS).map(|n| point(f64::from(n) / f64::from(CIRCLE_POINTS), distance_m, z)).collect()
    };

    let (mut rings, mut notes) = (Line::new(StrokeStyle::ink(0.4, 1.0)), Vec::new());
    for km in axis::round_numbers([0.0, volume.reach_m() / 1000.0], 10.0).skip(1) {
        rings.add(&circle(km * 1000.0, 0.0));
        for turns in [0.875, 0.375] {
            let note = Note::new(format!("{km} km"), point(turns, km * 1000.0, 0.0), [0.0; 2], Align::Centre);
            notes.push(Note { label: crate::world::map::Label { faint: true, ..note.label }, ..note });
        }
    }
    let mut site = Line::new(BOLD);
    for turns in [0.0, 0.25] {
        site.add(&[turns, turns + 0.5].map(|turns| point(turns, volume.reach_m() / 150.0, 0.0)));
    }

    let highest = &volume.sweeps[volume.sweeps.len() - 1];
    let edge_deg = (highest.elevation_deg + highest.beam_width_deg / 2.0).clamp(0.1, 90.0);
    let mut profile = Vec::new();
    for z in (0..=CONE_STEPS).map(|n| height.top_z() * f64::from(n) / f64::from(CONE_STEPS)) {
        let height_m = field.own_position(height.level(z) * height.axis.si_per_unit()) - volume.altitude_m;
        let distance_m = beam::distance_at(height_m.max(0.0), edge_deg);
        profile.extend((distance_m <= volume.reach_m()).then_some((distance_m, z)));
    }
    let mut cone = Line::new(StrokeStyle::ink(0.2, 1.0));
    for turns in (0..CONE_RAYS).map(|n| f64::from(n) / f64::from(CONE_RAYS)) {
        cone.add(&profile.iter().map(|&(distance_m, z)| point(turns, distance_m, z)).collect::<Vec<_>>());
    }
    profile.last().inspect(|&&(distance_m, z)| cone.add(&circle(distance_m, z)));
    Drawing { lines: vec![site, rings, cone], notes }
}
