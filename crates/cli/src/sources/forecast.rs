//! Finds a forecast's runs, and the messages that are wanted of each step.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use skybrick_ingest::{
    Standard,
    assemble::{Selection, Span},
    derive::ingredients,
};

use super::{
    Download,
    client::{Client, Piece},
    index::{Level, Message},
    table::{Field, Forecast, Role, fill},
};

/// No provider is later with a run.
const LONGEST_DELAY: SignedDuration = SignedDuration::from_hours(48);
/// Neighbouring messages come in one request up to this size, beyond which two are faster.
const JOINED_BYTES: u64 = 8 << 20;
/// Enough for the steps that are looked at before they are fetched.
const MOST_INDEXES: usize = 128;

pub struct Runs {
    forecast: Forecast,
    root: String,
    fields: Vec<Field>,
    levels: Vec<Span<f64>>,
    pub steps: Vec<u16>,
    indexes: Mutex<HashMap<String, Arc<Vec<Message>>>>,
}

/// Which of a step's fields to take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Share {
    All,
    /// What the first picture needs.
    First,
    Rest,
}

impl Runs {
    pub fn new(forecast: Forecast, root: String, selection: &Selection) -> Result<Self> {
        ensure!(
            selection.times.is_empty(),
            "--times does not choose from a forecast; give --run and --steps"
        );
        let levels =
            if selection.levels.is_empty() { vec![forecast.levels] } else { selection.levels.clone() };
        let (fields, steps) = (wanted(&forecast.fields, &selection.variables)?, forecast.steps.0.clone());
        Ok(Self { forecast, root, fields, levels, steps, indexes: Mutex::default() })
    }

    /// The newest that has `step` and follows `after`.
    pub fn newest(&self, client: &Client, step: u16, after: Option<Timestamp>) -> Result<Option<Timestamp>> {
        let (now, cycle) = (Timestamp::now(), 3600 * i64::from(self.forecast.cycle_hours.get()));
        let mut run = Timestamp::from_second(now.as_second() / cycle * cycle)?;
        while run > now - LONGEST_DELAY && Some(run) > after {
            if self.indexes(client, run, step)?.is_some() {
                return Ok(Some(run));
            }
            run -= SignedDuration::from_secs(cycle);
        }
        Ok(None)
    }

    /// Of the first member's index, for a message.
    pub fn url(&self, run: Timestamp, step: u16) -> String {
        let member = self.forecast.members.first().map_or("", String::as_str);
        String::from_iter(self.urls(run, step, member).take(1).map(|url| self.forecast.index.url_of(&url)))
    }

    fn urls(&self, run: Timestamp, step: u16, member: &str) -> impl Iterator<Item = String> {
        self.forecast.keys.iter().map(move |key| {
            let [plain, two, three] = [1, 2, 3].map(|width| format!("{step:0width$}"));
            let others = [("{step}", &*plain), ("{step2}", &two), ("{step3}", &three), ("{member}", member)];
            format!("{}{}", self.root, fill(key, run, &others))
        })
    }

    /// Each member's file and its messages. `None` unless all are there.
    fn indexes(&self, client: &Client, run: Timestamp, step: u16) -> Result<Option<Vec<Indexed>>> {
        let find = |member: &str| {
            for url in self.urls(run, step, member) {
                if let Some(messages) = self.index(client, &self.forecast.index.url_of(&url))? {
                    return Ok(Some((url, messages)));
                }
            }
            Ok(None)
        };
        let mut members = self.forecast.members.iter().map(String::as_str);
        // A step that is not there yet then costs one request.
        let Some(first) = find(members.next().unwrap_or_default())? else { return Ok(None) };
        Ok([Some(first)].into_iter().chain(client.each(members.collect(), find)?).collect())
    }

    fn index(&self, client: &Client, url: &str) -> Result<Option<Arc<Vec<Message>>>> {
        let known = || self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(messages) = known().get(url) {
            return Ok(Some(messages.clone()));
        }
        let Some(bytes) = client.file(url)?.filter(|bytes| !bytes.is_empty()) else { return Ok(None) };
        let messages = self.forecast.index.parse(&String::from_utf8_lossy(&bytes));
        let (messages, mut known) = (Arc::new(messages.with_context(|| url.to_owned())?), known());
        if known.len() >= MOST_INDEXES {
            known.clear();
        }
        known.insert(url.into(), messages.clone());
        Ok(Some(messages))
    }

    /// `None` if the step is not there.
    pub fn downloads(
        &self,
        client: &Client,
        run: Timestamp,
        step: u16,
        share: Share,
    ) -> Result<Option<Vec<Download>>> {
        let is_shared =
            |field: &&Field| share == Share::All || (field.role == Role::First) == (share == Share::First);
        let is_wanted = |message: &&Message| {
            self.fields.iter().filter(is_shared).any(|field| {
                field.index == message.name
                    && match &message.level {
                        Level::Hpa(hpa) => {
                            field.level.is_none() && self.levels.iter().any(|it| it.contains(hpa))
                        }
                        Level::Other(level) => field.level.as_ref() == Some(level),
                    }
            })
        };
        let download = |(url, messages): Indexed| {
            let pieces = joined(messages.iter().filter(is_wanted));
            ensure!(
                share != Share::All || !pieces.is_empty(),
                "{url} has none of the fields and levels that are wanted"
            );
            Ok((!pieces.is_empty()).then_some(Download::Messages(url, pieces)))
        };
        let downloads =
            |files: Vec<Indexed>| files.into_iter().map(download).filter_map(Result::transpose).collect();
        self.indexes(client, run, step)?.map(downloads).transpose()
    }
}

/// A file's URL, and its messages.
type Indexed = (String, Arc<Vec<Message>>);

/// What `variables` are or are derived from; without any, the usual fields.
fn wanted(fields: &[Field], variables: &[String]) -> Result<Vec<Field>> {
    let is_usual =
        |field: &&Field| field.role == Role::Ground || variables.is_empty() && field.role != Role::Extra;
    let mut wanted = Vec::from_iter(fields.iter().filter(is_usual));
    for name in variables {
        let quantity = Standard::named(name).map(|standard| standard.quantity);
        let is_it = |field: &&Field| field.name == *name || quantity.is_some() && field.quantity == quantity;
        let needed = quantity.map(ingredients).unwrap_or_default();
        let serves = |field: &&Field| {
            field.role != Role::Extra && field.quantity.is_some_and(|it| needed.contains(&it))
        };
        let own =
            fields.iter().find(is_it).map_or_else(|| fields.iter().filter(serves).collect(), |it| vec![it]);
        let known = Vec::from_iter(fields.iter().map(|field| &*field.name)).join(", ");
        ensure!(!own.is_empty(), "it has no variable \"{name}\", but {known} and what is derived from them");
        wanted.extend(own);
    }
    Ok(wanted.into_iter().cloned().collect())
}

/// No byte between `messages` is taken.
fn joined<'a>(messages: impl Iterator<Item = &'a Message>) -> Vec<Piece> {
    let mut ranges = Vec::<(u64, Option<u64>)>::new();
    for &Message { start, end, .. } in messages {
        match ranges.last_mut() {
            Some((_, last)) if last.is_none_or(|last| start < last) => {}
            Some((first, last)) if *last == Some(start) && start - *first < JOINED_BYTES => *last = end,
            _ if end == Some(start) => {}
            _ => ranges.push((start, end)),
        }
    }
    ranges.into_iter().map(|(start, end)| Piece::of_messages(start, end)).collect()
}
