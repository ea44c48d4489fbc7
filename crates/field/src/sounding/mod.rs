//! What forecasters read off a column of air. The definitions are MetPy's; `docs/reference/methods.md` has them.

mod hodograph;
mod parcel;

pub use hodograph::Hodograph;
pub use parcel::{Ascent, moist_adiabat};
use serde::Serialize;

use crate::thermodynamics::{self, GRAVITY};

/// What is missing is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Level {
    pub pa: f64,
    /// Above sea level.
    pub m: f64,
    /// In K.
    pub temperature: f64,
    pub dew_point: f64,
    /// Eastward and northward, in m/s.
    pub wind: [f64; 2],
}

impl Level {
    /// Air without a dew point counts as dry.
    fn vapour_pressure(&self) -> f32 {
        thermodynamics::saturation_vapour_pressure(self.dew_point as f32).max(0.0)
    }

    fn mixing_ratio(&self) -> f64 {
        thermodynamics::mixing_ratio(self.vapour_pressure(), self.pa as f32).into()
    }

    pub fn virtual_temperature(&self) -> f64 {
        thermodynamics::virtual_temperature(self.temperature as f32, self.vapour_pressure(), self.pa as f32)
            .into()
    }
}

/// What the levels do not allow is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnosis {
    pub surface: Option<Ascent>,
    pub mixed: Option<Ascent>,
    pub most_unstable: Option<Ascent>,
    /// In mm.
    pub precipitable_water: Option<f64>,
    pub hodograph: Option<Hodograph>,
}

impl Diagnosis {
    /// `levels` go from the lowest up, and all have a temperature. The first counts as the surface.
    pub fn of(levels: &[Level]) -> Self {
        let humid = Vec::from_iter(levels.iter().filter(|level| !level.dew_point.is_nan()).copied());
        let ends = humid.first().zip(humid.last()).filter(|(bottom, top)| bottom.pa > top.pa);
        let water = |(bottom, top): (&Level, &Level)| {
            mean_between(&humid, [bottom.pa, top.pa], Level::mixing_ratio) * (bottom.pa - top.pa) / GRAVITY
        };
        let is_moist = ends.is_some_and(|(bottom, _)| bottom.pa == levels[0].pa);
        let lifted = |lift: fn(&[Level]) -> Option<Ascent>| is_moist.then(|| lift(levels)).flatten();
        Self {
            surface: lifted(Ascent::of_lowest),
            mixed: lifted(Ascent::of_mixed_layer),
            most_unstable: lifted(Ascent::of_most_unstable),
            precipitable_water: ends.map(water),
            hodograph: Hodograph::of(levels),
        }
    }
}

/// `of` where `rise`, which grows upward, is 0. It is linear in `rise` between two levels, and NaN outside them all.
fn interpolate(levels: &[Level], rise: impl Fn(&Level) -> f64, of: impl Fn(&Level) -> f64) -> f64 {
    match levels.windows(2).find(|pair| rise(&pair[0]) <= 0.0 && rise(&pair[1]) >= 0.0) {
        Some([below, above]) => {
            of(below) + (of(above) - of(below)) * rise(below) / (rise(below) - rise(above))
        }
        _ => f64::NAN,
    }
}

fn at_pressure(levels: &[Level], pa: f64, of: impl Fn(&Level) -> f64) -> f64 {
    interpolate(levels, |level| (pa / level.pa).ln(), of)
}

/// Weighted by mass, between two pressures.
fn mean_between(levels: &[Level], [bottom, top]: [f64; 2], of: impl Fn(&Level) -> f64) -> f64 {
    let inside = levels.iter().filter(|level| level.pa < bottom && level.pa > top);
    let end = |pa: f64| [pa, at_pressure(levels, pa, &of)];
    let points = [end(bottom)].into_iter().chain(inside.map(|level| [level.pa, of(level)])).chain([end(top)]);
    trapezoids(&Vec::from_iter(points)) / (top - bottom)
}

/// The integral of y over x.
fn trapezoids(points: &[[f64; 2]]) -> f64 {
    points.windows(2).map(|pair| (pair[1][0] - pair[0][0]) * pair[0][1].midpoint(pair[1][1])).sum()
}
