//! The least and greatest value in each cell of a polar region, from every gate that can reach it.
//!
//! On the GPU, one cell around the radar would have to visit half a million gates.

use std::ops::Range;

use glam::DVec2;
use skybrick_bricks::{BRICK_SHAPE, code_range};
use skybrick_field::{Blend, Sweeps, beam};

use super::{
    display::{Bounds, CODES_PER_UNIT, bound_code},
    skip::{cell_counts, cell_shape},
};
use crate::{
    data::{Polar, ResidentRegion},
    work::pause,
    world::space::Rect,
};

/// A block is this many gates of one degree of a sweep.
const BLOCK_GATES: usize = 8;
const NOTHING: [u16; 2] = [u16::MAX, 0];

fn join(bounds: &mut [u16; 2], [low, high]: [u16; 2]) {
    *bounds = [bounds[0].min(low), bounds[1].max(high)];
}

/// One circle of a sweep's blocks, and where their gates have weight.
struct Ring {
    distances_km: [f64; 2],
    layers: Range<usize>,
    /// For each degree, in the sweep's own codes.
    blocks: [[u16; 2]; 360],
}

/// Degrees of azimuth, as those before north and those after it.
type Degrees = [Range<usize>; 2];

/// Those that hold all azimuths between two, which are positive.
fn degrees_between(from: f64, to: f64) -> Degrees {
    let first = from as usize % 360;
    let end = first + (to as usize + 1 - from as usize).min(360);
    [first..end.min(360), 0..end.saturating_sub(360)]
}

/// Those of a sweep that have values within the region.
async fn rings(region: &ResidentRegion, polar: &Polar, volume: &Sweeps, level: usize) -> Vec<Ring> {
    let (sweep, values) = (&volume.sweeps[level], &region.field.values);
    let beside = |other: usize, side: f64| {
        let edge = sweep.elevation_deg + side * sweep.beam_width_deg / 2.0;
        volume.sweeps.get(other).map_or(edge, |other| other.elevation_deg).min(90.0)
    };
    let elevations = [beside(level.wrapping_sub(1), -1.0), beside(level + 1, 1.0)];
    let (layers, steps) = (cell_counts(region)[2], polar.heights_km.len() - 1);
    let ring = |first: usize| {
        let range = |gate: f64| (sweep.first_gate_m + sweep.gate_spacing_m * (first as f64 + gate)).max(0.0);
        let ranges = [range(-1.0), range(BLOCK_GATES as f64)];
        let corners = ranges.map(|range| elevations.map(|angle| beam::distance_and_height(range, angle)));
        let reached = Rect::around(corners.into_iter().flatten().map(|m| DVec2::from(m) / 1000.0));
        let [low, high] =
            [reached.low.y, reached.high.y].map(|km| polar.heights_km.partition_point(|&at| at < km));
        let first_layer = if low > steps { layers } else { low.saturating_sub(1) * layers / steps };
        Ring {
            distances_km: [reached.low.x, reached.high.x],
            layers: first_layer..(high * layers).div_ceil(steps).min(layers),
            blocks: [NOTHING; 360],
        }
    };
    let mut rings: Vec<Ring> = (0..sweep.gates).step_by(BLOCK_GATES).map(ring).collect();

    let ([across, down, _], rays) = (values.counts, sweep.azimuths.len());
    let degrees = |ray: usize| {
        let own = sweep.azimuth_deg(ray);
        let [before, after] =
            [own - sweep.azimuth_deg((ray + rays - 1) % rays), sweep.azimuth_deg((ray + 1) % rays) - own]
                .map(|gap| {
                    if rays > 1 { gap.rem_euclid(360.0) } else { 360.0 }
                        .min(sweep.widest_gap_deg())
                        .min(360.0)
                });
        degrees_between(own + 360.0 - before, own + 360.0 + after)
    };
    let degrees: Vec<Degrees> = (0..rays).map(degrees).collect();
    let mut has_values = vec![false; rings.len()];
    for (index, _, brick) in
        values.bricks.iter().filter(|brick| brick.0 / (across * down) == level / BRICK_SHAPE[2])
    {
        let ([nx, ny, _], first) = (brick.shape, index % across * BRICK_SHAPE[0] / BLOCK_GATES);
        let own = rings.iter_mut().zip(&mut has_values).skip(first).zip((0..nx).step_by(BLOCK_GATES));
        let codes = &brick.codes[level % BRICK_SHAPE[2] * nx * ny..][..nx * ny];
        let degrees = degrees.get(index / across % down * BRICK_SHAPE[1]..).unwrap_or_default();
        for ((ring, has_values), gate) in own.filter(|((ring, _), _)| !ring.layers.is_empty()) {
            for (row, degrees) in codes.chunks_exact(nx).zip(degrees) {
                let Some(found) = code_range(&row[gate..nx.min(gate + BLOCK_GATES)]) else { continue };
                for part in degrees {
                    ring.blocks[part.clone()].iter_mut().for_each(|block| join(block, found));
                }
                *has_values = true;
            }
        }
        pause().await;
    }
    let mut has_values = has_values.into_iter();
    rings.retain(|_| has_values.next() == Some(true));
    rings
}

