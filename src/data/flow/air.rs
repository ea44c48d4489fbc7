//! The fields of one time that parcels move in. Only the stacks of bricks that they reach are loaded.

use glam::DVec2;
use skybrick_bricks::{BRICK_SHAPE, LoadedArray, LoadedField, Region};
use skybrick_field::{Column, Grid, Levels, Stencil, VerticalAxis, axes_turn, level_position};

use crate::{
    data::{DataCache, Field, together},
    error::Wait,
};

/// Beyond this latitude, east is another direction in each column of a polar map.
const POLAR_LAT: f64 = 80.0;
/// The place of the vertical motion or the potential temperature among an [`Air`]'s fields.
pub const THIRD: usize = 2;

#[derive(Clone, Copy)]
pub enum Stop {
    Waiting,
    /// The domain, through its side or its top.
    Left,
}

#[derive(Clone, Copy)]
pub enum Seek {
    /// In Pa or m.
    Position(f64),
    Isentrope(f64),
}

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub values: [f64; 5],
    /// In Pa or m. It is never under the lowest level or the ground.
    pub position: f64,
}

/// A level, the share of the one above it, and their position.
type Bracket = (usize, f64, f64);

pub struct Location {
    stencil: Stencil,
    brackets: [Bracket; 4],
    /// From each column's east to that of the place, near a pole.
    turns: Option<[DVec2; 4]>,
    cell: Option<Cell>,
}

/// Most places lie among four columns of one stack, and between the same levels in all. Those are read together.
struct Cell {
    /// In one level of a brick.
    offsets: [usize; 4],
    weights: [f64; 4],
}

impl Cell {
    fn of(stencil: &Stencil, width: usize) -> Option<Self> {
        let (mut cell, [nx, ny, _]) = (Self { offsets: [0; 4], weights: [0.0; 4] }, BRICK_SHAPE);
        for (n, &([i, j], weight)) in stencil.iter().enumerate() {
            if [i / nx, j / ny] != [stencil[0].0[0] / nx, stencil[0].0[1] / ny] {
                return None;
            }
            (cell.offsets[n], cell.weights[n]) = (j % ny * width + i % nx, weight);
        }
        Some(cell)
    }

    /// Of a whole stack. It is NaN if any column lacks a value.
    #[inline(always)]
    fn blend(&self, array: &LoadedArray, level: usize) -> f64 {
        let (brick, Some(scale)) = (&array.bricks[level / BRICK_SHAPE[2]].2, &array.scales[level]) else {
            return f64::NAN;
        };
        let codes = &brick.codes[level % BRICK_SHAPE[2] * brick.shape[0] * brick.shape[1]..];
        let (mut sum, mut most) = (0.0, 0);
        for (&offset, weight) in self.offsets.iter().zip(self.weights) {
            (sum, most) = (sum + weight * f64::from(codes[offset]), codes[offset].max(most));
        }
        if most <= scale.top { scale.offset + sum * scale.step } else { f64::NAN }
    }
}

pub struct Air {
    /// The eastward and the northward wind, and up to three more, all on the same points.
    fields: Vec<Field>,
    tier: usize,
    pub grid: Grid,
    pub axis: VerticalAxis,
    /// Row by row. One that is not loaded is empty.
    stacks: Vec<Vec<LoadedField>>,
    across: usize,
    wanted: Vec<usize>,
}

fn bracket(stack: &[LoadedField], column: Column, seek: Seek) -> Result<Bracket, Stop> {
    let (points, count, axis) = (&stack[0], stack[0].levels.count(), stack[0].levels.axis());
    let position = |level| level_position(&points.levels, points, column, level);
    let sign = if axis == VerticalAxis::Pressure { -1.0 } else { 1.0 };
    let rise = |level| match seek {
        Seek::Position(wanted) => sign * (position(level) - wanted),
        Seek::Isentrope(theta) => stack[THIRD].values.at(column, level) - theta,
    };
    // What is missing lies under the ground.
    let (mut above, mut end) = (0, count);
    if let (Levels::Pressure { pa }, Seek::Position(wanted)) = (&points.levels, seek) {
        above = pa.partition_point(|&pa| pa > wanted);
        end = above;
    }
    while above < end {
        let middle = (above + end) / 2;
        if rise(middle) >= 0.0 { end = middle } else { above = middle + 1 }
    }
    if above == count {
        return Err(Stop::Left);
    }
    let Some(below) = above.checked_sub(1).filter(|&below| !rise(below).is_nan()) else {
        return Ok((above, 0.0, position(above)));
    };
    let [low, high] = [position(below), position(above)];
    Ok(match (seek, axis) {
        (Seek::Position(at), VerticalAxis::Pressure) => (below, (at / low).ln() / (high / low).ln(), at),
        (Seek::Position(at), VerticalAxis::Height) => (below, (at - low) / (high - low), at),
        (Seek::Isentrope(_), _) => {
            let (share, [low, high]) =
                (rise(below) / (rise(below) - rise(above)), [low, high].map(|it| axis.upward(it)));
            (below, share, axis.position(low + (high - low) * share))
        }
    })
}

impl Air {
    pub fn new(fields: Vec<Field>, tier: usize) -> Self {
        let tier = tier.min(fields[0].index.values.tiers.len() - 1);
        let grid = fields[0].index.grid.thinned(1 << tier);
        let [across, rows] = [0, 1].map(|axis| grid.shape()[axis].div_ceil(BRICK_SHAPE[axis]));
        let stacks = (0..across * rows).map(|_| Vec::new()).collect();
        Self { axis: fields[0].index.levels.axis(), fields, tier, grid, stacks, across, wanted: Vec::new() }
    }

