//! Values that a quantity cannot have are named, and nothing is derived from them.

use std::sync::Arc;

use skybrick_ingest::{Level, Quantity, Stack, VariableInfo};

use crate::support::*;

const PLACE: [f64; 2] = [10.5, 33.0];

fn levels() -> Vec<Level> {
    pressure_levels(&[850.0, 500.0])
}

fn temperature(value: fn([f64; 2], f64) -> f64) -> Stack {
    stack("t", Quantity::Temperature, &levels(), value)
}

/// What the job says that it left out.
fn remarks(dataset: &Dataset, stacks: impl IntoIterator<Item = Stack>) -> String {
    let skipped = dataset.add(stacks).unwrap().skipped;
    skipped.iter().map(|remark| format!("{}: {}\n", remark.name, remark.reason)).collect()
}

#[test]
fn kelvins_labelled_as_celsius_keep_their_values_and_derive_nothing() {
    let kelvins = temperature(|_, _| 251.0);
    let quantity = Some((Quantity::Temperature, [1.0, 273.15]));
    let variable = Arc::new(VariableInfo { units: "C".into(), quantity, ..(*kelvins.variable).clone() });
    let dataset = Dataset::new();
    let said = remarks(&dataset, [Stack { variable, ..kelvins }, u(&levels()), v(&levels())]);
    assert!(said.contains("depends on t: it has the value 251.0 C") && said.lines().count() == 1, "{said}");
    assert_close(dataset.probe("t", PLACE, 600.0), 251.0, 0.0);
    assert!(dataset.manifest().variable("t").unwrap().long_name.contains("impossible"));
    for name in ["temperature", "potential_temperature", "potential_vorticity"] {
        assert!(dataset.manifest().variable(name).is_err(), "{name}");
    }
    assert!(dataset.lists("wind_speed"));
}

#[test]
fn each_usual_mistake_is_named_and_each_record_is_not() {
    use Quantity::*;
    // The value at 850 hPa, then at 500.
    for (quantity, mistakes, records) in [
        (Temperature, vec![[5.0, -20.0], [280.0, 9999.0]], [315.0, 210.0]),
        (GeopotentialHeight, vec![[14_700.0, 54_000.0], [150.0, 550.0]], [230.0, 6100.0]),
        (SpecificHumidity, vec![[8.0, 1.0]], [0.035, -1e-4]),
        (RelativeHumidity, vec![[0.9, 0.4], [9000.0, 4000.0]], [170.0, -5.0]),
        (EastwardWind, vec![[1500.0, 3000.0]], [-110.0, 130.0]),
        (PotentialVorticity, vec![[5e5, 8e5]], [-300.0, 900.0]),
        (Reflectivity, vec![[20.0, 1e5]], [-150.0, 85.0]),
    ] {
        let said = |[low, high]: [f64; 2]| {
            let value = move |_, pa| if pa > 60_000.0 { low } else { high };
            remarks(&Dataset::new(), [stack("x", quantity, &levels(), value)])
        };
        assert!(mistakes.into_iter().all(|values| said(values).contains("impossible")), "{quantity:?}");
        assert_eq!(said(records), "", "{quantity:?}");
    }
}

#[test]
fn hectopascals_labelled_as_pascals_place_no_levels() {
    let ground = stack("sp", Quantity::SurfacePressure, &[Level::Surface], |_, _| 1000.0);
    let dataset = Dataset::new();
    assert!(remarks(&dataset, [u(&hybrid_levels()), ground]).contains("depends on sp"));
    assert!(!dataset.lists("u"));
}

#[test]
fn one_bad_time_costs_the_others_nothing_in_any_order() {
    let steps = [temperature(|_, _| 260.0), at_hour(6, temperature(|[lon, _], _| 260.0 - 999.0 * lon))];
    let together = Dataset::of(steps.clone());
    assert_close(together.probe("temperature", PLACE, 600.0), 260.0, 0.0);
    assert_eq!(together.index("potential_temperature").fields.len(), 1);
    let [good, bad] = steps;
    let apart = Dataset::of([bad]);
    apart.add([good]).unwrap();
    apart.assert_equals(&together);
}
