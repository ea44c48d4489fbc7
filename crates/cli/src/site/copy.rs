//! A dataset's copy in a site.

use std::{collections::BTreeSet, fmt, fs, path::PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use skybrick_bricks::{MANIFEST_PATH, Manifest, ObjectId};
use skybrick_convert::files;
use walkdir::{DirEntry, WalkDir};

use super::{folder::Folder, record::url, run::Run};
use crate::{objects::Walk, report::Progress};

/// The context of a fault in the dataset at this path, as against one in the site.
#[derive(Debug)]
pub struct Unsound(pub PathBuf);

impl fmt::Display for Unsound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

/// Copies those objects that a reader can reach and the copy lacks. Gives the paths of all.
pub fn objects(run: &Run, folder: &Folder, name: &str) -> Result<BTreeSet<String>> {
    let read = |path: &str| files::read(run.source.join(path));
    let walk = Walk::new(&read, &run.manifest, usize::MAX);
    let unsound = || Unsound(run.source.clone());
    if let Some(fault) = walk.faults.first() {
        return Err(fault.clone()).with_context(unsound);
    }
    let objects: Vec<_> = walk.objects().map(|(id, kind)| (id, kind, id.path(kind))).collect();
    let (published, progress) = (published(run, &walk, folder, name), Progress::new());
    objects.par_iter().try_for_each(|(id, kind, path)| {
        progress.advance("Copying", 1.0 / objects.len() as f64);
        let copy = format!("{}{path}", url(name));
        let [size, copied] = [run.source.join(path), folder.root.join(&copy)]
            .map(|path| path.metadata().ok().map(|metadata| metadata.len()));
        if published.contains(id) && copied.is_some() && copied == size {
            return Ok(());
        }
        let bytes = read(path).with_context(|| format!("{path} could not be read")).with_context(unsound)?;
        id.check(*kind, &bytes).with_context(unsound)?;
        folder.add(&copy, &bytes)
    })?;
    Ok(objects.into_iter().map(|(_, _, path)| path).collect())
}

/// The objects that the copy's manifest leads to. Only these are known to have reached the disk:
/// after a power cut, any other may have the right size and hold nothing.
fn published(run: &Run, of_run: &Walk, folder: &Folder, name: &str) -> BTreeSet<ObjectId> {
    let read = |path: &str| files::read(folder.root.join(url(name)).join(path));
    let ids = |walk: &Walk| walk.objects().map(|(id, _)| id).collect();
    match read(MANIFEST_PATH).ok().and_then(|bytes| Manifest::parse(&bytes).ok()) {
        Some(manifest) if manifest.variables == run.manifest.variables => ids(of_run),
        Some(manifest) => ids(&Walk::new(&read, &manifest, usize::MAX)),
        None => BTreeSet::new(),
    }
}

/// The paths of the copy's objects that are not among `used`.
pub fn unused(folder: &Folder, name: &str, used: &BTreeSet<String>) -> Vec<String> {
    let root = folder.root.join(url(name));
    files::objects_in(&root).map(|(path, _)| path).filter(|path| !used.contains(path)).collect()
}

/// Removes the manifest and then the objects. Any other file stays.
pub fn remove(folder: &Folder, name: &str) -> Result<()> {
    let mut paths = [MANIFEST_PATH.into()].into_iter().chain(unused(folder, name, &BTreeSet::new()));
    paths.try_for_each(|path| folder.remove(&format!("{}{path}", url(name))))?;
    // A job that is killed may leave folders without a file. Any others refuse to go.
    let root = folder.root.join(url(name));
    let folders = WalkDir::new(root.join("objects")).max_depth(1).contents_first(true).into_iter().flatten();
    folders.map(DirEntry::into_path).chain([root]).for_each(|path| _ = fs::remove_dir(path));
    Ok(())
}
