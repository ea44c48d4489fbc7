//! From a job's parts and a dataset to the dataset that holds both.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use skybrick_bricks::{Manifest, ObjectId, Provider};
use skybrick_ingest::{
    Remark, Standard,
    assemble::{Claim, Label, Wanted},
};

use crate::{
    Error, Progress, Upkeep,
    arrival::Arrival,
    folder::Folder,
    ledger::{Ledger, step_key},
    link::{BySteps, LinkedStep, Linker, Memos, Merged, StepWork},
    listing, means, mend,
    replace::Replacer,
    scans,
    steps::StepKey,
    sweep::Turnover,
    window::Shift,
    workers,
};

#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) arrivals: Vec<Arrival>,
    pub(crate) title: Option<String>,
    pub(crate) provider: Option<Provider>,
    pub(crate) claims: BTreeSet<Claim>,
    pub(crate) wanted: Wanted,
    pub(crate) upkeep: Upkeep,
    pub(crate) memos: Arc<Memos>,
}

pub(crate) struct Linked {
    pub(crate) manifest: Manifest,
    /// The manifest's file.
    pub(crate) bytes: Vec<u8>,
    pub(crate) turnover: Turnover,
    pub(crate) waiting: BTreeSet<Remark>,
    /// What is too old, and one for each variable that has impossible values.
    pub(crate) skipped: BTreeSet<Remark>,
    pub(crate) dropped: BTreeSet<Remark>,
    pub(crate) replaced: BTreeSet<Remark>,
}

/// It is the same for the same steps in the same pages, wherever they lie.
fn ledger_id(manifest: &Manifest) -> Option<ObjectId> {
    manifest.ledger.map(|ledger| ledger.id)
}

impl Job {
    /// Writes every object that the manifest after `before` needs, but does not publish it.
    pub(crate) fn link(
        &self,
        folder: &Folder,
        before: Option<&[u8]>,
        progress: Progress,
    ) -> Result<Linked, Error> {
        let before = before.map(Manifest::parse).transpose().map_err(|cause| folder.damaged(cause))?;
        self.link_to(folder, before.as_ref(), progress).or_else(|error| {
            // The input may be all that a damaged dataset was made of.
            let before = before.as_ref().filter(|_| matches!(error, Error::Dataset { .. }));
            let anew = |before| {
                let arrivals = Arrival::all(&Vec::from_iter(self.arrivals.iter().map(|it| it.part.clone())));
                let provider = self.provider_after(Some(before));
                let job = Self { arrivals, provider, memos: Arc::default(), ..self.clone() };
                job.link_to(folder, None, &|_| {})
                    .ok()
                    .filter(|it| ledger_id(&it.manifest) == ledger_id(before))
            };
            before.and_then(anew).ok_or(error)
        })
    }

    fn link_to(
        &self,
        folder: &Folder,
        before: Option<&Manifest>,
        progress: Progress,
    ) -> Result<Linked, Error> {
        let mut ledger = Ledger::of(folder, before)?;
        let old_index_packs = ledger.index_packs(before);
        let (mut arrivals, vacated) = scans::date(folder, &mut ledger, &self.arrivals)?;
        // Before the window moves, so that a foreign input cannot push out what would refuse it.
        let parts = arrivals.iter().map(|arrival| (&arrival.part.label, &*arrival.part.origin));
        ledger.admit(self.title.as_deref(), &self.claims, parts)?;
        if let Upkeep { keep: Some(window), replace: false } = self.upkeep {
            window.check_dates(folder, &ledger, &arrivals)?;
        }
        let shift = self.upkeep.keep.map(|window| window.shift(folder, &mut ledger, &mut arrivals));
        let shift = shift.transpose()?.unwrap_or_default();
        if arrivals.len() < self.arrivals.len() {
            progress(1.0 - arrivals.iter().map(|arrival| arrival.share).sum::<f64>());
        }
        let job = Self { arrivals, ..self.clone() };
        let replacer = Replacer::new(self.upkeep.replace);
        let (steps, mut lost) = job.link_steps(folder, &mut ledger, &replacer, &shift, progress)?;

        let (mut listed, mut waiting, mut impossible) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
        ledger.renew_firsts(folder, &lost)?;
        let has_lost = !lost.is_empty();
        for step in steps {
            lost.insert(step.key);
            listed.extend(step.listed);
            waiting.extend(step.waiting);
            impossible.extend(step.impossible.into_iter().map(|remark| (remark.name.clone(), remark)));
        }
        let relisted = lost.into_iter().chain(vacated).collect();
        let mut manifest = listing::manifest(folder, (before, &mut ledger), &relisted, listed, &mut waiting)?;
        manifest.provider = self.provider_after(before);
        means::carry_over(&mut manifest, before);
        let due = means::times_due(job.labels(), manifest.members.len());
        if !due.is_empty() || has_lost && manifest.variables.iter().any(|variable| variable.means.is_some()) {
            let is_repeat = before.is_some_and(|before| ledger_id(before) == ledger_id(&manifest));
            means::update(folder, &mut manifest, None, |time| due.contains(&time), is_repeat)?;
        }
        job.note_lacking(&manifest, &mut waiting);
        Ok(Linked {
            bytes: manifest.to_bytes().map_err(|cause| {
                Error::Conflict(format!(
                    "the input does not fit into one dataset with the rest, whose manifest would be refused: {cause}"
                ))
            })?,
            turnover: Turnover {
                index_packs: &old_index_packs - &ledger.index_packs(Some(&manifest)),
                replaced_steps: ledger.replaced_steps,
                steps: ledger.steps.count(),
            },
            manifest,
            waiting,
            skipped: impossible.into_values().chain(shift.skipped).collect(),
            dropped: shift.dropped,
            replaced: replacer.replaced().into_iter().map(|(_, remark)| remark).collect(),
        })
    }

