//! Describes a picture's layers to the shaders: where they are, and how they look.

use std::rc::Rc;

use glam::{DVec2, DVec3};
use skybrick_field::VerticalAxis;

use super::{
    cache::GpuCache,
    layers::Staged,
    light::Placement,
    picture::{CHANNELS, LayerStyle, OnSweep, Picture, ResolvedLayer, placed},
    slabs::Slabs,
    step_size::StepSize,
    tables::RegionUniform,
};
use crate::{
    data::ResidentRegion,
    scene::{LayerKind, MAX_LAYERS, transfer::Transfer},
    world::space::Rect,
};

/// Of the depth, between the faces of one layer and the next.
const FACE_BIAS: f32 = 4e-5;
/// The same for slices. WebGL2 keeps depths only to a fifth of this, and lines lie in front of all.
const SLICE_BIAS: f32 = 2.5e-4;
/// What colours an isosurface, unless its own colour does.
pub const BY_FIELD: u32 = 1;
pub const BY_ALTITUDE: u32 = 2;

uniform! {
    /// `Layer` in `layers.wgsl`, which explains its members.
    pub struct LayerUniform {
        low: [f32; 3],
        level: f32,
        high: [f32; 3],
        sensitivity: f32,
        occupied_low: [f32; 3],
        lit: f32,
        occupied_high: [f32; 3],
        depth_bias: f32,
        step_size: [f32; 2],
        paint: u32,
        is_masked: u32,
        color: [f32; 4],
        mask: [f32; 2],
        color_scale: [f32; 2],
        cuts: [[f32; 4]; 3],
        table_scale: [f32; 2],
        visible: [f32; 2],
        below: [f32; 4],
        above: [f32; 4],
        slice_opacity: f32,
        inside: f32,
        sweep: i32,
        is_sharp: u32,
        elevation: [f32; 2],
        is_flat: u32,
        padding: f32,
    }

    pub struct LayersUniform {
        list: [LayerUniform; MAX_LAYERS],
        details: [[f32; 4]; CHANNELS],
        display_texel: [f32; 3],
        air_per_length: f32,
        octant_size: [f32; 2],
        top: f32,
        has_slices: u32,
        polar_texel: [f32; 4],
        altitude: [f32; 4],
        slab_axis: [f32; 4],
        light_scale: [f32; 3],
        light_wraps: u32,
        light_offset: [f32; 4],
        coasts: [f32; 4],
        heights: [f32; 2],
        padding: [f32; 2],
    }
}

pub fn uniforms(
    staged: Staged,
    cache: &GpuCache,
    steps: &[Option<StepSize>],
    slabs: Option<&Slabs>,
    light: Placement,
    coasts: Option<Rect>,
) -> ([RegionUniform; 2 * CHANNELS], LayersUniform) {
    let Staged { picture, space, shown } = staged;
    let texel = |n: usize| cache.displays[n].texture.shape().map(|side| 1.0 / side as f32);
    let (bottom, rate) = (picture.height.range[0], 1.0 / picture.height.z_per_upward());
    let altitude = match picture.height.axis {
        VerticalAxis::Pressure => [bottom, -rate, 0.0, 0.0],
        VerticalAxis::Height => [bottom, 0.0, rate, 0.0],
    };
    let mut regions = [RegionUniform::default(); 2 * CHANNELS];
    let mut layers = LayersUniform {
        // A point far away stands for no finer region.
        details: [[1e8; 4]; CHANNELS],
        display_texel: texel(0),
        air_per_length: (1.0 / picture.height.exaggeration) as f32,
        octant_size: cache.skip.octant_size().map(|side| side as f32),
        top: picture.height.top_z() as f32,
        has_slices: (picture.raycast().count() < picture.layers.len()).into(),
        polar_texel: glam::Vec3::from(texel(1)).extend(0.0).into(),
        altitude: altitude.map(|number| number as f32),
        slab_axis: slabs.map_or([0.0; 4], |slabs| slabs.axis.as_vec3().extend(0.0).into()),
        light_scale: light.scale.as_vec3().into(),
        light_wraps: light.wraps.into(),
        light_offset: light.offset.as_vec3().extend(0.0).into(),
        coasts: coasts.map(Rect::to_f32).unwrap_or_default(),
        heights: [f32::MAX, 0.0],
        ..Default::default()
    };
    for (n, layer) in picture.layers.iter().enumerate() {
        layers.list[n] = layer_uniform(layer, staged, cache);
        let usual = steps[n].as_ref().map_or([1.0; 2], |step| step.length);
        layers.list[n].step_size = usual.map(|step| slabs.map_or(step, |slabs| slabs.step_size(step)));
        for (channel, own) in (n..).step_by(MAX_LAYERS).zip(layer.channels()) {
            for (uniform, region) in
                regions[2 * channel..].iter_mut().zip(own.iter().flat_map(|own| own.iter()))
            {
                let [first, last] = lattice_corners(region, staged);
                *uniform = cache.uniform(layer, region);
                uniform.place(first, last);
                uniform.no_echo = if channel == n && !layer.style.hides_no_echo() { -1.0 } else { 0.0 };
            }
            // It is inset, as the occupied box is.
            if let Some(detail) = own.and_then(|own| own.detail.as_ref()) {
                layers.details[channel] =
                    placed(detail, space, shown).grown(-0.01 * detail.plan.lattice.spacing).to_f32();
            }
        }
    }
    for layer in
        layers.list[..picture.raycast().count()].iter().filter(|it| it.occupied_low != it.occupied_high)
    {
        let [low, high] = if layer.inside == 0.0 {
            [layer.occupied_low, layer.occupied_high]
        } else {
            [layer.low, layer.high]
        };
        layers.heights = [layers.heights[0].min(low[2]), layers.heights[1].max(high[2])];
    }
    layers.heights[0] = layers.heights[0].min(layers.heights[1]);
    if picture.has_volumes_together() {
        let (first, count) = (picture.count(LayerKind::Isosurface), picture.count(LayerKind::Volume));
        layers.list[first] =
            layers.list[first..][..count].iter().copied().reduce(walking_with).unwrap_or_default();
    }
    (regions, layers)
}

