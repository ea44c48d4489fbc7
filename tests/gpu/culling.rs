//! Bricks that cannot show are not fetched, and the picture is the same as with all of them.

use serde_json::{Value, json};
use skybrick_bricks::{FieldIndex, Precision};
use skybrick_field::{Blend, Levels, Plane};
use skybrick_viewer::{Command, Device, GpuUse, Offscreen, Scene, Settings, State};

use crate::{
    fields::{global, hybrid_levels, mountains, regional},
    support::{Field, Files, device, scene},
};

const SIZE: [f64; 2] = [320.0, 160.0];
const SETTINGS: Settings = Settings { memory_mb: 512, prefetch: false, full_resolution: false };

/// Cores of 100 over a calm of 0 to 3. At tier 1, bricks meet at every 60° from 180° and from the south pole.
/// The first core ends at the seam, the second one column short of a border, and the third lies in a corner.
fn cores(lon: f64, lat: f64, hpa: f64) -> f64 {
    let core = |at_lon: f64, at_lat: f64, at_hpa: f64| {
        let offsets = [
            skybrick_field::wrap_degrees(lon - at_lon) / 20.0,
            (lat - at_lat) / 20.0,
            (hpa - at_hpa) / 200.0,
        ];
        (100.0 * (1.0 - offsets.map(|offset| offset * offset).iter().sum::<f64>())).max(0.0)
    };
    (lat + 90.0) / 60.0
        + lon / 4000.0
        + core(-165.5, 5.0, 500.0)
        + core(-75.5, 0.0, 250.0)
        + core(60.0, -30.0, 200.0)
}

fn with_layers(layers: &Value) -> Scene {
    let camera = json!({ "lon": -150, "lat": 0, "distance_km": 30_000, "heading": 20, "pitch": 50 });
    scene(json!({ "camera": camera, "vertical": { "exaggeration": 300 }, "layers": layers }))
}

fn surface(value: f64) -> Value {
    json!({ "type": "isosurface", "value": value, "color": "#e69632" })
}

struct Pair {
    files: Files,
    device: Device,
    /// It has shown a slice, for which it has fetched every brick.
    complete: Offscreen,
    all_bricks: usize,
}

impl Pair {
    fn new(files: Files, slice: Scene) -> Self {
        let device = device();
        let mut complete = files.viewer_on(&device, SIZE, SETTINGS);
        complete.show(slice).unwrap();
        Self { all_bricks: files.take_brick_count(), files, device, complete }
    }

    /// The share of the bricks that `viewer` fetches for a picture that must be the same.
    fn compare(&mut self, viewer: &mut Offscreen, scene: Scene) -> f64 {
        self.complete.show(scene.clone()).unwrap();
        assert_eq!(self.files.take_brick_count(), 0);
        viewer.show(scene.clone()).unwrap();
        // A real GPU rounds a filter's weights, so its picture depends on where a region lies in the texture.
        if self.device.adapter.get_info().device_type != wgpu::DeviceType::Cpu {
            for viewer in [&mut self.complete, &mut *viewer] {
                viewer.set_device(self.device.clone());
                viewer.show(scene.clone()).unwrap();
            }
        }
        let [expected, found] = [&self.complete, viewer].map(|viewer| viewer.layers_image().unwrap().pixels);
        assert!(expected.iter().filter(|pixel| pixel[3] > 0).count() > 100, "{scene:?}");
        let changed = expected.iter().zip(&found).filter(|(a, b)| a != b).count();
        assert_eq!(changed, 0, "{:?}", scene.layers());
        self.files.take_brick_count() as f64 / self.all_bricks as f64
    }

    fn fresh(&self) -> Offscreen {
        self.files.viewer_on(&self.device, SIZE, SETTINGS)
    }
}

