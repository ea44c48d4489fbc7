//! From values to codes, and back.

use skybrick_field::Plane;

use crate::{Array, MISSING_CODE, NO_ECHO_CODE, RANGE_FOLDED_CODE, Scale, vectorised};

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
    /// The one that `array` has, as far as its codes show.
    pub fn of(array: &Array) -> Self {
        let is_fine = |scale: &Scale| f64::from(scale.top) > Self::Values.steps();
        if array.scales.iter().flatten().any(is_fine) { Self::Coordinate } else { Self::Values }
    }

    fn steps(self) -> f64 {
        match self {
            // A few over 4000 leave room for rounding in `f32`.
            Self::Values => 4095.0,
            Self::Coordinate => f64::from(RANGE_FOLDED_CODE - 1),
        }
    }
}

impl Scale {
    /// The scale for `plane`, on the source's own step if that is coarse enough. `None` if it has
    /// no data.
    pub fn fit(plane: &Plane, precision: Precision) -> Option<Self> {
        let [low, high] = vectorised(
            #[inline(always)]
            || finite_range(&plane.values),
        )
        .map(f64::from);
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
        let (offset, top) = (self.offset, f64::from(self.top));
        map_all(values, move |value| {
            let steps = (f64::from(value) - offset) * per_step;
            let steps = if steps < top { steps } else { top };
            let code = (steps + ROUNDER).to_bits() as u16;
            if value.abs() <= f32::MAX { code } else { missing_code(value) }
        })
    }

    /// The reverse of [`Self::encode`], with a [`Plane`]'s marks.
    pub fn restore(&self, codes: &[u16]) -> Vec<f32> {
        let Self { offset, step, .. } = *self;
        map_all(codes, move |code| {
            let value = (offset + f64::from(code) * step) as f32;
            let mark = if code == NO_ECHO_CODE { Plane::NO_ECHO } else { Plane::RANGE_FOLDED };
            let mark = if code == MISSING_CODE { f32::NAN } else { mark };
            if code < RANGE_FOLDED_CODE { value } else { mark }
        })
    }
}

fn map_all<T: Copy, U>(items: &[T], change: impl Fn(T) -> U) -> Vec<U> {
    let mut results = Vec::with_capacity(items.len());
    vectorised(
        #[inline(always)]
        || results.extend(items.iter().map(|&item| change(item))),
    );
    results
}

/// The code of a value that is not finite. It has no branch, so that it is vectorised.
#[inline(always)]
fn missing_code(value: f32) -> u16 {
    let is = |mark: f32| u16::from(value.to_bits() == mark.to_bits());
    MISSING_CODE
        - is(Plane::NO_ECHO) * (MISSING_CODE - NO_ECHO_CODE)
        - is(Plane::RANGE_FOLDED) * (MISSING_CODE - RANGE_FOLDED_CODE)
}

/// In lanes, and with plain comparisons, so that it is vectorised.
#[inline(always)]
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
