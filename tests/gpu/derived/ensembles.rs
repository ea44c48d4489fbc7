//! Statistics between the points of a coarse grid with three levels. Each member is linear in all that the
//! sampler is linear in, but has a slope of its own, so that no statistic but the mean is.

use glam::DVec2;
use serde_json::{Value, json};
use skybrick_field::{Altitude, Grid, Levels};
use skybrick_viewer::Question;

use super::datasets::{Asker, Datasets, lon_lat_grid, near, pressure_levels, projected_grid};
use crate::support::TIMES;

const STATISTICS: [&str; 6] = ["mean", "spread", "min", "max", "above", "below"];
const THRESHOLD: f64 = 262.0;

/// Of longitude, latitude and hPa.
fn member(n: u32, [lon, lat, hpa]: [f64; 3]) -> f64 {
    let (sin, cos) = (2.4 * f64::from(n)).sin_cos();
    283.0 - (30.0 + 4.0 * sin) * (1000.0 / hpa).ln() + 0.5 * cos * (lon - 9.0) + 0.4 * sin * (lat - 51.0)
}

fn statistic(name: &str, values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    let mean = |of: &dyn Fn(f64) -> f64| values.iter().map(|&it| of(it)).sum::<f64>() / values.len() as f64;
    let middle = mean(&|it| it);
    match name {
        "mean" => middle,
        "spread" => mean(&|it| (it - middle).powi(2)).sqrt(),
        "min" => values.iter().copied().fold(f64::MAX, f64::min),
        "max" => values.iter().copied().fold(f64::MIN, f64::max),
        "above" => mean(&|it| 100.0 * f64::from(it > THRESHOLD)),
        _ => mean(&|it| 100.0 * f64::from(it < THRESHOLD)),
    }
}

/// The least and the most that a statistic may be, if each member is known to within `slack`.
fn bounds(name: &str, count: u32, at: [f64; 3], slack: f64) -> [f64; 2] {
    let [a, b] = [-slack, slack].map(|off| statistic(name, (0..count).map(|n| member(n, at) + off)));
    [a.min(b) - slack, a.max(b) + slack]
}

#[track_caller]
fn within(found: &Value, [low, high]: [f64; 2]) {
    near(found, (low + high) / 2.0, (high - low) / 2.0);
}

fn layer(name: &str, more: Value) -> Value {
    let mut layer = json!({ "variable": "x", "statistic": name, "threshold": THRESHOLD });
    layer.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    layer
}

fn grid() -> Grid {
    lon_lat_grid([5, 5], 5.0)
}

/// A 2-D field has the values of 500 hPa, and heights are 7 km × ln(1000 hPa / p).
fn add(data: &Datasets, url: &str, count: u32, levels: &Levels) {
    let field = |n: u32| {
        let surface = (levels.coordinate_levels() > 0).then_some(990.0 + f64::from(n));
        let value = |lon, lat, level: f64| match levels {
            Levels::Surface => member(n, [lon, lat, 500.0]),
            Levels::Height { .. } => member(n, [lon, lat, 1000.0 * (-level / 7000.0).exp()]),
            _ => member(n, [lon, lat, level]),
        };
        (TIMES[0], n, data.field(&grid(), levels, surface, &value))
    };
    data.add(url, count, &[("x", "K", (0..count).map(field).collect())]);
}

/// Its work is spread over many updates, as in a page.
fn on_pressures(count: u32) -> (Datasets, Asker) {
    skybrick_viewer::set_step_ms(0.2);
    let data = Datasets::default();
    add(&data, "eps", count, &pressure_levels([1000, 700, 200].into_iter()));
    let viewer = data.viewer("eps");
    (data, viewer)
}

fn sigma() -> Levels {
    Levels::Hybrid { a_pa: vec![0.0; 3], b: vec![0.99, 0.7, 0.2] }
}

/// Places on a diagonal through the air where the members disagree.
fn places() -> impl Iterator<Item = [f64; 3]> {
    (0..9).map(f64::from).map(|n| [7.1 + 0.7 * n, 52.3 - 0.5 * n, 430.0 + 17.0 * n])
}

