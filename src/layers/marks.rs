//! Lines and labels in the scene's space: contours, barbs, normal curves, the path and the pole.
//!
//! A field is sampled once over a [`sheet`], by the exact sampler. Contours and barbs are made from
//! that [`samples`], for the scene and for the [`flat`] section alike.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{barbs::winds::Winds, body::Body, flat::Section};
use crate::{
    data::relief::Relief,
    world::{
        camera::Camera,
        drawing::{Drawing, Page},
        map::Label,
        space::{Rect, Space},
    },
};

/// A label is left out behind layers that are more opaque than this.
const HIDING_OPACITY: f64 = 0.75;
/// A label of the map gives way to any layer that can be seen.
const VEILING_OPACITY: f64 = 0.15;

/// The layers hide these lines, and are hidden by them, in depth order.
#[derive(PartialEq)]
pub struct Marks {
    pub space: Rc<Space>,
    /// In the order in which their labels are given room.
    pub drawings: Vec<Rc<Drawing>>,
    pub winds: Vec<Winds>,
    pub bodies: Vec<Rc<Body>>,
    pub section: Section,
    /// What lines on the map are laid on, in a scene with terrain.
    pub relief: Option<Rc<Relief>>,
}

impl Marks {
    /// Where the map is read: on the highest level slice, which covers it and repeats its coasts.
    pub fn floor_z(&self) -> f64 {
        let in_view = |z: &f64| *z <= self.section.height.top_z();
        self.bodies.iter().filter_map(|body| body.level_z()).filter(in_view).fold(0.0, f64::max)
    }

    /// The part of the plane that the level slices under the eye span, and the z of the highest.
    pub fn fills(&self, camera: &Camera) -> Option<(Rect, f64)> {
        let ceiling = camera.eye().z.min(self.section.height.top_z() + 1e-6);
        let levels =
            || self.bodies.iter().filter_map(|body| Some((body, body.level_z().filter(|&z| z < ceiling)?)));
        let corners = levels().flat_map(|(body, _)| body.bounds(camera.target.xy()).map(DVec3::xy));
        Some((Rect::around(corners), levels().map(|(_, z)| z).reduce(f64::max)?))
    }

    /// Adds to the frame's labels, and takes those away that layers hide. `camera` is sized in CSS pixels.
    pub fn add_labels(&self, camera: &Camera, placed: &mut Vec<Label>) {
        let (eye, target, clip_from_world) = (camera.eye(), camera.target.xy(), camera.clip_from_world());
        let opacity = |point: DVec3| {
            1.0 - self.bodies.iter().map(|body| 1.0 - body.opacity(eye, point, target)).product::<f64>()
        };
        let on_map = |label: &Label| camera.at_height(label.at, 0.0, 100.0 * camera.distance);
        placed.retain(|label| !label.faint || opacity(on_map(label)) < VEILING_OPACITY);

        let relief = self.relief.as_deref();
        let shown = self.space.shown_around(target).grown(DVec2::splat(1e-3));
        let as_drawn = |point: DVec3| {
            let z = relief.filter(|_| point.z == 0.0).map_or(point.z, |relief| relief.z(point.xy()));
            DVec3::new(
                self.space.period.map_or(point.x, |_| self.space.nearest_x(point.x, target.x)),
                point.y,
                z,
            )
        };
        let project = |point: DVec3| {
            let point = as_drawn(point);
            let (point, clip) = (point.xy(), clip_from_world * point.extend(1.0));
            let is_drawn = clip.w > camera.near() && point.clamp(shown.low, shown.high) == point;
            is_drawn.then(|| (DVec2::new(clip.x, -clip.y) / clip.w + 1.0) * camera.size / 2.0)
        };
        let is_hidden = |point, label: &Label, fills: Option<(Rect, f64)>| {
            let (point, most) = (as_drawn(point), if label.faint { VEILING_OPACITY } else { HIDING_OPACITY });
            let met = fills.filter(|(_, z)| point.z < *z).and_then(|(rect, z)| {
                let met = point.lerp(eye, (z - point.z) / (eye.z - point.z));
                (met.xy().clamp(rect.low, rect.high) == met.xy()).then_some(met)
            });
            let point = met.unwrap_or(point);
            // Mountains that hide a point stand near it, so the steps grow.
            let mut on_the_way = (2..=24).map(|n| point.lerp(eye, (f64::from(n) / 32.0).powi(2)));
            relief.is_some_and(|relief| on_the_way.any(|at| at.z < relief.z(at.xy())))
                || opacity(point) > most
        };
        for drawing in &self.drawings {
            let fills =
                self.fills(camera).filter(|_| drawing.lines.iter().any(|line| line.stroke.over_fills));
            let page = Page {
                size: camera.size,
                pixel: camera.distance * camera.pixel_angle(),
                project: &project,
                is_hidden: &|point, label| is_hidden(point, label, fills),
            };
            drawing.add_labels(&page, placed);
        }
    }
}
