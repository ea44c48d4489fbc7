//! One moment on one sweep, and how its rays are put in order.

use std::sync::Arc;

use skybrick_field::{Plane, Sweep, wrap_degrees};

use super::moment::Moment;
use crate::Error;

/// The most gates times rays of a sweep, and of the rectangle that holds all sweeps.
const MAX_POINTS: usize = 1 << 23;
/// Real sweeps have up to 3600.
const MAX_RAYS: usize = 1 << 14;
/// Of one file: sweeps times moments.
const MAX_SCANS: usize = 4096;
/// Of one file, with each scan as large as the largest. The largest real volumes have a fifth of this.
pub const MAX_VALUES: u64 = 1 << 30;
/// A sweep above this points at the zenith, for calibration. It would fill the cone of silence.
const STEEPEST_DEG: f64 = 85.0;
/// A ray that is further from its sweep's elevation was taken on the way there.
const ASTRAY_DEG: f64 = 1.0;
pub const NO_CONE: &str = "a vertical slice (RHI) or a look at the zenith";
/// Where a file does not say.
const USUAL_BEAM_WIDTH_DEG: f64 = 1.0;

#[derive(Clone)]
pub struct Scan {
    pub moment: Arc<Moment>,
    pub sweep: Sweep,
    /// The elevation that the scan strategy asks for; the sweep has the measured one.
    pub target_deg: Option<f64>,
    /// The highest of its rays, since the pulse rate may change from sector to sector.
    pub nyquist: Option<f64>,
    /// Its format holds velocities only as they were measured.
    pub is_raw: bool,
    /// Its rays in the sweep's order, each with all the sweep's gates.
    pub read: Arc<dyn Fn() -> Result<Plane, Error> + Send + Sync>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gates {
    /// The slant range of the first one's centre.
    pub first_m: f64,
    pub spacing_m: f64,
}

/// A sweep's rays in the order of their azimuths.
pub struct Rays {
    /// The index in the file of each.
    pub order: Vec<usize>,
    azimuths: Vec<u16>,
    elevation_deg: f64,
    spacing_deg: f64,
}

/// NaN if there is no number.
pub fn median(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let mut numbers: Vec<f64> = numbers.into_iter().filter(|number| number.is_finite()).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied().unwrap_or(f64::NAN)
}

pub fn positive(number: f64) -> Option<f64> {
    (number.is_finite() && number > 0.0).then_some(number)
}

/// The angle halfway along the shorter way from one to the other.
pub fn midway_deg(start: f64, end: f64) -> f64 {
    start + wrap_degrees(end - start) / 2.0
}

pub fn check_size([gates, rays]: [usize; 2]) -> Result<(), Error> {
    let excess = if rays > MAX_RAYS {
        format!("a sweep of {rays} rays, and the limit is {MAX_RAYS}")
    } else if gates.saturating_mul(rays) > MAX_POINTS {
        format!("sweeps of {rays} rays and {gates} gates, and the limit is {MAX_POINTS} in a sweep")
    } else {
        return Ok(());
    };
    Err(Error::Unsupported(format!("it has {excess}")))
}

/// For a file's sweeps times its moments.
pub fn check_count(scans: usize) -> Result<(), Error> {
    if scans > MAX_SCANS {
        return Err(Error::Unsupported(format!(
            "it has over {MAX_SCANS} sweeps times moments, which is the limit"
        )));
    }
    Ok(())
}

/// For all scans of a file. Those that were never written take no room in it.
pub fn check_total(scans: &[Scan]) -> Result<(), Error> {
    let most = |count: fn(&Sweep) -> usize| scans.iter().map(|scan| count(&scan.sweep)).max().unwrap_or(0);
    let (gates, rays) = (most(|sweep| sweep.gates), most(|sweep| sweep.azimuths.len()));
    if scans.len() as u64 * gates as u64 * rays as u64 > MAX_VALUES {
        return Err(Error::Unsupported(format!(
            "it has {} sweeps times moments of up to {rays} rays and {gates} gates, and the limit is {MAX_VALUES} values",
            scans.len()
        )));
    }
    Ok(())
}

impl Rays {
    /// From each ray's azimuth and elevation, in the file's order. Those past a full turn are left
    /// out. `None` unless the antenna turns around the radar, at less than the zenith.
    pub fn arrange(angles: &[[f64; 2]]) -> Option<Self> {
        let elevation_deg = median(angles.iter().map(|&[_, elevation]| wrap_degrees(elevation)));
        let is_on_cone = |[azimuth, elevation]: [f64; 2]| {
            azimuth.is_finite() && wrap_degrees(elevation - elevation_deg).abs() <= ASTRAY_DEG
        };
        let rays: Vec<(usize, f64)> =
            (0..angles.len()).filter(|&at| is_on_cone(angles[at])).map(|at| (at, angles[at][0])).collect();
        let steps: Vec<f64> = rays.windows(2).map(|pair| wrap_degrees(pair[1].1 - pair[0].1)).collect();
        let spacing_deg = median(steps.iter().map(|step| step.abs()).filter(|&step| step > 0.005));
        let turns = steps.iter().scan(0.0, |turn, step| {
            *turn += step;
            Some(f64::abs(*turn))
        });
        let count = 1 + turns.take_while(|&turn| turn < 360.0 - spacing_deg / 2.0).count();
        let hundredths = |azimuth: f64| (azimuth * 100.0).round().rem_euclid(36_000.0) as u16;
        let mut kept: Vec<(u16, usize)> =
            rays.iter().take(count).map(|&(at, azimuth)| (hundredths(azimuth), at)).collect();
        kept.sort_unstable();
        kept.dedup_by_key(|(azimuth, _)| *azimuth);
        let (azimuths, order): (Vec<u16>, Vec<usize>) = kept.into_iter().unzip();
        let is_cone = order.len() > 1 && 2 * rays.len() > angles.len() && elevation_deg.abs() < STEEPEST_DEG;
        let rounded = |degrees: f64| (degrees * 1e4).round() / 1e4;
        is_cone.then(|| Self {
            order,
            azimuths,
            elevation_deg: rounded(elevation_deg),
            spacing_deg: rounded(spacing_deg),
        })
    }

    pub fn sweep(&self, gates: Gates, count: usize, beam_width_deg: Option<f64>) -> Result<Sweep, Error> {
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

impl Scan {
    /// Whether the two are tries at the same thing: a split cut's halves, or a repeated low sweep.
    pub fn repeats(&self, other: &Self) -> bool {
        let apart = (self.sweep.elevation_deg - other.sweep.elevation_deg).abs();
        // An antenna misses its target by up to a tenth of a degree.
        let is_level = self
            .target_deg
            .zip(other.target_deg)
            .map_or(apart < 0.2, |(a, b)| (a - b).abs() < 0.05 || apart < 0.01);
        is_level && self.moment.variable.name == other.moment.variable.name
    }
}
