//! Single sweeps of a radar, their repeats, and panels of them.

use glam::DVec2;
use serde_json::{Value, json};
use skybrick_bricks::FieldIndex;
use skybrick_field::{Altitude, Blend};
use skybrick_viewer::Pick;

use super::datasets::{Asker, Datasets, near, says, single};

const SIZE: [f64; 2] = [200.0, 160.0];
const KM_PER_DEGREE: f64 = 111.195;

/// Straight down on what lies 45 km north-east of the radar.
fn chart(layers: Value) -> Value {
    json!({ "camera": { "lon": 10.45, "lat": 50.29, "distance_km": 70, "chart": true }, "layers": layers })
}

fn on_sweep(variable: &str, at: f64) -> Value {
    json!({ "type": "slice", "variable": variable, "axis": "sweep", "at": at, "range": [-200, 9000] })
}

fn moment(field: FieldIndex) -> FieldIndex {
    FieldIndex { blend: Blend::Moment, ..field }
}

fn viewer_of(datasets: &Datasets) -> Asker {
    let mut viewer = datasets.viewer("radar");
    viewer.0.resize(SIZE);
    viewer
}

fn picks(viewer: &mut Asker) -> Vec<Pick> {
    let pixel = |n: i32| [11.3 + 34.1 * f64::from(n % 6), 9.7 + 35.3 * f64::from(n / 6)];
    (0..30).map(|n| viewer.0.pick(pixel(n)).expect("the sweep fills the picture")).collect()
}

/// Its azimuth in degrees and its distance in m, by spherical trigonometry.
fn seen_from_the_radar(pick: &Pick) -> [f64; 2] {
    let [site, lat, east] = [50.0, pick.place.lat, pick.place.lon - 10.0].map(f64::to_radians);
    let way =
        DVec2::new(east.sin() * lat.cos(), site.cos() * lat.sin() - site.sin() * lat.cos() * east.cos());
    [way.x.atan2(way.y).to_degrees(), 1000.0 * KM_PER_DEGREE * way.length().asin().to_degrees()]
}

/// Doviak and Zrnić 1993, equation 2.28, on four thirds of the Earth.
fn beam_height_m(distance_m: f64, elevation_deg: f64) -> f64 {
    let (radius, elevation) = (4.0 / 3.0 * 6_371_000.0, elevation_deg.to_radians());
    100.0 + radius * (elevation.cos() / (elevation + distance_m / radius).cos() - 1.0)
}

#[test]
fn a_sweep_lies_on_its_cone_and_shows_its_own_gates() {
    let datasets = Datasets::default();
    datasets.add("radar", 1, &[single("height", "m", moment(datasets.radar(&|_, _, m| m as f32)))]);
    let mut viewer = viewer_of(&datasets);
    for (asked, index, elevation_deg) in [(-90.0, 0, 0.5), (2.3, 2, 2.5), (4.9, 4, 4.5)] {
        let status = viewer.show(chart(json!([on_sweep("height", asked)])));
        assert_eq!(status["layers"][0]["sweep"]["index"], index);
        for pick in picks(&mut viewer) {
            let expected = beam_height_m(seen_from_the_radar(&pick)[1], elevation_deg);
            near(&json!(pick.value), expected, 2.0);
            let Altitude::HeightM(drawn) = pick.place.altitude else { panic!("{pick:?}") };
            near(&json!(drawn), expected, 20.0);
        }
    }
}

#[test]
fn gates_are_sharp_or_smooth_by_choice() {
    let datasets = Datasets::default();
    let field = moment(datasets.radar(&|azimuth, range, _| (10.0 * azimuth + range / 1000.0) as f32));
    datasets.add("radar", 1, &[single("ramp", "1", field)]);
    let mut viewer = viewer_of(&datasets);
    for sharp in [false, true] {
        let mut layer = on_sweep("ramp", 0.5);
        layer["sharp"] = json!(sharp);
        viewer.show(chart(json!([layer])));
        for pick in picks(&mut viewer) {
            let [azimuth, distance_m] = seen_from_the_radar(&pick);
            let mut cell = DVec2::new(azimuth / 5.0, distance_m / 1000.0);
            if sharp {
                if (cell - cell.round()).abs().max_element() > 0.48 {
                    continue;
                }
                cell = cell.round();
            }
            near(&json!(pick.value), 50.0 * cell.x + cell.y, 0.2);
        }
    }
}

