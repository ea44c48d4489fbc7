//! A scene's notes as lines and labels. Arrowheads and the symbols of fronts keep their size on screen.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{
    scene::{Color, Note, NoteKind},
    world::{
        camera::Camera,
        drawing::{Line, StrokeStyle},
        map::{Align, Label},
        space::{Height, Space},
    },
};

const COLD: Color = Color([0x1f, 0x5f, 0xe0]);
const WARM: Color = Color([0xe0, 0x28, 0x28]);
const OCCLUDED: Color = Color([0x9b, 0x3f, 0xc8]);
/// In CSS pixels.
const WIDTH: f32 = 2.6;
const ARROWHEAD: f64 = 15.0;
const SYMBOL_RADIUS: f64 = 7.0;
const SYMBOL_SPACING: f64 = 44.0;
const MOST_SYMBOLS: f64 = 200.0;
/// From one point to the next, so that a line curves, and bends with the globe.
const STEPS: u32 = 16;

#[derive(PartialEq)]
pub struct Sketch {
    kind: NoteKind,
    stroke: StrokeStyle,
    curve: Vec<DVec3>,
    text: String,
}

/// Through the points: straight, or as a Catmull-Rom spline.
fn curve_of(points: &[DVec3], kind: NoteKind) -> Vec<DVec3> {
    let (count, is_closed) = (points.len() as isize, kind == NoteKind::Outline);
    let at = |n: isize| points[if is_closed { n.rem_euclid(count) } else { n.clamp(0, count - 1) } as usize];
    let spans = (0..count - isize::from(!is_closed)).flat_map(|n| {
        let [before, a, b, after] = [-1, 0, 1, 2].map(|by| at(n + by));
        let bends = [(b - before) / 2.0 - (b - a), (b - a) - (after - a) / 2.0];
        (1..=STEPS).map(move |step| {
            let t = f64::from(step) / f64::from(STEPS);
            let bend = bends[0].lerp(bends[1], t) * t * (1.0 - t);
            let point = a.lerp(b, t) + bend * f64::from(kind != NoteKind::Line);
            point.with_z(point.z.max(0.0))
        })
    });
    [points[0]].into_iter().chain(spans).collect()
}

/// The true km in one of the world along each axis. On the globe they shrink toward the poles.
fn lengths_at(camera: &Camera, point: DVec3) -> DVec3 {
    let stretch = camera.stretch(point);
    DVec3::new(stretch.x_axis.length().max(1e-3), stretch.y_axis.length(), 1.0)
}

/// What a CSS pixel there is in the world, along each axis.
fn pixel_at(camera: &Camera, point: DVec3) -> DVec3 {
    camera.pixel_km_at(camera.bent(point)) / lengths_at(camera, point)
}

/// A triangle or a half disc, along the front and to its left, in units of its radius.
fn symbol(is_cold: bool) -> Vec<DVec2> {
    match is_cold {
        true => vec![DVec2::X, DVec2::Y * 1.4, DVec2::NEG_X],
        false => (0..=6).map(|n| DVec2::from_angle(PI * f64::from(n) / 6.0)).collect(),
    }
}

impl Sketch {
    pub fn new(note: &Note, space: &Space, height: Height) -> Self {
        let mut near = 0.0;
        let points = Vec::from_iter(note.points.iter().map(|point| {
            let plane = space.nearest(space.plane([point[0], point[1]]), near);
            near = plane.x;
            plane.extend(point.get(2).map_or(0.0, |&level| height.z_within(level)))
        }));
        let over_fills = points.iter().all(|point| point.z == 0.0);
        Self {
            kind: note.kind,
            stroke: StrokeStyle { color: note.color, halo: true, over_fills, ..StrokeStyle::ink(1.0, WIDTH) },
            curve: curve_of(&points, note.kind),
            text: Vec::from_iter(note.text.iter().flat_map(|text| text.split_whitespace())).join(" "),
        }
    }

    /// On a map that circles the Earth, the copy that is nearest to the camera.
    fn curve_for(&self, space: &Space, camera: &Camera) -> Vec<DVec3> {
        let middle = self.curve[self.curve.len() / 2].x;
        let shift = DVec3::X * (space.nearest_x(middle, camera.target.x) - middle);
        self.curve.iter().map(|point| *point + shift).collect()
    }

