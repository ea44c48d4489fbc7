//! Cuts, masks, colours from other fields, light and bands, against formulas and brute force.

use serde_json::{Value, json};
use skybrick_field::Altitude;
use skybrick_viewer::{Offscreen, Pick, Settings};

use crate::{
    fields::{global, jet, on_each_level_type, regional, without_holes},
    pictures::{SIZE, assert_alike, view},
    support::{Files, Formula, scene},
};

const FROM_ABOVE: [f64; 6] = [180.0, 35.0, 400.0, 5000.0, 0.0, 90.0];
const FROM_SOUTH_EAST: [f64; 6] = [180.0, 35.0, 400.0, 5500.0, 320.0, 35.0];

/// `depth` is 1 at 100 hPa and grows downward, `lat` is the latitude.
fn ruled() -> Offscreen {
    let field = |values: Formula| [without_holes(regional(41, 31), values)];
    let (depth, lat) = (field(|_, _, hpa| 1.0 + (hpa / 100.0).ln()), field(|_, lat, _| lat));
    Files::dataset(&[("depth", &depth), ("lat", &lat)]).viewer(SIZE, Settings::default())
}

/// What is picked and drawn at a lattice of pixels.
fn samples(viewer: &mut Offscreen, camera: [f64; 6], layer: Value) -> Vec<(Pick, [u8; 4])> {
    viewer.show(scene(view(camera, &[layer]))).unwrap();
    let image = viewer.layers_image().unwrap();
    let style = |n: usize| {
        let [x, y] = [3 + 7 * (n % 16), 2 + 7 * (n / 16)];
        let (pick, color) =
            (viewer.pick([x as f64 + 0.5, y as f64 + 0.5]), image.pixels[y * image.size[0] + x]);
        assert_eq!(pick.is_some(), color[3] > 0, "at {x}, {y}");
        Some((pick?, color))
    };
    let found: Vec<_> = (0..16 * 11).filter_map(style).collect();
    assert!(found.len() > 12, "only {} pixels are drawn", found.len());
    found
}

fn east(pick: &Pick) -> f64 {
    pick.place.lon.rem_euclid(360.0) - 180.0
}

fn hpa(pick: &Pick) -> f64 {
    let Altitude::PressureHpa(hpa) = pick.place.altitude else { unreachable!() };
    hpa
}

#[test]
fn a_surface_takes_the_colours_of_another_field_or_of_its_altitude() {
    let mut viewer = ruled();
    let split = |low: f64, middle: f64, high: f64| {
        json!([[low, "#ff0000"], [middle, "#ff0000"], [middle, "#0000ff"], [high, "#0000ff"]])
    };
    let flat =
        json!({ "variable": "depth", "value": 2, "color_by": "lat", "palette": split(20.0, 37.3, 50.0) });
    for (pick, [red, _, blue, _]) in samples(&mut viewer, FROM_ABOVE, flat) {
        assert_eq!(red > blue, pick.place.lat < 37.3, "{pick:?}");
    }
    let wall = json!({ "variable": "lat", "value": 35, "color_by": "altitude", "palette": split(100.0, 430.0, 1050.0) });
    for (pick, [red, _, blue, _]) in samples(&mut viewer, [180.0, 35.0, 400.0, 4000.0, 0.0, 10.0], wall) {
        assert_eq!(red > blue, hpa(&pick) < 430.0, "{pick:?}");
    }
}

#[test]
fn layers_show_only_where_another_field_is_in_range() {
    let mut viewer = ruled();
    for mut layer in [
        json!({ "value": 2 }),
        json!({ "type": "volume", "opacity": [[0, 0.5]], "range": [1, 4] }),
        json!({ "type": "slice" }),
    ] {
        (layer["variable"], layer["where"]) =
            (json!("depth"), json!({ "variable": "lat", "range": [31, 40] }));
        let lats: Vec<f64> =
            samples(&mut viewer, FROM_ABOVE, layer).iter().map(|(pick, _)| pick.place.lat).collect();
        assert!(lats.iter().all(|lat| (30.9..40.1).contains(lat)), "{lats:?}");
        assert!(lats.iter().any(|&lat| lat < 33.5) && lats.iter().any(|&lat| lat > 37.5), "{lats:?}");
    }
}

