//! A dataset's folder, as one of several jobs that write to it sees it.
//!
//! Jobs keep their own files in `.skybrick/`. Each holds `jobs.lock` shared for as long as it runs,
//! so that nothing is swept from under it, and `publish.lock` alone while it replaces the manifest.
//! The system releases both when a job is killed.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use same_file::Handle;
use serde::{Serialize, de::DeserializeOwned};
use skybrick_bricks::{Error as Fault, Kind, MANIFEST_PATH, Manifest, ObjectId, Sink, Store, Stored};

use crate::Error;

/// Inside a dataset, where jobs keep their locks and drafts.
pub const WORK_FOLDER: &str = ".skybrick";
pub(crate) const JOB_PREFIX: &str = "job-";
pub(crate) const RETIRED_PREFIX: &str = "retired-";
const PUBLISH_LOCK: &str = "publish.lock";
/// What systems put into a folder that its owner thinks empty.
const LITTER: [&str; 4] = ["lost+found", ".DS_Store", "Thumbs.db", "desktop.ini"];

/// Clones are cheap, and belong to the same job.
#[derive(Clone)]
pub(crate) struct Folder(Arc<Shared>);

struct Shared {
    root: PathBuf,
    /// Where this job's files are written before they are moved into place.
    scratch: PathBuf,
    scratch_count: AtomicU64,
    jobs_lock: File,
    made_root: bool,
}

/// The right to replace the manifest.
pub(crate) struct Publisher<'a> {
    folder: &'a Folder,
    _lock: File,
}

impl Folder {
    pub(crate) fn open(root: &Path) -> Result<Self, Error> {
        let cannot_write = |cause| Error::Write { folder: root.into(), cause };
        let made_root = !root.exists();
        match read_manifest(root) {
            _ if made_root => {}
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
        Ok(Self(Arc::new(Shared {
            root: root.into(),
            scratch,
            scratch_count: 0.into(),
            jobs_lock,
            made_root,
        })))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.0.root
    }

    pub(crate) fn scratch(&self) -> &Path {
        &self.0.scratch
    }

    /// The folder did not exist before this job.
    pub(crate) fn is_new(&self) -> bool {
        self.0.made_root
    }

    /// Ends this job's claim on its objects. If no other job runs, none can start until this is dropped.
    pub(crate) fn try_be_alone(&self) -> bool {
        self.0.jobs_lock.unlock().is_ok() && self.0.jobs_lock.try_lock().is_ok()
    }

    pub(crate) fn damaged(&self, cause: Fault) -> Error {
        Error::Dataset { folder: self.root().into(), cause }
    }

    pub(crate) fn cannot_write(&self, cause: io::Error) -> Error {
        Error::Write { folder: self.root().into(), cause }
    }

    pub(crate) fn manifest(&self) -> Result<Option<Manifest>, Error> {
        read_manifest(self.root()).map_err(|cause| self.damaged(cause))
    }

    /// Whether a job has ever got as far as publishing.
    pub(crate) fn was_published(&self) -> bool {
        self.root().join(WORK_FOLDER).join(PUBLISH_LOCK).exists()
    }

    pub(crate) fn get<T: Stored>(&self, id: ObjectId) -> Result<Arc<T>, Error> {
        let read = |path: &str| fs::read(self.root().join(path));
        Store::default().resolve(read, |store| store.get(id)).map_err(|cause| self.damaged(cause))
    }

    pub(crate) fn get_json<T: DeserializeOwned + Clone + Send + Sync + 'static>(
        &self,
        id: ObjectId,
    ) -> Result<T, Error> {
        Ok(Arc::unwrap_or_clone(self.get::<Json<T>>(id)?).0)
    }

    pub(crate) fn save(&self, object: &impl Serialize) -> Result<ObjectId, Error> {
        self.put_json(object).map_err(|cause| self.cannot_write(cause))
    }

    pub(crate) fn publisher(&self) -> Result<Publisher<'_>, Error> {
        let lock = lock_file(&self.root().join(WORK_FOLDER).join(PUBLISH_LOCK))
            .and_then(|file| file.lock().map(|()| file));
        Ok(Publisher { folder: self, _lock: lock.map_err(|cause| self.cannot_write(cause))? })
    }

    /// A file in the scratch folder that holds `bytes`.
    fn draft(&self, bytes: &[u8]) -> io::Result<(PathBuf, File)> {
        let path = self.scratch().join(self.0.scratch_count.fetch_add(1, Ordering::Relaxed).to_string());
        let mut file = File::create_new(&path)?;
        file.write_all(bytes).map(|()| (path, file))
    }
}

impl Sink for Folder {
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.root().join(path);
        // Comparing rather than trusting the name lets a rerun mend a damaged object.
        if fs::read(&path).is_ok_and(|held| held == bytes) {
            return Ok(());
        }
        let (draft, _) = self.draft(bytes)?;
        fs::rename(&draft, &path).or_else(|_| {
            fs::create_dir_all(path.parent().unwrap_or(self.root()))?;
            fs::rename(&draft, &path)
        })
    }
}

impl Publisher<'_> {
    /// `records` are the new objects through which `manifest` reaches what the dataset held before.
    pub(crate) fn publish(self, manifest: &Manifest, records: &[ObjectId]) -> Result<(), Error> {
        self.replace(manifest, records).map_err(|cause| self.folder.cannot_write(cause))
    }

    fn replace(&self, manifest: &Manifest, records: &[ObjectId]) -> io::Result<()> {
        let (root, path) = (self.folder.root(), self.folder.root().join(MANIFEST_PATH));
        if let Ok(old) = fs::read(&path) {
            // Then a power cut can cost only what this job adds. Syncing every brick would take minutes.
            for record in records {
                File::options().write(true).open(root.join(record.path(Kind::Json)))?.sync_all()?;
            }
            // Open pages still use the old manifest's objects, so the sweep must know of it.
            let (draft, _) = self.folder.draft(&old)?;
            fs::rename(
                draft,
                root.join(WORK_FOLDER).join(format!("{RETIRED_PREFIX}{}", ObjectId::of(&old))),
            )?;
        }
        let (draft, file) = self.folder.draft(&serde_json::to_vec_pretty(manifest)?)?;
        file.sync_all()?;
        fs::rename(draft, path)
    }
}

fn read_manifest(root: &Path) -> Result<Option<Manifest>, Fault> {
    match fs::read(root.join(MANIFEST_PATH)) {
        Ok(bytes) => Manifest::parse(&bytes).map(Some),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Fault::Unreadable { path: MANIFEST_PATH.into(), cause: cause.to_string() }),
    }
}

/// Whether a folder without a manifest is empty, or holds only what a first job has begun.
fn is_free(root: &Path) -> io::Result<bool> {
    let mut names = root.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !LITTER.iter().any(|litter| name == litter));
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

#[derive(Clone)]
struct Json<T>(T);

impl<T: DeserializeOwned + Send + Sync + 'static> Stored for Json<T> {
    const KIND: Kind = Kind::Json;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        serde_json::from_slice(bytes).map(Self).map_err(|cause| cause.to_string())
    }
}
