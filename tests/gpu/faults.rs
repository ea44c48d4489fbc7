//! A store that fails, and answers late and in any order. Each field's values tell which it is.

use std::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

use fastrand::Rng;
use glam::DVec2;
use serde_json::{Value, json};
use skybrick_bricks::{FieldIndex, MANIFEST_PATH, Manifest, Precision};
use skybrick_field::{Altitude, Levels, Place};
use skybrick_viewer::{Answer, Command, Error, GpuUse, Layer, Offscreen, Question, Request, Settings, State};

use crate::{
    fields::regional,
    support::{Files, TIMES, brick_count, scene},
};

const SIZE: [f64; 2] = [96.0, 64.0];
const MIDDLE: [f64; 2] = [48.0, 32.0];

/// Its values lie from 1 to 31 above 100 times its number, and rise northward. It has a coarse tier.
fn numbered(files: &Files, number: usize) -> FieldIndex {
    let grid = regional(241, 181);
    let values = files.array(&grid, 3, Precision::Values, |[i, j], level| {
        (100 * number + 1) as f32 + j as f32 / 6.0 + ((i * (number + 3) + level) % 97) as f32 * 1e-3
    });
    let levels = Levels::Height { m: vec![0.0, 4000.0, 8000.0] };
    FieldIndex { grid, levels, blend: Default::default(), values, coordinate: None, ground: None }
}

/// Run `n` has the fields `3n` to `3n + 2` at its three times.
fn run(n: usize) -> Files {
    let files = Files::default();
    files.list(vec![("z", (3 * n..3 * n + 3).map(|number| numbered(&files, number)).collect())]);
    files
}

fn number_of(value: f64) -> usize {
    (value / 100.0) as usize
}

fn at_time(time: usize, layers: Value) -> skybrick_viewer::Scene {
    let camera = json!({ "lon": 180, "lat": 35, "distance_km": 5000, "heading": 0, "pitch": 90 });
    scene(json!({ "time": TIMES[time], "camera": camera, "path": [[165, 22], [165, 48]], "layers": layers }))
}

fn slice() -> Value {
    json!([{ "type": "slice", "at": 4000 }])
}

type Asked<T> = Pin<Box<dyn Future<Output = Result<T, Error>>>>;

fn answered<T>(future: &mut Asked<T>) -> Option<Result<T, Error>> {
    match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(answer) => Some(answer),
        Poll::Pending => None,
    }
}

/// As a page does, after some 160 steps.
fn put_work_off() {
    skybrick_viewer::set_step_ms(0.05);
}

/// Serves a viewer as a page does, but only when it is told to.
struct Host {
    screen: Offscreen,
    /// What is at `data/`, and at `other/`.
    folders: [Files; 2],
    in_flight: Vec<Request>,
}

impl Host {
    fn new(folders: [Files; 2], settings: Settings) -> Self {
        Self { screen: folders[0].viewer(SIZE, settings), folders, in_flight: Vec::new() }
    }

    fn update(&mut self) {
        let viewer = &mut self.screen.viewer;
        viewer.update(GpuUse::Free);
        let cancelled = viewer.cache().take_cancelled();
        self.in_flight.retain(|request| !cancelled.contains(&request.key));
        self.in_flight.extend(viewer.cache().take_requests(16));
        viewer.device().wait();
    }

    fn file(&self, request: &Request) -> Result<Vec<u8>, String> {
        let folder = &self.folders[usize::from(request.url.starts_with("other"))];
        folder.read(&request.fetch).map_err(|_| "HTTP 404".into())
    }

    fn answer(&mut self, request: &Request, bytes: Result<Vec<u8>, String>) {
        self.screen.viewer.cache().receive(&request.key, bytes.as_deref().map_err(String::clone));
    }

    /// Serves and draws until nothing is left to do. `fault` may give another answer than the file.
    fn settle(&mut self, mut fault: impl FnMut(&Request, Vec<u8>) -> Result<Vec<u8>, String>) {
        loop {
            self.update();
            let viewer = &self.screen.viewer;
            if viewer.needs_draw() {
                self.screen.redraw();
            } else if self.in_flight.is_empty() && !viewer.waits_for_gpu() {
                return;
            }
            for request in std::mem::take(&mut self.in_flight) {
                self.answer(&request, self.file(&request).and_then(|bytes| fault(&request, bytes)));
            }
        }
    }

