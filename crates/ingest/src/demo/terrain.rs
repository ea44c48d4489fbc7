//! North America's mountains, roughly.

use super::shapes::{bell, texture};

/// Ridges from one place to another, with their height in km and half-width in degrees.
const RIDGES: [([f32; 2], [f32; 2], f32, f32); 9] = [
    ([-124.0, 57.0], [-113.5, 48.0], 1.7, 2.2),
    ([-113.0, 47.0], [-106.5, 40.0], 1.6, 2.2),
    ([-106.3, 40.0], [-106.0, 35.5], 1.8, 1.5),
    ([-115.0, 41.0], [-109.0, 37.0], 1.3, 4.5),
    ([-130.0, 56.0], [-122.5, 50.5], 1.4, 1.2),
    ([-121.3, 48.5], [-122.0, 41.5], 1.3, 0.9),
    ([-120.7, 40.0], [-118.2, 36.3], 1.9, 0.8),
    ([-108.0, 31.0], [-101.0, 21.0], 2.0, 2.2),
    ([-84.0, 35.0], [-71.5, 44.3], 0.8, 1.3),
];

pub fn ground_km(lon: f32, lat: f32) -> f32 {
    let ridge = |&([lon_a, lat_a], [lon_b, lat_b], km, width): &([f32; 2], [f32; 2], f32, f32)| {
        let shrink = lat.to_radians().cos();
        let ([x, y], [dx, dy]) =
            ([(lon - lon_a) * shrink, lat - lat_a], [(lon_b - lon_a) * shrink, lat_b - lat_a]);
        let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        (km * bell((x - along * dx).hypot(y - along * dy) / width)).powf(1.5)
    };
    RIDGES.iter().map(ridge).sum::<f32>().powf(1.0 / 1.5) * (1.0 + 0.18 * texture(1.7 * lon, 2.1 * lat))
}
