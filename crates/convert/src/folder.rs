//! A dataset as a job reads and writes it, on disk or in memory.

use std::{fs::File, io, path::Path, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use skybrick_bricks::{
    Error as Fault, FieldIndex, Kind, MANIFEST_PATH, Manifest, ObjectId, Sink, Store, Stored,
};
use skybrick_ingest::assemble::Label;

use crate::Error;

/// Where a dataset's files are. Paths are relative to its root.
pub(crate) trait Files: Send + Sync {
    /// What messages call the dataset.
    fn root(&self) -> &Path;

    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()>;

    /// Keeps other jobs from publishing until the result is dropped.
    fn lock(&self) -> io::Result<Option<File>> {
        Ok(None)
    }

    /// Replaces the manifest, once all that was written is safe.
    fn publish(&self, manifest: &[u8]) -> io::Result<()> {
        self.write(MANIFEST_PATH, manifest)
    }
}

/// Clones are cheap, and belong to the same job.
#[derive(Clone)]
pub(crate) struct Folder(pub(crate) Arc<dyn Files>);

/// The right to replace the manifest.
pub(crate) struct Publisher<'a> {
    folder: &'a Folder,
    _lock: Option<File>,
}

impl Folder {
    pub(crate) fn root(&self) -> &Path {
        self.0.root()
    }

    pub(crate) fn damaged(&self, cause: Fault) -> Error {
        Error::Dataset { folder: self.root().into(), cause }
    }

    pub(crate) fn cannot_write(&self, cause: io::Error) -> Error {
        Error::Write { folder: self.root().into(), cause }
    }

    pub(crate) fn manifest(&self) -> Result<Option<Manifest>, Error> {
        read_manifest(self.0.read(MANIFEST_PATH)).map_err(|cause| self.damaged(cause))
    }

    pub(crate) fn get<T: Stored>(&self, id: ObjectId) -> Result<Arc<T>, Error> {
        let read = |path: &str| self.0.read(path);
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

    /// Refuses a field that no reader would take, since it would spoil the dataset.
    pub(crate) fn save_field(&self, field: &FieldIndex, label: &Label) -> Result<ObjectId, Error> {
        let bytes = serde_json::to_vec(field).map_err(|cause| self.cannot_write(cause.into()))?;
        FieldIndex::decode(&bytes)
            .map_err(|cause| Error::Conflict(format!("{label} cannot be stored: {cause}")))?;
        self.put(Kind::Json, &bytes).map_err(|cause| self.cannot_write(cause))
    }

    pub(crate) fn publisher(&self) -> Result<Publisher<'_>, Error> {
        Ok(Publisher { folder: self, _lock: self.0.lock().map_err(|cause| self.cannot_write(cause))? })
    }
}

impl Sink for Folder {
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.0.write(path, bytes)
    }
}

impl Publisher<'_> {
    /// Refuses a manifest that no reader would take, such as one past a limit.
    pub(crate) fn publish(self, manifest: &Manifest) -> Result<(), Error> {
        let cannot_write = |cause| self.folder.cannot_write(cause);
        let bytes = serde_json::to_vec_pretty(manifest).map_err(|cause| cannot_write(cause.into()))?;
        if let Err(Fault::Damaged { cause, .. }) = Manifest::parse(&bytes) {
            return Err(Error::Conflict(format!(
                "the input does not fit into one dataset with the rest, whose manifest would be refused: {cause}"
            )));
        }
        self.folder.0.publish(&bytes).map_err(cannot_write)
    }
}

pub(crate) fn read_manifest(bytes: io::Result<Vec<u8>>) -> Result<Option<Manifest>, Fault> {
    match bytes {
        Ok(bytes) => Manifest::parse(&bytes).map(Some),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Fault::Unreadable { path: MANIFEST_PATH.into(), cause: cause.to_string() }),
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
