//! Contours, barbs, normal curves and the flat section, against the formulas of their fields.

use glam::DVec2;
use serde_json::{Value, json};
use skybrick_field::{Levels, wrap_degrees};
use skybrick_viewer::{Offscreen, Settings};

use crate::{
    fields::{global, lambert, mountains, on_each_level_type, regional, without_holes},
    support::{Field, Files, scene},
};

const RED: &str = "#ff0000";
const SIZE: [f64; 2] = [400.0, 300.0];

/// Linear in all that the sampler is linear in.
fn ramp(lon: f64, lat: f64, hpa: f64) -> f64 {
    lat + 0.3 * wrap_degrees(lon - 180.0) + 20.0 * (hpa / 600.0).ln()
}

fn off_multiple(value: f64, interval: f64) -> f64 {
    (value - interval * (value / interval).round()).abs()
}

/// From above, with the map's level so near that it shows no parallax.
fn show_from_above(viewer: &mut Offscreen, camera: Value, layer: Value) {
    let mut camera = camera;
    camera["pitch"] = 90.into();
    let vertical = json!({ "range": [1000, 100], "exaggeration": 0.1 });
    viewer.show(scene(json!({ "vertical": vertical, "camera": camera, "layers": [layer] }))).unwrap();
    assert_eq!(viewer.viewer.status().layers[0].problem, None);
}

/// The longitudes and latitudes of the pixels that lines in [`RED`] run through.
fn red_places(viewer: &Offscreen) -> Vec<[f64; 2]> {
    let image = viewer.image().unwrap();
    let red = image.pixels.iter().enumerate().filter(|(_, pixel)| pixel[0] > 200 && pixel[1] < 90);
    let pixels = red.map(|(n, _)| [n % image.size[0], n / image.size[0]].map(|at| at as f64 + 0.5));
    pixels.map(|pixel| viewer.viewer.place_at(pixel).unwrap()).collect()
}

#[test]
fn contours_lie_on_their_values_and_above_the_ground() {
    let [pressure, hybrid, auxiliary] = on_each_level_type(&regional(81, 61), ramp).map(|(_, field)| [field]);
    let foreign = [Field { grid: lambert(), ..pressure[0].clone() }];
    let flat = [Field {
        levels: Levels::Surface,
        surface: None,
        values: |lon, lat, _| ramp(lon, lat, 600.0),
        ..foreign[0].clone()
    }];
    let variables: [(&str, &[Field]); 5] = [
        ("pressure", &pressure),
        ("hybrid", &hybrid),
        ("auxiliary", &auxiliary),
        ("foreign", &foreign),
        ("flat", &flat),
    ];
    let mut viewer = Files::dataset(&variables).viewer(SIZE, Settings::default());
    for (name, _) in variables {
        let layer = json!({ "type": "contours", "variable": name, "at": 600, "interval": 4, "color": RED });
        show_from_above(&mut viewer, json!({ "lon": 180, "lat": 35, "distance_km": 6000 }), layer);
        // A pixel is a tenth of a degree.
        let places = red_places(&viewer);
        assert!(places.len() > 500, "{name}");
        assert!(places.iter().all(|&[lon, lat]| off_multiple(ramp(lon, lat, 600.0), 4.0) < 0.12), "{name}");
        let highest = places.iter().map(|&[lon, lat]| mountains(lon, lat)).fold(f64::MAX, f64::min);
        assert_eq!(highest < 590.0, name == "flat", "{name}");

        let labels = viewer.viewer.snapshot().labels;
        assert!(labels.len() >= 4, "{name}");
        for (n, label) in labels.iter().enumerate() {
            let [lon, lat] = viewer.viewer.place_at(label.at).unwrap();
            assert!((ramp(lon, lat, 600.0) - label.text.parse::<f64>().unwrap()).abs() < 0.05, "{name}");
            assert!(labels[..n].iter().all(|other| DVec2::from(other.at).distance(label.at.into()) > 20.0));
        }
    }

    // The far pole has no place on a Lambert map.
    let mut conic = Files::dataset(&[("foreign", &foreign)]).viewer([40.0, 30.0], Settings::default());
    for path in [json!([[170, 35], [0, -90], [720, 90]]), json!([[170, 35], [170, 35]])] {
        let layers = json!([{ "type": "contours", "axis": "path" }]);
        conic
            .show(scene(json!({ "path": path, "sounding": { "lon": 0, "lat": -90 }, "layers": layers })))
            .unwrap();
        conic.rest();
        assert!(!conic.viewer.needs_draw());
    }
    for (layer, cause) in [
        (json!({ "type": "contours", "variable": "pressure", "interval": 1e-9 }), "too many contours"),
        (json!({ "type": "contours", "variable": "pressure", "axis": "path" }), "needs a path"),
        (json!({ "type": "barbs" }), "eastward_wind"),
    ] {
        viewer.show(scene(json!({ "layers": [layer] }))).unwrap();
        assert!(viewer.viewer.status().layers[0].problem.as_ref().unwrap().to_string().contains(cause));
    }
}

