//! The writer's record of all that a dataset holds, listed or not.
//!
//! Everything in it is sorted and free of file names, so that it too is the same however the input
//! was split over jobs.

use std::{collections::BTreeSet, mem::discriminant, sync::Arc};

use serde::{Deserialize, Serialize};
use skybrick_bricks::{Manifest, ObjectId};
use skybrick_field::{Grid, Time};
use skybrick_ingest::assemble::{Label, Wanted, same_columns};

use crate::{Error, arrays::Made, folder::Folder, listing::Listing};

/// A valid time and a member.
pub(crate) type StepKey = (Option<Time>, u32);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub(crate) title: Option<String>,
    pub(crate) steps: Vec<StepEntry>,
    /// Each 3-D variable at its first step, without levels: what later input must agree with.
    firsts: Vec<Label>,
    /// Each orography and 3-D height at its first step, for the steps that have none of their own.
    pub(crate) constants: Vec<StoredPart>,
    pub(crate) listings: Vec<Listing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StepEntry {
    pub(crate) key: StepKey,
    pub(crate) step: ObjectId,
}

/// All that has arrived for one time and member.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) parts: Vec<StoredPart>,
    pub(crate) wanted: Wanted,
    /// What its fields need besides the parts.
    pub(crate) made: Made,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredPart {
    pub(crate) label: Label,
    pub(crate) array: ObjectId,
}

impl Default for Step {
    fn default() -> Self {
        Self { parts: Vec::new(), wanted: Wanted::Named(BTreeSet::new()), made: Made::new() }
    }
}

pub(crate) fn step_key(label: &Label) -> StepKey {
    (label.time, label.member.unwrap_or(0))
}

fn identity(label: &Label) -> (String, Arc<str>) {
    (label.variable.name.clone(), label.level_type.clone())
}

impl Ledger {
    pub(crate) fn of(folder: &Folder, manifest: Option<&Manifest>) -> Result<Self, Error> {
        let Some(manifest) = manifest else { return Ok(Self::default()) };
        let foreign = || {
            Error::Conflict(format!(
                "{} was written by another program, and cannot be added to",
                folder.root().display()
            ))
        };
        folder.get_json(manifest.ledger.ok_or_else(foreign)?)
    }

    pub(crate) fn step(&self, folder: &Folder, key: StepKey) -> Result<Step, Error> {
        let at = self.steps.binary_search_by_key(&key, |entry| entry.key);
        at.map_or_else(|_| Ok(Step::default()), |at| folder.get_json(self.steps[at].step))
    }

    pub(crate) fn set_step(&mut self, key: StepKey, step: ObjectId) {
        match self.steps.binary_search_by_key(&key, |entry| entry.key) {
            Ok(at) => self.steps[at].step = step,
            Err(at) => self.steps.insert(at, StepEntry { key, step }),
        }
    }

    /// Refuses a part, given with its origin, whose units or grid are not those of its variable.
    pub(crate) fn admit<'a>(
        &mut self,
        parts: impl Iterator<Item = (&'a Label, &'a str)>,
    ) -> Result<(), Error> {
        for (label, origin) in parts.filter(|(label, _)| !label.is_surface()) {
            let mut first = Label { levels: [].into(), ..label.clone() };
            first.hide();
            let at = match self.firsts.binary_search_by_key(&identity(label), identity) {
                Ok(at) => at,
                Err(at) => {
                    self.firsts.insert(at, first);
                    continue;
                }
            };
            let known = &self.firsts[at];
            let refuse = |here: String, there: String| {
                let advice = "convert it into a dataset of its own";
                Err(Error::Conflict(format!("{origin}: {label} is {here}, but {known} is {there}; {advice}")))
            };
            if known.variable.units != label.variable.units {
                return refuse(
                    format!("in {}", label.variable.units),
                    format!("in {}", known.variable.units),
                );
            }
            if !is_akin(&known.grid, &label.grid) {
                let [here, there] = [label, known]
                    .map(|label| label.grid.shape())
                    .map(|[nx, ny]| format!("{nx} × {ny} points"));
                return refuse(format!("on a grid of {here}"), format!("on another, of {there}"));
            }
            if step_key(label) <= step_key(known) {
                self.firsts[at] = first;
            }
        }
        Ok(())
    }

    /// Notes a constant part. True if other steps may now be placed differently.
    pub(crate) fn note_constant(&mut self, part: &StoredPart) -> bool {
        let same = |known: &&mut StoredPart| {
            identity(&known.label) == identity(&part.label)
                && same_columns(&known.label.grid, &part.label.grid)
        };
        match self.constants.iter_mut().find(same) {
            Some(known) if known == part || step_key(&known.label) < step_key(&part.label) => return false,
            Some(known) => known.clone_from(part),
            None => self.constants.push(part.clone()),
        }
        self.constants.sort_by_key(|part| (step_key(&part.label), identity(&part.label), part.array));
        true
    }
}

/// Whether one grid may be the other at another time. Nests move, so on a map projection only the
/// spacing must stay.
fn is_akin(a: &Grid, b: &Grid) -> bool {
    let spacing = |grid: &Grid| [grid.x.mean_step(), grid.y.mean_step()];
    discriminant(&a.projection) == discriminant(&b.projection)
        && spacing(a).into_iter().zip(spacing(b)).all(|(a, b)| (a / b - 1.0).abs() < 0.01)
        && (a.shape() == b.shape() || !a.projection.is_in_degrees())
}
