//! With `--keep`, a dataset is that of its last times alone.

use std::ops::RangeInclusive;

use skybrick_convert::{Error, Report, Upkeep, Window, is_rolling};
use skybrick_field::Time;
use skybrick_ingest::{Level, Quantity, Stack, assemble::Selection};

use crate::support::*;

pub fn keeping(span: &str) -> Upkeep {
    Upkeep { keep: Some(span.parse().unwrap()), replace: false }
}

impl Dataset {
    fn roll(&self, span: &str, stacks: impl IntoIterator<Item = Stack>) -> Result<Report, Error> {
        self.update(stacks, &Selection::default(), keeping(span))
    }
}

fn levels() -> Vec<Level> {
    pressure_levels(&[1000.0, 500.0])
}

/// Its values tell the hour.
fn weather(hours: u8, levels: &[Level]) -> Stack {
    at_hour(hours, stack("w", None, levels, move |place, at| wind(place, at) + f64::from(hours)))
}

fn winds(hours: RangeInclusive<u8>) -> Vec<Stack> {
    let of_hour =
        |hours| [u(&levels()), v(&levels()), weather(hours, &levels())].map(|own| at_hour(hours, own));
    hours.flat_map(of_hour).collect()
}

fn orography(hours: u8) -> Stack {
    let m = move |[lon, _]: [f64; 2], _| 10.0 * lon + f64::from(hours);
    at_hour(hours, stack("orog", Quantity::Orography, &[Level::Surface], m))
}

#[test]
fn the_dataset_is_that_of_the_kept_times_in_any_order_and_with_jobs_at_once() {
    let kept = Dataset::of(winds(3..=5));
    assert!(!is_rolling(&kept.root));
    for order in [[0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0], [2, 0, 4, 1, 5, 3]] {
        let dataset = Dataset::new();
        order.into_iter().for_each(|hours| drop(dataset.roll("2h", winds(hours..=hours)).unwrap()));
        dataset.assert_equals(&kept);
        assert!(is_rolling(&dataset.root));
    }
    let dataset = &Dataset::new();
    std::thread::scope(|scope| {
        for stack in winds(0..=5) {
            scope.spawn(move || dataset.roll("120m", [stack]).unwrap());
        }
    });
    dataset.assert_equals(&kept);
    assert_close(dataset.probe("w", [10.0, 31.0], 700.0), wind([10.0, 31.0], 70_000.0) + 3.0, 0.01);
}

#[test]
fn what_is_too_old_is_named_and_never_read() {
    let dataset = Dataset::of([weather(1, &levels())]);
    let report = dataset.roll("90m", [unreadable(levels()), weather(6, &levels())]).unwrap();
    assert_eq!(report.manifest.times, [hour(6)]);
    let [skipped, dropped] = [report.skipped, report.dropped].map(Vec::from_iter);
    assert_eq!((skipped.len(), &*skipped[0].name), (1, "input.grib at 2020-01-01T00:00:00Z"));
    assert_eq!((dropped.len(), &*dropped[0].name), (1, "2020-01-01T01:00:00Z"));
    assert!(dropped[0].reason.ends_with("2020-01-01T04:30:00Z"));
    assert!(!dataset.roll("90m", [unreadable(levels()), u(&levels())]).unwrap().changed);
}

#[test]
fn nothing_is_left_of_variables_and_levels_that_only_dropped_times_had() {
    let (deep, middling) =
        (pressure_levels(&[1e3, 850.0, 700.0, 500.0]), pressure_levels(&[1e3, 700.0, 500.0]));
    let later = [1, 2].map(|hours| [weather(hours, &levels()), at_hour(hours, u(&middling))]);
    let dataset = Dataset::of([&[weather(0, &deep), v(&deep)], &later[0][..]].concat());
    dataset.roll("1h", later[1].clone()).unwrap();
    dataset.assert_equals(&Dataset::of(later.concat()));
}

