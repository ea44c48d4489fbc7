//! A field, stored or derived, and the one way to load and to sample it.

use std::{rc::Rc, sync::Arc};

use skybrick_bricks::{FieldIndex, LoadedField, ObjectId, Region};
use skybrick_field::{Missing, Time, union};

use super::{
    DataCache,
    derived::{Heights, Members, Recipe, Relation},
    weighted,
};
use crate::error::Wait;

/// One variable at one time: of one member, or derived from other fields.
#[derive(Clone)]
pub struct Field {
    pub dataset: usize,
    /// Differs between any two fields that are drawn differently.
    pub id: ObjectId,
    pub index: Arc<FieldIndex>,
    pub time: Time,
    pub run: Option<Time>,
    /// For what a total has gained: from when.
    pub since: Option<Time>,
    /// How many members a statistic rests on.
    pub members: Option<usize>,
    /// What has put it on another vertical axis than its own.
    pub relation: Option<Relation>,
    /// For a polar volume in a scene on pressures: how high they lie.
    pub heights: Option<Rc<Heights>>,
    pub recipe: Option<Rc<Recipe>>,
}

impl Field {
    /// A position on the scene's axis, in Pa or m, as the field's own levels take it.
    pub fn own_position(&self, position: f64) -> f64 {
        self.heights.as_ref().map_or(position, |heights| heights.height_m(position))
    }

    pub fn load(&self, cache: &mut DataCache, region: Region) -> Result<LoadedField, Wait> {
        match &self.recipe {
            Some(recipe) => recipe.load(cache, self, region),
            None => self.load_without(cache, region, &[]),
        }
    }

    /// Of a stored field; see [`LoadedField::load_without`].
    pub(super) fn load_without(
        &self,
        cache: &mut DataCache,
        region: Region,
        culled: &[usize],
    ) -> Result<LoadedField, Wait> {
        Ok(LoadedField::load_without(cache.store(self.dataset), &self.index, region, culled)?)
    }

    /// What samples at these places depend on. Each has its Pa or m on the field's own axis.
    pub fn load_around(
        &self,
        cache: &mut DataCache,
        points: &[([f64; 2], f64)],
    ) -> Result<LoadedField, Wait> {
        let (index, mut columns, mut ends) = (&self.index, Vec::new(), [f64::MAX, f64::MIN]);
        for &(lon_lat, at) in points {
            ends = union(ends, [at; 2]);
            match index.levels.sweeps() {
                Some(volume) => columns.extend(volume.needs(&index.grid, lon_lat, [at; 2]).1),
                None => columns.extend(weighted(&index.grid, lon_lat).map(|(column, _)| column)),
            }
        }
        self.load(cache, Region::around(0, columns, Region::levels_between(index, ends)))
    }

    /// The exact value at `position`, in Pa or m on the scene's axis.
    pub fn sample(
        &self,
        cache: &mut DataCache,
        lon_lat: [f64; 2],
        position: f64,
    ) -> Result<Result<f64, Missing>, Wait> {
        if let Some(ensemble) = self.ensemble() {
            return Ok(Members::over(cache, ensemble, &[lon_lat], [position; 2])?.sample(lon_lat, position));
        }
        let position = self.own_position(position);
        let region = Region::over(&self.index, lon_lat, [position; 2]);
        Ok(self.load(cache, region)?.sample(lon_lat, position))
    }
}
