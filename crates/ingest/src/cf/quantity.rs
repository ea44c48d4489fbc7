//! Which [`Quantity`] a variable is: by its standard name, else its long name, else its name, and
//! only ever if its units fit.

use skybrick_field::thermodynamics::GRAVITY;

use super::units;
use crate::{Quantity, container::Variable};

/// A quantity, its unit, its descriptions, and the names that mean it where nothing describes a variable.
const KNOWN: &[(Quantity, &str, &[&str], &str)] = &[
    (
        Quantity::Pressure,
        "Pa",
        &["air pressure", "pressure", "mid level pressure"],
        "p pres prs pressure pmid pfull",
    ),
    (
        Quantity::SurfacePressure,
        "Pa",
        &[
            "surface air pressure",
            "surface pressure",
            "pressure @ ground or water surface",
            "surface pressure in pa",
        ],
        "ps sp psfc aps pressfc pres_surface",
    ),
    (
        Quantity::LogSurfacePressure,
        "",
        &["logarithm of surface pressure", "log surface pressure"],
        "lnsp lsp",
    ),
    (
        Quantity::Height,
        "m",
        &[
            "altitude",
            "height above mean sea level",
            "geometric height",
            "geometric height at full level center",
            "geometric height at half level center",
            "geometric height of the layer limits above sea level(nn)",
        ],
        "hhl z_mc z_ifc",
    ),
    (
        Quantity::Orography,
        "m",
        &[
            "surface altitude",
            "surface geopotential",
            "surface geopotential height",
            "orography",
            "geopotential at surface",
            "geopotential (at the surface = orography)",
            "surface height",
            "geopotential height @ ground or water surface",
        ],
        "orog hsurf phis hgtsfc hgt_surface topography_c",
    ),
    (
        Quantity::GeopotentialHeight,
        "m",
        &["geopotential height", "geopotential", "mid layer heights"],
        "gh zg hgt z3 geopotential",
    ),
    (Quantity::Temperature, "K", &["air temperature", "temperature"], "t ta tk temp tmp air temperature"),
    (
        Quantity::PotentialTemperature,
        "K",
        &["air potential temperature", "potential temperature"],
        "pt theta",
    ),
    (
        Quantity::EquivalentPotentialTemperature,
        "K",
        &["air equivalent potential temperature", "equivalent potential temperature"],
        "theta_e",
    ),
    (Quantity::DewPoint, "K", &["dew point temperature", "dewpoint temperature"], "dpt td"),
    (Quantity::SpecificHumidity, "1", &["specific humidity"], "q hus shum spfh"),
    (Quantity::MixingRatio, "1", &["humidity mixing ratio", "water vapor mixing ratio"], "mixr"),
    (Quantity::RelativeHumidity, "%", &["relative humidity"], "r rh hur rhum relhum"),
    (
        Quantity::EastwardWind,
        "m/s",
        &["eastward wind", "zonal wind", "u component of wind"],
        "u ua uwnd ugrd",
    ),
    (
        Quantity::NorthwardWind,
        "m/s",
        &["northward wind", "meridional wind", "v component of wind"],
        "v va vwnd vgrd",
    ),
    (Quantity::GridXWind, "m/s", &["x wind", "grid eastward wind"], "x_wind"),
    (Quantity::GridYWind, "m/s", &["y wind", "grid northward wind"], "y_wind"),
    (Quantity::WindSpeed, "m/s", &["wind speed"], "ws wspd wind_speed"),
    (
        Quantity::WindDirection,
        "degree",
        &["wind from direction", "wind direction (from which blowing)"],
        "wdir",
    ),
    (
        Quantity::RelativeVorticity,
        "1/s",
        &[
            "atmosphere relative vorticity",
            "atmosphere upward relative vorticity",
            "relative vorticity",
            "vorticity (relative)",
        ],
        "vo vorticity",
    ),
    (Quantity::PotentialVorticity, "PVU", &["ertel potential vorticity", "potential vorticity"], "pv epv"),
    (
        Quantity::Reflectivity,
        "dBZ",
        &["equivalent reflectivity factor", "reflectivity"],
        "dbz dbzh refd refl_10cm",
    ),
];

