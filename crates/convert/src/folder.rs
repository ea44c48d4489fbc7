//! A dataset as a job reads and writes it, on disk or in memory.

use std::{fs::File, io, path::Path, sync::Arc};

use serde::Serialize;
use skybrick_bricks::{
    Error as Fault, Fetch, FieldIndex, MANIFEST_PATH, Manifest, Packer, Reference, Sink, Stored, to_json,
};
use skybrick_ingest::assemble::Label;

use crate::{Error, walk};

/// Where a dataset's files are. Paths are relative to its root.
pub(crate) trait Files: Sink {
    /// What messages call the dataset.
    fn root(&self) -> &Path;

    fn read(&self, request: &Fetch) -> io::Result<Vec<u8>>;
}

/// Files that a job can publish in.
pub(crate) trait Publisher: Files {
    /// Keeps other jobs from publishing until the result is dropped.
    fn lock(&self) -> io::Result<Option<File>> {
        Ok(None)
    }

    /// Does the slow part of publishing ahead, which needs no lock.
    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    /// Makes `manifest`, whose file is `bytes`, the dataset's, once the packs that it leads to are safe.
    fn publish(&self, manifest: &Manifest, bytes: &[u8]) -> io::Result<()>;
}

/// Clones are cheap, and share their packs.
#[derive(Clone)]
pub(crate) struct Folder {
    pub(crate) files: Arc<dyn Files>,
    pub(crate) packer: Arc<Packer>,
}

impl Folder {
    pub(crate) fn new(files: Arc<dyn Files>) -> Self {
        Self { packer: Packer::new(files.clone()).into(), files }
    }

    /// For objects that share no pack with this one's. It can read only what this has sealed.
    pub(crate) fn apart(&self) -> Self {
        Self::new(self.files.clone())
    }

    pub(crate) fn root(&self) -> &Path {
        self.files.root()
    }

    pub(crate) fn damaged(&self, cause: Fault) -> Error {
        Error::Dataset { folder: self.root().into(), cause }
    }

    pub(crate) fn cannot_write(&self, cause: io::Error) -> Error {
        Error::Write { folder: self.root().into(), cause }
    }

    /// `None` if there has never been one.
    pub(crate) fn manifest_bytes(&self) -> Result<Option<Vec<u8>>, Error> {
        found_manifest(self.files.read(&Fetch::file(MANIFEST_PATH))).map_err(|cause| self.damaged(cause))
    }

    pub(crate) fn get<T: Stored>(&self, reference: Reference) -> Result<T, Error> {
        let read = || walk::open(&|request| self.files.read(request), self.packer.locate(reference));
        self.packer.get(reference.id).unwrap_or_else(read).map_err(|cause| self.damaged(cause))
    }

    /// See [`Packer::put`].
    pub(crate) fn put(&self, index: impl Stored + Serialize) -> Result<Reference, Error> {
        self.packer.put(index).map_err(|cause| self.cannot_write(cause))
    }

    /// Refuses a field that no reader would take, since it would spoil the dataset.
    pub(crate) fn put_field(&self, field: FieldIndex, label: &Label) -> Result<Reference, Error> {
        FieldIndex::decode(to_json(&field).as_bytes())
            .map_err(|cause| Error::Conflict(format!("{label} cannot be stored: {cause}")))?;
        self.put(field)
    }

    /// See [`Packer::seal`].
    pub(crate) fn seal<'a>(&self, roots: impl IntoIterator<Item = &'a mut Reference>) -> Result<(), Error> {
        self.packer.seal(roots).map_err(|cause| self.cannot_write(cause))
    }

    /// Puts and seals.
    pub(crate) fn save(&self, index: impl Stored + Serialize) -> Result<Reference, Error> {
        let mut reference = self.put(index)?;
        self.seal([&mut reference]).map(|()| reference)
    }
}

pub(crate) fn found_manifest(bytes: io::Result<Vec<u8>>) -> Result<Option<Vec<u8>>, Fault> {
    match bytes {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Fault::Unreadable { path: MANIFEST_PATH.into(), cause: cause.to_string() }),
    }
}
