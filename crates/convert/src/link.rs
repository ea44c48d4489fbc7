//! From a job's parts and a dataset to the dataset that holds both.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use skybrick_bricks::{Array, FieldEntry, FieldIndex, Manifest, ObjectId, Precision, UNDATED};
use skybrick_ingest::{
    Remark, Standard,
    assemble::{Claim, Field, Label, Part, Planes, Wanted, derived, gather, place},
};

use crate::{
    Error, Progress, Upkeep,
    arrays::{Arrays, Made, has_values, precision},
    arrival::{Arrival, Outlook},
    kept::Kept,
    ledger::{Ledger, Step, StepKey, StoredPart, step_key},
    listing::{self, Listed},
    replace::{self, Replacer},
    scans, stored,
    window::Shift,
    workers,
};

#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) arrivals: Vec<Arrival>,
    pub(crate) title: Option<String>,
    pub(crate) claims: BTreeSet<Claim>,
    pub(crate) wanted: Wanted,
    pub(crate) upkeep: Upkeep,
}

pub(crate) struct Linked {
    pub(crate) manifest: Manifest,
    pub(crate) waiting: BTreeSet<Remark>,
    /// What is too old, and one for each variable that has impossible values.
    pub(crate) skipped: BTreeSet<Remark>,
    pub(crate) dropped: BTreeSet<Remark>,
    pub(crate) replaced: BTreeSet<Remark>,
}

/// With the origin of each part, or of none if all are the dataset's.
type Merged = (Step, Vec<Arc<str>>);
type BySteps<'a> = BTreeMap<StepKey, Vec<&'a Arrival>>;

const DATASET: &str = "the dataset";

impl Job {
    /// Writes every object that the new manifest needs, but does not publish it.
    pub(crate) fn link(
        &self,
        arrays: &Arrays,
        manifest: Option<&Manifest>,
        progress: Progress,
    ) -> Result<Linked, Error> {
        let folder = &arrays.folder;
        let mut ledger = Ledger::of(folder, manifest)?;
        let (mut arrivals, vacated) = scans::date(folder, &mut ledger, &self.arrivals)?;
        // Before the window moves, so that a foreign input cannot push out what would refuse it.
        let parts = arrivals.iter().map(|arrival| (&arrival.part.label, &*arrival.part.origin));
        ledger.admit(self.title.as_deref(), &self.claims, parts)?;
        let shift = self.upkeep.keep.map(|window| window.shift(folder, &mut ledger, &mut arrivals));
        let shift = shift.transpose()?.unwrap_or_default();
        if arrivals.len() < self.arrivals.len() {
            progress(1.0 - arrivals.iter().map(|arrival| arrival.share).sum::<f64>());
        }
        Self { arrivals, ..self.clone() }.link_dated(arrays, ledger, &vacated, shift, progress)
    }