#[test]
fn a_model_field_is_fetched_only_around_what_shows() {
    let field =
        Field { grid: global(768), levels: hybrid_levels(40), surface: Some(mountains), values: cores };
    let mut pair = Pair::new(Files::dataset(&[("z", &[field])]), with_layers(&json!([{ "type": "slice" }])));
    let mut viewer = pair.fresh();
    let share = pair.compare(&mut viewer, with_layers(&json!([surface(50.0)])));
    assert!(share < 0.6 && viewer.viewer.status().layers[0].thinning == [2; 2], "{share}");
    assert_eq!(pair.compare(&mut viewer, with_layers(&json!([surface(80.0)]))), 0.0);

    // This surface runs through the calm, whose bricks are not there yet. A coarse one stands in, and says so.
    let calm = with_layers(&json!([surface(2.2)]));
    viewer.viewer.send(Command::SetScene(calm.clone().into()));
    viewer.viewer.update(GpuUse::Free);
    let status = viewer.viewer.status();
    assert_eq!((status.state, status.layers[0].layer.value), (State::Loading, Some(2.2)));
    assert!(status.layers[0].thinning[0] > 2 && !status.full_resolution);
    assert!(pair.compare(&mut viewer, calm) > 0.1);
    assert_eq!(pair.compare(&mut viewer, with_layers(&json!([surface(50.0)]))), 0.0);

    let volume = json!([{ "type": "volume", "opacity": [[40, 0], [100, 0.3]] }]);
    assert!(pair.compare(&mut pair.fresh(), with_layers(&volume)) < 0.6);
}

/// Each brick is even, so no brick's own bounds hold the values at which the surfaces lie.
#[test]
fn borders_faces_colours_masks_and_echoes_get_the_bricks_that_they_need() {
    let (files, grid) = (Files::default(), regional(448, 320));
    let field = |blend, at: &dyn Fn(usize, usize, usize) -> f32| FieldIndex {
        grid: grid.clone(),
        levels: Levels::Height { m: (0..20).map(|level| 500.0 * f64::from(level)).collect() },
        blend,
        values: files.array(&grid, 20, Precision::Values, |[i, j], level| at(i, j, level)),
        coordinate: None,
        ground: None,
    };
    let block = |i: usize, j: usize, level: usize| {
        let is_inside = (1..4).contains(&(i / 64)) && (1..4).contains(&(j / 64)) && level < 16;
        (i / 64 + 7 * (j / 64)) as f32 / 10.0 + if is_inside { 60.0 } else { 0.0 }
    };
    let storm = |i: usize, j: usize, level: usize| {
        let dbz = 60.0 - (i as f32 - 300.0).hypot(j as f32 - 150.0) - 2.0 * level as f32;
        let drizzle = if (i * j).is_multiple_of(7) { 5.0 } else { Plane::NO_ECHO };
        if dbz > 5.0 { dbz } else { drizzle }
    };
    files.list(vec![
        ("block", vec![field(Blend::Linear, &block)]),
        ("storm", vec![field(Blend::Echo, &storm)]),
    ]);
    let with_layers = |layers: Value| {
        let camera = json!({ "lon": 180, "lat": 35, "distance_km": 4300, "heading": 20, "pitch": 50 });
        scene(json!({ "camera": camera, "vertical": { "exaggeration": 60 }, "layers": layers }))
    };
    let slices = json!([{ "type": "slice", "variable": "block" }, { "type": "slice", "variable": "storm" }]);
    let mut pair = Pair::new(files, with_layers(slices.clone()));

    let block = json!({ "type": "isosurface", "variable": "block", "value": 30 });
    let with = |key: &str, value: Value| {
        let mut layer = block.clone();
        layer[key] = value;
        layer
    };
    for (layer, most) in [
        (block.clone(), 0.45),
        (with("clip", json!({ "quadrant": { "lon": 174, "lat": 35, "facing": 200 } })), 0.45),
        (with("color_by", json!("storm")), 1.0),
        (with("where", json!({ "variable": "block", "range": [0, 31] })), 1.0),
        (json!({ "type": "isosurface", "variable": "storm", "value": 20 }), 0.3),
        (json!({ "type": "volume", "variable": "storm", "opacity": [[10, 0], [50, 0.5]] }), 0.3),
    ] {
        pair.complete.show(with_layers(slices.clone())).unwrap();
        let share = pair.compare(&mut pair.fresh(), with_layers(json!([layer])));
        assert!(share < most, "{share} for {layer}");
    }
}
