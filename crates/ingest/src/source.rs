//! What every reader yields: a description of a file, whose values are read only when asked for.
//!
//! A reader reports what one file says. Joining levels into fields, and fields to their surface
//! pressure or 3-D pressure, comes later, because those may be in other files.

use std::{ops::Range, sync::Arc};

use skybrick_field::{Grid, Plane, Time};

use crate::Error;

#[derive(Default)]
pub struct Source {
    /// The model or centre, for people.
    pub title: Option<String>,
    pub stacks: Vec<Stack>,
    pub skipped: Vec<Skipped>,
}

/// Something in a file that is not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    /// With the command that would make it readable, where there is one.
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
    pub read: ReadPlanes,
}

/// Reads a range of a stack's levels, in the grid's order and the variable's own units.
pub type ReadPlanes = Arc<dyn Fn(Range<usize>) -> Result<Vec<Plane>, Error> + Send + Sync>;

#[derive(Clone, Debug, PartialEq)]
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

#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// Placed by a [`Quantity::Pressure`] or [`Quantity::Height`] of the same grid and level type.
    /// Numbers may count up or down.
    Model {
        number: f64,
    },
}

/// The quantities that placing and deriving fields need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// 1/s.
    RelativeVorticity,
    /// PVU.
    PotentialVorticity,
    /// dBZ.
    Reflectivity,
}
