//! The map's colours. They stay quiet, since colour belongs to the data.

use serde::Deserialize;

use crate::scene::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    Light,
    Dark,
    /// Whether it is dark, and a host's colours for the background, the sea and the land.
    Own(bool, [Option<Color>; 3]),
}

impl Theme {
    fn choose(self, light: u32, dark: u32) -> Color {
        Color::hex(if self.is_dark() { dark } else { light })
    }

    fn is_dark(self) -> bool {
        matches!(self, Self::Dark | Self::Own(true, _))
    }

    fn own(self, index: usize) -> Option<Color> {
        if let Self::Own(_, colors) = self { colors[index] } else { None }
    }

    pub fn background(self) -> [f32; 4] {
        self.own(0).unwrap_or(self.choose(0xf6f7f9, 0x0e1218)).with_alpha(1.0)
    }

    /// The colour of lines and text.
    pub fn ink(self, alpha: f32) -> [f32; 4] {
        self.choose(0x2b3542, 0xc9d3df).with_alpha(alpha)
    }

    /// Sea, land, and a full shadow.
    pub(crate) fn ground_colors(self) -> [[f32; 4]; 3] {
        [
            self.own(1).unwrap_or(self.choose(0xcfd9e3, 0x1e2835)).with_alpha(1.0),
            self.own(2).unwrap_or(self.choose(0xe9e7df, 0x363d45)).with_alpha(1.0),
            self.choose(0x18222e, 0x000000).with_alpha(if self.is_dark() { 0.5 } else { 0.26 }),
        ]
    }
}