#[test]
fn each_member_is_interpolated_before_a_statistic_is_taken() {
    let heights = Levels::Height { m: vec![0.0, 2000.0, 11_000.0] };
    for levels in [pressure_levels([1000, 700, 200].into_iter()), sigma(), heights, Levels::Surface] {
        let data = Datasets::default();
        add(&data, "eps", 50, &levels);
        let mut viewer = data.viewer("eps");
        for name in STATISTICS {
            let layer = layer(name, json!({}));
            for at @ [lon, lat, hpa] in places() {
                let (found, at) = match levels {
                    Levels::Height { .. } => {
                        (viewer.at_m(&layer, [lon, lat, 7000.0 * (1000.0 / hpa).ln()]), at)
                    }
                    Levels::Surface => (viewer.at_hpa(&layer, at), [lon, lat, 500.0]),
                    _ => (viewer.at_hpa(&layer, at), at),
                };
                within(&found, bounds(name, 50, at, 0.001));
            }
            if levels == sigma() {
                let point = &viewer.ask(&layer, Question::Profile([8.3, 52.1]))["points"][1];
                within(&point[2], bounds(name, 50, [8.3, 52.1, point[0].as_f64().unwrap()], 0.001));
            }
        }
    }
}

#[test]
fn a_difference_is_of_two_exact_statistics_on_any_grids() {
    let (data, mut viewer) = on_pressures(10);
    let theirs = |n: u32, at: [f64; 3]| member(n + 10, at) + 1.0;
    let celsius = |n| {
        let value = |lon, lat, hpa| theirs(n, [lon, lat, hpa]) - 273.15;
        (TIMES[0], n, data.field(&projected_grid(31), &sigma(), Some(1000.0), &value))
    };
    data.add("nest", 5, &[("x", "degC", (0..5).map(celsius).collect())]);
    data.add("run", 1, &[("x", "degC", vec![celsius(0)])]);
    viewer.show(json!({ "datasets": { "nest": "nest", "run": "run" }, "layers": [] }));
    for at in places() {
        let ours = |name| statistic(name, (0..10).map(|n| member(n, at)));
        for name in &STATISTICS[1..] {
            let expected = ours(name) - statistic(name, (0..5).map(|n| theirs(n, at)));
            near(&viewer.at_hpa(&layer(name, json!({ "minus": "nest" })), at), expected, 0.005);
        }
        near(
            &viewer.at_hpa(&layer("max", json!({ "minus": "run" })), at),
            ours("max") - theirs(0, at),
            0.005,
        );
    }
    let slice = layer("spread", json!({ "type": "slice", "minus": "nest", "at": 480 }));
    viewer.show(json!({ "datasets": { "nest": "nest" }, "camera": { "pitch": 90, "distance_km": 900 }, "layers": [slice] }));
    for (at, found) in drawn(&mut viewer) {
        let expected = statistic("spread", (0..10).map(|n| member(n, at)))
            - statistic("spread", (0..5).map(|n| theirs(n, at)));
        near(&found, expected, 0.005);
    }
}

#[test]
fn on_the_other_axis_each_member_has_its_own_heights() {
    let (data, levels) = (Datasets::default(), pressure_levels([1000, 700, 200].into_iter()));
    let scale_height = |n: u32| 6800.0 + 100.0 * f64::from(n);
    let fields = |value: &dyn Fn(u32, [f64; 3]) -> f64| {
        let field = |n| data.field(&grid(), &levels, None, &|lon, lat, hpa| value(n, [lon, lat, hpa]));
        (0..6).map(|n| (TIMES[0], n, field(n))).collect()
    };
    let heights = fields(&|n, [.., hpa]| scale_height(n) * (1000.0 / hpa).ln());
    data.add("eps", 6, &[("x", "K", fields(&member)), ("geopotential_height", "m", heights)]);
    let mut viewer = data.viewer("eps");
    let expected = |name, [lon, lat, m]: [f64; 3]| {
        statistic(name, (0..6).map(|n| member(n, [lon, lat, 1000.0 * (-m / scale_height(n)).exp()])))
    };
    for name in STATISTICS {
        near(
            &viewer.at_m(&layer(name, json!({})), [8.3, 52.1, 4900.0]),
            expected(name, [8.3, 52.1, 4900.0]),
            0.005,
        );
    }
    let slice = layer("spread", json!({ "type": "slice", "axis": "lat", "at": 51.7 }));
    viewer.show(json!({ "vertical": { "axis": "height", "range": [0, 10_000] }, "layers": [slice] }));
    for (at, found) in drawn(&mut viewer) {
        near(&found, expected("spread", at), 0.005);
    }
}

