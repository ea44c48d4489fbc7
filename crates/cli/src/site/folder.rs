//! A site's folder, which one job at a time writes to.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use skybrick_convert::files::{self, Drafts};

use crate::{location::stays_inside, report::tell};

/// Marks a folder as a site, and holds what only the command needs.
pub const WORK_FOLDER: &str = ".skybrick-site";
/// Holds room for a catalogue, which must be written before a full disk can be rid of a run.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 256 << 10;

pub struct Folder {
    pub root: PathBuf,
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

    pub fn release_reserve(&self) {
        fs::remove_file(self.root.join(WORK_FOLDER).join(RESERVE)).ok();
    }

    /// Removes the new files that nothing names yet.
    pub fn take_back(&self) {
        self.drafts.take_back();
    }

    /// Whether the file has just these bytes.
    pub fn holds(&self, path: &str, bytes: &[u8]) -> bool {
        files::read(self.root.join(path)).is_ok_and(|held| held == bytes)
    }

    /// Writes a file that changes, once all that was added is safe. Tells whether it was different.
    pub fn update(&self, path: &str, bytes: &[u8]) -> Result<bool> {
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

    /// Writes a file that nothing names yet.
    pub fn add(&self, path: &str, bytes: &[u8]) -> Result<()> {
        if self.holds(path, bytes) { Ok(()) } else { self.place(path, bytes, Drafts::add) }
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

    /// Removes a file, and the folders that this leaves empty.
    pub fn remove(&self, path: &str) -> Result<()> {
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

    fn inside(&self, path: &str) -> Result<PathBuf> {
        ensure!(stays_inside(path), "{path} would lie outside {}", self.root.display());
        Ok(self.root.join(path))
    }
}
