//! Makes one lazy field of several, on the levels that all of them have.
//!
//! `how` names the formula, since a dataset computes only once what has the same name and inputs.

use std::{
    array,
    collections::BTreeMap,
    mem::take,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use skybrick_field::{Layer, Plane, three_around};

use crate::{
    Error, LazyPlane,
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
        (0..len).map(|at| formula(array::from_fn(|input| planes[input][at]))).collect()
    })
}

/// `formula` of the values on each level.
pub fn by_level<const N: usize>(
    how: &str,
    fields: [&Field; N],
    formula: impl Fn([&[f32]; N]) -> Vec<f32> + Send + Sync + 'static,
) -> Option<Field> {
    combine(fields, |inputs| {
        Planes::combined(how, inputs, move |planes| {
            formula(planes.each_ref().map(|plane| &plane.values[..])).into()
        })
    })
}

/// `formula` of the values on each level and those next to it.
pub fn by_layer<const N: usize>(
    how: &str,
    fields: [&Field; N],
    formula: impl Fn([Layer; N]) -> Vec<f32> + Send + Sync + 'static,
) -> Option<Field> {
    let formula = Arc::new(formula);
    combine(fields, |inputs| {
        let count = inputs[0].count();
        // The top of one read is the bottom of the next.
        let carried = Mutex::new(BTreeMap::new());
        let planes = Planes::computed(how, &inputs.clone(), count, move |levels| {
            let carried = || carried.lock().unwrap_or_else(PoisonError::into_inner);
            let around = move |level| three_around(level, count);
            let (first, last) = (around(levels.start)[0], around(levels.end.saturating_sub(1))[2]);
            let mut known = take(&mut *carried());
            let mut window: Vec<[Shared; N]> =
                (first..=last).map_while(|level| known.remove(&level)).collect();
            drop(known);
            let fresh = first + window.len()..last + 1;
            if !fresh.is_empty() {
                let lists = inputs.iter().map(|input| Ok(input.lazily(fresh.clone())?.into_iter()));
                let mut lists = lists.collect::<Result<Vec<_>, Error>>()?;
                let mut next = |input: usize| share(lists[input].next().expect("there is one a level"));
                window.extend(fresh.map(|_| array::from_fn(&mut next)));
            }
            if levels.end < count {
                let needed = around(levels.end)[0]..=last;
                *carried() = needed.map(|level| (level, window[level - first].clone())).collect();
            }
            let lazy = |level: usize| {
                let own = around(level).iter().position(|&it| it == level).expect("a level is around itself");
                let (planes, formula) = (around(level).map(|it| window[it - first].clone()), formula.clone());
                LazyPlane::new(move || {
                    let mut layers = [Layer { own: &[], around: [&[]; 3] }; N];
                    // From the top, which the level below is not already waiting for.
                    for (at, planes) in planes.iter().enumerate().rev() {
                        for (layer, plane) in layers.iter_mut().zip(planes) {
                            let plane =
                                plane.as_ref().as_ref().map_err(|why| Error::Damaged(why.to_string()))?;
                            layer.around[at] = &plane.values;
                        }
                    }
                    Ok(formula(layers.map(|layer| Layer { own: layer.around[own], ..layer })).into())
                })
            };
            Ok(levels.map(lazy).collect())
        });
        planes.holding(2 * N)
    })
}

/// A plane that the first of its users reads, and the last drops.
type Shared = Arc<LazyLock<Result<Plane, Error>, Box<dyn FnOnce() -> Result<Plane, Error> + Send>>>;

fn share(plane: LazyPlane) -> Shared {
    Arc::new(LazyLock::new(Box::new(|| plane.get())))
}

fn combine<const N: usize>(fields: [&Field; N], values: impl FnOnce([Planes; N]) -> Planes) -> Option<Field> {
    let fields = Field::on_common_levels(fields)?;
    Some(fields[0].with_values(values(fields.each_ref().map(|field| field.values.clone()))))
}
