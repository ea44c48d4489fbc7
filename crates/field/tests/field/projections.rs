//! The projections against PROJ. Each line of projections.txt has a case, an Earth, a place and its x and y.

use skybrick_field::{Axis, Bearings, Earth, Grid, Layer, Metric, Projection, wrap_degrees};

const SPHERE: Earth = Earth::sphere(6_371_229.0);
const WGS84: Earth = Earth { radius_m: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };

fn projection(case: &str) -> Projection {
    let lambert =
        |central_lon, origin_lat, parallels| Projection::Lambert { central_lon, origin_lat, parallels };
    let polar = |central_lon, true_lat| Projection::PolarStereographic { central_lon, true_lat };
    let rotated = |pole_lon, pole_lat, north_pole_grid_lon| Projection::RotatedPole {
        pole_lon,
        pole_lat,
        north_pole_grid_lon,
    };
    match case {
        "lambert_tangent" => lambert(262.5, 38.5, [38.5, 38.5]),
        "lambert_secant" => lambert(-96.0, 23.0, [33.0, 45.0]),
        "lambert_south" => lambert(173.0, -41.0, [-30.0, -60.0]),
        "polar_north" => polar(-105.0, 60.0),
        "polar_true_at_pole" => polar(0.0, 90.0),
        "polar_south" => polar(100.0, -71.0),
        "mercator" => Projection::Mercator { central_lon: 160.0, true_lat: -20.0 },
        "equidistant" => Projection::AzimuthalEquidistant { lon: -97.5, lat: 38.4 },
        "rotated" => rotated(-170.0, 40.0, 0.0),
        "rotated_turned" => rotated(140.0, 22.0, 30.0),
        "rotated_south" => rotated(20.0, -35.0, 180.0),
        "equal_area" => Projection::AzimuthalEqualArea { lon: -2.5, lat: 54.9 },
        "equal_area_south" => Projection::AzimuthalEqualArea { lon: 20.0, lat: -90.0 },
        "equal_area_equator" => Projection::AzimuthalEqualArea { lon: -150.0, lat: 0.0 },
        "albers" => Projection::Albers { central_lon: -96.0, origin_lat: 23.0, parallels: [29.5, 45.5] },
        "albers_south" => Projection::Albers { central_lon: 132.0, origin_lat: 0.0, parallels: [-27.0; 2] },
        "transverse" => Projection::TransverseMercator { central_lon: -2.0, origin_lat: 49.0 },
        _ => panic!("no case {case}"),
    }
}

fn assert_near(found: [f64; 2], expected: [f64; 2], tolerance: f64, what: &str) {
    assert!((found[0] - expected[0]).hypot(found[1] - expected[1]) < tolerance, "{what}: {found:?}");
}

#[test]
fn forward_and_inverse_agree_with_proj() {
    let lines: Vec<&str> = include_str!("projections.txt").lines().collect();
    assert_eq!(lines.len(), 148);
    for line in lines {
        let words: Vec<&str> = line.split(' ').collect();
        let (projection, earth) = (projection(words[0]), if words[1] == "sphere" { SPHERE } else { WGS84 });
        let [lon, lat, x, y] = [2, 3, 4, 5].map(|word| words[word].parse().unwrap());
        let tolerance = if projection.is_in_degrees() { 1e-8 } else { 1e-3 };
        assert_near(projection.forward(earth, [lon, lat]), [x, y], tolerance, line);
        assert_near(projection.forward(earth, [lon + 360.0, lat]), [x, y], tolerance, line);
        let found = projection.inverse(earth, [x, y]);
        assert_near(found, [if lat == 90.0 { found[0] } else { lon }, lat], 1e-8, line);
    }
}

/// Three by three points, 2 km apart.
fn around(projection: Projection, earth: Earth, place: [f64; 2]) -> Grid {
    let [x, y] =
        projection.forward(earth, place).map(|m| Axis::Regular { start: m - 2e3, step: 2e3, count: 3 });
    Grid::new(projection, earth, x, y)
}

/// The relative vorticity at the middle of [`around`], of a wind that a formula gives to the east and north.
fn vorticity(grid: &Grid, wind: impl Fn([f64; 2]) -> [f64; 2]) -> f64 {
    let at =
        |part: usize| (0..9).map(|n| wind(grid.lon_lat([n % 3, n / 3]))[part] as f32).collect::<Vec<_>>();
    let [u, v] = [0, 1].map(|part| Bearings::new(grid).to_grid(part, [&at(0), &at(1)]));
    Metric::new(grid).vorticity(&u, &v)[4].into()
}

