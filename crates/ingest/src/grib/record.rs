//! What the headers say of one field, in terms that both editions share.

use std::sync::Arc;

use jiff::{Span, civil::DateTime};
use skybrick_field::Time;

use super::{level::Vertical, parameter::Keys, unpack::Payload};
use crate::Error;

pub struct Record {
    pub keys: Keys,
    /// The grid section without hybrid coefficients, so that equal grids are equal here.
    pub grid: GridSection,
    /// This and the next fail with the reason for which the field is skipped.
    pub product: Result<Product, Error>,
    pub payload: Result<Payload, Error>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum GridSection {
    /// With the lengths of the rows, if they differ.
    Edition1(Arc<[u8]>, Vec<usize>),
    Edition2(Arc<[u8]>),
}

impl GridSection {
    pub fn is_shared_with(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Edition2(one), Self::Edition2(other)) if Arc::ptr_eq(one, other))
    }
}

/// Where a centre gives a negatively and a positively perturbed member one number, this is added to the first.
pub const NEGATIVE_MEMBERS: u32 = 1000;

pub struct Product {
    pub vertical: Vertical,
    pub run: Time,
    /// For a statistic over a period, its end.
    pub time: Time,
    pub member: Option<u32>,
    /// Code table 4.10, for a statistic over a period.
    pub statistic: Option<u8>,
    /// What sets it apart from the plain parameter, such as `spread`; each is added to the name.
    pub variants: Vec<String>,
}

/// The units of a forecast step: GRIB2's code table 4.4, and GRIB1's table 4.
#[derive(Clone, Copy)]
enum TimeUnit {
    Seconds(i64),
    Months(i64),
}

impl TimeUnit {
    fn from_code(edition: u8, code: u8) -> Result<Self, Error> {
        Ok(match (edition, code) {
            (2, 13) | (_, 254) => Self::Seconds(1),
            (_, 0) => Self::Seconds(60),
            (_, 13) => Self::Seconds(15 * 60),
            (_, 14) => Self::Seconds(30 * 60),
            (_, 1) => Self::Seconds(3600),
            (_, 10) => Self::Seconds(3 * 3600),
            (_, 11) => Self::Seconds(6 * 3600),
            (_, 12) => Self::Seconds(12 * 3600),
            (_, 2) => Self::Seconds(24 * 3600),
            (_, 3..=7) => Self::Months([1, 12, 120, 360, 1200][usize::from(code - 3)]),
            _ => return Err(Error::Unsupported(format!("the unit {code} of its forecast step is unknown"))),
        })
    }
}

/// A date from its year and the five octets from the month to the second.
pub fn date(year: i64, rest: [u8; 5]) -> Result<DateTime, Error> {
    let [month, day, hour, minute, second] = rest.map(|octet| octet as i8);
    let date = i16::try_from(year).ok().map(|year| DateTime::new(year, month, day, hour, minute, second, 0));
    date.and_then(Result::ok).ok_or_else(|| {
        Error::Unsupported(format!(
            "its date, {year}-{month:02}-{day:02} {hour:02}:{minute:02}, does not exist"
        ))
    })
}

/// The time `steps` of the unit `unit_code` after `start`.
pub fn after(start: DateTime, steps: i64, edition: u8, unit_code: u8) -> Result<Time, Error> {
    // Analyses may leave the unit out.
    let span = match if steps == 0 { TimeUnit::Seconds(0) } else { TimeUnit::from_code(edition, unit_code)? }
    {
        TimeUnit::Seconds(each) => Span::new().try_seconds(steps * each),
        TimeUnit::Months(each) => Span::new().try_months(steps * each),
    };
    let time = span.and_then(|span| start.checked_add(span)).ok().filter(|time| time.year() >= 0);
    time.map(label).ok_or_else(|| Error::Unsupported("its forecast step leaves the calendar".into()))
}

pub fn label(time: DateTime) -> Time {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as u8);
    Time { year: time.year().unsigned_abs(), month, day, hour, minute, second }
}
