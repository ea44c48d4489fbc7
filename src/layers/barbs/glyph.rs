//! The WMO wind barb: half a feather is 5 kt, a feather 10 kt and a pennant 50 kt.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::scene::KNOT;

/// From a feather's root to its tip, for a staff of length 1.
const FEATHER: DVec2 = DVec2::new(0.38, 0.14);
const SPACING: f64 = 0.14;
const PENNANT_BASE: f64 = 0.22;
/// Lines are all that is drawn, so this many fill a pennant.
const PENNANT_LINES: u32 = 5;
const CALM_RADIUS: f64 = 0.12;
/// Four times the strongest wind ever measured.
const MOST_KNOTS: f64 = 1000.0;

/// Segments for a staff from the station at (0, 0) to (0, 1), which is where the wind comes from.
/// Feathers are on the side of lower pressure.
pub fn shape(knots: f64, is_south: bool) -> Vec<[DVec2; 2]> {
    let fives = (knots.min(MOST_KNOTS) / 5.0).round() as u32;
    if fives == 0 {
        let on_circle = |n: u32| DVec2::from_angle(TAU * f64::from(n) / 10.0) * CALM_RADIUS;
        return (0..10).map(|n| [on_circle(n), on_circle(n + 1)]).collect();
    }
    let feather = FEATHER * DVec2::new(if is_south { -1.0 } else { 1.0 }, 1.0);
    let (pennants, feathers) = (fives / 10, fives % 10 / 2);
    let mut segments = vec![[DVec2::ZERO, DVec2::Y]];
    let mut root = DVec2::Y;
    for _ in 0..pennants {
        let on_base = |n| root - DVec2::Y * PENNANT_BASE * f64::from(n) / f64::from(PENNANT_LINES - 1);
        segments.extend((0..PENNANT_LINES).map(|n| [on_base(n), root + feather.with_y(0.0)]));
        root.y -= PENNANT_BASE;
    }
    // A lone half feather at the very end would look like a whole one.
    if pennants > 0 || feathers == 0 {
        root.y -= SPACING;
    }
    for length in (0..feathers).map(|_| 1.0).chain((fives % 2 == 1).then_some(0.5)) {
        segments.push([root, root + feather * length]);
        root.y -= SPACING;
    }
    segments
}

/// For `wind` in m/s, which blows along `heading` on a plane seen from above.
pub fn turned(wind: DVec2, heading: DVec2, lat: f64) -> Vec<[DVec2; 2]> {
    let turn = heading.perp().normalize_or(DVec2::X);
    let mut segments = shape(wind.length() / KNOT, lat < 0.0);
    segments.iter_mut().flatten().for_each(|end| *end = turn.rotate(*end));
    segments
}

/// For the eastward and northward wind in m/s, with x east and y north.
pub fn glyph(wind: [f64; 2], lat: f64) -> Vec<[DVec2; 2]> {
    turned(wind.into(), wind.into(), lat)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a forecaster would read off a shape.
    fn knots_read(segments: &[[DVec2; 2]]) -> f64 {
        let worth = |[root, tip]: &[DVec2; 2]| match tip.y - root.y {
            rise if (rise - FEATHER.y).abs() < 1e-9 => 10.0,
            rise if (rise - FEATHER.y / 2.0).abs() < 1e-9 => 5.0,
            _ => 50.0 / f64::from(PENNANT_LINES),
        };
        segments[1..].iter().map(worth).sum()
    }

    #[test]
    fn a_barb_reads_as_its_speed_to_the_nearest_five_knots() {
        for (knots, read) in [(2.6, 5.0), (12.4, 10.0), (47.6, 50.0), (65.0, 65.0), (143.0, 145.0)] {
            assert_eq!(knots_read(&shape(knots, false)), read);
        }
        assert!(shape(2.4, false).iter().flatten().all(|end| (end.length() - CALM_RADIUS).abs() < 1e-9));
    }

    #[test]
    fn a_westerly_points_west_with_its_feathers_toward_the_pole() {
        for lat in [45.0, -45.0] {
            // 10.29 m/s is 20 kt.
            let barb = glyph([10.29, 0.0], lat);
            assert!(barb[0][1].abs_diff_eq(DVec2::NEG_X, 1e-9));
            assert_eq!(barb.len(), 3);
            assert!(barb[1..].iter().all(|[_, tip]| tip.y * lat > 0.0));
        }
    }
}
