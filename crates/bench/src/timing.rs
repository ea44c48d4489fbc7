//! What all measurements share: a viewer of a folder, and ways to time it.

use std::{fs, path::Path, time::Instant};

use skybrick_viewer::{Command, Device, GpuUse, Offscreen, Scene, Screen, Settings, Theme};

use crate::Result;

pub const SIZE: [f64; 2] = [960.0, 600.0];
pub const FULL_HD: [f64; 2] = [1920.0, 1080.0];

pub fn open(device: &Device, folder: &Path, size: [f64; 2], settings: Settings) -> Offscreen {
    let screen = Screen::plain(size, Theme::Light);
    Offscreen::new(device.clone(), &folder.to_string_lossy(), screen, settings, |request| {
        fs::read(&request.url)
    })
}

pub fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

pub fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

/// Draws one frame of a scene whose data are at hand, and waits for the GPU.
pub fn frame(viewer: &mut Offscreen, scene: &Scene) -> Result<()> {
    viewer.viewer.send(Command::SetScene(scene.clone().into()));
    viewer.viewer.update(GpuUse::Free);
    viewer.redraw();
    Ok(viewer.viewer.device().check()?)
}

/// The median time of a frame for each of `N` ways to draw, which take turns while the camera turns.
/// `draw` gets the way and the heading. The first frame compiles the shaders, and is not counted.
pub fn take_turns<const N: usize>(
    frames: usize,
    mut draw: impl FnMut(usize, f64) -> Result<()>,
) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for frame in 0..=frames {
        for (way, times) in times.iter_mut().enumerate() {
            times.push(milliseconds(|| draw(way, 2.0 * frame as f64 - frames as f64))?);
        }
    }
    Ok(times.map(|mut times| median(times.split_off(1))))
}

pub fn turned(scene: &Scene, heading: f64) -> Scene {
    let mut turned = scene.clone();
    turned.camera.heading = Some(heading);
    turned
}
