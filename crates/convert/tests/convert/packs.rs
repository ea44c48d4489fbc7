//! A dataset has few files, and a job writes little beside its own fields however large that is.

use std::{collections::BTreeSet, sync::Arc};

use skybrick_bricks::{BrickList, Fetch, FieldEntry, FieldIndex, Kind, Page};
use skybrick_convert::{
    files,
    walk::{Walk, read_file},
};
use skybrick_field::{Altitude, Time};
use skybrick_ingest::{Level, Quantity, Stack};

use crate::support::*;

fn minute(number: usize) -> Time {
    Time { minute: (number % 60) as u8, ..hour((number / 60) as u8) }
}

/// Its values tell its step.
fn step(time: usize, member: u32) -> Stack {
    let value = move |[lon, _]: [f64; 2], _| (100 * time) as f64 + f64::from(member) + lon / 100.0;
    let stack =
        stack_on(lon_lat_grid([0.0, 30.0], 1.0, [4, 4]), ("w", None), &pressure_levels(&[500.0]), value);
    Stack { time: Some(minute(time)), member: Some(member), ..stack }
}

fn mask() -> Stack {
    let grid = lon_lat_grid([0.0, 30.0], 1.0, [4, 4]);
    Stack { time: None, run: None, ..stack_on(grid, ("lsm", None), &[Level::Surface], |[lon, _], _| lon) }
}

#[test]
fn a_step_of_many_variables_takes_a_few_files_and_always_the_same() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let variable =
        |n: u8| stack(&format!("v{n}"), None, &levels, move |place, pa| f64::from(n) * wind(place, pa));
    let [one, other] = [(); 2].map(|()| Dataset::of((0..150).map(variable)));
    assert_eq!(one.objects().len(), 3);
    assert!(one.files() == other.files());
}

#[test]
fn steps_in_any_order_fill_pages_that_list_each_once() {
    let mut steps = Vec::from_iter((0..150).flat_map(|time| (0..4).map(move |member| (time, member))));
    fastrand::Rng::with_seed(1).shuffle(&mut steps);
    let dataset = Dataset::of([mask()]);
    for job in steps.chunks(25) {
        dataset.add(job.iter().map(|&(time, member)| step(time, member))).unwrap();
    }
    steps.sort();
    let fields = &dataset.index("w").fields;
    assert_eq!(fields.len(), steps.len());
    for (entry, &(time, member)) in fields.iter().zip(&steps) {
        assert_eq!((entry.time, entry.member), (minute(time), member));
        let value = dataset.probe_field(entry.field, [0.0, 31.0], Altitude::PressureHpa(500.0));
        assert_close(value, (100 * time) as f64 + f64::from(member), 1e-2);
    }
    assert_eq!(dataset.index("lsm").fields.len(), 600);
    dataset
        .assert_equals(&Dataset::of(steps.iter().map(|&(time, member)| step(time, member)).chain([mask()])));
}

#[test]
fn a_job_reads_and_writes_only_the_page_of_its_step() {
    let dataset = Dataset::of((0..1000).map(|time| step(time, 0)));
    let (before, index) = (dataset.files(), dataset.manifest().variables[0].index);
    let pages = dataset.ask(|store| store.get::<Page>(index)).pages.clone();
    let is_last = |page: &&_| {
        dataset.ask(|store| store.get::<Page>(**page)).fields.iter().any(|it| it.time == minute(999))
    };
    let others = Vec::from_iter(pages.iter().filter(|page| !is_last(page)).map(|it| it.path(Kind::Index)));
    assert!(others.len() > 3);
    others.iter().for_each(|path| std::fs::remove_file(dataset.root.join(path)).unwrap());
    assert_eq!(dataset.add([step(1000, 0)]).unwrap().manifest.times.len(), 1001);
    // The step, its page, the variable's index and the ledger.
    assert_eq!(dataset.objects().iter().filter(|path| !before.contains_key(*path)).count(), 4);
}

#[test]
fn the_indexes_that_jobs_replace_do_not_pile_up() {
    let dataset = Dataset::new();
    let add =
        |times: std::ops::Range<usize>| times.for_each(|time| drop(dataset.add([step(time, 0)]).unwrap()));
    // Whichever job ends last must tidy up, though it may not be the last to publish.
    std::thread::scope(|scope| (0..6).for_each(|n| _ = scope.spawn(move || add(10 * n..10 * n + 10))));
    assert_eq!(dataset.objects().len() - dataset.reached().len(), 2 * 16);
}

#[test]
fn a_window_empties_pages() {
    let dataset = Dataset::of((0..500).map(|time| step(time, 0)));
    let upkeep = skybrick_convert::Upkeep { keep: "9m".parse().ok(), replace: false };
    dataset.update([step(500, 0)], &Default::default(), upkeep).unwrap();
    dataset.assert_equals(&Dataset::of((491..=500).map(|time| step(time, 0))));
    assert_eq!(dataset.reached().len(), 10 + 2);
}

#[test]
fn what_is_computed_from_constants_is_stored_once() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let orography = stack("orog", Quantity::Orography, &[Level::Surface], |[lon, _], _| 10.0 * lon);
    let dataset = Dataset::of((1..6).map(|hours| at_hour(hours, u(&levels))).chain([orography]));
    dataset.add([at_hour(6, u(&levels))]).unwrap();
    let ground = |entry: &FieldEntry| {
        let field: Arc<FieldIndex> = dataset.ask(|store| store.get(entry.field));
        field.ground.as_ref().unwrap().tiers[0]
    };
    assert_eq!(BTreeSet::from_iter(dataset.index("u").fields.iter().map(ground)).len(), 1);
}

#[test]
fn what_readers_reach_shares_no_pack_with_unlisted_ingredients_or_the_ledger() {
    let (dataset, levels) = (Dataset::new(), hybrid_levels());
    // The codes of each differ from all others'.
    let wave = |name, quantity: Option<Quantity>, k: f64| {
        stack(name, quantity, &levels, move |[lon, lat], _| (k * lon * lat).sin())
    };
    let stacks = [
        wave("u", Some(Quantity::EastwardWind), 1.0),
        wave("v", Some(Quantity::NorthwardWind), 2.0),
        wave("w", None, 3.0),
    ];
    let all = Dataset::of(stacks.clone().into_iter().chain([lnsp()]));
    let public = || {
        let (read, manifest) = (|request: &_| files::fetch(&dataset.root, request), dataset.manifest());
        let mut walk = Walk::new(&read);
        walk.manifest(&manifest);
        assert!(!walk.files.contains(&manifest.ledger.unwrap().file(Kind::Index)));
        ["u", "v", "w", "wind_speed"].map(|name| {
            let list = all.field(name).values.tiers[0];
            let brick = all.ask(|store| store.get::<BrickList>(list)).bricks[0].0;
            let brick = files::fetch(&all.root, &Fetch::one(brick, Kind::Brick)).unwrap();
            let mut packs = walk.files.iter().map(|&file| read_file(&read, file).unwrap());
            packs.any(|pack| pack.windows(brick.len()).any(|bytes| bytes == brick))
        })
    };
    // All wait for their surface pressure at first.
    dataset.add_selected(stacks.clone(), &variables(&["wind_speed", "w"])).unwrap();
    dataset.add_selected([lnsp()], &variables(&["wind_speed"])).unwrap();
    assert_eq!(public(), [false, false, true, true]);
    dataset.add_selected(stacks.clone(), &variables(&["u"])).unwrap();
    assert_eq!(public(), [true, false, true, true]);
}
