//! The grid of an idealised run, which has distances and no map.

use std::sync::Arc;

use skybrick_field::{Earth, Projection, beam::EARTH_RADIUS_M};

use crate::{Error, Layout, Remark, container::Planes};

/// `x` and `y` are in metres. `coriolis` is the run's own parameter in the first row and in the last.
pub fn layout(
    x: &[f64],
    y: &[f64],
    coriolis: Option<[f64; 2]>,
    inferred: &mut Vec<Remark>,
) -> Result<Arc<Layout>, Error> {
    Layout::check_shape([x.len(), y.len()])?;
    let [first, last] = coriolis.unwrap_or_default();
    let beta = (last - first) / (y[y.len() - 1] - y[0]);
    let projection = Projection::Cartesian { coriolis: first - beta * y[0], beta };
    let layout = Layout::new(projection, Earth::sphere(EARTH_RADIUS_M), x, y)?;
    let turning = if coriolis.is_some() { "the file's Coriolis parameter" } else { "no Coriolis force" };
    inferred.push(Remark {
        name: "the place".into(),
        reason: format!("none on the Earth, so it is taken for an idealised run on a plane, with {turning}"),
    });
    Ok(Arc::new(layout))
}

/// The values of a 2-D field at its first point and at its last.
pub fn ends(planes: &Planes) -> Result<[f64; 2], Error> {
    let end = |is_last: bool| {
        let mut ranges: Vec<_> = planes.at.iter().map(|&index| index..index + 1).collect();
        for axis in planes.horizontal.into_iter().filter(|_| is_last) {
            let count = planes.variable.dimensions[axis].len;
            ranges[axis] = count.saturating_sub(1)..count;
        }
        Ok::<_, Error>(planes.variable.part(&ranges)?.values[0].into())
    };
    Ok([end(false)?, end(true)?])
}
