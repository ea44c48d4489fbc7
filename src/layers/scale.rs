//! The values at a palette's ends, where a layer leaves them to its data. They depend on neither the
//! time nor the member on show, so that a colour means one value throughout a loop.
//!
//! Sampling every field would fetch the whole run. So only the first is sampled, and its range grows
//! by as much as the others' levels exceed its own, which their small indices tell.

use skybrick_bricks::FieldIndex;
use skybrick_field::{Time, union};

use super::resolve::Resolver;
use crate::{
    data::{Field, derived::has_bounds, preview},
    error::Wait,
    scene::{Layer, Scene, round::nice_range},
    world::space::Height,
};

/// Of a variable's times and members. Each costs a request.
const MOST_FIELDS: usize = 32;

/// What fails at another time must not keep this one from being drawn.
fn arrived<T>(asked: Vec<Result<T, Wait>>) -> Result<Vec<T>, Wait> {
    if asked.iter().any(|answer| matches!(answer, Err(Wait::Pending))) {
        return Err(Wait::Pending);
    }
    Ok(asked.into_iter().flatten().collect())
}

/// The levels that lie `within` somewhere, or else the two around it.
fn levels_at(field: &FieldIndex, within: Height) -> Vec<usize> {
    let [bottom, top] = within.range.map(|level| within.upward(level));
    let is_within = |level: &usize| {
        let Some(extent) = field.level_extent(*level) else { return true };
        let [a, b] = extent.map(|position| within.axis.upward(position));
        field.levels.sweeps().is_some() || a.min(b) <= top && a.max(b) >= bottom
    };
    let around = preview(field, within).levels;
    let inside: Vec<usize> = around.clone().filter(is_within).collect();
    if inside.is_empty() { around.collect() } else { inside }
}

/// What `other` may reach on a level, given the range that was sampled of `first`.
fn grown([low, high]: [f64; 2], first: &FieldIndex, other: &FieldIndex, level: usize) -> Option<[f64; 2]> {
    let range = |field: &FieldIndex| Some((*field.values.scales.get(level)?)?.range());
    let theirs = range(other)?;
    let own = range(first).unwrap_or([low, high]);
    Some([theirs[0] + (low - own[0]).max(0.0), theirs[1] - (own[1] - high).max(0.0)])
}

impl Resolver {
    /// Round numbers for the ends of the palette of `layer`, between the two levels of `within`.
    /// `shown` is its field now, which decides where no other can be had.
    pub(super) fn scale(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        shown: &Field,
        within: Height,
    ) -> Result<[f64; 2], Wait> {
        let common = match layer {
            _ if layer.is_probability() && layer.minus.is_none() => Some([0.0, 100.0]),
            _ if layer.is_difference() || !has_bounds(&shown.index.values) => {
                self.range_at_ends(scene, layer, within)?
            }
            // A mean or an extreme lies within the members' range.
            _ => self.range_of_members(scene, layer, within)?,
        };
        let range = match common {
            Some(range) => range,
            None => self.statistics(shown, within)?.range,
        };
        // Where two runs agree, their difference keeps the middle colour.
        Ok(if layer.minus.is_some() && range[1] <= 0.0 { [-1.0, 1.0] } else { nice_range(range) })
    }

    fn range_of_members(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        within: Height,
    ) -> Result<Option<[f64; 2]>, Wait> {
        let (dataset, variable) = self.variable_of(scene, layer)?;
        let (members, store) = (&self.cache.manifest(dataset)?.members, self.cache.store(dataset));
        let entries = &store.fields_of(&variable)?.fields;
        let Some(first) = entries.first() else { return Ok(None) };
        let count = entries.len().min(MOST_FIELDS);
        let spread = (1..count).map(|n| &entries[n * (entries.len() - 1) / (count - 1)]);
        let others = arrived(spread.map(|entry| Ok(store.get::<FieldIndex>(entry.field)?)).collect());

        let member = members.iter().position(|&number| number == first.member);
        let layer = Layer { member, statistic: None, ..layer.clone() };
        let sampled = self.sampled(scene, &layer, first.time, within);
        let Some((Field { index, .. }, range)) = arrived(vec![sampled])?.pop() else { return Ok(None) };
        let (levels, mut others) = (levels_at(&index, within), others?);
        others
            .retain(|other| other.levels.count() == index.levels.count() || other.levels.sweeps().is_some());
        let pairs = others.iter().flat_map(|other| levels.iter().map(move |&level| (other, level)));
        Ok(Some(pairs.filter_map(|(other, level)| grown(range, &index, other, level)).fold(range, union)))
    }

    /// Of a spread, a difference or a formula, whose indices hold loose bounds or none. The first two grow with the lead time.
    fn range_at_ends(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        within: Height,
    ) -> Result<Option<[f64; 2]>, Wait> {
        let (dataset, variable) = self.variable_of(scene, layer)?;
        let entries = &self.cache.store(dataset).fields_of(&variable)?.fields;
        let mut times: Vec<Time> = entries.iter().map(|entry| entry.time).collect();
        if let Some(url) = layer.minus.as_ref().and_then(|id| scene.datasets.get(id)) {
            let other = self.cache.open(url);
            let other = self.cache.manifest(other)?;
            times.retain(|time| other.times.binary_search(time).is_ok());
        }
        let layer = Layer { member: Some(0), ..layer.clone() };
        let ends = times.first().into_iter().chain(times.last());
        let sampled = arrived(ends.map(|&time| self.sampled(scene, &layer, time, within)).collect())?;
        Ok(sampled.into_iter().map(|(_, range)| range).reduce(union))
    }

    fn sampled(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        time: Time,
        within: Height,
    ) -> Result<(Field, [f64; 2]), Wait> {
        let field = self.field_of(scene, layer, time)?;
        let range = self.statistics(&field, within)?.range;
        Ok((field, range))
    }
}
