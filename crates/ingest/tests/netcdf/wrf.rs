//! WRF's projections, staggering and nests.

use skybrick_field::{Bearings, Projection};
use skybrick_ingest::Quantity;

use super::{grids::assert_inferred, *};

/// 2 times, 3 levels, 5 rows and 6 columns.
const ALL: usize = 180;

#[test]
fn staggered_fields_of_a_moving_nest_on_each_projection() {
    for name in "lambert polar polar_south mercator latlon rotated rotated_south bare dented".split(' ') {
        for variable in ["T", "U", "V", "PH"] {
            assert_right(&format!("wrf_{name}"), variable, ALL);
        }
    }
}

#[cfg(feature = "zarr")]
#[test]
fn output_saved_as_zarr() {
    assert_right("wrf2.zarr", "T", ALL);
    assert_right("wrf3.zarr", "T", ALL);
}

#[test]
fn times_may_be_written_letter_by_letter() {
    assert_right("wrf_letters", "T", ALL);
}

#[test]
fn the_projection_is_the_files_own() {
    let projection = |name| stacks(&open(name), "T")[0].grid.projection;
    let lambert = Projection::Lambert { central_lon: 170.0, origin_lat: -30.0, parallels: [-30.0, -60.0] };
    assert_eq!([projection("wrf_lambert"), projection("wrf_dented")], [lambert; 2]);
    assert_eq!(
        projection("wrf_polar"),
        Projection::PolarStereographic { central_lon: -100.0, true_lat: 71.0 }
    );
    assert_eq!(projection("wrf_mercator"), Projection::Mercator { central_lon: 120.0, true_lat: 15.0 });
    let rotated = Projection::RotatedPole { pole_lon: 190.0, pole_lat: 40.0, north_pole_grid_lon: 0.0 };
    assert_eq!(projection("wrf_rotated"), rotated);
    let southern = Projection::RotatedPole { pole_lon: 140.0, pole_lat: 40.0, north_pole_grid_lon: 0.0 };
    assert_eq!(projection("wrf_rotated_south"), southern);
}

#[test]
fn variables_mean_what_the_registry_says() {
    let source = open("wrf_lambert");
    let theta = &stacks(&source, "T")[1];
    assert_eq!(theta.variable.quantity, Some((Quantity::PotentialTemperature, [1.0, 300.0])));
    assert_eq!(
        [theta.run, theta.time],
        ["2020-02-29T12:00", "2020-03-01T06:00"].map(|text| text.parse().ok())
    );
    assert!(stacks(&source, "U")[0].variable.measures(Quantity::GridXWind));
    assert!(stacks(&source, "V")[0].variable.measures(Quantity::GridYWind));

    let in_metres = |field: Field| Field { values: field.in_standard_unit(), ..field };
    let heights: Vec<Field> = fields([source], "PH+PHB").into_iter().map(in_metres).collect();
    assert_eq!(verify(&heights, "heights"), [ALL, 0]);
}

#[test]
fn diagnostics_are_missing_below_the_ground() {
    for (name, suffix) in
        [("wrf_pressure_levels", "PL"), ("wrf_height_levels", "ZL"), ("wrf_ground_levels", "ZL")]
    {
        for variable in ["T", "Q"].map(|letter| format!("{letter}_{suffix}")) {
            assert_eq!(verify(&fields([open(name)], &variable), name), [119, 1], "{name}: {variable}");
        }
    }
}

#[test]
fn a_nest_with_feedback_leaves_its_parent_in_place() {
    for name in ["wrf_feedback_lambert", "wrf_feedback_latlon", "wrf_garbled"] {
        assert_right(name, "T", ALL);
        let source = open(name);
        assert_eq!(stacks(&source, "T")[0].grid, stacks(&source, "T")[1].grid);
        assert_inferred(&source, "the grid", "patches");
    }
    assert_eq!(open("wrf_lambert").inferred, []);
}

#[test]
fn attributes_stand_in_for_places_and_dates() {
    assert_right("wrf_unplaced", "T", ALL);
    assert_inferred(&open("wrf_unplaced"), "the grid", "attributes");
    assert_right("wrf_minutes", "T", ALL);
    assert_eq!(stacks(&open("wrf_minutes"), "T")[1].time, "2020-03-01T06:00".parse().ok());
}

