//! Makes bricks when they are asked for, a few in each round, and keeps them.

use std::{mem::take, sync::Arc};

use skybrick_bricks::{
    Array, BRICK_SHAPE, Brick, FieldIndex, LoadedArray, LoadedField, MISSING_CODE, ObjectId, Region, Scale,
    Store, brick_counts, brick_shape,
};

use super::{
    BrickJob, Recipe, Step, combine, derived_id, en_route, ensemble, formula, hail, has_bounds, heights,
    members::Progress, regrid, relative, scale_over, tropopause, union,
};
use crate::{
    data::{DataCache, Field, together},
    error::Wait,
};

/// How many bricks of an array may wait for their inputs. All at once, those would not fit in memory.
const MOST_WAITING: usize = 8;

#[derive(Default)]
pub struct DerivedCache {
    pub made: Store,
    pub(super) indices: ByRound<Arc<FieldIndex>>,
    /// Those that are unfinished.
    pub(super) queries: ByRound<Progress>,
}

/// Holds what this round or the last has used.
pub(super) struct ByRound<T>(Vec<(ObjectId, T, bool)>);

impl<T> Default for ByRound<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ByRound<T> {
    pub fn take(&mut self, id: ObjectId) -> Option<T> {
        self.0.iter().position(|known| known.0 == id).map(|at| self.0.swap_remove(at).1)
    }

    pub fn keep(&mut self, id: ObjectId, value: T) {
        self.0.push((id, value, true));
    }
}

impl DerivedCache {
    pub fn end_round(&mut self, cache_bytes: usize) {
        self.made.end_round(cache_bytes);
        self.indices.0.retain_mut(|(.., is_used)| take(is_used));
        self.queries.0.retain_mut(|(.., is_used)| take(is_used));
    }

    /// Asking keeps it in the cache.
    fn recall<T: Send + Sync + 'static>(&mut self, id: ObjectId) -> Option<Arc<T>> {
        self.made.derived(id.into(), |_| Err(skybrick_bricks::Wait::Pending)).ok()
    }
}

/// What was made for `id`, or else what `make` gives after its bytes.
pub(super) fn remembered<T: Send + Sync + 'static>(
    cache: &mut DataCache,
    id: ObjectId,
    make: impl FnOnce(&mut DataCache) -> Result<(usize, T), Wait>,
) -> Result<Arc<T>, Wait> {
    if let Some(known) = cache.derived.recall(id) {
        return Ok(known);
    }
    let made = make(cache)?;
    Ok(cache.derived.made.derived(id.into(), |_| Ok(made))?)
}

type Maker<'a> = &'a dyn Fn(&mut DataCache, &mut BrickJob) -> Result<Vec<f64>, Wait>;

impl Recipe {
    /// `field` is the one that it makes.
    pub fn load(&self, cache: &mut DataCache, field: &Field, region: Region) -> Result<LoadedField, Wait> {
        let Self { base, step } = self;
        let index = &*field.index;
        let mut loaded = match step {
            Step::Ensemble(_) => bare(field, region),
            Step::Formula(it) if it.formula.is_flat => bare(field, region),
            _ => base.load(cache, region)?,
        };
        let mut made = |array: &Array, make: Maker| made_bricks(cache, index, &loaded, array, make);
        let values = match step {
            Step::Regrid(source) => made(&index.values, &|cache, job| regrid::make(cache, job, source)),
            Step::Combine(operation, inputs) => {
                made(&index.values, &|cache, job| combine::make(cache, job, *operation, inputs))
            }
            Step::Ensemble(_) => {
                let make: Maker = &|cache, job| ensemble::make_ground(cache, job, base);
                let ground = index.ground.as_ref().map(|ground| made(ground, make));
                let values = made(&index.values, &|cache, job| ensemble::make(cache, job, field));
                loaded.ground = ground.transpose()?;
                values
            }
            Step::Tropopause { pvu, potential_temperature: theta } => {
                made(&index.values, &|cache, job| tropopause::make(cache, job, base, *pvu, theta.as_ref()))
            }
            Step::Formula(it) => made(&index.values, &|cache, job| formula::make(cache, job, base, it)),
            Step::EnRoute(route) => made(&index.values, &|cache, job| en_route::make(cache, job, route)),
            Step::Relative(motion) => relative::make(cache, index, &loaded, *motion),
            Step::Hail(it) => made(&index.values, &|cache, job| hail::make(cache, job, it)),
            Step::Lift(model) => {
                let mut lifted = |array: &Option<Array>, is_ground| {
                    let make: Maker = &|cache, job| heights::make(cache, job, model.as_ref(), is_ground);
                    array.as_ref().map(|array| made(array, make)).transpose()
                };
                let (coordinate, ground) = (lifted(&index.coordinate, false), lifted(&index.ground, true));
                (loaded.coordinate, loaded.ground) = (coordinate?, ground?);
                loaded.levels = index.levels.clone();
                Ok(loaded.values)
            }
        };
        Ok(LoadedField { index: field.index.clone(), values: values?, ..loaded })
    }
}

/// A brick's values before they are coded.
struct Uncoded {
    size: [usize; 2],
    first_level: usize,
    values: Vec<f32>,
    /// Of each level.
    ranges: Vec<[f64; 2]>,
}

impl Uncoded {
    fn new(values: &[f64], size: [usize; 2], first_level: usize) -> (usize, Self) {
        let values =
            Vec::from_iter(values.iter().map(|&it| if it.abs() < 1e30 { it as f32 } else { f32::NAN }));
        let range = |level: &[f32]| level.iter().map(|&it| [it.into(); 2]).fold([f64::NAN; 2], union);
        let ranges = values.chunks(size[0] * size[1]).map(range).collect();
        (size_of_val(&values[..]), Self { size, first_level, values, ranges })
    }
}

