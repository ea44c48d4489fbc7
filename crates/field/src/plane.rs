//! One level of a field in memory.

/// Values row by row in their [`crate::Grid`]'s order, NaN where missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plane {
    pub values: Vec<f32>,
    /// Where the source is packed: all values differ by whole multiples of this.
    pub step: Option<f64>,
}

impl From<Vec<f32>> for Plane {
    fn from(values: Vec<f32>) -> Self {
        Self { values, step: None }
    }
}
