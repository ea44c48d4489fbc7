//! A formula's values, one stack of bricks at a time, with the columns and levels around it that derivatives need.

use std::{ops::Range, rc::Rc, sync::Arc};

use skybrick_bricks::{BRICK_SHAPE, FieldIndex, LoadedField, Region};
use skybrick_field::{
    Axis, Blend, Column, Grid, Levels,
    formula::{Block, Formula, Given},
    level_position,
};

use super::{
    BrickJob, DerivedCache, Step, UNKNOWN_SCALE,
    cache::remembered,
    column::{Straightened, read},
    derived_id, extent_of, made_array,
};
use crate::{
    data::{DataCache, Field, together},
    error::Wait,
    world::path,
};

/// A level's mean is taken on the finest tier that has no more columns than this.
const MEAN_COLUMNS: usize = 128 * 128;

pub struct Calculation {
    pub formula: Formula,
    /// One for each of the formula's, all on one vertical axis.
    pub inputs: Vec<Field>,
    /// The section's waypoints, if the formula reads its direction.
    pub path: Vec<[f64; 2]>,
}

impl DerivedCache {
    /// On the points of the first input that has levels, or else of the first.
    pub fn calculated(&mut self, mut calculation: Calculation) -> Field {
        let Calculation { formula, inputs, .. } = &mut calculation;
        let base = inputs[formula.inputs.iter().position(|(_, is_flat)| !is_flat).unwrap_or(0)].clone();
        for (field, (input, is_flat)) in inputs.iter_mut().zip(&formula.inputs) {
            if !(input.is_level_mean || *is_flat && field.index.grid == base.index.grid) {
                *field = self.aligned(field, &base);
            }
        }
        let is_flat = formula.is_flat;
        let describe = |index: &mut FieldIndex, id| {
            if is_flat {
                (index.levels, index.coordinate, index.ground) = (Levels::Surface, None, None);
            }
            index.values = made_array(index, id, vec![Some(UNKNOWN_SCALE); index.levels.count()]);
            index.blend = Blend::Linear;
        };
        self.derive(&base, Step::Formula(Rc::new(calculation)), &describe)
    }
}

/// A job's columns with a margin, as a grid of their own.
struct Patch {
    grid: Grid,
    /// Row by row, each as a column of the tier's grid.
    columns: Vec<Column>,
    /// Where the job's own begin.
    start: [usize; 2],
}

impl Patch {
    fn around(job: &BrickJob, margin: usize) -> Self {
        let whole = &job.base.grid;
        let along = |n: usize, axis: &Axis, period: Option<f64>| {
            let (first, count) = ((job.stack[n] * BRICK_SHAPE[n]) as isize, axis.count() as isize);
            let indices = (first - margin as isize..first + (job.size[n] + margin) as isize)
                .filter(|index| period.is_some() || (0..count).contains(index));
            let (own, turns): (Vec<_>, Vec<_>) = indices
                .clone()
                .map(|it| (it.rem_euclid(count) as usize, it.div_euclid(count) as f64))
                .unzip();
            let places =
                own.iter().zip(turns).map(|(&it, turns)| axis.at(it) + turns * period.unwrap_or(0.0));
            (Axis::Listed(places.collect()), own, indices.take_while(|&index| index < first).count())
        };
        let (x, is, left) =
            along(0, &whole.x, whole.projection.x_period(whole.earth).filter(|_| whole.wraps));
        let (y, js, below) = along(1, &whole.y, None);
        Self {
            grid: Grid { x, y, wraps: false, row_lengths: None, ..*whole },
            columns: js.iter().flat_map(|&j| is.iter().map(move |&i| [i, j])).collect(),
            start: [left, below],
        }
    }

    /// Level by level. `of` gives a column's values.
    fn gather(&self, levels: usize, mut of: impl FnMut(Column, &mut Vec<f64>)) -> Vec<f32> {
        let (mut all, mut own) = (vec![f32::NAN; self.columns.len() * levels], Vec::new());
        for (at, &column) in self.columns.iter().enumerate() {
            of(column, &mut own);
            all[at..]
                .iter_mut()
                .step_by(self.columns.len())
                .zip(&own)
                .for_each(|(to, &from)| *to = from as f32);
        }
        all
    }
}

/// Those of `base` that a job's values depend on. A job that needs whole columns is widened to them.
fn levels_for(job: &mut BrickJob, formula: &Formula, base: &FieldIndex) -> Range<usize> {
    let count = base.levels.count();
    let Some(positions) = formula.fixed_positions().filter(|it| !(it.is_empty() && formula.is_flat)) else {
        job.levels = 0..job.index.levels.count();
        return 0..count;
    };
    let fixed = positions.into_iter().map(|at| Region::levels_between(base, [at; 2]));
    let all = fixed.chain((!formula.is_flat).then(|| job.levels.clone()));
    let needed = all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..count);
    let margin = formula.margin(base.levels.coordinate_levels() > 0, true);
    needed.start.saturating_sub(margin)..(needed.end + margin).min(count)
}

