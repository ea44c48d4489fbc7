//! Times counted from a date, in the calendars of CF 4.4.

use skybrick_field::Time;

use super::units;
use crate::{
    Error,
    container::{Variable, remedy},
};

const DAY_S: i64 = 86_400;
const LAST_YEAR: i64 = 9999;
const FIRST_GREGORIAN_DATE: Date = [1582, 10, 15];

/// Year, month and day.
type Date = [i64; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calendar {
    /// Julian, then Gregorian from October 1582.
    Standard,
    Gregorian,
    Julian,
    NoLeap,
    AllLeap,
    Days360,
}

impl Calendar {
    fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().as_str() {
            "" | "standard" | "gregorian" => Self::Standard,
            "proleptic_gregorian" | "iso8601" => Self::Gregorian,
            "julian" => Self::Julian,
            "noleap" | "no_leap" | "365_day" | "365_days" => Self::NoLeap,
            "all_leap" | "366_day" | "366_days" => Self::AllLeap,
            "360_day" | "360_days" | "360" => Self::Days360,
            _ => return None,
        })
    }

    /// Julian and Gregorian days are counted from the same one. A month may exceed 12.
    fn day_number(self, date: Date) -> i64 {
        // Years that begin in March end with their leap day.
        let months = date[0] * 12 + date[1] - 3;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
        let without_leap_days = 365 * year + (153 * month + 2) / 5 + date[2];
        match self {
            Self::Standard if date < FIRST_GREGORIAN_DATE => Self::Julian.day_number(date),
            Self::Standard | Self::Gregorian => {
                without_leap_days + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400)
            }
            Self::Julian => without_leap_days + year.div_euclid(4) - 2,
            Self::NoLeap => without_leap_days,
            Self::AllLeap => without_leap_days + year,
            Self::Days360 => 30 * months + date[2],
        }
    }

    fn has(self, date @ [year, month, day]: Date) -> bool {
        let is_skipped = self == Self::Standard && date > [1582, 10, 4] && date < FIRST_GREGORIAN_DATE;
        let next = if month == 12 { [year + 1, 1, 1] } else { [year, month + 1, 1] };
        (1..=12).contains(&month) && day > 0 && self.day_number(date) < self.day_number(next) && !is_skipped
    }

    /// The midnight that is so many months after that of `date`, in seconds.
    fn months_after(self, date: Date, months: f64) -> f64 {
        let after = |months: f64| {
            let count = date[0] * 12 + date[1] - 1 + i64::from(months as i32);
            let on = |day| [count.div_euclid(12), count.rem_euclid(12) + 1, day];
            // A month after 31 January is the last of February.
            let last = (1..=date[2]).map(on).rfind(|&date| self.has(date)).unwrap_or(on(1));
            (self.day_number(last) * DAY_S) as f64
        };
        let (start, end) = (after(months.floor()), after(months.floor() + 1.0));
        start + (end - start) * (months - months.floor())
    }

    /// The time that is `count` times `unit` after `seconds`.
    pub fn after(self, seconds: f64, count: f64, unit: Duration) -> f64 {
        match unit {
            Duration::Seconds(each) => seconds + count * each,
            Duration::Months(each) => self.time(seconds).map_or(f64::NAN, |time| {
                let date = [time.year.into(), time.month.into(), time.day.into()];
                self.months_after(date, count * each) + seconds.round().rem_euclid(DAY_S as f64)
            }),
        }
    }

    pub fn seconds(self, time: Time) -> f64 {
        let day = self.day_number([time.year.into(), time.month.into(), time.day.into()]);
        let clock =
            [time.hour, time.minute, time.second].into_iter().fold(0, |sum, part| 60 * sum + i64::from(part));
        (day * DAY_S + clock) as f64
    }

    /// `None` outside the years 0 to 9999.
    pub fn time(self, seconds: f64) -> Option<Time> {
        let seconds = seconds.is_finite().then_some(seconds.round() as i64)?;
        let (day, clock) = (seconds.div_euclid(DAY_S), seconds.rem_euclid(DAY_S));
        if self == Self::Standard {
            let is_early = day < Self::Gregorian.day_number(FIRST_GREGORIAN_DATE);
            return if is_early { Self::Julian } else { Self::Gregorian }.time(seconds as f64);
        }
        let year =
            (0..=(day / 360 + 1).min(LAST_YEAR + 1)).rfind(|&year| self.day_number([year, 1, 1]) <= day)?;
        let month = (1..=12).rfind(|&month| self.day_number([year, month, 1]) <= day)?;
        (year <= LAST_YEAR).then(|| Time {
            year: year as u16,
            month: month as u8,
            day: (day - self.day_number([year, month, 1]) + 1) as u8,
            hour: (clock / 3600) as u8,
            minute: (clock / 60 % 60) as u8,
            second: (clock % 60) as u8,
        })
    }
}

