//! The parts in which a layer is searched for an extreme, and the points of each that may be it.
//!
//! A stored brick's bounds are known. A computed field has none, and is read wherever its coarse copy
//! comes near the best value so far.

use std::ops::Range;

use glam::DVec2;
use skybrick_bricks::{BRICK_SHAPE, BrickList, LoadedField, Region};
use skybrick_field::{Column, Levels, Sweeps, beam, union};

use super::{
    Ranked, Subject,
    scope::{Point, Scope},
};
use crate::{
    data::{
        DataCache, Field,
        derived::{columns_of, locate, profile},
        preview,
    },
    error::Wait,
    world::space::Rect,
};

/// By this share of its range, a coarse copy may fall short of the values between its columns.
const SHORTFALL: f64 = 0.15;
/// Where a filter cuts the values off, to come within this share of a brick's range is to reach its end.
const NEAR_ENOUGH: f64 = 1e-4;
/// Places in one patch.
const PLACES: usize = 32;
const NO_VALUES: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
/// The rank of what must be looked at.
const UNKNOWN: f64 = f64::INFINITY;

pub enum Patch {
    /// Some levels of a stack of bricks.
    Stored([usize; 2], Range<usize>),
    /// The verticals over some places.
    Over(Vec<Point>),
}

/// Each with the most that it may hold.
pub fn of(cache: &mut DataCache, subject: &Subject, scope: &Scope) -> Result<Vec<(f64, Patch)>, Wait> {
    let mut patches: Vec<_> =
        scope.places().chunks(PLACES).map(|places| (UNKNOWN, Patch::Over(places.into()))).collect();
    if scope.is_upright() {
        return Ok(patches);
    }
    let field = &subject.parts[0];
    let levels = levels_of(field, scope);
    let depth = if is_ranked_by_points(subject, scope) { BRICK_SHAPE[2] } else { levels.end };
    let slabs = (levels.start / depth..levels.end.div_ceil(depth))
        .map(|slab| (slab * depth).max(levels.start)..((slab + 1) * depth).min(levels.end));
    // Asking for all before looking at any lets them be fetched together.
    let asked: Vec<_> = slabs.map(|levels| (subject.bounds(cache, scope, &levels), levels)).collect();
    let stacks = Region::whole(&field.index, 0, 0..0).stacks;
    let (may_show, shown) =
        (Vec::from_iter(stacks.iter().map(|&stack| may_show(field, scope, stack))), scope.values());
    for (bounds, levels) in asked {
        for (n, bounds) in bounds?.into_iter().enumerate().filter(|&(n, _)| may_show[n]) {
            patches.push((most(subject.sign, bounds, &shown), Patch::Stored(stacks[n], levels.clone())));
        }
    }
    Ok(patches)
}

fn levels_of(field: &Field, scope: &Scope) -> Range<usize> {
    Region::levels_between(&field.index, scope.levels.map(|level| scope.position(field, level)))
}

/// Whether the stored values around a point tell the most that it may have. A statistic between two
/// levels need not lie between theirs.
fn is_ranked_by_points(subject: &Subject, scope: &Scope) -> bool {
    let field = &subject.parts[0];
    let is_plain = field.stored_values().is_some() || field.index.levels.sweeps().is_some();
    subject.parts.len() == 1 && (is_plain || !scope.is_level())
}

/// The best rank among the values within `bounds` that are `shown`.
fn most(sign: f64, [low, high]: [f64; 2], shown: &[[f64; 2]]) -> f64 {
    let rank = |&[least, greatest]: &[f64; 2]| {
        let (own, limit) = if sign > 0.0 { (high, greatest) } else { (-low, -least) };
        if own <= limit { own } else { limit - NEAR_ENOUGH * (high - low) }
    };
    let met = shown.iter().filter(|shown| shown[0] <= high && low <= shown[1]);
    met.map(rank).fold(f64::NEG_INFINITY, f64::max)
}

