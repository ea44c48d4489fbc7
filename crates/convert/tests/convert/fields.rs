//! Levels are joined into fields, and fields to what places them.

use std::sync::Arc;

use skybrick_bricks::UNDATED;
use skybrick_field::{Altitude, Earth, Grid, Levels, Missing};
use skybrick_ingest::{Level, Quantity, Stack};

use crate::support::*;

const PLACE: [f64; 2] = [64.5, 33.25];

#[test]
fn levels_in_any_order_give_the_same_dataset() {
    let upward = Dataset::of([u(&pressure_levels(&[1000.0, 850.0, 500.0, 200.0]))]);
    assert_close(upward.probe("u", PLACE, 600.0), 3.0 * wind(PLACE, 60_000.0), 0.005);
    assert_eq!(upward.probe("u", PLACE, 199.0), Err(Missing::AboveTop));
    Dataset::of([u(&pressure_levels(&[200.0, 500.0, 850.0, 1000.0]))]).assert_equals(&upward);
    Dataset::of([500.0, 1000.0, 200.0, 850.0].map(|hpa| u(&pressure_levels(&[hpa])))).assert_equals(&upward);
}

#[test]
fn each_variable_keeps_its_own_levels_and_a_derived_one_has_the_common_ones() {
    let dataset = Dataset::of([
        u(&pressure_levels(&[1000.0, 700.0, 500.0])),
        v(&pressure_levels(&[700.0, 600.0, 500.0, 300.0])),
    ]);
    assert_eq!(dataset.field("u").levels.count(), 3);
    assert_eq!(dataset.field("v").levels.count(), 4);
    assert_eq!(dataset.field("wind_speed").levels, Levels::Pressure { pa: vec![70_000.0, 50_000.0] });
    assert_close(dataset.probe("wind_speed", PLACE, 550.0), 5.0 * wind(PLACE, 55_000.0), 0.02);
}

#[test]
fn hybrid_levels_follow_the_surface_pressure_up_to_the_highest_summits() {
    let sp_in_hpa = {
        let mut sp = stack("sp", None, &[Level::Surface], |place, _| surface_pa(place) / 100.0);
        Arc::make_mut(&mut sp.variable).quantity = Some((Quantity::SurfacePressure, [100.0, 0.0]));
        sp
    };
    for surface in [lnsp(), sp_in_hpa] {
        let dataset = Dataset::of([u(&hybrid_levels()), surface]);
        let summit = [69.0, 35.0];
        assert_close(dataset.probe("u", summit, 310.0), 3.0 * wind(summit, 31_000.0), 0.01);
        assert_eq!(dataset.probe("u", summit, 315.0), Err(Missing::BelowBottom));
        assert_eq!(dataset.field("u").coordinate.as_ref().unwrap().scales.len(), 1);
        assert!(!dataset.lists("lnsp") && !dataset.lists("sp"));
    }
}

#[test]
fn a_surface_pressure_on_another_sphere_serves_but_not_one_of_another_grid_or_time() {
    let grib1 = Arc::new(Grid { earth: Earth::sphere(6_367_470.0), ..(*grid()).clone() });
    assert!(Dataset::of([u(&hybrid_levels()), Stack { grid: grib1, ..lnsp() }]).lists("u"));

    for other in [Stack { grid: lon_lat_grid([0.25, 30.0], 1.0, [70, 10]), ..lnsp() }, at_hour(6, lnsp())] {
        let report = Dataset::new().add([u(&hybrid_levels()), other]).unwrap();
        assert!(report.manifest.variables.is_empty());
        assert!(
            report.waiting.iter().any(|item| item.name == "u" && item.reason.contains("surface pressure"))
        );
    }
}

#[test]
fn model_levels_may_count_up_or_down() {
    for pa in [|number: f64| 100_000.0 - 4000.0 * number, |number: f64| 16_000.0 + 4000.0 * number] {
        let dataset = Dataset::of([
            stack("pres", Quantity::Pressure, &model_levels(1..=20), move |_, number| pa(number)),
            stack("w", None, &model_levels(3..=18), move |place, number| wind(place, pa(number))),
        ]);
        assert_eq!(dataset.field("w").levels, Levels::AuxiliaryPressure { count: 16 });
        assert_close(dataset.probe("w", PLACE, 510.0), wind(PLACE, 51_000.0), 0.002);
        assert_eq!(dataset.probe("w", PLACE, 900.0), Err(Missing::BelowBottom));
    }
}

