//! Temperatures and humidities.

use skybrick_field::thermodynamics as formula;

use super::{combine::by_point, family::Family};
use crate::{Quantity::*, assemble::Field};

/// `formula` of each value of `field` and the pressure there.
fn with_pressure(
    family: &Family,
    how: &str,
    field: &Field,
    formula: impl Fn(f32, f32) -> f32 + Send + Sync + 'static,
) -> Option<Field> {
    by_point(how, [field, &family.pressure_at(field)?], move |[value, pressure]| formula(value, pressure))
}

/// `formula` of the temperature, the vapour pressure and the pressure.
fn of_moist_air(
    family: &Family,
    how: &str,
    formula: impl Fn(f32, f32, f32) -> f32 + Send + Sync + 'static,
) -> Option<Field> {
    let temperature = family.get(Temperature)?;
    let inputs = [&temperature, &vapour_pressure(family)?, &family.pressure_at(&temperature)?];
    by_point(how, inputs, move |[t, e, p]| formula(t, e, p))
}

pub fn temperature(family: &Family) -> Option<Field> {
    with_pressure(family, "temperature", &family.own(PotentialTemperature)?, formula::temperature)
}

pub fn potential_temperature(family: &Family) -> Option<Field> {
    with_pressure(family, "potential temperature", &family.own(Temperature)?, formula::potential_temperature)
}

pub fn equivalent_potential_temperature(family: &Family) -> Option<Field> {
    of_moist_air(family, "equivalent potential temperature", formula::equivalent_potential_temperature)
}

pub fn virtual_temperature(family: &Family) -> Option<Field> {
    of_moist_air(family, "virtual temperature", formula::virtual_temperature)
}

pub fn dew_point(family: &Family) -> Option<Field> {
    by_point("dew point", [&vapour_pressure(family)?], |[e]| formula::dew_point(e))
}

pub fn relative_humidity(family: &Family) -> Option<Field> {
    let inputs = [&vapour_pressure(family)?, &family.get(Temperature)?];
    by_point("relative humidity", inputs, |[e, t]| formula::relative_humidity(e, t))
}

/// Relative humidity is the last resort, since a model's own may be over ice where it is cold.
fn vapour_pressure(family: &Family) -> Option<Field> {
    let from_specific = || {
        let humidity = family.own(SpecificHumidity)?;
        with_pressure(family, "vapour of specific", &humidity, formula::vapour_pressure_of_specific_humidity)
    };
    let from_ratio = || {
        let ratio = family.own(MixingRatio)?;
        with_pressure(family, "vapour of ratio", &ratio, formula::vapour_pressure_of_mixing_ratio)
    };
    let from_dew_point =
        || by_point("saturation", [&family.own(DewPoint)?], |[t]| formula::saturation_vapour_pressure(t));
    let from_relative = || {
        let inputs = [&family.own(RelativeHumidity)?, &family.get(Temperature)?];
        by_point("vapour of relative", inputs, |[r, t]| formula::vapour_pressure_of_relative_humidity(r, t))
    };
    from_specific().or_else(from_ratio).or_else(from_dew_point).or_else(from_relative)
}
