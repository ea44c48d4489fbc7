//! `skybrick site`: the viewer, datasets and their catalogue in a folder or a bucket.
//!
//! Nothing is named before it is there, or deleted while it is named: objects come first, then
//! manifests, then the catalogue, and retired runs go last. Each file is put in place in one step.

mod bucket;
mod copy;
mod folder;
mod page;
mod record;
mod room;
mod run;
mod storage;
mod survey;
mod transfer;
mod viewer;

use std::{
    collections::BTreeSet,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};
use clap::{ValueHint, builder::NonEmptyStringValueParser};
use skybrick_bricks::MANIFEST_PATH;

pub use self::viewer::{CHECKSUMS, VIEWERS};
use self::{
    bucket::Bucket,
    copy::{Copy, Unsound},
    folder::Folder,
    record::Record,
    room::Room,
    run::Run,
    storage::Storage,
};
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
    /// A folder or s3://BUCKET/PREFIX: a new or empty one, or one that this command has written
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
    /// Read every file of each DIR's copy, and replace those that are damaged or missing
    #[arg(long)]
    repair: bool,
}

pub fn run(args: Args) -> Result<()> {
    add(&args, tell)
}

/// Publishes the runs of one series, and says only what has changed.
pub fn add_series(
    folders: Vec<PathBuf>,
    output: &Path,
    title: &str,
    keep: NonZeroUsize,
    no_poster: bool,
) -> Result<()> {
    let (output, title, keep) = (output.into(), Some(title.into()), Some(keep));
    add(&Args { folders, output, keep, title, no_poster, repair: false }, |_| {})
}

/// `sum_up` is told what the site holds in the end.
fn add(args: &Args, sum_up: fn(&str)) -> Result<()> {
    // A dataset that is damaged must not hold back the others.
    let (mut sources, mut faults) = (Vec::new(), Vec::new());
    for source in &args.folders {
        match has_fields(source) {
            Ok(true) => sources.push(source),
            Ok(false) => tell(&format!("Skipped {}: it has nothing to draw yet", source.display())),
            Err(fault) => faults.push(fault),
        }
    }
    let outcome = if sources.is_empty() && !faults.is_empty() {
        Ok(())
    } else {
        open_and_write(args, &sources, &mut faults).map(|summary| sum_up(&summary))
    };
    faults.extend(outcome.err());
    let last = faults.pop();
    faults.iter().for_each(|fault| tell(&format!("error: {fault:#}")));
    last.map_or(Ok(()), Err)
}

fn has_fields(source: &Path) -> Result<bool> {
    // A schedule may well come upon a run whose first job has not ended.
    let is_begun = !dataset::is_at(source)
        && source.join(skybrick_convert::WORK_FOLDER).is_dir()
        && !skybrick_convert::has_lost_manifest(source);
    Ok(!is_begun && !Dataset::open(source)?.manifest.variables.is_empty())
}

fn open_and_write(args: &Args, sources: &[&PathBuf], faults: &mut Vec<anyhow::Error>) -> Result<String> {
    let Some(address) = args.output.to_str().and_then(|text| text.strip_prefix(bucket::SCHEME)) else {
        return write(args, Arc::new(Folder::open(&args.output)?), sources, faults);
    };
    // One of these draws the poster, and gets as much stack as a main thread.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(bucket::CONNECTIONS).stack_size(8 << 20);
    threads.build()?.install(|| write(args, Arc::new(Bucket::open(address)?), sources, faults))
}

/// Publishes those of `sources` that are sound, and adds the others to `faults`. Tells what the site holds.
fn write(
    args: &Args,
    shared: Arc<dyn Storage>,
    sources: &[&PathBuf],
    faults: &mut Vec<anyhow::Error>,
) -> Result<String> {
    let site = &*shared;
    let (mut record, mut room) = (Record::load(site)?, Room::default());
    // Only now, with the lock: a job that has waited must not put back an older state.
    let runs =
        sources.iter().map(|source| Run::open(source, &shared, &record).map_err(|fault| faults.push(fault)));
    let mut runs: Vec<Run> = runs.flatten().collect();
    let published = loop {
        let attempt = viewer::write(site, &mut record, args.repair).and_then(|viewer| {
            publish(args, &runs, &shared, &mut record)?;
            page::write_page(site, &mut record, &viewer).map(|()| viewer)
        });
        let Err(error) = attempt else { break attempt };
        site.take_back();
        if let Some(Unsound(source)) = error.downcast_ref() {
            runs.retain(|run| run.source != *source);
            faults.push(error);
            continue;
        }
        let mut make_room = || {
            let retiring = record.names_beyond(&plan(args, &runs, &shared, &record)?.0);
            room.make(&shared, &mut record, &retiring)
        };
        if !(room::is_full(&error) && make_room().unwrap_or(false)) {
            break Err(error);
        }
    };
    let tidied = remove_unlisted(&shared, &mut record);
    let viewer = published?;
    tidied?;
    page::write_poster(&shared, &mut record, &runs, &viewer, !args.no_poster)?;
    Ok(format!("{site} holds {}", counted(record.entries.len(), "dataset")))
}

