//! Times each case on the globe, in frames of the same case on the plane.

use std::path::Path;

use skybrick_viewer::{Device, MapProjection, Scene, Settings};

use crate::{
    Result,
    case::Case,
    report,
    timing::{SIZE, frame, open, take_turns, turned},
};

/// An overview is as much nearer than its first view on both, and a close-up has one camera on both.
pub fn measure(device: &Device, folder: &Path, cases: &[Case], frames: usize) -> Result<()> {
    let settings = Settings { prefetch: false, ..Settings::default() };
    let mut viewers = [(); 2].map(|()| open(device, folder, SIZE, settings));
    for case in cases {
        let mut on_globe = Scene { projection: Some(MapProjection::Globe), ..case.scene.clone() };
        if let Some(nearness) = case.nearness {
            (on_globe.camera, on_globe.vertical.exaggeration) = Default::default();
            viewers[0].show(on_globe)?;
            on_globe = viewers[0].viewer.resolved_scene().clone();
            on_globe.camera.distance_km = on_globe.camera.distance_km.map(|km| km * nearness);
        }
        viewers[0].show(on_globe)?;
        viewers[1].show(case.scene.clone())?;
        let scenes = viewers.each_ref().map(|it| it.viewer.resolved_scene().clone());
        let [bent, flat] =
            take_turns(frames, |way, heading| frame(&mut viewers[way], &turned(&scenes[way], heading)))?;
        report("globe_frames", &case.name, bent / flat);
    }
    Ok(())
}
