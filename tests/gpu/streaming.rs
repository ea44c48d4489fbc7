//! What is fetched and kept, and what happens when data or the device are not there.

use serde_json::{Value, json};
use skybrick_field::Levels;
use skybrick_viewer::{Command, GpuUse, Offscreen, Quality, Settings, State, set_step_ms};

use crate::{
    fields::{global, jet, mountains, pressure_levels, regional},
    pictures::assert_alike,
    support::{Field, Files, Formula, TIMES, device, scene},
};

const SIZE: [f64; 2] = [160.0, 100.0];

fn field(grid: skybrick_field::Grid, values: Formula) -> Field {
    Field { grid, levels: pressure_levels(), surface: None, values }
}

fn looking_at(lon: f64, distance_km: f64) -> Value {
    let camera = json!({ "lon": lon, "lat": 10, "distance_km": distance_km, "heading": 0, "pitch": 60 });
    json!({ "camera": camera, "vertical": { "exaggeration": 10 }, "layers": [{ "type": "isosurface", "value": 8 }] })
}

fn assert_picks_agree_with_probes(viewer: &mut Offscreen, value: f64) {
    for x in [20.0, 70.0, 90.0, 140.0] {
        let place = viewer.pick([x, 50.0]).unwrap().place;
        let exact = viewer.probe("z", place).unwrap().unwrap();
        assert!((exact - value).abs() < 0.01, "{exact} at {place:?}");
    }
}

/// The grid is wider than a 3-D texture may be, and changes from each column to the next.
#[test]
fn zooming_in_reaches_full_resolution_within_the_budget() {
    let values =
        |lon: f64, lat: f64, hpa: f64| 7.0 * (1000.0 / hpa).ln() + (17.0 * lon).sin() * (13.0 * lat).cos();
    let levels = Levels::Pressure { pa: vec![1e5, 4e4, 1e4] };
    let files = Files::dataset(&[("z", &[Field { levels, ..field(global(2200), values) }])]);
    // Of 2200 × 1101 columns in tier 0, and so on.
    let stored = 35 * 18 + 18 * 9 + 9 * 5 + 5 * 3 + 3 * 2 + 2 + 1;
    let mut viewer = files.viewer(SIZE, Settings { memory_mb: 48, ..Settings::default() });

    viewer.show(scene(looking_at(0.0, 60_000.0))).unwrap();
    assert!(!viewer.viewer.status().full_resolution && files.take_brick_count() < stored / 20);
    for lon in [30.0, 180.0, -179.0] {
        viewer.show(scene(looking_at(lon, 1200.0))).unwrap();
        let status = viewer.viewer.status();
        assert!(status.full_resolution && status.gpu_bytes <= 48 << 20, "{status:?}");
        assert!(files.take_brick_count() < stored / 10);
        assert_picks_agree_with_probes(&mut viewer, 8.0);
    }
}

/// Picks do not read the display volumes, which share one texture.
#[test]
fn a_finer_region_and_its_backdrop_are_each_drawn_from_their_own_place() {
    let values = |lon: f64, lat: f64, hpa: f64| 7.0 * (1000.0 / hpa).ln() + 3.0 * lon.sin() * lat.cos();
    let levels = Levels::Pressure { pa: vec![1e5, 4e4, 1e4] };
    let files = Files::dataset(&[("z", &[Field { levels, ..field(regional(1200, 900), values) }])]);
    let mut viewer = files.viewer(SIZE, Settings { memory_mb: 48, ..Settings::default() });
    let mut wanted = looking_at(180.0, 150.0);
    (wanted["camera"]["lat"], wanted["camera"]["pitch"]) = (json!(30), json!(20));
    wanted["layers"] = json!([{ "type": "volume", "opacity": [[4, 0], [20, 0.05]] }]);
    assert_alike(&mut viewer, wanted, "two regions");
    let [finest, backdrop] = viewer.viewer.status().layers[0].thinning;
    assert!(finest == 1 && backdrop > 2, "{finest}, {backdrop}");
}

