//! Writes weather files into a dataset, or adds them to one.
//!
//! A job first stores each variable of its input as it is, then *links*: it joins what the dataset
//! now holds to surface pressures and 3-D coordinates, and computes the derived fields. Linking
//! reads only stored values, never the files, so its result is the same to the byte however the
//! input was split over jobs. Deriving from the files would save one decoding, but u of an earlier
//! job is known only as stored.
//!
//! Objects are immutable and the manifest is replaced in one step, so nothing that a job does shows
//! until all of it does.

mod arrays;
mod disk;
mod error;
pub mod files;
mod folder;
mod ledger;
mod link;
mod listing;
mod memory;
mod stored;
mod sweep;
mod workers;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use skybrick_bricks::Manifest;
use skybrick_ingest::{
    Skipped,
    assemble::{Contents, Part, Selection, gather},
};

pub use disk::WORK_FOLDER;
pub use error::Error;
pub use memory::{Converted, Limits, Refusal, convert_in_memory};

use crate::{arrays::Arrays, disk::Disk, folder::Folder, ledger::Ledger, link::Job};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Storing,
    Linking,
}

/// Told each share of a stage's work that is done; a stage's shares add up to 1.
pub type Progress<'a> = &'a (dyn Fn(Stage, f64) + Sync);

#[derive(Debug)]
pub struct Report {
    pub manifest: Manifest,
    /// Whether the job brought anything new.
    pub changed: bool,
    /// What is in the input but not in the dataset.
    pub skipped: BTreeSet<Skipped>,
    /// What is kept in the dataset but cannot be drawn until more arrives.
    pub waiting: BTreeSet<Skipped>,
}

/// Adds the selected part of `contents` to the dataset in `folder`, which is made if need be.
/// On failure the dataset is as it was.
pub fn convert(
    mut contents: Contents,
    selection: &Selection,
    folder: &Path,
    progress: Progress,
) -> Result<Report, Error> {
    let parts = take_parts(&mut contents, selection)?;
    let disk = Arc::new(Disk::open(folder)?);
    let folder = Folder(disk.clone());
    let report = add(&folder, &parts, contents, selection, progress);
    sweep::finish(&folder, &disk, report.is_ok());
    report
}

fn take_parts(contents: &mut Contents, selection: &Selection) -> Result<Vec<Part>, Error> {
    selection.apply(contents)?;
    let parts = gather(std::mem::take(&mut contents.parts), &[])?;
    if parts.is_empty() {
        return Err(Error::NothingToConvert(std::mem::take(&mut contents.skipped)));
    }
    Ok(parts)
}

fn add(
    folder: &Folder,
    parts: &[Part],
    contents: Contents,
    selection: &Selection,
    progress: Progress,
) -> Result<Report, Error> {
    // A conflict that shows in the descriptions is refused before the long work.
    Ledger::of(folder, folder.manifest()?.as_ref())?
        .admit(contents.title.as_deref(), parts.iter().map(|part| (&part.label, &*part.origin)))?;

    let arrays = Arrays::new(folder.clone());
    let size = |part: &Part| (part.label.grid.point_count() * part.planes.count()) as f64;
    let total: f64 = parts.iter().map(size).sum();
    let width = workers::width(parts.iter().map(|part| &part.label), workers::STORING_BYTES);
    let store = |part: &Part| {
        let stored = arrays.store(part, &|share| progress(Stage::Storing, share * size(part) / total))?;
        Ok((stored, part.origin.clone()))
    };
    let job =
        Job { parts: workers::map(parts, width, store)?, title: contents.title, wanted: selection.wanted() };

    // Linking is slow, so it is done before taking the lock. If another job has published since,
    // it is done again, which computes only what that job's parts have changed.
    let before = folder.manifest()?;
    let mut linked = job.link(&arrays, before.as_ref(), &|share| progress(Stage::Linking, share))?;
    let publisher = folder.publisher()?;
    let current = folder.manifest()?;
    if current != before {
        linked = job.link(&arrays, current.as_ref(), &|_| {})?;
    }
    let changed = current.as_ref() != Some(&linked.manifest);
    if changed {
        publisher.publish(&linked.manifest)?;
    }
    Ok(Report { manifest: linked.manifest, changed, skipped: contents.skipped, waiting: linked.waiting })
}
