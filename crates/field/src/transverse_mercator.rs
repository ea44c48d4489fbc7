//! Transverse Mercator by Krüger's series: that of the conformal sphere, bent until the central meridian
//! is true to scale. Longitudes count from that meridian.

use crate::{Earth, earth::Series};

const FROM_SPHERE: Series = [
    [1.0 / 2.0, -2.0 / 3.0, 5.0 / 16.0, 41.0 / 180.0],
    [0.0, 13.0 / 48.0, -3.0 / 5.0, 557.0 / 1440.0],
    [0.0, 0.0, 61.0 / 240.0, -103.0 / 140.0],
    [0.0, 0.0, 0.0, 49561.0 / 161_280.0],
];
const TO_SPHERE: Series = [
    [-1.0 / 2.0, 2.0 / 3.0, -37.0 / 96.0, 1.0 / 360.0],
    [0.0, -1.0 / 48.0, -1.0 / 15.0, 437.0 / 1440.0],
    [0.0, 0.0, -17.0 / 480.0, 37.0 / 840.0],
    [0.0, 0.0, 0.0, -4397.0 / 161_280.0],
];
/// In Earth radii from the central meridian. Further out the series run wild.
const REACH: f64 = 2.0;

pub(crate) fn forward(earth: Earth, origin_lat: f64, lon: f64, lat: f64) -> [f64; 2] {
    let [x, y] = in_radii(earth, lon, lat);
    [x, y - in_radii(earth, 0.0, origin_lat)[1]].map(|radii| radii * meridian_radius_m(earth))
}

pub(crate) fn inverse(earth: Earth, origin_lat: f64, x: f64, y: f64) -> [f64; 2] {
    let [x, y] = [x, y].map(|m| m / meridian_radius_m(earth));
    let [x, y] = bent(earth, &TO_SPHERE, [x, y + in_radii(earth, 0.0, origin_lat)[1]]);
    let psi = (y.sin() / x.sinh().hypot(y.cos())).asinh();
    [x.sinh().atan2(y.cos()).to_degrees(), earth.latitude_from_isometric(psi)]
}

/// From the equator.
fn in_radii(earth: Earth, lon: f64, lat: f64) -> [f64; 2] {
    let (tan_lat, (sin, cos)) = (earth.isometric_latitude(lat).sinh(), lon.to_radians().sin_cos());
    bent(earth, &FROM_SPHERE, [(sin / tan_lat.hypot(cos)).asinh(), tan_lat.atan2(cos)])
}

/// The series at the complex angle y + ix.
fn bent(earth: Earth, series: &Series, [x, y]: [f64; 2]) -> [f64; 2] {
    let near = x.clamp(-REACH, REACH);
    earth.terms(series).fold([x, y], |[east, north], (k, size)| {
        let (sin, cos) = (k * y).sin_cos();
        [east + size * cos * (k * near).sinh(), north + size * sin * (k * near).cosh()]
    })
}

/// Of a circle as long as a meridian.
fn meridian_radius_m(earth: Earth) -> f64 {
    let n = earth.third_flattening();
    earth.radius_m / (1.0 + n) * (1.0 + n * n / 4.0 + n.powi(4) / 64.0)
}
