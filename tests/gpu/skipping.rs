//! Skipping empty space never changes a picture, for seeded thresholds and cameras.

use serde_json::json;
use skybrick_bench::{PictureError, without_skipping};
use skybrick_viewer::{Image, Settings};

use crate::{
    fields::{global, on_each_level_type},
    pictures::{SIZE, surface, view, volume},
    support::{Files, scene},
};

/// Waves from 0 to 100 with small cores, so that most cells are empty and some stand alone.
fn cores(lon: f64, lat: f64, hpa: f64) -> f64 {
    let [lon, lat, upward] = [lon.to_radians(), lat.to_radians(), hpa.ln()];
    let wave =
        (9.0 * lon + 2.0 * upward).sin() * (11.0 * lat + 3.0 * lon).sin() * (5.0 * upward + 4.0 * lat).sin();
    100.0 * wave * wave
}

/// The pixels that `image` leaves clear, although `reference` covers them and their neighbours.
fn holes(image: &Image, reference: &Image) -> usize {
    let width = image.size[0];
    let is_hole = |&n: &usize| {
        image.pixels[n][3] == 0
            && [n - width, n - 1, n, n + 1, n + width].iter().all(|&n| reference.pixels[n][3] > 3)
    };
    (width..image.pixels.len() - width).filter(is_hole).count()
}

#[test]
fn skipping_never_changes_a_picture() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
    for (levels, field) in on_each_level_type(&global(72), cores) {
        let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(SIZE, Settings::default());
        let mut tracers = [None, Some(without_skipping())];
        let mut covered = 0.0;
        for round in 0..12 {
            let value = between(10.0, 70.0);
            let layer = match round % 3 {
                0 => surface(value, "#e69632", 1.0),
                1 => volume("viridis", json!([[value, 0], [100, 0.3]])),
                _ => volume("reds", json!([[value, 0], [value + 5.0, 0.2], [value + 10.0, 0]])),
            };
            let camera =
                [(-180.0, 180.0), (-40.0, 40.0), (200.0, 900.0), (1500.0, 9000.0), (0.0, 360.0), (5.0, 90.0)];
            let wanted = view(camera.map(|(low, high)| between(low, high)), &[layer]);
            viewer.show(scene(wanted.clone())).unwrap();
            let [skipped, unskipped] = tracers.each_mut().map(|tracer| {
                viewer.viewer.set_tracer(tracer.take());
                viewer.redraw();
                *tracer = viewer.viewer.set_tracer(None);
                viewer.layers_image().unwrap()
            });
            // A search for a surface starts elsewhere, so a pixel on an outline may go the other way.
            let (error, most) =
                (PictureError::between(&skipped, &unskipped), if round % 3 == 0 { 1.0 } else { 0.2 });
            assert!(error.mean < most, "{levels}, {wanted}: {error:?}");
            assert_eq!(holes(&skipped, &unskipped), 0, "{levels}, {wanted}");
            covered += error.covered;
        }
        assert!(covered > 3.0, "{levels}: the pictures are nearly empty");
    }
}
