//! Quantisation. Each level has its own scale: one range for a whole field would wipe out
//! stratospheric humidity, and the tropopause beside a mesosphere at thousands of PVU.

use serde::{Deserialize, Serialize};
use skybrick_field::{Missing, Plane};

use crate::{MISSING_CODE, NO_ECHO_CODE, RANGE_FOLDED_CODE};

/// How finely a level's range is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// The error is at most 1/8000 of the range.
    Values,
    /// All 16 bits, because the pressures of neighbouring levels must stay in order, and because
    /// what is derived from humidity depends on its smallest values.
    Coordinate,
}

impl Precision {
    fn steps(self) -> f64 {
        match self {
            // A few over 4000 leave room for rounding in `f32`.
            Self::Values => 4095.0,
            Self::Coordinate => f64::from(RANGE_FOLDED_CODE - 1),
        }
    }
}

/// Code `c` stands for `offset + c · step`; `top` is the greatest code in use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f64, f64, u16)", into = "(f64, f64, u16)")]
pub struct Scale {
    pub offset: f64,
    pub step: f64,
    pub top: u16,
}

impl Scale {
    /// The scale for `plane`, on the source's own step if that is coarse enough. `None` if it has
    /// no data.
    pub fn fit(plane: &Plane, precision: Precision) -> Option<Self> {
        let [low, high] = finite_range(&plane.values).map(f64::from);
        if low == high {
            return Some(Self { offset: low, step: 0.0, top: 0 });
        }
        if low > high {
            let has_data = plane.values.iter().any(|&value| missing_code(value) != MISSING_CODE);
            return has_data.then_some(Self { offset: 0.0, step: 0.0, top: 0 });
        }
        let fits = |step: &f64| (1.0..=precision.steps()).contains(&((high - low) / step).round());
        let step = plane.step.map(f64::abs).filter(fits).unwrap_or((high - low) / precision.steps());
        Some(Self { offset: low, step, top: ((high - low) / step).round() as u16 })
    }

    /// `values` are those that the scale was fitted to.
    pub fn encode(&self, values: &[f32]) -> Vec<u16> {
        let per_step = if self.step > 0.0 { 1.0 / self.step } else { 0.0 };
        // Adding this leaves the nearest whole number in the low bits. A cast is not vectorised.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let top = f64::from(self.top);
        let code = |&value: &f32| {
            let steps = (f64::from(value) - self.offset) * per_step;
            let steps = if steps < top { steps } else { top };
            let steps = if value.abs() <= f32::MAX { steps } else { f64::from(missing_code(value)) };
            (steps + ROUNDER).to_bits() as u16
        };
        values.iter().map(code).collect()
    }

    /// NaN for a code that is no value.
    pub fn decode(&self, code: u16) -> f64 {
        self.point(code).unwrap_or(f64::NAN)
    }

    /// The value, or why there is none.
    pub fn point(&self, code: u16) -> Result<f64, Missing> {
        match code {
            MISSING_CODE => Err(Missing::NoData),
            NO_ECHO_CODE => Err(Missing::NoEcho),
            RANGE_FOLDED_CODE => Err(Missing::RangeFolded),
            _ => Ok(self.offset + f64::from(code) * self.step),
        }
    }

    /// The reverse of [`Self::encode`], with a [`Plane`]'s marks.
    pub fn restore(&self, code: u16) -> f32 {
        match self.point(code) {
            Ok(value) => value as f32,
            Err(Missing::NoEcho) => Plane::NO_ECHO,
            Err(Missing::RangeFolded) => Plane::RANGE_FOLDED,
            Err(_) => f32::NAN,
        }
    }

    /// Whether its values ascend with its codes, within about the range of `f32`.
    pub(crate) fn is_sound(&self) -> bool {
        let is_modest = |value: &f64| value.abs() <= 4.0 * f64::from(f32::MAX);
        self.step >= 0.0 && is_modest(&self.step) && self.range().iter().all(is_modest)
    }

    /// The level's least and greatest value.
    pub fn range(&self) -> [f64; 2] {
        [self.offset, self.decode(self.top)]
    }
}

/// The code of a value that is not finite. It has no branch, so that it is vectorised.
fn missing_code(value: f32) -> u16 {
    let is = |mark: f32| u16::from(value.to_bits() == mark.to_bits());
    MISSING_CODE
        - is(Plane::NO_ECHO) * (MISSING_CODE - NO_ECHO_CODE)
        - is(Plane::RANGE_FOLDED) * (MISSING_CODE - RANGE_FOLDED_CODE)
}

/// In lanes, and with plain comparisons, so that it is vectorised.
fn finite_range(values: &[f32]) -> [f32; 2] {
    const LANES: usize = 16;
    let (mut lows, mut highs) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
    let (chunks, rest) = values.as_chunks::<LANES>();
    let rest = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::NAN));
    for chunk in chunks.iter().chain([&rest]) {
        for lane in 0..LANES {
            // An infinity becomes NaN, which no comparison lets in.
            let value = chunk[lane] + chunk[lane] * 0.0;
            lows[lane] = if value < lows[lane] { value } else { lows[lane] };
            highs[lane] = if value > highs[lane] { value } else { highs[lane] };
        }
    }
    [lows.into_iter().fold(f32::INFINITY, f32::min), highs.into_iter().fold(f32::NEG_INFINITY, f32::max)]
}

impl From<(f64, f64, u16)> for Scale {
    fn from((offset, step, top): (f64, f64, u16)) -> Self {
        Self { offset, step, top }
    }
}

impl From<Scale> for (f64, f64, u16) {
    fn from(scale: Scale) -> Self {
        (scale.offset, scale.step, scale.top)
    }
}
