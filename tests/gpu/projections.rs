//! The globe, the flat projections and the chart, against geometry that is worked out here.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use skybrick_field::{Altitude, Axis, Earth, Grid, Place, Projection};
use skybrick_viewer::{Drape, MapProjection, Offscreen, Rect, Scene, Settings};

use crate::{
    fields::{global, jet, lambert, on_each_level_type, without_holes},
    pictures::{assert_alike, surface, view, volume},
    places::add_bare_map,
    support::{Files, scene},
};

const RADIUS_KM: f64 = 6371.229;
const SIZE: [f64; 2] = [120.0, 90.0];
const EXAGGERATION: f64 = 40.0;

fn unit([lon, lat]: [f64; 2]) -> DVec3 {
    let (lon, lat) = (lon.to_radians(), lat.to_radians());
    DVec3::new(lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin())
}

/// Smooth over the poles and across 180°.
fn tilted(lon: f64, lat: f64, hpa: f64) -> f64 {
    10.0 * unit([lon, lat]).dot(DVec3::new(0.6, -0.5, 0.3)) + 20.0 * (1000.0 / hpa).ln()
}

fn z_of(hpa: f64) -> f64 {
    EXAGGERATION * 7.0 * (1000.0 / hpa).ln()
}

fn viewer_of(grid: Grid) -> Offscreen {
    let even = without_holes(grid.clone(), |_, _, hpa| (1000.0 / hpa).ln());
    let files = Files::dataset(&[("tilted", &[without_holes(grid, tilted)]), ("even", &[even])]);
    add_bare_map(&files);
    files.viewer(SIZE, Settings::default())
}

/// It looks at the ground. Without a `pitch` it is a chart.
#[derive(Clone, Copy, Debug)]
struct View {
    at: [f64; 2],
    km: f64,
    pitch: Option<f64>,
}

impl View {
    fn scene(self, projection: &str, layers: Value) -> Scene {
        let camera = json!({
            "lon": self.at[0], "lat": self.at[1], "level": 1000, "distance_km": self.km,
            "heading": 0, "pitch": self.pitch.unwrap_or(30.0), "chart": self.pitch.is_none()
        });
        let vertical = json!({ "range": [1000, 100], "exaggeration": EXAGGERATION });
        scene(json!({ "projection": projection, "camera": camera, "vertical": vertical, "layers": layers }))
    }

    fn pixel_km(self) -> f64 {
        self.km * 2.0 * 15f64.to_radians().tan() / SIZE[1]
    }

    /// Where a pixel's ray enters and leaves a sphere, in km from the Earth's centre.
    fn crossings(self, pixel: [f64; 2], z: f64) -> Option<[DVec3; 2]> {
        let (up, east) = (unit(self.at), unit([self.at[0] + 90.0, 0.0]));
        let (sin, cos) = self.pitch.unwrap_or(90.0).to_radians().sin_cos();
        let forward = up.cross(east) * cos - up * sin;
        let off = (DVec2::from(pixel) - DVec2::from(SIZE) / 2.0) * self.pixel_km();
        let through = up * RADIUS_KM + east * off.x - east.cross(forward) * off.y;
        let way = self.pitch.map_or(forward, |_| (through - up * RADIUS_KM + forward * self.km).normalize());
        let nearest = through.reject_from(way);
        let spare = (RADIUS_KM + z).powi(2) - nearest.length_squared();
        (spare > 0.0).then(|| [-1.0, 1.0].map(|side| nearest + way * side * spare.sqrt()))
    }
}

const VIEWS: [View; 5] = [
    View { at: [20.0, 45.0], km: 26_000.0, pitch: Some(90.0) },
    View { at: [100.0, 84.0], km: 6000.0, pitch: Some(50.0) },
    View { at: [-70.0, -90.0], km: 4000.0, pitch: Some(90.0) },
    View { at: [179.9, -30.0], km: 1500.0, pitch: Some(40.0) },
    View { at: [-120.0, 60.0], km: 22_000.0, pitch: None },
];

fn pixels() -> impl Iterator<Item = [f64; 2]> {
    (0..35).map(|n| [6.5 + 17.0 * f64::from(n % 7), 4.5 + 20.0 * f64::from(n / 7)])
}