pub(super) fn make(
    cache: &mut DataCache,
    job: &mut BrickJob,
    base: &Field,
    Calculation { formula, inputs, path }: &Calculation,
) -> Result<Vec<f64>, Wait> {
    let (levels, patch) =
        (levels_for(job, formula, &base.index), Patch::around(job, formula.margin(true, false)));
    let region = Region::around(job.base.region.tier, patch.columns.iter().copied(), levels.clone());
    let points = base.load(cache, region.clone());
    let loaded = together(inputs.iter().zip(&formula.inputs).map(|(field, (input, is_flat))| {
        Ok::<_, Wait>(match input.is_level_mean {
            true => Err(level_means(cache, field)?),
            false => Ok(field.load(
                cache,
                Region { levels: if *is_flat { 0..1 } else { levels.clone() }, ..region.clone() },
            )?),
        })
    }));
    let (points, loaded) = (points?, loaded?);
    cache.scheduler.budget.spend()?;

    let (axis, area, is_sloping) =
        (points.levels.axis(), patch.columns.len(), points.levels.coordinate_levels() > 0);
    let coordinate = patch.gather(levels.len(), |column, own| {
        own.clear();
        own.extend(levels.clone().map(|level| level_position(&points.levels, &points, column, level)));
    });
    let input = |loaded: &Result<LoadedField, Arc<Vec<[f64; 2]>>>| match loaded {
        Ok(field) => {
            let own = &field.region.levels;
            patch.gather(own.len(), |column, values| read(&field.values, column, own.clone(), values))
        }
        Err(means) if means.len() == 1 => vec![means[0][1] as f32; area],
        Err(means) => coordinate.iter().map(|&at| mean_at(means, axis.upward(at.into())) as f32).collect(),
    };
    let on_earth = |column: Column| {
        job.base.grid.lon_lat([column[0].min(job.base.grid.row_length(column[1]) - 1), column[1]])
    };
    let heading = |&column: &Column| path::nearest(path, on_earth(column)).1.as_vec2().into();
    let block = Block::new(Given {
        inputs: loaded.iter().map(input).collect(),
        ground: points
            .ground
            .as_ref()
            .map_or(Vec::new(), |it| patch.gather(1, |column, own| read(it, column, 0..1, own))),
        headings: patch.columns.iter().filter(|_| !path.is_empty()).map(heading).collect(),
        grid: patch.grid.clone(),
        axis,
        coordinate,
        is_sloping,
    });
    let (result, width) = (block.evaluate(formula), patch.grid.x.count());
    let first = if formula.is_flat { 0 } else { job.levels.start - levels.start };
    let rows = (first..first + job.levels.len()).flat_map(|level| {
        (0..job.size[1]).map(move |row| level * area + (row + patch.start[1]) * width + patch.start[0])
    });
    Ok(rows.flat_map(|start| &result[start..][..job.size[0]]).map(|&value| value.into()).collect())
}

/// The mean over the whole domain, by area, at the middle of each level's pressures or heights. Each comes
/// after that position as -ln p or m.
fn level_means(cache: &mut DataCache, field: &Field) -> Result<Arc<Vec<[f64; 2]>>, Wait> {
    remembered(cache, derived_id(field.id, "level means"), |cache| {
        let (index, count) = (&*field.index, field.index.levels.count());
        let last = index.values.tiers.len() - 1;
        let tier =
            (0..last).find(|tier| index.grid.point_count() >> (2 * tier) <= MEAN_COLUMNS).unwrap_or(last);
        let loaded = field.load(cache, Region::whole(index, tier, 0..count))?;
        let middle = |level| extent_of(index, level..level + 1).into_iter().sum::<f64>() / 2.0;
        let targets = Vec::from_iter((0..count).map(|level| index.levels.axis().upward(middle(level))));
        let (grid, mut straight, mut sums) = (&loaded.grid, Straightened::default(), vec![[0.0; 2]; count]);
        for j in 0..grid.y.count() {
            let narrowing =
                if grid.projection.is_in_degrees() { grid.y.at(j).to_radians().cos() } else { 1.0 };
            let weight = narrowing / grid.row_length(j) as f64;
            for i in 0..grid.row_length(j) {
                let mut add = |level: usize, value: f64| {
                    if !value.is_nan() {
                        sums[level] = [sums[level][0] + weight * value, sums[level][1] + weight];
                    }
                };
                straight.read(&loaded, [i, j]);
                if count == 1 { add(0, straight.values[0]) } else { straight.sample(&targets, add) }
            }
        }
        let means = targets.iter().zip(sums).map(|(&upward, [sum, weight])| [upward, sum / weight]);
        Ok((16 * count, means.collect()))
    })
}

/// Sloping levels reach beyond the middles of the lowest and the highest, where the line goes on.
fn mean_at(means: &[[f64; 2]], upward: f64) -> f64 {
    let above = means.partition_point(|mean| mean[0] < upward).clamp(1, means.len() - 1);
    let [below, above] = [means[above - 1], means[above]];
    below[1] + (above[1] - below[1]) * (upward - below[0]) / (above[0] - below[0])
}
