//! The files of a Zarr store on a host. What has come waits in a nameless file, so that nothing is
//! fetched twice and nothing is left behind.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use skybrick_ingest::{
    Extent, Host, HostedZarr, Source,
    assemble::{Selection, without_panic},
};

use super::{
    Address,
    download::{self, Bounded, CHANGED, Sight, Version, client, glance, too_large},
    room,
};

/// Of each file that was asked for; `None` if it was not there.
pub type Versions = BTreeMap<String, Option<Version>>;

pub struct Store {
    pub zarr: HostedZarr,
    pub files: Arc<Files>,
}

pub struct Files {
    pub root: Address,
    state: Mutex<State>,
    /// The first ends all requests, so that nothing is decided on a file that could not be read.
    failure: OnceLock<String>,
}

/// It is set once its request has ended, to `None` if there is no such file.
type Entry = Arc<OnceLock<Result<Option<Spooled>, String>>>;

#[derive(Default)]
struct State {
    entries: BTreeMap<(String, Extent), Entry>,
    versions: Versions,
    listed: Vec<String>,
    spool: Option<Arc<Mutex<File>>>,
}

/// Bytes in blocks of a file that others write to as well.
#[derive(Clone)]
struct Spooled {
    spool: Arc<Mutex<File>>,
    blocks: Vec<Range<u64>>,
    /// What they are of their own file.
    extent: Extent,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    /// One that holds `extent`, and its own.
    fn entry(&mut self, key: &str, extent: Extent) -> (Extent, Entry) {
        let part = |extent| (key.to_owned(), extent);
        let mut around = self.entries.get_key_value(&part(Extent::All));
        if let (None, Extent::At(first, count)) = (around, extent) {
            let nearest =
                self.entries.range(part(Extent::At(0, 0))..=part(Extent::At(first, u64::MAX))).next_back();
            around = nearest.filter(
                |((_, own), _)| matches!(own, Extent::At(start, len) if first + count <= start + len),
            );
        }
        let around = around.map(|((_, extent), entry)| (*extent, entry.clone()));
        around.unwrap_or_else(|| (extent, self.entries.entry(part(extent)).or_default().clone()))
    }
}

impl Write for Spooled {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut spool = lock(&self.spool);
        let start = spool.seek(SeekFrom::End(0))?;
        let blame = |cause| io::Error::other(format!("cannot write to {}: {cause}", room().display()));
        spool.write_all(bytes).map_err(blame)?;
        self.blocks.push(start..start + bytes.len() as u64);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Spooled {
    fn len(&self) -> u64 {
        self.blocks.iter().map(|block| block.end - block.start).sum()
    }

    fn read(&self, extent: Extent, most: usize) -> io::Result<Vec<u8>> {
        let len = self.len();
        let (mut skipped, count) = match (self.extent, extent) {
            (Extent::All, Extent::At(first, count)) => (first, count.min(len.saturating_sub(first))),
            (Extent::All, Extent::Last(count)) => (len.saturating_sub(count), count.min(len)),
            (Extent::At(start, _), Extent::At(first, count)) => (first - start, count),
            _ => (0, len),
        };
        if count > most as u64 {
            return Err(too_large(most));
        }
        let mut bytes = Vec::with_capacity(count as usize);
        for block in &self.blocks {
            let start = block.end.min(block.start.saturating_add(skipped));
            skipped -= start - block.start;
            let wanted = (block.end - start).min(count - bytes.len() as u64);
            if wanted > 0 {
                let mut spool = lock(&self.spool);
                spool.seek(SeekFrom::Start(start))?;
                (&mut *spool).take(wanted).read_to_end(&mut bytes)?;
            }
        }
        Ok(bytes)
    }
}

impl Store {
    /// `None` if there is none at `root`.
    pub fn open(root: &Address) -> Result<Option<Self>> {
        for mark in HostedZarr::MARKS {
            if let Sight::File { is_page: false, .. } = glance(&root.join(mark))? {
                let files =
                    Arc::new(Files { root: root.clone(), state: Mutex::default(), failure: OnceLock::new() });
                let zarr = files.checked(without_panic(|| HostedZarr::open(files.clone(), mark)))?;
                return Ok(Some(Self { zarr, files }));
            }
        }
        Ok(None)
    }

    pub fn describe(&self, selection: Option<&Selection>) -> Result<Source> {
        self.files.checked(without_panic(|| self.zarr.describe(selection)))
    }
}

impl Files {
    /// A reader may pass over what it could not read, but not for a fault of the host.
    fn checked<T>(&self, outcome: Result<T, skybrick_ingest::Error>) -> Result<T> {
        match self.failure.get() {
            Some(failure) => bail!("{failure}"),
            None => outcome.with_context(|| self.root.to_string()),
        }
    }

