//! `skybrick site`: the viewer, datasets and their catalogue in a folder for any static host.
//!
//! Nothing is named before it is there, or deleted while it is named: objects come first, then
//! manifests, then the catalogue, and retired runs go last. Each file is put in place in one step.

mod copy;
mod folder;
mod page;
mod record;
mod run;
mod viewer;

use std::{collections::BTreeSet, num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{ValueHint, builder::NonEmptyStringValueParser};
use skybrick_bricks::MANIFEST_PATH;

pub use self::viewer::{CHECKSUMS, VIEWERS};
use self::{folder::Folder, record::Record, run::Run};
use crate::{
    catalogue,
    dataset::{self, Dataset},
    report::{counted, tell},
};

#[derive(clap::Args)]
pub struct Args {
    /// Datasets
    #[arg(required = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    folders: Vec<PathBuf>,
    /// The site's folder: a new or empty one, or one that this command has written
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Delete all but the N newest runs of each series that a DIR belongs to
    #[arg(long, value_name = "N")]
    keep: Option<NonZeroUsize>,
    /// The series that all DIRs belong to [default: by their title and grid]
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    title: Option<String>,
    /// Draw no picture for browsers that cannot run the viewer
    #[arg(long)]
    no_poster: bool,
}

pub fn run(args: Args) -> Result<()> {
    let mut sources = Vec::new();
    for source in &args.folders {
        // A schedule may well come upon a run whose first job has not ended.
        let is_begun = !dataset::is_at(source) && source.join(skybrick_convert::WORK_FOLDER).is_dir();
        if is_begun || Dataset::open(source)?.manifest.variables.is_empty() {
            tell(&format!("Skipped {}: it has nothing to draw yet", source.display()));
        } else {
            sources.push(source);
        }
    }
    let folder = Folder::open(&args.output)?;
    // Only now, with the lock: a job that has waited must not put back an older state.
    let runs = sources.into_iter().map(|source| Run::open(source)).collect::<Result<Vec<_>>>()?;
    let mut record = Record::load(&folder)?;
    let viewer = viewer::write(&folder, &mut record)?;
    let published = publish(&args, runs, &folder, &mut record)
        .and_then(|()| page::write_page(&folder, &mut record, &viewer));
    let tidied = remove_unlisted(&folder, &mut record);
    published.and(tidied)?;
    page::write_poster(&folder, &mut record, &viewer, !args.no_poster)?;
    tell(&format!("{} holds {}", args.output.display(), counted(record.entries.len(), "dataset")));
    Ok(())
}

/// `record` stays true to the folder, also on failure.
fn publish(args: &Args, mut runs: Vec<Run>, folder: &Folder, record: &mut Record) -> Result<()> {
    // The oldest first, so that a series is named as if its runs had come one by one.
    runs.sort_by_key(|run| (run.facts.start(), !record.knows(run)));
    let mut next = record.clone();
    let mut placed: Vec<(String, Run)> = Vec::new();
    for run in runs {
        let includes = |name: &str| match placed.iter().find(|(other, _)| other == name) {
            Some((_, other)) => run.fields.is_superset(&other.fields),
            None => run.includes(&folder.root.join(record::url(name))),
        };
        let name = next.admit(&run, args.title.as_deref(), &includes, folder);
        if let Some((_, rival)) = placed.iter().find(|(other, _)| *other == name) {
            ensure!(
                includes(&name),
                "{} and {} are different datasets of one run; publish each with a --title of its own",
                rival.source.display(),
                run.source.display()
            );
        }
        placed.retain(|(other, _)| *other != name);
        placed.push((name, run));
    }
    if let Some(count) = args.keep {
        let series: BTreeSet<_> =
            placed.iter().filter_map(|(name, _)| Some(next.entry(name)?.title.clone())).collect();
        series.iter().for_each(|title| next.retire(title, count.get()));
        placed.retain(|(name, _)| next.entry(name).is_some());
    }

    // So that a later job knows what this one has written, should it be killed.
    record.unlisted.extend(next.names_beyond(record));
    record.save(folder)?;
    let mut manifests = Vec::new();
    for (name, run) in &placed {
        let used = copy::objects(run, folder, name).with_context(|| run.source.display().to_string())?;
        let entry = next.entry_mut(name).expect("it was placed");
        entry.note_unused(copy::unused(folder, name, &used));
        manifests.push((name, run.public_manifest(&entry.title)?));
        if let Some(before) = record.entry_mut(name) {
            before.note_used(&used);
        }
    }
    record.save(folder)?;
    for (name, manifest) in manifests {
        if folder.update(&format!("{}{MANIFEST_PATH}", record::url(name)), &manifest)? {
            let title = next.entry(name).map_or("", |entry| &entry.title);
            tell(&format!("Published {}: {}", record::url(name), title));
        }
    }

    let retired = record.names_beyond(&next);
    next.unlisted =
        record.unlisted.union(&retired).filter(|name| next.entry(name).is_none()).cloned().collect();
    next.save(folder)?;
    *record = next;
    write_catalogue(folder, record)?;
    retired.iter().for_each(|name| tell(&format!("Retired {}", record::url(name))));
    Ok(())
}

fn write_catalogue(folder: &Folder, record: &Record) -> Result<()> {
    folder.update(catalogue::PATH, &serde_json::to_vec_pretty(&record.catalogue())?).map(drop)
}

/// Deletes retired runs, what failed jobs have left, and objects that have long been replaced.
fn remove_unlisted(folder: &Folder, record: &mut Record) -> Result<()> {
    // A job that was killed may have left one that still names them.
    write_catalogue(folder, record)?;
    for name in std::mem::take(&mut record.unlisted) {
        copy::remove(folder, &name)?;
    }
    for entry in &mut record.entries {
        for path in entry.take_expired() {
            folder.remove(&format!("{}{path}", record::url(&entry.name)))?;
        }
    }
    record.save(folder)
}