    fn show(&mut self, time: usize, layers: Value) {
        self.screen.viewer.send(Command::SetScene(at_time(time, layers).into()));
        self.settle(|_, bytes| Ok(bytes));
    }

    /// The time of the status, and the number of the field in the middle of the picture.
    fn label_and_picture(&mut self) -> (usize, usize) {
        let time = self.screen.viewer.status().time;
        let label = TIMES.iter().position(|text| text.parse().ok() == time).unwrap();
        (label, number_of(self.screen.pick(MIDDLE).unwrap().value))
    }
}

const NO_PREFETCH: Settings = Settings { memory_mb: 512, prefetch: false, full_resolution: false };

type Fault = fn(Vec<u8>) -> Result<Vec<u8>, String>;

const FAULTS: [(&str, Fault); 4] = [
    ("fetch_failed", |_| Err("HTTP 500".into())),
    ("damaged_data", |bytes| Ok(bytes[..bytes.len() / 2].into())),
    ("damaged_data", |bytes| Ok(bytes.iter().map(|byte| byte ^ 1).collect())),
    ("damaged_data", |_| Ok(b"<!doctype html><title>Not found</title>".into())),
];

/// Each request that a step in time needs fails in its turn, in each way.
#[test]
fn a_request_that_fails_is_named_and_leaves_no_hole_and_no_wrong_label() {
    put_work_off();
    let files = run(0);
    let mut host = Host::new([files.clone(), files], NO_PREFETCH);
    let mut outcomes = Vec::new();
    for broken in 0.. {
        // Without what it has cached.
        host.screen.viewer.send(Command::SetSource("data".into()));
        host.show(0, slice());
        let whole = host.screen.layers_image().unwrap();

        let ((code, fault), mut count, mut url) = (FAULTS[broken % 4], 0, None);
        host.screen.viewer.send(Command::SetScene(at_time(1, slice()).into()));
        host.settle(|request, bytes| {
            count += 1;
            if count != broken / 4 + 1 {
                return Ok(bytes);
            }
            url = Some(request.url.clone());
            fault(bytes)
        });
        let Some(url) = url else { break };
        let status = host.screen.viewer.status();
        let error = status.error.unwrap();
        assert_eq!((status.state, error.code()), (State::Failed, code));
        assert!(error.to_string().contains(url.trim_start_matches("data/")), "{error}");

        // It is either the old picture, or a coarse one of the new time that says so.
        let (label, picture) = host.label_and_picture();
        assert_eq!((picture, status.full_resolution), (label, label == 0), "{url}");
        let pixels = whole.pixels.iter().zip(host.screen.layers_image().unwrap().pixels);
        assert!(pixels.into_iter().all(|(before, now)| before[3] == now[3]), "{url} has left a hole");
        outcomes.push(label);

        host.screen.viewer.cache().retry();
        host.settle(|_, bytes| Ok(bytes));
        let status = host.screen.viewer.status();
        assert_eq!(
            (status.state, status.full_resolution, host.label_and_picture()),
            (State::Settled, true, (1, 1))
        );
        host.show(2, slice());
    }
    // A list and the coarse bricks; a list and the fine ones. The index came with the first time's scale.
    assert_eq!(outcomes, [[0; 8], [1; 8]].concat());
}

#[test]
fn a_time_that_could_not_be_prefetched_is_tried_again_when_it_is_wanted() {
    put_work_off();
    let files = run(0);
    let mut host = Host::new([files.clone(), files], Settings::default());
    host.screen.show(at_time(0, slice())).unwrap();
    host.settle(|_, _| Err("offline".into()));
    assert_eq!(host.screen.viewer.status().state, State::Settled);
    host.show(1, slice());
    assert_eq!((host.screen.viewer.status().state, host.label_and_picture()), (State::Settled, (1, 1)));
}

#[test]
fn nothing_finer_is_fetched_before_the_first_frame() {
    put_work_off();
    let files = run(0);
    let mut host = Host::new([files.clone(), files], Settings::default());
    host.screen.viewer.send(Command::SetScene(at_time(0, slice()).into()));
    let mut bricks = 0;
    for _ in 0..20 {
        host.update();
        for request in std::mem::take(&mut host.in_flight) {
            bricks += brick_count(&request.fetch);
            host.answer(&request, host.file(&request));
        }
    }
    // 121 × 91 columns.
    assert!(bricks == 4 && host.screen.viewer.needs_draw());
    host.settle(|_, bytes| Ok(bytes));
    assert!(host.screen.viewer.status().full_resolution);
}

