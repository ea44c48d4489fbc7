//! What the page needs to move marks, and to draw the section flat.

use glam::DVec2;
use wasm_bindgen::prelude::*;

use super::{Core, to_json};
use crate::layers::barb_glyph;

#[wasm_bindgen]
impl Core {
    /// The x and y of each end of a wind barb's segments, with north up and a staff of length 1.
    pub fn barb(&self, east: f64, north: f64, lat: f64) -> Vec<f32> {
        barb_glyph([east, north], lat).iter().flatten().flat_map(|end| end.as_vec2().to_array()).collect()
    }

    #[wasm_bindgen(js_name = placeAt)]
    pub fn place_at(&self, x: f64, y: f64) -> Option<Vec<f64>> {
        self.viewer.place_at([x, y]).map(Vec::from)
    }

    #[wasm_bindgen(js_name = levelAt)]
    pub fn level_at(&self, x: f64, y: f64) -> Option<f64> {
        self.viewer.level_at([x, y])
    }

    #[wasm_bindgen(js_name = sectionChart)]
    pub fn section_chart(&self, width: f64, height: f64) -> String {
        self.viewer
            .section()
            .map_or("null".into(), |section| to_json(&section.chart(DVec2::new(width, height))))
    }

    #[wasm_bindgen(js_name = sectionFill)]
    pub fn section_fill(&self, width: usize, height: usize, scale: f64) -> Option<Vec<u8>> {
        Some(self.viewer.section()?.fill([width, height], scale).into_flattened())
    }

    #[wasm_bindgen(js_name = sectionPlace)]
    pub fn section_place(&self, x: f64, y: f64) -> String {
        let shares = DVec2::new(x, y);
        to_json(&self.viewer.section().map(|section| (section.place(shares), section.gap(shares))))
    }
}
