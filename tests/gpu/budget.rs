//! The memory budget on 4000 × 2000 × 137 points, whose bricks are made when they are asked for.

use serde_json::{Value, json};
use skybrick_bricks::{
    Array, Brick, BrickEntry, BrickList, FieldIndex, Kind, ObjectId, Precision, Scale, brick_counts,
    brick_shape, tier_count,
};
use skybrick_field::{Blend, Grid, Levels};
use skybrick_viewer::{Command, GpuUse, Offscreen, Scene, Settings};

use crate::{
    fields::{hybrid_levels, lambert, regional},
    support::{Files, scene},
};

const SHAPE: [usize; 3] = [4000, 2000, 137];
const MB: usize = 1 << 20;

fn tier_shape(tier: usize, levels: usize) -> [usize; 3] {
    [SHAPE[0].div_ceil(1 << tier), SHAPE[1].div_ceil(1 << tier), levels]
}

/// Its bricks' ids spell out which they are, and their bounds leave none out.
fn array(files: &Files, grid: &Grid, number: usize, scales: Vec<Option<Scale>>) -> Array {
    let packer = files.packer();
    let list = |tier: usize| {
        let places = 0..brick_counts(tier_shape(tier, scales.len())).iter().product::<usize>();
        let id = |place| ObjectId::try_from(format!("{number:06x}{:06x}{tier:06x}{place:06x}", scales.len()));
        let bricks = places.map(|place| BrickEntry(id(place).unwrap().into(), Some([0.0, 1e5]))).collect();
        packer.put(BrickList { bricks }).unwrap()
    };
    let mut tiers = Vec::from_iter((0..tier_count(grid)).map(list));
    packer.seal(&mut tiers).unwrap();
    Array { tiers, scales }
}

/// Odd columns have the code 1, so every coarse tier has only 0.
fn brick(id: ObjectId) -> Brick {
    let [_, levels, tier, place] =
        [0, 6, 12, 18].map(|at| usize::from_str_radix(&id.to_string()[at..at + 6], 16).unwrap());
    let [across, down, _] = brick_counts(tier_shape(tier, levels));
    let shape = brick_shape(
        tier_shape(tier, levels),
        [place % across, place / across % down, place / (across * down)],
    );
    let row: Vec<u16> = (0..shape[0]).map(|i| u16::from(tier == 0 && i % 2 == 1)).collect();
    Brick { shape, codes: row.repeat(shape[1] * shape[2]) }
}

/// Each value is its level's number, and 10 more in odd columns. Only `a` has later times. The scene
/// lies on the plane of another grid.
fn dataset(plane: Grid) -> Files {
    let (files, grid) = (Files::default(), regional(SHAPE[0], SHAPE[1]));
    let surface = array(&files, &grid, 0, vec![Some(Scale { offset: 1e5, step: 0.0, top: 1 })]);
    let field = |number| {
        let scales = (0..SHAPE[2]).map(|level| Some(Scale { offset: level as f64, step: 10.0, top: 1 }));
        FieldIndex {
            grid: grid.clone(),
            levels: hybrid_levels(SHAPE[2]),
            blend: Blend::Linear,
            values: array(&files, &grid, number, scales.collect()),
            coordinate: Some(surface.clone()),
            ground: None,
        }
    };
    let values = files.array(&plane, 1, Precision::Values, |_, _| 0.0);
    let levels = Levels::Pressure { pa: vec![1e5] };
    let first = FieldIndex { grid: plane, levels, values, coordinate: None, ..field(0) };
    files.list(vec![
        ("first", vec![first]),
        ("a", [1, 2, 3].map(field).into()),
        ("b", vec![field(4)]),
        ("c", vec![field(5)]),
    ]);
    files
}

fn size_of(screen: &Offscreen, cache: &str) -> usize {
    screen.viewer.cache_sizes().into_iter().find(|(name, _)| *name == cache).unwrap().1
}

