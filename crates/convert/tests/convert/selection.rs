//! Taking a part of the input.

use skybrick_field::{Levels, Missing};
use skybrick_ingest::{Stack, assemble::Selection};

use crate::support::*;

fn selected(stacks: impl IntoIterator<Item = Stack>, selection: &Selection) -> Dataset {
    let dataset = Dataset::new();
    dataset.add_selected(stacks, selection).unwrap();
    dataset
}

#[test]
fn variables_are_chosen_by_either_name_and_a_slip_is_refused() {
    let stacks = [u(&hybrid_levels()), v(&hybrid_levels()), lnsp(), stack("w", None, &hybrid_levels(), wind)];
    let names = |dataset: Dataset| {
        dataset.manifest().variables.into_iter().map(|variable| variable.name).collect::<Vec<_>>()
    };
    assert_eq!(names(selected(stacks.clone(), &variables(&["w", "eastward_wind"]))), ["u", "w"]);
    assert_eq!(names(selected(stacks.clone(), &variables(&["v@hybrid", "wind_speed"]))), ["v", "wind_speed"]);
    assert_refused(
        Dataset::new().add_selected(stacks.clone(), &variables(&["u", "vv"])),
        &["\"vv\"", "u, v, w"],
    );
    assert_refused(
        Dataset::new().add_selected(stacks.clone(), &variables(&["reflectivity"])),
        &["reflectivity"],
    );

    let report = Dataset::new().add_selected(stacks, &variables(&["u", "temperature"])).unwrap();
    assert!(report.waiting.iter().any(|item| item.name == "temperature"));
}

#[test]
fn levels_are_chosen_by_value_or_range() {
    let levels = |spans: &[&str]| Selection {
        levels: spans.iter().map(|span| span.parse().unwrap()).collect(),
        ..Selection::default()
    };
    let on_pressure = [u(&pressure_levels(&[1000.0, 850.0, 700.0, 500.0, 300.0, 200.0]))];
    let dataset = selected(on_pressure.clone(), &levels(&["850", "500..250"]));
    assert_eq!(dataset.field("u").levels, Levels::Pressure { pa: vec![85_000.0, 50_000.0, 30_000.0] });
    assert_refused(Dataset::new().add_selected(on_pressure, &levels(&["85000"])), &["--levels", "hPa"]);
    // They lie at 10 + 49 · n hPa.
    assert_eq!(selected([u(&hybrid_levels()), lnsp()], &levels(&["100..300"])).field("u").levels.count(), 4);
}

#[test]
fn times_and_runs_are_chosen() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let stacks = [0, 6, 12, 18].map(|hours| at_hour(hours, u(&levels)));
    let times = |span: &str| Selection { times: vec![span.parse().unwrap()], ..Selection::default() };
    assert_eq!(
        selected(stacks.clone(), &times("2020-01-01T06..2020-01-01T12:00Z")).manifest().times,
        [hour(6), hour(12)]
    );
    assert_refused(
        Dataset::new().add_selected(stacks.clone(), &times("2021-01-01")),
        &["--times", "2020-01-01T18"],
    );

    let two_runs = [stacks[2].clone(), Stack { run: Some(hour(6)), ..stacks[2].clone() }];
    assert_refused(Dataset::new().add(two_runs.clone()), &["--run"]);
    let dataset = selected(two_runs, &Selection { run: Some(hour(6)), ..Selection::default() });
    assert_eq!(dataset.index("u").fields[0].run, Some(hour(6)));
}

#[test]
fn a_box_keeps_every_value_inside_it_also_across_the_seam() {
    let globe = lon_lat_grid([0.0, -90.0], 5.0, [72, 37]);
    let stack =
        stack_on(globe, ("w", None), &pressure_levels(&[1000.0, 500.0]), |[lon, lat], _| lon + 2.0 * lat);
    let within = |area: &str| Selection { area: Some(area.parse().unwrap()), ..Selection::default() };
    for (area, shape, corner) in [
        ("-12,41,21,50", [9, 3], [-12.0, 41.0]),
        ("348,41,21,50", [9, 3], [21.0, 50.0]),
        ("160,0,-170,10", [7, 3], [-171.0, 3.0]),
        ("1,1,2,2", [2, 2], [1.5, 1.5]),
        ("-180,0,180,10", [72, 3], [-2.0, 5.0]),
    ] {
        let dataset = selected([stack.clone()], &within(area));
        assert_eq!(dataset.field("w").grid.shape(), shape, "{area}");
        assert_close(dataset.probe("w", corner, 700.0), corner[0] + 2.0 * corner[1], 0.05);
        assert_eq!(dataset.probe("w", [corner[0], -20.0], 700.0), Err(Missing::OutsideDomain));
    }
    assert_refused(Dataset::new().add_selected([lnsp()], &within("100,0,110,10")), &["--bbox", "outside"]);
}
