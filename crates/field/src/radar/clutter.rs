//! Tells ground clutter, insects and birds from weather.
//!
//! They depolarise the beam: Kilambi et al. 2018, "A simple and effective method for separating
//! meteorological from nonmeteorological targets using dual-polarization data". A gate is suspect if most
//! of those around it do, so a thin melting layer and single noisy gates are not. Hail and a tornado's
//! debris depolarise too. They are spared twice: an echo that is strong and smooth is no suspect, since
//! clutter is spiky, and no suspect is taken out in, under or beside a storm.

use std::{
    f32::consts::LN_10,
    sync::atomic::{AtomicU8, Ordering::Relaxed},
};

use super::{Ppi, ppi::Window};
use crate::{Plane, Sweep, beam};

/// A depolarisation ratio of −10 dB. The paper's −12 dB would take wet snow too.
const DEPOLARISING: f32 = 0.1;
/// No swarm is as strong.
const STRONG_DBZ: f32 = 35.0;
/// Between neighbours on a ray.
const SPIKE_DB: f32 = 6.0;
/// Above the antenna. What depolarises higher up is the faint edge of a cloud.
const HIGHEST_M: f64 = 4500.0;
const CELL_M: f64 = 1000.0;
/// From the radar to the edge of the map of storms, where every beam is too high for suspects.
const MOST_CELLS: usize = 512;
/// How far a storm's shelter reaches, in cells.
const SHELTER: usize = 4;

/// The places that have a storm over or near them. All sweeps of a volume add to it.
pub struct Storms {
    half: usize,
    cells: Vec<AtomicU8>,
}

const CORE: u8 = 1;
const SHELTERED: u8 = 2;

impl Storms {
    pub fn new(reach_m: f64) -> Self {
        let half = ((reach_m / CELL_M) as usize).min(MOST_CELLS) + 2 * SHELTER;
        Self { half, cells: (0..4 * half * half).map(|_| AtomicU8::new(0)).collect() }
    }

    /// The cell of a place, if its shelter lies on the map.
    fn cell(&self, (sin, cos): (f64, f64), distance_m: f64) -> Option<usize> {
        let [x, y] = [sin, cos].map(|part| (part * distance_m / CELL_M + self.half as f64) as usize);
        let inside = SHELTER..2 * self.half - SHELTER;
        (inside.contains(&x) && inside.contains(&y)).then(|| y * 2 * self.half + x)
    }

    fn add(&self, direction: (f64, f64), distance_m: f64) {
        let is_new = |&cell: &usize| self.cells[cell].load(Relaxed) & CORE == 0;
        let Some(cell) = self.cell(direction, distance_m).filter(is_new) else { return };
        self.cells[cell].fetch_or(CORE, Relaxed);
        let (width, corner) = (2 * self.half, cell - SHELTER * (2 * self.half + 1));
        for (x, y) in (0..=2 * SHELTER).flat_map(|y| (0..=2 * SHELTER).map(move |x| (x, y))) {
            let cell = &self.cells[corner + y * width + x];
            if x.abs_diff(SHELTER).pow(2) + y.abs_diff(SHELTER).pow(2) <= SHELTER * (SHELTER + 1)
                && cell.load(Relaxed) & SHELTERED == 0
            {
                cell.fetch_or(SHELTERED, Relaxed);
            }
        }
    }

    fn shelters(&self, direction: (f64, f64), distance_m: f64) -> bool {
        self.cell(direction, distance_m).is_some_and(|cell| self.cells[cell].load(Relaxed) & SHELTERED != 0)
    }
}

/// The ground distance and the height above the antenna of each gate.
fn places(sweep: &Sweep, gates: usize) -> Vec<[f64; 2]> {
    (0..gates).map(|gate| beam::distance_and_height(sweep.range_m(gate), sweep.elevation_deg)).collect()
}

