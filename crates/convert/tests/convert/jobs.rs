//! However the input is split over jobs, the dataset is the same.

use std::{fs, sync::Mutex};

use serde_json::json;
use skybrick_field::Missing;
use skybrick_ingest::{
    Level, Quantity, Source, Stack,
    assemble::{Contents, Selection},
};

use crate::support::*;

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// Gives the dataset of one conversion, after comparing every order of separate ones with it.
fn in_any_order(jobs: [Vec<Stack>; 3]) -> Dataset {
    let together = Dataset::of(jobs.concat());
    for order in ORDERS {
        let apart = Dataset::new();
        for job in order {
            apart.add(jobs[job].clone()).unwrap();
        }
        apart.assert_equals(&together);
    }
    together
}

#[test]
fn winds_and_surface_pressure_may_arrive_in_any_order() {
    let dataset = in_any_order([vec![u(&hybrid_levels())], vec![v(&hybrid_levels())], vec![lnsp()]]);
    assert_close(dataset.probe("wind_speed", [10.0, 31.0], 400.0), 5.0 * wind([10.0, 31.0], 40_000.0), 0.02);
}

#[test]
fn model_levels_may_arrive_before_the_pressure_that_says_which_way_is_up() {
    let levels = model_levels(1..=20);
    let pressure = |levels: &[Level]| {
        stack("pres", Quantity::Pressure, levels, |[lon, _], number| (4000.0 + lon) * number)
    };
    let dataset = in_any_order([
        vec![u(&levels), v(&levels[..9])],
        vec![v(&levels[9..]), pressure(&levels[..1])],
        vec![pressure(&levels[1..])],
    ]);
    assert_close(dataset.probe("u", [0.0, 30.0], 400.0), 3.0 * wind([0.0, 30.0], 10.0), 0.005);
}

#[test]
fn a_variable_that_was_stored_unrecognised_may_come_again() {
    let levels = pressure_levels(&[850.0, 500.0]);
    let direction = |quantity: Option<Quantity>| stack("wdir", quantity, &levels, |_, _| 210.0);
    let dataset = Dataset::of(vec![direction(None), stack("ws", Quantity::WindSpeed, &levels, |_, _| 10.0)]);
    dataset.add(vec![direction(Some(Quantity::WindDirection))]).unwrap();
    assert_close(dataset.probe("eastward_wind", [10.0, 31.0], 700.0), 5.0, 0.01);
}

#[test]
fn a_dataset_of_no_named_model_is_titled_by_its_grid() {
    let dataset = in_any_order([vec![u(&hybrid_levels())], vec![v(&hybrid_levels())], vec![lnsp()]]);
    assert_eq!(dataset.manifest().title, "Regional data at 1°");
}

/// u and v as [`wind`] has them, on grids that are moved by `offsets`.
fn staggered_winds(levels: &[Level], offsets: [[f64; 2]; 2], pa: fn(f64) -> f64) -> [Vec<Stack>; 2] {
    let parts = [("u", Quantity::EastwardWind, 3.0), ("v", Quantity::NorthwardWind, -4.0)];
    [0, 1].map(|part| {
        let ((name, quantity, factor), [east, north]) = (parts[part], offsets[part]);
        let grid = lon_lat_grid([east, 30.0 + north], 1.0, [70, 10]);
        vec![stack_on(grid, (name, Some(quantity)), levels, move |place, at| factor * wind(place, pa(at)))]
    })
}

#[test]
fn staggered_winds_on_model_levels_are_placed_at_the_centres() {
    let (levels, place, pa) = (model_levels(1..=20), [10.0, 33.0], |number| 4000.0 * number);
    // The offsets are rounded, as in GRIB1.
    let [u, v] = staggered_winds(&levels, [[0.52, 0.0], [0.0, 0.48]], pa);
    let pressure = stack("pres", Quantity::Pressure, &levels, move |_, number| pa(number));
    let dataset = in_any_order([u, v, vec![pressure]]);
    assert_close(dataset.probe("u", place, 400.0), 3.0 * wind(place, 40_000.0), 0.02);
    assert_close(dataset.probe("wind_speed", place, 400.0), 5.0 * wind(place, 40_000.0), 0.02);
    assert_eq!(dataset.probe("u", [0.0, 33.0], 400.0), Err(Missing::NoData));
}

