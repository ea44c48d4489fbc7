//! Where the input contradicts the dataset, the job is refused, or else the input wins.

use std::sync::{Arc, Mutex, PoisonError};

use skybrick_bricks::BRICK_SHAPE;
use skybrick_field::radar::repeat_of;
use skybrick_ingest::{
    Remark,
    assemble::{Label, Part, same_columns, same_values},
};

use crate::{Error, ledger::step_key, scans::supersedes, steps::StepKey};

pub(crate) struct Replacer {
    pub(crate) is_allowed: bool,
    replaced: Mutex<Vec<(StepKey, Remark)>>,
}

#[derive(Clone, Copy)]
enum Difference {
    Sweeps,
    Run,
    Values,
}

impl Replacer {
    pub(crate) fn new(is_allowed: bool) -> Self {
        Self { is_allowed, replaced: Mutex::default() }
    }

    /// What has been replaced so far.
    pub(crate) fn replaced(&self) -> Vec<(StepKey, Remark)> {
        self.replaced.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn note(&self, label: &Label, reason: String) {
        let note = (step_key(label), Remark { name: label.to_string(), reason });
        self.replaced.lock().unwrap_or_else(PoisonError::into_inner).push(note);
    }

    /// The parts of a step that has the `held` ones and gets the `new`, less what gives way.
    pub(crate) fn settle(&self, held: Vec<Part>, mut new: Vec<Part>) -> Result<Vec<Part>, Error> {
        let mut parts = Vec::new();
        for old in held {
            match new.iter().position(|own| is_rival(&old.label, &own.label)) {
                None if self.is_allowed && new.iter().any(|own| repeats(&old.label, &own.label)) => {
                    self.note(&old.label, "the input's volume lacks it".into());
                }
                None => parts.push(old),
                Some(at) if supersedes(&new[at].label, &old.label) => {}
                Some(at) if !self.is_allowed && supersedes(&old.label, &new[at].label) => {
                    new.remove(at);
                    parts.push(old);
                }
                Some(at) => parts.extend(self.rest(old, &mut new[at])?),
            }
        }
        parts.extend(new);
        Ok(parts)
    }

    /// What stays of `old` beside `new`.
    fn rest(&self, old: Part, new: &mut Part) -> Result<Option<Part>, Error> {
        let Some(difference) = Difference::between(&old, new)? else {
            // Another release encodes the same values into other bricks.
            if old.label.levels == new.label.levels {
                new.planes = old.planes.clone();
            }
            return Ok(Some(old));
        };
        let (label, count) = (&new.label, old.planes.count());
        let refuse = |advice: &str| {
            let how = difference.describe(&old.label, label);
            Err(Error::Conflict(format!(
                "the dataset and {} both hold {label}, but {how}; {advice}",
                new.origin
            )))
        };
        let others = Vec::from_iter((0..count).filter(|&at| !label.levels.contains(&old.label.levels[at])));
        let (reason, rest) = match (difference, self.is_allowed) {
            (Difference::Sweeps, false) => {
                return refuse("give all files of a volume together, and --replace to take the input's");
            }
            (_, false) => return refuse("give --replace to take the input's"),
            (Difference::Sweeps, _) => ("the input has other sweeps".into(), None),
            (Difference::Run, _) if others.is_empty() => ("the input is of another run".into(), None),
            (Difference::Run, _) => {
                return refuse(&format!(
                    "--replace needs all its {count} levels, or two runs would be mixed"
                ));
            }
            (Difference::Values, _) if others.is_empty() => ("the input has other values".into(), None),
            (Difference::Values, _) => (
                format!("only on the input's levels; {} of {count} stay as they were", others.len()),
                Some(old.select(&others)),
            ),
        };
        self.note(label, reason);
        // A listed variable stays so, though it comes again as a mere ingredient.
        Arc::make_mut(&mut new.label.variable).hidden &= old.label.variable.hidden;
        Ok(rest)
    }
}

/// Adds to the refusal of a step whose parts, of the dataset and of the input, are of two runs.
pub(crate) fn advise_on_runs(refusal: skybrick_ingest::Error) -> Error {
    Error::Conflict(format!("{refusal}, or give --replace and all variables of that time from the other"))
}

/// Whether `label` is a repeat of the low sweeps of `volume`.
fn repeats(label: &Label, volume: &Label) -> bool {
    repeat_of(&label.variable.name).is_some_and(|(whole, _)| whole == volume.variable.name)
}

/// Whether two parts of one step are the same variable in the same place.
pub(crate) fn is_rival(a: &Label, b: &Label) -> bool {
    let kind = |label: &Label| (label.is_surface(), label.is_ground(), label.polar.is_some());
    (&a.variable.name, &a.level_type, kind(a)) == (&b.variable.name, &b.level_type, kind(b))
        && (a.polar.is_some() || same_columns(&a.grid, &b.grid))
}

impl Difference {
    fn between(old: &Part, new: &Part) -> Result<Option<Self>, Error> {
        let (a, b) = (&old.label, &new.label);
        if a.polar != b.polar || !same_columns(&a.grid, &b.grid) {
            return Ok(Some(Self::Sweeps));
        }
        if a.run.zip(b.run).is_some_and(|(one, other)| one != other) && !a.is_constant() {
            return Ok(Some(Self::Run));
        }
        if a.levels == b.levels && old.planes.recipe() == new.planes.recipe() {
            return Ok(None);
        }
        let in_both = |(at, level)| Some((at, b.levels.iter().position(|own| own == level)?));
        let shared = Vec::from_iter(a.levels.iter().enumerate().filter_map(in_both));
        for slab in shared.chunks(BRICK_SHAPE[2]) {
            let (here, there): (Vec<_>, Vec<_>) = slab.iter().copied().unzip();
            let read = |part: &Part, levels: &[usize]| part.planes.select(levels).lazily(0..levels.len());
            for (one, other) in read(old, &here)?.into_iter().zip(read(new, &there)?) {
                if !same_values(&one.get()?, &other.get()?) {
                    return Ok(Some(Self::Values));
                }
            }
        }
        Ok(None)
    }

    fn describe(self, old: &Label, new: &Label) -> String {
        match (self, old.run.zip(new.run)) {
            (Self::Sweeps, _) => "with different sweeps or sites".into(),
            (Self::Run, Some((one, other))) => format!("from different runs ({one} and {other})"),
            _ => "with different values".into(),
        }
    }
}
