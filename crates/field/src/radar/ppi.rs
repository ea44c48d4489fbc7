//! One moment on one sweep, and the neighbourhoods of its gates.

use std::{borrow::Cow, ops::AddAssign};

use crate::{Sweep, wrap_degrees};

/// The values of a sweep, as a level of a polar volume has them.
#[derive(Clone, Copy)]
pub struct Ppi<'a> {
    pub sweep: &'a Sweep,
    /// Ray by ray, with the marks of a [`crate::Plane`].
    pub values: &'a [f32],
    /// From one ray to the next, padding included.
    pub width: usize,
}

impl<'a> Ppi<'a> {
    pub(super) fn ray_count(&self) -> usize {
        self.sweep.azimuths.len()
    }

    pub(super) fn ray(&self, ray: usize) -> &'a [f32] {
        &self.values[ray * self.width..][..self.sweep.gates]
    }

    /// How many gates from the radar hold all values. Most of a high sweep is above the weather.
    pub(super) fn extent(&self) -> usize {
        const BLOCK: usize = 16;
        let has_value = |block: &[f32]| block.iter().fold(false, |any, value| any | value.is_finite());
        (0..self.ray_count()).fold(0, |known, ray| {
            let last = self.ray(ray)[known..].chunks(BLOCK).rposition(has_value);
            last.map_or(known, |block| self.sweep.gates.min(known + BLOCK * (block + 1)))
        })
    }

    /// The nearest value to each gate on a ray of another sweep, as far as there are any.
    pub(super) fn along(&self, other: &Sweep, ray: usize) -> Cow<'a, [f32]> {
        let Some(own) = self.sweep.nearest_ray(other.azimuth_deg(ray)) else { return Cow::default() };
        let values = self.ray(own);
        if (self.sweep.first_gate_m, self.sweep.gate_spacing_m) == (other.first_gate_m, other.gate_spacing_m)
        {
            return values.into();
        }
        let nearest = |gate| self.sweep.nearest_gate(other.range_m(gate)).map_or(f32::NAN, |own| values[own]);
        (0..other.gates).map(nearest).collect()
    }
}

/// The ray that is so many `steps` clockwise, and the angle to it. `None` across a gap in the scan.
pub(super) fn ray_beside(sweep: &Sweep, ray: usize, steps: isize) -> Option<(usize, f64)> {
    let count = sweep.azimuths.len();
    let other = (ray as isize + steps).rem_euclid(count as isize) as usize;
    let angle_deg = wrap_degrees(sweep.azimuth_deg(other) - sweep.azimuth_deg(ray));
    let widest_deg = sweep.widest_gap_deg() + (steps.abs() - 1) as f64 * sweep.ray_spacing_deg;
    (2 * steps.unsigned_abs() < count && angle_deg.abs() <= widest_deg).then_some((other, angle_deg))
}

/// Five rays by about 2 km around a gate.
pub(super) struct Window<'a> {
    sweep: &'a Sweep,
    half_gates: usize,
}

impl<'a> Window<'a> {
    const HALF_RAYS: isize = 2;

    pub(super) fn new(sweep: &'a Sweep) -> Self {
        Self { sweep, half_gates: ((1000.0 / sweep.gate_spacing_m).round() as usize).clamp(1, 12) }
    }

    /// How many gates it has, which is under 128.
    pub(super) fn size(&self) -> u8 {
        (2 * Self::HALF_RAYS as u8 + 1) * (2 * self.half_gates as u8 + 1)
    }

    /// The sum of `counts` around each gate of a ray. They are ray by ray, with so many `gates` each.
    pub(super) fn sums<T: Copy + Default + AddAssign>(
        &self,
        counts: &[T],
        gates: usize,
        ray: usize,
    ) -> Vec<T> {
        let add = |sums: &mut [T], more: &[T]| sums.iter_mut().zip(more).for_each(|(sum, &one)| *sum += one);
        let mut across = vec![T::default(); gates + 2 * self.half_gates];
        for (other, _) in
            (-Self::HALF_RAYS..=Self::HALF_RAYS).filter_map(|steps| ray_beside(self.sweep, ray, steps))
        {
            add(&mut across[self.half_gates..], &counts[other * gates..][..gates]);
        }
        let mut sums = vec![T::default(); gates];
        (0..=2 * self.half_gates).for_each(|shift| add(&mut sums, &across[shift..]));
        sums
    }
}
