//! Where a site lies, which one job at a time writes to. Paths start at the top of the site.

use std::{collections::BTreeMap, fmt::Display, io, ops::Range};

use anyhow::Result;

/// Marks a place as a site, and holds what only the command needs.
pub const WORK_FOLDER: &str = ".skybrick-site";

pub trait Storage: Display + Send + Sync {
    /// That range, or else the whole file.
    fn read_range(&self, path: &str, range: Option<&Range<u32>>) -> io::Result<Vec<u8>>;

    /// A folder's path ends in a slash.
    fn exists(&self, path: &str) -> io::Result<bool>;

    /// `None` if the file is not there.
    fn size(&self, path: &str) -> Result<Option<u64>>;

    /// The sizes of all files below a folder, by their paths in it.
    fn sizes(&self, folder: &str) -> Result<BTreeMap<String, u64>>;

    /// Whether a file that is there is whole, whatever became of the job that wrote it.
    fn is_durable(&self) -> bool;

    /// Writes a file that never changes, and that nothing names yet.
    fn add(&self, path: &str, bytes: &[u8]) -> Result<()>;

    /// Writes a file that changes, once all that was added is safe. Tells whether it was different.
    fn update(&self, path: &str, bytes: &[u8]) -> Result<bool>;

    /// It need not be there.
    fn remove(&self, path: &str) -> Result<()>;

    /// In any order.
    fn remove_all(&self, paths: &[String]) -> Result<()> {
        paths.iter().try_for_each(|path| self.remove(path))
    }

    /// Removes the empty folders of a dataset's copy.
    fn prune(&self, _dataset: &str) {}

    /// Gives back the room of the new files that nothing names yet, where room can run out.
    fn take_back(&self) {}

    /// Gives up the room that was held for a full disk.
    fn release_reserve(&self) {}

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_range(path, None)
    }

    /// Whether it is surely there.
    fn has(&self, path: &str) -> bool {
        matches!(self.exists(path), Ok(true))
    }

    /// Whether it is surely not there.
    fn lacks(&self, path: &str) -> bool {
        matches!(self.exists(path), Ok(false))
    }

    /// How a message names a file.
    fn name(&self, path: &str) -> String {
        format!("{}/{path}", self.to_string().trim_end_matches('/'))
    }
}