#[test]
fn layers_lie_midway_between_half_levels_whose_heights_come_once() {
    let half_levels =
        stack("HHL", Quantity::Height, &model_levels(1..=5), |_, number| 1000.0 * (5.0 - number));
    let half_levels = Stack { level_type: "generalVertical".into(), ..half_levels };
    let layers = Stack {
        level_type: "generalVerticalLayer".into(),
        ..stack("w", None, &model_levels(1..=4), |_, number| number)
    };
    let dataset = Dataset::of([half_levels, at_hour(6, layers)]);
    assert_eq!(dataset.manifest().times, [hour(6)]);
    let at = |m| dataset.probe_field(dataset.index("w").fields[0].field, PLACE, Altitude::HeightM(m));
    assert_close(at(500.0), 4.0, 1e-6);
    assert_close(at(3000.0), 1.5, 1e-6);
    assert_eq!(at(400.0), Err(Missing::BelowBottom));
}

#[test]
fn the_ground_is_the_surface_pressure_else_comes_from_the_orography() {
    let levels = pressure_levels(&[1000.0, 850.0, 700.0, 500.0]);
    let orography = || Stack {
        time: None,
        ..stack("orog", Quantity::Orography, &[Level::Surface], |[lon, _], _| 100.0 * lon)
    };
    let heights = stack("gh", Quantity::GeopotentialHeight, &levels, |_, pa| 8000.0 * (1e5 / pa).ln());
    let ground_at_2000_m =
        |stacks: Vec<Stack>| Dataset::of([u(&levels)].into_iter().chain(stacks)).ground("u", [20, 0]);

    assert_close(ground_at_2000_m(vec![lnsp(), orography(), heights.clone()]), 80_000.0, 1.0);
    assert_close(ground_at_2000_m(vec![orography(), heights]), 1e5 * (-0.25_f64).exp(), 1.0);
    // From the ICAO table.
    assert_close(ground_at_2000_m(vec![orography()]), 79_495.0, 2.0);
    assert_eq!(ground_at_2000_m(Vec::new()), Err(Missing::NoData));
}

#[test]
fn the_bare_name_goes_to_the_most_levels_and_a_standard_name_only_to_matching_values() {
    let mut celsius = stack("tc", None, &pressure_levels(&[900.0, 800.0, 700.0]), |_, _| 7.0);
    Arc::make_mut(&mut celsius.variable).quantity = Some((Quantity::Temperature, [1.0, 273.15]));
    let on_heights = stack(
        "u",
        Quantity::EastwardWind,
        &[Level::Height { m: 1000.0 }, Level::Height { m: 2000.0 }],
        |_, _| 1.0,
    );
    let dataset = Dataset::of([on_heights, u(&pressure_levels(&[900.0, 800.0, 700.0])), celsius]);
    let manifest = dataset.manifest();
    let name_of = |name| manifest.variable(name).unwrap().name.as_str();
    assert_eq!(manifest.variable("u").unwrap().level_type, "isobaricInhPa");
    assert_eq!(["eastward_wind", "u@isobaricInhPa"].map(name_of), ["u", "u"]);
    assert_eq!(name_of("u@heightAboveSea"), "u@heightAboveSea");
    assert_eq!(manifest.variable("tc").unwrap().standard_name, None);
    assert_close(dataset.probe("tc", PLACE, 850.0), 7.0, 0.0);
}

#[test]
fn a_derived_field_leaves_its_standard_name_to_a_variable_with_more_levels() {
    let heights = [Level::Height { m: 1000.0 }, Level::Height { m: 2000.0 }];
    let gh = stack("gh", Quantity::GeopotentialHeight, &pressure_levels(&[900.0, 800.0, 700.0]), |_, _| 2e3);
    let manifest = Dataset::of([gh, stack("t", Quantity::Temperature, &heights, |_, _| 280.0)]).manifest();
    assert_eq!(manifest.variable("geopotential_height").unwrap().name, "gh");
    assert_eq!(manifest.variable("geopotential_height@heightAboveSea").unwrap().level_type, "heightAboveSea");
}