/// A run, and the name of its copy.
type Placed<'a> = (String, &'a Run);

/// The record as it will be, and the runs that it will list.
fn plan<'a>(
    args: &Args,
    runs: &'a [Run],
    site: &Arc<dyn Storage>,
    record: &Record,
) -> Result<(Record, Vec<Placed<'a>>)> {
    let mut runs = Vec::from_iter(runs);
    // The oldest first, so that a series is named as if its runs had come one by one.
    runs.sort_by_key(|run| (run.facts.start(), !record.knows(run)));
    let mut next = record.clone();
    let mut placed: Vec<Placed> = Vec::new();
    for run in runs {
        let includes = |name: &str| match placed.iter().find(|(other, _)| other == name) {
            Some((_, other)) => run.includes(other),
            None => run.includes_copy(&Copy::new(site, name)),
        };
        let name = next.admit(run, args.title.as_deref(), &includes, &**site);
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
        for (_, run) in placed.extract_if(.., |(name, _)| next.entry(name).is_none()) {
            let kept = counted(count.get(), "newer run");
            tell(&format!("Skipped {}: --keep leaves room only for {kept}", run.source.display()));
        }
    }
    Ok((next, placed))
}

/// `record` stays true to the site, also on failure.
fn publish(args: &Args, runs: &[Run], shared: &Arc<dyn Storage>, record: &mut Record) -> Result<()> {
    let (site, (mut next, placed)) = (&**shared, plan(args, runs, shared, record)?);
    // So that a later job knows what this one has written, should it be killed.
    record.unlisted.extend(next.names_beyond(record));
    record.save(site)?;
    let mut manifests = Vec::new();
    for (name, run) in &placed {
        let entry = next.entry_mut(name).expect("it was placed");
        let (manifest, used) = transfer::files(run, &Copy::new(shared, name), entry, args.repair)?;
        manifests.push((name, manifest));
        if let Some(before) = record.entry_mut(name) {
            before.note_used(&used);
        }
    }
    record.save(site)?;
    for (name, manifest) in manifests {
        if site.update(&format!("{}{MANIFEST_PATH}", record::url(name)), &manifest)? {
            let title = next.entry(name).map_or("", |entry| &entry.title);
            tell(&format!("Published {}: {}", record::url(name), title));
        }
    }

    let retired = record.names_beyond(&next);
    next.unlisted =
        record.unlisted.union(&retired).filter(|name| next.entry(name).is_none()).cloned().collect();
    next.save(site)?;
    *record = next;
    write_catalogue(site, record)?;
    retired.iter().for_each(|name| tell(&format!("Retired {}", record::url(name))));
    Ok(())
}

fn write_catalogue(site: &dyn Storage, record: &Record) -> Result<()> {
    site.update(catalogue::PATH, &serde_json::to_vec_pretty(&record.catalogue())?).map(drop)
}

/// Deletes retired runs, what failed jobs have left, and objects that have long been replaced.
fn remove_unlisted(shared: &Arc<dyn Storage>, record: &mut Record) -> Result<()> {
    let site = &**shared;
    // A job that was killed may have left one that still names them. A new site's names nothing, so
    // there a full disk is no reason to keep them.
    let catalogued = write_catalogue(site, record);
    if catalogued.is_err() && !site.lacks(catalogue::PATH) {
        return catalogued;
    }
    for name in std::mem::take(&mut record.unlisted) {
        Copy::new(shared, &name).remove()?;
    }
    for entry in &mut record.entries {
        let expired = entry.take_expired();
        Copy::new(shared, &entry.name).remove_files(expired)?;
    }
    catalogued.and(record.save(site))
}
