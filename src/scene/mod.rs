//! The one value that decides the picture. Controls, links and hosts only read and write it.
//!
//! What is `None` has been left out; `defaults` fills it in once the data that it depends on is there.

mod color;
pub mod defaults;
mod link;

use std::collections::BTreeMap;

pub use color::{Color, Palette};
use serde::{Deserialize, Serialize};
use skybrick_field::{Time, VerticalAxis};

use crate::{Error, Transfer};

pub const MAX_LAYERS: usize = 8;
pub const POSITIVE_PRESSURES: &str = "the pressures in vertical.range must be above 0";
const VERSION: u32 = 1;
const MAX_JSON_BYTES: usize = 1 << 16;
const MAX_CURVE_POINTS: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    pub version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// Counts the dataset's members from 0.
    pub member: usize,
    pub vertical: Vertical,
    pub camera: Camera,
    /// Whether the map, with its axis, is drawn.
    pub map: bool,
    pub shadows: bool,
    /// URLs by the ids that layers name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub datasets: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<Layer>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vertical {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis: Option<VerticalAxis>,
    /// Bottom and top, in hPa or m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exaggeration: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lon: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lat: Option<f64>,
    /// The hPa or m looked at; without it, the middle of the vertical range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance_km: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pitch: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LayerKind {
    #[default]
    Isosurface,
    Volume,
    Slice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SliceAxis {
    Level,
    Lon,
    Lat,
}

/// One number for an isosurface; for a volume, `[value, opacity of 1 km of air]` points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "opacity must be a number, or a list of [value, opacity] pairs")]
pub enum Opacity {
    Even(f64),
    Curve(Vec<[f64; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clip {
    /// The hPa or m between which the layer shows.
    pub level: [f64; 2],
}

/// A layer ignores the members that belong to other kinds, so that a change of kind loses nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    #[serde(rename = "type")]
    pub kind: LayerKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dataset: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip: Option<Clip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opacity: Option<Opacity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub palette: Option<Palette>,
    /// The values at the palette's ends. Without it, they follow a volume's curve or a slice's data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis: Option<SliceAxis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<f64>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: VERSION,
            time: None,
            member: 0,
            vertical: Vertical::default(),
            camera: Camera::default(),
            map: true,
            shadows: true,
            datasets: BTreeMap::new(),
            layers: None,
        }
    }
}

impl Layer {
    /// Of a completed volume or slice whose palette spans `range`.
    pub fn transfer(&self, range: [f64; 2]) -> Option<Transfer> {
        let curve = match (self.kind, &self.opacity) {
            (LayerKind::Volume, Some(Opacity::Curve(curve))) => curve.clone(),
            // A slice uses only the colour, so any opacity will do.
            (LayerKind::Slice, _) => vec![[range[0], 0.5]],
            _ => return None,
        };
        Some(Transfer { palette: self.palette?, range, curve })
    }
}

fn require(holds: bool, rule: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| rule.into())
}

fn within(number: Option<f64>, low: f64, high: f64) -> bool {
    number.is_none_or(|number| (low..=high).contains(&number))
}

impl Scene {
    pub fn from_json(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }
        let parse = || {
            require(json.len() <= MAX_JSON_BYTES, "it is longer than 64 KB")?;
            let json = json.trim_start_matches('\u{feff}');
            let header: Header =
                serde_json::from_slice(json.as_bytes()).map_err(|cause| cause.to_string())?;
            let known = header.version.is_none_or(|version| version <= VERSION);
            require(known, "its version is newer than this Skybrick reads; upgrade Skybrick")?;
            let scene: Self = serde_json::from_slice(json.as_bytes()).map_err(|cause| cause.to_string())?;
            scene.check().map(|()| scene)
        };
        parse().map_err(Error::Scene)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a scene has only string keys")
    }

    pub fn layers(&self) -> &[Layer] {
        self.layers.as_deref().unwrap_or_default()
    }

    fn check(&self) -> Result<(), String> {
        let Camera { lon, lat, distance_km, pitch, .. } = self.camera;
        require(
            within(lon, -720.0, 720.0) && within(lat, -90.0, 90.0),
            "camera.lon or camera.lat is out of range",
        )?;
        require(within(distance_km, 0.01, 1e6), "camera.distance_km must be from 0.01 to 1,000,000")?;
        require(within(pitch, 0.0, 90.0), "camera.pitch must be from 0 to 90")?;
        require(
            within(self.vertical.exaggeration, 0.1, 1e4),
            "vertical.exaggeration must be from 0.1 to 10,000",
        )?;
        require(self.vertical.range.is_none_or(|[a, b]| a != b), "vertical.range needs two different ends")?;
        let is_on_pressure = self.vertical.axis == Some(VerticalAxis::Pressure);
        require(
            !is_on_pressure || self.vertical.range.is_none_or(|[a, b]| a.min(b) > 0.0),
            POSITIVE_PRESSURES,
        )?;
        require(self.layers().len() <= MAX_LAYERS, "it has more than 8 layers")?;
        for (index, layer) in self.layers().iter().enumerate() {
            self.check_layer(layer).map_err(|rule| format!("in layer {index}, {rule}"))?;
        }
        Ok(())
    }

    fn check_layer(&self, layer: &Layer) -> Result<(), String> {
        require(
            layer.dataset.as_ref().is_none_or(|id| self.datasets.contains_key(id)),
            "dataset names no entry of datasets",
        )?;
        require(layer.range.is_none_or(|[low, high]| low < high), "range must ascend")?;
        require(
            layer.axis != Some(SliceAxis::Lat) || within(layer.at, -90.0, 90.0),
            "at must be a latitude",
        )?;
        let is_opacity = |opacity: f64| (0.0..=1.0).contains(&opacity);
        match &layer.opacity {
            None => Ok(()),
            Some(Opacity::Even(opacity)) => require(is_opacity(*opacity), "opacity must be from 0 to 1"),
            Some(Opacity::Curve(points)) => {
                require(layer.kind == LayerKind::Volume, "only a volume's opacity is a list")?;
                require((1..=MAX_CURVE_POINTS).contains(&points.len()), "opacity needs 1 to 64 points")?;
                require(points.is_sorted_by(|a, b| a[0] <= b[0]), "the values in opacity must ascend")?;
                require(points.iter().all(|point| is_opacity(point[1])), "each opacity must be from 0 to 1")
            }
        }
    }
}
