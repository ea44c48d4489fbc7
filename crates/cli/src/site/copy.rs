//! A dataset's copy in a site.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::PathBuf,
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use skybrick_bricks::{Fetch, MANIFEST_PATH, Manifest, ObjectId};
use skybrick_convert::{
    files,
    walk::{self, Walk},
};

use super::{record::url, run::Run, storage::Storage};
use crate::report::Progress;

/// The context of a fault in the dataset at this path, as against one in the site.
#[derive(Debug)]
pub struct Unsound(pub PathBuf);

impl fmt::Display for Unsound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

/// The paths of a copy's objects, by whether its run leads to them.
pub struct Objects {
    pub used: BTreeSet<String>,
    pub unused: Vec<String>,
}

/// Copies those objects that a reader can reach and the copy lacks.
pub fn objects(run: &Run, site: &dyn Storage, name: &str) -> Result<Objects> {
    let read = |request: &Fetch| files::fetch(&run.source, request);
    let mut walk = Walk::new(&read);
    walk.manifest(&run.manifest);
    let unsound = || Unsound(run.source.clone());
    if let Some(fault) = walk.faults.first() {
        return Err(fault.clone()).with_context(unsound);
    }
    let objects: Vec<_> = walk.files.iter().map(|&(id, kind)| (id, kind, id.path(kind))).collect();
    let (held, progress) = (held(site, name)?, Progress::new());
    let published = (!site.is_durable()).then(|| published(run, &walk, site, name));
    objects.par_iter().try_for_each(|(id, kind, path)| {
        progress.advance("Copying", 1.0 / objects.len() as f64);
        let size = run.source.join(path).metadata().map(|metadata| metadata.len());
        if published.as_ref().is_none_or(|ids| ids.contains(id))
            && size.is_ok_and(|size| held.get(path) == Some(&size))
        {
            return Ok(());
        }
        let bytes = walk::read_file(&read, (*id, *kind)).with_context(unsound)?;
        site.add(&format!("{}{path}", url(name)), &bytes)
    })?;
    let used: BTreeSet<_> = objects.into_iter().map(|(_, _, path)| path).collect();
    Ok(Objects { unused: held.into_keys().filter(|path| !used.contains(path)).collect(), used })
}

/// The objects that the copy's manifest leads to. Only these are known to have reached the disk:
/// after a power cut, any other may have the right size and hold nothing.
fn published(run: &Run, of_run: &Walk, site: &dyn Storage, name: &str) -> BTreeSet<ObjectId> {
    let read = |request: &Fetch| site.read(&format!("{}{}", url(name), request.path));
    let ids = |walk: &Walk| walk.files.iter().map(|(id, _)| *id).collect();
    match read(&Fetch::file(MANIFEST_PATH)).ok().and_then(|bytes| Manifest::parse(&bytes).ok()) {
        Some(manifest) if manifest.variables == run.manifest.variables => ids(of_run),
        Some(manifest) => {
            let mut walk = Walk::new(&read);
            walk.manifest(&manifest);
            ids(&walk)
        }
        None => BTreeSet::new(),
    }
}

/// The sizes of the copy's objects by their paths, whether anything leads to them or not.
fn held(site: &dyn Storage, name: &str) -> Result<BTreeMap<String, u64>> {
    let files = site.sizes(&format!("{}objects/", url(name)))?.into_iter();
    let files = files.map(|(path, size)| (format!("objects/{path}"), size));
    Ok(files.filter(|(path, _)| ObjectId::at_path(path).is_some()).collect())
}

/// Removes the manifest and then the objects. Any other file stays.
pub fn remove(site: &dyn Storage, name: &str) -> Result<()> {
    site.remove(&format!("{}{MANIFEST_PATH}", url(name)))?;
    remove_objects(site, name, held(site, name)?.into_keys())?;
    site.prune(&url(name));
    Ok(())
}

pub fn remove_objects(site: &dyn Storage, name: &str, paths: impl IntoIterator<Item = String>) -> Result<()> {
    site.remove_all(&Vec::from_iter(paths.into_iter().map(|path| format!("{}{path}", url(name)))))
}
