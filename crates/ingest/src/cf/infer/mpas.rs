//! MPAS, whose files have names and descriptions of their own, and their times as text.

use crate::{
    container::{Container, Variable},
    wrf::parse_date,
};

/// Each variable's standard name, and its unit in files that state none.
const MEANINGS: [(&str, &str, &str); 10] = [
    ("uReconstructZonal", "eastward_wind", "m/s"),
    ("uReconstructMeridional", "northward_wind", "m/s"),
    ("pressure", "air_pressure", "Pa"),
    ("surface_pressure", "surface_air_pressure", "Pa"),
    ("theta", "air_potential_temperature", "K"),
    ("qv", "humidity_mixing_ratio", "kg/kg"),
    ("refl10cm", "equivalent_reflectivity_factor", "dBZ"),
    ("ertel_pv", "ertel_potential_vorticity", "PVU"),
    ("zgrid", "altitude", "m"),
    ("ter", "surface_altitude", "m"),
];
/// In the names of the variables that only describe the mesh, such as `cellsOnEdge` and `areaCell`.
const OF_MESH: [&str; 6] = ["Cell", "Edge", "Vertex", "Triangle", "Vectors", "meshDensity"];

pub fn describe(container: &mut Container) {
    if container.variable("latCell").is_none() {
        return;
    }
    container.variables.retain(|own| {
        matches!(&*own.name, "latCell" | "lonCell")
            || own.axis_of("Time").is_some()
            || !super::says(&own.name, &OF_MESH)
    });
    for variable in &mut container.variables {
        if variable.units() == "m MSL" {
            *variable = variable.with_text("units", "m");
        }
        if let Some((_, standard_name, units)) = MEANINGS.iter().find(|known| known.0 == variable.name) {
            *variable = variable.described_as(standard_name, units);
        }
    }
    if let Some(days) = days(container).filter(|_| container.variable("Time").is_none()) {
        container.variables.push(Variable::axis("Time", days, "day as %Y%m%d.%f"));
    }
}

/// The times as CDO counts them, which holds in any calendar.
fn days(container: &Container) -> Option<Vec<f64>> {
    let stamps = container.variable("xtime")?;
    let count = stamps.dimensions[stamps.axis_of("Time")?].len;
    let day = |stamp: &String| {
        let time = parse_date(stamp)?;
        let [month, day, hour, minute, second] =
            [time.month, time.day, time.hour, time.minute, time.second].map(f64::from);
        Some(
            f64::from(time.year) * 1e4
                + month * 100.0
                + day
                + (hour + (minute + second / 60.0) / 60.0) / 24.0,
        )
    };
    stamps.strings().ok().filter(|stamps| stamps.len() == count)?.iter().map(day).collect()
}
