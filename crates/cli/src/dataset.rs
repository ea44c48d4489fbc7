//! A dataset in a folder, for reading.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use skybrick_bricks::{MANIFEST_PATH, Manifest, Store, Wait};
use skybrick_convert::files;

pub struct Dataset {
    pub manifest: Manifest,
    pub store: Store,
    root: PathBuf,
}

pub fn is_at(folder: &Path) -> bool {
    folder.join(MANIFEST_PATH).is_file()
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
    pub fn ask<T>(&mut self, question: impl FnMut(&mut Store) -> Result<T, Wait>) -> Result<T> {
        let answer = self.store.resolve(|path| files::read(self.root.join(path)), question);
        answer.with_context(|| self.root.display().to_string())
    }
}
