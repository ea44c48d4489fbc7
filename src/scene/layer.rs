//! One layer of a scene: which field it shows, where, and how.

use std::{fmt, ops::Not};

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_with::skip_serializing_none;
use skybrick_field::Time;

use super::{Clip, Color, Palette, Seeds, Statistic};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LayerKind {
    #[default]
    Isosurface,
    Volume,
    Slice,
    Contours,
    Barbs,
    Streamlines,
    Trajectories,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SliceAxis {
    Level,
    Lon,
    Lat,
    /// Upright along the scene's `path`.
    Path,
    /// On the cone of the radar's sweep that is nearest to `at` degrees.
    Sweep,
}

/// How a volume is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Raycast,
    Slices,
}

/// One number for an isosurface or a slice; for a volume, `[value, opacity of 1 km of air]` points.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Opacity {
    Even(f64),
    Curve(Vec<[f64; 2]>),
}

/// Written out, since an untagged enum would hide what is wrong with a point.
impl<'de> Deserialize<'de> for Opacity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrPoints)
    }
}

struct NumberOrPoints;

impl<'de> de::Visitor<'de> for NumberOrPoints {
    type Value = Opacity;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, or a list of [value, opacity] pairs")
    }

    fn visit_f64<E: de::Error>(self, opacity: f64) -> Result<Opacity, E> {
        Ok(Opacity::Even(opacity))
    }

    fn visit_u64<E: de::Error>(self, opacity: u64) -> Result<Opacity, E> {
        self.visit_f64(opacity as f64)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Opacity, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Opacity::Curve)
    }
}

/// Another variable of the layer's dataset, and the values between which it must lie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub variable: String,
    pub range: [f64; 2],
}

/// Lines from an isosurface along the gradient.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Normals {
    /// The value at which they end; without it, the extremum.
    pub to: Option<f64>,
}

/// A layer ignores the members that belong to other kinds, so that a change of kind loses nothing.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    #[serde(rename = "type")]
    pub kind: LayerKind,
    /// A name, or a formula after `=`.
    pub variable: Option<String>,
    pub dataset: Option<String>,
    pub member: Option<usize>,
    /// Over all members, in place of one.
    pub statistic: Option<Statistic>,
    /// What a probability is of.
    pub threshold: Option<f64>,
    /// From 0 to 100.
    pub percentile: Option<f64>,
    /// The id of a dataset whose field is taken away.
    pub minus: Option<String>,
    /// For a total such as rain: only what was added since the time before.
    pub per_interval: Option<bool>,
    /// For potential vorticity: positive in both hemispheres, and without low-level anomalies.
    #[serde(skip_serializing_if = "Not::not")]
    pub tropopause: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub hidden: bool,
    /// The one of two or four panels that it shows in, from 0; without it, all. Lines show in all.
    pub panel: Option<usize>,
    pub clip: Option<Clip>,
    /// The values between which a volume or a slice shows.
    pub filter: Option<[f64; 2]>,
    #[serde(rename = "where")]
    pub condition: Option<Condition>,
    pub value: Option<f64>,
    pub color: Option<Color>,
    /// A variable of the layer's dataset, or [`Self::ALTITUDE`].
    pub color_by: Option<String>,
    pub normals: Option<Normals>,
    pub opacity: Option<Opacity>,
    /// Whether a volume or an isosurface casts and takes shade.
    pub lit: Option<bool>,
    pub method: Option<Method>,
    pub palette: Option<Palette>,
    /// The values at the palette's ends. Without it, they follow a volume's curve or the data.
    pub range: Option<[f64; 2]>,
    pub axis: Option<SliceAxis>,
    pub at: Option<f64>,
    /// Whether each gate of a sweep has one colour.
    #[serde(skip_serializing_if = "Not::not")]
    pub sharp: bool,
    /// From one contour to the next. It makes a slice's colours go in bands.
    pub interval: Option<f64>,
    /// The contours to draw, in place of those that `interval` gives.
    pub values: Option<Vec<f64>>,
    /// Whether all contours are dashed, or none. Without it, those below zero are.
    pub dashed: Option<bool>,
    /// The contours of every member of an ensemble.
    #[serde(skip_serializing_if = "Not::not")]
    pub spaghetti: bool,
    pub seeds: Option<Seeds>,
    pub start: Option<Time>,
    /// How long trajectories are. Negative ones go back.
    pub hours: Option<f64>,
    /// Only those show that rise by this many hPa or m.
    pub ascent: Option<f64>,
    /// Whether parcels keep to the winds of the scene's time.
    pub steady: Option<bool>,
    /// Whether parcels that follow isentropes are warmed by what condenses in them.
    #[serde(skip_serializing_if = "Not::not")]
    pub moist: bool,
}

impl Layer {
    /// As `color_by`: the hPa or m of the scene's vertical axis.
    pub const ALTITUDE: &str = "altitude";

    /// The layer that stands for the field that colours it.
    pub fn painter(&self) -> Option<Self> {
        self.color_by.as_ref().filter(|name| *name != Self::ALTITUDE).map(|name| self.with_variable(name))
    }

    /// The elevation that it asks for, if it is a slice on a sweep. Without one, that is the lowest.
    pub fn sweep(&self) -> Option<f64> {
        (self.kind == LayerKind::Slice && self.axis == Some(SliceAxis::Sweep))
            .then(|| self.at.unwrap_or(-90.0))
    }

    /// The hPa or m between which it shows.
    pub fn clip_levels(&self) -> Option<[f64; 2]> {
        self.clip?.level
    }

    /// The ids of the datasets that it names.
    pub fn datasets(&self) -> impl Iterator<Item = &String> {
        self.dataset.iter().chain(&self.minus)
    }
}
