//! The map's colours. They stay quiet, since colour belongs to the data.

use serde::Deserialize;

use crate::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

impl Theme {
    fn choose(self, light: u32, dark: u32) -> Color {
        Color::hex(if self == Self::Light { light } else { dark })
    }

    pub fn background(self) -> [f32; 4] {
        self.choose(0xf6f7f9, 0x0e1218).with_alpha(1.0)
    }

    /// The colour of lines and text.
    pub fn ink(self, alpha: f32) -> [f32; 4] {
        self.choose(0x2b3542, 0xc9d3df).with_alpha(alpha)
    }

    /// Sea, land, and a full shadow.
    pub(crate) fn ground_colors(self) -> [[f32; 4]; 3] {
        let shadow = if self == Self::Light { 0.26 } else { 0.5 };
        [(0xcfd9e3, 0x1e2835, 1.0), (0xe9e7df, 0x363d45, 1.0), (0x18222e, 0x000000, shadow)]
            .map(|(light, dark, alpha)| self.choose(light, dark).with_alpha(alpha))
    }
}