/// Each line of factors.txt has a case, a place, and there PROJ's convergence and its scales along the
/// meridian and the parallel.
#[test]
fn winds_turn_and_distances_scale_as_proj_says() {
    let lines: Vec<&str> = include_str!("factors.txt").lines().collect();
    assert_eq!(lines.len(), 8);
    for line in lines {
        let words: Vec<&str> = line.split(' ').collect();
        let [lon, lat, convergence, meridian, parallel] =
            [1, 2, 3, 4, 5].map(|word| words[word].parse::<f64>().unwrap());
        let grid = around(projection(words[0]), WGS84, [lon, lat]);
        let along_y =
            [0, 1].map(|part| f64::from(Bearings::new(&grid).to_earth(part, [&[0.0; 9], &[1.0; 9]])[4]));
        assert_near(along_y, convergence.to_radians().sin_cos().into(), 1e-6, line);

        // A calm place, beside which the wind grows by 1 m/s for each km on the plane.
        let km = |to: [f64; 2], sign: f64| {
            let [a, b] = [to, [lon, lat]].map(|place| grid.projection.forward(WGS84, place));
            (a[0] - b[0]).hypot(a[1] - b[1]).copysign(sign) / 1e3
        };
        let northward = vorticity(&grid, |[east, _]| [0.0, km([east, lat], east - lon)]);
        let eastward = vorticity(&grid, |[_, north]| [km([lon, north], north - lat), 0.0]);
        assert_near([1e3 * northward, -1e3 * eastward], [parallel, meridian], 1e-4, line);
    }
}

/// Air that turns with the globe at `u cos φ` has the vorticity `2 u sin φ / a`.
#[test]
fn solid_rotation_has_its_vorticity_where_the_axes_are_not_square() {
    for (case, place) in [
        ("equal_area", [-60.0, 30.0]),
        ("equal_area_south", [65.0, -20.0]),
        ("equal_area_south", [65.0, -89.99]),
        ("albers", [-130.0, 65.0]),
        ("equidistant", [-50.0, 55.0]),
    ] {
        let found = vorticity(&around(projection(case), SPHERE, place), |[_, lat]| {
            [40.0 * lat.to_radians().cos(), 0.0]
        });
        let expected = 80.0 * place[1].to_radians().sin() / SPHERE.radius_m;
        assert!((found / expected - 1.0).abs() < 3e-3, "{case}: {found} and not {expected}");
    }
}

/// At rest, potential vorticity is `-g f ∂θ/∂p`.
#[test]
fn a_cartesian_plane_turns_only_as_it_is_told() {
    let levels = |values: [f32; 3]| values.map(|value| [value; 9]);
    let (calm, theta, pressure) = (levels([0.0; 3]), levels([300.0, 310.0, 320.0]), levels([9e4, 8e4, 7e4]));
    let layers = [&calm, &calm, &theta, &pressure]
        .map(|all| Layer { own: &all[1], around: [&all[0], &all[1], &all[2]] });
    for (coriolis, beta) in [(0.0, 0.0), (1e-4, 0.0), (1e-4, 2e-11)] {
        let grid = around(Projection::Cartesian { coriolis, beta }, SPHERE, [3.0, 9.0]);
        let found = f64::from(Metric::new(&grid).potential_vorticity(layers)[4]);
        assert!((found - 9806.65 * (coriolis + beta * grid.y.at(1))).abs() < 1e-5, "{found}");
    }
}

#[test]
fn the_pole_is_the_origin_of_a_polar_plane() {
    for (case, pole) in [("polar_north", 90.0), ("polar_south", -90.0)] {
        for earth in [SPHERE, WGS84] {
            assert_near(projection(case).forward(earth, [12.0, pole]), [0.0; 2], 1e-6, case);
            assert_eq!(projection(case).inverse(earth, [0.0; 2])[1], pole);
        }
    }
}

#[test]
fn cylinders_repeat_along_x() {
    let period = projection("mercator").x_period(SPHERE).unwrap();
    assert!((period - std::f64::consts::TAU * 6_371_229.0 * 20f64.to_radians().cos()).abs() < 1e-6);
    assert_eq!(projection("rotated").x_period(SPHERE), Some(360.0));
    assert_eq!(projection("lambert_south").x_period(SPHERE), None);
}

#[test]
fn degrees_wrap_to_a_half_open_range() {
    assert_eq!([180.0, -180.0, 359.0, -190.0, 720.5].map(wrap_degrees), [-180.0, -180.0, -1.0, 170.0, 0.5]);
}
