//! What only a real GPU is held to: frames of 1920 × 1080 with the map, and playing every time.

use std::path::Path;

use skybrick_viewer::{Command, Device, Quality, Scene, Settings};

use crate::{
    Result,
    case::Case,
    report,
    timing::{FULL_HD, frame, median, milliseconds, open, take_turns, turned},
};

pub fn measure(device: &Device, folder: &Path, cases: &[&Case], frames: usize) -> Result<()> {
    let viewer = || open(device, folder, FULL_HD, Settings::default());
    let mut still = viewer();
    for case in cases {
        for (method, scene) in [("", Some(case.scene.clone())), (" as slices", case.as_slices())] {
            let Some(scene) = scene.map(|scene| Scene { map: true, ..scene }) else { continue };
            still.show(scene.clone())?;
            let [moving, at_rest] = take_turns(frames, |way, heading| {
                still.viewer.send(Command::SetQuality([Quality::Dragged(1.0), Quality::Exact][way]));
                frame(&mut still, &turned(&scene, heading))
            })?;
            report("full_hd_moving_ms", &format!("{}{method}", case.name), moving);
            report("full_hd_ms", &format!("{}{method}", case.name), at_rest);
        }
    }

    // Every brick is read and decoded on this one thread, between the steps.
    let times = still.viewer.manifest().map(|manifest| manifest.times.clone()).unwrap_or_default();
    for case in cases.iter().filter(|case| times.len() > 1 && case.name.contains("volume sparse")) {
        let (mut playing, mut most_bytes) = (viewer(), 0);
        let mut show = |&time| {
            let step = milliseconds(|| {
                Ok(playing.show(Scene { time: Some(time), map: true, ..case.scene.clone() })?)
            });
            let ahead = milliseconds(|| {
                playing.rest();
                Ok(())
            });
            most_bytes = most_bytes.max(playing.viewer.status().gpu_bytes);
            Ok([step?, ahead?])
        };
        let steps: Vec<[f64; 2]> = times.iter().map(&mut show).collect::<Result<_>>()?;
        report("loop_seconds", &case.name, steps.as_flattened().iter().sum::<f64>() / 1e3);
        report("loop_step_ms", &case.name, median(steps.iter().map(|[step, _]| *step).collect()));
        report("loop_gpu_mb", &case.name, most_bytes as f64 / f64::from(1 << 20));
    }
    Ok(())
}