#[test]
fn a_filter_keeps_a_range_of_values_and_bands_have_one_colour_each() {
    let mut viewer = ruled();
    let banded =
        json!({ "type": "slice", "variable": "lat", "range": [20, 50], "filter": [28, 44], "interval": 10 });
    let drawn = samples(&mut viewer, FROM_ABOVE, banded);
    for ((a, color_a), (b, color_b)) in drawn.iter().zip(drawn.iter().cycle().skip(16)) {
        assert!((28.0..=44.0).contains(&a.value));
        assert_eq!(color_a == color_b, (a.value / 10.0).floor() == (b.value / 10.0).floor(), "{a:?} {b:?}");
    }
}

#[test]
fn cuts_leave_faces_where_the_formula_puts_them() {
    let mut viewer = ruled();
    // All below 272 hPa is inside.
    let solid = |clip: Value| json!({ "variable": "depth", "value": 2, "clip": clip });
    let on_faces = |viewer: &mut Offscreen, clip: Value| {
        let picks = samples(viewer, FROM_SOUTH_EAST, solid(clip)).into_iter().map(|(pick, _)| pick);
        picks.partition::<Vec<_>, _>(|pick| pick.value > 2.001)
    };
    let near = |a: f64, b: f64| (a - b).abs() < 0.01;

    let (faces, top) = on_faces(&mut viewer, json!({ "lon": [170, -172], "lat": [28, 44] }));
    assert!(faces.len() > 5 && faces.iter().all(|pick| near(east(pick), 8.0) || near(pick.place.lat, 28.0)));
    assert!(
        top.iter().all(|pick| (-10.0..8.0).contains(&east(pick)) && (28.0..44.0).contains(&pick.place.lat))
    );

    let (faces, top) = on_faces(&mut viewer, json!({ "quadrant": { "lon": 178, "lat": 38, "facing": 135 } }));
    let is_on_face = |pick: &Pick| {
        near(east(pick), -2.0) && pick.place.lat < 38.01 || near(pick.place.lat, 38.0) && east(pick) > -2.01
    };
    assert!(faces.len() > 5 && faces.iter().all(is_on_face), "{faces:?}");
    assert!(top.iter().all(|pick| east(pick) < -2.0 || pick.place.lat > 38.0));

    // The plane leans back by 45° as drawn, with 70 × 7 km for each factor e of pressure.
    let (faces, _) =
        on_faces(&mut viewer, json!({ "plane": { "lon": 180, "lat": 35, "facing": 180, "tilt": 45 } }));
    let rise_km = |pick: &Pick| 490.0 * ((1050.0f64 * 100.0).sqrt() / hpa(pick)).ln();
    assert!(
        faces.len() > 5 && faces.iter().all(|pick| near(pick.place.lat, 35.0 + rise_km(pick) / 111.199)),
        "{faces:?}"
    );
}

#[test]
fn all_of_them_look_as_brute_force_draws_them() {
    let quadrant = json!({ "quadrant": { "lon": 184, "lat": 36, "facing": 30 }, "plane": { "lon": 166, "lat": 35, "facing": 280, "tilt": 20 } });
    let north = json!({ "variable": "lat", "range": [32, 60] });
    let surface = json!({ "variable": "jet", "value": 40, "color_by": "lat", "range": [20, 50], "opacity": 0.6, "where": north, "clip": quadrant });
    let lit = json!({ "type": "volume", "variable": "jet", "opacity": [[25, 0], [65, 0.3]], "lit": true, "where": north, "clip": quadrant });
    for (grid, level_type) in [(regional(41, 31), 1), (global(360), 0), (regional(41, 31), 2)] {
        let (name, field) = on_each_level_type(&grid, jet)[level_type].clone();
        let files = Files::dataset(&[("jet", &[field]), ("lat", &[without_holes(grid, |_, lat, _| lat)])]);
        let mut viewer = files.viewer(SIZE, Settings { full_resolution: true, ..Settings::default() });
        for layer in [&surface, &lit] {
            assert_alike(
                &mut viewer,
                view([180.0, 37.0, 400.0, 4500.0, 10.0, 40.0], std::slice::from_ref(layer)),
                name,
            );
        }
    }
}
