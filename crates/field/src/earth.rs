//! The figure of the Earth, and the latitudes by which projections take it for a sphere.

use serde::{Deserialize, Serialize};

/// The sizes of the sines of 2, 4, 6 and 8 times an angle, each in powers 1 to 4 of the third flattening.
pub(crate) type Series = [[f64; 4]; 4];

const TO_AUTHALIC: Series = [
    [-4.0 / 3.0, -4.0 / 45.0, 88.0 / 315.0, 538.0 / 4725.0],
    [0.0, 34.0 / 45.0, 8.0 / 105.0, -2482.0 / 14175.0],
    [0.0, 0.0, -1532.0 / 2835.0, -898.0 / 14175.0],
    [0.0, 0.0, 0.0, 6007.0 / 14175.0],
];
const FROM_AUTHALIC: Series = [
    [4.0 / 3.0, 4.0 / 45.0, -16.0 / 35.0, -2582.0 / 14175.0],
    [0.0, 46.0 / 45.0, 152.0 / 945.0, -11966.0 / 14175.0],
    [0.0, 0.0, 3044.0 / 2835.0, 3802.0 / 14175.0],
    [0.0, 0.0, 0.0, 6059.0 / 4725.0],
];

/// The figure of the Earth that a file's coordinates refer to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Earth {
    /// The equatorial radius.
    pub radius_m: f64,
    /// Zero for a sphere.
    pub flattening: f64,
}

impl Earth {
    pub const fn sphere(radius_m: f64) -> Self {
        Self { radius_m, flattening: 0.0 }
    }

    /// Any planet passes, and the shrunken Earths of model tests.
    pub(crate) fn is_sound(self) -> bool {
        (1e3..=1e9).contains(&self.radius_m) && (0.0..=0.1).contains(&self.flattening)
    }

    pub(crate) fn eccentricity(self) -> f64 {
        (self.flattening * (2.0 - self.flattening)).sqrt()
    }

    /// The radius of the parallel at `lat` degrees.
    pub fn parallel_radius_m(self, lat: f64) -> f64 {
        let (sin, cos) = lat.to_radians().sin_cos();
        self.radius_m * cos / (1.0 - (self.eccentricity() * sin).powi(2)).sqrt()
    }

    pub(crate) fn isometric_latitude(self, lat: f64) -> f64 {
        let (lat, e) = (lat.to_radians(), self.eccentricity());
        lat.tan().asinh() - e * (e * lat.sin()).atanh()
    }

    pub(crate) fn latitude_from_isometric(self, psi: f64) -> f64 {
        let e = self.eccentricity();
        // Each round gains a factor e², so six reach a micrometre.
        let rounds = if e == 0.0 { 0 } else { 6 };
        (0..rounds)
            .fold(psi.sinh().atan(), |lat, _| (psi + e * (e * lat.sin()).atanh()).sinh().atan())
            .to_degrees()
    }

    /// The radius of the sphere of the same area.
    pub(crate) fn authalic_radius_m(self) -> f64 {
        let e = self.eccentricity();
        let share = if e == 0.0 { 1.0 } else { (1.0 + (1.0 - e * e) * e.atanh() / e) / 2.0 };
        self.radius_m * share.sqrt()
    }

    /// The latitude on that sphere with as much area north of it. The closed form loses its digits
    /// at the poles, and a series does not.
    pub(crate) fn authalic_latitude(self, lat: f64) -> f64 {
        self.shifted(lat, &TO_AUTHALIC)
    }

    pub(crate) fn latitude_from_authalic(self, lat: f64) -> f64 {
        self.shifted(lat, &FROM_AUTHALIC)
    }

    fn shifted(self, lat: f64, series: &Series) -> f64 {
        let shift: f64 = self.terms(series).map(|(k, size)| size * (k * lat.to_radians()).sin()).sum();
        lat + shift.to_degrees()
    }

    pub(crate) fn third_flattening(self) -> f64 {
        self.flattening / (2.0 - self.flattening)
    }

    /// Each multiple of the angle, with the size of its sine.
    pub(crate) fn terms(self, series: &Series) -> impl Iterator<Item = (f64, f64)> {
        let n = self.third_flattening();
        let sizes = series.map(|row| row.iter().rfold(0.0, |sum, factor| (sum + factor) * n));
        [2.0, 4.0, 6.0, 8.0].into_iter().zip(sizes)
    }
}
