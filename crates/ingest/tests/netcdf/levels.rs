//! Vertical coordinates, and the quantities that variables are taken for.

use skybrick_ingest::{Level, Quantity};

use super::*;

const COLUMNS: usize = 12;

#[test]
fn hybrid_levels_in_each_spelling() {
    for (name, levels) in [
        ("cesm", 4),
        ("concatenated", 4),
        ("cmip", 3),
        ("numbered", 4),
        ("cdo_subset", 2),
        ("cfgrib", 4),
        ("fv3", 4),
        ("sigma", 3),
        ("two_grounds", 4),
    ] {
        assert_right(&format!("hybrid_{name}"), "t", levels * COLUMNS);
    }
}

#[test]
fn half_level_coefficients_give_full_level_pressure() {
    assert_right("hybrid_half_levels", "t", 4 * COLUMNS);
    assert_right("hybrid_half_subset", "t", 2 * COLUMNS);
}

#[test]
fn surface_pressure_may_be_in_another_file() {
    assert_eq!(verify(&fields(["split_levels", "split_surface"].map(open), "t"), "split"), [4 * COLUMNS, 0]);
}

#[test]
fn era5_model_levels_use_the_built_in_table() {
    for name in ["era5_l137", "era5_l137_upward"] {
        assert_right(name, "t", 3 * COLUMNS);
        assert!(stacks(&open(name), "z")[0].variable.measures(Quantity::Orography));
    }
}

#[test]
fn logarithms_and_flight_levels_are_pressures() {
    assert_right("level_logarithms", "t", 3 * COLUMNS);
    assert_right("level_flight", "t", 3 * COLUMNS);
}

#[test]
fn heights_are_above_sea_level() {
    for name in ["height_sea", "height_ground", "height_um"] {
        assert_right(name, "t", 3 * COLUMNS);
    }
}

#[test]
fn model_levels_are_placed_by_a_3d_pressure_or_half_level_heights() {
    assert_right("model_icon", "t", 3 * COLUMNS);
    assert_right("model_cosmo", "t", 3 * COLUMNS);
}

#[test]
fn staggered_winds_move_to_the_centres_but_for_the_first_column() {
    assert_eq!(verify(&fields([open("model_cosmo")], "u"), "u"), [27, 9]);
}

#[test]
fn staggered_winds_on_hybrid_heights_stand_on_the_ground_of_the_centres() {
    assert_right("height_um_staggered", "u", 3 * COLUMNS);
}

#[test]
fn each_variable_keeps_its_own_levels() {
    assert_right("level_sets", "t", 3 * COLUMNS);
    assert_right("level_sets", "other", 2 * COLUMNS);
    let flat = &fields([open("level_sets")], "t2m")[0];
    assert_eq!((&flat.levels, flat.label.variable.quantity), (&skybrick_field::Levels::Surface, None));
}

#[test]
fn a_scalar_coordinate_is_one_level() {
    assert_eq!(*stacks(&open("level_scalar"), "t")[0].levels, [Level::Pressure { pa: 50_000.0 }]);
    assert_eq!(*stacks(&open("hybrid_scalar"), "t")[0].levels, [Level::Hybrid { a_pa: 10_000.0, b: 0.55 }]);
}

#[test]
fn doubtful_levels_are_not_guessed() {
    assert_skipped("unread_ecmwf_levels", "t", &["without coefficients", "ncatted -a GRIB_NV"]);
    assert_skipped("unread_hybrid", "t", &["lack their coefficients"]);
    assert_skipped("unread_heights", "t", &["above sea level or above the ground", "ncatted"]);
    assert_skipped("unread_no_units", "t", &["no units", "ncatted -a units,level"]);
    assert_skipped("unread_downward", "t", &["below the surface"]);
    assert_skipped("unread_theta", "t", &["only a 3-D pressure"]);
    assert_skipped("unread_over_ground", "t", &["only a 3-D pressure"]);
    assert_skipped("unread_layers", "t", &["repeats"]);
    assert_skipped("unread_dimension", "t", &["ncks -d wavelength,0"]);
}

#[test]
fn quantities_come_with_their_unit_conversion() {
    let source = open("quantities");
    for (variable, expected) in [
        ("celsius", Some((Quantity::Temperature, [1.0, 273.15]))),
        ("fraction", Some((Quantity::RelativeHumidity, [100.0, 0.0]))),
        ("z", Some((Quantity::GeopotentialHeight, [1.0 / 9.806_65, 0.0]))),
        ("pv", Some((Quantity::PotentialVorticity, [1e6, 0.0]))),
        ("hus", Some((Quantity::SpecificHumidity, [1e-3, 0.0]))),
        ("uwnd", Some((Quantity::EastwardWind, [1852.0 / 3600.0, 0.0]))),
        ("ugrdprs", Some((Quantity::EastwardWind, [1.0, 0.0]))),
        ("theta", None),
        ("ta", None),
        ("v", None),
        ("lsp", None),
        ("altitude", None),
    ] {
        assert_eq!(stacks(&source, variable)[0].variable.quantity, expected, "{variable}");
    }
}

#[test]
fn heights_above_the_ground_wait_for_the_orography_of_another_file() {
    let stacks = open("height_groundless").stacks;
    assert!(stacks[0].levels.iter().all(|level| matches!(level, Level::HybridHeight { b: 1.0, .. })));
}
