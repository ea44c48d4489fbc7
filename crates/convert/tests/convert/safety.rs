//! What is there stays whole.

use std::{fs, path::Path, sync::Arc};

use skybrick_ingest::{LazyPlane, Level, Quantity, ReadPlanes, Stack};

use crate::support::*;

#[test]
fn conflicts_are_refused_with_the_reason_and_leave_no_trace() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let dataset = Dataset::of([u(&levels)]);
    let before = dataset.files();
    let coarser = || {
        stack_on(lon_lat_grid([0.0, 30.0], 2.0, [35, 5]), ("u", Some(Quantity::EastwardWind)), &levels, wind)
    };
    let mut in_knots = at_hour(6, u(&levels));
    Arc::make_mut(&mut in_knots.variable).units = "kt".into();
    let other_values = |levels: &[_]| stack("u", Quantity::EastwardWind, levels, wind);
    for (stack, reason) in [
        (other_values(&levels), "different values"),
        (other_values(&pressure_levels(&[700.0, 500.0])), "different values"),
        (coarser(), "35 × 5"),
        (Stack { variable: v(&levels).variable, ..coarser() }, "35 × 5"),
        (at_hour(6, coarser()), "35 × 5"),
        (Stack { grid: lon_lat_grid([5.0, 30.0], 1.0, [70, 10]), ..u(&levels) }, "different grids"),
        (in_knots, "in kt"),
        (Stack { run: Some(hour(1)), ..u(&levels) }, "different runs"),
        (Stack { run: Some(hour(1)), ..v(&levels) }, "from the run of"),
    ] {
        assert_refused(dataset.add([stack]), &["input.grib", reason]);
        assert!(dataset.files() == before, "{reason}");
    }
    assert_refused(Dataset::new().add([u(&levels), other_values(&levels)]), &["input.grib holds u", "twice"]);
}

#[test]
fn a_file_that_fails_halfway_leaves_nothing() {
    let dataset = Dataset::new();
    assert_refused(dataset.add([lnsp(), unreadable(hybrid_levels())]), &["input.grib", "broken"]);
    assert!(!dataset.root.exists());

    dataset.add([lnsp(), u(&hybrid_levels())]).unwrap();
    let before = dataset.files();
    assert_refused(dataset.add([v(&hybrid_levels()), unreadable(hybrid_levels())]), &["broken"]);
    assert!(dataset.files() == before);
}

#[test]
fn a_failed_job_removes_its_own_objects_without_a_sweep_of_all() {
    let dataset = Dataset::of([lnsp(), u(&hybrid_levels())]);
    // Nothing leads to it, so a sweep would take it.
    let stray = dataset.root.join("objects/00").join("0".repeat(22) + ".bin");
    fs::create_dir_all(stray.parent().unwrap()).unwrap();
    fs::write(stray, "").unwrap();
    let before = dataset.files();
    let other_values = stack("u", Quantity::EastwardWind, &hybrid_levels(), wind);
    for (stack, reason) in [(unreadable(hybrid_levels()), "broken"), (other_values, "different values")] {
        assert_refused(dataset.add([v(&hybrid_levels()), stack]), &[reason]);
        assert!(dataset.files() == before, "{reason}");
    }
}

#[test]
fn a_failed_job_leaves_the_objects_that_another_has_published_meanwhile() {
    let dataset = Arc::new(Dataset::of([lnsp()]));
    let (other, broken) = (dataset.clone(), at_hour(6, unreadable(hybrid_levels())));
    // The orography is stored before any other field is read.
    let ground = || stack("orog", Quantity::Orography, &[Level::Surface], |[lon, lat], _| lon * lat);
    let read = broken.read.clone();
    let read: ReadPlanes = Arc::new(move |levels| {
        other.add([ground(), u(&hybrid_levels())]).unwrap();
        read(levels)
    });
    assert_refused(dataset.add([ground(), Stack { read, ..broken }]), &["broken"]);
    dataset.assert_equals(&Dataset::of([lnsp(), ground(), u(&hybrid_levels())]));
}

#[test]
fn a_reader_that_panics_or_gives_too_few_values_is_a_damaged_file() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let short = Stack { read: LazyPlane::reader(|_| Ok(vec![1.0; 5].into())), ..u(&levels) };
    assert_refused(Dataset::new().add([short]), &["input.grib", "do not fit"]);
    let at_once: ReadPlanes = Arc::new(|_| panic!("a fault in a library"));
    for read in [at_once, LazyPlane::reader(|_| panic!("a fault in a library"))] {
        assert_refused(
            Dataset::new().add([Stack { read, ..u(&levels) }]),
            &["input.grib", "a fault in a library"],
        );
    }
}

#[test]
fn a_folder_that_is_no_dataset_is_left_alone() {
    for (name, content) in [("notes.txt", "mine"), ("skybrick.json", "{}"), ("objects/ab/photo.bin", "mine")]
    {
        let dataset = Dataset::new();
        fs::create_dir_all(dataset.root.join(name).parent().unwrap()).unwrap();
        fs::write(dataset.root.join(name), content).unwrap();
        let before = dataset.files();
        assert_refused(dataset.add([lnsp()]), &["other things"]);
        assert_eq!(dataset.files(), before);
    }
}

