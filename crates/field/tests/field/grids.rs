//! Which columns surround a place, and grids thinned for coarse levels.

use skybrick_field::{Axis, Column, Earth, Grid, Projection};

fn regular(start: f64, step: f64, count: usize) -> Axis {
    Axis::Regular { start, step, count }
}

fn lon_lat(x: Axis, y: Axis) -> Grid {
    Grid::new(Projection::LonLat, Earth::sphere(6_371_000.0), x, y)
}

/// Rows of 4, 8 and 5 points at 30°S, the equator and 30°N.
fn reduced() -> Grid {
    Grid { row_lengths: Some(vec![4, 8, 5]), ..lon_lat(regular(0.0, 45.0, 8), regular(-30.0, 30.0, 3)) }
}

fn assert_weights(grid: &Grid, place: [f64; 2], expected: &[(Column, f64)]) {
    let found: Vec<_> =
        grid.stencil(place).unwrap().into_iter().filter(|(_, weight)| *weight != 0.0).collect();
    let agree = |(a, b): (&(Column, f64), &(Column, f64))| a.0 == b.0 && (a.1 - b.1).abs() < 1e-9;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(agree), "{place:?}: {found:?}");
}

#[test]
fn weights_are_bilinear() {
    let grid = lon_lat(regular(10.0, 2.0, 4), regular(50.0, 1.0, 3));
    assert_weights(&grid, [12.5, 51.4], &[([1, 1], 0.45), ([2, 1], 0.15), ([1, 2], 0.3), ([2, 2], 0.1)]);
}

#[test]
fn the_edge_is_inside_and_beyond_it_is_not() {
    let grid = lon_lat(regular(0.1, 0.1, 3), regular(0.1, 0.1, 3));
    assert_weights(&grid, [0.1, 0.1], &[([0, 0], 1.0)]);
    assert_weights(&grid, [0.3, 0.3], &[([2, 2], 1.0)]);
    for place in [[0.301, 0.2], [0.099, 0.2], [0.2, 0.301], [0.2, 0.099], [f64::NAN, 0.2], [180.2, 0.2]] {
        assert_eq!(grid.stencil(place), None, "{place:?}");
    }
}

#[test]
fn a_global_grid_has_no_seam() {
    let grid = lon_lat(regular(0.0, 90.0, 4), regular(0.0, 10.0, 2));
    for lon in [337.5, -22.5, 697.5] {
        assert_weights(&grid, [lon, 0.0], &[([3, 0], 0.25), ([0, 0], 0.75)]);
    }
    assert_weights(&grid, [-1e-12, 0.0], &[([0, 0], 1.0)]);
}

#[test]
fn a_rounded_increment_still_closes_the_circle() {
    let grid = lon_lat(regular(0.0, 0.703, 512), regular(0.0, 1.0, 2));
    assert_eq!((grid.wraps, grid.x.mean_step()), (true, 0.703_125));
    assert!(!lon_lat(regular(0.0, 1.0, 359), regular(0.0, 1.0, 2)).wraps);
}

#[test]
fn a_region_may_cross_either_meridian() {
    let rows = || regular(0.0, 1.0, 2);
    assert_weights(&lon_lat(regular(170.0, 10.0, 3), rows()), [-175.0, 0.0], &[([1, 0], 0.5), ([2, 0], 0.5)]);
    assert_weights(&lon_lat(regular(-10.0, 10.0, 3), rows()), [355.0, 0.0], &[([0, 0], 0.5), ([1, 0], 0.5)]);
}

#[test]
fn uneven_rows_are_linear_in_latitude() {
    assert_eq!(Axis::through(vec![1.0, 2.0001, 3.0]), regular(1.0, 1.0, 3));
    let grid = lon_lat(regular(0.0, 1.0, 2), Axis::through(vec![0.0, 1.0, 5.0]));
    assert_weights(&grid, [0.0, 2.0], &[([0, 1], 0.75), ([0, 2], 0.25)]);
    assert_eq!(grid.stencil([0.0, 5.1]), None);
}

#[test]
fn each_row_of_a_reduced_grid_has_its_own_spacing() {
    assert_weights(
        &reduced(),
        [324.0, 15.0],
        &[([7, 1], 0.4), ([0, 1], 0.1), ([4, 2], 0.25), ([0, 2], 0.25)],
    );
    assert_eq!(reduced().lon_lat([1, 2]), [72.0, 30.0]);
}

#[test]
fn a_projected_column_is_found_at_its_own_place() {
    let projection = Projection::Lambert { central_lon: 175.0, origin_lat: -40.0, parallels: [-30.0, -60.0] };
    let grid =
        Grid::new(projection, Earth::sphere(6_370_000.0), regular(-1e6, 5e5, 5), regular(-5e5, 5e5, 3));
    for column in [[0, 0], [4, 0], [3, 1], [4, 2]] {
        assert_weights(&grid, grid.lon_lat(column), &[(column, 1.0)]);
    }
}

#[test]
fn thinned_columns_stay_where_they_were() {
    let grid = lon_lat(regular(0.0, 72.0, 5), Axis::through(vec![0.0, 1.0, 3.0, 6.0, 10.0]));
    let thin = grid.thinned(2);
    assert_eq!((thin.shape(), thin.check()), ([3, 3], Ok(())));
    for column in [[0, 0], [1, 2], [2, 1]] {
        assert_eq!(thin.lon_lat(column), grid.lon_lat(grid.thinned_from(2, column).unwrap()));
    }
    // The cell over the seam is half as wide as the others.
    assert_weights(&thin, [324.0, 0.0], &[([2, 0], 0.5), ([0, 0], 0.5)]);
}

#[test]
fn thinned_reduced_rows_take_the_nearest_column() {
    let thin = reduced().thinned(2);
    assert_eq!((thin.row_lengths.as_deref(), thin.check()), (Some(&[2, 3][..]), Ok(())));
    // 0°, 120° and 240° are nearest to 0°, 144° and 216°.
    let sources = [0, 1, 2, 3].map(|i| reduced().thinned_from(2, [i, 1]));
    assert_eq!(sources, [Some([0, 2]), Some([2, 2]), Some([3, 2]), None]);
}

#[test]
fn impossible_grids_are_refused() {
    let sound = lon_lat(regular(0.0, 1.0, 3), regular(0.0, 1.0, 3));
    let flat_cone = Projection::Lambert { central_lon: 0.0, origin_lat: 0.0, parallels: [0.0; 2] };
    assert_eq!(sound.check(), Ok(()));
    for grid in [
        Grid { x: regular(0.0, -1.0, 3), ..sound.clone() },
        Grid { y: Axis::Listed(vec![0.0, 2.0, 1.0]), ..sound.clone() },
        Grid { x: regular(0.0, 1e-3, Grid::MAX_SIDE + 1), ..sound.clone() },
        Grid { x: regular(0.0, 180.0, 3), wraps: true, ..sound.clone() },
        Grid { projection: flat_cone, ..sound.clone() },
        Grid { earth: Earth::sphere(0.0), ..sound },
        Grid { row_lengths: Some(vec![4, 9, 5]), ..reduced() },
    ] {
        assert!(grid.check().is_err(), "{grid:?}");
    }
}
