//! Finds a forecast's runs, and the messages that are wanted of each step.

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
    index::{Format, Level, Message},
    table::{Field, Files, Forecast, Role, fill},
};

/// No provider is later with a run.
const LONGEST_DELAY: SignedDuration = SignedDuration::from_hours(48);
/// Neighbouring messages come in one request up to this size, beyond which two are faster.
const JOINED_BYTES: u64 = 8 << 20;

pub struct Runs {
    forecast: Forecast,
    root: String,
    fields: Vec<Field>,
    levels: Vec<Span<f64>>,
    pub steps: Vec<u16>,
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
        ensure!(
            forecast.index.is_some() != forecast.files.is_some(),
            "it must have either an index or files"
        );
        let levels =
            if selection.levels.is_empty() { vec![forecast.levels] } else { selection.levels.clone() };
        let (fields, steps) = (wanted(&forecast.fields, &selection.variables)?, forecast.steps.0.clone());
        Ok(Self { forecast, root, fields, levels, steps })
    }

    /// The newest that has `step` and follows `after`.
    pub fn newest(&self, client: &Client, step: u16, after: Option<Timestamp>) -> Result<Option<Timestamp>> {
        for run in self.runs_until(Timestamp::now())?.take_while(|&run| Some(run) > after) {
            if self.downloads(client, run, step, Share::All)?.is_some() {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// The newest that began by a period's start and has the steps that span it, which become its `steps`.
    pub fn cover(&mut self, client: &Client, period: [Timestamp; 2]) -> Result<Option<Timestamp>> {
        let all = &self.forecast.steps.0;
        for run in self.runs_until(period[0])? {
            let [from, to] = period.map(|time| time.duration_since(run).as_secs_f64() / 3600.0);
            let first = all.partition_point(|&step| f64::from(step) <= from).saturating_sub(1);
            let Some(last) = all.iter().position(|&step| f64::from(step) >= to) else { break };
            if self.downloads(client, run, all[last], Share::All)?.is_some() {
                self.steps = all[first.min(last)..=last].into();
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// Those that may be the newest at a time, the latest first.
    fn runs_until(&self, time: Timestamp) -> Result<impl Iterator<Item = Timestamp> + use<>> {
        let cycle = 3600 * i64::from(self.forecast.cycle_hours.get());
        let latest = Timestamp::from_second(time.as_second().div_euclid(cycle) * cycle)?;
        let runs = std::iter::successors(Some(latest), move |run| {
            run.checked_sub(SignedDuration::from_secs(cycle)).ok()
        });
        Ok(runs.take_while(move |&run| time.duration_since(run) < LONGEST_DELAY))
    }

    /// The first that is asked for, for a message.
    pub fn url(&self, run: Timestamp, step: u16) -> String {
        let member = self.forecast.members.first().map_or("", String::as_str);
        match (self.forecast.index, &self.forecast.files) {
            (Some(format), _) => {
                self.urls(run, step, &[("{member}", member)]).first().map(|url| format.url_of(url))
            }
            (_, files) => files.iter().flat_map(|it| self.file_urls(it, run, step, &self.fields[0])).next(),
        }
        .unwrap_or_default()
    }

    /// One for each of the keys.
    fn urls(&self, run: Timestamp, step: u16, others: &[(&str, &str)]) -> Vec<String> {
        let [plain, two, three] = [1, 2, 3].map(|width| format!("{step:0width$}"));
        let others = [&[("{step}", &*plain), ("{step2}", &two), ("{step3}", &three)], others].concat();
        self.forecast.keys.iter().map(|key| format!("{}{}", self.root, fill(key, run, &others))).collect()
    }

    fn has_level(&self, hpa: &f64) -> bool {
        self.levels.iter().any(|span| span.contains(hpa))
    }

    /// `None` unless all of the step is there.
    pub fn downloads(
        &self,
        client: &Client,
        run: Timestamp,
        step: u16,
        share: Share,
    ) -> Result<Option<Vec<Download>>> {
        let is_shared = |field: &&Field| {
            share == Share::All
                || field.role == Role::Mesh
                || (field.role == Role::First) == (share == Share::First)
        };
        let fields = Vec::from_iter(self.fields.iter().filter(is_shared));
        let mut downloads = match (self.forecast.index, &self.forecast.files) {
            (Some(format), _) => {
                let members = self.forecast.members.iter().map(String::as_str);
                let members = members.chain(self.forecast.members.is_empty().then_some(""));
                all_of(client, members.collect(), |member| {
                    self.messages(client, format, self.urls(run, step, &[("{member}", member)]), &fields)
                })?
            }
            (_, files) => {
                let urls = |is_mesh: bool, step| {
                    let fields = fields.iter().filter(move |field| (field.role == Role::Mesh) == is_mesh);
                    fields.flat_map(move |field| {
                        files.iter().flat_map(move |it| self.file_urls(it, run, step, field))
                    })
                };
                let file = |url: String| Ok(client.size(&url)?.map(|size| Download::File(url, size)));
                let own = all_of(client, urls(false, step).collect(), file)?;
                own.map(|own| own.into_iter().chain(urls(true, 0).map(Download::Shared)).collect())
            }
        };
        if let Some(downloads) = &mut downloads {
            downloads
                .retain(|download| !matches!(download, Download::Messages(_, pieces) if pieces.is_empty()));
            let is_empty = share == Share::All && downloads.is_empty();
            ensure!(!is_empty, "{} has none of the fields and levels that are wanted", self.url(run, step));
        }
        Ok(downloads)
    }

    fn file_urls(&self, files: &Files, run: Timestamp, step: u16, field: &Field) -> Vec<String> {
        let of_pressure = |hpa: &f64| files.level.replace("{pa}", &(100.0 * hpa).to_string());
        let pressures = || files.hpa.iter().filter(|hpa| self.has_level(hpa)).map(of_pressure).collect();
        let levels: Vec<String> = field.level.clone().map_or_else(pressures, |level| vec![level]);
        let urls = |level: &String| self.urls(run, step, &[("{field}", &field.index), ("{level}", level)]);
        levels.iter().filter_map(|level| urls(level).into_iter().next()).collect()
    }

    /// Those of `fields` in the first of `urls` that has an index.
    fn messages(
        &self,
        client: &Client,
        format: Format,
        urls: Vec<String>,
        fields: &[&Field],
    ) -> Result<Option<Download>> {
        let is_wanted = |message: &&Message| {
            fields.iter().filter(|field| field.index == message.name).any(|field| match &message.level {
                Level::Hpa(hpa) => field.level.is_none() && self.has_level(hpa),
                Level::Other(level) => field.level.as_ref() == Some(level),
            })
        };
        for url in urls {
            if let Some(index) = client.shared_file(&format.url_of(&url))? {
                let messages =
                    format.parse(&String::from_utf8_lossy(&index)).with_context(|| format.url_of(&url))?;
                return Ok(Some(Download::Messages(url, joined(messages.iter().filter(is_wanted)))));
            }
        }
        Ok(None)
    }
}

/// What `find` gives for each of `items`, unless any is not there. The first goes alone, so that a step
/// that has not begun costs one request.
fn all_of<T: Send>(
    client: &Client,
    mut items: Vec<T>,
    find: impl Fn(T) -> Result<Option<Download>> + Sync,
) -> Result<Option<Vec<Download>>> {
    let rest = items.split_off(items.len().min(1));
    let Some(first) = client.each(items, &find)?.into_iter().collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    Ok(first.into_iter().map(Some).chain(client.each(rest, find)?).collect())
}

/// What `variables` are or are derived from; without any, the usual fields.
pub fn wanted(fields: &[Field], variables: &[String]) -> Result<Vec<Field>> {
    let is_usual = |field: &&Field| {
        matches!(field.role, Role::Ground | Role::Mesh) || variables.is_empty() && field.role != Role::Extra
    };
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
    ensure!(!wanted.is_empty(), "it has no fields");
    Ok(fields.iter().filter(|field| wanted.iter().any(|it| it.name == field.name)).cloned().collect())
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
