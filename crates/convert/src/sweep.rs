//! Removes what jobs have replaced, once no open page should need it, and what killed jobs have left.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    time::SystemTime,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use skybrick_bricks::{Kind, Manifest, ObjectId, from_json, to_json};

use crate::{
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

/// A file in the work folder, which is written under the lock for publishing. Losing it only puts off a removal.
trait Note: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    const NAME: &str;

    fn read(disk: &Disk) -> Self {
        let bytes = fs::read(disk.root().join(WORK_FOLDER).join(Self::NAME)).unwrap_or_default();
        from_json(&bytes).unwrap_or_default()
    }

    fn edit(disk: &Disk, change: impl FnOnce(&mut Self)) -> io::Result<Self> {
        let (_lock, before) = (disk.lock()?, Self::read(disk));
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            // On a full disk, what is removed next makes room for it.
            disk.drafts.add(&disk.root().join(WORK_FOLDER).join(Self::NAME), to_json(&after).as_bytes()).ok();
        }
        Ok(after)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Garbage {
    /// The index packs that each earlier state alone had, with the time of its end, the oldest first.
    states: Vec<(SystemTime, BTreeSet<ObjectId>)>,
    /// How many steps have been replaced or dropped since the last search.
    steps: usize,
    /// When this has expired, enough of the [`Unused`] have for another search.
    enough_since: Option<SystemTime>,
}

impl Note for Garbage {
    const NAME: &str = "garbage.json";
}

/// The files that searches found nothing to lead to, each with the time of the first.
type Unused = BTreeMap<String, SystemTime>;

impl Note for Unused {
    const NAME: &str = "unused.json";
}

/// Follows a job that has published `linked`. What cannot be removed now is left for a later one.
pub(crate) fn after_job(folder: &Folder, disk: &Disk, linked: &Linked) -> io::Result<()> {
    let Linked { manifest, bytes, turnover, .. } = linked;
    let remove = |paths: Vec<String>| {
        let remove = |paths: &[String]| {
            let is_current = folder.manifest_bytes().is_ok_and(|current| current.as_ref() == Some(bytes));
            is_current.then(|| paths.iter().for_each(|path| _ = files::remove(&disk.root().join(path))))
        };
        paths.chunks(FILES_AT_ONCE).all(|paths| disk.if_alone(|| remove(paths)).flatten().is_some())
    };
    let Garbage { states, steps, enough_since } = Garbage::edit(disk, |own| {
        let replaced = &turnover.old_index_packs - &turnover.index_packs;
        own.states.extend((!replaced.is_empty()).then(|| (SystemTime::now(), replaced)));
        // A job that was killed while it published has left packs in place.
        own.steps += turnover.replaced_steps + if disk.follows_killed_job { turnover.steps } else { 0 };
    })?;

    let beyond = states.len().saturating_sub(EARLIER_STATES);
    let (ended, kept) = states.split_at(states.partition_point(|state| has_expired(state.0)).max(beyond));
    let kept = BTreeSet::from_iter(kept.iter().flat_map(|state| &state.1).chain(&turnover.index_packs));
    let packs = ended.iter().flat_map(|state| &state.1).filter(|pack| !kept.contains(pack));
    if !ended.is_empty() && remove(packs.map(|pack| pack.path(Kind::Pack)).collect()) {
        Garbage::edit(disk, |own| own.states.retain(|state| !ended.contains(state)))?;
    }

    let enough = turnover.steps / STEPS_PER_REASON;
    if steps > enough || enough_since.is_some_and(has_expired) {
        let (known, found) =
            (Unused::read(disk), search(folder, manifest)?.filter(|(_, id)| !kept.contains(id)));
        let since = |path: &String| known.get(path).copied().unwrap_or_else(SystemTime::now);
        let mut unused = Unused::from_iter(found.map(|(path, _)| (path.clone(), since(&path))));
        if remove(unused.iter().filter(|(_, since)| has_expired(**since)).map(|it| it.0.clone()).collect()) {
            unused.retain(|_, since| !has_expired(*since));
        }
        let mut times = Vec::from_iter(unused.values().copied());
        times.sort();
        Unused::edit(disk, |own| *own = unused)?;
        Garbage::edit(disk, |own| {
            (own.steps, own.enough_since) = (own.steps.saturating_sub(steps), times.get(enough).copied());
        })?;
    }
    Ok(())
}

/// The files that `manifest` does not lead to.
fn search(folder: &Folder, manifest: &Manifest) -> io::Result<impl Iterator<Item = (String, ObjectId)>> {
    let read = |request: &_| folder.files.read(request);
    let mut walk = Walk::new(&read);
    walk.manifest(manifest);
    manifest.ledger.into_iter().for_each(|ledger| walk.ledger(ledger));
    if let Some(fault) = walk.faults.pop() {
        return Err(io::Error::other(fault));
    }
    // Version 1 kept its earlier manifests here.
    for entry in folder.root().join(WORK_FOLDER).read_dir().into_iter().flatten().flatten() {
        entry.file_name().as_encoded_bytes().starts_with(b"retired-").then(|| fs::remove_file(entry.path()));
    }
    let reached = BTreeSet::from_iter(walk.files.into_iter().map(|(id, _)| id));
    Ok(files::objects_in(folder.root()).filter(move |(_, id)| !reached.contains(id)))
}