#[test]
fn a_repeated_sweep_has_each_of_its_scans_under_its_own_time() {
    let datasets = Datasets::default();
    let times = ["2020-01-01T00:00:10Z", "2020-01-01T00:01:40Z", "2020-01-01T00:03:20Z"];
    let scan = |n: usize, count| moment(datasets.scan(count, Some(times[n]), &|_, _, _| 10.0 + n as f32));
    let variables = [
        single("z", "1", scan(0, 10)),
        single("z@repeat1", "1", scan(1, 2)),
        single("z@repeat2", "1", scan(2, 1)),
    ];
    datasets.add("radar", 1, &variables);
    let mut viewer = viewer_of(&datasets);
    for (at, repeat, scans, shown) in
        [(0.5, 0, 3, 0), (0.5, 1, 3, 1), (0.5, 9, 3, 2), (1.5, 2, 2, 1), (2.5, 2, 1, 0)]
    {
        let mut scene = chart(json!([on_sweep("z", at)]));
        scene["repeat"] = json!(repeat);
        let sweep = &viewer.show(scene)["layers"][0]["sweep"];
        assert_eq!((&sweep["scans"], &sweep["scan"]), (&json!(times[..scans]), &json!(shown)));
        near(&json!(viewer.0.pick([100.0, 80.0]).unwrap().value), 10.0 + f64::from(shown), 0.01);
        let legend = json!(viewer.0.viewer.snapshot().legends[0]).to_string();
        assert!(legend.contains(&times[shown as usize][11..19]), "{legend}");
    }
}

#[test]
fn panels_show_their_own_layers_of_the_same_place() {
    let datasets = Datasets::default();
    let names = ["a", "b", "c", "d"];
    let variable = |n: usize| single(names[n], "1", moment(datasets.radar(&|_, _, _| 2000.0 * n as f32)));
    datasets.add("radar", 1, &[0, 1, 2, 3].map(variable));
    let mut viewer = viewer_of(&datasets);
    for count in [2, 4] {
        let layer = |n: usize| {
            let mut layer = on_sweep(names[n], 0.5);
            layer["panel"] = json!(n);
            layer
        };
        viewer.show(chart((0..count).map(layer).collect()));
        let (panels, image) = (viewer.0.viewer.snapshot().panels, viewer.0.image().unwrap());
        let pixels =
            Vec::from_iter(panels.iter().map(|panel| DVec2::from(panel.origin) + DVec2::new(30.5, 40.5)));
        let found = Vec::from_iter(pixels.iter().map(|&pixel| viewer.0.pick(pixel.into()).unwrap()));
        assert_eq!(found.len(), count);
        for (n, pick) in found.iter().enumerate() {
            assert_eq!((pick.layer, pick.value.round(), pick.place), (n, 2000.0 * n as f64, found[0].place));
        }
        let mut colors = Vec::from_iter(
            pixels.iter().map(|at| image.pixels[at.y as usize * image.size[0] + at.x as usize]),
        );
        colors.sort();
        colors.dedup();
        assert_eq!(colors.len(), count, "{colors:?}");
    }
}

#[test]
fn storm_relative_velocity_takes_away_the_motion_along_the_beam() {
    let datasets = Datasets::default();
    let radial = |wind: [f64; 2], azimuth: f64, elevation: f64| {
        DVec2::from(wind).dot(azimuth.to_radians().sin_cos().into()) * elevation.to_radians().cos()
    };
    let field = moment(datasets.radar(&|azimuth, _, _| radial([25.0, -10.0], azimuth, 4.5) as f32));
    datasets.add("radar", 1, &[single("dealiased_velocity", "m/s", field)]);
    let mut viewer = viewer_of(&datasets);
    let layer = on_sweep("storm_relative_velocity", 4.5);
    viewer.show(chart(json!([])));
    says(&viewer.at_m(&layer, [10.4, 50.3, 3000.0]), "it needs a storm's motion");

    let mut scene = chart(json!([layer]));
    scene["storm"] = json!({ "lon": 10.4, "lat": 50.3, "motion": [15, 8] });
    viewer.show(scene);
    for pick in picks(&mut viewer) {
        near(&json!(pick.value), radial([10.0, -18.0], seen_from_the_radar(&pick)[0], 4.5), 0.05);
    }
    let legend = json!(viewer.0.viewer.snapshot().legends[0]).to_string();
    assert!(legend.contains("242°") && legend.contains("17 m/s"), "{legend}");
}
