//! Text over the picture, and the room that it takes.

use glam::DVec2;
use serde::Serialize;

use crate::scene::Color;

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
    /// In place of the ink.
    pub color: Option<Color>,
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

    /// Its middle and half its size.
    fn room(&self) -> (DVec2, DVec2) {
        let size = LETTER * DVec2::new(self.text.chars().count() as f64, 1.0);
        (DVec2::from(self.at) + DVec2::X * size.x * (0.5 - self.align.before()), size / 2.0)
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
