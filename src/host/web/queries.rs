//! Questions about the data and the picture.

use js_sys::Promise;
use serde::Deserialize;
use skybrick_field::{Altitude, Place, VerticalAxis};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use super::{Core, from_json, to_json};
use crate::{
    Error,
    engine::Question,
    scene::{Layer, ShownAltitude, Units},
};

#[wasm_bindgen]
impl Core {
    pub fn describe(&mut self, layer: &str) -> Result<String, Error> {
        Ok(to_json(&self.viewer.describe(&layer_from(layer)?)))
    }

    pub fn histogram(&mut self, layer: &str) -> Result<String, Error> {
        Ok(to_json(&self.viewer.histogram(&layer_from(layer)?)))
    }

    /// Resolves to JSON.
    pub fn pick(&mut self, x: f64, y: f64) -> Promise {
        let pick = self.viewer.pick([x, y]);
        future_to_promise(async { Ok(to_json(&pick.await).into()) })
    }

    /// Resolves to JSON. `web/queries.js` has the questions.
    pub fn ask(&mut self, question: &str, layer: &str, place: &str) -> Result<Promise, Error> {
        let place = || place_from(place);
        let question = match question {
            "maximum" => Question::Maximum,
            "minimum" => Question::Minimum,
            "color_value" => Question::ColorValue(place()?),
            "storm" => Question::Storm(place()?),
            "profile" => Question::Profile(place().map(|place| [place.lon, place.lat])?),
            _ => Question::Value(place()?),
        };
        let answer = self.viewer.ask(layer_from(layer)?, question);
        Ok(future_to_promise(async { Ok(to_json(&answer.await?).into()) }))
    }

    #[wasm_bindgen(js_name = pixelOf)]
    pub fn pixel_of(&self, place: &str) -> Result<String, Error> {
        Ok(to_json(&self.viewer.pixel_of(place_from(place)?)))
    }

    #[wasm_bindgen(js_name = newestScan)]
    pub fn newest_scan(&mut self) -> Option<String> {
        self.viewer.newest_scan().map(|time| time.to_string())
    }
}

/// A hit is a place too, so other members are let by.
fn place_from(json: &str) -> Result<Place, Error> {
    #[derive(Deserialize)]
    struct Members {
        lon: f64,
        lat: f64,
        pressure_hpa: Option<f64>,
        height_m: Option<f64>,
    }
    let read = || {
        let Members { lon, lat, pressure_hpa, height_m } =
            skybrick_bricks::from_json(json.as_bytes()).ok()?;
        let altitude = pressure_hpa.map(Altitude::PressureHpa).or(height_m.map(Altitude::HeightM))?;
        Some(Place { lon, lat, altitude })
    };
    read().ok_or_else(|| Error::Place("it needs lon, lat, and one of pressure_hpa and height_m".into()))
}

fn layer_from(json: &str) -> Result<Layer, Error> {
    skybrick_bricks::from_json(json.as_bytes()).map_err(Error::Scene)
}

/// The JSON of a `ShownUnit`. `units` is the JSON of the scene's.
#[wasm_bindgen(js_name = shownUnit)]
pub fn shown_unit(own: &str, units: &str) -> Result<String, JsError> {
    Ok(to_json(&from_json::<Units>(units)?.shown(own, false)))
}

fn altitude(axis: &str, units: &str) -> Result<ShownAltitude, JsError> {
    let axis = if axis == "height" { VerticalAxis::Height } else { VerticalAxis::Pressure };
    Ok(from_json::<Units>(units)?.altitude(axis))
}

#[wasm_bindgen(js_name = altitudeUnit)]
pub fn altitude_unit(axis: &str, units: &str) -> Result<String, JsError> {
    Ok(altitude(axis, units)?.name().into())
}

#[wasm_bindgen(js_name = levelToShown)]
pub fn level_to_shown(axis: &str, units: &str, level: f64) -> Result<f64, JsError> {
    Ok(altitude(axis, units)?.shown(level))
}

#[wasm_bindgen(js_name = levelFromShown)]
pub fn level_from_shown(axis: &str, units: &str, shown: f64) -> Result<f64, JsError> {
    Ok(altitude(axis, units)?.level(shown))
}

#[wasm_bindgen(js_name = levelLabel)]
pub fn level_label(axis: &str, units: &str, level: f64) -> Result<String, JsError> {
    Ok(altitude(axis, units)?.label(level))
}
