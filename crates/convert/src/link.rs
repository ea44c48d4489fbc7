//! From the parts of one time and member to its fields.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use skybrick_bricks::{Array, FieldEntry, FieldIndex, Precision, Reference, UNDATED};
use skybrick_ingest::{
    Remark,
    assemble::{Field, Label, Part, Planes, Wanted, derived, gather, place},
};

use crate::{
    Error, Progress,
    arrays::{Arrays, Made, has_values, precision},
    arrival::{Arrival, Arrived, Outlook, batch_size},
    folder::Folder,
    kept::Kept,
    ledger::{Ledger, Step, StoredPart},
    listing::Listed,
    replace::{self, Replacer},
    steps::StepKey,
    stored, workers,
};

/// With the origin of each part, or of none if all are the dataset's.
pub(crate) type Merged = (Step, Vec<Arc<str>>);
pub(crate) type BySteps<'a> = BTreeMap<StepKey, Vec<&'a Arrival>>;

const DATASET: &str = "the dataset";

/// What a job has stored of each step, so that it need not again after another job has published.
#[derive(Default)]
pub(crate) struct Memos(Mutex<BTreeMap<StepKey, (Made, Vec<Reference>)>>);

impl Memos {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<StepKey, (Made, Vec<Reference>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads and writes the parts of one step.
pub(crate) struct StepWork<'a> {
    arrays: Arrays,
    replacer: &'a Replacer,
    kept: Arc<Kept>,
}

impl<'a> StepWork<'a> {
    pub(crate) fn new(folder: &Folder, replacer: &'a Replacer, step: &Step) -> Self {
        let arrays = Arrays::new(folder);
        arrays.folder.packer.learn(step.stored());
        arrays.remember(&step.made);
        Self { arrays, replacer, kept: Arc::default() }
    }

    /// Adds `arrivals` to `step`, and seals them, so that other steps can read them.
    pub(crate) fn lend(
        &self,
        step: Step,
        arrivals: &[&Arrival],
        progress: Progress,
    ) -> Result<Merged, Error> {
        let stored = arrivals.iter().map(|arrival| arrival.stored(&self.arrays, None, progress));
        let stored: Vec<_> = stored.collect::<Result<_, _>>()?;
        let mut merged = self.merge((step, Vec::new()), stored.clone())?;
        self.arrays.folder.seal(merged.0.parts.iter_mut().map(|part| &mut part.array))?;
        arrivals.iter().zip(stored).for_each(|(arrival, (part, _))| arrival.note(&self.arrays, part.array));
        Ok(merged)
    }

    fn load(&self, parts: &[StoredPart], origins: &[Arc<str>]) -> Result<Vec<(Part, Array)>, Error> {
        let origin = |at: usize| origins.get(at).cloned().unwrap_or_else(|| DATASET.into());
        let load = |(at, part)| stored::load(&self.arrays.folder, &self.kept, part, origin(at));
        parts.iter().enumerate().map(load).collect()
    }

    fn load_all(&self, parts: &[StoredPart], origins: &[Arc<str>]) -> Result<Vec<Part>, Error> {
        Ok(self.load(parts, origins)?.into_iter().map(|(part, _)| part).collect())
    }

    /// The parts that have values, and a remark on each whose values are impossible.
    fn load_present(
        &self,
        parts: &[StoredPart],
        origins: &[Arc<str>],
    ) -> Result<(Vec<Part>, Vec<Remark>), Error> {
        let (mut present, mut impossible) = (Vec::new(), Vec::new());
        for (mut part, array) in self.load(parts, origins)?.into_iter().filter(|(_, array)| has_values(array))
        {
            impossible.extend(part.label.vet(array.scales.iter().map(|scale| scale.map(|it| it.range()))));
            present.push(part);
        }
        Ok((present, impossible))
    }

    fn store_gathered(
        &self,
        parts: Vec<Part>,
        context: &[Part],
    ) -> Result<(Vec<StoredPart>, Vec<Arc<str>>), Error> {
        let store = |part: Part| Ok((self.arrays.store(&part, Some(&self.kept), &|_| {})?, part.origin));
        gather(parts, context)?.into_iter().map(store).collect()
    }

