//! Output of WRF's ARW core, on its mass points.

mod domain;
mod meaning;

use std::sync::Arc;

pub use domain::parse_date;
use meaning::{BASE_POTENTIAL_TEMPERATURE_K, Meanings};

use crate::{
    Error, Level, Quantity, Source, Stack, VariableInfo,
    c_grid::{self, Dimensions, Snapshot, Staggered, length_of},
    cf::Vertical,
    container::{Container, Dimension, Variable},
};

const X: &str = "west_east";
const Y: &str = "south_north";
const Z: &str = "bottom_top";
/// The levels of the diagnostics, which `P_PL` and `Z_ZL` list.
const ISOBARIC: &str = "num_press_levels_stag";
const HEIGHTS: &str = "num_z_levels_stag";
const DIMENSIONS: Dimensions = Dimensions {
    centres: [X, Y, Z],
    faces: ["west_east_stag", "south_north_stag", "bottom_top_stag"],
    other_levels: &[ISOBARIC, HEIGHTS],
    time: "Time",
};

/// WRF's own constants: its geopotential is this times the height, and vapour's gas constant this times air's.
const GRAVITY: f64 = 9.81;
const VAPOUR_BY_DRY_AIR: f32 = 461.6 / 287.0;
/// The default of the namelist's `p_lev_missing` and `z_lev_missing`, which no attribute declares.
const BELOW_GROUND: f32 = -999.0;

/// Files that tools have interpolated or made CF of keep WRF's attributes, but not its levels and `Times`.
pub fn recognises(container: &Container) -> bool {
    let has = |name| length_of(container, name).is_some();
    let has_levels = [Z, DIMENSIONS.faces[2], ISOBARIC, HEIGHTS].into_iter().any(has);
    has(X) && has(Y) && (has_levels || container.variable("Times").is_some())
}

pub fn read(container: &Container) -> Result<Source, Error> {
    // CDO and xarray name the dimension after its coordinate.
    let time =
        ["Time", "XTIME", "Times", "time"].into_iter().find(|name| length_of(container, name).is_some());
    let names = Dimensions { time: time.unwrap_or(DIMENSIONS.time), ..DIMENSIONS };
    let mut inferred = Vec::new();
    let snapshots = domain::snapshots(container, names, &mut inferred)?;
    let meanings = Meanings::of(container, names, snapshots.first());
    let is_data = |own: &Variable| {
        let is_map =
            [X, Y].iter().all(|name| own.dimensions.iter().any(|along| along.name.starts_with(name)));
        own.is_numeric() && is_map && !own.name.starts_with("XLAT") && !own.name.starts_with("XLONG")
    };
    let stacks_of = |variable: &Arc<Variable>| {
        let field = Staggered::new(container, names, variable)?;
        let info = variable.info(meanings.measured(variable, field.level_dimension().is_some()));
        stacks(container, &snapshots, field, Arc::new(info))
    };
    let mut source = container.describe(is_data, stacks_of)?;
    mask_humidities(&mut source.stacks);
    add_ingredients(&mut source.stacks, container, &meanings);
    source.inferred.extend(inferred.into_iter().chain(meanings.inferred));
    let title =
        container.attributes.text("TITLE").trim_start_matches("OUTPUT FROM ").trim_end_matches(" MODEL");
    source.title = Some(if title.is_empty() { "WRF" } else { title }.into());
    Ok(source)
}

fn stacks(
    container: &Container,
    snapshots: &[Snapshot],
    mut field: Staggered,
    info: Arc<VariableInfo>,
) -> Result<Vec<Stack>, Error> {
    let (vertical, is_filled) = match field.level_dimension() {
        None => (Vertical::surface(), Vec::new()),
        Some(levels) if DIMENSIONS.other_levels.contains(&&*levels.name) => {
            let diagnostic = diagnostic_levels(container, levels)?;
            field.missing = Some(BELOW_GROUND);
            diagnostic
        }
        Some(_) => (Vertical::counted(Z, field.level_count()), Vec::new()),
    };
    let filled = snapshots.iter().filter(|snapshot| is_filled.get(snapshot.record) != Some(&false));
    Ok(filled.map(|snapshot| field.stack(info.clone(), &vertical, snapshot)).collect())
}

