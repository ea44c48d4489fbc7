//! The shaders: which files make up each, and how it becomes a pipeline.

use std::rc::Rc;

use wgpu::TextureFormat;

use super::{
    display,
    flags::ShaderFlags,
    lines::Depth,
    picture::{LayerStyle, Picture},
    source::source,
};
use crate::scene::LayerKind;

pub const LAYERS_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const MASK_FORMAT: TextureFormat = TextureFormat::R8Unorm;
pub const TILES_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const SPLITS_FORMAT: TextureFormat = TextureFormat::Rgba8Uint;
pub const LIGHT_FORMAT: TextureFormat = TextureFormat::Rg8Unorm;
/// The side of a tile in pixels.
pub const TILE: usize = 8;
pub const PICK_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

macro_rules! wgsl {
    ($($name:ident),+) => {
        [$(include_str!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".wgsl"))),+].concat()
    };
}

/// The key of a pipeline.
#[derive(Clone, PartialEq)]
pub enum Program {
    Resample(ShaderFlags, TextureFormat),
    Bounds,
    Tiles,
    Motion(Motion),
    Raycast(RaycastKey, Rays),
    Slice(ShaderFlags, Fill),
    Shadow,
    Ground { format: TextureFormat, globe: bool },
    Terrain { pick: bool, globe: bool },
    Lines { format: TextureFormat, depth: Depth, globe: bool },
    Areas { format: TextureFormat, globe: bool },
    Compose { format: TextureFormat, smooths: bool },
}

/// The layers that a raycaster is compiled for: fixed counts let it keep their state in registers.
#[derive(Clone, PartialEq)]
pub struct RaycastKey {
    pub surfaces: usize,
    pub volumes: usize,
    pub flags: ShaderFlags,
    pub tracer: Option<Rewrite>,
}

/// Which pixels a raycast is for; `raycast.wgsl` says why there are two passes.
#[derive(Clone, Copy, PartialEq)]
pub enum Rays {
    /// Those of a level, in its first pass.
    Chosen,
    /// Those of the refinement mask, which a quick pass has marked.
    Marked,
    Pick,
    /// Those of proxy slices.
    Slabs,
    /// None: the light volume is made of the same layers.
    Light,
}

/// The passes of `motion.wgsl`.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Creases,
    Split,
    /// `over` solids.
    Interpolate {
        over: bool,
    },
    Outlines,
    Average,
}

/// What is done with the triangles of slices; `slice.wgsl` says how translucent ones are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Solid,
    /// Finds the depth of the next veil.
    Peel,
    Veil,
    Pick,
}

/// See [`super::Tracer`].
#[derive(Clone)]
pub struct Rewrite(pub Rc<MakeWgsl>);

pub type MakeWgsl = dyn Fn(&str, &str) -> String;

impl PartialEq for Rewrite {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl RaycastKey {
    /// `flags` have what its regions and its solids call for.
    pub fn of(picture: &Picture, flags: ShaderFlags, pre_integrated: bool) -> Self {
        let [surfaces, volumes] = [LayerKind::Isosurface, LayerKind::Volume].map(|kind| picture.count(kind));
        let any = |holds: fn(&LayerStyle) -> bool| picture.raycast().any(|layer| holds(&layer.style));
        let flags = ShaderFlags {
            alone: surfaces == 0 || surfaces == 1 && volumes == 0 && !any(LayerStyle::is_translucent_surface),
            pre_integrated,
            together: picture.has_volumes_together(),
            lit: any(LayerStyle::is_lit),
            caps: any(|style| style.capped().is_some()),
            uneven: picture.regions().any(|region| region.plan.slices.is_some()),
            ..flags.drawing(picture.raycast())
        };
        Self { surfaces, volumes, flags, tracer: None }
    }

