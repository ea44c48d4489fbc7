//! A file on a host, which is fetched to the disk.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::OnceLock,
    time::SystemTime,
};

use anyhow::{Context, Result};
use skybrick_bricks::{ObjectId, to_json};
use skybrick_ingest::Extent;
use tempfile::TempDir;

use super::{
    Address, CACHE,
    download::{Version, fetch},
    room,
};
use crate::dataset;

pub struct HostedFile {
    pub address: Address,
    pub version: Version,
    /// Its copy, and the folder with which that is removed unless it is kept.
    copy: OnceLock<(PathBuf, Option<TempDir>)>,
}

/// Tells of the bytes that pass.
struct Counted<'a>(File, &'a Path, &'a dyn Fn(usize));

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Self(file, folder, passed) = self;
        let blame = |cause| io::Error::other(format!("cannot write to {}: {cause}", folder.display()));
        file.write(bytes).inspect(|&count| passed(count)).map_err(blame)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl HostedFile {
    pub fn new(address: Address, version: Version) -> Self {
        Self { address, version, copy: OnceLock::new() }
    }

    /// Where the cache has that version, in a folder for the address.
    fn cached(&self, version: &Version) -> Option<PathBuf> {
        let folder = dataset::cache(CACHE).ok()?.join(self.address.id().to_string());
        version.is_telling().then(|| folder.join(ObjectId::of(to_json(version).as_bytes()).to_string()))
    }

    /// Its copy. It is fetched unless the cache has it, and stays there if it `is_kept`. `progress` is told
    /// each share that has come.
    pub fn path(&self, is_kept: bool, progress: &dyn Fn(f64)) -> Result<&Path> {
        if let Some((path, _)) = self.copy.get() {
            return Ok(path);
        }
        let copy = match self.cached(&self.version).filter(|path| path.is_file()) {
            Some(path) => {
                File::open(path.with_file_name("")).and_then(|own| own.set_modified(SystemTime::now())).ok();
                (path, None)
            }
            None => self.fetch(is_kept, progress)?,
        };
        Ok(&self.copy.get_or_init(|| copy).0)
    }

    fn fetch(&self, is_kept: bool, progress: &dyn Fn(f64)) -> Result<(PathBuf, Option<TempDir>)> {
        let room = room();
        let cannot_write = || format!("cannot write to {}", room.display());
        let draft = TempDir::new_in(&room).with_context(cannot_write)?;
        let path = draft.path().join("file");
        let passed = |count: usize| {
            self.version.size.into_iter().for_each(|size| progress(count as f64 / size as f64))
        };
        let mut sink = Counted(File::create(&path).with_context(cannot_write)?, &room, &passed);
        let fetched = fetch(&self.address, Extent::All, &mut sink)?;
        let version = fetched.with_context(|| format!("{}: it is not there", self.address))?.version;
        let keep = |kept: PathBuf| {
            let folder = kept.parent()?;
            // With any earlier version.
            fs::remove_dir_all(folder).ok();
            let moved = sink
                .0
                .sync_data()
                .and_then(|()| fs::create_dir(folder))
                .and_then(|()| fs::rename(&path, &kept));
            moved.ok().map(|()| kept)
        };
        Ok(match self.cached(&version).filter(|_| is_kept).and_then(keep) {
            Some(kept) => (kept, None),
            None => (path, Some(draft)),
        })
    }
}
