//! Computed fields and queries. The inputs are linear in ln p and in height, so formulas give the answers.

mod axes;
pub mod datasets;
mod ensembles;
mod extreme;
mod flow;
mod formulas;
mod storms;
mod sweeps;

use datasets::{Datasets, lon_lat_grid, near, pressure_levels, projected_grid, says, sigma_levels, single};
use serde_json::{Value, json};
use skybrick_field::{Axis, Earth, Grid, Levels, Projection};
use skybrick_viewer::Question;

use crate::support::TIMES;

fn sloping(lon: f64, lat: f64, hpa: f64) -> f64 {
    280.0 - 30.0 * (1000.0 / hpa).ln() + 0.2 * lon - 0.3 * (lat - 50.0)
}

#[test]
fn statistics_are_taken_at_equal_pressure_over_the_members_that_have_data() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([70, 12], 0.5));
    // At equal model level these members would differ by 2 K more. Member 0 is all fill, and 4 is absent.
    let members = [(0, f64::NAN, 1000.0), (1, 0.0, 1000.0), (2, 1.0, 970.0), (3, 5.0, 1030.0)];
    let fields = members.map(|(member, excess, surface)| {
        (
            TIMES[0],
            member,
            data.field(&grid, &sigma_levels(), Some(surface), &|x, y, p| sloping(x, y, p) + excess),
        )
    });
    data.add("eps", 5, &[("t", "K", fields.into())]);
    let mut viewer = data.viewer("eps");
    let layers = json!([
        { "variable": "t", "statistic": "mean", "value": 262 },
        { "type": "slice", "variable": "t", "statistic": "spread", "axis": "lat" },
        { "type": "slice", "variable": "t", "statistic": "above", "axis": "lon" },
    ]);
    let status = viewer.show(json!({ "member": 1, "units": { "temperature": "C" }, "layers": layers }));
    let [mean, spread, above] = [0, 1, 2].map(|n| &status["layers"][n]);
    assert_eq!([&mean["members"], &spread["members"], &above["members"]], [3; 3]);
    assert_eq!((&mean["shown"]["offset"], &spread["shown"]["offset"]), (&json!(-273.15), &json!(0.0)));
    assert_eq!((&above["units"], &above["range"]), (&json!("%"), &json!([0.0, 100.0])));
    assert_eq!(above["variable"]["shown"]["name"], "°C");
    near(&above["layer"]["threshold"], 250.0, 15.0);
    assert!(spread["range"][1].as_f64().unwrap() <= 3.0, "{}", spread["range"]);

    // The first place is between two bricks.
    for at @ [lon, lat, hpa] in [[31.8, 42.2, 500.0], [3.0, 44.0, 900.0], [34.0, 41.0, 160.0]] {
        let own = sloping(lon, lat, hpa);
        let spread = (14.0_f64 / 3.0).sqrt();
        for (statistic, expected) in
            [("mean", own + 2.0), ("spread", spread), ("min", own), ("max", own + 5.0)]
        {
            near(&viewer.at_hpa(&json!({ "variable": "t", "statistic": statistic }), at), expected, 0.005);
        }
        // As NumPy's: linear between the members in their order.
        for (percentile, excess) in [(0.0, 0.0), (50.0, 1.0), (90.0, 4.2), (100.0, 5.0)] {
            let layer = json!({ "variable": "t", "statistic": "percentile", "percentile": percentile });
            near(&viewer.at_hpa(&layer, at), own + excess, 0.005);
        }
    }
    let at @ [lon, lat, hpa] = [3.0, 44.0, 1000.0 * (0.99 - 0.047 * 8.0)];
    for (excess, members_above) in [(-1.0, 3.0), (0.5, 2.0), (3.0, 1.0), (6.0, 0.0)] {
        let layer = |side| json!({ "variable": "t", "statistic": side, "threshold": sloping(lon, lat, hpa) + excess });
        near(&viewer.at_hpa(&layer("above"), at), 100.0 * members_above / 3.0, 1e-6);
        near(&viewer.at_hpa(&layer("below"), at), 100.0 - 100.0 * members_above / 3.0, 1e-6);
    }
    assert_eq!(viewer.at_hpa(&layers[0], [3.0, 44.0, 980.0]), Value::Null, "under the ground of member 2");
    says(&viewer.at_hpa(&layers[2], at), "needs a threshold");

    let slice =
        json!({ "type": "slice", "variable": "t", "statistic": "percentile", "percentile": 75, "at": 500 });
    viewer.show(json!({ "camera": { "pitch": 90 }, "layers": [slice] }));
    let hit = viewer.0.pick([32.0, 24.0]).expect("the slice fills the middle");
    near(&json!(hit.value), sloping(hit.place.lon, hit.place.lat, 500.0) + 3.0, 0.01);

    viewer.show(json!({ "camera": { "pitch": 90 }, "layers": [layers[0]] }));
    let hit = viewer.0.pick([32.0, 24.0]).expect("the surface fills the middle");
    near(&viewer.ask(&layers[0], Question::Value(hit.place)), 262.0, 0.05);
}

