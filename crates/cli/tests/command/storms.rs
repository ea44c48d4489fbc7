//! `storms`, and `probe` on what depends on a storm.

use crate::{
    sources::radar_fixture,
    support::{Scratch, classic_netcdf},
};

/// A mosaic with levels from 1 to 10 km, and a cell of 55 dBZ at 10.2°E 50.1°N that reaches through them.
fn hailstorm() -> Scratch {
    let axis = |start: f32| Vec::from_iter((0..41_u8).map(|n| start + 0.01 * f32::from(n)));
    let dbz = |n: usize| 55.0 - 2.0 * ((n % 41).abs_diff(20) + (n / 41 % 41).abs_diff(10)).min(25) as f32;
    let file = classic_netcdf(
        4,
        &[
            ("time", &[0], "hours since 2020-01-01", vec![0.0]),
            ("height", &[1], "m", (1..=10_u8).map(|km| 1000.0 * f32::from(km)).collect()),
            ("lat", &[2], "degrees_north", axis(50.0)),
            ("lon", &[3], "degrees_east", axis(10.0)),
            ("reflectivity", &[0, 1, 2, 3], "dBZ", (0..10 * 41 * 41).map(dbz).collect()),
        ],
    );
    let scratch = Scratch::new();
    scratch.write("mosaic.nc", &file);
    scratch.run("convert mosaic.nc -o out").ok();
    scratch
}

#[test]
fn a_cell_is_listed_with_the_figures_of_the_formulas() {
    let scratch = hailstorm();
    // Greene and Clark 1972; Witt et al. 1998, where the level at 4 km counts half and the six above it whole.
    let vil = 3.44e-6 * 10_f64.powf(5.5 * 4.0 / 7.0) * 9000.0;
    let index = 0.1 * 5e-6 * 10_f64.powf(0.084 * 55.0) * 6500.0;
    let (mm, chance) = (2.54 * index.sqrt(), 29.0 * (index / (57.5 * 3.0 - 121.0)).ln() + 50.0);
    let table = scratch.run("storms out --isotherms 3000,5000").ok();
    let expected = format!("10.2000,50.1000,55.0,10000,{vil:.1},{mm:.1},{chance:.0},");
    assert_eq!(Vec::from_iter(table.lines().skip(1)), [expected]);
    assert!(scratch.run("storms out").ok().ends_with(&format!("{vil:.1},,,\n")));

    let probed = scratch.run("probe out --variable hail_size --at 10.2,50.1 --isotherms 3000,5000").ok();
    assert!((probed.trim().parse::<f64>().unwrap() - mm).abs() < 0.02, "{probed}");
}

#[test]
fn what_is_lacking_is_named() {
    let scratch = hailstorm();
    scratch.run("storms out --isotherms 5000,3000").fails(1, &["−20 °C above 0 °C"]);
    scratch.run("storms out --isotherms 5000").fails(2, &["two numbers"]);
    scratch.run("probe out --variable hail_size --at 10.2,50.1").fails(1, &["heights of 0 and −20 °C"]);
    Scratch::with_dataset().run("storms bricks").fails(1, &["vil"]);
}

#[test]
fn a_storm_that_leaves_the_radar_lowers_the_velocity_by_its_speed() {
    let scratch = Scratch::new();
    scratch.write("volume.h5", &radar_fixture("volume.h5"));
    scratch.run("convert volume.h5 -o out").ok();
    let north = |words: &str| -> f64 {
        scratch.run(&format!("probe out --at 10,50.15,650m --variable {words}")).ok().trim().parse().unwrap()
    };
    let change = north("storm_relative_velocity --motion -7,12") - north("dealiased_velocity");
    assert!((change + 12.0).abs() < 0.1, "{change}");
}
