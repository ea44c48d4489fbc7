//! The gestures that move a camera.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use serde::Deserialize;

use super::Camera;
use crate::world::{panels::Panels, space::Space};

/// Beyond this latitude, a drag over the globe no longer keeps the heading, so that it can pass over the pole.
const POLAR_LAT: f64 = 65f64.to_radians();

/// Positions and distances are in CSS pixels.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Orbit {
        by: [f64; 2],
    },
    /// What is under `from` comes to lie under `to`, or else in the middle.
    Pan {
        from: [f64; 2],
        to: Option<[f64; 2]>,
    },
    /// Multiplies the distance; what is under `at`, or else in the middle, stays there.
    Zoom {
        factor: f64,
        at: Option<[f64; 2]>,
    },
}

impl Gesture {
    /// In the pixels of the panel in which it begins.
    fn within(self, panels: Panels) -> Self {
        match self {
            Self::Orbit { .. } => self,
            Self::Pan { from, to } => {
                let to = to.map(|to| (DVec2::from(to) - panels.at(from).1).into());
                Self::Pan { from: panels.local(from), to }
            }
            Self::Zoom { factor, at } => Self::Zoom { factor, at: at.map(|at| panels.local(at)) },
        }
    }
}

impl Camera {
    /// It has the size of one of the `panels`.
    pub fn apply(&mut self, gesture: Gesture, panels: Panels, space: &Space) {
        let middle = (self.size / 2.0).into();
        match gesture.within(panels) {
            Gesture::Orbit { by: [x, y] } => {
                self.bearing += 0.3 * x;
                self.pitch = (self.pitch + 0.3 * y).clamp(2.0, 90.0);
            }
            Gesture::Pan { from, to } => self.bring(self.at_target_height(from), to.unwrap_or(middle), space),
            Gesture::Zoom { factor, at } => {
                let at = at.unwrap_or(middle);
                let (held, widest) = (self.at_target_height(at), space.map_rect().size().max_element());
                let least = (space.extent.size().max_element() * 1e-4).max(0.02);
                let is_on_map = self.globe.is_none() || self.hit(at, self.target.z).is_some();
                self.distance = (self.distance * factor).clamp(least, (widest * 12.0).min(9e5));
                if is_on_map {
                    self.bring(held, at, space);
                }
            }
        }
        let allowed = space.shown_around(self.target.xy());
        self.aim(self.target.xy().clamp(allowed.low, allowed.high), space);
    }

    /// Moves sideways until a point at the target's height lies under a pixel.
    fn bring(&mut self, point: DVec3, pixel: [f64; 2], space: &Space) {
        let under = self.at_target_height(pixel);
        let Some(globe) = self.globe else { return self.aim((self.target + point - under).xy(), space) };
        let [from, to] = [under, point].map(|it| (globe.bent(it) - globe.centre()).normalize());
        let (turn, ahead) = (DQuat::from_rotation_arc(from, to), self.axes()[0].cross(DVec3::NEG_Z));
        let target = globe.unbent(globe.centre() + turn * DVec3::Z * globe.radius);
        self.aim(target.xy(), space);
        if globe.latitude.abs() > POLAR_LAT {
            let axes = globe.stretch(target);
            let [east, north] = [axes.x_axis, axes.y_axis].map(|axis| axis.normalize().dot(turn * ahead));
            self.bearing = east.atan2(north).to_degrees();
        }
    }
}

#[cfg(test)]
mod tests {
    use skybrick_field::{Axis, Earth, Grid, Projection, VerticalAxis};

    use super::*;
    use crate::{scene, world::space::Height};

    #[test]
    fn a_drag_over_the_pole_keeps_its_place_under_the_pointer() {
        let axis = |start, count| Axis::Regular { start, step: 10.0, count };
        let grid = Grid::new(Projection::LonLat, Earth::sphere(6_371_000.0), axis(0.0, 36), axis(-90.0, 19));
        let space = Space::of(&scene::Scene::default(), &grid, &grid);
        let height = Height { axis: VerticalAxis::Pressure, range: [1000.0, 100.0], exaggeration: 40.0 };
        let (lon, lat, distance_km) = (Some(20.0), Some(80.0), Some(9000.0));
        let wanted = scene::Camera { lon, lat, distance_km, ..Default::default() };
        let mut camera = Camera::new(&wanted, &space, height, DVec2::splat(400.0));
        let panels = Panels::new(&scene::Scene::default(), camera.size, 0.0);
        let pointer = |step: u8| [230.0, 80.0 + 20.0 * f64::from(step)];
        let held = camera.at_target_height(pointer(0));
        for step in 0..10 {
            camera.apply(Gesture::Pan { from: pointer(step), to: Some(pointer(step + 1)) }, panels, &space);
        }
        camera.apply(Gesture::Zoom { factor: 0.7, at: Some(pointer(10)) }, panels, &space);
        assert!(camera.project(held).unwrap().distance(pointer(10).into()) < 0.01);
        assert!((space.lon_lat(camera.target.xy())[0] + 160.0).abs() < 20.0);
    }
}