fn may_show(field: &Field, scope: &Scope, stack: [usize; 2]) -> bool {
    let grid = &field.index.grid;
    let column = |share: DVec2| {
        let [i, j] = ((DVec2::from(stack.map(|n| n as f64)) + share) * BRICK_SHAPE[0] as f64).to_array();
        let j = (j as usize).min(grid.y.count() - 1);
        grid.lon_lat([(i as usize).min(grid.row_length(j) - 1), j])
    };
    field.index.levels.sweeps().is_some()
        || scope.meets(Rect { low: DVec2::ZERO, high: DVec2::ONE }.mesh(5).map(column))
}

impl Subject {
    /// The least and the most that each stack may hold in `levels`, row by row.
    fn bounds(
        &self,
        cache: &mut DataCache,
        scope: &Scope,
        levels: &Range<usize>,
    ) -> Result<Vec<[f64; 2]>, Wait> {
        let own = bounds(cache, &self.parts[0], scope, levels);
        let [east, north] = &self.parts[..] else { return own };
        if east.index.grid != north.index.grid {
            return Ok(vec![[0.0, f64::MAX]; own?.len()]);
        }
        let others = bounds(cache, north, scope, &levels_of(north, scope));
        let speeds = |([a, b], [c, d]): ([f64; 2], [f64; 2])| {
            let [least, most] = [a.max(-b).max(0.0).hypot(c.max(-d).max(0.0)), b.max(-a).hypot(d.max(-c))];
            if a <= b && c <= d { [least * self.scale, most * self.scale] } else { NO_VALUES }
        };
        Ok(own?.into_iter().zip(others?).map(speeds).collect())
    }
}

/// As [`Subject::bounds`], of one field.
fn bounds(
    cache: &mut DataCache,
    field: &Field,
    scope: &Scope,
    levels: &Range<usize>,
) -> Result<Vec<[f64; 2]>, Wait> {
    let (index, across) = (&field.index, field.index.grid.x.count().div_ceil(BRICK_SHAPE[0]));
    let mut bounds = vec![NO_VALUES; across * index.grid.y.count().div_ceil(BRICK_SHAPE[1])];
    if let Some(stored) = field.stored_values() {
        let list = cache.store(stored.dataset).get::<BrickList>(stored.index.values.tiers[0])?;
        for level in levels.clone() {
            let Some([bottom, top]) = index.values.scales[level].map(|scale| scale.range()) else { continue };
            let slab = list.bricks.iter().skip(level / BRICK_SHAPE[2] * bounds.len());
            for (bounds, brick) in bounds.iter_mut().zip(slab) {
                *bounds = brick.1.map_or(*bounds, |[low, high]| {
                    union(*bounds, [bottom.max(low.into()), top.min(high.into())])
                });
            }
        }
        return Ok(bounds);
    }
    let coarse = field.load(cache, Region { levels: levels.clone(), ..preview(index, scope.height) })?;
    let stride = 1 << coarse.region.tier;
    for (_, column) in coarse.region.stacks.iter().flat_map(|&stack| columns_of(&coarse.grid, stack)) {
        let Some([i, j]) = index.grid.thinned_from(stride, column) else { continue };
        let bounds = &mut bounds[j / BRICK_SHAPE[1] * across + i / BRICK_SHAPE[0]];
        *bounds =
            levels.clone().fold(*bounds, |bounds, level| union(bounds, [coarse.values.at(column, level); 2]));
    }
    let [least, greatest] = bounds.iter().copied().fold(NO_VALUES, union);
    let margin = SHORTFALL * (greatest - least).max(0.0);
    Ok(bounds.into_iter().map(|[low, high]| [low - margin, high + margin]).collect())
}

