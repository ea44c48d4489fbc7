//! Draws a picture's layers: slices as triangles, then one raycast through all the rest.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use half::f16;

use super::{
    device::{Binding, Device, Texture},
    pass::{CLEAR, Pass},
    program::{Cast, PICK_FORMAT, Program},
    resident::Resident,
    slice,
    tables::WindowUniform,
    view::ViewUniform,
};
use crate::{
    picture::{Drawn, Look, Picture, placed},
    scene::{LayerKind, MAX_LAYERS},
    space::{Rect, Space},
    transfer::{TABLE_SIZE, Transfer},
};

/// An error of this share of a transfer function's finest feature does not show: in a volume, where
/// errors of both signs add up along the ray, and on a slice.
const VOLUME_TOLERANCE: f64 = 0.04;
const SLICE_TOLERANCE: f64 = 0.004;

/// Another way to trace rays, for reference pictures and baselines. The WGSL defines `trace` as
/// `trace.wgsl` does; its own textures are bound from number 10.
pub struct Tracer {
    pub wgsl: Rc<str>,
    pub textures: Vec<Texture>,
}

/// `Layer` in `layers.wgsl`, which explains its members.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct LayerUniform {
    low: [f32; 3],
    level: f32,
    high: [f32; 3],
    tolerance: f32,
    color: [f32; 4],
    detail: [f32; 4],
    table_scale: [f32; 2],
    visible: [f32; 2],
    below: [f32; 4],
    above: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct LayersUniform {
    list: [LayerUniform; MAX_LAYERS],
    display_texel: [f32; 3],
    air_per_length: f32,
    octant_size: [i32; 2],
    padding: [u32; 2],
}

/// A picture as it stands in the world.
#[derive(Clone, Copy)]
pub struct Staged<'a> {
    pub picture: &'a Picture,
    pub space: &'a Space,
    /// The part of the plane that is drawn.
    pub shown: Rect,
}

/// Where layers are drawn: one texture for colours, or two for a pick.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    pub colors: &'a [&'a Texture],
    pub depth: &'a Texture,
    pub size: [usize; 2],
    pub with_slices: bool,
}

pub struct Layers {
    pub resident: Resident,
    pub tracer: Option<Tracer>,
    transfer_tables: Texture,
    transfers: [Option<Transfer>; MAX_LAYERS],
}

impl Layers {
    pub fn new(device: &Device) -> Self {
        let shape = [TABLE_SIZE, TABLE_SIZE, MAX_LAYERS];
        let transfer_tables =
            device.data(wgpu::TextureFormat::Rgba16Float, wgpu::TextureViewDimension::D2Array, shape);
        Self { resident: Resident::new(device), tracer: None, transfer_tables, transfers: Default::default() }
    }

    pub fn draw(
        &mut self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        staged: Staged,
        view: ViewUniform,
        targets: Targets,
    ) {
        let picture = staged.picture;
        self.upload_transfers(device, picture);
        let (windows, layers) = self.uniforms(staged);
        let mut bindings = vec![
            (0, Binding::Uniform(bytemuck::bytes_of(&view))),
            (1, Binding::Uniform(bytemuck::cast_slice(&windows))),
            (2, Binding::Texture(&self.resident.pool.texture)),
            (3, Binding::Texture(&self.resident.tables)),
            (4, Binding::Texture(&self.resident.display.texture)),
            (5, Binding::Sampler { repeat_x: false }),
            (6, Binding::Uniform(bytemuck::bytes_of(&layers))),
            (7, Binding::Texture(&self.transfer_tables)),
        ];
        let pick = targets.colors[0].texture.format() == PICK_FORMAT;
        let colors: Vec<_> = targets.colors.iter().map(|texture| &texture.view).collect();
        let mut pass = Pass { colors: &colors, clear: CLEAR, size: Some(targets.size), ..Pass::default() };

        let triangles = if targets.with_slices { slice::triangles(staged) } else { Vec::new() };
        if !triangles.is_empty() {
            let mut slices = Pass { depth: Some(&targets.depth.view), ..pass }.begin(encoder);
            device.prepare(Program::Slice { pick }, &bindings).set(&mut slices);
            slices.set_vertex_buffer(0, device.vertices(bytemuck::cast_slice(&triangles)).slice(..));
            slices.draw(0..triangles.len() as u32, 0..1);
            pass.clear = None;
        }

        let mut rays = pass.begin(encoder);
        let cast = Cast {
            surfaces: picture.count(LayerKind::Isosurface),
            volumes: picture.count(LayerKind::Volume),
            slices: !triangles.is_empty(),
            detail: picture.layers.iter().any(|layer| layer.windows.detail.is_some()),
            tracer: self.tracer.as_ref().map(|tracer| tracer.wgsl.clone()),
        };
        if cast.surfaces + cast.volumes > 0 {
            bindings.extend([
                (8, Binding::Texture(&self.resident.skip.texture)),
                (9, Binding::Texture(targets.depth)),
            ]);
            bindings.extend(
                (10..).zip(self.tracer.iter().flat_map(|tracer| &tracer.textures).map(Binding::Texture)),
            );
            device.prepare(Program::Raycast { cast, pick }, &bindings).cover(&mut rays, 0);
        }
    }

