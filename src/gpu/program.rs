//! The shaders: which files make up each, and how it becomes a pipeline.

use skybrick_bricks::BRICK_SHAPE;
use wgpu::TextureFormat;

use super::{
    display,
    lines::Depth,
    members,
    picture::CHANNELS,
    specialise::specialise,
    sweep_tables, tables,
    variant::{Cast, Extras, Fill, Rays, Sampling},
};
use crate::{
    data::{STEP_REACH, polar},
    scene::{
        MAX_LAYERS,
        transfer::{self, FOLDED_COLOR},
    },
};

pub const LAYERS_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const DOUBT_FORMAT: TextureFormat = TextureFormat::R8Unorm;
pub const TILES_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// The side of a tile in pixels.
pub const TILE: usize = 8;
pub const PICK_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

macro_rules! wgsl {
    ($($name:ident),+) => {
        &[$(include_str!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".wgsl"))),+]
    };
}

#[derive(Clone, PartialEq)]
pub enum Program {
    Resample(Sampling, TextureFormat),
    Bounds,
    Tiles,
    Raycast(Cast, Rays),
    Slice { sampling: Sampling, extras: Extras, members: bool, fill: Fill },
    Shadow,
    Ground(TextureFormat),
    Terrain { pick: bool },
    Lines { format: TextureFormat, depth: Depth },
    Compose { format: TextureFormat, smooths: bool },
}

impl Program {
    fn source(&self) -> String {
        let (flags, files): (_, &[&str]) = match self {
            Self::Resample(sampling, _) if sampling.has_polar() => {
                (sampling.flags(), wgsl!(fullscreen, sampler, radar, resample_sweeps))
            }
            Self::Resample(sampling, format) => (
                [sampling.flags(), vec![("HALVES", *format == display::FORMAT)]].concat(),
                wgsl!(fullscreen, sampler, radar, resample),
            ),
            Self::Bounds => (Sampling::default().flags(), wgsl!(fullscreen, sampler, radar, bounds)),
            Self::Raycast(cast, rays) => (
                cast.flags(*rays),
                wgsl!(fullscreen, view, sampler, radar, layers, display, channels, lighting, raycast),
            ),
            Self::Slice { sampling, extras, members, fill } => {
                let own = vec![
                    ("DETAIL", true),
                    ("WRAPS", true),
                    ("EXACT", true),
                    ("MEMBERS", *members),
                    ("VEILS", *fill == Fill::Veil),
                ];
                (
                    [sampling.flags(), extras.flags(), own].concat(),
                    wgsl!(view, sampler, radar, layers, display, channels, members, slice),
                )
            }
            Self::Tiles => (vec![], wgsl!(fullscreen, tiles)),
            Self::Shadow => (vec![], wgsl!(fullscreen, shadow)),
            Self::Ground(_) => (vec![], wgsl!(view, ground)),
            Self::Terrain { .. } => (vec![], wgsl!(view, ground, terrain)),
            Self::Lines { depth, .. } => (vec![("SOLID", *depth == Depth::Write)], wgsl!(view, lines)),
            Self::Compose { smooths, .. } => (vec![("SMOOTHS", *smooths)], wgsl!(fullscreen, compose)),
        };
        let [x, y, z] = BRICK_SHAPE.map(usize::ilog2);
        let ([red, green, blue, _], [across, down]) = (FOLDED_COLOR, members::SHAPE);
        let mut source =
            format!(
            "const MAX_LAYERS = {MAX_LAYERS}; const BRICK_BITS = vec3u({x}, {y}, {z}); const DOUBTFUL = 4.0;
             const TILE = {TILE}; const TABLE_WIDTH = {}; const TABLE_WIDTH_BITS = {}u;
             const CHANNELS = {CHANNELS}; const ANGLE_STEPS = {}.0; const HEIGHT_STEPS = {}.0;
             const COLOR_COUNT = {}.0; const STEP_REACH = {STEP_REACH:?};
             const MEMBERS_SHAPE = vec2i({across}, {down});
             const FOLDED_COLOR = vec4f({red}, {green}, {blue}, 255) / 255;\n{}",
            tables::WIDTH,
            tables::WIDTH.ilog2(),
            sweep_tables::ANGLE_STEPS, polar::HEIGHT_STEPS, transfer::COLOR_COUNT,
            files.concat()
        );
        if let Self::Raycast(Cast { surfaces, volumes, tracer, .. }, _) = self {
            let shared = format!("const SURFACES = {surfaces}u; const VOLUMES = {volumes}u;\n{source}");
            let trace = wgsl!(walk, isosurface, absorb, volume, trace, slabs).concat();
            source = tracer
                .as_ref()
                .map_or_else(|| format!("{shared}{trace}"), |rewrite| rewrite.0(&shared, &trace));
        }
        specialise(&source, &flags)
    }

