//! Values that `reference.py` computed with MetPy and pyproj.

use super::{Loaded, real_files, standard_fields};

/// What rounding to single precision explains, but where a comment gives another cause.
fn tolerance(name: &str) -> f64 {
    match name {
        "temperature" | "potential_temperature" | "dew_point" | "relative_humidity" => 1e-3,
        "eastward_wind" | "northward_wind" | "wind_speed" => 1e-4,
        // MetPy goes by way of the dew point, with two formulas for saturation that differ slightly.
        "equivalent_potential_temperature" => 0.3,
        // The reference for hybrid levels goes through half levels.
        "geopotential_height" => 1.0,
        // MetPy differences the map factor, and this its inverse.
        "relative_vorticity" => 3e-7,
        _ => 0.02,
    }
}

#[test]
fn real_files_agree_with_metpy() {
    let Some(data) = real_files() else { return };
    let table: Vec<Vec<&str>> =
        include_str!("reference.csv").lines().map(|line| line.split(',').collect()).collect();
    let (header, mut compared) = (&table[0], 0);
    for rows in table[1..].chunk_by(|a, b| a[0] == b[0]) {
        let file = rows[0][0];
        let fields = standard_fields(skybrick_ingest::open(&data.join(file)).unwrap());
        for (index, name) in header.iter().enumerate().skip(4) {
            let mut loaded = None;
            for row in rows.iter().filter(|row| row[index] != "nan") {
                let [lon, lat, hpa, expected] =
                    [1, 2, 3, index].map(|cell| row[cell].parse::<f64>().unwrap());
                let loaded = loaded.get_or_insert_with(|| Loaded::new(&fields, name));
                let column = loaded.field.label.grid.index_at([lon, lat]).map(|index| index.round() as usize);
                let [_, found] =
                    loaded.column(column).find(|[pa, _]| (pa - 100.0 * hpa).abs() < 1.0).unwrap();
                assert!(
                    (found - expected).abs() <= tolerance(name),
                    "{name} of {file} at {lon}, {lat}, {hpa} hPa is {found}, not {expected}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 1000, "only {compared} values were compared");
}
