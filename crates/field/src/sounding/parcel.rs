//! Lifts a parcel: dry to its condensation level, and from there along the pseudo-adiabat.

use serde::Serialize;

use super::{Level, at_pressure, interpolate, mean_between, trapezoids};
use crate::thermodynamics::{self, R_DRY};

const MIXED_PA: f64 = 10_000.0;
/// The most unstable parcel is sought this far up.
const SEARCHED_PA: f64 = 30_000.0;

/// Pressures are in Pa, and energies in J/kg.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ascent {
    pub cape: f64,
    /// It is not positive, and 0 without a level of free convection.
    pub cin: f64,
    pub lcl: f64,
    /// Above the column's lowest level.
    pub lcl_m: f64,
    pub lfc: Option<f64>,
    /// `None` too if the parcel is still buoyant where the data end.
    pub el: Option<f64>,
    /// From its start: a pressure, and the virtual temperatures of the parcel and of the air around it.
    pub path: Vec<[f64; 3]>,
}

/// The temperature at the second pressure of saturated air that has `kelvin` at the first.
pub fn moist_adiabat(mut kelvin: f64, [from, to]: [f64; 2]) -> f64 {
    let steps = ((to / from).ln().abs() / 0.02).ceil();
    let step = (to / from).ln() / steps;
    let slope = |kelvin: f64, n: f64| {
        f64::from(thermodynamics::moist_lapse(kelvin as f32, (from * (n * step).exp()) as f32))
    };
    for n in (0..steps as u32).map(f64::from) {
        kelvin += step * slope(kelvin + step / 2.0 * slope(kelvin, n), n + 0.5);
    }
    kelvin
}

impl Level {
    fn potential_temperature(&self) -> f64 {
        thermodynamics::potential_temperature(self.temperature as f32, self.pa as f32).into()
    }

    /// The same air at another pressure, as long as nothing condenses.
    fn moved_to(&self, pa: f64) -> Self {
        let temperature = thermodynamics::temperature(self.potential_temperature() as f32, pa as f32);
        let dew_point =
            thermodynamics::saturation_temperature(self.vapour_pressure() * (pa / self.pa) as f32);
        Self { pa, temperature: temperature.into(), dew_point: dew_point.into(), ..*self }
    }

    /// As in Romps (2017), it counts the heat capacity of the vapour.
    fn condensation_pa(&self) -> f64 {
        let (vapour, kappa) =
            (f64::from(self.vapour_pressure()), thermodynamics::moist_kappa(self.mixing_ratio() as f32));
        let (mut dry, mut saturated) = (1.0f64, 0.05);
        while dry - saturated > 1e-6 {
            let share = dry.midpoint(saturated);
            let most = thermodynamics::saturation_vapour_pressure(
                (self.temperature * share.powf(kappa.into())) as f32,
            );
            *if vapour * share < most.into() { &mut dry } else { &mut saturated } = share;
        }
        dry * self.pa
    }
}

impl Ascent {
    pub(super) fn of_lowest(levels: &[Level]) -> Option<Self> {
        Self::lift(levels, levels[0].m)
    }

    pub(super) fn of_mixed_layer(levels: &[Level]) -> Option<Self> {
        let layer @ [pa, top] = [levels[0].pa, levels[0].pa - MIXED_PA];
        let theta = mean_between(levels, layer, Level::potential_temperature);
        let ratio = mean_between(levels, layer, Level::mixing_ratio);
        let vapour = thermodynamics::vapour_pressure_of_mixing_ratio(ratio as f32, pa as f32);
        let start = Level {
            temperature: thermodynamics::temperature(theta as f32, pa as f32).into(),
            dew_point: thermodynamics::saturation_temperature(vapour).into(),
            ..levels[0]
        };
        let above = levels.iter().filter(|level| level.pa < top).copied();
        Self::lift(&Vec::from_iter([start].into_iter().chain(above)), start.m)
    }

