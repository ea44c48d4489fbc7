//! The north mark and the scale bar, in the picture's lower left corner.
//!
//! Perspective and projection make both differ from place to place. They hold for the middle of the picture.

use glam::{DVec2, Vec3Swizzles};

use super::{Align, Label};
use crate::{
    scene::round::{nice_step, number},
    world::{camera::Camera, path::distance_km, space::Space},
};

/// In CSS pixels, as are the next two.
const LONGEST_BAR: f64 = 110.0;
/// A smaller picture has no room to spare.
const LEAST_SIZE: DVec2 = DVec2::new(300.0, 200.0);
/// Of the arrow's middle, from the lower left corner.
const INSET: DVec2 = DVec2::new(30.0, -36.0);
/// Along and across the arrow.
const ARROW: [[f64; 2]; 5] = [[8.0, 0.0], [-8.0, 5.0], [-4.0, 0.0], [-8.0, -5.0], [8.0, 0.0]];

/// For a map at `floor_z`, above `covered` pixels. `camera` is sized in CSS pixels.
pub fn labels(space: &Space, camera: &Camera, floor_z: f64, covered: f64) -> Vec<Label> {
    if (camera.size - DVec2::Y * covered).cmplt(LEAST_SIZE).any() {
        return Vec::new();
    }
    let (seen, map) = (
        camera.at_height((camera.size / 2.0).into(), floor_z, 20.0 * camera.distance),
        space.shown_around(camera.target.xy()),
    );
    let middle = seen.xy().clamp(map.low, map.high);
    // What a short step along the plane's `direction` comes to: pixels, and km on the Earth.
    let step = |direction: DVec2| {
        let ends = [-0.5, 0.5].map(|side| middle + direction * side * camera.pixel_km());
        let [from, to] = ends.map(|end| camera.project(end.extend(floor_z)));
        let km = match space.km_per_degree() {
            Some(_) => camera.pixel_km(),
            None => distance_km(space.lon_lat(ends[0]), space.lon_lat(ends[1])),
        };
        Some((to? - from?, km))
    };
    let at = INSET + DVec2::Y * (camera.size.y - covered);
    let bearing = space.north_at(space.lon_lat(middle)).to_radians();
    let has_north = space.km_per_degree().is_none() && space.lon_lat(middle)[1].abs() < 85.0;
    let north = step(DVec2::new(bearing.sin(), bearing.cos())).filter(|_| has_north);
    let north = north.and_then(|(pixels, _)| pixels.try_normalize()).map(|north| north_mark(at, north));
    let scale = step((camera.stretch(middle.extend(floor_z)).inverse() * camera.axes()[0]).xy().normalize())
        .map(|(pixels, km)| km / pixels.length());
    // At a pole of a longitude–latitude plane, a step to the side goes nowhere.
    let bar = scale.filter(|km| (1e-6..1e3).contains(km)).map(|km| scale_bar(at + DVec2::X * 32.0, km));
    north.into_iter().chain(bar).collect()
}

fn north_mark(middle: DVec2, north: DVec2) -> Label {
    let letter = north * 16.0;
    let symbol = ARROW.map(|corner| (north.rotate(corner.into()) - letter).to_array()).to_vec();
    Label { symbol, ..Label::new("N".into(), middle + letter, Align::Centre) }
}

fn scale_bar(left: DVec2, km_per_pixel: f64) -> Label {
    let km = nice_step(LONGEST_BAR * km_per_pixel);
    let text =
        if km < 1.0 { format!("{} m", number(1000.0 * km, 1)) } else { format!("{} km", number(km, 1)) };
    let half = km / km_per_pixel / 2.0;
    let symbol = vec![[-half, 6.0], [-half, 10.0], [half, 10.0], [half, 6.0]];
    Label { symbol, ..Label::new(text, left + DVec2::new(half, -3.0), Align::Centre) }
}
