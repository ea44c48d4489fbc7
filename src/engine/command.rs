//! All that a host can change.

use std::rc::Rc;

use serde::Deserialize;

use super::{
    Screen, Viewer, Watch,
    states::{Canvas, Quality, Residency},
};
use crate::{
    error::Wait,
    gpu::{Device, Renderer},
    layers::resolve::MAIN_DATASET,
    scene::Scene,
    world::map::{Drape, Overlays},
};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// What comes back as it was resolved is shown as it is, but does not count as chosen.
    #[serde(skip)]
    SetScene(Box<Scene>),
    /// What was chosen, and the same with the defaults that a host has kept. Both must be valid.
    RestoreScene(Box<[Scene; 2]>),
    /// Goes on with the dataset at this URL. The old picture stays, under its own labels, until the new one is whole.
    SetSource(String),
    SetScreen(Screen),
    /// With none, the viewer is parked: it holds nothing on the GPU, and only completes its scene.
    SetMemoryMb(usize),
    SetQuality(Quality),
    #[serde(skip)]
    SetOverlays(Overlays),
    #[serde(skip)]
    SetDrape(Option<Drape>),
    /// Carries on with another device, after the first was lost.
    #[serde(skip)]
    SetDevice(Device),
    Watch(Watch),
    /// Lets all that has failed be fetched again.
    Retry,
    /// Asks for a frame though nothing has changed.
    Redraw,
    /// Fetches finer data without waiting for a first frame, where nobody would see that.
    SkipPreview,
}

impl Viewer {
    pub fn send(&mut self, command: Command) {
        match command {
            Command::SetScene(scene) => {
                self.scene.revise(&mut self.resolved, *scene);
                self.follow_scene();
            }
            Command::RestoreScene(scenes) => {
                [self.scene, self.resolved.0] = *scenes;
                self.follow_scene();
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
            Command::SetQuality(quality) => {
                self.canvas
                    .expire_if(quality.moving_scale().is_none() && self.quality.moving_scale().is_some());
                self.quality = quality;
            }
            Command::SetOverlays(overlays) => {
                (self.overlays, self.map, self.shortfall) = (overlays, None, Some(Wait::Pending));
            }
            Command::SetDrape(drape) => {
                self.drape = drape.map(Rc::new);
                self.canvas.expire_if(true);
            }
            Command::SetDevice(device) => self.set_device(device),
            Command::Watch(watch) => self.watch = watch,
            Command::Retry => self.resolver.cache.retry(),
            Command::Redraw => self.canvas.expire_if(true),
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
