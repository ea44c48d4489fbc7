//! What the command has written to a site, and which series each dataset belongs to.
//!
//! When in doubt two datasets are kept apart, since one that is taken for another replaces it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    io,
    time::SystemTime,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use skybrick_bricks::{MANIFEST_PATH, ObjectId, UNDATED};
use skybrick_convert::files::has_expired;
use skybrick_field::Time;

use super::{
    run::{Facts, Run},
    storage::{Storage, WORK_FOLDER},
    survey::Tally,
};
use crate::{
    catalogue::{Catalogue, Listing},
    render::Subject,
};

const LONGEST_SLUG: usize = 40;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// The newest first.
    pub entries: Vec<Entry>,
    /// The datasets that are being copied, or are yet to be deleted.
    pub unlisted: BTreeSet<String>,
    /// The viewer's files by their paths; those of an earlier version with the time of its end.
    pub viewer: BTreeMap<String, Option<SystemTime>>,
    /// The checksums of the pages that the command has written. Any other page is the owner's.
    pub pages: BTreeSet<ObjectId>,
    /// The checksum of the manifest that the poster shows.
    pub poster: Option<ObjectId>,
    /// What it shows of that, and the checksum of all that its picture depends on.
    #[serde(default)]
    pub poster_subject: Option<(Subject, ObjectId)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Of its folder; it never changes.
    pub name: String,
    /// Of its series.
    pub title: String,
    pub facts: Facts,
    #[serde(default)]
    pub tally: Option<Tally>,
    /// The files that only earlier manifests lead to, each with the time when that was found.
    unused: BTreeMap<String, SystemTime>,
}

pub fn url(name: &str) -> String {
    format!("data/{name}/")
}

fn path() -> String {
    format!("{WORK_FOLDER}/record.json")
}

