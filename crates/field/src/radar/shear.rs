//! Azimuthal shear as a linear least-squares derivative, after Mahalik et al. 2019, "Estimates of
//! gradients in radar moments using a linear least squares derivative technique".
//!
//! A plane is fitted to the median-filtered velocities around each gate. Only rays that have the kernel's
//! whole depth take part. The plane's slope across the beam is then that of a line through their means,
//! and each step runs along a ray, where it is vectorised.

use std::ops::Range;

use super::{
    Ppi,
    ppi::{Window, ray_beside},
};
use crate::{Plane, Sweep};

const KERNEL_WIDTH_M: f64 = 2500.0;
const KERNEL_DEPTH_M: f64 = 750.0;
const MOST_RAYS_ASIDE: usize = 25;
const MOST_GATES_ASIDE: usize = 12;
/// The share of a kernel's rays that must take part. A fit to one side of it has spikes.
const LEAST_COVER: f32 = 0.75;
/// An even wind V has a shear of V over the range, which nearer than this looks like a mesocyclone.
const NEAREST_M: f64 = 8000.0;
/// Weaker echoes have noisy velocities.
const WEAKEST_DBZ: f32 = 20.0;
/// In 1/s. Finer digits are noise, and would take most of the room.
const STEP: f32 = 1e-4;

/// In 1/s, positive where the air turns counter-clockwise, and laid out as the dealiased `velocity` is.
/// With a `reflectivity` of the same elevation, there is no echo away from precipitation.
pub fn azimuthal_shear(velocity: Ppi, reflectivity: Option<Ppi>) -> Plane {
    let (sweep, gates) = (velocity.sweep, velocity.extent());
    let unknown = |&value: &f32| if value.is_finite() { Plane::NO_ECHO } else { value };
    let mut values = Vec::from_iter(velocity.values.iter().map(unknown));
    let nearest = (0..gates).take_while(|&gate| sweep.range_m(gate) < NEAREST_M).count();
    let (means, window) = (means_along_rays(velocity, gates), Window::new(sweep));
    let echoes = reflectivity.map(|reflectivity| precipitation(reflectivity, sweep, gates));
    let mut fit = Fit::new(sweep, &means, gates);
    for (ray, row) in values.chunks_exact_mut(velocity.width).take(velocity.ray_count()).enumerate() {
        row[..nearest].fill(f32::NAN);
        let around = echoes.as_ref().map(|echoes| window.sums(echoes, gates, ray));
        let (own, least) = (&means[ray * gates..][..gates], window.size() / 4);
        let is_wanted =
            |gate: usize| own[gate].is_finite() && around.as_ref().is_none_or(|sums| sums[gate] > least);
        let Some(first) = (nearest..gates).find(|&gate| is_wanted(gate)) else { continue };
        let last = (first..gates).rfind(|&gate| is_wanted(gate)).unwrap_or(first);
        fit.gather(ray, first..last + 1);
        for gate in (first..=last).filter(|&gate| is_wanted(gate)) {
            row[gate] =
                fit.slope(gate).map_or(Plane::NO_ECHO, |shear| (shear / STEP).round_ties_even() * STEP);
        }
    }
    Plane { values, step: Some(STEP.into()) }
}

/// 1 at each of the first `gates` of `sweep` that has precipitation, ray by ray.
fn precipitation(reflectivity: Ppi, sweep: &Sweep, gates: usize) -> Vec<u8> {
    let mut echoes = vec![0; sweep.azimuths.len() * gates];
    for (ray, row) in echoes.chunks_exact_mut(gates.max(1)).enumerate() {
        row.iter_mut()
            .zip(&*reflectivity.along(sweep, ray))
            .for_each(|(echo, &dbz)| *echo = u8::from(dbz >= WEAKEST_DBZ));
    }
    echoes
}

