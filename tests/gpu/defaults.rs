//! What a layer leaves out: colour scales that hold through a loop, and defaults that show each quantity.

use serde_json::{Value, json};
use skybrick_field::Levels;
use skybrick_viewer::Scene;

use crate::{
    derived::datasets::{Datasets, lon_lat_grid, near, pressure_levels, says, sigma_levels, single},
    support::TIMES,
};

/// From 0 to 10 over the domain, times `strength`; above 200 hPa, `aloft`.
fn add_ensemble(data: &Datasets, url: &str, levels: &Levels, aloft: f64, strength: fn(usize, u32) -> f64) {
    let grid = lon_lat_grid([11, 6], 1.0);
    let field = |time: usize, member| {
        let value = |lon, _, hpa| if hpa < 200.0 { aloft } else { lon * strength(time, member) };
        (TIMES[time], member, data.field(&grid, levels, Some(1000.0), &value))
    };
    let fields = (0..3).flat_map(|time| [field(time, 0), field(time, 1)]).collect();
    data.add(url, 2, &[("speed", "m/s", fields)]);
}

#[test]
fn one_scale_serves_all_times_and_members() {
    for levels in [pressure_levels([1000, 850, 600, 500, 100].into_iter()), sigma_levels()] {
        let data = Datasets::default();
        // The greatest value, 59.5, is of neither the first nor the last field.
        add_ensemble(&data, "eps", &levels, 90.0, |time, member| {
            [[2.0, 2.0], [3.0, 5.95], [1.0, 4.8]][time][member as usize]
        });
        for (time, member) in [(2, 1), (0, 0), (1, 1)] {
            let slice = json!({ "type": "slice", "at": 500 });
            let layers = json!([
                slice,
                { "type": "slice", "at": 700, "statistic": "mean" },
                { "value": 5, "color_by": "speed", "clip": { "level": [900, 550] } },
                { "type": "slice", "at": 700, "statistic": "spread" },
            ]);
            let scene = json!({ "time": TIMES[time], "member": member, "layers": layers });
            let status = data.viewer("eps").show(scene);
            for layer in 0..3 {
                assert_eq!(status["layers"][layer]["range"], json!([0.0, 60.0]), "{time}, {layer}");
            }
            // Half of 48 less 10, at the last time.
            near(&status["layers"][3]["range"][1], 19.5, 0.5);
        }
    }
}

#[test]
fn no_difference_has_the_middle_colour() {
    let (data, levels) = (Datasets::default(), pressure_levels([850, 300].into_iter()));
    add_ensemble(&data, "new", &levels, 0.0, |time, _| 1.0 + time as f64);
    add_ensemble(&data, "old", &levels, 0.0, |_, _| 1.0);
    for (other, most) in [("new", 1.0), ("old", 20.0)] {
        let layers = json!([{ "type": "slice", "at": 500, "minus": "other" }]);
        let status = data.viewer("new").show(json!({ "datasets": { "other": other }, "layers": layers }));
        near(&status["layers"][0]["range"][1], 1.05 * most, 0.06 * most);
        near(&status["layers"][0]["range"][0], -status["layers"][0]["range"][1].as_f64().unwrap(), 0.0);
    }
}

/// The opacity of a layer's curve at a value.
fn opacity(status: &Value, value: f64) -> f64 {
    let curve: Vec<[f64; 2]> =
        serde_json::from_value(status["layers"][0]["layer"]["opacity"].clone()).unwrap();
    let value = value.clamp(curve[0][0], curve[curve.len() - 1][0]);
    let pair = curve.windows(2).find(|pair| value <= pair[1][0]).unwrap();
    pair[0][1] + (pair[1][1] - pair[0][1]) * (value - pair[0][0]) / (pair[1][0] - pair[0][0])
}

#[test]
fn each_quantity_opens_on_the_values_that_matter() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([41, 6], 1.0));
    let levels = pressure_levels([1000, 700, 300].into_iter());
    let ramp = |name, units, [low, high]: [f64; 2]| {
        single(name, units, data.field(&grid, &levels, None, &|lon, _, _| low + (high - low) * lon / 40.0))
    };
    data.add(
        "all",
        1,
        &[
            ramp("w", "Pa s-1", [-4.0, 1.0]),
            ramp("radial_velocity", "m/s", [-15.0, 30.0]),
            ramp("correlation_coefficient", "", [0.3, 1.05]),
            ramp("differential_reflectivity", "dB", [-3.0, 5.0]),
            ramp("differential_phase", "°", [-180.0, 180.0]),
            ramp("celsius", "degC", [-40.0, 20.0]),
        ],
    );
    let mut viewer = data.viewer("all");
    let mut show = |layer: Value| viewer.show(json!({ "layers": [layer] }));
    for (variable, shown, clear) in [
        ("w", &[-3.5, 0.95][..], Some(0.0)),
        ("radial_velocity", &[-14.0, 28.0], Some(0.0)),
        ("correlation_coefficient", &[0.6, 0.9, 0.99], None),
        ("differential_reflectivity", &[0.3, 3.0], None),
        ("differential_phase", &[-170.0, 0.0, 170.0], None),
        ("celsius", &[19.0], Some(-39.0)),
    ] {
        let status = show(json!({ "type": "volume", "variable": variable }));
        assert!(shown.iter().all(|&value| opacity(&status, value) > 0.01), "{}", status["layers"][0]);
        assert!(clear.is_none_or(|value| opacity(&status, value) == 0.0), "{}", status["layers"][0]);
    }

    let inbound = show(json!({ "type": "volume", "variable": "radial_velocity", "filter": [-99, -5] }));
    assert_eq!(inbound["layers"][0]["blank"], Value::Null);
    let calm = show(json!({ "type": "volume", "variable": "radial_velocity", "filter": [-1, 1] }));
    says(&calm["layers"][0]["blank"], "opacity is zero");
    let gale = show(json!({ "type": "volume", "variable": "radial_velocity", "filter": [-99, -50] }));
    says(&gale["layers"][0]["blank"], "the data have none");

    let slice = &show(json!({ "type": "slice", "variable": "w" }))["layers"][0];
    assert_eq!(slice["layer"]["palette"], "blue_red");
    near(&slice["range"][0], -4.0, 0.21);
    near(&slice["range"][1], -slice["range"][0].as_f64().unwrap(), 0.0);
    near(&show(json!({ "variable": "w" }))["layers"][0]["layer"]["value"], -3.8, 0.21);

    let opening = data.viewer("all").show(json!({}));
    near(&opening["layers"][0]["layer"]["value"], -3.8, 0.21);
    near(&opening["layers"][1]["layer"]["value"], 0.95, 0.11);
}

