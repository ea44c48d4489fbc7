//! A dataset's copy in a site.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use skybrick_bricks::{Fetch, Kind, MANIFEST_PATH, Manifest, ObjectId, Pack, Sink};
use skybrick_convert::{
    files,
    walk::{self, Walk},
};

use super::{record::url, storage::Storage};

/// The context of a fault in the dataset at this path, as against one in the site.
#[derive(Debug)]
pub struct Unsound(pub PathBuf);

impl fmt::Display for Unsound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

/// Paths start at the copy's own folder.
#[derive(Clone)]
pub struct Copy {
    site: Arc<dyn Storage>,
    url: String,
}

impl Copy {
    pub fn new(site: &Arc<dyn Storage>, name: &str) -> Self {
        Self { site: site.clone(), url: url(name) }
    }

    fn path(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn read(&self, request: &Fetch) -> io::Result<Vec<u8>> {
        self.site.read_range(&self.path(&request.path), request.range.as_ref())
    }

    /// A file is the same wherever it lies, and a bucket is far away.
    pub fn read_near(&self, source: &Path, request: &Fetch) -> io::Result<Vec<u8>> {
        files::fetch(source, request).or_else(|_| self.read(request))
    }

    /// With the checksum of its file. `None` if it is missing or damaged.
    pub fn manifest(&self) -> Option<(Manifest, ObjectId)> {
        let bytes = self.read(&Fetch::file(MANIFEST_PATH)).ok()?;
        Some((Manifest::parse(&bytes).ok()?, ObjectId::of(&bytes)))
    }

    pub fn is_durable(&self) -> bool {
        self.site.is_durable()
    }

    pub fn has_whole(&self, file: (ObjectId, Kind)) -> bool {
        walk::read_file(&|request| self.read(request), file).is_ok()
    }

    pub fn size(&self, path: &str) -> Result<Option<u64>> {
        self.site.size(&self.path(path))
    }

    pub fn add(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.site.add(&self.path(path), bytes)
    }

    /// The sizes of its objects' files by their paths, whether anything leads to them or not.
    pub fn held(&self) -> Result<BTreeMap<String, u64>> {
        let files = self.site.sizes(&self.path("objects/"))?.into_iter();
        let files = files.map(|(path, size)| (format!("objects/{path}"), size));
        Ok(files.filter(|(path, _)| ObjectId::at_path(path).is_some()).collect())
    }

    /// The files that its manifest does not lead to. `None` if that cannot be told.
    pub fn unused(&self) -> Option<Vec<String>> {
        let read = |request: &_| self.read(request);
        let mut walk = Walk::new(&read);
        walk.manifest(&self.manifest()?.0);
        let used: BTreeSet<_> = walk.files.iter().map(|(id, kind)| id.path(*kind)).collect();
        let held = self.held().ok().filter(|_| walk.faults.is_empty())?;
        Some(held.into_keys().filter(|path| !used.contains(path)).collect())
    }

    /// Removes the manifest and then the objects. Any other file stays.
    pub fn remove(&self) -> Result<()> {
        self.site.remove(&self.path(MANIFEST_PATH))?;
        self.remove_files(self.held()?.into_keys())?;
        self.site.prune(&self.url);
        Ok(())
    }

    pub fn remove_files(&self, paths: impl IntoIterator<Item = String>) -> Result<()> {
        self.site.remove_all(&Vec::from_iter(paths.into_iter().map(|path| self.path(&path))))
    }
}

impl Sink for Copy {
    fn write(&self, pack: Pack) -> io::Result<()> {
        self.add(&pack.id.path(Kind::Pack), &pack.bytes).map_err(|error| {
            // A full disk is known by its kind.
            let kind = error.downcast_ref().map_or(io::ErrorKind::Other, io::Error::kind);
            io::Error::new(kind, format!("{error:#}"))
        })
    }
}
