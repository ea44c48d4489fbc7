//! The units of fields that have ERA5's names and no attributes, as AI models write them.

use skybrick_field::{standard_atmosphere, thermodynamics::GRAVITY};

use super::{
    Finding,
    fields::{self, Field, mean},
    says,
};
use crate::{
    Quantity::{self, *},
    cf::{quantity, vertical::label},
    container::Container,
};

/// Fields near the ground, each with a quantity that has the same units.
const NEAR_GROUND: [(Quantity, &str); 3] = [
    (
        Temperature,
        "2m_temperature 2m_dewpoint_temperature skin_temperature sea_surface_temperature t2m d2m 2t 2d",
    ),
    (
        WindSpeed,
        "10m_u_component_of_wind 10m_v_component_of_wind 10m_wind_speed u10m v10m u100m v100m 10u 10v",
    ),
    (SurfacePressure, "mean_sea_level_pressure msl"),
];

pub fn find(container: &Container) -> Vec<Finding> {
    let mut found = Vec::new();
    for field in fields::of(container).iter().filter(|own| own.variable.units().is_empty()) {
        let is_named = |names: &str| names.split(' ').any(|name| name == field.variable.name);
        let near_ground = NEAR_GROUND.iter().find(|(_, names)| is_named(names)).map(|(like, _)| *like);
        let Some(quantity) = near_ground.or_else(|| quantity::named(field.variable)) else { continue };
        let Some(extremes) = field.extremes() else { continue };
        let unit = match quantity {
            GeopotentialHeight => geopotential_unit(container, field),
            _ => unit_of(quantity, extremes, &label(field.variable)),
        };
        match unit {
            Some(unit) => found.push(Finding::units(field.variable, unit, "by its name and values")),
            // They are anomalies or scaled for training, which winds would not show.
            None if quantity == Temperature && field.levels().is_some() => return Vec::new(),
            None => {}
        }
    }
    found
}

fn unit_of(quantity: Quantity, [least, most]: [f64; 2], said: &str) -> Option<&'static str> {
    let within = |low: f64, high: f64| low <= least && most <= high;
    Some(match quantity {
        Temperature | DewPoint if within(100.0, 400.0) => "K",
        Temperature | DewPoint if within(-130.0, 60.0) && least < -30.0 => "degC",
        PotentialTemperature | EquivalentPotentialTemperature if within(200.0, 2e4) => "K",
        EastwardWind | NorthwardWind | GridXWind | GridYWind | WindSpeed if within(-200.0, 200.0) => "m s-1",
        SpecificHumidity | MixingRatio if within(-0.01, 0.05) => "kg kg-1",
        SpecificHumidity | MixingRatio if within(-1.0, 50.0) && most > 1.0 => "g kg-1",
        RelativeHumidity if within(-0.2, 2.0) && most > 0.2 => "1",
        RelativeHumidity if within(-30.0, 200.0) && most > 10.0 => "%",
        SurfacePressure if within(3e4, 1.15e5) => "Pa",
        SurfacePressure if within(300.0, 1150.0) => "hPa",
        Pressure if within(0.0, 1.15e5) && most > 3e4 => "Pa",
        Pressure if within(0.0, 1150.0) && most > 700.0 && said.contains("pressure") => "hPa",
        Orography if says(said, &["geopotential", "phis"]) && !said.contains("height") => {
            within(-1e4, 9e4).then_some("m2 s-2")?
        }
        Orography if within(-1e3, 9e3) => "m",
        RelativeVorticity if within(-0.05, 0.05) => "s-1",
        PotentialVorticity if within(-0.1, 0.1) => "K m2 kg-1 s-1",
        _ => return None,
    })
}

/// Of a field that is, within reason, the standard atmosphere's height or geopotential.
pub fn geopotential_unit(container: &Container, field: &Field) -> Option<&'static str> {
    let pressures = field.pressures_pa(container)?;
    let top = (0..pressures.len()).min_by(|&a, &b| pressures[a].total_cmp(&pressures[b]))?;
    // Lower down, the weather outweighs the standard.
    let standard_m = (pressures[top] <= 92_500.0).then(|| standard_atmosphere::height_m(pressures[top]))?;
    let ratio = mean(&field.sample([top])?[0]) / standard_m;
    let units = [("m", 1.0), ("m2 s-2", GRAVITY)];
    units.into_iter().find(|(_, per_metre)| (0.6..1.4).contains(&(ratio / per_metre))).map(|(unit, _)| unit)
}
