//! Projections, and longitudes that wrap.

use skybrick_field::Projection;
use skybrick_ingest::Quantity;

use super::*;

/// 2 levels, 4 rows and 5 columns.
const ALL: usize = 40;

#[test]
fn grid_mappings() {
    for name in
        "lambert lambert_south km km_origin_m polar polar_south polar_scaled mercator mercator_scaled rotated rotated_turned".split(' ')
    {
        assert_right(&format!("grid_{name}"), "t", ALL);
    }
    for name in ["grid_equal_area", "grid_albers", "grid_transverse"] {
        assert_right(name, "t", ALL);
    }
}

#[test]
fn distances_alone_are_a_plane_off_the_earth_unless_a_map_is_meant() {
    let source = open("grid_cartesian");
    let grid = &stacks(&source, "t")[0].grid;
    assert_eq!(grid.projection, Projection::Cartesian { coriolis: 0.0, beta: 0.0 });
    assert_eq!(grid.position([1, 2]), [5e5, -3e5]);
    assert_inferred(&source, "the place", "idealised");
    assert_skipped("unread_unmapped", "t", &["without a grid mapping"]);
}

pub fn assert_inferred(source: &Source, name: &str, words: &str) {
    let is_said = source.inferred.iter().any(|own| own.name == name && own.reason.contains(words));
    assert!(is_said, "{name}: {:?}", source.inferred);
}

#[test]
fn patches_of_shifted_places_do_not_move_a_grid() {
    for name in "lambert polar mercator rotated corner twice strip".split(' ') {
        let name = format!("patched_{name}");
        assert_right(&name, "t", 2 * 16 * 13);
        assert_inferred(&open(&name), "the grid", "lon and lat lie beside it in patches");
    }
    assert_inferred(&open("patched_rotated"), "the projection", "rotated_pole");
    assert_skipped("unread_humped", "t", &["curvilinear"]);
}

#[test]
fn the_earth_may_be_told_in_any_way() {
    for name in ["wkt1", "wkt2", "proj", "named"] {
        assert_right(&format!("grid_{name}"), "t", ALL);
    }
}

#[test]
fn of_several_mappings_that_of_the_axes_counts() {
    assert_right("grid_long_form", "t", ALL);
}

#[test]
fn a_grid_that_would_be_misplaced_is_skipped() {
    assert_skipped("unread_ellipsoid", "t", &["lambert_conformal_conic", "incomplete"]);
    assert_skipped("unread_far_equidistant", "t", &["azimuthal_equidistant", "not read"]);
    assert_skipped("unread_meridian", "t", &["2.33722917° east of Greenwich"]);
}

#[test]
fn projections_are_recovered_from_longitudes_and_latitudes() {
    for name in
        "lambert lambert_south polar around_pole hemisphere mercator rotated transposed wrong_mapping radians"
            .split(' ')
    {
        assert_right(&format!("mesh_{name}"), "t", ALL);
    }
}

#[test]
fn a_recovered_polar_grid_has_the_models_axes_for_its_winds() {
    for name in ["mesh_polar", "mesh_polar_flipped", "mesh_polar_transposed", "mesh_small_polar"] {
        assert_right(name, "t", ALL);
        let projection = stacks(&open(name), "t")[0].grid.projection;
        let Projection::PolarStereographic { central_lon, .. } = projection else { panic!("{projection:?}") };
        assert!((central_lon + 45.0).abs() < 1e-3, "{name}: {central_lon}");
    }
}

#[test]
fn global_gaussian_grids_have_no_seam_and_no_shift() {
    let grid = stacks(&open("global_0_360"), "t")[0].grid.clone();
    assert!(grid.wraps);
    for name in ["global_0_360", "global_repeated", "global_180"] {
        assert_right(name, "t", 2 * 3 * 6 * 6);
        assert_eq!(stacks(&open(name), "t")[0].grid, grid);
    }
}

#[test]
fn winds_keep_their_orientation() {
    let source = open("winds");
    for (variable, quantity) in
        [("true", Quantity::EastwardWind), ("along", Quantity::GridXWind), ("cfgrib", Quantity::GridXWind)]
    {
        assert!(stacks(&source, variable)[0].variable.measures(quantity), "{variable}");
    }
    assert_eq!(stacks(&source, "java")[0].variable.quantity, None);
}

#[test]
fn other_grids_are_skipped_with_a_remedy() {
    assert_skipped("unread_mapping", "t", &["sinusoidal", "not read"]);
    assert_skipped("unread_curvilinear", "t", &["curvilinear", "cdo remapbil"]);
}
