//! Unstructured meshes. Each becomes a map of one row, so that its fields have the shape of any others.

use std::sync::Arc;

use super::only;
use crate::{
    cf::{
        horizontal::{MESH_ROW, is_of_cells},
        role::Role,
    },
    container::{Container, Dimension, Variable},
};

/// ICON's and MPAS's centres. ICON's grid files call them rotated, and older MPAS files say nothing of them.
const IN_RADIANS: [(&str, &str); 4] =
    [("clon", "longitude"), ("clat", "latitude"), ("lonCell", "longitude"), ("latCell", "latitude")];

pub fn make_row(container: &mut Container) {
    for variable in container.variables.iter_mut().filter(|own| own.dimensions.len() == 1) {
        if let Some((_, standard_name)) = IN_RADIANS.iter().find(|(name, _)| *name == variable.name) {
            *variable = variable.described_as(standard_name, "radian");
        }
    }
    let Some(cells) = cells(container) else { return };
    // A grid file has another name for the cells than the output has.
    let is_alike = |own: &Dimension| *own == cells || own.len == cells.len && is_of_cells(&own.name);
    let row = Dimension { name: MESH_ROW.into(), len: 1 };
    for variable in &mut container.variables {
        if let Some(axis) =
            only((0..variable.dimensions.len()).filter(|&at| is_alike(&variable.dimensions[at])))
        {
            *variable = variable.in_one_row(axis, [row.clone(), cells.clone()]);
        }
    }
}

/// The dimension along which both the longitudes and the latitudes of a mesh run.
fn cells(container: &Container) -> Option<Dimension> {
    let variables = || container.variables.iter();
    let with = |role| variables().filter(move |own| Role::of(own) == Some(role));
    // Stations and tracks are lists of places too.
    if container.attributes.get("featureType").is_some()
        || variables().any(|own| own.axis_of(MESH_ROW).is_some())
    {
        return None;
    }
    let listed = |role| {
        let lists = || with(role).filter(|own| own.dimensions.len() == 1);
        let is_on_cells = |own: &&Arc<Variable>| is_of_cells(&own.dimensions[0].name);
        let has_axes = with(Role::X).next().is_some();
        Some(&lists().find(is_on_cells).or(only(lists()).filter(|_| !has_axes))?.dimensions[0])
    };
    let cells = listed(Role::Longitude).filter(|&own| Some(own) == listed(Role::Latitude))?;
    let is_track = with(Role::Time).any(|own| own.dimensions.contains(cells));
    (cells.len > 1 && !is_track).then(|| cells.clone())
}
