//! Verticals through reflectivity. `make_hail.py` wrote pyhail's values.

use skybrick_field::{
    Axis, Column, Earth, Grid, Levels, Missing, Projection, Sweep, Sweeps,
    radar::{Echo, Verticals, composite, echo_top, hail, map_grid, repeat_name, repeat_of, vil},
};

use super::sweep;
use crate::radar::Points;

const ELEVATIONS: [f64; 14] = [0.5, 0.9, 1.3, 1.8, 2.4, 3.1, 4.0, 5.1, 6.4, 8.0, 10.0, 12.5, 15.6, 19.5];
const ALTITUDE_M: f64 = 300.0;
const RADIUS_M: f64 = 6_371_000.0 * 4.0 / 3.0;

fn volume() -> Sweeps {
    Sweeps { altitude_m: ALTITUDE_M, sweeps: ELEVATIONS.map(|elevation| sweep(elevation, 360, 600)).into() }
}

/// Above sea level, by equation 2.28 of Doviak and Zrnić (1993).
fn height_m([gate, _]: Column, level: usize) -> f64 {
    let (range, sin) = (250.0 * (gate + 1) as f64, ELEVATIONS[level].to_radians().sin());
    (range * range + RADIUS_M * RADIUS_M + 2.0 * range * RADIUS_M * sin).sqrt() - RADIUS_M + ALTITUDE_M
}

/// The echoes at an azimuth and a distance.
fn over(
    volume: Sweeps,
    dbz: impl Fn(Column, usize) -> Result<f64, Missing>,
    [azimuth, m]: [f64; 2],
) -> Vec<Echo> {
    let (grid, (sin, cos)) = (volume.grid([10.0, 50.0]), azimuth.to_radians().sin_cos());
    let [x, y] = grid.projection.inverse(grid.earth, [m * sin, m * cos]).map(|at| Axis::through(vec![at]));
    let (map, mut echoes) = (Grid::new(Projection::LonLat, grid.earth, x, y), Vec::new());
    Verticals::new(&grid, &Levels::Sweeps(volume), &map).over(&Points(dbz), [0, 0], &mut echoes);
    echoes
}

fn on_levels(dbz: &[Option<f64>]) -> Vec<Echo> {
    dbz.iter()
        .zip(1..)
        .map(|(&dbz, km)| Echo { height_m: 1e3 * f64::from(km), half_beam_m: 0.0, dbz })
        .collect()
}

#[test]
fn hail_agrees_with_pyhail() {
    let storm = |column @ [_, ray]: Column, level| {
        Ok(55.0 + 9.0 * (ray as f64).to_radians().cos()
            - ((height_m(column, level) - 6000.0) / 1500.0).powi(2))
    };
    let rows = include_str!("hail.txt")
        .lines()
        .map(|line| Vec::from_iter(line.split(' ').flat_map(str::parse::<f64>)));
    for row in rows {
        let [azimuth, m, shi, mesh, posh] = row[..] else { panic!("{row:?}") };
        let found = hail::severe_hail_index(&over(volume(), storm, [azimuth, m]), [3500.0, 6500.0]);
        // The gates of a vertical are up to 125 m beside it, and pyhail takes their own heights.
        assert!((found / shi - 1.0).abs() < 0.02, "{found} for {row:?}");
        assert!((hail::mesh_mm(shi) - mesh).abs() < 1e-3 && (hail::posh(shi, 3500.0) - posh).abs() < 1e-3);
    }
}

#[test]
fn hail_needs_strong_echoes_above_the_melting_level() {
    let index = |dbz: &[_], levels| hail::severe_hail_index(&on_levels(dbz), levels);
    assert_eq!(index(&[Some(65.0), Some(65.0), Some(40.0), None], [2000.0, 5000.0]), 0.0);
    assert_eq!([hail::mesh_mm(0.0), hail::posh(0.0, 3000.0), hail::posh(20.0, 500.0)], [0.0, 0.0, 50.0]);
    // Levels that are not in order give no negative hail.
    let one_km = 0.1 * 5e-6 * 10_f64.powf(0.084 * 60.0) * 1000.0;
    assert!((index(&[Some(60.0); 3], [2500.0, 1000.0]) - one_km).abs() < 1e-9);
}

#[test]
fn a_vertical_has_the_nearest_gate_of_each_sweep_at_its_height() {
    for [azimuth, m] in [[0.2, 30e3], [359.7, 90e3], [123.4, 145e3]] {
        let rays = over(volume(), |[_, ray], _| Ok(ray as f64), [azimuth, m]);
        assert!(rays.iter().all(|echo| echo.dbz == Some(azimuth.round() % 360.0)));
        let heights = over(volume(), |column, level| Ok(height_m(column, level)), [azimuth, m]);
        assert_eq!(heights.len(), if m < 140e3 { 14 } else { 12 });
        for (echo, elevation) in heights.iter().zip(ELEVATIONS) {
            assert!(
                (echo.height_m - echo.dbz.unwrap()).abs() <= 126.0 * (elevation + 1.0).to_radians().sin()
            );
        }
    }
}

