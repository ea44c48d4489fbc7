//! Unfolds the velocities of a sweep, region by region.
//!
//! The Nyquist interval is cut into three bands. Neighbouring gates of one band have no fold between
//! them, so each patch of them moves as a whole. Patches are then joined, the longest border first, each
//! by the number of periods that makes the mean step across that border least. Going from gate to gate
//! would carry one noisy gate's error along the whole ray; a long border outvotes it.
//!
//! The idea is that of Py-ART's region-based method (Helmus and Collis 2016). Here a gap counts for less
//! the wider it is, and the wind around the radar decides which of the joined patches is not folded.

use super::{Ppi, borders::Borders};
use crate::{Plane, Sweep};

const BANDS: f32 = 3.0;
const NO_PATCH: u32 = u32::MAX;
/// In gates or rays. Echoes that are further apart say nothing about each other.
const WIDEST_GAP: usize = 100;
/// Only unfiltered noise has more. The smallest are then left as they are.
const MOST_PATCHES: usize = 1 << 18;

/// How many periods of its sweep's wrap each value lacks. It is laid out as the values are.
pub fn folds(velocity: Ppi) -> Vec<i8> {
    let mut folds = vec![0; velocity.values.len()];
    let Some(wrap) = velocity.sweep.wrap else { return folds };
    let period = wrap.period as f32;
    let patches = Patches::new(velocity, wrap.centre as f32, period);
    let joined = patches.borders(period).join();

    // Joining leaves open which patch of a group is the unfolded one. Most gates are, as a rule.
    let mut totals = vec![[0_i64; 2]; joined.len()];
    for (&(group, fold), &size) in joined.iter().zip(&patches.sizes) {
        let [gates, sum] = &mut totals[group as usize];
        (*gates, *sum) = (*gates + i64::from(size), *sum + i64::from(size) * i64::from(fold));
    }
    let mut centres =
        Vec::from_iter(totals.iter().map(|&[gates, sum]| (sum as f64 / gates as f64).round() as i32));
    if let Some(largest) = (0..totals.len()).max_by_key(|&group| totals[group][0]) {
        let unfolded = patches.gates().filter_map(|gate| {
            let (group, fold) = joined[gate.patch as usize];
            (group as usize == largest).then(|| (gate, gate.value / period + fold as f32))
        });
        centres[largest] =
            mean_around(velocity.sweep, unfolded).map_or(centres[largest], |mean| mean.round() as i32);
    }
    for gate in patches.gates() {
        let (group, fold) = joined[gate.patch as usize];
        folds[usize::from(gate.ray) * velocity.width + usize::from(gate.gate)] =
            (fold - centres[group as usize]).clamp(-127, 127) as i8;
    }
    folds
}

/// Adds its [`folds`] to a velocity. They are rounded to its step, which keeps the other values exact and
/// takes half the room.
pub fn unfold(velocity: &mut Plane, folds: &[i8], period: f64) {
    let on_step = |shift: f64| {
        velocity.step.filter(|&step| step > 0.0).map_or(shift, |step| (shift / step).round() * step)
    };
    let shifts: [f32; 256] = std::array::from_fn(|bits| on_step(f64::from(bits as i8) * period) as f32);
    for (values, folds) in velocity.values.chunks_mut(64).zip(folds.chunks(64)) {
        if folds.iter().fold(0, |any, fold| any | fold) != 0 {
            let moved = values.iter_mut().zip(folds).filter(|(_, fold)| **fold != 0);
            moved.for_each(|(value, &fold)| *value += shifts[usize::from(fold as u8)]);
        }
    }
}

#[derive(Clone, Copy)]
struct Gate {
    ray: u16,
    gate: u16,
    value: f32,
    patch: u32,
}

struct Patches<'a> {
    sweep: &'a Sweep,
    /// Those that have a value, ray by ray.
    gates: Vec<Gate>,
    sizes: Vec<u32>,
}

impl<'a> Patches<'a> {
    fn new(velocity: Ppi<'a>, centre: f32, period: f32) -> Self {
        let (mut gates, mut parents) = (Vec::new(), Vec::<u32>::new());
        let (extent, per_band) = (velocity.extent(), BANDS / period);
        // The band and the patch at each gate of this ray so far, and of the last one beyond.
        let mut front = vec![(u8::MAX, NO_PATCH); extent];
        for ray in 0..velocity.ray_count() {
            let mut inner = (u8::MAX, NO_PATCH);
            for (gate, (&value, beside)) in velocity.ray(ray).iter().zip(&mut front).enumerate() {
                if !value.is_finite() {
                    (inner.0, beside.0) = (u8::MAX, u8::MAX);
                    continue;
                }
                let band = ((value - centre) * per_band + BANDS / 2.0).clamp(0.0, BANDS - 1.0) as u8;
                let patch = match (inner.0 == band, beside.0 == band) {
                    (true, true) if inner.1 != beside.1 => unite(&mut parents, [inner.1, beside.1]),
                    (true, _) => inner.1,
                    (_, true) => beside.1,
                    _ => {
                        parents.push(parents.len() as u32);
                        parents.len() as u32 - 1
                    }
                };
                (inner, *beside) = ((band, patch), (band, patch));
                gates.push(Gate { ray: ray as u16, gate: gate as u16, value, patch });
            }
        }
        // A parent precedes its children, so it has its final number when they ask for it.
        let mut sizes = Vec::new();
        for at in 0..parents.len() {
            let parent = parents[at] as usize;
            parents[at] = if parent == at { sizes.len() as u32 } else { parents[parent] };
            sizes.extend((parent == at).then_some(0));
        }
        for gate in &mut gates {
            gate.patch = parents[gate.patch as usize];
            sizes[gate.patch as usize] += 1;
        }
        let mut patches = Self { sweep: velocity.sweep, gates, sizes };
        patches.drop_smallest();
        patches
    }

