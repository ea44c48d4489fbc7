//! The quantities. Of those whose words and unit fit a variable, the first counts.

use skybrick_field::thermodynamics::GRAVITY;

use super::{Convention, Group::*, UNKNOWN};

/// As `words`: the unit alone tells the quantity.
const ANY: &[&str] = &[""];

const WIND: Convention = Convention { group: Wind, unit: "kt", interval: Some(20.0), ..UNKNOWN };
const WIND_PART: Convention = Convention { is_signed: true, ..WIND };
const TEMPERATURE: Convention =
    Convention { group: Temperature, unit: "°C", palette: Some("spectral"), interval: Some(5.0), ..UNKNOWN };
const THETA: Convention = Convention { unit: "K", is_unit_fixed: true, interval: Some(4.0), ..TEMPERATURE };
const MIXING_RATIO: Convention =
    Convention { group: Moisture, unit: "g/kg", from: &[("kg/kg", 1e3)], palette: Some("greens"), ..UNKNOWN };
const PERCENTAGE: Convention = Convention {
    group: Moisture,
    unit: "%",
    from: &[("percent", 1.0), ("1", 100.0), ("(0 - 1)", 100.0)],
    interval: Some(20.0),
    ..UNKNOWN
};
/// A kilogram of water on a square metre is a millimetre deep.
const RAIN: Convention = Convention {
    group: Precipitation,
    unit: "mm",
    from: &[("kg m-2", 1.0), ("kg/m2", 1.0), ("m", 1e3), ("cm", 10.0)],
    palette: Some("rain"),
    ..UNKNOWN
};
const RAIN_RATE: Convention = Convention {
    unit: "mm/h",
    from: &[
        ("kg m-2 s-1", 3600.0),
        ("kg/m2/s", 3600.0),
        ("mm/s", 3600.0),
        ("m/s", 3.6e6),
        ("mm/hr", 1.0),
        ("mm/day", 1.0 / 24.0),
    ],
    // Even in m/s, it is no speed.
    is_unit_fixed: true,
    ..RAIN
};
const PRESSURE: Convention =
    Convention { group: Pressure, unit: "hPa", from: &[("Pa", 0.01), ("mb", 1.0), ("mbar", 1.0)], ..UNKNOWN };
const HEIGHT: Convention = Convention {
    name: Some("Geopotential height"),
    group: Pressure,
    unit: "dam",
    interval: Some(4.0),
    ..UNKNOWN
};
const VERTICAL_MOTION: Convention = Convention {
    name: Some("Vertical velocity"),
    group: Dynamics,
    names: "w wz wa wap omega dzdt",
    is_unit_fixed: true,
    is_signed: true,
    ..UNKNOWN
};
const VORTICITY: Convention =
    Convention { group: Dynamics, unit: "×10⁻⁵ s⁻¹", from: &[("s-1", 1e5), ("1/s", 1e5)], ..UNKNOWN };
/// Their long names say more, such as whether a velocity is dealiased.
const MOMENT: Convention = Convention { group: Radar, ..UNKNOWN };
const ECHO: Convention = Convention {
    unit: "dBZ",
    palette: Some("nws_reflectivity"),
    interval: Some(10.0),
    isovalue: Some(40.0),
    // Less is mostly the blend of an echo with the clear beam above it, which would put a grey roof on each storm.
    least: Some(5.0),
    // Rain is a veil through which the cores show.
    opacity: Some(&[[10.0, 0.0], [20.0, 0.02], [35.0, 0.08], [45.0, 0.25], [55.0, 0.8]]),
    ..MOMENT
};
const VELOCITY: Convention = Convention { unit: "m/s", palette: Some("velocity"), is_signed: true, ..MOMENT };