/// For the first `gates` of each ray: the mean over the kernel's depth of the medians of 3 × 3 gates. It is
/// not finite where one is missing.
fn means_along_rays(velocity: Ppi, gates: usize) -> Vec<f32> {
    let sweep = velocity.sweep;
    let aside = ((KERNEL_DEPTH_M / sweep.gate_spacing_m / 2.0) as usize).min(MOST_GATES_ASIDE);
    // Missing gates are too high and too low in turn, as on a chessboard, so they cancel in a median.
    let chessboard = Vec::from_iter((0..gates + 3).map(|at| [f32::INFINITY, f32::NEG_INFINITY][at % 2]));
    let (mut rows, mut medians) = ([(); 3].map(|()| vec![0.0; gates + 2]), vec![f32::NAN; gates + 2 * aside]);
    let mut means = vec![0.0; velocity.ray_count() * gates];
    for (ray, means) in means.chunks_exact_mut(gates.max(1)).enumerate() {
        for (row, steps) in rows.iter_mut().zip(-1..=1_isize) {
            row.copy_from_slice(&chessboard[steps.unsigned_abs()..][..gates + 2]);
            let values =
                ray_beside(sweep, ray, steps).map_or(&[][..], |(other, _)| &velocity.ray(other)[..gates]);
            row[1..]
                .iter_mut()
                .zip(values)
                .for_each(|(cell, &value)| *cell = if value.is_nan() { *cell } else { value });
        }
        let [low, middle, high] = &mut rows;
        for ((a, b), c) in low.iter_mut().zip(middle.iter_mut()).zip(high.iter_mut()) {
            [*a, *b, *c] = sorted([*a, *b, *c]);
        }
        let (own, inner) = (&velocity.ray(ray)[..gates], &mut medians[aside..][..gates]);
        let [low, middle, high] = [&low[..gates + 2], &middle[..gates + 2], &high[..gates + 2]];
        for gate in 0..gates {
            let three = |row: &[f32]| sorted([row[gate], row[gate + 1], row[gate + 2]]);
            let median = sorted([three(low)[2], three(middle)[1], three(high)[0]])[1];
            inner[gate] = if own[gate].is_nan() { f32::NAN } else { median };
        }
        let share = 1.0 / (2 * aside + 1) as f32;
        for shift in 0..=2 * aside {
            means.iter_mut().zip(&medians[shift..]).for_each(|(mean, median)| *mean += share * median);
        }
    }
    means
}

/// With plain comparisons, so that it is vectorised.
#[inline(always)]
fn sorted([a, b, c]: [f32; 3]) -> [f32; 3] {
    let order = |a: f32, b: f32| (if a < b { a } else { b }, if a > b { a } else { b });
    let (a, b) = order(a, b);
    let (b, c) = order(b, c);
    let (a, b) = order(a, b);
    [a, b, c]
}

/// The lines through the means beside the gates of one ray.
struct Fit<'a> {
    sweep: &'a Sweep,
    means: &'a [f32],
    /// For each gate: how many rays its kernel has on either side. It never grows along a ray.
    rays_aside: Vec<u8>,
    /// For each gate, the sums of 1, x, x², v and x·v, where x is the angle in radians.
    sums: [Vec<f32>; 5],
}

impl<'a> Fit<'a> {
    fn new(sweep: &'a Sweep, means: &'a [f32], gates: usize) -> Self {
        let aside = |gate| {
            let spacing_m = sweep.range_m(gate).max(0.0) * sweep.ray_spacing_deg.to_radians();
            ((KERNEL_WIDTH_M / 2.0 / spacing_m) as usize).clamp(1, MOST_RAYS_ASIDE) as u8
        };
        Self {
            sweep,
            means,
            rays_aside: (0..gates).map(aside).collect(),
            sums: [(); 5].map(|()| vec![0.0; gates]),
        }
    }

    fn gather(&mut self, ray: usize, gates: Range<usize>) {
        self.sums.iter_mut().for_each(|sums| sums[gates.clone()].fill(0.0));
        let most = isize::from(self.rays_aside[gates.start]);
        for steps in -most..=most {
            let Some((other, angle_deg)) = ray_beside(self.sweep, ray, steps) else { continue };
            let reach = self.rays_aside.partition_point(|&aside| isize::from(aside) >= steps.abs());
            let (within, x) = (gates.start..gates.end.min(reach), angle_deg.to_radians() as f32);
            let means = &self.means[other * self.rays_aside.len()..][within.clone()];
            for (sums, [of_one, of_mean]) in
                self.sums.iter_mut().zip([[1.0, 0.0], [x, 0.0], [x * x, 0.0], [0.0, 1.0], [0.0, x]])
            {
                for (sum, &mean) in sums[within.clone()].iter_mut().zip(means) {
                    *sum += if mean.is_finite() { of_one + of_mean * mean } else { 0.0 };
                }
            }
        }
    }

    fn slope(&self, gate: usize) -> Option<f32> {
        let [n, x, xx, v, xv] = self.sums.each_ref().map(|sums| sums[gate]);
        let is_covered = n >= LEAST_COVER * f32::from(2 * self.rays_aside[gate] + 1);
        is_covered.then(|| (n * xv - x * v) / (n * xx - x * x) / self.sweep.range_m(gate) as f32)
    }
}