#[test]
fn an_orography_and_level_heights_outlast_their_time() {
    let levels = model_levels(1..=3);
    let heights = |levels: &[Level]| stack("hhl", Quantity::Height, levels, |_, number| 4e3 - 1e3 * number);
    let jobs = [
        vec![orography(0), heights(&levels[..2]), weather(0, &levels)],
        vec![heights(&levels[2..])],
        vec![weather(5, &levels), at_hour(5, u(&self::levels()))],
        vec![weather(6, &levels)],
    ];
    let (kept, times) = (Dataset::new(), vec!["2020-01-01T05..2020-01-01T06".parse().unwrap()]);
    kept.add_selected(jobs.concat(), &Selection { times, ..Selection::default() }).unwrap();
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 2, 0, 3]] {
        let dataset = Dataset::new();
        order.into_iter().for_each(|job| drop(dataset.roll("1h", jobs[job].clone()).unwrap()));
        assert!(!dataset.roll("1h", jobs.concat()).unwrap().changed);
        assert_eq!(dataset.manifest().times, [hour(5), hour(6)]);
        dataset.assert_equals(&kept);
        assert_close(dataset.ground("u", [0, 0]), 101_325.0, 1.0);
        assert_eq!(dataset.field("w").levels.count(), 3);
    }

    // What is derived from them adds no old time either.
    let dataset = Dataset::new();
    dataset.update(jobs.concat(), &variables(&["w", "geopotential_height"]), keeping("1h")).unwrap();
    assert_eq!(dataset.manifest().times, [hour(5), hour(6)]);
}

#[test]
fn the_date_of_an_orography_does_not_move_the_window() {
    let dataset = Dataset::of([orography(23)]);
    assert_eq!(dataset.roll("1h", winds(0..=2)).unwrap().manifest.times, [hour(1), hour(2)]);
}

#[test]
fn a_dataset_that_is_fed_for_days_does_not_grow() {
    let (dataset, mut counts) = (Dataset::new(), Vec::new());
    for hours in 0..12 {
        dataset.roll("1h", [weather(hours, &levels()), orography(hours)]).unwrap();
        counts.push(dataset.files().len());
        dataset.let_hours_pass(9);
    }
    assert!(counts[7..].iter().all(|count| *count == counts[6]), "{counts:?}");
    assert_close(dataset.probe("w", [0.0, 31.0], 700.0), wind([0.0, 31.0], 70_000.0) + 10.0, 0.01);
}

#[test]
fn the_window_reaches_over_the_ends_of_months_and_knows_30_february() {
    for (span, times) in [
        ("2d", ["2020-02-28T00:59:59", "2020-02-28T01", "2020-03-01T01"]),
        ("1h30m", ["2019-12-31T22:59:59", "2019-12-31T23", "2020-01-01T00:30"]),
        ("1d", ["2021-02-29T11", "2021-02-29T12", "2021-02-30T12"]),
    ] {
        let times = times.map(|time| time.parse::<Time>().unwrap());
        let stacks = times.map(|time| Stack { time: Some(time), ..u(&levels()) });
        assert_eq!(Dataset::new().roll(span, stacks).unwrap().manifest.times, times[1..]);
    }
    assert_eq!(Dataset::new().roll("999999d", winds(0..=1)).unwrap().manifest.times.len(), 2);
    for text in ["4", "-3h", "3h ago", "1 month", ""] {
        assert!(text.parse::<Window>().is_err(), "{text}");
    }
}

#[test]
fn a_file_that_is_dated_in_the_future_cannot_push_the_dataset_out() {
    let dataset = Dataset::of([u(&levels())]);
    let dated = |year| Stack { time: Some(Time { year, ..hour(0) }), run: None, ..u(&levels()) };
    let before = dataset.files();
    assert_refused(dataset.roll("3h", [dated(2920)]), &["input.grib", "2920-01-01", "future", "--replace"]);
    assert!(dataset.files() == before);

    // After an outage, and for a climate run.
    assert_eq!(dataset.roll("3h", [dated(2021)]).unwrap().manifest.times.len(), 1);
    let upkeep = Upkeep { keep: "3h".parse().ok(), replace: true };
    dataset.update([dated(2920)], &Selection::default(), upkeep).unwrap();
    assert_eq!(dataset.roll("3h", [dated(2921)]).unwrap().manifest.times[0].year, 2921);
}

#[test]
fn a_foreign_input_cannot_push_the_dataset_out() {
    let dataset = Dataset::of([u(&levels())]);
    let before = dataset.files();
    let coarser = stack_on(lon_lat_grid([0.0, 30.0], 2.0, [35, 5]), ("w", None), &levels(), wind);
    assert_refused(dataset.roll("1h", [at_hour(12, coarser)]), &["dataset of its own"]);
    assert!(dataset.files() == before);
}
