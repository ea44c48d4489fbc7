//! One field's exact values at the points of another: the same place, and the same pressure or height.

use glam::DVec2;
use skybrick_bricks::{FieldIndex, LoadedField, Region};
use skybrick_field::{Blend, Column, Grid, Missing, level_position};

use super::{
    BrickJob, DerivedCache, Step, column::Straightened, extent_of, has_columns, level_range, locate,
    made_array, no_echo, scale_over, union,
};
use crate::{
    data::{DataCache, Field, weighted},
    error::Wait,
};

impl DerivedCache {
    /// `field` on the points of `base`, whose vertical axis it has.
    pub fn aligned(&mut self, field: &Field, base: &Field) -> Field {
        let (source, target) = (&*field.index, &*base.index);
        if source.has_points_of(target) {
            return field.clone();
        }
        let describe = |index: &mut FieldIndex, id| {
            let scale = |level| {
                let around = Region::levels_between(source, extent_of(target, level..level + 1));
                around.filter_map(|level| level_range(source, level)).reduce(union).map(scale_over)
            };
            index.values = made_array(index, id, (0..index.levels.count()).map(scale).collect());
            index.blend = Blend::Linear;
        };
        self.derive(base, Step::Regrid(field.clone()), &describe)
    }
}

/// A column of a job, and one of another field that has weight there.
pub(super) struct Share {
    pub at: usize,
    pub own: Column,
    pub other: Column,
    pub weight: f64,
}

/// A coarse tier, whose grid is given, is made from the coarsest one of `source` that still has twice its resolution.
pub(super) fn tier_for(grid: &Grid, tier: usize, source: &FieldIndex) -> usize {
    let [nx, ny] = grid.shape();
    let [here, next] = [ny / 2, (ny / 2).saturating_sub(1)]
        .map(|row| DVec2::from(source.grid.index_at(grid.lon_lat([nx / 2, row]))));
    ((here.distance(next) / 2.0).log2() as usize).min(tier).min(source.values.tiers.len() - 1)
}

/// Loads `source` over a job's columns and between two positions. Columns outside it have no share.
pub(super) fn load_over(
    cache: &mut DataCache,
    job: &BrickJob,
    source: &Field,
    positions: [f64; 2],
) -> Result<(LoadedField, Vec<Share>), Wait> {
    let is_same_grid = source.index.grid == job.index.grid;
    let own = job.base.region.tier;
    let tier = if is_same_grid { own } else { tier_for(&job.base.grid, own, &source.index) };
    let (grid, mut shares) = (source.index.grid.thinned(1 << tier), Vec::new());
    for (at, own) in job.columns() {
        if is_same_grid {
            shares.push(Share { at, own, other: own, weight: 1.0 });
        } else {
            let columns = weighted(&grid, job.base.grid.lon_lat(own));
            shares.extend(columns.map(|(other, weight)| Share { at, own, other, weight }));
        }
    }
    let levels = Region::levels_between(&source.index, positions);
    let region = match is_same_grid {
        true => Region { levels, ..job.region() },
        false => Region::around(tier, shares.iter().map(|share| share.other), levels),
    };
    Ok((source.load(cache, region)?, shares))
}

pub(super) fn make(cache: &mut DataCache, job: &BrickJob, source: &Field) -> Result<Vec<f64>, Wait> {
    if !(has_columns(job.index) && has_columns(&source.index) && source.index.blend.is_linear()) {
        return make_by_points(cache, job, source);
    }
    let (source, shares) = load_over(cache, job, source, extent_of(job.index, job.levels.clone()))?;
    cache.scheduler.budget.spend()?;

    let (axis, area) = (source.levels.axis(), job.area());
    let (mut straight, mut values) = (Straightened::default(), vec![f64::NAN; area * job.levels.len()]);
    for shares in shares.chunk_by(|a, b| a.at == b.at) {
        let Share { at, own, .. } = shares[0];
        let upward = |level| axis.upward(level_position(&job.base.levels, job.base, own, level));
        let targets: Vec<f64> = job.levels.clone().map(upward).collect();
        values[at..].iter_mut().step_by(area).for_each(|value| *value = 0.0);
        for share in shares {
            straight.read(&source, share.other);
            straight.sample(&targets, |level, value| values[level * area + at] += share.weight * value);
        }
    }
    Ok(values)
}

/// For radars and 2-D fields.
fn make_by_points(cache: &mut DataCache, job: &BrickJob, source: &Field) -> Result<Vec<f64>, Wait> {
    let (index, positions) = (&*source.index, extent_of(job.index, job.levels.clone()));
    let levels = Region::levels_between(index, positions);
    let loaded = if index.levels.sweeps().is_some() {
        source.load(cache, Region::whole(index, 0, levels))?
    } else if job.index.levels.sweeps().is_some() {
        // These points are closer together than the side of any model's or mosaic's brick.
        const ACROSS: usize = 65;
        let area = job.index.footprint();
        let point =
            |n: usize| [n % ACROSS, n / ACROSS].map(|step| step * (area.x.count() - 1) / (ACROSS - 1));
        let stencils = (0..ACROSS * ACROSS).filter_map(|n| index.grid.stencil(area.lon_lat(point(n))));
        source.load(cache, Region::around(0, stencils.flatten().map(|(column, _)| column), levels))?
    } else {
        load_over(cache, job, source, positions)?.0
    };
    let mut values = vec![f64::NAN; job.area() * job.levels.len()];
    cache.scheduler.budget.spend()?;
    for (values, level) in values.chunks_mut(job.area()).zip(job.levels.clone()) {
        for (at, column) in job.columns() {
            let sample = |(lon_lat, position)| loaded.sample(lon_lat, source.own_position(position));
            values[at] = match locate(job.base, column, level).map(sample) {
                Some(Ok(value)) => value,
                Some(Err(Missing::NoEcho)) => no_echo(index),
                _ => f64::NAN,
            };
        }
    }
    Ok(values)
}