#[test]
fn on_the_globe_a_pick_is_where_its_ray_meets_the_sphere() {
    let mut viewer = viewer_of(global(144));
    let slice = json!({ "type": "slice", "variable": "tilted", "axis": "level", "at": 500 });
    let shell = json!({ "type": "isosurface", "variable": "even", "value": 2f64.ln() });
    for (view, layer) in VIEWS.into_iter().flat_map(|view| [(view, &slice), (view, &shell)]) {
        viewer.show(view.scene("globe", json!([layer]))).unwrap();
        let drawn = viewer.layers_image().unwrap();
        for pixel in pixels() {
            let ([inner, outer], picked) = (
                [-0.5, 0.5].map(|px| view.crossings(pixel, z_of(500.0) + px * view.pixel_km())),
                viewer.pick(pixel),
            );
            let alpha = drawn.pixels[pixel[1] as usize * drawn.size[0] + pixel[0] as usize][3];
            assert!(outer.is_some() || picked.is_none() && alpha == 0, "{view:?} {pixel:?}");
            if inner.is_some() {
                let (place, [expected, _]) =
                    (picked.unwrap().place, view.crossings(pixel, z_of(500.0)).unwrap());
                let off =
                    (unit([place.lon, place.lat]) * expected.length()).distance(expected) / view.pixel_km();
                assert!(off < 0.3 && alpha == 255, "{view:?} {pixel:?} {layer}: {off} pixels, alpha {alpha}");
            }
        }
    }
}

/// The palette is linear in the field, so the red of a pixel tells where its arcs have led.
#[test]
fn on_the_globe_the_quick_pass_reads_the_right_place() {
    let mut viewer = viewer_of(global(144));
    let palette = json!([[0, "#0000ff"], [30, "#ff0000"]]);
    let thin = json!({ "level": [510, 490] });
    let layer = json!({ "type": "volume", "variable": "tilted", "palette": palette, "opacity": [[0, 1], [30, 1]], "clip": thin, "lit": false });
    for view in VIEWS {
        viewer.show(view.scene("globe", json!([layer]))).unwrap();
        let drawn = viewer.layers_image().unwrap();
        for pixel in pixels().filter(|&pixel| view.crossings(pixel, -1500.0).is_some()) {
            let point = view.crossings(pixel, z_of(490.0)).unwrap()[0].normalize();
            let expected = 10.0 * point.dot(DVec3::new(0.6, -0.5, 0.3)) + 20.0 * (1000f64 / 490.0).ln();
            let [red, .., alpha] =
                drawn.pixels[pixel[1] as usize * drawn.size[0] + pixel[0] as usize].map(f64::from);
            assert!(
                (30.0 * red / alpha - expected).abs() < 0.6,
                "{view:?} {pixel:?}: {red} of {alpha} for {expected}"
            );
        }
    }
}

#[test]
fn on_the_globe_a_haze_is_as_opaque_as_the_way_through_it_is_long() {
    let mut viewer = viewer_of(global(144));
    let haze =
        json!([{ "type": "volume", "variable": "even", "opacity": [[-1, 0.02], [9, 0.02]], "lit": false }]);
    for view in VIEWS {
        viewer.show(view.scene("globe", haze.clone())).unwrap();
        let drawn = viewer.layers_image().unwrap();
        let grazes = |pixel, z: f64| {
            view.crossings(pixel, z + 100.0).is_some() != view.crossings(pixel, z - 100.0).is_some()
        };
        for pixel in pixels().filter(|&pixel| !grazes(pixel, 0.0) && !grazes(pixel, z_of(100.0))) {
            let ground = view.crossings(pixel, 0.0).map(|[enter, _]| enter);
            let km = view
                .crossings(pixel, z_of(100.0))
                .map_or(0.0, |[enter, leave]| enter.distance(ground.unwrap_or(leave)));
            let alpha = f64::from(drawn.pixels[pixel[1] as usize * drawn.size[0] + pixel[0] as usize][3]);
            let expected = 255.0 * (1.0 - 0.98f64.powf(km / EXAGGERATION));
            assert!((alpha - expected).abs() < 2.5, "{view:?} {pixel:?}: {alpha} for {expected}");
        }
    }
}

#[test]
fn on_the_globe_the_picture_is_that_of_brute_force() {
    let [_, (_, field), _] = on_each_level_type(&global(144), jet);
    let mut viewer = Files::dataset(&[("jet", &[field])]).viewer(crate::pictures::SIZE, Settings::default());
    let cut = json!({ "quadrant": { "lon": 175, "lat": 35, "facing": 180 } });
    let mut mixed = [
        surface(55.0, "#e69632", 1.0),
        surface(30.0, "#3c8cdc", 0.3),
        volume("reds", json!([[22, 0], [60, 0.1]])),
    ];
    mixed[1]["clip"] = cut;
    for camera in [[180.0, 35.0, 400.0, 7000.0, 15.0, 45.0], [0.0, 80.0, 400.0, 24_000.0, 0.0, 80.0]] {
        for layers in [&[surface(42.0, "#e69632", 1.0)][..], &mixed] {
            let mut wanted = view(camera, layers);
            wanted["projection"] = "globe".into();
            assert_alike(&mut viewer, wanted, &format!("{camera:?}, {} layers", layers.len()));
        }
    }
}