/// 1 for each value of `reflectivity` that does not look like weather, and else 0. Its storms are added to
/// `storms`. The other moments are of the same elevation.
pub fn suspects(reflectivity: Ppi, correlation: Ppi, zdr: Option<Ppi>, storms: &Storms) -> Vec<u8> {
    let (sweep, gates) = (reflectivity.sweep, reflectivity.extent());
    // Four counts in the bytes of one number, so that one sum adds up all.
    let mut counts = vec![0_u32; reflectivity.ray_count() * gates];
    for (ray, counts) in counts.chunks_exact_mut(gates.max(1)).enumerate() {
        let (dbz, rho) = (&reflectivity.ray(ray)[..gates], correlation.along(sweep, ray));
        let mut zdr = zdr.map(|zdr| zdr.along(sweep, ray).into_owned()).unwrap_or_default();
        zdr.resize(gates, 0.0);
        let next = dbz[1..].iter().chain(&dbz[gates - 1..]);
        for ((count, dbz), next) in counts.iter_mut().zip(dbz).zip(next) {
            let is_smooth = (dbz - next).abs() <= SPIKE_DB;
            *count = u32::from(*dbz >= STRONG_DBZ) | u32::from(is_smooth) << 8;
        }
        for ((count, &rho), zdr) in counts.iter_mut().zip(&*rho).zip(zdr) {
            *count |= u32::from(rho.is_finite()) << 16 | u32::from(depolarises(rho, zdr)) << 24;
        }
    }
    let (window, places) = (Window::new(sweep), places(sweep, gates));
    let mut suspects = vec![0; reflectivity.values.len()];
    for (ray, row) in suspects.chunks_exact_mut(reflectivity.width).take(reflectivity.ray_count()).enumerate()
    {
        let direction = sweep.azimuth_deg(ray).to_radians().sin_cos();
        let around = window.sums(&counts, gates, ray).into_iter().zip(reflectivity.ray(ray)).zip(&places);
        for (suspect, ((sums, &dbz), &[distance_m, height_m])) in row.iter_mut().zip(around) {
            let [strong, smooth, measured, depolarising] = sums.to_le_bytes();
            let is_hail = (dbz >= STRONG_DBZ) & (smooth > window.size() / 5 * 3);
            let is_suspect =
                dbz.is_finite() & (depolarising > measured / 2) & (height_m < HIGHEST_M) & !is_hail;
            *suspect = is_suspect.into();
            if strong > window.size() / 2 && dbz >= STRONG_DBZ && !is_suspect {
                storms.add(direction, distance_m);
            }
        }
    }
    suspects
}

/// Sets those of a sweep's [`suspects`] to 0 that one of `storms` shelters. The rest are clutter.
pub fn spare(sweep: &Sweep, suspects: &mut [u8], width: usize, storms: &[&Storms]) {
    let places = places(sweep, sweep.gates);
    let reach = places.iter().rposition(|[_, height_m]| *height_m < HIGHEST_M).map_or(0, |last| last + 1);
    for (ray, suspects) in suspects.chunks_exact_mut(width).take(sweep.azimuths.len()).enumerate() {
        let direction = sweep.azimuth_deg(ray).to_radians().sin_cos();
        for (suspect, &[distance_m, _]) in suspects.iter_mut().zip(&places[..reach]) {
            if *suspect != 0 && storms.iter().any(|storms| storms.shelters(direction, distance_m)) {
                *suspect = 0;
            }
        }
    }
}

/// Turns the `clutter` of a reflectivity into no echo.
pub fn clear(values: &mut [f32], clutter: &[u8]) {
    for (value, &is_clutter) in values.iter_mut().zip(clutter) {
        *value = if is_clutter != 0 { Plane::NO_ECHO } else { *value };
    }
}

/// The ratio is (c − ρ) / (c + ρ), where c is the cosh of half the logarithm of ZDR.
#[inline(always)]
fn depolarises(correlation: f32, zdr_db: f32) -> bool {
    let square = if zdr_db.is_nan() { 0.0 } else { (zdr_db * (LN_10 / 20.0)).powi(2) };
    // The series, since a call is not vectorised.
    let cosh = 1.0 + square / 2.0 + square * square / 24.0;
    cosh - correlation > DEPOLARISING * (cosh + correlation)
}