/// The places of some pixels, with the values that the GPU has there.
fn drawn(viewer: &mut Asker) -> Vec<([f64; 3], Value)> {
    let pick = |n: u32| {
        let pick = viewer.0.viewer.pick([16.0 + 4.1 * f64::from(n % 8), 14.0 + 3.1 * f64::from(n / 8)]);
        viewer.0.viewer.device().wait();
        let pick = pollster::block_on(pick)?;
        let (Altitude::PressureHpa(level) | Altitude::HeightM(level)) = pick.place.altitude;
        Some(([pick.place.lon, pick.place.lat, level], json!(pick.value)))
    };
    let found: Vec<_> = (0..56).filter_map(pick).collect();
    assert!(found.len() > 8, "{found:?}");
    found
}

#[test]
fn slices_show_the_exact_statistic_in_each_pixel() {
    let (data, mut viewer) = on_pressures(50);
    add(&data, "sigma", 7, &sigma());
    add(&data, "flat", 7, &Levels::Surface);
    let scene = |slice: Value| {
        json!({ "datasets": { "sigma": "sigma", "flat": "flat" }, "path": [[2, 43], [9, 52], [18, 50]], "layers": [slice],
            "camera": { "heading": 30, "distance_km": 2500 }, "vertical": { "range": [700, 350], "exaggeration": 150 } })
    };
    for name in &STATISTICS[1..] {
        for (place, count) in [
            (json!({ "axis": "level", "at": 480 }), 50),
            (json!({ "axis": "lat", "at": 51.7, "dataset": "sigma" }), 7),
            (json!({ "axis": "path" }), 50),
            (json!({ "dataset": "flat" }), 7),
        ] {
            let mut slice = layer(name, place);
            slice["type"] = "slice".into();
            viewer.show(scene(slice.clone()));
            for (mut at, found) in drawn(&mut viewer) {
                at[2] = if slice["dataset"] == "flat" { 500.0 } else { at[2] };
                within(&found, bounds(name, count, at, 0.003));
            }
        }
    }
}

#[test]
fn the_flat_section_has_the_exact_lines_and_fill() {
    const PLOT: DVec2 = DVec2::new(200.0, 400.0);
    let (_, mut viewer) = on_pressures(10);
    let layers = [
        layer("above", json!({ "type": "slice", "axis": "path", "filter": [30, 70] })),
        layer("above", json!({ "type": "contours", "axis": "path", "values": [30] })),
    ];
    viewer.show(json!({ "path": [[2, 43], [18, 57]], "layers": layers }));
    let section = viewer.0.viewer.section().unwrap();
    let chance = |pixel: DVec2, slack| {
        let [lon, lat, _, hpa] = section.place(pixel / PLOT);
        bounds("above", 10, [lon, lat, hpa], slack)
    };
    let segments = &section.chart(PLOT).lines[0].segments;
    assert!(segments.len() > 10);
    for end in segments.iter().flatten() {
        // A pixel is 0.12 K.
        let [low, high] = chance(DVec2::new(end[0].into(), end[1].into()), 0.03);
        assert!(low < 25.0 && high > 25.0, "{end:?}");
    }
    let fill = section.fill([200, 400], 1.0);
    for (n, pixel) in fill.iter().enumerate() {
        let [low, high] = chance(DVec2::new((n % 200) as f64, (n / 200) as f64) + 0.5, 0.02);
        let (is_inside, is_outside) = (low > 25.0 && high < 75.0, high < 25.0 || low > 75.0);
        assert!(if pixel[3] == 255 { !is_outside } else { !is_inside }, "{n}: {low} to {high}");
    }
    assert!(fill.iter().filter(|pixel| pixel[3] == 255).count() > 1000);
}

#[test]
fn surfaces_lie_within_a_voxel_and_their_read_outs_are_exact() {
    let (_, mut viewer) = on_pressures(10);
    // 128 slices from 1000 to 200 hPa are 0.43 K apart, and the columns are a sixteenth of a cell.
    let voxel = 0.43 + 0.5 * 5.0 / 16.0;
    for (name, value) in [("above", 30.0), ("below", 100.0), ("max", 255.0), ("spread", 2.5)] {
        let layers = [layer(name, json!({ "value": value }))];
        viewer.show(json!({ "camera": { "pitch": 80 }, "layers": layers }));
        for (at, _) in drawn(&mut viewer) {
            let is_chance = value > 10.0 && value <= 100.0;
            let [low, high] = bounds(name, 10, at, if is_chance { voxel } else { 0.03 });
            assert!(low < value && value < high + 1e-9, "{name} at {at:?}: {low} to {high}");
        }
        let hit = json!(viewer.0.pick([30.0, 22.0]));
        let at = ["lon", "lat", "pressure_hpa"].map(|member| hit[member].as_f64().unwrap());
        within(&hit["value"], bounds(name, 10, at, 0.001));
    }
}