    /// Loads the stacks that samples have waited for.
    pub fn load(&mut self, cache: &mut DataCache) -> Result<(), Wait> {
        let mut outcome = Ok(());
        self.wanted.retain(|&at| {
            let (stacks, levels) =
                (vec![[at % self.across, at / self.across]], 0..self.fields[0].index.levels.count());
            let region = Region { tier: self.tier, stacks, levels };
            match together(self.fields.iter().map(|field| field.load(cache, region.clone()))) {
                Ok(loaded) => self.stacks[at] = loaded,
                Err(wait) => outcome = outcome.clone().and(Err(wait)),
            }
            self.stacks[at].is_empty()
        });
        outcome
    }

    pub fn release(&mut self) {
        self.stacks.iter_mut().for_each(Vec::clear);
    }

    /// Whether a location in one is the same in the other.
    pub fn has_points_of(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|air| &air.fields[0].index);
        own.coordinate.is_none() && own.has_points_of(other)
    }

    #[inline]
    fn stack(&mut self, column: Column) -> Result<&[LoadedField], Stop> {
        let at = column[1] / BRICK_SHAPE[1] * self.across + column[0] / BRICK_SHAPE[0];
        if !self.stacks[at].is_empty() {
            return Ok(&self.stacks[at]);
        }
        if !self.wanted.contains(&at) {
            self.wanted.push(at);
        }
        Err(Stop::Waiting)
    }

    /// As for any sample. Under the lowest level, it is on that.
    pub fn locate(&mut self, [lon, lat]: [f64; 2], seek: Seek) -> Result<Location, Stop> {
        let (grid, is_polar) = (&self.grid, lat.abs() > POLAR_LAT);
        // A Gaussian grid has no row at the pole.
        let is_global = is_polar && grid.wraps && grid.projection.is_in_degrees();
        let is_global = is_global && grid.y.first() < -POLAR_LAT && grid.y.last() > POLAR_LAT;
        let lat = if is_global { lat.clamp(grid.y.first(), grid.y.last()) } else { lat };
        let stencil = grid.stencil([lon, lat]).ok_or(Stop::Left)?;
        let turn =
            |(column, _)| DVec2::from_angle((grid.lon_lat(column)[0] - lon).to_radians() * lat.signum());
        let turns = (is_polar && axes_turn(grid.projection)).then(|| stencil.map(turn));

        let stack = self.stack(stencil[0].0)?;
        let is_level = stack[0].coordinate.is_none() && matches!(seek, Seek::Position(_));
        let cell =
            Cell::of(&stencil, stack[0].values.bricks[0].2.shape[0]).filter(|_| is_level && turns.is_none());
        let mut brackets = [bracket(stack, stencil[0].0, seek)?; 4];
        for (own, (column, weight)) in brackets.iter_mut().zip(stencil).skip(if is_level { 4 } else { 1 }) {
            if weight > 0.0 {
                *own = bracket(self.stack(column)?, column, seek)?;
            }
        }
        Ok(Location { stencil, brackets, turns, cell })
    }

    /// The first `count` fields.
    pub fn read(&mut self, at: &Location, count: usize) -> Result<Sample, Stop> {
        let (mut sample, mut ground) = (Sample::default(), 0.0);
        if let Some(cell) = &at.cell {
            let ((level, share, position), stack) = (at.brackets[0], self.stack(at.stencil[0].0)?);
            for (value, field) in sample.values.iter_mut().zip(&stack[..count]) {
                let below = cell.blend(&field.values, level);
                *value =
                    below + (cell.blend(&field.values, level + usize::from(share > 0.0)) - below) * share;
            }
            sample.position = position;
            ground = stack[0].ground.as_ref().map_or(f64::NAN, |ground| cell.blend(ground, 0));
        }
        // What is missing needs more care.
        if at.cell.is_none() || sample.values.iter().sum::<f64>().is_nan() {
            (sample, ground) = self.read_each(at, count)?;
        }
        let is_on_pressures = self.axis == VerticalAxis::Pressure;
        sample.position =
            if is_on_pressures { sample.position.min(ground) } else { sample.position.max(ground) };
        Ok(sample)
    }

    /// Column by column, with the ground.
    fn read_each(&mut self, at: &Location, count: usize) -> Result<(Sample, f64), Stop> {
        let (mut sample, mut ground) = (Sample::default(), 0.0);
        for (n, (column, weight)) in at.stencil.into_iter().enumerate().filter(|(_, corner)| corner.1 > 0.0) {
            let (stack, (level, share, position), mut values) =
                (self.stack(column)?, at.brackets[n], [0.0; 5]);
            for (value, field) in values.iter_mut().zip(&stack[..count]) {
                let below = field.values.at(column, level);
                let above = if share > 0.0 { field.values.at(column, level + 1) } else { below };
                *value = if below.is_nan() { above } else { below + (above - below) * share };
            }
            if let Some(turns) = at.turns {
                [values[0], values[1]] = turns[n].rotate(DVec2::new(values[0], values[1])).into();
            }
            sample.values = std::array::from_fn(|n| sample.values[n] + weight * values[n]);
            sample.position += weight * position;
            ground += weight * stack[0].ground.as_ref().map_or(f64::NAN, |ground| ground.at(column, 0));
        }
        Ok((sample, ground))
    }
}