/// Where a column of cells lies from the radar.
struct Column {
    distances_km: [f64; 2],
    degrees: Degrees,
}

async fn columns(region: &ResidentRegion, polar: &Polar) -> Vec<Column> {
    let ([nx, ny, _], cell, [scale, offset]) =
        (cell_counts(region), cell_shape(region), polar.km_from_index());
    let column = |n: usize| {
        let [low, high] = [0, 1].map(|step| {
            region.grid_index([(n % nx + step) * cell[0], (n / nx + step) * cell[1]]) * scale + offset
        });
        // The circle around the cell, with room for a plane that is not conformal.
        let (middle, radius) = (low.midpoint(high), 0.52 * low.distance(high));
        let (distance, azimuth) = (middle.length(), middle.x.atan2(middle.y).to_degrees() + 720.0);
        let aside = if distance > radius { (radius / distance).asin().to_degrees() } else { 180.0 };
        Column {
            distances_km: [distance - radius, distance + radius],
            degrees: degrees_between(azimuth - aside, azimuth + aside),
        }
    };
    let mut columns = Vec::with_capacity(nx * ny);
    for y in 0..ny {
        columns.extend((y * nx..(y + 1) * nx).map(column));
        pause().await;
    }
    columns
}

/// `None` unless the region is polar.
pub async fn sweep_bounds(region: &ResidentRegion) -> Option<Bounds> {
    let (polar, volume) = region.polar.as_ref().zip(region.field.levels.sweeps())?;
    if let Some(known) = polar.bounds.get() {
        return Some(known.clone());
    }
    let columns = columns(region, polar).await;
    let mut bounds = vec![NOTHING; cell_counts(region).iter().product()];
    for level in 0..volume.sweeps.len() {
        let rings = rings(region, polar, volume, level).await;
        spread(&rings, region.level_scale(level), &columns, &mut bounds);
        pause().await;
    }
    widen_by_blend(region, polar, &mut bounds);
    Some(polar.bounds.get_or_init(|| bounds).clone())
}

/// Joins the rings of one sweep, whose codes have this scaled offset and step, to the cells that they reach.
fn spread(rings: &[Ring], [offset, step]: [f64; 2], columns: &[Column], bounds: &mut Bounds) {
    let reach = rings.last().map_or(f64::MIN, |ring| ring.distances_km[1]);
    for (n, Column { distances_km: [near, far], degrees }) in
        columns.iter().enumerate().filter(|(_, column)| column.distances_km[0] <= reach)
    {
        let first = rings.partition_point(|ring| ring.distances_km[1] < *near);
        for ring in rings[first..].iter().take_while(|ring| ring.distances_km[0] <= *far) {
            let mut codes = NOTHING;
            for part in degrees {
                ring.blocks[part.clone()].iter().for_each(|&block| join(&mut codes, block));
            }
            if codes != NOTHING {
                let [low, high] = codes.map(|code| bound_code(offset + step * f64::from(code)));
                let found = [low as u16, high.ceil() as u16];
                ring.layers.clone().for_each(|z| join(&mut bounds[z * columns.len() + n], found));
            }
        }
    }
}

fn widen_by_blend(region: &ResidentRegion, polar: &Polar, bounds: &mut Bounds) {
    let half_turn = region.scaled_difference(polar.jump) * CODES_PER_UNIT;
    for [low, high] in bounds.iter_mut().filter(|cell| **cell != NOTHING) {
        match region.field.index.blend {
            // Any echo may fade into no echo.
            Blend::Echo => (*low, *high) = (0, (*high).max(bound_code(region.scaled(0.0)) as u16)),
            // The short way between two gates may lead through the fold.
            Blend::Circular if f64::from(*high - *low) >= half_turn => (*low, *high) = (0, u16::MAX),
            _ => {}
        }
    }
}