    /// No layer and no other label hides it.
    pub fn label(&self, space: &Space, camera: &Camera) -> Option<Label> {
        let at = camera.projector()(self.curve_for(space, camera)[0]).filter(|_| !self.text.is_empty())?;
        let label = Label::new(self.text.clone(), at - DVec2::Y * 14.0, Align::Centre);
        Some(Label { color: self.stroke.color, is_prominent: true, ..label })
    }

    pub fn lines(&self, space: &Space, camera: &Camera) -> Vec<Line> {
        let (curve, mut line) = (self.curve_for(space, camera), Line::new(self.stroke));
        match self.kind {
            NoteKind::Text => {
                line.stroke.width = 1.2;
                let ring = (0..=8).map(|n| DVec2::from_angle(PI * f64::from(n) / 4.0).extend(0.0));
                let foot = curve[0].with_z(0.0);
                line.add(&Vec::from_iter(ring.map(|way| foot + way * 3.0 * pixel_at(camera, foot))));
                line.add(&[foot, curve[0]][usize::from(foot == curve[0])..]);
            }
            NoteKind::Line | NoteKind::Outline => line.add(&curve),
            NoteKind::Arrow => {
                line.add(&curve);
                add_arrowhead(&mut line, &curve, camera);
            }
            _ => return self.front(&curve, camera).into(),
        }
        vec![line]
    }

    /// Its symbols take turns between the two lines, and stand on its left.
    fn front(&self, curve: &[DVec3], camera: &Camera) -> [Line; 2] {
        let turns = match self.kind {
            NoteKind::ColdFront => [(COLD, true, 1.0); 2],
            NoteKind::WarmFront => [(WARM, false, 1.0); 2],
            NoteKind::OccludedFront => [(OCCLUDED, true, 1.0), (OCCLUDED, false, 1.0)],
            _ => [(COLD, true, 1.0), (WARM, false, -1.0)],
        };
        let mut lines = turns.map(|(color, ..)| {
            Line::new(StrokeStyle { color: self.stroke.color.or(Some(color)), halo: false, ..self.stroke })
        });
        let mut kms = vec![0.0];
        for [a, b] in curve.array_windows() {
            kms.push(kms[kms.len() - 1] + ((b - a) * lengths_at(camera, *a)).length());
        }
        let length = kms[kms.len() - 1];
        let at = |km: f64| {
            let n = kms.partition_point(|&own| own <= km).clamp(1, kms.len() - 1);
            curve[n - 1].lerp(curve[n], (km - kms[n - 1]) / (kms[n] - kms[n - 1]).max(1e-9))
        };
        // In powers of two, so that they stay in their places while the camera nears.
        let spacing = (SYMBOL_SPACING * camera.pixel_km()).log2().round().exp2();
        let count = (length / spacing).ceil().min(MOST_SYMBOLS);
        for n in 0..count as usize {
            let piece = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| at((n as f64 + share) * length / count));
            let ((_, is_cold, side), line) = (turns[n % 2], &mut lines[n % 2]);
            let pixel = pixel_at(camera, piece[2]);
            let along = ((piece[3] - piece[1]) / pixel).xy().normalize_or_zero() * side * SYMBOL_RADIUS;
            line.add(&piece);
            // Outlines within each other fill it.
            for size in [1.0, 0.7, 0.4, 0.1] {
                let corner = |corner: DVec2| piece[2] + (along.rotate(corner) * size).extend(0.0) * pixel;
                line.add(&Vec::from_iter(symbol(is_cold).into_iter().map(corner)));
            }
        }
        lines
    }
}

/// Off the map it has four barbs, so that it shows from any side.
fn add_arrowhead(line: &mut Line, curve: &[DVec3], camera: &Camera) {
    let &[.., before, tip] = curve else { return };
    let pixel = pixel_at(camera, tip);
    let Some(back) = ((before - tip) / pixel).try_normalize() else { return };
    let aside = back.cross(DVec3::Z).normalize_or(DVec3::X);
    for side in [aside, back.cross(aside)].into_iter().take(if tip.z > 0.0 { 2 } else { 1 }) {
        let barb = |side: DVec3| tip + (back + 0.45 * side) * ARROWHEAD * pixel;
        line.add(&[barb(side), tip, barb(-side)]);
    }
}
