//! The exact sample: linear in ln p or in height in each of four columns, then bilinear.
//!
//! Nothing is extrapolated. A sample is missing if any column that has weight lacks it, unless the
//! field has a radar's [`Blend`].

use serde::{Deserialize, Serialize};

use crate::{Altitude, Blend, Column, Grid, Levels, blend::Corner};

/// A place this close to a level, relative to its pressure or height, lies on it.
const ON_LEVEL: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub lon: f64,
    pub lat: f64,
    #[serde(flatten)]
    pub altitude: Altitude,
}

/// Why a field has no value at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    OutsideDomain,
    AboveTop,
    BelowBottom,
    /// Flagged as missing in the file, or where a radar did not look.
    NoData,
    /// A radar looked, and saw nothing.
    NoEcho,
    RangeFolded,
    /// Above a radar's highest sweep.
    ConeOfSilence,
}

impl Missing {
    /// As it is serialised.
    pub fn status(self) -> &'static str {
        match self {
            Self::OutsideDomain => "outside_domain",
            Self::AboveTop => "above_top",
            Self::BelowBottom => "below_bottom",
            Self::NoData => "no_data",
            Self::NoEcho => "no_echo",
            Self::RangeFolded => "range_folded",
            Self::ConeOfSilence => "cone_of_silence",
        }
    }
}

/// Read access to a field's numbers, wherever they are kept. Both give NaN where missing.
pub trait Columns {
    fn value(&self, column: Column, level: usize) -> f64;
    /// From the coordinate array that [`Levels`] describes; `level` counts that array's own.
    fn coordinate(&self, column: Column, level: usize) -> f64;

    /// The value, or why there is none.
    fn point(&self, column: Column, level: usize) -> Result<f64, Missing> {
        known(self.value(column, level))
    }
}

fn known(number: f64) -> Result<f64, Missing> {
    if number.is_nan() { Err(Missing::NoData) } else { Ok(number) }
}

/// The pressure in Pa, or the height in m, of one grid point.
#[inline]
pub fn level_position(levels: &Levels, data: &impl Columns, column: Column, level: usize) -> f64 {
    let [a, b] = levels.coefficients(level);
    levels.coordinate_level(level).map_or(a, |own| a + b * data.coordinate(column, own))
}

/// The value at `lon_lat` and `position`, which is in Pa or m as the levels are.
pub fn sample(
    grid: &Grid,
    levels: &Levels,
    blend: Blend,
    data: &impl Columns,
    lon_lat: [f64; 2],
    position: f64,
) -> Result<f64, Missing> {
    if let Levels::Sweeps(volume) = levels {
        return volume.sample(blend, data, volume.beam_coordinates(grid, lon_lat, position));
    }
    let stencil = grid.stencil(lon_lat).ok_or(Missing::OutsideDomain)?;
    let weighted = stencil.into_iter().filter(|&(_, weight)| weight > 0.0);
    if blend.is_linear() {
        return weighted
            .map(|(column, weight)| Ok(weight * sample_column(levels, data, column, position)?))
            .sum();
    }
    let mut corners = Vec::with_capacity(8);
    for (column, weight) in weighted {
        for (level, share) in levels_around(levels, data, column, position)? {
            corners.push(Corner { weight: weight * share, value: data.point(column, level), wrap: None });
        }
    }
    corners.retain(|corner| corner.weight > 0.0);
    blend.of(&corners)
}

/// The value in one column at `position`, in Pa or m. Sweeps have no columns.
pub fn sample_column(
    levels: &Levels,
    data: &impl Columns,
    column: Column,
    position: f64,
) -> Result<f64, Missing> {
    let [(below, share_below), (above, share_above)] = levels_around(levels, data, column, position)?;
    Ok(data.point(column, below)? * share_below + data.point(column, above)? * share_above)
}

/// The levels below and above `position` with their weights. On a level, both are that one.
fn levels_around(
    levels: &Levels,
    data: &impl Columns,
    column: Column,
    position: f64,
) -> Result<[(usize, f64); 2], Missing> {
    let on = |level| Ok([(level, 0.0), (level, 1.0)]);
    if matches!(levels, Levels::Surface) {
        return on(0);
    }
    let axis = levels.axis();
    let target = axis.upward(position);
    let slack = ON_LEVEL * target.abs().clamp(1.0, 1e5);
    let rise_to = |level| known(axis.upward(level_position(levels, data, column, level)) - target);

    // Bisect for the lowest level that is not below the target.
    let (mut above, mut end) = (0, levels.count());
    while above < end {
        let middle = (above + end) / 2;
        if rise_to(middle)? < -slack { above = middle + 1 } else { end = middle }
    }
    if above == levels.count() {
        return Err(Missing::AboveTop);
    }
    let rise = rise_to(above)?;
    if rise <= slack {
        return on(above);
    }
    let below = above.checked_sub(1).ok_or(Missing::BelowBottom)?;
    let share_below = rise / (rise - rise_to(below)?);
    Ok([(below, share_below), (above, 1.0 - share_below)])
}
