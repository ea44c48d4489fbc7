//! Sets over a picture what the page sets as HTML: the labels, the title, the credit and a legend for each layer.

use skybrick_viewer::{Color, Image, Label, Legend, Snapshot, Text, Theme};

use super::pen::{LINE, Pen, covered_by_line};

const MARGIN: f32 = 14.0;
/// Of the line of a label's symbol.
const SYMBOL_WIDTH: f32 = 1.4;

fn bar_width(picture_width: usize) -> usize {
    (picture_width / 5).clamp(170, 320)
}

/// What the legends take at the right of a picture, if it is wide enough to keep the data clear of them.
pub fn legend_room(picture_width: usize) -> f64 {
    if picture_width < 1000 { 0.0 } else { bar_width(picture_width) as f64 + 2.0 * f64::from(MARGIN) }
}

pub fn add(image: &mut Image, theme: Theme, [title, credit]: [&str; 2], snapshot: &Snapshot) {
    let Snapshot { status, labels, legends, panels, scene, .. } = snapshot;
    let mut pen = Pen::new(image, theme);
    let add_legends = |pen: &mut Pen| {
        let mut y = MARGIN + 6.0;
        for (n, legend) in legends.iter().enumerate() {
            let is_repeated = legends[n + 1..].iter().any(|later| later.footnote == legend.footnote);
            y = pen.legend(legend, status.layers[legend.layer].layer.color, !is_repeated, y);
        }
    };
    // Setting them once tells how large their ground is, which covers that.
    add_legends(&mut pen);
    pen.ground();
    add_legends(&mut pen);

    let mut facts: Vec<String> = status
        .time
        .filter(|&time| time != skybrick_bricks::UNDATED)
        .map(|time| format!("Valid {}", Text::Time { time }))
        .into_iter()
        .collect();
    facts.extend(status.run.map(|time| format!("run {}", Text::Time { time })));
    facts.extend((status.member > 0).then(|| format!("member {}", status.member)));
    facts.extend((!status.full_resolution).then(|| "reduced resolution".into()));
    pen.write(title, [MARGIN, MARGIN + 6.0], 0.0, 17.0, 1.0);
    pen.write(&facts.join(" · "), [MARGIN, MARGIN + 8.0 + LINE], 0.0, 13.5, 0.8);
    pen.write(credit, [MARGIN, MARGIN + 7.0 + 2.0 * LINE], 0.0, 12.5, 0.8);
    let room = pen.image.size[0] as f32 - bar_width(pen.image.size[0]) as f32 - 4.0 * MARGIN;
    let top = MARGIN + 21.0 + LINE * if credit.is_empty() { 2.0 } else { 3.0 };
    pen.paragraph(scene.caption.as_deref().unwrap_or_default(), top, room.clamp(120.0, 520.0));

    for panel in panels {
        pen.write(&panel.caption.to_string(), panel.caption_at.map(|at| at as f32), 0.5, 15.0, 1.0);
    }

    // Labels give way to all of these.
    let captions = std::mem::take(&mut pen.taken);
    let is_clear = |label: &Label| {
        let (middle, half) = label.room();
        let (low, high) = ((middle - half).as_vec2(), (middle + half).as_vec2());
        captions.iter().all(|[from, to]| (0..2).any(|axis| high[axis] < from[axis] || low[axis] > to[axis]))
    };
    labels.iter().filter(|label| label.is_prominent || is_clear(label)).for_each(|label| pen.label(label));
}

impl Pen<'_> {
    fn label(&mut self, label: &Label) {
        let (before, alpha) = (label.align.before() as f32, if label.faint { 0.6 } else { 1.0 });
        let at = label.at.map(|at| at as f32);
        self.color = label.color;
        let corners =
            label.symbol.iter().map(|corner| [0, 1].map(|axis| at[axis].round() + corner[axis] as f32));
        self.ink(covered_by_line(&Vec::from_iter(corners), SYMBOL_WIDTH), alpha);
        self.write(&label.text, at, before, if label.is_prominent { 16.0 } else { 12.5 }, alpha);
        self.write(label.letter.unwrap_or_default(), [at[0], at[1] - 15.0], before, 26.0, alpha);
    }

    /// On a ground of its own, in lines of at most `width`.
    fn paragraph(&mut self, text: &str, top: f32, width: f32) {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut().filter(|line| self.width_of(&format!("{line} {word}"), 15.0) <= width) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word.into()),
            }
        }
        let write = |pen: &mut Self| {
            let numbered = lines.iter().enumerate();
            numbered.for_each(|(n, line)| pen.write(line, [MARGIN, top + LINE * n as f32], 0.0, 15.0, 1.0));
        };
        let others = std::mem::take(&mut self.taken);
        write(self);
        self.ground();
        write(self);
        self.taken.extend(others);
    }

    /// Covers all that is taken with the background.
    fn ground(&mut self) {
        let join = |[a, b]: [[f32; 2]; 2], [c, d]: [[f32; 2]; 2]| {
            [[a[0].min(c[0]), a[1].min(c[1])], [b[0].max(d[0]), b[1].max(d[1])]]
        };
        let Some([low, high]) = self.taken.drain(..).reduce(join) else { return };
        let span = |axis: usize| (low[axis] as i32 - 7).max(0)..high[axis] as i32 + 7;
        for (x, y) in span(0).flat_map(|x| span(1).map(move |y| (x, y))) {
            self.blend([x as f32, y as f32], self.theme.background());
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
            self.blend([left + x as f32, top + y as f32], color_at(x as f64 / (width - 1) as f64));
        }
    }
}

fn dotted(mut first: Text, second: Text) -> String {
    first.push(second);
    first.to_string()
}
