//! A dataset's folder on disk, as one of several jobs that write to it sees it.
//!
//! Jobs keep their own files in `.skybrick/`, and their packs too until they publish them. Each holds
//! `jobs.lock` shared for as long as it runs, so that nothing is swept from under it, and `publish.lock`
//! alone while it replaces the manifest. The system releases both when a job is killed.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use same_file::Handle;
use skybrick_bricks::{Error as Fault, Fetch, Kind, MANIFEST_PATH, Manifest, ObjectId, Pack, Sink};

use crate::{
    Error,
    files::{self, Drafts},
    folder::{Files, Publisher, found_manifest},
};

/// Inside a dataset, where jobs keep their locks and drafts.
pub const WORK_FOLDER: &str = ".skybrick";
const JOB_PREFIX: &str = "job-";
const JOBS_LOCK: &str = "jobs.lock";
const PUBLISH_LOCK: &str = "publish.lock";
/// An empty file that tells a dataset whose manifest is lost from one that never had any.
const PUBLISHED: &str = "published";

pub(crate) struct Disk {
    root: PathBuf,
    pub(crate) drafts: Drafts,
    /// The packs that are not published, each with its draft and the packs that it needs.
    pending: Mutex<BTreeMap<ObjectId, (PathBuf, BTreeSet<ObjectId>)>>,
    jobs_lock: File,
    made_root: bool,
    follows_killed_job: bool,
}

impl Disk {
    pub(crate) fn open(root: &Path) -> Result<Self, Error> {
        let cannot_write = |cause| Error::Write { folder: root.into(), cause };
        let (made_root, work) = (!root.exists(), root.join(WORK_FOLDER));
        // A job will find out what is wrong with the manifest of a folder in which one has published.
        if !made_root && !work.join(PUBLISHED).exists() {
            check_owner(root)?;
        }
        let jobs_lock = join_jobs(&work).map_err(cannot_write)?;
        // First, since the disk may be full of it.
        let follows_killed_job = if_alone(&work, &jobs_lock, || remove_scratch(&work)) == Some(true);
        let jobs_lock = join_jobs(&work).map_err(cannot_write)?;
        let scratch = tempfile::Builder::new().prefix(JOB_PREFIX).tempdir_in(&work).map_err(cannot_write)?;
        // A job may have been killed just after it published.
        if root.join(MANIFEST_PATH).exists() {
            mark_published(root);
        }
        let drafts = Drafts::new(scratch.keep()).map_err(cannot_write)?;
        Ok(Self {
            root: root.into(),
            drafts,
            pending: Mutex::default(),
            jobs_lock,
            made_root,
            follows_killed_job,
        })
    }

    fn pending(&self) -> MutexGuard<'_, BTreeMap<ObjectId, (PathBuf, BTreeSet<ObjectId>)>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work` only if no other job runs, and lets none start meanwhile.
    pub(crate) fn if_alone<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let done = if_alone(&self.root.join(WORK_FOLDER), &self.jobs_lock, work);
        self.jobs_lock.lock_shared().ok();
        done
    }

    /// Ends the job. A first one that has published nothing leaves no trace. The last to end does `at_rest`,
    /// which is told whether any was killed.
    pub(crate) fn close(&self, at_rest: impl FnOnce(bool)) {
        fs::remove_dir_all(self.drafts.folder()).ok();
        let work = self.root.join(WORK_FOLDER);
        if_alone(&work, &self.jobs_lock, || {
            if matches!(found_manifest(manifest_bytes(&self.root)), Ok(None)) {
                fs::remove_dir_all(self.root.join("objects")).ok();
                fs::remove_dir_all(&work).ok();
                self.made_root.then(|| fs::remove_dir(&self.root));
            } else {
                at_rest(remove_scratch(&work) || self.follows_killed_job);
            }
        });
    }

    /// Moves the pending packs that `manifest` leads to into the dataset.
    fn place_packs(&self, mut manifest: Manifest) -> io::Result<()> {
        let mut due =
            Vec::from_iter(manifest.references().into_iter().filter_map(|it| Some(it.extent?.pack)));
        while let Some(pack) = due.pop() {
            let Some((draft, needs)) = self.pending().remove(&pack) else { continue };
            let path = self.root.join(pack.path(Kind::Pack));
            // Checking rather than trusting the name lets a rerun mend a damaged one.
            if !files::read(&path).is_ok_and(|held| ObjectId::of(&held) == pack) {
                self.drafts.place(&draft, &path)?;
            }
            due.extend(needs);
        }
        Ok(())
    }
}

impl Sink for Disk {
    fn write(&self, Pack { id, bytes, needs }: Pack) -> io::Result<()> {
        if !self.pending().contains_key(&id) {
            let draft = self.drafts.prepare(&bytes)?;
            self.pending().insert(id, (draft, needs));
        }
        Ok(())
    }
}

impl Files for Disk {
    fn root(&self) -> &Path {
        &self.root
    }

