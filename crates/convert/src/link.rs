//! From a job's stored parts and a dataset to the dataset that holds both.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use skybrick_bricks::{Array, FieldEntry, FieldIndex, Manifest, ObjectId, Precision, UNDATED};
use skybrick_ingest::{
    Skipped, Standard,
    assemble::{Field, Label, Part, Planes, Wanted, derived, gather, place},
};

use crate::{
    Error,
    arrays::{Arrays, Made, has_values, precision},
    ledger::{Ledger, Step, StepKey, StoredPart, step_key},
    listing::{self, Listed},
    stored, workers,
};

pub(crate) struct Job {
    /// Each with the file that it came from.
    pub(crate) parts: Vec<(StoredPart, Arc<str>)>,
    pub(crate) title: Option<String>,
    pub(crate) wanted: Wanted,
}

pub(crate) struct Linked {
    pub(crate) manifest: Manifest,
    pub(crate) waiting: BTreeSet<Skipped>,
}

/// A step that a job has added to, with the origin of each part.
type Merged = (Step, Vec<Arc<str>>);

const DATASET: &str = "the dataset";

impl Job {
    /// Writes every object that the new manifest needs, but does not publish it.
    pub(crate) fn link(
        &self,
        arrays: &Arrays,
        manifest: Option<&Manifest>,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Linked, Error> {
        let folder = &arrays.folder;
        let mut ledger = Ledger::of(folder, manifest)?;
        ledger
            .admit(self.title.as_deref(), self.parts.iter().map(|(part, origin)| (&part.label, &**origin)))?;
        let width = workers::width(self.parts.iter().map(|(part, _)| &part.label), workers::LINKING_BYTES);

        let mut arrivals = BTreeMap::<StepKey, Vec<_>>::new();
        self.parts
            .iter()
            .for_each(|arrival| arrivals.entry(step_key(&arrival.0.label)).or_default().push(arrival));
        let merged: BTreeMap<StepKey, Merged> =
            workers::map(&Vec::from_iter(arrivals), width, |(key, arrivals)| {
                Ok((*key, self.merge(arrays, ledger.step(folder, *key)?, arrivals)?))
            })?
            .into_iter()
            .collect();

        let affected = self.affected_steps(&mut ledger, &merged);
        let linker = Linker { arrays, ledger: &ledger, merged: &merged };
        let steps = workers::map(&affected, width, |&key| {
            linker.link(key, &|share| progress(share / affected.len() as f64))
        })?;

        let (mut listed, mut waiting) = (Vec::new(), BTreeSet::new());
        for (&key, step) in affected.iter().zip(steps) {
            ledger.set_step(key, step.id);
            listed.extend(step.listed);
            waiting.extend(step.waiting);
        }
        let manifest = listing::manifest(folder, ledger, &affected, listed, &mut waiting)?;
        let named = if let Wanted::Named(names) = &self.wanted { names.clone() } else { BTreeSet::new() };
        let is_lacking = |name: &String| Standard::named(name).is_some() && manifest.variable(name).is_err();
        let reason = "what it is derived from is not all there so far";
        waiting
            .extend(named.into_iter().filter(is_lacking).map(|name| Skipped { reason: reason.into(), name }));
        Ok(Linked { manifest, waiting })
    }

    fn merge(
        &self,
        arrays: &Arrays,
        step: Step,
        arrivals: &[&(StoredPart, Arc<str>)],
    ) -> Result<Merged, Error> {
        let held = step.parts.iter().map(|part| (part, DATASET.into()));
        let all = held.chain(arrivals.iter().map(|(part, origin)| (part, origin.clone())));
        let parts = all
            .map(|(part, origin)| Ok(stored::load(&arrays.folder, part, origin)?.0))
            .collect::<Result<_, Error>>()?;
        let (parts, origins) = store_gathered(arrays, parts, &[])?;
        Ok((Step { parts, wanted: step.wanted.union(self.wanted.clone()), made: step.made }, origins))
    }

    /// The steps that were added to, and those that may be placed by a coordinate of theirs.
    fn affected_steps(&self, ledger: &mut Ledger, merged: &BTreeMap<StepKey, Merged>) -> Vec<StepKey> {
        let constants =
            merged.values().flat_map(|(step, _)| &step.parts).filter(|part| part.label.is_constant());
        let new_constants = constants.filter(|part| ledger.note_constant(part)).count();
        let coordinates =
            self.parts.iter().map(|(part, _)| &part.label).filter(|label| label.is_coordinate());
        let shared: BTreeSet<_> = coordinates
            .filter(|label| label.time.is_none() || label.member.is_none())
            .map(|label| label.time)
            .collect();
        let borrows = |key: &StepKey| new_constants > 0 || shared.contains(&None) || shared.contains(&key.0);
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

fn store_gathered(
    arrays: &Arrays,
    parts: Vec<Part>,
    context: &[Part],
) -> Result<(Vec<StoredPart>, Vec<Arc<str>>), Error> {
    gather(parts, context)?.into_iter().map(|part| Ok((arrays.store(&part, &|_| {})?, part.origin))).collect()
}

struct Linker<'a> {
    arrays: &'a Arrays,
    ledger: &'a Ledger,
    merged: &'a BTreeMap<StepKey, Merged>,
}

struct LinkedStep {
    id: ObjectId,
    listed: Vec<Listed>,
    waiting: Vec<Skipped>,
}

impl Linker<'_> {
    fn step(&self, key: StepKey) -> Result<Merged, Error> {
        self.merged
            .get(&key)
            .cloned()
            .map_or_else(|| Ok((self.ledger.step(&self.arrays.folder, key)?, Vec::new())), Ok)
    }

    /// Each part with whether it has any value.
    fn load(&self, parts: &[StoredPart], origins: &[Arc<str>]) -> Result<Vec<(Part, bool)>, Error> {
        let origin = |at: usize| origins.get(at).cloned().unwrap_or_else(|| DATASET.into());
        parts
            .iter()
            .enumerate()
            .map(|(at, part)| stored::load(&self.arrays.folder, part, origin(at)))
            .collect()
    }

    fn load_present(&self, parts: &[StoredPart], origins: &[Arc<str>]) -> Result<Vec<Part>, Error> {
        Ok(self
            .load(parts, origins)?
            .into_iter()
            .filter_map(|(part, has_values)| has_values.then_some(part))
            .collect())
    }

    /// The coordinates of other steps that may serve this one, the most fitting first.
    fn context(&self, own: StepKey) -> Result<Vec<Part>, Error> {
        let mut lent = Vec::new();
        for key in [(own.0, 0), (None, own.1), (None, 0)].into_iter().filter(|key| *key != own) {
            let serves = |part: &StoredPart| {
                part.label.is_coordinate() && part.label.member.is_none_or(|member| member == own.1)
            };
            lent.extend(self.step(key)?.0.parts.into_iter().filter(serves));
        }
        lent.extend(self.ledger.constants.iter().cloned());
        self.load_present(&lent, &[])
    }

    fn link(&self, key: StepKey, progress: &dyn Fn(f64)) -> Result<LinkedStep, Error> {
        let ((step, origins), context) = (self.step(key)?, self.context(key)?);
        self.arrays.remember(step.made);
        // Model levels that came before their coordinate may have been stored from the top down.
        let parts = self.load(&step.parts, &origins)?.into_iter().map(|(part, _)| part).collect();
        let (parts, origins) = store_gathered(self.arrays, parts, &context)?;

        // ICON's level heights come dated at the run's start, which is no time to show unless more is.
        let mut present = self.load_present(&parts, &origins)?;
        let only_places = |label: &Label| label.is_ground() || label.is_constant() && label.is_coordinate();
        if step.wanted == Wanted::All
            && parts.iter().all(|part| part.label.is_surface() || only_places(&part.label))
        {
            let is_shown = key.0.is_none() || !parts.iter().all(|part| only_places(&part.label));
            present.retain(|part| part.label.is_surface() && is_shown);
        }
        let (mut fields, waiting) = place(&present, &context)?;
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
        let id = self.arrays.folder.save(&Step { parts, wanted: step.wanted, made })?;
        Ok(LinkedStep { id, listed, waiting })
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
