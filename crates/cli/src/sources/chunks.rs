//! Finds the volumes that a NEXRAD has scanned since its archive's last, chunk by chunk.
//!
//! Each volume has a folder, numbered from 1 to 999 and then from 1 again, with gaps. A folder may also
//! hold what is left of an earlier turn, so only the times in the names tell which is the newest.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp, civil::DateTime};
use skybrick_convert::WORK_FOLDER;
use skybrick_field::Time;

use super::{Download, client::Client, scans::Scan, table};

/// So many folders are looked into at once, to narrow down where the newest is.
const SAMPLES: usize = 8;
/// Between two searches, the numbers are just followed. A radar that restarts begins them anew.
const BETWEEN_SEARCHES: SignedDuration = SignedDuration::from_mins(5);

pub struct Chunks {
    place: table::Chunks,
    /// The newest folder, and the time of the last search.
    newest: Mutex<Option<(u16, Timestamp)>>,
}

/// The chunks of one volume, by names such as `20260328-201457-015-I`, with their sizes.
struct Volume {
    time: Time,
    prefix: String,
    sizes: BTreeMap<String, u64>,
}

impl Chunks {
    pub fn new(place: table::Chunks) -> Self {
        Self { place, newest: Mutex::default() }
    }

    /// The newest first, for as long as their time `is_wanted`. They will be added to `dataset`.
    pub fn scans(
        &self,
        client: &Client,
        dataset: &Path,
        is_wanted: impl Fn(Time) -> bool,
    ) -> Result<Vec<Scan>> {
        let names = client.folders(&self.place.root, &self.place.key)?;
        let folders = Vec::from_iter(BTreeSet::from_iter(names.iter().filter_map(|name| name.parse().ok())));
        let mut volumes = Vec::<Volume>::new();
        if !folders.is_empty() {
            let (at, mut next) = self.newest(client, &folders)?;
            let mut earlier = folders[..at].iter().rev().chain(folders[at..].iter().rev());
            while let Some(volume) =
                next.filter(|it| is_wanted(it.time) && volumes.last().is_none_or(|last| it.time < last.time))
            {
                volumes.push(volume);
                next = earlier.next().map_or(Ok(None), |&folder| self.volume(client, folder))?;
            }
        }
        let spool = dataset.join(WORK_FOLDER).join("chunks");
        for file in spool.read_dir().into_iter().flatten().flatten() {
            if !volumes.iter().any(|volume| volume.sizes.contains_key(&*file.file_name().to_string_lossy())) {
                fs::remove_file(file.path()).ok();
            }
        }
        // The first chunk has no rays.
        volumes.retain(|volume| volume.sizes.len() > 1);
        Ok(volumes.into_iter().map(|volume| volume.into_scan(&self.place.root, &spool)).collect())
    }

    /// With its place in `folders`.
    fn newest(&self, client: &Client, folders: &[u16]) -> Result<(usize, Option<Volume>)> {
        let mut known = self.newest.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = known.filter(|(_, since)| since.duration_until(Timestamp::now()) < BETWEEN_SEARCHES);
        let (mut at, since) = match recent.map(|(folder, since)| (folders.binary_search(&folder), since)) {
            Some((Ok(at), since)) => (at, since),
            _ => (self.search(client, folders)?, Timestamp::now()),
        };
        let mut volume = self.volume(client, folders[at])?;
        loop {
            let after = (at + 1) % folders.len();
            let next = self.volume(client, folders[after])?;
            if time_of(&next) <= time_of(&volume) {
                *known = Some((folders[at], since));
                return Ok((at, volume));
            }
            (at, volume) = (after, next);
        }
    }

    /// The newest lies between the newest sample and the next. Bisection would be misled by a leftover.
    fn search(&self, client: &Client, folders: &[u16]) -> Result<usize> {
        let mut span = 0..folders.len();
        while span.len() > 1 {
            let stride = span.len().div_ceil(SAMPLES);
            let look = |at: usize| Ok((time_of(&self.volume(client, folders[at])?), at));
            let samples = client.each(span.clone().step_by(stride).collect(), look)?;
            let start = samples.into_iter().max().map_or(span.start, |(_, at)| at);
            span = start..span.end.min(start + stride);
        }
        Ok(span.start)
    }

    /// The newest in `folder`.
    fn volume(&self, client: &Client, folder: u16) -> Result<Option<Volume>> {
        let prefix = format!("{}{folder}/", self.place.key);
        let mut sizes = client.list(&self.place.root, &prefix, &prefix)?;
        let start = |name: &str| parts(name).map(|(start, ..)| start);
        let Some(newest) = sizes.keys().filter_map(|name| start(name)).max() else { return Ok(None) };
        sizes.retain(|name, _| start(name) == Some(newest));
        Ok(newest.to_string().parse().ok().map(|time| Volume { time, prefix, sizes }))
    }
}

fn time_of(volume: &Option<Volume>) -> Option<Time> {
    volume.as_ref().map(|volume| volume.time)
}

/// Of a chunk's name: the start of its volume, its number, and whether it is the last.
fn parts(name: &str) -> Option<(DateTime, usize, bool)> {
    let (number, kind @ ("S" | "I" | "E")) = name.get(16..)?.split_once('-')? else { return None };
    let start = DateTime::strptime("%Y%m%d-%H%M%S-", name.get(..16)?).ok()?;
    Some((start, number.parse().ok()?, kind == "E"))
}

impl Volume {
    fn into_scan(self, root: &str, spool: &Path) -> Scan {
        let last = self.sizes.keys().next_back().and_then(|name| parts(name));
        let is_whole = last.is_some_and(|(_, number, is_last)| is_last && number == self.sizes.len());
        let download = |(name, size): (String, u64)| {
            let path = spool.join(&name);
            let size = if path.exists() { 0 } else { size };
            Download::Chunk(format!("{root}{}{name}", self.prefix), size, path)
        };
        Scan { time: self.time, is_whole, downloads: self.sizes.into_iter().map(download).collect() }
    }
}

/// A volume is converted anew as it grows, so each chunk is kept at `path` until the volume is whole.
pub fn fetch(client: &Client, url: &str, path: PathBuf) -> Result<Option<Vec<u8>>> {
    if let Ok(bytes) = fs::read(&path) {
        return Ok(Some(bytes));
    }
    let (bytes, draft) = (client.file(url)?, path.with_extension("part"));
    if let Some((bytes, spool)) = bytes.as_ref().zip(path.parent()) {
        // Without it, it is only fetched again.
        let write = || fs::create_dir_all(spool).and_then(|()| fs::write(&draft, bytes));
        write().and_then(|()| fs::rename(&draft, &path)).ok();
    }
    Ok(bytes)
}
