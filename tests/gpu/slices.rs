//! Slices that lie over one another, and over or under other layers, against the rule of blending.

use serde_json::{Value, json};
use skybrick_field::Levels;
use skybrick_viewer::{Offscreen, Palette, Settings};

use crate::{
    fields::{regional, without_holes},
    support::{Field, Files, scene},
};

const SIDE: usize = 61;
/// The top of viridis.
const YELLOW: [f64; 4] = [253.0, 231.0, 37.0, 255.0];
/// The bottom of viridis.
const VIOLET: [f64; 4] = [68.0, 1.0, 84.0, 255.0];

/// `z` is the log-pressure height in km; `lat` and `flat` are the latitude.
fn viewer() -> Offscreen {
    let z = [without_holes(regional(9, 9), |_, _, hpa| 7.0 * (1000.0 / hpa).ln())];
    let lat = [without_holes(regional(9, 9), |_, lat, _| lat)];
    let flat = [Field { levels: Levels::Surface, ..lat[0].clone() }];
    let variables: [(&str, &[Field]); 5] =
        [("z", &z), ("lat", &lat), ("flat", &flat), ("eastward_wind", &lat), ("northward_wind", &lat)];
    Files::dataset(&variables).viewer([SIDE as f64; 2], Settings::default())
}

/// The layers' pixels, premultiplied.
fn show(viewer: &mut Offscreen, pitch: f64, layers: Value) -> Vec<[f64; 4]> {
    let camera = json!({ "lon": 180, "lat": 35, "distance_km": 1500, "heading": 0, "pitch": pitch });
    let vertical = json!({ "range": [1000, 100], "exaggeration": 20 });
    // Its legs are seen one behind the other.
    let path =
        if layers[0]["axis"] == "path" { json!([[170, 35], [190, 35], [170, 35.5]]) } else { json!([]) };
    viewer
        .show(scene(json!({ "camera": camera, "vertical": vertical, "path": path, "layers": layers })))
        .unwrap();
    viewer.layers_image().unwrap().pixels.iter().map(|pixel| pixel.map(f64::from)).collect()
}

fn with(layer: &Value, more: Value) -> Value {
    let mut layer = layer.clone();
    layer.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    layer
}

/// A yellow and a violet slice.
fn pair(place: Value) -> [Value; 2] {
    [[-2, -1], [98, 99]].map(|range| {
        with(
            &json!({ "type": "slice", "variable": "lat", "palette": "viridis", "range": range }),
            place.clone(),
        )
    })
}

fn over(behind: [f64; 4], front: [f64; 4]) -> [f64; 4] {
    [0, 1, 2, 3].map(|n| front[n] + (1.0 - front[3] / 255.0) * behind[n])
}

#[track_caller]
fn assert_near(found: [f64; 4], expected: [f64; 4]) {
    assert!((0..4).all(|n| (found[n] - expected[n]).abs() < 2.6), "{found:?} is not {expected:?}");
}

#[test]
fn a_later_slice_lies_over_an_earlier_one() {
    let (mut viewer, centre) = (viewer(), SIDE * SIDE / 2);
    for (place, pitch) in [
        (json!({ "axis": "level", "at": 500 }), 40.0),
        (json!({ "variable": "flat" }), 90.0),
        (json!({ "axis": "lat", "at": 35 }), 10.0),
    ] {
        let [yellow, violet] = pair(place);
        // Its other corners would make it fight for the depth.
        let part = with(&violet, json!({ "clip": { "lon": [171.3, 187.7] } }));
        let half = VIOLET.map(|channel| 0.4 * channel);
        for (layers, expected, picked, is_covered) in [
            (json!([yellow, violet]), VIOLET, 1, true),
            (json!([violet, yellow]), YELLOW, 1, true),
            (json!([yellow, part]), VIOLET, 1, false),
            (json!([yellow, with(&violet, json!({ "opacity": 0.4 }))]), over(YELLOW, half), 1, false),
            (json!([with(&violet, json!({ "opacity": 0.4 })), yellow]), YELLOW, 1, true),
            (json!([yellow, with(&violet, json!({ "opacity": 0 }))]), YELLOW, 0, false),
            (json!([yellow, with(&violet, json!({ "filter": [45, 50] }))]), YELLOW, 0, false),
        ] {
            let pixels = show(&mut viewer, pitch, layers.clone());
            pixels[centre - 20..centre + 20].iter().for_each(|&pixel| assert_near(pixel, expected));
            assert_eq!(viewer.pick([30.5, 30.5]).unwrap().layer, picked, "{layers}");
            let blank = viewer.viewer.status().layers[0].blank;
            assert_eq!(blank, is_covered.then_some("an opaque slice lies over it"), "{layers}");
        }
    }
}