#[test]
fn a_field_without_any_value_is_absent() {
    let levels = pressure_levels(&[900.0, 800.0]);
    let member =
        |member, value: f64| Stack { member: Some(member), ..stack("w", None, &levels, move |_, _| value) };
    let dataset = Dataset::of([
        member(1, 1.0),
        member(5, 5.0),
        at_hour(6, member(1, 7.0)),
        at_hour(6, member(5, f64::NAN)),
        stack("none", None, &levels, |_, _| f64::NAN),
    ]);
    let held: Vec<_> = dataset.index("w").fields.iter().map(|entry| (entry.time, entry.member)).collect();
    assert_eq!(held, [(hour(0), 1), (hour(0), 5), (hour(6), 1)]);
    assert_eq!(dataset.manifest().members, [1, 5]);
    assert!(!dataset.lists("none"));
}

#[test]
fn a_field_without_a_time_adds_no_time_to_the_others() {
    let levels = pressure_levels(&[900.0, 800.0]);
    let dataset = Dataset::of([Stack { time: None, run: None, ..u(&levels) }]);
    assert_eq!(dataset.manifest().times, [UNDATED]);
    let report = dataset.add([v(&levels)]).unwrap();
    assert_eq!(report.manifest.times, [hour(0)]);
    assert!(report.waiting.iter().any(|item| item.name == "u"));
}

#[test]
fn flat_fields_are_kept_beside_the_others_and_ignore_the_altitude() {
    let flat = |name, level_type: &str, value: f64| Stack {
        level_type: level_type.into(),
        ..stack(name, None, &[Level::Surface], move |[lon, _], _| value + lon)
    };
    let stacks = || {
        [
            // A sum comes from a forecast, also where all else is analysed.
            Stack { run: Some(hour(1)), ..flat("tp", "surface", 0.0) },
            flat("u", "heightAboveGround:80", 8.0),
            flat("u", "heightAboveGround:100", 10.0),
            u(&pressure_levels(&[900.0, 800.0])),
        ]
    };
    let dataset = Dataset::of(stacks());
    let listed: Vec<_> =
        dataset.manifest().variables.into_iter().filter(|own| own.name != "eastward_wind").collect();
    assert!(listed.iter().map(|own| own.surface).eq([false, true, true, true]));
    assert!(listed.iter().all(|own| own.axis == listed[0].axis));
    assert_close(dataset.probe("u", [20.5, 33.0], 850.0), 3.0 * wind([20.5, 33.0], 85_000.0), 0.01);
    assert_close(dataset.probe("u@heightAboveGround:80", [20.5, 33.0], 1.0), 28.5, 0.01);
    assert_close(dataset.probe("u@heightAboveGround", [20.5, 33.0], 850.0), 30.5, 0.01);
    assert_eq!(dataset.probe("tp", [20.5, 50.0], 850.0), Err(Missing::OutsideDomain));

    let apart = Dataset::new();
    stacks().into_iter().for_each(|stack| drop(apart.add([stack]).unwrap()));
    apart.assert_equals(&dataset);
}

#[test]
fn a_flat_field_without_time_or_member_serves_all_and_adds_none() {
    let levels = pressure_levels(&[900.0, 800.0]);
    let mask = Stack { time: None, run: None, ..stack("lsm", None, &[Level::Surface], |_, _| 1.0) };
    let members = [(1, 0), (2, 0), (1, 6)]
        .map(|(member, hours)| Stack { member: Some(member), ..at_hour(hours, u(&levels)) });
    let dataset = Dataset::of(members.into_iter().chain([mask]));
    assert_eq!((dataset.manifest().times, dataset.manifest().members), (vec![hour(0), hour(6)], vec![1, 2]));
    assert_eq!(dataset.index("lsm").fields.len(), 4);
}
