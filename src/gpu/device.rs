//! The graphics device, and the little plumbing that every pass shares.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
    sync::{Arc, Mutex, OnceLock},
};

use futures_channel::oneshot;

use super::{display, program::Program};
use crate::Error;

/// Room for the uniforms of many frames; no one submission comes near it.
const UNIFORM_RING_BYTES: u64 = 1 << 18;
const UNIFORM_ALIGNMENT: u64 = 256;
/// WebGPU's default, on which the pool and the display volumes count. WebGL2 promises only 256.
const LEAST_3D_SIDE: u32 = 2048;

/// A GPU with its compiled pipelines. Clones share it, so many viewers can use one.
#[derive(Clone)]
pub struct Device(Rc<Shared>);

pub struct Shared {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Called when something starts to wait for the GPU. A browser must then poll.
    pub on_wait: OnceCell<Box<dyn Fn()>>,
    /// Each wait holds a clone until it is answered.
    waits: Arc<()>,
    /// Resolves when the device is lost, or reports an error.
    pub loss: Cell<Option<oneshot::Receiver<()>>>,
    failure: Arc<OnceLock<String>>,
    uniforms: wgpu::Buffer,
    uniforms_used: Cell<u64>,
    /// While commands are recorded: the dropped buffers, which those may still use.
    spent: RefCell<Option<Vec<wgpu::Buffer>>>,
    /// Clamping, and repeating along x.
    samplers: [wgpu::Sampler; 2],
    pipelines: RefCell<Vec<(Program, wgpu::BindGroupLayout, wgpu::RenderPipeline)>>,
}

impl std::ops::Deref for Device {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// Frees its memory when dropped; a browser would wait for its garbage collector.
pub struct Texture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    dimension: wgpu::TextureViewDimension,
}

impl Drop for Texture {
    fn drop(&mut self) {
        self.texture.destroy();
    }
}

impl Texture {
    pub fn shape(&self) -> [usize; 3] {
        [self.texture.width(), self.texture.height(), self.texture.depth_or_array_layers()]
            .map(|side| side as usize)
    }

    pub fn bytes(&self) -> usize {
        self.shape().iter().product::<usize>() * self.texel_bytes()
    }

    fn texel_bytes(&self) -> usize {
        self.texture.format().block_copy_size(None).unwrap_or(4) as usize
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

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Uniform(&'a [u8]),
    Texture(&'a Texture),
    Sampler { repeat_x: bool },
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
    pub fn draw<Corner: bytemuck::Pod>(
        &self,
        device: &Device,
        pass: &mut wgpu::RenderPass,
        corners: &[Corner],
    ) {
        if !corners.is_empty() {
            self.set(pass);
            device.vertices(bytemuck::cast_slice(corners)).set(pass);
            pass.draw(0..corners.len() as u32, 0..1);
        }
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

/// A texture's bytes on their way back from the GPU.
pub struct Readback {
    buffer: wgpu::Buffer,
    mapped: oneshot::Receiver<bool>,
    row_bytes: usize,
}

impl Drop for Readback {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

impl Readback {
    /// The bytes if they have arrived. They are given once.
    pub fn try_take(&mut self) -> Option<Vec<u8>> {
        self.mapped.try_recv().ok()??.then(|| self.bytes())?
    }

    /// `None` if the device has failed.
    pub async fn take(mut self) -> Option<Vec<u8>> {
        (&mut self.mapped).await.ok()?.then(|| self.bytes())?
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        let mapped = self.buffer.get_mapped_range(..).ok()?;
        let rows: Vec<&[u8]> =
            mapped.chunks(padded_row(self.row_bytes)).map(|row| &row[..self.row_bytes]).collect();
        Some(rows.concat())
    }
}

fn padded_row(bytes: usize) -> usize {
    bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
}

fn extent([width, height, depth]: [usize; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: depth as u32 }
}

/// wgpu's own limits for WebGL2 are its guaranteed ones, which no real GPU is as small as.
fn webgl_limits(adapter: &wgpu::Adapter) -> Result<wgpu::Limits, Error> {
    let limits = adapter.limits();
    let usages = adapter.get_texture_format_features(display::FORMAT).allowed_usages;
    if limits.max_texture_dimension_3d < LEAST_3D_SIDE {
        Err(Error::NoDevice(format!("its WebGL2 has no 3-D textures of {LEAST_3D_SIDE} a side")))
    } else if !usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
        Err(Error::NoDevice("its WebGL2 cannot draw into half floats".into()))
    } else {
        Ok(limits)
    }
}

impl Device {
    /// The viewer needs no optional feature and only default limits. It gets those of `features` that there are.
    pub async fn request(features: wgpu::Features) -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        Self::request_from(instance, None, features).await
    }

    /// On WebGL2 a device belongs to one `surface`.
    pub async fn request_from(
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        features: wgpu::Features,
    ) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter =
            instance.request_adapter(&options).await.map_err(|cause| Error::NoDevice(cause.to_string()))?;
        // A browser's WebGPU never sees these: `web/runtime.js` knows the request by its label.
        let required_limits =
            if cfg!(feature = "webgl") { webgl_limits(&adapter)? } else { Default::default() };
        let required_features = features & adapter.features();
        let wanted = wgpu::DeviceDescriptor {
            label: Some("Skybrick"),
            required_features,
            required_limits,
            ..Default::default()
        };
        let (device, queue) =
            adapter.request_device(&wanted).await.map_err(|cause| Error::NoDevice(cause.to_string()))?;

        // Only the first failure is kept: the rest follow from it.
        let failure = Arc::new(OnceLock::new());
        let (lost, loss) = oneshot::channel();
        let (first, lost) = (failure.clone(), Mutex::new(Some(lost)));
        let on_error = Arc::new(move |cause: String| {
            _ = first.set(cause);
            _ = lost.lock().map(|mut lost| lost.take());
        });
        let on_loss = on_error.clone();
        device.on_uncaptured_error(Arc::new(move |error| on_error(error.to_string())));
        device.set_device_lost_callback(move |_, message| on_loss(format!("it was lost. {message}")));

        let uniforms = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: UNIFORM_RING_BYTES,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let samplers = [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|address_mode_u| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                mag_filter,
                min_filter,
                ..Default::default()
            })
        });
        let (uniforms_used, spent, pipelines) = Default::default();
        Ok(Self(Rc::new(Shared {
            instance,
            adapter,
            device,
            queue,
            on_wait: OnceCell::new(),
            waits: Arc::default(),
            loss: Cell::new(Some(loss)),
            failure,
            uniforms,
            uniforms_used,
            spent,
            samplers,
            pipelines,
        })))
    }

