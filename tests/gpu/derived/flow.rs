//! Trajectories, streamlines, their particles, and spaghetti. The wind is from the south, and air rises faster eastward.

use serde_json::{Value, json};
use skybrick_viewer::Question;

use super::datasets::{Asker, Datasets, lon_lat_grid, near, pressure_levels};
use crate::support::TIMES;

/// 1° of latitude in an hour.
const SOUTHERLY: f64 = 111_194.93 / 3600.0;

fn viewer() -> Asker {
    let (data, grid) = (Datasets::default(), lon_lat_grid([81, 81], 0.25));
    let levels = pressure_levels((1..=10).rev().map(|n| 100 * n));
    let steady = |of: &dyn Fn(f64, f64, f64) -> f64| {
        TIMES.map(|time| (time, 0, data.field(&grid, &levels, None, of))).into()
    };
    let variables = [
        ("eastward_wind", "m/s", steady(&|_, _, _| 0.0)),
        ("northward_wind", "m/s", steady(&|_, _, _| SOUTHERLY)),
        // In 12 h, 30 hPa for each degree of longitude.
        ("w", "Pa/s", steady(&|lon, _, _| -3000.0 * lon / 43_200.0)),
        ("lid", "1", steady(&|lon, _, hpa| if lon < 10.0 { 1000.0 - hpa } else { f64::NAN })),
    ];
    data.add("flow", 1, &variables);
    let mut viewer = data.viewer("flow");
    viewer.0.resize([400.0, 400.0]);
    viewer
}

/// From so far above that no height shows.
fn show(viewer: &mut Asker, layers: Value) -> Value {
    let status = viewer
        .show(json!({ "camera": { "chart": true }, "vertical": { "range": [1000, 100] }, "layers": layers }));
    assert!(status["layers"].as_array().unwrap().iter().all(|layer| layer["problem"].is_null()), "{status}");
    status
}

/// Each point's longitude, latitude, seconds, and how much of it shows.
fn particles(viewer: &mut Asker) -> Vec<Vec<[f64; 4]>> {
    let lines: Vec<Vec<[f64; 4]>> =
        serde_json::from_value(viewer.ask(&json!({}), Question::Particles)[0]["lines"].take()).unwrap();
    let placed = |&[x, y, seconds, shown]: &[f64; 4]| {
        let [lon, lat] = viewer.0.viewer.place_at([x, y]).unwrap();
        [lon, lat, seconds, shown]
    };
    lines.iter().map(|points| points.iter().map(placed).collect()).collect()
}

#[test]
fn trajectories_start_in_their_box_and_are_selected_by_their_ascent() {
    let mut viewer = viewer();
    let seeds = json!({ "lon": [1, 19], "lat": [41, 43], "level": [950, 900], "count": 90 });
    show(&mut viewer, json!([{ "type": "trajectories", "seeds": seeds, "ascent": 450 }]));
    let paths = particles(&mut viewer);
    // Those east of 15°, which are 4 of the 18.
    assert!((19..=21).contains(&paths.len()), "{}", paths.len());
    for points in &paths {
        let [first, last] = [points[0], points[points.len() - 1]];
        assert!(
            first[0] > 14.99 && (last[0] - first[0]).abs() < 0.01 && (40.99..43.01).contains(&first[1]),
            "{first:?}"
        );
        assert!((last[1] - first[1] - 12.0).abs() < 0.01 && last[2] == 43_200.0, "{last:?}");
    }
    let note = viewer.0.viewer.snapshot().legends[0].note.to_string();
    assert_eq!(note, format!("12 h from 2020-01-01 00:00 UTC · {} of 90 rise by 450 hPa", paths.len()));
    assert!(
        viewer.0.image().unwrap().pixels.iter().filter(|pixel| pixel[0].abs_diff(pixel[2]) > 80).count()
            > 2000
    );
}

#[test]
fn seeds_lie_on_a_surface_and_paths_take_the_colours_of_a_field() {
    let mut viewer = viewer();
    let seeds =
        json!({ "on": { "variable": "lid", "value": 300 }, "lon": [0, 20], "lat": [58, 59], "count": 40 });
    let layer = json!({ "type": "trajectories", "seeds": seeds, "start": TIMES[2], "hours": -6, "color_by": "= pressure + 0 * w * 1 s" });
    let status = show(&mut viewer, json!([layer]));
    let paths = particles(&mut viewer);
    assert!(
        (19..=21).contains(&paths.len())
            && paths.iter().all(|points| points[0][0] < 10.0 && points[0][2] == -21_600.0)
    );
    // They end at 700 hPa, and began up to 150 hPa lower.
    near(&status["layers"][0]["range"][0], 70_000.0, 1000.0);
    near(&status["layers"][0]["range"][1], 85_000.0, 1500.0);
}

