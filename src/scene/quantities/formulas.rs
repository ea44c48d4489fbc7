//! The quantities that formulas give.

use skybrick_bricks::Variable;

use super::{Convention, Group::*, UNKNOWN, conversion};

const SIGNED: Convention = Convention { group: Dynamics, is_signed: true, ..UNKNOWN };
const PER_SECOND: Convention = Convention { unit: "×10⁻⁵ s⁻¹", from: &[("s-1", 1e5)], ..SIGNED };
const WIND: Convention = Convention { group: Wind, unit: "kt", interval: Some(20.0), ..SIGNED };
/// Nothing tells whether a formula in K gives temperatures or differences, and °C would put those off by 273.
const AS_WRITTEN: Convention = Convention { is_unit_fixed: true, ..UNKNOWN };

pub static FORMULAS: &[Convention] = &[
    Convention {
        id: "thickness",
        name: Some("Thickness, 1000 to 500 hPa"),
        group: Pressure,
        unit: "dam",
        from: &[("m", 0.1)],
        palette: Some("spectral"),
        interval: Some(6.0),
        ..UNKNOWN
    },
    Convention { id: "divergence", name: Some("Divergence"), ..PER_SECOND },
    Convention {
        id: "deformation",
        name: Some("Deformation"),
        is_signed: false,
        palette: Some("purples"),
        ..PER_SECOND
    },
    Convention {
        id: "temperature_advection",
        name: Some("Temperature advection"),
        unit: "K/h",
        from: &[("K s-1", 3600.0)],
        ..SIGNED
    },
    Convention {
        id: "vorticity_advection",
        name: Some("Vorticity advection"),
        unit: "×10⁻⁹ s⁻²",
        from: &[("s-2", 1e9)],
        ..SIGNED
    },
    Convention {
        id: "frontogenesis",
        name: Some("Frontogenesis"),
        unit: "K/100 km/3 h",
        from: &[("K m-1 s-1", 1.08e9)],
        ..SIGNED
    },
    Convention {
        id: "vertical_shear",
        name: Some("Vertical wind shear"),
        group: Aviation,
        unit: "kt/1000 ft",
        from: &[("s-1", 592.484)],
        palette: Some("purples"),
        isovalue: Some(6.0),
        range: Some([0.0, 12.0]),
        ..UNKNOWN
    },
    Convention {
        id: "richardson_number",
        name: Some("Richardson number"),
        group: Aviation,
        palette: Some("inferno"),
        isovalue: Some(1.0),
        range: Some([0.0, 5.0]),
        ..UNKNOWN
    },
    Convention {
        id: "ellrod_index",
        name: Some("Turbulence (Ellrod)"),
        group: Aviation,
        unit: "×10⁻⁷ s⁻²",
        from: &[("s-2", 1e7)],
        palette: Some("oranges"),
        interval: Some(4.0),
        isovalue: Some(8.0),
        range: Some([0.0, 16.0]),
        ..UNKNOWN
    },
    Convention {
        id: "icing_index",
        name: Some("Icing index"),
        group: Aviation,
        unit: "%",
        palette: Some("blues"),
        isovalue: Some(50.0),
        range: Some([0.0, 100.0]),
        ..UNKNOWN
    },
    Convention {
        id: "specific_humidity",
        name: Some("Specific humidity"),
        group: Moisture,
        unit: "g/kg",
        from: &[("", 1e3)],
        palette: Some("greens"),
        ..UNKNOWN
    },
    Convention {
        id: "moisture_flux",
        name: Some("Moisture flux"),
        group: Moisture,
        unit: "g/kg m/s",
        from: &[("m s-1", 1e3)],
        palette: Some("greens"),
        ..AS_WRITTEN
    },
    Convention {
        id: "temperature_anomaly",
        name: Some("Temperature less the level's mean"),
        group: Temperature,
        is_signed: true,
        ..AS_WRITTEN
    },
    Convention {
        id: "height_anomaly",
        name: Some("Height less the level's mean"),
        group: Pressure,
        unit: "dam",
        from: &[("m", 0.1)],
        ..SIGNED
    },
    Convention { id: "wind_along_section", name: Some("Wind along the section"), ..WIND },
    Convention { id: "wind_across_section", name: Some("Wind across the section"), ..WIND },
    Convention { id: "headwind", name: Some("Headwind"), group: Aviation, ..WIND },
];

pub fn of(variable: &Variable) -> Option<&'static Convention> {
    let unnamed = if conversion(&variable.units, "K").is_some() { &AS_WRITTEN } else { &UNKNOWN };
    FORMULAS.iter().find(|row| row.id == variable.name).or(Some(unnamed))
}