#[test]
fn the_next_times_are_ready_before_they_are_asked_for() {
    let at = |values| field(regional(21, 16), values);
    let fields = [
        at(|lon, _, hpa| hpa + lon.sin()),
        at(|_, lat, hpa| hpa + 100.0 + lat.sin()),
        at(|_, _, hpa| hpa + 200.0),
    ];
    let files = Files::dataset(&[("z", &fields)]);
    let mut viewer = files.viewer(SIZE, Settings::default());
    for (n, time) in TIMES.into_iter().enumerate() {
        viewer.show(scene(json!({ "time": time, "layers": [{ "type": "slice", "at": 500 }] }))).unwrap();
        assert_eq!(files.take_brick_count() == 0, n > 0);
        assert_eq!(viewer.viewer.status().time, time.parse().ok());
        assert!((viewer.pick([80.0, 50.0]).unwrap().value - (500.0 + 100.0 * n as f64)).abs() < 1.1);
        viewer.rest();
        files.take_brick_count();
    }
}

#[test]
fn work_that_is_spread_over_updates_gives_the_same_picture() {
    let ground = Field { surface: Some(mountains), ..field(regional(61, 46), jet) };
    let files = Files::dataset(&[("z", &[ground])]);
    let layers = json!([{ "normals": {}, "opacity": 0.4 }, { "type": "contours", "at": 500 }]);
    let wanted = scene(json!({ "map": true, "terrain": true, "layers": layers }));
    let mut at_once = files.viewer(SIZE, Settings::default());
    at_once.show(wanted.clone()).unwrap();

    set_step_ms(1.0);
    let mut in_steps = files.viewer(SIZE, Settings::default());
    in_steps.show(wanted).unwrap();
    assert!(in_steps.image().unwrap() == at_once.image().unwrap());

    // Other contours take several updates, but a drag cannot wait for them.
    for (quality, hpa, shown) in [(Quality::Exact, 400.0, 500.0), (Quality::Dragged(1.0), 300.0, 300.0)] {
        let mut moved = in_steps.viewer.resolved_scene().clone();
        moved.layers.as_mut().unwrap()[1].at = Some(hpa);
        in_steps.viewer.send(Command::SetScene(moved.into()));
        in_steps.viewer.send(Command::SetQuality(quality));
        in_steps.viewer.update(GpuUse::Free);
        assert_eq!(in_steps.viewer.status().layers[1].layer.at, Some(shown));
    }
}

#[test]
fn a_reduced_loop_fetches_a_coarser_tier_says_so_and_is_sharp_again_when_it_stops() {
    let field = Field { grid: regional(321, 241), levels: pressure_levels(), surface: None, values: jet };
    let files = Files::dataset(&[("jet", &[field])]);
    let mut viewer = files.viewer([640.0, 480.0], Settings { prefetch: false, ..Settings::default() });
    let wanted = scene(json!({ "layers": [{ "type": "slice", "variable": "jet" }] }));
    let thinning = [Quality::Reduced(1), Quality::Exact].map(|quality| {
        viewer.viewer.send(Command::SetQuality(quality));
        viewer.show(wanted.clone()).unwrap();
        let status = viewer.viewer.status();
        assert!(files.take_brick_count() > 0);
        (status.layers[0].thinning[0], status.full_resolution)
    });
    assert_eq!(thinning, [(2, false), (1, true)]);
}

#[test]
fn a_picture_keeps_its_label_until_the_next_one_has_come() {
    let at = |values| field(regional(21, 16), values);
    let files = Files::dataset(&[("z", &[at(jet), at(|_, _, hpa| hpa), at(jet)])]);
    let mut viewer = files.viewer(SIZE, Settings { prefetch: false, ..Settings::default() });
    viewer.show(scene(json!({}))).unwrap();
    let mut later = viewer.viewer.resolved_scene().clone();
    later.time = TIMES[1].parse().ok();
    viewer.viewer.send(Command::SetScene(later.into()));
    viewer.viewer.update(GpuUse::Free);
    let status = viewer.viewer.status();
    assert_eq!((status.state, status.time), (State::Loading, TIMES[0].parse().ok()));

    // Going back makes the request needless.
    let requests = viewer.viewer.cache().take_requests(8);
    viewer.viewer.send(Command::SetScene(scene(json!({ "time": TIMES[0] })).into()));
    viewer.viewer.update(GpuUse::Free);
    assert_eq!(viewer.viewer.cache().take_cancelled(), [requests[0].key.clone()]);
}

