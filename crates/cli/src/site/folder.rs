//! A site in a folder.

use std::{
    collections::BTreeMap,
    fmt,
    fs::{self, File},
    io,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use skybrick_convert::files::{self, Drafts};
use walkdir::{DirEntry, WalkDir};

use super::storage::{Storage, WORK_FOLDER};
use crate::{location::stays_inside, report::tell};

/// Holds room for a catalogue, which must be written before a full disk can be rid of a run.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 256 << 10;

pub struct Folder {
    root: PathBuf,
    drafts: Drafts,
    /// The system releases it when a job is killed.
    _lock: File,
}

impl Folder {
    /// Waits for any other job to end.
    pub fn open(root: &Path) -> Result<Self> {
        let cannot_write = || format!("cannot write to {}", root.display());
        let work = root.join(WORK_FOLDER);
        // In this order, since another first job may make the mark at any moment.
        if root.exists() && !files::names_in(root).is_ok_and(|names| names.is_empty()) && !work.is_dir() {
            bail!(
                "{} was not written by `skybrick site`, and is left as it is; give a new or empty folder",
                root.display()
            );
        }
        fs::create_dir_all(&work).with_context(cannot_write)?;
        let lock = File::options().append(true).create(true).open(work.join("lock"));
        let lock = lock.with_context(cannot_write)?;
        if lock.try_lock().is_err() {
            tell(&format!("Waiting for another job on {}", root.display()));
            lock.lock().with_context(|| format!("cannot lock {}", work.display()))?;
        }
        let drafts = work.join("drafts");
        fs::remove_dir_all(&drafts).ok();
        fs::create_dir_all(&drafts).with_context(cannot_write)?;
        let (drafts, reserve) = (Drafts::new(drafts).with_context(cannot_write)?, work.join(RESERVE));
        if !reserve.exists() {
            drafts.replace(&reserve, &vec![0; RESERVE_BYTES]).ok();
        }
        Ok(Self { root: root.into(), drafts, _lock: lock })
    }

    /// Whether the file has just these bytes.
    fn holds(&self, path: &str, bytes: &[u8]) -> bool {
        files::read(self.root.join(path)).is_ok_and(|held| held == bytes)
    }

    fn place(
        &self,
        path: &str,
        bytes: &[u8],
        write: fn(&Drafts, &Path, &[u8]) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.inside(path)?;
        write(&self.drafts, &path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    fn inside(&self, path: &str) -> Result<PathBuf> {
        ensure!(stays_inside(path), "{path} would lie outside {self}");
        Ok(self.root.join(path))
    }
}

impl Storage for Folder {
    fn read_range(&self, path: &str, range: Option<&Range<u32>>) -> io::Result<Vec<u8>> {
        // The record grows with the site, and has no limit.
        if path.starts_with(WORK_FOLDER) {
            fs::read(self.root.join(path))
        } else {
            files::read_range(&self.root.join(path), range.cloned())
        }
    }

    fn exists(&self, path: &str) -> io::Result<bool> {
        self.root.join(path).try_exists()
    }

    fn size(&self, path: &str) -> Result<Option<u64>> {
        Ok(self.root.join(path).metadata().ok().map(|metadata| metadata.len()))
    }

    fn sizes(&self, folder: &str) -> Result<BTreeMap<String, u64>> {
        let root = self.root.join(folder);
        let entries = WalkDir::new(&root).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let size = |file: DirEntry| {
            let parts: Option<Vec<_>> =
                file.path().strip_prefix(&root).ok()?.iter().map(|part| part.to_str()).collect();
            Some((parts?.join("/"), file.path().metadata().map_or(0, |metadata| metadata.len())))
        };
        Ok(entries.par_bridge().filter_map(size).collect())
    }

    /// After a power cut, a file may have the right size and hold nothing.
    fn is_durable(&self) -> bool {
        false
    }

    fn add(&self, path: &str, bytes: &[u8]) -> Result<()> {
        if self.holds(path, bytes) { Ok(()) } else { self.place(path, bytes, Drafts::add) }
    }

    fn update(&self, path: &str, bytes: &[u8]) -> Result<bool> {
        // Its date stays, so that caches and uploads have nothing to do.
        let (is_different, is_public) = (!self.holds(path, bytes), !path.starts_with(WORK_FOLDER));
        if is_different {
            self.place(path, bytes, if is_public { Drafts::publish } else { Drafts::replace })?;
        }
        // One that is as it was may name what has just been mended.
        if is_public {
            self.drafts.keep_added();
        }
        Ok(is_different)
    }

    /// With the folders that this leaves empty.
    fn remove(&self, path: &str) -> Result<()> {
        let path = self.inside(path)?;
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                return Err(cause).with_context(|| format!("cannot remove {}", path.display()));
            }
            _ => {}
        }
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
        folders.try_for_each(fs::remove_dir).ok();
        Ok(())
    }

    fn prune(&self, dataset: &str) {
        // A job that is killed may leave folders without a file. Any others refuse to go.
        let root = self.root.join(dataset);
        let folders =
            WalkDir::new(root.join("objects")).max_depth(1).contents_first(true).into_iter().flatten();
        folders.map(DirEntry::into_path).chain([root]).for_each(|path| _ = fs::remove_dir(path));
    }

    fn take_back(&self) {
        self.drafts.take_back();
    }

    fn release_reserve(&self) {
        fs::remove_file(self.root.join(WORK_FOLDER).join(RESERVE)).ok();
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.root.display().fmt(f)
    }
}
