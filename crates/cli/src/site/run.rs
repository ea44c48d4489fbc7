//! A dataset that is to be published, and what tells it from others.

use std::{
    collections::BTreeSet,
    fs::File,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use skybrick_bricks::{FieldEntry, FieldIndex, MANIFEST_PATH, Manifest, ObjectId, Store};
use skybrick_convert::{
    files, is_rolling,
    walk::{self, Earlier, Read, Walk},
};
use skybrick_field::{Grid, Projection, Time};

use super::{
    copy::Copy,
    record::{Entry, Record},
    storage::Storage,
};

const NOTHING: &str = "it has nothing to draw";

pub struct Run {
    pub source: PathBuf,
    pub manifest: Manifest,
    /// The start of its folder's name.
    pub label: String,
    pub facts: Facts,
    /// `None` if they cannot all be read.
    fields: OnceLock<Option<BTreeSet<ObjectId>>>,
    _hold: Option<File>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Facts {
    /// The dataset's own title, which may be no more than a centre's name.
    pub model: String,
    grid: Grid,
    /// The checksum of its folder's path, which is nobody else's business.
    source: ObjectId,
    /// The checksum of its label, likewise; in older records, the label itself.
    label: String,
    /// Where all fields are of one forecast.
    pub run: Option<Time>,
    pub times: [Time; 2],
    /// Whether it keeps a window of times, so that two of its states need have none in common.
    #[serde(default)]
    pub is_rolling: bool,
}

impl Run {
    pub fn open(source: &Path, site: &Arc<dyn Storage>, record: &Record) -> Result<Self> {
        let open = || {
            let hold = skybrick_convert::hold(source);
            let manifest = Manifest::parse(&files::read(source.join(MANIFEST_PATH))?)?;
            let (&start, &end) = manifest.times.first().zip(manifest.times.last()).context(NOTHING)?;
            let path = source.canonicalize()?;
            let (label, folder) = (label(&path), ObjectId::of(path.as_os_str().as_encoded_bytes()));
            let earlier = record.entries.iter().find(|entry| entry.facts.source == folder);
            let (grid, run) = match earlier.filter(|entry| keeps_facts(source, &manifest, site, entry)) {
                Some(Entry { facts, .. }) => (facts.grid.clone(), facts.run),
                None => grid_and_run(&|request| files::fetch(source, request), &manifest)?,
            };
            let facts = Facts {
                model: manifest.title.clone(),
                grid,
                source: folder,
                label: ObjectId::of(label.as_bytes()).to_string(),
                run,
                times: [start, end],
                is_rolling: is_rolling(source),
            };
            let fields = OnceLock::new();
            anyhow::Ok(Self { source: source.into(), manifest, label, facts, fields, _hold: hold })
        };
        open().with_context(|| source.display().to_string())
    }

    /// Whether the other came from a folder whose name begins alike.
    pub fn shares_label(&self, other: &Facts) -> bool {
        [&self.facts.label, &self.label].contains(&&other.label)
    }

    /// Whether it has every field of the other.
    pub fn includes(&self, other: &Self) -> bool {
        self.fields().zip(other.fields()).is_some_and(|(own, others)| own.is_superset(others))
    }

    /// Likewise.
    pub fn includes_copy(&self, copy: &Copy) -> bool {
        let read = |request: &_| copy.read_near(&self.source, request);
        let others = copy.manifest().and_then(|(manifest, _)| field_ids(&read, &manifest));
        self.fields().zip(others).is_some_and(|(own, others)| own.is_superset(&others))
    }

    fn fields(&self) -> Option<&BTreeSet<ObjectId>> {
        let read = |request: &_| files::fetch(&self.source, request);
        self.fields.get_or_init(|| field_ids(&read, &self.manifest)).as_ref()
    }
}

/// Whether the pages in which `manifest` differs from a published one bear out that one's facts, so that
/// the others need not be read.
fn keeps_facts(source: &Path, manifest: &Manifest, site: &Arc<dyn Storage>, entry: &Entry) -> bool {
    let copy = Copy::new(site, &entry.name);
    let is_recorded = |(_, checksum): &(_, ObjectId)| entry.tally.is_some_and(|it| it.manifest == *checksum);
    let Some((published, _)) = copy.manifest().filter(is_recorded) else { return false };
    let read = |request: &_| copy.read_near(source, request);
    let mut walk = Walk::new(&read);
    let pages = walk.pages(manifest, Some(Earlier { manifest: &published, read: &read }));
    let (new, old) = (runs(&pages.new), runs(&pages.old));
    let is_borne_out = if new.is_empty() { old.is_empty() } else { only(&new) == entry.facts.run };
    pages.is_any_shared && is_borne_out && walk.faults.is_empty()
}

fn grid_and_run(read: Read, manifest: &Manifest) -> Result<(Grid, Option<Time>)> {
    let lead = manifest.variables.first().context(NOTHING)?;
    let index = Store::default().resolve(read, |store| store.fields_of(lead))?;
    let first = walk::open::<FieldIndex>(read, index.fields.first().context(NOTHING)?.field)?;
    Ok((first.footprint(), only(&runs(&field_entries(read, manifest)?))))
}

fn runs(entries: &[FieldEntry]) -> BTreeSet<Time> {
    entries.iter().filter_map(|entry| entry.run).collect()
}

fn only(runs: &BTreeSet<Time>) -> Option<Time> {
    runs.first().copied().filter(|_| runs.len() == 1)
}

fn field_entries(read: Read, manifest: &Manifest) -> Result<Vec<FieldEntry>> {
    let mut walk = Walk::new(read);
    let entries = walk.pages(manifest, None).new;
    walk.faults.pop().map_or(Ok(entries), |fault| Err(fault.into()))
}

fn field_ids(read: Read, manifest: &Manifest) -> Option<BTreeSet<ObjectId>> {
    Some(field_entries(read, manifest).ok()?.iter().map(|entry| entry.field.id).collect())
}

/// `nam` for both `nam_2007-01-24` and `nam/2007012400`.
fn label(folder: &Path) -> String {
    let leading_words = |name: &std::ffi::OsStr| {
        let name = name.to_string_lossy();
        let words = name.split(|letter: char| !letter.is_alphanumeric());
        words.take_while(|word| word.starts_with(char::is_alphabetic)).collect::<Vec<_>>().join(" ")
    };
    folder.iter().rev().take(2).map(leading_words).find(|label| !label.is_empty()).unwrap_or_default()
}

impl Facts {
    /// By which runs are ordered.
    pub fn start(&self) -> Time {
        self.run.unwrap_or(self.times[0])
    }

    pub fn continues(&self, earlier: &Self) -> bool {
        self.source == earlier.source && self.same_model(earlier) && self.same_period(earlier)
    }

    pub fn same_model(&self, other: &Self) -> bool {
        self.model == other.model && self.same_domain(other)
    }

    fn same_domain(&self, other: &Self) -> bool {
        let (a, b) = (&self.grid, &other.grid);
        // A radar's reach changes with its scan, and its neighbour's site may well lie within it.
        if matches!(a.projection, Projection::AzimuthalEquidistant { .. }) {
            return a.projection == b.projection;
        }
        // A nest may move between runs.
        a.shape() == b.shape()
            && (a.y.mean_step() / b.y.mean_step() - 1.0).abs() < 0.01
            && a.stencil(b.lon_lat(b.shape().map(|count| count / 2))).is_some()
    }

    /// Scans and analyses have no one run, and may gain times at either end.
    pub fn same_period(&self, other: &Self) -> bool {
        match self.run.zip(other.run) {
            _ if self.is_rolling && self.source == other.source => true,
            Some((a, b)) => a == b,
            None => self.times[0] <= other.times[1] && other.times[0] <= self.times[1],
        }
    }
}
