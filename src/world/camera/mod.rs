//! The orbiting camera.
//!
//! It stands in *bent* space, which on a plane is the world itself: see [`super::globe`].

mod framing;
mod gestures;

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec3Swizzles};

use super::{
    globe::Globe,
    space::{Height, Rect, Space},
};
use crate::scene::{
    self,
    round::{nice_step, round_to_step},
};

/// The tangent of half the vertical field of view, which is 30°.
const HALF_HEIGHT: f64 = 0.267_949_192_431_122_7;

/// For leaving a chart that was never tilted.
const CHART_RETURN_PITCH: f64 = 52.0;
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: DVec3,
    pub distance: f64,
    /// Degrees clockwise from the plane's y axis.
    bearing: f64,
    pitch: f64,
    /// The size of the picture, in whatever pixels positions are then given in.
    pub size: DVec2,
    pub globe: Option<Globe>,
    /// Its rays are parallel, and go straight down.
    pub is_chart: bool,
    /// The z of the scene's top.
    top_z: f64,
}

impl Camera {
    pub fn new(wanted: &scene::Camera, space: &Space, height: Height, size: DVec2) -> Self {
        Self::framing(wanted, space, height, size, 0.0, None)
    }

    fn aim(&mut self, point: DVec2, space: &Space) {
        (self.target, self.globe) = (point.extend(self.target.z), space.globe(point));
    }

