//! The maximum and the minimum are of what a layer shows.

use serde_json::{Value, json};
use skybrick_field::{Levels, beam};
use skybrick_viewer::Question::{self, Maximum, Minimum};

use super::datasets::{Asker, Datasets, lon_lat_grid, near, place, pressure_levels, single};
use crate::support::TIMES;

/// Linear, so its extremes lie in the corners of what is shown, between grid points too.
fn ramp(lon: f64, lat: f64, hpa: f64) -> f64 {
    lon + 2.0 * (lat - 40.0) + 10.0 * (1000.0 / hpa).ln()
}

fn merged(mut layer: Value, more: Value) -> Value {
    layer.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    layer
}

#[track_caller]
fn finds(viewer: &mut Asker, layer: &Value, question: Question, [lon, lat, hpa]: [f64; 3], value: f64) {
    let found = viewer.ask(layer, question);
    for (member, expected) in [("lon", lon), ("lat", lat), ("value", value)] {
        near(&found[member], expected, 0.01);
    }
    near(&found["pressure_hpa"], hpa, 0.5);
}

/// From 0° to 34.5° E and from 40° to 49.5° N, in two stacks of bricks.
fn ramps() -> Asker {
    let (data, grid) = (Datasets::default(), lon_lat_grid([70, 20], 0.5));
    let levels = pressure_levels((0..18).map(|n| 1000 - 50 * n));
    let field = |value: &dyn Fn(f64, f64, f64) -> f64| data.field(&grid, &levels, None, value);
    let flat = |value: &dyn Fn(f64, f64, f64) -> f64| data.field(&grid, &Levels::Surface, None, value);
    data.add(
        "run",
        1,
        &[
            single("t", "K", field(&ramp)),
            single("east", "1", field(&|lon, _, _| lon)),
            single("10u", "m/s", flat(&|lon, _, _| 3.0 - lon)),
            single("10v", "m/s", flat(&|_, lat, _| lat - 42.0)),
            single("eastward_wind", "kt", field(&|lon, _, _| -lon)),
            single("northward_wind", "kt", field(&|_, _, hpa| 10.0 * (1000.0 / hpa).ln())),
        ],
    );
    let mut viewer = data.viewer("run");
    let path = [[2.2, 41.3], [20.2, 47.3], [21.1, 42.2]];
    viewer.show(json!({ "vertical": { "range": [1000, 200] }, "path": path, "layers": [] }));
    viewer
}

#[test]
fn an_extreme_lies_on_the_layer_and_within_its_cuts() {
    let mut viewer = ramps();
    let slice = |more| merged(json!({ "type": "slice", "variable": "t", "axis": "level", "at": 425 }), more);
    let cut = json!({ "lon": [3.3, 12.2], "lat": [41.1, 44.9], "level": [830, 410] });
    for (layer, least, most) in [
        (slice(json!({})), [0.0, 40.0, 425.0], [34.5, 49.5, 425.0]),
        (slice(json!({ "axis": "lon", "at": 10.2 })), [10.2, 40.0, 1000.0], [10.2, 49.5, 200.0]),
        (slice(json!({ "axis": "lat", "at": 43.3 })), [0.0, 43.3, 1000.0], [34.5, 43.3, 200.0]),
        (slice(json!({ "axis": "path" })), [2.2, 41.3, 1000.0], [20.2, 47.3, 200.0]),
        (slice(json!({ "clip": cut, "at": 500 })), [3.3, 41.1, 500.0], [12.2, 44.9, 500.0]),
        (json!({ "variable": "t", "clip": cut }), [3.3, 41.1, 830.0], [12.2, 44.9, 410.0]),
        // Lines follow only the levels of a cut.
        (
            slice(json!({ "type": "contours", "axis": "lat", "at": 48, "clip": cut })),
            [0.0, 48.0, 830.0],
            [34.5, 48.0, 410.0],
        ),
        (
            slice(json!({ "clip": { "plane": { "lon": 20.2, "lat": 45, "facing": 90 } } })),
            [0.0, 40.0, 425.0],
            [20.2, 49.5, 425.0],
        ),
        (
            slice(json!({ "clip": { "quadrant": { "lon": 30.2, "lat": 45.1, "facing": 45 } } })),
            [0.0, 40.0, 425.0],
            [30.2, 49.5, 425.0],
        ),
        (
            json!({ "variable": "t", "where": { "variable": "east", "range": [5.2, 8.7] } }),
            [5.2, 40.0, 1000.0],
            [8.7, 49.5, 200.0],
        ),
    ] {
        for (question, at @ [lon, lat, hpa]) in [(Minimum, least), (Maximum, most)] {
            println!("{question:?} of {layer}");
            finds(&mut viewer, &layer, question, at, ramp(lon, lat, hpa));
        }
    }
    for nowhere in [
        json!({ "at": 100 }),
        json!({ "clip": { "level": [1000, 500] } }),
        json!({ "axis": "lat", "at": 20 }),
        json!({ "filter": [100, 200] }),
        json!({ "where": { "variable": "east", "range": [50, 60] } }),
    ] {
        assert_eq!(viewer.ask(&slice(nowhere.clone()), Maximum), Value::Null, "{nowhere}");
    }
}

