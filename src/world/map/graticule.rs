//! Meridians, parallels and the scene's path on the scene's plane.

use super::{Segment, segments_in};
use crate::{
    scene::round::{nice_step, round_to_step},
    world::{
        path,
        space::{Rect, Space},
    },
};

const SEGMENTS: usize = 120;
const STEPS: [f64; 9] = [0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0];

pub struct Line {
    pub is_meridian: bool,
    pub degrees: f64,
    pub segments: Vec<Segment>,
}

/// A longitude or a latitude, such as `30°W`, or with a [`Space::km_per_degree`] such as `x = 20 km`.
pub fn coordinate_name(km_per_degree: Option<f64>, degrees: f64, is_longitude: bool) -> String {
    if let Some(km) = km_per_degree.map(|km| round_to_step(degrees * km, 0.001)) {
        return format!("{} = {km} km", if is_longitude { 'x' } else { 'y' });
    }
    let degrees = round_to_step(skybrick_field::wrap_degrees(degrees), 0.01);
    let side = match (is_longitude, degrees > 0.0) {
        _ if degrees == 0.0 || degrees == -180.0 => "",
        (true, true) => "E",
        (true, false) => "W",
        (false, true) => "N",
        (false, false) => "S",
    };
    format!("{}°{side}", degrees.abs())
}

/// A round step in degrees for lines that are `least` degrees apart or more. Off the Earth it is round in km.
pub fn step(space: &Space, least: f64) -> f64 {
    match space.km_per_degree() {
        Some(km) => nice_step(2.5 * least * km) / km,
        None => STEPS.into_iter().find(|&step| step >= least).unwrap_or(30.0),
    }
}

/// The limits of the data with some room, since a map reaches a little past them.
pub fn limits(space: &Space) -> [[f64; 2]; 2] {
    widened(space.lon_lat_limits())
}

fn widened(limits: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
    let [lon, lat] = limits.map(|[low, high]| [low - 0.2 * (high - low), high + 0.2 * (high - low)]);
    [if lon[1] - lon[0] < 360.0 { lon } else { [-180.0, 180.0] }, lat.map(|lat| lat.clamp(-89.999, 89.999))]
}

/// The ends of that many even pieces of a meridian or a parallel, from one of its [`limits`] to the other.
pub fn graticule_places(
    limits: [[f64; 2]; 2],
    is_meridian: bool,
    degrees: f64,
    pieces: usize,
) -> Vec<[f64; 2]> {
    let [low, high] = limits[usize::from(is_meridian)];
    let along = (0..=pieces).map(|n| low + (high - low) * n as f64 / pieces as f64);
    along.map(|along| if is_meridian { [degrees, along] } else { [along, degrees] }).collect()
}

/// The part of one meridian or parallel that lies in `rect`.
pub fn graticule_line(space: &Space, rect: Rect, is_meridian: bool, degrees: f64) -> Vec<Segment> {
    segments_in(space, rect, graticule_places(limits(space), is_meridian, degrees, SEGMENTS))
}

/// The part of the great circles between `waypoints` that lies in `rect`.
pub fn path_line(space: &Space, rect: Rect, waypoints: &[[f64; 2]]) -> Vec<Segment> {
    segments_in(space, rect, path::points(waypoints).iter().map(|point| point.lon_lat))
}

/// All that are multiples of `step` degrees.
pub fn lines(space: &Space, rect: Rect, step: f64) -> impl Iterator<Item = Line> {
    let limits = widened(space.map_limits());
    [true, false].into_iter().zip(limits).flat_map(move |(is_meridian, [low, high])| {
        ((low / step).ceil() as i64..(high / step).ceil() as i64).map(move |n| {
            let degrees = n as f64 * step;
            let segments = segments_in(space, rect, graticule_places(limits, is_meridian, degrees, SEGMENTS));
            Line { is_meridian, degrees, segments }
        })
    })
}
