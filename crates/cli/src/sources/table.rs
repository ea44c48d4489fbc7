//! The table of sources, and the user's changes to it. `docs/reference/sources.md` describes its keys.

use std::{collections::BTreeMap, io, path::Path, str::FromStr};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use skybrick_convert::files;
use skybrick_ingest::{Quantity, assemble::Span};

use super::index::Format;

#[derive(Clone, Deserialize)]
pub struct Source {
    pub title: String,
    /// It stands in the page and in pictures.
    pub credit: String,
    #[serde(default)]
    pub terms: String,
    pub root: String,
    /// A run's first step has surely come so long after its start, and a scan so long after the last began.
    pub late_minutes: Option<u16>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Forecast(Forecast),
    Scans(Scans),
    Archive(Archive),
}

/// GRIB files for each run, step and member: one with an `index`, or else `files`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forecast {
    /// Each is tried in turn.
    pub keys: Vec<String>,
    #[serde(default)]
    pub members: Vec<String>,
    pub index: Option<Format>,
    pub files: Option<Files>,
    pub cycle_hours: std::num::NonZeroU8,
    #[serde(deserialize_with = "parsed")]
    pub steps: Steps,
    /// In hPa.
    #[serde(deserialize_with = "parsed")]
    pub levels: Span<f64>,
    pub fields: Vec<Field>,
}

/// A file for each field and level.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Files {
    /// What `{level}` stands for on the pressure level `{pa}`.
    pub level: String,
    pub hpa: Vec<f64>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// What the index or the key calls it.
    pub index: String,
    /// Likewise for its surface. Without one, it is on pressure levels.
    pub level: Option<String>,
    /// What the dataset will call it.
    pub name: String,
    pub quantity: Option<Quantity>,
    #[serde(default)]
    pub role: Role,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It is enough for the first picture.
    First,
    #[default]
    Usual,
    /// It places the others, and is always taken.
    Ground,
    /// It tells where the cells lie. Each step needs that of the first.
    Mesh,
    /// It is only taken by name.
    Extra,
}

/// Files that are named by their time, and found by listing a bucket.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scans {
    /// It ends in `{clock}`, and may be followed by anything but what `skip` has.
    pub key: String,
    #[serde(default)]
    pub skip: Vec<String>,
    /// A scan has a file for each.
    #[serde(default)]
    pub levels: Vec<String>,
    /// How far back its loop reaches.
    pub minutes: u16,
    pub chunks: Option<Chunks>,
}

/// Where a NEXRAD's volumes appear while they are scanned.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chunks {
    pub root: String,
    /// Of the folder that holds each volume's.
    pub key: String,
}

/// One Zarr store with every hour of a reanalysis.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Archive {
    pub key: String,
    /// The store's attributes that have those dates. Of several, the latest counts.
    pub first_day: Vec<String>,
    pub last_day: Vec<String>,
    pub stride_hours: std::num::NonZeroU8,
    /// In hPa.
    #[serde(deserialize_with = "parsed")]
    pub levels: Span<f64>,
    pub fields: Vec<Field>,
}

/// Lead times in hours, ascending. They are written as `0..48/3,60,72`.
#[derive(Clone, Debug)]
pub struct Steps(pub Vec<u16>);

impl FromStr for Steps {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let hours = |part: &str| {
            let (range, stride) = part.split_once('/').unwrap_or((part, "1"));
            let (first, last) = range.split_once("..").unwrap_or((range, range));
            let [first, last, stride] = [first, last, stride].map(|number| number.trim().parse::<u16>().ok());
            let (first, last, stride) = (first?, last?, stride?);
            (first <= last && stride > 0).then(|| (first..=last).step_by(stride.into()))
        };
        let parts: Option<Vec<_>> = text.split(',').map(hours).collect();
        let mut steps =
            Vec::from_iter(parts.ok_or("give hours, such as 0..48/3 or 0,6,24")?.into_iter().flatten());
        steps.sort_unstable();
        steps.dedup();
        Ok(Self(steps))
    }
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: std::fmt::Display>>(text: D) -> Result<T, D::Error> {
    String::deserialize(text)?.parse().map_err(D::Error::custom)
}

/// The sources by their names, with the changes of the file `own`.
pub fn load(own: Option<&Path>) -> Result<BTreeMap<String, Source>> {
    // Copernicus asks for it in the credit.
    let year = jiff::Timestamp::now().strftime("%Y").to_string();
    let mut table: Value = serde_json::from_str(&include_str!("table.json").replace("{this year}", &year))?;
    let Some(path) = own else { return Ok(serde_json::from_value(table)?) };
    let read = || {
        let text = io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(&files::read(path)?[..]))?;
        let changes: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        ensure!(changes.is_object(), "it must be an object with a key for each source");
        merge(&mut table, changes);
        let entries: BTreeMap<String, Value> = serde_json::from_value(table)?;
        let source = |(name, entry)| Ok((String::clone(&name), serde_json::from_value(entry).context(name)?));
        entries.into_iter().map(source).collect::<Result<_>>()
    };
    read().with_context(|| path.display().to_string())
}

fn merge(table: &mut Value, changes: Value) {
    match (table, changes) {
        (Value::Object(table), Value::Object(changes)) => {
            changes
                .into_iter()
                .for_each(|(key, change)| merge(table.entry(key).or_insert(Value::Null), change));
        }
        (value, change) => *value = change,
    }
}

/// `template` with the date and time, and with `others`.
pub fn fill(template: &str, time: jiff::Timestamp, others: &[(&str, &str)]) -> String {
    let of_time =
        [("{date}", "%Y%m%d"), ("{year}", "%Y"), ("{month}", "%m"), ("{day}", "%d"), ("{hour}", "%H")];
    let text = of_time.iter().fold(template.to_owned(), |text, (name, format)| {
        text.replace(name, &time.strftime(format).to_string())
    });
    others.iter().fold(text, |text, (name, value)| text.replace(name, value))
}
