//! The shaders: which files make up each, and how it becomes a pipeline.

use std::rc::Rc;

use skybrick_bricks::BRICK_SHAPE;
use wgpu::TextureFormat;

use super::{display, tables};
use crate::{scene::MAX_LAYERS, transfer};

pub const LAYERS_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const PICK_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

macro_rules! wgsl {
    ($($name:ident),+) => {
        &[$(include_str!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".wgsl"))),+]
    };
}

/// The layers that a raycaster is compiled for: fixed counts let it keep their state in registers.
#[derive(Clone, PartialEq)]
pub struct Cast {
    pub surfaces: usize,
    pub volumes: usize,
    pub slices: bool,
    /// Whether any layer has a finer window.
    pub detail: bool,
    /// WGSL that stands in for the product's `trace`.
    pub tracer: Option<Rc<str>>,
}

#[derive(Clone, PartialEq)]
pub enum Program {
    Resample { aligned: bool },
    Bounds,
    Raycast { cast: Cast, pick: bool },
    Slice { pick: bool },
    Shadow,
    Ground(TextureFormat),
    Lines(TextureFormat),
    Compose(TextureFormat),
}

impl Program {
    fn source(&self) -> String {
        let (constants, files): (String, &[&str]) = match self {
            Self::Resample { aligned } => {
                (format!("const ALIGNED = {aligned};"), wgsl!(fullscreen, sampler, resample))
            }
            Self::Bounds => (String::new(), wgsl!(fullscreen, sampler, bounds)),
            Self::Raycast { cast: Cast { surfaces, volumes, slices, detail, tracer }, pick } => (
                format!(
                    "const SURFACES = {surfaces}u; const VOLUMES = {volumes}u; const SLICES = {slices};
                     const DETAIL = {detail}; const PICK = {pick};\n{}",
                    tracer
                        .as_deref()
                        .map_or_else(|| wgsl!(walk, isosurface, volume, trace).concat(), str::to_owned)
                ),
                wgsl!(fullscreen, view, sampler, display, layers, lighting, raycast),
            ),
            Self::Slice { .. } => {
                ("const DETAIL = true;".into(), wgsl!(view, sampler, display, layers, slice))
            }
            Self::Shadow => (String::new(), wgsl!(fullscreen, shadow)),
            Self::Ground(_) => (String::new(), wgsl!(view, ground)),
            Self::Lines(_) => (String::new(), wgsl!(view, lines)),
            Self::Compose(_) => (String::new(), wgsl!(fullscreen, compose)),
        };
        let [x, y, z] = BRICK_SHAPE.map(usize::ilog2);
        format!(
            "const MAX_LAYERS = {MAX_LAYERS}; const BRICK_BITS = vec3u({x}, {y}, {z}); const DOUBTFUL = 4.0;
             const TABLE_WIDTH = {}; const TABLE_WIDTH_BITS = {}u; const TRANSFER_SIZE = {}.0;
             {constants}\n{}",
            tables::WIDTH,
            tables::WIDTH.ilog2(),
            transfer::TABLE_SIZE,
            files.concat()
        )
    }

    pub fn compile(&self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
        let over = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let (vertex, fragment, formats, blend): (_, _, &[TextureFormat], _) = match self {
            Self::Resample { .. } => ("cover", "resample", &[display::FORMAT], None),
            Self::Bounds => ("cover", "bounds", &[display::BOUNDS_FORMAT], None),
            Self::Raycast { pick: false, cast } => {
                ("cover", "raycast", &[LAYERS_FORMAT], over.filter(|_| cast.slices))
            }
            Self::Raycast { pick: true, .. } => ("cover", "pick", &[PICK_FORMAT; 2], None),
            Self::Slice { pick: false } => ("place", "paint", &[LAYERS_FORMAT], None),
            Self::Slice { pick: true } => ("place", "pick", &[PICK_FORMAT; 2], None),
            Self::Shadow => ("cover", "soften", &[TextureFormat::R8Unorm], None),
            Self::Ground(format) => ("place", "paint", std::slice::from_ref(format), None),
            Self::Lines(format) => ("place", "paint", std::slice::from_ref(format), over),
            Self::Compose(format) => ("cover", "compose", std::slice::from_ref(format), over),
        };
        let buffer = |array_stride, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        };
        let (point, segment) = (
            wgpu::vertex_attr_array![0 => Float32x4],
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        );
        let buffers = match self {
            Self::Slice { .. } => vec![buffer(16, wgpu::VertexStepMode::Vertex, &point[..])],
            Self::Lines(_) => vec![buffer(24, wgpu::VertexStepMode::Instance, &segment[..])],
            _ => vec![],
        };
        let is_slice = matches!(self, Self::Slice { .. });
        let topology = if is_slice {
            wgpu::PrimitiveTopology::TriangleList
        } else {
            wgpu::PrimitiveTopology::TriangleStrip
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
            depth_stencil: is_slice.then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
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
            Program::Shadow,
            Program::Ground(format),
            Program::Lines(format),
            Program::Compose(format),
        ];
        for flag in [false, true] {
            programs.extend([Program::Resample { aligned: flag }, Program::Slice { pick: flag }]);
            for (surfaces, volumes) in [(0, 1), (1, 0), (1, 1), (8, 0), (0, 8), (3, 2)] {
                let cast = |detail| Cast { surfaces, volumes, slices: detail, detail, tracer: None };
                programs
                    .extend([false, true].map(|detail| Program::Raycast { cast: cast(detail), pick: flag }));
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
