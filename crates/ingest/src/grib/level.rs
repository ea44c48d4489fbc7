//! What a field's level means for placing it.

use std::ops::RangeInclusive;

use super::{
    octets::Octets,
    surfaces::{ENTIRE_ATMOSPHERE, level_type, level_type_of_edition1},
};
use crate::Level;

/// A fixed surface as its message gives it: code table 4.5, and a value `scaled / 10^factor`.
#[derive(Clone, Copy, Default)]
pub struct Surface {
    pub kind: u8,
    pub factor: Option<i64>,
    pub scaled: Option<i64>,
}

impl Surface {
    /// From GRIB2's six octets: the kind, the factor and the scaled value.
    pub fn at(section: Octets, first: usize) -> Self {
        let number =
            |octets: RangeInclusive<usize>| section.given(octets.clone()).map(|_| section.signed(octets));
        Self {
            kind: section.byte(first),
            factor: number(first + 1..=first + 1),
            scaled: number(first + 2..=first + 5),
        }
    }

    fn value(self) -> Option<f64> {
        self.value_times_ten_to(0)
    }

    pub fn value_times_ten_to(self, exponent: i64) -> Option<f64> {
        // A tenth is not exact, and one level must give one number however it is written.
        let (scaled, factor) = (self.scaled? as f64, self.factor.unwrap_or(0) - exponent);
        let power = 10f64.powi(factor.abs() as i32);
        Some(if factor < 0 { scaled * power } else { scaled / power })
    }
}

#[derive(Clone, PartialEq)]
pub enum Vertical {
    /// At the ground.
    Ground,
    /// One level of many, with ecCodes' `typeOfLevel`.
    Placed(&'static str, Level),
    /// The first hybrid level, at the top, where ECMWF also keeps the fields of the ground.
    FirstHybrid(Level),
    /// So many metres above the ground: a 2-D field, and perhaps one level of many.
    AboveGround(f64),
    /// One level of many, of a kind that cannot be placed.
    Unplaced(&'static str),
    /// Any other surface or layer, with its `level_type`.
    Flat(String),
}

const NO_SURFACE: u8 = 255;
/// What is lower, as the 2 m temperature, is a diagnostic of its own.
const LOWEST_LEVEL_M: f64 = 10.0;

impl Vertical {
    pub fn of_edition2([first, second]: [Surface; 2], coefficients: &[f64]) -> Self {
        // The second surface of a height is sea level, from which it counts.
        let is_layer = !matches!(second.kind, 0 | 101 | NO_SURFACE);
        match (first.kind, first.value(), second.value()) {
            (1, ..) if !is_layer => Self::Ground,
            (kind, Some(value), _) if !is_layer => Self::of_level(kind, value, coefficients),
            (kind, Some(one), Some(other)) if kind == second.kind => {
                Self::of_layer(kind, [one, other], coefficients)
            }
            (1, ..) if second.kind == 8 => Self::Flat(ENTIRE_ATMOSPHERE.into()),
            (kind, one, other) => {
                let values: Vec<f64> = one.into_iter().chain(other.filter(|_| is_layer)).collect();
                Self::Flat(level_type(kind, &values))
            }
        }
    }

    /// GRIB1's table 3, by way of the codes and units of GRIB2.
    pub fn of_edition1(kind: u8, octets: [u8; 2], coefficients: &[f64]) -> Self {
        let value = f64::from(u16::from_be_bytes(octets));
        let (kind, value) = match kind {
            1 => return Self::Ground,
            110 => return Self::of_layer(105, octets.map(f64::from), coefficients),
            100 => (100, value * 100.0),
            210 => (100, value),
            103 => (102, value),
            105 => (103, value),
            107 => (104, value / 10_000.0),
            109 => (105, value),
            113 => (107, value),
            _ => return Self::Flat(level_type_of_edition1(kind, octets)),
        };
        Self::of_level(kind, value, coefficients)
    }

    fn of_level(kind: u8, value: f64, coefficients: &[f64]) -> Self {
        let numbered = Level::Model { number: value };
        match kind {
            // ecCodes parts the levels above 1 hPa from the rest as `isobaricInPa`; they belong together.
            100 if value > 0.0 => Self::Placed("isobaricInhPa", Level::Pressure { pa: value }),
            102 => Self::Placed("heightAboveSea", Level::Height { m: value }),
            // HARMONIE keeps its surface pressure 0 m above the ground.
            103 if value == 0.0 => Self::Ground,
            103 if value >= LOWEST_LEVEL_M => Self::AboveGround(value),
            104 if value > 0.0 => Self::Placed("sigma", Level::Hybrid { a_pa: 0.0, b: value }),
            105 => match full_level(value, coefficients) {
                Some(level @ Level::Hybrid { b, .. }) if value == 1.0 && b < 0.5 => Self::FirstHybrid(level),
                level => Self::Placed("hybrid", level.unwrap_or(numbered)),
            },
            107 => Self::Unplaced("theta"),
            111 => Self::Placed("eta", numbered),
            118 => Self::Placed("hybridHeight", numbered),
            119 => Self::Placed("hybridPressure", full_level(value, coefficients).unwrap_or(numbered)),
            150 => Self::Placed("generalVertical", numbered),
            _ => Self::Flat(level_type(kind, &[value])),
        }
    }

    /// The layer between two neighbouring half levels is a full level, numbered as the first.
    fn of_layer(kind: u8, [one, other]: [f64; 2], coefficients: &[f64]) -> Self {
        let number = one.min(other);
        let numbered = Level::Model { number };
        let are_neighbours = (one - other).abs() == 1.0;
        match kind {
            105 if are_neighbours => {
                Self::Placed("hybridLayer", full_level(number, coefficients).unwrap_or(numbered))
            }
            150 if are_neighbours => Self::Placed("generalVerticalLayer", numbered),
            _ => Self::Flat(level_type(kind, &[one, other])),
        }
    }
}

/// The full level `number`, if `coefficients` are all the a and then all the b of the half levels,
/// or the level's own pair. COSMO keeps other numbers in their place.
fn full_level(number: f64, coefficients: &[f64]) -> Option<Level> {
    let (a, b) = coefficients.split_at(coefficients.len() / 2);
    let plausible = a.len() == b.len()
        && a.iter().all(|a| (0.0..110_000.0).contains(a))
        && b.iter().all(|b| (0.0..=1.0001).contains(b))
        && (b.is_sorted() || b.iter().rev().is_sorted());
    let index = number as usize;
    let at = |list: &[f64]| match list {
        [own] => Some(*own),
        _ => Some((list.get(index.checked_sub(1)?)? + list.get(index)?) / 2.0),
    };
    let (a_pa, b) = (at(a)?, at(b)?);
    (plausible && a_pa + b > 0.0).then_some(Level::Hybrid { a_pa, b })
}