/// A unit of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duration {
    Seconds(f64),
    /// Those who write months mean the calendar's, as CDO does, and not a twelfth of a tropical year.
    Months(f64),
}

impl Duration {
    pub fn of(unit: &str) -> Option<Self> {
        Some(match unit.to_lowercase().trim().trim_start_matches("calendar ").trim_end_matches('s') {
            "month" => Self::Months(1.0),
            "year" => Self::Months(12.0),
            "common_year" => Self::Seconds(365.0 * DAY_S as f64),
            _ => Self::Seconds(units::factor(unit, "s")?),
        })
    }

    /// That of "units since date".
    pub fn counted_by(units: &str) -> Option<Self> {
        Self::of(split_at_origin(&units.to_lowercase())?.0)
    }
}

/// The values of a time coordinate, as seconds in its calendar; NaN where missing.
pub struct Instants {
    pub calendar: Calendar,
    pub seconds: Vec<f64>,
}

/// In the Gregorian calendar.
pub fn after(start: Time, seconds: f64) -> Option<Time> {
    Calendar::Gregorian.time(Calendar::Gregorian.seconds(start) + seconds)
}

pub fn counts_from_a_date(units: &str) -> bool {
    let units = units.to_lowercase();
    split_at_origin(&units).is_some() || units.starts_with("day as %y%m%d")
}

/// UDUNITS has other words for "since", which also shift units that are no times.
fn split_at_origin(units: &str) -> Option<(&str, &str)> {
    let others = [" after ", " from ", " ref ", "@"].into_iter().filter_map(|word| units.split_once(word));
    units
        .split_once(" since ")
        .into_iter()
        .chain(others.filter(|(unit, _)| units::factor(unit, "s").is_some()))
        .next()
}

impl Instants {
    pub fn read(variable: &Variable) -> Result<Self, Error> {
        let (name, units) = (&variable.name, variable.units());
        if variable.attributes.get("month_lengths").is_some() {
            return Err(Error::Unsupported(format!(
                "the calendar of {name} has months of its own, and is not read"
            )));
        }
        let calendar = variable.attributes.first_text(&["calendar", "calendar_type"]).unwrap_or("");
        let calendar = Calendar::named(calendar).ok_or_else(|| {
            Error::Unsupported(format!(
                "the calendar \"{calendar}\" is not read; if the usual one will do, set the calendar of \
                 {name} to standard; {}",
                remedy::set_attribute(name, "calendar", "standard")
            ))
        })?;
        let seconds = to_seconds(calendar, units, &variable.coordinates()?).ok_or_else(|| {
            let example = "hours since 2000-01-01";
            Error::Unsupported(format!(
                "the time unit \"{units}\" is not understood; set the units of {name}, as to \
                 \"{example}\"; {}",
                remedy::set_attribute(name, "units", example)
            ))
        })?;
        Ok(Self { calendar, seconds })
    }
}

