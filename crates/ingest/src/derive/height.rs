//! Geopotential height, for files that do not have it.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;
use skybrick_field::{Levels, Plane, thermodynamics as formula};

use super::{air, combine::by_point, family::Family};
use crate::{
    Error, LazyPlane, Quantity,
    assemble::{Field, Planes},
    memory::{Shelf, levels_at_once},
};

/// Over a ground at 1000 hPa: how far above it the lowest level may be, and the widest gap between
/// levels that is bridged. Beyond these, too much of the temperature would be guessed.
const FIRST_GAP_PA: f64 = 5_000.0;
const LATER_GAP_PA: f64 = 15_000.0;

/// Only beside a temperature, so that radar grids and half levels do not get one.
pub fn geopotential_height(family: &Family) -> Option<Field> {
    let air = family.get(Quantity::Temperature).or_else(|| family.own(Quantity::PotentialTemperature))?;
    let heights = match &air.levels {
        Levels::Hybrid { .. } if air.orography.is_some() && family.own(Quantity::Height).is_none() => {
            return hydrostatic(&air::virtual_temperature(family)?);
        }
        Levels::Height { .. } => air.with_values(air.positions()),
        // Models with such levels, ICON among them, hold gravity constant.
        Levels::AuxiliaryHeight { .. } | Levels::AuxiliaryPressure { .. } => {
            let by_height = air.by_height.as_ref()?.on_levels(&air.label.levels);
            let air = air.on_levels(&by_height.label.levels);
            return (air.levels.count() > 1).then(|| air.with_values(by_height.positions()));
        }
        _ => family.own(Quantity::Height)?,
    };
    by_point("geopotential height", [&heights], |[m]| formula::geopotential_height(m))
}

/// On the hybrid levels that can be reached from the ground without a wide gap.
fn hydrostatic(virtual_temperature: &Field) -> Option<Field> {
    let typical_pa = |level| {
        let [a, b] = virtual_temperature.levels.coefficients(level);
        a + b * 1e5
    };
    let is_near = |&level: &usize| match level {
        0 => 1e5 - typical_pa(0) <= FIRST_GAP_PA,
        _ => typical_pa(level - 1) - typical_pa(level) <= LATER_GAP_PA,
    };
    let count = (0..virtual_temperature.levels.count()).take_while(is_near).count();
    let field =
        (count > 1).then(|| virtual_temperature.on_levels(&virtual_temperature.label.levels[..count]))?;
    let climb = Climb {
        orography: field.orography.clone()?,
        surface_pressure: field.coordinate.clone()?,
        temperature: field.values.clone(),
        pressure: field.positions(),
        reached: Mutex::default(),
    };
    let inputs = [&climb.orography, &climb.temperature, &climb.pressure].map(Planes::clone);
    let heights = Planes::computed("hydrostatic", &inputs, count, move |levels| climb.read(levels));
    // Those of a rung.
    Some(field.with_values(heights.holding(3)))
}

/// Adds up thicknesses from the ground.
struct Climb {
    orography: Planes,
    surface_pressure: Planes,
    /// Virtual.
    temperature: Planes,
    pressure: Planes,
    /// Where the last read ended, so that reading slab after slab goes through each level once.
    reached: Mutex<Option<Rung>>,
}

/// The level below `next`, or the ground.
struct Rung {
    next: usize,
    height: Vec<f32>,
    pressure: Vec<f32>,
    /// The ground has none, and takes the lowest level's.
    temperature: Option<Vec<f32>>,
}

impl Climb {
    /// Levels that are read at once on the way to those that are asked for.
    const SLAB: usize = 16;

    fn read(&self, levels: Range<usize>) -> Result<Vec<LazyPlane>, Error> {
        let reached = || self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let resumed = reached().take().filter(|rung| rung.next <= levels.start);
        let mut rung = resumed.map_or_else(|| self.ground(), Ok)?;
        while rung.next < levels.start {
            let end = levels.start.min(rung.next + Self::SLAB);
            self.climb(&mut rung, end)?;
        }
        let planes = self.climb(&mut rung, levels.end)?;
        *reached() = Some(rung).filter(|rung| rung.next < self.pressure.count());
        Ok(planes)
    }

    fn ground(&self) -> Result<Rung, Error> {
        let (height, pressure) =
            (self.orography.read_one(0)?.values, self.surface_pressure.read_one(0)?.values);
        Ok(Rung { next: 0, height, pressure, temperature: None })
    }

    /// The heights of the levels from `rung` to before `end`.
    fn climb(&self, rung: &mut Rung, end: usize) -> Result<Vec<LazyPlane>, Error> {
        let (shelf, at_once, mut heights) = (Shelf::default(), levels_at_once(rung.height.len()), Vec::new());
        let (temperatures, pressures) =
            (self.temperature.lazily(rung.next..end)?, self.pressure.lazily(rung.next..end)?);
        let mut levels = temperatures.into_iter().zip(pressures);
        let mut step = |(temperature, pressure): (Plane, Plane)| {
            let (temperature, pressure) = (temperature.values, pressure.values);
            let below = rung.temperature.as_ref().unwrap_or(&temperature);
            rung.height.par_iter_mut().enumerate().with_min_len(1 << 14).for_each(|(at, height)| {
                *height += formula::thickness(
                    below[at].midpoint(temperature[at]),
                    [rung.pressure[at], pressure[at]],
                );
            });
            (rung.next, rung.pressure, rung.temperature) = (rung.next + 1, pressure, Some(temperature));
            shelf.put_plane(rung.height.clone().into())
        };
        while levels.len() > 0 {
            let (temperatures, pressures) = levels.by_ref().take(at_once).unzip();
            for level in LazyPlane::get_all(temperatures)?.into_iter().zip(LazyPlane::get_all(pressures)?) {
                heights.push(step(level)?.lazy());
            }
        }
        Ok(heights)
    }
}
