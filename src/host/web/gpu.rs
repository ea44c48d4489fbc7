//! The graphics device, and the way from it to a viewer's canvas.
//!
//! WebGPU draws on any number of canvases. A WebGL2 context has one, shares nothing with others, and
//! browsers allow only a few. So there all viewers draw on one hidden canvas, whose frames a
//! [`Relay`] passes on.

use std::{cell::Cell, rc::Rc};

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::HtmlCanvasElement;

use crate::{Error, gpu::Device};

const WEBGL: bool = cfg!(feature = "webgl");
const OUT_OF_MEMORY: &str = "it is out of memory";

#[wasm_bindgen]
extern "C" {
    /// In `web/poller.js`.
    #[derive(Clone)]
    pub type Poller;

    #[wasm_bindgen(method, js_name = keepPolling)]
    fn keep_polling(this: &Poller);

    /// In `web/webgl.js`. It is a [`Poller`] too.
    #[derive(Clone)]
    pub type Relay;

    /// It may be an element, which has all the members that wgpu uses.
    #[wasm_bindgen(method, getter)]
    fn canvas(this: &Relay) -> wgpu::web_sys::OffscreenCanvas;
    #[wasm_bindgen(method, js_name = passTo)]
    fn pass_to(this: &Relay, canvas: &HtmlCanvasElement);
    #[wasm_bindgen(method, js_name = isLost)]
    fn is_lost(this: &Relay) -> bool;
    #[wasm_bindgen(method, getter, js_name = isOutOfMemory)]
    fn is_out_of_memory(this: &Relay) -> bool;
    #[wasm_bindgen(method)]
    fn lose(this: &Relay);
}

struct Surface {
    raw: wgpu::Surface<'static>,
    /// The size that it is set up for.
    configured: Cell<Option<[u32; 2]>>,
}

impl Surface {
    fn new(instance: &wgpu::Instance, target: wgpu::SurfaceTarget<'static>) -> Result<Rc<Self>, Error> {
        let raw = instance.create_surface(target).map_err(|cause| Error::NoDevice(cause.to_string()))?;
        Ok(Rc::new(Self { raw, configured: Cell::new(None) }))
    }
}

/// A graphics device, which any number of viewers can share.
#[wasm_bindgen]
pub struct Gpu {
    pub(super) device: Device,
    hidden: Option<(Relay, Rc<Surface>)>,
    /// On WebGPU, those that are open, the innermost first. An error that no scope catches may be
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
    /// For the WebGL2 build, `poller` must be a [`Relay`].
    pub async fn request(poller: Poller) -> Result<Self, Error> {
        console_error_panic_hook::set_once();
        let (device, hidden, scopes) = if WEBGL {
            let relay: Relay = poller.clone().unchecked_into();
            let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            descriptor.backends = wgpu::Backends::GL;
            let instance = wgpu::Instance::new(descriptor);
            let surface = Surface::new(&instance, wgpu::SurfaceTarget::OffscreenCanvas(relay.canvas()))?;
            let device = Device::request_from(instance, Some(&surface.raw), wgpu::Features::empty()).await?;
            (device, Some((relay, surface)), Vec::new())
        } else {
            let device = Device::request().await?;
            let scopes = open_scopes(&device);
            (device, None, scopes)
        };
        _ = device.on_wait.set(Box::new(move || poller.keep_polling()));
        Ok(Self { device, hidden, scopes: scopes.into(), is_out_of_memory: Rc::default() })
    }

    /// Whether it is lost, or has reported an error.
    pub fn failed(&self) -> bool {
        if let Some(relay) = self.relay().filter(|relay| relay.is_lost()) {
            self.device.fail(if relay.is_out_of_memory() { OUT_OF_MEMORY } else { "it was lost" });
        }
        self.device.check().is_err()
    }

    /// As far as is known since [`Self::finished`].
    #[wasm_bindgen(js_name = isOutOfMemory)]
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory.get() || self.relay().is_some_and(Relay::is_out_of_memory)
    }

    /// Frees its memory now. A device that has only reported an error still holds it all.
    pub fn destroy(&self) {
        match self.relay() {
            Some(relay) => relay.lose(),
            None => self.device.device.destroy(),
        }
    }

    /// Resolves when wgpu learns that it has failed, which an idle viewer would not notice otherwise.
    pub fn lost(&self) -> Option<Promise> {
        let loss = self.device.loss.take()?;
        Some(promise(Box::pin(async { _ = loss.await })))
    }

    /// Resolves when it has done all that was submitted, and [`Self::failed`] tells how that went.
    pub fn finished(&self) -> Promise {
        let errors: Vec<_> = self.scopes.take().into_iter().map(wgpu::ErrorScopeGuard::pop).collect();
        if !WEBGL {
            self.scopes.set(open_scopes(&self.device));
        }
        let (device, is_out_of_memory) = (self.device.clone(), self.is_out_of_memory.clone());
        let done = device.finished();
        promise(Box::pin(async move {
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
        }))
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
    fn relay(&self) -> Option<&Relay> {
        self.hidden.as_ref().filter(|_| WEBGL).map(|(relay, _)| relay)
    }
}

/// Boxed, so that its code is there once.
fn promise(done: std::pin::Pin<Box<dyn Future<Output = ()>>>) -> Promise {
    future_to_promise(async {
        done.await;
        Ok(JsValue::UNDEFINED)
    })
}

/// A viewer's canvas.
pub struct Canvas {
    pub element: HtmlCanvasElement,
    device: Device,
    surface: Rc<Surface>,
    relay: Option<Relay>,
}

impl Canvas {
    pub fn new(gpu: &Gpu, element: HtmlCanvasElement) -> Result<Self, Error> {
        let (relay, surface) = match &gpu.hidden {
            Some((relay, surface)) if WEBGL => (Some(relay.clone()), surface.clone()),
            _ => (None, Surface::new(&gpu.device.instance, wgpu::SurfaceTarget::Canvas(element.clone()))?),
        };
        Ok(Self { element, device: gpu.device.clone(), surface, relay })
    }

    /// Gives it a size, and shows what `draw` draws. False if the device has no frame to give, and so has failed.
    pub fn show(&self, size @ [width, height]: [u32; 2], draw: impl FnOnce(&wgpu::Texture)) -> bool {
        let (device, Surface { raw, configured }) = (&self.device, &*self.surface);
        if configured.replace(Some(size)) != Some(size)
            && let Some(mut configuration) = raw.get_default_config(&device.adapter, width, height)
        {
            // The shaders write sRGB themselves, and WebGL2 offers first to encode it again.
            if WEBGL {
                configuration.format = wgpu::TextureFormat::Rgba8Unorm;
            }
            raw.configure(&device.device, &configuration);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = raw.get_current_texture() else {
            device.fail("it gives the canvas no frame");
            return false;
        };
        draw(&frame.texture);
        device.queue.present(frame);
        // After an error the frame is black.
        if let Some(relay) = self.relay.as_ref().filter(|_| WEBGL && device.check().is_ok()) {
            relay.pass_to(&self.element);
        }
        true
    }
}
