//! What `radar.wgsl` looks up to find the gates around a place. That file explains each entry.

use skybrick_field::{Blend, Sweep, Sweeps};

use super::tables::Tables;
use crate::data::{Polar, ResidentRegion, nearest_sweep};

/// Entries over a turn of azimuth, and over the sweeps' elevations.
pub const ANGLE_STEPS: usize = 2048;

/// Reflectivity seldom rises by more than this and falls again within one step.
const SPIKE_DB: f64 = 8.0;

uniform! {
    /// The last members of `Region` in `sampler.wgsl`.
    pub struct SweepUniform {
        sweeps: i32,
        elevations: i32,
        azimuths: i32,
        heights: i32,
        local_scale: [f32; 3],
        reach: f32,
        local_offset: [f32; 3],
        last_gate: f32,
        polar_scale: [f32; 2],
        polar_offset: [f32; 2],
        elevation_range: [f32; 2],
        jump: f32,
        leap: f32,
    }
}

impl Tables {
    pub fn add_sweeps(&mut self, region: &ResidentRegion) -> SweepUniform {
        let Some((polar, volume)) = region.polar.as_ref().zip(region.field.levels.sweeps()) else {
            return SweepUniform { sweeps: -1, ..Default::default() };
        };
        let sweeps = &volume.sweeps;
        let edge = |sweep: &Sweep, side: f64| sweep.elevation_deg + side * sweep.beam_width_deg / 2.0;
        let [lowest, highest] = [edge(&sweeps[0], -1.0), edge(&sweeps[sweeps.len() - 1], 1.0)];
        let middles = |low: f64, high: f64| {
            (0..ANGLE_STEPS).map(move |n| low + (high - low) * (n as f64 + 0.5) / ANGLE_STEPS as f64)
        };
        let Polar { heights_km, texels, .. } = polar;
        let ([scale, offset], bottom) = (polar.km_from_index(), heights_km[0]);
        let rise = (heights_km[heights_km.len() - 1] - bottom) / (region.plan.depth - 1) as f64;
        let heights = heights_km.windows(2).filter(|_| region.plan.on_pressure());
        let mut uniform = SweepUniform {
            sweeps: self.append((0..sweeps.len()).flat_map(|level| sweep_entries(region, volume, level))),
            elevations: self.append(middles(lowest, highest).map(|angle| elevation_entry(volume, angle))),
            azimuths: self.append(
                sweeps.iter().flat_map(|sweep| middles(0.0, 360.0).map(|angle| nearest_ray(sweep, angle))),
            ),
            heights: self.append(heights.map(|ends| [ends[0], ends[1], 0.0, 0.0])),
            local_scale: [scale, scale, rise].map(|km| km as f32),
            reach: polar.reach_km as f32,
            local_offset: [offset, offset, bottom].map(|km| km as f32),
            elevation_range: [lowest as f32, (1.0 / (highest - lowest)) as f32],
            jump: region.scaled_difference(polar.jump).min(1e9) as f32,
            ..Default::default()
        };
        if let Some(texels) = texels {
            if region.field.index.blend == Blend::Echo {
                uniform.leap = region.scaled_difference(SPIKE_DB).recip() as f32;
            }
            uniform.last_gate = texels.counts[0] as f32 - 0.5;
            uniform.polar_scale = texels.step.recip().as_vec2().into();
            uniform.polar_offset = (0.5 - texels.first / texels.step).as_vec2().into();
        }
        uniform
    }
}

fn sweep_entries(region: &ResidentRegion, volume: &Sweeps, level: usize) -> [[f64; 4]; 2] {
    let (sweep, [offset, step]) = (&volume.sweeps[level], region.level_scale(level));
    let [centre, period] = sweep
        .wrap
        .map_or([0.0; 2], |wrap| [region.scaled(wrap.centre), region.scaled_difference(wrap.period)]);
    let per_m = 1.0 / sweep.gate_spacing_m;
    [
        [-sweep.first_gate_m * per_m, 1000.0 * per_m, sweep.gates as f64, sweep.azimuths.len() as f64],
        [offset, step, centre, period],
    ]
}

fn elevation_entry(volume: &Sweeps, elevation: f64) -> [f64; 4] {
    let (n, sweeps) = (nearest_sweep(volume, elevation), &volume.sweeps);
    let own = sweeps[n].elevation_deg;
    let rate = |other: usize| sweeps.get(other).map_or(0.0, |other| 1.0 / (other.elevation_deg - own).abs());
    [own, n as f64, rate(n.wrapping_sub(1)), rate(n + 1)]
}

fn nearest_ray(sweep: &Sweep, azimuth: f64) -> [f64; 4] {
    let [(first, weight), (second, _)] = sweep.rays_around(azimuth);
    let (n, count) = (second.filter(|_| weight < 0.5).or(first).unwrap_or(0), sweep.azimuths.len());
    let own = sweep.azimuth_deg(n);
    let rate = |gap: f64| match gap.rem_euclid(360.0) {
        gap if gap > 0.0 && gap <= sweep.widest_gap_deg() => 1.0 / gap,
        _ => -1.0 / sweep.ray_spacing_deg,
    };
    let [before, after] = [n + count - 1, n + 1].map(|other| sweep.azimuth_deg(other % count));
    [azimuth + skybrick_field::wrap_degrees(own - azimuth), n as f64, rate(own - before), rate(after - own)]
}
