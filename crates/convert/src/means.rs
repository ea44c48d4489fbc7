//! Stores the means of an ensemble, so that a viewer fetches one field in place of every member's.

use std::{collections::BTreeSet, io, path::Path, sync::Arc};

use rayon::prelude::*;
use skybrick_bricks::{
    ArrayWriter, BRICK_SHAPE, Fetch, FieldEntry, FieldIndex, Manifest, Mean, Means, Pack, Precision,
    Reference, Sink, Store, VariableIndex,
};
use skybrick_field::{Plane, Time};
use skybrick_ingest::assemble::Label;

use crate::{
    Error,
    folder::{Files, Folder},
    stored,
    walk::Walk,
};

/// A slab's sums must fit in memory.
const MOST_COLUMNS: usize = 2_000_000;

/// The times of which a job brings most members, so that their means cost less than the job itself.
pub(crate) fn times_due<'a>(labels: impl Iterator<Item = &'a Label>, members: usize) -> BTreeSet<Time> {
    let steps = Vec::from_iter(BTreeSet::from_iter(labels.filter_map(|label| label.time.zip(label.member))));
    let times = steps.chunk_by(|a, b| a.0 == b.0);
    times.filter(|own| own.len() > 1 && 2 * own.len() > members).map(|own| own[0].0).collect()
}

/// Gives each variable of `manifest` the means that it has in `earlier`.
pub(crate) fn carry_over(manifest: &mut Manifest, earlier: Option<&Manifest>) {
    for variable in &mut manifest.variables {
        let own = earlier.into_iter().flat_map(|it| &it.variables).find(|it| it.name == variable.name);
        variable.means = own.and_then(|own| own.means).or(variable.means);
    }
}

/// Drops the means that are out of date, and stores those that are lacking at the times that are due.
/// Those of `spare` serve too. With `mends`, one that is due is also made again if it is damaged.
pub(crate) fn update(
    folder: &Folder,
    manifest: &mut Manifest,
    spare: Option<&Manifest>,
    is_due: impl Fn(Time) -> bool,
    mends: bool,
) -> Result<(), Error> {
    let mut variables = Vec::<(Arc<VariableIndex>, Means, Means)>::new();
    for variable in &manifest.variables {
        let index = Store::default().resolve(|it| folder.files.read(it), |store| store.fields_of(variable));
        let others = spare.into_iter().flat_map(|it| &it.variables).filter(|it| it.name == variable.name);
        let held = others.chain([variable]).filter_map(|it| it.means);
        // What cannot be read is made again.
        let means = held.flat_map(|means| folder.get::<Means>(means)).flat_map(|it| it.means).collect();
        variables.push((index.map_err(|cause| folder.damaged(cause))?, Means { means }, Means::default()));
    }
    for &time in &manifest.times {
        let folder = folder.apart();
        for (index, held, means) in &mut variables {
            let members = index.at(time);
            // A field that all members share is its own mean.
            if members.iter().all(|entry| entry.field.id == members[0].field.id) {
                continue;
            }
            match held.find(members).filter(|mean| !(mends && is_due(time) && is_damaged(&folder, mean))) {
                Some(mean) => means.means.push(*mean),
                None if is_due(time) => {
                    means.means.push(Mean { of: Mean::key(members), field: store(&folder, members)? });
                }
                None => {}
            }
        }
        folder.seal(variables.iter_mut().filter_map(|(.., means)| means.means.last_mut()?.field.as_mut()))?;
    }
    let folder = folder.apart();
    for (variable, (.., means)) in manifest.variables.iter_mut().zip(variables) {
        variable.means = (!means.means.is_empty()).then(|| folder.put(means)).transpose()?;
    }
    folder.seal(manifest.variables.iter_mut().filter_map(|variable| variable.means.as_mut()))
}

