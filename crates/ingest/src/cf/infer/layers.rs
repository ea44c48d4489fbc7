//! Volumes that come as one variable a pressure level: Earth2Studio's `t850`, Anemoi's `t_850`,
//! dynamical.org's `temperature_850hpa`.

use std::{collections::BTreeMap, sync::Arc};

use super::{is_described, pressure_levels::is_customary};
use crate::{
    Remark,
    container::{Container, Variable},
};

/// Fewer could be numbered for any reason.
const LEAST_LEVELS: usize = 3;

/// The layers stay, as 2-D fields.
pub fn add_volumes(container: &mut Container) -> Vec<Remark> {
    let mut families = BTreeMap::<String, BTreeMap<u16, Arc<Variable>>>::new();
    for variable in container.variables.iter().filter(|own| own.is_numeric() && own.dimensions.len() > 1) {
        if let Some((stem, hpa)) = split(variable) {
            families.entry(stem.into()).or_default().insert(hpa, variable.clone());
        }
    }
    // ERA5's `u10` and `u100` are in metres, and no temperature goes with them.
    let is_pressure = |hpa: &u16| families.get("t").is_some_and(|layers| layers.contains_key(hpa));
    let are_heights = families.get("u").is_some_and(|own| own.contains_key(&10)) && !is_pressure(&10);
    let mut inferred = Vec::new();
    for (stem, mut layers) in families {
        layers.retain(|hpa, _| !(are_heights && matches!(&*stem, "u" | "v") && matches!(hpa, 10 | 100)));
        let (levels, layers): (Vec<f64>, Vec<_>) =
            layers.into_iter().map(|(hpa, own)| (f64::from(hpa), own)).unzip();
        let axis = format!("{stem}_pressure_level");
        let is_taken =
            |own: &Arc<Variable>| own.name == stem || own.name == axis || own.axis_of(&axis).is_some();
        let are_alike = |pair: &[Arc<Variable>]| {
            pair[0].dimensions == pair[1].dimensions && pair[0].units() == pair[1].units()
        };
        if layers.len() >= LEAST_LEVELS
            && levels.iter().any(|hpa| [700.0, 850.0, 925.0].contains(hpa))
            && layers.windows(2).all(are_alike)
            && !container.variables.iter().any(is_taken)
        {
            let reason = "each is a variable, with the pressure in its name".into();
            inferred.push(Remark { name: format!("the levels of {stem}"), reason });
            let axis = Variable::axis(&axis, levels, "hPa");
            container.variables.extend([Variable::stacked(&stem, axis.dimensions[0].clone(), layers), axis]);
        }
    }
    inferred
}

/// The rest of the name, and the level in hPa.
fn split(variable: &Variable) -> Option<(&str, u16)> {
    let name = ["hpa", "hPa", "mb"].iter().find_map(|unit| variable.name.strip_suffix(unit));
    let name = name.unwrap_or(&variable.name);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let hpa: u16 = name[stem.len()..].parse().ok().filter(|&hpa| is_customary(f64::from(hpa)))?;
    // Climate models describe their `T850`, and keep the whole `T` in another file.
    let is_layer = stem.ends_with('_') || !is_described(variable);
    Some((stem.trim_end_matches('_'), hpa)).filter(|(stem, _)| is_layer && !stem.is_empty())
}
