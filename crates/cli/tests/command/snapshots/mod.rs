//! What `render` draws of each kind of layer, against the pictures in `tests/snapshots`.
//!
//! With `SKYBRICK_RENEW_SNAPSHOTS` set, the test replaces those that have changed.

mod inputs;
mod picture;

use std::{
    env,
    path::{Path, PathBuf},
};

use picture::{Difference, Picture};
use serde_json::{Value, json};

use crate::support::Scratch;

/// GPUs round, filter and cover edges differently. Two software GPUs are 0.22 and 11 apart.
const MAX_MEAN_ERROR: f64 = 0.6;
const MAX_PATCH_ERROR: f64 = 20.0;

fn is_alike(difference: &Difference) -> bool {
    difference.mean <= MAX_MEAN_ERROR && difference.worst_patch <= MAX_PATCH_ERROR
}

fn with(mut object: Value, member: &str, value: Value) -> Value {
    object[member] = value;
    object
}

/// Each with its name. Cameras and thresholds are given, except where the defaults are the subject.
fn scenes() -> Vec<(&'static str, Value)> {
    let forecast = |layers: Value| {
        let camera = json!({ "lon": 9, "lat": 47, "distance_km": 6200, "heading": 10, "pitch": 40 });
        json!({ "camera": camera, "vertical": { "exaggeration": 60 }, "layers": layers })
    };
    let radar = |layers: Value| {
        let camera = json!({ "lon": 4.2, "lat": 51.5, "distance_km": 260, "pitch": 35 });
        json!({ "camera": camera, "vertical": { "range": [0, 14000] }, "layers": layers })
    };
    let jet = |value: u8| json!({ "variable": "wind_speed", "value": value });
    let cloud = json!({ "type": "volume", "variable": "r", "opacity": [[55, 0], [100, 0.5]] });
    let slice = |axis: &str, at: u16| json!({ "type": "slice", "variable": "t", "axis": axis, "at": at });
    let echo = json!({ "type": "volume", "variable": "reflectivity" });
    let statistic = |layer: Value, name: &str| with(layer, "statistic", json!(name));
    let quadrant = json!({ "quadrant": { "lon": 0, "lat": 46, "facing": 170 } });
    vec![
        ("isosurfaces-by-default", json!({})),
        ("isosurface-coloured", forecast(json!([with(jet(35), "color_by", json!("t"))]))),
        ("volume", forecast(json!([cloud, jet(48)]))),
        ("volume-cut", forecast(json!([with(with(cloud, "lit", json!(true)), "clip", quadrant)]))),
        ("slice-level", forecast(json!([with(slice("level", 700), "interval", json!(2))]))),
        (
            "slice-walls",
            forecast(json!([
                with(slice("lat", 52), "variable", json!("wind_speed")),
                with(slice("lon", 15), "opacity", json!(0.6))
            ])),
        ),
        (
            "slice-path",
            with(
                forecast(json!([{ "type": "slice", "variable": "wind_speed", "axis": "path" }])),
                "path",
                json!([[-10, 40], [2, 54], [20, 48]]),
            ),
        ),
        ("contours", forecast(json!([{ "type": "contours", "variable": "t", "at": 500, "interval": 4 }]))),
        ("barbs", forecast(json!([{ "type": "barbs", "at": 300 }]))),
        ("globe", with(forecast(json!([jet(45), slice("lat", 52)])), "projection", json!("globe"))),
        (
            "chart",
            json!({
                "projection": "lambert", "camera": { "chart": true }, "units": { "temperature": "C" },
                "layers": [slice("level", 700), { "type": "contours", "variable": "t", "at": 700 }],
            }),
        ),
        ("terrain", with(forecast(json!([jet(55)])), "terrain", json!(true))),
        ("ensemble-spread", forecast(json!([statistic(slice("level", 500), "spread")]))),
        (
            "ensemble-probability",
            forecast(json!([with(statistic(jet(60), "above"), "threshold", json!(35))])),
        ),
        ("radar-volume", radar(json!([echo]))),
        ("radar-proxy-slices", radar(json!([with(echo, "method", json!("slices"))]))),
        (
            "radar-surface-and-slice",
            radar(json!([
                { "variable": "reflectivity", "value": 40 },
                { "type": "slice", "variable": "reflectivity", "at": 2000 },
            ])),
        ),
    ]
}

/// With the datasets `forecast` and `radar`; see [`inputs`] for `east`.
fn datasets(east: f32) -> Scratch {
    let scratch = Scratch::new();
    for (name, bytes) in [("forecast", inputs::forecast(east)), ("radar", inputs::radar(east))] {
        scratch.write(&format!("{name}.nc"), &bytes);
        scratch.run(&format!("convert {name}.nc -o {name}")).ok();
    }
    scratch
}

fn render(scratch: &Scratch, name: &str, scene: &Value) -> Picture {
    let dataset = if name.starts_with("radar") { "radar" } else { "forecast" };
    let theme = if matches!(name, "volume" | "barbs") { " --dark" } else { "" };
    let words = format!("render {dataset} --scene - --size 480x300 -o out.png{theme}");
    scratch.run_with(&words, scene.to_string().as_bytes()).ok();
    Picture::read(&scratch.path("out.png"))
}

fn snapshot_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/snapshots/{name}.png"))
}

#[test]
fn each_kind_of_layer_looks_as_it_did() {
    let (scratch, mut changed) = (datasets(0.0), Vec::new());
    let failures = Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshots");
    for (name, scene) in scenes() {
        let picture = render(&scratch, name, &scene);
        let path = snapshot_path(name);
        let is_outdated = || !path.exists() || !is_alike(&picture.difference(&Picture::read(&path)));
        if env::var_os("SKYBRICK_RENEW_SNAPSHOTS").is_some() && is_outdated() {
            picture.write(&path);
        }
        let snapshot = Picture::read(&path);
        let difference = picture.difference(&snapshot);
        println!("{name}: {difference:.2?}");
        if !is_alike(&difference) {
            picture.write(&failures.join(format!("{name}.png")));
            picture.difference_picture(&snapshot).write(&failures.join(format!("{name}.difference.png")));
            changed.push(name);
        }
    }
    assert!(changed.is_empty(), "{changed:?} have changed; see {}", failures.display());
}

#[test]
#[ignore = "tests the bounds and not the product; run it when they or the scenes change"]
fn the_bounds_catch_a_layer_that_is_shifted_or_missing() {
    let (unmoved, shifted, mut missed) = (datasets(0.0), datasets(2.0), Vec::new());
    for (name, scene) in scenes() {
        let mut faults = vec![render(&shifted, name, &scene)];
        for layer in 0..scene["layers"].as_array().map_or(0, Vec::len) {
            // It keeps its legend, which would give it away.
            let mut scene = scene.clone();
            scene["layers"][layer]["clip"] =
                json!({ "level": if name.starts_with("radar") { [19e3, 2e4] } else { [2.0, 1.0] } });
            faults.push(render(&unmoved, name, &scene));
        }
        if scene["terrain"] == true {
            faults.push(render(&unmoved, name, &with(scene, "terrain", json!(false))));
        }
        for difference in faults.iter().map(|it| it.difference(&Picture::read(&snapshot_path(name)))) {
            println!("{name}: {difference:.2?}");
            missed.extend(is_alike(&difference).then_some(name));
        }
    }
    assert_eq!(missed, [""; 0]);
}
