//! With `--replace`, a dataset is what it would be had the corrected input come first.

use skybrick_convert::{Error, Report, Upkeep};
use skybrick_ingest::{Level, Quantity, Stack, assemble::Selection};

use crate::support::*;

pub const REPLACING: Upkeep = Upkeep { keep: None, replace: true };
const PLACE: [f64; 2] = [10.0, 31.0];

impl Dataset {
    fn correct(&self, stacks: impl IntoIterator<Item = Stack>) -> Result<Report, Error> {
        self.update(stacks, &Selection::default(), REPLACING)
    }
}

fn levels() -> Vec<Level> {
    pressure_levels(&[1000.0, 700.0, 500.0])
}

fn wrong_u(levels: &[Level]) -> Stack {
    stack("u", Quantity::EastwardWind, levels, wind)
}

fn of_next_run(stack: Stack) -> Stack {
    Stack { run: Some(hour(1)), ..stack }
}

#[test]
fn a_corrected_variable_replaces_the_old_and_what_is_derived_from_it() {
    let others = [v(&levels()), at_hour(6, wrong_u(&levels())), at_hour(6, v(&levels()))];
    let dataset = Dataset::of([&[wrong_u(&levels())], &others[..]].concat());
    assert_refused(dataset.add([u(&levels())]), &["different values", "--replace"]);
    let replaced = dataset.correct([u(&levels()), v(&levels())]).unwrap().replaced;
    assert_eq!(Vec::from_iter(replaced.iter().map(|own| &own.name)), ["u at 2020-01-01T00:00:00Z"]);
    assert_close(dataset.probe("wind_speed", PLACE, 700.0), 5.0 * wind(PLACE, 70_000.0), 0.02);
    dataset.assert_equals(&Dataset::of([&[u(&levels())], &others[..]].concat()));
    assert!(!dataset.correct([u(&levels())]).unwrap().changed);
}

#[test]
fn levels_of_the_same_run_that_the_input_lacks_stay_and_are_counted() {
    let dataset = Dataset::of([wrong_u(&levels())]);
    let replaced = dataset.correct([u(&levels()[1..2])]).unwrap().replaced;
    assert!(replaced.first().unwrap().reason.contains("2 of 3 stay"));
    assert_close(dataset.probe("u", PLACE, 700.0), 3.0 * wind(PLACE, 70_000.0), 0.01);
    assert_close(dataset.probe("u", PLACE, 500.0), wind(PLACE, 50_000.0), 0.01);
}

#[test]
fn another_run_replaces_a_time_only_as_a_whole() {
    let dataset = Dataset::of([wrong_u(&levels()), v(&levels())]);
    let (before, next) = (dataset.files(), [u(&levels()), v(&levels())].map(of_next_run));
    assert_refused(dataset.add(next.clone()), &["different runs", "--replace"]);
    let lacking_a_level = [of_next_run(u(&levels()[1..])), next[1].clone()];
    assert_refused(dataset.correct(lacking_a_level), &["all its 3 levels"]);
    assert_refused(dataset.correct([next[0].clone()]), &["from the run of", "all variables"]);
    assert!(dataset.files() == before);
    dataset.correct(next.clone()).unwrap();
    dataset.assert_equals(&Dataset::of(next));
}

#[test]
fn a_corrected_orography_reaches_the_times_that_borrow_it() {
    let orography = |m| stack("orog", Quantity::Orography, &[Level::Surface], move |[lon, _], _| m + lon);
    let dataset = Dataset::of([orography(900.0), at_hour(6, u(&levels()))]);
    dataset.correct([orography(0.0)]).unwrap();
    assert_close(dataset.ground("u", [0, 0]), 101_325.0, 1.0);
    dataset.assert_equals(&Dataset::of([orography(0.0), at_hour(6, u(&levels()))]));
}

#[test]
fn a_listed_variable_stays_so_when_it_is_corrected_as_an_ingredient() {
    let (dataset, winds) = (Dataset::of([wrong_u(&levels()), v(&levels())]), [u(&levels()), v(&levels())]);
    dataset.update(winds, &variables(&["wind_speed"]), REPLACING).unwrap();
    assert_close(dataset.probe("u", PLACE, 700.0), 3.0 * wind(PLACE, 70_000.0), 0.01);
}
