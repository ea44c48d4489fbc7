//! What a forecaster draws and writes into a scene.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    #[default]
    Text,
    Arrow,
    Line,
    Outline,
    ColdFront,
    WarmFront,
    OccludedFront,
    StationaryFront,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Note {
    #[serde(rename = "type", default)]
    pub kind: NoteKind,
    /// Each has a longitude and a latitude, and off the map also the hPa or m of the vertical axis.
    pub points: Vec<Vec<f64>>,
    /// It stands at the first point.
    pub text: Option<String>,
    pub color: Option<Color>,
}