#[test]
fn a_maximum_is_of_one_run_though_that_is_replaced_during_the_search() {
    put_work_off();
    let mut host = Host::new([run(1), run(0)], NO_PREFETCH);
    host.show(0, json!([]));
    let mut maximum: Asked<_> = Box::pin(host.screen.viewer.ask(Layer::default(), Question::Maximum, None));
    // The first stack of bricks gives a greatest value so far, which no value of the other run reaches.
    let mut bricks = 0;
    while bricks < 2 {
        host.update();
        for request in std::mem::take(&mut host.in_flight) {
            bricks += brick_count(&request.fetch);
            host.answer(&request, host.file(&request));
        }
    }
    assert!(answered(&mut maximum).is_none());
    host.screen.viewer.send(Command::SetSource("other".into()));
    host.settle(|_, bytes| Ok(bytes));
    let Some(Ok(Answer::Extreme(Some(found)))) = answered(&mut maximum) else {
        panic!("there is no maximum")
    };
    assert_eq!(number_of(found.value), 0);
}

/// Time, run and thresholds change at random while answers come in any order, fail, or come after their
/// request was cancelled. Each frame and each answer must be wholly of the field that its label names.
#[test]
fn scrubbing_and_replacing_the_dataset_never_mislabel_anything() {
    put_work_off();
    let runs = [run(0), run(1), run(2)];
    let manifests = runs.each_ref().map(|files| files.contents.lock().unwrap()[MANIFEST_PATH].clone());
    let run_of = |manifest: &skybrick_bricks::Manifest| {
        manifests
            .iter()
            .position(|bytes| skybrick_bricks::Manifest::parse(bytes).unwrap() == *manifest)
            .unwrap()
    };
    let layers = json!([
        { "type": "slice", "at": 4000 },
        { "type": "contours", "at": 4000, "interval": 8 },
        { "type": "contours", "axis": "path", "interval": 8 },
    ]);
    let mut host = Host::new([runs[0].clone(), runs[2].clone()], Settings::default());
    host.show(0, layers.clone());

    let (mut rng, mut time, mut in_folder) = (Rng::with_seed(8), 0, 0);
    let mut probes: Vec<(usize, Asked<Option<f64>>)> = Vec::new();
    let (mut frames, mut values, mut labels, mut seen) = (0, 0, 0, [false; 9]);
    for _ in 0..2500 {
        let viewer = &mut host.screen.viewer;
        match rng.usize(..100) {
            0..4 => {
                time = rng.usize(..3);
                viewer.send(Command::SetScene(at_time(time, layers.clone()).into()));
            }
            4 => viewer.send(Command::SetSource(["data", "other"][rng.usize(..2)].into())),
            // The run in `data/` is replaced, and the old one's files are gone.
            5 => {
                in_folder = 1 - in_folder;
                host.folders[0] = runs[in_folder].clone();
                viewer
                    .renew(&format!("data/{MANIFEST_PATH}"), Manifest::parse(&manifests[in_folder]).unwrap());
            }
            6..9 => viewer.cache().retry(),
            9..14 => {
                let place =
                    Place { lon: 162.0 + 36.0 * rng.f64(), lat: 35.0, altitude: Altitude::HeightM(900.0) };
                let answer = viewer.ask(Layer::default().with_variable("z"), Question::Value(place), None);
                let value =
                    async { answer.await.map(|it| if let Answer::Value(value) = it { value } else { None }) };
                probes.push((time, Box::pin(value)));
            }
            14..40 => {
                let late = host.in_flight.clone();
                host.update();
                let cancelled: Vec<_> = late.into_iter().filter(|it| !host.in_flight.contains(it)).collect();
                cancelled.iter().for_each(|request| host.answer(request, host.file(request)));
            }
            40..50 if viewer.needs_draw() => {
                host.screen.redraw();
                let viewer = &host.screen.viewer;
                let (status, run) = (viewer.status(), run_of(&viewer.shown_manifest().unwrap()));
                let chart = viewer.section().unwrap().chart(DVec2::new(600.0, 200.0));
                assert!(!chart.labels.is_empty());
                labels += viewer.snapshot().labels.len();
                let labels = viewer.snapshot().labels;
                let texts = chart.labels.iter().chain(&labels).map(|label| label.text.parse().unwrap());
                let [low, high] = status.layers[0].range.unwrap();
                let numbers: Vec<_> = texts.map(number_of).collect();
                let (label, picture) = host.label_and_picture();
                assert_eq!(picture, 3 * run + label);
                // The scale is that of the whole run.
                let scale = number_of(low + 1.0)..=number_of(high);
                assert!(
                    scale.contains(&picture) && [scale.start() / 3, scale.end() / 3] == [run; 2],
                    "{scale:?}"
                );
                assert!(numbers.iter().all(|&number| number == picture), "{numbers:?} over field {picture}");
                (frames, seen[picture]) = (frames + 1, true);
            }
            _ => {
                for _ in 0..host.in_flight.len().min(3) {
                    let request = host.in_flight.swap_remove(rng.usize(..host.in_flight.len()));
                    let fault = if rng.usize(..40) == 0 { FAULTS[rng.usize(..4)].1 } else { Ok };
                    host.answer(&request, host.file(&request).and_then(fault));
                }
            }
        }
        probes.retain_mut(|(time, probe)| {
            let answer = answered(probe);
            if let Some(Ok(value)) = answer {
                assert_eq!(number_of(value.unwrap()) % 3, *time);
                values += 1;
            }
            answer.is_none()
        });
    }
    assert!(frames > 30 && values > 30 && labels > 30, "{frames} frames, {values} values, {labels} labels");
    assert!(seen.iter().filter(|seen| **seen).count() > 6);

    host.screen.viewer.send(Command::SetSource("other".into()));
    host.show(2, layers);
    assert_eq!((host.screen.viewer.status().state, host.label_and_picture()), (State::Settled, (2, 8)));
}

