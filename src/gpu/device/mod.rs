//! The graphics device: getting one, waiting for it, and noticing that it has failed.

mod draw;
mod texture;

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
    sync::{Arc, Mutex, OnceLock},
};

use futures_channel::oneshot;

pub use self::{
    draw::{Bind, Binding, Prepared, Vertices},
    texture::{Readback, Texture},
};
use super::{display, program::Program};
use crate::{Error, data::MAX_SIDE};

/// Room for the uniforms of many frames; no one submission comes near it.
const UNIFORM_RING_BYTES: u64 = 1 << 18;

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

/// wgpu's own limits for WebGL2 are its guaranteed ones, which no real GPU is as small as.
fn webgl_limits(adapter: &wgpu::Adapter) -> Result<wgpu::Limits, Error> {
    let limits = adapter.limits();
    let usages = adapter.get_texture_format_features(display::FORMAT).allowed_usages;
    if (limits.max_texture_dimension_3d as usize) < MAX_SIDE {
        Err(Error::NoDevice(format!("its WebGL2 has no 3-D textures of {MAX_SIDE} a side")))
    } else if !usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
        Err(Error::NoDevice("its WebGL2 cannot draw into half floats".into()))
    } else {
        Ok(limits)
    }
}

/// Not mapped at creation, for which a browser that is short of memory throws.
fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

impl Device {
    /// On WebGL2 a device belongs to one `surface`. It gets those of `features` that there are: the
    /// viewer needs none, and only default limits, but is faster with one on a software GPU.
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
        // A browser's WebGPU never sees these: `web/worker/backends.js` knows the request by its label.
        let required_limits =
            if cfg!(feature = "webgl") { webgl_limits(&adapter)? } else { Default::default() };
        let required_features = features & adapter.features();
        let label = Some("Skybrick");
        let wanted =
            wgpu::DeviceDescriptor { label, required_features, required_limits, ..Default::default() };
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

        let uniforms = buffer(&device, UNIFORM_RING_BYTES, wgpu::BufferUsages::UNIFORM);
        let samplers = [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|address_mode_u| {
            let [mag_filter, min_filter] = [wgpu::FilterMode::Linear; 2];
            let sampler =
                wgpu::SamplerDescriptor { address_mode_u, mag_filter, min_filter, ..Default::default() };
            device.create_sampler(&sampler)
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

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let outer = self.spent.replace(Some(Vec::new()));
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.spent.replace(outer).iter().flatten().for_each(wgpu::Buffer::destroy);
    }
}