#[test]
fn what_the_radar_did_not_see_is_left_out() {
    let marks = [Missing::NoData, Missing::NoEcho, Missing::RangeFolded];
    let clear = over(volume(), |_, level| Err(marks[level % 3]), [10.0, 50e3]);
    assert_eq!(
        (clear.len(), composite(&clear), vil(&clear)),
        (5, Err(Missing::NoEcho), Err(Missing::NoEcho))
    );
    let mut sector = volume();
    sector.sweeps.iter_mut().for_each(|sweep| sweep.azimuths.truncate(90));
    for unseen in [over(sector, |_, _| Ok(30.0), [91.0, 50e3]), over(volume(), |_, _| Ok(30.0), [0.0, 151e3])]
    {
        assert_eq!([composite, echo_top, vil].map(|product| product(&unseen)), [Err(Missing::NoData); 3]);
    }
}

#[test]
fn the_echo_top_is_lakshmanans() {
    let height_at = |elevation: f64| {
        ALTITUDE_M
            + RADIUS_M
                * (elevation.to_radians().cos() / (elevation.to_radians() + 50e3 / RADIUS_M).cos() - 1.0)
    };
    // 34 dBZ at 10°, and so much at 12.5°.
    for (above, elevation) in
        [(Ok(14.0), 12.0), (Err(Missing::NoEcho), 10.0 + 2.5 / 3.0), (Err(Missing::NoData), 10.5)]
    {
        let echoes = over(volume(), |_, level| if level <= 10 { Ok(34.0) } else { above }, [0.0, 50e3]);
        assert!((echo_top(&echoes).unwrap() - height_at(elevation)).abs() < 5.0, "{above:?}");
    }
    assert_eq!(echo_top(&on_levels(&[Some(40.0), None, Some(26.0), Some(10.0)])), Ok(3500.0));
    assert_eq!(echo_top(&on_levels(&[Some(17.5), None])), Err(Missing::NoEcho));
}

#[test]
fn vil_adds_up_layers_and_caps_hail() {
    let layer = |z: f64| 3.44e-6 * z.powf(4.0 / 7.0) * 1000.0;
    let echoes = on_levels(&[Some(40.0), Some(50.0), Some(70.0), None, None]);
    let cap = 10_f64.powf(5.6);
    let expected = layer(55e3) + layer((1e5 + cap) / 2.0) + layer(cap / 2.0);
    assert!((vil(&echoes).unwrap() - expected).abs() < 1e-9);
    assert_eq!(composite(&echoes), Ok(70.0));
}

#[test]
fn a_mosaic_is_its_own_map() {
    let axis = Axis::Regular { start: 0.0, step: 1.0, count: 4 };
    let grid = Grid::new(Projection::LonLat, Earth::sphere(6_371e3), axis.clone(), axis);
    let (levels, mut echoes) = (Levels::Height { m: vec![1000.0, 2000.0] }, Vec::new());
    let data = Points(
        |[x, y]: Column, level| if level == 0 { Ok((10 * x + y) as f64) } else { Err(Missing::NoEcho) },
    );
    for (map, column) in [(map_grid(&grid, &levels), [2, 0]), (grid.thinned(2), [1, 0])] {
        Verticals::new(&grid, &levels, &map).over(&data, column, &mut echoes);
        assert_eq!(echoes, on_levels(&[Some(20.0), None]));
    }
}

#[test]
fn a_radars_map_is_finer_for_a_short_range_and_never_vast() {
    for (gate_m, gates, step_m, side) in
        [(250.0, 1839, 1000.0, 921), (75.0, 999, 250.0, 601), (2e3, 2000, 8e3, 1003)]
    {
        let sweeps = vec![Sweep { first_gate_m: gate_m, gate_spacing_m: gate_m, ..sweep(0.5, 360, gates) }];
        let volume = Sweeps { altitude_m: 0.0, sweeps };
        let map = map_grid(&volume.grid([10.0, 50.0]), &Levels::Sweeps(volume));
        assert_eq!(
            (map.x.mean_step(), map.shape(), map.position([side / 2; 2])),
            (step_m, [side; 2], [0.0; 2])
        );
    }
}

#[test]
fn a_repeat_is_known_by_its_name() {
    assert_eq!(repeat_of(&repeat_name("REF", 12)), Some(("REF", 12)));
    let others =
        ["REF", "REF@repeat", "REF@repeat0", "REF@repeat01", "REF@repeat+1", "@repeat1", "t@surface"];
    assert_eq!(others.map(repeat_of), [None; 7]);
}
