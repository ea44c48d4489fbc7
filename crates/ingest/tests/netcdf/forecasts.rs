//! Lead times, and the forecasts of AI models, which state little.

use skybrick_ingest::{Level, Quantity, derive};

use super::{times::labels, *};

/// 2 levels, 3 rows and 4 columns.
const EACH: usize = 24;

#[test]
fn one_lead_counts_once_whatever_its_shape_and_name() {
    for name in
        "scalar axis named_unit stated_valid counted_valid along_valid start_twice start_attribute".split(' ')
    {
        let name = format!("lead_{name}");
        assert_eq!(labels(&name), ["03-01T00 03-01T06 None"], "{name}");
        assert_right(&name, "t", EACH);
    }
    assert_inferred(&open("lead_scalar"), "the valid time", "prediction_timedelta is added");
}

#[test]
fn a_lead_may_be_in_months_but_needs_a_unit() {
    assert_eq!(labels("lead_months"), ["03-01T00 04-01T00 None", "03-01T00 05-01T00 None"]);
    assert_skipped("unread_lead", "t", &["step has no unit", "ncatted -a units,step"]);
}

#[test]
fn each_start_is_a_run() {
    let times = ["03-01T00 03-01T03", "03-01T00 03-01T06", "03-01T12 03-01T15", "03-01T12 03-01T18"];
    let stores = ["ai_types2.zarr", "ai_types3.zarr", "ai_integers.zarr"];
    let stores = stores.into_iter().filter(|_| cfg!(feature = "zarr"));
    for name in ["ai_weatherbench", "ai_weathernext"].into_iter().chain(stores) {
        assert_eq!(labels(name), times.map(|times| format!("{times} None")), "{name}");
        assert_right(name, "t", 4 * EACH);
    }
    let members = times.map(|times| [0, 1].map(|member| format!("{times} Some({member})")));
    assert_eq!(labels("ai_gencast"), members.as_flattened());
    assert_right("ai_gencast", "t", 8 * EACH);
}

#[test]
fn levels_without_a_unit_are_pressures_if_nothing_else_fits() {
    assert_right("level_no_units", "t", 36);
    assert_inferred(&open("level_no_units"), "the unit of level", "hPa");
    assert_eq!(stacks(&open("level_even"), "t")[0].levels[2], Level::Pressure { pa: 75_000.0 });
    assert_skipped("unread_even", "t", &["heights or pressures"]);
}

#[test]
fn era5_names_and_values_tell_the_units() {
    let source = open("ai_fields");
    let per_gravity = 1.0 / 9.806_65;
    for (variable, units, quantity) in [
        ("temperature", "K", Some((Quantity::Temperature, [1.0, 0.0]))),
        ("geopotential", "m2 s-2", Some((Quantity::GeopotentialHeight, [per_gravity, 0.0]))),
        ("specific_humidity", "kg kg-1", Some((Quantity::SpecificHumidity, [1.0, 0.0]))),
        ("relative_humidity", "1", Some((Quantity::RelativeHumidity, [100.0, 0.0]))),
        ("geopotential_at_surface", "m2 s-2", Some((Quantity::Orography, [per_gravity, 0.0]))),
        ("2m_temperature", "K", None),
    ] {
        let info = &stacks(&source, variable)[0].variable;
        assert_eq!((&*info.units, info.quantity), (units, quantity), "{variable}");
        assert_inferred(&source, &format!("the unit of {variable}"), units);
    }
    let winds = ["u_component_of_wind", "v_component_of_wind"].map(|name| fields([open("ai_fields")], name));
    let derived = derive::all(&winds.concat());
    let speed = derived.iter().find(|own| own.label.variable.name == "wind_speed").unwrap();
    assert_eq!(speed.values.read_one(2).unwrap().values, [50.0; 12]);
}

#[test]
fn fields_that_are_scaled_for_training_get_no_units() {
    assert!(open("ai_scaled").stacks.iter().all(|stack| stack.variable.units.is_empty()));
}

#[test]
fn one_variable_a_level_makes_a_volume() {
    for (variable, quantity, upward) in [
        ("t", Quantity::Temperature, [278.7, 251.9, 220.8]),
        ("z", Quantity::GeopotentialHeight, [1457.0, 5574.0, 10_363.0]),
        ("u", Quantity::EastwardWind, [3.0, 15.0, 30.0]),
    ] {
        let field = fields([open("ai_layers")], variable).remove(0);
        assert_eq!(*field.label.levels, [85e3, 50e3, 25e3].map(|pa| Level::Pressure { pa }), "{variable}");
        assert_eq!(field.label.variable.quantity, Some((quantity, [1.0, 0.0])));
        assert_eq!([0, 1, 2].map(|level| field.values.read_one(level).unwrap().values[5]), upward);
    }
}

#[test]
fn a_list_of_points_may_be_a_regular_grid() {
    for name in ["ai_listed_rows", "ai_listed_columns"] {
        assert_right(name, "t", 36);
        assert_inferred(&open(name), "the grid", "rows and columns");
    }
}
