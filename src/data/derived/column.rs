//! Reads a loaded field point by point, and column by column.

use std::{ops::Range, sync::Arc};

use skybrick_bricks::{BRICK_SHAPE, LoadedArray, LoadedField, Region};
use skybrick_field::{Column, Levels, Missing, beam, level_position};

use super::{Members, extent_of, scale_over, union};
use crate::{
    data::{DataCache, Field, weighted},
    error::Wait,
};

/// Replaces `values` with those of some levels of one column. Faster than asking for each.
pub(super) fn read(array: &LoadedArray, [i, j]: Column, levels: Range<usize>, values: &mut Vec<f64>) {
    let [nx, ny, nz] = BRICK_SHAPE;
    let mut brick = None;
    values.clear();
    for level in levels {
        if brick.is_none() || level % nz == 0 {
            brick = array.brick((level / nz * array.counts[1] + j / ny) * array.counts[0] + i / nx);
        }
        values.push(brick.zip(array.scales[level]).map_or(f64::NAN, |(brick, scale)| {
            scale.decode(brick.codes[(level % nz * brick.shape[1] + j % ny) * brick.shape[0] + i % nx])
        }));
    }
}

/// The loaded levels of one column, with their positions as -ln p or height, so that sampling takes no logarithms.
#[derive(Default)]
pub(super) struct Straightened {
    pub values: Vec<f64>,
    upward: Vec<f64>,
    /// The positions that those were found from. On fixed levels, the next column has the same.
    positions: Vec<f64>,
}

impl Straightened {
    pub fn read(&mut self, field: &LoadedField, column: Column) {
        let (axis, levels) = (field.levels.axis(), field.region.levels.clone());
        read(&field.values, column, levels.clone(), &mut self.values);
        self.positions.resize(levels.len(), f64::NAN);
        self.upward.resize(levels.len(), f64::NAN);
        for (n, level) in levels.enumerate() {
            let position = level_position(&field.levels, field, column, level);
            if position != self.positions[n] {
                (self.positions[n], self.upward[n]) = (position, axis.upward(position));
            }
        }
    }

    /// What `sample_column` gives at each of the ascending `targets`, or NaN, in one pass.
    pub fn sample(&self, targets: &[f64], mut found: impl FnMut(usize, f64)) {
        let (upward, values, mut above) = (&self.upward[..], &self.values[..], 0);
        let slack = 1e-9 * upward[upward.len() - 1].abs().max(1.0);
        for (n, &target) in targets.iter().enumerate() {
            while above + 1 < upward.len() && (upward[above] < target - slack || upward[above].is_nan()) {
                above += 1;
            }
            let rise = upward[above] - target;
            let value = if rise.abs() <= slack {
                values[above]
            } else if rise > 0.0 && above > 0 {
                values[above]
                    + (values[above - 1] - values[above]) * rise / (upward[above] - upward[above - 1])
            } else {
                f64::NAN
            };
            found(n, value);
        }
    }
}

/// Gives the index of a derived field the ranges of what is loaded, in place of its wide bounds.
/// Its values are still read with the scales that they were made with.
pub fn measure_scales(field: &mut LoadedField) {
    let mut ranges = vec![[f64::NAN; 2]; field.values.scales.len()];
    let stacks = field.values.counts[0] * field.values.counts[1];
    for (place, _, brick) in &field.values.bricks {
        for (codes, level) in
            brick.codes.chunks(brick.shape[0] * brick.shape[1]).zip(place / stacks * BRICK_SHAPE[2]..)
        {
            let Some(scale) = field.values.scales[level] else { continue };
            ranges[level] =
                codes.iter().fold(ranges[level], |range, &code| union(range, [scale.decode(code); 2]));
        }
    }
    let scales = ranges.into_iter().map(|range| (!range[0].is_nan()).then(|| scale_over(range)));
    Arc::make_mut(&mut field.index).values.scales = scales.collect();
}

