//! Radars and models in one scene.

use serde_json::{Value, json};
use skybrick_bricks::FieldIndex;
use skybrick_field::{Blend, Levels, Plane};
use skybrick_viewer::Question;

use super::datasets::{
    Datasets, lon_lat_grid, near, place, pressure_levels, projected_grid, says, sigma_levels, single,
};
use crate::support::TIMES;

/// ICAO's table has 500 hPa at this height.
const STANDARD_500_M: f64 = 5574.4;

fn height_m(lon: f64, hpa: f64) -> f64 {
    7500.0 * (1000.0 / hpa).ln() + 20.0 * lon
}

/// Temperature is 300 K less 6.5 K a kilometre, and reflectivity 60 dBZ less 5 a kilometre.
fn datasets() -> Datasets {
    let (data, grid) = (Datasets::default(), lon_lat_grid([21, 16], 1.0));
    let kelvin = |lon, _, hpa| 300.0 - 0.0065 * height_m(lon, hpa);
    let t = single("t", "K", data.field(&grid, &sigma_levels(), Some(950.0), &kelvin));
    let levels = pressure_levels((1..=10).rev().map(|n| 100 * n));
    let height = data.field(&grid, &levels, Some(950.0), &|lon, _, hpa| height_m(lon, hpa));
    data.add("model", 1, &[t.clone(), single("geopotential_height", "m", height)]);
    data.add("bare", 1, &[t]);

    let heights = Levels::Height { m: (1..=20).map(|n| 500.0 * f64::from(n)).collect() };
    let mosaic = data.field(&projected_grid(9), &heights, None, &|_, _, m| 60.0 - 0.005 * m);
    data.add("mosaic", 1, &[single("reflectivity", "dBZ", FieldIndex { blend: Blend::Echo, ..mosaic })]);
    let scan =
        data.radar(&|azimuth, _, m| if azimuth < 180.0 { 60.0 - 0.005 * m as f32 } else { Plane::NO_ECHO });
    let times = [TIMES[0], "2020-01-01T00:50:00Z", "2020-01-01T03:10:00Z"];
    data.add("radar", 1, &[("reflectivity", "dBZ", times.map(|time| (time, 0, scan.clone())).into())]);
    data
}

#[test]
fn geopotential_relates_heights_and_pressures_or_else_the_standard_atmosphere() {
    let mut viewer = datasets().viewer("radar");
    let datasets =
        json!({ "model": "model", "bare": "bare", "mosaic": "mosaic", "radar": "radar", "gone": "gone" });
    let slice = |dataset, variable| json!({ "type": "slice", "dataset": dataset, "variable": variable });
    let [model, bare] = ["model", "bare"].map(|dataset| slice(dataset, "t"));
    let [mosaic, radar] = ["mosaic", "radar"].map(|dataset| slice(dataset, "reflectivity"));
    let at_500 = [10.7, 50.1, 500.0];

    let status = viewer.show(
        json!({ "time": TIMES[0], "datasets": datasets, "layers": [bare, mosaic, slice("gone", "t")] }),
    );
    assert_eq!(json!(viewer.0.viewer.resolved_scene().vertical.axis), "height");
    assert_eq!(
        [0, 1].map(|n| &status["layers"][n]["relation"]),
        [&json!("standard_atmosphere"), &Value::Null]
    );
    near(&viewer.at_m(&bare, [10.7, 50.1, STANDARD_500_M]), 300.0 - 0.0065 * height_m(10.7, 500.0), 0.03);
    for layer in [&mosaic, &radar] {
        near(&viewer.at_hpa(layer, at_500), 60.0 - 0.005 * STANDARD_500_M, 0.05);
    }

    let status = viewer.show(json!({ "datasets": datasets, "time": "2020-01-01T00:50", "layers": [model] }));
    assert_eq!(
        (&status["time"], &status["layers"][0]["time"]),
        (&json!("2020-01-01T00:50:00Z"), &json!(TIMES[0]))
    );
    assert_eq!(json!(viewer.0.viewer.resolved_scene().vertical.axis), "pressure");
    for m in [1000.0, 6000.0, 15_000.0] {
        near(&viewer.at_m(&model, [10.7, 50.1, m]), 300.0 - 0.0065 * m, 0.01);
    }
    assert_eq!(viewer.at_m(&model, [10.7, 50.1, 500.0]), Value::Null, "under the ground");
    near(&viewer.at_hpa(&mosaic, at_500), 60.0 - 0.005 * height_m(10.7, 500.0), 0.01);
    near(&viewer.at_hpa(&radar, at_500), 60.0 - 0.005 * height_m(10.0, 500.0), 0.05);

    for (axis, lifted) in [("height", 0), ("pressure", 1)] {
        let status = viewer
            .show(json!({ "time": TIMES[0], "datasets": datasets, "vertical": { "axis": axis }, "layers": [model, mosaic] }));
        assert_eq!(status["layers"][lifted]["relation"], "geopotential");
        assert_eq!(status["layers"][1 - lifted]["relation"], Value::Null);
    }
    for (a, b) in [("radar", "mosaic"), ("mosaic", "radar"), ("radar", "radar")] {
        near(&viewer.at_m(&json!({ "dataset": a, "minus": b }), [10.7, 50.1, 4000.0]), 0.0, 0.05);
    }
    near(&viewer.at_m(&json!({ "dataset": "mosaic", "minus": "radar" }), [9.3, 50.1, 4000.0]), 40.0, 0.05);

    let status = viewer.show(json!({ "datasets": datasets, "time": "2020-01-01T03:10", "layers": [model] }));
    says(&status["layers"][0]["problem"]["message"], "the nearest is at 2020-01-01T00:00:00Z");
}

