//! What every reader yields: a description of a file, whose values are read only when asked for.
//!
//! A reader reports what one file says. Joining levels into fields, and fields to their surface
//! pressure or 3-D pressure, comes later, because those may be in other files.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};
use skybrick_field::{
    Grid, Plane, Time,
    radar::{COLUMN_PRODUCTS, repeat_of},
};

use crate::{Chunk, Error, LazyPlane, ReadPlanes, Volume, assemble::Claim, grib::MeshFile};

#[derive(Default)]
pub struct Source {
    /// The model or centre, for people.
    pub title: Option<String>,
    /// What tells its model from others.
    pub claims: BTreeSet<Claim>,
    pub stacks: Vec<Stack>,
    /// A radar's sweeps, which become stacks once all files are known.
    pub volumes: Vec<Volume>,
    /// Pieces of a radar's file, which become volumes once all files are known.
    pub chunks: Vec<Chunk>,
    /// A GRIB file's fields on meshes, which become stacks once all files are known.
    pub on_meshes: Option<MeshFile>,
    /// What is not read.
    pub skipped: Vec<Remark>,
    /// What the file does not state, and was concluded from units, shapes or values.
    pub inferred: Vec<Remark>,
}

/// What people are told about something in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Remark {
    /// With the command that would change it, where there is one.
    pub reason: String,
    pub name: String,
}

/// Some levels of one variable at one time, for one member.
#[derive(Clone)]
pub struct Stack {
    pub variable: Arc<VariableInfo>,
    /// The valid time; `None` if the file gives none.
    pub time: Option<Time>,
    /// When the forecast started.
    pub run: Option<Time>,
    /// `None` if it is no ensemble member.
    pub member: Option<u32>,
    pub grid: Arc<Grid>,
    /// As ecCodes' `typeOfLevel`, or the name of the vertical dimension.
    pub level_type: Arc<str>,
    /// All of one kind, in the file's order.
    pub levels: Arc<[Level]>,
    /// In the grid's order and the variable's own units.
    pub read: ReadPlanes,
}

