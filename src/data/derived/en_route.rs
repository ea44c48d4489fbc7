//! A field as a flight meets it: each column at the time when the aircraft passes nearest.

use std::rc::Rc;

use skybrick_bricks::FieldIndex;

use super::{
    BrickJob, DerivedCache, Step, cache::remembered, column::read, derived_id, level_range, made_array,
    scale_over, union,
};
use crate::{
    data::{DataCache, Field, together},
    error::Wait,
    world::path,
};

pub struct EnRoute {
    pub path: Vec<[f64; 2]>,
    /// In the order of their times, with how far along the path the aircraft then is. It may not have left yet.
    pub fields: Vec<Field>,
    pub km: Vec<f64>,
    /// So far before the first and after the last, that one stands in.
    pub slack_km: f64,
}

impl DerivedCache {
    pub fn en_route(&mut self, mut route: EnRoute) -> Field {
        let base = route.fields[0].clone();
        route.fields = route.fields.iter().map(|field| self.aligned(field, &base)).collect();
        let route = Rc::new(route);
        let describe = |index: &mut FieldIndex, id| {
            let range =
                |level| route.fields.iter().filter_map(|it| level_range(&it.index, level)).reduce(union);
            let scales = (0..index.levels.count()).map(|level| range(level).map(scale_over)).collect();
            index.values = made_array(index, id, scales);
        };
        self.derive(&base, Step::EnRoute(route.clone()), &describe)
    }
}

impl EnRoute {
    /// The two fields around the time at a place, with their weights.
    fn weights(&self, lon_lat: [f64; 2]) -> Option<[(usize, f64); 2]> {
        let (km, last) = (path::nearest(&self.path, lon_lat).0, self.km.len() - 1);
        let held = km.clamp(self.km[0], self.km[last]);
        let later = self.km.partition_point(|&own| own < held);
        let earlier = later.saturating_sub(1);
        let share =
            if later == 0 { 1.0 } else { (held - self.km[earlier]) / (self.km[later] - self.km[earlier]) };
        ((held - km).abs() <= self.slack_km).then_some([(earlier, 1.0 - share), (later, share)])
    }
}

pub(super) fn make(cache: &mut DataCache, job: &BrickJob, route: &EnRoute) -> Result<Vec<f64>, Wait> {
    // A job is asked again in each round that it waits, and the stack's other bricks have the same weights.
    let id = derived_id(
        job.index.values.tiers[0].id,
        &format!("weights {} {:?}", job.base.region.tier, job.stack),
    );
    let weighed = remembered(cache, id, |cache| {
        cache.scheduler.budget.spend()?;
        let weighed = |(at, column)| Some((at, column, route.weights(job.base.grid.lon_lat(column))?));
        let columns = Vec::from_iter(job.columns().filter_map(weighed));
        let mut needed = vec![false; route.fields.len()];
        columns.iter().flat_map(|column| column.2).for_each(|(n, _)| needed[n] = true);
        Ok((size_of_val(&columns[..]), (columns, needed)))
    })?;
    let (columns, needed) = &*weighed;
    let loaded = together(
        route
            .fields
            .iter()
            .zip(needed)
            .map(|(field, is_needed)| is_needed.then(|| field.load(cache, job.region())).transpose()),
    )?;
    cache.scheduler.budget.spend()?;

    let (mut values, mut own) = (vec![f64::NAN; job.area() * job.levels.len()], Vec::new());
    for &(at, column, weights) in columns {
        values[at..].iter_mut().step_by(job.area()).for_each(|value| *value = 0.0);
        for (field, weight) in weights.iter().filter_map(|&(n, weight)| Some((loaded[n].as_ref()?, weight))) {
            read(&field.values, column, job.levels.clone(), &mut own);
            values[at..].iter_mut().step_by(job.area()).zip(&own).for_each(|(sum, own)| *sum += weight * own);
        }
    }
    Ok(values)
}
