//! Pressure levels that have no unit.

use super::{
    Finding,
    fields::{self, Field, mean},
    says,
};
use crate::{
    Quantity,
    cf::{quantity, role::Role, vertical::label},
    container::{Container, Variable},
};

/// Whether models give fields at this many hPa.
pub fn is_customary(hpa: f64) -> bool {
    const STRATOSPHERIC: [f64; 17] =
        [0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.4, 0.7, 1.0, 2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0];
    STRATOSPHERIC.contains(&hpa)
        || [40.0, 70.0].contains(&hpa)
        || hpa % 25.0 == 0.0 && (25.0..=1050.0).contains(&hpa)
}

pub fn find(container: &Container) -> Vec<Finding> {
    let fields = fields::of(container);
    let is_bare = |own: &Variable| {
        own.dimensions.len() < 2 && own.units().is_empty() && Role::of(own) == Some(Role::Vertical)
    };
    container.variables.iter().filter(|own| is_bare(own)).filter_map(|own| unit_of(own, &fields)).collect()
}

fn unit_of(coordinate: &Variable, fields: &[Field]) -> Option<Finding> {
    let (said, values) = (label(coordinate), coordinate.coordinates().ok()?);
    if says(&said, &["height", "alt", "depth", "model", "hybrid", "sigma", "theta", "ground"]) {
        return None;
    }
    let greatest = values.iter().copied().fold(0.0, f64::max);
    let (unit, per_hpa) = if greatest > 1100.0 { ("Pa", 100.0) } else { ("hPa", 1.0) };
    let hpa: Vec<f64> = values.iter().map(|value| value / per_hpa).collect();
    if !hpa.iter().all(|&own| own > 0.0 && own <= 1100.0) {
        return None;
    }
    let are_customary = hpa.iter().copied().all(is_customary);
    // No model has so many levels that their numbers reach this.
    let reaches_down = greatest / per_hpa >= 250.0;
    // Heights are spaced evenly, and are seldom 850 or 925 m otherwise.
    let is_even = hpa.len() > 3 && hpa.windows(3).all(|own| own[1] - own[0] == own[2] - own[1]);
    let is_pressure = if says(&said, &["pres", "plev", "isobar"]) {
        are_customary && values.len() == 1 || reaches_down
    } else if are_customary && reaches_down {
        !is_even && hpa.iter().any(|own| [850.0, 925.0].contains(own))
            || warms_downward(coordinate, &hpa, fields).unwrap_or(!is_even && said.contains("lev"))
    } else {
        reaches_down && warms_downward(coordinate, &hpa, fields) == Some(true)
    };
    is_pressure.then(|| Finding::units(coordinate, unit, "since its values are those of pressure levels"))
}

/// Whether the temperature rises with the levels' values as it does through the troposphere, and
/// as it never would with metres. `None` if the file does not tell.
fn warms_downward(coordinate: &Variable, hpa: &[f64], fields: &[Field]) -> Option<bool> {
    /// Half of the standard atmosphere's.
    const LEAST_K_PER_HPA: f64 = 0.03;
    let temperature = fields.iter().find(|own| {
        own.levels().is_some_and(|levels| coordinate.dimensions.contains(levels))
            && quantity::named(own.variable) == Some(Quantity::Temperature)
    })?;
    let nearest =
        |to: f64| (0..hpa.len()).min_by(|&a, &b| (hpa[a] - to).abs().total_cmp(&(hpa[b] - to).abs()));
    let (upper, lower) = (nearest(300.0)?, nearest(1000.0)?);
    // Level numbers could not be so far apart.
    let depth = Some(hpa[lower] - hpa[upper]).filter(|depth| *depth >= 200.0)?;
    let [above, below] = temperature.sample([upper, lower])?.map(|plane| mean(&plane));
    (below - above).is_finite().then_some(below - above > LEAST_K_PER_HPA * depth)
}
