//! Vertical coordinates.

use serde::{Deserialize, Serialize};

use crate::Sweeps;

/// What a vertical coordinate measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerticalAxis {
    Pressure,
    Height,
}

impl VerticalAxis {
    /// Pascals or metres as a coordinate that rises upward, and in which fields are linear.
    pub fn upward(self, position: f64) -> f64 {
        match self {
            Self::Pressure => -position.ln(),
            Self::Height => position,
        }
    }

    /// The inverse of [`Self::upward`].
    pub fn position(self, upward: f64) -> f64 {
        match self {
            Self::Pressure => (-upward).exp(),
            Self::Height => upward,
        }
    }

    /// Pascals or metres in one of the units that people give: hPa or m.
    pub fn si_per_unit(self) -> f64 {
        match self {
            Self::Pressure => 100.0,
            Self::Height => 1.0,
        }
    }
}

/// A vertical position as people give it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Altitude {
    PressureHpa(f64),
    /// Above sea level.
    HeightM(f64),
}

impl Altitude {
    /// `value` is in hPa or m.
    pub fn new(axis: VerticalAxis, value: f64) -> Self {
        match axis {
            VerticalAxis::Pressure => Self::PressureHpa(value),
            VerticalAxis::Height => Self::HeightM(value),
        }
    }

    /// In pascals or metres, if this is a position on `axis`.
    pub fn on(self, axis: VerticalAxis) -> Option<f64> {
        let (Self::PressureHpa(value) | Self::HeightM(value)) = self;
        (self == Self::new(axis, value)).then_some(value * axis.si_per_unit())
    }
}

/// Up to here above the ground, models give fields for their own sake, as the wind at 10 or 100 m.
pub const NEAR_GROUND_M: f64 = 200.0;

/// Whether `asked` names `level_type`. The value of a surface, after a colon, may be left out.
pub fn is_level_type(level_type: &str, asked: &str) -> bool {
    level_type.strip_prefix(asked).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

/// The levels of a field, from the lowest up.
///
/// Some kinds need a *coordinate array* beside the values: see [`Self::coordinate_levels`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Levels {
    Pressure {
        pa: Vec<f64>,
    },
    /// Full levels at `a + b · surface pressure`. The coordinate array is that pressure, in Pa.
    Hybrid {
        a_pa: Vec<f64>,
        b: Vec<f64>,
    },
    /// The coordinate array has each point's pressure, in Pa.
    AuxiliaryPressure {
        count: usize,
    },
    /// Above sea level.
    Height {
        m: Vec<f64>,
    },
    /// The coordinate array has each point's height above sea level, in m.
    AuxiliaryHeight {
        count: usize,
    },
    /// A radar's cones. The field's grid then only places the radar, and counts gates and rays.
    Sweeps(Sweeps),
    /// A 2-D field: one level, whose value holds at any altitude.
    Surface,
}

impl Levels {
    pub const MAX_COUNT: usize = 1024;
    /// In Pa or m.
    const MAX_POSITION: f64 = 1e8;

    pub fn count(&self) -> usize {
        match self {
            Self::Pressure { pa: list } | Self::Hybrid { b: list, .. } | Self::Height { m: list } => {
                list.len()
            }
            Self::AuxiliaryPressure { count } | Self::AuxiliaryHeight { count } => *count,
            Self::Sweeps(volume) => volume.sweeps.len(),
            Self::Surface => 1,
        }
    }

    pub fn sweeps(&self) -> Option<&Sweeps> {
        if let Self::Sweeps(volume) = self { Some(volume) } else { None }
    }

    /// The levels of a field of which every `stride`th row and column is kept.
    pub fn thinned(&self, stride: usize) -> Self {
        self.sweeps().map_or_else(|| self.clone(), |volume| Self::Sweeps(volume.thinned(stride)))
    }

    pub fn axis(&self) -> VerticalAxis {
        match self {
            Self::Pressure { .. } | Self::Hybrid { .. } | Self::AuxiliaryPressure { .. } => {
                VerticalAxis::Pressure
            }
            Self::Height { .. } | Self::AuxiliaryHeight { .. } | Self::Sweeps(_) | Self::Surface => {
                VerticalAxis::Height
            }
        }
    }

    /// How many levels the coordinate array has: none, one, or as many as the field.
    pub fn coordinate_levels(&self) -> usize {
        match self {
            Self::Pressure { .. } | Self::Height { .. } | Self::Sweeps(_) | Self::Surface => 0,
            Self::Hybrid { .. } => 1,
            Self::AuxiliaryPressure { count } | Self::AuxiliaryHeight { count } => *count,
        }
    }

    /// The level of the coordinate array that places `level`.
    #[inline]
    pub fn coordinate_level(&self, level: usize) -> Option<usize> {
        self.coordinate_levels().checked_sub(1).map(|last| level.min(last))
    }

    /// `[a, b]` such that `level` lies at `a + b · coordinate`, in Pa or m. Sweeps lie at no one
    /// height, and give that of their antenna; a surface gives sea level.
    #[inline]
    pub fn coefficients(&self, level: usize) -> [f64; 2] {
        match self {
            Self::Pressure { pa: list } | Self::Height { m: list } => [list[level], 0.0],
            Self::Hybrid { a_pa, b } => [a_pa[level], b[level]],
            Self::AuxiliaryPressure { .. } | Self::AuxiliaryHeight { .. } => [0.0, 1.0],
            Self::Sweeps(volume) => [volume.altitude_m, 0.0],
            Self::Surface => [0.0; 2],
        }
    }

    /// Says what is wrong with levels that came from outside. No method panics on those that pass.
    pub fn check(&self) -> Result<(), String> {
        if !(1..=Self::MAX_COUNT).contains(&self.count()) {
            return Err(format!("there are {}, and 1 to {} are allowed", self.count(), Self::MAX_COUNT));
        }
        if let Self::Sweeps(volume) = self {
            return volume.check();
        }
        if matches!(self, Self::Hybrid { a_pa, b } if a_pa.len() != b.len()) {
            return Err("the two lists of hybrid coefficients differ in length".into());
        }
        if self.coordinate_levels() == self.count() && !matches!(self, Self::Hybrid { .. }) {
            return Ok(());
        }
        let coefficients = (0..self.count()).map(|level| self.coefficients(level));
        if !coefficients.clone().all(|[a, b]| a.abs() <= Self::MAX_POSITION && b.abs() <= 10.0) {
            return Err("they lie beyond any atmosphere".into());
        }
        let upward = coefficients.map(|[a, b]| self.axis().upward(a + b * 1e5));
        if upward.clone().all(f64::is_finite) && upward.is_sorted_by(|a, b| a < b) {
            Ok(())
        } else {
            Err("they are not in order from the lowest up".into())
        }
    }
}
