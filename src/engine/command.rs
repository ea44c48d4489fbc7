//! All that a host can change.

use serde::Deserialize;

use super::{
    Screen, Viewer,
    states::{Canvas, Residency},
};
use crate::{
    error::Wait,
    gpu::{Device, Renderer},
    layers::resolve::{MAIN_DATASET, height_of},
    scene::{ResolvedScene, Scene},
    world::{
        camera::{Camera, Gesture},
        map::Overlays,
    },
};

/// Those that need no checks and hold only plain values can be read from JSON.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// What comes back as it was resolved is shown as it is, but does not count as chosen.
    #[serde(skip)]
    SetScene(Scene),
    /// Tells a viewer that carries on from another which parts of its scene were chosen.
    #[serde(skip)]
    SetChoice(Scene),
    MoveCamera(Gesture),
    /// Goes on with the dataset at this URL. The old picture stays, under its own labels, until the new one is whole.
    SetSource(String),
    SetScreen(Screen),
    /// With none, the viewer is parked: it holds nothing on the GPU, and only completes its scene.
    SetMemoryMb(usize),
    /// While a drag lasts, `Some` share of the full resolution to draw at.
    SetDragScale(Option<f64>),
    #[serde(skip)]
    SetOverlays(Overlays),
    /// Carries on with another device, after the first was lost.
    #[serde(skip)]
    SetDevice(Device),
    /// Fetches finer data without waiting for a first frame, where nobody would see that.
    SkipPreview,
}

impl Viewer {
    pub fn send(&mut self, command: Command) {
        match command {
            Command::SetScene(scene) => {
                self.scene = self.scene.revised(&self.resolved, &scene);
                (self.resolved, self.shortfall) = (ResolvedScene(scene), Some(Wait::Pending));
            }
            Command::SetChoice(scene) => self.scene = scene,
            Command::MoveCamera(gesture) => {
                if let Some((space, height)) = self.resolver.space.as_ref().zip(height_of(&self.resolved)) {
                    let mut camera = Camera::new(&self.resolved.camera, space, height, self.css_size());
                    camera.apply(gesture, space);
                    camera.store(&mut self.resolved.camera, space);
                    self.scene.camera = self.resolved.camera;
                }
            }
            Command::SetSource(url) => {
                self.resolver.cache.replace(MAIN_DATASET, &url);
                self.expect_changes();
            }
            Command::SetScreen(screen) => {
                self.canvas.expire_if(screen != self.screen);
                self.screen = screen;
            }
            Command::SetMemoryMb(memory_mb) => self.set_memory_mb(memory_mb),
            Command::SetDragScale(scale) => {
                self.canvas.expire_if(scale.is_none() && self.drag_scale.is_some());
                self.drag_scale = scale.map(|scale| scale.clamp(0.1, 1.0));
            }
            Command::SetOverlays(overlays) => {
                (self.overlays, self.map, self.shortfall) = (overlays, None, Some(Wait::Pending));
            }
            Command::SetDevice(device) => self.set_device(device),
            Command::SkipPreview if self.canvas == Canvas::Blank => self.canvas = Canvas::Stale,
            Command::SkipPreview => {}
        }
    }

    pub(super) fn set_device(&mut self, device: Device) {
        self.renderer = Renderer::new(device);
        self.canvas.expire_if(true);
        if self.residency == Residency::Resident {
            self.residency = Residency::Uploading;
        }
    }

    fn set_memory_mb(&mut self, memory_mb: usize) {
        let has_shrunk = memory_mb < std::mem::replace(&mut self.settings.memory_mb, memory_mb);
        if has_shrunk && self.renderer.bytes() > memory_mb << 20 {
            self.ahead.clear();
            self.set_device(self.device().clone());
        }
        if has_shrunk && memory_mb > 0 && self.residency == Residency::Uploading {
            self.residency = Residency::Oversized;
        }
    }
}
