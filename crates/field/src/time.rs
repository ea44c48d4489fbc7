//! A time as a label.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A UTC date and time in the calendar of its file, so 30 February may occur. It orders and prints,
/// as `2018-11-15T12:00:00Z`. Its arithmetic is Gregorian; only a file's reader knows any other calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Time {
    pub year: u16,
    pub month: u8,
    pub day: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
}

const DAY: i64 = 86_400;

/// From 1 March of the year 0 to the first day of the month that begins so many later.
fn days_in(months: i64) -> i64 {
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
}

impl Time {
    /// Since 1 March of the year 0. Days that only a model's calendar has run on into the next month.
    pub fn seconds(self) -> i64 {
        let days = days_in(12 * i64::from(self.year) + i64::from(self.month) - 3) + i64::from(self.day) - 1;
        days * DAY + 3600 * i64::from(self.hour) + 60 * i64::from(self.minute) + i64::from(self.second)
    }

    /// So many seconds later, within the years 0 to 9999.
    pub fn after(self, seconds: f64) -> Self {
        let total = self.seconds().saturating_add(seconds.round() as i64);
        let total = total.clamp(days_in(-2) * DAY, days_in(12 * 10_000 - 2) * DAY - 1);
        let (days, clock) = (total.div_euclid(DAY), total.rem_euclid(DAY));
        let months = (days * 4800 / 146_097 - 3..).find(|&months| days_in(months + 1) > days).unwrap_or(0);
        Self {
            year: (months + 2).div_euclid(12) as u16,
            month: (months + 2).rem_euclid(12) as u8 + 1,
            day: (days - days_in(months)) as u8 + 1,
            hour: (clock / 3600) as u8,
            minute: (clock / 60 % 60) as u8,
            second: (clock % 60) as u8,
        }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { year, month, day, hour, minute, second } = self;
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z")
    }
}

/// Trailing parts may be left out, down to the date.
impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let bare = text.strip_suffix(['Z', 'z']).or(text.strip_suffix("+00:00")).unwrap_or(text);
            let bare = bare.strip_suffix(".000").unwrap_or(bare);
            let (date, clock) = bare.split_once(['T', 't', ' ']).unwrap_or((bare, "0"));
            let (mut date, mut clock) = (date.split('-'), clock.split(':'));
            let year = date.next()?.parse().ok().filter(|year| *year <= 9999)?;
            let within = |part: &str, least, most| part.parse().ok().filter(|n| (least..=most).contains(n));
            let (month, day) = (within(date.next()?, 1, 12)?, within(date.next()?, 1, 31)?);
            let [hour, minute, second] =
                [23, 59, 60].map(|most| within(clock.next().unwrap_or("0"), 0, most));
            let time = Self { year, month, day, hour: hour?, minute: minute?, second: second? };
            date.chain(clock).next().is_none().then_some(time)
        };
        parse().ok_or_else(|| format!("\"{text}\" is not a UTC time like 2018-11-15T12:00:00Z"))
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
