//! Where a camera stands, as far as a scene leaves that open.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Camera;
use crate::{
    scene,
    world::space::{Height, Rect, Space},
};

impl Camera {
    /// What `wanted` leaves out is chosen so that the data or their `focus` fill the frame, but for `covered` pixels
    /// at its right.
    pub fn framing(
        wanted: &scene::Camera,
        space: &Space,
        height: Height,
        size: DVec2,
        covered: f64,
        focus: Option<Rect>,
    ) -> Self {
        let middle = match space.is_globe() && space.extent.size().y > 16_000.0 {
            // From there the pole is in view, and the belt of the jets.
            true => focus
                .map(|it| space.lon_lat(it.centre()))
                .map_or([0.0, 45.0], |[lon, lat]| [lon.round(), 45f64.copysign(lat)]),
            false => space.lon_lat(focus.unwrap_or(space.extent).centre()),
        };
        let lon_lat = [wanted.lon.unwrap_or(middle[0]), wanted.lat.unwrap_or(middle[1])];
        let z = wanted.level.map_or(height.top_z() / 2.0, |level| height.z_within(level));
        let usual_pitch = match space.period {
            _ if space.is_globe() && space.extent.size().y > 8000.0 => 90.0,
            Some(_) => 52.0,
            None if space.reach.circles_earth => 58.0,
            None => 38.0,
        };
        let heading = wanted.heading.filter(|_| !wanted.chart);
        let mut camera = Self {
            target: DVec3::Z * z,
            distance: wanted.distance_km.unwrap_or(1.0),
            bearing: heading.map_or(0.0, |heading| heading + space.north_at(lon_lat)),
            pitch: if wanted.chart { 90.0 } else { wanted.pitch.unwrap_or(usual_pitch) },
            size,
            globe: None,
            is_chart: wanted.chart,
            top_z: height.top_z(),
        };
        camera.aim(space.plane(lon_lat).clamp(DVec2::splat(-1e5), DVec2::splat(1e5)), space);
        if wanted.distance_km.is_none() {
            let usual = space.usual_view(camera.target.xy());
            let rect = focus.map_or(usual, |focus| focus.intersect(&usual));
            camera.fit(rect, space, covered, wanted.lon.or(wanted.lat).is_none());
        }
        camera
    }

    /// Backs away until all that stands on `rect` fits beside `covered` pixels at the right, with a margin for
    /// labels and controls. If it `may_aim`, the camera also moves until that is centred there.
    fn fit(&mut self, rect: Rect, space: &Space, covered: f64, may_aim: bool) {
        let [right, up, forward] = self.axes();
        let circles = space.period.is_some_and(|period| rect.size().x > 0.99 * period);
        // A map that circles the Earth stays centred on the target, so it cannot be moved aside.
        let aside = if may_aim && !circles { covered / 2.0 } else { 0.0 };
        let free = self.size - DVec2::X * 2.0 * (covered - aside);
        let margin =
            if self.is_chart || circles && self.globe.is_some() { [60.0, 130.0] } else { [110.0, 170.0] };
        let half = (free - DVec2::from(margin)).max(free * 0.8) / 2.0;
        let centre = DVec2::new(-aside, 0.0);
        let [least, most] = [centre - half, centre + half].map(|pixels| pixels * self.pixel_angle());
        let heights = [0.0, self.top_z];
        let corners =
            rect.mesh(if self.globe.is_some() { 25 } else { 2 }).flat_map(|at| heights.map(|z| at.extend(z)));
        for round in 0..8 {
            if may_aim && round > 0 && !(circles && self.globe.is_some()) {
                let seen = Rect::around(corners.clone().filter_map(self.projector()));
                let aim = self.at_target_height((seen.centre() + DVec2::X * aside).into());
                self.aim(aim.xy().clamp(rect.low, rect.high), space);
            }
            let target = self.bent(self.target);
            let needed = |corner: DVec3| {
                let offset = self.bent(corner) - target;
                let across = DVec2::new(offset.dot(right), offset.dot(up));
                (across / least).max(across / most).max_element()
                    - offset.dot(forward) * f64::from(!self.is_chart)
            };
            self.distance = corners.clone().map(needed).fold(0.02, f64::max).min(9e5);
        }
    }
}
