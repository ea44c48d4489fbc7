//! Where the terrain lies, found from straight above by what it hides of a field without ground.

use serde_json::{Value, json};
use skybrick_field::{Axis, Grid, VerticalAxis};
use skybrick_viewer::{Offscreen, Settings};

use crate::{
    fields::{global, jet, lambert, mountains, on_each_level_type, reduced, regional, without_holes},
    support::{Field, Files, TIMES, scene},
};

const CENTRE: [f64; 2] = [15.5, 15.5];
/// The summit, its slopes, both sides of 180°, and the plain.
const PLACES: [[f64; 2]; 5] = [[185.0, 35.0], [188.0, 32.0], [179.5, 36.0], [180.5, 36.0], [172.0, 38.0]];

fn grounded(grid: Grid, surface: fn(f64, f64) -> f64) -> Field {
    Field { surface: Some(surface), ..without_holes(grid, |_, _, _| 0.0) }
}

/// `plane` is the grid of `ruler`, which has values under the ground too, and gives the scene its plane.
fn viewer(plane: Grid, grounds: &[Field], settings: Settings) -> Offscreen {
    let rulers = vec![without_holes(plane, |_, _, _| 1.0); grounds.len()];
    Files::dataset(&[("ruler", &rulers), ("ground", grounds)])
        .viewer([31.0; 2], Settings { prefetch: false, ..settings })
}

/// The first layer only brings the ground: it lies above the scene.
fn above([lon, lat]: [f64; 2], layer: Value) -> Value {
    json!({
        "map": true, "terrain": true, "shadows": false,
        "vertical": { "range": [1050, 200], "exaggeration": 60 },
        "camera": { "lon": lon, "lat": lat, "distance_km": 1200, "heading": 0, "pitch": 90 },
        "layers": [{ "type": "slice", "variable": "ground", "at": 100, "range": [0, 1] }, layer],
    })
}

fn red_slice(variable: &str, hpa: f64) -> Value {
    json!({ "type": "slice", "variable": variable, "at": hpa, "palette": [[0, "#f00"], [1, "#f00"]] })
}

fn centre_pixel(viewer: &mut Offscreen, shown: Value) -> [u8; 4] {
    viewer.show(scene(shown)).unwrap();
    let pixels = viewer.layers_image().unwrap().pixels;
    pixels[pixels.len() / 2]
}

/// The picture and the pick must agree.
#[track_caller]
fn shows_red(viewer: &mut Offscreen, shown: Value) -> bool {
    let is_red = centre_pixel(viewer, shown)[1] < 40;
    assert_eq!(viewer.pick(CENTRE).is_some(), is_red);
    is_red
}

/// To within 1.5 %, which is 100 m.
#[track_caller]
fn assert_ground(viewer: &mut Offscreen, time: &str, place: [f64; 2], hpa: f64, case: &str) {
    let seen = [0.985, 1.015].map(|factor| {
        let mut shown = above(place, red_slice("ruler", hpa * factor));
        shown["time"] = time.into();
        shows_red(viewer, shown)
    });
    assert_eq!(seen, [true, false], "{case}: above and below {hpa} hPa at {place:?}");
}

#[test]
fn the_terrain_lies_where_the_ground_is() {
    let plane = || regional(9, 9);
    let levels = on_each_level_type(&regional(61, 46), jet).map(|(name, field)| (name, plane(), field));
    let grids = [
        ("foreign", plane(), grounded(lambert(), mountains)),
        ("a nest on a globe", global(12), grounded(regional(61, 46), mountains)),
        ("a finer region on the seam", global(12), grounded(global(720), mountains)),
    ];
    for (case, plane, field) in levels.into_iter().chain(grids) {
        let mut viewer = viewer(plane, &[field], Settings::default());
        for place @ [lon, lat] in PLACES {
            assert_ground(&mut viewer, TIMES[0], place, mountains(lon, lat), case);
        }
    }
}

