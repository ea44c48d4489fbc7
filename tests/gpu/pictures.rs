//! The product's picture against brute force: the exact sampler, a tiny step, no skipping.

use serde_json::{Value, json};
use skybrick_bench::{PictureError, brute_force};
use skybrick_viewer::{Device, Offscreen, Settings};

use crate::{
    fields::{
        global, hybrid_levels, jet, lambert, on_each_level_type, pressure_levels, reduced, regional,
        without_holes,
    },
    support::{Field, Files, scene},
};

pub const SIZE: [f64; 2] = [112.0, 80.0];

/// In a picture this small, one pixel on an outline that goes the other way adds 0.05 to the mean.
pub fn assert_alike(viewer: &mut Offscreen, wanted: Value, case: &str) {
    viewer.show(scene(wanted)).unwrap();
    let fast = viewer.layers_image().unwrap();
    viewer.viewer.set_tracer(Some(brute_force()));
    viewer.redraw();
    let reference = viewer.layers_image().unwrap();
    viewer.viewer.set_tracer(None);
    let error = PictureError::between(&fast, &reference);
    println!("{case}: {error:.2?}");
    assert!(error.covered > 0.1 && error.mean < 1.0 && error.percentile_99 < 12.0, "{case}: {error:?}");
}

pub fn surface(value: f64, color: &str, opacity: f64) -> Value {
    json!({ "type": "isosurface", "variable": "jet", "value": value, "color": color, "opacity": opacity })
}

pub fn volume(palette: &str, opacity: Value) -> Value {
    json!({ "type": "volume", "variable": "jet", "palette": palette, "opacity": opacity })
}

pub fn view([lon, lat, level, distance_km, heading, pitch]: [f64; 6], layers: &[Value]) -> Value {
    let camera = json!({ "lon": lon, "lat": lat, "level": level, "distance_km": distance_km, "heading": heading, "pitch": pitch });
    json!({ "camera": camera, "vertical": { "range": [1050, 100], "exaggeration": 70 }, "layers": layers })
}

fn compare_layers(files: &Files, camera: [f64; 6], case: &str) {
    let mut viewer = files.viewer(SIZE, Settings { full_resolution: true, ..Settings::default() });
    assert_alike(&mut viewer, view(camera, &[surface(42.0, "#e69632", 1.0)]), &format!("{case}, isosurface"));
    assert_alike(
        &mut viewer,
        view(camera, &[volume("viridis", json!([[25, 0], [65, 0.3]]))]),
        &format!("{case}, volume"),
    );
}

fn compare_level_types(grid: &skybrick_field::Grid, camera: [f64; 6]) {
    for (name, field) in on_each_level_type(grid, jet) {
        compare_layers(&Files::dataset(&[("jet", &[field])]), camera, name);
    }
}

#[test]
fn from_afar() {
    compare_level_types(&regional(41, 31), [180.0, 35.0, 400.0, 6500.0, 20.0, 40.0]);
}

#[test]
fn at_the_seam() {
    compare_level_types(&global(144), [180.0, 35.0, 400.0, 5000.0, 15.0, 45.0]);
}

#[test]
fn at_the_ground() {
    compare_level_types(&regional(41, 31), [183.0, 31.0, 750.0, 1500.0, 30.0, 12.0]);
}

#[test]
fn beside_missing_data() {
    compare_level_types(&regional(41, 31), [171.0, 35.0, 400.0, 2400.0, 70.0, 25.0]);
}

#[test]
fn from_inside_a_cell_or_two() {
    compare_level_types(&regional(41, 31), [184.0, 30.0, 600.0, 250.0, 10.0, 30.0]);
}

#[test]
fn on_grids_that_the_lattice_does_not_follow() {
    let camera = [180.0, 35.0, 400.0, 6000.0, 20.0, 40.0];
    let [_, (_, field), _] = on_each_level_type(&reduced(), jet);
    compare_layers(&Files::dataset(&[("jet", &[field])]), camera, "reduced");
    let ([_, (_, field), _], plane) =
        (on_each_level_type(&lambert(), jet), without_holes(regional(41, 31), jet));
    compare_layers(&Files::dataset(&[("plane", &[plane]), ("jet", &[field])]), camera, "foreign");
}

/// Only a software GPU takes the offer; a real one keeps its half floats.
#[test]
fn with_display_volumes_of_32_bit_floats() {
    let device = Device::open().unwrap();
    let [_, (_, field), _] = on_each_level_type(&regional(41, 31), jet);
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer_on(&device, SIZE, Settings::default());
    let layers = [surface(55.0, "#e69632", 1.0), volume("viridis", json!([[25, 0], [65, 0.1]]))];
    assert_alike(&mut viewer, view([183.0, 31.0, 750.0, 1500.0, 30.0, 12.0], &layers), "floats");
}

