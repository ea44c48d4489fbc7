//! Lines and the texts that name them, and the choice of the texts that find room.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::map::{Align, Label, Theme, merge_short};
use crate::scene::Color;

/// The same number is not repeated nearer than this, in CSS pixels.
const REPEAT: f64 = 260.0;
/// A shorter line would vanish under its label.
const SHORTEST_NAMED: f64 = 44.0;

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct StrokeStyle {
    /// Without it, the ink that suits its ground.
    pub color: Option<Color>,
    /// Whether the fill under it is dark. Without one, the theme tells.
    pub is_on_dark: Option<bool>,
    pub dashed: bool,
    /// A line that is not opaque hides nothing.
    pub alpha: f32,
    /// In CSS pixels.
    pub width: f32,
    /// Whether it has a rim in a contrasting shade, to show on any slice.
    pub halo: bool,
    /// Whether it shows through the level slices above it, as the lines of a chart do.
    #[serde(skip)]
    pub over_fills: bool,
}

impl StrokeStyle {
    pub const fn ink(alpha: f32, width: f32) -> Self {
        Self { color: None, is_on_dark: None, dashed: false, alpha, width, halo: false, over_fills: false }
    }

    pub fn rgba(self, theme: Theme) -> [f32; 4] {
        self.color.map_or(self.ground(theme).ink(self.alpha), |color| color.with_alpha(self.alpha))
    }

    /// The theme that suits what lies under it.
    pub fn ground(self, theme: Theme) -> Theme {
        self.is_on_dark.map_or(theme, |is_dark| if is_dark { Theme::Dark } else { Theme::Light })
    }
}

#[derive(PartialEq, Serialize)]
pub struct Line {
    pub stroke: StrokeStyle,
    pub segments: Vec<[[f32; 3]; 2]>,
}

impl Line {
    pub fn new(stroke: StrokeStyle) -> Self {
        Self { stroke, segments: Vec::new() }
    }

    /// Of a flat line: with its segments merged until they are that long.
    pub fn without_detail(self, shortest: f64) -> Self {
        let flat = |[x, y, _]: [f32; 3]| DVec2::new(x.into(), y.into());
        let segments: Vec<_> = self.segments.iter().map(|&[a, b]| [flat(a), flat(b)]).collect();
        let point = |at: DVec2| [at.x as f32, at.y as f32, 0.0];
        let merged = merge_short(&segments, shortest).into_iter().map(|[a, b]| [point(a), point(b)]);
        Self { segments: merged.collect(), ..self }
    }

    pub fn add(&mut self, points: &[DVec3]) {
        let pieces = points.windows(2).filter(|ends| ends[0].is_finite() && ends[1].is_finite());
        self.segments.extend(pieces.map(|ends| [ends[0], ends[1]].map(|end| end.as_vec3().into())));
    }
}

#[derive(PartialEq)]
pub struct Note {
    /// Its position counts from the point.
    pub label: Label,
    pub point: DVec3,
    /// For one of the many places where a line can be named: how far across that line is.
    pub span: Option<f64>,
}

impl Note {
    pub fn new(text: String, point: DVec3, offset: [f64; 2], align: Align) -> Self {
        Self { label: Label::new(text, offset.into(), align), point, span: None }
    }
}

#[derive(Default, PartialEq)]
pub struct Drawing {
    pub lines: Vec<Line>,
    /// The most wanted first.
    pub notes: Vec<Note>,
}

/// It holds no NaN. With this, two `Rc`s of one drawing are equal at a glance.
impl Eq for Drawing {}

/// How notes get onto a picture.
pub struct Page<'a> {
    pub size: DVec2,
    /// A pixel's width in the drawing's own unit.
    pub pixel: f64,
    pub project: &'a dyn Fn(DVec3) -> Option<DVec2>,
    pub is_hidden: &'a dyn Fn(DVec3, &Label) -> bool,
}

impl Drawing {
    pub fn add_labels(&self, page: &Page, placed: &mut Vec<Label>) {
        // Hidden labels keep their room, which bounds the number of costly looks.
        let (first, mut hidden) = (placed.len(), Vec::new());
        let is_long = |note: &&Note| note.span.is_none_or(|span| span > SHORTEST_NAMED * page.pixel);
        for note in self.notes.iter().filter(is_long) {
            let Some(at) = (page.project)(note.point) else { continue };
            let at = at + DVec2::from(note.label.at);
            let repeats =
                |it: &Label| at.distance_squared(it.at.into()) < REPEAT.powi(2) && it.text == note.label.text;
            if placed[first..].iter().any(repeats) {
                continue;
            }
            let label = Label { at: at.into(), ..note.label.clone() };
            let gap = if note.span.is_some() { DVec2::new(22.0, 9.0) } else { DVec2::new(6.0, 2.0) };
            if label.fits(page.size, placed, gap) && label.fits(page.size, &hidden, gap) {
                if (page.is_hidden)(note.point, &label) { &mut hidden } else { &mut *placed }.push(label);
            }
        }
    }
}