#[test]
fn staggered_winds_on_pressure_levels_stay_and_are_averaged_only_where_a_derived_field_needs_it() {
    let (levels, place) = (pressure_levels(&[850.0, 500.0, 300.0]), [10.0, 33.0]);
    let t = stack("t", Quantity::Temperature, &levels, |_, pa| 200.0 + pa / 1000.0);
    for (offsets, speed_from) in [([[0.5, 0.0], [0.0, 0.5]], 0.0), ([[0.5, 0.5]; 2], 0.5)] {
        let [u, v] = staggered_winds(&levels, offsets, |pa| pa);
        let without_t = Dataset::of([&u[..], &v].concat());
        let dataset = in_any_order([u, v, vec![t.clone()]]);
        for dataset in [&without_t, &dataset] {
            assert_close(dataset.probe("wind_speed", place, 500.0), 5.0 * wind(place, 50_000.0), 0.02);
        }
        let west = |name| dataset.field(name).grid.x.first();
        assert_eq!(["u", "wind_speed", "potential_vorticity"].map(west), [0.5, speed_from, 0.0]);
        assert!(!dataset.lists("eastward_wind"));
    }
}

#[test]
fn levels_may_arrive_in_separate_jobs_and_overlap() {
    let levels = hybrid_levels();
    let odd: Vec<Level> = levels.iter().copied().step_by(2).collect();
    let dataset = in_any_order([
        vec![u(&odd), v(&levels[..1]), lnsp()],
        vec![u(&levels[..12]), v(&levels[1..])],
        vec![u(&levels[12..])],
    ]);
    assert_eq!(dataset.field("wind_speed").levels.count(), 20);
}

#[test]
fn times_members_and_what_they_share_may_arrive_in_any_order() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let member = |member, stack| Stack { member: Some(member), ..stack };
    let orography = stack("orog", Quantity::Orography, &[Level::Surface], |[lon, _], _| 10.0 * lon);
    let dataset = in_any_order([
        vec![at_hour(6, member(1, u(&levels))), at_hour(12, member(2, u(&levels)))],
        vec![orography, at_hour(6, member(2, u(&levels)))],
        vec![at_hour(12, lnsp())],
    ]);
    assert_eq!(dataset.manifest().times, [hour(6), hour(12)]);
    assert_eq!(dataset.manifest().members, [1, 2]);
    assert_close(dataset.ground("u", [0, 0]), 101_325.0, 1.0);
}

#[test]
fn a_selected_derived_field_waits_for_its_ingredients() {
    let (together, apart, speed) = (Dataset::new(), Dataset::new(), variables(&["wind_speed"]));
    let stacks = [v(&hybrid_levels()), lnsp(), u(&hybrid_levels())];
    together.add_selected(stacks.clone(), &speed).unwrap();
    for stack in stacks {
        apart.add_selected([stack], &speed).unwrap();
    }
    apart.assert_equals(&together);
    assert_eq!(apart.manifest().variables.len(), 1);
    assert!(apart.lists("wind_speed"));
}

#[test]
fn repeating_a_job_changes_no_file() {
    let stacks = [u(&hybrid_levels()), v(&hybrid_levels()), lnsp()];
    let dataset = Dataset::of(stacks.clone());
    let before = dataset.files();
    assert!(!dataset.add(stacks.clone()).unwrap().changed);
    assert!(!dataset.add([stacks.clone(), stacks].concat()).unwrap().changed);
    assert!(dataset.files() == before);
}

#[test]
fn many_jobs_may_run_at_once() {
    let stacks: Vec<Stack> = (0..4)
        .flat_map(|hours| {
            [u(&hybrid_levels()), v(&hybrid_levels()), lnsp()].map(|stack| at_hour(hours, stack))
        })
        .collect();
    let dataset = Dataset::new();
    std::thread::scope(|scope| {
        for stack in &stacks {
            scope.spawn(|| dataset.add([stack.clone()]).unwrap());
        }
        // One that fails among them must take nothing of the others with it.
        scope.spawn(|| assert_refused(dataset.add([unreadable(hybrid_levels())]), &["broken"]));
    });
    dataset.assert_equals(&Dataset::of(stacks));
}

#[test]
fn ingredients_that_come_in_one_job_are_not_read_back() {
    let stacks: Vec<Stack> = (0..3)
        .flat_map(|hours| {
            [u(&hybrid_levels()), v(&hybrid_levels()), lnsp()].map(|stack| at_hour(hours, stack))
        })
        .collect();
    let (dataset, mut contents, done) = (Dataset::new(), Contents::default(), Mutex::new(0.0));
    contents.add("input.grib", Source { stacks: stacks.clone(), ..Source::default() });
    let take_packs_away = |share: f64| {
        *done.lock().unwrap() += share;
        let files = walkdir::WalkDir::new(&dataset.root).min_depth(3).into_iter().flatten();
        files.for_each(|file| _ = fs::write(file.path(), ""));
    };
    let report =
        skybrick_convert::convert(contents, &Selection::default(), &dataset.root, &take_packs_away).unwrap();
    assert_close(Ok(*done.lock().unwrap()), 1.0, 1e-9);

    let apart = Dataset::new();
    stacks.into_iter().for_each(|stack| drop(apart.add([stack]).unwrap()));
    assert!(apart.lists("wind_speed"));
    assert_eq!(json!(report.manifest.variables), json!(apart.manifest().variables));
}