#[test]
fn a_thousand_changes_hold_every_cache_flat() {
    const MEMORY_MB: usize = 20;
    let (files, names) = (Files::default(), (0..20).map(|n| format!("v{n}")).collect::<Vec<_>>());
    let fields = |n: usize| (3 * n..3 * n + 3).map(|number| numbered(&files, number)).collect();
    files.list(names.iter().enumerate().map(|(n, name)| (name.as_str(), fields(n))).collect());
    let mut host =
        Host::new([files.clone(), files], Settings { memory_mb: MEMORY_MB, ..Settings::default() });

    let (mut rng, mut peaks) = (Rng::with_seed(1000), [[0; 8]; 2]);
    let (mut time, mut variable, mut kind, mut camera) = (0, 0, 0, [180.0, 35.0, 5000.0]);
    for change in 0..1000 {
        match change % 3 {
            0 => time = rng.usize(..3),
            1 => (variable, kind) = (rng.usize(..names.len()), rng.usize(..3)),
            _ => {
                camera = [165.0 + 30.0 * rng.f64(), 25.0 + 20.0 * rng.f64(), 300.0 * (3.0 * rng.f64()).exp()]
            }
        }
        let value = (100 * (3 * variable + time)) as f64 + 30.0 * rng.f64();
        let mut layer = match kind {
            0 => json!({ "type": "slice", "at": 4000 }),
            1 => json!({ "type": "isosurface", "value": value }),
            _ => json!({ "type": "contours", "axis": "path" }),
        };
        layer["variable"] = names[variable].as_str().into();
        let mut scene = at_time(time, json!([layer]));
        [scene.camera.lon, scene.camera.lat, scene.camera.distance_km] = camera.map(Some);
        host.screen.viewer.send(Command::SetScene(scene.into()));
        // Most changes come before the last one is on screen.
        if change % 10 == 0 {
            host.settle(|_, bytes| Ok(bytes));
            assert_eq!(host.screen.viewer.status().state, State::Settled);
        } else {
            host.update();
        }
        for (peak, (_, size)) in peaks[change / 500].iter_mut().zip(host.screen.viewer.cache_sizes()) {
            *peak = size.max(*peak);
        }
    }
    for (n, (name, _)) in host.screen.viewer.cache_sizes().into_iter().enumerate() {
        // Each variable's scale takes one entry, the first time that it is sliced.
        let most = if name == "statistics" { names.len() } else { 5 * peaks[0][n] / 4 };
        assert!(peaks[1][n] <= most, "{name}: {} and then {}", peaks[0][n], peaks[1][n]);
    }
    let [gpu, decoded, ..] = peaks[1];
    assert!(gpu <= MEMORY_MB << 20 && decoded <= (MEMORY_MB << 20) / 2, "{peaks:?}");
}