    pub fn program(&self, rays: Rays, exact: bool) -> Program {
        let mut flags = self.flags.with_sampler(exact);
        (flags.pick, flags.slabs) = (rays == Rays::Pick, rays == Rays::Slabs);
        (flags.has_surfaces, flags.has_volumes) = (self.surfaces > 0, self.volumes > 0);
        flags.together &= !flags.slabs;
        flags.volumes_mix = self.volumes > 1 && !flags.together;
        flags.alone &= !flags.pick && !flags.volumes_mix;
        flags.lit &= !flags.pick;
        flags.stretches = flags.detail || flags.wraps || flags.cuts;
        Program::Raycast(Self { flags, ..self.clone() }, rays)
    }

    fn code(&self) -> String {
        let Self { surfaces, volumes, tracer, .. } = self;
        let shared = wgsl!(
            fullscreen, view, globe, sampler, radar, layers, display, channels, lighting, light, levels,
            caps, arcs, raycast
        );
        let shared = format!("const SURFACES = {surfaces}u; const VOLUMES = {volumes}u; {shared}");
        let trace = wgsl!(walk, isosurface, absorb, volume, trace, slabs);
        tracer.as_ref().map_or_else(|| format!("{shared}{trace}"), |rewrite| rewrite.0(&shared, &trace))
    }
}

impl Program {
    pub(super) fn source(&self) -> String {
        let none = ShaderFlags::default();
        let (flags, code) = match *self {
            Self::Resample(flags, _) if flags.polar => {
                (flags, wgsl!(fullscreen, sampler, radar, resample_sweeps))
            }
            Self::Resample(flags, _) => (flags, wgsl!(fullscreen, sampler, radar, resample)),
            Self::Bounds => (none, wgsl!(fullscreen, sampler, radar, bounds)),
            Self::Raycast(ref key, _) => (key.flags, key.code()),
            Self::Slice(flags, _) => {
                (flags, wgsl!(view, globe, sampler, radar, layers, display, channels, members, slice))
            }
            Self::Tiles => (none, wgsl!(fullscreen, tiles)),
            Self::Motion(pass) => {
                let slices = pass == Motion::Interpolate { over: true };
                (ShaderFlags { slices, ..none }, wgsl!(fullscreen, levels, motion))
            }
            Self::Shadow => (none, wgsl!(fullscreen, shadow)),
            Self::Ground { globe, .. } => (ShaderFlags { globe, ..none }, wgsl!(view, globe, ground)),
            Self::Terrain { globe, .. } => {
                (ShaderFlags { globe, ..none }, wgsl!(view, globe, ground, terrain))
            }
            Self::Lines { depth, globe, .. } => {
                (ShaderFlags { solid: depth == Depth::Write, globe, ..none }, wgsl!(view, globe, lines))
            }
            Self::Areas { globe, .. } => (ShaderFlags { globe, ..none }, wgsl!(view, globe, lines)),
            Self::Compose { smooths, .. } => (ShaderFlags { smooths, ..none }, wgsl!(fullscreen, compose)),
        };
        source(&code, flags)
    }

