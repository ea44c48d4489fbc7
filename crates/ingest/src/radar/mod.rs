//! Polar volumes of weather radars.
//!
//! A reader reports each [`Scan`] of its file: one moment on one sweep. Which scans make a volume,
//! which of several at one elevation counts, and where the radar stands are decided later, in
//! [`join`], because sweeps and moments may come in separate files.

mod bytes;
pub(crate) mod cfradial;
mod cinrad;
mod cinrad_sc;
mod cuts;
mod folding;
pub(crate) mod foreign;
mod join;
mod legacy;
pub(crate) mod moment;
mod nexrad;
pub(crate) mod odim;
mod rays;
mod scan;
mod site;
mod visits;

use jiff::{SignedDuration, civil::DateTime};
pub use join::Polar;
pub(crate) use join::join;
pub use nexrad::chunks::Chunk;
pub(crate) use nexrad::chunks::join as join_chunks;
use scan::Scan;
pub use site::Site;

use crate::{Error, Input, Remark, Source, grib::time_label};

/// Enough for two records of the formats that have no signature.
const HEAD_BYTES: usize = 1 << 14;
/// A sweep that is dated further from its volume has a clock that was never set, or is in another zone.
const FURTHEST_SWEEP_S: i64 = 6 * 3600;
const BEIJING_AHEAD: SignedDuration = SignedDuration::from_hours(8);

/// What one file holds: a volume, or some of its sweeps or moments.
#[derive(Clone)]
pub struct Volume {
    /// The station's code or name.
    pub station: Option<String>,
    pub site: Option<Site>,
    start: DateTime,
    clock: Clock,
    /// In the order of their measurement.
    scans: Vec<Scan>,
}

/// CINRAD's older formats do not say which time they keep.
#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Utc,
    ProbablyUtc,
    ProbablyBeijing,
}

/// `None` unless `input` is in one of the radar formats that are neither NetCDF nor HDF5.
pub(crate) fn read(input: &Input) -> Result<Option<Source>, Error> {
    let head = input.read_up_to(0, HEAD_BYTES)?;
    Ok(Some(if nexrad::recognises(&head) {
        nexrad::read(input)?
    } else if cinrad::recognises(&head) {
        cinrad::read(input)?
    } else if cinrad_sc::recognises(&head) {
        cinrad_sc::read(input)?
    } else if let Some(record_bytes) = legacy::cinrad_record_bytes(&head) {
        legacy::read_cinrad(input, record_bytes)?
    } else {
        return foreign::of_head(&head).map_or(Ok(None), Err);
    }))
}

impl Volume {
    fn new(start: DateTime, mut scans: Vec<Scan>) -> Self {
        let start_s = time_label(start).seconds();
        // Some radars give every ray the time of its volume.
        let pairs = || scans.array_windows().map(|[a, b]: &[Scan; 2]| (&a.sweep, &b.sweep));
        let stands_still = pairs().all(|(a, b)| a.time == b.time)
            && pairs().any(|(a, b)| a.elevation_deg != b.elevation_deg);
        for scan in &mut scans {
            scan.sweep
                .time
                .take_if(|time| stands_still || (time.seconds() - start_s).abs() > FURTHEST_SWEEP_S);
        }
        Self { station: None, site: None, start, clock: Clock::Utc, scans }
    }

    fn into_source(mut self, skipped: Vec<Remark>) -> Result<Source, Error> {
        if self.scans.is_empty() {
            let why = skipped.first().map(|skipped| format!(" ({})", skipped.reason)).unwrap_or_default();
            return Err(Error::Unsupported(format!("it holds no sweep around the radar{why}")));
        }
        scan::check_total(&self.scans)?;
        self.station.take_if(|station| station.is_empty());
        Ok(Source { volumes: vec![self], skipped, ..Source::default() })
    }

    /// Completes it with what the file's name says: the station, and whether its time is UTC.
    pub(crate) fn learn_from(&mut self, path: &str) {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        if self.site.is_none()
            && let Some((code, site)) =
                self.station.as_deref().and_then(Site::of_station_in).or_else(|| Site::of_station_in(name))
        {
            (self.station, self.site) = (Some(code.into()), Some(site));
        }
        let mut digits = name.split(|letter: char| !letter.is_ascii_digit());
        let named = digits.find_map(|digits| DateTime::strptime("%Y%m%d%H%M%S", digits).ok());
        let hours_ahead =
            named.map(|named| (self.start.duration_since(named).as_secs_f64() / 3600.0).round() as i64);
        let is_beijing = match (self.clock, hours_ahead) {
            (Clock::Utc, _) | (_, Some(0)) => false,
            (_, Some(8)) => true,
            (clock, _) => clock == Clock::ProbablyBeijing,
        };
        if is_beijing {
            self.start = self.start.saturating_sub(BEIJING_AHEAD);
            for time in self.scans.iter_mut().filter_map(|scan| scan.sweep.time.as_mut()) {
                *time = time.after(-BEIJING_AHEAD.as_secs_f64());
            }
        }
        self.clock = Clock::Utc;
    }
}

fn since_1970(seconds: i64) -> DateTime {
    DateTime::constant(1970, 1, 1, 0, 0, 0, 0).saturating_add(SignedDuration::from_secs(seconds))
}

/// The time of a WSR-88D's ray, for which 1 January 1970 is day 1.
fn ray_time(day: u16, milliseconds: u32) -> DateTime {
    since_1970((i64::from(day) - 1) * 86_400 + i64::from(milliseconds / 1000))
}