#[test]
fn the_whole_pressure_or_height_is_found_by_its_values() {
    for (name, variable) in [
        ("wrf_whole", "TK"),
        ("wrf_whole", "U"),
        ("wrf_summed", "T"),
        ("wrf_renamed", "TK"),
        ("wrf_heights", "TK"),
    ] {
        assert_right(name, variable, ALL);
    }
    let source = open("wrf_whole");
    assert_inferred(&source, "the pressure", "P, ");
    assert_eq!(stacks(&source, "TK")[0].variable.standard_name(), Some("temperature"));
    assert_eq!(stacks(&open("wrf_summed"), "TK")[0].variable.quantity, None, "it is 2-D");
}

#[test]
fn a_part_is_never_taken_for_the_whole() {
    for name in ["wrf_perturbation", "wrf_base"] {
        assert!(!open(name).stacks.iter().any(|own| own.variable.measures(Quantity::Pressure)), "{name}");
    }
    assert_inferred(&open("wrf_perturbation"), "the meaning of P", "ncks -A -v PB");
}

#[test]
fn potential_temperature_is_dry_and_has_its_base_once() {
    let measured = |name| stacks(&open(name), "T")[0].variable.quantity;
    assert_eq!(measured("wrf_theta_whole"), Some((Quantity::PotentialTemperature, [1.0, 0.0])));
    assert_eq!(measured("wrf_theta_stale"), None);
    assert_inferred(&open("wrf_theta_stale"), "the meaning of T", "nothing is derived");
    assert_right("wrf_theta_moist", "dry THM", ALL);
}

#[test]
fn a_restart_file_numbers_its_variables() {
    let source = open("wrf_restart");
    assert_eq!(
        stacks(&source, "THM_2")[0].variable.quantity,
        Some((Quantity::PotentialTemperature, [1.0, 300.0]))
    );
    assert!(stacks(&source, "U_2")[0].variable.measures(Quantity::GridXWind));
    assert_eq!(stacks(&source, "PH+PHB").len(), 2);
}

#[test]
fn an_idealised_run_on_a_globe_keeps_its_places() {
    let grid = stacks(&open("wrf_globe"), "T2")[0].grid.clone();
    assert_eq!(
        (grid.projection, grid.wraps, grid.lon_lat([0, 0])),
        (Projection::LonLat, true, [-150.0, -72.0])
    );
}

/// The angle of `SINALPHA` and `COSALPHA`, as wrf-python's `uvmet` computes it.
#[test]
fn winds_turn_by_the_cone_factor_in_both_hemispheres() {
    for (name, cone, stand_lon) in
        [("wrf_lambert", -0.715_566_8, 170.0), ("wrf_polar", 1.0, -100.0), ("wrf_polar_south", -1.0, 30.0)]
    {
        let grid = stacks(&open(name), "U")[0].grid.clone();
        let (sin, cos) = (cone * (grid.lon_lat([0, 0])[0] - stand_lon)).to_radians().sin_cos();
        let found = [0, 1].map(|part| f64::from(Bearings::new(&grid).to_earth(part, [&[3.0], &[4.0]])[0]));
        let expected = [3.0 * cos + 4.0 * sin, 4.0 * cos - 3.0 * sin];
        assert!((found[0] - expected[0]).hypot(found[1] - expected[1]) < 1e-4, "{name}: {found:?}");
    }
}

#[test]
fn an_idealised_run_lies_on_a_plane_with_its_own_coriolis_parameter() {
    let field = fields([open("wrf_idealised")], "T").remove(1);
    assert_eq!(field.label.time, "0001-01-01T06:00".parse().ok());
    assert_eq!(field.label.grid.position([0, 4]), [-2.5e5, 1e6]);
    let Projection::Cartesian { coriolis, beta } = field.label.grid.projection else {
        panic!("it is on a map")
    };
    assert!((coriolis - 1e-4).abs() < 1e-10 && (beta - 2e-11).abs() < 1e-16, "{coriolis}, {beta}");
}

#[test]
fn interpolated_output_is_read_as_cf_unless_it_moves() {
    assert_right("wrf_interpolated", "t", 60);
    assert_skipped("unread_moving", "t", &["moves", "ncks -d Time,"]);
}

#[test]
fn what_cannot_be_placed_is_said() {
    assert!(fields([open("wrf_lambert")], "T2")[0].label.is_surface());
    assert_skipped("wrf_lambert", "TSLB", &["soil_layers_stag"]);
    assert_skipped("wrf_badly_cropped", "U", &["west_east_stag", "ncks"]);
    assert_right("wrf_badly_cropped", "V", ALL / 2);
    for (name, words) in [
        ("wrf_bent", "no map projection"),
        ("wrf_unplaced_cropped", "without XLAT"),
        ("wrf_unplaced_nest", "without XLAT"),
    ] {
        assert!(skybrick_ingest::open(&path(name)).err().unwrap().to_string().contains(words), "{name}");
    }
}
