//! The world bent onto a sphere. `globe.wgsl` is its twin.
//!
//! All data and marks stay in the flat world, whose x and y are then longitude and latitude. Only the camera
//! sees *bent* space: km east, north and up from where its target stands on the ground. Numbers near the
//! target are so small, and precise on a GPU.

use std::f64::consts::TAU;

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

/// A line is drawn in straight pieces of at most this many km, which stray from the sphere by 200 m.
pub const LONGEST_PIECE: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Globe {
    /// The point of the plane that is the origin of bent space, and its latitude in radians.
    pub origin: DVec2,
    pub latitude: f64,
    pub radians_per_km: DVec2,
    pub radius: f64,
    /// The x that lies opposite the seam.
    pub middle: f64,
}

impl Globe {
    pub fn centre(&self) -> DVec3 {
        DVec3::NEG_Z * self.radius
    }

    /// The length of the plane along x.
    pub fn turn(&self) -> f64 {
        TAU / self.radians_per_km.x
    }

    /// The point of the plane at the north pole for a `side` of 1, and at the south pole for -1.
    pub fn pole(&self, side: f64) -> DVec2 {
        self.origin + DVec2::Y * (side * TAU / 4.0 - self.latitude) / self.radians_per_km.y
    }

    /// Into bent space, from axes that point east of the origin's meridian, north, and to that meridian's equator.
    fn tilt(&self) -> DMat3 {
        DMat3::from_rotation_x(self.latitude)
    }

    /// East, north and up at a point, and the cosine of its latitude.
    fn axes(&self, point: DVec2) -> (DMat3, f64) {
        let angles = (point - self.origin) * self.radians_per_km + DVec2::Y * self.latitude;
        let ((sin_lon, cos_lon), (sin, cos)) = (angles.x.sin_cos(), angles.y.sin_cos());
        let (east, up) = (DVec3::new(cos_lon, 0.0, -sin_lon), DVec3::new(cos * sin_lon, sin, cos * cos_lon));
        (self.tilt() * DMat3::from_cols(east, up.cross(east), up), cos)
    }

    pub fn bent(&self, point: DVec3) -> DVec3 {
        self.centre() + self.axes(point.xy()).0.z_axis * (self.radius + point.z)
    }

    pub fn unbent(&self, bent: DVec3) -> DVec3 {
        let point = self.tilt().transpose() * (bent - self.centre());
        let angles = DVec2::new(point.x.atan2(point.z), point.y.atan2(point.xz().length()) - self.latitude);
        let plane = self.origin + angles / self.radians_per_km;
        let x = plane.x - self.turn() * ((plane.x - self.middle) / self.turn()).round();
        DVec3::new(x, plane.y, point.length() - self.radius)
    }

    /// Takes a short step of the world at a point into bent space.
    pub fn stretch(&self, point: DVec3) -> DMat3 {
        let (axes, cos) = self.axes(point.xy());
        let lengths = self.radians_per_km * DVec2::new(cos.max(1e-4), 1.0) * (self.radius + point.z);
        axes * DMat3::from_diagonal(lengths.extend(1.0))
    }

    /// A box in bent space that holds one of the world.
    pub fn around(&self, [low, high]: [DVec3; 2]) -> [DVec3; 2] {
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        let (angle, outer) = (half.xy().dot(self.radians_per_km), self.radius + high.z);
        // No second derivative of a point on a sphere exceeds its radius.
        let reach = self.stretch(middle).abs() * half + angle * (half.z + outer * angle / 2.0);
        let (bent, centre) = (self.bent(middle), self.centre());
        [(bent - reach).max(centre - outer), (bent + reach).min(centre + outer)]
    }

    /// The multiples of `direction` from a bent `origin` to where it enters and leaves the height `z`.
    /// If it passes by, the error is that to where it comes nearest.
    pub fn crossings(&self, origin: DVec3, direction: DVec3, z: f64) -> Result<[f64; 2], f64> {
        let (from, length) = (origin - self.centre(), direction.length_squared());
        let nearest = -from.dot(direction) / length;
        let spare = (self.radius + z).powi(2) - (from + direction * nearest).length_squared();
        if spare < 0.0 {
            Err(nearest)
        } else {
            Ok([-1.0, 1.0].map(|side| nearest + side * (spare / length).sqrt()))
        }
    }

    /// Whether all within `reach` of a bent point lies behind the Earth. `way_to_eye` leads from it to the eye.
    pub fn hides(&self, bent: DVec3, way_to_eye: DVec3, reach: f64) -> bool {
        reach < self.radius
            && self
                .crossings(bent, way_to_eye, -reach)
                .is_ok_and(|[enter, leave]| (0.0..1.0).contains(&enter.midpoint(leave)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At 60°N, on a plane of one km to a degree.
    const GLOBE: Globe = Globe {
        origin: DVec2::new(10.0, 60.0),
        latitude: TAU / 6.0,
        radians_per_km: DVec2::splat(TAU / 360.0),
        radius: 1000.0,
        middle: 10.0,
    };

    #[test]
    fn places_lie_where_geometry_puts_them() {
        let cos_30 = 0.75f64.sqrt();
        for (point, bent) in [
            ([10.0, 60.0, 5.0], [0.0, 0.0, 5.0]),
            ([10.0, 90.0, 0.0], [0.0, 500.0, 1000.0 * (cos_30 - 1.0)]),
            ([100.0, 0.0, 100.0], [1100.0, 0.0, -1000.0]),
            ([-169.999_999_999, 60.0, 0.0], [0.0, 1000.0 * cos_30, -500.0]),
        ] {
            assert!(GLOBE.bent(point.into()).distance(bent.into()) < 1e-6, "{point:?}");
            assert!(GLOBE.bent(GLOBE.unbent(bent.into())).distance(bent.into()) < 1e-6);
        }
    }

    #[test]
    fn a_bent_box_holds_all_its_points() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut shares = || DVec3::from([(); 3].map(|()| random.f64()));
        for _ in 0..2000 {
            let low = shares() * DVec3::new(360.0, 120.0, 200.0) - DVec3::new(180.0, 90.0, 0.0);
            let size = shares().powf(3.0) * DVec3::new(360.0, 60.0, 200.0);
            let ([least, most], point) =
                (GLOBE.around([low, low + size]), GLOBE.bent(low + size * shares().round()));
            assert!(point.distance(point.clamp(least, most)) < 1e-6, "{low} {size}");
        }
    }
}