    /// Scans come in any order, so an older one does not bring forward the time when the next is due.
    fn provider_after(&self, before: Option<&Manifest>) -> Option<Provider> {
        let held = before.and_then(|before| before.provider.clone());
        let Some(own) = self.provider.clone() else { return held };
        Some(Provider { stale_after: own.stale_after.max(held.and_then(|held| held.stale_after)), ..own })
    }

    /// Links the steps that the job affects, and notes them in `ledger`. Also gives those that have lost fields.
    fn link_steps(
        &self,
        folder: &Folder,
        ledger: &mut Ledger,
        replacer: &Replacer,
        shift: &Shift,
        progress: Progress,
    ) -> Result<(Vec<LinkedStep>, BTreeSet<StepKey>), Error> {
        let storing_width = workers::width(self.labels(), workers::STORING_BYTES);

        // What other steps may borrow is stored first. The rest waits for its step's turn, so that
        // it is still in memory when fields are derived from it.
        let [lent, own] = self.lent_and_own(ledger);
        let merged: BTreeMap<StepKey, Merged> =
            workers::map(&Vec::from_iter(lent), storing_width, |(key, arrivals)| {
                let labels = Vec::from_iter(arrivals.iter().chain(&own[key]).map(|it| &it.part.label));
                let mut step = mend::step(folder, ledger.steps.get(folder, *key)?, &labels);
                // Nothing is derived from the constants of a time before the window.
                if !shift.emptied.contains(key) {
                    step.wanted = step.wanted.union(self.wanted.clone());
                }
                Ok((*key, StepWork::new(folder, replacer, &step).lend(step, arrivals, progress)?))
            })?
            .into_iter()
            .collect();

        let affected = self.affected_steps(folder, ledger, &merged, shift.has_new_constants)?;
        let width = workers::width(self.labels(), workers::LINKING_BYTES).min(affected.len().max(1));
        let (memos, storing_width) = (&*self.memos, storing_width / width);
        let linker = Linker { folder, replacer, ledger, merged: &merged, own: &own, memos, storing_width };
        let mut steps = linker.link_all(&affected, width, progress)?;
        let replaced = replacer.replaced().into_iter().map(|(key, _)| key);
        let lost: BTreeSet<StepKey> = replaced.chain(shift.emptied.iter().copied()).collect();
        let listed = steps.iter().flat_map(|step| &step.listed);
        if !lost.is_empty() && listing::is_in_doubt(folder, ledger, &lost, listed)? {
            let keys = ledger.steps.all(folder)?.into_iter().map(|entry| entry.key);
            let others = Vec::from_iter(keys.filter(|key| affected.binary_search(key).is_err()));
            steps.extend(linker.link_all(&others, width, &|_| {})?);
        }
        steps.iter().try_for_each(|step| ledger.set_step(folder, step.key, Some(step.record)))?;
        Ok((steps, lost))
    }

    /// Tells what was asked for and is not in `manifest`, unless `waiting` does.
    fn note_lacking(&self, manifest: &Manifest, waiting: &mut BTreeSet<Remark>) {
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
    }

    fn labels(&self) -> impl Iterator<Item = &Label> {
        self.arrivals.iter().map(|arrival| &arrival.part.label)
    }

    /// The arrivals that may place the fields of another step, and the others. Both have every step.
    fn lent_and_own(&self, ledger: &Ledger) -> [BySteps<'_>; 2] {
        let has_members = ledger.steps.has_members() || self.labels().any(|label| step_key(label).1 != 0);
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
        folder: &Folder,
        ledger: &mut Ledger,
        merged: &BTreeMap<StepKey, Merged>,
        has_new_constants: bool,
    ) -> Result<Vec<StepKey>, Error> {
        let constants =
            merged.values().flat_map(|(step, _)| &step.parts).filter(|part| part.label.is_constant());
        let has_new_constants =
            constants.fold(has_new_constants, |any, part| any | ledger.note_constant(part));
        let coordinates = self.labels().filter(|label| label.is_coordinate());
        let shared: BTreeSet<_> = coordinates
            .filter(|label| label.time.is_none() || label.member.is_none())
            .map(|label| label.time)
            .collect();
        let mut keys: BTreeSet<StepKey> = merged.keys().copied().collect();
        if has_new_constants || shared.contains(&None) {
            keys.extend(ledger.steps.all(folder)?.iter().map(|entry| entry.key));
        }
        for time in shared {
            let around = ledger.steps.around(folder, (time, 0)..=(time, u32::MAX), 0)?;
            keys.extend(around.iter().map(|entry| entry.key).filter(|key| key.0 == time));
        }
        Ok(keys.into_iter().collect())
    }
}