fn is_damaged(folder: &Folder, mean: &Mean) -> bool {
    let read = |request: &_| folder.files.read(request);
    let mut walk = Walk::new(&read);
    walk.fields(Vec::from_iter(mean.field));
    walk.check_files().is_err()
}

/// `None` unless the members are linear between the same points, and so their mean is too.
fn store(folder: &Folder, members: &[FieldEntry]) -> Result<Option<Reference>, Error> {
    let first: FieldIndex = folder.get(members[0].field)?;
    let mut arrays = Vec::new();
    for entry in members {
        let field: FieldIndex = folder.get(entry.field)?;
        if !(field.blend.is_linear()
            && field.has_points_of(&first)
            && field.grid.point_count() <= MOST_COLUMNS)
        {
            return Ok(None);
        }
        arrays.push(field.values);
    }
    let cannot_write = |cause| folder.cannot_write(cause);
    let (count, weight) = (first.levels.count(), 1.0 / members.len() as f64);
    let mut writer = ArrayWriter::new(&folder.packer, &first.grid, Precision::of(&first.values));
    for levels in (0..count).step_by(BRICK_SHAPE[2]).map(|at| at..count.min(at + BRICK_SHAPE[2])) {
        let mut sums = vec![vec![0.0; first.grid.point_count()]; levels.len()];
        for array in &arrays {
            let planes = stored::read(folder, &Arc::default(), array.clone(), &first.grid)(levels.clone())?;
            planes.into_par_iter().zip(&mut sums).try_for_each(|(plane, sums)| {
                sums.iter_mut().zip(plane.get()?.values).for_each(|(sum, value)| *sum += value);
                Ok::<_, Error>(())
            })?;
        }
        sums.iter_mut().flatten().for_each(|sum| *sum = (f64::from(*sum) * weight) as f32);
        writer.push(&Vec::from_iter(sums.into_iter().map(Plane::from))).map_err(cannot_write)?;
    }
    let values = writer.finish().map_err(cannot_write)?;
    folder.put(FieldIndex { values, ..first }).map(Some)
}

type ReadFile = dyn Fn(&Fetch) -> io::Result<Vec<u8>> + Send + Sync;

/// A dataset that is read in one place, and added to in another.
struct Copy {
    root: Box<Path>,
    read: Box<ReadFile>,
    sink: Arc<dyn Sink>,
}

impl Sink for Copy {
    fn write(&self, pack: Pack) -> io::Result<()> {
        self.sink.write(pack)
    }
}

impl Files for Copy {
    fn root(&self) -> &Path {
        &self.root
    }

    fn read(&self, request: &Fetch) -> io::Result<Vec<u8>> {
        (self.read)(request)
    }
}

/// Gives `manifest`, which is for a copy of the dataset at `root`, all the means that it lacks. It takes
/// those that still hold from the copy's `earlier` manifest, which lacked none. `read` reads both, and
/// new packs go to `sink`.
pub fn add_means(
    manifest: &mut Manifest,
    earlier: Option<&Manifest>,
    root: &Path,
    read: Box<ReadFile>,
    sink: Arc<dyn Sink>,
) -> Result<(), Error> {
    // Version 1 has no packs to hold them.
    if manifest.skybrick == 1 || manifest.members.len() < 2 {
        return Ok(());
    }
    let mut changed = Manifest { variables: Vec::new(), ..manifest.clone() };
    for variable in &mut manifest.variables {
        let same = earlier.into_iter().flat_map(|it| &it.variables).find(|it| it.index == variable.index);
        match same {
            Some(same) => variable.means = same.means,
            None => changed.variables.push(variable.clone()),
        }
    }
    if !changed.variables.is_empty() {
        let folder = Folder::new(Arc::new(Copy { root: root.into(), read, sink }));
        update(&folder, &mut changed, earlier, |_| true, false)?;
    }
    for variable in &mut manifest.variables {
        let own = changed.variables.iter().find(|it| it.index == variable.index);
        variable.means = own.map_or(variable.means, |own| own.means);
    }
    Ok(())
}
