//! One level of a field in memory.

use crate::Missing;

/// Values row by row in their [`crate::Grid`]'s order, NaN where missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plane {
    pub values: Vec<f32>,
    /// Where the source is packed: all values differ by whole multiples of this.
    pub step: Option<f64>,
}

impl Plane {
    /// A radar looked, and saw nothing. Both marks are NaNs, so all that ignores them takes them as
    /// missing. Copies keep them; arithmetic may not.
    pub const NO_ECHO: f32 = f32::from_bits(0x7fec_4001);
    /// A radar could not tell the echo from one beyond its unambiguous range.
    pub const RANGE_FOLDED: f32 = f32::from_bits(0x7fec_4002);

    /// One of its values, or why there is none.
    #[inline]
    pub fn point_of(value: f32) -> Result<f64, Missing> {
        match value.to_bits() {
            _ if !value.is_nan() => Ok(value.into()),
            bits if bits == Self::NO_ECHO.to_bits() => Err(Missing::NoEcho),
            bits if bits == Self::RANGE_FOLDED.to_bits() => Err(Missing::RangeFolded),
            _ => Err(Missing::NoData),
        }
    }

    /// The inverse of [`Self::point_of`].
    #[inline]
    pub fn value_of(point: Result<f64, Missing>) -> f32 {
        match point {
            Ok(value) => value as f32,
            Err(Missing::NoEcho) => Self::NO_ECHO,
            Err(Missing::RangeFolded) => Self::RANGE_FOLDED,
            Err(_) => f32::NAN,
        }
    }
}

impl From<Vec<f32>> for Plane {
    fn from(values: Vec<f32>) -> Self {
        Self { values, step: None }
    }
}
