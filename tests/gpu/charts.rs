//! Highs and lows, read-outs, rain by interval, coasts on surfaces, and what a dataset opens on.

use serde_json::{Value, json};
use skybrick_field::{Axis, Grid, Levels};
use skybrick_viewer::{Command, Look, Overlay, Overlays, Settings};

use crate::{
    derived::datasets::{Asker, Datasets, lon_lat_grid, near, pressure_levels, single},
    fields::{regional, without_holes},
    places::add_bare_map,
    support::{Files, TIMES, scene},
};

fn bump([lon, lat]: [f64; 2], [x, y]: [f64; 2], width: f64) -> f64 {
    (-((lon - x).powi(2) + (lat - y).powi(2)) / width.powi(2)).exp()
}

/// A low of 972 hPa at 10°E 52°N, a high of 1030 at 30°E 48°N, and a wind of 3 and 4 m/s.
fn model() -> Asker {
    let (data, grid) = (Datasets::default(), lon_lat_grid([41, 21], 1.0));
    let levels = pressure_levels([1000, 850, 700, 500, 250, 100].into_iter());
    let flat = |value: &dyn Fn([f64; 2]) -> f64| {
        data.field(&grid, &Levels::Surface, None, &|lon, lat, _| value([lon, lat]))
    };
    let aloft =
        |value: &dyn Fn(f64, f64) -> f64| data.field(&grid, &levels, None, &|_, lat, hpa| value(lat, hpa));
    let pressure =
        flat(&|at| 101_200.0 - 4000.0 * bump(at, [10.0, 52.0], 4.0) + 1800.0 * bump(at, [30.0, 48.0], 4.0));
    // The total starts anew before the last time.
    let totals =
        TIMES.into_iter().zip([1.0, 4.0, 2.5]).map(|(time, mm)| (time, 0, flat(&|[lon, _]| mm * lon)));
    let variables = [
        single("wind_speed", "m/s", aloft(&|lat, hpa| 60.0 * bump([lat, hpa / 50.0], [50.0, 5.0], 4.0))),
        single("eastward_wind", "m/s", aloft(&|_, _| 3.0)),
        single("northward_wind", "m/s", aloft(&|_, _| 4.0)),
        single("relative_humidity", "%", aloft(&|lat, _| 40.0 + lat)),
        single("msl", "Pa", pressure),
        ("tp", "kg m**-2", totals.collect()),
    ];
    data.add("run", 1, &variables);
    let mut viewer = data.viewer("run");
    viewer.0.resize([600.0, 400.0]);
    viewer
}

fn chart(layers: Value) -> Value {
    json!({ "camera": { "lon": 20, "lat": 50, "distance_km": 4500, "chart": true }, "layers": layers })
}

#[test]
fn isobars_have_their_highs_and_lows_and_can_be_read_with_barbs() {
    let mut viewer = model();
    viewer.show(chart(json!([{ "type": "contours", "variable": "msl" }, { "type": "barbs", "at": 500 }])));
    let (viewer, mut centres) = (&viewer.0.viewer, Vec::new());
    for label in viewer.snapshot().labels.into_iter().filter(|label| label.letter.is_some()) {
        let place = viewer.place_at([label.at[0], label.at[1] - 15.0]).unwrap();
        centres.push((label.letter.unwrap(), label.text, place.map(f64::round)));
    }
    assert_eq!(centres, [("L", "972".into(), [10.0, 52.0]), ("H", "1030".into(), [30.0, 48.0])]);

    let readings = json!(viewer.readings(viewer.foot_of([10.0, 52.0]).unwrap()));
    near(&readings[0]["value"], 97_200.0, 1.0);
    near(&readings[1]["value"], 5.0, 0.01);
    near(&readings[1]["direction"], 180.0 + 0.75f64.atan().to_degrees(), 0.01);
}

#[test]
fn dashes_leave_out_a_third_of_a_line() {
    let mut viewer = model();
    let [solid, dashed] = [false, true].map(|dashed| {
        viewer.show(chart(json!([{ "type": "contours", "variable": "msl", "dashed": dashed }])));
        viewer.0.layers_image().unwrap().pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>()
    });
    assert!((0.55..0.7).contains(&(dashed / solid)), "{dashed} of {solid}");
}