fn to_seconds(calendar: Calendar, units: &str, values: &[f64]) -> Option<Vec<f64>> {
    let units = units.to_lowercase();
    let midnight = |date: Date| (calendar.day_number(date) * DAY_S) as f64;
    let each = |convert: &dyn Fn(f64) -> f64| {
        Some(values.iter().map(|&value| if value.abs() < 1e20 { convert(value) } else { f64::NAN }).collect())
    };
    if units.starts_with("day as %y%m%d") {
        // CDO's absolute time axis.
        return each(&|value| {
            let digits = i64::from(value as i32);
            let date = [digits / 10_000, digits / 100 % 100, digits % 100];
            if calendar.has(date) { midnight(date) + value.fract() * DAY_S as f64 } else { f64::NAN }
        });
    }
    let (unit, origin) = split_at_origin(&units)?;
    let (date, clock) = parse_origin(origin.trim()).filter(|(date, _)| calendar.has(*date))?;
    match Duration::of(unit)? {
        Duration::Seconds(unit_s) => each(&|value| midnight(date) + clock + value * unit_s),
        Duration::Months(months) => each(&|value| calendar.months_after(date, value * months) + clock),
    }
}

/// A lower-case date with an optional clock time and zone: the date, and the UTC seconds after its midnight.
fn parse_origin(text: &str) -> Option<(Date, f64)> {
    let text = text.trim_end_matches("utc").trim_end_matches("gmt").trim_end_matches('z');
    let (date, rest) = text.split_once([' ', 't', '_']).unwrap_or((text, ""));
    let parts: Vec<i64> =
        date.split('-').map(|part| part.parse::<i32>().ok().map(i64::from)).collect::<Option<_>>()?;
    let date = match parts[..] {
        [digits] if date.len() == 8 => [digits / 10_000, digits / 100 % 100, digits % 100],
        [year] => [year, 1, 1],
        [year, month] => [year, month, 1],
        [year, month, day] => [year, month, day],
        _ => return None,
    };
    let rest = rest.trim();
    let (clock, zone) = rest.split_at(rest.find([' ', '+', '-']).unwrap_or(rest.len()));
    let zone = zone.trim();
    let zone_s =
        clock_seconds(zone.trim_start_matches(['+', '-']))? * if zone.starts_with('-') { -1.0 } else { 1.0 };
    Some((date, clock_seconds(clock)? - zone_s))
}

