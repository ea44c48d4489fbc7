//! Winds that do not say which way they point, on a projected grid.

use skybrick_ingest::{Quantity, derive};

use super::*;

#[test]
fn the_wind_itself_may_tell() {
    for (name, quantities, words) in [
        ("wind_along_grid", [Quantity::GridXWind, Quantity::GridYWind], "along the grid's axes"),
        ("wind_over_earth", [Quantity::EastwardWind, Quantity::NorthwardWind], "east and north"),
        ("wind_hardly_turned", [Quantity::GridXWind, Quantity::GridYWind], "all but east and north"),
    ] {
        let source = open(name);
        for (variable, quantity) in ["u", "v"].into_iter().zip(quantities) {
            assert!(stacks(&source, variable)[0].variable.measures(quantity), "{name}: {variable}");
            assert_inferred(&source, &format!("the orientation of {variable}"), words);
        }
    }
}

#[test]
fn a_wind_in_doubt_gives_its_speed_and_no_direction() {
    let source = open("wind_in_doubt");
    let doubted: Vec<&str> = source.skipped.iter().map(|own| own.name.as_str()).collect();
    assert_eq!(doubted, ["the orientation of u", "the orientation of v"]);

    let mut contents = Contents::default();
    contents.add("the fixture", source);
    let derived = derive::all(&place(&gather(contents.parts, &[]).unwrap(), &[]).unwrap().0);
    let [speed] = &derived[..] else { panic!("{} fields are derived", derived.len()) };
    assert_eq!(speed.label.variable.name, "wind_speed");
    assert!(speed.values.read_one(0).unwrap().values.iter().all(|own| (own - 50.0).abs() < 1e-4));
}
