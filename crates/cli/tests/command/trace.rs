//! Trajectories in a flow whose paths are known: the air turns like a ball, ever faster, around an axis through
//! the equator, and rises evenly.

use std::f64::consts::TAU;

use crate::support::{Scratch, Variable, classic_netcdf};

const RADIUS_M: f64 = 6_371_229.0;
const LEVELS: [f32; 4] = [1000.0, 700.0, 400.0, 200.0];
const OMEGA: f64 = -0.1;

/// In radians a second.
fn spin(hours: f64) -> f64 {
    40.0 / RADIUS_M * (1.0 + hours / 48.0)
}

fn vector([lon, lat]: [f64; 2]) -> [f64; 3] {
    let [(sin_lon, cos_lon), (sin, cos)] = [lon, lat].map(|degrees| degrees.to_radians().sin_cos());
    [cos * cos_lon, cos * sin_lon, sin]
}

pub fn km_between(a: [f64; 2], b: [f64; 2]) -> f64 {
    let (a, b) = (vector(a), vector(b));
    RADIUS_M / 1000.0 * (0..3).map(|n| (a[n] - b[n]).powi(2)).sum::<f64>().sqrt()
}

/// Where a parcel is that has turned about the x axis from one hour to another.
fn exact(start: [f64; 2], [from, to]: [f64; 2]) -> [f64; 2] {
    let ([x, y, z], (sin, cos)) = (vector(start), (spin(from.midpoint(to)) * 3600.0 * (to - from)).sin_cos());
    [(y * cos - z * sin).atan2(x), (y * sin + z * cos).asin()].map(|radians| radians * 360.0 / TAU)
}

/// Each line's time, and its numbers.
pub fn rows(csv: &str) -> Vec<(String, Vec<f64>)> {
    let cells = csv.lines().skip(1).map(|line| line.split_once(',').unwrap());
    cells.map(|(time, rest)| (time.into(), rest.split(',').map(|it| it.parse().unwrap()).collect())).collect()
}

/// With `w`, or with temperatures whose isentropes slope, or with neither.
fn dataset(third: Option<&str>) -> Scratch {
    let hours = [0.0, 24.0, 48.0];
    let (lat, lon) = (
        Vec::from_iter((0..=120).map(|n| 1.5 * n as f32 - 90.0)),
        Vec::from_iter((0..240).map(|n| 1.5 * n as f32)),
    );
    let field = |of: &dyn Fn(f64, f64, f64, f64) -> f64| {
        let planes = hours.iter().flat_map(|&hour| LEVELS.map(|hpa| (f64::from(hour), f64::from(hpa))));
        let places = || {
            lat.iter()
                .flat_map(|&lat| lon.iter().map(move |&lon| [lon, lat].map(|it| f64::from(it).to_radians())))
        };
        Vec::from_iter(
            planes.flat_map(|(hour, hpa)| places().map(move |[lon, lat]| of(hour, hpa, lon, lat) as f32)),
        )
    };
    let mut variables: Vec<Variable> = vec![
        ("time", &[0], "hours since 2020-01-01", hours.into()),
        ("level", &[1], "hPa", LEVELS.into()),
        ("lat", &[2], "degrees_north", lat.clone()),
        ("lon", &[3], "degrees_east", lon.clone()),
        (
            "u",
            &[0, 1, 2, 3],
            "m/s",
            field(&|hour, _, lon, lat| -spin(hour) * RADIUS_M * lat.sin() * lon.cos()),
        ),
        ("v", &[0, 1, 2, 3], "m/s", field(&|hour, _, lon, _| spin(hour) * RADIUS_M * lon.sin())),
    ];
    variables.extend(third.map(|name| match name {
        "w" => ("w", &[0, 1, 2, 3][..], "Pa s-1", field(&|_, _, _, _| OMEGA)),
        _ => {
            let theta = |hpa: f64, lat: f64| 290.0 - 40.0 * (hpa / 1000.0).ln() - 10.0 * lat.sin();
            (
                "t",
                &[0, 1, 2, 3][..],
                "K",
                field(&|_, hpa, _, lat| theta(hpa, lat) * (hpa / 1000.0).powf(2.0 / 7.0)),
            )
        }
    }));
    let scratch = Scratch::new();
    scratch.write("flow.nc", &classic_netcdf(4, &variables));
    scratch.run("convert flow.nc -o bricks").ok();
    scratch
}

