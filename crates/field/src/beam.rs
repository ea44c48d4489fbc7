//! The path of a radar beam in the standard atmosphere: straight, over an Earth 4/3 as large
//! (Doviak and Zrnić 1993, "Doppler Radar and Weather Observations", section 2.2).
//!
//! Heights are above the antenna. Lengths are in metres, and angles in degrees.

/// The sphere on which ground distances are measured.
pub const EARTH_RADIUS_M: f64 = 6_371_000.0;
pub const EFFECTIVE_RADIUS_M: f64 = EARTH_RADIUS_M * 4.0 / 3.0;

/// The slant range and elevation of the beam through a point.
pub fn range_and_elevation(distance_m: f64, height_m: f64) -> [f64; 2] {
    let (sin, cos) = (distance_m / EFFECTIVE_RADIUS_M).sin_cos();
    let radius = EFFECTIVE_RADIUS_M + height_m;
    let (out, up) = (radius * sin, radius * cos - EFFECTIVE_RADIUS_M);
    [out.hypot(up), up.atan2(out).to_degrees()]
}

/// The ground distance and height of a point of a beam.
pub fn distance_and_height(range_m: f64, elevation_deg: f64) -> [f64; 2] {
    let (sin, cos) = elevation_deg.to_radians().sin_cos();
    let (out, up) = (range_m * cos, EFFECTIVE_RADIUS_M + range_m * sin);
    [EFFECTIVE_RADIUS_M * out.atan2(up), out.hypot(up) - EFFECTIVE_RADIUS_M]
}

/// The height of a beam over a ground distance, by the law of sines.
pub fn height_at(distance_m: f64, elevation_deg: f64) -> f64 {
    let elevation = elevation_deg.to_radians();
    EFFECTIVE_RADIUS_M * (elevation.cos() / (elevation + distance_m / EFFECTIVE_RADIUS_M).cos() - 1.0)
}

/// The ground distance at which a beam rises to a height.
pub fn distance_at(height_m: f64, elevation_deg: f64) -> f64 {
    let (radius, elevation) = (EFFECTIVE_RADIUS_M, elevation_deg.to_radians());
    radius * ((radius * elevation.cos() / (radius + height_m)).acos() - elevation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heights_and_distances_follow_the_beam() {
        for (range_m, elevation_deg) in [(30e3, 20.0), (150e3, 6.3)] {
            let [distance_m, height_m] = distance_and_height(range_m, elevation_deg);
            assert!((distance_at(height_m, elevation_deg) - distance_m).abs() < 0.01);
            assert!((height_at(distance_m, elevation_deg) - height_m).abs() < 0.01);
        }
    }
}