/// A volume that goes wherever its `partner` shows, in steps that suit both.
fn walking_with(mut own: LayerUniform, partner: LayerUniform) -> LayerUniform {
    let [is_empty, has_partner] =
        [own.occupied_low == own.occupied_high, partner.occupied_low != partner.occupied_high];
    if !has_partner {
        return own;
    } else if is_empty {
        (own.occupied_low, own.occupied_high) = (partner.occupied_low, partner.occupied_high);
    }
    own.occupied_low = [0, 1, 2].map(|axis| own.occupied_low[axis].min(partner.occupied_low[axis]));
    own.occupied_high = [0, 1, 2].map(|axis| own.occupied_high[axis].max(partner.occupied_high[axis]));
    own.step_size = [0, 1].map(|axis| own.step_size[axis].min(partner.step_size[axis]));
    own
}

fn scaled(region: &ResidentRegion, value: f64) -> f32 {
    region.scaled(value).clamp(-1e9, 1e9) as f32
}

/// `[x, y]` such that `x + y · value` runs from 0 to 1 between two ends.
fn unit_scale([first, last]: [f64; 2]) -> [f32; 2] {
    let width = (last - first).max(1e-9);
    [-first / width, 1.0 / width].map(|number| number as f32)
}

fn layer_uniform(layer: &ResolvedLayer, staged: Staged, cache: &GpuCache) -> LayerUniform {
    let Staged { picture, space, shown } = staged;
    let (region, cuts) = (&layer.regions.whole, layer.cuts(space, shown, picture.height));
    let bounds = layer.bounds(space, shown, picture.height);
    let (occupied, steepness) = occupied_box(layer, staged, cache);
    let [[low, high], [occupied_low, occupied_high]] =
        [bounds, occupied].map(|corners| corners.map(|corner| corner.as_vec3().into()));
    let mut uniform = LayerUniform {
        low,
        high,
        occupied_low,
        occupied_high,
        lit: layer.style.is_lit().into(),
        inside: layer.style.capped().map_or(0.0, |[low, _]| if low > f64::MIN { 1.0 } else { -1.0 }),
        depth_bias: depth_bias(layer, picture),
        slice_opacity: if let LayerStyle::Slice { opacity, .. } = layer.style { opacity } else { 0.0 },
        cuts: [cuts.plane, cuts.quadrant[0], cuts.quadrant[1]].map(|plane| plane.as_vec4().into()),
        sweep: -1,
        ..Default::default()
    };
    if let Some(OnSweep { cone, is_sharp, is_flat }) = layer.style.sweep() {
        (uniform.sweep, uniform.is_sharp, uniform.is_flat) =
            (cone.sweep as i32, (*is_sharp).into(), (*is_flat).into());
        uniform.elevation = DVec2::from_angle(cone.elevation_deg.to_radians()).as_vec2().into();
    }
    if let Some(mask) = &layer.mask {
        (uniform.is_masked, uniform.mask) = (1, mask.range.map(|value| scaled(&mask.regions.whole, value)));
    }
    if let LayerStyle::Isosurface { value, color, paint, .. } = &layer.style {
        (uniform.level, uniform.color, uniform.sensitivity) =
            (scaled(region, *value), *color, steepness as f32);
        uniform.visible = [uniform.level, 1e9];
        if let Some(paint) = paint {
            let in_scale =
                |value| paint.regions.as_ref().map_or(value, |regions| regions.whole.scaled(value));
            uniform.color_scale = unit_scale(paint.transfer.range.map(in_scale));
            uniform.paint = if paint.regions.is_some() { BY_FIELD } else { BY_ALTITUDE };
        }
    } else if let Some(transfer) = layer.style.transfer() {
        let visible = transfer.visible_intervals();
        uniform.color_scale = unit_scale(transfer.range.map(|value| region.scaled(value)));
        uniform.visible = visible
            .first()
            .zip(visible.last())
            .map_or([1.0, -1.0], |(a, b)| [a[0], b[1]].map(|end| scaled(region, end)));
    }
    if let LayerStyle::Volume { transfer, .. } = &layer.style {
        describe_medium(&mut uniform, layer, transfer);
    }
    uniform
}

