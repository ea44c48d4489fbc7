//! A site below a prefix of an S3 bucket.

mod client;
mod lock;

use std::{
    collections::BTreeMap,
    fmt, io,
    ops::Range,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use self::{client::Client, lock::Lock};
use super::storage::{Storage, WORK_FOLDER};
use crate::location::stays_inside;

pub const SCHEME: &str = "s3://";
/// Many files are small, so that a request's time goes into waiting.
pub const CONNECTIONS: usize = 16;

pub struct Bucket {
    client: Arc<Client>,
    lock: Lock,
    /// The first failure ends the job's requests, so that nothing is decided on a file that could not
    /// be read. The next job tidies up.
    failure: OnceLock<String>,
}

fn overtaken() -> io::Error {
    io::Error::other("another job has taken the site over; run this one again")
}

impl Bucket {
    /// `address` follows the scheme. Waits for any other job to end.
    pub fn open(address: &str) -> Result<Self> {
        let client = Arc::new(Client::new(address)?);
        let cannot_write = || format!("cannot write to {client}");
        let is_empty = |folder: &str| client.list(folder, 1).map(|files| files.is_empty());
        // In this order, since another first job may make the mark at any moment.
        ensure!(
            is_empty("").with_context(cannot_write)?
                || !is_empty(&format!("{WORK_FOLDER}/")).with_context(cannot_write)?,
            "{client} was not written by `skybrick site`, and is left as it is; give a new or empty prefix"
        );
        let lock = Lock::take(client.clone()).with_context(cannot_write)?;
        Ok(Self { client, lock, failure: OnceLock::new() })
    }

    fn ask<T>(&self, request: impl FnOnce(&Client) -> io::Result<T>) -> io::Result<T> {
        if let Some(failure) = self.failure.get() {
            return Err(io::Error::other(failure.clone()));
        }
        request(&self.client).inspect_err(|cause| _ = self.failure.set(cause.to_string()))
    }

    fn change<T>(&self, verb: &str, path: &str, request: impl FnOnce(&Client) -> io::Result<T>) -> Result<T> {
        ensure!(stays_inside(path), "{path} would lie outside {self}");
        self.ask(request).with_context(|| format!("cannot {verb} {}", self.name(path)))
    }
}

impl Storage for Bucket {
    fn read_range(&self, path: &str, range: Option<&Range<u32>>) -> io::Result<Vec<u8>> {
        Ok(self.ask(|client| client.get_range(path, range))?.ok_or(io::ErrorKind::NotFound)?.bytes)
    }

    fn exists(&self, path: &str) -> io::Result<bool> {
        self.ask(|client| {
            if path.ends_with('/') {
                Ok(!client.list(path, 1)?.is_empty())
            } else {
                Ok(client.size(path)?.is_some())
            }
        })
    }

    fn size(&self, path: &str) -> Result<Option<u64>> {
        self.ask(|client| client.size(path)).with_context(|| format!("cannot read {}", self.name(path)))
    }

    fn sizes(&self, folder: &str) -> Result<BTreeMap<String, u64>> {
        self.ask(|client| client.list(folder, usize::MAX))
            .with_context(|| format!("cannot list {}", self.name(folder)))
    }

    fn is_durable(&self) -> bool {
        true
    }

    fn add(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.change("write", path, |client| client.put(path, bytes, &|| self.lock.check()))
    }

    fn update(&self, path: &str, bytes: &[u8]) -> Result<bool> {
        self.change("write", path, |client| {
            let held = client.get(path)?;
            let is_different = held.as_ref().is_none_or(|held| held.bytes != bytes);
            // With a condition, so that a request that outlasts the lease cannot undo the next job's work.
            if is_different && !client.swap(path, held.as_ref(), bytes, &|| self.lock.check())? {
                return Err(overtaken());
            }
            Ok(is_different)
        })
    }

    fn remove(&self, path: &str) -> Result<()> {
        self.change("remove", path, |client| client.delete(path, &|| self.lock.check()))
    }

    fn remove_all(&self, paths: &[String]) -> Result<()> {
        paths.par_iter().try_for_each(|path| self.remove(path))
    }
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.client.fmt(f)
    }
}
