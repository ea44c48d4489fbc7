//! One horizontal coordinate of a grid.

use serde::{Deserialize, Serialize};

/// Strictly ascending coordinates, in the unit of the grid's projection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    Regular { start: f64, step: f64, count: usize },
    Listed(Vec<f64>),
}

impl Axis {
    /// Coordinates that stray from even spacing by less than this share of a step only show the
    /// rounding of their file.
    const EVEN_WITHIN: f64 = 1e-3;

    /// The axis through ascending `values`: regular where they are evenly spaced.
    pub fn through(values: Vec<f64>) -> Self {
        let (count, start) = (values.len(), values.first().copied().unwrap_or(0.0));
        let step = if count > 1 { (values[count - 1] - start) / (count - 1) as f64 } else { 1.0 };
        let strays =
            |(i, value): (usize, &f64)| (value - start - step * i as f64).abs() > step * Self::EVEN_WITHIN;
        if values.iter().enumerate().any(strays) {
            Self::Listed(values)
        } else {
            Self::Regular { start, step, count }
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Regular { count, .. } => *count,
            Self::Listed(values) => values.len(),
        }
    }

    pub fn at(&self, index: usize) -> f64 {
        match self {
            Self::Regular { start, step, .. } => start + step * index as f64,
            Self::Listed(values) => values[index],
        }
    }

    pub fn first(&self) -> f64 {
        self.at(0)
    }

    pub fn last(&self) -> f64 {
        self.at(self.count() - 1)
    }

    pub fn mean_step(&self) -> f64 {
        match self {
            Self::Regular { step, .. } => *step,
            Self::Listed(values) => (self.last() - self.first()) / (values.len() - 1) as f64,
        }
    }

    /// The fractional index of `coordinate`, continued linearly beyond both ends.
    #[inline]
    pub fn index_of(&self, coordinate: f64) -> f64 {
        match self {
            Self::Regular { start, step, .. } => (coordinate - start) / step,
            Self::Listed(values) => {
                let below =
                    values.partition_point(|&value| value <= coordinate).clamp(1, values.len() - 1) - 1;
                below as f64 + (coordinate - values[below]) / (values[below + 1] - values[below])
            }
        }
    }

    /// Every `stride`th coordinate, from the first.
    pub fn thinned(&self, stride: usize) -> Self {
        match self {
            Self::Regular { start, step, count } => {
                Self::Regular { start: *start, step: step * stride as f64, count: count.div_ceil(stride) }
            }
            Self::Listed(values) => Self::through(values.iter().copied().step_by(stride).collect()),
        }
    }

    /// Whether it ascends by at least `finest` at each step.
    pub(crate) fn is_ascending(&self, finest: f64) -> bool {
        match self {
            Self::Regular { step, count, .. } => *step >= finest && *count > 0,
            Self::Listed(values) => values.len() > 1 && values.is_sorted_by(|a, b| b - a >= finest),
        }
    }
}
