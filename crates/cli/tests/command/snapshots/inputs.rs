//! Made-up weather. `east` moves all of it eastward, in hundredths of the domain's width.

use crate::support::{Variable, classic_netcdf};

fn steps(start: f32, step: f32, count: u16) -> Vec<f32> {
    (0..count).map(|n| start + step * f32::from(n)).collect()
}

fn bump(offsets: [f32; 3]) -> f32 {
    (-offsets.iter().map(|offset| offset * offset).sum::<f32>()).exp()
}

/// A jet that winds over a mountain, a front and a moist patch, in four members.
pub fn forecast(east: f32) -> Vec<u8> {
    let (members, lons, lats) = (steps(0.0, 1.0, 4), steps(-15.0, 1.0, 41), steps(36.0, 1.0, 27));
    let levels = vec![1000.0, 925.0, 850.0, 700.0, 600.0, 500.0, 400.0, 300.0, 250.0, 200.0, 150.0, 100.0];
    let field = |levels: &[f32], at: &dyn Fn(f32, f32, f32) -> f32| {
        let mut values = Vec::new();
        for (member, hpa) in members.iter().flat_map(|member| levels.iter().map(move |hpa| (member, hpa))) {
            let km = 7.0 * (1000.0 / hpa).ln();
            for lat in &lats {
                values.extend(lons.iter().map(|lon| at(lon - 0.4 * east, lat - 0.7 * member, km)));
            }
        }
        values
    };
    let north_of_jet = |lon: f32, lat: f32| lat - 48.0 - 5.0 * (lon / 7.0).sin();
    let speed = |lon, lat, km: f32| {
        6.0 + 60.0 * bump([(lon - 4.0) / 22.0, north_of_jet(lon, lat) / 5.0, (km - 9.5) / 4.0])
    };
    let heading = |lon: f32| (5.0 / 7.0 * (lon / 7.0).cos()).atan();
    let temperature =
        |lon, lat, km: f32| 285.0 - 6.5 * km.min(11.0) - 10.0 * (north_of_jet(lon, lat) / 5.0).tanh();
    let humidity =
        |lon: f32, lat: f32, km: f32| 100.0 * bump([lon / 11.0, (lat - 45.0) / 7.0, (km - 4.0) / 5.0]);
    let ground = |lon: f32, lat: f32, _| 1e5 - 4e4 * bump([(lon - 14.0) / 4.0, (lat - 41.0) / 2.0, 0.0]);
    let (solid, flat) = (&[4, 0, 1, 2, 3][..], &[4, 0, 2, 3][..]);
    let variables: [Variable; 10] = [
        ("time", &[0], "hours since 2020-01-01", vec![0.0]),
        ("level", &[1], "hPa", levels.clone()),
        ("lat", &[2], "degrees_north", lats.clone()),
        ("lon", &[3], "degrees_east", lons.clone()),
        ("realization", &[4], "1", members.clone()),
        ("u", solid, "m s-1", field(&levels, &|lon, lat, km| speed(lon, lat, km) * heading(lon).cos())),
        ("v", solid, "m s-1", field(&levels, &|lon, lat, km| speed(lon, lat, km) * heading(lon).sin())),
        ("t", solid, "K", field(&levels, &temperature)),
        ("r", solid, "%", field(&levels, &humidity)),
        ("sp", flat, "Pa", field(&[1000.0], &ground)),
    ];
    classic_netcdf(5, &variables)
}

/// CfRadial with two storm cells.
pub fn radar(east: f32) -> Vec<u8> {
    let (elevations, ranges) = ([0.5, 1.5, 3.0, 5.0, 7.5, 11.0, 15.0, 20.0], steps(1000.0, 1000.0, 80));
    let turn = steps(1.0, 2.0, 180);
    let rays = Vec::from_iter(elevations.iter().flat_map(|&up| turn.iter().map(move |&around| (around, up))));
    let dbz = |(azimuth, elevation): (f32, f32), km: f32| {
        let (sin, cos) = azimuth.to_radians().sin_cos();
        let (x, y, z) = (km * sin - 1.6 * east, km * cos, km * elevation.to_radians().sin());
        let cell =
            |at: [f32; 2], width: f32| bump([(x - at[0]) / width, (y - at[1]) / width, (z - 3.0) / 8.0]);
        -10.0 + 72.0 * cell([25.0, 30.0], 24.0).max(0.85 * cell([-32.0, -18.0], 18.0))
    };
    let gates = rays.iter().flat_map(|&ray| ranges.iter().map(move |m| dbz(ray, m / 1000.0)));
    let variables: [Variable; 11] = [
        ("time", &[0], "seconds since 2020-01-01", steps(0.0, 0.1, rays.len() as u16)),
        ("range", &[1], "m", ranges.clone()),
        ("sweep_start_ray_index", &[2], "1", steps(0.0, 180.0, 8)),
        ("sweep_end_ray_index", &[2], "1", steps(179.0, 180.0, 8)),
        ("fixed_angle", &[2], "degrees", elevations.into()),
        ("azimuth", &[0], "degrees", rays.iter().map(|ray| ray.0).collect()),
        ("elevation", &[0], "degrees", rays.iter().map(|ray| ray.1).collect()),
        ("longitude", &[], "degrees_east", vec![4.0]),
        ("latitude", &[], "degrees_north", vec![51.5]),
        ("altitude", &[], "m", vec![50.0]),
        ("DBZH", &[0, 1], "dBZ", gates.collect()),
    ];
    classic_netcdf(3, &variables)
}
