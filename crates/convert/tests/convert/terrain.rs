//! Levels that stand on the orography, and single levels.

use skybrick_field::{Altitude, Missing};
use skybrick_ingest::{
    Level, Quantity, Source, Stack,
    assemble::{Contents, Selection},
};

use crate::support::*;

/// The ground is 1025 m high here.
const PLACE: [f64; 2] = [20.5, 33.0];
const HEIGHTS: [f64; 5] = [50.0, 100.0, 500.0, 1000.0, 3000.0];

fn orography() -> Stack {
    stack("orog", Quantity::Orography, &[Level::Surface], |[lon, _], _| 50.0 * lon)
}

/// As a reader gives the temperature, which falls by 6.5 K a kilometre from 290 K at sea level.
fn above_ground(heights: &[f64]) -> Vec<Stack> {
    let twice = |&m: &f64| {
        let kelvin = move |[lon, _]: [f64; 2], _| 290.0 - 0.0065 * (50.0 * lon + m);
        let level_type = format!("heightAboveGround:{m}").into();
        [
            Stack { level_type, ..stack("t", None, &[Level::Surface], kelvin) },
            stack("t", Quantity::Temperature, &[Level::AboveGround { m }], kelvin),
        ]
    };
    heights.iter().flat_map(twice).map(|stack| at_hour(6, stack)).collect()
}

fn at(dataset: &Dataset, name: &str, m: f64) -> Result<f64, Missing> {
    dataset.probe_field(dataset.index(name).fields[0].field, PLACE, Altitude::HeightM(m))
}

fn level_types(dataset: &Dataset, name: &str) -> Vec<String> {
    let variables = dataset.manifest().variables.into_iter();
    variables.filter(|own| own.name.split('@').next() == Some(name)).map(|own| own.level_type).collect()
}

#[test]
fn heights_make_one_volume_whenever_they_and_the_orography_arrive() {
    let together = Dataset::of([above_ground(&HEIGHTS), vec![orography()]].concat());
    assert_close(at(&together, "t", 3000.0), 290.0 - 0.0065 * 3000.0, 0.01);
    assert_close(at(&together, "geopotential_height", 3000.0), 3000.0, 0.1);
    assert_eq!(at(&together, "t", 1050.0), Err(Missing::BelowBottom));
    assert_eq!(
        level_types(&together, "t"),
        ["heightAboveGround", "heightAboveGround:100", "heightAboveGround:50"]
    );

    let mut jobs = Vec::from(HEIGHTS.map(|m| above_ground(&[m])));
    jobs.push(vec![orography()]);
    for _ in 0..2 {
        let apart = Dataset::new();
        jobs.iter().for_each(|job| drop(apart.add(job.clone()).unwrap()));
        apart.assert_equals(&together);
        jobs.reverse();
    }
}

#[test]
fn a_volume_waits_for_its_orography() {
    let report = Dataset::new().add(above_ground(&HEIGHTS[2..])).unwrap();
    assert!(report.manifest.variables.is_empty());
    assert!(report.waiting.iter().any(|item| item.name == "t" && item.reason.contains("orography")));
}

#[test]
fn few_or_low_heights_stay_flat_fields() {
    for heights in [&[1000.0, 4000.0][..], &[20.0, 80.0, 100.0, 200.0]] {
        let dataset = Dataset::new();
        let report = dataset.add([above_ground(heights), vec![orography()]].concat()).unwrap();
        assert!(report.waiting.is_empty() && report.manifest.variables.iter().all(|own| own.surface));
        assert_eq!(level_types(&dataset, "t").len(), heights.len());
    }
}

#[test]
fn a_selection_takes_the_volume_or_one_of_its_heights() {
    let selected = |selection: Selection, jobs: Vec<Vec<Stack>>| {
        let dataset = Dataset::of([orography()]);
        jobs.into_iter().for_each(|job| drop(dataset.add_selected(job, &selection).unwrap()));
        dataset
    };
    let whole = || vec![above_ground(&HEIGHTS)];
    assert_eq!(level_types(&selected(variables(&["t"]), whole()), "t"), ["heightAboveGround"]);
    let one = selected(variables(&["t@heightAboveGround:500"]), whole());
    assert_eq!(level_types(&one, "t"), ["heightAboveGround:500"]);
    let apart = selected(variables(&["t"]), HEIGHTS.map(|m| above_ground(&[m])).into());
    assert_eq!(apart.field("t").levels.count(), HEIGHTS.len());
    let low = Selection { levels: vec!["0..1000".parse().unwrap()], ..Selection::default() };
    assert_eq!(selected(low, whole()).field("t").levels.count(), 4);
}

#[test]
fn hybrid_heights_flatten_aloft() {
    let levels = [Level::HybridHeight { a_m: 4000.0, b: 0.2 }, Level::HybridHeight { a_m: 100.0, b: 1.0 }];
    let dataset = Dataset::of([stack("w", None, &levels, |_, a_m| a_m), orography()]);
    assert_close(at(&dataset, "w", f64::midpoint(1125.0, 4205.0)), 2050.0, 0.5);
}

#[test]
fn a_single_level_is_a_flat_field_until_there_are_more() {
    let dataset = Dataset::new();
    assert!(dataset.add([u(&pressure_levels(&[850.0]))]).unwrap().waiting.is_empty());
    assert_eq!(level_types(&dataset, "u"), ["isobaricInhPa:850"]);
    assert!(dataset.manifest().variable("eastward_wind").is_err());
    assert_close(dataset.probe("u", PLACE, 850.0), 3.0 * wind(PLACE, 85_000.0), 0.01);
    dataset.add([u(&pressure_levels(&[500.0]))]).unwrap();
    dataset.assert_equals(&Dataset::of([u(&pressure_levels(&[850.0, 500.0]))]));
}

#[test]
fn surface_fields_of_another_run_and_grid_still_join_a_model() {
    let dataset = Dataset::new();
    let add = |stacks| {
        let mut contents = Contents::default();
        contents.add("input.grib", Source { title: Some("NCEP".into()), stacks, ..Source::default() });
        skybrick_convert::convert(contents, &Selection::default(), &dataset.root, &|_| {}).unwrap();
    };
    let elsewhere = |stack: Stack| {
        let other =
            stack_on(lon_lat_grid([0.0, 30.0], 2.0, [9, 5]), ("t", None), &stack.levels, |_, _| 280.0);
        Stack { level_type: stack.level_type, ..at_hour(6, other) }
    };
    add(vec![Stack { run: Some(hour(6)), ..at_hour(6, u(&pressure_levels(&[850.0, 500.0]))) }]);
    add(above_ground(&[10.0]).into_iter().map(elsewhere).collect());
    assert_eq!(level_types(&dataset, "t"), ["heightAboveGround:10"]);
}

#[test]
fn the_ground_alone_is_drawn_until_there_is_more_or_else_says_why_not() {
    let dataset = Dataset::of([orography()]);
    assert_close(dataset.probe("orog", PLACE, 850.0), 1025.0, 0.1);
    let wind = at_hour(6, u(&pressure_levels(&[850.0, 500.0])));
    assert_eq!(dataset.add([wind.clone()]).unwrap().manifest.times, [hour(6)]);
    dataset.assert_equals(&Dataset::of([wind, orography()]));

    let report = Dataset::new().add([lnsp()]).unwrap();
    assert!(report.waiting.iter().any(|item| item.name == "lnsp" && item.reason.contains("only places")));
}
