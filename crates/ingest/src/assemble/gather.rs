//! Joins the parts of one variable, time and member, and refuses those that contradict each other.

use std::{collections::BTreeMap, mem::discriminant, ops::Range, sync::Arc};

use skybrick_field::{Levels, Plane};

use super::{Label, Part, Planes, place::can_place, same_columns, terrain};
use crate::{
    Error, Level, Quantity, VariableInfo,
    memory::{Shelf, in_batches, levels_at_once},
};

/// One part for each variable, time and member, with its levels from the lowest up.
///
/// Which way model levels count is learnt from their coordinate, among `parts` or `context`.
pub fn gather(parts: Vec<Part>, context: &[Part]) -> Result<Vec<Part>, Error> {
    let groups = group(parts)?;
    let ascending: Vec<Part> = groups.iter().map(|pieces| join(pieces, true)).collect::<Result<_, _>>()?;
    // A stored part is in order already, so it tells the direction without being read.
    let stored = groups.iter().flatten().chain(context).filter(|part| part.planes.recipe().is_some());
    let coordinates: Vec<&Part> = stored
        .chain(&ascending)
        .filter(|part| part.label.is_coordinate() && part.planes.count() > 1)
        .collect();
    let mut known: Vec<(&Part, bool)> = Vec::new();
    let mut gathered = Vec::new();
    for (pieces, part) in groups.iter().zip(&ascending) {
        let places = |coordinate: &Part| can_place(&coordinate.label, &part.label);
        let mut upward = known.iter().find(|(coordinate, _)| places(coordinate)).map(|known| known.1);
        let mut candidates = coordinates.iter().filter(|coordinate| places(coordinate));
        while upward.is_none()
            && let Some(coordinate) = candidates.next()
        {
            upward = counts_upward(coordinate)?;
            known.extend(upward.map(|upward| (*coordinate, upward)));
        }
        let as_stored = || pieces.iter().find_map(stored_direction);
        gathered.push(if upward.or_else(as_stored) == Some(false) {
            join(pieces, false)?
        } else {
            part.clone()
        });
    }
    terrain::drop_replaced(&mut gathered);
    Ok(gathered)
}

/// Sets of parts that make up one field each, in an order that does not depend on that of `parts`.
fn group(parts: Vec<Part>) -> Result<Vec<Vec<Part>>, Error> {
    let mut by_key = BTreeMap::<_, Vec<Vec<Part>>>::new();
    for part in parts {
        let Label { variable, time, member, level_type, grid, .. } = &part.label;
        let is_ground = part.label.is_ground();
        let kind = (part.label.is_surface(), is_ground);
        let key = (*time, member.unwrap_or(0), variable.name.clone(), level_type.clone(), kind);
        let groups = by_key.entry(key).or_default();
        // Each grid of a model may bring its own surface pressure.
        match groups.iter_mut().find(|group| !is_ground || same_columns(&group[0].label.grid, grid)) {
            Some(group) => {
                check_agreement(&group[0], &part)?;
                group.push(part);
            }
            None => {
                groups.push(vec![part]);
                groups.sort_by_key(|group| group[0].label.grid.shape());
            }
        }
    }
    Ok(by_key.into_values().flatten().collect())
}

fn check_agreement(first: &Part, second: &Part) -> Result<(), Error> {
    let (a, b) = (&first.label, &second.label);
    let difference = if a.polar != b.polar {
        "with different sweeps or sites; leave one out".into()
    } else if !same_columns(&a.grid, &b.grid) {
        let [[ax, ay], [bx, by]] = [a.grid.shape(), b.grid.shape()];
        format!("on different grids ({ax} × {ay} and {bx} × {by} points); give each grid its own dataset")
    } else if a.variable.units != b.variable.units {
        format!("in different units ({} and {})", a.variable.units, b.variable.units)
    } else if a.variable.quantity != b.variable.quantity {
        "with different meanings".into()
    } else if discriminant(&a.levels[0]) != discriminant(&b.levels[0]) {
        "on different kinds of level".into()
    } else if let (Some(one), Some(other), false) = (a.run, b.run, a.is_constant())
        && one != other
    {
        format!("from different runs ({one} and {other}); choose one with --run")
    } else {
        return Ok(());
    };
    Err(conflict(&first.origin, second, &difference))
}

fn conflict(first_origin: &str, second: &Part, difference: &str) -> Error {
    let (a, b, label) = (first_origin, &*second.origin, &second.label);
    Error::Ambiguous(if a == b {
        format!("{a} holds {label} twice, {difference}")
    } else {
        format!("{a} and {b} both hold {label}, but {difference}")
    })
}

/// A number that grows upward, if model levels count `upward`.
fn rise(level: Level, upward: bool) -> f64 {
    match level {
        Level::Surface => 0.0,
        Level::Pressure { pa } => -pa,
        Level::Hybrid { a_pa, b } => -(a_pa + b * 1e5),
        Level::Height { m } | Level::AboveGround { m } | Level::HybridHeight { a_m: m, .. } => m,
        Level::Sweep { elevation_deg } => elevation_deg,
        Level::Model { number } => number * if upward { 1.0 } else { -1.0 },
    }
}

