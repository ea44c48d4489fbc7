//! Sets over a picture what the page sets as HTML: the labels, the title, the credit and a legend for each layer.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use skybrick_viewer::{Color, Image, Legend, Snapshot, Text, Theme};

/// More than fit across any picture. A title may be megabytes long.
const MAX_LETTERS: usize = 2000;
const MARGIN: f32 = 14.0;
const LINE: f32 = 19.0;
const BAR_WIDTH: usize = 170;

struct Page<'a> {
    image: &'a mut Image,
    font: FontRef<'static>,
    theme: Theme,
    /// Of text, in place of the theme's ink.
    color: Option<Color>,
}

pub fn add(image: &mut Image, theme: Theme, [title, credit]: [&str; 2], snapshot: &Snapshot) {
    let Snapshot { status, labels, legends, .. } = snapshot;
    let font = FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is sound");
    let mut page = Page { image, font, theme, color: None };
    for label in labels {
        let (before, alpha) = (label.align.before() as f32, if label.faint { 0.6 } else { 1.0 });
        page.color = label.color;
        page.write(&label.text, label.at.map(|at| at as f32), before, 12.5, alpha);
    }
    page.color = None;

    let mut facts: Vec<String> = status
        .time
        .filter(|&time| time != skybrick_bricks::UNDATED)
        .map(|time| format!("Valid {}", Text::Time { time }))
        .into_iter()
        .collect();
    facts.extend(status.run.map(|time| format!("run {}", Text::Time { time })));
    facts.extend((status.member > 0).then(|| format!("member {}", status.member)));
    facts.extend((!status.full_resolution).then(|| "reduced resolution".into()));
    page.write(title, [MARGIN, MARGIN + 6.0], 0.0, 17.0, 1.0);
    page.write(&facts.join(" · "), [MARGIN, MARGIN + 8.0 + LINE], 0.0, 13.5, 0.8);
    page.write(credit, [MARGIN, MARGIN + 7.0 + 2.0 * LINE], 0.0, 12.5, 0.8);

    let mut y = MARGIN + 6.0;
    for (n, legend) in legends.iter().enumerate() {
        let is_repeated = legends[n + 1..].iter().any(|later| later.footnote == legend.footnote);
        y = page.legend(legend, status.layers[legend.layer].layer.color, !is_repeated, y);
    }
}

impl Page<'_> {
    /// Returns where the next one goes.
    fn legend(&mut self, legend: &Legend, color: Option<Color>, has_footnote: bool, mut y: f32) -> f32 {
        let right = self.image.size[0] as f32 - MARGIN;
        let left = right - BAR_WIDTH as f32;
        let heading = dotted(legend.name.clone(), legend.value.clone());
        self.write(&heading, [right - if legend.has_swatch { 18.0 } else { 0.0 }, y], 1.0, 13.5, 1.0);
        if legend.has_swatch {
            let color = color.map_or(self.theme.ink(1.0), |color| color.with_alpha(1.0));
            self.bar([right - 11.0, y - 5.0], 11, |_| color);
        }
        for bar in &legend.bars {
            y = self.note(&dotted(bar.caption.clone(), bar.unit.as_str().into()), y);
            self.bar([left, y + 10.0], BAR_WIDTH, |share| {
                bar.color_at(share).map_or([0.0; 4], |color| color.with_alpha(bar.opacity as f32))
            });
            y += 30.0;
            for (share, text) in &bar.ticks {
                // Labels at the ends stay within the bar's width.
                let before = if (0.04..=0.96).contains(share) { 0.5 } else { share.round() as f32 };
                self.write(text, [left + *share as f32 * BAR_WIDTH as f32, y], before, 12.5, 0.8);
            }
        }
        let notes =
            [&legend.note, &legend.warning].into_iter().chain(has_footnote.then_some(&legend.footnote));
        notes.fold(y, |y, note| self.note(&note.to_string(), y)) + LINE + 3.0
    }

    /// Writes it under the line at `y` unless it is empty, and returns the last line's y.
    fn note(&mut self, text: &str, y: f32) -> f32 {
        let y = if text.is_empty() { y } else { y + LINE - 3.0 };
        self.write(text, [self.image.size[0] as f32 - MARGIN, y], 1.0, 12.5, 0.8);
        y
    }

    fn bar(&mut self, [left, top]: [f32; 2], width: usize, color_at: impl Fn(f64) -> [f32; 4]) {
        for (x, y) in (0..width).flat_map(|x| (0..11).map(move |y| (x, y))) {
            blend(self.image, [left + x as f32, top + y as f32], color_at(x as f64 / (width - 1) as f64));
        }
    }

    /// `before` is the share of the text that lies left of `x`; `y` is its middle.
    fn write(&mut self, text: &str, [x, y]: [f32; 2], before: f32, size: f32, alpha: f32) {
        let font = self.font.as_scaled(size);
        let glyphs = || text.chars().take(MAX_LETTERS).map(|letter| font.glyph_id(letter));
        let width: f32 = glyphs().map(|id| font.h_advance(id)).sum();
        let mut pen = point((x - before * width).round(), (y + 0.32 * size).round());
        let mut covered = Vec::new();
        for id in glyphs() {
            if let Some(outline) = font.outline_glyph(id.with_scale_and_position(size, pen)) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, cover| {
                    covered.push(([corner.x + x as f32, corner.y + y as f32], cover.min(1.0)))
                });
            }
            pen.x += font.h_advance(id);
        }
        // A halo keeps the text readable over any layer.
        let [r, g, b, _] = self.theme.background();
        for (n, &([x, y], cover)) in (0..9u8).flat_map(|n| covered.iter().map(move |pixel| (n, pixel))) {
            blend(
                self.image,
                [x + f32::from(n % 3) - 1.0, y + f32::from(n / 3) - 1.0],
                [r, g, b, 0.5 * cover],
            );
        }
        let [r, g, b, _] = self.color.map_or(self.theme.ink(1.0), |color| color.with_alpha(1.0));
        covered.into_iter().for_each(|(at, cover)| blend(self.image, at, [r, g, b, alpha * cover]));
    }
}

fn dotted(mut first: Text, second: Text) -> String {
    first.push(second);
    first.to_string()
}

fn blend(image: &mut Image, [x, y]: [f32; 2], [r, g, b, alpha]: [f32; 4]) {
    let [width, height] = image.size;
    if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
        for (channel, ink) in image.pixels[y as usize * width + x as usize].iter_mut().zip([r, g, b]) {
            *channel = (f32::from(*channel) * (1.0 - alpha) + 255.0 * ink * alpha).round() as u8;
        }
    }
}
