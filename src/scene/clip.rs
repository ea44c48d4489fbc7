//! The part of space in which a layer shows. Levels are in hPa or m, as the scene's axis is.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clip {
    pub level: Option<[f64; 2]>,
    /// West and east. With `lat`, a box whose sides follow the scene's plane.
    pub lon: Option<[f64; 2]>,
    pub lat: Option<[f64; 2]>,
    /// Takes away the side that it faces.
    pub plane: Option<Cut>,
    /// Takes away the quarter that it faces into.
    pub quadrant: Option<Cut>,
}

/// A point in the middle of the vertical range, and a direction from there.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cut {
    pub lon: f64,
    pub lat: f64,
    /// Degrees clockwise from north.
    pub facing: f64,
    /// For a plane: degrees by which it faces above the horizon, as drawn.
    pub tilt: Option<f64>,
}
