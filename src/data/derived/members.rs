//! The exact sample of each member of an [`Ensemble`]: at one place, or at many over several updates.

use std::{collections::HashMap, ops::Range, rc::Rc};

use skybrick_bricks::{BRICK_SHAPE, LoadedField, ObjectId, Region};
use skybrick_field::{Column, Grid, Levels, Missing};

use super::{Ensemble, column::Straightened, derived_id, evaluate, no_echo, regrid::tier_for};
use crate::{
    data::{DataCache, Field, together, weighted},
    error::Wait,
    work::{Job, pause},
};

/// The most values that are kept of the columns that were read last.
const KEPT_VALUES: usize = 2 << 20;
const PLACES_PER_STEP: usize = 16;
/// So many places are loaded together: on a level or in a stack, and along a wall, which passes more bricks.
const BATCHES: [usize; 2] = [BRICK_SHAPE[0] * BRICK_SHAPE[1], 2 * BRICK_SHAPE[0]];

/// An ensemble's members, loaded around some places.
pub struct Members {
    ensemble: Rc<Ensemble>,
    /// Each with the threshold of its term.
    fields: Vec<(LoadedField, Option<f64>)>,
    /// Those that have one grid and are linear between its columns go together.
    groups: Vec<Range<usize>>,
}

/// The values of a group's members at each position in a column, by the group's first member.
type Recent = HashMap<(usize, Column), Vec<f32>>;

fn is_columnar(field: &LoadedField) -> bool {
    field.index.blend.is_linear() && field.levels.sweeps().is_none()
}

impl Ensemble {
    /// How many values are kept for each point: one for each member, in whole texels.
    pub fn stride(&self) -> usize {
        self.members.len().next_multiple_of(4)
    }

    /// What each member needs for samples over `places`, as fine as a tier of a grid.
    fn regions(&self, (grid, tier): (&Grid, usize), places: &[[f64; 2]], positions: [f64; 2]) -> Vec<Region> {
        let mut regions = Vec::new();
        for alike in self.members.chunk_by(|a, b| a.index.grid == b.index.grid) {
            let first = &*alike[0].index;
            let tier =
                if first.grid == *grid { tier } else { tier_for(&grid.thinned(1 << tier), tier, first) };
            let own = first.grid.thinned(1 << tier);
            let corner = |([i, j], _): (Column, f64)| [i - i % BRICK_SHAPE[0], j - j % BRICK_SHAPE[1]];
            let mut corners: Vec<Column> =
                places.iter().flat_map(|&at| weighted(&own, at)).map(corner).collect();
            corners.dedup();
            let around = Region::around(tier, corners, 0..0);
            regions.extend(alike.iter().map(|field| {
                let levels = Region::levels_between(&field.index, positions.map(|at| field.own_position(at)));
                match field.index.levels.sweeps() {
                    Some(_) => Region::whole(&field.index, 0, levels),
                    None => Region { levels, ..around.clone() },
                }
            }));
        }
        regions
    }
}

impl Members {
    /// At full resolution over some places, between two positions in Pa or m.
    pub fn over(
        cache: &mut DataCache,
        ensemble: &Rc<Ensemble>,
        places: &[[f64; 2]],
        positions: [f64; 2],
    ) -> Result<Self, Wait> {
        let regions = ensemble.regions((&ensemble.members[0].index.grid, 0), places, positions);
        Self::load(cache, ensemble, &regions)
    }

    fn load(cache: &mut DataCache, ensemble: &Rc<Ensemble>, regions: &[Region]) -> Result<Self, Wait> {
        let fields =
            together(ensemble.members.iter().zip(regions).map(|(field, it)| field.load(cache, it.clone())))?;
        let thresholds = ensemble.terms.iter().flat_map(|term| {
            std::iter::repeat_n(term.statistic.is_probability().then_some(term.threshold), term.count)
        });
        let mut members = Self { ensemble: ensemble.clone(), fields: Vec::new(), groups: Vec::new() };
        for (n, (field, threshold)) in fields.into_iter().zip(thresholds).enumerate() {
            let joins = |(last, _): &(LoadedField, _)| {
                last.grid == field.grid && is_columnar(last) && is_columnar(&field)
            };
            match members.groups.last_mut().filter(|_| members.fields.last().is_some_and(joins)) {
                Some(group) => group.end += 1,
                None => members.groups.push(n..n + 1),
            }
            members.fields.push((field, threshold));
        }
        Ok(members)
    }

    /// The exact statistic at `position`, in Pa or m.
    pub fn sample(&self, lon_lat: [f64; 2], position: f64) -> Result<f64, Missing> {
        let mut values = vec![0.0; self.ensemble.stride()];
        self.add_samples(lon_lat, &[position], &mut Recent::new(), &mut values);
        Some(evaluate(&self.ensemble.terms, &values)).filter(|value| !value.is_nan()).ok_or(Missing::NoData)
    }

    /// Adds each member's value to a row of `values` for each of `positions`, from the lowest up.
    fn add_samples(&self, lon_lat: [f64; 2], positions: &[f64], recent: &mut Recent, values: &mut [f32]) {
        let stride = self.ensemble.stride();
        if recent.len() * values.len() > KEPT_VALUES {
            recent.clear();
        }
        for group in &self.groups {
            let (first, threshold) = &self.fields[group.start];
            let Some(stencil) = first.grid.stencil(lon_lat).filter(|_| is_columnar(first)) else {
                // For radars, and outside the domain, where one missing member is enough.
                for (row, &position) in values.chunks_mut(stride).zip(positions) {
                    let position = self.ensemble.members[group.start].own_position(position);
                    let value = match first.sample(lon_lat, position) {
                        Err(Missing::NoEcho) => no_echo(&first.index),
                        sample => sample.unwrap_or(f64::NAN),
                    };
                    row[group.start] = beyond(value, threshold.unwrap_or(0.0), 0.0) as f32;
                }
                continue;
            };
            for (column, weight) in stencil.into_iter().filter(|&(_, weight)| weight > 0.0) {
                let found = recent
                    .entry((group.start, column))
                    .or_insert_with(|| self.column(group, column, positions));
                for (row, found) in values.chunks_mut(stride).zip(found.chunks(group.len())) {
                    for (value, found) in row[group.start..].iter_mut().zip(found) {
                        *value += weight as f32 * found;
                    }
                }
            }
        }
    }

