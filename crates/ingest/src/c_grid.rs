//! Brings a variable of the Arakawa C grid, which WRF and CM1 share, to the centres of its cells.

use std::{ops::Range, sync::Arc};

use skybrick_field::{Plane, Time};

use crate::{
    Error, Layout, LazyPlane, ReadPlanes, Stack, VariableInfo,
    cf::{self, Vertical},
    container::{Container, Dimension, Planes, Variable},
    memory::{Shelf, in_batches, levels_at_once},
};

/// What a model calls its dimensions.
#[derive(Clone, Copy)]
pub struct Dimensions {
    /// Along x, y and z.
    pub centres: [&'static str; 3],
    pub faces: [&'static str; 3],
    /// Those that the model has interpolated to.
    pub other_levels: &'static [&'static str],
    pub time: &'static str,
}

/// When and where one record of a file is.
pub struct Snapshot {
    pub record: usize,
    pub time: Option<Time>,
    pub run: Option<Time>,
    pub layout: Arc<Layout>,
}

#[derive(Clone)]
pub struct Staggered {
    planes: Planes,
    time_axis: Option<usize>,
    /// Along x, y and z: the values lie on the faces between the centres.
    on_faces: [bool; 3],
    /// A missing value that the variable does not declare.
    pub missing: Option<f32>,
}

pub fn length_of(container: &Container, dimension: &str) -> Option<usize> {
    let mut all = container.variables.iter().flat_map(|own| &own.dimensions);
    all.find(|own| own.name == dimension).map(|own| own.len)
}

impl Staggered {
    pub fn new(container: &Container, names: Dimensions, variable: &Arc<Variable>) -> Result<Self, Error> {
        let on_faces = names.faces.map(|name| variable.axis_of(name));
        let [x, y, z] = [0, 1, 2].map(|axis| variable.axis_of(names.centres[axis]).or(on_faces[axis]));
        let vertical = z.or_else(|| names.other_levels.iter().find_map(|name| variable.axis_of(name)));
        let time_axis = variable.axis_of(names.time);
        let is_known = |axis| [x, y, vertical, time_axis].contains(&Some(axis));
        let other =
            variable.dimensions.iter().enumerate().find(|(axis, own)| !is_known(*axis) && own.len > 1);
        let (Some(x), Some(y), None) = (x, y, other) else {
            let name = other.map_or("other dimensions", |(_, own)| &own.name);
            return Err(Error::Unsupported(format!("on {name}, and not on levels in the air")));
        };
        vertical.map_or(Ok(()), |axis| cf::check_level_count(&variable.dimensions[axis]))?;
        for (axis, own) in on_faces.into_iter().enumerate() {
            let (centres, faces) = (names.centres[axis], names.faces[axis]);
            let lengths = own.map(|own| variable.dimensions[own].len).zip(length_of(container, centres));
            if lengths.is_some_and(|(faces, centres)| faces != centres + 1) {
                return Err(Error::Unsupported(format!(
                    "{faces} is not one longer than {centres}; crop the original on both, as in \
                     `ncks -d {centres},0,1 -d {faces},0,2 IN OUT`"
                )));
            }
        }
        let at = vec![0; variable.dimensions.len()];
        let planes = Planes { variable: variable.clone(), horizontal: [x, y], vertical, at };
        Ok(Self { planes, time_axis, on_faces: on_faces.map(|axis| axis.is_some()), missing: None })
    }

    pub fn level_dimension(&self) -> Option<&Dimension> {
        self.planes.vertical.map(|axis| &self.planes.variable.dimensions[axis])
    }

    pub fn level_count(&self) -> usize {
        self.level_dimension().map_or(1, |own| own.len.saturating_sub(self.on_faces[2].into()))
    }

    /// As it is stored.
    pub fn at_record(&self, record: usize) -> Planes {
        let mut planes = self.planes.clone();
        self.time_axis.inspect(|&axis| planes.at[axis] = record);
        planes
    }

    pub fn stack(&self, variable: Arc<VariableInfo>, vertical: &Vertical, snapshot: &Snapshot) -> Stack {
        Stack {
            variable,
            time: snapshot.time,
            run: snapshot.run,
            member: None,
            grid: snapshot.layout.grid.clone(),
            level_type: vertical.level_type.clone(),
            levels: vertical.levels.clone(),
            read: self.reader(snapshot),
        }
    }

    pub fn level(&self, snapshot: &Snapshot, level: usize) -> Result<Vec<f32>, Error> {
        Ok(self.reader(snapshot)(level..level + 1)?.remove(0).get()?.values)
    }

    fn reader(&self, snapshot: &Snapshot) -> ReadPlanes {
        let (planes, layout) = (self.at_record(snapshot.record), snapshot.layout.clone());
        let Self { on_faces, missing, .. } = *self;
        Arc::new(move |levels: Range<usize>| {
            let stored = levels.start..levels.end + usize::from(on_faces[2]);
            let mut read = if on_faces[..2] == [false; 2] {
                planes.read(&layout, stored)?
            } else {
                // The faces after each centre are those before it, one stride on.
                let layout = layout.clone();
                planes.map(stored, move |values, strides| {
                    let shift: usize = (0..2).filter(|&axis| on_faces[axis]).map(|axis| strides[axis]).sum();
                    let means =
                        values.iter().zip(&values[shift..]).map(|(&before, &after)| mean(before, after));
                    layout.gather(&means.collect::<Vec<_>>(), strides).into()
                })?
            };
            if on_faces[2] {
                let (shelf, at_once) = (Shelf::default(), levels_at_once(layout.grid.point_count()));
                let faces = in_batches(read, at_once, |face| shelf.put_plane(face.get()?))?;
                read = LazyPlane::each(0..levels.len(), move |level| {
                    Ok(combined(faces[level].values()?.into_owned(), &faces[level + 1].values()?, mean))
                });
            }
            if let Some(missing) = missing {
                let mask = move |mut plane: Plane| {
                    plane
                        .values
                        .iter_mut()
                        .filter(|value| **value == missing)
                        .for_each(|value| *value = f32::NAN);
                    plane
                };
                read = read.into_iter().map(|plane| plane.map(mask)).collect();
            }
            Ok(read)
        })
    }
}

/// `formula` of the values of two stacks on the same points.
pub fn zip(
    first: ReadPlanes,
    second: ReadPlanes,
    formula: impl Fn(f32, f32) -> f32 + Copy + Send + Sync + 'static,
) -> ReadPlanes {
    Arc::new(move |levels: Range<usize>| {
        Ok(LazyPlane::zip([first(levels.clone())?, second(levels)?], move |[a, b]| {
            combined(a.values, &b.values, formula)
        }))
    })
}

fn mean(a: f32, b: f32) -> f32 {
    0.5 * (a + b)
}

fn combined(mut values: Vec<f32>, other: &[f32], operation: impl Fn(f32, f32) -> f32) -> Plane {
    values.iter_mut().zip(other).for_each(|(value, &other)| *value = operation(*value, other));
    values.into()
}
