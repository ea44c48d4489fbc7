//! The projections against PROJ. Each line of projections.txt has a case, an Earth, a place and its x and y.

use skybrick_field::{Earth, Projection, wrap_degrees};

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
        _ => panic!("no case {case}"),
    }
}

fn assert_near(found: [f64; 2], expected: [f64; 2], tolerance: f64, what: &str) {
    assert!((found[0] - expected[0]).hypot(found[1] - expected[1]) < tolerance, "{what}: {found:?}");
}

#[test]
fn forward_and_inverse_agree_with_proj() {
    let lines: Vec<&str> = include_str!("projections.txt").lines().collect();
    assert_eq!(lines.len(), 94);
    for line in lines {
        let words: Vec<&str> = line.split(' ').collect();
        let (projection, earth) = (projection(words[0]), if words[1] == "sphere" { SPHERE } else { WGS84 });
        let [lon, lat, x, y] = [2, 3, 4, 5].map(|word| words[word].parse().unwrap());
        let tolerance = if projection.is_in_degrees() { 1e-8 } else { 1e-3 };
        assert_near(projection.forward(earth, [lon, lat]), [x, y], tolerance, line);
        assert_near(projection.forward(earth, [lon + 360.0, lat]), [x, y], tolerance, line);
        assert_near(projection.inverse(earth, [x, y]), [lon, lat], 1e-8, line);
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