    fn merge(&self, (step, origins): Merged, arrivals: Vec<Arrived>) -> Result<Merged, Error> {
        if arrivals.is_empty() {
            return Ok((step, origins));
        }
        let (new, new_origins): (Vec<_>, Vec<_>) = arrivals.into_iter().unzip();
        let (mut old, new) = (self.load_all(&step.parts, &origins)?, self.load_all(&new, &new_origins)?);
        for part in &mut old {
            for other in &new {
                part.label.learn_quantity(&other.label);
                part.label.learn_sweep_times(&other.label);
            }
        }
        let (parts, origins) = self.store_gathered(self.replacer.settle(old, new)?, &[])?;
        Ok((Step { parts, ..step }, origins))
    }

    /// `None` if the field has no value anywhere.
    fn write(
        &self,
        (time, member): StepKey,
        field: &Field,
        made: &mut Made,
        progress: &dyn Fn(f64),
    ) -> Result<Option<Listed>, Error> {
        let (folder, label) = (&self.arrays.folder, &field.label);
        let mut array = |planes: &Planes, precision, progress: &dyn Fn(f64)| -> Result<Array, Error> {
            folder.get(self.arrays.obtain(planes, &label.grid, precision, made, progress)?)
        };
        let values = array(&field.values, precision(label), progress)?;
        let [coordinate, ground] = [&field.coordinate, &field.ground].map(|planes| {
            planes.as_ref().map(|planes| array(planes, Precision::Coordinate, &|_| {})).transpose()
        });
        let (coordinate, ground) = (coordinate?, ground?.filter(has_values));
        if !(has_values(&values) && coordinate.as_ref().is_none_or(has_values)) {
            return Ok(None);
        }
        let index = FieldIndex {
            grid: (*label.grid).clone(),
            levels: field.levels.clone(),
            blend: field.blend(),
            values,
            coordinate,
            ground,
        };
        let entry = FieldEntry {
            time: time.unwrap_or(UNDATED),
            member,
            run: label.run,
            field: folder.put_field(index, label)?,
        };
        Ok(Some(Listed::new(field, entry)))
    }
}

pub(crate) struct Linker<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) replacer: &'a Replacer,
    pub(crate) ledger: &'a Ledger,
    /// The steps of the job, with what they lend.
    pub(crate) merged: &'a BTreeMap<StepKey, Merged>,
    pub(crate) own: &'a BySteps<'a>,
    pub(crate) memos: &'a Memos,
    /// How many parts of one step may be stored at once.
    pub(crate) storing_width: usize,
}

pub(crate) struct LinkedStep {
    pub(crate) key: StepKey,
    pub(crate) record: Reference,
    pub(crate) listed: Vec<Listed>,
    pub(crate) waiting: Vec<Remark>,
    pub(crate) impossible: Vec<Remark>,
}

