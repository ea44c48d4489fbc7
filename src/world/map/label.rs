//! Text over the picture, and the room that it takes.

use glam::DVec2;
use serde::Serialize;

use crate::{scene::Color, world::space::Rect};

/// The mean width of a letter and the height of a line, in CSS pixels.
const LETTER: DVec2 = DVec2::new(6.6, 12.0);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    /// The text begins at its position.
    Start,
    #[default]
    Centre,
    End,
}

/// Text for the host to set over the picture, so that it is in the page's typeface and as crisp.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Label {
    pub text: String,
    /// CSS pixels; y is the middle of the text.
    pub at: [f64; 2],
    pub align: Align,
    /// The graticule's labels matter less than the axis's.
    pub faint: bool,
    /// A note's text is larger, and gives way to nothing.
    pub is_prominent: bool,
    /// In place of the ink.
    pub color: Option<Color>,
    /// The corners of a line that goes with the text, such as a town's dot. They count from `at`.
    pub symbol: Vec<[f64; 2]>,
    /// It stands large above the text, as the H of a high does.
    pub letter: Option<&'static str>,
}

impl Align {
    /// The share of the text that lies left of its position.
    pub fn before(self) -> f64 {
        f64::from(self as u8) / 2.0
    }
}

impl Label {
    pub fn new(text: String, at: DVec2, align: Align) -> Self {
        Self { text, at: at.into(), align, ..Self::default() }
    }

    /// The middle and half the size of its text and its symbol together.
    pub fn room(&self) -> (DVec2, DVec2) {
        let scale = if self.is_prominent { 1.4 } else { 1.0 };
        let size = scale * LETTER * DVec2::new(self.text.chars().count() as f64, 1.0);
        let low = -size * DVec2::new(self.align.before(), 0.5);
        let top = low - DVec2::Y * self.letter.map_or(0.0, |_| 20.0);
        let rect = Rect::around(self.symbol.iter().map(|&corner| corner.into()).chain([top, low + size]));
        (DVec2::from(self.at) + rect.centre(), rect.size() / 2.0)
    }

    /// Whether it lies within a picture of `size`, and at least `gap` from all `others`.
    pub fn fits(&self, size: DVec2, others: &[Self], gap: DVec2) -> bool {
        let (middle, half) = self.room();
        let is_near =
            |(other, other_half): (DVec2, DVec2)| (other - middle).abs().cmplt(half + other_half + gap).all();
        middle.cmpge(half).all()
            && (middle + half).cmple(size).all()
            && !others.iter().map(Self::room).any(is_near)
    }
}