#[test]
fn a_value_that_is_exactly_the_threshold_is_neither_above_nor_below() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([4, 3], 1.0));
    let levels = pressure_levels([850, 500].into_iter());
    let field = |member| {
        (TIMES[0], member, data.field(&grid, &levels, None, &|lon, _, _| 0.1 * f64::from(member) + lon))
    };
    data.add("eps", 3, &[("r", "%", (0..3).map(field).collect())]);
    let mut viewer = data.viewer("eps");
    for side in ["above", "below"] {
        let layer = json!({ "variable": "r", "statistic": side, "threshold": 3.1 });
        near(&viewer.at_hpa(&layer, [3.0, 41.0, 500.0]), 100.0 / 3.0, 1e-6);
    }
}

#[test]
fn a_probability_surface_encloses_its_plateau() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([9, 9], 1.0));
    let levels = pressure_levels([900, 700, 500, 300].into_iter());
    let field = |member, top| {
        (
            TIMES[0],
            member,
            data.field(&grid, &levels, None, &|_, _, hpa| if hpa >= top { 90.0 } else { 10.0 }),
        )
    };
    data.add("eps", 2, &[("r", "%", vec![field(0, 900.0), field(1, 500.0)])]);
    let mut viewer = data.viewer("eps");
    viewer.show(json!({ "camera": { "pitch": 90 }, "layers": [{ "statistic": "above", "threshold": 50 }] }));
    let hit = json!(viewer.0.pick([32.0, 24.0]));
    // The second member passes 50 halfway from 500 to 300 hPa, where slices are 3.4 hPa apart.
    near(&hit["pressure_hpa"], (500.0_f64 * 300.0).sqrt(), 3.4);
}