/// Words in a long name that make a variable something else than its short name suggests.
const QUALIFIERS: &[&str] = &[
    "perturb",
    "anomal",
    "deviation",
    "virtual",
    "soil",
    "sea ",
    "ocean",
    "water",
    "spread",
    "error",
    "increment",
    "bias",
    "base state",
    "reference",
    "thickness",
];

pub type Measured = (Quantity, [f64; 2]);

pub fn identify(variable: &Variable) -> Option<Measured> {
    measured_as(named(variable)?, variable)
}

/// What a variable is called, whatever its units.
pub fn named(variable: &Variable) -> Option<Quantity> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-'], " ");
    let long_name = plain(variable.attributes.first_text(&["long_name", "description"]).unwrap_or(""));
    let (standard_name, name) = (plain(variable.standard_name()), variable.name.to_lowercase());
    let described_as = |text: &str| KNOWN.iter().find(|known| known.2.contains(&text)).map(|known| known.0);
    let by_name = || {
        // Otherwise `z` is a coordinate, or a height above who knows what.
        let is_geopotential =
            name == "z" && variable.dimensions.len() > 2 && units::factor(variable.units(), "m").is_none();
        let customary = KNOWN.iter().find(|known| known.3.split(' ').any(|own| own == name));
        (customary.map(|known| known.0).or_else(|| described_as(&plain(&name))))
            .or(is_geopotential.then_some(Quantity::GeopotentialHeight))
            .filter(|own| *own != Quantity::Height || !long_name.contains("ground"))
            .filter(|_| !QUALIFIERS.iter().any(|word| long_name.contains(word)))
    };
    let quantity = if matches!(&*standard_name, "" | "unknown") || standard_name == long_name {
        described_as(&long_name)
            // The GrADS Data Server: "** (1000 975 .. 1) temperature [k]".
            .or_else(|| described_as(long_name.split_once(") ")?.1.split_once(" [")?.0))
            // netCDF-Java adds the level: "Temperature @ Isobaric surface".
            .or_else(|| described_as(long_name.split_once(" @ ")?.0))
            .or_else(by_name)
    } else {
        described_as(&standard_name)
    };
    // ERA5's copies describe the ground's geopotential as any other, and only name it apart.
    let is_ground = quantity == Some(Quantity::GeopotentialHeight) && by_name() == Some(Quantity::Orography);
    if is_ground { Some(Quantity::Orography) } else { quantity }
}

/// The conversion from a variable's units, if they fit `quantity`.
pub fn measured_as(quantity: Quantity, variable: &Variable) -> Option<Measured> {
    let (given, wanted) = (variable.units(), KNOWN.iter().find(|known| known.0 == quantity)?.1);
    let conversion = match quantity {
        // `lsp` is also large-scale precipitation.
        Quantity::LogSurfacePressure if given.starts_with(['m', 'k']) => return None,
        Quantity::LogSurfacePressure => [1.0, 0.0],
        Quantity::SurfacePressure if given.contains("ln(re 1Pa)") || given.contains("ln(re 1 Pa)") => {
            return Some((Quantity::LogSurfacePressure, [1.0, 0.0]));
        }
        Quantity::Reflectivity => given.to_lowercase().starts_with("db").then_some([1.0, 0.0])?,
        Quantity::WindDirection => given.to_lowercase().starts_with("deg").then_some([1.0, 0.0])?,
        // Without units, it might be a fraction or a percentage.
        Quantity::RelativeHumidity if given.is_empty() => return None,
        Quantity::GeopotentialHeight | Quantity::Orography => units::conversion(given, wanted)
            .or_else(|| Some([units::factor(given, "m2 s-2")? / GRAVITY, 0.0]))?,
        _ => units::conversion(given, wanted)?,
    };
    Some((quantity, conversion))
}
