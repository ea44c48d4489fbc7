//! The writer's record of all that a dataset holds, listed or not.
//!
//! Everything in it is sorted and free of file names, so that a step's record is the same however the
//! input was split over jobs.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};
use skybrick_bricks::{Kind, Manifest, ObjectId, Reference, Stored, from_json};
use skybrick_field::Time;
use skybrick_ingest::assemble::{Claim, Label, Provenance, Wanted, same_columns, same_spacing};

use crate::{
    Error,
    arrays::Made,
    folder::Folder,
    listing::Listing,
    mend::Held,
    steps::{PageRecord, StepEntry, StepKey, Steps},
};

const ADVICE: &str = "convert it into a dataset of its own";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    title: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    claims: BTreeSet<Claim>,
    #[serde(default, rename = "pages")]
    pub(crate) steps: Steps,
    /// The steps of version 1.
    #[serde(default, rename = "steps", skip_serializing)]
    pub(crate) unpaged: Vec<StepEntry>,
    /// How many steps this job has changed or taken out.
    #[serde(skip)]
    pub(crate) replaced_steps: usize,
    /// Each variable but the ground's at its first step, without levels: what later input must agree with.
    firsts: Vec<Label>,
    /// Each orography and 3-D height at its first step, for the steps that have none of their own.
    pub(crate) constants: Vec<StoredPart>,
    pub(crate) listings: Vec<Listing>,
}

/// All that has arrived for one time and member.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) parts: Vec<StoredPart>,
    pub(crate) wanted: Wanted,
    /// What its fields need besides the parts.
    pub(crate) made: Made,
    #[serde(default)]
    pub(crate) fields: Vec<Reference>,
    #[serde(skip)]
    pub(crate) held: Held,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredPart {
    pub(crate) label: Label,
    pub(crate) array: Reference,
}

impl StoredPart {
    /// It is kept only to derive from, and must share no pack with what a site publishes.
    pub(crate) fn is_private(&self) -> bool {
        self.label.variable.hidden && !self.label.is_coordinate()
    }
}

impl Default for Step {
    fn default() -> Self {
        let (parts, made, fields, held) = Default::default();
        Self { parts, wanted: Wanted::Named(BTreeSet::new()), made, fields, held }
    }
}

impl Step {
    pub(crate) fn arrays(&self) -> impl Iterator<Item = Reference> {
        self.parts.iter().map(|part| part.array).chain(self.made.values().copied())
    }

    /// Gives each private part a pack of its own, since a later job may list any one. All else goes
    /// first, lest a brick that both have lie in a private pack.
    pub(crate) fn seal_private_apart(&self, folder: &Folder) -> Result<(), Error> {
        let (private, public): (Vec<_>, Vec<_>) = self.parts.iter().partition(|part| part.is_private());
        if !private.is_empty() {
            let arrays = public.iter().map(|part| part.array).chain(self.made.values().copied());
            folder.seal(&mut Vec::from_iter(self.fields.iter().copied().chain(arrays)))?;
        }
        private.iter().try_for_each(|part| folder.seal([&mut { part.array }]))
    }

    /// Its record, and the indexes that that names.
    pub(crate) fn stored(&self) -> impl Iterator<Item = Reference> {
        let own = if let Held::Sound(own) = self.held { Some(own) } else { None };
        self.arrays().chain(self.fields.iter().copied()).chain(own)
    }
}

impl Stored for Step {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        from_json(bytes)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        let arrays = self.parts.iter_mut().map(|part| &mut part.array).chain(self.made.values_mut());
        self.fields.iter_mut().chain(arrays).collect()
    }
}

impl Stored for Ledger {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        from_json(bytes)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        let indexes = self.listings.iter_mut().map(|listing| &mut listing.index);
        let constants = self.constants.iter_mut().map(|part| &mut part.array);
        indexes.chain(constants).chain(self.steps.records_mut()).collect()
    }
}

pub(crate) fn step_key(label: &Label) -> StepKey {
    (label.time, label.member.unwrap_or(0))
}

fn identity(label: &Label) -> (String, Arc<str>) {
    (label.variable.name.clone(), label.level_type.clone())
}

/// Whether one constant could serve in place of the other.
pub(crate) fn same_constant(a: &Label, b: &Label) -> bool {
    identity(a) == identity(b) && same_columns(&a.grid, &b.grid)
}

