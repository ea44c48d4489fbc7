//! Fetches one step or scan, adds it to a dataset, and notes there that it need not be fetched again.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use skybrick_bricks::{ObjectId, Provider, from_json, to_json};
use skybrick_convert::{Delivery, Upkeep, WORK_FOLDER};
use skybrick_ingest::{
    Room,
    assemble::{Contents, Selection, without_panic},
    open_input,
};

use super::{
    chunks,
    client::{Client, Piece},
    table::{Kind, Source, Steps},
};
use crate::{convert, dataset, report::Progress};

/// What compressed files of one step or scan may unpack to.
const UNPACKED_BYTES: u64 = 1 << 30;
/// Names begin with their time, so the oldest go first.
const MOST_NOTED: usize = 4096;

/// Each with its URL.
pub enum Download {
    /// With its size.
    File(String, u64),
    /// One that comes with many steps, and is fetched only for the first.
    Shared(String),
    Messages(String, Vec<Piece>),
    /// A part of a radar's volume, with the size that is yet to be fetched, and where it is kept.
    Chunk(String, u64, PathBuf),
}

/// What a source's datasets say of their provider.
pub struct Promise {
    provider: Provider,
    /// From a run's start or a scan's, until the next should have come.
    shelf_life: Option<SignedDuration>,
    /// Only then will a next one come.
    pub is_kept_current: bool,
}

impl Promise {
    /// `steps` stand in for a forecast's own.
    pub fn new(source: &Source, steps: Option<&Steps>) -> Self {
        let forecast = if let Kind::Forecast(forecast) = &source.kind { Some(forecast) } else { None };
        let cycle = SignedDuration::from_hours(forecast.map_or(0, |it| it.cycle_hours.get()).into());
        let provider = Provider {
            credit: source.credit.clone(),
            terms: source.terms.clone(),
            planned_times: forecast.map(|forecast| steps.unwrap_or(&forecast.steps).0.len() as u32),
            stale_after: None,
        };
        let shelf_life = source.late_minutes.map(|late| cycle + SignedDuration::from_mins(late.into()));
        Self { provider, shelf_life, is_kept_current: false }
    }

    /// For the step or scan of that `name`, which begins with its run or time.
    pub fn provider(&self, name: &str) -> Provider {
        let stale_after = |life: SignedDuration| {
            let start: Timestamp = name.split_inclusive('Z').next()?.parse().ok()?;
            start.checked_add(life).ok()?.to_string().parse().ok()
        };
        let stale_after = self.shelf_life.filter(|_| self.is_kept_current).and_then(stale_after);
        Provider { stale_after, ..self.provider.clone() }
    }
}

/// A dataset that is filled from a source.
pub struct Destination<'a> {
    pub folder: &'a Path,
    pub title: &'a str,
    pub promise: &'a Promise,
    pub selection: &'a Selection,
    pub upkeep: Upkeep,
}

/// Of them all, in MB.
pub fn megabytes(downloads: &[Download]) -> f64 {
    let size = |download: &Download| match download {
        Download::File(_, size) | Download::Chunk(_, size, _) => *size as f64,
        Download::Shared(_) => 0.0,
        Download::Messages(_, pieces) => pieces.iter().map(|piece| piece.size() as f64).sum(),
    };
    downloads.iter().map(size).sum::<f64>() / 1e6
}

impl Destination<'_> {
    fn path(&self) -> PathBuf {
        self.folder.join(WORK_FOLDER).join("fetched.json")
    }

    fn noted(&self) -> BTreeSet<String> {
        let bytes = fs::read(self.path()).ok().filter(|_| dataset::is_at(self.folder));
        bytes.and_then(|bytes| from_json(&bytes).ok()).unwrap_or_default()
    }

    /// Another selection takes other parts of the same files.
    fn note(&self, name: &str) -> String {
        format!("{name} {}", ObjectId::of(format!("{} {:?}", self.title, self.selection).as_bytes()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.noted().contains(&self.note(name))
    }

    /// Afterwards it [has](Self::has) `name`.
    pub fn deliver(&self, client: &Client, downloads: Vec<Download>, name: &str) -> Result<()> {
        let progress = Progress::new();
        let has_chunks = matches!(downloads[..], [Download::Chunk(..), ..]);
        let (mut contents, urls) = self.open(client, downloads, &progress)?;
        // That chunks are missing is no news while they arrive, and the name tells it.
        if has_chunks {
            contents.skipped.clear();
        }
        if !urls.is_empty() {
            let delivery = Delivery { contents, provider: Some(self.promise.provider(name)) };
            convert::write(delivery, &urls, self.selection, self.upkeep, self.folder, progress)?;
        }
        self.remember(name);
        Ok(())
    }

    /// What `downloads` hold, and their URLs.
    pub fn open(
        &self,
        client: &Client,
        downloads: Vec<Download>,
        progress: &Progress,
    ) -> Result<(Contents, Vec<PathBuf>)> {
        let share = 1.0 / downloads.len() as f64;
        client.gauge.begin(megabytes(&downloads));
        let fetch = |download| {
            let (bytes, url) = match download {
                Download::File(url, _) => (client.file(&url)?, url),
                Download::Shared(url) => (client.shared_file(&url)?.map(Arc::unwrap_or_clone), url),
                Download::Messages(url, pieces) => (Some(client.pieces(&url, pieces)?), url),
                Download::Chunk(url, _, path) => (chunks::fetch(client, &url, path)?, url),
            };
            let bytes = bytes.with_context(|| format!("{url}: it is not there"))?;
            progress.advance("Fetching", share);
            Ok((url, bytes))
        };
        let (mut contents, room, mut urls) = (Contents::default(), Room::new(UNPACKED_BYTES), Vec::new());
        for (url, bytes) in client.each(downloads, fetch)? {
            contents.add(&url, without_panic(|| open_input(room.input(bytes))).with_context(|| url.clone())?);
            urls.push(url.into());
        }
        contents.complete()?;
        contents.retitle(self.title);
        Ok((contents, urls))
    }

    /// Afterwards it [has](Self::has) `name`.
    pub fn remember(&self, name: &str) {
        let noted = self.noted().into_iter().chain([self.note(name)]);
        let newest = Vec::from_iter(BTreeSet::from_iter(noted).into_iter().rev().take(MOST_NOTED));
        // Without it, they are only fetched again.
        fs::write(self.path(), to_json(&newest)).ok();
    }
}
