//! A dataset's folder on disk, as one of several jobs that write to it sees it.
//!
//! Jobs keep their own files in `.skybrick/`. Each holds `jobs.lock` shared for as long as it runs,
//! so that nothing is swept from under it, and `publish.lock` alone while it replaces the manifest.
//! The system releases both when a job is killed.

use std::{
    ffi::OsString,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use same_file::Handle;
use skybrick_bricks::{Error as Fault, MANIFEST_PATH, ObjectId};

use crate::{
    Error,
    files::{self, Drafts},
    folder::{Files, read_manifest},
};

/// Inside a dataset, where jobs keep their locks and drafts.
pub const WORK_FOLDER: &str = ".skybrick";
pub(crate) const JOB_PREFIX: &str = "job-";
pub(crate) const RETIRED_PREFIX: &str = "retired-";
const PUBLISH_LOCK: &str = "publish.lock";
/// An empty file that tells a dataset whose manifest is lost from one that never had any.
const PUBLISHED: &str = "published";

pub(crate) struct Disk {
    root: PathBuf,
    drafts: Drafts,
    jobs_lock: File,
    made_root: bool,
    /// The manifest's checksum when the job began.
    began_with: Option<ObjectId>,
}

impl Disk {
    pub(crate) fn open(root: &Path) -> Result<Self, Error> {
        let cannot_write = |cause| Error::Write { folder: root.into(), cause };
        let made_root = !root.exists();
        match read_manifest(manifest_bytes(root)) {
            _ if made_root => {}
            Ok(Some(manifest)) if manifest.ledger.is_none() => return Err(Error::ReadOnly(root.into())),
            Ok(Some(_)) => {}
            Ok(None) if is_free(root).map_err(cannot_write)? => {}
            Err(cause) if root.is_dir() && !matches!(cause, Fault::NotADataset(_)) => {
                return Err(Error::Dataset { folder: root.into(), cause });
            }
            _ => return Err(Error::ForeignFolder(root.into())),
        }
        let jobs_lock = join_jobs(&root.join(WORK_FOLDER)).map_err(cannot_write)?;
        let scratch = tempfile::Builder::new()
            .prefix(JOB_PREFIX)
            .tempdir_in(root.join(WORK_FOLDER))
            .map_err(cannot_write)?
            .keep();
        // A job may have been killed just after it published.
        if root.join(MANIFEST_PATH).exists() {
            mark_published(root);
        }
        let drafts = Drafts::new(scratch).map_err(cannot_write)?;
        Ok(Self { root: root.into(), drafts, jobs_lock, made_root, began_with: manifest_id(root) })
    }

    pub(crate) fn scratch(&self) -> &Path {
        self.drafts.folder()
    }

    /// The folder did not exist before this job.
    pub(crate) fn is_new(&self) -> bool {
        self.made_root
    }

    pub(crate) fn has_added(&self) -> bool {
        self.drafts.has_added()
    }

    /// For a job that is alone: removes what it has added, unless another has published meanwhile, and
    /// so may use that. Tells whether all is gone.
    pub(crate) fn take_back(&self) -> bool {
        manifest_id(&self.root) == self.began_with && self.drafts.take_back()
    }

    /// Ends this job's claim on its objects. If no other job runs, none can start until this is dropped.
    pub(crate) fn try_be_alone(&self) -> bool {
        self.jobs_lock.unlock().is_ok() && self.jobs_lock.try_lock().is_ok()
    }
}

impl Files for Disk {
    fn root(&self) -> &Path {
        &self.root
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path == MANIFEST_PATH { manifest_bytes(&self.root) } else { files::read(self.root.join(path)) }
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.root().join(path);
        // Comparing rather than trusting the name lets a rerun mend a damaged object.
        if files::read(&path).is_ok_and(|held| held == bytes) {
            return Ok(());
        }
        self.drafts.add(&path, bytes)
    }

    fn lock(&self) -> io::Result<Option<File>> {
        let file = lock_file(&self.root.join(WORK_FOLDER).join(PUBLISH_LOCK))?;
        file.lock().map(|()| Some(file))
    }

    fn publish(&self, manifest: &[u8]) -> io::Result<()> {
        let path = self.root.join(MANIFEST_PATH);
        if let Ok(old) = files::read(&path) {
            // Open pages still use the old manifest's objects, so the sweep must know of it.
            let name = format!("{RETIRED_PREFIX}{}", ObjectId::of(&old));
            self.drafts.add(&self.root.join(WORK_FOLDER).join(name), &old)?;
        }
        self.drafts.publish(&path, manifest)?;
        mark_published(&self.root);
        Ok(())
    }
}

fn manifest_id(root: &Path) -> Option<ObjectId> {
    files::read(root.join(MANIFEST_PATH)).ok().map(|bytes| ObjectId::of(&bytes))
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
    let path = work.join("jobs.lock");
    loop {
        fs::create_dir_all(work)?;
        // A first job that fails removes the folder, perhaps while this one waits for the lock.
        let file = match lock_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !work.exists() => continue,
            file => file?,
        };
        file.lock_shared()?;
        if Handle::from_path(&path).ok() == Some(Handle::from_file(file.try_clone()?)?) {
            return Ok(file);
        }
    }
}
