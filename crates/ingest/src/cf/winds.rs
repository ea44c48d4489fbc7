//! Which way the components of a wind point, on a grid whose axes turn away from east and north.
//!
//! Converters from GRIB drop the flag that says so, and models write either kind. The wind itself
//! often tells: aloft it hardly diverges, while a wind that is turned wrongly has some of its
//! vorticity as divergence.

use std::{collections::HashMap, sync::Arc};

use skybrick_field::{Bearings, Grid, Metric, Plane, standard_atmosphere};

use super::vertical::label;
use crate::{
    Error, LazyPlane, Level, Quantity, Remark, Source, Stack, VariableInfo,
    container::{Variable, remedy},
};

const OVER_EARTH: [Quantity; 2] = [Quantity::EastwardWind, Quantity::NorthwardWind];
const ALONG_GRID: [Quantity; 2] = [Quantity::GridXWind, Quantity::GridYWind];
/// Less than a wind barb shows.
const NEGLIGIBLE_TURN_DEG: f32 = 2.0;

/// The same component along the grid's axes, for an earth-relative wind.
pub fn along_grid(quantity: Quantity) -> Option<Quantity> {
    OVER_EARTH.iter().position(|own| *own == quantity).map(|part| ALONG_GRID[part])
}

/// For a mesh, which has no axes but east and north.
pub fn over_earth(quantity: Quantity) -> Quantity {
    ALONG_GRID.iter().position(|own| *own == quantity).map_or(quantity, |part| OVER_EARTH[part])
}

/// Whether a wind on a projected grid follows the grid's axes; `None` if the file does not say.
pub fn follows_grid(variable: &Variable) -> Option<bool> {
    let (attributes, said) = (&variable.attributes, label(variable));
    let flag = attributes.number("GRIB_uvRelativeToGrid").map(|flag| flag != 0.0);
    // Converters from GRIB take the names from a table, whatever the message says.
    let is_from_grib = ["GRIB_paramId", "param", "code"].iter().any(|name| attributes.get(name).is_some());
    flag.or(
        (["eastward", "northward"].iter().any(|word| said.contains(word)) && !is_from_grib).then_some(false)
    )
}

/// Settles the winds that are `unstated`, which come as if they followed the grid. One that stays in
/// doubt gives only its speed.
pub fn orient(source: &mut Source, unstated: &[String]) -> Result<(), Error> {
    let by_variable = source.stacks.chunk_by(|a, b| Arc::ptr_eq(&a.variable, &b.variable));
    let winds: Vec<&[Stack]> = by_variable.filter(|own| unstated.contains(&own[0].variable.name)).collect();
    let part = |stack: &Stack| usize::from(stack.variable.measures(ALONG_GRID[1]));
    let (mut settled, mut speeds) = (HashMap::new(), Vec::new());
    for stacks in &winds {
        let own = &stacks[0];
        if settled.contains_key(&own.variable.name) {
            continue;
        }
        let goes_with = |other: &&&[Stack]| {
            let is_alike = |(a, b): (&Stack, &Stack)| (a.time, a.run, a.member) == (b.time, b.run, b.member);
            (part(&other[0]), other.len(), &other[0].levels) == (1 - part(own), stacks.len(), &own.levels)
                && stacks.iter().zip(**other).all(is_alike)
        };
        let pair = winds
            .iter()
            .find(goes_with)
            .map(|other| if part(own) == 0 { [*stacks, *other] } else { [*other, *stacks] });
        let orientation = orientation(own, pair.map(|pair| pair.map(|stacks| &stacks[0])))?;
        if let (None, Some([u, v])) = (orientation, pair) {
            speeds.extend(speed(u, v));
        }
        for stack in pair.map_or(vec![own], |pair| pair.map(|stacks| &stacks[0]).into()) {
            let VariableInfo { name, quantity, .. } = &*stack.variable;
            let quantity =
                orientation.zip(*quantity).map(|((kind, _), (_, scale))| (kind[part(stack)], scale));
            settled.insert(name.clone(), Arc::new(VariableInfo { quantity, ..(*stack.variable).clone() }));
            let remark = |reason| Remark { name: format!("the orientation of {name}"), reason };
            match orientation {
                Some((_, reason)) => source.inferred.push(remark(reason.into())),
                None => source.skipped.push(remark(doubt(name, part(stack)))),
            }
        }
    }
    for stack in &mut source.stacks {
        if let Some(variable) = settled.get(&stack.variable.name) {
            stack.variable = variable.clone();
        }
    }
    source.stacks.append(&mut speeds);
    Ok(())
}

fn doubt(name: &str, part: usize) -> String {
    let along_grid = ["x_wind", "y_wind"][part];
    format!(
        "not stated, so no direction or vorticity is derived; if it points east or north, set its \
         GRIB_uvRelativeToGrid to 0; if it follows the grid's axes, as in most regional models, set its \
         standard_name to {along_grid}; {}",
        remedy::set_attribute(name, "standard_name", along_grid)
    )
}