#[test]
fn a_dataset_of_a_newer_version_is_left_alone() {
    let dataset = Dataset::new();
    fs::create_dir(&dataset.root).unwrap();
    fs::write(dataset.root.join("skybrick.json"), r#"{"skybrick": 999}"#).unwrap();
    assert_refused(dataset.add([lnsp()]), &["upgrade"]);
    assert_eq!(dataset.files().len(), 1);
}

#[test]
fn a_dataset_that_has_lost_its_manifest_is_left_alone_until_that_is_back() {
    let stacks = [lnsp(), u(&hybrid_levels())];
    let (dataset, later) = (Dataset::of(stacks.clone()), v(&hybrid_levels()));
    let (path, manifest) =
        (dataset.root.join("skybrick.json"), dataset.files()[Path::new("skybrick.json")].clone());
    fs::remove_file(&path).unwrap();
    let before = dataset.files();
    assert_refused(dataset.add([later.clone()]), &["skybrick.json", "put it back"]);
    assert!(dataset.files() == before);

    // It may also go while a job runs.
    fs::write(&path, &manifest).unwrap();
    let (read, doomed) = (later.read.clone(), path.clone());
    let read: ReadPlanes = Arc::new(move |levels| {
        fs::remove_file(&doomed).ok();
        read(levels)
    });
    assert_refused(dataset.add([Stack { read, ..later.clone() }]), &["skybrick.json", "put it back"]);

    fs::write(&path, &manifest).unwrap();
    dataset.add([later.clone()]).unwrap();
    dataset.assert_equals(&Dataset::of(stacks.into_iter().chain([later])));
}

#[test]
fn a_rerun_mends_any_file_that_is_lost_cut_or_altered() {
    let stacks = [u(&hybrid_levels()), v(&hybrid_levels()), lnsp()];
    let dataset = Dataset::of(stacks.clone());
    let (before, objects) = (dataset.files(), dataset.objects());
    let harms: [fn(&Path, &[u8]); 3] = [
        |path, _| fs::remove_file(path).unwrap(),
        |path, bytes| fs::write(path, &bytes[..bytes.len() / 2]).unwrap(),
        |path, bytes| fs::write(path, [&bytes[..20], &[!bytes[20]], &bytes[21..]].concat()).unwrap(),
    ];
    for (harm, paths) in
        harms.iter().flat_map(|harm| objects.chunks(1).chain([&objects[..]]).map(move |it| (harm, it)))
    {
        paths.iter().for_each(|path| harm(&dataset.root.join(path), &before[path]));
        dataset.add(stacks.clone()).unwrap();
        assert!(dataset.files() == before, "{paths:?}");
    }
}

#[test]
fn damage_lets_no_other_values_in() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let dataset = Dataset::of([u(&levels)]);
    let pack = dataset.root.join(dataset.index("u").fields[0].field.path(skybrick_bricks::Kind::Index));
    fs::write(&pack, [b"LOST", &fs::read(&pack).unwrap()[4..]].concat()).unwrap();
    let other = || [stack("u", Quantity::EastwardWind, &levels, wind)];
    assert_refused(dataset.add(other()), &["is damaged", "--replace"]);
    let upkeep = skybrick_convert::Upkeep { keep: None, replace: true };
    dataset.update(other(), &Default::default(), upkeep).unwrap();
    dataset.assert_equals(&Dataset::of(other()));
}

#[test]
fn a_lost_record_is_replaced_only_by_all_that_it_had() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let dataset = Dataset::of([at_hour(6, u(&levels))]);
    dataset.add([u(&levels)]).unwrap();
    dataset.add([v(&levels)]).unwrap();
    let pack = dataset.index("v").fields[0].field.path(skybrick_bricks::Kind::Index);
    fs::remove_file(dataset.root.join(&pack)).unwrap();
    assert_refused(dataset.add([v(&levels)]), &[&pack, "could not be read"]);
    dataset.add([u(&levels), v(&levels)]).unwrap();
    dataset.assert_equals(&Dataset::of([at_hour(6, u(&levels)), u(&levels), v(&levels)]));
}

#[test]
fn replaced_objects_stay_for_open_pages_and_are_swept_a_day_later() {
    let levels = hybrid_levels();
    let dataset = Dataset::of([lnsp()]);
    dataset.add([u(&levels[..10])]).unwrap();
    let old_field = dataset.index("u").fields[0].field;
    dataset.add([u(&levels[10..])]).unwrap();
    dataset.let_hours_pass(23);
    dataset.add([lnsp()]).unwrap();
    let at_300_hpa = skybrick_field::Altitude::PressureHpa(300.0);
    assert_close(
        dataset.probe_field(old_field, [1.0, 31.0], at_300_hpa),
        3.0 * wind([1.0, 31.0], 30_000.0),
        0.01,
    );

    dataset.let_hours_pass(2);
    dataset.add([lnsp()]).unwrap();
    assert!(!dataset.root.join(old_field.path(skybrick_bricks::Kind::Index)).exists());
    assert_eq!(dataset.objects(), dataset.reached());
}

#[test]
fn nothing_is_swept_while_a_reader_holds_the_dataset() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let dataset = Dataset::of([u(&levels)]);
    let (held, first) = (skybrick_convert::hold(&dataset.root).unwrap(), dataset.objects());
    (1..20).for_each(|hours| drop(dataset.add([at_hour(hours, u(&levels))]).unwrap()));
    assert!(first.iter().all(|path| dataset.root.join(path).exists()));
    drop(held);
    dataset.add([u(&levels)]).unwrap();
    assert!(!first.iter().all(|path| dataset.root.join(path).exists()));
    dataset.reached();
}

#[test]
fn a_job_that_would_take_the_manifest_past_a_limit_is_refused() {
    let levels = pressure_levels(&[1000.0, 500.0]);
    let dataset = Dataset::of([u(&levels)]);
    let before = dataset.files();
    let mut wordy = stack("w", None, &levels, wind);
    Arc::make_mut(&mut wordy.variable).long_name = "w".repeat(8 << 20);
    assert_refused(dataset.add([wordy]), &["manifest", "the limit is 8388608"]);
    assert!(dataset.files() == before);
}
