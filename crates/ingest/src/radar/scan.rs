//! One moment on one sweep, and the limits on its size.

use std::sync::Arc;

use skybrick_field::{Plane, Sweep, wrap_degrees};

use super::{moment::Moment, rays::LEVEL_DEG};
use crate::Error;

/// The most gates times rays of a sweep, and of the rectangle that holds all sweeps.
const MAX_POINTS: usize = 1 << 23;
/// Real sweeps have up to 3600.
const MAX_RAYS: usize = 1 << 14;
/// Of one file: sweeps times moments.
const MAX_SCANS: usize = 4096;
/// Of one file, with each scan as large as the largest. The largest real volumes have a fifth of this.
pub const MAX_VALUES: u64 = 1 << 30;
pub const NO_CONE: &str = "a vertical slice (RHI) or a look at the zenith";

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
    check_count(scans.len())?;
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

impl Scan {
    /// Whether the two are tries at the same thing: a split cut's halves, or a repeated low sweep.
    pub fn repeats(&self, other: &Self) -> bool {
        let apart = (self.sweep.elevation_deg - other.sweep.elevation_deg).abs();
        let is_level = self
            .target_deg
            .zip(other.target_deg)
            .map_or(apart < LEVEL_DEG, |(a, b)| (a - b).abs() < 0.05 || apart < 0.01);
        is_level && self.moment.variable.name == other.moment.variable.name
    }
}
