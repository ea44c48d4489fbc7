//! Soundings, formulas and trajectories of real files, against what `make_diagnostics.py` got from MetPy and SciPy.

use std::{io::Write, path::Path};

use serde_json::Value;

use crate::{
    support::{Outcome, Scratch},
    trace::{km_between, rows},
};

fn expected() -> Value {
    serde_json::from_str(include_str!("diagnostics.json")).unwrap()
}

/// With the dataset `bricks` of a case's file, if that is there.
fn converted(case: &Value) -> Option<Scratch> {
    let file =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(case["file"].as_str()?);
    if !file.exists() {
        // The harness hides what `eprintln!` writes.
        return writeln!(std::io::stderr(), "skipped: {} is absent", file.display()).ok().and(None);
    }
    let scratch = Scratch::new();
    Outcome::of(scratch.command("convert -o bricks").arg(file), b"").ok();
    Some(scratch)
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn soundings_are_within_5_percent_of_metpys() {
    let case = &expected()["soundings"];
    let Some(scratch) = converted(case) else { return };
    for column in case["columns"].as_array().unwrap() {
        let at = column["at"].as_str().unwrap();
        let found: Value =
            serde_json::from_str(&scratch.run(&format!("sounding bricks --json --at {at}")).ok()).unwrap();
        for (key, value) in column["values"].as_object().unwrap() {
            let (own, value) = (found[key].as_f64().unwrap(), value.as_f64().unwrap());
            // A share of next to nothing is less than the bricks resolve.
            let least = if key.contains("cape") || key.contains("cin") { 3.0 } else { 0.3 };
            let tolerance = if key.ends_with("hpa") { 1.0 } else { (0.05 * value.abs()).max(least) };
            assert!((own - value).abs() <= tolerance, "{key} at {at}: {own}, not {value}");
        }
    }
    let table = scratch.run("sounding bricks --at 130,-15").ok();
    assert!(table.starts_with("2011-01-15T12:00:00Z, from ") && table.contains("\nSB CAPE "), "{table}");
}

#[test]
fn named_formulas_are_metpys() {
    let case = &expected()["formulas"];
    let Some(scratch) = converted(case) else { return };
    let places =
        case["places"].as_array().unwrap().iter().map(|place| format!("{}\n", place.as_str().unwrap()));
    let table = String::from_iter(["lon,lat,pressure_hpa\n".into()].into_iter().chain(places));
    for (name, values) in case["values"].as_object().unwrap() {
        let output =
            Outcome::of(scratch.command("probe bricks --points - --variable").arg(name), table.as_bytes())
                .ok();
        let values = numbers(values);
        let size = values.iter().map(|value| value.abs()).sum::<f64>() / values.len() as f64;
        for (line, value) in output.lines().skip(1).zip(&values) {
            let own: f64 = line.split(',').nth(3).unwrap().parse().unwrap();
            let value = if name == "richardson_number" { value.min(100.0) } else { *value };
            let share = if name == "thickness" { 1e-4 } else { 0.02 };
            assert!((own - value).abs() < share * value.abs().max(size / 2.0), "{name}: {line}, not {value}");
        }
        assert_eq!(output.lines().count(), values.len() + 1);
    }
}

#[test]
fn trajectories_are_scipys() {
    for case in expected()["trajectories"].as_array().unwrap() {
        let Some(scratch) = converted(case) else { return };
        for (start, end) in case["starts"].as_array().unwrap().iter().zip(case["ends"].as_array().unwrap()) {
            let (start, end, hours) = (numbers(start), numbers(end), case["hours"].as_f64().unwrap());
            let words =
                format!("trace bricks --hours {hours} --from {},{},{}hPa", start[0], start[1], start[2]);
            let last = rows(&scratch.run(&words).ok()).pop().unwrap().1;
            let km = km_between([last[0], last[1]], [end[0], end[1]]);
            assert!(
                km < 10.0 * hours / 24.0 && (last[2] - end[2]).abs() < 1.5,
                "{words}: {km} km off, at {last:?}"
            );
        }
    }
}
