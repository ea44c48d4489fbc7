//! Times each kind of layer and tool on one dataset, in frames of a plain isosurface.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Value, json};
use skybrick_viewer::{Device, Question, Scene, Settings};

use crate::{
    Result,
    case::Case,
    report,
    timing::{SIZE, frame, milliseconds, open, take_turns, turned},
};

/// Each as members of the scene. `surface` and `volume` are plain layers, and `at` is mid-domain.
fn features(
    surface: &Value,
    volume: &Value,
    [lon, lat]: [f64; 2],
    folder: &Path,
) -> Vec<(&'static str, Value)> {
    let one = |layer: &Value, members: Value| json!({ "layers": [merged(layer, &members)] });
    let (variable, value) = (&surface["variable"], &surface["value"]);
    let flat = |kind: &str, axis: &str| json!({ "type": kind, "variable": variable, "axis": axis });
    let path = json!([[lon - 1.0, lat - 1.5], [lon + 1.0, lat + 1.5]]);
    let with_map = |members: Value| merged(&json!({ "map": true, "layers": [surface] }), &members);
    vec![
        ("color_by", one(surface, json!({ "color_by": variable }))),
        ("where", one(volume, json!({ "where": { "variable": variable, "range": [value, 1e20] } }))),
        (
            "quadrant",
            one(volume, json!({ "clip": { "quadrant": { "lon": lon, "lat": lat, "facing": 135 } } })),
        ),
        ("volume", one(volume, json!({}))),
        ("banded", one(volume, json!({ "palette": "nws_reflectivity" }))),
        ("two_volumes", json!({ "layers": [volume, merged(volume, &json!({ "palette": "reds" }))] })),
        ("lit", one(volume, json!({ "lit": true }))),
        ("occlusion", one(surface, json!({ "lit": true }))),
        ("normals", one(surface, json!({ "opacity": 0.3, "normals": {} }))),
        ("shadows", with_map(json!({}))),
        ("terrain", with_map(json!({ "terrain": true }))),
        ("polar_map", json!({ "projection": "north_polar", "camera": {} })),
        (
            "chart",
            with_map(
                json!({ "camera": { "chart": true }, "layers": [flat("slice", "level"), flat("contours", "level")] }),
            ),
        ),
        ("slice", one(&flat("slice", "level"), json!({}))),
        (
            "translucent_slice",
            json!({ "layers": [volume, merged(&flat("slice", "level"), &json!({ "opacity": 0.5 }))] }),
        ),
        (
            "probability_slice",
            one(&flat("slice", "level"), json!({ "statistic": "above", "threshold": value })),
        ),
        ("contours", one(&flat("contours", "level"), json!({}))),
        ("barbs", one(&flat("barbs", "level"), json!({}))),
        ("streamlines", one(&flat("streamlines", "level"), json!({}))),
        ("trajectories", json!({ "layers": [{ "type": "trajectories", "seeds": { "count": 2000 } }] })),
        ("formula", one(&flat("slice", "level"), json!({ "variable": "frontogenesis" }))),
        ("section", json!({ "path": path, "layers": [flat("slice", "path"), flat("contours", "path")] })),
        ("probability", one(surface, json!({ "statistic": "above", "threshold": value, "value": 50 }))),
        (
            "difference",
            merged(
                &one(&flat("slice", "level"), json!({ "minus": "same" })),
                &json!({ "datasets": { "same": folder } }),
            ),
        ),
    ]
}

fn merged(object: &Value, members: &Value) -> Value {
    Value::Object(
        object
            .as_object()
            .into_iter()
            .chain(members.as_object())
            .flatten()
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect(),
    )
}

/// `plain` are a dataset's cases of an isosurface and of a volume.
pub fn measure(device: &Device, folder: &Path, plain: [&Case; 2], frames: usize) -> Result<()> {
    let settings = Settings { prefetch: false, ..Settings::default() };
    let [mut viewer, mut baseline] = [(); 2].map(|()| open(device, folder, SIZE, settings));
    let [surface, volume] = plain.map(|case| serde_json::to_value(&case.scene).unwrap_or_default());
    let (base, name) = (&plain[0].scene, folder.file_name().unwrap_or_default().to_string_lossy());
    let at = [base.camera.lon, base.camera.lat].map(Option::unwrap_or_default);
    baseline.show(base.clone())?;
    let (mut plain_ms, mut in_frames) = (0.0, BTreeMap::new());
    for (feature, members) in features(&surface["layers"][0], &volume["layers"][0], at, folder) {
        let (scene, case) =
            (Scene::from_json(&merged(&surface, &members).to_string())?, format!("{name} {feature}"));
        viewer.show(base.clone())?;
        let first = milliseconds(|| Ok(viewer.show(scene)?))?;
        // The dataset has no winds, or is no ensemble.
        if viewer.viewer.status().layers.iter().any(|layer| layer.problem.is_some()) {
            continue;
        }
        let scene = viewer.viewer.resolved_scene().clone();
        let [own, usual] = take_turns(frames, |way, heading| match way {
            0 => frame(&mut viewer, &turned(&scene, heading)),
            _ => frame(&mut baseline, &turned(base, heading)),
        })?;
        report("feature_frames", &case, own / usual);
        report("feature_first_frames", &case, first / usual);
        plain_ms = usual;
        in_frames.insert(feature, own / usual);
    }
    for (measure, feature) in [("two_volumes_frames", "two_volumes"), ("lit_volume_frames", "lit")] {
        report(measure, &name, in_frames[feature] / in_frames["volume"]);
    }
    let has_air = baseline.viewer.manifest().is_some_and(|it| it.variable("dew_point").is_ok());
    let sounding = has_air.then_some(("sounding", Question::Sounding(at)));
    for (feature, question) in
        [("profile", Question::Profile(at)), ("maximum", Question::Maximum)].into_iter().chain(sounding)
    {
        let answered = milliseconds(|| Ok(baseline.ask(base.layers()[0].clone(), question).map(drop)?))?;
        report("feature_first_frames", &format!("{name} {feature}"), answered / plain_ms);
    }
    Ok(())
}