/// Serves the viewer until it has chosen, loaded and allocated all. It need not have resampled it yet.
fn load(screen: &mut Offscreen, files: &Files, memory_mb: usize) {
    loop {
        screen.viewer.update(GpuUse::Free);
        let [gpu, decoded] = ["gpu bytes", "decoded bytes"].map(|cache| size_of(screen, cache));
        assert!(gpu <= memory_mb * MB, "{} MB on the GPU", gpu / MB);
        assert!(decoded <= memory_mb * MB, "{} MB decoded", decoded / MB);
        let cache = screen.viewer.cache();
        let requests = cache.take_requests(256);
        for request in &requests {
            if let [(own, Kind::Brick)] = request.fetch.objects[..] {
                cache.receive_brick(&request.key, own.id, brick(own.id));
            }
            cache.receive(&request.key, files.read(&request.fetch).as_deref().map_err(ToString::to_string));
        }
        if requests.is_empty() && size_of(screen, "builders") == 0 {
            return;
        }
    }
}

fn looking_from(distance_km: f64, layers: &[Value]) -> Scene {
    let camera = json!({ "lon": 171.3, "lat": 31.7, "distance_km": distance_km, "heading": 30, "pitch": 50 });
    let vertical = json!({ "range": [1000, 50], "exaggeration": 1 });
    scene(json!({ "camera": camera, "vertical": vertical, "layers": layers }))
}

fn thinnings(screen: &Offscreen) -> Vec<usize> {
    screen.viewer.status().layers.iter().map(|layer| layer.thinning[0]).collect()
}

#[test]
fn the_default_budget_holds_from_afar_to_full_resolution() {
    assert_budget_holds(dataset(regional(5, 4)));
}

#[test]
fn it_holds_on_the_plane_of_another_projection() {
    assert_budget_holds(dataset(lambert()));
}

fn assert_budget_holds(files: Files) {
    let mut screen = files.viewer([1920.0, 1080.0], Settings::default());
    screen.show(looking_from(6000.0, &[])).unwrap();
    // Textures are still counted, but a software GPU is spared half a minute of resampling.
    screen.viewer.device().device.destroy();
    let surface = |variable: &str| json!({ "type": "isosurface", "variable": variable, "value": 60 });
    let all = ["a", "b", "c"].map(surface);
    let mut view = |distance_km: f64, layers: &[Value], memory_mb: usize| {
        screen.viewer.send(Command::SetMemoryMb(memory_mb));
        screen.viewer.send(Command::SetScene(looking_from(distance_km, layers).into()));
        load(&mut screen, &files, memory_mb);
        thinnings(&screen)
    };
    let zoom = [6000.0, 1500.0, 400.0, 100.0].map(|km| view(km, &all[..1], 512)[0]);
    assert!(zoom.is_sorted_by(|far, near| far >= near) && zoom[0] <= 16 && zoom[3] == 1, "{zoom:?}");
    // The regions at hand are too large to stand in when there are more fields, or less memory.
    view(6000.0, &all[..1], 512);
    view(6000.0, &all, 512);
    assert_eq!(view(100.0, &all, 512), [1; 3]);
    view(6000.0, &all[..1], 512);
    view(1000.0, &all[..1], 128);
    assert_eq!(view(100.0, &all[..1], 128), [1]);
}

#[test]
fn a_close_up_shows_every_column_and_keeps_the_next_times_within_the_budget() {
    let files = dataset(regional(5, 4));
    let mut screen = files.viewer([160.0, 100.0], Settings { memory_mb: 128, ..Settings::default() });
    screen.show(looking_from(20.0, &[])).unwrap();
    let mut close_up = looking_from(20.0, &[json!({ "type": "slice", "variable": "a", "at": 990 })]);
    close_up.camera.pitch = Some(90.0);
    screen.viewer.send(Command::SetScene(close_up.into()));
    while !screen.viewer.is_loaded() {
        load(&mut screen, &files, 128);
    }
    screen.redraw();
    load(&mut screen, &files, 128);

    let picks = (0..40).map(|x| screen.pick([4.0 * f64::from(x), 50.0]).unwrap());
    let without_ripple = picks.map(|pick| {
        let column = (pick.place.lon - 160.0) / 40.0 * (SHAPE[0] - 1) as f64;
        pick.value - 10.0 * (1.0 - (column % 2.0 - 1.0).abs())
    });
    let levels: Vec<f64> = without_ripple.collect();
    assert!(levels.iter().all(|level| (level - levels[0]).abs() < 0.1), "{levels:?}");
}