    fn column(&self, group: &Range<usize>, column: Column, positions: &[f64]) -> Vec<f32> {
        let levels = &self.fields[group.start].0.levels;
        let upward =
            |&position: &f64| if *levels == Levels::Surface { 0.0 } else { levels.axis().upward(position) };
        let targets: Vec<f64> = positions.iter().map(upward).collect();
        let (mut straight, mut values) =
            (Straightened::default(), vec![f32::NAN; targets.len() * group.len()]);
        for (n, (field, threshold)) in self.fields[group.clone()].iter().enumerate() {
            straight.read(field, column);
            if let Some(threshold) = *threshold {
                let scales = &field.values.scales[field.region.levels.clone()];
                for (value, scale) in straight.values.iter_mut().zip(scales) {
                    *value = beyond(*value, threshold, scale.map_or(0.0, |scale| 0.01 * scale.step));
                }
            }
            straight.sample(&targets, |row, value| values[row * group.len() + n] = value as f32);
        }
        values
    }
}

/// Rounding must not move a value that is exactly the threshold to either side.
fn beyond(value: f64, threshold: f64, slack: f64) -> f64 {
    if (value - threshold).abs() <= slack.max(1e-7 * threshold.abs()) { 0.0 } else { value - threshold }
}

/// Asks an ensemble for its values over many places.
pub struct MemberQuery<'a> {
    pub field: &'a Field,
    /// Tells these places from any others.
    pub key: &'a [f64],
    /// The members are to be as fine as this tier of this grid.
    pub tier: (&'a Grid, usize),
    /// How many there are, and the longitude and latitude of each.
    pub places: (usize, &'a dyn Fn(usize) -> [f64; 2]),
    /// In Pa or m, from the lowest up.
    pub positions: &'a [f64],
    /// Whether each point gets its members' values, as a section needs them, or else their statistic.
    pub keeps_members: bool,
}

/// How far a [`MemberQuery`] has come. All members at once would not fit in memory, so places go in batches.
#[derive(Default)]
pub struct Progress {
    values: Vec<f32>,
    batch: Option<Batch>,
}

enum Batch {
    Loading(Vec<[f64; 2]>, Vec<Region>),
    Sampling(Job<Vec<f32>>),
}

impl MemberQuery<'_> {
    /// Place by place, and position by position. It goes on where the last round left it.
    pub fn run(&self, cache: &mut DataCache) -> Result<Vec<f32>, Wait> {
        let numbers = [self.key, self.positions, &[self.tier.1 as f64]].concat();
        let id = derived_id(self.field.id, &ObjectId::of(bytemuck::cast_slice(&numbers)).to_string());
        let mut progress = cache.derived.queries.take(id).unwrap_or_default();
        if let Err(wait) = progress.advance(cache, self) {
            cache.derived.queries.keep(id, progress);
            return Err(wait);
        }
        Ok(progress.values)
    }
}

impl Progress {
    fn advance(&mut self, cache: &mut DataCache, query: &MemberQuery) -> Result<(), Wait> {
        let MemberQuery { places: (count, place), positions, keeps_members, .. } = *query;
        let ensemble = query.field.ensemble().expect("only an ensemble has members");
        let width = positions.len() * if keeps_members { ensemble.stride() } else { 1 };
        self.values.reserve_exact(count * width - self.values.len());
        while self.values.len() < count * width {
            self.batch = match &mut self.batch {
                None => {
                    let batch = BATCHES[usize::from(keeps_members && positions.len() > 1)];
                    let places: Vec<_> = (self.values.len() / width..count).take(batch).map(place).collect();
                    let regions =
                        ensemble.regions(query.tier, &places, [positions[0], positions[positions.len() - 1]]);
                    Some(Batch::Loading(places, regions))
                }
                Some(Batch::Loading(places, regions)) => {
                    let members = Members::load(cache, ensemble, regions)?;
                    let work = members.sample_all(std::mem::take(places), positions.to_vec(), keeps_members);
                    Some(Batch::Sampling(Job::new(work)))
                }
                Some(Batch::Sampling(job)) => {
                    // A drag's sections are rough enough to be made at once, but no lattice is.
                    self.values.extend(if keeps_members {
                        cache.scheduler.advance(job)
                    } else {
                        job.advance(&mut cache.scheduler.budget)
                    }?);
                    None
                }
            };
        }
        Ok(())
    }
}

impl Members {
    async fn sample_all(self, places: Vec<[f64; 2]>, positions: Vec<f64>, keeps_members: bool) -> Vec<f32> {
        let (stride, mut recent, mut all) = (self.ensemble.stride(), Recent::new(), Vec::new());
        let mut values = vec![0.0; positions.len() * stride];
        for places in places.chunks(PLACES_PER_STEP) {
            for &place in places {
                values.fill(0.0);
                self.add_samples(place, &positions, &mut recent, &mut values);
                if keeps_members {
                    all.extend_from_slice(&values);
                } else {
                    all.extend(values.chunks(stride).map(|row| evaluate(&self.ensemble.terms, row) as f32));
                }
            }
            pause().await;
        }
        all
    }
}
