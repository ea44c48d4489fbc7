//! What a draw call needs: a pipeline, its bindings and its vertices.

use bytemuck::Pod;

use super::{Device, Program, Texture, UNIFORM_RING_BYTES, buffer};

const UNIFORM_ALIGNMENT: u64 = 256;

macro_rules! bindings {
    ($($name:ident),*) => {
        /// The numbers of all shaders' bindings. WGSL has `Bind::View` as the constant `BindView`.
        #[derive(Clone, Copy)]
        pub enum Bind { $($name),* }

        impl Bind {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];
        }
    };
}

// A tracer's textures count on from the last. Mesa 22's lavapipe crashes if a shader branches on its fourth
// uniform, so `Layers` stays before those that a raycaster adds.
bindings! {
    View, Options, Input, Sampler, Land, Shadows, Regions, Pool, Tables, Display, PolarDisplay, Layers,
    Transfers, Palettes, Skip, SliceDepth, VeilDepth, RefinementMask, Tiles, Level, Guide, Splits, Light, Ensembles, Members, Tracer
}

#[derive(Clone, Copy)]
pub struct Binding<'a>(u32, Resource<'a>);

#[derive(Clone, Copy)]
enum Resource<'a> {
    Uniform(&'a [u8]),
    /// A uniform's place in the ring.
    Uploaded {
        offset: u64,
        size: u64,
    },
    Texture(&'a Texture),
    Sampler {
        repeat_x: bool,
    },
}

impl Bind {
    pub fn uniform(self, value: &impl Pod) -> Binding<'_> {
        Binding(self as u32, Resource::Uniform(bytemuck::bytes_of(value)))
    }

    pub fn texture(self, texture: &Texture) -> Binding<'_> {
        Binding(self as u32, Resource::Texture(texture))
    }

    pub fn textures(self, textures: &[Texture]) -> impl Iterator<Item = Binding<'_>> {
        (self as u32..).zip(textures).map(|(number, texture)| Binding(number, Resource::Texture(texture)))
    }

    pub fn sampler(self, repeat_x: bool) -> Binding<'static> {
        Binding(self as u32, Resource::Sampler { repeat_x })
    }
}

/// Frees its memory as a [`Texture`] does, but not before the commands that use it are submitted.
pub struct Vertices {
    buffer: wgpu::Buffer,
    device: Device,
}

impl Vertices {
    pub fn bytes(&self) -> usize {
        self.buffer.size() as usize
    }

    pub fn set(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.buffer.slice(..));
    }
}

impl Drop for Vertices {
    fn drop(&mut self) {
        match &mut *self.device.spent.borrow_mut() {
            Some(spent) => spent.push(self.buffer.clone()),
            None => self.buffer.destroy(),
        }
    }
}

/// A pipeline with its bindings.
pub struct Prepared {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl Prepared {
    pub fn set(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
    }

    /// Runs a program on a list of triangles' corners.
    pub fn draw<Corner: Pod>(&self, device: &Device, pass: &mut wgpu::RenderPass, corners: &[Corner]) {
        if !corners.is_empty() {
            self.set(pass);
            device.vertices(bytemuck::cast_slice(corners)).set(pass);
            pass.draw(0..corners.len() as u32, 0..1);
        }
    }

    /// Runs a program that makes its own vertices.
    pub fn draw_range(&self, pass: &mut wgpu::RenderPass, vertices: std::ops::Range<u32>) {
        self.set(pass);
        pass.draw(vertices, 0..1);
    }

    /// Runs a program that has the full-screen vertex stage.
    pub fn cover(&self, pass: &mut wgpu::RenderPass, instance: u32) {
        self.set(pass);
        pass.draw(0..3, instance..instance + 1);
    }