    /// Fails once the device is lost or has reported an error.
    pub fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Device(cause.clone())))
    }

    /// The longest side that a picture may have.
    pub fn most_pixels(&self) -> u32 {
        let webgpu = wgpu::Limits::defaults().max_texture_dimension_2d;
        if cfg!(feature = "webgl") {
            self.device.limits().max_texture_dimension_2d.min(webgpu)
        } else {
            webgpu
        }
    }

    /// For a failure that wgpu does not notice, such as the loss of a WebGL2 context.
    pub fn fail(&self, cause: &str) {
        _ = self.failure.set(cause.into());
    }

    /// Resolves when the GPU has done all that was submitted.
    pub fn finished(&self) -> impl Future<Output = ()> + use<> {
        let (answer, receiver) = self.begin_wait();
        self.queue.on_submitted_work_done(move || answer(true));
        // A browser cannot wait.
        if cfg!(not(target_arch = "wasm32")) {
            _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        }
        async { _ = receiver.await }
    }

    /// Whether [`Self::finished`] or a [`Readback`] has yet to be answered.
    pub fn is_awaited(&self) -> bool {
        Arc::strong_count(&self.waits) > 1
    }

    /// What ends the wait, and where it tells whether the work has succeeded.
    fn begin_wait(&self) -> (impl FnOnce(bool) + Send + use<>, oneshot::Receiver<bool>) {
        let ((sender, receiver), wait) = (oneshot::channel(), self.waits.clone());
        self.on_wait.get().inspect(|notify| notify());
        let answer = move |has_succeeded| {
            drop(wait);
            _ = sender.send(has_succeeded);
        };
        (answer, receiver)
    }

    pub fn texture(
        &self,
        format: wgpu::TextureFormat,
        dimension: wgpu::TextureViewDimension,
        shape: [usize; 3],
        usage: wgpu::TextureUsages,
    ) -> Texture {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(shape),
            mip_level_count: 1,
            sample_count: 1,
            dimension: dimension.compatible_texture_dimension(),
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: Some(dimension),
        });
        let view = texture
            .create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() });
        Texture { texture, view, dimension }
    }

    /// A 2-D texture to draw into and read from.
    pub fn target(&self, format: wgpu::TextureFormat, [width, height]: [usize; 2]) -> Texture {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        self.texture(format, wgpu::TextureViewDimension::D2, [width, height, 1], usage)
    }

    /// A texture that the CPU fills.
    pub fn data(
        &self,
        format: wgpu::TextureFormat,
        dimension: wgpu::TextureViewDimension,
        shape: [usize; 3],
    ) -> Texture {
        self.texture(format, dimension, shape, wgpu::TextureUsages::COPY_DST)
    }

    pub fn write(&self, texture: &Texture, origin: [usize; 3], shape: [usize; 3], bytes: &[u8]) {
        let [x, y, z] = origin.map(|at| at as u32);
        let destination = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y, z },
            ..texture.texture.as_image_copy()
        };
        let bytes_per_row = Some((shape[0] * texture.texel_bytes()) as u32);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(shape[1] as u32) };
        self.queue.write_texture(destination, bytes, layout, extent(shape));
    }

    /// Not mapped at creation, for which a browser that is short of memory throws.
    pub fn vertices(&self, contents: &[u8]) -> Vertices {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: contents.len() as u64,
            usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, contents);
        Vertices { buffer, device: self.clone() }
    }

    /// Starts to read a 2-D texture back. WebGL2 is sure to do so only with four channels.
    pub fn read(&self, texture: &Texture) -> Readback {
        let shape @ [width, height, _] = texture.shape();
        let row_bytes = width * texture.texel_bytes();
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (padded_row(row_bytes) * height) as u64,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(padded_row(row_bytes) as u32),
            ..Default::default()
        };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        self.submit(|encoder| {
            encoder.copy_texture_to_buffer(texture.texture.as_image_copy(), destination, extent(shape))
        });
        let (answer, mapped) = self.begin_wait();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| answer(result.is_ok()));
        Readback { buffer, mapped, row_bytes }
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let outer = self.spent.replace(Some(Vec::new()));
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.spent.replace(outer).iter().flatten().for_each(wgpu::Buffer::destroy);
    }

    /// Binds resources by their binding numbers. A program is compiled the first time it is used.
    pub fn prepare(&self, program: Program, bindings: &[(u32, Binding)]) -> Prepared {
        let describe = |(binding, resource)| {
            let (ty, resource) = self.describe(resource);
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            (
                wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
                wgpu::BindGroupEntry { binding, resource },
            )
        };
        let (types, entries): (Vec<_>, Vec<_>) = bindings.iter().copied().map(describe).unzip();
        let mut pipelines = self.pipelines.borrow_mut();
        let at = pipelines.iter().position(|(known, ..)| *known == program).unwrap_or_else(|| {
            let layout = wgpu::BindGroupLayoutDescriptor { label: None, entries: &types };
            let layout = self.device.create_bind_group_layout(&layout);
            let pipeline = program.compile(&self.device, &layout);
            pipelines.push((program, layout, pipeline));
            pipelines.len() - 1
        });
        let (_, layout, pipeline) = &pipelines[at];
        let group = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        Prepared { pipeline: pipeline.clone(), group: self.device.create_bind_group(&group) }
    }

    fn describe<'a>(&'a self, binding: Binding<'a>) -> (wgpu::BindingType, wgpu::BindingResource<'a>) {
        use wgpu::{BindingResource as Resource, BindingType as Type, TextureSampleType as Sample};
        match binding {
            Binding::Uniform(bytes) => {
                let size = bytes.len() as u64;
                let offset = Some(self.uniforms_used.get())
                    .filter(|used| used + size <= UNIFORM_RING_BYTES)
                    .unwrap_or(0);
                self.uniforms_used.set((offset + size).next_multiple_of(UNIFORM_ALIGNMENT));
                self.queue.write_buffer(&self.uniforms, offset, bytes);
                let ty = Type::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                };
                (
                    ty,
                    Resource::Buffer(wgpu::BufferBinding {
                        buffer: &self.uniforms,
                        offset,
                        size: wgpu::BufferSize::new(size),
                    }),
                )
            }
            Binding::Texture(texture) => {
                // Depth is read as a plain float, which WebGL2 allows too.
                let sample_type = texture.texture.format().sample_type(None, Some(self.device.features()));
                let sample_type = sample_type
                    .filter(|kind| *kind != Sample::Depth)
                    .unwrap_or(Sample::Float { filterable: false });
                (
                    Type::Texture { sample_type, view_dimension: texture.dimension, multisampled: false },
                    Resource::TextureView(&texture.view),
                )
            }
            Binding::Sampler { repeat_x } => (
                Type::Sampler(wgpu::SamplerBindingType::Filtering),
                Resource::Sampler(&self.samplers[usize::from(repeat_x)]),
            ),
        }
    }
}
