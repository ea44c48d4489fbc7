//! Where trajectories start, and how an aircraft goes along the path.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use skybrick_field::Time;

use super::KNOT;

/// Its `points`, or else a box. Levels are the hPa or m of the scene's axis.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seeds {
    /// Each a longitude, a latitude and a level.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<[f64; 3]>,
    /// From west to east.
    pub lon: Option<[f64; 2]>,
    pub lat: Option<[f64; 2]>,
    pub level: Option<[f64; 2]>,
    pub count: Option<usize>,
    /// The box's seeds move up or down onto it, where it passes over them.
    pub on: Option<Isovalue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Isovalue {
    pub variable: String,
    pub value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flight {
    pub departure: Time,
    /// Over the ground.
    pub speed_kt: f64,
    pub flight_level: f64,
}

impl Flight {
    pub fn km_a_second(self) -> f64 {
        self.speed_kt * KNOT / 1000.0
    }
}
