//! The fields of a file and samples of their values, before their grids and levels are known.

use std::collections::HashSet;

use crate::{
    cf::{role::Role, units},
    container::{Container, Dimension, Variable},
};

/// Of a larger grid, the middle is sampled.
const MAX_SIDE: usize = 1024;

pub struct Field<'a> {
    pub variable: &'a Variable,
    horizontal: [usize; 2],
    /// The axis of several levels.
    vertical: Option<usize>,
}

/// The variables that lie on a map, with at most one dimension that is neither times nor members.
pub fn of(container: &Container) -> Vec<Field<'_>> {
    let is_horizontal = |role| matches!(role, Role::Longitude | Role::Latitude | Role::X | Role::Y);
    let by_name = |own: &Dimension| Role::by_name(&own.name.to_lowercase());
    let (mut horizontal, mut labels) = (HashSet::new(), HashSet::new());
    for variable in &container.variables {
        match Role::of(variable) {
            Some(role) if is_horizontal(role) => horizontal.extend(variable.dimensions.iter().rev().take(2)),
            Some(Role::Vertical) | None => {}
            Some(_) if variable.dimensions.len() < 3 => labels.extend(&variable.dimensions),
            Some(_) => {}
        }
    }
    let mut fields = Vec::new();
    for variable in container.variables.iter().filter(|own| own.is_numeric()) {
        let (map, others): (Vec<_>, Vec<_>) = (variable.dimensions.iter().enumerate())
            .partition(|(_, own)| horizontal.contains(own) || by_name(own).is_some_and(is_horizontal));
        let mut levels = others.into_iter().filter(|(_, own)| {
            own.len > 1 && !labels.contains(own) && by_name(own).is_none_or(|role| role == Role::Vertical)
        });
        if let ([(y, _), (x, _)], vertical, None) = (&map[..], levels.next(), levels.next()) {
            fields.push(Field { variable, horizontal: [*y, *x], vertical: vertical.map(|(axis, _)| axis) });
        }
    }
    fields
}

impl<'a> Field<'a> {
    pub fn levels(&self) -> Option<&'a Dimension> {
        self.vertical.map(|axis| &self.variable.dimensions[axis])
    }

    /// Those of its levels, if it has a coordinate in a unit of pressure.
    pub fn pressures_pa(&self, container: &Container) -> Option<Vec<f64>> {
        let own = self.variable.dimensions.iter().map(|own| own.name.as_str());
        let names = own.chain(self.variable.attributes.text("coordinates").split_whitespace());
        let count = self.levels().map_or(1, |levels| levels.len);
        names.filter_map(|name| container.variable(name)).find_map(|coordinate| {
            let factor = units::factor(coordinate.units(), "Pa")?;
            let values = coordinate.coordinates().ok().filter(|values| values.len() == count)?;
            Some(values.into_iter().map(|value| value * factor).collect())
        })
    }

    /// Some levels of the first time and member, or of later ones if that is empty.
    pub fn sample<const N: usize>(&self, levels: [usize; N]) -> Option<[Vec<f32>; N]> {
        (0..=2).find_map(|halves| {
            let plane = |level: usize| {
                let along = |(axis, own): (usize, &Dimension)| {
                    let at = if Some(axis) == self.vertical {
                        level
                    } else {
                        own.len.saturating_sub(1) * halves / 2
                    };
                    let margin = own.len.saturating_sub(MAX_SIDE) / 2;
                    if self.horizontal.contains(&axis) { margin..own.len - margin } else { at..at + 1 }
                };
                let ranges: Vec<_> = self.variable.dimensions.iter().enumerate().map(along).collect();
                self.variable.part(&ranges).map(|plane| plane.values).unwrap_or_default()
            };
            Some(levels.map(plane)).filter(|planes| planes.iter().any(|own| extremes(own).is_some()))
        })
    }

    /// Its first, middle and last level.
    pub fn profile(&self) -> Option<[Vec<f32>; 3]> {
        let last = self.levels()?.len - 1;
        self.sample([0, last / 2, last])
    }

    /// The least and the greatest value of a sample.
    pub fn extremes(&self) -> Option<[f64; 2]> {
        match self.levels() {
            Some(_) => extremes(self.profile()?.iter().flatten()),
            None => extremes(self.sample([0])?.iter().flatten()),
        }
    }
}

/// `None` if all are missing.
pub fn extremes<'a>(values: impl IntoIterator<Item = &'a f32>) -> Option<[f64; 2]> {
    let widen = |[least, most]: [f32; 2], &value: &f32| [least.min(value), most.max(value)];
    let [least, most] = values.into_iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen);
    (least <= most).then(|| [least.into(), most.into()])
}

/// NaN if all are missing.
pub fn mean(values: &[f32]) -> f64 {
    let present = || values.iter().filter(|value| value.is_finite());
    present().map(|&value| f64::from(value)).sum::<f64>() / present().count() as f64
}