    pub fn compile(&self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
        let over = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let (src_factor, dst_factor) = (wgpu::BlendFactor::Constant, wgpu::BlendFactor::OneMinusConstant);
        let by_constant = wgpu::BlendComponent { src_factor, dst_factor, ..Default::default() };
        let mix = Some(wgpu::BlendState { color: by_constant, alpha: by_constant });
        let (vertex, fragment, formats, blend): (_, _, &[TextureFormat], _) = match self {
            Self::Resample(_, format) => ("cover", "resample", std::slice::from_ref(format), None),
            Self::Bounds => ("cover", "bounds", &[display::BOUNDS_FORMAT], None),
            Self::Raycast(_, Rays::Pick) => ("cover", "pick", &[PICK_FORMAT; 2], None),
            Self::Raycast(_, Rays::Marked) => ("cover_marked", "refine", &[LAYERS_FORMAT], over),
            Self::Raycast(_, Rays::Light) => ("cover", "spread_light", &[LIGHT_FORMAT], None),
            Self::Motion(Motion::Outlines) => ("cover", "find_outlines", &[SPLITS_FORMAT], None),
            Self::Motion(Motion::Average) => ("cover_chosen", "average", &[LAYERS_FORMAT], mix),
            Self::Motion(Motion::Creases) => ("cover", "find_creases", &[MASK_FORMAT], None),
            Self::Motion(Motion::Split) => ("cover", "split", &[SPLITS_FORMAT], None),
            Self::Motion(Motion::Interpolate { over: blends }) => {
                ("cover", "interpolate", &[LAYERS_FORMAT], over.filter(|_| *blends))
            }
            Self::Raycast(_, Rays::Slabs) => ("place_slab", "slab", &[LAYERS_FORMAT], over),
            Self::Raycast(key, Rays::Chosen) => {
                ("cover_chosen", "raycast", &[LAYERS_FORMAT, MASK_FORMAT], over.filter(|_| key.flags.slices))
            }
            Self::Tiles => ("cover", "enclose", &[TILES_FORMAT], None),
            Self::Slice(_, Fill::Pick) => ("place", "pick", &[PICK_FORMAT; 2], None),
            Self::Slice(_, Fill::Peel) => ("place", "peel", &[], None),
            Self::Slice(..) => ("place", "paint", &[LAYERS_FORMAT], over),
            Self::Shadow => ("cover", "soften", &[TextureFormat::R8Unorm], None),
            Self::Ground { format, globe } => {
                ("place", "paint", std::slice::from_ref(format), over.filter(|_| *globe))
            }
            Self::Terrain { pick: false, .. } => ("lift", "shade", &[LAYERS_FORMAT], None),
            Self::Terrain { pick: true, .. } => ("lift", "hide", &[PICK_FORMAT; 2], None),
            Self::Lines { format, .. } => ("place", "paint", std::slice::from_ref(format), over),
            Self::Areas { format, .. } => ("place_area", "paint_area", std::slice::from_ref(format), over),
            Self::Compose { format, .. } => ("cover", "compose", std::slice::from_ref(format), over),
        };
        let buffer = |array_stride, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        };
        let (point, corner, segment) = (
            wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32],
            wgpu::vertex_attr_array![0 => Float32x2],
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        );
        let buffers = match self {
            Self::Slice(..) => vec![buffer(20, wgpu::VertexStepMode::Vertex, &point[..])],
            Self::Raycast(_, Rays::Slabs) => {
                vec![buffer(16, wgpu::VertexStepMode::Vertex, &point[..1])]
            }
            Self::Lines { .. } => vec![buffer(24, wgpu::VertexStepMode::Instance, &segment[..])],
            Self::Areas { .. } => vec![buffer(8, wgpu::VertexStepMode::Vertex, &corner[..])],
            Self::Terrain { .. } => vec![buffer(24, wgpu::VertexStepMode::Vertex, &segment[..])],
            _ => vec![],
        };
        let depth_test = match self {
            Self::Slice(_, Fill::Peel) => Some(wgpu::CompareFunction::Less),
            Self::Slice(_, Fill::Solid | Fill::Pick)
            | Self::Terrain { .. }
            | Self::Lines { depth: Depth::Test | Depth::Write, .. } => Some(wgpu::CompareFunction::Greater),
            _ => None,
        };
        let topology = match self {
            Self::Ground { .. } | Self::Terrain { .. } | Self::Lines { .. } => {
                wgpu::PrimitiveTopology::TriangleStrip
            }
            _ => wgpu::PrimitiveTopology::TriangleList,
        };
        let target =
            |&format| Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL });

        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(fragment), source });
        let layouts = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(layout)],
            immediate_size: 0,
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&device.create_pipeline_layout(&layouts)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &formats.iter().map(target).collect::<Vec<_>>(),
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: depth_test.map(|test| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!matches!(self, Self::Lines { depth: Depth::Test, .. })),
                depth_compare: Some(test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}