    pub fn versions(&self) -> Versions {
        lock(&self.state).versions.clone()
    }

    /// The folders that listings have named.
    pub fn listed(&self) -> Vec<String> {
        lock(&self.state).listed.clone()
    }

    /// Fetches a chunk's file that must be there, and gives its size.
    pub fn require(&self, key: &str) -> Result<u64> {
        let spooled = self.held(key, Extent::All, HostedZarr::MOST_BYTES).map_err(|cause| anyhow!(cause))?;
        Ok(spooled.with_context(|| format!("{}: it is not there", self.root.join(key)))?.len())
    }

    /// What is fetched during `work` leaves the disk afterwards.
    pub fn in_passing<T>(&self, work: impl FnOnce() -> T) -> T {
        let (spool, known) = {
            let mut state = lock(&self.state);
            (state.spool.take(), BTreeSet::from_iter(state.entries.keys().cloned()))
        };
        let outcome = work();
        let mut state = lock(&self.state);
        state.entries.retain(|part, _| known.contains(part));
        state.spool = spool;
        outcome
    }

    fn held(&self, key: &str, extent: Extent, most: usize) -> Result<Option<Spooled>, String> {
        let (extent, entry) = lock(&self.state).entry(key, extent);
        let fetch = || match self.failure.get() {
            Some(failure) => Err(failure.clone()),
            None => {
                let fail = |cause| self.failure.get_or_init(|| format!("{cause:#}")).clone();
                self.fetch(key, extent, most).map_err(fail)
            }
        };
        let held = entry.get_or_init(fetch).clone()?;
        if held.as_ref().is_none_or(|held| held.extent == Extent::All) {
            lock(&self.state).entries.insert((key.into(), Extent::All), entry);
        }
        Ok(held)
    }

    fn spool(&self) -> Result<Arc<Mutex<File>>> {
        let mut state = lock(&self.state);
        if let Some(spool) = &state.spool {
            return Ok(spool.clone());
        }
        let room = room();
        let file =
            tempfile::tempfile_in(&room).with_context(|| format!("cannot write to {}", room.display()))?;
        Ok(state.spool.insert(Arc::new(file.into())).clone())
    }

    fn fetch(&self, key: &str, extent: Extent, most: usize) -> Result<Option<Spooled>> {
        let address = self.root.join(key);
        if let Extent::At(_, count) | Extent::Last(count) = extent {
            ensure!(
                count <= most as u64,
                "{address}: a part of it claims {count} bytes, more than any chunk may have"
            );
        }
        let spooled = Spooled { spool: self.spool()?, blocks: Vec::new(), extent };
        // A host that sends no ranges sends all of a shard.
        let most = if extent == Extent::All { most } else { usize::MAX };
        let mut sink = Bounded { inner: spooled, most, count: 0 };
        let fetched = download::fetch(&address, extent, &mut sink)?;
        let version = fetched.as_ref().map(|fetched| fetched.version.clone());
        let is_same = match (lock(&self.state).versions.insert(key.into(), version.clone()), version) {
            (Some(Some(before)), Some(now)) => !now.contradicts(&before),
            (Some(before), now) => before == now,
            (None, _) => true,
        };
        ensure!(is_same, "{address}: {CHANGED}");
        Ok(fetched.map(|fetched| Spooled { extent: fetched.extent, ..sink.inner }))
    }
}

impl Host for Files {
    fn read(&self, key: &str, extent: Extent, most: usize) -> io::Result<Option<Vec<u8>>> {
        self.held(key, extent, most)
            .map_err(io::Error::other)?
            .map(|held| held.read(extent, most))
            .transpose()
    }

    fn foresee(self: Arc<Self>, key: String, most: usize) {
        if !lock(&self.state).entries.contains_key(&(key.clone(), Extent::All)) {
            self.clone().spawn(Box::new(move || _ = self.held(&key, Extent::All, most)));
        }
    }

    fn spawn(&self, work: Box<dyn FnOnce() + Send>) {
        if let Ok(client) = client() {
            client.pool.spawn_fifo(work);
        }
    }

    fn folders(&self, folder: &str) -> io::Result<Option<Vec<String>>> {
        if !self.root.is_in_bucket() {
            return Ok(None);
        }
        let names = download::folders(&self.root.join(folder))
            .map_err(|cause| io::Error::other(format!("{cause:#}")))?;
        lock(&self.state).listed.extend(names.iter().cloned());
        Ok(Some(names))
    }
}
