//! Which parameters are the quantities that placing and deriving fields need.

use skybrick_field::thermodynamics::GRAVITY;

use crate::Quantity::{self, *};

const PER_GRAVITY: f64 = 1.0 / GRAVITY;

/// For a field at the ground: the quantity of the ecCodes short name, and the scale to its unit.
pub fn at_ground(name: &str) -> Option<(Quantity, f64)> {
    Some(match name {
        "sp" | "pres" | "PS" => (SurfacePressure, 1.0),
        "lnsp" => (LogSurfacePressure, 1.0),
        "z" | "FIS" => (Orography, PER_GRAVITY),
        "orog" | "gh" | "h" | "HSURF" | "OROG" => (Orography, 1.0),
        _ => return None,
    })
}

/// The same for a field on levels.
pub fn aloft(name: &str, has_grid_winds: bool) -> Option<(Quantity, f64)> {
    Some(match name {
        "pres" => (Pressure, 1.0),
        "h" | "alt" | "HHL" => (Height, 1.0),
        "gh" => (GeopotentialHeight, 1.0),
        "z" | "FIF" => (GeopotentialHeight, PER_GRAVITY),
        "t" => (Temperature, 1.0),
        "pt" => (PotentialTemperature, 1.0),
        "eqpt" | "papt" => (EquivalentPotentialTemperature, 1.0),
        "dpt" => (DewPoint, 1.0),
        "q" => (SpecificHumidity, 1.0),
        "mixr" | "MIXRAT" => (MixingRatio, 1.0),
        "r" => (RelativeHumidity, 1.0),
        "u" => (if has_grid_winds { GridXWind } else { EastwardWind }, 1.0),
        "v" => (if has_grid_winds { GridYWind } else { NorthwardWind }, 1.0),
        "ws" => (WindSpeed, 1.0),
        "wdir" => (WindDirection, 1.0),
        "vo" => (RelativeVorticity, 1.0),
        "pv" => (PotentialVorticity, 1e6),
        "refd" | "rare" | "bref" | "DBZ" => (Reflectivity, 1.0),
        _ => return None,
    })
}
