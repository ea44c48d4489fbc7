//! The fields that place others, under any names: each point's pressure or height, and the ground's.

use super::{
    Finding,
    fields::{self, Field, extremes},
    is_described, only, says,
    units::geopotential_unit,
};
use crate::{
    Quantity::{self, *},
    cf::{
        hybrid::Formula,
        quantity::{self, measured_as},
        units,
        vertical::{is_model_level, label},
    },
    container::{Container, Variable},
};

/// Words for what is in a fitting unit, but is only a part or is something else.
#[rustfmt::skip]
const OTHER_THINGS: &[&str] = &[
    "perturb", "anomal", "deviation", "std", "varia", "error", "increment", "tendency", "differ", "thick",
    "base", "reference", "background", "dry", "partial", "vapo", "saturat", "ocean", "water",
];
/// The customary names of base states.
const BASE_STATES: [&str; 6] = ["pb", "p0", "pref", "prs0", "phb", "p_base"];
/// No pressure at sea level has been lower.
const LEAST_SEA_LEVEL_PA: f64 = 87_000.0;

pub fn find(container: &Container) -> Vec<Finding> {
    let fields = fields::of(container);
    let (mut volumes, maps): (Vec<_>, Vec<_>) = fields.iter().partition(|own| own.levels().is_some());
    let mut found = Vec::new();
    volumes.sort_by_key(|own| own.levels().map(|levels| &levels.name));
    for alike in volumes.chunk_by(|a, b| a.levels() == b.levels()) {
        found.extend(pressure(alike));
        found.extend(height(container, alike));
    }
    found.extend(surface_pressure(container, &maps));
    found.extend(orography(&maps));
    found
}

fn measures(field: &Field, quantities: &[Quantity]) -> bool {
    quantity::identify(field.variable).is_some_and(|(own, _)| quantities.contains(&own))
}

/// Whether nothing says that a variable is other than a whole, plain field.
fn is_open(variable: &Variable) -> bool {
    matches!(variable.standard_name(), "" | "unknown")
        && !says(&label(variable), OTHER_THINGS)
        && !BASE_STATES.contains(&&*variable.name.to_lowercase())
}

/// The extremes in `unit` of the level with the least values and of that with the greatest, if all
/// columns rise or all fall.
fn ends(field: &Field, unit: &str) -> Option<[[f64; 2]; 2]> {
    let factor = units::factor(field.variable.units(), unit)?;
    let [first, middle, last] = field.profile()?;
    let never = |order: fn(&f32, &f32) -> bool| {
        [(&first, &middle), (&middle, &last)].iter().all(|(a, b)| !a.iter().zip(*b).any(|(a, b)| order(a, b)))
    };
    let [first, last] = [extremes(&first)?, extremes(&last)?].map(|own| own.map(|value| value * factor));
    match (never(f32::gt), never(f32::lt)) {
        (true, false) => Some([first, last]),
        (false, true) => Some([last, first]),
        _ => None,
    }
}

fn pressure(alike: &[&Field]) -> Vec<Finding> {
    /// Perturbations stay below this, and a model's levels reach beyond it.
    const LEAST_WHOLE_PA: f64 = 10_000.0;
    let is_perturbation = |field: &Field| {
        let factor = units::factor(field.variable.units(), "Pa").unwrap_or(1.0);
        field.extremes().is_some_and(|[least, most]| least < 0.0 || most * factor < LEAST_WHOLE_PA)
    };
    let named = alike.iter().filter(|own| measures(own, &[Pressure]));
    let (parts, wholes): (Vec<&&Field>, Vec<_>) =
        named.partition(|own| own.variable.standard_name().is_empty() && is_perturbation(own));
    let reason = "a perturbation, since no whole pressure has such values";
    let mut found: Vec<_> = parts
        .iter()
        .map(|own| Finding::standard_name(own.variable, "air_pressure_anomaly", reason))
        .collect();
    // Beside a perturbation, a nameless pressure may be its base state.
    let is_part = |field: &&Field| {
        units::factor(field.variable.units(), "Pa").is_some()
            && (says(&label(field.variable), &["perturb", "deviation"])
                || !is_described(field.variable) && field.extremes().is_some_and(|[least, _]| least < 0.0))
    };
    let has_parts = || !parts.is_empty() || alike.iter().any(is_part);
    let is_whole = |field: &&&Field| {
        is_open(field.variable)
            && ends(field, "Pa")
                .is_some_and(|[[least, _], [_, most]]| least >= 0.0 && (5e4..1.15e5).contains(&most))
            && (says(&label(field.variable), &["total", "full"]) || !has_parts())
    };
    let whole = wholes.is_empty().then(|| only(alike.iter().filter(is_whole))).flatten();
    let reason = "each point's pressure, by its unit and values";
    found.extend(whole.map(|own| Finding::standard_name(own.variable, "air_pressure", reason)));
    found
}

