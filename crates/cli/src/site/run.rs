//! A dataset that is to be published, and what tells it from others.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use skybrick_bricks::{Fetch, FieldEntry, FieldIndex, MANIFEST_PATH, Manifest, ObjectId, Store};
use skybrick_convert::{
    files, is_rolling,
    walk::{self, Read},
};
use skybrick_field::{Grid, Projection, Time};

pub struct Run {
    pub source: PathBuf,
    pub manifest: Manifest,
    pub fields: BTreeSet<ObjectId>,
    /// The start of its folder's name.
    pub label: String,
    pub facts: Facts,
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
    is_rolling: bool,
}

impl Run {
    pub fn open(source: &Path) -> Result<Self> {
        let open = || {
            let manifest = Manifest::parse(&files::read(source.join(MANIFEST_PATH))?)?;
            let read = |request: &Fetch| files::fetch(source, request);
            let entries = field_entries(&read, &manifest)?;
            let ((first, &start), &end) = (entries.first().zip(manifest.times.first()))
                .zip(manifest.times.last())
                .context("it has nothing to draw")?;
            let field = walk::open::<FieldIndex>(&read, first.field)?;
            let runs: BTreeSet<Time> = entries.iter().filter_map(|entry| entry.run).collect();
            let path = source.canonicalize()?;
            let label = label(&path);
            let facts = Facts {
                model: manifest.title.clone(),
                grid: field.footprint(),
                source: ObjectId::of(path.as_os_str().as_encoded_bytes()),
                label: ObjectId::of(label.as_bytes()).to_string(),
                run: runs.first().copied().filter(|_| runs.len() == 1),
                times: [start, end],
                is_rolling: is_rolling(source),
            };
            let fields = entries.iter().map(|entry| entry.field.id).collect();
            anyhow::Ok(Self { source: source.into(), manifest, fields, label, facts })
        };
        open().with_context(|| source.display().to_string())
    }

    /// Whether the other came from a folder whose name begins alike.
    pub fn shares_label(&self, other: &Facts) -> bool {
        [&self.facts.label, &self.label].contains(&&other.label)
    }

    /// Whether it has every field of the dataset that `read` reads.
    pub fn includes(&self, read: Read) -> bool {
        let entries = || field_entries(read, &Manifest::parse(&read(&Fetch::file(MANIFEST_PATH))?)?);
        entries().is_ok_and(|entries| entries.iter().all(|entry| self.fields.contains(&entry.field.id)))
    }

    /// Without the converter's records, which stay behind.
    pub fn public_manifest(&self, title: &str) -> Result<Vec<u8>> {
        let manifest = Manifest { title: title.into(), ledger: None, ..self.manifest.clone() };
        manifest.to_bytes().map_err(anyhow::Error::msg)
    }
}

fn field_entries(read: Read, manifest: &Manifest) -> Result<Vec<FieldEntry>> {
    let mut entries = Vec::new();
    for variable in &manifest.variables {
        let index = Store::default().resolve(read, |store| store.fields_of(variable))?;
        entries.extend_from_slice(&index.fields);
    }
    Ok(entries)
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