#[test]
fn a_damaged_brick_is_named_and_can_be_fetched_again() {
    let files = Files::dataset(&[("z", &[field(regional(21, 16), jet)])]);
    let flip = || {
        let mut contents = files.contents.lock().unwrap();
        let (path, bytes) = contents
            .iter_mut()
            .find(|(_, bytes)| !bytes.starts_with(b"SKYI") && bytes.starts_with(b"SKY"))
            .unwrap();
        bytes[20] ^= 1;
        path.clone()
    };
    let (path, mut viewer) = (flip(), files.viewer(SIZE, Settings::default()));
    let error = viewer.show(scene(json!({}))).unwrap_err();
    assert_eq!(
        (error.code(), error.to_string()),
        ("damaged_data", format!("{path} is damaged: its checksum is wrong"))
    );
    flip();
    viewer.viewer.cache().retry();
    viewer.show(scene(json!({}))).unwrap();
}

#[test]
fn a_layer_without_data_says_so_and_the_others_are_drawn() {
    let files = Files::dataset(&[("z", &[field(regional(21, 16), jet)])]);
    let mut viewer = files.viewer(SIZE, Settings::default());
    viewer
        .show(scene(json!({ "layers": [{ "variable": "nothing" }, { "type": "slice" }, { "member": 3 }] })))
        .unwrap();
    let problems: Vec<_> = viewer
        .viewer
        .status()
        .layers
        .iter()
        .map(|layer| layer.problem.as_ref().map(|error| error.code()))
        .collect();
    assert_eq!(problems, [Some("unknown_variable"), None, Some("absent")]);
    assert_eq!(viewer.pick([80.0, 50.0]).unwrap().layer, 1);
}

#[test]
fn the_picture_comes_back_on_another_device_without_fetching() {
    let files = Files::dataset(&[("z", &[field(regional(21, 16), jet)])]);
    let mut viewer = files.viewer(SIZE, Settings::default());
    viewer.show(scene(json!({}))).unwrap();
    let (before, shown) = (viewer.image().unwrap(), viewer.viewer.resolved_scene().clone());
    files.take_brick_count();
    viewer.set_device(device());
    viewer.show(shown).unwrap();
    assert!(viewer.image().unwrap() == before && files.take_brick_count() == 0);
}

/// Mesospheric winds are the strongest, and would otherwise set the thresholds.
#[test]
fn the_first_view_ends_at_100_hpa_and_ignores_what_is_above() {
    let values = |lon, lat, hpa: f64| if hpa < 60.0 { 140.0 } else { jet(lon, lat, hpa) };
    let levels = Levels::Pressure {
        pa: [1000, 850, 700, 500, 400, 300, 200, 100, 50, 10, 1].map(|hpa| f64::from(hpa) * 100.0).into(),
    };
    let mut viewer = Files::dataset(&[("z", &[Field { levels, ..field(regional(41, 31), values) }])])
        .viewer(SIZE, Settings::default());
    viewer.show(scene(json!({}))).unwrap();
    assert_eq!(viewer.viewer.resolved_scene().vertical.range, Some([1000.0, 100.0]));
    assert!(
        viewer
            .viewer
            .resolved_scene()
            .layers()
            .iter()
            .all(|layer| (40.0..74.0).contains(&layer.value.unwrap()))
    );
    assert!((70.0..=80.0).contains(&viewer.viewer.histogram(&Default::default()).unwrap().range[1]));
}
