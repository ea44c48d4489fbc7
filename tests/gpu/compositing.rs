//! Pixels against formulas, looking down on fields that vary only with height.

use serde_json::{Value, json};
use skybrick_field::{Altitude, Levels};
use skybrick_viewer::{Offscreen, Settings};

use crate::{
    fields::{global, regional},
    support::{Field, Files, scene},
};

const SIZE: [f64; 2] = [31.0, 31.0];
const CENTRE: [f64; 2] = [15.5, 15.5];

/// The field is the log-pressure height in km, on `count` levels from 1000 to 100 hPa.
fn heights(count: usize) -> Offscreen {
    let pa = (0..count).map(|level| 1e5 * 0.1f64.powf(level as f64 / (count - 1) as f64)).collect();
    let field = Field {
        grid: regional(9, 9),
        levels: Levels::Pressure { pa },
        surface: None,
        values: |_, _, hpa| 7.0 * (1000.0 / hpa).ln(),
    };
    Files::dataset(&[("z", &[field])]).viewer(SIZE, Settings::default())
}

/// Premultiplied, from 0 to 1.
fn centre_pixel(viewer: &mut Offscreen, pitch: f64, layers: Value) -> [f64; 4] {
    let camera = json!({ "lon": 180, "lat": 35, "distance_km": 3000, "heading": 0, "pitch": pitch });
    viewer
        .show(scene(json!({ "camera": camera, "vertical": { "exaggeration": 20 }, "layers": layers })))
        .unwrap();
    let pixels = viewer.layers_image().unwrap().pixels;
    pixels[pixels.len() / 2].map(|channel| f64::from(channel) / 255.0)
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1.5 / 255.0, "{found} is not {expected}");
}

fn hpa_at(km: f64) -> f64 {
    1000.0 * (-km / 7.0).exp()
}

#[test]
fn opacity_is_per_km_of_air_whatever_the_step() {
    for (count, pitch) in [(2, 90.0), (30, 90.0), (137, 90.0), (30, 30.0f64)] {
        let (mut viewer, slant) = (heights(count), 1.0 / pitch.to_radians().sin());
        let even = centre_pixel(&mut viewer, pitch, json!([{ "type": "volume", "opacity": [[0, 0.04]] }]));
        assert_near(even[3], 1.0 - 0.96f64.powf(7.0 * 10f64.ln() * slant));
        // 100 m thick, which is far less than a step.
        let thin = centre_pixel(
            &mut viewer,
            pitch,
            json!([{ "type": "volume", "opacity": [[8, 0], [8, 0.9], [8.1, 0.9], [8.1, 0]] }]),
        );
        assert_near(thin[3], 1.0 - 0.1f64.powf(0.1 * slant));
    }
}

/// A filter that passes everything makes the transfer function count as sharp.
#[test]
fn a_ramp_has_the_same_opacity_sampled_or_pre_integrated() {
    let peak = 0.15f64;
    // The mean of -ln(1 - opacity) over the 12 km of the ramp, and its peak from there to the top.
    let depth = 12.0 * (1.0 + (1.0 - peak) * (1.0 - peak).ln() / peak)
        - (7.0 * 10f64.ln() - 14.0) * (1.0 - peak).ln();
    for (count, pitch) in [(2, 90.0), (30, 90.0), (137, 30.0f64)] {
        let mut viewer = heights(count);
        let ramp = json!({ "type": "volume", "palette": "viridis", "opacity": [[2, 0], [14, peak]] });
        let mut filtered = ramp.clone();
        filtered["filter"] = json!([-100, 100]);
        let [sampled, integrated] =
            [ramp, filtered].map(|layer| centre_pixel(&mut viewer, pitch, json!([layer])));
        assert_near(sampled[3], 1.0 - (-depth / pitch.to_radians().sin()).exp());
        sampled.into_iter().zip(integrated).for_each(|(found, expected)| assert_near(found, expected));
    }
}

