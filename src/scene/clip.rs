//! The part of space in which a layer shows. Levels are in hPa or m, as the scene's axis is.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clip {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<[f64; 2]>,
    /// West and east. With `lat`, a box whose sides follow the scene's plane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lon: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lat: Option<[f64; 2]>,
    /// Takes away the side that it faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plane: Option<Cut>,
    /// Takes away the quarter that it faces into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quadrant: Option<Cut>,
}

/// A point in the middle of the vertical range, and a direction from there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cut {
    pub lon: f64,
    pub lat: f64,
    /// Degrees clockwise from north.
    pub facing: f64,
    /// For a plane: degrees by which it faces above the horizon, as drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tilt: Option<f64>,
}
