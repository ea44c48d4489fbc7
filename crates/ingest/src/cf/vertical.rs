//! Finds the levels of a variable (CF 4.3).

use std::sync::Arc;

use skybrick_field::Levels;

use super::{hybrid::Formula, quantity, role::Role, units};
use crate::{
    Error, Level, Quantity,
    container::{Container, Dimension, Variable},
};

/// The most levels that ECMWF's models had before the 137.
const LARGEST_OLDER_ECMWF_MODEL: f64 = 91.0;

#[derive(Clone)]
pub struct Vertical {
    pub level_type: Arc<str>,
    pub levels: Arc<[Level]>,
    /// `[a in m, b]` of each level, where it lies at `a + b · orography`.
    pub over_terrain: Option<Arc<[[f64; 2]]>>,
}

impl Vertical {
    pub fn new(level_type: &str, levels: impl IntoIterator<Item = Level>) -> Self {
        Self { level_type: level_type.into(), levels: levels.into_iter().collect(), over_terrain: None }
    }

    pub fn surface() -> Self {
        Self::new("surface", [Level::Surface])
    }

    pub fn isobaric(pa: impl IntoIterator<Item = f64>) -> Self {
        Self::new("isobaricInhPa", pa.into_iter().map(|pa| Level::Pressure { pa }))
    }

    pub fn numbered(level_type: &str, numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::new(level_type, numbers.into_iter().map(|number| Level::Model { number }))
    }

    pub fn counted(level_type: &str, count: usize) -> Self {
        Self::numbered(level_type, (1..=count).map(|number| number as f64))
    }

    fn over_terrain(level_type: &str, rows: Arc<[[f64; 2]]>) -> Self {
        Self { over_terrain: Some(rows.clone()), ..Self::numbered(level_type, rows.iter().map(|[a, _]| *a)) }
    }

    /// Refuses levels that are missing or impossible, or not `count` in number.
    pub fn checked(self, count: usize) -> Result<Self, Error> {
        let is_sound = |level: &Level| match *level {
            Level::Surface => true,
            Level::Pressure { pa } => pa.is_finite() && pa > 0.0,
            Level::Hybrid { a_pa, b } => (a_pa + b).is_finite(),
            Level::Height { m: value } | Level::Model { number: value } => value.is_finite(),
        };
        if self.levels.len() != count || !self.levels.iter().all(is_sound) {
            return Err(Error::Unsupported("levels whose coordinate is missing or impossible".into()));
        }
        Ok(self)
    }
}

pub fn check_count(dimension: &Dimension) -> Result<(), Error> {
    if dimension.len > Levels::MAX_COUNT {
        let (name, most) = (&dimension.name, Levels::MAX_COUNT);
        return Err(Error::Unsupported(format!(
            "over {most} levels; `ncks -d {name},FIRST,LAST IN OUT` takes a part"
        )));
    }
    Ok(())
}

/// What is known of one variable's vertical dimension.
pub struct VerticalDimension<'a> {
    pub container: &'a Container,
    pub data: &'a Variable,
    /// `None` for a single level that has only a scalar coordinate.
    pub dimension: Option<&'a Dimension>,
    pub coordinates: Vec<&'a Variable>,
}