    fn drop_smallest(&mut self) {
        if self.sizes.len() <= MOST_PATCHES {
            return;
        }
        let too_small = *self.sizes.clone().select_nth_unstable_by(MOST_PATCHES, |a, b| b.cmp(a)).1;
        let mut sizes = Vec::new();
        let renumbered = |&size: &u32| {
            sizes.extend((size > too_small).then_some(size));
            if size > too_small { sizes.len() as u32 - 1 } else { NO_PATCH }
        };
        let numbers = Vec::from_iter(self.sizes.iter().map(renumbered));
        self.gates.retain_mut(|gate| {
            gate.patch = numbers[gate.patch as usize];
            gate.patch != NO_PATCH
        });
        self.sizes = sizes;
    }

    fn gates(&self) -> impl Iterator<Item = Gate> {
        self.gates.iter().copied()
    }

    /// Between each gate and the last one before it, on its ray and on its ring.
    fn borders(&self, period: f32) -> Borders {
        let (mut borders, sweep) = (Borders::new(self.sizes.len()), self.sweep);
        let mut meet = |own: Gate, other: Gate, steps: usize| {
            if steps <= WIDEST_GAP + 1 {
                let weight = 1.0 / (steps as f32).sqrt();
                borders.add([own.patch, other.patch], weight, (own.value - other.value) / period);
            }
        };
        let rays_per_hundredth = 0.01 / sweep.ray_spacing_deg as f32;
        // The turn closes, so a ring's last gate comes before its first.
        let mut rings = vec![None; sweep.gates];
        self.gates().for_each(|gate| rings[usize::from(gate.gate)] = Some(gate));
        let mut inner = None::<Gate>;
        for own in self.gates() {
            if let Some(other) =
                inner.replace(own).filter(|other| other.ray == own.ray && other.patch != own.patch)
            {
                meet(own, other, usize::from(own.gate - other.gate));
            }
            if let Some(other) =
                rings[usize::from(own.gate)].replace(own).filter(|other| other.patch != own.patch)
            {
                let [to, from] = [own, other].map(|gate| i32::from(sweep.azimuths[usize::from(gate.ray)]));
                let rays = (to - from).rem_euclid(36_000) as f32 * rays_per_hundredth;
                meet(own, other, ((rays + 0.5) as usize).max(1));
            }
        }
        borders
    }
}

/// Makes the earlier of two patches' roots the parent of the other, and gives it.
fn unite(parents: &mut [u32], patches: [u32; 2]) -> u32 {
    let [a, b] = patches.map(|mut patch| {
        while parents[patch as usize] != patch {
            parents[patch as usize] = parents[parents[patch as usize] as usize];
            patch = parents[patch as usize];
        }
        patch
    });
    parents[a.max(b) as usize] = a.min(b);
    a.min(b)
}

/// The mean of some gates' values all around the radar, which for a wind is near 0. It is the constant of
/// a least-squares fit that has a wind of its own for each ring. `None` if they cover too little of the
/// turn to tell a constant from a wind.
fn mean_around(sweep: &Sweep, values: impl Iterator<Item = (Gate, f32)>) -> Option<f64> {
    const RING_GATES: usize = 16;
    /// Of the constant, the share that no wind explains. Half a turn has 0.19, and a third 0.04.
    const LEAST_SHARE: f64 = 0.1;
    let directions =
        Vec::from_iter((0..sweep.azimuths.len()).map(|ray| sweep.azimuth_deg(ray).to_radians().sin_cos()));
    let mut rings = vec![[0.0; 9]; sweep.gates.div_ceil(RING_GATES)];
    for (gate, value) in values {
        let ((s, c), v) = (directions[usize::from(gate.ray)], f64::from(value));
        let terms = [1.0, s, c, s * s, s * c, c * c, v, v * s, v * c];
        rings[usize::from(gate.gate) / RING_GATES].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    let (mut gates, mut weight, mut sum) = (0.0, 0.0, 0.0);
    for [n, s, c, ss, sc, cc, v, vs, vc] in rings {
        let determinant = ss * cc - sc * sc;
        gates += n;
        if determinant > 1e-4 * n * n {
            // The wind that comes nearest to a constant of 1.
            let [east, north] = [s * cc - c * sc, c * ss - s * sc].map(|part| part / determinant);
            weight += n - east * s - north * c;
            sum += v - east * vs - north * vc;
        }
    }
    (weight > LEAST_SHARE * gates).then(|| sum / weight)
}