#[test]
fn the_terrain_circles_the_globe() {
    let waves = |lon: f64, _| 800.0 + 150.0 * (lon + 20.0).to_radians().sin();
    for (case, grid) in [("regular", global(72)), ("reduced", reduced())] {
        let mut viewer = viewer(global(12), &[grounded(grid, waves)], Settings::default());
        for lon in [-179.0, 0.0, 178.0, 180.0] {
            assert_ground(&mut viewer, TIMES[0], [lon, 12.0], waves(lon, 12.0), case);
        }
    }
}

#[test]
fn the_terrain_moves_with_its_nest() {
    let nest = |start| Grid { x: Axis::Regular { start, step: 1.0, count: 11 }, ..regional(9, 9) };
    let times = [grounded(nest(162.0), |_, _| 800.0), grounded(nest(168.0), |_, _| 600.0)];
    let mut viewer = viewer(regional(9, 9), &times, Settings::default());
    assert_ground(&mut viewer, TIMES[0], [170.0, 33.0], 800.0, "at first");
    assert!(shows_red(&mut viewer, above([176.0, 33.0], red_slice("ruler", 1040.0))));
    assert_ground(&mut viewer, TIMES[1], [170.0, 33.0], 600.0, "later");
    assert_ground(&mut viewer, TIMES[1], [176.0, 33.0], 600.0, "where it has arrived");
}

#[test]
fn the_terrain_hides_nothing_that_lies_on_it() {
    // The mesh has too few lines for this grid, and passes over the gorge's one column.
    let gorge = |lon: f64, _| if (lon - 170.05).abs() < 0.01 { 900.0 } else { 600.0 };
    let every_column = Settings { full_resolution: true, ..Settings::default() };
    let mut viewer = viewer(regional(9, 9), &[grounded(regional(801, 3), gorge)], every_column);
    assert!(shows_red(&mut viewer, above([170.05, 33.0], red_slice("ruler", 900.0))));
    assert_ground(&mut viewer, TIMES[0], [171.0, 33.0], 600.0, "beside the gorge");

    for pitch in [90, 30, 8] {
        let mut shown = above([185.0, 33.0], red_slice("ruler", 600.0));
        shown["camera"] = json!({ "lon": 185, "lat": 33, "level": 600, "distance_km": 200, "pitch": pitch });
        viewer.show(scene(shown)).unwrap();
        let near_half = &viewer.layers_image().unwrap().pixels[31 * 15..];
        assert!(near_half.iter().all(|pixel| pixel[1] < 40), "a slice on the plateau at {pitch}°");
    }
}

#[test]
fn rays_end_at_the_terrain_and_its_skirts() {
    let mut viewer = viewer(regional(9, 9), &[grounded(regional(9, 9), |_, _| 500.0)], Settings::default());
    let haze = |opacity: f64| {
        let palette = json!([[0, "#f00"], [1, "#f00"]]);
        let layer =
            json!({ "type": "volume", "variable": "ruler", "palette": palette, "opacity": [[0, opacity]] });
        above([183.0, 33.0], layer)
    };
    let [bare, hazy] = [0.0, 0.1].map(|opacity| f64::from(centre_pixel(&mut viewer, haze(opacity))[1]));
    let km_above_ground = 7.0 * (500.0f64 / 200.0).ln();
    assert!((hazy - bare * 0.9f64.powf(km_above_ground)).abs() < 2.0, "{hazy} of {bare}");
    let faint = viewer.pick(CENTRE).unwrap();
    assert!(faint.layer == 1 && faint.place.altitude.on(VerticalAxis::Pressure).unwrap() <= 50_000.0);

    // From the south, through the wall, at a slice inside the block.
    let mut shown = above([180.0, 22.0], red_slice("ruler", 900.0));
    shown["camera"] =
        json!({ "lon": 180, "lat": 22, "level": 900, "distance_km": 900, "heading": 0, "pitch": 10 });
    assert!(!shows_red(&mut viewer, shown.clone()));
    for (member, flat) in [("terrain", json!(false)), ("layers", json!([red_slice("ruler", 900.0)]))] {
        let mut shown = shown.clone();
        shown[member] = flat;
        assert!(shows_red(&mut viewer, shown), "{member}");
    }
}