    /// Writes the camera into a scene's, rounded so that links stay short.
    pub fn store(&self, stored: &mut scene::Camera, space: &Space) {
        let lon_lat = space.lon_lat(self.target.xy());
        let [lon, lat] = lon_lat.map(|degrees| Some(round_to_step(degrees, nice_step(self.distance * 1e-6))));
        let heading = (self.bearing - space.north_at(lon_lat)).rem_euclid(360.0);
        let turned = [round_to_step(heading, 0.01) % 360.0, round_to_step(self.pitch, 0.01)].map(Some);
        let [heading, pitch] = match self.is_chart {
            true => [stored.heading.or(turned[0]), stored.pitch.or(Some(CHART_RETURN_PITCH))],
            false => turned,
        };
        *stored = scene::Camera {
            lon,
            lat,
            distance_km: Some(round_to_step(self.distance, nice_step(self.distance * 1e-4))),
            heading,
            pitch,
            ..*stored
        };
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

    pub fn bent(&self, point: DVec3) -> DVec3 {
        self.globe.map_or(point, |globe| globe.bent(point))
    }

    pub fn unbent(&self, bent: DVec3) -> DVec3 {
        self.globe.map_or(bent, |globe| globe.unbent(bent))
    }

    /// Takes a short step of the world at a point into bent space.
    pub fn stretch(&self, point: DVec3) -> DMat3 {
        self.globe.map_or(DMat3::IDENTITY, |globe| globe.stretch(point))
    }

    /// A box in bent space that holds one of the world, unless the Earth hides all of that.
    pub fn bent_box(&self, corners: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let Some(globe) = self.globe else { return Some(corners) };
        let around @ [low, high] = globe.around(corners);
        let middle = low.midpoint(high);
        (!globe.hides(middle, self.way_to_eye(middle), middle.distance(high))).then_some(around)
    }

    /// In bent space. A chart's rays start around it, above the scene.
    pub fn eye(&self) -> DVec3 {
        let clearance =
            if self.is_chart { 1.02 * self.top_z - self.target.z + 0.02 * self.depth() } else { 0.0 };
        let target = if self.globe.is_some() { DVec3::Z * self.target.z } else { self.target };
        target - self.axes()[2] * (self.distance + clearance)
    }

    /// From a bent point back along its ray.
    pub fn way_to_eye(&self, bent: DVec3) -> DVec3 {
        (self.eye() - bent) * if self.is_chart { DVec3::Z } else { DVec3::ONE }
    }

    /// The sine of the angle at which the map is seen at a point.
    pub fn steepness(&self, point: DVec3) -> f64 {
        self.stretch(point).z_axis.dot(self.way_to_eye(self.bent(point)).normalize())
    }

    /// The point of the world toward which the line of sight leaves `point`.
    pub fn eye_from(&self, point: DVec3) -> DVec3 {
        point + self.stretch(point).inverse() * self.way_to_eye(self.bent(point))
    }

    /// Where the line of sight from `point` passes through a rectangle at a height above it, if it does.
    pub fn covering(&self, point: DVec3, (rect, z): (Rect, f64)) -> Option<DVec3> {
        self.hit(self.project(point)?.into(), z).filter(|met| point.z < z && rect.contains(met.xy()))
    }

    /// How far below the map the scene reaches in bent space.
    fn depth(&self) -> f64 {
        self.globe.map_or(0.0, |globe| globe.radius + self.top_z)
    }

    /// The distance at which a chart's depth has fallen to 0.
    pub fn far(&self) -> f64 {
        self.eye().z + self.depth() + self.distance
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

    /// The width of a pixel at a bent point.
    pub fn pixel_km_at(&self, bent: DVec3) -> f64 {
        if self.is_chart {
            self.pixel_km()
        } else {
            self.pixel_angle() * (bent - self.eye()).dot(self.axes()[2])
        }
    }

    pub fn screen(&self) -> Rect {
        Rect { low: DVec2::ZERO, high: self.size }
    }

    /// They take `(1, x, y)` of a pixel to its ray's origin, and to its direction, which advances by 1 along the view.
    pub fn rays(&self) -> [DMat3; 2] {
        let [right, up, forward] = self.axes();
        let fan = |middle: DVec3, pixel: f64| {
            let (per_x, per_y) = (right * pixel, -up * pixel);
            DMat3::from_cols(middle - (per_x * self.size.x + per_y * self.size.y) / 2.0, per_x, per_y)
        };
        let [apart, angle] = if self.is_chart { [self.pixel_km(), 0.0] } else { [0.0, self.pixel_angle()] };
        [fan(self.eye(), apart), fan(forward, angle)]
    }

    /// Depth is reversed, and with perspective there is no far plane.
    pub fn clip_from_bent(&self) -> DMat4 {
        let ([right, up, forward], eye) = (self.axes(), self.eye());
        let row = |axis: DVec3| axis.extend(-axis.dot(eye));
        let (pixel, z, w) = match self.is_chart {
            true => (self.pixel_km(), DVec4::W - row(forward) / self.far(), DVec4::W),
            false => (self.pixel_angle(), DVec4::W * self.near(), row(forward)),
        };
        let zoom = 2.0 / (pixel * self.size);
        DMat4::from_cols(row(right) * zoom.x, row(up) * zoom.y, z, w).transpose()
    }

    /// The pixel of a point in front of the camera, and not behind the Earth.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        self.projector()(point)
    }

    /// The same, for many points.
    pub fn projector(&self) -> impl Fn(DVec3) -> Option<DVec2> {
        let clip_from_bent = self.clip_from_bent();
        move |point| {
            let bent = self.bent(point);
            let clip = clip_from_bent * bent.extend(1.0);
            let is_hidden = self.globe.is_some_and(|globe| globe.hides(bent, self.way_to_eye(bent), 1e-3));
            (clip.w > clip.z && !is_hidden)
                .then(|| (DVec2::new(clip.x, -clip.y) / clip.w + 1.0) * self.size / 2.0)
        }
    }

    /// The origin and the direction of a pixel's ray, and how many of those lead to the height `z`.
    /// If it never gets there, the error tells where it comes nearest.
    fn way_to(&self, [x, y]: [f64; 2], z: f64) -> ([DVec3; 2], Result<f64, f64>) {
        let ray @ [origin, direction] = self.rays().map(|it| it * DVec3::new(1.0, x, y));
        let crossings = match self.globe {
            Some(globe) => globe.crossings(origin, direction, z),
            None => Ok([(z - origin.z) / direction.z; 2]),
        };
        (ray, crossings.and_then(|both| both.into_iter().find(|&t| t > 0.0).ok_or(f64::MAX)))
    }

    /// Where a pixel's ray reaches height `z`, if it does.
    pub fn hit(&self, pixel: [f64; 2], z: f64) -> Option<DVec3> {
        let ([origin, direction], t) = self.way_to(pixel, z);
        Some(self.unbent(origin + direction * t.ok()?))
    }

    /// Where a pixel's ray reaches height `z` or passes the globe, or is `reach` ahead if that comes first.
    pub fn at_height(&self, pixel: [f64; 2], z: f64, reach: f64) -> DVec3 {
        let ([origin, direction], Ok(t) | Err(t)) = self.way_to(pixel, z);
        self.unbent(origin + direction * if self.is_chart { t } else { t.clamp(0.0, reach) })
    }

    /// The part of the plane that is in view between the map and the scene's top, at most `reach` ahead.
    pub fn footprint(&self, reach: f64) -> Rect {
        self.footprint_between([0.0, self.top_z], reach)
    }

    /// The same between any two heights.
    pub fn footprint_between(&self, heights: [f64; 2], reach: f64) -> Rect {
        let eye = self.unbent(self.eye());
        let is_among = (heights[0]..=heights[1]).contains(&eye.z);
        let ends = self.screen().mesh(if self.globe.is_some() { 13 } else { 5 });
        let ends = ends.flat_map(|pixel| {
            heights.map(|z| match z > eye.z && is_among {
                true => eye,
                false => self.at_height(pixel.into(), z, reach),
            })
        });
        let mut seen = Rect::around(ends.map(Vec3Swizzles::xy));
        if let Some(globe) = self.globe {
            let is_seen = |pole: &DVec2| {
                heights
                    .iter()
                    .any(|&z| self.project(pole.extend(z)).is_some_and(|at| self.screen().contains(at)))
            };
            for pole in [-1.0, 1.0].map(|side| globe.pole(side)).into_iter().filter(is_seen) {
                let sides = [-0.5, 0.5].map(|side| pole.with_x(globe.middle + side * globe.turn()));
                seen = Rect::around([seen.low, seen.high].into_iter().chain(sides));
            }
        }
        seen
    }

    fn at_target_height(&self, pixel: [f64; 2]) -> DVec3 {
        self.at_height(pixel, self.target.z, 3.0 * self.distance).with_z(self.target.z)
    }
}
