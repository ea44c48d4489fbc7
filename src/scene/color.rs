//! Colours and palettes.

use std::fmt;

use serde::{Deserialize, Serialize};

/// sRGB, written as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Color(pub [u8; 3]);

impl Color {
    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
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

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits =
            text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?))) {
            Some((6, rgb)) => Ok(Self::hex(rgb)),
            Some((3, rgb)) => Ok(Self([8, 4, 0].map(|shift| (rgb >> shift & 15) as u8 * 17))),
            _ => Err(format!("\"{text}\" is not a colour like #e69632")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Palette {
    Viridis,
    Plasma,
    Inferno,
    Cividis,
    Turbo,
    Blues,
    Greens,
    Oranges,
    Purples,
    Reds,
    Greys,
    BlueRed,
    Spectral,
}

impl Palette {
    pub const ALL: [Self; 13] = [
        Self::Viridis,
        Self::Plasma,
        Self::Inferno,
        Self::Cividis,
        Self::Turbo,
        Self::Blues,
        Self::Greens,
        Self::Oranges,
        Self::Purples,
        Self::Reds,
        Self::Greys,
        Self::BlueRed,
        Self::Spectral,
    ];

    /// The colour at `share` of the way from the low end to the high one.
    pub fn at(self, share: f64) -> Color {
        let (gradient, share) = match self {
            Self::Viridis => (colorous::VIRIDIS, share),
            Self::Plasma => (colorous::PLASMA, share),
            Self::Inferno => (colorous::INFERNO, share),
            Self::Cividis => (colorous::CIVIDIS, share),
            Self::Turbo => (colorous::TURBO, share),
            Self::Blues => (colorous::BLUES, share),
            Self::Greens => (colorous::GREENS, share),
            Self::Oranges => (colorous::ORANGES, share),
            Self::Purples => (colorous::PURPLES, share),
            Self::Reds => (colorous::REDS, share),
            Self::Greys => (colorous::GREYS, share),
            // Reversed, so that red is high.
            Self::BlueRed => (colorous::RED_BLUE, 1.0 - share),
            Self::Spectral => (colorous::SPECTRAL, 1.0 - share),
        };
        Color(gradient.eval_continuous(share.clamp(0.0, 1.0)).into_array())
    }
}
