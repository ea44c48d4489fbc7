//! What is known of a layer on screen.

use std::rc::Rc;

use serde::Serialize;
use skybrick_bricks::Variable;
use skybrick_field::Time;

use crate::{
    Error,
    data::{derived::Relation, section_samples::SectionSamples},
    scene::{Layer, ShownUnit, Units},
};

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

impl LayerStatus {
    pub(crate) fn note_thinning(&mut self, sample_sets: &[Rc<SectionSamples>]) {
        self.thinning =
            [sample_sets.last(), sample_sets.first()].map(|it| it.map_or(1, |samples| 1 << samples.key.tier));
    }
}