impl Stack {
    pub fn planes(&self, levels: Range<usize>) -> Result<Vec<Plane>, Error> {
        LazyPlane::get_all((self.read)(levels)?)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableInfo {
    /// As in the file; for GRIB, the ecCodes short name.
    pub name: String,
    pub long_name: String,
    pub units: String,
    /// What it measures, with `[scale, offset]` such that `value · scale + offset` is in that
    /// quantity's unit.
    pub quantity: Option<(Quantity, [f64; 2])>,
    /// It is only an ingredient that the reader made, such as WRF's P + PB, and is not listed.
    pub hidden: bool,
}

impl VariableInfo {
    pub fn measures(&self, quantity: Quantity) -> bool {
        self.quantity.is_some_and(|(own, _)| own == quantity)
    }

    /// `[scale, offset]` to its quantity's unit; no change if it has none.
    pub fn conversion(&self) -> [f64; 2] {
        self.quantity.map_or([1.0, 0.0], |(_, conversion)| conversion)
    }

    /// Which repeat of a radar's low sweeps it is, from 1.
    pub fn repeat(&self) -> Option<usize> {
        repeat_of(&self.name).map(|(_, n)| n)
    }

    /// Its standard name, if its values are as that name promises without any conversion.
    pub fn standard_name(&self) -> Option<&'static str> {
        let (quantity, conversion) = self.quantity.filter(|_| self.repeat().is_none())?;
        quantity.standard().filter(|_| conversion == [1.0, 0.0]).map(|standard| standard.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// A 2-D field.
    Surface,
    Pressure {
        pa: f64,
    },
    /// A full level at `a + b · surface pressure`.
    Hybrid {
        a_pa: f64,
        b: f64,
    },
    /// Above sea level.
    Height {
        m: f64,
    },
    /// One height above the ground, which the reader also gives as a 2-D field, of the level type
    /// `heightAboveGround:M`. Enough of them make a volume, which stands on the orography.
    AboveGround {
        m: f64,
    },
    /// At `a + b · orography` above sea level.
    HybridHeight {
        a_m: f64,
        b: f64,
    },
    /// A radar's cone. Its rays and gates are in its label's [`crate::Polar`].
    Sweep {
        elevation_deg: f64,
    },
    /// Placed by a [`Quantity::Pressure`] or [`Quantity::Height`] of the same grid and level type.
    /// Numbers may count up or down.
    Model {
        number: f64,
    },
}

impl Level {
    /// The type of heights above the ground.
    pub const ABOVE_GROUND: &str = "heightAboveGround";
}

/// The quantities that placing and deriving fields need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// Pa.
    Pressure,
    /// Pa.
    SurfacePressure,
    /// ln(Pa).
    LogSurfacePressure,
    /// Of a grid point above sea level, in m.
    Height,
    /// The ground's height above sea level, in m.
    Orography,
    /// m; geopotential has the scale 1/g.
    GeopotentialHeight,
    /// K.
    Temperature,
    /// K.
    PotentialTemperature,
    /// K.
    EquivalentPotentialTemperature,
    /// K.
    DewPoint,
    /// kg/kg of moist air.
    SpecificHumidity,
    /// kg/kg of dry air.
    MixingRatio,
    /// %.
    RelativeHumidity,
    /// m/s.
    EastwardWind,
    /// m/s.
    NorthwardWind,
    /// m/s along the grid's x axis.
    GridXWind,
    /// m/s along the grid's y axis.
    GridYWind,
    /// m/s.
    WindSpeed,
    /// Where the wind comes from, in degrees clockwise from true north.
    WindDirection,
    /// 1/s.
    RelativeVorticity,
    /// PVU.
    PotentialVorticity,
    /// dBZ.
    Reflectivity,
    /// m/s away from the radar, folded into its Nyquist interval or not.
    RadialVelocity,
    /// m/s.
    SpectrumWidth,
    /// dB.
    DifferentialReflectivity,
    /// Between the two polarisations, from 0 to 1.
    CorrelationCoefficient,
    /// Degrees.
    DifferentialPhase,
    /// Degrees per km.
    SpecificDifferentialPhase,
    /// dBZ, without clutter and insects.
    CleanReflectivity,
    /// m/s away from the radar.
    DealiasedVelocity,
    /// 1/s.
    AzimuthalShear,
    /// dBZ.
    CompositeReflectivity,
    /// m above sea level.
    EchoTop,
    /// kg/m².
    VerticallyIntegratedLiquid,
}

/// A name that means the same quantity, in the same unit, whatever the file calls it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standard {
    pub quantity: Quantity,
    pub name: &'static str,
    pub long_name: &'static str,
    pub units: &'static str,
}

impl Standard {
    #[rustfmt::skip]
    pub const ALL: [Self; 24] = [
        Self::new(Quantity::Temperature, "temperature", "Temperature", "K"),
        Self::new(Quantity::DewPoint, "dew_point", "Dew point", "K"),
        Self::new(Quantity::PotentialTemperature, "potential_temperature", "Potential temperature", "K"),
        Self::new(Quantity::EquivalentPotentialTemperature, "equivalent_potential_temperature", "Equivalent potential temperature", "K"),
        Self::new(Quantity::RelativeHumidity, "relative_humidity", "Relative humidity", "%"),
        Self::new(Quantity::GeopotentialHeight, "geopotential_height", "Geopotential height", "m"),
        Self::new(Quantity::EastwardWind, "eastward_wind", "Eastward wind", "m/s"),
        Self::new(Quantity::NorthwardWind, "northward_wind", "Northward wind", "m/s"),
        Self::new(Quantity::WindSpeed, "wind_speed", "Wind speed", "m/s"),
        Self::new(Quantity::RelativeVorticity, "relative_vorticity", "Relative vorticity", "1/s"),
        Self::new(Quantity::PotentialVorticity, "potential_vorticity", "Potential vorticity", "PVU"),
        Self::new(Quantity::Reflectivity, "reflectivity", "Reflectivity", "dBZ"),
        Self::new(Quantity::RadialVelocity, "radial_velocity", "Radial velocity", "m/s"),
        Self::new(Quantity::SpectrumWidth, "spectrum_width", "Spectrum width", "m/s"),
        Self::new(Quantity::DifferentialReflectivity, "differential_reflectivity", "Differential reflectivity", "dB"),
        Self::new(Quantity::CorrelationCoefficient, "correlation_coefficient", "Correlation coefficient", ""),
        Self::new(Quantity::DifferentialPhase, "differential_phase", "Differential phase", "°"),
        Self::new(Quantity::SpecificDifferentialPhase, "specific_differential_phase", "Specific differential phase", "°/km"),
        Self::new(Quantity::CleanReflectivity, "clean_reflectivity", "Reflectivity without clutter", "dBZ"),
        Self::new(Quantity::DealiasedVelocity, "dealiased_velocity", "Dealiased velocity", "m/s"),
        Self::new(Quantity::AzimuthalShear, "azimuthal_shear", "Azimuthal shear", "1/s"),
        Self::new(Quantity::CompositeReflectivity, COLUMN_PRODUCTS[0], "Composite reflectivity", "dBZ"),
        Self::new(Quantity::EchoTop, COLUMN_PRODUCTS[1], "Echo top", "m"),
        Self::new(Quantity::VerticallyIntegratedLiquid, COLUMN_PRODUCTS[2], "Vertically integrated liquid", "kg/m²"),
    ];

    const fn new(
        quantity: Quantity,
        name: &'static str,
        long_name: &'static str,
        units: &'static str,
    ) -> Self {
        Self { quantity, name, long_name, units }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|standard| standard.name == name)
    }
}

impl From<Standard> for VariableInfo {
    fn from(Standard { quantity, name, long_name, units }: Standard) -> Self {
        Self {
            name: name.into(),
            long_name: long_name.into(),
            units: units.into(),
            quantity: Some((quantity, [1.0, 0.0])),
            hidden: false,
        }
    }
}

impl Quantity {
    pub fn standard(self) -> Option<Standard> {
        Standard::ALL.into_iter().find(|standard| standard.quantity == self)
    }
}
