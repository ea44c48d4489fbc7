//! Where particles run on the screen, and how much of them the layers in front let through. A host animates
//! them over the finished picture, so that no ray is cast again.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::Serialize;

use super::marks::Marks;
use crate::{scene::Color, work::pause, world::camera::Camera};

const MOST_LINES: usize = 1500;
/// In CSS pixels: how far apart two looks through the layers may be, and the longest piece that is no jump.
const LOOK_PIXELS: f64 = 10.0;
const JUMP_PIXELS: f64 = 300.0;

/// The lines of one layer. Each point has the seconds at which a parcel passes it, which ascend.
#[derive(PartialEq)]
pub struct Currents {
    pub lines: Vec<Vec<(DVec3, f64)>>,
    pub color: Option<Color>,
    /// See [`StrokeStyle`](crate::world::drawing::StrokeStyle).
    pub over_fills: bool,
}

/// It holds no NaN. With this, two `Rc`s of one are equal at a glance.
impl Eq for Currents {}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Particles {
    pub color: Option<Color>,
    /// A point has its x and y in CSS pixels, its seconds, and how much of it shows.
    pub lines: Vec<Vec<[f32; 4]>>,
}

impl Marks {
    /// `camera` is sized in CSS pixels.
    pub async fn particles(self: Rc<Self>, camera: Camera) -> Vec<Particles> {
        let (target, project, mut all) = (camera.target.xy(), camera.projector(), Vec::new());
        let (shown, screen) = (self.space.shown_around(target), camera.screen());
        for currents in &self.currents {
            let (fills, mut lines) = (self.fills(&camera).filter(|_| currents.over_fills), Vec::new());
            for points in currents.lines.iter().step_by(currents.lines.len().div_ceil(MOST_LINES).max(1)) {
                let (mut line, mut looked) = (Vec::<[f32; 4]>::new(), (DVec2::MAX, 0.0));
                for &(point, seconds) in points {
                    let point = self.space.wrapped(point.xy(), target.x).extend(point.z);
                    let at = project(point).filter(|&at| shown.contains(point.xy()) && screen.contains(at));
                    let jumps = |last: &[f32; 4]| {
                        at.is_none_or(|at| {
                            at.distance(DVec2::new(last[0].into(), last[1].into())) > JUMP_PIXELS
                        })
                    };
                    if line.last().is_some_and(jumps) {
                        lines.push(std::mem::take(&mut line));
                    }
                    let Some(at) = at else { continue };
                    if at.distance(looked.0) > LOOK_PIXELS {
                        let seen = fills.and_then(|fills| camera.covering(point, fills)).unwrap_or(point);
                        looked = (at, 1.0 - self.opacity(&camera, seen));
                    }
                    line.push([at.x, at.y, seconds, looked.1].map(|number| number as f32));
                }
                lines.push(line);
                pause().await;
            }
            lines.retain(|line| line.len() > 1 && line.iter().any(|point| point[3] > 0.0));
            all.push(Particles { color: currents.color, lines });
        }
        all
    }
}
