//! Removes what jobs have replaced, once no open page should need it, and what killed jobs have left.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    time::SystemTime,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use skybrick_bricks::{Fetch, Kind, MANIFEST_PATH, Manifest, ObjectId, from_json, to_json};

use crate::{
    disk::{Disk, WORK_FOLDER},
    files,
    folder::{Files, Folder, Publisher},
    ledger::Ledger,
    walk::Walk,
    window::is_rolling,
};

/// The index packs of so many earlier states are kept. Each job replaces some, and with small steps
/// those of a whole day would outweigh the data. A page that misses one takes the new manifest.
const EARLIER_STATES: usize = 16;
/// A search reads every index, so it waits for one step that was replaced, or one file that has expired,
/// to this many steps.
const STEPS_PER_REASON: usize = 8;
/// No job can start while so many files are removed.
const FILES_AT_ONCE: usize = 256;

/// What a job has replaced.
pub(crate) struct Turnover {
    pub(crate) index_packs: BTreeSet<ObjectId>,
    pub(crate) replaced_steps: usize,
    /// How many the dataset has now.
    pub(crate) steps: usize,
}

/// A file in the work folder, which is written under the lock for publishing. Losing it only puts off a removal.
trait Note: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    const NAME: &str;

    fn read(disk: &Disk) -> Self {
        let bytes = fs::read(disk.root().join(WORK_FOLDER).join(Self::NAME)).unwrap_or_default();
        from_json(&bytes).unwrap_or_default()
    }

    /// Gives what it was.
    fn edit(disk: &Disk, change: impl FnOnce(&mut Self)) -> io::Result<Self> {
        let (_lock, before) = (disk.lock()?, Self::read(disk));
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            let [path, draft] = [Self::NAME, "note"].map(|name| disk.root().join(WORK_FOLDER).join(name));
            // On a full disk, what is removed next makes room for it.
            fs::write(&draft, to_json(&after)).and_then(|()| fs::rename(&draft, path)).ok();
        }
        Ok(before)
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

/// Follows a job that has published. What cannot be removed now is left for a later one.
pub(crate) fn after_job(folder: &Folder, disk: &Disk, turnover: Turnover) -> io::Result<()> {
    let (enough, mut is_due) = (turnover.steps / STEPS_PER_REASON, false);
    let Garbage { states, .. } = Garbage::edit(disk, |own| {
        own.states.extend(
            (!turnover.index_packs.is_empty()).then(|| (SystemTime::now(), turnover.index_packs.clone())),
        );
        own.steps = own.steps.saturating_add(turnover.replaced_steps);
        is_due = own.steps > enough || own.enough_since.is_some_and(|since| has_expired(disk, since));
        // So that no job beside this one searches too.
        if is_due {
            (own.steps, own.enough_since) = (0, None);
        }
    })?;
    if !is_due {
        return Ok(());
    }

    // In this order, so that a file which is published meanwhile is not among them.
    let (mut files, manifest) = (Vec::from_iter(files::objects_in(folder.root())), current(folder)?);
    let mut kept = reached(folder, &manifest)?;
    kept.extend(states.into_iter().flat_map(|state| state.1).chain(turnover.index_packs));
    files.retain(|(_, id)| !kept.contains(id));
    let known = Unused::read(disk);
    let since = |path: &String| known.get(path).copied().unwrap_or_else(SystemTime::now);
    let mut unused = Unused::from_iter(files.iter().map(|(path, _)| (path.clone(), since(path))));
    let expired =
        Vec::from_iter(files.into_iter().map(|(path, _)| path).filter(|it| has_expired(disk, since(it))));
    for paths in expired.chunks(FILES_AT_ONCE) {
        disk.if_alone(|| {
            if current(folder).is_ok_and(|current| current == manifest) {
                paths.iter().for_each(|path| _ = files::remove(&folder.root().join(path)));
                paths.iter().for_each(|path| _ = unused.remove(path));
            }
        });
    }
    // Version 1 kept its earlier manifests here.
    for entry in folder.root().join(WORK_FOLDER).read_dir()?.flatten() {
        entry.file_name().as_encoded_bytes().starts_with(b"retired-").then(|| fs::remove_file(entry.path()));
    }
    let mut times = Vec::from_iter(unused.values().copied());
    times.sort();
    Unused::edit(disk, |own| *own = unused)?;
    Garbage::edit(disk, |own| own.enough_since = times.get(enough).copied()).map(drop)
}

/// For the last job to end, while none can start: removes the index packs of the states that are over.
pub(crate) fn at_rest(folder: &Folder, disk: &Disk, follows_killed_job: bool) -> io::Result<()> {
    let Garbage { states, .. } = Garbage::read(disk);
    let beyond = states.len().saturating_sub(EARLIER_STATES);
    let (ended, kept) =
        states.split_at(states.partition_point(|state| has_expired(disk, state.0)).max(beyond));
    if !ended.is_empty() {
        // A state may have come back.
        let manifest = current(folder)?;
        let mut live =
            Ledger::of(folder, Some(&manifest)).map_err(io::Error::other)?.index_packs(Some(&manifest));
        live.extend(kept.iter().flat_map(|state| &state.1));
        let packs = ended.iter().flat_map(|state| &state.1).filter(|pack| !live.contains(pack));
        packs.for_each(|pack| _ = files::remove(&folder.root().join(pack.path(Kind::Pack))));
    }
    let edit = |own: &mut Garbage| {
        own.states = kept.into();
        // One that was killed while it published has left packs in place.
        own.steps = if follows_killed_job { usize::MAX } else { own.steps };
    };
    if ended.is_empty() && !follows_killed_job { Ok(()) } else { Garbage::edit(disk, edit).map(drop) }
}

fn has_expired(disk: &Disk, replaced: SystemTime) -> bool {
    files::has_expired(replaced, is_rolling(disk.root()))
}

fn current(folder: &Folder) -> io::Result<Manifest> {
    Manifest::parse(&folder.files.read(&Fetch::file(MANIFEST_PATH))?).map_err(io::Error::other)
}

/// The files that `manifest` leads to.
fn reached(folder: &Folder, manifest: &Manifest) -> io::Result<BTreeSet<ObjectId>> {
    let read = |request: &_| folder.files.read(request);
    let mut walk = Walk::new(&read);
    walk.manifest(manifest);
    manifest.ledger.into_iter().for_each(|ledger| walk.ledger(ledger));
    walk.faults.pop().map_or(Ok(()), Err).map_err(io::Error::other)?;
    Ok(walk.files.into_iter().map(|(id, _)| id).collect())
}
