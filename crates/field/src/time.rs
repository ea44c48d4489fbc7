//! A time as a label.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A UTC date and time in the calendar of its file, so 30 February may occur. It orders and prints,
/// as `2018-11-15T12:00:00Z`; arithmetic belongs to the reader that knows the calendar.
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
