//! What the element needs as a guest on a page: links, new data and the host's lines.

use wasm_bindgen::prelude::*;

use super::{Core, manifest_json};
use crate::{
    Error,
    engine::Command,
    error::Wait,
    scene::{Color, Scene},
    world::map::Overlays,
};

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = manifestUrls)]
    pub fn manifest_urls(&mut self) -> Vec<String> {
        self.viewer.manifest_urls()
    }

    pub fn renew(&mut self, url: &str, bytes: &[u8]) -> bool {
        self.viewer.renew(url, bytes)
    }

    /// Of any dataset, which this opens. It is `null` until it has come.
    #[wasm_bindgen(js_name = manifestOf)]
    pub fn manifest_of(&mut self, url: &str) -> Result<String, Error> {
        let cache = self.viewer.cache();
        let dataset = cache.open(url);
        match cache.manifest(dataset) {
            Err(Wait::Failed(error)) => Err(error),
            manifest => Ok(manifest_json(manifest.ok())),
        }
    }

    /// `points` has longitudes and latitudes in turn: the borders, and then each drawing. `styles` has
    /// three numbers for each drawing: its number of points, its colour or -1, and its width.
    #[wasm_bindgen(js_name = setOverlays)]
    pub fn set_overlays(&mut self, border_points: Option<usize>, points: &[f32], styles: &[f64]) {
        let mut points = points.as_chunks().0.iter().copied();
        let mut take = |count| points.by_ref().take(count).collect();
        let borders = border_points.map(&mut take);
        let drawings = styles.as_chunks().0.iter().map(|&[count, rgb, width]| {
            (take(count as usize), (rgb >= 0.0).then(|| Color::hex(rgb as u32)), width as f32)
        });
        self.viewer.send(Command::SetOverlays(Overlays { borders, drawings: drawings.collect() }));
    }
}

/// A scene's JSON as a URL's fragment, without the `#`.
#[wasm_bindgen(js_name = fragmentOf)]
pub fn fragment_of(json: &str) -> Result<String, Error> {
    Ok(Scene::from_json(json)?.to_fragment())
}

/// The JSON of the scene in a link, if it holds one.
#[wasm_bindgen(js_name = sceneInLink)]
pub fn scene_in_link(link: &str) -> Result<Option<String>, Error> {
    Ok(Scene::from_link(link).transpose()?.map(|scene| scene.to_json()))
}
