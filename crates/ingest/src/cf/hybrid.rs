//! Levels at `a + b · surface pressure` (CF appendix D), as each writer spells them.

use std::sync::Arc;

use super::{l137, units};
use crate::{
    Error, Level,
    container::{Container, Dimension, Variable},
};

/// The reference pressure of NCAR's models, whose files often leave it out.
pub const DEFAULT_P0_PA: f64 = 100_000.0;
/// An `a` without units that exceeds this is in Pa, and no share of the reference pressure.
pub const LARGEST_SHARE: f64 = 2.0;
/// Coefficients that files carry without formula terms: full levels first.
const CUSTOMARY_NAMES: [[&str; 2]; 5] =
    [["hyam", "hybm"], ["hyai", "hybi"], ["ap", "b"], ["ak", "bk"], ["pk", "bk"]];

/// A level coordinate, with the file that may hold its coefficients.
pub struct Formula<'a> {
    pub container: &'a Container,
    pub coordinate: &'a Variable,
}

/// `[a in Pa, b]` of some levels.
struct Table {
    rows: Vec<[f64; 2]>,
    /// The rows are those of the coordinate, one for one.
    is_aligned: bool,
}

impl<'a> Formula<'a> {
    /// The variable that `formula_terms`, or NCAR's older `A_var` and the like, gives for a term.
    pub fn term(&self, term: &str) -> Option<&'a Arc<Variable>> {
        let attributes = &self.coordinate.attributes;
        let mut words =
            attributes.text("formula_terms").split([' ', ':', '\n', '\t']).filter(|word| !word.is_empty());
        let listed = std::iter::from_fn(|| words.next().zip(words.next()))
            .find(|(own, _)| own.eq_ignore_ascii_case(term));
        let name =
            listed.map_or_else(|| attributes.text(&format!("{}_var", term.to_uppercase())), |(_, name)| name);
        (!name.is_empty()).then(|| self.container.variable(name))?
    }

    /// A term's values along one dimension, which is returned too. Copies over time and pairs of
    /// bounds are averaged away.
    fn profile(&self, term: &'a Variable) -> Result<(Vec<f64>, Option<&'a Dimension>), Error> {
        let dimensions = &term.dimensions;
        let own = self.coordinate.dimensions.first().and_then(|own| term.axis_of(&own.name));
        let Some(axis) = own.or(dimensions.len().checked_sub(1)) else {
            return Ok((term.coordinates()?, None));
        };
        let values = term.coordinates()?;
        let (count, stride) =
            (dimensions[axis].len, dimensions[axis + 1..].iter().map(|own| own.len).product::<usize>());
        let mut means = vec![0.0; count.min(values.len())];
        for (index, value) in values.iter().enumerate() {
            means[index / stride % count] += value / (values.len() / count) as f64;
        }
        Ok((means, Some(&dimensions[axis])))
    }

    fn pressure_term(&self, term: Option<&Arc<Variable>>) -> Result<Option<f64>, Error> {
        let Some(term) = term else { return Ok(None) };
        Ok(term.coordinates()?.first().map(|value| value * units::factor(term.units(), "Pa").unwrap_or(1.0)))
    }

    fn reference_pa(&self) -> Result<f64, Error> {
        Ok(self.pressure_term(self.term("p0").or(self.container.variable("P0")))?.unwrap_or(DEFAULT_P0_PA))
    }

    /// `None` if the coordinate only numbers them.
    pub fn sigma_levels(&self) -> Result<Option<Vec<Level>>, Error> {
        let top_pa = self.pressure_term(self.term("ptop"))?.unwrap_or(0.0);
        let sigmas = self.term_or_own("sigma")?;
        let level =
            |b: f64| (0.0..=1.0).contains(&b).then_some(Level::Hybrid { a_pa: top_pa * (1.0 - b), b });
        Ok(sigmas.into_iter().map(level).collect())
    }

    pub fn log_pressure_levels(&self) -> Result<Vec<Level>, Error> {
        let p0 = self.reference_pa()?;
        Ok(self
            .term_or_own("lev")?
            .into_iter()
            .map(|lev| Level::Pressure { pa: p0 * (-lev).exp() })
            .collect())
    }

    /// `[a in m, b]` of hybrid heights; `None` if the file lacks them.
    pub fn height_rows(&self) -> Result<Option<Vec<[f64; 2]>>, Error> {
        let Some((a, b)) = self.term("a").zip(self.term("b")) else { return Ok(None) };
        let to_metres = units::factor(a.units(), "m").unwrap_or(1.0);
        Ok(Some(
            self.profile(a)?.0.into_iter().zip(self.profile(b)?.0).map(|(a, b)| [a * to_metres, b]).collect(),
        ))
    }

    /// A term that is usually the coordinate itself.
    fn term_or_own(&self, term: &str) -> Result<Vec<f64>, Error> {
        self.term(term).map_or_else(|| self.coordinate.coordinates(), |term| Ok(self.profile(term)?.0))
    }

    /// `None` if the file has no coefficients for these levels. `data` is a variable on them.
    pub fn hybrid_levels(&self, data: &Variable) -> Result<Option<Vec<Level>>, Error> {
        let values = self.coordinate.coordinates()?;
        let rows = match self.table()?.or_else(|| self.table_in_attributes(data)) {
            Some(Table { rows, is_aligned: true }) => Some(rows),
            Some(Table { rows, .. }) => self.pick(&rows, &values),
            None => None,
        };
        Ok(rows.map(as_levels))
    }

    /// ECMWF's 137 levels, for a coordinate of level numbers.
    pub fn l137_levels(&self) -> Result<Option<Vec<Level>>, Error> {
        Ok(by_number(&full_levels(&l137::HALF_LEVELS), &self.coordinate.coordinates()?).map(as_levels))
    }

    pub fn has_customary_table(&self) -> bool {
        self.customary_terms().next().is_some()
    }

    fn customary_terms(&self) -> impl Iterator<Item = (&'a Arc<Variable>, &'a Arc<Variable>)> {
        let container = self.container;
        CUSTOMARY_NAMES.iter().filter_map(|[a, b]| container.variable(a).zip(container.variable(b)))
    }

    fn table(&self) -> Result<Option<Table>, Error> {
        let own = self.coordinate.dimensions.first();
        let stated = self.term("ap").or(self.term("a")).zip(self.term("b"));
        let pairs: Vec<_> = stated.into_iter().chain(self.customary_terms()).collect();
        let is_along =
            |term: &Variable| own.map_or(term.dimensions.is_empty(), |own| term.dimensions.contains(own));
        let aligned = pairs.iter().find(|(_, b)| stated.is_none() && is_along(b));
        let Some((a, b)) = aligned.or(pairs.first()) else { return Ok(None) };

        let ((a_values, _), (b_values, along)) = (self.profile(a)?, self.profile(b)?);
        let is_pressure = self.term("ap").is_some() || a_values.iter().any(|&a| a > LARGEST_SHARE);
        let unit_pa = match units::factor(a.units(), "Pa") {
            Some(factor) => factor,
            None if is_pressure => 1.0,
            None => self.reference_pa()?,
        };
        let rows = a_values.iter().zip(&b_values).map(|(a, &b)| [a * unit_pa, b]).collect();
        Ok((a_values.len() == b_values.len()).then_some(Table { rows, is_aligned: along == own }))
    }

    /// Half levels as cfgrib and the FV3 models keep them.
    fn table_in_attributes(&self, data: &Variable) -> Option<Table> {
        let (mut a, global) = (data.attributes.numbers("GRIB_pv"), &self.container.attributes);
        let b = a.split_off(a.len() / 2);
        let (a, b) = if b.is_empty() { (global.numbers("ak"), global.numbers("bk")) } else { (a, b) };
        (!a.is_empty() && a.len() == b.len())
            .then(|| Table { rows: a.into_iter().zip(b).map(Into::into).collect(), is_aligned: false })
    }

    /// The rows of the coordinate's levels, from a table of all the model's full or half levels.
    fn pick(&self, rows: &[[f64; 2]], values: &[f64]) -> Option<Vec<[f64; 2]>> {
        let on_interfaces =
            values.len() == rows.len() || self.coordinate.attributes.text("long_name").contains("interface");
        let mut rows = if has_ground(rows) && !on_interfaces { full_levels(rows) } else { rows.to_vec() };
        if values.iter().all(|value| value.fract() == 0.0)
            && units::factor(self.coordinate.units(), "Pa").is_none()
        {
            return by_number(&rows, values);
        }
        // The coordinate is a nominal pressure, and may have been turned round without the table.
        let pressure = |[a, b]: &[f64; 2]| a + b * DEFAULT_P0_PA;
        if (values.first()? < values.last()?) != (pressure(rows.first()?) < pressure(rows.last()?)) {
            rows.reverse();
        }
        (rows.len() == values.len()).then_some(rows)
    }
}

/// Whether a table ends on the ground, as one of half levels does.
pub fn has_ground(rows: &[[f64; 2]]) -> bool {
    [rows.first(), rows.last()].into_iter().flatten().any(|[a, b]| a.abs() < 1e-6 && (b - 1.0).abs() < 1e-6)
}

fn full_levels(half_levels: &[[f64; 2]]) -> Vec<[f64; 2]> {
    half_levels.windows(2).map(|pair| [0, 1].map(|term| (pair[0][term] + pair[1][term]) / 2.0)).collect()
}

/// Levels are numbered from 1, unless there is a level 0.
fn by_number(rows: &[[f64; 2]], numbers: &[f64]) -> Option<Vec<[f64; 2]>> {
    let first = if numbers.contains(&0.0) { 0.0 } else { 1.0 };
    let row = |&number: &f64| {
        rows.get((number - first) as usize).filter(|_| number >= 0.0 && number.fract() == 0.0)
    };
    numbers.iter().map(|number| row(number).copied()).collect()
}

fn as_levels(rows: Vec<[f64; 2]>) -> Vec<Level> {
    rows.into_iter().map(|[a_pa, b]| Level::Hybrid { a_pa, b }).collect()
}
