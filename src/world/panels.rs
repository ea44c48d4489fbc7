//! How a screen is divided among panels that show different layers from one camera.

use glam::DVec2;

use super::space::Rect;
use crate::scene::Scene;

/// In CSS pixels, as all below.
const GAP: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panels {
    /// 1, 2 or 4.
    pub count: usize,
    columns: usize,
    /// Of each.
    pub size: DVec2,
    /// The width at the right of each that a host's controls cover.
    pub covered: f64,
}

impl Panels {
    /// Several keep clear of the pixels that are `covered` at the screen's right.
    pub fn new(scene: &Scene, screen: DVec2, covered: f64) -> Self {
        let last = scene.layers().iter().filter_map(|layer| layer.panel).max().unwrap_or(0);
        let (count, covered) = ((last + 1).next_power_of_two(), covered.clamp(0.0, screen.x / 3.0));
        if count == 1 {
            return Self { count, columns: 1, size: screen, covered };
        }
        let room = screen - DVec2::X * covered;
        let columns = if count == 2 && room.x < room.y { 1 } else { 2 };
        let cells = DVec2::new(columns as f64, (count / columns) as f64);
        Self { count, columns, size: ((room + GAP) / cells - GAP).floor().max(DVec2::ONE), covered: 0.0 }
    }

    pub fn rects(self) -> impl Iterator<Item = Rect> {
        (0..self.count).map(move |n| {
            let low = DVec2::new((n % self.columns) as f64, (n / self.columns) as f64) * (self.size + GAP);
            Rect { low, high: low + self.size }
        })
    }

    /// The panel that is nearest to a pixel of the screen, and where that begins.
    pub fn at(self, pixel: [f64; 2]) -> (usize, DVec2) {
        let begun = self
            .rects()
            .enumerate()
            .filter(|(_, rect)| rect.low.cmple(DVec2::from(pixel).max(DVec2::ZERO)).all());
        begun.last().map_or((0, DVec2::ZERO), |(n, rect)| (n, rect.low))
    }

    /// A pixel of the screen as one of its panel.
    pub fn local(self, pixel: [f64; 2]) -> [f64; 2] {
        (DVec2::from(pixel) - self.at(pixel).1).into()
    }
}