#[test]
fn paths_stay_within_10_km_a_day_of_the_exact_ones_over_the_poles_too() {
    let scratch = dataset(Some("w"));
    // Straight over each pole, beside one, across 180°, and from a pole.
    for start in [[90.0, 50.0], [-90.0, -40.0], [89.0, 60.0], [170.0, 30.0], [0.0, 90.0]] {
        for (first, hours) in [(0.0, 48.0), (48.0, -40.5)] {
            let from = format!("--from {},{},600hPa --time-index {}", start[0], start[1], first / 24.0);
            let outcome = scratch.run(&format!("trace bricks {from} --hours {hours}"));
            assert_eq!(outcome.stderr, "");
            let csv = outcome.ok();
            assert!(csv.starts_with("time,lon,lat,pressure_hpa\n"));
            let (time, last) = rows(&csv).pop().unwrap();
            assert_eq!(time, if hours > 0.0 { "2020-01-03T00:00:00Z" } else { "2020-01-01T07:30:00Z" });
            let km = km_between([last[0], last[1]], exact(start, [first, first + hours]));
            assert!(km < 10.0 * hours.abs() / 24.0, "{start:?}, {hours} h: {km} km");
            assert!((last[2] - (600.0 + OMEGA * 36.0 * hours)).abs() < 0.05, "{last:?}");
        }
    }
}

#[test]
fn without_vertical_motion_parcels_keep_their_isentrope_or_their_level_and_that_is_said() {
    let words = "trace bricks --from 90,0,700hPa --hours 24";
    let outcome = dataset(Some("t")).run(&format!("{words} --variable potential_temperature"));
    assert!(outcome.stderr.contains("follow isentropes"), "{}", outcome.stderr);
    for (_, row) in rows(&outcome.ok()) {
        assert!((row[2] - 700.0 * (-0.25 * row[1].to_radians().sin()).exp()).abs() < 0.2, "{row:?}");
        assert!((row[3] - (290.0 - 40.0 * 0.7f64.ln())).abs() < 0.01, "{row:?}");
    }
    let outcome = dataset(None).run(words);
    assert!(outcome.stderr.contains("keep their level"), "{}", outcome.stderr);
    assert!(rows(&outcome.ok()).iter().all(|(_, row)| row[2] == 700.0));
}

#[test]
fn what_cannot_be_followed_is_said() {
    let scratch = dataset(Some("w"));
    let table = b"lon;lat;pressure_hpa\r\n10;20;900\r\n10;20;230\r\n10;20;100\r\n10;20;1030\r\n";
    let outcome = scratch.run_with("trace bricks --points - --hours 60", table);
    for words in
        ["data end at 2020-01-03T00", "1 parcel would start outside", "1 parcel left", "1 parcel started on"]
    {
        assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
    }
    let rows = rows(&outcome.ok());
    let counts = [0.0, 1.0, 2.0, 3.0].map(|parcel| rows.iter().filter(|(_, row)| row[3] == parcel).count());
    // 30 hPa take 8 h 20 min.
    assert_eq!(counts, [49, 9, 0, 49]);
    for (words, status, cause) in [
        ("--from 10,20,500hPa --hours -6", 1, "before it"),
        ("--from 10,20,500hPa --hours 6 --time 2021-01-01", 1, "nothing for 2021"),
        ("--from 10,20,100hPa --hours 6", 1, "no parcel starts within"),
        ("--from 10,20 --hours 6", 1, "a level with its unit"),
        ("--from 10,20,500hPa --from 10,20,900m --hours 6", 1, "all levels in hPa"),
        ("--from 10,20,500hPa --hours 0", 2, "other than 0"),
    ] {
        scratch.run(&format!("trace bricks {words}")).fails(status, &[cause]);
    }
    Scratch::with_dataset().run("trace bricks --from 0,1,700hPa --hours 6").fails(1, &["eastward_wind"]);
    Scratch::with_dataset().run("sounding bricks --at 50,1").fails(1, &["outside the domain"]);
}