    fn upload_transfers(&mut self, device: &Device, picture: &Picture) {
        for (n, (layer, uploaded)) in picture.layers.iter().zip(&mut self.transfers).enumerate() {
            if let Some(transfer) =
                layer.look.transfer().filter(|&transfer| uploaded.as_ref() != Some(transfer))
            {
                let halves: Vec<u16> = transfer
                    .table()
                    .as_flattened()
                    .iter()
                    .map(|&number| f16::from_f32(number).to_bits())
                    .collect();
                device.write(
                    &self.transfer_tables,
                    [0, 0, n],
                    [TABLE_SIZE, TABLE_SIZE, 1],
                    bytemuck::cast_slice(&halves),
                );
                *uploaded = Some(transfer.clone());
            }
        }
    }

    fn uniforms(&self, staged: Staged) -> ([WindowUniform; 2 * MAX_LAYERS], LayersUniform) {
        let Staged { picture, space, shown } = staged;
        let mut windows = [WindowUniform::default(); 2 * MAX_LAYERS];
        let mut layers = LayersUniform {
            display_texel: self.resident.display.texture.shape().map(|side| 1.0 / side as f32),
            air_per_length: (1.0 / picture.height.exaggeration) as f32,
            octant_size: self.resident.skip.octant_size().map(|side| side as i32),
            ..Default::default()
        };
        for (n, layer) in picture.layers.iter().enumerate() {
            layers.list[n] = layer_uniform(layer, staged);
            for (uniform, window) in windows[2 * n..].iter_mut().zip(layer.windows.iter()) {
                let lattice = &window.plan.lattice;
                let rect = if lattice.wraps { lattice.rect() } else { placed(window, space, shown) };
                let [bottom, top] = window.plan.upward.map(|upward| picture.height.z_from_upward(upward));
                *uniform = self.resident.uniform(layer, window);
                uniform.place(rect.low.extend(bottom), rect.high.extend(top));
            }
        }
        (windows, layers)
    }
}

fn layer_uniform(layer: &Drawn, Staged { picture, space, shown }: Staged) -> LayerUniform {
    let window = &layer.windows.whole;
    let scaled = |value: f64| window.scaled(value).clamp(-1e9, 1e9) as f32;
    let [low, high] = layer.bounds(space, shown, picture.height).map(|corner| corner.as_vec3().into());
    // A point far away stands for no finer window. A real one ends a cell early, where its gradients are whole.
    let inner = |detail: &Rc<crate::stream::Window>| {
        placed(detail, space, shown).grown(-detail.plan.lattice.spacing).to_f32()
    };
    let detail = layer.windows.detail.as_ref().map_or([1e8; 4], inner);
    let mut uniform = LayerUniform { low, high, detail, ..Default::default() };
    if let Look::Isosurface { value, color } = layer.look {
        (uniform.level, uniform.color) = (scaled(value), color);
    }
    if let Some(transfer) = layer.look.transfer() {
        let share = if layer.look.kind() == LayerKind::Slice { SLICE_TOLERANCE } else { VOLUME_TOLERANCE };
        let [first, last] = transfer.span().map(|value| window.scaled(value));
        let visible = transfer.visible_intervals();
        uniform.tolerance = (window.scaled(share * transfer.finest_feature()) - window.scaled(0.0)) as f32;
        uniform.table_scale = [-first / (last - first), 1.0 / (last - first)].map(|number| number as f32);
        uniform.visible =
            visible.first().zip(visible.last()).map_or([0.0; 2], |(a, b)| [a[0], b[1]].map(scaled));
        [uniform.below, uniform.above] = [f64::MIN, f64::MAX].map(|value| transfer.medium(value));
    }
    uniform
}
