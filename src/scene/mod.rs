//! The one value that decides the picture. Controls, links and hosts only read and write it.
//!
//! What is `None` has been left out. A [`ResolvedScene`] has the default in its place.

mod clip;
mod color;
mod film;
mod flow;
mod layer;
mod limits;
mod link;
mod note;
mod palette;
mod projection;
mod quantities;
mod resolved;
pub mod round;
mod statistic;
mod storm;
pub mod transfer;
mod units;

use std::{collections::BTreeMap, ops::Not};

pub use clip::{Clip, Cut};
pub use color::Color;
pub use film::Film;
pub use flow::{Flight, Seeds};
pub use layer::{Condition, Layer, LayerKind, Method, Opacity, SliceAxis};
use limits::{MAX_JSON_BYTES, require};
pub use limits::{MAX_LAYERS, MOST_REPEATS};
pub use note::{Note, NoteKind};
pub use palette::{Palette, color_at};
pub use projection::MapProjection;
pub use quantities::{Convention, FORMULA, Group};
pub use resolved::ResolvedScene;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use skybrick_bricks::{from_json, to_json};
use skybrick_field::{Time, VerticalAxis};
pub use statistic::Statistic;
pub use storm::Storm;
pub use units::{AltitudeUnit, KNOT, ShownAltitude, ShownUnit, Units, conversion};

use crate::Error;

const VERSION: u32 = 1;

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    pub version: u32,
    pub time: Option<Time>,
    /// Whether to show the dataset's newest run or scan, whatever `time` says.
    #[serde(skip_serializing_if = "Not::not")]
    pub latest: bool,
    /// Which scan a sweep shows that the radar has scanned several times within `time`, from 0. Past the last is the last.
    #[serde(skip_serializing_if = "is_first")]
    pub repeat: usize,
    /// Counts the dataset's members from 0.
    pub member: usize,
    pub projection: Option<MapProjection>,
    /// The longitude and latitude that a polar or a Lambert map is drawn around.
    pub centre: Option<[f64; 2]>,
    pub vertical: Vertical,
    pub camera: Camera,
    /// Whether the map, with its axis, is drawn.
    pub map: bool,
    pub shadows: bool,
    /// Whether the map follows the ground, where the dataset has it.
    #[serde(skip_serializing_if = "Not::not")]
    pub terrain: bool,
    /// Whether a radar gets range rings and the outline of its cone of silence.
    pub rings: bool,
    #[serde(skip_serializing_if = "Units::is_default")]
    pub units: Units,
    /// The longitudes and latitudes of a vertical section's waypoints, which great circles join.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<[f64; 2]>,
    /// An aircraft on that path.
    pub flight: Option<Flight>,
    pub sounding: Option<Sounding>,
    pub storm: Option<Storm>,
    /// For hail: the heights of 0 and −20 °C above sea level, in m. Without them, a model in the scene gives them.
    pub isotherms: Option<[f64; 2]>,
    /// URLs by the ids that layers name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub datasets: BTreeMap<String, String>,
    pub layers: Option<Vec<Layer>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    pub caption: Option<String>,
    /// Whole scenes that a reader steps through. None of them decides the picture until it is gone to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub story: Vec<Scene>,
    /// The one of those that was gone to last.
    pub step: Option<usize>,
}

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vertical {
    pub axis: Option<VerticalAxis>,
    /// Bottom and top, in hPa or m.
    pub range: Option<[f64; 2]>,
    pub exaggeration: Option<f64>,
}

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    pub lon: Option<f64>,
    pub lat: Option<f64>,
    /// The hPa or m looked at; without it, the middle of the vertical range.
    pub level: Option<f64>,
    pub distance_km: Option<f64>,
    pub heading: Option<f64>,
    pub pitch: Option<f64>,
    /// Whether it looks straight down without perspective. The heading and the pitch are kept for the way back.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub chart: bool,
}

/// Where a column is read.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sounding {
    pub lon: f64,
    pub lat: f64,
    /// Its profile is shown in place of the skew-T.
    pub variable: Option<String>,
    /// All times are shown: as a meteogram, or with `variable` as a time-height section.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub all_times: bool,
    /// All members of an ensemble are shown behind the scene's.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub all_members: bool,
}

fn is_first(index: &usize) -> bool {
    *index == 0
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: VERSION,
            time: None,
            repeat: 0,
            member: 0,
            projection: None,
            centre: None,
            vertical: Vertical::default(),
            camera: Camera::default(),
            map: true,
            shadows: true,
            latest: false,
            terrain: false,
            rings: true,
            units: Units::default(),
            path: Vec::new(),
            flight: None,
            sounding: None,
            storm: None,
            isotherms: None,
            datasets: BTreeMap::new(),
            layers: None,
            notes: Vec::new(),
            caption: None,
            story: Vec::new(),
            step: None,
        }
    }
}

impl Scene {
    pub fn from_json(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }
        let parse = || {
            require(json.len() <= MAX_JSON_BYTES, "it is longer than 512 KB")?;
            let json = json.trim_start_matches('\u{feff}');
            require(json.trim_start().starts_with('{'), "it must be a JSON object, which starts with {")?;
            let header: Header = from_json(json.as_bytes())?;
            let known = header.version.is_none_or(|version| version <= VERSION);
            require(known, "its version is newer than this Skybrick reads; upgrade Skybrick")?;
            let scene: Self = from_json(json.as_bytes())?;
            scene.check().map(|()| scene.opened())
        };
        // A cause may quote the scene at any length.
        parse().map_err(|cause| Error::Scene(format!("{cause:.600}")))
    }

    /// A story without a picture of its own shows its `step`, or its first.
    fn opened(self) -> Self {
        let step = self.step.unwrap_or(0);
        match self.story.get(step).filter(|_| self.layers.is_none() && self.camera == Camera::default()) {
            Some(scene) => Self { step: Some(step), story: self.story.clone(), ..scene.clone() },
            None => self,
        }
    }

    pub fn to_json(&self) -> String {
        to_json(self)
    }

    pub fn layers(&self) -> &[Layer] {
        self.layers.as_deref().unwrap_or_default()
    }
}