    fn read(&self, request: &Fetch) -> io::Result<Vec<u8>> {
        let draft = ObjectId::at_path(&request.path).and_then(|id| Some(self.pending().get(&id)?.0.clone()));
        match draft {
            Some(draft) => files::read_range(&draft, request.range.clone()),
            None if request.path == MANIFEST_PATH => manifest_bytes(&self.root),
            None => files::fetch(&self.root, request),
        }
    }
}

impl Publisher for Disk {
    fn lock(&self) -> io::Result<Option<File>> {
        let file = lock_file(&self.root.join(WORK_FOLDER).join(PUBLISH_LOCK))?;
        file.lock().map(|()| Some(file))
    }

    fn flush(&self) -> io::Result<()> {
        self.drafts.flush()
    }

    fn publish(&self, manifest: &Manifest, bytes: &[u8]) -> io::Result<()> {
        let path = self.root.join(MANIFEST_PATH);
        let publish = || {
            self.place_packs(manifest.clone())?;
            let is_there = files::read(&path).is_ok_and(|held| held == bytes);
            if is_there { self.drafts.flush() } else { self.drafts.publish(&path, bytes) }
        };
        // Under the lock, no other job can have come to use them.
        publish().inspect_err(|_| self.drafts.take_back())?;
        mark_published(&self.root);
        Ok(())
    }
}

/// Keeps jobs from removing any file of the dataset at `root` until the result is dropped.
pub fn hold(root: &Path) -> Option<File> {
    File::open(root.join(WORK_FOLDER).join(JOBS_LOCK)).ok().filter(|file| file.lock_shared().is_ok())
}

/// It leaves `jobs_lock` unlocked.
fn if_alone<T>(work: &Path, jobs_lock: &File, task: impl FnOnce() -> T) -> Option<T> {
    let is_alone = jobs_lock.unlock().is_ok() && jobs_lock.try_lock().is_ok();
    let done = (is_alone && is_current(work, jobs_lock).unwrap_or(false)).then(task);
    jobs_lock.unlock().ok();
    done
}

/// A first job that fails removes the work folder, and its lock with it.
fn is_current(work: &Path, jobs_lock: &File) -> io::Result<bool> {
    Ok(Handle::from_path(work.join(JOBS_LOCK)).ok() == Some(Handle::from_file(jobs_lock.try_clone()?)?))
}

/// Tells whether any job had left one.
fn remove_scratch(work: &Path) -> bool {
    let entries = work.read_dir().into_iter().flatten().flatten();
    let left =
        entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(JOB_PREFIX.as_bytes()));
    left.fold(false, |any, entry| any | fs::remove_dir_all(entry.path()).is_ok())
}

/// Fails unless `root` is a dataset that can be added to, or free for one.
fn check_owner(root: &Path) -> Result<(), Error> {
    let manifest =
        found_manifest(manifest_bytes(root)).and_then(|it| it.map(|it| Manifest::parse(&it)).transpose());
    match manifest {
        Ok(Some(manifest)) if manifest.ledger.is_none() => Err(Error::ReadOnly(root.into())),
        Ok(Some(_)) => Ok(()),
        Ok(None) if is_free(root).map_err(|cause| Error::Write { folder: root.into(), cause })? => Ok(()),
        Err(cause) if root.is_dir() && !matches!(cause, Fault::NotADataset(_)) => {
            Err(Error::Dataset { folder: root.into(), cause })
        }
        _ => Err(Error::ForeignFolder(root.into())),
    }
}

fn mark_published(root: &Path) {
    File::create_new(root.join(WORK_FOLDER).join(PUBLISHED)).ok();
}

/// Whether a job has published in `root`, and the manifest is gone.
pub fn has_lost_manifest(root: &Path) -> bool {
    // In this order, since a first job may publish in between.
    root.join(WORK_FOLDER).join(PUBLISHED).exists() && !root.join(MANIFEST_PATH).exists()
}

/// It is only not found if there never was one. A job that took a lost one for that would start a
/// new dataset, and a sweep would then remove the old one's objects.
fn manifest_bytes(root: &Path) -> io::Result<Vec<u8>> {
    files::read(root.join(MANIFEST_PATH)).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound if has_lost_manifest(root) => io::Error::other(
            "it is gone, but the dataset's objects are still there; put it back, or delete the folder to start anew",
        ),
        _ => cause,
    })
}

/// Whether a folder without a manifest is empty, or holds only what a first job has begun.
fn is_free(root: &Path) -> io::Result<bool> {
    let names = match files::names_in(root) {
        // A first job has just failed, and removed it.
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(true),
        names => names?,
    };
    let is_ours = |name: &OsString| [WORK_FOLDER, "objects", MANIFEST_PATH].iter().any(|ours| name == ours);
    Ok(names.is_empty() || names.iter().all(is_ours) && root.join(WORK_FOLDER).is_dir())
}

fn lock_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn join_jobs(work: &Path) -> io::Result<File> {
    let path = work.join(JOBS_LOCK);
    loop {
        fs::create_dir_all(work)?;
        let file = match lock_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !work.exists() => continue,
            file => file?,
        };
        file.lock_shared()?;
        if is_current(work, &file)? {
            return Ok(file);
        }
    }
}
