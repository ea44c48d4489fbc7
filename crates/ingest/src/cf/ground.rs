//! The ground's pressure and height, which files disguise as other things, and levels that stand on it.

use std::{ops::Range, sync::Arc};

use super::{
    is_empty,
    quantity::{self, Measured},
    role::Role,
    vertical::{VerticalDimension, is_model_level},
};
use crate::{Error, Quantity, ReadPlanes, Stack, VariableInfo, assemble::over_ground, container::Variable};

/// No ground is this high, and the first of ECMWF's model levels is far higher.
const ABOVE_ANY_GROUND_M: f64 = 10_000.0;

/// If a variable is a field of the ground: what it measures, and which of its levels holds it.
pub fn identify(column: &VerticalDimension, read: &ReadPlanes) -> Result<Option<(Measured, usize)>, Error> {
    let (survey, variable) = (column.survey, column.data);
    let term =
        survey.ground_terms.iter().find(|(_, own)| own.name == variable.name).map(|(quantity, _)| *quantity);
    let is_at_ground = variable.attributes.text("GRIB_typeOfLevel") == "surface";
    // Models leave the unit off a formula term, which is then that of its formula.
    let unitless = |quantity| variable.units().is_empty().then_some((quantity, [1.0, 0.0]));
    let measured = match (quantity::identify(variable), term) {
        (
            own @ Some((Quantity::SurfacePressure | Quantity::LogSurfacePressure | Quantity::Orography, _)),
            _,
        ) => own,
        (_, Some(term)) => quantity::measured_as(term, variable).or(unitless(term)),
        (Some((Quantity::Pressure, conversion)), _) if is_at_ground => {
            Some((Quantity::SurfacePressure, conversion))
        }
        (Some((Quantity::GeopotentialHeight, conversion)), _) => {
            let is_ground = is_at_ground
                || variable.attributes.text("long_name").eq_ignore_ascii_case("orography")
                || is_in_single_level_file(column)
                || holds_only_ground(column, read, conversion[0])?;
            is_ground.then_some((Quantity::Orography, conversion))
        }
        _ => None,
    };
    let measured = measured.filter(|(quantity, _)| term.is_some() || !has_named_rival(column, *quantity));
    measured.map(|measured| Ok((measured, first_model_level(column)?.unwrap_or(0)))).transpose()
}

/// Whether a formula names another variable as this field of the ground, such as the pressure of dry air.
fn has_named_rival(column: &VerticalDimension, quantity: Quantity) -> bool {
    let quantity =
        if quantity == Quantity::LogSurfacePressure { Quantity::SurfacePressure } else { quantity };
    let within = |a: &Variable, b: &Variable| a.dimensions.iter().all(|own| b.dimensions.contains(own));
    column.survey.ground_terms.iter().any(|&(named, rival)| {
        named == quantity
            && rival.dimensions.len() > 1
            && (within(rival, column.data) || within(column.data, rival))
    })
}

/// ERA5's files of single levels have `sp`, and their `z` is the ground's.
fn is_in_single_level_file(column: &VerticalDimension) -> bool {
    let mut levels =
        column.survey.roles.iter().filter(|(role, own)| *role == Role::Vertical && own.dimensions.len() < 2);
    column.dimension.is_none()
        && column.survey.container.variable("sp").is_some()
        && levels.all(|(_, own)| own.units() == "m")
}

/// The index of model level 1, where ECMWF keeps the fields of the ground.
fn first_model_level(column: &VerticalDimension) -> Result<Option<usize>, Error> {
    let Some(coordinate) = column.coordinates.first().filter(|own| is_model_level(own)) else {
        return Ok(None);
    };
    let numbers = coordinate.coordinates()?;
    // Some tools put the level's nominal pressure, as a share, in place of its number.
    Ok((0..numbers.len()).min_by(|&a, &b| numbers[a].total_cmp(&numbers[b])).filter(|&at| numbers[at] <= 1.0))
}

/// Whether a geopotential is low on model level 1, and missing on the next.
fn holds_only_ground(column: &VerticalDimension, read: &ReadPlanes, to_metres: f64) -> Result<bool, Error> {
    let Some(first) = first_model_level(column)?.filter(|_| to_metres != 1.0) else { return Ok(false) };
    let next = (first + 1) % column.count();
    let is_low = |value: &f32| f64::from(*value) * to_metres < ABOVE_ANY_GROUND_M;
    let plane = |level: usize| read(level..level + 1)?.remove(0).get();
    Ok(plane(first)?.values.iter().any(is_low) && (next == first || is_empty(&plane(next)?)))
}

/// The height above sea level of the levels of `stack`, each at `a + b · ground`.
pub fn heights_over(ground: &Stack, stack: &Stack, rows: &[[f64; 2]]) -> Stack {
    let (read_ground, to_metres) =
        (ground.read.clone(), ground.variable.quantity.map_or(1.0, |(_, [scale, _])| scale));
    let rows: Arc<[_]> = rows.iter().map(|&[a, b]| [a, b * to_metres]).collect();
    let read = move |levels: Range<usize>| {
        Ok(over_ground(read_ground(0..1)?.remove(0).get()?.values, rows.clone(), levels))
    };
    let variable = Arc::new(VariableInfo::ingredient("level_altitude", "m", Quantity::Height, 1.0));
    Stack {
        variable,
        grid: ground.grid.clone(),
        time: None,
        run: None,
        member: None,
        read: Arc::new(read),
        ..stack.clone()
    }
}