fn join(pieces: &[Part], upward: bool) -> Result<Part, Error> {
    let level = |(piece, at): (usize, usize)| pieces[piece].label.levels[at];
    let mut picks: Vec<(usize, usize)> = (pieces.iter().enumerate())
        .flat_map(|(piece, part)| (0..part.planes.count()).map(move |at| (piece, at)))
        .collect();
    picks.sort_by(|&a, &b| rise(level(a), upward).total_cmp(&rise(level(b), upward)));
    let by_level: Vec<&[(usize, usize)]> = picks.chunk_by(|&a, &b| level(a) == level(b)).collect();

    let labels = || pieces.iter().map(|piece| &piece.label);
    let first = labels().min_by_key(|label| &label.variable.long_name).expect("a group has a part");
    let hidden = labels().all(|label| label.variable.hidden);
    let label = Label {
        variable: Arc::new(VariableInfo { hidden, ..(*first.variable).clone() }),
        run: labels().filter_map(|label| label.run).min(),
        member: labels().filter_map(|label| label.member).max(),
        levels: by_level.iter().map(|copies| level(copies[0])).collect(),
        ..first.clone()
    };
    let origin = pieces[pieces.len() - 1].origin.clone();
    if by_level.len() > Levels::MAX_COUNT {
        let (count, most) = (by_level.len(), Levels::MAX_COUNT);
        return Err(Error::Unsupported(format!(
            "{origin}: {label} has {count} levels, and the limit is {most}"
        )));
    }
    let picks = by_level.iter().map(|copies| copies[0]).collect();
    let planes = Planes::join(pieces.iter().map(|piece| piece.planes.clone()).collect(), picks);
    let recipe = |(piece, at): (usize, usize)| pieces[piece].planes.recipe().map(|recipe| (recipe, at));
    let mut repeats = BTreeMap::<usize, Repeat>::new();
    for (level, copies) in by_level.iter().enumerate() {
        let may_differ =
            |copy: &&(usize, usize)| recipe(**copy).is_none_or(|own| Some(own) != recipe(copies[0]));
        for &(piece, at) in copies[1..].iter().filter(may_differ) {
            let repeat = repeats
                .entry(piece)
                .or_insert_with(|| Repeat { part: pieces[piece].clone(), levels: Vec::new() });
            repeat.levels.push((level, at, pieces[copies[0].0].origin.clone()));
        }
    }
    Ok(Part { label, planes: agreeing(planes, repeats.into_values().collect()), origin })
}

/// A part that has some levels of a field again.
struct Repeat {
    part: Part,
    /// For each: its place in the field and in the part, and where the field has it from.
    levels: Vec<(usize, usize, Arc<str>)>,
}

/// `planes`, which fail to read where one of `repeats` differs. There may be thousands: every file
/// of a run may hold the orography.
fn agreeing(planes: Planes, repeats: Vec<Repeat>) -> Planes {
    if repeats.is_empty() {
        return planes;
    }
    let again = repeats.iter().map(|repeat| repeat.part.planes.clone());
    let inputs: Vec<Planes> = [planes.clone()].into_iter().chain(again).collect();
    Planes::computed("agreeing", &inputs, planes.count(), move |levels: Range<usize>| {
        let (shelf, at_once) = (Shelf::default(), levels_at_once(repeats[0].part.label.grid.point_count()));
        let read =
            in_batches(planes.lazily(levels.clone())?, at_once, |plane| shelf.put_plane(plane.get()?))?;
        for Repeat { part, levels: repeated } in &repeats {
            let repeated: Vec<_> = repeated.iter().filter(|(level, ..)| levels.contains(level)).collect();
            let again = part.planes.select(&repeated.iter().map(|(_, at, _)| *at).collect::<Vec<_>>());
            let pairs = repeated.into_iter().zip(again.lazily(0..again.count())?).collect();
            in_batches(pairs, at_once, |((level, _, first), other)| {
                let other = other.get()?;
                let agrees = same_numbers(&read[level - levels.start].values()?, &other.values);
                let difference = "with different values; leave one out, or use another dataset";
                agrees.then_some(()).ok_or_else(|| conflict(first, part, difference))
            })?;
        }
        Ok(read.into_iter().map(|plane| plane.lazy()).collect())
    })
}

/// Whether two planes of one grid agree, also in where they have no value.
pub fn same_values(a: &Plane, b: &Plane) -> bool {
    same_numbers(&a.values, &b.values)
}

fn same_numbers(a: &[f32], b: &[f32]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
}

fn stored_direction(part: &Part) -> Option<bool> {
    let [first, second, ..] = part.label.levels[..] else { return None };
    part.planes.recipe().map(|_| rise(first, true) < rise(second, true))
}

/// Whether the numbers of a coordinate's levels grow upward; `None` if it has no values that tell.
fn counts_upward(coordinate: &Part) -> Result<Option<bool>, Error> {
    if let Some(upward) = stored_direction(coordinate) {
        return Ok(Some(upward));
    }
    let middle = coordinate.planes.count() / 2;
    let pair = coordinate.planes.read(middle - 1..middle + 1)?;
    let growth = pair[0].values.iter().zip(&pair[1].values).map(|(a, b)| f64::from(b - a));
    let growth: f64 = growth.filter(|growth| growth.is_finite()).sum();
    Ok((growth != 0.0).then_some((growth > 0.0) != coordinate.label.variable.measures(Quantity::Pressure)))
}
