//! Moving frames against the exact frame of the same view.

use serde_json::{Value, json};
use skybrick_bench::PictureError;
use skybrick_viewer::{Command, Image, Offscreen, Quality, Settings};

use crate::{
    fields::{jet, on_each_level_type, pressure_levels, regional},
    pictures::{surface, view, volume},
    support::{Field, Files, scene},
};

/// No multiple of the spacing of any level's rays.
const SIZE: [f64; 2] = [483.0, 301.0];

/// The layers at rest, and in motion.
fn both_frames(viewer: &mut Offscreen, wanted: Value) -> [Image; 2] {
    viewer.show(scene(wanted)).unwrap();
    let at_rest = viewer.layers_image().unwrap();
    viewer.viewer.send(Command::SetQuality(Quality::Dragged(1.0)));
    viewer.redraw();
    viewer.viewer.send(Command::SetQuality(Quality::Exact));
    [at_rest, viewer.layers_image().unwrap()]
}

#[test]
fn a_moving_frame_is_near_the_exact_one_with_a_fraction_of_its_rays() {
    let [_, (_, field), _] = on_each_level_type(&regional(41, 31), jet);
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
    let cloud = volume("viridis", json!([[25, 0], [65, 0.3]]));
    let wall = json!({ "type": "slice", "variable": "jet", "axis": "lon", "at": -172 });
    let contours = json!({ "type": "contours", "variable": "jet", "at": 450, "interval": 20 });
    for layers in [vec![surface(42.0, "#e69632", 1.0)], vec![cloud.clone()], vec![cloud, wall, contours]] {
        let [at_rest, moving] =
            both_frames(&mut viewer, view([180.0, 35.0, 400.0, 3500.0, 20.0, 40.0], &layers));
        let error = PictureError::between(&moving, &at_rest);
        let rays = f64::from(viewer.moving_rays().unwrap()) / (error.covered * SIZE[0] * SIZE[1]);
        assert!(
            error.covered > 0.3 && error.mean < 1.5 && error.percentile_99 < 8.0,
            "{layers:?}: {error:?}"
        );
        assert!(rays < 0.5, "{layers:?}: {rays} rays a pixel");
    }
}

/// It is narrower than the spacing of the first rays, and the camera turns it through every place between them.
#[test]
fn a_core_one_cell_wide_never_vanishes_or_flickers() {
    let values = |lon: f64, lat: f64, hpa: f64| {
        let is_core = (lon - 172.0).abs() < 0.01 && (lat - 38.0).abs() < 0.01 && hpa == 500.0;
        if is_core { 100.0 } else { 10.0 + (lon - 160.0).rem_euclid(360.0) / 4.0 }
    };
    let field = Field { grid: regional(121, 91), levels: pressure_levels(), surface: None, values };
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
    let in_haze = json!([[0, 0.01], [30, 0.01], [60, 1]]);
    let palette = json!([[30, "#0000ff"], [40, "#ff0000"]]);
    let volumes = [json!([[30, 0], [60, 1]]), in_haze].map(
        |opacity| json!({ "type": "volume", "variable": "jet", "palette": palette, "opacity": opacity }),
    );
    for layer in volumes.into_iter().chain([surface(50.0, "#ff0000", 1.0)]) {
        for step in 0..24 {
            let camera = [180.0, 35.0, 400.0, 7000.0, 0.7 * f64::from(step), 50.0];
            let frames = both_frames(&mut viewer, view(camera, std::slice::from_ref(&layer)));
            let red =
                |image: &Image| image.pixels.iter().map(|pixel| f64::from(pixel[0]) / 255.0).sum::<f64>();
            let [at_rest, moving] = frames.each_ref().map(red);
            assert!((0.5..40.0).contains(&at_rest), "{layer} covers {at_rest} pixels");
            assert!(
                (moving / at_rest - 1.0).abs() < 0.15,
                "{layer}, step {step}: {moving} of {at_rest} pixels"
            );
        }
    }
}
