//! Whatever numbers a scene holds, it is refused, or drawn, or the viewer says why nothing shows.

use glam::DVec2;
use serde_json::{Value, json};
use skybrick_viewer::{Offscreen, Scene, Settings};

use crate::{
    fields::{regional, without_holes},
    support::{Files, scene},
};

const EXTREMES: [f64; 10] = [0.0, 1e-300, 0.01, -1.0, 90.0, 1e4, 1e7, -1e7, 1e39, -1e300];

/// Its field rises from 0 at the edge to 60 in a column over 180° E, 35° N.
fn viewer() -> Offscreen {
    let column = |lon: f64, lat: f64, _| 60.0 - 0.09 * ((lon.abs() - 180.0).powi(2) + (lat - 35.0).powi(2));
    let field = [without_holes(regional(21, 16), column)];
    let files = Files::dataset(&[("eastward_wind", &field), ("northward_wind", &field)]);
    files.viewer([48.0, 36.0], Settings { prefetch: false, ..Settings::default() })
}

fn is_empty(viewer: &Offscreen) -> bool {
    let pixels = viewer.image().unwrap().pixels;
    pixels.iter().all(|pixel| *pixel == pixels[0])
}

fn pointers_to_numbers(value: &Value, at: String) -> Vec<String> {
    let inner = |(key, value): (String, &Value)| pointers_to_numbers(value, format!("{at}/{key}"));
    match value {
        Value::Object(members) => members.iter().map(|(key, it)| (key.clone(), it)).flat_map(inner).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, it)| (n.to_string(), it)).flat_map(inner).collect()
        }
        _ => Vec::from_iter(value.is_number().then_some(at)),
    }
}

#[test]
fn no_number_panics_or_leaves_a_silent_blank() {
    let camera =
        json!({ "lon": 180, "lat": 35, "level": 400, "distance_km": 9000, "heading": 20, "pitch": 40 });
    let cut = json!({ "lon": 180, "lat": 30, "facing": 180, "tilt": 10 });
    let clip = json!({ "level": [900, 200], "lon": [170, 190], "lat": [25, 45], "plane": cut });
    let scenes = [
        json!({ "camera": camera, "vertical": { "range": [1000, 100], "exaggeration": 100 }, "terrain": true,
            "layers": [{ "type": "volume", "opacity": [[10, 0.1], [50, 0.9]], "range": [0, 60], "filter": [5, 70] }] }),
        json!({ "layers": [{ "value": 50, "normals": { "to": 55 }, "clip": clip }] }),
        json!({ "layers": [{ "type": "slice", "at": 500, "interval": 5, "palette": [[0, "#000"], [60, "#f00"]] }] }),
        json!({ "path": [[165, 25], [195, 45]], "vertical": { "axis": "height", "range": [0, 9000] },
            "layers": [{ "type": "contours", "axis": "path", "interval": 10 }] }),
        // These stand before the map's front edge.
        json!({ "layers": [{ "type": "barbs", "axis": "lat", "at": 21 }] }),
        json!({ "sounding": { "lon": 180, "lat": 35 }, "camera": { "distance_km": 2000 }, "layers": [{ "type": "barbs" }] }),
    ];
    let (mut viewer, mut silent) = (viewer(), Vec::new());
    for mut plain in scenes {
        plain["map"] = false.into();
        viewer.show(scene(plain.clone())).unwrap();
        assert!(!is_empty(&viewer) && viewer.viewer.status().layers[0].blank.is_none(), "{plain}");
        for pointer in pointers_to_numbers(&plain, String::new()) {
            for number in EXTREMES {
                let mut changed = plain.clone();
                *changed.pointer_mut(&pointer).unwrap() = number.into();
                let Ok(changed) = Scene::from_json(&changed.to_string()) else { continue };
                let case = format!("{pointer} = {number:e}");
                if let Err(error) = viewer.show(changed) {
                    assert_eq!(error.code(), "bad_scene", "{case}: {error}");
                    continue;
                }
                let completed = viewer.viewer.resolved_scene();
                assert_eq!(Scene::from_link(&completed.to_fragment()), Some(Ok(completed.clone())), "{case}");
                assert!(
                    viewer.viewer.snapshot().handles.iter().all(|it| DVec2::from(it.at).is_finite()),
                    "{case}"
                );
                if let Some(section) = viewer.viewer.section() {
                    assert!(section.chart(DVec2::splat(40.0)).levels.len() <= 20, "{case}");
                    assert_eq!(section.fill([8, 8], 1.0).len(), 64);
                }
                let status = &viewer.viewer.status().layers[0];
                if is_empty(&viewer) && status.blank.is_none() && status.problem.is_none() {
                    silent.push(case);
                }
            }
        }
    }
    assert_eq!(silent, [""; 0]);
}

#[test]
fn a_layer_that_shows_nothing_says_why() {
    let beyond = json!({ "lon": 180, "lat": -20, "facing": 0 });
    let mut viewer = viewer();
    for (layer, cause) in [
        (json!({ "value": 61 }), "none of the values"),
        (json!({ "type": "slice", "filter": [-9, 0] }), "none of the values"),
        (json!({ "type": "contours", "values": [61] }), "none of the values"),
        (json!({ "type": "slice", "at": 50 }), "outside the vertical range"),
        (json!({ "type": "barbs", "at": -5 }), "outside the vertical range"),
        (json!({ "type": "slice", "axis": "lat", "at": -30 }), "no data"),
        (json!({ "type": "contours", "axis": "lon", "at": 0 }), "no data"),
        (json!({ "value": 50, "clip": { "level": [20, 10] } }), "clip"),
        (json!({ "value": 50, "clip": { "plane": beyond } }), "clip"),
        (json!({ "type": "barbs", "axis": "lat", "clip": { "level": [20, 10] } }), "clip"),
        (
            json!({ "type": "slice", "where": { "variable": "northward_wind", "range": [70, 80] } }),
            "condition",
        ),
    ] {
        viewer.show(scene(json!({ "layers": [layer] }))).unwrap();
        let blank = viewer.viewer.status().layers[0].blank;
        assert!(is_empty(&viewer) && blank.is_some_and(|blank| blank.contains(cause)), "{layer}: {blank:?}");
    }
}
