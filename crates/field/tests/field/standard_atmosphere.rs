//! Against the tables of the U.S. Standard Atmosphere 1976, which is ICAO's up to 32 km.

use skybrick_field::standard_atmosphere::{height_m, pressure_pa};

/// Geopotential metres and pascals.
const TABLE: [(f64, f64); 8] = [
    (-1000.0, 113_929.0),
    (0.0, 101_325.0),
    (1000.0, 89_874.6),
    (5000.0, 54_019.9),
    (11_000.0, 22_632.1),
    (15_000.0, 12_044.6),
    (20_000.0, 5474.89),
    (32_000.0, 868.019),
];

#[test]
fn both_directions_agree_with_the_table() {
    for (m, pa) in TABLE {
        assert!((pressure_pa(m) / pa - 1.0).abs() < 1e-5, "{m} m: {} Pa", pressure_pa(m));
        assert!((height_m(pa) - m).abs() < 0.1, "{pa} Pa: {} m", height_m(pa));
    }
}

#[test]
fn they_are_inverses_far_above_it_too() {
    for m in (-2..80).map(|km| f64::from(km) * 1000.0) {
        assert!((height_m(pressure_pa(m)) - m).abs() < 1e-6, "{m}");
    }
}
