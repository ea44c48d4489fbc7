//! What a host decides: where the picture goes, and how much memory it may take.

use glam::DVec2;
use serde::Deserialize;

use super::Viewer;
use crate::{
    scene::Scene,
    world::{map::Theme, panels::Panels},
};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The most GPU memory to use, in MB of 2²⁰ bytes.
    pub memory_mb: usize,
    /// Whether to fetch the next times before they are asked for.
    pub prefetch: bool,
    /// For reference pictures: every column, whatever the screen and the budget.
    #[serde(skip)]
    pub full_resolution: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { memory_mb: 512, prefetch: true, full_resolution: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Screen {
    /// In CSS pixels.
    pub size: [f64; 2],
    pub pixel_ratio: f64,
    pub theme: Theme,
    /// The width of the host's controls, which a default camera keeps the data clear of.
    pub covered_right: f64,
    /// The height of those along the bottom, which the scale bar stands above.
    pub covered_bottom: f64,
}

impl Screen {
    /// With no controls, and one device pixel to a CSS pixel.
    pub fn plain(size: [f64; 2], theme: Theme) -> Self {
        Self { size, pixel_ratio: 1.0, theme, covered_right: 0.0, covered_bottom: 0.0 }
    }
}

impl Viewer {
    /// The size that [`Self::draw`] wants its target to have.
    pub fn pixel_size(&self) -> [u32; 2] {
        let pixels = self.screen_size() * self.screen.pixel_ratio;
        let pixels = pixels * (f64::from(self.device().most_pixels()) / pixels.max_element()).min(1.0);
        pixels.round().max(DVec2::ONE).as_uvec2().into()
    }

    pub(super) fn screen_size(&self) -> DVec2 {
        DVec2::from(self.screen.size).max(DVec2::ONE)
    }

    pub(super) fn panels_of(&self, scene: &Scene) -> Panels {
        Panels::new(scene, self.screen_size(), self.screen.covered_right)
    }

    /// Those of the picture on screen.
    pub(super) fn panels(&self) -> Panels {
        self.panels_of(self.shown.as_ref().map_or(&self.resolved, |(_, scene)| scene))
    }

    /// What the budget leaves for bricks and display volumes, after the screen, the map and the tables.
    pub(super) fn data_budget(&self) -> usize {
        let [width, height] = self.pixel_size().map(|side| side as usize);
        let budget = self.settings.memory_mb.clamp(8, 2048) << 20;
        (budget - (budget / 12).max(4 << 20)).saturating_sub(15 * width * height).max(budget / 4)
    }

    /// For decoded files in main memory, beyond those in use. A parked viewer keeps its indices.
    pub(super) fn cache_budget(&self) -> usize {
        self.settings.memory_mb.max(4) << 19
    }
}
