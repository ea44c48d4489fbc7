//! The graphics device, and the way from it to a frame.
//!
//! All viewers draw on one hidden canvas, since a WebGL2 context has only one and browsers allow few
//! contexts. A frame leaves it as a bitmap, which the page shows in one task with its labels.

use std::{cell::Cell, rc::Rc};

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::{Error, gpu::Device};

const WEBGL: bool = cfg!(feature = "webgl");
const OUT_OF_MEMORY: &str = "it is out of memory";

#[wasm_bindgen]
extern "C" {
    /// In `web/worker/backends.js`.
    #[derive(Clone)]
    pub type Backend;

    /// It may be an element, which has all the members that wgpu uses.
    #[wasm_bindgen(method, getter)]
    fn canvas(this: &Backend) -> web_sys::OffscreenCanvas;
    #[wasm_bindgen(method, js_name = takeFrame)]
    fn take_frame(this: &Backend) -> Promise;
    #[wasm_bindgen(method, js_name = keepPolling)]
    fn keep_polling(this: &Backend);
}

/// A graphics device, which any number of viewers can share.
#[wasm_bindgen]
pub struct Gpu {
    pub(super) device: Device,
    backend: Backend,
    surface: wgpu::Surface<'static>,
    /// The size that the surface is set up for.
    configured: Cell<[u32; 2]>,
    /// Those that are open, the innermost first. An error that no scope catches may be
    /// told after its frame has counted as finished, or never.
    scopes: Cell<Vec<wgpu::ErrorScopeGuard>>,
    is_out_of_memory: Rc<Cell<bool>>,
}

fn open_scopes(device: &Device) -> Vec<wgpu::ErrorScopeGuard> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    // A failed allocation makes all that uses it invalid, so it is asked for first.
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.device.push_error_scope(filter));
    scopes.into_iter().rev().collect()
}

#[wasm_bindgen]
impl Gpu {
    pub async fn request(backend: Backend) -> Result<Self, Error> {
        console_error_panic_hook::set_once();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance
            .create_surface(wgpu::SurfaceTarget::OffscreenCanvas(backend.canvas()))
            .map_err(|cause| Error::NoDevice(cause.to_string()))?;
        let features = if WEBGL { wgpu::Features::empty() } else { wgpu::Features::FLOAT32_FILTERABLE };
        let device = Device::request_from(instance, Some(&surface), features).await?;
        let (scopes, polled) = (open_scopes(&device).into(), backend.clone());
        _ = device.on_wait.set(Box::new(move || polled.keep_polling()));
        let (configured, is_out_of_memory) = Default::default();
        Ok(Self { device, backend, surface, configured, scopes, is_out_of_memory })
    }

    /// Whether it is lost, or has reported an error.
    pub fn failed(&self) -> bool {
        self.device.check().is_err()
    }

    /// For what wgpu does not notice. Without a `cause`, it is out of memory.
    pub fn fail(&self, cause: Option<String>) {
        self.is_out_of_memory.set(cause.is_none() || self.is_out_of_memory());
        self.device.fail(cause.as_deref().unwrap_or(OUT_OF_MEMORY));
    }

    /// As far as is known since [`Self::finished`].
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory.get()
    }

    /// Frees its memory now. A device that has only reported an error still holds it all.
    pub fn destroy(&self) {
        self.device.device.destroy();
    }

    /// Resolves when wgpu learns that it has failed, which an idle viewer would not notice otherwise.
    pub fn lost(&self) -> Option<Promise> {
        let loss = self.device.loss.take()?;
        Some(future_to_promise(async { Ok(loss.await.is_ok().into()) }))
    }

    /// Resolves when it has done all that was submitted, and [`Self::failed`] tells how that went.
    pub fn finished(&self) -> Promise {
        let errors: Vec<_> = self.scopes.take().into_iter().map(wgpu::ErrorScopeGuard::pop).collect();
        self.scopes.set(open_scopes(&self.device));
        let (device, is_out_of_memory) = (self.device.clone(), self.is_out_of_memory.clone());
        let done = device.finished();
        future_to_promise(async move {
            for error in errors {
                match error.await {
                    Some(wgpu::Error::OutOfMemory { .. }) => {
                        is_out_of_memory.set(true);
                        device.fail(OUT_OF_MEMORY);
                    }
                    Some(error) => device.fail(&error.to_string()),
                    None => {}
                }
            }
            done.await;
            Ok(JsValue::UNDEFINED)
        })
    }

    /// Has those answered who wait for work that is done. True if there is more to wait for.
    ///
    /// WebGL2 has only fences to ask. Firefox's WebGPU looks for finished work with each submission, and
    /// else only every 100 ms (Mozilla's bug 1870699), which would pass for the time of a frame.
    pub fn poll(&self) -> bool {
        if WEBGL {
            return self
                .device
                .device
                .poll(wgpu::PollType::Poll)
                .is_ok_and(|status| !status.is_queue_empty());
        }
        let is_awaited = self.device.is_awaited();
        if is_awaited {
            self.device.queue.submit([]);
        }
        is_awaited
    }
}

impl Gpu {
    /// Resolves to what `draw` draws. Nothing if the device has no frame to give, and so has failed.
    pub fn frame(
        &self,
        size @ [width, height]: [u32; 2],
        draw: impl FnOnce(&wgpu::Texture),
    ) -> Option<Promise> {
        let Self { device, surface, .. } = self;
        if self.configured.replace(size) != size
            && let Some(mut configuration) = surface.get_default_config(&device.adapter, width, height)
        {
            // The shaders write sRGB themselves, and WebGL2 offers first to encode it again.
            if WEBGL {
                configuration.format = wgpu::TextureFormat::Rgba8Unorm;
            }
            surface.configure(&device.device, &configuration);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else {
            device.fail("it gives the canvas no frame");
            return None;
        };
        draw(&frame.texture);
        device.queue.present(frame);
        Some(self.backend.take_frame())
    }
}
