//! Writes and draws on a picture.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use skybrick_viewer::{Color, Image, Theme};

/// More than fit across any picture. A title may be megabytes long.
const MAX_LETTERS: usize = 2000;
/// The height of a line of text.
pub const LINE: f32 = 19.0;

pub struct Pen<'a> {
    pub image: &'a mut Image,
    font: FontRef<'static>,
    pub theme: Theme,
    /// Of text, in place of the theme's ink.
    pub color: Option<Color>,
    /// The low and the high corner of each text and bar so far.
    pub taken: Vec<[[f32; 2]; 2]>,
}

impl<'a> Pen<'a> {
    pub fn new(image: &'a mut Image, theme: Theme) -> Self {
        let font = FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is sound");
        Self { image, font, theme, color: None, taken: Vec::new() }
    }

    pub fn width_of(&self, text: &str, size: f32) -> f32 {
        let font = self.font.as_scaled(size);
        text.chars().take(MAX_LETTERS).map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    /// `before` is the share of the text that lies left of `x`; `y` is its middle.
    pub fn write(&mut self, text: &str, [x, y]: [f32; 2], before: f32, size: f32, alpha: f32) {
        let (font, width) = (self.font.as_scaled(size), self.width_of(text, size));
        let mut pen = point((x - before * width).round(), (y + 0.32 * size).round());
        self.taken
            .extend((width > 0.0).then_some([[pen.x, y - LINE / 2.0], [pen.x + width, y + LINE / 2.0]]));
        let mut covered = Vec::new();
        for id in text.chars().take(MAX_LETTERS).map(|letter| font.glyph_id(letter)) {
            if let Some(outline) = font.outline_glyph(id.with_scale_and_position(size, pen)) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, cover| {
                    covered.push(([corner.x + x as f32, corner.y + y as f32], cover.min(1.0)))
                });
            }
            pen.x += font.h_advance(id);
        }
        self.ink(covered, alpha);
    }

    /// Inks pixels by how much of each is covered. A halo keeps that readable over any layer.
    pub fn ink(&mut self, covered: Vec<([f32; 2], f32)>, alpha: f32) {
        let [r, g, b, _] = self.theme.background();
        for (n, &([x, y], cover)) in (0..9u8).flat_map(|n| covered.iter().map(move |pixel| (n, pixel))) {
            self.blend([x + f32::from(n % 3) - 1.0, y + f32::from(n / 3) - 1.0], [r, g, b, 0.5 * cover]);
        }
        let [r, g, b, _] = self.color.map_or(self.theme.ink(1.0), |color| color.with_alpha(1.0));
        covered.into_iter().for_each(|(at, cover)| self.blend(at, [r, g, b, alpha * cover]));
    }

    pub fn blend(&mut self, [x, y]: [f32; 2], [r, g, b, alpha]: [f32; 4]) {
        let [width, height] = self.image.size;
        if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
            for (channel, ink) in self.image.pixels[y as usize * width + x as usize].iter_mut().zip([r, g, b])
            {
                *channel = (f32::from(*channel) * (1.0 - alpha) + 255.0 * ink * alpha).round() as u8;
            }
        }
    }
}

/// The pixels under a line through `corners`, and how much of each it covers.
pub fn covered_by_line(corners: &[[f32; 2]], width: f32) -> Vec<([f32; 2], f32)> {
    let span = |axis: usize| {
        let along = || corners.iter().map(move |corner| corner[axis] as i32);
        along().min().unwrap_or(0) - 2..=along().max().unwrap_or(0) + 2
    };
    let cover = |[x, y]: [f32; 2]| {
        let distances = corners.windows(2).map(|ends| {
            let ([dx, dy], [x, y]) =
                ([0, 1].map(|axis| ends[1][axis] - ends[0][axis]), [x - ends[0][0], y - ends[0][1]]);
            let share = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
            (x - share * dx).hypot(y - share * dy)
        });
        (0.5 + width / 2.0 - distances.fold(f32::MAX, f32::min)).min(1.0)
    };
    let pixels = span(1).flat_map(|y| span(0).map(move |x| [x as f32, y as f32]));
    pixels.map(|pixel| (pixel, cover(pixel))).filter(|(_, cover)| *cover > 0.0).collect()
}
