//! Colours.

use std::{fmt, str::FromStr};

use serde_with::{DeserializeFromStr, SerializeDisplay};

/// sRGB, written as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Color(pub [u8; 3]);

impl Color {
    pub fn is_dark(self) -> bool {
        let [red, green, blue, _] = self.with_alpha(1.0);
        0.3 * red + 0.59 * green + 0.11 * blue < 0.5
    }

    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
    }

    /// The colour at `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let channel = |n: usize| f64::from(self.0[n]) * (1.0 - share) + f64::from(other.0[n]) * share;
        Self([0, 1, 2].map(|n| channel(n).round() as u8))
    }

    pub fn with_alpha(self, alpha: f32) -> [f32; 4] {
        let [r, g, b] = self.0.map(|channel| f32::from(channel) / 255.0);
        [r, g, b, alpha]
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits =
            text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?))) {
            Some((6, rgb)) => Ok(Self::hex(rgb)),
            Some((3, rgb)) => Ok(Self([8, 4, 0].map(|shift| (rgb >> shift & 15) as u8 * 17))),
            _ => Err(format!("\"{text}\" is not a colour like #e69632")),
        }
    }
}
