//! Surfaces are closed where the domain's sides cut through what they enclose.

use skybrick_viewer::{Pick, Settings};

use crate::{
    fields::{pressure_levels, regional},
    pictures::{SIZE, surface, view},
    support::{Field, Files, Formula, scene},
};

/// A tube from west to east whose core is 60, at 35° N and 500 hPa.
const TUBE: Formula =
    |_, lat, hpa| 60.0 * (-((lat - 35.0) / 8.0).powi(2) - (hpa / 500.0).ln().powi(2) / 0.3).exp();

/// The middle pixel's opacity and pick, looking east at that place on the western side.
fn from_the_west(values: Formula, value: f64, opacity: f64) -> (u8, Option<Pick>) {
    let field = Field { grid: regional(161, 121), levels: pressure_levels(), surface: None, values };
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
    let layers = [surface(value, "#e69632", opacity)];
    viewer.show(scene(view([160.0, 35.0, 500.0, 2500.0, 90.0, 1.0], &layers))).unwrap();
    let middle = SIZE.map(|side| side / 2.0);
    let pixel = viewer.layers_image().unwrap().pixels[(middle[1] * SIZE[0] + middle[0]) as usize];
    (pixel[3], viewer.pick(middle))
}

#[test]
fn a_cap_hides_the_inside_and_is_picked_with_the_fields_own_value() {
    for (values, sign) in [(TUBE, 1.0), (|lon, lat, hpa| -TUBE(lon, lat, hpa), -1.0)] {
        let (opacity, pick) = from_the_west(values, 20.0 * sign, 1.0);
        let pick = pick.unwrap();
        assert_eq!(opacity, 255);
        assert!((pick.place.lon - 160.0).abs() < 0.01 && (pick.value - 60.0 * sign).abs() < 0.2, "{pick:?}");
    }
}

#[test]
fn shells_and_sheets_stay_open() {
    assert_eq!(from_the_west(TUBE, 20.0, 0.4), (0, None));
    // All of the lower levels are above this value.
    assert_eq!(from_the_west(|_, _, hpa| hpa, 200.0, 1.0), (0, None));
}
