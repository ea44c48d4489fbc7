//! Draws marks among the slices, with depth, so that rays stop at them.

use std::rc::Rc;

use glam::DVec2;

use super::{
    Shot,
    device::Device,
    lines::{Depth, DrawContext, Lines, Pen},
};
use crate::{
    data::relief::Relief,
    world::{
        drawing::{Drawing, Line, StrokeStyle},
        map::Theme,
        space::Rect,
    },
};

/// By this many CSS pixels a halo is wider than its line.
const HALO_WIDTH: f32 = 1.8;
const HALO_ALPHA: f32 = 0.55;
/// From one dash to the next, in CSS pixels.
const DASH: f32 = 8.0;

/// The marks of one frame.
pub struct MarkShot<'a> {
    pub drawings: &'a [Rc<Drawing>],
    /// Placed anew for each view.
    pub symbols: Rc<Drawing>,
    /// What lines on the map are laid on.
    pub relief: Option<&'a Rc<Relief>>,
    /// The part of the plane that the level slices under the eye span, and the z of the highest.
    pub fills: Option<(Rect, f64)>,
}

type Uploaded = (Rc<Drawing>, Vec<(StrokeStyle, Lines)>);

pub struct MarkLines {
    drawings: Vec<Uploaded>,
    /// What the lines on the map were laid on.
    relief: Option<Rc<Relief>>,
    theme: Theme,
    /// The part of the plane that is drawn, and the distance after which it repeats. Barbs, which
    /// are the last drawing, get the second part.
    within: [[f32; 4]; 2],
    period: f32,
    /// See [`MarkShot::fills`].
    fills: ([f32; 4], f32),
}

impl MarkLines {
    /// Keeps what `earlier` has of the same. `None` if there is nothing to draw.
    pub fn of(earlier: Option<Self>, device: &Device, shot: &Shot) -> Option<Self> {
        let relief = shot.marks.relief;
        let is_on_same_ground =
            |earlier: &Self| earlier.relief.as_ref().map(Rc::as_ptr) == relief.map(Rc::as_ptr);
        let mut kept = earlier.filter(is_on_same_ground).map(|earlier| earlier.drawings).unwrap_or_default();
        let upload = |line: &Line| {
            let laid = relief.map(|relief| relief.lay(&line.segments));
            let lines = Lines::new(
                device,
                shot.staged.space,
                laid.as_ref().unwrap_or(&line.segments),
                [0.0; 4],
                line.stroke.width,
            )?;
            Some((line.stroke, lines))
        };
        let hold = |drawing: &Rc<Drawing>| match kept.iter().position(|(known, _)| known == drawing) {
            Some(at) => kept.swap_remove(at),
            None => (drawing.clone(), drawing.lines.iter().filter_map(upload).collect()),
        };
        let drawings: Vec<_> = shot.marks.drawings.iter().chain([&shot.marks.symbols]).map(hold).collect();
        // A pole on the map's very edge is still drawn, and so are barbs that stand before a wall there.
        let within =
            [1e-3, shot.camera.distance].map(|km| shot.staged.shown.grown(DVec2::splat(km)).to_f32());
        let period = shot.staged.space.period.unwrap_or(0.0) as f32;
        let has_lines = drawings.iter().any(|(_, lines)| !lines.is_empty());
        has_lines.then_some(Self {
            drawings,
            relief: relief.cloned(),
            theme: shot.style.theme,
            within,
            period,
            fills: shot.marks.fills.map(|(rect, z)| (rect.to_f32(), z as f32)).unwrap_or_default(),
        })
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, context: &DrawContext) {
        let mut draw = |(stroke, lines, within): (&StrokeStyle, &Lines, _), color, width, depth| {
            let (fills, fill_z) = if stroke.over_fills { self.fills } else { Default::default() };
            let dash = if stroke.dashed { DASH } else { 0.0 };
            let pen = Pen { color, width, dash, within, period: self.period, fills, fill_z, ..lines.pen };
            lines.draw(pass, &DrawContext { depth, ..*context }, pen);
        };
        let all = || {
            self.drawings.iter().enumerate().flat_map(|(n, (_, lines))| {
                let within = self.within[usize::from(n + 1 == self.drawings.len())];
                lines.iter().map(move |(stroke, lines)| (stroke, lines, within))
            })
        };
        for line @ (stroke, ..) in all().filter(|(stroke, ..)| stroke.halo) {
            let [red, green, blue, _] = stroke.ground(self.theme).background();
            draw(line, [red, green, blue, HALO_ALPHA], stroke.width + HALO_WIDTH, Depth::Test);
        }
        for line @ (stroke, ..) in all() {
            let depth = if stroke.alpha < 1.0 { Depth::Test } else { Depth::Write };
            draw(line, stroke.rgba(self.theme), stroke.width, depth);
        }
    }
}
