//! Writes weather files into a dataset, or adds them to one.
//!
//! For each time and member, a job first stores the variables of its input as they are, then *links*:
//! it joins what the dataset now holds to surface pressures and 3-D coordinates, and computes the
//! derived fields. Linking reads only stored values, never the files, so its fields are the same to
//! the byte however the input was split over jobs; only their packs differ. What was just stored is still in memory then.
//!
//! Objects are immutable and the manifest is replaced in one step, so nothing that a job does shows
//! until all of it does.

mod arrays;
mod arrival;
mod disk;
#[cfg(target_os = "linux")]
mod early_flush;
mod error;
pub mod files;
mod folder;
mod job;
mod kept;
mod ledger;
mod link;
mod listing;
mod means;
mod memory;
mod mend;
mod replace;
mod scans;
mod steps;
mod stored;
mod sweep;
pub mod walk;
mod window;
mod workers;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use skybrick_bricks::{Manifest, Provider};
use skybrick_ingest::{
    Remark,
    assemble::{Contents, Part, Selection, gather},
    memory::Scratch,
};

pub use disk::{WORK_FOLDER, has_lost_manifest, hold};
pub use error::Error;
pub use means::add_means;
pub use memory::{Converted, Limits, Refusal, convert_in_memory};
pub use window::{Window, is_rolling};

use crate::{
    arrival::Arrival,
    disk::Disk,
    folder::{Folder, Publisher},
    job::{Job, Linked},
    sweep::Turnover,
};

/// Told each share of the work that is done. The shares add up to 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// What a job may take out of the dataset. By default it only adds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Upkeep {
    /// Older times are dropped, and not converted.
    pub keep: Option<Window>,
    /// Where the input contradicts the dataset, it wins.
    pub replace: bool,
}

/// What a job is given.
pub struct Delivery {
    pub contents: Contents,
    /// Without one, the dataset's stays.
    pub provider: Option<Provider>,
}

impl From<Contents> for Delivery {
    fn from(contents: Contents) -> Self {
        Self { contents, provider: None }
    }
}

#[derive(Debug)]
pub struct Report {
    pub manifest: Manifest,
    /// Whether the job brought anything new.
    pub changed: bool,
    /// What is in the input but not in the dataset.
    pub skipped: BTreeSet<Remark>,
    /// What the input does not state, and was concluded.
    pub inferred: BTreeSet<Remark>,
    /// What is kept in the dataset but cannot be drawn until more arrives.
    pub waiting: BTreeSet<Remark>,
    /// The times that have left the window.
    pub dropped: BTreeSet<Remark>,
    /// What has given way to the input.
    pub replaced: BTreeSet<Remark>,
}

/// Adds the selected part of `contents` to the dataset in `folder`, which is made if need be.
/// On failure the dataset is as it was.
pub fn convert(
    contents: Contents,
    selection: &Selection,
    folder: &Path,
    progress: Progress,
) -> Result<Report, Error> {
    update(contents, selection, Upkeep::default(), folder, progress)
}

/// As [`convert`], and takes out what `upkeep` says.
pub fn update(
    delivery: impl Into<Delivery>,
    selection: &Selection,
    upkeep: Upkeep,
    folder: &Path,
    progress: Progress,
) -> Result<Report, Error> {
    let mut delivery = delivery.into();
    let parts = take_parts(&mut delivery.contents, selection)?;
    let disk = Arc::new(Disk::open(folder)?);
    let scratch = Scratch::new(disk.drafts.folder());
    let outcome = add(disk.clone(), &parts, delivery, selection, upkeep, progress);
    drop(scratch);
    let dataset = Folder::new(disk.clone());
    let report = outcome.map(|(report, turnover)| {
        if upkeep.keep.is_some() {
            window::mark_rolling(folder);
        }
        sweep::after_job(&dataset, &disk, turnover).ok();
        report
    });
    disk.close(|follows_killed_job| _ = sweep::at_rest(&dataset, &disk, follows_killed_job));
    report
}

fn take_parts(contents: &mut Contents, selection: &Selection) -> Result<Vec<Part>, Error> {
    contents.complete()?;
    selection.apply(contents)?;
    let parts = gather(std::mem::take(&mut contents.parts), &[])?;
    if parts.is_empty() {
        return Err(Error::NothingToConvert(std::mem::take(&mut contents.skipped)));
    }
    Ok(parts)
}

fn add(
    files: Arc<dyn Publisher>,
    parts: &[Part],
    Delivery { contents, provider }: Delivery,
    selection: &Selection,
    upkeep: Upkeep,
    progress: Progress,
) -> Result<(Report, Turnover), Error> {
    let folder = Folder::new(files.clone());
    let cannot_write = |cause| folder.cannot_write(cause);
    let job = Job {
        arrivals: Arrival::all(parts),
        title: contents.title,
        provider,
        claims: contents.claims,
        wanted: selection.wanted(),
        upkeep,
        memos: Arc::default(),
    };

    // Linking is slow, so it is done before taking the lock. If another job has published since, it
    // is done again, which computes only what that job's parts have changed.
    let mut before = folder.manifest_bytes()?;
    let mut linked = job.link(&folder, before.as_deref(), progress)?;
    let mut catch_up = || {
        let current = folder.manifest_bytes()?;
        if current != before {
            linked = job.link(&folder, current.as_deref(), &|_| {})?;
            before = current;
        }
        Ok::<_, Error>(())
    };
    files.flush().map_err(cannot_write)?;
    catch_up()?;
    let _lock = files.lock().map_err(cannot_write)?;
    catch_up()?;
    files.publish(&linked.manifest, &linked.bytes).map_err(cannot_write)?;
    let Linked { manifest, bytes, turnover, waiting, mut skipped, dropped, replaced } = linked;
    skipped.extend(contents.skipped);
    let (changed, inferred) = (before != Some(bytes), contents.inferred);
    Ok((Report { manifest, changed, skipped, inferred, waiting, dropped, replaced }, turnover))
}