impl Record {
    pub fn load(site: &dyn Storage) -> Result<Self> {
        let cannot_read = || format!("{} cannot be read", site.name(&path()));
        let bytes = match site.read(&path()) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => bytes.with_context(cannot_read)?,
        };
        let mut record: Self = serde_json::from_slice(&bytes)
            .with_context(|| format!("{}; write the site to a new folder", cannot_read()))?;
        // On a full disk a run is deleted before the record can say so.
        let is_gone = |entry: &mut Entry| site.lacks(&format!("{}{MANIFEST_PATH}", url(&entry.name)));
        record.unlisted.extend(record.entries.extract_if(.., is_gone).map(|entry| entry.name));
        Ok(record)
    }

    pub fn save(&self, site: &dyn Storage) -> Result<()> {
        site.update(&path(), &serde_json::to_vec(self)?).map(drop)
    }

    pub fn catalogue(&self) -> Catalogue {
        let listing = |Entry { name, title, facts, .. }: &Entry| Listing {
            url: url(name),
            title: title.clone(),
            run: facts.run,
            times: facts.times,
        };
        Catalogue::new(self.entries.iter().map(listing).collect())
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    pub fn entry_mut(&mut self, name: &str) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.name == name)
    }

    /// Whether an earlier state of `run` has come from the same folder.
    pub fn knows(&self, run: &Run) -> bool {
        self.entries.iter().any(|entry| run.facts.continues(&entry.facts))
    }

    /// The names of the entries that `other` lacks.
    pub fn names_beyond(&self, other: &Self) -> BTreeSet<String> {
        self.entries
            .iter()
            .map(|entry| entry.name.clone())
            .filter(|name| other.entry(name).is_none())
            .collect()
    }

    /// Enters a run, or brings its entry up to date. Gives its name. `includes` tells whether the
    /// run has all that the entry of a name has.
    pub fn admit(
        &mut self,
        run: &Run,
        title: Option<&str>,
        includes: &dyn Fn(&str) -> bool,
        site: &dyn Storage,
    ) -> String {
        let facts = run.facts.clone();
        let mut entry = match self.earlier_state(&facts, title, includes) {
            Some(at) => Entry { facts, ..self.entries.remove(at) },
            None => {
                let title = title.map_or_else(|| self.series_of(run), Into::into);
                let name = self.free_name(&title, &facts, site);
                Entry { name, title, facts, tally: None, unused: BTreeMap::new() }
            }
        };
        entry.title = title.map_or(entry.title, Into::into);
        let name = entry.name.clone();
        self.entries.push(entry);
        self.entries.sort_by_key(|entry| (Reverse(entry.facts.start()), entry.name.clone()));
        name
    }

    /// Drops all but the `count` newest entries of a series.
    pub fn retire(&mut self, title: &str, count: usize) {
        let mut seen = 0;
        self.entries.retain(|entry| {
            seen += usize::from(entry.title == title);
            entry.title != title || seen <= count
        });
    }

    fn earlier_state(
        &self,
        new: &Facts,
        title: Option<&str>,
        includes: &dyn Fn(&str) -> bool,
    ) -> Option<usize> {
        let find = |is_it: &dyn Fn(&Entry) -> bool| {
            self.entries.iter().position(|entry| entry.facts.same_period(new) && is_it(entry))
        };
        find(&|entry| title == Some(&entry.title) && entry.facts.start() == new.start())
            .or_else(|| find(&|entry| new.continues(&entry.facts)))
            .or_else(|| {
                find(&|entry| title.is_none_or(|title| title == entry.title) && includes(&entry.name))
            })
    }

    /// The title of a series of the same model that lacks this run, or else a new one.
    fn series_of(&self, run: &Run) -> String {
        let new = &run.facts;
        let has_run = |title: &str| {
            self.entries.iter().any(|entry| entry.title == title && entry.facts.start() == new.start())
        };
        let kin = self.entries.iter().filter(|entry| entry.facts.same_model(new) && !has_run(&entry.title));
        if let Some(entry) = kin.min_by_key(|entry| !run.shares_label(&entry.facts)) {
            return entry.title.clone();
        }
        let is_free = |title: &str| self.entries.iter().all(|entry| entry.title != title);
        if is_free(&new.model) || run.label.is_empty() {
            numbered(&new.model, ' ', is_free)
        } else {
            numbered(&format!("{} ({})", new.model, run.label), ' ', is_free)
        }
    }

    /// Such as `ecmwf-20181115-1200`.
    fn free_name(&self, title: &str, facts: &Facts, site: &dyn Storage) -> String {
        let words =
            title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
        name.truncate(LONGEST_SLUG);
        let mut name = if name.is_empty() { "data" } else { name.trim_end_matches('-') }.to_owned();
        let start = facts.start();
        if start != UNDATED {
            let Time { year, month, day, hour, minute, .. } = start;
            name += &format!("-{year:04}{month:02}{day:02}-{hour:02}{minute:02}");
        }
        numbered(&name, '-', |name| {
            let is_foreign = !self.unlisted.contains(name) && site.has(&url(name));
            self.entry(name).is_none() && !is_foreign
        })
    }
}

/// `name`, or else the first free one of `name 2`, `name 3` and so on.
fn numbered(name: &str, separator: char, is_free: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|n: u64| format!("{name}{separator}{n}")));
    names.find(|name| is_free(name)).expect("numbers do not end")
}

impl Entry {
    pub fn note_unused(&mut self, paths: Vec<String>) {
        let since = |path: &String| self.unused.get(path).copied().unwrap_or_else(SystemTime::now);
        self.unused = paths.iter().map(|path| (path.clone(), since(path))).collect();
    }

    pub fn note_used(&mut self, paths: &BTreeSet<String>) {
        self.unused.retain(|path, _| !paths.contains(path));
    }

    pub fn expire_unused(&mut self) {
        self.unused.values_mut().for_each(|since| *since = SystemTime::UNIX_EPOCH);
    }

    /// The files that no open page can still need.
    pub fn take_expired(&mut self) -> Vec<String> {
        let expired = self.unused.extract_if(.., |_, since| has_expired(*since, self.facts.is_rolling));
        expired.map(|(path, _)| path).collect()
    }
}