#[test]
fn a_flat_field_does_not_answer_for_an_altitude_under_a_name_of_levels() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([4, 3], 1.0));
    let flat = |name| single(name, "K", data.field(&grid, &Levels::Surface, None, &|_, _, _| 280.0));
    data.add("flat", 1, &[flat("t"), flat("2t")]);
    let (mut viewer, place) = (data.viewer("flat"), [1.0, 41.0, 500.0]);
    let layers =
        json!([{ "type": "slice", "variable": "t" }, { "type": "slice", "variable": "t", "at": 500 }]);
    let status = viewer.show(json!({ "layers": layers }));
    assert_eq!(status["layers"][0]["problem"], Value::Null);
    says(&status["layers"][1]["problem"]["message"], "only a 2-D field");
    says(&viewer.at_hpa(&json!({ "variable": "t" }), place), "only a 2-D field");
    near(&viewer.at_hpa(&json!({ "variable": "2t" }), place), 280.0, 0.0);
}

#[test]
fn a_wind_near_the_ground_has_barbs_without_any_aloft() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([4, 3], 1.0));
    let flat = |name| single(name, "m/s", data.field(&grid, &Levels::Surface, None, &|_, _, _| 5.0));
    data.add("flat", 1, &[flat("10u"), flat("10v")]);
    let status = data.viewer("flat").show(json!({ "layers": [{ "type": "barbs", "variable": "10u" }] }));
    assert_eq!([&status["layers"][0]["problem"], &status["layers"][0]["blank"]], [&Value::Null; 2]);
}

#[test]
fn an_upright_slice_starts_inside_a_small_domain() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([5, 5], 0.01));
    let levels = pressure_levels([850, 500].into_iter());
    data.add("box", 1, &[single("w", "m/s", data.field(&grid, &levels, None, &|lon, _, _| lon))]);
    let status = data.viewer("box").show(json!({ "layers": [{ "type": "slice", "axis": "lat" }] }));
    near(&status["layers"][0]["layer"]["at"], 40.02, 0.003);
}

#[test]
fn defaults_that_come_back_in_a_scene_are_kept_but_not_chosen() {
    let data = Datasets::default();
    add_ensemble(&data, "run", &pressure_levels([850, 500, 250].into_iter()), 0.0, |time, _| {
        1.0 + time as f64
    });
    let mut viewer = data.viewer("run").0;
    let mut edit = |change: &dyn Fn(&mut Value)| {
        let mut edited = json!(viewer.viewer.resolved_scene());
        change(&mut edited);
        viewer.show(serde_json::from_value(edited).unwrap()).unwrap();
        (json!(viewer.viewer.chosen_scene()), json!(viewer.viewer.resolved_scene()))
    };
    let (chosen, opening) = edit(&|_| ());
    assert_eq!(chosen, json!(Scene::default()));
    assert!(opening["camera"]["distance_km"].is_f64() && opening["layers"][0]["value"].is_f64());

    // The field is three times as strong then, which must not move the isovalue.
    let (chosen, later) = edit(&|scene| scene["time"] = json!(TIMES[2]));
    assert_eq!(chosen, json!(Scene { time: TIMES[2].parse().ok(), ..Scene::default() }));
    assert_eq!([&later["layers"], &later["camera"]], [&opening["layers"], &opening["camera"]]);

    let layers = json!([{ "type": "slice" }, { "type": "isosurface", "variable": "speed" }]);
    edit(&|scene| scene["layers"] = layers.clone());
    let (chosen, resolved) = edit(&|scene| scene["layers"][1]["value"] = json!(4));
    assert_eq!(chosen["layers"], json!([layers[0], resolved["layers"][1]]));
    assert_eq!((&chosen["camera"], &chosen["vertical"]), (&json!({}), &json!({})));
    assert_eq!(resolved["layers"][0]["variable"], "speed");
}