#[test]
fn a_column_gives_its_profile_and_a_storm_its_read_outs() {
    let mut viewer = datasets().viewer("model");
    viewer.show(json!({ "datasets": { "radar": "radar", "mosaic": "mosaic" }, "layers": [] }));
    let profile = viewer.ask(&json!({ "variable": "t" }), Question::Profile([10.5, 50.5]));
    let points = profile["points"].as_array().unwrap();
    assert_eq!((points.len(), &profile["relation"]), (20, &json!("geopotential")));
    for (level, point) in points.iter().enumerate().take(19) {
        let hpa = 950.0 * (0.99 - 0.047 * level as f64);
        near(&point[0], hpa, 1e-3);
        near(&point[1], height_m(10.5, hpa), 0.1);
        near(&point[2], 300.0 - 0.0065 * height_m(10.5, hpa), 0.001);
    }
    let heights = viewer.ask(&json!({ "variable": "geopotential_height" }), Question::Profile([10.5, 50.5]));
    assert_eq!(heights["points"][0][0], 900.0, "1000 hPa is under the ground");
    assert_eq!(viewer.ask(&json!({}), Question::Profile([-10.0, 50.0]))["points"], json!([]));

    // Due north, 0.6° is 66.717 km. The sine and cosine rules on an Earth of 8,494.67 km give the rest.
    let mut storm = |dataset, lon, lat| {
        let at = place(json!({ "lon": lon, "lat": lat, "height_m": 3100 }));
        viewer.ask(&json!({ "dataset": dataset }), Question::Storm(at))
    };
    let far = storm("radar", 10.0001, 50.6);
    for (member, expected) in [("range_km", 66.796), ("azimuth", 0.0), ("elevation", 2.349)] {
        near(&far[member], expected, 0.01);
    }
    near(&far["column_max"], 60.0 - 0.005 * 944.3, 0.05);
    near(&far["echo_top_m"], 8400.0, 10.0);
    assert_eq!(far["echo_top_is_cut"], false);
    assert_eq!(storm("radar", 10.2, 50.0)["echo_top_is_cut"], true, "in the cone of silence");
    let clear = storm("radar", 9.5, 50.0);
    assert_eq!([&clear["column_max"], &clear["echo_top_m"]], [&Value::Null; 2]);
    let gridded = storm("mosaic", 10.3, 50.2);
    near(&gridded["column_max"], 57.5, 0.01);
    near(&gridded["echo_top_m"], 8400.0, 2.0);
    assert_eq!(gridded["range_km"], Value::Null);
}
