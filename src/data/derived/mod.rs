//! Fields that are made from others. `docs/reference/methods.md` has the methods.
//!
//! A derived field looks like a stored one, so the renderer knows nothing of it. Its index is made
//! at once, from the indices of its inputs: the scales are bounds, not ranges, and use 16 bits to make
//! up for that. A formula has no bounds, and is coded anew for each region. Bricks are made as they are asked for, under ids that follow from its recipe.

mod cache;
mod column;
mod combine;
mod en_route;
mod ensemble;
mod formula;
mod hail;
mod heights;
mod members;
mod regrid;
mod relative;
mod tropopause;

use std::{ops::Range, rc::Rc, sync::Arc};

pub use cache::DerivedCache;
pub use column::{is_underground, locate, measure_scales, profile};
pub use combine::Operation;
pub use en_route::EnRoute;
pub use ensemble::{Ensemble, evaluate};
pub use formula::Calculation;
pub use hail::{Hail, Isotherms};
pub use heights::{Heights, Relation};
pub use members::{MemberQuery, Members};
use skybrick_bricks::{
    Array, BRICK_SHAPE, FieldIndex, LoadedField, ObjectId, RANGE_FOLDED_CODE, Region, Scale,
};
use skybrick_field::{Blend, Column, Grid, Levels, union};
pub use tropopause::TROPOPAUSE_PVU;

use super::Field;

const TOP_CODE: u16 = RANGE_FOLDED_CODE - 1;
/// Nothing bounds a formula's values, nor those that are made from them.
const UNKNOWN_SCALE: Scale = Scale { offset: -1e30, step: 2e30 / TOP_CODE as f64, top: TOP_CODE };

/// How a field is made. It has the points of `base`, and every array of it that `step` does not make.
/// Only an ensemble has points of its own.
pub struct Recipe {
    base: Field,
    step: Step,
}

enum Step {
    /// Another field's values at these points.
    Regrid(Field),
    /// Point by point, of fields that all have these points.
    Combine(Operation, Vec<Field>),
    /// `base` is its first member.
    Ensemble(Rc<Ensemble>),
    Tropopause {
        pvu: f64,
        potential_temperature: Option<Field>,
    },
    /// The same values on the other vertical axis, by a geopotential height or else the standard atmosphere.
    Lift(Option<Field>),
    Formula(Rc<Calculation>),
    EnRoute(Rc<EnRoute>),
    /// `base` is a radial velocity, from which this motion is taken.
    Relative([f64; 2]),
    /// `base` is the VIL.
    Hail(Rc<Hail>),
}

/// A brick to make.
struct BrickJob<'a> {
    index: &'a FieldIndex,
    /// Holds the brick's points.
    base: &'a LoadedField,
    stack: [usize; 2],
    size: [usize; 2],
    levels: Range<usize>,
}

impl BrickJob<'_> {
    fn area(&self) -> usize {
        self.size[0] * self.size[1]
    }

    fn region(&self) -> Region {
        Region { tier: self.base.region.tier, stacks: vec![self.stack], levels: self.levels.clone() }
    }

    /// Its columns in the tier's grid, each with its place in one level of the brick.
    fn columns(&self) -> impl Iterator<Item = (usize, Column)> {
        columns_of(&self.base.grid, self.stack)
    }
}

/// The columns of one stack of bricks, each with its place in one level of a brick.
pub fn columns_of(grid: &Grid, stack: [usize; 2]) -> impl Iterator<Item = (usize, Column)> {
    let [x, y] = [0, 1].map(|axis| stack[axis] * BRICK_SHAPE[axis]);
    let [nx, ny] = grid.shape();
    let (width, rows) = (BRICK_SHAPE[0].min(nx - x), BRICK_SHAPE[1].min(ny - y));
    let columns = (0..width * rows).map(move |n| (n, [x + n % width, y + n / width]));
    columns.filter(|(_, [i, j])| *i < grid.row_length(*j))
}

impl Field {
    /// The stored field that has this one's values, if any has.
    pub fn stored_values(&self) -> Option<&Self> {
        match self.recipe.as_deref() {
            None => Some(self),
            Some(Recipe { base, step: Step::Lift(_) }) => base.stored_values(),
            Some(_) => None,
        }
    }

