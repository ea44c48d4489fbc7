//! Times a radar's sweeps, and what is derived from it when it is shown.

use std::path::Path;

use serde_json::{Value, json};
use skybrick_viewer::{Device, Layer, Offscreen, Question, Scene, Settings};

use crate::{
    Result, report,
    timing::{SIZE, frame, median, milliseconds, open, take_turns, turned},
};

fn on_sweep(variable: &str, at: f64) -> Value {
    json!({ "type": "slice", "variable": variable, "axis": "sweep", "at": at })
}

/// Each round has another sweep, motion or melting level, so that nothing is remembered.
fn changes(round: f64) -> [(&'static str, Value); 3] {
    let storm = json!({ "lon": 0, "lat": 0, "motion": [10.0 + round, 5] });
    [
        ("sweep", json!({ "layers": [on_sweep("reflectivity", 0.5 + round)] })),
        ("storm_relative", json!({ "storm": storm, "layers": [on_sweep("storm_relative_velocity", 0.5)] })),
        (
            "hail_size",
            json!({ "isotherms": [3000.0 + round, 6000], "layers": [{ "type": "slice", "variable": "hail_size" }] }),
        ),
    ]
}

fn scene(mut members: Value) -> Result<Scene> {
    members["map"] = json!(false);
    Ok(Scene::from_json(&members.to_string())?)
}

/// The ms from a change to its picture, less those of a frame.
fn time_change(viewer: &mut Offscreen, scene: Scene) -> Result<f64> {
    let whole = milliseconds(|| Ok(viewer.show(scene)?))?;
    let scene = viewer.viewer.resolved_scene().clone();
    Ok(whole - milliseconds(|| frame(viewer, &scene))?)
}

/// It does nothing for a dataset without velocities.
pub fn measure(device: &Device, folder: &Path, frames: usize) -> Result<()> {
    let settings = Settings { prefetch: false, ..Settings::default() };
    let [mut viewer, mut baseline] = [(); 2].map(|()| open(device, folder, SIZE, settings));
    viewer.show(scene(json!({ "layers": [] }))?)?;
    if viewer.viewer.manifest().is_none_or(|it| it.variable("dealiased_velocity").is_err()) {
        return Ok(());
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    for (n, (change, _)) in changes(0.0).into_iter().enumerate() {
        let time = |round| time_change(&mut viewer, scene(changes(round as f64)[n].1.clone())?);
        // The first round fetches the ingredients, and compiles the shaders.
        let mut times = (0..=frames).map(time).collect::<Result<Vec<_>>>()?;
        report("radar_change_ms", &format!("{name} {change}"), median(times.split_off(1)));
    }
    let listed = milliseconds(|| Ok(viewer.ask(Layer::default(), Question::Cells).map(drop)?))?;
    report("radar_change_ms", &format!("{name} cells"), listed);

    let volume = |viewer: &mut Offscreen, variable: &str| -> Result<Scene> {
        viewer
            .show(scene(json!({ "layers": [{ "type": "volume", "variable": variable, "lit": false }] }))?)?;
        Ok(viewer.viewer.resolved_scene().clone())
    };
    let echoes = volume(&mut baseline, "reflectivity")?;
    for moment in ["radial_velocity", "dealiased_velocity", "spectrum_width", "azimuthal_shear"] {
        let scene = volume(&mut viewer, moment)?;
        let [own, usual] = take_turns(frames, |way, heading| match way {
            0 => frame(&mut viewer, &turned(&scene, heading)),
            _ => frame(&mut baseline, &turned(&echoes, heading)),
        })?;
        report("moment_frames", &format!("{name} {moment}"), own / usual);
    }
    Ok(())
}
