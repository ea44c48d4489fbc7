//! Sets over a picture what the page sets as HTML: the labels, the title, the credit and a legend for each layer.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use skybrick_viewer::{Color, Image, Label, LayerKind, LayerStatus, Scene, Status, Theme};

use super::legend::{Legend, utc};

/// More than fit across any picture. A title may be megabytes long.
const MAX_LETTERS: usize = 2000;
const MARGIN: f32 = 14.0;
const LINE: f32 = 19.0;
const BAR_WIDTH: usize = 120;

struct Page<'a> {
    image: &'a mut Image,
    font: FontRef<'static>,
    theme: Theme,
    /// Of text, in place of the theme's ink.
    color: Option<Color>,
}

pub fn add(
    image: &mut Image,
    theme: Theme,
    [title, credit]: [&str; 2],
    scene: &Scene,
    status: &Status,
    labels: &[Label],
) {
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
        .map(|time| format!("Valid {}", utc(time)))
        .into_iter()
        .collect();
    facts.extend(status.run.map(|run| format!("run {}", utc(run))));
    facts.extend((status.member > 0).then(|| format!("member {}", status.member)));
    facts.extend((!status.full_resolution).then(|| "reduced resolution".into()));
    page.write(title, [MARGIN, MARGIN + 6.0], 0.0, 17.0, 1.0);
    page.write(&facts.join(" · "), [MARGIN, MARGIN + 8.0 + LINE], 0.0, 13.5, 0.8);
    page.write(credit, [MARGIN, MARGIN + 7.0 + 2.0 * LINE], 0.0, 12.5, 0.8);

    let mut y = MARGIN + 6.0;
    for layer in status.layers.iter().filter(|layer| !layer.layer.hidden) {
        y = page.legend(&Legend::new(layer, status, scene), layer, y);
    }
}

impl Page<'_> {
    /// Returns where the next one goes.
    fn legend(&mut self, legend: &Legend, status: &LayerStatus, mut y: f32) -> f32 {
        let (right, layer) = (self.image.size[0] as f32 - MARGIN, &status.layer);
        if let Some(([low, high], palette)) = legend.ends.as_ref().zip(layer.palette.as_ref()) {
            let left = right - BAR_WIDTH as f32;
            self.write(&legend.heading, [right, y], 1.0, 13.5, 1.0);
            self.bar([left, y + 10.0], BAR_WIDTH, |share| palette.at(banded(share, status)).with_alpha(1.0));
            y += 30.0;
            self.write(low, [left, y], 0.0, 12.5, 0.8);
            self.write(high, [right, y], 1.0, 12.5, 0.8);
        } else {
            let color = layer.color.map_or(self.theme.ink(1.0), |color| color.with_alpha(1.0));
            self.write(&legend.heading, [right - 18.0, y], 1.0, 13.5, 1.0);
            self.bar([right - 11.0, y - 5.0], 11, |_| color);
        }
        for note in &legend.notes {
            y += LINE - 3.0;
            self.write(note, [right, y], 1.0, 12.5, 0.8);
        }
        y + LINE + 3.0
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

/// A slice with an interval has the colour of each band's middle.
fn banded(share: f64, LayerStatus { layer, range, shown, .. }: &LayerStatus) -> f64 {
    let (LayerKind::Slice, Some(interval), Some([low, high])) = (layer.kind, layer.interval, *range) else {
        return share;
    };
    let origin = shown.own(0.0);
    let band = ((low + share * (high - low) - origin) / interval).floor();
    ((origin + (band + 0.5) * interval - low) / (high - low)).clamp(0.0, 1.0)
}

fn blend(image: &mut Image, [x, y]: [f32; 2], [r, g, b, alpha]: [f32; 4]) {
    let [width, height] = image.size;
    if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
        for (channel, ink) in image.pixels[y as usize * width + x as usize].iter_mut().zip([r, g, b]) {
            *channel = (f32::from(*channel) * (1.0 - alpha) + 255.0 * ink * alpha).round() as u8;
        }
    }
}
