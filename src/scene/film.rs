//! The scenes of a loop or a turntable, one after the other.

use skybrick_field::{Time, wrap_degrees};

use super::{MapProjection, Scene};

const TURN_FRAMES: usize = 60;
const TURN_MS: u16 = 100;
/// The last frame of a loop stays longer, so that its end can be told.
const STEP_MS: u16 = 450;
const END_MS: u16 = 1350;

pub struct Film {
    base: Scene,
    times: Vec<Time>,
    frame: usize,
    /// Among the scans of the sweeps at that time.
    repeat: usize,
}

impl Film {
    /// `base` has its defaults, so that colours and the camera stay. Without times, it is a turntable.
    pub fn new(base: &Scene, times: &[Time]) -> Self {
        Self { base: base.clone(), times: times.into(), frame: 0, repeat: 0 }
    }

    fn length(&self) -> usize {
        if self.times.is_empty() { TURN_FRAMES } else { self.times.len() }
    }

    /// The share of it that is done.
    pub fn progress(&self) -> f64 {
        self.frame as f64 / self.length() as f64
    }

    /// Of the frame that is due, until it has ended.
    pub fn scene(&self) -> Option<Scene> {
        let (mut scene, angle) = (self.base.clone(), 360.0 * self.progress());
        if let Some(&time) = self.times.get(self.frame) {
            (scene.time, scene.latest, scene.repeat) = (Some(time), false, self.repeat);
        } else if scene.projection == Some(MapProjection::Globe) && scene.camera.pitch == Some(90.0) {
            scene.camera.lon = scene.camera.lon.map(|lon| wrap_degrees(lon - angle));
        } else {
            scene.camera.heading = Some(scene.camera.heading.unwrap_or(0.0) + angle);
        }
        (self.frame < self.length()).then_some(scene)
    }

    /// Ends a frame whose sweeps have so many scans, and tells how many ms it stays.
    pub fn advance(&mut self, scans: usize) -> u16 {
        self.repeat = if !self.times.is_empty() && self.repeat + 1 < scans { self.repeat + 1 } else { 0 };
        self.frame += usize::from(self.repeat == 0);
        match self.times.len() {
            0 => TURN_MS,
            length if length == self.frame => END_MS,
            _ => STEP_MS,
        }
    }
}