fn height(container: &Container, alike: &[&Field]) -> Option<Finding> {
    if alike.iter().any(|own| measures(own, &[Height, GeopotentialHeight])) {
        return None;
    }
    // On levels that are heights already, a length may be anything, such as a radar's radius of influence.
    let levels = container.variable(&alike[0].levels()?.name);
    let needs_name = levels.is_some_and(|own| units::factor(own.units(), "m").is_some());
    let in_metres = |field: &&&Field| {
        is_open(field.variable)
            && (!needs_name || says(&label(field.variable), &["height", "altitude"]))
            && units::factor(field.variable.units(), "m").is_some()
            && !says(&label(field.variable), &["ground", "agl", "above surface", "length", "depth"])
    };
    let candidates = alike.iter().filter(in_metres);
    if alike[0].pressures_pa(container).is_some() {
        let height = only(candidates.filter(|own| geopotential_unit(container, own) == Some("m")))?;
        let reason = "the geopotential height, by its unit and values";
        return Some(Finding::standard_name(height.variable, "geopotential_height", reason));
    }
    let is_over_sea = |field: &&&Field| {
        ends(field, "m").is_some_and(|[[least, most], [top_least, top_most]]| {
            // Heights above the ground hardly vary on the lowest level, and vary more aloft.
            let relief = most - least;
            let shows_terrain =
                relief > 20.0 && (relief > most / 2.0 || relief > 0.99 * (top_most - top_least));
            (-500.0..9000.0).contains(&least)
                && (1500.0..1e6).contains(&top_least)
                && (shows_terrain || says(&label(field.variable), &["sea level", "msl", "asl", "altitude"]))
        })
    };
    let reason = "each point's height above sea level, by its unit and values";
    Some(Finding::standard_name(only(candidates.filter(is_over_sea))?.variable, "altitude", reason))
}

fn surface_pressure(container: &Container, maps: &[&Field]) -> Option<Finding> {
    let is_term =
        container.variables.iter().any(|coordinate| Formula { container, coordinate }.term("ps").is_some());
    if is_term || maps.iter().any(|own| measures(own, &[SurfacePressure, LogSurfacePressure])) {
        return None;
    }
    let is_needed = container.variables.iter().any(|own| {
        own.dimensions.len() == 1 && (is_model_level(own) || own.attributes.get("formula_terms").is_some())
    });
    let fits = |field: &&&Field| {
        let (variable, said) = (field.variable, label(field.variable));
        let Some(factor) = units::factor(variable.units(), "Pa") else { return false };
        // netCDF-Java calls every kind of level a surface.
        let is_named = says(said.split('@').next().unwrap_or(""), &["surf", "sfc", "ground"]);
        is_open(variable)
            && (is_named || is_needed && !is_described(variable))
            && !says(
                &said,
                &["sea", "msl", "slp", "reduced", "cloud", "trop", "above", "max", "min", "isotherm"],
            )
            && field.extremes().is_some_and(|[least, most]| {
                let [least, most] = [least * factor, most * factor];
                least > 4.5e4 && most < 1.1e5 && (is_named || least < LEAST_SEA_LEVEL_PA && most > 9.5e4)
            })
    };
    let reason = "the surface pressure, by its unit and values";
    Some(Finding::standard_name(only(maps.iter().filter(fits))?.variable, "surface_air_pressure", reason))
}

fn orography(maps: &[&Field]) -> Option<Finding> {
    if maps.iter().any(|own| measures(own, &[Orography])) {
        return None;
    }
    let fits = |field: &&&Field| {
        let (variable, said) = (field.variable, label(field.variable));
        let is_named = says(&said, &["orog", "terrain", "topo", "surface elevation", "ground elevation"])
            || ["elevation", "zs", "zsfc", "z sfc", "zsurf", "hgt m"]
                .iter()
                .any(|name| said.starts_with(&format!("{name} ")));
        let Some((_, [to_metres, _])) = measured_as(Orography, variable) else { return false };
        is_open(variable)
            && is_named
            && !says(&said, &["sub", "sea surface", "above ground", "above terrain", "rough", "max", "min"])
            && field
                .extremes()
                .is_some_and(|[least, most]| least * to_metres > -500.0 && most * to_metres < 9000.0)
    };
    let reason = "the ground's height, by its name, unit and values";
    Some(Finding::standard_name(only(maps.iter().filter(fits))?.variable, "surface_altitude", reason))
}