#[test]
fn layers_are_composited_by_depth_not_by_their_order() {
    let mut viewer = heights(30);
    let upper = json!({ "type": "isosurface", "value": 12, "color": "#ff0000", "opacity": 0.4 });
    // Lit layers would shade one another.
    let cloud = json!({ "type": "volume", "palette": "blues", "range": [-20, 0], "opacity": [[8, 0], [8, 0.2], [10, 0.2], [10, 0]], "lit": false });
    let lower = json!({ "type": "isosurface", "value": 6, "color": "#00ff00", "opacity": 0.5, "lit": false });
    let slice =
        json!({ "type": "slice", "axis": "level", "at": hpa_at(4.0), "palette": "viridis", "range": [0, 4] });
    let hidden = json!({ "type": "isosurface", "value": 2, "color": "#ffffff" });

    let alone = [&slice, &lower, &cloud, &upper].map(|layer| centre_pixel(&mut viewer, 90.0, json!([layer])));
    for (pixel, alpha) in alone.iter().zip([1.0, 0.5, 1.0 - 0.8 * 0.8, 0.4]) {
        assert_near(pixel[3], alpha);
    }
    // The top of viridis is #fde725.
    alone[0]
        .into_iter()
        .zip([253.0, 231.0, 37.0])
        .for_each(|(found, expected)| assert_near(found, expected / 255.0));
    let over =
        |behind: [f64; 4], front: [f64; 4]| [0, 1, 2, 3].map(|n| front[n] + (1.0 - front[3]) * behind[n]);
    let expected = alone.into_iter().reduce(over).unwrap();
    for layers in [json!([upper, cloud, lower, slice, hidden]), json!([hidden, lower, slice, upper, cloud])] {
        centre_pixel(&mut viewer, 90.0, layers)
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_near(found, expected));
    }
}

#[test]
fn a_pick_names_the_nearest_layer_and_its_place() {
    let mut viewer = heights(30);
    let slice = json!({ "type": "slice", "axis": "level", "at": hpa_at(4.0) });
    let surface = json!({ "type": "isosurface", "value": 9, "opacity": 0.3 });
    let cloud = json!({ "type": "volume", "opacity": [[12, 0], [12, 0.9], [13, 0.9], [13, 0]] });
    let cases = [
        (json!([slice]), 0, 4.0, 0.002),
        (json!([slice, surface]), 1, 9.0, 0.002),
        (json!([slice, surface, cloud]), 2, 12.5, 0.5),
    ];
    for (layers, layer, km, within) in cases {
        centre_pixel(&mut viewer, 90.0, layers);
        let pick = viewer.pick(CENTRE).unwrap();
        let Altitude::PressureHpa(hpa) = pick.place.altitude else { unreachable!() };
        assert_eq!(pick.layer, layer);
        assert!(
            (pick.value - km).abs() < within && (hpa / hpa_at(pick.value) - 1.0).abs() < 1e-4,
            "{pick:?}"
        );
        assert!(
            (pick.place.lon.abs() - 180.0).abs() < 1e-3 && (pick.place.lat - 35.0).abs() < 1e-3,
            "{pick:?}"
        );
    }
    centre_pixel(&mut viewer, 90.0, json!([{ "type": "isosurface", "value": 99 }]));
    assert_eq!(viewer.pick(CENTRE), None);
}

#[test]
fn a_clip_keeps_a_layer_between_two_levels() {
    let layer =
        json!({ "type": "volume", "opacity": [[0, 0.1]], "clip": { "level": [hpa_at(3.0), hpa_at(8.0)] } });
    assert_near(centre_pixel(&mut heights(30), 90.0, json!([layer]))[3], 1.0 - 0.9f64.powi(5));
}

/// The field repeats every 60°, so the picture at the seam must equal one far from it.
#[test]
fn the_seam_does_not_show() {
    let values = |lon: f64, lat: f64, hpa: f64| {
        7.0 * (1000.0 / hpa).ln() + 2.0 * (6.0 * lon + 40.0).to_radians().sin() + lat / 30.0
    };
    let field = Field { grid: global(72), levels: crate::fields::pressure_levels(), surface: None, values };
    let mut viewer = Files::dataset(&[("z", &[field])]).viewer([160.0, 100.0], Settings::default());
    let [at_seam, away] = [180, 60].map(|lon| {
        let camera = json!({ "lon": lon, "lat": 0, "distance_km": 7000, "heading": 10, "pitch": 50 });
        let layers = json!([{ "type": "isosurface", "value": 7 }, { "type": "volume", "opacity": [[9, 0], [16, 0.1]] }]);
        viewer.show(scene(json!({ "camera": camera, "layers": layers }))).unwrap();
        viewer.layers_image().unwrap().pixels
    });
    let worst = at_seam.as_flattened().iter().zip(away.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(worst <= Some(2) && away.iter().all(|pixel| pixel[3] == 255), "{worst:?}");
}
