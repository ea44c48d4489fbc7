//! Hail from reflectivity above the melting level, after Witt et al. 1998, "An enhanced hail detection
//! algorithm for the WSR-88D".

use super::Echo;

/// From all rain to all hail.
const RAIN_TO_HAIL_DBZ: [f64; 2] = [40.0, 50.0];
/// In J/m/s. It holds for melting levels below 2.45 km, where the fitted line would pass zero.
const LEAST_WARNING_THRESHOLD: f64 = 20.0;

/// In J/m/s, of echoes from the lowest up. The heights of 0 °C and −20 °C are above sea level.
pub fn severe_hail_index(echoes: &[Echo], [melting_m, minus_20_m]: [f64; 2]) -> f64 {
    let of_echo = |(at, echo): (usize, &Echo)| {
        let dbz = echo.dbz.filter(|&dbz| dbz > RAIN_TO_HAIL_DBZ[0])?;
        let energy_flux = 5e-6 * 10_f64.powf(0.084 * dbz) * ramp(dbz, RAIN_TO_HAIL_DBZ);
        Some(0.1 * ramp(echo.height_m, [melting_m, minus_20_m]) * energy_flux * depth_m(echoes, at))
    };
    echoes.iter().enumerate().filter_map(of_echo).fold(0.0, |sum, part| sum + part)
}

/// The maximum expected size of hail.
pub fn mesh_mm(severe_hail_index: f64) -> f64 {
    2.54 * severe_hail_index.sqrt()
}

/// The probability of hail of 19 mm or more, in %.
pub fn posh(severe_hail_index: f64, melting_above_radar_m: f64) -> f64 {
    let threshold = (57.5 * melting_above_radar_m / 1000.0 - 121.0).max(LEAST_WARNING_THRESHOLD);
    (29.0 * (severe_hail_index / threshold).ln() + 50.0).clamp(0.0, 100.0)
}

/// From 0 at `low` to 1 at `high`. It is a step if they are not in order.
fn ramp(value: f64, [low, high]: [f64; 2]) -> f64 {
    if value <= low { 0.0 } else { ((value - low) / (high - low).max(0.0)).min(1.0) }
}

/// The depth that an echo stands for: the mean distance to its neighbours, or its beam if it has none.
fn depth_m(echoes: &[Echo], at: usize) -> f64 {
    let (below, above) = (at.saturating_sub(1), (at + 1).min(echoes.len() - 1));
    if below == above {
        return 2.0 * echoes[at].half_beam_m;
    }
    (echoes[above].height_m - echoes[below].height_m) / (above - below) as f64
}
