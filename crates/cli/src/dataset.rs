//! A dataset in a folder, for reading.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use skybrick_bricks::{Brick, Error, Fetch, Kind, MANIFEST_PATH, Manifest, Reference, Store, Wait};
use skybrick_convert::files;

/// A cached dataset or download that has not been opened for this long is removed.
const KEPT_UNUSED: Duration = Duration::from_hours(7 * 24);

pub struct Dataset {
    pub manifest: Manifest,
    pub store: Store,
    pub root: PathBuf,
}

pub fn is_at(folder: &Path) -> bool {
    folder.join(MANIFEST_PATH).is_file()
}

/// A folder for datasets in the user's cache.
pub fn cache(name: &str) -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("there is no cache folder; set HOME")?.join("skybrick").join(name))
}

pub fn remove_unused(cache: &Path) {
    for folder in cache.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let used = folder
            .join(MANIFEST_PATH)
            .metadata()
            .or_else(|_| folder.metadata())
            .and_then(|metadata| metadata.modified());
        if used.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_UNUSED)) {
            fs::remove_dir_all(folder).ok();
        }
    }
}

/// Decoded on all cores. A bad one is left to the store, which finds and keeps the cause.
pub fn bricks_in(request: &Fetch, answer: &Result<Vec<u8>, String>) -> Vec<(Reference, Brick)> {
    let bricks = request.objects.par_iter().filter(|(_, kind)| *kind == Kind::Brick);
    bricks
        .filter_map(|&(brick, _)| Some((brick, request.open(brick, Ok(answer.as_deref().ok()?)).ok()?)))
        .collect()
}

impl Dataset {
    pub fn open(root: &Path) -> Result<Self> {
        let context = || root.display().to_string();
        root.metadata().with_context(context)?;
        if !is_at(root) {
            bail!(
                "{} is not a Skybrick dataset; make one with `skybrick convert INPUT -o DIR`",
                root.display()
            );
        }
        let path = root.join(MANIFEST_PATH);
        let bytes = files::read(&path).with_context(|| path.display().to_string())?;
        let manifest = Manifest::parse(&bytes).with_context(context)?;
        Ok(Self { manifest, store: Store::default(), root: root.into() })
    }

    /// Answers `question`, reading the objects that it needs.
    pub fn ask<T>(&mut self, mut question: impl FnMut(&mut Store) -> Result<T, Wait>) -> Result<T> {
        loop {
            match question(&mut self.store) {
                Ok(answer) => return Ok(answer),
                Err(Wait::Failed(error)) => return Err(self.blame(error)),
                Err(Wait::Pending) => self.fetch(),
            }
        }
    }

    pub fn blame(&self, error: Error) -> anyhow::Error {
        anyhow::Error::from(error).context(self.root.display().to_string())
    }

    fn fetch(&mut self) {
        let requests = self.store.take_requests(usize::MAX);
        let answers = requests.par_iter().map(|request| {
            let answer = files::fetch(&self.root, request).map_err(|cause| cause.to_string());
            (bricks_in(request, &answer), answer)
        });
        for (request, (bricks, answer)) in requests.iter().zip(answers.collect::<Vec<_>>()) {
            bricks.into_iter().for_each(|(reference, brick)| self.store.receive_brick(reference.id, brick));
            self.store.receive(request, answer.as_deref().map_err(String::as_str));
        }
    }
}
