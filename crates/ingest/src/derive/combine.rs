//! Makes one lazy field of several, on the levels that all of them have.
//!
//! `how` names the formula, since a dataset computes only once what has the same name and inputs.

use std::{array, ops::Range};

use rayon::prelude::*;
use skybrick_field::{Layer, Plane, three_around};

use crate::{
    Error,
    assemble::{Field, Planes},
};

/// `formula` of the values at each point.
pub fn by_point<const N: usize>(
    how: &str,
    fields: [&Field; N],
    formula: impl Fn([f32; N]) -> f32 + Send + Sync + 'static,
) -> Option<Field> {
    by_level(how, fields, move |planes| {
        let len = planes[0].len();
        let planes = planes.map(|plane| &plane[..len]);
        (0..len).map(|at| formula(planes.map(|plane| plane[at]))).collect()
    })
}

/// `formula` of the values on each level.
pub fn by_level<const N: usize>(
    how: &str,
    fields: [&Field; N],
    formula: impl Fn([&[f32]; N]) -> Vec<f32> + Send + Sync + 'static,
) -> Option<Field> {
    combine(how, fields, move |inputs, levels| {
        let mut slabs = read_each(inputs, levels.clone())?.map(Vec::into_iter);
        // Each level's ingredients are freed as soon as it is done.
        let by_level: Vec<[Plane; N]> =
            levels.map(|_| slabs.each_mut().map(|slab| slab.next().unwrap_or_default())).collect();
        let result = |planes: [Plane; N]| formula(planes.each_ref().map(|plane| &plane.values[..])).into();
        Ok(by_level.into_par_iter().map(result).collect())
    })
}

/// `formula` of the values on each level and those next to it.
pub fn by_layer<const N: usize>(
    how: &str,
    fields: [&Field; N],
    formula: impl Fn([Layer; N]) -> Vec<f32> + Send + Sync + 'static,
) -> Option<Field> {
    combine(how, fields, move |inputs, levels| {
        let around = |level| three_around(level, inputs[0].count());
        let first = around(levels.start)[0];
        let slabs = read_each(inputs, first..around(levels.end.saturating_sub(1))[2] + 1)?;
        let result = |level: usize| {
            let layer = |input: usize| {
                let plane = |level: usize| &slabs[input][level - first].values[..];
                Layer { own: plane(level), around: around(level).map(plane) }
            };
            formula(array::from_fn(layer)).into()
        };
        Ok(levels.into_par_iter().map(result).collect())
    })
}

fn combine<const N: usize>(
    how: &str,
    fields: [&Field; N],
    read: impl Fn(&[Planes; N], Range<usize>) -> Result<Vec<Plane>, Error> + Send + Sync + 'static,
) -> Option<Field> {
    let fields = Field::on_common_levels(fields)?;
    let inputs = fields.each_ref().map(|field| field.values.clone());
    let values =
        Planes::computed(how, &inputs.clone(), inputs[0].count(), move |levels| read(&inputs, levels));
    Some(fields[0].with_values(values))
}

fn read_each<const N: usize>(inputs: &[Planes; N], levels: Range<usize>) -> Result<[Vec<Plane>; N], Error> {
    let mut slabs = array::from_fn(|_| Vec::new());
    for (slab, input) in slabs.iter_mut().zip(inputs) {
        *slab = input.read(levels.clone())?;
    }
    Ok(slabs)
}
