//! Removes what jobs have replaced, once no open page should need it, and what killed jobs have left.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use skybrick_bricks::{Kind, Manifest, ObjectId, to_json};

use crate::{
    Error,
    disk::{Disk, WORK_FOLDER},
    files::{self, has_expired},
    folder::{Files, Folder, Publisher},
    job::Linked,
    walk::Walk,
};

/// The index packs of so many earlier states are kept. Each job replaces some, and with small steps
/// those of a whole day would outweigh the data. A page that misses one takes the new manifest.
const EARLIER_STATES: usize = 16;
/// A search reads every index, so it waits for one step that was replaced, or one file that has expired,
/// to this many steps.
const STEPS_PER_REASON: usize = 8;
/// No job can start while so many files are removed.
const FILES_AT_ONCE: usize = 256;

/// What a job has replaced, and what the dataset has now.
pub(crate) struct Turnover {
    pub(crate) old_index_packs: BTreeSet<ObjectId>,
    pub(crate) index_packs: BTreeSet<ObjectId>,
    pub(crate) replaced_steps: usize,
    pub(crate) steps: usize,
}

/// Losing it only puts off a removal. It is written under the lock for publishing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Garbage {
    /// The index packs that each earlier state alone had, with the time of its end, the oldest first.
    states: Vec<(SystemTime, BTreeSet<ObjectId>)>,
    /// How many steps have been replaced or dropped since the last search.
    steps: usize,
    /// The files that searches found nothing to lead to, each with the time of the first.
    unused: BTreeMap<String, SystemTime>,
}

impl Garbage {
    fn path(disk: &Disk) -> PathBuf {
        disk.root().join(WORK_FOLDER).join("garbage.json")
    }

    fn of(disk: &Disk) -> Self {
        files::read(Self::path(disk)).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default()
    }

    fn edit(disk: &Disk, change: impl FnOnce(&mut Self)) -> Option<()> {
        let _lock = disk.lock().ok()?;
        let before = Self::of(disk);
        let mut after = before.clone();
        change(&mut after);
        (after != before).then(|| disk.drafts.add(&Self::path(disk), to_json(&after).as_bytes()));
        Some(())
    }
}

/// Follows a job that has published `linked`. What cannot be removed now is left for a later one.
pub(crate) fn after_job(folder: &Folder, disk: &Disk, linked: &Linked) -> Result<(), Error> {
    let Linked { manifest, bytes, turnover, .. } = linked;
    let mut garbage = Garbage::default();
    Garbage::edit(disk, |own| {
        let replaced = &turnover.old_index_packs - &turnover.index_packs;
        own.states.extend((!replaced.is_empty()).then(|| (SystemTime::now(), replaced)));
        // A job that was killed while it published has left packs in place.
        own.steps += turnover.replaced_steps + if disk.follows_killed_job { turnover.steps } else { 0 };
        own.clone_into(&mut garbage);
    });

    let beyond = garbage.states.len().saturating_sub(EARLIER_STATES);
    let (ended, kept) =
        garbage.states.split_at(garbage.states.partition_point(|it| has_expired(it.0)).max(beyond));
    let kept = BTreeSet::from_iter(kept.iter().flat_map(|state| &state.1).chain(&turnover.index_packs));
    let packs = ended.iter().flat_map(|state| &state.1).filter(|pack| !kept.contains(pack));
    let mut doomed = Vec::from_iter(packs.map(|pack| pack.path(Kind::Pack)));

    let reasons = garbage.steps + garbage.unused.values().filter(|&&since| has_expired(since)).count();
    let unused = if reasons * STEPS_PER_REASON > turnover.steps {
        let paths = search(folder, manifest)?.filter(|(_, id)| !kept.contains(id));
        let since = |path: &String| garbage.unused.get(path).copied().unwrap_or_else(SystemTime::now);
        Some(BTreeMap::from_iter(paths.map(|(path, _)| (path.clone(), since(&path)))))
    } else {
        None
    };
    doomed.extend(unused.iter().flatten().filter(|(_, since)| has_expired(**since)).map(|it| it.0.clone()));

    let remove = |paths: &[String]| {
        disk.if_alone(|| {
            let is_current = folder.manifest_bytes().is_ok_and(|current| current.as_ref() == Some(bytes));
            is_current.then(|| paths.iter().for_each(|path| _ = files::remove(&disk.root().join(path))))
        })
    };
    let is_removed = doomed.chunks(FILES_AT_ONCE).all(|paths| remove(paths).flatten().is_some());
    Garbage::edit(disk, |own| {
        if let Some(unused) = unused {
            (own.steps, own.unused) = (own.steps.saturating_sub(garbage.steps), unused);
        }
        if is_removed {
            own.states.retain(|state| !ended.contains(state));
            doomed.iter().for_each(|path| _ = own.unused.remove(path));
        }
    });
    Ok(())
}

/// The files that `manifest` does not lead to.
fn search(folder: &Folder, manifest: &Manifest) -> Result<impl Iterator<Item = (String, ObjectId)>, Error> {
    let read = |request: &_| folder.files.read(request);
    let mut walk = Walk::new(&read);
    walk.manifest(manifest);
    manifest.ledger.into_iter().for_each(|ledger| walk.ledger(ledger));
    if let Some(fault) = walk.faults.pop() {
        return Err(folder.damaged(fault));
    }
    // Version 1 kept its earlier manifests here.
    for entry in folder.root().join(WORK_FOLDER).read_dir().into_iter().flatten().flatten() {
        entry.file_name().as_encoded_bytes().starts_with(b"retired-").then(|| fs::remove_file(entry.path()));
    }
    let reached = BTreeSet::from_iter(walk.files.into_iter().map(|(id, _)| id));
    Ok(files::objects_in(folder.root()).filter(move |(_, id)| !reached.contains(id)))
}