    /// The fields of the `vacated` steps are no longer listed.
    fn link_dated(
        &self,
        arrays: &Arrays,
        mut ledger: Ledger,
        vacated: &[StepKey],
        shift: Shift,
        progress: Progress,
    ) -> Result<Linked, Error> {
        let (folder, replacer) = (&arrays.folder, &Replacer::new(self.upkeep.replace));
        let storing_width = workers::width(self.labels(), workers::STORING_BYTES);

        // What other steps may borrow is stored first. The rest waits for its step's turn, so that
        // it is still in memory when fields are derived from it.
        let [lent, own] = self.lent_and_own(&ledger);
        let merged: BTreeMap<StepKey, Merged> =
            workers::map(&Vec::from_iter(lent), storing_width, |(key, arrivals)| {
                let stored = arrivals.iter().map(|arrival| arrival.stored(arrays, None, progress));
                let mut step = ledger.step(folder, *key)?;
                // Nothing is derived from the constants of a time before the window.
                if !shift.emptied.contains(key) {
                    step.wanted = step.wanted.union(self.wanted.clone());
                }
                let work = StepWork { arrays, replacer, kept: Arc::default() };
                Ok((*key, work.merge((step, Vec::new()), stored.collect::<Result<_, _>>()?)?))
            })?
            .into_iter()
            .collect();

        let mut affected = self.affected_steps(&mut ledger, &merged, shift.has_new_constants);
        let width = workers::width(self.labels(), workers::LINKING_BYTES).min(affected.len().max(1));
        let linker = Linker {
            arrays,
            replacer,
            ledger: &ledger,
            merged: &merged,
            own: &own,
            storing_width: storing_width / width,
        };
        let mut steps = workers::map(&affected, width, |&key| linker.link(key, progress))?;
        let (mut lost, replaced): (BTreeSet<_>, _) = replacer.replaced().into_iter().unzip();
        lost.extend(shift.emptied);
        let listed = steps.iter().flat_map(|step| &step.listed);
        if !lost.is_empty() && listing::is_in_doubt(folder, &ledger, &lost, listed)? {
            let keys = ledger.steps.iter().map(|entry| entry.key);
            let others = Vec::from_iter(keys.filter(|key| affected.binary_search(key).is_err()));
            steps.extend(workers::map(&others, width, |&key| linker.link(key, &|_| {}))?);
            affected.extend(others);
        }

        let (mut listed, mut waiting, mut impossible) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
        for (&key, step) in affected.iter().zip(steps) {
            ledger.set_step(key, step.id);
            listed.extend(step.listed);
            waiting.extend(step.waiting);
            impossible.extend(step.impossible.into_iter().map(|remark| (remark.name.clone(), remark)));
        }
        ledger.renew_firsts(folder, &lost)?;
        let relisted = affected.iter().chain(vacated).chain(&lost).copied().collect();
        let manifest = listing::manifest(folder, ledger, &relisted, listed, &mut waiting)?;
        let named = if let Wanted::Named(names) = &self.wanted { names.clone() } else { BTreeSet::new() };
        let is_lacking = |name: &String| Standard::named(name).is_some() && manifest.variable(name).is_err();
        let reason = "what it is derived from is not all there so far";
        waiting
            .extend(named.into_iter().filter(is_lacking).map(|name| Remark { reason: reason.into(), name }));
        if manifest.variables.is_empty() && waiting.is_empty() {
            let reason = "it has no values, or only places other variables; convert those too";
            let remark = |label: &Label| Remark { reason: reason.into(), name: label.variable.name.clone() };
            waiting.extend(self.labels().map(remark));
        }
        let skipped = impossible.into_values().chain(shift.skipped).collect();
        Ok(Linked { manifest, waiting, skipped, dropped: shift.dropped, replaced })
    }

    fn labels(&self) -> impl Iterator<Item = &Label> {
        self.arrivals.iter().map(|arrival| &arrival.part.label)
    }

    /// The arrivals that may place the fields of another step, and the others. Both have every step.
    fn lent_and_own(&self, ledger: &Ledger) -> [BySteps<'_>; 2] {
        let mut keys = ledger.steps.iter().map(|entry| entry.key).chain(self.labels().map(step_key));
        let has_members = keys.any(|(_, member)| member != 0);
        let mut sets = [BySteps::new(), BySteps::new()];
        for arrival in &self.arrivals {
            let label = &arrival.part.label;
            let is_shared = label.time.is_none() || label.member.is_none() && has_members;
            let is_lent = label.is_constant() || label.is_coordinate() && is_shared;
            let [lent, own] = sets.each_mut().map(|set| set.entry(step_key(label)).or_default());
            if is_lent { lent } else { own }.push(arrival);
        }
        sets
    }

    /// The steps that were added to, and those that may be placed by a coordinate of theirs.
    fn affected_steps(
        &self,
        ledger: &mut Ledger,
        merged: &BTreeMap<StepKey, Merged>,
        has_new_constants: bool,
    ) -> Vec<StepKey> {
        let constants =
            merged.values().flat_map(|(step, _)| &step.parts).filter(|part| part.label.is_constant());
        let has_new_constants =
            constants.fold(has_new_constants, |any, part| any | ledger.note_constant(part));
        let coordinates = self.labels().filter(|label| label.is_coordinate());
        let shared: BTreeSet<_> = coordinates
            .filter(|label| label.time.is_none() || label.member.is_none())
            .map(|label| label.time)
            .collect();
        let borrows = |key: &StepKey| has_new_constants || shared.contains(&None) || shared.contains(&key.0);
        let keys: BTreeSet<StepKey> = ledger
            .steps
            .iter()
            .map(|entry| entry.key)
            .filter(borrows)
            .chain(merged.keys().copied())
            .collect();
        keys.into_iter().collect()
    }
}

