//! Finds a radar's scans by listing its bucket.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use skybrick_field::Time;
use skybrick_ingest::assemble::{Span, scan_times};

use super::{
    Destination, Download,
    chunks::Chunks,
    client::Client,
    table::{Scans, fill},
    timestamp,
};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Each day takes a listing for each level.
const LONGEST_PERIOD_DAYS: i32 = 7;

pub struct Radar {
    pub scans: Scans,
    pub root: String,
    /// Without any, the last minutes.
    pub periods: Vec<Span<Time>>,
    pub chunks: Option<Chunks>,
}

pub struct Scan {
    pub time: Time,
    pub downloads: Vec<Download>,
    /// If not, more of it will come.
    pub is_whole: bool,
}

impl Scan {
    pub fn name(&self) -> String {
        if self.is_whole {
            self.time.to_string()
        } else {
            format!("{}, {} chunks", self.time, self.downloads.len())
        }
    }
}

impl Radar {
    /// Those that have all their levels, the newest first.
    pub fn scans(&self, client: &Client) -> Result<Vec<Scan>> {
        let levels = if self.scans.levels.is_empty() { &[String::new()][..] } else { &self.scans.levels };
        let days = self.days()?;
        let listings =
            Vec::from_iter(days.iter().flat_map(|day| levels.iter().map(move |level| (day, level))));
        let list = |(&[from, to], level): (&[Timestamp; 2], &String)| {
            let key = fill(&self.scans.key, from, &[("{level}", level)]);
            let prefix = key.trim_end_matches("{clock}");
            let after = format!("{prefix}{}", from.strftime("%H%M%S"));
            let file = |(rest, size): (String, u64)| {
                let clock = jiff::civil::Time::strptime("%H%M%S", rest.get(..6)?).ok()?;
                let time: Time = format!("{}T{clock}", from.strftime("%F")).parse().ok()?;
                let is_wanted = timestamp(time).is_ok_and(|time| (from..=to).contains(&time))
                    && !self.scans.skip.iter().any(|ending| rest.ends_with(ending));
                is_wanted.then(|| {
                    (time, level.clone(), Download::File(format!("{}{prefix}{rest}", self.root), size))
                })
            };
            Ok(Vec::from_iter(client.list(&self.root, prefix, &after)?.into_iter().filter_map(file)))
        };
        let files = Vec::from_iter(client.each(listings, list)?.into_iter().flatten());
        let times = scan_times(files.iter().map(|(stamp, ..)| *stamp).collect());
        let mut scans = BTreeMap::<Time, BTreeMap<String, Download>>::new();
        for (stamp, level, file) in files {
            scans.entry(times[&stamp]).or_default().insert(level, file);
        }
        let whole = scans.into_iter().rev().filter(|(_, files)| files.len() == levels.len());
        Ok(whole
            .map(|(time, files)| Scan { time, downloads: files.into_values().collect(), is_whole: true })
            .collect())
    }

    /// Those that only the chunks have yet, since they follow the last that is `archived`. The newest first.
    pub fn latest(&self, client: &Client, archived: Option<Time>, to: &Destination) -> Result<Vec<Scan>> {
        let Some(chunks) = self.chunks.as_ref().filter(|_| self.periods.is_empty()) else {
            return Ok(Vec::new());
        };
        let is_recent = |time| timestamp(time).is_ok_and(|time| time >= self.start_of_loop());
        chunks.scans(client, to.folder, |time| {
            Some(time) > archived && is_recent(time) && !to.has(&time.to_string())
        })
    }

    fn start_of_loop(&self) -> Timestamp {
        Timestamp::now() - SignedDuration::from_mins(self.scans.minutes.into())
    }

    /// Where it looks for them, for a message.
    pub fn url(&self) -> String {
        let first = self.days().ok().and_then(|days| days.first().map(|day| day[0])).unwrap_or_default();
        let level = self.scans.levels.first().map_or("", String::as_str);
        format!("{}{}", self.root, fill(&self.scans.key, first, &[("{level}", level), ("{clock}", "…")]))
    }

    /// The periods, cut at midnight.
    fn days(&self) -> Result<Vec<[Timestamp; 2]>> {
        let ends = |span: &Span<Time>| Ok([timestamp(span.ends()[0])?, timestamp(span.ends()[1])?]);
        let mut periods = self.periods.iter().map(ends).collect::<Result<Vec<_>>>()?;
        if periods.is_empty() {
            periods.push([self.start_of_loop(), Timestamp::now()]);
        }
        let mut days = Vec::new();
        for [mut from, to] in periods {
            let is_short = to.duration_since(from) <= DAY * LONGEST_PERIOD_DAYS;
            ensure!(is_short, "--times takes at most {LONGEST_PERIOD_DAYS} days of a radar");
            while from <= to {
                days.push([from, to]);
                from = Timestamp::from_second(from.as_second() - from.as_second().rem_euclid(DAY.as_secs()))?
                    + DAY;
            }
        }
        Ok(days)
    }
}