pub static TABLE: &[Convention] = &[
    Convention { id: "reflectivity", words: ANY, ..ECHO },
    Convention { id: "clean_reflectivity", name: Some("Reflectivity without clutter"), ..ECHO },
    Convention { id: "composite_reflectivity", name: Some("Composite reflectivity"), ..ECHO },
    Convention { id: "radial_velocity", ..VELOCITY },
    Convention { id: "dealiased_velocity", name: Some("Dealiased velocity"), ..VELOCITY },
    Convention { id: "storm_relative_velocity", name: Some("Storm-relative velocity"), ..VELOCITY },
    Convention {
        id: "azimuthal_shear",
        name: Some("Azimuthal shear"),
        unit: "×10⁻³ s⁻¹",
        from: &[("1/s", 1e3)],
        is_signed: true,
        isovalue: Some(6.0),
        range: Some([-15.0, 15.0]),
        ..MOMENT
    },
    Convention {
        id: "echo_top",
        name: Some("Echo top"),
        unit: "km",
        from: &[("m", 1e-3)],
        palette: Some("echo_top"),
        ..MOMENT
    },
    Convention {
        id: "vil",
        name: Some("VIL"),
        unit: "kg/m²",
        from: &[("kg m-2", 1.0), ("kg/m2", 1.0)],
        palette: Some("vil"),
        ..MOMENT
    },
    Convention {
        id: "hail_size",
        name: Some("Hail size (MESH)"),
        unit: "mm",
        palette: Some("hail"),
        ..MOMENT
    },
    Convention {
        id: "hail_probability",
        name: Some("Probability of severe hail (POSH)"),
        unit: "%",
        palette: Some("purples"),
        range: Some([0.0, 100.0]),
        least: Some(10.0),
        ..MOMENT
    },
    Convention { id: "spectrum_width", unit: "m/s", palette: Some("spectrum_width"), ..MOMENT },
    Convention {
        id: "differential_reflectivity",
        unit: "dB",
        palette: Some("zdr"),
        // Columns of large drops stand out.
        opacity: Some(&[[1.0, 0.02], [4.0, 0.25]]),
        ..MOMENT
    },
    Convention {
        id: "correlation_coefficient",
        palette: Some("cc"),
        // Below this, an echo is no longer all rain or all snow.
        isovalue: Some(0.9),
        // Rain and snow are a veil, through which hail, debris and the melting layer show.
        opacity: Some(&[[0.8, 0.2], [0.92, 0.08], [0.98, 0.03]]),
        ..MOMENT
    },
    Convention { id: "differential_phase", palette: Some("twilight"), ..MOMENT },
    Convention { id: "specific_differential_phase", palette: Some("kdp"), ..MOMENT },
    Convention { id: "omega", words: &["vertical", "omega"], unit: "Pa/s", ..VERTICAL_MOTION },
    Convention {
        id: "upward_wind",
        words: &["vertical vel", "vertical wind", "upward", "z-wind"],
        unit: "m/s",
        ..VERTICAL_MOTION
    },
    Convention { id: "relative_vorticity", name: Some("Relative vorticity"), is_signed: true, ..VORTICITY },
    Convention { id: "vorticity", words: &["vorticity", "divergence"], ..VORTICITY },
    Convention {
        id: "potential_vorticity",
        name: Some("Potential vorticity"),
        group: Dynamics,
        words: ANY,
        unit: "PVU",
        from: &[("K m2 kg-1 s-1", 1e6), ("m2 K kg-1 s-1", 1e6), ("m2 s-1 K kg-1", 1e6)],
        interval: Some(1.0),
        isovalue: Some(2.0),
        ..UNKNOWN
    },
    Convention {
        id: "convective_energy",
        group: Dynamics,
        words: &["convective", "cape"],
        unit: "J/kg",
        ..UNKNOWN
    },
    // In °C, these would be off by 273.
    Convention {
        id: "temperature_departure",
        group: Temperature,
        words: &[
            "anomal",
            "pert",
            "diff",
            "deviation",
            "depression",
            "spread",
            "error",
            "bias",
            "incr",
            "lifted",
            "showalter",
            "k index",
            "totals",
        ],
        unit: "K",
        is_unit_fixed: true,
        ..UNKNOWN
    },
    Convention {
        id: "potential_temperature",
        name: Some("Potential temperature"),
        words: &["potential temp"],
        ..THETA
    },
    Convention {
        id: "equivalent_potential_temperature",
        name: Some("Equivalent potential temperature"),
        ..THETA
    },
    Convention { id: "dew_point", name: Some("Dew point"), group: Moisture, words: &["dew"], ..TEMPERATURE },
    Convention {
        id: "temperature_2m",
        name: Some("2 m temperature"),
        names: "2t t2 t2m t_2m",
        ..TEMPERATURE
    },
    Convention {
        id: "temperature",
        name: Some("Temperature"),
        words: &["temperature"],
        isovalue: Some(0.0),
        ..TEMPERATURE
    },
    Convention {
        id: "relative_humidity",
        name: Some("Relative humidity"),
        words: &["relative humidity"],
        palette: Some("blues"),
        isovalue: Some(90.0),
        ..PERCENTAGE
    },
    Convention { id: "cloud_cover", words: &["cloud"], palette: Some("greys"), ..PERCENTAGE },
    Convention { id: "ozone", words: &["ozone"], unit: "mg/kg", from: &[("kg/kg", 1e6)], ..UNKNOWN },
    Convention {
        id: "water_content",
        words: &["humidity", "water", "vapo", "cloud", "rain", "snow", "ice", "graupel", "hail", "qv"],
        ..MIXING_RATIO
    },
    Convention {
        id: "column_water",
        group: Moisture,
        words: &["precipitable water", "column water", "cloud water"],
        palette: Some("greens"),
        ..RAIN
    },
    Convention {
        id: "precipitation",
        name: Some("Total precipitation"),
        names: "tp apcp tot_prec precipitation_amount",
        ..RAIN
    },
    Convention {
        id: "grid_scale_precipitation",
        name: Some("Grid-scale precipitation"),
        names: "lsp ncpcp rainnc",
        ..RAIN
    },
    Convention {
        id: "convective_precipitation",
        name: Some("Convective precipitation"),
        names: "cp acpcp rainc",
        ..RAIN
    },
    Convention { id: "other_precipitation", words: &["precipitation", "rainfall"], ..RAIN },
    Convention {
        id: "precipitation_rate",
        name: Some("Precipitation rate"),
        names: "prate tprate mtpr pr precipitation_flux",
        ..RAIN_RATE
    },
    Convention {
        id: "other_precipitation_rate",
        words: &["precipitation rate", "rain rate", "rainfall rate"],
        ..RAIN_RATE
    },
    Convention {
        id: "wind_speed",
        name: Some("Wind speed"),
        words: &["wind speed", "gust"],
        palette: Some("plasma"),
        ..WIND
    },
    Convention { id: "eastward_wind", name: Some("Eastward wind"), ..WIND_PART },
    Convention { id: "northward_wind", name: Some("Northward wind"), ..WIND_PART },
    Convention { id: "wind_at_10m", names: "u10 v10", ..WIND_PART },
    Convention { id: "other_wind", words: &["wind", "storm motion"], ..WIND },
    Convention {
        id: "sea_level_pressure",
        name: Some("Sea-level pressure"),
        names: "msl prmsl mslp mslet mslma pmsl psl slp air_pressure_at_sea_level air_pressure_at_mean_sea_level",
        interval: Some(4.0),
        ..PRESSURE
    },
    Convention { id: "other_pressure", words: ANY, ..PRESSURE },
    Convention { id: "geopotential_height", names: "gh zg", from: &[("m", 0.1), ("gpm", 0.1)], ..HEIGHT },
    Convention { id: "geopotential", names: "z", from: &[("m2 s-2", 0.1 / GRAVITY)], ..HEIGHT },
    Convention {
        id: "energy_flux",
        group: Fluxes,
        words: ANY,
        unit: "W/m²",
        from: &[("W m-2", 1.0)],
        ..UNKNOWN
    },
];
