//! The scene's `path`: waypoints joined by great circles.

use glam::{DVec2, DVec3};
use skybrick_field::wrap_degrees;

const EARTH_RADIUS_KM: f64 = 6371.0;
/// About this many straight pieces stand for a path.
const PIECES: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub lon_lat: [f64; 2],
    /// From the first waypoint.
    pub distance_km: f64,
    pub is_waypoint: bool,
}

fn unit_vector(lon_lat: [f64; 2]) -> DVec3 {
    let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = lon_lat.map(|degrees| degrees.to_radians().sin_cos());
    DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)
}

pub fn distance_km(from: [f64; 2], to: [f64; 2]) -> f64 {
    let (a, b) = (unit_vector(from), unit_vector(to));
    a.cross(b).length().atan2(a.dot(b)) * EARTH_RADIUS_KM
}

/// The place `km` from `from` on the great circle to `to`.
pub fn towards(from: [f64; 2], to: [f64; 2], km: f64) -> [f64; 2] {
    let (a, b) = (unit_vector(from), unit_vector(to));
    // Every great circle joins two antipodes, so any will do.
    let ahead = a.cross(b).cross(a).try_normalize().unwrap_or_else(|| a.any_orthonormal_vector());
    let (sin, cos) = (km / EARTH_RADIUS_KM).sin_cos();
    let point = a * cos + ahead * sin;
    [point.y.atan2(point.x), point.z.atan2(point.x.hypot(point.y))].map(f64::to_degrees)
}

/// The place that lies so many km east and north of another, for short ways.
pub fn offset([lon, lat]: [f64; 2], km: DVec2) -> [f64; 2] {
    let to_lat = (lat + (km.y / EARTH_RADIUS_KM).to_degrees()).clamp(-90.0, 90.0);
    [wrap_degrees(lon + (km.x / parallel_radius_km(lat.midpoint(to_lat))).to_degrees()), to_lat]
}

/// The inverse of [`offset`].
pub fn km_between(from: [f64; 2], to: [f64; 2]) -> DVec2 {
    let radii = DVec2::new(parallel_radius_km(from[1].midpoint(to[1])), EARTH_RADIUS_KM);
    DVec2::new(wrap_degrees(to[0] - from[0]), to[1] - from[1]).map(f64::to_radians) * radii
}

fn parallel_radius_km(lat: f64) -> f64 {
    (EARTH_RADIUS_KM * lat.to_radians().cos()).max(1.0)
}

pub fn length_km(waypoints: &[[f64; 2]]) -> f64 {
    waypoints.windows(2).map(|leg| distance_km(leg[0], leg[1])).sum()
}

/// The place `km` after the first waypoint, or the last waypoint.
pub fn along(waypoints: &[[f64; 2]], mut km: f64) -> [f64; 2] {
    for leg in waypoints.windows(2) {
        match distance_km(leg[0], leg[1]) {
            length if km < length => return towards(leg[0], leg[1], km),
            length => km -= length,
        }
    }
    waypoints.last().copied().unwrap_or_default()
}

/// Of the path's point that is nearest to a place: its km from the first waypoint, and its heading as a vector
/// to the east and north of that place.
pub fn nearest(waypoints: &[[f64; 2]], lon_lat: [f64; 2]) -> (f64, DVec2) {
    let (place, mut behind, mut best) = (unit_vector(lon_lat), 0.0, (f64::MIN, 0.0, DVec3::NAN));
    for [a, b] in waypoints.windows(2).map(|leg| [leg[0], leg[1]].map(unit_vector)) {
        let Some(ahead) = a.cross(b).cross(a).try_normalize() else { continue };
        let length = b.dot(ahead).atan2(b.dot(a));
        let (sin, cos) = (length / 2.0).sin_cos();
        let from_middle = place.dot(ahead * cos - a * sin).atan2(place.dot(a * cos + ahead * sin));
        let angle = (length / 2.0 + from_middle).clamp(0.0, length);
        let (sin, cos) = angle.sin_cos();
        let nearness = place.dot(a * cos + ahead * sin);
        if nearness > best.0 {
            best = (nearness, behind + angle, ahead * cos - a * sin);
        }
        behind += length;
    }
    let east = unit_vector([lon_lat[0] + 90.0, 0.0]);
    (best.1 * EARTH_RADIUS_KM, DVec2::new(best.2.dot(east), best.2.dot(place.cross(east))).normalize())
}

/// Every waypoint, with points between them at most `1 / pieces` of the whole length apart.
pub fn divided(waypoints: &[[f64; 2]], pieces: f64) -> Vec<Point> {
    let legs = waypoints.windows(2).map(|leg| (leg[0], leg[1], distance_km(leg[0], leg[1])));
    let step = (length_km(waypoints) / pieces).max(1e-6);
    let waypoint = |lon_lat, distance_km| Point { lon_lat, distance_km, is_waypoint: true };
    let mut points: Vec<Point> = waypoints.iter().take(1).map(|&first| waypoint(first, 0.0)).collect();
    let mut behind = 0.0;
    for (from, to, length) in legs {
        let count = (length / step).ceil();
        points.extend((1..count as usize).map(|n| length * n as f64 / count).map(|km| Point {
            lon_lat: towards(from, to, km),
            distance_km: behind + km,
            is_waypoint: false,
        }));
        behind += length;
        points.push(waypoint(to, behind));
    }
    points
}

/// Dense enough for straight lines between them to look curved.
pub fn points(waypoints: &[[f64; 2]]) -> Vec<Point> {
    divided(waypoints, PIECES)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures are from pyproj's `Geod` on a sphere of 6371 km.
    #[test]
    fn a_path_follows_great_circles_across_the_date_line() {
        let waypoints = [[139.78, 35.55], [-122.38, 37.62], [-122.38, 37.62], [-73.78, 40.64]];
        let points = points(&waypoints);
        assert_eq!(points.iter().filter(|point| point.is_waypoint).count(), 4);
        assert!((points[points.len() - 1].distance_km - 12_437.658).abs() < 1e-3);
        let [lon, lat] = along(&waypoints, 4000.0);
        assert!((lon + 174.11509).abs() < 1e-5 && (lat - 48.41598).abs() < 1e-5);
        assert!(points.iter().all(|it| distance_km(it.lon_lat, along(&waypoints, it.distance_km)) < 1e-6));
        assert!(
            divided(&[[0.0, 0.0], [180.0, 0.0]], 8.0).iter().flat_map(|it| it.lon_lat).all(f64::is_finite)
        );
    }
}