/// The quantities of the components, and what shows it.
fn orientation(
    own: &Stack,
    pair: Option<[&Stack; 2]>,
) -> Result<Option<([Quantity; 2], &'static str)>, Error> {
    if pair.is_some_and(|[u, v]| u.grid != v.grid) {
        return Ok(Some((ALONG_GRID, "along the grid's axes, since it is staggered")));
    }
    let (bearings, count) = (Bearings::new(&own.grid), own.grid.point_count());
    let cosines = bearings.to_earth(0, [&vec![1.0; count], &vec![0.0; count]]);
    if cosines.iter().all(|&cosine| cosine > NEGLIGIBLE_TURN_DEG.to_radians().cos()) {
        return Ok(Some((ALONG_GRID, "along the grid's axes, which point all but east and north")));
    }
    let Some(pair) = pair else { return Ok(None) };
    Ok(diverges_less_along_grid(pair, &bearings)?.map(|follows_grid| match follows_grid {
        true => (ALONG_GRID, "along the grid's axes, since the wind diverges far less so"),
        false => (OVER_EARTH, "towards east and north, since the wind diverges far less so"),
    }))
}

/// `None` if the difference could be chance.
fn diverges_less_along_grid([u, v]: [&Stack; 2], bearings: &Bearings) -> Result<Option<bool>, Error> {
    /// On smaller scales, convection diverges as much as it turns.
    const BLOCK_M: f64 = 160e3;
    const LEAST_BLOCKS: usize = 64;
    let grid = &*u.grid;
    let step_m = grid.y.mean_step() * if grid.projection.is_in_degrees() { 111e3 } else { 1.0 };
    let side = (BLOCK_M / step_m).round().max(1.0) as usize;
    let (blocks, levels) = (grid.shape().iter().map(|len| len / side).product::<usize>(), aloft(&u.levels));
    // Files of one level each must all come to the same answer.
    if blocks < LEAST_BLOCKS || levels.is_empty() || u.levels.len() == 1 {
        return Ok(None);
    }
    let (metric, mut sums) = (Metric::new(grid), [0.0; 2]);
    for level in levels {
        let [u, v] = [u, v].map(|stack| stack.planes(level..level + 1));
        let (u, v) = (u?.remove(0).values, v?.remove(0).values);
        let turned = [0, 1].map(|part| bearings.to_grid(part, [&u, &v]));
        for (sum, [x, y]) in sums.iter_mut().zip([[u, v], turned]) {
            // The divergence is the vorticity of the wind turned by a right angle.
            let divergence = metric.vorticity(&y.iter().map(|own| -own).collect::<Vec<_>>(), &x);
            *sum += squares_of_blocks(&divergence, grid, side);
        }
    }
    let margin = 1.0 + 3.0 / (blocks as f64).sqrt();
    let [along_grid, over_earth] = sums;
    Ok((along_grid.max(over_earth) > margin * along_grid.min(over_earth)).then_some(along_grid < over_earth))
}

/// Up to three levels of the middle and upper troposphere.
fn aloft(levels: &[Level]) -> Vec<usize> {
    let is_aloft = |&at: &usize| {
        let pa = match levels[at] {
            Level::Pressure { pa } => pa,
            Level::Hybrid { a_pa, b } => a_pa + b * 1e5,
            Level::Height { m } => standard_atmosphere::pressure_pa(m),
            _ => return (levels.len() / 3..levels.len() * 2 / 3).contains(&at),
        };
        (30e3..=50e3).contains(&pa)
    };
    let all: Vec<usize> = (0..levels.len()).filter(is_aloft).collect();
    all.iter().copied().step_by(all.len().div_ceil(3).max(1)).collect()
}

/// The sum of the squares of the totals over blocks of `side` × `side` points that lack none.
fn squares_of_blocks(values: &[f32], grid: &Grid, side: usize) -> f64 {
    let [nx, ny] = grid.shape();
    let total = |i: usize, j: usize| {
        let rows = values.chunks(nx).skip(j * side).take(side);
        rows.flat_map(|row| &row[i * side..][..side]).map(|&value| f64::from(value)).sum::<f64>()
    };
    let totals = (0..ny / side).flat_map(|j| (0..nx / side).map(move |i| total(i, j)));
    totals.filter(|total| total.is_finite()).map(|total| total * total).sum()
}

/// It is the same whichever way the components point.
fn speed(u: &[Stack], v: &[Stack]) -> Vec<Stack> {
    let name = format!("|{},{}|", u[0].variable.name, v[0].variable.name);
    let variable = Arc::new(VariableInfo::ingredient(&name, "m/s", Quantity::WindSpeed, 1.0));
    let scales = [u, v].map(|own| own[0].variable.conversion()[0] as f32);
    let magnitude = move |[u, v]: [Plane; 2]| {
        let pairs = u.values.into_iter().zip(v.values);
        Plane::from(pairs.map(|(u, v)| (u * scales[0]).hypot(v * scales[1])).collect::<Vec<_>>())
    };
    let stack = |(u, v): (&Stack, &Stack)| {
        let (read_u, read_v) = (u.read.clone(), v.read.clone());
        let read = move |levels: std::ops::Range<usize>| {
            Ok(LazyPlane::zip([read_u(levels.clone())?, read_v(levels)?], magnitude))
        };
        Stack { variable: variable.clone(), read: Arc::new(read), ..u.clone() }
    };
    u.iter().zip(v).map(stack).collect()
}
