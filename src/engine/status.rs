//! What a host shows beside the picture. All of it describes the picture on screen, which may lag
//! behind the scene, so that no picture ever stands under the wrong label.

use serde::Serialize;
use skybrick_bricks::Variable;
use skybrick_field::{Place, Time};

use crate::{
    Error,
    data::derived::Relation,
    scene::{Layer, ShownUnit, Units},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Loading,
    /// The scene is on screen at full quality.
    Settled,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Status {
    pub state: State,
    /// Why the state is failed.
    pub error: Option<Error>,
    /// What differs from the scene, or from the usual, though the picture is drawn.
    pub notices: Vec<Error>,
    /// Files still to come.
    pub pending: usize,
    /// False while any layer is drawn from thinned data where the camera looks.
    pub full_resolution: bool,
    pub time: Option<Time>,
    pub run: Option<Time>,
    pub member: usize,
    /// For an idealised run, whose places are lengths and only addressed by degrees.
    pub km_per_degree: Option<f64>,
    /// One for each of the scene's layers.
    pub layers: Vec<LayerStatus>,
    pub gpu_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LayerStatus {
    pub layer: Layer,
    pub long_name: String,
    /// Of its own values, which for a probability are not its variable's.
    pub units: String,
    pub shown: ShownUnit,
    pub variable: Option<Quantity>,
    pub color_by: Option<Quantity>,
    #[serde(rename = "where")]
    pub condition: Option<Quantity>,
    /// Of its data, which need not be the scene's.
    pub time: Option<Time>,
    pub run: Option<Time>,
    /// How many members a statistic rests on.
    pub members: Option<usize>,
    /// What puts it on the scene's vertical axis, if that is not its own.
    pub relation: Option<Relation>,
    /// The values at the ends of its palette.
    pub range: Option<[f64; 2]>,
    /// The values at the ends of its normal curves' palette, from the isovalue on.
    pub normals: Option<[f64; 2]>,
    /// It is drawn from every nth row and column: where the camera looks, and far from there.
    pub thinning: [usize; 2],
    /// Why it is not drawn.
    pub problem: Option<Error>,
    /// Why nothing of it shows, though it is drawn.
    pub blank: Option<&'static str>,
}

/// A variable as its dataset describes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quantity {
    pub name: String,
    pub long_name: String,
    pub units: String,
    pub shown: ShownUnit,
}

impl Quantity {
    pub fn new(variable: &Variable, units: Units) -> Self {
        Self {
            name: variable.name.clone(),
            long_name: variable.long_name.clone(),
            units: variable.units.clone(),
            shown: units.of_variable(&variable.long_name).shown(&variable.units, false),
        }
    }

    /// What a layer makes of its variable.
    pub fn of_layer(layer: &Layer, variable: &Variable, units: Units) -> Self {
        let own = if layer.is_probability() { "%" } else { &variable.units };
        Self {
            units: own.into(),
            shown: units.of_variable(&variable.long_name).shown(own, layer.is_difference()),
            ..Self::new(variable, units)
        }
    }
}

/// What is drawn at a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pick {
    /// Its index among the scene's layers.
    pub layer: usize,
    #[serde(flatten)]
    pub place: Place,
    pub value: f64,
}
