//! Sets over a picture what the page sets as HTML: the labels, the title, the credit and a legend for each layer.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use skybrick_viewer::{Color, Image, Label, Legend, Snapshot, Text, Theme};

/// More than fit across any picture. A title may be megabytes long.
const MAX_LETTERS: usize = 2000;
const MARGIN: f32 = 14.0;
const LINE: f32 = 19.0;
/// Of the line of a label's symbol.
const SYMBOL_WIDTH: f32 = 1.4;

struct Page<'a> {
    image: &'a mut Image,
    font: FontRef<'static>,
    theme: Theme,
    /// Of text, in place of the theme's ink.
    color: Option<Color>,
    /// The low and the high corner of each text and bar so far.
    taken: Vec<[[f32; 2]; 2]>,
}

fn bar_width(picture_width: usize) -> usize {
    (picture_width / 5).clamp(170, 320)
}

/// What the legends take at the right of a picture, if it is wide enough to keep the data clear of them.
pub fn legend_room(picture_width: usize) -> f64 {
    if picture_width < 1000 { 0.0 } else { bar_width(picture_width) as f64 + 2.0 * f64::from(MARGIN) }
}

pub fn add(image: &mut Image, theme: Theme, [title, credit]: [&str; 2], snapshot: &Snapshot) {
    let Snapshot { status, labels, legends, panels, .. } = snapshot;
    let font = FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is sound");
    let mut page = Page { image, font, theme, color: None, taken: Vec::new() };
    let add_legends = |page: &mut Page| {
        let mut y = MARGIN + 6.0;
        for (n, legend) in legends.iter().enumerate() {
            let is_repeated = legends[n + 1..].iter().any(|later| later.footnote == legend.footnote);
            y = page.legend(legend, status.layers[legend.layer].layer.color, !is_repeated, y);
        }
    };
    // Setting them once tells how large their ground is, which covers that.
    add_legends(&mut page);
    page.ground();
    add_legends(&mut page);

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

    for panel in panels {
        page.write(&panel.caption.to_string(), panel.caption_at.map(|at| at as f32), 0.5, 15.0, 1.0);
    }

    // Labels give way to all of these.
    let captions = std::mem::take(&mut page.taken);
    let is_clear = |label: &Label| {
        let (middle, half) = label.room();
        let (low, high) = ((middle - half).as_vec2(), (middle + half).as_vec2());
        captions.iter().all(|[from, to]| (0..2).any(|axis| high[axis] < from[axis] || low[axis] > to[axis]))
    };
    labels.iter().filter(|label| is_clear(label)).for_each(|label| page.label(label));
}

impl Page<'_> {
    fn label(&mut self, label: &Label) {
        let (before, alpha) = (label.align.before() as f32, if label.faint { 0.6 } else { 1.0 });
        let at = label.at.map(|at| at as f32);
        self.color = label.color;
        let corners =
            label.symbol.iter().map(|corner| [0, 1].map(|axis| at[axis].round() + corner[axis] as f32));
        self.ink(covered_by_line(&Vec::from_iter(corners)), alpha);
        self.write(&label.text, at, before, 12.5, alpha);
        self.write(label.letter.unwrap_or_default(), [at[0], at[1] - 15.0], before, 26.0, alpha);
    }

    /// Covers all that is taken with the background.
    fn ground(&mut self) {
        let join = |[a, b]: [[f32; 2]; 2], [c, d]: [[f32; 2]; 2]| {
            [[a[0].min(c[0]), a[1].min(c[1])], [b[0].max(d[0]), b[1].max(d[1])]]
        };
        let Some([low, high]) = self.taken.drain(..).reduce(join) else { return };
        let span = |axis: usize| (low[axis] as i32 - 7).max(0)..high[axis] as i32 + 7;
        for (x, y) in span(0).flat_map(|x| span(1).map(move |y| (x, y))) {
            blend(self.image, [x as f32, y as f32], self.theme.background());
        }
        self.taken.push([low, high]);
    }

    /// Returns where the next one goes.
    fn legend(&mut self, legend: &Legend, color: Option<Color>, has_footnote: bool, mut y: f32) -> f32 {
        let right = self.image.size[0] as f32 - MARGIN;
        let width = bar_width(self.image.size[0]);
        let left = right - width as f32;
        let heading = dotted(legend.name.clone(), legend.value.clone());
        self.write(&heading, [right - if legend.has_swatch { 18.0 } else { 0.0 }, y], 1.0, 15.0, 1.0);
        if legend.has_swatch {
            let color = color.map_or(self.theme.ink(1.0), |color| color.with_alpha(1.0));
            self.bar([right - 11.0, y - 5.0], 11, |_| color);
        }
        for bar in &legend.bars {
            y = self.note(&dotted(bar.caption.clone(), bar.unit.as_str().into()), y);
            self.bar([left, y + 10.0], width, |share| {
                bar.color_at(share).map_or([0.0; 4], |color| color.with_alpha(bar.opacity as f32))
            });
            y += 30.0;
            let (size, mut free_from) = (width as f32 / 40.0 + 8.0, f32::MIN);
            for (share, text) in &bar.ticks {
                // Labels at the ends stay within the bar's width.
                let before = if (0.04..=0.96).contains(share) { 0.5 } else { share.round() as f32 };
                let length = self.width_of(text, size);
                let start = left + *share as f32 * width as f32 - before * length;
                // One that would touch its neighbour is left out.
                if start >= free_from {
                    self.write(text, [start, y], 0.0, size, 0.9);
                    free_from = start + length + 0.25 * size;
                }
            }
        }
        let notes =
            [&legend.note, &legend.warning].into_iter().chain(has_footnote.then_some(&legend.footnote));
        notes.fold(y, |y, note| self.note(&note.to_string(), y)) + LINE + 3.0
    }

    /// Writes it under the line at `y` unless it is empty, and returns the last line's y.
    fn note(&mut self, text: &str, y: f32) -> f32 {
        let y = if text.is_empty() { y } else { y + LINE - 3.0 };
        self.write(text, [self.image.size[0] as f32 - MARGIN, y], 1.0, 13.5, 0.8);
        y
    }

    fn bar(&mut self, [left, top]: [f32; 2], width: usize, color_at: impl Fn(f64) -> [f32; 4]) {
        self.taken.push([[left, top], [left + width as f32, top + 11.0]]);
        for (x, y) in (0..width).flat_map(|x| (0..11).map(move |y| (x, y))) {
            blend(self.image, [left + x as f32, top + y as f32], color_at(x as f64 / (width - 1) as f64));
        }
    }

    fn width_of(&self, text: &str, size: f32) -> f32 {
        let font = self.font.as_scaled(size);
        text.chars().take(MAX_LETTERS).map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    /// `before` is the share of the text that lies left of `x`; `y` is its middle.
    fn write(&mut self, text: &str, [x, y]: [f32; 2], before: f32, size: f32, alpha: f32) {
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
    fn ink(&mut self, covered: Vec<([f32; 2], f32)>, alpha: f32) {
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

/// The pixels under a line through `corners`, and how much of each it covers.
fn covered_by_line(corners: &[[f32; 2]]) -> Vec<([f32; 2], f32)> {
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
        (0.5 + SYMBOL_WIDTH / 2.0 - distances.fold(f32::MAX, f32::min)).min(1.0)
    };
    let pixels = span(1).flat_map(|y| span(0).map(move |x| [x as f32, y as f32]));
    pixels.map(|pixel| (pixel, cover(pixel))).filter(|(_, cover)| *cover > 0.0).collect()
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