    /// The same within rectangles: left, top, right and bottom. As two triangles each, the pixels along
    /// their diagonals would be shaded twice.
    pub fn cover_within(&self, pass: &mut wgpu::RenderPass, rectangles: &[[u32; 4]]) {
        self.set(pass);
        for &[left, top, right, bottom] in rectangles {
            pass.set_scissor_rect(left, top, right - left, bottom - top);
            pass.draw(0..3, 0..1);
        }
    }
}

impl Device {
    pub fn vertices(&self, contents: &[u8]) -> Vertices {
        let buffer = buffer(&self.device, contents.len() as u64, wgpu::BufferUsages::VERTEX);
        self.queue.write_buffer(&buffer, 0, contents);
        Vertices { buffer, device: self.clone() }
    }

    pub fn pipeline_count(&self) -> usize {
        self.pipelines.borrow().len()
    }

    /// A program is compiled the first time that it is used.
    pub fn prepare(&self, program: Program, bindings: &[Binding]) -> Prepared {
        let mut pipelines = self.pipelines.borrow_mut();
        let at = pipelines.iter().position(|(known, ..)| *known == program).unwrap_or_else(|| {
            let entries = &Vec::from_iter(bindings.iter().map(|binding| self.layout_entry(binding)));
            let layout = self
                .device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
            let pipeline = program.compile(&self.device, &layout);
            pipelines.push((program, layout, pipeline));
            pipelines.len() - 1
        });
        let (_, layout, pipeline) = &pipelines[at];
        let entries = &Vec::from_iter(bindings.iter().map(|binding| self.group_entry(binding)));
        let group =
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Prepared { pipeline: pipeline.clone(), group }
    }

    fn layout_entry(&self, &Binding(binding, resource): &Binding) -> wgpu::BindGroupLayoutEntry {
        use wgpu::{BindingType as Type, BufferBindingType::Uniform, TextureSampleType as Sample};
        let ty = match resource {
            Resource::Uniform(_) | Resource::Uploaded { .. } => {
                Type::Buffer { ty: Uniform, has_dynamic_offset: false, min_binding_size: None }
            }
            Resource::Texture(Texture { texture, dimension, .. }) => {
                let sample_type = match texture.format().sample_type(None, Some(self.device.features())) {
                    // Depth is read as a plain float, which WebGL2 allows too.
                    None | Some(Sample::Depth) => Sample::Float { filterable: false },
                    Some(own) => own,
                };
                Type::Texture { sample_type, view_dimension: *dimension, multisampled: false }
            }
            Resource::Sampler { .. } => Type::Sampler(wgpu::SamplerBindingType::Filtering),
        };
        wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        }
    }

    /// Puts a uniform into the ring, for all the passes of one submission that read it.
    pub fn upload<'a>(&self, binding @ Binding(number, resource): Binding<'a>) -> Binding<'a> {
        let Resource::Uniform(bytes) = resource else { return binding };
        let (used, size) = (self.uniforms_used.get(), bytes.len() as u64);
        let offset = if used + size <= UNIFORM_RING_BYTES { used } else { 0 };
        self.uniforms_used.set((offset + size).next_multiple_of(UNIFORM_ALIGNMENT));
        self.queue.write_buffer(&self.uniforms, offset, bytes);
        Binding(number, Resource::Uploaded { offset, size })
    }

    fn group_entry<'a>(&'a self, &own: &Binding<'a>) -> wgpu::BindGroupEntry<'a> {
        let Binding(binding, resource) = own;
        use wgpu::BindingResource::{Buffer, Sampler, TextureView};
        let resource = match resource {
            Resource::Uniform(_) => return self.group_entry(&self.upload(own)),
            Resource::Uploaded { offset, size } => Buffer(wgpu::BufferBinding {
                buffer: &self.uniforms,
                offset,
                size: wgpu::BufferSize::new(size),
            }),
            Resource::Texture(texture) => TextureView(&texture.view),
            Resource::Sampler { repeat_x } => Sampler(&self.samplers[usize::from(repeat_x)]),
        };
        wgpu::BindGroupEntry { binding, resource }
    }
}
