//! Shade falls where something stands in the light's way, and changes no hue.

use serde_json::{Value, json};
use skybrick_viewer::Settings;

use crate::{
    fields::{pressure_levels, regional},
    pictures::view,
    support::{Field, Files, Formula, scene},
};

const COLOR: [f64; 3] = [240.0, 160.0, 40.0];

/// The middle pixel, looking straight down on a place of a deck that has a round shaft at 180° and 35° N.
fn seen_at(layer: &Value, lit: Option<bool>, lon: f64) -> [f64; 3] {
    let values: Formula = |lon, lat, hpa| {
        let is_in_shaft = skybrick_field::wrap_degrees(lon - 180.0).hypot(lat - 35.0) < 2.2;
        if hpa >= if is_in_shaft { 850.0 } else { 300.0 } { 60.0 } else { 0.0 }
    };
    let field = Field { grid: regional(81, 61), levels: pressure_levels(), surface: None, values };
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer([33.0; 2], Settings::default());
    let mut layer = layer.clone();
    layer["lit"] = json!(lit);
    viewer.show(scene(view([lon, 35.0, 500.0, 3000.0, 0.0, 89.0], &[layer]))).unwrap();
    let pixel = viewer.layers_image().unwrap().pixels[33 * 33 / 2];
    assert!(pixel[3] > 250);
    [0, 1, 2].map(|n| f64::from(pixel[n]))
}

/// As a share of `full`, whose hue it must have.
fn brightness(color: [f64; 3], full: [f64; 3]) -> f64 {
    let share = color[0] / full[0];
    assert!((1..3).all(|n| (color[n] - share * full[n]).abs() < 2.0), "{color:?} is no shade of {full:?}");
    share
}

#[test]
fn a_volume_has_its_legends_colour_on_top_and_is_darker_down_an_eye() {
    let palette = json!([[0, "#f0a028"], [100, "#f0a028"]]);
    let layer =
        json!({ "type": "volume", "variable": "jet", "palette": palette, "opacity": [[20, 0], [30, 0.99]] });
    let [top, eye] = [190.0, 180.0].map(|lon| brightness(seen_at(&layer, None, lon), COLOR));
    assert!(top > 0.95 && (0.4..0.75).contains(&eye), "{top} and {eye}");
    assert!(brightness(seen_at(&layer, Some(false), 180.0), COLOR) > 0.99);
}

#[test]
fn a_surface_is_darker_only_where_it_sees_less_sky() {
    let layer = json!({ "type": "isosurface", "variable": "jet", "value": 30, "color": "#f0a028" });
    let occluded = |lon| brightness(seen_at(&layer, None, lon), seen_at(&layer, Some(false), lon));
    assert!(occluded(190.0) > 0.98);
    assert!((0.55..0.93).contains(&occluded(180.0)), "{}", occluded(180.0));
}
