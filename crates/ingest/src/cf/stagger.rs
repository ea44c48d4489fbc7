//! Averages fields on cell faces, such as the winds of COSMO and the Unified Model, to the cell
//! centres. Only there is it known where model levels lie.

use std::{ops::Range, sync::Arc};

use skybrick_field::{Grid, Plane};

use crate::{Level, Quantity, Stack};

/// How far from half a cell the offset may be, in cells.
const TOLERANCE: f64 = 0.02;

/// For each centre along an axis, the two points to average; `None` where it lacks one.
type Pairs = Vec<Option<[usize; 2]>>;

pub fn move_to_centres(stacks: &mut [Stack]) {
    let placing = [Quantity::Pressure, Quantity::SurfacePressure, Quantity::Height, Quantity::Orography];
    let centres: Vec<Arc<Grid>> = (placing.into_iter())
        .filter_map(|quantity| Some(stacks.iter().find(|own| own.variable.measures(quantity))?.grid.clone()))
        .collect();
    for stacks in stacks.chunk_by_mut(|a, b| Arc::ptr_eq(&a.variable, &b.variable)) {
        let grid = stacks[0].grid.clone();
        let needs_placing = matches!(stacks[0].levels[0], Level::Model { .. } | Level::Hybrid { .. });
        let target = centres.first().filter(|target| {
            needs_placing && !centres.contains(&grid) && target.projection == grid.projection
        });
        let Some((target, pairs)) =
            target.and_then(|own| Some((own, Arc::new([pairs(&grid, own, 0)?, pairs(&grid, own, 1)?]))))
        else {
            continue;
        };
        for stack in stacks {
            let (read, pairs, row_length) = (stack.read.clone(), pairs.clone(), grid.x.count());
            stack.grid = target.clone();
            stack.read = Arc::new(move |levels: Range<usize>| {
                Ok(read(levels)?.iter().map(|plane| averaged(&plane.values, row_length, &pairs)).collect())
            });
        }
    }
}

/// `None` unless the centres lie on the points of `faces`, or midway between them.
fn pairs(faces: &Grid, centres: &Grid, axis: usize) -> Option<Pairs> {
    let [own, wanted] = [faces, centres].map(|grid| if axis == 0 { &grid.x } else { &grid.y });
    let count = own.count() as i64;
    let turn = faces.projection.x_period(faces.earth).filter(|_| axis == 0);
    let middle = own.first().midpoint(own.last());
    let pair = |index: usize| {
        let place = wanted.at(index);
        let half_cells =
            2.0 * own.index_of(turn.map_or(place, |turn| place - turn * ((place - middle) / turn).round()));
        let nearest = half_cells.round() as i64;
        let around = [nearest.div_euclid(2), nearest.saturating_add(1).div_euclid(2)];
        let around = around.map(|at| if axis == 0 && faces.wraps { at.rem_euclid(count) } else { at });
        let is_inside = around.iter().all(|at| (0..count).contains(at));
        let is_aligned =
            (half_cells - nearest as f64).abs() < 2.0 * TOLERANCE && (-2..=2 * count).contains(&nearest);
        is_aligned.then(|| is_inside.then(|| around.map(|at| at as usize)))
    };
    (own.count().abs_diff(wanted.count()) <= 1).then(|| (0..wanted.count()).map(pair).collect())?
}

fn averaged(values: &[f32], row_length: usize, [columns, rows]: &[Pairs; 2]) -> Plane {
    let mean = |([left, right], rows): ([usize; 2], [usize; 2])| {
        let [south, north] =
            rows.map(|row| values[row * row_length + left].midpoint(values[row * row_length + right]));
        south.midpoint(north)
    };
    let means =
        rows.iter().flat_map(|&row| columns.iter().map(move |column| column.zip(row).map_or(f32::NAN, mean)));
    means.collect::<Vec<_>>().into()
}