/// Reads and writes the parts of one step.
struct StepWork<'a> {
    arrays: &'a Arrays,
    replacer: &'a Replacer,
    kept: Arc<Kept>,
}

impl StepWork<'_> {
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

    fn merge(&self, (step, origins): Merged, arrivals: Vec<(StoredPart, Arc<str>)>) -> Result<Merged, Error> {
        if arrivals.is_empty() {
            return Ok((step, origins));
        }
        let (new, new_origins): (Vec<_>, Vec<_>) = arrivals.into_iter().unzip();
        let (mut old, new) = (self.load_all(&step.parts, &origins)?, self.load_all(&new, &new_origins)?);
        for part in &mut old {
            new.iter().for_each(|other| part.label.learn_quantity(&other.label));
        }
        let (parts, origins) = self.store_gathered(self.replacer.settle(old, new)?, &[])?;
        Ok((Step { parts, ..step }, origins))
    }
}

struct Linker<'a> {
    arrays: &'a Arrays,
    replacer: &'a Replacer,
    ledger: &'a Ledger,
    /// The steps of the job, with what they lend.
    merged: &'a BTreeMap<StepKey, Merged>,
    own: &'a BySteps<'a>,
    /// How many parts of one step may be stored at once.
    storing_width: usize,
}

struct LinkedStep {
    id: ObjectId,
    listed: Vec<Listed>,
    waiting: Vec<Remark>,
    impossible: Vec<Remark>,
}

impl Linker<'_> {
    fn step(&self, key: StepKey) -> Result<Merged, Error> {
        self.merged
            .get(&key)
            .cloned()
            .map_or_else(|| Ok((self.ledger.step(&self.arrays.folder, key)?, Vec::new())), Ok)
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

    /// The step with all its arrivals, and the share of the job's work that is left for deriving.
    fn complete(
        &self,
        work: &StepWork,
        key: StepKey,
        context: &[Part],
        progress: Progress,
    ) -> Result<(Merged, f64), Error> {
        let (step, arrivals) = (self.step(key)?, self.own.get(&key).map_or(&[][..], Vec::as_slice));
        let outlook = Outlook::new(arrivals, &work.load_all(&step.0.parts, &[])?, context, &step.0.wanted);
        let planned = Vec::from_iter(arrivals.iter().zip(outlook.is_ingredient));
        let stored = workers::map(&planned, self.storing_width, |(arrival, is_ingredient)| {
            arrival.stored(self.arrays, is_ingredient.then_some(&work.kept), &|share| {
                progress(share * outlook.storing)
            })
        })?;
        let share: f64 = arrivals.iter().map(|arrival| arrival.share).sum();
        Ok((work.merge(step, stored)?, share * (1.0 - outlook.storing)))
    }

    fn link(&self, key: StepKey, progress: Progress) -> Result<LinkedStep, Error> {
        let work = StepWork { arrays: self.arrays, replacer: self.replacer, kept: Arc::default() };
        let context = self.context(&work, key)?;
        let ((step, origins), deriving) = self.complete(&work, key, &context, progress)?;
        let progress = |share: f64| progress(share * deriving);
        self.arrays.remember(step.made);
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
            listed.extend(self.write(key, field, &mut made, &|_| {})?);
        }
        for field in &derived {
            listed
                .extend(self.write(key, field, &mut made, &|share| progress(share / derived.len() as f64))?);
        }
        if derived.is_empty() {
            progress(1.0);
        }
        listed.iter_mut().for_each(|listed| listed.set_last_resort(is_last_resort));
        let id = self.arrays.folder.save(&Step { parts, wanted: step.wanted, made })?;
        Ok(LinkedStep { id, listed, waiting, impossible })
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
            folder.get_json(self.arrays.obtain(planes, &label.grid, precision, made, progress)?)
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
            field: folder.save_field(&index, label)?,
        };
        Ok(Some(Listed::new(field, entry)))
    }
}