#[test]
fn a_total_of_rain_is_shown_by_interval_unless_it_has_started_anew() {
    let mut viewer = model();
    for (time, layer, mm, since) in [
        (0, json!({}), 20.0, None),
        (1, json!({}), 60.0, Some(TIMES[0])),
        (2, json!({}), 50.0, None),
        (1, json!({ "per_interval": false }), 80.0, None),
        // As a link of an earlier release has it.
        (1, json!({ "palette": "viridis" }), 80.0, None),
    ] {
        let mut wanted = chart(json!([layer]));
        (wanted["layers"][0]["type"], wanted["layers"][0]["variable"]) = ("slice".into(), "tp".into());
        wanted["time"] = TIMES[time].into();
        assert_eq!(viewer.show(wanted)["layers"][0]["since"], json!(since));
        near(&viewer.0.pick([300.0, 200.0]).unwrap().value.into(), mm, 0.05);
    }
}

#[test]
fn a_model_opens_on_isobars_rain_and_cloud_under_its_jet() {
    let mut viewer = model();
    let mut opens_on = |time: &str| {
        let status = viewer.show(json!({ "time": time }));
        let layers = status["layers"].as_array().unwrap().iter().map(|it| &it["layer"]);
        Vec::from_iter(
            layers.map(|it| format!("{} {}", it["type"].as_str().unwrap(), it["variable"].as_str().unwrap())),
        )
    };
    let jet = ["isosurface wind_speed"; 2];
    assert_eq!(
        opens_on(TIMES[0]),
        [&jet[..], &["volume relative_humidity", "slice tp", "contours msl"]].concat()
    );
    // Only the rain has that time.
    assert_eq!(opens_on(TIMES[1]), [&jet[..], &["slice tp"]].concat());
}

#[test]
fn a_hurricane_opens_on_its_eye_and_a_radar_on_its_strongest_storm() {
    let (data, side) = (Datasets::default(), Axis::Regular { start: 10.0, step: 0.1, count: 161 });
    let grid = Grid { x: side.clone(), y: side, ..lon_lat_grid([2, 2], 1.0) };
    // Rankine's vortex, with its strongest wind 0.5° from the eye.
    let vortex = |lon: f64, lat: f64, _| {
        60.0 * ((lon - 15.0).hypot(lat - 20.0) / 0.5).min(0.5 / (lon - 15.0).hypot(lat - 20.0))
    };
    let wind = data.field(&grid, &pressure_levels([1000, 850, 500, 200].into_iter()), None, &vortex);
    data.add("storm", 1, &[single("wind_speed", "m/s", wind)]);
    let mut viewer = data.viewer("storm");
    viewer.show(json!({}));
    let shown = json!(viewer.0.viewer.resolved_scene());
    for (member, degrees) in [("lon", 15.0), ("lat", 20.0)] {
        near(&shown["layers"][0]["clip"]["quadrant"][member], degrees, 0.2);
        near(&shown["camera"][member], degrees, 0.8);
    }

    let echo = |azimuth: f64, range: f64, _| {
        (55.0 * bump([azimuth / 4.0, range / 4e3], [22.5, 17.5], 5.0)).max(1.0) as f32
    };
    data.add("radar", 1, &[single("reflectivity", "dBZ", data.radar(&echo))]);
    let mut viewer = data.viewer("radar");
    viewer.show(json!({}));
    // The storm is 70 km east of the radar, which is at 10°E, and the view ends with the beams.
    let lon = viewer.0.viewer.resolved_scene().camera.lon.unwrap();
    assert!((10.4..11.1).contains(&lon), "{lon}");
}

