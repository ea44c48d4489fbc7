//! From the angles of a file's rays to the sweeps that they make.

use skybrick_field::{Sweep, Time, wrap_degrees};

use super::scan::{Gates, check_size, median};
use crate::Error;

/// A sweep above this points at the zenith, for calibration. It would fill the cone of silence.
const STEEPEST_DEG: f64 = 85.0;
/// A ray that is further from its sweep's elevation was taken on the way there. Those of a WSR-88D
/// stray by up to 0.3°.
const ASTRAY_DEG: f64 = 0.5;
/// An antenna misses its target by up to half of this.
pub const LEVEL_DEG: f64 = 0.2;
/// Where a file does not say.
const USUAL_BEAM_WIDTH_DEG: f64 = 1.0;

/// A sweep's rays in the order of their azimuths.
pub struct Rays {
    /// The index in the file of each.
    pub order: Vec<usize>,
    /// The elevation that the scan strategy asks for, if these rays are the answer to it.
    pub target_deg: Option<f64>,
    azimuths: Vec<u16>,
    elevation_deg: f64,
    spacing_deg: f64,
}

#[derive(Clone, Copy)]
struct Aim {
    index: usize,
    azimuth_deg: f64,
    elevation_deg: f64,
}

impl Rays {
    /// From the azimuth and elevation of each ray of what a file calls one sweep, in the file's order:
    /// a sweep for each elevation, below the zenith, at which the antenna turns around the radar.
    pub fn arrange(angles: &[[f64; 2]], target_deg: Option<f64>) -> Vec<Self> {
        let aim = |(index, &[azimuth_deg, elevation]): (usize, &[f64; 2])| Aim {
            index,
            azimuth_deg,
            elevation_deg: wrap_degrees(elevation),
        };
        let aims = angles.iter().enumerate().map(aim);
        let aims: Vec<Aim> = aims.filter(|aim| (aim.azimuth_deg + aim.elevation_deg).is_finite()).collect();
        let cones = cones(&aims);
        if 2 * cones.iter().map(Vec::len).sum::<usize>() <= angles.len() {
            return Vec::new();
        }
        let mut sweeps: Vec<Self> = cones.iter().filter_map(|cone| Self::of_first_turn(cone)).collect();
        let miss = |rays: &Self| target_deg.map_or(f64::NAN, |target| (target - rays.elevation_deg).abs());
        let near = sweeps.iter_mut().filter(|rays| miss(rays) < ASTRAY_DEG);
        if let Some(nearest) = near.min_by(|a, b| miss(a).total_cmp(&miss(b))) {
            nearest.target_deg = target_deg;
        }
        sweeps
    }

    fn of_first_turn(cone: &[Aim]) -> Option<Self> {
        let usual_deg = spacing_deg(cone);
        let turns = steps_deg(cone).scan(0.0, |turn, step| {
            *turn += step;
            Some(f64::abs(*turn))
        });
        let turn = cone.get(..=turns.take_while(|&turn| turn < 360.0 - usual_deg / 2.0).count())?;
        let hundredths = |azimuth: f64| (azimuth * 100.0).round().rem_euclid(36_000.0) as u16;
        let mut kept: Vec<_> = turn.iter().map(|aim| (hundredths(aim.azimuth_deg), aim.index)).collect();
        kept.sort_unstable();
        kept.dedup_by_key(|(azimuth, _)| *azimuth);
        let (azimuths, order): (Vec<u16>, Vec<usize>) = kept.into_iter().unzip();
        let rounded = |degrees: f64| (degrees * 1e4).round() / 1e4;
        (order.len() > 1 && elevation_deg(turn).abs() < STEEPEST_DEG).then(|| Self {
            order,
            target_deg: None,
            azimuths,
            elevation_deg: rounded(elevation_deg(turn)),
            spacing_deg: rounded(spacing_deg(turn)),
        })
    }

    pub fn sweep(
        &self,
        gates: Gates,
        count: usize,
        beam_width_deg: Option<f64>,
        time: Option<Time>,
    ) -> Result<Sweep, Error> {
        check_size([count, self.order.len()])?;
        let sweep = Sweep {
            elevation_deg: self.elevation_deg,
            beam_width_deg: beam_width_deg
                .filter(|width| (0.05..=10.0).contains(width))
                .unwrap_or(USUAL_BEAM_WIDTH_DEG),
            first_gate_m: gates.first_m,
            gate_spacing_m: gates.spacing_m,
            gates: count,
            ray_spacing_deg: self.spacing_deg,
            azimuths: self.azimuths.clone(),
            wrap: None,
            time,
        };
        if !sweep.is_sound() {
            return Err(Error::Damaged(format!(
                "its sweep at {:.1}° has impossible ranges: {count} gates of {} m from {} m",
                self.elevation_deg, gates.spacing_m, gates.first_m
            )));
        }
        Ok(sweep)
    }
}

fn steps_deg(aims: &[Aim]) -> impl Iterator<Item = f64> {
    aims.windows(2).map(|pair| wrap_degrees(pair[1].azimuth_deg - pair[0].azimuth_deg))
}

fn spacing_deg(aims: &[Aim]) -> f64 {
    median(steps_deg(aims).map(f64::abs).filter(|&step| step > 0.005))
}

fn elevation_deg(aims: &[Aim]) -> f64 {
    median(aims.iter().map(|aim| aim.elevation_deg))
}

/// The rays at each elevation that the antenna holds, in the order of their measurement.
fn cones(aims: &[Aim]) -> Vec<Vec<Aim>> {
    let held = held_elevations(aims);
    let borders: Vec<f64> = held.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    let mut cones = vec![Vec::new(); borders.len() + 1];
    for &aim in aims {
        cones[borders.partition_point(|&border| border < aim.elevation_deg)].push(aim);
    }
    for cone in &mut cones {
        let middle = elevation_deg(cone);
        cone.retain(|aim| (aim.elevation_deg - middle).abs() <= ASTRAY_DEG);
    }
    cones.sort_by_key(|cone| cone.first().map(|aim| aim.index));
    cones
}

/// The commonest elevation, and each other that is held for a good part of a turn and has few rays
/// between it and the rest. So an antenna that wobbles or settles holds only one. They ascend.
fn held_elevations(aims: &[Aim]) -> Vec<f64> {
    let mut elevations: Vec<f64> = aims.iter().map(|aim| aim.elevation_deg).collect();
    elevations.sort_by(f64::total_cmp);
    let within = |middle: f64, width: f64| {
        let below = |limit: f64| elevations.partition_point(|&own| own < limit);
        below(middle + width / 2.0) - below(middle - width / 2.0)
    };
    let mut peaks: Vec<(usize, f64)> = elevations.iter().map(|&own| (within(own, LEVEL_DEG), own)).collect();
    peaks.dedup();
    peaks.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let Some(&(most, commonest)) = peaks.first() else { return Vec::new() };
    let spacing_deg = spacing_deg(aims);
    let least_turn_deg = (most as f64 * spacing_deg / 2.0).clamp(10.0, 90.0);
    let mut held = vec![commonest];
    for (count, own) in peaks.into_iter().filter(|peak| peak.0 as f64 * spacing_deg >= least_turn_deg) {
        let is_apart = |&other: &f64| {
            let apart = (own - other).abs();
            apart > LEVEL_DEG && 5 * within(own.midpoint(other), apart / 2.0) < count
        };
        let at = held.partition_point(|&other| other < own);
        if held[at.saturating_sub(1)..held.len().min(at + 1)].iter().all(is_apart) {
            held.insert(at, own);
        }
    }
    held
}