#[test]
fn particles_follow_the_streamlines_at_the_winds_speed_and_are_hidden_under_a_surface() {
    let mut viewer = viewer();
    let lid = json!({ "variable": "lid", "value": 700 });
    show(&mut viewer, json!([{ "type": "streamlines", "at": 800 }]));
    let lines = particles(&mut viewer);
    let mut lons = Vec::from_iter(lines.iter().map(|points| points[0][0]));
    lons.sort_by(f64::total_cmp);
    assert!(
        lons[0] < 2.5 && lons[lons.len() - 1] > 17.5 && lons.windows(2).all(|pair| pair[1] - pair[0] < 4.5),
        "{lons:?}"
    );
    for [a, b] in lines.iter().map(|points| [points[0], points[points.len() - 1]]) {
        assert!(
            (b[0] - a[0]).abs() < 0.011
                && (3600.0 * (b[1] - a[1]) / (b[2] - a[2]) - 1.0).abs() < 0.01
                && a[3] == 1.0,
            "{a:?} {b:?}"
        );
    }
    for (opacity, shown) in [(0.5, 0.5), (1.0, 0.0)] {
        let mut lid = lid.clone();
        lid["opacity"] = opacity.into();
        show(&mut viewer, json!([{ "type": "streamlines", "at": 800 }, lid]));
        let points = particles(&mut viewer).concat();
        assert!(
            points.iter().all(|it| it[0] > 9.0 || it[3] == shown)
                && points.iter().all(|it| it[0] < 10.5 || it[3] == 1.0)
        );
        assert_eq!(points.iter().any(|it| it[0] < 9.0), shown > 0.0);
    }
}

#[test]
fn on_a_section_streamlines_rise_as_the_air_does() {
    let mut viewer = viewer();
    let layers = json!([{ "type": "streamlines", "axis": "path" }]);
    viewer.show(
        json!({ "path": [[10, 41], [10, 59]], "vertical": { "range": [1000, 100] }, "layers": layers }),
    );
    let (section, size) = (viewer.0.viewer.section().unwrap(), glam::DVec2::new(600.0, 300.0));
    let place = |[x, y, _]: [f32; 3]| section.place(glam::DVec2::new(x.into(), y.into()) / size);
    let segments = section.chart(size).lines.remove(0).segments;
    let slopes = segments.iter().map(|ends| ends.map(place)).map(|[a, b]| (b[3] - a[3]) / (b[1] - a[1]));
    // The others are the arrows' wings.
    let true_ones = slopes.filter(|hpa_a_degree| (hpa_a_degree + 25.0).abs() < 0.3).count();
    assert!(segments.len() > 200 && true_ones > segments.len() * 8 / 10, "{true_ones} of {}", segments.len());
}

#[test]
fn spaghetti_have_each_members_contour_in_its_own_colour() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([21, 21], 1.0));
    let levels = pressure_levels([850, 500].into_iter());
    let member =
        |n: u32| (TIMES[0], n, data.field(&grid, &levels, None, &|lon, _, _| lon - 3.0 * f64::from(n)));
    data.add("eps", 4, &[("h", "m", (0..4).map(member).collect())]);
    let mut viewer = data.viewer("eps");
    viewer.0.resize([400.0, 400.0]);
    let status =
        show(&mut viewer, json!([{ "type": "contours", "at": 500, "spaghetti": true, "values": [5] }]));
    assert_eq!(status["layers"][0]["members"], 4);
    let (image, mut found) = (viewer.0.image().unwrap(), Vec::new());
    let row = &image.pixels[200 * 400..][..400];
    for (x, pixel) in
        row.iter().enumerate().filter(|(_, pixel)| (0..3).any(|n| pixel[n].abs_diff(row[0][n]) > 60))
    {
        let lon = viewer.0.viewer.place_at([x as f64 + 0.5, 200.5]).unwrap()[0];
        assert!((lon - lon.round()).abs() < 0.2, "{lon}");
        found.push((lon.round(), pixel[0] > pixel[2]));
    }
    found.dedup();
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.0)), [5.0, 8.0, 11.0, 14.0]);
    assert_ne!(found[0].1, found[3].1);
}