impl Patch {
    /// Its points that may rank above `floor`, each with the most that it may have.
    pub fn candidates(
        &self,
        cache: &mut DataCache,
        subject: &Subject,
        scope: &Scope,
        floor: f64,
    ) -> Result<Vec<Ranked>, Wait> {
        let (field, mut candidates) = (&subject.parts[0], Vec::new());
        match self {
            Self::Over(places) if scope.is_level() => {
                candidates.extend(places.iter().map(|&place| (UNKNOWN, place)))
            }
            Self::Over(places) => {
                let asked: Vec<_> = places.iter().map(|place| profile(cache, field, place.lon_lat)).collect();
                for (place, column) in places.iter().zip(asked) {
                    let levels = column?.points.into_iter().map(|(position, _)| scope.level(field, position));
                    let levels = levels.filter(|&level| scope.nearest(level) == level).chain(scope.levels);
                    candidates.extend(levels.map(|level| (UNKNOWN, place.on(level))));
                }
            }
            Self::Stored(stack, _) if !is_ranked_by_points(subject, scope) => {
                let grid = &field.index.grid;
                let places = columns_of(grid, *stack).map(|(_, column)| grid.lon_lat(column));
                candidates.extend(places.map(|place| (UNKNOWN, scope.point(place))));
            }
            Self::Stored(stack, levels) => {
                let loaded =
                    field.load(cache, Region { tier: 0, stacks: vec![*stack], levels: levels.clone() })?;
                for (_, column) in columns_of(&loaded.grid, *stack) {
                    for level in levels.clone() {
                        let value = loaded.values.at(column, level);
                        if subject.sign * value > floor {
                            let add = &mut |point| candidates.push((subject.sign * value, point));
                            visit_nearest(field, &loaded, scope, (column, level), add);
                        }
                    }
                }
            }
        }
        Ok(candidates)
    }
}

/// Visits a stored point if the layer shows it, or else where the layer's bottom or top passes it.
fn visit_nearest(
    field: &Field,
    loaded: &LoadedField,
    scope: &Scope,
    (column, level): (Column, usize),
    visit: &mut dyn FnMut(Point),
) {
    let Some((lon_lat, position)) = locate(loaded, column, level) else { return };
    let own = if loaded.levels == Levels::Surface { scope.levels[0] } else { scope.level(field, position) };
    let nearest = scope.nearest(own);
    if nearest == own && !scope.shows_value(loaded.values.at(column, level)) || own.is_nan() {
        return;
    }
    match loaded.levels.sweeps().filter(|_| nearest != own) {
        None => visit(scope.point(lon_lat).on(nearest)),
        Some(volume) => {
            for at in beside_gate(volume, column, level, scope.position(field, nearest)) {
                visit(scope.point(loaded.grid.projection.inverse(loaded.grid.earth, at.into())).on(nearest));
            }
        }
    }
}

/// Where a gate counts most at a height, in m from the radar: at its own range, on its own ray and on
/// those of the sweep that it is blended with there.
fn beside_gate(volume: &Sweeps, [gate, ray]: Column, level: usize, height_m: f64) -> Vec<DVec2> {
    let (sweep, radius) = (&volume.sweeps[level], beam::EFFECTIVE_RADIUS_M);
    let (range_m, rise) =
        (sweep.first_gate_m + sweep.gate_spacing_m * gate as f64, height_m - volume.altitude_m);
    // By the law of cosines.
    let elevation_deg =
        ((rise * (rise + 2.0 * radius) - range_m * range_m) / (2.0 * radius * range_m)).asin().to_degrees();
    let other = match volume.sweeps_around(elevation_deg) {
        Ok([(below, _), (above, _)]) if [below, above].contains(&level) => {
            &volume.sweeps[below + above - level]
        }
        _ => return Vec::new(),
    };
    let (azimuth_deg, [distance_m, _]) =
        (sweep.azimuth_deg(ray), beam::distance_and_height(range_m, elevation_deg));
    let beside =
        other.rays_around(azimuth_deg).into_iter().filter_map(|(ray, _)| Some(other.azimuth_deg(ray?)));
    let at = |degrees: f64| DVec2::from(degrees.to_radians().sin_cos()) * distance_m;
    beside.chain([azimuth_deg]).map(at).collect()
}
