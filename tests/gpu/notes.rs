//! Notes: where their lines, symbols and texts are drawn.

use serde_json::{Value, json};
use skybrick_viewer::{Image, Offscreen, Settings};

use crate::{
    fields::{regional, without_holes},
    support::{Files, scene},
};

const SIZE: [f64; 2] = [240.0, 160.0];

fn shown(notes: Value, camera: Value) -> (Offscreen, Image) {
    let files = Files::dataset(&[("p", &[without_holes(regional(9, 7), |_, _, hpa| hpa)])]);
    let mut viewer = files.viewer(SIZE, Settings::default());
    let vertical = json!({ "range": [1000, 100], "exaggeration": 50 });
    viewer
        .show(scene(json!({ "notes": notes, "camera": camera, "vertical": vertical, "layers": [] })))
        .unwrap();
    let image = viewer.image().unwrap();
    (viewer, image)
}

fn from_above() -> Value {
    json!({ "lon": 180, "lat": 35, "distance_km": 3000, "chart": true })
}

/// The left, top, right and bottom of the pixels in which one channel stands out.
fn extent(image: &Image, channel: usize) -> [usize; 4] {
    let stands_out = |pixel: &[u8; 4]| (0..3).all(|n| n == channel || pixel[n] < pixel[channel] / 2);
    let found = image.pixels.iter().enumerate().filter(|(_, pixel)| stands_out(pixel));
    found.map(|(n, _)| [n % 240, n / 240]).fold([240, 160, 0, 0], |[left, top, right, bottom], [x, y]| {
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    })
}

#[test]
fn a_front_crosses_the_seam_with_its_symbols_on_its_left() {
    let eastward = json!([[172, 35], [-172, 35]]);
    // Each with how far red and blue reach above and below the line.
    for (kind, red, blue) in [
        ("cold_front", None, Some([10, 0])),
        ("warm_front", Some([7, 0]), None),
        ("stationary_front", Some([0, 7]), Some([10, 0])),
    ] {
        let (_, image) = shown(json!([{ "type": kind, "points": eastward }]), from_above());
        for (channel, reach) in [(0, red), (2, blue)] {
            let [left, top, right, bottom] = extent(&image, channel);
            let Some([above, below]) = reach else {
                assert!(left > right, "{kind}");
                continue;
            };
            assert!(
                top.abs_diff(79 - above) <= 1 && bottom.abs_diff(80 + below) <= 1,
                "{kind}: {top} {bottom}"
            );
            // 8° at 35°N are 729 km, and a pixel is 10.05 km.
            assert!(
                kind == "stationary_front" || left.abs_diff(47) <= 2 && right.abs_diff(192) <= 2,
                "{left} {right}"
            );
        }
    }
}

#[test]
fn an_arrow_and_its_text_stand_at_their_levels() {
    let note = json!({ "type": "arrow", "points": [[180, 35, 500], [180, 35, 250]], "color": "#0f0", "text": " A\n<b> " });
    let camera =
        json!({ "lon": 180, "lat": 35, "level": 500, "distance_km": 2000, "heading": 0, "pitch": 0 });
    let (viewer, image) = shown(json!([note]), camera);
    let [left, top, right, bottom] = extent(&image, 1);
    // Halving the pressure is about 5 km, which are drawn as 250, and a pixel is 6.7 km.
    assert!((39..45).contains(&top) && bottom.abs_diff(80) <= 2, "{top} {bottom}");
    assert!(left.abs_diff(113) <= 2 && right.abs_diff(126) <= 2, "{left} {right}");
    let labels = viewer.viewer.snapshot().labels;
    assert_eq!((&*labels[0].text, labels[0].at.map(f64::round)), ("A <b>", [120.0, 66.0]));
}
