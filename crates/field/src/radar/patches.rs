//! Cuts a folded sweep into patches: neighbouring gates whose velocities lie in the same third of the
//! Nyquist interval. No fold runs through a patch, however noisy it is.

use std::ops::Range;

use super::{Ppi, borders::Borders, ppi::ray_beside};
use crate::Wrap;

const BANDS: f32 = 3.0;
const NO_BAND: u8 = u8::MAX;
const NO_PATCH: u32 = u32::MAX;
/// In gates or rays. Echoes that are further apart have no border.
const WIDEST_GAP: usize = 30;
/// A border across a wider gap counts for less.
const NARROW_GAP: f32 = 8.0;
/// Only unfiltered noise has more. The smallest are then left out, which bounds the memory.
const MOST_PATCHES: usize = 1 << 18;

/// Gates of one patch that follow each other on a ray.
#[derive(Clone, Copy)]
pub(super) struct Run {
    ray: u16,
    first: u16,
    last: u16,
    band: u8,
    pub(super) patch: u32,
}

impl Run {
    pub(super) fn ray(&self) -> usize {
        self.ray.into()
    }

    pub(super) fn gates(&self) -> Range<usize> {
        self.first.into()..usize::from(self.last) + 1
    }
}

pub(super) struct Patches {
    /// Ray by ray, from the radar out.
    pub(super) runs: Vec<Run>,
    /// The number of gates of each patch.
    sizes: Vec<u32>,
}

impl Patches {
    pub(super) fn new(velocity: Ppi, wrap: Wrap) -> Self {
        let (mut runs, mut parents, mut before) = (Vec::<Run>::new(), Vec::new(), 0..0);
        let edges = [-0.5, 0.5].map(|side| wrap.centre as f32 + side * wrap.period as f32 / BANDS);
        let mut bands = vec![NO_BAND; velocity.extent()];
        for ray in 0..velocity.ray_count() {
            for (band, value) in bands.iter_mut().zip(velocity.ray(ray)) {
                let own = u8::from(*value >= edges[0]) + u8::from(*value >= edges[1]);
                *band = if value.is_finite() { own } else { NO_BAND };
            }
            let (start, mut next) = (runs.len(), 0);
            if ray_beside(velocity.sweep, ray, -1).is_none() {
                before = 0..0;
            }
            while let Some(&band) = bands.get(next) {
                let first = next;
                next += run_length(&bands[first..]);
                if band == NO_BAND {
                    continue;
                }
                let mut run = Run {
                    ray: ray as u16,
                    first: first as u16,
                    last: (next - 1) as u16,
                    band,
                    patch: NO_PATCH,
                };
                before.start +=
                    runs[before.clone()].iter().take_while(|other| other.last < run.first).count();
                let beside = runs[before.clone()].iter().take_while(|other| other.first <= run.last);
                for other in beside.filter(|other| other.band == band) {
                    run.patch = if run.patch == NO_PATCH {
                        other.patch
                    } else {
                        unite(&mut parents, [run.patch, other.patch])
                    };
                }
                if run.patch == NO_PATCH {
                    run.patch = parents.len() as u32;
                    parents.push(run.patch);
                }
                runs.push(run);
            }
            before = start..runs.len();
        }
        // A parent precedes its children, so it has its final number when they ask for it.
        let mut sizes = Vec::new();
        for at in 0..parents.len() {
            let parent = parents[at] as usize;
            parents[at] = if parent == at { sizes.len() as u32 } else { parents[parent] };
            sizes.extend((parent == at).then_some(0));
        }
        for run in &mut runs {
            run.patch = parents[run.patch as usize];
            sizes[run.patch as usize] += run.gates().len() as u32;
        }
        let mut patches = Self { runs, sizes };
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
        self.runs.retain_mut(|run| {
            run.patch = numbers[run.patch as usize];
            run.patch != NO_PATCH
        });
        self.sizes = sizes;
    }

    /// Between each gate and the last one before it, on its ray and on its ring.
    pub(super) fn borders(&self, velocity: Ppi, period: f32) -> Borders {
        let (mut borders, sweep) = (Borders::new(&self.sizes), velocity.sweep);
        let mut meet = |patches: [u32; 2], [own, other]: [f32; 2], steps: usize| {
            if steps <= WIDEST_GAP {
                borders.add(patches, (NARROW_GAP / steps as f32).min(1.0), (own - other) / period);
            }
        };
        for [inner, run] in self.runs.array_windows().filter(|[a, b]| a.ray == b.ray && a.patch != b.patch) {
            let (values, [to, from]) = (velocity.ray(run.ray()), [run.first, inner.last].map(usize::from));
            meet([run.patch, inner.patch], [values[to], values[from]], to - from);
        }
        // The turn closes, so a ring's last gate comes before its first.
        let mut rings = vec![[NO_PATCH, 0]; sweep.gates];
        let last_rays = self.runs.partition_point(|run| run.ray() + WIDEST_GAP < velocity.ray_count());
        self.runs[last_rays..].iter().for_each(|run| rings[run.gates()].fill([run.patch, run.ray.into()]));
        let rays_per_hundredth = 0.01 / sweep.ray_spacing_deg as f32;
        for run in &self.runs {
            for (gate, last) in run.gates().zip(&mut rings[run.gates()]) {
                let [patch, ray] = std::mem::replace(last, [run.patch, run.ray.into()]);
                if patch != run.patch && patch != NO_PATCH {
                    let rays = [run.ray(), ray as usize];
                    let [to, from] = rays.map(|ray| i32::from(sweep.azimuths[ray]));
                    let steps = (to - from).rem_euclid(36_000) as f32 * rays_per_hundredth + 0.5;
                    meet(
                        [run.patch, patch],
                        rays.map(|ray| velocity.ray(ray)[gate]),
                        (steps as usize).max(1),
                    );
                }
            }
        }
        borders
    }
}

/// How many of `bands` are as the first. Eight are compared at once.
fn run_length(bands: &[u8]) -> usize {
    let (same, (words, rest)) = (u64::from_le_bytes([bands[0]; 8]), bands.as_chunks());
    match words.iter().map(|&word| u64::from_le_bytes(word) ^ same).enumerate().find(|(_, bits)| *bits != 0) {
        Some((at, bits)) => 8 * at + bits.trailing_zeros() as usize / 8,
        None => 8 * words.len() + rest.iter().take_while(|&&band| band == bands[0]).count(),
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
