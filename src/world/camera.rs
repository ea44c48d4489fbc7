//! The orbiting camera, and the gestures that move it.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec3Swizzles};
use serde::Deserialize;

use super::space::{Height, Rect, Space};
use crate::scene::{
    self,
    round::{nice_step, round_to_step},
};

/// The tangent of half the vertical field of view, which is 30°.
const HALF_HEIGHT: f64 = 0.267_949_192_431_122_7;

/// Further from a radar than this, its beams pass over all but the tops of storms.
const RADAR_VIEW_KM: f64 = 200.0;

/// Positions and distances are in CSS pixels.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Orbit {
        by: [f64; 2],
    },
    /// What is under `from` comes to lie under `to`.
    Pan {
        from: [f64; 2],
        to: [f64; 2],
    },
    /// Multiplies the distance; what is under `at` stays there.
    Zoom {
        factor: f64,
        at: [f64; 2],
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: DVec3,
    pub distance: f64,
    /// Degrees clockwise from the plane's y axis.
    bearing: f64,
    pitch: f64,
    /// The size of the picture, in whatever pixels positions are then given in.
    pub size: DVec2,
}

impl Camera {
    pub fn new(wanted: &scene::Camera, space: &Space, height: Height, size: DVec2) -> Self {
        Self::framing(wanted, space, height, size, 0.0)
    }

    /// What `wanted` leaves out is chosen so that the data fill the frame, but for `covered` pixels
    /// at its right.
    pub fn framing(wanted: &scene::Camera, space: &Space, height: Height, size: DVec2, covered: f64) -> Self {
        let middle = space.lon_lat(space.extent.centre());
        let lon_lat = [wanted.lon.unwrap_or(middle[0]), wanted.lat.unwrap_or(middle[1])];
        let z = wanted.level.map_or(height.top_z() / 2.0, |level| height.z_within(level));
        let mut camera = Self {
            target: space.plane(lon_lat).clamp(DVec2::splat(-1e5), DVec2::splat(1e5)).extend(z),
            distance: wanted.distance_km.unwrap_or(1.0),
            bearing: wanted.heading.map_or(0.0, |heading| heading + space.north_at(lon_lat)),
            pitch: wanted.pitch.unwrap_or(if space.period.is_some() { 52.0 } else { 38.0 }),
            size,
        };
        if wanted.distance_km.is_none() {
            let reach = DVec2::splat(if space.is_around_radar() { RADAR_VIEW_KM } else { 1e9 });
            let around = Rect { low: camera.target.xy() - reach, high: camera.target.xy() + reach };
            let rect = space.shown_around(camera.target.xy()).intersect(&around);
            let may_aim = wanted.lon.or(wanted.lat).is_none();
            // A globe stays centred on the target, so it cannot be moved aside.
            let aside = if may_aim && space.period.is_none() { covered / 2.0 } else { 0.0 };
            camera.fit(rect, height.top_z(), size.with_x(size.x - covered), may_aim.then_some(aside));
        }
        camera
    }

    /// Writes the camera into a scene's, rounded so that links stay short.
    pub fn store(&self, stored: &mut scene::Camera, space: &Space) {
        let lon_lat = space.lon_lat(self.target.xy());
        let [lon, lat] = lon_lat.map(|degrees| Some(round_to_step(degrees, nice_step(self.distance * 1e-6))));
        let heading = (self.bearing - space.north_at(lon_lat)).rem_euclid(360.0);
        *stored = scene::Camera {
            lon,
            lat,
            level: stored.level,
            distance_km: Some(round_to_step(self.distance, nice_step(self.distance * 1e-4))),
            heading: Some(round_to_step(heading, 0.01) % 360.0),
            pitch: Some(round_to_step(self.pitch, 0.01)),
        };
    }

    pub fn apply(&mut self, gesture: Gesture, space: &Space) {
        match gesture {
            Gesture::Orbit { by: [x, y] } => {
                self.bearing += 0.3 * x;
                self.pitch = (self.pitch + 0.3 * y).clamp(2.0, 90.0);
            }
            Gesture::Pan { from, to } => {
                self.target += self.at_target_height(from) - self.at_target_height(to)
            }
            Gesture::Zoom { factor, at } => {
                let widest = space.extent.size().max_element();
                let distance =
                    (self.distance * factor).clamp((widest * 1e-4).max(0.02), (widest * 12.0).min(9e5));
                self.target = self.at_target_height(at).lerp(self.target, distance / self.distance);
                self.distance = distance;
            }
        }
        let allowed = space.shown_around(self.target.xy());
        self.target = self.target.xy().clamp(allowed.low, allowed.high).extend(self.target.z);
    }

