//! The stored means of an ensemble.

use skybrick_bricks::{Kind, Means, Reference};
use skybrick_convert::Upkeep;
use skybrick_field::{Altitude, Missing};
use skybrick_ingest::{Level, Quantity, Stack};

use crate::support::*;

/// [`wind`] times the member's number, with a hole in member 2.
fn member(number: u32, levels: &[Level]) -> Stack {
    let value = move |place: [f64; 2], pa| match place {
        [5.0, 35.0] if number == 2 => f64::NAN,
        _ => f64::from(number) * wind(place, pa),
    };
    Stack { member: Some(number), ..stack("w", None, levels, value) }
}

fn levels() -> Vec<Level> {
    pressure_levels(&Vec::from_iter((1..=20).map(|n| 50.0 * f64::from(n))))
}

impl Dataset {
    fn means(&self) -> Means {
        let means = self.manifest().variable("w").unwrap().means;
        means.map(|means| Means::clone(&self.ask(|store| store.get(means)))).unwrap_or_default()
    }

    fn mean(&self, hours: u8) -> Option<Reference> {
        self.means().find(self.index("w").at(hour(hours)))?.field
    }
}

#[test]
fn a_job_that_brings_most_members_stores_their_mean() {
    let dataset = Dataset::of([member(6, &levels())]);
    dataset.add([1, 2].map(|number| member(number, &levels()))).unwrap();
    let at = |place, hpa| dataset.probe_field(dataset.mean(0).unwrap(), place, Altitude::PressureHpa(hpa));
    for (place, hpa) in [([66.5, 31.2], 120.0), ([3.0, 38.0], 975.0)] {
        assert_close(at(place, hpa), 3.0 * wind(place, 100.0 * hpa), 0.01);
    }
    assert_eq!(at([5.0, 35.0], 500.0), Err(Missing::NoData));
    dataset.reached();

    // It no longer holds, and one member's job is not made to read all the others.
    dataset.add([member(7, &levels())]).unwrap();
    assert_eq!(dataset.mean(0), None);
}

#[test]
fn members_on_their_own_hybrid_levels_have_none() {
    let surface = |number: u32| {
        let value = move |place, _| surface_pa(place) - 100.0 * f64::from(number);
        Stack { member: Some(number), ..stack("sp", Quantity::SurfacePressure, &[Level::Surface], value) }
    };
    let dataset = Dataset::of([1, 3].into_iter().flat_map(|it| [member(it, &hybrid_levels()), surface(it)]));
    assert_eq!((dataset.index("w").fields.len(), dataset.mean(0)), (2, None));
}

#[test]
fn a_mean_stays_through_other_jobs_and_leaves_with_its_time() {
    let time = |hours| [1, 3].map(|number| at_hour(hours, member(number + u32::from(hours) * 4, &levels())));
    let time = |hours| time(hours).into_iter().zip([1, 3]).map(|(it, n)| Stack { member: Some(n), ..it });
    let dataset = Dataset::of(time(0));
    let first = dataset.mean(0).unwrap();
    dataset.add(time(1)).unwrap();
    dataset.add(time(2).take(1)).unwrap();
    assert_eq!((dataset.mean(0), dataset.means().means.len()), (Some(first), 2));
    let upkeep = Upkeep { keep: "2h".parse().ok(), replace: false };
    dataset.update(time(3).take(1), &Default::default(), upkeep).unwrap();
    assert!(dataset.mean(1).is_some() && dataset.means().means.len() == 1);
}

#[test]
fn a_rerun_mends_a_mean() {
    let members = || [1, 3].map(|number| member(number, &levels()));
    let dataset = Dataset::of(members());
    let before = dataset.files();
    std::fs::remove_file(dataset.root.join(dataset.mean(0).unwrap().path(Kind::Index))).unwrap();
    dataset.add(members()).unwrap();
    assert!(dataset.files() == before);
}

#[test]
fn the_lists_that_jobs_replace_do_not_pile_up() {
    let (dataset, levels) = (Dataset::new(), pressure_levels(&[1000.0, 500.0]));
    let unused = |hours| {
        let own =
            |number: u32| Stack { member: Some(number), ..member(number + 4 * u32::from(hours), &levels) };
        dataset.add([1, 3].map(|number| at_hour(hours, own(number)))).unwrap();
        dataset.objects().len() - dataset.reached().len()
    };
    let unused = Vec::from_iter((0..22).map(unused));
    assert_eq!(unused[21], unused[18]);
}