#[test]
fn translucent_slices_are_blended_in_depth_order_with_all_else() {
    let (mut viewer, centre) = (viewer(), SIDE * SIDE / 2);
    let at = |km: f64, opacity: f64| json!({ "axis": "level", "at": 1000.0 * (-km / 7.0).exp(), "opacity": opacity });
    let cloud = |[low, high]: [f64; 2]| {
        json!({ "type": "volume", "variable": "z", "palette": "blues", "range": [-20, 0],
        "opacity": [[low, 0], [low, 0.2], [high, 0.2], [high, 0]] })
    };
    let shell = json!({ "variable": "z", "value": 12, "color": "#ff0000", "opacity": 0.3 });
    let ([lower, _], [_, upper]) = (pair(at(4.0, 0.5)), pair(at(9.0, 0.4)));
    let mut alone = |layer: &Value| show(&mut viewer, 90.0, json!([layer]))[centre];
    let (below, above) = (alone(&cloud([7.0, 9.0])), alone(&cloud([9.0, 10.0])));
    let parts = [YELLOW.map(|it| 0.5 * it), below, VIOLET.map(|it| 0.4 * it), above, alone(&shell)];
    let cloud = cloud([7.0, 10.0]);
    for layers in [json!([lower, cloud, upper, shell]), json!([shell, upper, cloud, lower])] {
        assert_near(show(&mut viewer, 90.0, layers)[centre], parts.into_iter().reduce(over).unwrap());
    }

    let [yellow, violet] = pair(json!({ "axis": "path", "opacity": 0.5 }));
    let wall = over(YELLOW.map(|it| 0.5 * it), VIOLET.map(|it| 0.5 * it));
    assert_near(show(&mut viewer, 5.0, json!([yellow, violet]))[centre], over(wall, wall));
    // The flat section is not premultiplied.
    let [red, green, blue, alpha] = viewer.viewer.section().unwrap().fill([9, 9], 1.0)[40].map(f64::from);
    assert_near([red * alpha / 255.0, green * alpha / 255.0, blue * alpha / 255.0, alpha], wall);
}

#[test]
fn nothing_is_drawn_where_a_gr_table_is_transparent() {
    let (mut viewer, red) = (viewer(), [255.0, 0.0, 0.0, 255.0]);
    let table =
        Palette::from_pal("SolidColor4: 0 0 0 0 0\nSolidColor4: 35 255 0 0 255\nColor: 70 255 0 0").unwrap();
    let slice = json!({ "type": "slice", "variable": "lat", "palette": table, "axis": "level", "at": 500 });
    // Seen from above, 35°N runs through the middle.
    let [north, south] = [1, 3].map(|quarters| SIDE * (SIDE * quarters / 4) + SIDE / 2);
    let [yellow, _] = pair(json!({ "axis": "level", "at": 850 }));
    let pixels = show(&mut viewer, 90.0, json!([yellow, slice]));
    assert_near(pixels[north], red);
    assert_near(pixels[south], YELLOW);
    let bar = viewer.viewer.snapshot().legends[1].bars[0].clone();
    assert_eq!(json!([0.25, 0.75].map(|share| bar.color_at(share))), json!([null, "#ff0000"]));

    let pixels =
        show(&mut viewer, 90.0, json!([with(&slice, json!({ "type": "volume", "opacity": [[0, 0.9]] }))]));
    assert_near(pixels[north], red);
    assert_near(pixels[south], [0.0; 4]);

    let layers = json!([with(&slice, json!({ "axis": "path" }))]);
    viewer.show(scene(json!({ "path": [[180, 33], [180, 37]], "layers": layers }))).unwrap();
    let fill = viewer.viewer.section().unwrap().fill([9, 9], 1.0);
    assert_eq!((fill[38][3], fill[42]), (0, [255, 0, 0, 255]));
}

#[test]
fn lines_on_a_level_show_through_a_fill_above_them() {
    let mut viewer = viewer();
    let [fill, _] = pair(json!({ "axis": "level", "at": 850 }));
    let contours =
        json!({ "type": "contours", "variable": "lat", "at": 1000, "interval": 2, "color": "#0000ff" });
    let barbs = json!({ "type": "barbs", "at": 1000, "color": "#0000ff" });
    for lines in [with(&contours, json!({ "variable": "flat" })), contours, barbs] {
        let mut count = |layers| {
            let pixels = show(&mut viewer, 70.0, layers);
            (
                pixels.iter().filter(|pixel| pixel[2] > 200.0 && pixel[0] < 70.0).count(),
                viewer.viewer.snapshot().labels.len(),
            )
        };
        let (pixels, labels) = count(json!([lines]));
        assert!(pixels > 10, "{lines}");
        for fill in [fill.clone(), with(&fill, json!({ "opacity": 0.9 }))] {
            let found = count(json!([fill, lines]));
            assert!(
                10 * found.0 > 8 * pixels && found.1 == labels,
                "{lines}: {found:?} of {pixels}, {labels}"
            );
        }
    }
}
