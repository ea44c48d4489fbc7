//! Files on a disk that may fill up, in a process that may be killed, on a machine that may lose power.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, SystemTime},
};

use skybrick_bricks::{Fetch, ObjectId};
use walkdir::WalkDir;

/// How long a page that holds a replaced manifest can go on using it.
const GRACE: Duration = Duration::from_hours(24);
/// Likewise of a rolling window, which a radar replaces many times over in a day.
const GRACE_IF_ROLLING: Duration = Duration::from_hours(1);
/// What systems put into a folder that its owner thinks empty.
const LITTER: [&str; 4] = ["lost+found", ".DS_Store", "Thumbs.db", "desktop.ini"];
/// More than any file of a dataset or of the viewer.
const MAX_BYTES: u64 = 64 << 20;
/// So many new files are remembered, since memory must not grow with a job.
const MOST_ADDED: usize = 1 << 17;

/// Whether no open page can still need what was replaced at that time.
pub fn has_expired(replaced: SystemTime, is_rolling: bool) -> bool {
    replaced.elapsed().is_ok_and(|age| age > if is_rolling { GRACE_IF_ROLLING } else { GRACE })
}

/// The names in a folder, without those that its owner would not count.
pub fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names = folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !LITTER.iter().any(|litter| name == litter));
    Ok(names)
}

/// The files of objects in a dataset's folder by their paths, whether anything leads to them or not.
pub fn objects_in(root: &Path) -> impl Iterator<Item = (String, ObjectId)> + use<> {
    let files = WalkDir::new(root.join("objects")).min_depth(2).max_depth(2).into_iter().flatten();
    files.filter_map(|file| {
        let folder = file.path().parent()?.file_name()?.to_str()?;
        let path = format!("objects/{folder}/{}", file.file_name().to_str()?);
        ObjectId::at_path(&path).map(|id| (path, id))
    })
}

/// A file of a dataset or a site, which may have come from anyone.
pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    read_range(path.as_ref(), None)
}

/// Answers a request to the dataset at `root`.
pub fn fetch(root: &Path, request: &Fetch) -> io::Result<Vec<u8>> {
    read_range(&root.join(&request.path), request.range.clone())
}

/// All of the file, if it does not have that range.
pub fn read_range(path: &Path, range: Option<Range<u32>>) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut file = File::open(path)?;
    let Some(range) = range.filter(|range| u64::from(range.end) <= metadata.len()) else {
        return read_limited(file, metadata.len());
    };
    file.seek(SeekFrom::Start(range.start.into()))?;
    read_limited(file.take(range.len() as u64), range.len() as u64)
}

/// Removes a file, and its folder if that was its last.
pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)?;
    path.parent().map(fs::remove_dir);
    Ok(())
}

/// All of `source`, which says that it has `length` bytes or gives 0, unless that is too much.
pub fn read_limited(source: impl Read, length: u64) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MB", MAX_BYTES >> 20));
    if length > MAX_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Writes each file elsewhere first, and then moves it into place in one step.
pub struct Drafts {
    folder: PathBuf,
    count: AtomicU64,
    /// A flush through it reports every write that has failed since it was opened. A network file
    /// system may say no earlier that it is full.
    #[cfg(target_os = "linux")]
    file_system: File,
    #[cfg(target_os = "linux")]
    early_flush: crate::early_flush::EarlyFlush,
    /// True at first, since a job that was killed may have left files that this one builds on.
    needs_flush: AtomicBool,
    /// The files that were added where there was none.
    added: Mutex<Vec<PathBuf>>,
}

impl Drafts {
    /// `folder` is empty, the caller's alone, and on the file system that is written to.
    pub fn new(folder: PathBuf) -> io::Result<Self> {
        Ok(Self {
            #[cfg(target_os = "linux")]
            file_system: File::open(&folder)?,
            #[cfg(target_os = "linux")]
            early_flush: Default::default(),
            folder,
            count: 0.into(),
            needs_flush: true.into(),
            added: Mutex::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Writes a file that nothing names yet. It is safe from a power cut after the next [`Self::publish`].
    pub fn add(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.place(&self.prepare(bytes)?, path)
    }

    /// The first half of [`Self::add`]. Gives the draft.
    pub fn prepare(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let (draft, file) = self.draft(bytes)?;
        // Only Unix can flush all files in one call, which is far quicker.
        if cfg!(not(unix)) {
            file.sync_all()?;
        }
        self.needs_flush.store(true, Ordering::Relaxed);
        #[cfg(target_os = "linux")]
        self.early_flush.note(&self.folder, bytes.len());
        Ok(draft)
    }

    /// The second half.
    pub fn place(&self, draft: &Path, path: &Path) -> io::Result<()> {
        let is_new = !path.exists();
        move_into_place(draft, path)?;
        if is_new
            && let mut added = self.added()
            && added.len() < MOST_ADDED
        {
            added.push(path.into());
        }
        self.needs_flush.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// For when something names the files that were added.
    pub fn keep_added(&self) {
        self.added().clear();
    }

    /// Removes the new files that were added and not kept, which nothing may name.
    pub fn take_back(&self) {
        std::mem::take(&mut *self.added()).iter().for_each(|path| _ = remove(path));
    }

    fn added(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until all that was written is on the disk.
    pub fn flush(&self) -> io::Result<()> {
        if self.needs_flush.load(Ordering::Relaxed) {
            #[cfg(target_os = "linux")]
            rustix::fs::syncfs(&self.file_system)?;
            #[cfg(all(unix, not(target_os = "linux")))]
            rustix::fs::sync();
            self.needs_flush.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Writes a file that names others, once all that was added is on the disk.
    pub fn publish(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.flush()?;
        // Hosts tell versions apart by their dates, in whole seconds.
        let before = path.metadata().and_then(|held| held.modified()).ok();
        self.commit(path, bytes, before.map(|before| SystemTime::now().max(before + Duration::from_secs(1))))
    }

    /// Writes a file so that, whatever happens, it is either the old one or the new.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.commit(path, bytes, None)
    }

    fn commit(&self, path: &Path, bytes: &[u8], date: Option<SystemTime>) -> io::Result<()> {
        let (draft, file) = self.draft(bytes)?;
        // Some file systems keep neither.
        date.map(|date| file.set_modified(date));
        path.metadata().map(|held| file.set_permissions(held.permissions())).ok();
        file.sync_all()?;
        move_into_place(&draft, path)?;
        // The new name lasts only once its folder is synced, which not every system can do.
        path.parent().map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }

    fn draft(&self, bytes: &[u8]) -> io::Result<(PathBuf, File)> {
        let path = self.folder.join(self.count.fetch_add(1, Ordering::Relaxed).to_string());
        let mut file = File::create_new(&path)?;
        file.write_all(bytes).inspect_err(|_| _ = fs::remove_file(&path))?;
        Ok((path, file))
    }
}

fn move_into_place(draft: &Path, path: &Path) -> io::Result<()> {
    fs::rename(draft, path).or_else(|_| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(draft, path)
    })
}