/// The bricks of `array` where `base` has its own.
fn made_bricks(
    cache: &mut DataCache,
    index: &FieldIndex,
    base: &LoadedField,
    array: &Array,
    make: Maker,
) -> Result<LoadedArray, Wait> {
    let counts = brick_counts([base.grid.x.count(), base.grid.y.count(), array.scales.len()]);
    if has_bounds(array) {
        let finish = |values: &[f64], size, first: usize| encode(values, size, &array.scales[first..]);
        let bricks = each_brick(cache, index, base, array, make, finish)?;
        return Ok(LoadedArray { counts, bricks, scales: array.scales.clone() });
    }
    let uncoded = each_brick(cache, index, base, array, make, Uncoded::new)?;
    let mut ranges = vec![[f64::NAN; 2]; array.scales.len()];
    for (.., brick) in &uncoded {
        ranges[brick.first_level..]
            .iter_mut()
            .zip(&brick.ranges)
            .for_each(|(all, own)| *all = union(*all, *own));
    }
    let scales = Vec::from_iter(ranges.iter().map(|&range| (!range[0].is_nan()).then(|| scale_over(range))));
    let coded = |(place, id, brick): &(usize, ObjectId, Arc<Uncoded>)| {
        let own = &scales[brick.first_level..][..brick.ranges.len()];
        let id = derived_id(*id, &format!("{own:?}"));
        let code = |cache: &mut DataCache| {
            cache.scheduler.budget.spend().map(|()| encode(&brick.values, brick.size, own))
        };
        Ok::<_, Wait>((*place, id, remembered(cache, id, code)?))
    };
    let bricks = together(uncoded.iter().map(coded))?;
    Ok(LoadedArray { counts, bricks, scales })
}

/// `make` gives a job's values, x fastest, and may widen the job to more of its stack. `finish` takes those of
/// one brick, its size and its first level, and gives what is kept after its bytes.
fn each_brick<T: Send + Sync + 'static>(
    cache: &mut DataCache,
    index: &FieldIndex,
    base: &LoadedField,
    array: &Array,
    make: Maker,
    finish: impl Fn(&[f64], [usize; 2], usize) -> (usize, T),
) -> Result<Vec<(usize, ObjectId, Arc<T>)>, Wait> {
    let (region, depth) = (&base.region, BRICK_SHAPE[2]);
    let shape = [base.grid.x.count(), base.grid.y.count(), array.scales.len()];
    let counts = brick_counts(shape);
    let place = |[x, y]: [usize; 2], z: usize| (z * counts[1] + y) * counts[0] + x;
    let id_at = |place: usize| derived_id(array.tiers[0].id, &format!("{} {place}", region.tier));
    let slabs =
        if shape[2] == 1 { 0..1 } else { region.levels.start / depth..region.levels.end.div_ceil(depth) };

    let (mut bricks, mut waiting) = (Vec::new(), 0);
    for (z, &stack) in slabs.flat_map(|z| region.stacks.iter().map(move |stack| (z, stack))) {
        let id = id_at(place(stack, z));
        if waiting < MOST_WAITING && cache.derived.recall::<T>(id).is_none() {
            let [nx, ny, nz] = brick_shape(shape, [stack[0], stack[1], z]);
            let mut job = BrickJob { index, base, stack, size: [nx, ny], levels: z * depth..z * depth + nz };
            match make(cache, &mut job) {
                Ok(values) => {
                    for (values, first) in values.chunks(nx * ny * depth).zip(job.levels.step_by(depth)) {
                        remembered(cache, id_at(place(stack, first / depth)), |_| {
                            Ok(finish(values, [nx, ny], first))
                        })?;
                    }
                }
                Err(Wait::Pending) => {}
                Err(failure) => return Err(failure),
            }
        }
        // Asking keeps what is done in the cache until the rest is.
        match cache.derived.recall(id) {
            Some(brick) => bricks.push((place(stack, z), id, brick)),
            None => waiting += 1,
        }
    }
    if waiting > 0 { Err(Wait::Pending) } else { Ok(bricks) }
}

/// The points of a region of a field on fixed levels, without any array.
fn bare(Field { index, .. }: &Field, region: Region) -> LoadedField {
    LoadedField {
        index: index.clone(),
        grid: index.grid.thinned(1 << region.tier),
        levels: index.levels.clone(),
        region,
        values: LoadedArray { counts: [0; 3], bricks: Vec::new(), scales: Vec::new() },
        coordinate: None,
        ground: None,
    }
}

/// After its bytes.
fn encode(
    values: &[impl Copy + Into<f64>],
    [nx, ny]: [usize; 2],
    scales: &[Option<Scale>],
) -> (usize, Brick) {
    let mut codes = vec![MISSING_CODE; values.len()];
    for ((codes, values), scale) in codes.chunks_mut(nx * ny).zip(values.chunks(nx * ny)).zip(scales) {
        let Some(Scale { offset, step, top }) = *scale else { continue };
        let per_step = if step > 0.0 { 1.0 / step } else { 0.0 };
        for (code, value) in codes
            .iter_mut()
            .zip(values.iter().map(|&it| it.into()))
            .filter(|(_, value): &(_, f64)| !value.is_nan())
        {
            *code = (((value - offset) * per_step + 0.5) as u16).min(top);
        }
    }
    (size_of_val(&codes[..]), Brick { shape: [nx, ny, values.len() / (nx * ny)], codes })
}
