//! Links, palettes, units, barbs and a skew-T's lines, which need no viewer. Scenes, palettes and `units` are JSON.

use skybrick_bricks::to_json;
use skybrick_field::{sounding, thermodynamics};
use wasm_bindgen::prelude::*;

use super::from_json;
use crate::{
    Error,
    layers::barb_glyph,
    scene::{Palette, Scene, Units},
};

/// A URL's fragment, without the `#`.
#[wasm_bindgen]
pub fn fragment_of(scene: &str) -> Result<String, Error> {
    Ok(Scene::from_json(scene)?.to_fragment())
}

#[wasm_bindgen]
pub fn scene_in_link(link: &str) -> Result<Option<String>, Error> {
    Ok(Scene::from_link(link).transpose()?.map(|scene| scene.to_json()))
}

#[wasm_bindgen]
pub fn palette_names() -> Vec<String> {
    Palette::names().map(Into::into).collect()
}

/// Its own range, and colours at shares of its length.
#[wasm_bindgen]
pub fn describe_palette(palette: &str) -> Result<String, JsError> {
    let palette: Palette = from_json(palette)?;
    Ok(to_json(&(palette.own_range(), palette.legend())))
}

/// The stops of a GR colour table.
#[wasm_bindgen]
pub fn parse_pal(text: &str) -> Result<String, JsError> {
    Ok(to_json(&Palette::from_pal(text).map_err(|cause| JsError::new(&cause))?))
}

/// The x and y of each end of a wind barb's segments, with north up and a staff of length 1.
#[wasm_bindgen]
pub fn barb(east: f64, north: f64, lat: f64) -> Vec<f32> {
    barb_glyph([east, north], lat).iter().flatten().flat_map(|end| end.as_vec2().to_array()).collect()
}

#[wasm_bindgen]
pub fn shown_unit(own: &str, units: &str) -> Result<String, JsError> {
    Ok(to_json(&from_json::<Units>(units)?.shown(own)))
}

/// Of a number on an axis: the name of its unit, how that level is shown, the level that is shown so, and its label.
#[wasm_bindgen]
pub fn altitude(axis: &str, units: &str, number: f64) -> Result<String, JsError> {
    let unit = from_json::<Units>(units)?.altitude(from_json(axis)?);
    Ok(to_json(&(unit.name(), unit.shown(number), unit.level(number), unit.label(number))))
}

/// The K at `pa` of air that has `kelvin` at 1000 hPa.
#[wasm_bindgen]
pub fn adiabat(kelvin: f64, pa: f64, is_saturated: bool) -> f64 {
    match is_saturated {
        true => sounding::moist_adiabat(kelvin, [1e5, pa]),
        false => thermodynamics::temperature(kelvin as f32, pa as f32).into(),
    }
}

/// In K.
#[wasm_bindgen]
pub fn dew_point(mixing_ratio: f32, pa: f32) -> f32 {
    thermodynamics::dew_point(thermodynamics::vapour_pressure_of_mixing_ratio(mixing_ratio, pa))
}