#[test]
fn a_close_up_of_a_globe_takes_every_column_and_has_no_seam() {
    let waves = |lon: f64, lat: f64, _| lat + (lon * 90.0).to_radians().sin();
    let files = Files::dataset(&[("waves", &[without_holes(global(720), waves)])]);
    let mut viewer = files.viewer(SIZE, Settings::default());
    let layer = json!({ "type": "contours", "values": [10], "color": RED });
    show_from_above(&mut viewer, json!({ "lon": 180, "lat": 10, "distance_km": 2000 }), layer);
    assert_eq!(viewer.viewer.status().layers[0].thinning, [1, 2]);
    let places = red_places(&viewer);
    // Eight columns to a wave leave 0.08 between the grid and the formula, and four would leave 0.21.
    assert!(places.iter().all(|&[lon, lat]| (waves(lon, lat, 0.0) - 10.0).abs() < 0.15));
    for east in (-20..20).map(|fifths| f64::from(fifths) / 5.0) {
        assert!(places.iter().any(|place| (wrap_degrees(place[0] - 180.0) - east).abs() < 0.1), "{east}");
    }
}

#[test]
fn the_flat_section_has_the_fields_lines_fill_winds_and_ground() {
    const PLOT: DVec2 = DVec2::new(300.0, 200.0);
    let grid = regional(81, 61);
    // From the south-west, at 10 kt.
    let wind = [without_holes(grid.clone(), |_, _, _| 3.64)];
    for (name, field) in on_each_level_type(&grid, ramp) {
        let files = Files::dataset(&[(name, &[field]), ("eastward_wind", &wind), ("northward_wind", &wind)]);
        let mut viewer = files.viewer([40.0, 30.0], Settings::default());
        let layers = json!([
            { "type": "slice", "variable": name, "axis": "path", "filter": [20, 30] },
            { "type": "contours", "variable": name, "axis": "path", "interval": 5, "clip": { "level": [1000, 200] } },
            { "type": "barbs", "axis": "path" },
        ]);
        let path = json!([[165, 25], [-175, 35], [-165, 45]]);
        let (units, vertical) = (json!({ "altitude": "FL" }), json!({ "range": [1000, 100] }));
        viewer
            .show(scene(json!({ "path": path, "layers": layers, "units": units, "vertical": vertical })))
            .unwrap();
        let section = viewer.viewer.section().unwrap();
        let (chart, place) =
            (section.chart(PLOT), |x: f32, y: f32| section.place(DVec2::new(x.into(), y.into()) / PLOT));

        assert!(chart.lines[0].segments.len() > 50, "{name}");
        for [lon, lat, _, hpa] in chart.lines[0].segments.iter().flatten().map(|end| place(end[0], end[1])) {
            assert!(off_multiple(ramp(lon, lat, hpa), 5.0) < 0.03, "{name}");
            assert!(hpa > 199.9 && hpa < mountains(lon, lat) + 5.0, "{name}");
        }
        assert!(chart.lines[1].segments.len() > 40, "{name}");
        for [station, end] in chart.lines[1].segments.iter().step_by(2) {
            assert!(
                end[0] < station[0] && (end[0] - station[0] + end[1] - station[1]).abs() < 0.01,
                "{name}"
            );
        }
        for (n, pixel) in section.fill([300, 200], 1.0).iter().enumerate() {
            let [lon, lat, _, hpa] = place((n % 300) as f32 + 0.5, (n / 300) as f32 + 0.5);
            let beyond = (ramp(lon, lat, hpa) - 25.0).abs() - 5.0;
            let is_clear_cut = beyond.abs() > 0.03 && hpa < 0.9 * mountains(lon, lat);
            assert!(!is_clear_cut || (pixel[3] == 255) == (beyond < 0.0), "{name}");
        }
        for (n, &y) in chart.ground.iter().enumerate() {
            let [lon, lat, _, hpa] = place(300.0 * n as f32 / (chart.ground.len() - 1) as f32, y);
            assert!((hpa - mountains(lon, lat).min(1000.0)).abs() < 10.0, "{name}");
        }
        // ICAO's table has 30,000 ft at 300.9 hPa.
        let tick = chart.levels.iter().find(|tick| tick.1 == "300").unwrap();
        assert!((place(0.0, tick.0)[3] - 300.9).abs() < 0.05);
        assert_eq!(chart.waypoints[1].1, "B 35°N 175°W");
    }
}

#[test]
fn normal_curves_reach_the_core_and_show_only_through_a_translucent_shell() {
    let ball = |lon: f64, lat: f64, hpa: f64| {
        60.0 - 0.2 * (wrap_degrees(lon - 180.0).powi(2) + (lat - 35.0).powi(2))
            - 40.0 * (hpa / 500.0).ln().abs()
    };
    let mut viewer = Files::dataset(&[("ball", &[without_holes(regional(81, 61), ball)])])
        .viewer([160.0, 120.0], Settings::default());
    let mut show = |opacity: f64, normals: Value| {
        let layer = json!({ "type": "isosurface", "value": 45, "opacity": opacity, "normals": normals });
        let camera = json!({ "lon": 180, "lat": 35, "level": 500, "distance_km": 4000 });
        viewer.show(scene(json!({ "layers": [layer], "camera": camera }))).unwrap();
        (viewer.viewer.status().layers[0].normals, viewer.image().unwrap().pixels)
    };
    let changed =
        |a: &[[u8; 4]], b: &[[u8; 4]]| a.iter().zip(b).filter(|(a, b)| a[1].abs_diff(b[1]) > 40).count();
    let (range, inside) = show(0.2, json!({}));
    assert!((range.unwrap()[1] - 60.0).abs() < 0.5, "{range:?}");
    assert_eq!(show(0.2, json!({ "to": 50 })).0, Some([45.0, 50.0]));
    let through_glass = changed(&inside, &show(0.2, Value::Null).1);
    let through_solid = changed(&show(1.0, json!({})).1, &show(1.0, Value::Null).1);
    assert!(through_glass > 300 && through_solid < through_glass / 2, "{through_glass} {through_solid}");
}