    pub fn with_size(self, size: DVec2) -> Self {
        Self { size, ..self }
    }

    /// Right, up and forward.
    pub fn axes(&self) -> [DVec3; 3] {
        let ((east, north), (down, level)) =
            (self.bearing.to_radians().sin_cos(), self.pitch.to_radians().sin_cos());
        let (right, forward) =
            (DVec3::new(north, -east, 0.0), DVec3::new(east * level, north * level, -down));
        [right, right.cross(forward), forward]
    }

    pub fn eye(&self) -> DVec3 {
        self.target - self.axes()[2] * self.distance
    }

    pub fn near(&self) -> f64 {
        self.distance * 1e-3
    }

    /// The width of a pixel at unit distance.
    pub fn pixel_angle(&self) -> f64 {
        2.0 * HALF_HEIGHT / self.size.y
    }

    /// The width of a pixel at the target.
    pub fn pixel_km(&self) -> f64 {
        self.distance * self.pixel_angle()
    }

    pub fn screen(&self) -> Rect {
        Rect { low: DVec2::ZERO, high: self.size }
    }

    /// Takes `(1, x, y)` of a pixel to its ray's direction, which advances by 1 along the view.
    pub fn directions(&self) -> DMat3 {
        let [right, up, forward] = self.axes();
        let (per_x, per_y) = (right * self.pixel_angle(), -up * self.pixel_angle());
        DMat3::from_cols(forward - (per_x * self.size.x + per_y * self.size.y) / 2.0, per_x, per_y)
    }

    /// Depth is reversed, with no far plane.
    pub fn clip_from_world(&self) -> DMat4 {
        let [right, up, forward] = self.axes();
        let row = |axis: DVec3| axis.extend(-axis.dot(self.eye()));
        let zoom = 2.0 / (self.pixel_angle() * self.size);
        DMat4::from_cols(row(right) * zoom.x, row(up) * zoom.y, DVec4::W * self.near(), row(forward))
            .transpose()
    }

    /// The pixel of a point in front of the camera.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let clip = self.clip_from_world() * point.extend(1.0);
        (clip.w > self.near()).then(|| (DVec2::new(clip.x, -clip.y) / clip.w + 1.0) * self.size / 2.0)
    }

    /// Where a pixel's ray reaches height `z`, or is `reach` ahead if that comes first.
    pub fn at_height(&self, [x, y]: [f64; 2], z: f64, reach: f64) -> DVec3 {
        let direction = self.directions() * DVec3::new(1.0, x, y);
        let t = (z - self.eye().z) / direction.z;
        self.eye() + direction * if t > 0.0 { t.min(reach) } else { reach }
    }

    /// The part of the plane that is in view between the map and `top_z`, at most `reach` ahead.
    pub fn footprint(&self, top_z: f64, reach: f64) -> Rect {
        let eye = self.eye();
        let end = |pixel: DVec2, z| if z > eye.z { eye } else { self.at_height(pixel.into(), z, reach) };
        Rect::around(self.screen().mesh(5).flat_map(|pixel| [0.0, top_z].map(|z| end(pixel, z).xy())))
    }

    fn at_target_height(&self, pixel: [f64; 2]) -> DVec3 {
        self.at_height(pixel, self.target.z, 3.0 * self.distance).with_z(self.target.z)
    }

    /// Backs away until a box fits in `free` pixels, with a margin for labels and controls.
    /// With `aside`, the camera also moves until the box is centred that many pixels left of the middle.
    fn fit(&mut self, rect: Rect, top_z: f64, free: DVec2, aside: Option<f64>) {
        let [right, up, forward] = self.axes();
        let half = (free - DVec2::new(110.0, 170.0)).max(free * 0.7) / 2.0;
        let centre = DVec2::new(-aside.unwrap_or(0.0), 0.0);
        let [least, most] = [centre - half, centre + half].map(|pixels| pixels * self.pixel_angle());
        let corners = rect.corners().into_iter().flat_map(|corner| [0.0, top_z].map(|z| corner.extend(z)));
        for round in 0..8 {
            if let Some(aside) = aside.filter(|_| round > 0) {
                let seen = Rect::around(corners.clone().filter_map(|corner| self.project(corner)));
                let aim = self.at_target_height((seen.centre() + DVec2::X * aside).into());
                self.target = aim.xy().clamp(rect.low, rect.high).extend(aim.z);
            }
            let needed = |corner: DVec3| {
                let offset = corner - self.target;
                let across = DVec2::new(offset.dot(right), offset.dot(up));
                (across / least).max(across / most).max_element() - offset.dot(forward)
            };
            self.distance = corners.clone().map(needed).fold(0.02, f64::max).min(9e5);
        }
    }
}
