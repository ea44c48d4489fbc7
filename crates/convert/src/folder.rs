//! A dataset's folder, as one of several jobs that write to it sees it.
//!
//! Jobs keep their own files in `.skybrick/`. Each holds `jobs.lock` shared for as long as it runs,
//! so that nothing is swept from under it, and `publish.lock` alone while it replaces the manifest.
//! The system releases both when a job is killed.

use std::{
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
use skybrick_bricks::{Kind, MANIFEST_PATH, Manifest, ObjectId, Sink, Store, Stored};

use crate::Error;

/// Inside a dataset, where jobs keep their locks and drafts.
pub const WORK_FOLDER: &str = ".skybrick";
pub(crate) const JOB_PREFIX: &str = "job-";
pub(crate) const RETIRED_PREFIX: &str = "retired-";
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
        if !made_root && !is_ours(root).map_err(cannot_write)? {
            return Err(Error::ForeignFolder(root.into()));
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

    pub(crate) fn damaged(&self, cause: skybrick_bricks::Error) -> Error {
        Error::Dataset { folder: self.root().into(), cause }
    }

    pub(crate) fn cannot_write(&self, cause: io::Error) -> Error {
        Error::Write { folder: self.root().into(), cause }
    }

    pub(crate) fn manifest(&self) -> Result<Option<Manifest>, Error> {
        match fs::read(self.root().join(MANIFEST_PATH)) {
            Ok(bytes) => Manifest::parse(&bytes).map(Some).map_err(|cause| self.damaged(cause)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.damaged(skybrick_bricks::Error::Unreadable {
                path: MANIFEST_PATH.into(),
                cause: cause.to_string(),
            })),
        }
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
        let lock = lock_file(&self.root().join(WORK_FOLDER).join("publish.lock"))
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
    pub(crate) fn publish(self, manifest: &Manifest) -> Result<(), Error> {
        self.replace(manifest).map_err(|cause| self.folder.cannot_write(cause))
    }

    fn replace(&self, manifest: &Manifest) -> io::Result<()> {
        let (root, path) = (self.folder.root(), self.folder.root().join(MANIFEST_PATH));
        // Open pages still use the old manifest's objects, so the sweep must know of it.
        if let Ok(old) = fs::read(&path) {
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

/// Whether `root` is a dataset, the start of one, or empty.
fn is_ours(root: &Path) -> io::Result<bool> {
    if !root.is_dir() {
        return Ok(false);
    }
    let is_empty =
        root.read_dir()?.flatten().all(|entry| LITTER.iter().any(|litter| entry.file_name() == *litter));
    Ok(match fs::read(root.join(MANIFEST_PATH)) {
        Ok(bytes) => !matches!(Manifest::parse(&bytes), Err(skybrick_bricks::Error::NotADataset(_))),
        Err(_) => is_empty || root.join(WORK_FOLDER).is_dir() && holds_only_ours(root)?,
    })
}

fn holds_only_ours(root: &Path) -> io::Result<bool> {
    let ours = || LITTER.iter().chain(&[WORK_FOLDER, "objects", MANIFEST_PATH]);
    Ok(root.read_dir()?.flatten().all(|entry| ours().any(|name| entry.file_name() == *name)))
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
