//! Lambert's azimuthal projection and Albers' cone, both drawn from the sphere of the Earth's area.
//! Longitudes count from the central meridian.

use crate::{Earth, projection::swap_poles, wrap_degrees};

pub(crate) struct Azimuthal {
    earth: Earth,
    diameter_m: f64,
    /// Authalic.
    origin_lat: f64,
    /// Widens x and narrows y, so that shapes are true at the origin.
    stretch: f64,
}

impl Azimuthal {
    pub(crate) fn new(earth: Earth, lat: f64) -> Self {
        let (radius_m, origin_lat) = (earth.authalic_radius_m(), earth.authalic_latitude(lat));
        let stretch = earth.parallel_radius_m(lat) / (radius_m * origin_lat.to_radians().cos());
        Self {
            earth,
            diameter_m: 2.0 * radius_m,
            origin_lat,
            stretch: if lat.abs() < 89.999 { stretch } else { 1.0 },
        }
    }

    pub(crate) fn forward(&self, lon: f64, lat: f64) -> [f64; 2] {
        let [turn, rise] = swap_poles(self.origin_lat, lon, self.earth.authalic_latitude(lat));
        let (chord, (sin, cos)) =
            (self.diameter_m * (45.0 - rise / 2.0).to_radians().sin(), turn.to_radians().sin_cos());
        [-chord * sin * self.stretch, chord * cos / self.stretch]
    }

    /// All beyond the Earth's disc is the antipode.
    pub(crate) fn inverse(&self, x: f64, y: f64) -> [f64; 2] {
        let (x, y) = (x / self.stretch, y * self.stretch);
        let rise = 90.0 - 2.0 * (x.hypot(y) / self.diameter_m).min(1.0).asin().to_degrees();
        let [lon, lat] = swap_poles(self.origin_lat, (-x).atan2(y).to_degrees(), rise);
        [lon, self.earth.latitude_from_authalic(lat)]
    }
}

/// Radii take the sign of `n`, which is negative in the south.
pub(crate) struct Albers {
    earth: Earth,
    n: f64,
    /// The square of the equator's radius, and how it falls with the sine of the authalic latitude.
    squared_radius: [f64; 2],
    origin_radius: f64,
}

impl Albers {
    pub(crate) fn new(earth: Earth, origin_lat: f64, parallels: [f64; 2]) -> Self {
        let squares = parallels.map(|lat| earth.parallel_radius_m(lat).powi(2));
        let sines = parallels.map(|lat| earth.authalic_latitude(lat).to_radians().sin());
        let zone = 2.0 * earth.authalic_radius_m().powi(2);
        let n = if (parallels[0] - parallels[1]).abs() < 1e-7 {
            parallels[0].to_radians().sin()
        } else {
            (squares[0] - squares[1]) / (zone * (sines[1] - sines[0]))
        };
        let squared_radius = [squares[0] / (n * n) + zone * sines[0] / n, zone / n];
        let cone = Self { earth, n, squared_radius, origin_radius: 0.0 };
        Self { origin_radius: cone.radius_at(origin_lat), ..cone }
    }

    fn radius_at(&self, lat: f64) -> f64 {
        let [equator, fall] = self.squared_radius;
        (equator - fall * self.earth.authalic_latitude(lat).to_radians().sin())
            .max(0.0)
            .sqrt()
            .copysign(self.n)
    }

    pub(crate) fn forward(&self, lon: f64, lat: f64) -> [f64; 2] {
        let (radius, (sin, cos)) = (self.radius_at(lat), (self.n * wrap_degrees(lon).to_radians()).sin_cos());
        [radius * sin, self.origin_radius - radius * cos]
    }

    /// All beyond the arc of a pole is that pole.
    pub(crate) fn inverse(&self, x: f64, y: f64) -> [f64; 2] {
        let (x, y) = (x * self.n.signum(), (self.origin_radius - y) * self.n.signum());
        let [equator, fall] = self.squared_radius;
        let lat = ((equator - x * x - y * y) / fall).clamp(-1.0, 1.0).asin().to_degrees();
        [(x.atan2(y) / self.n).to_degrees(), self.earth.latitude_from_authalic(lat)]
    }
}
