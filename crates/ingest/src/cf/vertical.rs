//! Finds the levels of a variable (CF 4.3).

use std::sync::Arc;

use skybrick_field::{Levels, standard_atmosphere};

use super::{hybrid::Formula, pyart, survey::Survey, units};
use crate::{
    Error, Level,
    container::{Dimension, Variable, remedy},
};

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

    fn above_sea(m: impl IntoIterator<Item = f64>) -> Self {
        Self::new("heightAboveSea", m.into_iter().map(|m| Level::Height { m }))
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

    /// Refuses levels that are missing, impossible or repeated, or not `count` in number.
    pub fn checked(self, count: usize) -> Result<Self, Error> {
        let is_sound = |level: &Level| match *level {
            Level::Surface | Level::Sweep { .. } => true,
            Level::Pressure { pa } => pa.is_finite() && pa > 0.0,
            Level::Hybrid { a_pa: a, b } | Level::HybridHeight { a_m: a, b } => (a + b).is_finite(),
            Level::Height { m: at } | Level::AboveGround { m: at } | Level::Model { number: at } => {
                at.is_finite()
            }
        };
        if self.levels.len() != count || !self.levels.iter().all(is_sound) {
            return Err(Error::Unsupported("levels whose coordinate is missing or impossible".into()));
        }
        if (1..count).any(|level| self.levels[..level].contains(&self.levels[level])) {
            return Err(Error::Unsupported("layers or levels whose coordinate repeats".into()));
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
    pub survey: &'a Survey<'a>,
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
            _ => self.flat(),
        }
    }

    /// A 2-D field, on a surface that is named as in GRIB, such as `heightAboveGround:2`.
    fn flat(&self) -> Result<Vertical, Error> {
        let stated = self.data.attributes.first_text(&["GRIB_typeOfLevel"]);
        // cfgrib attaches the scalar coordinates of all variables to each.
        let is_own = |own: &&&Variable| stated.is_none_or(|stated| stated == own.name);
        let value = self.coordinates.iter().find(is_own).map(|own| own.coordinates()).transpose()?;
        let level_type = match value.as_deref() {
            Some(&[value]) if value.is_normal() => format!("{}:{value}", stated.unwrap_or(self.name())),
            _ => stated.unwrap_or("surface").into(),
        };
        Ok(Vertical::new(&level_type, [Level::Surface]))
    }

    fn find(&self) -> Result<Vertical, Error> {
        let placed = self.coordinates.iter().find_map(|coordinate| self.placed_by(coordinate).transpose());
        placed.unwrap_or_else(|| self.numbered())
    }

    /// The levels, if a coordinate and its formula terms say where they are.
    fn placed_by(&self, coordinate: &Variable) -> Result<Option<Vertical>, Error> {
        let formula = Formula { container: self.survey.container, coordinate };
        let label = label(coordinate);
        let scaled = |factor: f64| {
            Ok::<_, Error>(coordinate.coordinates()?.into_iter().map(move |value| value * factor))
        };
        let in_metres = units::factor(coordinate.units(), "m");

        if let Some((base_m, factor)) = pyart::base_m(self.survey.container, coordinate)?.zip(in_metres) {
            return Ok(Some(Vertical::above_sea(scaled(factor)?.map(|m| base_m + m))));
        }
        if label.contains("hybrid height") || formula.term("orog").is_some() {
            return Ok(formula.height_rows()?.map(|rows| Vertical::over_terrain(self.name(), rows.into())));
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
        let says = |words: &[&str]| words.iter().any(|word| label.contains(word));
        if let Some(factor) = units::factor(coordinate.units(), "Pa") {
            // A pressure below that at the ground is no isobaric level.
            return if says(&["ground", "difference"]) {
                Ok(None)
            } else {
                Ok(Some(Vertical::isobaric(scaled(factor)?)))
            };
        }
        if says(&["sigma"]) {
            return Ok(formula.sigma_levels()?.map(|levels| Vertical::new("sigma", levels)));
        }
        let is_over_ground = says(&["ground", "agl", "above surface", "above the surface"]);
        let is_over_sea = !is_over_ground
            && says(&["altitude", "sea level", "above sea", "abovesea", "msl", " asl", "alt "]);
        let is_downward = coordinate.attributes.text("positive").eq_ignore_ascii_case("down");
        match in_metres {
            Some(_) if self.has_placing_field() && !is_over_sea => Ok(None),
            Some(_) if is_downward || says(&["depth", "below", "soil"]) => {
                Err(Error::Unsupported("levels below the surface".into()))
            }
            Some(factor) if says(&["barometric altitude", "pressure altitude", "flight level"]) => {
                Ok(Some(Vertical::isobaric(scaled(factor)?.map(standard_atmosphere::pressure_pa))))
            }
            Some(factor) if is_over_sea => Ok(Some(Vertical::above_sea(scaled(factor)?))),
            Some(factor) if is_over_ground || coordinate.standard_name() == "height" => Ok(Some(
                Vertical::over_terrain(Level::ABOVE_GROUND, scaled(factor)?.map(|m| [m, 1.0]).collect()),
            )),
            // Radar mosaics are made on constant altitudes.
            Some(factor) if !self.survey.moments.is_empty() => Ok(Some(Vertical::above_sea(scaled(factor)?))),
            Some(_) => Err(Error::Ambiguous(format!(
                "{} may be above sea level or above the ground; set its standard_name to altitude for the \
                 sea, or to height; {}",
                coordinate.name,
                remedy::set_attribute(&coordinate.name, "standard_name", "altitude")
            ))),
            None if is_downward || coordinate.units().is_empty() => {
                // CDO and NCO may strip a hybrid coordinate of all that says so.
                let is_aligned = |name| {
                    self.survey
                        .container
                        .variable(name)
                        .is_some_and(|b| b.dimensions == coordinate.dimensions)
                };
                let levels = if is_aligned("hybm") { formula.hybrid_levels(self.data)? } else { None };
                Ok(levels.map(|levels| Vertical::new("hybrid", levels)))
            }
            None => Ok(None),
        }
    }

    pub fn name(&self) -> &str {
        self.dimension
            .map(|own| &own.name)
            .or(self.coordinates.first().map(|own| &own.name))
            .map_or("", |name| name)
    }

    pub fn count(&self) -> usize {
        self.dimension.map_or(1, |own| own.len)
    }
}

/// All that a coordinate says of itself, in lower-case words.
pub fn label(coordinate: &Variable) -> String {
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
