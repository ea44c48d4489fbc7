//! The frames of a loop or a turntable, for the page's recorder.

use skybrick_field::Time;
use wasm_bindgen::prelude::*;

use super::from_json;
use crate::scene::{self, Scene};

#[wasm_bindgen]
pub struct Film(scene::Film);

#[wasm_bindgen]
impl Film {
    /// Both are JSON. Without times, it turns.
    #[wasm_bindgen(constructor)]
    pub fn new(scene: &str, times: &str) -> Result<Self, JsValue> {
        Ok(Self(scene::Film::new(&Scene::from_json(scene)?, &from_json::<Vec<Time>>(times)?)))
    }

    pub fn progress(&self) -> f64 {
        self.0.progress()
    }

    pub fn scene(&self) -> Option<String> {
        self.0.scene().map(|scene| scene.to_json())
    }

    pub fn advance(&mut self, scans: usize) -> u16 {
        self.0.advance(scans)
    }
}
