//! Smoothed outlines against a picture with 16 times the pixels.

use skybrick_viewer::{Image, Settings};

use crate::{
    fields::{jet, pressure_levels, regional},
    pictures::{SIZE, surface, view},
    support::{Field, Files, scene},
};

#[test]
fn outlines_converge_to_the_share_of_each_pixel_that_is_covered_and_nothing_else_changes() {
    let field = Field { grid: regional(41, 31), levels: pressure_levels(), surface: None, values: jet };
    let files = Files::dataset(&[("jet", &[field])]);
    let wanted = scene(view([180.0, 35.0, 400.0, 6500.0, 20.0, 40.0], &[surface(55.0, "#e69632", 1.0)]));
    let [mut viewer, mut large] =
        [1.0, 4.0].map(|times| files.viewer(SIZE.map(|it| it * times), Settings::default()));
    large.show(wanted.clone()).unwrap();
    viewer.show(wanted).unwrap();
    let (large, exact) = (large.layers_image().unwrap(), viewer.layers_image().unwrap());
    viewer.smooth();
    let smooth = viewer.layers_image().unwrap();

    let coverage = |n: usize| {
        let corner = 4 * (n / exact.size[0] * large.size[0] + n % exact.size[0]);
        (0..16).map(|k| f64::from(large.pixels[corner + k / 4 * large.size[0] + k % 4][3])).sum::<f64>()
            / 16.0
    };
    let error = |image: &Image| -> f64 {
        image.pixels.iter().enumerate().map(|(n, pixel)| (f64::from(pixel[3]) - coverage(n)).abs()).sum()
    };
    assert!(error(&smooth) < 0.4 * error(&exact), "{} against {}", error(&smooth), error(&exact));
    let covered = exact.pixels.iter().zip(&smooth.pixels).filter(|(exact, _)| exact[3] == 255);
    let (count, kept) = (covered.clone().count(), covered.filter(|(exact, smooth)| exact == smooth).count());
    assert!(count > 500 && kept > count / 3, "{kept} of {count}");
}
