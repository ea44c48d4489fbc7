//! Unfolds the velocities of a sweep, region by region.
//!
//! The sweep is cut into patches that hold no fold. They are joined, the longest border first, each by the
//! number of periods that makes the mean step across that border least. Going from gate to gate would
//! carry one noisy gate's error along the whole ray; a long border outvotes it.
//!
//! That much is the idea of Py-ART's region-based method (Helmus and Collis 2016). It leaves open by how
//! many periods each group of joined patches moves as a whole. Here the largest group gives the wind around
//! the radar, and each other moves to where it is nearest to that. So a lone cell far out is unfolded too.

use super::{Ppi, borders::Joined, patches::Patches, rings::Rings};
use crate::Plane;

/// How many periods of its sweep's wrap each value lacks. It is laid out as the values are.
pub fn folds(velocity: Ppi) -> Vec<i8> {
    let mut folds = vec![0; velocity.values.len()];
    let Some(wrap) = velocity.sweep.wrap else { return folds };
    let (patches, period) = (Patches::new(velocity, wrap), wrap.period as f32);
    let (joined, Some(largest)) = patches.borders(velocity, period).join() else { return folds };
    let runs = || patches.runs.iter().map(|run| (run, joined[run.patch as usize]));
    let in_periods = |fold: i32| move |value: f32| value / period + fold as f32;

    let mut rings = Rings::new(velocity.sweep);
    for (run, own) in runs().filter(|(_, own)| own.group == largest) {
        rings.add(run.ray(), run.gates(), velocity.ray(run.ray()), in_periods(own.fold));
    }
    let excess = rings.excess();
    // For each group: a number of gates, and the periods that they lack together.
    let (wind, mut lacks) = (rings.wind(excess), vec![[0.0; 2]; joined.len()]);
    lacks[largest as usize] = [1.0, -excess];
    for (run, own) in runs().filter(|(_, own)| own.group != largest) {
        let (values, [gates, sum]) = (velocity.ray(run.ray()), &mut lacks[own.group as usize]);
        let lack = |gate| wind(run.ray(), gate) - f64::from(in_periods(own.fold)(values[gate]));
        *gates += run.gates().len() as f64;
        *sum += run.gates().map(lack).sum::<f64>();
    }
    let of_patch = |&Joined { group, fold }: &Joined| {
        let [gates, sum] = lacks[group as usize];
        (f64::from(fold) + (sum / gates).round()) as i8
    };
    let of_patches = Vec::from_iter(joined.iter().map(of_patch));
    for run in patches.runs.iter().filter(|run| of_patches[run.patch as usize] != 0) {
        folds[run.ray() * velocity.width..][run.gates()].fill(of_patches[run.patch as usize]);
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
