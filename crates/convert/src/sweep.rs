//! Removes what failed or killed jobs wrote, and what later jobs have long replaced.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use skybrick_bricks::{Array, BrickList, FieldIndex, MANIFEST_PATH, Manifest, ObjectId, VariableIndex};

use crate::{
    Error,
    disk::{Disk, JOB_PREFIX, RETIRED_PREFIX, WORK_FOLDER},
    files,
    folder::Folder,
    ledger::{Ledger, Step},
};

/// A sweep reads the whole dataset, so it waits for one expired manifest to this many steps.
const STEPS_PER_EXPIRED: usize = 8;

/// Ends a job. What cannot be removed now does no harm, and is left for a later job.
pub(crate) fn finish(folder: &Folder, disk: &Disk, succeeded: bool) {
    // The scratch folder of a job that leaves objects behind is the sign that there is something to sweep.
    if succeeded || !disk.has_added() {
        fs::remove_dir_all(disk.scratch()).ok();
    }
    if disk.try_be_alone() {
        if !succeeded && disk.take_back() {
            fs::remove_dir_all(disk.scratch()).ok();
        }
        sweep(folder, disk).ok();
    }
}

fn sweep(folder: &Folder, disk: &Disk) -> Result<(), Error> {
    let (root, cannot_write) = (folder.root(), |cause| folder.cannot_write(cause));
    let Some(manifest) = folder.manifest()? else {
        fs::remove_dir_all(root.join("objects")).ok();
        fs::remove_dir_all(root.join(WORK_FOLDER)).map_err(cannot_write)?;
        return if disk.is_new() { fs::remove_dir(root).map_err(cannot_write) } else { Ok(()) };
    };
    let work: Vec<PathBuf> = root
        .join(WORK_FOLDER)
        .read_dir()
        .map_err(cannot_write)?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    let named = |prefix| {
        work.iter().filter(move |path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix))
        })
    };
    let (expired, recent): (Vec<_>, Vec<_>) = named(RETIRED_PREFIX).partition(|path| has_expired(path));
    let steps = Ledger::of(folder, Some(&manifest))?.steps.len();
    if named(JOB_PREFIX).next().is_none() && expired.len() <= steps / STEPS_PER_EXPIRED {
        return Ok(());
    }

    let mut marks = Marks { folder, reached: HashSet::new() };
    for path in recent.into_iter().chain([&root.join(MANIFEST_PATH)]) {
        let bytes = fs::read(path).map_err(cannot_write)?;
        marks.manifest(&Manifest::parse(&bytes).map_err(|cause| folder.damaged(cause))?)?;
    }
    expired.into_iter().try_for_each(fs::remove_file).map_err(cannot_write)?;
    for (path, _) in files::objects_in(root).filter(|(_, id)| !marks.reached.contains(id)) {
        let path = root.join(path);
        fs::remove_file(&path).map_err(cannot_write)?;
        // Fails unless that was the last of its folder.
        path.parent().map(fs::remove_dir);
    }
    named(JOB_PREFIX).try_for_each(fs::remove_dir_all).map_err(cannot_write)
}

fn has_expired(retired: &Path) -> bool {
    retired.metadata().and_then(|metadata| metadata.modified()).is_ok_and(files::has_expired)
}

struct Marks<'a> {
    folder: &'a Folder,
    reached: HashSet<ObjectId>,
}

impl Marks<'_> {
    /// Marks `id`, and the first time, what `follow` finds in it.
    fn visit<T>(
        &mut self,
        id: ObjectId,
        follow: impl FnOnce(&mut Self, T) -> Result<(), Error>,
    ) -> Result<(), Error>
    where
        T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
    {
        if self.reached.insert(id) { follow(self, self.folder.get_json(id)?) } else { Ok(()) }
    }

    fn manifest(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let ledger = Ledger::of(self.folder, Some(manifest))?;
        self.reached.extend(manifest.ledger);
        ledger.steps.iter().try_for_each(|entry| self.visit(entry.step, Self::step))?;
        let listed = manifest.variables.iter().map(|variable| variable.index);
        let mut indexes = ledger.listings.iter().map(|listing| listing.index).chain(listed);
        indexes.try_for_each(|id| self.visit(id, Self::variable))
    }

    fn step(&mut self, step: Step) -> Result<(), Error> {
        let mut arrays = step.parts.iter().map(|part| part.array).chain(step.made.into_values());
        arrays.try_for_each(|id| self.visit(id, Self::array))
    }

    fn variable(&mut self, index: VariableIndex) -> Result<(), Error> {
        index.fields.iter().try_for_each(|entry| self.visit(entry.field, Self::field))
    }

    fn field(&mut self, field: FieldIndex) -> Result<(), Error> {
        field.arrays().try_for_each(|array| self.array(array.clone()))
    }

    fn array(&mut self, array: Array) -> Result<(), Error> {
        array.tiers.into_iter().try_for_each(|id| {
            self.visit(id, |marks, list: BrickList| {
                marks.reached.extend(list.bricks.iter().map(|entry| entry.0));
                Ok(())
            })
        })
    }
}