#[test]
fn an_extreme_is_among_the_values_that_show() {
    let mut viewer = ramps();
    let opacity = json!([[20.3, 0], [25, 0.5], [30.3, 0]]);
    for layer in [
        json!({ "type": "slice", "variable": "t", "axis": "level", "at": 425, "filter": [20.3, 30.3] }),
        json!({ "type": "volume", "variable": "t", "palette": "greys", "opacity": opacity }),
    ] {
        for (question, expected) in [(Minimum, 20.3), (Maximum, 30.3)] {
            let found = viewer.ask(&layer, question);
            near(&found["value"], expected, 0.01);
            near(&viewer.ask(&layer, Question::Value(place(found))), expected, 0.01);
        }
    }
}

#[test]
fn barbs_give_the_speed() {
    let mut viewer = ramps();
    let surface = json!({ "type": "barbs", "variable": "10u" });
    finds(&mut viewer, &surface, Maximum, [34.5, 49.5, 1000.0], 31.5_f64.hypot(7.5));
    finds(&mut viewer, &surface, Minimum, [3.0, 42.0, 1000.0], 0.0);
    let wall = json!({ "type": "barbs", "variable": "t", "axis": "lat", "at": 45.2 });
    let knots = 34.5_f64.hypot(10.0 * 5.0_f64.ln());
    finds(&mut viewer, &wall, Maximum, [34.5, 45.2, 200.0], knots * 1852.0 / 3600.0);
}

#[test]
fn a_view_between_grid_points_has_extremes_in_its_corners() {
    let mut viewer = ramps();
    let layer = json!({ "type": "slice", "variable": "t", "axis": "level", "at": 500 });
    let camera =
        json!({ "lon": 10.25, "lat": 45.25, "level": 500, "distance_km": 30, "heading": 0, "pitch": 90 });
    viewer.show(json!({ "camera": camera, "layers": [] }));
    for (question, corner) in [(Maximum, [64.0, 0.0]), (Minimum, [0.0, 48.0])] {
        let found = place(viewer.ask(&layer, question));
        let pixel = viewer.0.viewer.pixel_of(found).expect("it is in the picture");
        assert!((pixel[0] - corner[0]).hypot(pixel[1] - corner[1]) < 0.5, "{pixel:?}");
    }
}

#[test]
fn a_radars_level_has_the_core_that_it_passes_through() {
    let data = Datasets::default();
    // A low core, and a weaker one whose gate at 40 km is in all sweeps.
    let dbz = |azimuth: f64, range_m: f64, height_m: f64| match (azimuth, range_m) {
        (200.0, 20e3) if height_m < 800.0 => 65.0,
        (90.0, 40e3) => 50.0,
        (300.0, 60e3) => 5.0,
        _ => 20.0,
    };
    data.add("radar", 1, &[single("reflectivity", "dBZ", data.radar(&dbz))]);
    let mut viewer = data.viewer("radar");
    viewer.show(json!({ "camera": { "distance_km": 600, "pitch": 90 }, "layers": [] }));
    let level = json!({ "type": "slice", "axis": "level", "at": 3000 });
    for (question, azimuth, range_km, value) in [(Maximum, 90.0, 40.0, 50.0), (Minimum, 300.0, 60.0, 5.0)] {
        let found = viewer.ask(&level, question);
        near(&found["value"], value, 0.01);
        let lod = viewer.ask(&level, Question::Storm(place(found)));
        for (member, expected) in [("azimuth", azimuth), ("range_km", range_km), ("height_m", 3000.0)] {
            near(&lod[member], expected, 0.01);
        }
    }
    let core = viewer.ask(&json!({}), Maximum);
    near(&core["value"], 65.0, 0.01);
    assert!(core["height_m"].as_f64().unwrap() < 101.0 + beam::distance_and_height(20e3, 1.5)[1], "{core}");
    // This meridian passes 10 km east of the radar, and meets neither core.
    near(&viewer.ask(&json!({ "type": "slice", "axis": "lon", "at": 10.14 }), Maximum)["value"], 20.0, 0.01);
}

#[test]
fn a_probability_is_of_the_members_on_the_level() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([6, 5], 1.0));
    let levels = pressure_levels([700, 400].into_iter());
    // All members are above 0 at 700 hPa, and below it from 560 hPa up.
    let field = |member| {
        let value = |lon: f64, _, hpa: f64| 40.0 * (hpa / 600.0).ln() + 0.2 * lon + 0.5 * f64::from(member);
        (TIMES[0], member, data.field(&grid, &levels, None, &value))
    };
    data.add("eps", 3, &[("t", "C", (0..3).map(field).collect())]);
    let mut viewer = data.viewer("eps");
    viewer.show(json!({ "layers": [] }));
    let layer = json!({ "type": "slice", "statistic": "above", "threshold": 0, "axis": "level", "at": 500 });
    near(&viewer.ask(&layer, Maximum)["value"], 0.0, 1e-6);
}
