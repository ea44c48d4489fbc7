//! Palettes, for legends and menus.

use wasm_bindgen::prelude::*;

use super::{from_json, to_json};
use crate::scene::Palette;

/// The built-in ones, with spaces between.
#[wasm_bindgen(js_name = paletteNames)]
pub fn palette_names() -> String {
    Palette::names().collect::<Vec<_>>().join(" ")
}

/// Its own range, and colours at shares of its length.
#[wasm_bindgen(js_name = describePalette)]
pub fn describe_palette(palette: &str) -> Result<String, JsError> {
    let palette: Palette = from_json(palette)?;
    Ok(format!("[{},{}]", to_json(&palette.own_range()), to_json(&palette.legend())))
}

/// The stops of a GR colour table.
#[wasm_bindgen(js_name = parsePal)]
pub fn parse_pal(text: &str) -> Result<String, JsError> {
    Ok(to_json(&Palette::from_pal(text).map_err(|cause| JsError::new(&cause))?))
}