/// With whether each record has them. One that was written before they were computed is all zeros.
fn diagnostic_levels(container: &Container, dimension: &Dimension) -> Result<(Vertical, Vec<bool>), Error> {
    let name = if dimension.name == ISOBARIC { "P_PL" } else { "Z_ZL" };
    let listed = container.variable(name).ok_or_else(|| {
        Error::Unsupported(format!("levels without their list; `ncks -A -v {name} WRFOUT FILE` copies it in"))
    })?;
    let listed = listed.coordinates()?;
    let is_filled = |record: &[f64]| record.iter().any(|&level| level != 0.0);
    let levels =
        listed.chunks(dimension.len).find(|record| is_filled(record)).unwrap_or_default().iter().copied();
    let vertical = if dimension.name == ISOBARIC {
        Vertical::isobaric(levels)
    } else if levels.clone().all(|m| m >= 1.0) {
        Vertical::new("heightAboveSea", levels.map(|m| Level::Height { m }))
    } else {
        // The others count from the ground, so `P_ZL` or `GHT_ZL` has to place them.
        Vertical::counted("z_levels", dimension.len)
    };
    Ok((vertical.checked(dimension.len)?, listed.chunks(dimension.len).map(is_filled).collect()))
}

/// `formula` of two variables, wherever both are on the same points, as stacks of the first.
fn combined(
    stacks: &[Stack],
    names: [&str; 2],
    formula: impl Fn(f32, f32) -> f32 + Copy + Send + Sync + 'static,
) -> Vec<Stack> {
    let [firsts, seconds] = names.map(|name| stacks.iter().filter(move |own| own.variable.name == name));
    let pairs = firsts
        .zip(seconds)
        .filter(|(first, second)| first.levels == second.levels && first.time == second.time);
    pairs
        .map(|(first, second)| Stack {
            read: c_grid::zip(first.read.clone(), second.read.clone(), formula),
            ..first.clone()
        })
        .collect()
}

/// The diagnostics mark every field as missing below the ground but the mixing ratio.
fn mask_humidities(stacks: &mut [Stack]) {
    for names in [["Q_PL", "T_PL"], ["Q_ZL", "T_ZL"]] {
        let masked =
            combined(stacks, names, |ratio, temperature| if temperature.is_nan() { f32::NAN } else { ratio });
        stacks
            .iter_mut()
            .filter(|own| own.variable.name == names[0])
            .zip(masked)
            .for_each(|(own, masked)| *own = masked);
    }
}

/// The whole of what the model keeps in parts. Restart files number the two time levels of a variable.
fn add_ingredients(stacks: &mut Vec<Stack>, container: &Container, meanings: &Meanings) {
    let mut add = |info: VariableInfo, parts: &[[&str; 2]], formula: fn(f32, f32) -> f32| {
        let whole =
            parts.iter().map(|&names| combined(stacks, names, formula)).find(|whole| !whole.is_empty());
        let variable = Arc::new(info);
        stacks.extend(whole.into_iter().flatten().map(|stack| Stack { variable: variable.clone(), ..stack }));
    };
    if meanings.is_pressure_split {
        add(VariableInfo::ingredient("P+PB", "Pa", Quantity::Pressure, 1.0), &[["P", "PB"]], |a, b| a + b);
    }
    let geopotential =
        VariableInfo::ingredient("PH+PHB", "m2 s-2", Quantity::GeopotentialHeight, 1.0 / GRAVITY);
    add(geopotential, &[["PH", "PHB"], ["PH_2", "PHB"]], |a, b| a + b);
    if container.attributes.number("USE_THETA_M") == Some(1.0) && container.variable("T").is_none() {
        let dry =
            |moist, ratio| (moist + BASE_POTENTIAL_TEMPERATURE_K as f32) / (1.0 + VAPOUR_BY_DRY_AIR * ratio);
        let info = VariableInfo::ingredient("dry THM", "K", Quantity::PotentialTemperature, 1.0);
        add(info, &[["THM", "QVAPOR"], ["THM_2", "QVAPOR"]], dry);
    }
}