impl VerticalDimension<'_> {
    pub fn levels(&self) -> Result<Vertical, Error> {
        self.dimension.map_or(Ok(()), check_count)?;
        let is_model = self
            .coordinates
            .iter()
            .any(|own| is_model_level(own) || label(own).contains("generalized height"));
        // One level of many is kept, since the others may be in other files.
        let is_one_of_many = |vertical: &Vertical| match vertical.levels[..] {
            [Level::Pressure { .. } | Level::Hybrid { .. }] => true,
            [Level::Height { m }] => m != 0.0,
            _ => is_model,
        };
        match self.find().and_then(|vertical| vertical.checked(self.count())) {
            Ok(vertical) if self.count() > 1 || is_one_of_many(&vertical) => Ok(vertical),
            Err(error)
                if self.count() > 1 || is_model || matches!(error, Error::Io(_) | Error::Damaged(_)) =>
            {
                Err(error)
            }
            _ => Err(super::two_dimensional()),
        }
    }

    fn find(&self) -> Result<Vertical, Error> {
        let placed = self.coordinates.iter().find_map(|coordinate| self.placed_by(coordinate).transpose());
        placed.unwrap_or_else(|| self.numbered())
    }

    /// The levels, if a coordinate and its formula terms say where they are.
    fn placed_by(&self, coordinate: &Variable) -> Result<Option<Vertical>, Error> {
        let formula = Formula { container: self.container, coordinate };
        let label = label(coordinate);
        let scaled = |factor: f64| {
            Ok::<_, Error>(coordinate.coordinates()?.into_iter().map(move |value| value * factor))
        };
        let in_metres = units::factor(coordinate.units(), "m");

        if label.contains("hybrid height") || formula.term("orog").is_some() {
            let Some((a, b)) = formula.term("a").zip(formula.term("b")) else { return Ok(None) };
            let to_metres = units::factor(a.units(), "m").unwrap_or(1.0);
            let rows =
                formula.profile(a)?.0.into_iter().zip(formula.profile(b)?.0).map(|(a, b)| [a * to_metres, b]);
            return Ok(Some(Vertical::over_terrain(self.name(), rows.collect())));
        }
        if label.contains("sleve") || label.contains("ocean") {
            return Ok(None);
        }
        if label.contains("ln pressure") {
            return Ok(Some(Vertical::new("isobaricInhPa", formula.log_pressure_levels()?)));
        }
        if is_model_level(coordinate) || formula.term("b").is_some() {
            return Ok(formula.hybrid_levels(self.data)?.map(|levels| Vertical::new("hybrid", levels)));
        }
        if let Some(factor) = units::factor(coordinate.units(), "Pa") {
            return Ok(Some(Vertical::isobaric(scaled(factor)?)));
        }
        if label.contains("sigma") {
            return Ok(Some(Vertical::new("sigma", formula.sigma_levels()?)));
        }
        let says = |words: &[&str]| words.iter().any(|word| label.contains(word));
        match in_metres {
            Some(_) if self.has_placing_field() && !says(&["altitude", "sea level", "msl"]) => Ok(None),
            Some(_) if says(&["depth", "below", "soil"]) => {
                Err(Error::Unsupported("levels below the surface".into()))
            }
            Some(factor) if says(&["altitude", "sea level", "above sea", "abovesea", "msl", "alt "]) => {
                Ok(Some(Vertical::new("heightAboveSea", scaled(factor)?.map(|m| Level::Height { m }))))
            }
            Some(factor) if says(&["ground", "agl", "surface"]) || coordinate.standard_name() == "height" => {
                Ok(Some(Vertical::over_terrain(
                    "heightAboveGround",
                    scaled(factor)?.map(|m| [m, 1.0]).collect(),
                )))
            }
            Some(_) => Err(Error::Ambiguous(format!(
                "{0} may be above sea level or above the ground; say which with \
                 `ncatted -a standard_name,{0},o,c,altitude FILE` (or height)",
                coordinate.name
            ))),
            None if coordinate.attributes.text("positive") == "down" || coordinate.units().is_empty() => {
                // CDO and NCO may strip a hybrid coordinate of all that says so.
                let is_aligned = |name| {
                    self.container.variable(name).is_some_and(|b| b.dimensions == coordinate.dimensions)
                };
                let levels = if is_aligned("hybm") { formula.hybrid_levels(self.data)? } else { None };
                Ok(levels.map(|levels| Vertical::new("hybrid", levels)))
            }
            None => Ok(None),
        }
    }

    fn name(&self) -> &str {
        self.dimension
            .map(|own| &own.name)
            .or(self.coordinates.first().map(|own| &own.name))
            .map_or("", |name| name)
    }

    /// Whether the file gives each point's pressure or height on this dimension.
    fn has_placing_field(&self) -> bool {
        let places = |own: &Variable| {
            matches!(quantity::identify(own), Some((Quantity::Pressure | Quantity::Height, _)))
        };
        let is_on_levels =
            |own: &Variable| self.dimension.is_some_and(|levels| own.dimensions.contains(levels));
        self.container
            .variables
            .iter()
            .any(|own| own.dimensions.len() > 2 && is_on_levels(own) && places(own))
    }

    /// Levels that only a 3-D pressure or height can place, which may be in another file.
    fn numbered(&self) -> Result<Vertical, Error> {
        let name = self.name();
        let Some(&coordinate) = self.coordinates.first() else {
            if self.has_placing_field() || self.dimension.is_some_and(is_vertical) {
                return Ok(Vertical::counted(self.model_level_type(), self.count()));
            }
            return Err(super::unknown_dimension(name));
        };
        let numbers = coordinate.coordinates()?;
        if !self.has_placing_field() {
            if is_model_level(coordinate) && self.is_l137(&numbers)? {
                let formula = Formula { container: self.container, coordinate };
                if let Some(levels) = formula.l137_levels()? {
                    return Ok(Vertical::new("hybrid", levels));
                }
            }
            let is_nominal = units::factor(coordinate.units(), "Pa").is_some()
                || numbers.iter().any(|number| number.fract() != 0.0);
            if is_model_level(coordinate) && is_nominal {
                return Err(Error::Unsupported(format!(
                    "the hybrid levels of {name} lack their coefficients; copy them in with `ncks -A -v A,B SOURCE FILE`"
                )));
            }
            if coordinate.units().is_empty() && !is_model_level(coordinate) && looks_like_pressure(&numbers) {
                return Err(Error::Ambiguous(format!(
                    "{name} has no units; if it is pressure, `ncatted -a units,{name},o,c,hPa FILE` says so"
                )));
            }
        }
        Ok(Vertical::numbered(self.model_level_type(), numbers))
    }

    /// ICON and COSMO give heights on the half levels around the full ones, and number their dimensions
    /// anew in each file. These get the names that they have in GRIB, by which they are joined.
    fn model_level_type(&self) -> &str {
        let count = self.count();
        let has_length =
            |own: &Variable, len| own.dimensions.iter().any(|along| along.len == len && is_vertical(along));
        let is_height = |own: &Variable| matches!(quantity::identify(own), Some((Quantity::Height, _)));
        let any = |holds: &dyn Fn(&Variable) -> bool| {
            self.container.variables.iter().any(|own| own.dimensions.len() > 2 && holds(own))
        };
        let general = self.coordinates.first().filter(|own| label(own).contains("generalized height"));
        if general.is_some_and(|own| own.attributes.get("bounds").is_some())
            || any(&|own| is_height(own) && has_length(own, count + 1))
        {
            "generalVerticalLayer"
        } else if general.is_some()
            || any(&|own| is_height(own) && has_length(own, count)) && any(&|own| has_length(own, count - 1))
        {
            "generalVertical"
        } else {
            self.name()
        }
    }

    fn count(&self) -> usize {
        self.dimension.map_or(1, |own| own.len)
    }

    fn is_l137(&self, numbers: &[f64]) -> Result<bool, Error> {
        let global = &self.container.attributes;
        let is_ecmwf = global.text("history").contains("grib_to_netcdf")
            || global.text("GRIB_centre") == "ecmf"
            || ["ECMWF", "European Centre"].iter().any(|name| global.text("institution").contains(name));
        let highest = numbers.iter().copied().fold(0.0, f64::max);
        match self.data.attributes.number("GRIB_NV") {
            Some(coefficient_count) => Ok(coefficient_count == 2.0 * 138.0),
            None if !is_ecmwf => Ok(highest == 137.0),
            None if highest > LARGEST_OLDER_ECMWF_MODEL => Ok(true),
            None => Err(Error::Ambiguous(
                "ECMWF model levels without coefficients, and none beyond 91 to tell which model; \
                 for the 137 levels of ERA5, run `ncatted -a GRIB_NV,,o,s,276 FILE`"
                    .into(),
            )),
        }
    }
}

fn is_vertical(dimension: &Dimension) -> bool {
    Role::by_name(&dimension.name.to_lowercase()) == Some(Role::Vertical)
}

/// All that a coordinate says of itself, in lower-case words.
fn label(coordinate: &Variable) -> String {
    let said = ["standard_name", "long_name", "description", "units", "datum"]
        .map(|key| coordinate.attributes.text(key));
    format!("{} {}", coordinate.name, said.join(" ")).to_lowercase().replace('_', " ")
}

pub fn is_model_level(coordinate: &Variable) -> bool {
    let label = label(coordinate);
    ["hybrid", "model level", "ref full pressure", "ref half pressure"]
        .iter()
        .any(|words| label.contains(words))
}

/// Level numbers count in small steps; pressures in hPa or Pa reach far beyond their count.
fn looks_like_pressure(numbers: &[f64]) -> bool {
    numbers.iter().any(|&number| number > 200.0 && number > 2.0 * numbers.len() as f64)
}