#[test]
fn an_opaque_surface_carries_the_lines_of_the_map() {
    let files = Files::dataset(&[("p", &[without_holes(regional(9, 7), |_, _, hpa| hpa)])]);
    add_bare_map(&files);
    let mut viewer = files.viewer([120.0, 90.0], Settings::default());
    let meridian = Vec::from_iter((20..=50).map(|lat| [184.0, lat as f32]));
    viewer.viewer.send(Command::SetOverlays(Overlays {
        drawings: vec![Overlay {
            lines: meridian,
            look: Look { width: 2.0, ..Look::default() },
            ..Overlay::default()
        }],
        ..Overlays::default()
    }));
    let layers = json!([{ "type": "isosurface", "value": 400, "color": "#f0e0a0" }]);
    viewer.show(scene(json!({ "map": true, "camera": { "lon": 180, "lat": 35, "distance_km": 3000, "chart": true }, "layers": layers }))).unwrap();
    let row = &viewer.layers_image().unwrap().pixels[45 * 120..][..120];
    let darkest = (0..120).min_by_key(|&x| row[x][0]).unwrap();
    let km = 4.0 * 111.2 * 35f64.to_radians().cos();
    let expected = 60.0 + km / (3000.0 * 2.0 * 15f64.to_radians().tan() / 90.0);
    assert!(
        (darkest as f64 + 0.5 - expected).abs() < 1.0 && row[darkest][0] < row[10][0] / 2,
        "{darkest} for {expected}"
    );
}

#[test]
fn a_warning_is_filled_and_named_only_while_it_is_valid() {
    let field = without_holes(regional(9, 7), |_, _, hpa| hpa);
    let files = Files::dataset(&[("p", &[field.clone(), field.clone(), field])]);
    add_bare_map(&files);
    let mut viewer = files.viewer([240.0, 180.0], Settings::default());
    let ring = |half: f32| {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [f32::NAN; 2]];
        corners.map(|[east, north]| [180.0 + half * east, 35.0 + half * north])
    };
    let warning = Overlay {
        lines: [ring(4.0), ring(1.0)].concat(),
        polygons: vec![[0, 2]],
        look: Look {
            fill: serde_json::from_str("\"#ff0000\"").ok(),
            fill_opacity: 1.0,
            width: 1.0,
            color: None,
        },
        labels: vec![([180.0, 39.0], "Tornado".into())],
        from: TIMES[1].parse().ok(),
        until: TIMES[2].parse().ok(),
    };
    viewer.viewer.send(Command::SetOverlays(Overlays { drawings: vec![warning], ..Overlays::default() }));
    for (time, is_valid) in TIMES.into_iter().zip([false, true, false]) {
        let camera = json!({ "lon": 180, "lat": 35, "distance_km": 3000, "chart": true });
        viewer.show(scene(json!({ "map": true, "time": time, "camera": camera, "layers": [] }))).unwrap();
        let image = viewer.image().unwrap();
        // In its hole, within it on either side of 180°, and beside it.
        let is_red = [180.5, 177.5, 182.5, 186.5].map(|lon| {
            let [x, y] = viewer.viewer.foot_of([lon, 35.4]).unwrap();
            image.pixels[y as usize * 240 + x as usize] == [255, 0, 0, 255]
        });
        assert_eq!(is_red, [false, is_valid, is_valid, false], "{time}");
        assert_eq!(viewer.viewer.snapshot().labels.iter().any(|label| label.text == "Tornado"), is_valid);
    }
}

#[test]
fn a_dark_wall_does_not_change_the_ink_of_contours_on_a_level() {
    let files = Files::dataset(&[("p", &[without_holes(regional(9, 7), |_, lat, _| lat)])]);
    let mut viewer = files.viewer([120.0, 90.0], Settings::default());
    let [plain, beside] = [true, false].map(|hidden| {
        let wall = json!({ "type": "slice", "axis": "lon", "at": 189, "palette": [[0, "#000"], [99, "#111"]], "hidden": hidden });
        let camera = json!({ "lon": 180, "lat": 35, "distance_km": 1000, "chart": true });
        let layers = json!([{ "type": "contours", "values": [35] }, wall]);
        viewer.show(scene(json!({ "camera": camera, "layers": layers }))).unwrap();
        viewer.image().unwrap()
    });
    assert!(plain.pixels.iter().any(|pixel| pixel[0] < 200), "no contour is in plain ink");
    assert!(plain == beside);
}