    /// What it is a statistic of, unless it can be interpolated like a stored field.
    pub fn ensemble(&self) -> Option<&Rc<Ensemble>> {
        if let Step::Ensemble(ensemble) = &self.recipe.as_deref()?.step { Some(ensemble) } else { None }
    }

    /// The field that has its data's own grid, levels and ground: for an ensemble, the first member.
    pub fn pattern(&self) -> &Self {
        self.ensemble().map_or(self, |ensemble| &ensemble.members[0])
    }

    /// What made its values last, if that was a statistic or a difference.
    pub fn operation(&self) -> Option<Operation> {
        match &self.recipe.as_deref()? {
            Recipe { step: Step::Combine(operation, _), .. } => Some(*operation),
            Recipe { step: Step::Ensemble(ensemble), .. } => Some(ensemble.operation()),
            Recipe { base, step: Step::Lift(_) } => base.operation(),
            _ => None,
        }
    }
}

impl DerivedCache {
    /// `describe` turns the index of `base` into that of the new field, whose id it is given.
    fn derive(&mut self, base: &Field, step: Step, describe: &dyn Fn(&mut FieldIndex, ObjectId)) -> Field {
        let (mut name, inputs) = match &step {
            Step::Regrid(source) => ("regrid".into(), std::slice::from_ref(source)),
            Step::Combine(operation, inputs) => (format!("{operation:?}"), inputs.as_slice()),
            Step::Ensemble(ensemble) => {
                (format!("{:?} {:?}", ensemble.terms, ensemble.within), &*ensemble.members)
            }
            Step::Tropopause { pvu, potential_temperature } => {
                (format!("tropopause {pvu}"), potential_temperature.as_slice())
            }
            Step::Lift(model) => ("lift".into(), model.as_slice()),
            Step::Formula(it) => (format!("{:?} {:?}", it.formula, it.path), &*it.inputs),
            Step::EnRoute(it) => (format!("{:?} {:?} {}", it.path, it.km, it.slack_km), &*it.fields),
            Step::Relative(motion) => (format!("relative {motion:?}"), &[][..]),
            Step::Hail(it) => (it.name(), std::slice::from_ref(&it.reflectivity)),
        };
        name.extend(inputs.iter().map(|input| format!(" {}", input.id)));
        let id = derived_id(base.id, &name);
        let index = self.indices.take(id).unwrap_or_else(|| {
            let mut index = FieldIndex::clone(&base.index);
            describe(&mut index, id);
            Arc::new(index)
        });
        self.indices.keep(id, index.clone());
        Field { id, index, recipe: Some(Rc::new(Recipe { base: base.clone(), step })), ..base.clone() }
    }
}

fn derived_id(from: ObjectId, how: &str) -> ObjectId {
    ObjectId::of(format!("{from} {how}").as_bytes())
}

/// An array of `index` whose bricks are made. `id` stands for their lists.
fn made_array(index: &FieldIndex, id: ObjectId, scales: Vec<Option<Scale>>) -> Array {
    Array { scales, tiers: vec![id.into(); index.values.tiers.len()] }
}

fn scale_over([low, high]: [f64; 2]) -> Scale {
    let top = if high > low { TOP_CODE } else { 0 };
    Scale { offset: low, step: (high - low) / f64::from(TOP_CODE), top }
}

/// If not, each part that is loaded gets the scales of its own values.
pub fn has_bounds(array: &Array) -> bool {
    array.scales.iter().flatten().all(|scale| scale.step < UNKNOWN_SCALE.step / 8.0)
}

pub fn has_columns(index: &FieldIndex) -> bool {
    !matches!(index.levels, Levels::Sweeps(_) | Levels::Surface)
}

/// What no echo counts as in arithmetic.
fn no_echo(index: &FieldIndex) -> f64 {
    if index.blend == Blend::Echo { 0.0 } else { f64::NAN }
}

/// The least and greatest value of one level.
fn level_range(index: &FieldIndex, level: usize) -> Option<[f64; 2]> {
    index.values.scales[level].map(|scale| union(scale.range(), [no_echo(index); 2]))
}

/// The least and greatest position of some levels.
fn extent_of(index: &FieldIndex, levels: Range<usize>) -> [f64; 2] {
    levels.filter_map(|level| index.level_extent(level)).reduce(union).unwrap_or([1.0; 2])
}
