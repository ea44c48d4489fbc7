//! The bytes of one input, read at any offset from any thread.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
    sync::Arc,
};

use crate::Error;

/// A file, or bytes in memory. Clones are cheap.
#[derive(Clone)]
pub struct Input {
    bytes: Bytes,
    len: u64,
}

#[derive(Clone)]
enum Bytes {
    /// Opened anew for each read, since a run may be spread over more files than a process may hold.
    File(Arc<Path>),
    Memory(Arc<Vec<u8>>),
}

impl Input {
    pub fn file(path: &Path) -> Result<Self, Error> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(Error::Unsupported("it is not a regular file; save it as one first".into()));
        }
        Ok(Self { bytes: Bytes::File(path.into()), len: metadata.len() })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Exactly `len` bytes. A range past the end is refused before anything is allocated.
    pub fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, Error> {
        let end = offset.saturating_add(len as u64);
        if end > self.len {
            return Err(Error::Damaged(format!(
                "it is cut off: it ends at byte {}, but should reach byte {end}",
                self.len
            )));
        }
        match &self.bytes {
            Bytes::Memory(bytes) => Ok(bytes[offset as usize..end as usize].to_vec()),
            Bytes::File(path) => {
                let (mut file, mut bytes) = (File::open(path)?, vec![0; len]);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(&mut bytes)?;
                Ok(bytes)
            }
        }
    }

    /// Like [`Self::read_at`], but gives fewer bytes where the input ends first.
    pub fn read_up_to(&self, offset: u64, len: usize) -> Result<Vec<u8>, Error> {
        let offset = offset.min(self.len);
        self.read_at(offset, (self.len - offset).min(len as u64) as usize)
    }
}

impl From<Vec<u8>> for Input {
    fn from(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len() as u64, bytes: Bytes::Memory(Arc::new(bytes)) }
    }
}