    pub fn compile(&self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
        let over = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let (vertex, fragment, formats, blend): (_, _, &[TextureFormat], _) = match self {
            Self::Resample(_, format) => ("cover", "resample", std::slice::from_ref(format), None),
            Self::Bounds => ("cover", "bounds", &[display::BOUNDS_FORMAT], None),
            Self::Raycast(_, Rays::Pick(_)) => ("cover", "pick", &[PICK_FORMAT; 2], None),
            Self::Raycast(_, Rays::Doubtful(_)) => ("cover_doubts", "retrace", &[LAYERS_FORMAT], over),
            Self::Raycast(_, Rays::Slabs { .. }) => ("place_slab", "slab", &[LAYERS_FORMAT], over),
            Self::Raycast(cast, _) => {
                ("cover", "raycast", &[LAYERS_FORMAT, DOUBT_FORMAT], over.filter(|_| cast.slices))
            }
            Self::Tiles => ("cover", "enclose", &[TILES_FORMAT], None),
            Self::Slice { fill: Fill::Pick, .. } => ("place", "pick", &[PICK_FORMAT; 2], None),
            Self::Slice { fill: Fill::Peel, .. } => ("place", "peel", &[], None),
            Self::Slice { .. } => ("place", "paint", &[LAYERS_FORMAT], over),
            Self::Shadow => ("cover", "soften", &[TextureFormat::R8Unorm], None),
            Self::Ground(format) => ("place", "paint", std::slice::from_ref(format), None),
            Self::Terrain { pick: false } => ("lift", "shade", &[LAYERS_FORMAT], None),
            Self::Terrain { pick: true } => ("lift", "hide", &[PICK_FORMAT; 2], None),
            Self::Lines { format, .. } => ("place", "paint", std::slice::from_ref(format), over),
            Self::Compose { format, .. } => ("cover", "compose", std::slice::from_ref(format), over),
        };
        let buffer = |array_stride, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        };
        let (point, segment) = (
            wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32],
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        );
        let buffers = match self {
            Self::Slice { .. } => vec![buffer(20, wgpu::VertexStepMode::Vertex, &point[..])],
            Self::Raycast(_, Rays::Slabs { .. }) => {
                vec![buffer(16, wgpu::VertexStepMode::Vertex, &point[..1])]
            }
            Self::Lines { .. } => vec![buffer(24, wgpu::VertexStepMode::Instance, &segment[..])],
            Self::Terrain { .. } => vec![buffer(24, wgpu::VertexStepMode::Vertex, &segment[..])],
            _ => vec![],
        };
        let depth_test = match self {
            Self::Slice { fill: Fill::Peel, .. } => Some(wgpu::CompareFunction::Less),
            Self::Slice { fill: Fill::Solid | Fill::Pick, .. }
            | Self::Terrain { .. }
            | Self::Lines { depth: Depth::Test | Depth::Write, .. } => Some(wgpu::CompareFunction::Greater),
            _ => None,
        };
        let topology = match self {
            Self::Ground(_) | Self::Terrain { .. } | Self::Lines { .. } => {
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

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use wgpu::naga::{front::wgsl, valid};

    use super::*;

    #[test]
    fn every_shader_is_valid_without_optional_capabilities() {
        let format = LAYERS_FORMAT;
        let mut programs = vec![
            Program::Bounds,
            Program::Tiles,
            Program::Shadow,
            Program::Ground(format),
            Program::Terrain { pick: false },
            Program::Lines { format, depth: Depth::Write },
            Program::Compose { format, smooths: true },
        ];
        for flag in [false, true] {
            let (sampling, extras) = (Sampling([flag; 9]), Extras([flag; 4]));
            let on_lattice = Sampling(std::array::from_fn(|n| flag && n > 0));
            programs.extend([
                Program::Resample(sampling, display::FORMAT),
                Program::Resample(on_lattice, display::FORMAT),
                Program::Slice {
                    sampling,
                    extras,
                    members: flag,
                    fill: if flag { Fill::Veil } else { Fill::Pick },
                },
            ]);
            for (surfaces, volumes) in [(0, 1), (1, 0), (1, 1), (8, 0), (0, 8), (3, 2)] {
                let cast = Cast {
                    surfaces,
                    volumes,
                    slices: flag,
                    veils: flag,
                    translucent: flag,
                    sharp: flag,
                    detail: flag,
                    wraps: flag,
                    extras,
                    tracer: None,
                };
                programs.extend(
                    [Rays::Quick(sampling.quick()), Rays::Doubtful(sampling), Rays::Pick(sampling)]
                        .map(|rays| Program::Raycast(cast.clone(), rays)),
                );
            }
        }
        for source in programs.iter().map(Program::source) {
            let module =
                wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            let mut validator =
                valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty());
            validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        }
    }
}
