//! The coefficients of hybrid levels under any names.

use std::collections::{HashMap, HashSet};

use skybrick_field::Levels;

use super::{Finding, fields, only, says};
use crate::{
    Remark,
    cf::{
        hybrid::{self, DEFAULT_P0_PA, Formula, LARGEST_SHARE},
        units,
        vertical::{is_model_level, label},
    },
    container::{Container, Dimension, Variable},
};

/// So that trying each pair stays quick. Files have a few.
const MAX_PROFILES: usize = 32;

/// Two variables along one dimension, for which `a + b · surface pressure` is a column of air.
struct Pair<'a> {
    a: &'a Variable,
    b: &'a Variable,
    /// `a` is a share of the reference pressure.
    is_share: bool,
    /// They are all of a model's half levels.
    is_whole: bool,
    /// `[a in Pa, b]`.
    rows: Vec<[f64; 2]>,
}

impl Pair<'_> {
    /// Whether one of its terms is really the nominal pressure of `other`, which files often keep too.
    fn has_sum_of(&self, other: &Self) -> bool {
        let is_sum = |term: fn(&[f64; 2]) -> f64| {
            let mut rows = self.rows.iter().zip(&other.rows);
            rows.all(|(own, [a, b])| (term(own) / (a + b * DEFAULT_P0_PA) - 1.0).abs() < 0.02)
        };
        self.rows != other.rows && (is_sum(|[a, _]| *a) || is_sum(|[_, b]| b * DEFAULT_P0_PA))
    }
}

pub fn find(container: &Container) -> Vec<Finding> {
    let levels: HashSet<&Dimension> =
        fields::of(container).iter().filter_map(fields::Field::levels).collect();
    let unplaced: Vec<&Dimension> = levels.into_iter().filter(|own| may_be_hybrid(container, own)).collect();
    if unplaced.is_empty() {
        return Vec::new();
    }
    let pairs = pairs(container);
    let finding = |dimension: &Dimension| {
        let coordinate = container.variable(&dimension.name).map(|own| &**own);
        let aligned: Vec<_> = pairs.iter().filter(|own| own.b.dimensions.contains(dimension)).collect();
        // Files that were interpolated to other levels may keep the model's table.
        let is_numbered = coordinate.is_some_and(is_model_level);
        let around = |own: &&Pair| {
            own.is_whole && (is_numbered || coordinate.is_some_and(|levels| counts_layers(levels, own)))
        };
        let fitting = if aligned.is_empty() { pairs.iter().filter(around).collect() } else { aligned };
        let is_plain = |own: &&&Pair| !fitting.iter().any(|other| own.has_sum_of(other));
        let Pair { a, b, is_share, .. } = only(fitting.iter().filter(is_plain))?;
        let bearer = coordinate.unwrap_or(b);
        let (term, stated) = (if *is_share { "a" } else { "ap" }, bearer.attributes.text("formula_terms"));
        Some(Finding {
            variable: bearer.name.clone(),
            attribute: "formula_terms",
            value: format!("{term}: {} b: {} {stated}", a.name, b.name),
            remark: Remark {
                name: format!("the levels of {}", dimension.name),
                reason: format!(
                    "hybrid, with the coefficients {} and {}, by their units and values",
                    a.name, b.name
                ),
            },
        })
    };
    unplaced.into_iter().filter_map(finding).collect()
}

fn may_be_hybrid(container: &Container, dimension: &Dimension) -> bool {
    let Some(coordinate) = container.variable(&dimension.name) else { return true };
    let (formula, said) = (Formula { container, coordinate }, label(coordinate));
    let is_placed =
        formula.term("b").is_some() || is_model_level(coordinate) && formula.has_customary_table();
    !is_placed
        && units::factor(coordinate.units(), "m").is_none()
        && !says(&said, &["height", "sleve", "ocean"])
        && (said.contains("hybrid") || !said.contains("sigma"))
}

/// Whether a coordinate numbers all the layers between the half levels of `pair`.
fn counts_layers(coordinate: &Variable, pair: &Pair) -> bool {
    let layers = (1..pair.b.dimensions[0].len).map(|number| number as f64);
    coordinate.coordinates().is_ok_and(|numbers| numbers.into_iter().eq(layers))
}

fn pairs(container: &Container) -> Vec<Pair<'_>> {
    let mut profiles = HashMap::<&Dimension, Vec<(&Variable, Vec<f64>)>>::new();
    for variable in &container.variables {
        let may_be_term = ["Pa", "1"].iter().any(|unit| units::factor(variable.units(), unit).is_some());
        if let [along] = &variable.dimensions[..]
            && along.name != variable.name
            && (2..=Levels::MAX_COUNT + 1).contains(&along.len)
            && may_be_term
        {
            let known = profiles.entry(along).or_default();
            let values = (known.len() < MAX_PROFILES).then(|| variable.coordinates().ok()).flatten();
            known.extend(values.map(|values| (&**variable, values)));
        }
    }
    let mut pairs = Vec::new();
    for (along, profiles) in &profiles {
        let numbers = container.variable(&along.name).and_then(|own| own.coordinates().ok());
        let starts_at_top = numbers.is_none_or(|numbers| numbers.iter().any(|&own| own <= 1.0));
        for (b, b_values) in profiles.iter().filter(|(own, _)| units::factor(own.units(), "1") == Some(1.0)) {
            for (a, a_values) in profiles.iter().filter(|(own, _)| own.name != b.name) {
                let stated = units::factor(a.units(), "Pa");
                let is_share = stated.is_none() && a_values.iter().all(|&own| own <= LARGEST_SHARE);
                let to_pa = stated.unwrap_or(if is_share { DEFAULT_P0_PA } else { 1.0 });
                let rows: Vec<_> = a_values.iter().zip(b_values).map(|(a, &b)| [a * to_pa, b]).collect();
                // Without a unit, only its bulge aloft tells it from heights or level numbers.
                if is_column(&rows) && (stated.is_some() || bulges(&rows)) {
                    pairs.push(Pair {
                        a,
                        b,
                        is_share,
                        is_whole: starts_at_top && hybrid::has_ground(&rows),
                        rows,
                    });
                }
            }
        }
    }
    pairs
}

/// Whether the pressure of `[a in Pa, b]` grows with `b`, and stays above the ground.
fn is_column(rows: &[[f64; 2]]) -> bool {
    let pressure = |[a, b]: [f64; 2]| a + b * DEFAULT_P0_PA;
    let downward = (rows[rows.len() - 1][1] - rows[0][1]).signum();
    let descends = |pair: &[[f64; 2]]| {
        (pressure(pair[1]) - pressure(pair[0])) * downward > 0.0
            && (pair[1][1] - pair[0][1]) * downward >= 0.0
    };
    let is_possible =
        |&[a, b]: &[f64; 2]| a >= 0.0 && (0.0..=1.0).contains(&b) && pressure([a, b]) <= 1.02 * DEFAULT_P0_PA;
    rows.iter().all(is_possible)
        && rows.windows(2).all(descends)
        && [0, 1].into_iter().all(|term| rows.iter().any(|row| row[term] != rows[0][term]))
}

fn bulges(rows: &[[f64; 2]]) -> bool {
    let at_ends = rows[0][0].max(rows[rows.len() - 1][0]);
    rows.iter().any(|[a, _]| *a > at_ends.max(1000.0))
}
