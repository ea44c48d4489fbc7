//! Radar data: the shader's sampler against the one in `f64`, and the picture against brute force.

use glam::DVec2;
use serde_json::{Value, json};
use skybrick_bricks::{FieldIndex, Precision};
use skybrick_field::{Altitude, Axis, Blend, Grid, Levels, Place, Plane, Sweep, Sweeps, Wrap, beam};
use skybrick_viewer::{Offscreen, Settings};

use crate::{
    fields::regional,
    pictures::{SIZE, assert_alike},
    support::{Files, scene},
};

const SITE: [f64; 2] = [179.6, 35.0];
const ALTITUDE_M: f64 = 400.0;
const NYQUIST: f64 = 20.0;
const HEIGHTS_M: [f64; 8] = [500.0, 1000.0, 2000.0, 3000.0, 4500.0, 6000.0, 8000.0, 11_000.0];

/// Of km east, km north and km above sea level.
type Formula = fn(DVec2, f64) -> f32;
type Writer = fn(&Files) -> FieldIndex;

/// A cell across north, and one over the radar.
fn cells(at: DVec2, km: f64) -> f32 {
    let cell = |centre: DVec2, width: f64| {
        (-(at.distance(centre) / width).powi(2) - ((km - 4.0) / 7.0).powi(2)).exp()
    };
    let dbz = -14.0 + 78.0 * cell(DVec2::new(2.0, 38.0), 20.0).max(cell(DVec2::new(-4.0, -6.0), 14.0));
    if dbz < -6.0 { Plane::NO_ECHO } else { dbz as f32 }
}

/// The same, with a patch each of no data and of range folding.
fn storm(at: DVec2, km: f64) -> f32 {
    match () {
        () if at.distance(DVec2::new(16.0, 40.0)) < 5.0 => f32::NAN,
        () if at.distance(DVec2::new(-40.0, 0.0)) < 12.0 => Plane::RANGE_FOLDED,
        () => cells(at, km),
    }
}

/// Folds twice across the storm.
fn wind(at: DVec2, km: f64) -> f32 {
    let folded = (2.2 * at.x + at.y + NYQUIST).rem_euclid(2.0 * NYQUIST) - NYQUIST;
    if storm(at, km).is_finite() { folded as f32 } else { storm(at, km) }
}

/// Gates and rays differ between the sweeps; the third lacks a sector, and the fourth a single ray.
fn sweeps(blend: Blend) -> Sweeps {
    let sweep = |(n, elevation_deg): (usize, f64)| {
        let (rays, gate_spacing_m) = if n < 2 { (180, 500.0) } else { (90, 1000.0) };
        let azimuth = |ray: usize| (36_000 * ray / rays + 37 * n + ray * 7 % 23) as u16;
        let is_lost = |&ray: &usize| n == 2 && (40..52).contains(&ray) || n == 3 && ray == 2;
        Sweep {
            elevation_deg,
            beam_width_deg: 1.0,
            first_gate_m: 1000.0 + gate_spacing_m / 2.0,
            gate_spacing_m,
            gates: (if n < 5 { 70_000.0 } else { 45_000.0 } / gate_spacing_m) as usize,
            ray_spacing_deg: 360.0 / rays as f64,
            azimuths: (0..rays).filter(|ray| !is_lost(ray)).map(azimuth).collect(),
            wrap: (blend == Blend::Circular).then_some(Wrap { centre: 0.0, period: 2.0 * NYQUIST }),
            time: None,
        }
    };
    let elevations = [0.7, 1.6, 3.1, 5.0, 8.0, 12.5, 19.5];
    Sweeps { altitude_m: ALTITUDE_M, sweeps: elevations.into_iter().enumerate().map(sweep).collect() }
}

fn polar(files: &Files, blend: Blend, values: Formula) -> FieldIndex {
    let volume = sweeps(blend);
    let grid = volume.grid(SITE);
    let values = files.array(&grid, volume.sweeps.len(), Precision::Values, |[gate, ray], level| {
        let sweep = &volume.sweeps[level];
        if gate >= sweep.gates || ray >= sweep.azimuths.len() {
            return f32::NAN;
        }
        let range = sweep.first_gate_m + sweep.gate_spacing_m * gate as f64;
        let [distance, height] = beam::distance_and_height(range, sweep.elevation_deg);
        let direction = DVec2::from(sweep.azimuth_deg(ray).to_radians().sin_cos());
        values(direction * distance / 1000.0, (height + ALTITUDE_M) / 1000.0)
    });
    FieldIndex { grid, levels: Levels::Sweeps(volume), blend, values, coordinate: None, ground: None }
}