    pub(super) fn of_most_unstable(levels: &[Level]) -> Option<Self> {
        let theta_e = |&n: &usize| {
            let level = &levels[n];
            let [kelvin, pa] = [level.temperature as f32, level.pa as f32];
            thermodynamics::equivalent_potential_temperature(kelvin, level.vapour_pressure(), pa)
        };
        let searched = (0..levels.len()).take_while(|&n| levels[n].pa >= levels[0].pa - SEARCHED_PA);
        let start = searched.max_by(|a, b| theta_e(a).total_cmp(&theta_e(b)))?;
        Self::lift(&levels[start..], levels[0].m)
    }

    /// The first of `levels`, through the others.
    fn lift(levels: &[Level], ground_m: f64) -> Option<Self> {
        let start = levels.first().filter(|start| levels.len() > 1 && !start.dew_point.is_nan())?;
        let lcl = start.condensation_pa();
        let mut pressures = Vec::from_iter(levels.iter().map(|level| level.pa));
        let above = pressures.partition_point(|&pa| pa >= lcl);
        if above < pressures.len() && pressures[above - 1] > lcl {
            pressures.insert(above, lcl);
        }
        let mut cloud = start.moved_to(lcl);
        let point = |pa: f64| {
            if pa < lcl {
                let temperature = moist_adiabat(cloud.temperature, [cloud.pa, pa]);
                cloud = Level { pa, temperature, dew_point: temperature, ..cloud };
            }
            let parcel = if pa < lcl { cloud } else { start.moved_to(pa) };
            let own = if pa == start.pa { start } else { &parcel };
            let between = |of: fn(&Level) -> f64| interpolate(levels, |level| pa - level.pa, of);
            let air = levels.iter().find(|level| level.pa == pa).copied().unwrap_or_else(|| Level {
                pa,
                temperature: between(|level| level.temperature),
                dew_point: between(|level| level.dew_point),
                ..*start
            });
            [pa, own.virtual_temperature(), air.virtual_temperature()]
        };
        let path = with_crossings(&Vec::from_iter(pressures.into_iter().map(point)));

        // These are the pieces of the path, each from one point to the next.
        let is_free = |n: &usize| {
            let [below, above] = [path[*n], path[n + 1]];
            below[0] <= lcl && below[1] + above[1] > below[2] + above[2]
        };
        let (first, last) = ((0..path.len() - 1).find(is_free), (0..path.len() - 1).rfind(is_free));
        let energy = |points: &[[f64; 3]]| {
            let excesses = points.iter().map(|&[pa, parcel, air]| [-pa.ln(), parcel - air]);
            f64::from(R_DRY) * trapezoids(&Vec::from_iter(excesses))
        };
        Some(Self {
            cape: first.zip(last).map_or(0.0, |(first, last)| energy(&path[first..=last + 1]).max(0.0)),
            cin: first.map_or(0.0, |first| energy(&path[..=first]).min(0.0)) + 0.0,
            lcl,
            lcl_m: at_pressure(levels, lcl, |level| level.m) - ground_m,
            lfc: first.map(|first| path[first][0]),
            el: last.filter(|last| last + 2 < path.len()).map(|last| path[last + 1][0]),
            path,
        })
    }
}

/// With a point wherever the parcel is just as warm as the air.
fn with_crossings(path: &[[f64; 3]]) -> Vec<[f64; 3]> {
    let mut points = vec![path[0]];
    for pair in path.windows(2) {
        let [below, above] = [pair[0], pair[1]];
        let [before, after] = [below[1] - below[2], above[1] - above[2]];
        if before * after < 0.0 {
            let share = before / (before - after);
            let kelvin = below[2] + (above[2] - below[2]) * share;
            points.push([below[0] * (above[0] / below[0]).powf(share), kelvin, kelvin]);
        }
        points.push(above);
    }
    points
}
