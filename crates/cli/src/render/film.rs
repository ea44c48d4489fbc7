//! A scene through all times, or from all sides, as a GIF.

use anyhow::{Result, ensure};
use skybrick_gif::Gif;
use skybrick_viewer::{Film, Scene};

use super::studio::Studio;

pub fn record(studio: &mut Studio, is_turntable: bool) -> Result<Vec<u8>> {
    let viewer = &studio.offscreen.viewer;
    let base = Scene::clone(viewer.resolved_scene());
    ensure!(!(is_turntable && base.camera.chart), "a chart cannot turn; take camera.chart out of the scene");
    let times = viewer
        .manifest()
        .filter(|_| !is_turntable)
        .map(|manifest| manifest.times.clone())
        .unwrap_or_default();
    let mut film = Film::new(&base, &times);
    let mut gif = Gif::new(studio.size.map(|side| side as u16))?;
    while let Some(scene) = film.scene() {
        studio.offscreen.show(scene)?;
        let milliseconds = film.advance(studio.offscreen.viewer.status().scans);
        gif.add(&studio.picture()?.pixels, milliseconds)?;
    }
    Ok(gif.finish()?)
}