#[test]
fn every_projection_of_every_grid_picks_what_a_probe_reads() {
    let side = Axis::Regular { start: -4e6, step: 1e5, count: 81 };
    let stereographic = Projection::PolarStereographic { central_lon: -105.0, true_lat: 60.0 };
    let polar = Grid::new(stereographic, Earth::sphere(1000.0 * RADIUS_KM), side.clone(), side);
    let layers = [
        json!({ "type": "slice", "variable": "tilted", "axis": "level", "at": 500 }),
        json!({ "type": "isosurface", "variable": "tilted", "value": 22 }),
        json!({ "type": "volume", "variable": "tilted", "opacity": [[15, 0], [30, 0.8]], "palette": "reds" }),
    ];
    let all = ["globe", "north_polar", "south_polar", "lambert", "mercator"];
    for (grid, at, projections) in [
        (global(144), [180.0, 0.0], &all[..]),
        (lambert(), [180.0, 35.0], &all),
        (polar, [170.0, 72.0], &all[..2]),
    ] {
        let mut viewer = viewer_of(grid.clone());
        for (&projection, layer) in
            projections.iter().flat_map(|it| layers.iter().map(move |layer| (it, layer)))
        {
            let pole = [("north_polar", 88.0), ("south_polar", -88.0), ("lambert", 45.0)]
                .into_iter()
                .find(|it| it.0 == projection);
            let at = pole.filter(|_| grid.wraps).map_or(at, |(_, lat)| [at[0], lat]);
            let mut wanted = View { at, km: 4000.0, pitch: Some(70.0) }.scene(projection, json!([layer]));
            wanted.centre = Some([170.0, 45.0]);
            // No south polar map reaches beyond 30°N.
            if projection == "south_polar" && !grid.wraps {
                assert!(viewer.show(wanted).is_ok());
                continue;
            }
            viewer.show(wanted).unwrap();
            let picks = Vec::from_iter(pixels().filter_map(|pixel| viewer.pick(pixel)));
            assert!(picks.len() >= 10, "{projection} of {:?}: {} picks", grid.projection, picks.len());
            for pick in picks {
                let (Place { lon, lat, altitude }, probed) =
                    (pick.place, viewer.probe("tilted", pick.place).unwrap());
                let Altitude::PressureHpa(hpa) = altitude else { panic!("{altitude:?}") };
                let (off, formula) = ((pick.value - probed.unwrap()).abs(), tilted(lon, lat, hpa));
                assert!(
                    off < 0.02 && (pick.value - formula).abs() < 0.03,
                    "{projection}: {pick:?} for {probed:?} and {formula}"
                );
            }
        }
    }
}

/// Snyder's formulas on a sphere: polar stereographic true at 60°, Mercator, and a cone that touches at 45°.
#[test]
fn a_chart_has_the_shape_of_its_projection_at_every_height() {
    let mut viewer = viewer_of(global(72));
    let tangent = |lat: f64| (45.0 - lat / 2.0).to_radians().tan();
    let fan = |radius: f64, degrees: f64| {
        DVec2::new(degrees.to_radians().sin(), -degrees.to_radians().cos()) * radius
    };
    let polar = |[lon, lat]: [f64; 2]| fan((1.0 + 60f64.to_radians().sin()) * tangent(lat), lon);
    let south = |[lon, lat]: [f64; 2]| polar([lon, -lat]) * DVec2::new(1.0, -1.0);
    let cone =
        |[lon, lat]: [f64; 2]| fan((tangent(lat) / tangent(45.0)).powf(0.5f64.sqrt()), lon * 0.5f64.sqrt());
    let mercator = |[lon, lat]: [f64; 2]| DVec2::new(lon.to_radians(), -tangent(lat).ln());
    let formulas: [(_, &dyn Fn([f64; 2]) -> DVec2, _); 4] = [
        ("north_polar", &polar, 60.0),
        ("south_polar", &south, -60.0),
        ("lambert", &cone, 45.0),
        ("mercator", &mercator, 30.0),
    ];
    for (projection, formula, lat) in formulas {
        let view = View { at: [0.0, lat], km: 20_000.0, pitch: None };
        viewer.show(view.scene(projection, json!([]))).unwrap();
        for ([lon, lat], hpa) in [([25.0, lat + 12.0], 1000.0), ([-30.0, lat - 9.0], 100.0)] {
            let found =
                viewer.viewer.pixel_of(Place { lon, lat, altitude: Altitude::PressureHpa(hpa) }).unwrap();
            let km = (formula([lon, lat]) - formula(view.at)) * DVec2::new(RADIUS_KM, -RADIUS_KM);
            let expected = DVec2::from(SIZE) / 2.0 + km / view.pixel_km();
            assert!(expected.distance(found.into()) < 0.01, "{projection}: {found:?} for {expected}");
        }
    }
}