/// `h`, `h:m`, `h:m:s`, `hhmm` or `hhmmss`.
fn clock_seconds(text: &str) -> Option<f64> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let parts: Vec<&str> = match digits {
        3 | 4 if digits == text.len() => vec![&text[..digits - 2], &text[digits - 2..]],
        6 => vec![&text[..2], &text[2..4], &text[4..]],
        _ => text.split_terminator(':').collect(),
    };
    let in_seconds = |(part, (seconds, most)): (&&str, (f64, f64))| {
        Some(part.parse().ok().filter(|count| (0.0..=most).contains(count))? * seconds)
    };
    let scales = [(3600.0, 24.0), (60.0, 60.0), (1.0, 61.0)];
    (parts.len() <= scales.len()).then(|| parts.iter().zip(scales).map(in_seconds).sum())?
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(calendar: &str, units: &str, value: f64) -> Option<String> {
        let calendar = Calendar::named(calendar)?;
        Some(calendar.time(to_seconds(calendar, units, &[value])?[0])?.to_string())
    }

    /// The expected times are those of cftime's `num2date`.
    #[test]
    fn calendars_agree_with_cftime() {
        for (calendar, units, value, expected) in [
            ("standard", "hours since 1-1-1 00:00:0.0", 17_067_072.0, "1948-01-01T00:00:00Z"),
            ("gregorian", "days since 1582-10-04", 1.0, "1582-10-15T00:00:00Z"),
            ("standard", "days since 0049-09-01 00:00:00", 107.0, "0049-12-17T00:00:00Z"),
            ("standard", "days since 1500-02-28", 1.0, "1500-02-29T00:00:00Z"),
            ("proleptic_gregorian", "hours since 1-1-1 00:00:0.0", 17_067_072.0, "1948-01-03T00:00:00Z"),
            ("proleptic_gregorian", "days since 1900-02-28", 1.5, "1900-03-01T12:00:00Z"),
            ("julian", "days since 1900-02-28", 1.0, "1900-02-29T00:00:00Z"),
            ("noleap", "days since 1850-01-01", 60_224.25, "2014-12-31T06:00:00Z"),
            ("365_day", "days since 0000-01-01", 59.0, "0000-03-01T00:00:00Z"),
            ("all_leap", "days since 2001-01-01", 425.0, "2002-02-29T00:00:00Z"),
            ("360_day", "days since 1970-01-01", 18_059.5, "2020-02-30T12:00:00Z"),
            ("360_day", "months since 1960-01-01", 13.5, "1961-02-16T00:00:00Z"),
            ("standard", "seconds since 2014-03-05 00:00:00 +0100", -22_982_400.0, "2013-06-11T23:00:00Z"),
            ("noleap", "common_years since 2000-01-01", 5.0, "2005-01-01T00:00:00Z"),
        ] {
            assert_eq!(decode(calendar, units, value).as_deref(), Some(expected), "{calendar} {units}");
        }
    }

    #[test]
    fn other_tools_spellings_are_read() {
        for (units, value, expected) in [
            ("months since 2000-11-01", 3.0, "2001-02-01T00:00:00Z"),
            ("months since 2001-01-01", 1.5, "2001-02-15T00:00:00Z"),
            ("years since 2000-01-01 06:00", 4.0, "2004-01-01T06:00:00Z"),
            ("day as %Y%m%d.%f", 20_181_115.75, "2018-11-15T18:00:00Z"),
            ("Hour since 2011-01-15T12:00:00Z", 120.0, "2011-01-20T12:00:00Z"),
            ("minutes since 2005-08-28_00:00:00", 720.0, "2005-08-28T12:00:00Z"),
            ("nanoseconds since 1970-01-01 UTC", 1.5e18, "2017-07-14T02:40:00Z"),
            ("seconds since 1970-01-01 00:00:00.0 0:00", 60.0, "1970-01-01T00:01:00Z"),
            ("seconds since 1992-10-8 15:15:42 -6:00", 0.0, "1992-10-08T21:15:42Z"),
            ("months since 2001-01-31", 1.0, "2001-02-28T00:00:00Z"),
            // As UDUNITS has them.
            ("hours since 20000101T123000Z", 1.0, "2000-01-01T13:30:00Z"),
            ("hours after 2000-01-01 12:00 +0530", 1.0, "2000-01-01T07:30:00Z"),
            ("days @ 2000-01-01", 1.0, "2000-01-02T00:00:00Z"),
            ("common_years since 2000-01-01", 1.0, "2000-12-31T00:00:00Z"),
        ] {
            assert_eq!(decode("", units, value).as_deref(), Some(expected), "{units}");
        }
    }

    #[test]
    fn impossible_times_are_none() {
        for value in [f64::NAN, 1e300, 1e15, 4e6, -1e6] {
            for units in ["days since 2000-01-01", "months since 2000-01-01"] {
                assert_eq!(decode("", units, value), None, "{value} {units}");
            }
        }
        assert_eq!(decode("", "days since the flood", 1.0), None);
        for origin in ["2000-13-01", "2001-02-29", "1582-10-10", "2000-01-01 25:00", "2000-01-01 0:nan"] {
            assert_eq!(decode("", &format!("days since {origin}"), 1.0), None, "{origin}");
        }
        assert_eq!(decode("360_day", "days since 2000-01-31", 1.0), None);
        assert_eq!(decode("", "day as %Y%m%d.%f", 20_181_315.0), None);
        assert!(!counts_from_a_date("m from 1000"));
    }
}
