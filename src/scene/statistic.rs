//! What can be taken over an ensemble's members.

use serde::{Deserialize, Serialize};

use super::Layer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    Mean,
    Spread,
    Min,
    Max,
    /// The probability, in %, of a value above the layer's `threshold`.
    Above,
    Below,
    /// The one that the layer's `percentile` names.
    Percentile,
}

impl Statistic {
    pub fn is_probability(self) -> bool {
        matches!(self, Self::Above | Self::Below)
    }
}

impl Layer {
    /// Another variable that goes with this layer's, such as the one that colours it: of the same
    /// member, or else the ensemble's mean.
    pub fn with_variable(&self, name: &str) -> Self {
        Self {
            variable: Some(name.into()),
            dataset: self.dataset.clone(),
            member: self.member,
            statistic: self.statistic.map(|_| Statistic::Mean),
            ..Self::default()
        }
    }

    pub fn is_probability(&self) -> bool {
        self.statistic.is_some_and(Statistic::is_probability)
    }

    /// Whether its values say how far apart two of the variable's are.
    pub fn is_difference(&self) -> bool {
        self.minus.is_some() || self.statistic == Some(Statistic::Spread)
    }
}
