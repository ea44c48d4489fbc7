//! The files beside a provider's GRIB files that say where each message lies.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// NOAA's: a line has a number, an offset, a date, a name, a level and more, between colons.
    Wgrib2,
    /// A line is a JSON object.
    Ecmwf,
}

#[derive(Debug, PartialEq)]
pub struct Message {
    pub name: String,
    pub level: Level,
    pub start: u64,
    /// `None` is the end of the file.
    pub end: Option<u64>,
}

#[derive(Debug, PartialEq)]
pub enum Level {
    Hpa(f64),
    Other(String),
}

#[derive(Deserialize)]
struct EcmwfLine {
    param: String,
    levtype: String,
    levelist: Option<String>,
    #[serde(rename = "_offset")]
    offset: u64,
    #[serde(rename = "_length")]
    length: u32,
}

impl Format {
    pub fn url_of(self, file: &str) -> String {
        match self {
            Self::Wgrib2 => format!("{file}.idx"),
            Self::Ecmwf => format!("{}.index", file.trim_end_matches(".grib2")),
        }
    }

    /// In the order of the file.
    pub fn parse(self, text: &str) -> Result<Vec<Message>> {
        let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
        let message =
            |(at, line)| self.message(line).with_context(|| format!("line {} is of no index", at + 1));
        let mut messages = lines.map(message).collect::<Result<Vec<_>>>()?;
        ensure!(!messages.is_empty(), "the index is empty");
        messages.sort_by_key(|message| message.start);
        // Two fields of one message share their offset.
        let starts = Vec::from_iter(messages.iter().map(|message| message.start));
        for message in &mut messages {
            let next = starts.get(starts.partition_point(|&start| start <= message.start));
            message.end = message.end.or(next.copied());
        }
        Ok(messages)
    }

    fn message(self, line: &str) -> Option<Message> {
        match self {
            Self::Wgrib2 => {
                let [_, start, _, name, level, ..] = Vec::from_iter(line.split(':'))[..] else { return None };
                let hpa = level.strip_suffix(" mb").and_then(|hpa| hpa.parse().ok());
                let level = hpa.map_or_else(|| Level::Other(level.into()), Level::Hpa);
                Some(Message { name: name.into(), level, start: start.parse().ok()?, end: None })
            }
            Self::Ecmwf => {
                let EcmwfLine { param, levtype, levelist, offset, length } =
                    serde_json::from_str(line).ok()?;
                let level =
                    if levtype == "pl" { Level::Hpa(levelist?.parse().ok()?) } else { Level::Other(levtype) };
                Some(Message {
                    name: param,
                    level,
                    start: offset,
                    end: Some(offset.checked_add(length.into())?),
                })
            }
        }
    }
}