/// Half floats that are cut off instead of rounded take a level or more from this haze.
#[test]
fn a_faint_volume_is_not_fainter_than_it_should_be() {
    let field =
        without_holes(
            regional(41, 31),
            |lon, lat, _| if lat < 21.0 { 0.0 } else { 99.0 + (lon * 7.3 + lat * 3.1).sin() },
        );
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
    let layers = [volume("viridis", json!([[97, 0], [101, 0.1]]))];
    viewer.show(scene(view([180.0, 35.0, 400.0, 3000.0, 0.0, 80.0], &layers))).unwrap();
    let [quick, exact] = [None, Some(brute_force())].map(|tracer| {
        viewer.viewer.set_tracer(tracer);
        viewer.redraw();
        let pixels = viewer.layers_image().unwrap().pixels;
        pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>() / pixels.len() as f64
    });
    assert!(exact > 100.0 && (quick - exact).abs() < 0.15, "{quick} against {exact}");
}

#[test]
fn with_every_kind_of_layer_at_once() {
    let [_, (_, field), _] = on_each_level_type(&regional(41, 31), jet);
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
    let layers = [
        surface(25.0, "#3c8cdc", 0.3),
        volume("greens", json!([[10, 0], [20, 0.08], [30, 0]])),
        json!({ "type": "slice", "variable": "jet", "axis": "lon", "at": -170 }),
        surface(58.0, "#e69632", 1.0),
        volume("reds", json!([[22, 0], [60, 0.15]])),
        surface(45.0, "#a050c8", 0.5),
    ];
    assert_alike(&mut viewer, view([180.0, 35.0, 400.0, 6000.0, 50.0, 30.0], &layers), "six layers");
}

/// They share one walk, which must skip only where all are clear, and find each one's values.
#[test]
fn with_volumes_of_several_fields_on_one_grid() {
    let [(_, wind), ..] = on_each_level_type(&regional(41, 31), jet);
    let rain = Field { values: |lon, lat, hpa| jet(lon + 9.0, lat + 6.0, 0.7 * hpa), ..wind.clone() };
    let mut viewer = Files::dataset(&[("jet", &[wind]), ("rain", &[rain])]).viewer(SIZE, Settings::default());
    let rain =
        |opacity| json!({ "type": "volume", "variable": "rain", "palette": "blues", "opacity": opacity });
    let (wind, never) =
        (volume("reds", json!([[40, 0], [65, 0.4]])), volume("greens", json!([[80, 0], [90, 1]])));
    for (case, layers) in [
        ("smooth", vec![wind.clone(), rain(json!([[30, 0], [65, 0.3]]))]),
        (
            "thin",
            vec![never, wind, rain(json!([[37, 0], [40, 0.3], [43, 0]])), surface(60.0, "#e69632", 1.0)],
        ),
    ] {
        assert_alike(&mut viewer, view([180.0, 35.0, 400.0, 6000.0, 50.0, 30.0], &layers), case);
    }
}

/// Their display volume is a copy of the levels, which are far from even.
#[test]
fn on_pressure_levels_without_a_ground() {
    let field = Field { grid: regional(41, 31), levels: pressure_levels(), surface: None, values: jet };
    let files = Files::dataset(&[("jet", &[field])]);
    compare_layers(&files, [171.0, 35.0, 400.0, 2400.0, 70.0, 25.0], "beside a hole");
    compare_layers(&files, [184.0, 30.0, 600.0, 400.0, 10.0, 30.0], "near");
}

/// The lowest levels are far closer together than the display volume's slices.
#[test]
fn a_layer_thinner_than_a_voxel_is_not_lost() {
    let values = |_, _, hpa: f64| if (1011.0..1015.5).contains(&hpa) { 60.0 } else { 10.0 };
    let field =
        Field { grid: regional(21, 16), levels: hybrid_levels(120), surface: Some(|_, _| 1020.0), values };
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
    viewer
        .show(scene(view([180.0, 35.0, 1000.0, 3000.0, 0.0, 70.0], &[surface(50.0, "#e69632", 1.0)])))
        .unwrap();
    let drawn = viewer.layers_image().unwrap().pixels;
    assert_eq!(drawn.iter().filter(|pixel| pixel[3] == 255).count(), drawn.len());
}

/// The ground is lower in one corner, so the rest of it lies between two of the display volume's slices.
#[test]
fn a_surface_just_above_the_ground_is_not_lost() {
    let values = |_, _, hpa: f64| if hpa > 944.0 { 60.0 } else { 10.0 };
    let surface_hpa = |_, lat: f64| if lat < 21.0 { 1020.0 } else { 950.0 };
    let field =
        Field { grid: regional(21, 16), levels: hybrid_levels(120), surface: Some(surface_hpa), values };
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
    viewer
        .show(scene(view([180.0, 35.0, 950.0, 3000.0, 0.0, 70.0], &[surface(50.0, "#e69632", 1.0)])))
        .unwrap();
    assert!(viewer.layers_image().unwrap().pixels.iter().all(|pixel| pixel[3] == 255));
}