impl Linker<'_> {
    /// Works on `width` steps at once.
    pub(crate) fn link_all(
        &self,
        keys: &[StepKey],
        width: usize,
        progress: Progress,
    ) -> Result<Vec<LinkedStep>, Error> {
        let link =
            |keys: &[StepKey], lent: &Made| workers::map(keys, width, |&key| self.link(key, lent, progress));
        let Some(&first) = keys.first().filter(|_| !self.ledger.constants.is_empty()) else {
            return link(keys, &Made::new());
        };
        // What is computed from constants alone, such as the heights of levels, is stored once: a step of
        // the dataset lends it, or else one of the first two, since the very first may hold nothing more.
        let near = self.ledger.steps.around(self.folder, first..=first, 0)?;
        let near = near.iter().rfind(|entry| entry.key < first).or(near.iter().find(|it| it.key > first));
        let near = near.and_then(|entry| self.folder.get::<Step>(entry.step).ok());
        let (mut lent, (early, late)) = (near.unwrap_or_default().made, keys.split_at(keys.len().min(2)));
        let mut steps = link(early, &lent)?;
        early.iter().for_each(|key| lent.extend(&self.memos.lock()[key].0));
        steps.extend(link(late, &lent)?);
        Ok(steps)
    }

    fn step(&self, key: StepKey) -> Result<Merged, Error> {
        self.merged
            .get(&key)
            .cloned()
            .map_or_else(|| Ok((self.ledger.step(self.folder, key)?, Vec::new())), Ok)
    }

    /// The coordinates of other steps that may serve this one, the most fitting first.
    fn context(&self, work: &StepWork, own: StepKey) -> Result<Vec<Part>, Error> {
        let mut lent = Vec::new();
        for key in [(own.0, 0), (None, own.1), (None, 0)].into_iter().filter(|key| *key != own) {
            let serves = |part: &StoredPart| {
                part.label.is_coordinate() && part.label.member.is_none_or(|member| member == own.1)
            };
            lent.extend(self.step(key)?.0.parts.into_iter().filter(serves));
        }
        lent.extend(self.ledger.constants.iter().cloned());
        Ok(work.load_present(&lent, &[])?.0)
    }

    /// Stores a step's own `arrivals`. Also gives the share of the job's work that is left for deriving.
    fn store(
        &self,
        work: &StepWork,
        arrivals: &[&Arrival],
        outlook: Outlook,
        progress: Progress,
    ) -> Result<(Vec<Arrived>, f64), Error> {
        let planned = Vec::from_iter(arrivals.iter().zip(outlook.is_ingredient));
        let mut stored = Vec::<Arrived>::new();
        for batch in planned.chunks(batch_size(arrivals)) {
            let parts = stored.iter_mut().map(|(part, _)| part).filter(|part| !part.is_private());
            work.arrays.folder.seal(parts.map(|part| &mut part.array))?;
            stored.extend(workers::map(batch, self.storing_width, |(arrival, is_ingredient)| {
                arrival.stored(&work.arrays, is_ingredient.then_some(&work.kept), &|share| {
                    progress(share * outlook.storing)
                })
            })?);
        }
        let share: f64 = arrivals.iter().map(|arrival| arrival.share).sum();
        Ok((stored, share * (1.0 - outlook.storing)))
    }

    /// `lent` is what other steps have computed.
    fn link(&self, key: StepKey, lent: &Made, progress: Progress) -> Result<LinkedStep, Error> {
        let (held, arrivals) = (self.step(key)?, self.own.get(&key).map_or(&[][..], Vec::as_slice));
        let work = StepWork::new(self.folder, self.replacer, &held.0);
        let (made, stored) = self.memos.lock().get(&key).cloned().unwrap_or_default();
        [&made, lent].into_iter().for_each(|made| work.arrays.remember(made));
        work.arrays.folder.packer.learn(stored);

        let context = self.context(&work, key)?;
        let outlook = Outlook::new(arrivals, &work.load_all(&held.0.parts, &[])?, &context, &held.0.wanted);
        let (arrived, deriving) = self.store(&work, arrivals, outlook, progress)?;
        let (step, origins) = work.merge(held, arrived.clone())?;
        let progress = |share: f64| progress(share * deriving);
        // Model levels that came before their coordinate may have been stored from the top down.
        let (parts, origins) = work.store_gathered(work.load_all(&step.parts, &origins)?, &context)?;

        // ICON's level heights come dated at the run's start, which is no time to show unless more is.
        let (mut present, impossible) = work.load_present(&parts, &origins)?;
        let only_places = |label: &Label| label.is_ground() || label.is_constant() && label.is_coordinate();
        let takes_all = step.wanted == Wanted::All;
        let is_last_resort =
            takes_all && key.0.is_some() && parts.iter().all(|part| only_places(&part.label));
        if takes_all && parts.iter().all(|part| part.label.is_surface() || only_places(&part.label)) {
            present.retain(|part| part.label.is_surface());
        }
        let (mut fields, waiting) = place(&present, &context).map_err(|refusal| {
            let holds_some = origins.iter().any(|origin| **origin == *DATASET);
            if holds_some { replace::advise_on_runs(refusal) } else { refusal.into() }
        })?;
        let derived = derived(&fields, &step.wanted);
        fields.retain(|field| !field.label.variable.hidden);
        let (mut made, mut listed) = (Made::new(), Vec::new());
        for field in &fields {
            listed.extend(work.write(key, field, &mut made, &|_| {})?);
        }
        for field in &derived {
            listed
                .extend(work.write(key, field, &mut made, &|share| progress(share / derived.len() as f64))?);
        }
        if derived.is_empty() {
            progress(1.0);
        }
        listed.iter_mut().for_each(|listed| listed.set_last_resort(is_last_resort));
        let (folder, fields) = (&work.arrays.folder, Vec::from_iter(listed.iter().map(|it| it.1.field)));
        let linked = Step { parts, made, fields, ..step };
        linked.seal_private_apart(folder)?;
        let record = folder.save(linked.clone())?;
        linked.held.check(folder, &linked, record, self.replacer.is_allowed)?;
        folder.seal(listed.iter_mut().map(|listed| &mut listed.1.field))?;
        arrivals.iter().zip(arrived).for_each(|(arrival, (part, _))| arrival.note(&work.arrays, part.array));
        let stored = listed.iter().map(|listed| listed.1.field).chain([record]).collect();
        self.memos.lock().insert(key, (work.arrays.sealed(), stored));
        Ok(LinkedStep { key, record, listed, waiting, impossible })
    }
}