/// A label as [`Ledger::firsts`] has it.
fn as_first(label: &Label) -> Label {
    let mut first = Label { levels: [].into(), ..label.clone() };
    first.hide();
    if let Some(polar) = &mut first.polar {
        Arc::make_mut(polar).sweeps.sweeps.clear();
    }
    first
}

impl Ledger {
    pub(crate) fn of(folder: &Folder, manifest: Option<&Manifest>) -> Result<Self, Error> {
        let Some(manifest) = manifest else { return Ok(Self::default()) };
        let mut ledger: Self =
            folder.get(manifest.ledger.ok_or_else(|| Error::ReadOnly(folder.root().into()))?)?;
        // Version 1 becomes one page to be saved. Its objects stay where they are.
        if !ledger.unpaged.is_empty() {
            let lists = ledger.listings.iter().map(|listing| listing.index).collect();
            ledger.steps = Steps::unpaged(PageRecord { steps: std::mem::take(&mut ledger.unpaged), lists });
            ledger.replaced_steps = ledger.steps.count();
        }
        Ok(ledger)
    }

    /// The packs of `manifest`, whose ledger this is, that hold neither fields nor what they are made of.
    pub(crate) fn index_packs(&self, manifest: Option<&Manifest>) -> BTreeSet<ObjectId> {
        let mut manifest = manifest.cloned();
        let of_manifest = manifest.iter_mut().flat_map(Manifest::references).map(|index| *index);
        let indexes = self.listings.iter().map(|listing| listing.index).chain(self.steps.records());
        indexes.chain(of_manifest).filter_map(|index| Some(index.extent?.pack)).collect()
    }

    pub(crate) fn step(&self, folder: &Folder, key: StepKey) -> Result<Step, Error> {
        let Some(held) = self.steps.get(folder, key)? else { return Ok(Step::default()) };
        Ok(Step { held: Held::Sound(held), ..folder.get(held)? })
    }

    /// `None` takes the step out.
    pub(crate) fn set_step(
        &mut self,
        folder: &Folder,
        key: StepKey,
        step: Option<Reference>,
    ) -> Result<(), Error> {
        let before = self.steps.set(folder, key, step)?;
        self.replaced_steps += usize::from(before.is_some() && before != step);
        Ok(())
    }

    /// Makes what is held for the time `from` part of the time `to`. Gives the step, if there was one.
    pub(crate) fn move_step(
        &mut self,
        folder: &Folder,
        from: Time,
        to: Time,
    ) -> Result<Option<StepKey>, Error> {
        let [from, to] = [from, to].map(|time| (Some(time), 0));
        if self.steps.get(folder, from)?.is_none() {
            return Ok(None);
        }
        let (mut moved, mut step) = (self.step(folder, from)?, self.step(folder, to)?);
        let labels = moved.parts.iter_mut().map(|part| &mut part.label).chain(&mut self.firsts);
        labels.filter(|label| step_key(label) == from).for_each(|label| label.time = to.0);
        step.parts.extend(moved.parts);
        step.wanted = step.wanted.union(moved.wanted);
        self.set_step(folder, from, None)?;
        self.set_step(folder, to, Some(folder.apart().save(step)?))?;
        Ok(Some(from))
    }

    /// The model's name, or else what its grid is. A file's name would depend on the split.
    pub(crate) fn title(&self) -> String {
        let described = |Label { grid, polar, .. }: &Label| {
            if polar.is_some() {
                return "Radar".into();
            }
            let extent = if grid.wraps { "Global" } else { "Regional" };
            let (step, unit) = match grid.y.mean_step() {
                degrees if grid.projection.is_in_degrees() => ((degrees * 1e3).round() / 1e3, "°"),
                metres => ((metres / 10.0).round() / 100.0, " km"),
            };
            format!("{extent} data at {step}{unit}")
        };
        self.title
            .clone()
            .or_else(|| self.firsts.first().map(described))
            .unwrap_or_else(|| "Surface data".into())
    }

