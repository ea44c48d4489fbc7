//! The formulas that have names. A dataset's own variable of such a name comes first.

/// These stand for a variable.
pub const NAMED: [(&str, &str); 17] = [
    ("thickness", "geopotential_height[500 hPa] - geopotential_height[1000 hPa]"),
    ("divergence", "divergence(eastward_wind, northward_wind)"),
    (
        "deformation",
        "hypot(stretching(eastward_wind, northward_wind), shearing(eastward_wind, northward_wind))",
    ),
    ("temperature_advection", "advection(temperature)"),
    ("vorticity_advection", "advection(relative_vorticity + coriolis)"),
    ("frontogenesis", "frontogenesis(potential_temperature)"),
    ("vertical_shear", "hypot(ddz(eastward_wind), ddz(northward_wind))"),
    // Where there is no shear, it has no bound.
    (
        "richardson_number",
        "max(-100, min(100, gravity * ddz(potential_temperature) / potential_temperature / vertical_shear^2))",
    ),
    ("ellrod_index", "vertical_shear * deformation"),
    (
        "icing_index",
        "max(0, 2 * min(relative_humidity, 100) - 100) * max(0, 1 - ((temperature - -7 °C) / 7 K)^2)",
    ),
    (
        "specific_humidity",
        "0.622 / (pressure / (relative_humidity / 100 % * saturation(temperature)) - 0.378)",
    ),
    ("moisture_flux", "specific_humidity * hypot(eastward_wind, northward_wind)"),
    ("temperature_anomaly", "anomaly(temperature)"),
    ("height_anomaly", "anomaly(geopotential_height)"),
    ("wind_along_section", "eastward_wind * section_east + northward_wind * section_north"),
    ("wind_across_section", "northward_wind * section_east - eastward_wind * section_north"),
    ("headwind", "-wind_along_section"),
];

/// These are functions of `x`.
pub(super) const FUNCTIONS: [(&str, &str); 7] = [
    ("sqrt", "x^0.5"),
    ("ddp", "derivative(x, pressure)"),
    ("ddz", "derivative(x, height)"),
    ("column", "-integral(x, pressure) / gravity"),
    ("advection", "-(eastward_wind * ddx(x) + northward_wind * ddy(x))"),
    ("anomaly", "x - level_mean(x)"),
    // Petterssen's.
    (
        "frontogenesis",
        "(-0.5 * (ddx(x)^2 + ddy(x)^2) * divergence(eastward_wind, northward_wind) \
         - 0.5 * (ddx(x)^2 - ddy(x)^2) * stretching(eastward_wind, northward_wind) \
         - ddx(x) * ddy(x) * shearing(eastward_wind, northward_wind)) \
         / max(hypot(ddx(x), ddy(x)), 1e-12 K / 1 m)",
    ),
];

pub fn named(name: &str) -> Option<&'static str> {
    NAMED.iter().find(|row| row.0 == name).map(|row| row.1)
}