#[test]
fn global_data_open_on_the_globe_and_what_was_stored_stays_on_its_plane() {
    let projection_of = |grid, wanted: Scene| {
        let mut viewer = viewer_of(grid);
        viewer.show(wanted).unwrap();
        viewer.viewer.resolved_scene().projection.unwrap()
    };
    let bare = scene(json!({ "layers": [] }));
    assert_eq!(projection_of(global(72), bare.clone()), MapProjection::Globe);
    assert_eq!(projection_of(lambert(), bare.clone()), MapProjection::Data);
    let stored = Scene::from_link(&bare.to_fragment()).unwrap().unwrap();
    assert_eq!(projection_of(global(72), stored), MapProjection::Data);
    let placed = scene(json!({ "layers": [], "camera": { "distance_km": 9000 } }));
    assert_eq!(projection_of(global(72), placed), MapProjection::Data);
}

#[test]
fn a_route_over_the_pole_is_one_wall_and_its_waypoints_can_be_taken() {
    let mut viewer = viewer_of(global(144));
    let view = View { at: [-160.0, 72.0], km: 24_000.0, pitch: Some(60.0) };
    let mut wanted = view.scene("globe", json!([{ "type": "slice", "variable": "tilted", "axis": "path" }]));
    // New York and Hong Kong.
    let ends = [[-74.0, 40.7], [114.2, 22.3]];
    wanted.path = ends.into();
    viewer.show(wanted).unwrap();
    let normal = unit(ends[0]).cross(unit(ends[1])).normalize();
    let handles =
        Vec::from_iter(viewer.viewer.snapshot().handles.into_iter().filter(|it| it.kind == "waypoint"));
    let [right, left] = [0, 1].map(|n| handles[n].at[0] as i32);
    assert!(right - left > 50);
    for x in (left + 2..right - 1).step_by(4).map(f64::from) {
        let pick =
            (0..60).find_map(|y| viewer.pick([x, f64::from(y)])).unwrap_or_else(|| panic!("a gap at {x}"));
        assert!(unit([pick.place.lon, pick.place.lat]).dot(normal).abs() * RADIUS_KM < 30.0, "{pick:?}");
    }
    assert!(
        unit(viewer.viewer.place_at(handles[0].at).unwrap()).distance(unit(ends[0])) * RADIUS_KM
            < view.pixel_km() / 2.0
    );
}

/// Its red grows from 90°E to 90°W across 180°, and its green from the equator northward.
#[test]
fn a_drape_lies_where_web_mercator_puts_it() {
    let mut viewer = viewer_of(global(72));
    let pixels =
        (0..=255).flat_map(|row: u8| (0..=255).flat_map(move |column| [column, 255 - row, 0, 255])).collect();
    let bounds = Rect { low: DVec2::new(0.75, 0.0), high: DVec2::new(1.25, 0.5) };
    viewer.viewer.send(skybrick_viewer::Command::SetDrape(Some(Drape { size: [256; 2], pixels, bounds })));
    for (projection, at) in
        [("globe", [-172.0, 52.0]), ("north_polar", [171.0, 66.0]), ("data", [187.0, 37.0])]
    {
        viewer
            .show(Scene { map: true, ..View { at, km: 3000.0, pitch: None }.scene(projection, json!([])) })
            .unwrap();
        let [red, green, ..] = viewer.image().unwrap().pixels[45 * 120 + 60].map(f64::from);
        let north = (45.0 + at[1] / 2.0).to_radians().tan().ln() / std::f64::consts::PI;
        let expected = DVec2::new((at[0] - 90.0).rem_euclid(360.0) / 180.0, north) * 256.0;
        assert!(
            expected.distance(DVec2::new(red, green)) < 2.5,
            "{projection}: {red} and {green} for {expected}"
        );
    }
}