    /// Takes note of a job's parts, given with their origins, unless they do not belong here.
    pub(crate) fn admit<'a>(
        &mut self,
        title: Option<&str>,
        claims: &BTreeSet<Claim>,
        parts: impl Iterator<Item = (&'a Label, &'a str)>,
    ) -> Result<(), Error> {
        let parts: Vec<_> = parts.filter(|(label, _)| !label.is_provisional()).collect();
        let known_site = self.firsts.iter().find_map(Label::site);
        let is_elsewhere =
            |label: &Label| label.site().zip(known_site).is_some_and(|(own, known)| !own.is_near(&known));
        if let Some((_, origin)) = parts.iter().find(|(label, _)| is_elsewhere(label)) {
            return Err(Error::Conflict(format!(
                "{origin} is from another radar than the dataset; {ADVICE}"
            )));
        }
        let flat: BTreeSet<_> = self.listings.iter().filter_map(Listing::of_surface).collect();
        let firsts = self.firsts.iter().map(|first| (first, flat.contains(&identity(first))));
        let mut held = Provenance::new(self.title.as_deref(), BTreeSet::new(), firsts);
        let mut arriving = Provenance::new(
            title,
            BTreeSet::new(),
            parts.iter().map(|(label, _)| (*label, label.is_surface())),
        );
        (held.claims, arriving.claims) = (self.claims.clone(), claims.clone());
        let difference = held.difference(&arriving);

        self.title = self.title.take().into_iter().chain(title.map(Into::into)).min();
        self.claims.extend(arriving.claims);
        let mut variables = parts.iter().filter(|(label, _)| !label.is_ground());
        variables.try_for_each(|(label, origin)| self.admit_variable(label, origin))?;
        match difference.zip(parts.iter().min_by_key(|(label, _)| label.is_surface())) {
            Some((how, (_, origin))) => {
                Err(Error::Conflict(format!("the dataset and {origin} {how}; {ADVICE}")))
            }
            None => Ok(()),
        }
    }

    fn admit_variable(&mut self, label: &Label, origin: &str) -> Result<(), Error> {
        let first = as_first(label);
        let at = self.firsts.binary_search_by_key(&identity(label), identity).unwrap_or_else(|at| {
            self.firsts.insert(at, first.clone());
            at
        });
        let known = &self.firsts[at];
        let [here, there] = [label, known].map(|label| &label.variable.units);
        if here != there {
            return Err(Error::Conflict(format!(
                "{origin}: {label} is in {here}, but {known} is in {there}; {ADVICE}"
            )));
        }
        // Nests move, so on a map projection only the spacing must stay.
        let keeps_shape = known.grid.shape() == label.grid.shape() || !label.grid.projection.is_in_degrees();
        if !(keeps_shape && same_spacing(&known.grid, &label.grid)) {
            return Err(on_other_grid(origin, label, known));
        }
        // A polar volume grows while its chunks arrive.
        let rank =
            |label: &Label| (step_key(label), Reverse(label.polar.as_ref().map(|_| label.grid.shape())));
        if rank(label) <= rank(known) {
            self.firsts[at] = first;
        }
        Ok(())
    }

    /// Finds each variable's first step anew where that was one of the `lost`, and forgets those that
    /// no step has.
    pub(crate) fn renew_firsts(&mut self, folder: &Folder, lost: &BTreeSet<StepKey>) -> Result<(), Error> {
        let stale = self.firsts.extract_if(.., |first| lost.contains(&step_key(first)));
        let mut sought: BTreeSet<_> = stale.map(|first| identity(&first)).collect();
        let steps = if sought.is_empty() { Vec::new() } else { self.steps.all(folder)? };
        for entry in steps {
            if sought.is_empty() {
                break;
            }
            let step: Step = folder.get(entry.step)?;
            let labels = step.parts.iter().map(|part| &part.label).filter(|label| !label.is_ground());
            self.firsts.extend(labels.filter(|label| sought.remove(&identity(label))).map(as_first));
        }
        self.firsts.sort_by_key(identity);
        Ok(())
    }

    /// Notes a constant part. True if other steps may now be placed differently.
    pub(crate) fn note_constant(&mut self, part: &StoredPart) -> bool {
        match self.constants.iter_mut().find(|known| same_constant(&known.label, &part.label)) {
            Some(known) if known == part || step_key(&known.label) < step_key(&part.label) => return false,
            Some(known) => known.clone_from(part),
            None => self.constants.push(part.clone()),
        }
        self.constants.sort_by_key(|part| (step_key(&part.label), identity(&part.label), part.array.id));
        true
    }
}

fn on_other_grid(origin: &str, label: &Label, known: &Label) -> Error {
    let [here, there] = [label, known].map(|label| label.grid.shape()).map(|[nx, ny]| format!("{nx} × {ny}"));
    Error::Conflict(format!(
        "{origin}: {label} is on a grid of {here} points, but {known} is on another, of {there}; {ADVICE}"
    ))
}
