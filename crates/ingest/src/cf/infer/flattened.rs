//! A regular grid that is written as one list of points, as Anemoi writes every grid.

use super::only;
use crate::{
    Remark,
    cf::{role::Role, units},
    container::{Container, Variable},
};

/// Gives the fields on such a list their rows and columns.
pub fn fold(container: &mut Container) -> Option<Remark> {
    let listed = |role| {
        only(
            container.variables.iter().filter(|own| own.dimensions.len() == 1 && Role::of(own) == Some(role)),
        )
    };
    let (lon, lat) = (listed(Role::Longitude)?.clone(), listed(Role::Latitude)?.clone());
    let is_taken = |name: &str| container.variables.iter().any(|own| own.axis_of(name).is_some());
    if lon.dimensions != lat.dimensions || is_taken(&lon.name) || is_taken(&lat.name) {
        return None;
    }
    // This spares reading a large mesh.
    let starts_row = |own: &Variable| {
        own.part(std::slice::from_ref(&(0..2)))
            .is_ok_and(|first| first.values[0].total_cmp(&first.values[1]).is_eq())
    };
    if !starts_row(&lon) && !starts_row(&lat) {
        return None;
    }
    let in_degrees = |own: &Variable| {
        let factor = units::degrees(own.units());
        Some(own.coordinates().ok()?.into_iter().map(|value| value * factor).collect::<Vec<_>>())
    };
    let [lon_list, lat_list] =
        [(&lon, in_degrees(&lon)?, "degrees_east"), (&lat, in_degrees(&lat)?, "degrees_north")];
    let axes = [[&lat_list, &lon_list], [&lon_list, &lat_list]].into_iter().find_map(|[slow, fast]| {
        let [rows, columns] = factors(&slow.1, &fast.1)?;
        Some(
            [(slow, rows), (fast, columns)]
                .map(|((own, _, units), values)| Variable::axis(&own.name, values, units)),
        )
    })?;
    let points = &lon.dimensions[0];
    let replaced = [&lon, &lat].map(|own| [&*own.name, own.attributes.text("bounds")]);
    container.variables.retain(|own| !replaced.as_flattened().contains(&&*own.name));
    for variable in container.variables.iter_mut().filter(|own| own.dimensions.last() == Some(points)) {
        *variable = variable.folded(axes.each_ref().map(|axis| axis.dimensions[0].clone()));
    }
    container.variables.extend(axes);
    Some(Remark {
        name: "the grid".into(),
        reason: format!("the points of {} lie in rows and columns", points.name),
    })
}

/// The values of the rows and of the columns, if the lists pair each of one with each of the other.
fn factors(slow: &[f64], fast: &[f64]) -> Option<[Vec<f64>; 2]> {
    let width = slow.iter().position(|&own| own != slow[0]).filter(|&width| width > 1)?;
    let is_row = |(slow, fast_row): (&[f64], &[f64])| {
        slow.iter().all(|&own| own == slow[0]) && *fast_row == fast[..width]
    };
    let is_grid = slow.chunks(width).zip(fast.chunks(width)).all(is_row);
    is_grid.then(|| [slow.iter().copied().step_by(width).collect(), fast[..width].into()])
}
