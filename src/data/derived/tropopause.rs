//! Potential vorticity, changed so that its surface of 2 PVU is the dynamic tropopause and nothing else.
//!
//! Keeping only what is stratospheric all the way up a column would cut off every fold. Following the
//! air sideways without limit would need the whole field at once. So it is followed for a fixed number
//! of columns, which gives the same answer on both sides of a brick's edge.

use skybrick_bricks::{BRICK_SHAPE, FieldIndex, LoadedField, Region};
use skybrick_field::{Column, VerticalAxis, level_position, standard_atmosphere, thermodynamics};

use super::{BrickJob, DerivedCache, Step, column::read, extent_of, level_range, made_array, scale_over};
use crate::{
    data::{DataCache, Field},
    error::Wait,
};

pub const TROPOPAUSE_PVU: f64 = 2.0;
/// What air is set to that has more than that, but is not the stratosphere's.
const ANOMALY_PVU: f64 = 1.0;
/// Where PV vanishes towards the equator, this isentrope is the tropopause.
const TROPICAL_K: f64 = 380.0;
const PVU_PER_K: f64 = 0.1;
/// Above this, all air is stratospheric.
const CEILING_PA: f64 = 7000.0;
/// Below this share of the ground's pressure, none is.
const FLOOR: f64 = 0.8;
/// For how many columns a fold is followed.
const REACH: usize = 32;

/// A point's state is one of these, or else how many columns lie between it and the stratosphere.
const TROPOSPHERIC: u8 = u8::MAX;
const UNREACHED: u8 = u8::MAX - 1;

/// The least PVU that air of a potential temperature counts as. It is below 0 in most of the troposphere.
fn tropical_pvu(theta: f64) -> f64 {
    TROPOPAUSE_PVU + (theta - TROPICAL_K) * PVU_PER_K
}

fn pressure_pa(index: &FieldIndex, position: f64) -> f64 {
    match index.levels.axis() {
        VerticalAxis::Pressure => position,
        VerticalAxis::Height => standard_atmosphere::pressure_pa(position),
    }
}

/// At the lowest point of a level.
fn level_pa(index: &FieldIndex, level: usize) -> f64 {
    let [a, b] = extent_of(index, level..level + 1).map(|position| pressure_pa(index, position));
    a.max(b)
}

/// For data without potential temperature: that of air as cold as the tropical tropopause.
fn typical_theta(index: &FieldIndex, level: usize) -> f64 {
    thermodynamics::potential_temperature(197.0, level_pa(index, level) as f32).into()
}

impl DerivedCache {
    /// `pvu` is one PVU in the unit of `vorticity`, which is on columns of levels.
    /// `theta` is the potential temperature.
    pub fn tropopause(&mut self, vorticity: &Field, pvu: f64, theta: Option<&Field>) -> Field {
        let theta = theta.map(|theta| self.aligned(theta, vorticity));
        let describe = |index: &mut FieldIndex, id| {
            let scale = |level| {
                let [low, high] = level_range(index, level)?;
                let warmest = theta.as_ref().and_then(|theta| level_range(&theta.index, level));
                let lifted =
                    pvu * tropical_pvu(warmest.map_or(typical_theta(index, level), |range| range[1]));
                Some(scale_over([low.min(-high).min(0.0), high.max(-low).max(lifted)]))
            };
            index.values = made_array(index, id, (0..index.levels.count()).map(scale).collect());
        };
        self.derive(vorticity, Step::Tropopause { pvu, potential_temperature: theta.clone() }, &describe)
    }
}

/// Columns around a job's, row by row, with their points from the lowest up.
struct Air {
    width: usize,
    depth: usize,
    pvu: Vec<f32>,
    states: Vec<u8>,
}

impl Air {
    /// Marks as reached all that is joined to `point` within its column.
    fn reach(&mut self, point: usize, steps: u8) {
        let column = &mut self.states[point - point % self.depth..][..self.depth];
        let (below, above) = column.split_at_mut(point % self.depth);
        for run in [&mut below.iter_mut().rev() as &mut dyn Iterator<Item = &mut u8>, &mut above.iter_mut()] {
            run.take_while(|state| **state == UNREACHED).for_each(|state| *state = steps);
        }
    }

    /// Whether a neighbouring column was reached in fewer than `steps`, at this level or the next.
    fn touches(&self, point: usize, steps: u8) -> bool {
        let (column, level) = (point / self.depth, point % self.depth);
        let beside = [
            (column % self.width > 0).then(|| column - 1),
            (column % self.width + 1 < self.width).then_some(column + 1),
            column.checked_sub(self.width),
            Some(column + self.width),
        ];
        let points = beside.into_iter().flatten().flat_map(|column| {
            [level, (level + 1).min(self.depth - 1)].map(|level| column * self.depth + level)
        });
        points.filter_map(|point| self.states.get(point)).any(|&state| state < steps)
    }