fn describe_medium(uniform: &mut LayerUniform, layer: &ResolvedLayer, transfer: &Transfer) {
    let region = layer.regions.finest();
    let span @ [first, last] = transfer.span().map(|value| region.scaled(value));
    // A step in the curve is taken as a steep ramp.
    let feature = region.scaled_difference(transfer.finest_feature()).max((last - first) / 32.0);
    uniform.sensitivity = (transfer.peak_extinction() / feature) as f32;
    uniform.table_scale = unit_scale(span);
    [uniform.below, uniform.above] = [f64::MIN, f64::MAX].map(|value| transfer.medium(value));
}

/// In a plane that layers share, a slice lies over earlier ones, and the faces of cuts over all. Among
/// those a core lies over its shell, and a shell over a volume.
fn depth_bias(layer: &ResolvedLayer, picture: &Picture) -> f32 {
    let slices = || picture.layers.iter().filter(|other| other.style.kind() == LayerKind::Slice);
    if layer.style.kind() == LayerKind::Slice {
        return SLICE_BIAS * slices().filter(|other| other.index < layer.index).count() as f32;
    }
    let isovalue = |layer: &ResolvedLayer| {
        if let LayerStyle::Isosurface { value, .. } = layer.style { Some(value) } else { None }
    };
    let is_under = |other: &&ResolvedLayer| (isovalue(other), other.index) <= (isovalue(layer), layer.index);
    let rank = picture.raycast().filter(is_under).count();
    SLICE_BIAS * slices().skip(1).count() as f32 + FACE_BIAS * rank as f32
}

/// The part of a layer's box that the skip fields leave, and the field's usual steepness there.
pub fn occupied_box(layer: &ResolvedLayer, staged: Staged, cache: &GpuCache) -> ([DVec3; 2], f64) {
    let [low, high] = layer.bounds(staged.space, staged.shown, staged.picture.height);
    // The finest region comes last, and so decides how steep the field is taken to be.
    let (mut occupied, mut steepness) = ([DVec3::MAX, DVec3::MIN], 0.0);
    for (region, found) in
        layer.regions.iter().filter_map(|region| Some((region, cache.occupancy(layer, region)?)))
    {
        let [first, last] = lattice_corners(region, staged);
        let voxel = voxel_size(region, staged);
        // The inset keeps the filter off the next region's texels.
        let inset = voxel * 0.004;
        let [mut from, mut to] =
            found.hull.map(|corner| (first + voxel * corner).max(first + inset).min(last - inset));
        if region.plan.lattice.wraps {
            (from.x, to.x) = (low.x, high.x);
        }
        occupied = [occupied[0].min(from), occupied[1].max(to)];
        steepness = found.mean_range / (voxel * found.cell).length();
    }
    let from = occupied[0].clamp(low, high);
    ([from, occupied[1].clamp(from, high)], steepness)
}

/// Where a region's first and last lattice point are. One that wraps repeats from there.
pub fn lattice_corners(region: &Rc<ResidentRegion>, Staged { picture, space, shown }: Staged) -> [DVec3; 2] {
    let lattice = &region.plan.lattice;
    let rect = if lattice.wraps { lattice.rect() } else { placed(region, space, shown) };
    let [bottom, top] = region.plan.upward.map(|upward| picture.height.z_from_upward(upward));
    [rect.low.extend(bottom), rect.high.extend(top)]
}

pub fn voxel_size(region: &Rc<ResidentRegion>, staged: Staged) -> DVec3 {
    let [first, last] = lattice_corners(region, staged);
    (last - first) / DVec3::from(region.shape().map(|count| (count - 1) as f64))
}