fn gridded(files: &Files, heights_m: &[f64], blend: Blend, values: Formula) -> FieldIndex {
    let (side, radar) = (Axis::Regular { start: -72e3, step: 2e3, count: 73 }, sweeps(blend).grid(SITE));
    let grid = Grid::new(radar.projection, radar.earth, side.clone(), side);
    let values = files.array(&grid, heights_m.len(), Precision::Values, |column, level| {
        values(DVec2::from(grid.position(column)) / 1000.0, heights_m[level] / 1000.0)
    });
    FieldIndex {
        grid,
        levels: Levels::Height { m: heights_m.into() },
        blend,
        values,
        coordinate: None,
        ground: None,
    }
}

fn echo_grid(files: &Files) -> FieldIndex {
    gridded(files, &HEIGHTS_M, Blend::Echo, storm)
}

fn viewer_of(make: impl Fn(&Files) -> Vec<(&'static str, FieldIndex)>) -> Offscreen {
    let files = Files::default();
    files.list(make(&files).into_iter().map(|(name, field)| (name, vec![field])).collect());
    files.viewer(SIZE, Settings { full_resolution: true, ..Settings::default() })
}

fn view([north_km, distance_km, heading, pitch]: [f64; 4], layers: Value) -> Value {
    let camera = json!({ "lon": SITE[0], "lat": SITE[1] + north_km / 111.2, "level": 4000, "distance_km": distance_km, "heading": heading, "pitch": pitch });
    json!({ "camera": camera, "vertical": { "range": [0, 12_000], "exaggeration": 3 }, "layers": layers })
}

fn volume(method: &str) -> Value {
    json!([{ "type": "volume", "variable": "field", "palette": "turbo", "method": method, "opacity": [[15, 0], [60, 0.3]] }])
}

/// Picks on slices read the shader's sampler. A `ruler` without holes gives their places.
fn compare_samplers(viewer: &mut Offscreen, within: f64, case: &str) {
    let (mut values, mut missing, mut wrong) = (0, 0, Vec::new());
    for (axis, at, camera) in [
        ("level", 1700.0, [12.0, 210.0, 0.0, 90.0]),
        ("level", 5200.0, [38.0, 60.0, 0.0, 90.0]),
        ("lon", SITE[0] + 0.01, [15.0, 140.0, 90.0, 0.0]),
    ] {
        let mut picks = |variable: &str| {
            let layer =
                json!({ "type": "slice", "variable": variable, "axis": axis, "at": at, "range": [0, 70] });
            viewer.show(scene(view(camera, json!([layer])))).unwrap();
            let pixel = |n: i32| [2.3 + 9.1 * f64::from(n % 12), 3.7 + 8.1 * f64::from(n / 12)];
            (0..120).map(|n| viewer.pick(pixel(n))).collect::<Vec<_>>()
        };
        let (places, picked) = (picks("ruler"), picks("field"));
        for (ruler, pick) in places.into_iter().zip(picked).filter_map(|(ruler, pick)| Some((ruler?, pick))) {
            let place = pick.map_or(ruler.place, |pick| pick.place);
            match (pick.map(|pick| pick.value), viewer.probe("field", place).unwrap()) {
                (Some(shader), Some(exact)) if (shader - exact).abs() <= within => values += 1,
                (None, None) => missing += 1,
                pair => wrong.push((place, pair)),
            }
        }
    }
    assert!(wrong.is_empty(), "{case}: the shader and probe differ at {wrong:?}");
    assert!(values > 100 && missing > 60, "{case}: only {values} values and {missing} missing places");
}

fn ruler(files: &Files) -> (&'static str, FieldIndex) {
    ("ruler", gridded(files, &[0.0, 12_000.0], Blend::Linear, |_, _| 1.0))
}

#[test]
fn the_shader_samples_every_blend_as_probe_does() {
    let cases = [
        (Blend::Echo, storm as Formula),
        (Blend::Moment, storm),
        (Blend::Circular, wind),
        (Blend::Nearest, storm),
    ];
    for (blend, values) in cases {
        let mut viewer = viewer_of(|files| vec![ruler(files), ("field", polar(files, blend, values))]);
        compare_samplers(&mut viewer, 0.03, &format!("{blend:?}"));
    }
    compare_samplers(&mut viewer_of(|files| vec![ruler(files), ("field", echo_grid(files))]), 0.03, "grid");
}

#[test]
fn a_radar_on_the_plane_of_a_model_is_in_its_place() {
    let model = |files: &Files| {
        let (levels, grid) = (Levels::Height { m: vec![0.0, 12_000.0] }, regional(41, 31));
        let values = files.array(&grid, 2, Precision::Values, |_, _| 1.0);
        ("ruler", FieldIndex { grid, levels, blend: Blend::Linear, values, coordinate: None, ground: None })
    };
    let mut viewer = viewer_of(|files| vec![model(files), ("field", polar(files, Blend::Echo, storm))]);
    compare_samplers(&mut viewer, 0.03, "foreign");
    assert_alike(&mut viewer, view([20.0, 170.0, 30.0, 35.0], volume("raycast")), "foreign");
}

/// In the standard atmosphere, 700 hPa is at 3012 m.
#[test]
fn a_radar_on_a_pressure_axis_is_at_its_height() {
    let mut viewer = viewer_of(|files| vec![("field", polar(files, Blend::Echo, cells))]);
    let mut wanted =
        view([38.0, 60.0, 0.0, 90.0], json!([{ "type": "slice", "variable": "field", "at": 700 }]));
    (wanted["vertical"], wanted["camera"]["level"]) =
        (json!({ "axis": "pressure", "range": [1000, 200] }), json!(700));
    viewer.show(scene(wanted)).unwrap();
    for at in [[56.0, 40.0], [30.0, 20.0], [80.0, 65.0]] {
        let pick = viewer.pick(at).unwrap();
        let exact =
            viewer.probe("field", Place { altitude: Altitude::HeightM(3012.0), ..pick.place }).unwrap();
        assert!((pick.value - exact.unwrap()).abs() < 0.03, "{pick:?} and {exact:?}");
    }
}

#[test]
fn storms_look_as_brute_force_draws_them() {
    let surface = |value: f64, color: &str, opacity: f64| json!({ "variable": "field", "value": value, "color": color, "opacity": opacity });
    let shells = json!([surface(25.0, "#3cb44b", 0.4), surface(50.0, "#e6194b", 1.0)]);
    let fields: [(_, Writer); 2] = [("polar", |files| polar(files, Blend::Echo, storm)), ("grid", echo_grid)];
    for (name, field) in fields {
        let mut viewer = viewer_of(|files| vec![("field", field(files))]);
        for camera in [[20.0, 120.0, 30.0, 35.0], [36.0, 50.0, 200.0, 20.0]] {
            assert_alike(&mut viewer, view(camera, shells.clone()), &format!("{name}, shells"));
            assert_alike(&mut viewer, view(camera, volume("raycast")), &format!("{name}, volume"));
        }
    }
}

/// Their values end at the storm's edge, where reflectivity fades out.
#[test]
fn every_moment_looks_as_brute_force_draws_it() {
    let fog =
        |opacity| json!([{ "type": "volume", "variable": "field", "palette": "turbo", "opacity": opacity }]);
    let shell = json!([{ "variable": "field", "value": 40, "color": "#e6194b" }]);
    // Brute force would take a fold for a surface, so the next test has those.
    let cases = [
        (Blend::Moment, storm as Formula, vec![fog(json!([[15, 0], [60, 0.3]])), shell]),
        (Blend::Circular, wind, vec![fog(json!([[-20, 0.1], [-8, 0], [8, 0], [20, 0.1]]))]),
    ];
    for (blend, values, scenes) in cases {
        let mut viewer = viewer_of(|files| vec![("field", polar(files, blend, values))]);
        for (n, layers) in scenes.into_iter().enumerate() {
            for camera in [[20.0, 120.0, 30.0, 35.0], [36.0, 50.0, 200.0, 20.0]] {
                assert_alike(&mut viewer, view(camera, layers.clone()), &format!("{blend:?} {n}"));
            }
        }
    }
}

/// Linear interpolation would put a zero line along each fold.
#[test]
fn a_fold_of_velocity_makes_no_zero_surface() {
    let near_nyquist = |at: DVec2, _| if at.x < 0.0 { 19.0 } else { -19.0 };
    let mut viewer = viewer_of(|files| vec![("field", polar(files, Blend::Circular, near_nyquist))]);
    viewer
        .show(scene(view([20.0, 170.0, 70.0, 35.0], json!([{ "variable": "field", "value": 0 }]))))
        .unwrap();
    assert!(viewer.layers_image().unwrap().pixels.iter().all(|pixel| pixel[3] == 0));
}

#[test]
fn no_echo_is_clear_whatever_the_curve() {
    let fog = json!([{ "type": "volume", "variable": "field", "range": [-20, 60], "opacity": [[-20, 0.5]] }]);
    for mut viewer in [
        viewer_of(|files| vec![("field", polar(files, Blend::Echo, storm))]),
        viewer_of(|files| vec![("field", echo_grid(files))]),
    ] {
        viewer.show(scene(view([0.0, 260.0, 0.0, 90.0], fog.clone()))).unwrap();
        let image = viewer.layers_image().unwrap();
        // A pixel is 1.74 km: the first is in the northern cell, the second 45 km south-east of the radar.
        assert_eq!([[57, 18], [74, 58]].map(|[x, y]| image.pixels[y * 112 + x][3] > 0), [true, false]);
    }
}

#[test]
fn a_section_tells_no_echo_from_folding_and_from_the_cone_of_silence() {
    let mut viewer = viewer_of(|files| vec![ruler(files), ("field", polar(files, Blend::Echo, storm))]);
    let section = |variable| json!([{ "type": "slice", "variable": variable, "axis": "lat", "at": SITE[1], "range": [0, 70] }]);
    let camera = [0.0, 150.0, 0.0, 0.0];
    viewer.show(scene(view(camera, section("ruler")))).unwrap();
    // A pixel is a km wide, and a third of one high.
    assert!(
        matches!(viewer.pick([56.0, 24.0]).unwrap().place.altitude, Altitude::HeightM(m) if (m - 9360.0).abs() < 50.0)
    );
    viewer.show(scene(view(camera, section("field")))).unwrap();
    let image = viewer.layers_image().unwrap();
    let row = |x: usize, y: usize| &image.pixels[y * 112 + x..][..8];
    assert_eq!(row(52, 24).iter().filter(|pixel| pixel[3] > 0).count(), 1, "the cone is hatched");
    assert_eq!(row(92, 38), [[0; 4]; 8], "no echo is clear");
    assert_eq!(row(12, 38), [[0x7a, 0x3f, 0x9d, 255]; 8], "range folding is purple");
}

#[test]
fn proxy_slices_agree_with_the_raycaster_and_do_not_jump_with_their_axis() {
    let difference = |a: &skybrick_viewer::Image, b: &_| skybrick_bench::PictureError::between(a, b).mean;
    let fields: [Writer; 2] =
        [|files| polar(files, Blend::Echo, cells), |files| gridded(files, &HEIGHTS_M, Blend::Echo, cells)];
    // Their shade is an estimate, since a slice does not know what is in front of it.
    for (field, lit, most) in [(fields[0], false, 2.0), (fields[1], false, 2.0), (fields[0], true, 3.0)] {
        let mut viewer = viewer_of(|files| vec![("field", field(files))]);
        let mut frame = |heading: f64, pitch: f64, method: &str| {
            let mut layers = volume(method);
            layers[0]["lit"] = lit.into();
            viewer.show(scene(view([0.0, 190.0, heading, pitch], layers))).unwrap();
            viewer.layers_image().unwrap()
        };
        // From y to x, and from y to z.
        for ([heading, pitch], [turn, tilt]) in [([45.0, 20.0], [0.2, 0.0]), ([0.0, 45.0], [0.0, 0.2])] {
            let frames =
                [-1.5, -0.5, 0.5, 1.5].map(|n| frame(heading + n * turn, pitch + n * tilt, "slices"));
            let [before, across, after] = [0, 1, 2].map(|n| difference(&frames[n], &frames[n + 1]));
            println!("steps of {before:.2}, {across:.2} and {after:.2}");
            assert!(
                before > 0.0 && across <= 1.15 * before.max(after),
                "steps of {before}, {across} and {after}"
            );
            let raycast = frame(heading + 0.5 * turn, pitch + 0.5 * tilt, "raycast");
            let error = difference(&frames[2], &raycast);
            println!("{error:.2} from the raycaster");
            assert!(error > 0.0 && error < most, "{error} from the raycaster");
        }
    }
}