    fn follow_folds(&mut self, reach: usize) {
        let mut open: Vec<usize> =
            (0..self.states.len()).filter(|&point| self.states[point] == UNREACHED).collect();
        for steps in 1..=reach as u8 {
            let before = open.len();
            for &point in &open {
                if self.states[point] == UNREACHED && self.touches(point, steps) {
                    self.reach(point, steps);
                }
            }
            open.retain(|&point| self.states[point] == UNREACHED);
            if open.len() == before {
                break;
            }
        }
    }
}

/// The pressure below which a column's air belongs to the ground.
fn floor_pa(field: &LoadedField, column: Column) -> f64 {
    let follows_ground = field.levels.coordinate_levels() > 0 && field.region.levels.start == 0;
    let lowest = follows_ground.then(|| level_position(&field.levels, field, column, 0));
    let ground = field.ground.as_ref().map(|ground| ground.at(column, 0)).or(lowest);
    FLOOR * ground.filter(|at| !at.is_nan()).map_or(1e5, |at| pressure_pa(&field.index, at))
}

pub(super) fn make(
    cache: &mut DataCache,
    job: &mut BrickJob,
    vorticity: &Field,
    pvu: f64,
    theta: Option<&Field>,
) -> Result<Vec<f64>, Wait> {
    let (index, grid, count) = (job.index, &job.base.grid, job.index.levels.count());
    let ceiling =
        (0..count).find(|&level| level_pa(index, level) <= CEILING_PA).map_or(count, |level| level + 1);
    let ceiling = ceiling.next_multiple_of(BRICK_SHAPE[2]).min(count);
    let reach = if job.levels.start < ceiling { REACH } else { 0 };
    if reach > 0 {
        job.levels = 0..ceiling;
    }
    let (levels, [width, rows]) = (job.levels.clone(), job.size.map(|side| side + 2 * reach));
    let column_at = |n: usize| {
        let j =
            (job.stack[1] * BRICK_SHAPE[1] + n / width).checked_sub(reach).filter(|&j| j < grid.y.count())?;
        let (i, length) =
            ((job.stack[0] * BRICK_SHAPE[0] + n % width) as isize - reach as isize, grid.row_length(j));
        let i = if grid.wraps { i.rem_euclid(length as isize) } else { i };
        usize::try_from(i).ok().filter(|&i| i < length).map(|i| [i, j])
    };
    let columns = || (0..width * rows).filter_map(|n| Some((n, column_at(n)?)));
    let region = Region::around(job.base.region.tier, columns().map(|(_, column)| column), levels.clone());
    let (field, theta) = (vorticity.load(cache, region.clone()), theta.map(|it| it.load(cache, region)));
    let (field, theta, depth) = (field?, theta.transpose()?, levels.len());
    cache.scheduler.budget.spend()?;

    let points = width * rows * depth;
    let mut air = Air { width, depth, pvu: vec![f32::NAN; points], states: vec![TROPOSPHERIC; points] };
    let (mut values, mut thetas) =
        (Vec::new(), levels.clone().map(|level| typical_theta(index, level)).collect());
    for (n, column) in columns() {
        read(&field.values, column, levels.clone(), &mut values);
        theta.iter().for_each(|theta| read(&theta.values, column, levels.clone(), &mut thetas));
        let to_pvu =
            if grid.projection.is_on_earth() && grid.lon_lat(column)[1] < 0.0 { -1.0 } else { 1.0 } / pvu;
        let (first, floor, mut is_low) = (n * depth, floor_pa(&field, column), true);
        for (k, (value, theta)) in
            values.iter().zip(&thetas).enumerate().filter(|(_, (value, _))| !value.is_nan())
        {
            let mut value =
                (value * to_pvu).max(Some(tropical_pvu(*theta)).filter(|&it| it > 0.0).unwrap_or(f64::MIN));
            if value >= TROPOPAUSE_PVU {
                let position = || level_position(&field.levels, &field, column, levels.start + k);
                is_low = is_low && pressure_pa(index, position()) > floor;
                if is_low { value = ANOMALY_PVU } else { air.states[first + k] = UNREACHED }
            }
            air.pvu[first + k] = value as f32;
        }
        let top = values.iter().rposition(|value| !value.is_nan());
        if let Some(top) = top.filter(|top| air.states[first + top] == UNREACHED) {
            air.reach(first + top, 0);
        }
    }
    air.follow_folds(reach);

    let mut values = vec![f64::NAN; job.area() * depth];
    for (at, _) in job.columns() {
        let first = ((at / job.size[0] + reach) * width + at % job.size[0] + reach) * depth;
        for (value, point) in values[at..].iter_mut().step_by(job.area()).zip(first..) {
            *value = pvu * if air.states[point] == UNREACHED { ANOMALY_PVU } else { air.pvu[point].into() };
        }
    }
    Ok(values)
}