/// Where a point of a field lies, with its position in Pa or m. `None` in a sweep's padding.
pub fn locate(field: &LoadedField, column @ [gate, ray]: Column, level: usize) -> Option<([f64; 2], f64)> {
    let Some(volume) = field.levels.sweeps() else {
        return Some((field.grid.lon_lat(column), level_position(&field.levels, field, column, level)));
    };
    let sweep =
        Some(&volume.sweeps[level]).filter(|sweep| gate < sweep.gates && ray < sweep.azimuths.len())?;
    let range_m = sweep.first_gate_m + sweep.gate_spacing_m * gate as f64;
    let [distance, height] = beam::distance_and_height(range_m, sweep.elevation_deg);
    let (east, north) = sweep.azimuth_deg(ray).to_radians().sin_cos();
    let lon_lat = field.grid.projection.inverse(field.grid.earth, [distance * east, distance * north]);
    Some((lon_lat, volume.altitude_m + height))
}

/// Whether the picture hides a position, in Pa or m, in one column.
pub fn is_underground(field: &LoadedField, column: Column, position: f64) -> bool {
    let axis = field.levels.axis();
    field.ground.as_ref().is_some_and(|ground| axis.upward(position) < axis.upward(ground.at(column, 0)))
}

/// A field over one place.
pub struct Profile {
    /// Its [pattern](Field::pattern).
    pub field: LoadedField,
    members: Option<Members>,
    lon_lat: [f64; 2],
    /// The position in Pa or m and the exact value of each level, from the lowest up.
    pub points: Vec<(f64, Result<f64, Missing>)>,
}

impl Profile {
    /// At any position in Pa or m.
    pub fn sample(&self, position: f64) -> Result<f64, Missing> {
        match &self.members {
            Some(members) => members.sample(self.lon_lat, position),
            None => self.field.sample(self.lon_lat, position),
        }
    }
}

/// Outside the domain it has no points.
pub fn profile(cache: &mut DataCache, field: &Field, lon_lat: [f64; 2]) -> Result<Profile, Wait> {
    let pattern @ Field { index, .. } = field.pattern();
    let all = extent_of(index, 0..index.levels.count());
    let members = field.ensemble().map(|ensemble| Members::over(cache, ensemble, &[lon_lat], all));
    let field = pattern.load(cache, Region::over(index, lon_lat, all))?;
    let mut profile = Profile { field, members: members.transpose()?, lon_lat, points: Vec::new() };
    profile.points =
        positions(&profile.field, lon_lat).into_iter().map(|at| (at, profile.sample(at))).collect();
    Ok(profile)
}

fn positions(field: &LoadedField, lon_lat: [f64; 2]) -> Vec<f64> {
    if let Levels::Sweeps(volume) = &field.levels {
        let distance_m = volume.beam_coordinates(&field.grid, lon_lat, 0.0).distance_m;
        let reaching = volume
            .sweeps
            .iter()
            .filter(|sweep| distance_m < beam::distance_and_height(sweep.reach_m(), sweep.elevation_deg)[0]);
        return reaching
            .map(|sweep| volume.altitude_m + beam::height_at(distance_m, sweep.elevation_deg))
            .collect();
    }
    let columns = &Vec::from_iter(weighted(&field.grid, lon_lat));
    let around = |level| {
        columns.iter().map(move |&(it, weight)| (level_position(&field.levels, field, it, level), weight))
    };
    // Levels slope, and there is a value only where all four columns have one.
    let (axis, last) = (field.levels.axis(), field.levels.count() - 1);
    let is_below = |a: f64, b: f64| axis.upward(a) < axis.upward(b);
    let bottom = around(0).map(|(at, _)| at).reduce(|a, b| if is_below(a, b) { b } else { a });
    let top = around(last).map(|(at, _)| at).reduce(|a, b| if is_below(a, b) { a } else { b });
    let (Some(bottom), Some(top)) = (bottom, top) else { return Vec::new() };
    let mean = |level| {
        let first = around(level).next().map_or(f64::NAN, |(at, _)| at);
        first + around(level).map(|(at, weight)| weight * (at - first)).sum::<f64>()
    };
    let between = (1..last).map(mean).filter(|&at| is_below(bottom, at) && is_below(at, top));
    let top = is_below(bottom, top).then_some(top);
    [bottom].into_iter().chain(between).chain(top).filter(|at| !at.is_nan()).collect()
}