#[test]
fn differences_cross_grids_levels_and_units_but_never_times() {
    let data = Datasets::default();
    let (grid, levels) = (lon_lat_grid([80, 70], 0.25), pressure_levels((1..=10).rev().map(|n| 100 * n)));
    let ours = data.field(&grid, &levels, None, &sloping);
    let surface =
        |grid: &Grid, excess| data.field(grid, &Levels::Surface, None, &|lon, _, _| 1e5 + excess * lon);
    let t = ("t", "K", vec![(TIMES[0], 0, ours.clone()), (TIMES[1], 0, ours)]);
    data.add(
        "run",
        1,
        &[t, single("msl", "Pa", surface(&grid, 30.0)), single("2sh", "g/kg", surface(&grid, 0.0))],
    );
    let cooler = |lon, lat, hpa: f64| sloping(lon, lat, hpa) - 273.15 - 0.1 * lon - (1000.0 / hpa).ln();
    let nest = projected_grid(31);
    let theirs = data.field(&nest, &sigma_levels(), Some(990.0), &cooler);
    let t = ("t", "degC", vec![(TIMES[0], 0, theirs.clone()), ("2020-01-01T06:01:00Z", 0, theirs)]);
    data.add(
        "nest",
        1,
        &[t, single("msl", "Pa", surface(&nest, 10.0)), single("2sh", "kg/kg", surface(&nest, 0.0))],
    );

    let mut viewer = data.viewer("run");
    let layer = json!({ "type": "slice", "variable": "t", "minus": "other" });
    let datasets = json!({ "other": "nest", "same": "run" });
    let status =
        viewer.show(json!({ "datasets": datasets, "units": { "temperature": "C" }, "layers": [layer] }));
    let status = &status["layers"][0];
    assert_eq!(status["shown"], json!({ "name": "°C", "scale": 1.0, "offset": 0.0 }));
    near(&status["range"][1], 2.2, 0.2);
    near(&status["range"][0], -status["range"][1].as_f64().unwrap(), 0.0);
    for at @ [lon, _, hpa] in [[10.1, 50.3, 500.0], [7.0, 48.5, 850.0], [13.0, 51.0, 220.0]] {
        near(&viewer.at_hpa(&layer, at), 0.1 * lon + (1000.0 / hpa).ln(), 0.01);
    }
    assert_eq!(viewer.at_hpa(&layer, [2.0, 50.0, 500.0]), Value::Null, "outside the nest");
    assert_eq!(viewer.at_hpa(&layer, [10.0, 50.0, 1000.0]), Value::Null, "under its ground");
    assert_eq!(viewer.at_hpa(&json!({ "variable": "t", "minus": "same" }), [10.1, 50.3, 450.0]), 0.0);
    near(&viewer.at_m(&json!({ "variable": "msl", "minus": "other" }), [11.0, 50.0, 0.0]), 220.0, 0.1);
    says(
        &viewer.at_m(&json!({ "variable": "2sh", "minus": "other" }), [11.0, 50.0, 0.0]),
        "nest\" has no 2sh in g/kg",
    );
    says(&viewer.at_m(&json!({ "variable": "t", "minus": "none" }), [11.0, 50.0, 0.0]), "not in datasets");
    says(
        &viewer.at_m(&json!({ "variable": "t", "statistic": "mean" }), [11.0, 50.0, 0.0]),
        "needs an ensemble",
    );

    let layers =
        json!([layer, { "variable": "msl" }, { "type": "slice", "variable": "t", "dataset": "other" }]);
    let status = viewer.show(json!({ "time": TIMES[1], "datasets": datasets, "layers": layers }));
    says(&status["layers"][0]["problem"]["message"], "nest\" has no t at 2020-01-01T06:00:00Z to subtract");
    says(&status["layers"][1]["problem"]["message"], "2-D field");
    assert_eq!(status["layers"][2]["time"], "2020-01-01T06:01:00Z");

    let layers = json!([{ "variable": "t", "dataset": "d2" }, { "variable": "t", "minus": "d2" }]);
    let status = viewer.show(json!({ "datasets": { "d2": "retired-run" }, "layers": layers }));
    for (n, role) in ["the layer's dataset", "the dataset to subtract"].into_iter().enumerate() {
        let message = status["layers"][n]["problem"]["message"].as_str().unwrap();
        assert!(message.starts_with(&format!("{role} could not be read: ")), "{message}");
    }
}

