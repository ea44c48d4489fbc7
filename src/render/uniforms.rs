//! Describes a picture's layers to the shaders: where they are, how they look, and how far to step.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::{layers::Staged, resident::Resident, tables::WindowUniform};
use crate::{
    picture::{Drawn, Look, placed},
    scene::{LayerKind, MAX_LAYERS},
    stream::Window,
};

/// In a volume, the field may bend by this share of the transfer function's finest feature in a step.
const STRAIGHT_WITHIN: f64 = 0.025;

/// `Layer` in `layers.wgsl`, which explains its members.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct LayerUniform {
    low: [f32; 3],
    level: f32,
    high: [f32; 3],
    sensitivity: f32,
    occupied_low: [f32; 4],
    occupied_high: [f32; 4],
    stride: [f32; 2],
    padding: [f32; 2],
    color: [f32; 4],
    detail: [f32; 4],
    table_scale: [f32; 2],
    visible: [f32; 2],
    below: [f32; 4],
    above: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct LayersUniform {
    list: [LayerUniform; MAX_LAYERS],
    display_texel: [f32; 3],
    air_per_length: f32,
    octant_size: [f32; 2],
    top: f32,
    padding: f32,
}

pub fn uniforms(staged: Staged, resident: &Resident) -> ([WindowUniform; 2 * MAX_LAYERS], LayersUniform) {
    let picture = staged.picture;
    let mut windows = [WindowUniform::default(); 2 * MAX_LAYERS];
    let mut layers = LayersUniform {
        display_texel: resident.display.texture.shape().map(|side| 1.0 / side as f32),
        air_per_length: (1.0 / picture.height.exaggeration) as f32,
        octant_size: resident.skip.octant_size().map(|side| side as f32),
        top: picture.height.top_z() as f32,
        ..Default::default()
    };
    for (n, layer) in picture.layers.iter().enumerate() {
        layers.list[n] = layer_uniform(layer, staged, resident);
        for (uniform, window) in windows[2 * n..].iter_mut().zip(layer.windows.iter()) {
            let [first, last] = lattice_corners(window, staged);
            *uniform = resident.uniform(layer, window);
            uniform.place(first, last);
        }
    }
    (windows, layers)
}

fn layer_uniform(layer: &Drawn, staged: Staged, resident: &Resident) -> LayerUniform {
    let Staged { picture, space, shown } = staged;
    let window = &layer.windows.whole;
    let scaled = |value: f64| window.scaled(value).clamp(-1e9, 1e9) as f32;
    let [low, high] = layer.bounds(space, shown, picture.height);
    // A point far away stands for no finer window. A real one is inset, as the box is below.
    let inner = |detail: &Rc<Window>| {
        placed(detail, space, shown).grown(-0.01 * detail.plan.lattice.spacing).to_f32()
    };
    let detail = layer.windows.detail.as_ref().map_or([1e8; 4], inner);
    let mut uniform =
        LayerUniform { low: low.as_vec3().into(), high: high.as_vec3().into(), detail, ..Default::default() };

    // The finest window comes last, and so decides how steep the field is taken to be.
    let (mut occupied, mut steepness) = ([DVec3::MAX, DVec3::MIN], 0.0);
    for (window, found) in
        layer.windows.iter().filter_map(|window| Some((window, resident.occupancy(layer, window)?)))
    {
        let [first, last] = lattice_corners(window, staged);
        let voxel = (last - first) / DVec3::from(window.shape().map(|count| (count - 1) as f64));
        // The inset keeps the filter off the next window's texels.
        let (mut from, mut to) = (
            first + voxel * (found.hull[0] + 0.004),
            (first + voxel * found.hull[1]).min(last) - voxel * 0.004,
        );
        if window.plan.lattice.wraps {
            (from.x, to.x) = (low.x, high.x);
        }
        occupied = [occupied[0].min(from), occupied[1].max(to)];
        steepness = found.mean_range / (voxel * found.cell).length();
    }
    let from = occupied[0].clamp(low, high);
    [uniform.occupied_low, uniform.occupied_high] =
        [from, occupied[1].clamp(from, high)].map(|corner| corner.as_vec3().extend(0.0).into());

    if let Look::Isosurface { value, color } = layer.look {
        (uniform.level, uniform.color, uniform.sensitivity) = (scaled(value), color, steepness as f32);
        uniform.stride = [1.0; 2];
    }
    if let Some(transfer) = layer.look.transfer() {
        let [first, last] = transfer.span().map(|value| window.scaled(value));
        let (visible, feature) =
            (transfer.visible_intervals(), window.scaled(transfer.finest_feature()) - window.scaled(0.0));
        // A step in the curve is taken as a steep ramp.
        let feature = feature.max((last - first) / 32.0);
        uniform.sensitivity = (transfer.peak_extinction() / feature) as f32;
        if layer.look.kind() == LayerKind::Volume {
            let finest = layer.windows.detail.as_ref().unwrap_or(window);
            // A straight line's error grows with the square of its length.
            let stride = |bend: f64| {
                (STRAIGHT_WITHIN * transfer.finest_feature() / bend.max(1e-30)).sqrt().clamp(0.6, 3.0) as f32
            };
            uniform.stride = finest.bends().among(&visible).map_or([0.6; 2], |bends| bends.map(stride));
        }
        uniform.table_scale = [-first / (last - first), 1.0 / (last - first)].map(|number| number as f32);
        uniform.visible =
            visible.first().zip(visible.last()).map_or([0.0; 2], |(a, b)| [a[0], b[1]].map(scaled));
        [uniform.below, uniform.above] = [f64::MIN, f64::MAX].map(|value| transfer.medium(value));
    }
    uniform
}

/// Where a window's first and last lattice point are. One that wraps repeats from there.
pub fn lattice_corners(window: &Window, Staged { picture, space, shown }: Staged) -> [DVec3; 2] {
    let lattice = &window.plan.lattice;
    let rect = if lattice.wraps { lattice.rect() } else { placed(window, space, shown) };
    let [bottom, top] = window.plan.upward.map(|upward| picture.height.z_from_upward(upward));
    [rect.low.extend(bottom), rect.high.extend(top)]
}