#[test]
fn the_tropopause_keeps_folds_and_has_no_anomalies_and_no_wall() {
    let axis = |start, count| Axis::Regular { start, step: 2.5, count };
    let grid = Grid::new(Projection::LonLat, Earth::sphere(6_371_000.0), axis(0.0, 144), axis(-60.0, 49));
    let levels = pressure_levels((1..=20).rev().map(|n| 50 * n));
    let vorticity = |lon: f64, lat: f64, hpa: f64| {
        let within = |[west, east]: [f64; 2], [top, bottom]: [f64; 2]| {
            (lat.abs() - 45.0).abs() < 4.0 && (west..=east).contains(&lon) && (top..=bottom).contains(&hpa)
        };
        // Each fold hangs from the stratosphere on one side of a brick's edge, and runs to the other.
        let is_fold = [([150.0, 152.5], [150.0, 175.0]), ([-10.0, -7.5], [-10.0, 15.0])]
            .iter()
            .any(|&(root, tongue)| within(root, [250.0, 500.0]) || within(tongue, [500.0, 550.0]));
        let is_anomaly = within([60.0, 70.0], [600.0, 700.0]) || hpa >= 900.0;
        let is_tower = within([100.0, 102.5], [250.0, 1000.0]);
        let background = if hpa <= 250.0 { 6.0 } else { 0.5 } * (lat.abs() / 20.0).min(1.0);
        1e-6 * lat.signum() * if is_fold || is_anomaly || is_tower { 4.0 } else { background }
    };
    let data = Datasets::default();
    let pv = single("pv", "K m**2 kg**-1 s**-1", data.field(&grid, &levels, None, &vorticity));
    let theta = data.field(&grid, &levels, None, &|_, _, hpa| 380.0 + 35.0 * (110.0 / hpa).ln());
    data.add("with", 1, &[pv.clone(), single("potential_temperature", "K", theta)]);
    data.add("without", 1, &[pv]);
    let (mut viewer, layer) = (data.viewer("with"), json!({ "variable": "pv", "tropopause": true }));
    for lat in [45.0, -45.0] {
        for (lon, hpa, pvu) in [
            (30.0, 200.0, 6.0),
            (30.0, 500.0, 0.5),
            (172.5, 550.0, 4.0),
            (172.5, 400.0, 0.5),
            (12.5, 500.0, 4.0),
            (65.0, 650.0, 1.0),
            (30.0, 950.0, 1.0),
            (100.0, 700.0, 4.0),
            (100.0, 900.0, 1.0),
        ] {
            near(&viewer.at_hpa(&layer, [lon, lat, hpa]), 1e-6 * pvu, 1e-9);
        }
    }
    near(&viewer.at_hpa(&layer, [30.0, 0.0, 110.0]), 2e-6, 1e-9);
    near(&viewer.at_hpa(&json!({ "variable": "pv" }), [30.0, -45.0, 200.0]), -6e-6, 1e-9);
    let hidden = json!({ "variable": "pv", "tropopause": true, "hidden": true });
    let status = viewer.show(json!({ "datasets": { "plain": "without" }, "layers": [hidden] }));
    near(&status["layers"][0]["layer"]["value"], 2e-6, 1e-12);
    near(
        &viewer
            .at_hpa(&json!({ "variable": "pv", "tropopause": true, "dataset": "plain" }), [30.0, 0.0, 100.0]),
        2e-6,
        1e-7,
    );
}

#[test]
fn the_maximum_is_found_between_coarse_columns_and_only_in_view() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([300, 140], 0.1));
    let levels = pressure_levels([900, 500, 250, 50].into_iter());
    let wind = |excess: f64| {
        move |lon: f64, lat: f64, hpa: f64| {
            let peak = |[x, y]: [f64; 2]| (-((lon - x).powi(2) + (lat - y).powi(2)) / 0.1).exp();
            let aloft = if hpa == 250.0 { 60.0 * peak([25.7, 45.1]) + 40.0 * peak([5.1, 50.3]) } else { 0.0 };
            if hpa == 50.0 { 20.0 + 50.0 * peak([15.0, 47.0]) } else { aloft + excess }
        }
    };
    let field = |member| (TIMES[0], member, data.field(&grid, &levels, None, &wind(2.0 * f64::from(member))));
    data.add("eps", 2, &[("wind_speed", "m/s", (0..2).map(field).collect())]);
    let mut viewer = data.viewer("eps");
    let close_up = json!({ "lon": 5, "lat": 50, "distance_km": 900, "pitch": 90 });
    for (camera, [lon, lat, speed]) in [(json!({}), [25.7, 45.1, 60.0]), (close_up, [5.1, 50.3, 40.0])] {
        viewer.show(
            json!({ "camera": camera, "vertical": { "range": [900, 200], "exaggeration": 5 }, "layers": [] }),
        );
        for (layer, excess) in [(json!({}), 0.0), (json!({ "statistic": "mean" }), 1.0)] {
            let found = viewer.ask(&layer, Question::Maximum);
            for (member, expected) in
                [("lon", lon), ("lat", lat), ("pressure_hpa", 250.0), ("value", speed + excess)]
            {
                near(&found[member], expected, 0.01);
            }
        }
    }
    let found = viewer.ask(&json!({ "type": "slice", "axis": "level", "at": 350 }), Question::Maximum);
    near(&found["value"], 40.0 * (500.0_f64 / 350.0).log2(), 0.01);
    assert_eq!(viewer.ask(&json!({ "clip": { "level": [100, 50] } }), Question::Maximum), Value::Null);
}
