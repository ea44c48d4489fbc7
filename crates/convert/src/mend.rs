//! An input that comes again mends what has been damaged of it.
//!
//! Objects are named by their content, so one that cannot be read is known to be restored when the one
//! that is made in its place has its id.

use skybrick_bricks::{Error as Fault, ObjectId, Reference};
use skybrick_ingest::assemble::Label;

use crate::{
    Error,
    folder::Folder,
    ledger::{Step, StoredPart},
    replace::is_rival,
    walk::{self, Walk},
};

/// What the dataset holds of a step.
#[derive(Clone, Default)]
pub(crate) enum Held {
    #[default]
    Nothing,
    Sound(Reference),
    /// Without the arrays that come again.
    Damaged(Vec<ObjectId>, Fault),
    Unreadable(ObjectId, Fault),
}

/// The step at `held`, as far as a job that brings `labels` can build on it.
pub(crate) fn step(folder: &Folder, held: Option<Reference>, labels: &[&Label]) -> Step {
    let Some(held) = held else { return Step::default() };
    let read = |request: &_| folder.files.read(request);
    let mut step: Step = match walk::open(&read, held) {
        Ok(step) => step,
        Err(fault) => return Step { held: Held::Unreadable(held.id, fault), ..Step::default() },
    };
    let comes_again = |StoredPart { label, .. }: &StoredPart| {
        let covers = |own: &Label| label.levels.iter().all(|level| own.levels.contains(level));
        labels.iter().any(|own| is_rival(label, own) && covers(own))
    };
    let mut walk = Walk::new(&read);
    if step.parts.iter().any(comes_again) {
        walk.steps(vec![held]);
    }
    let Err(fault) = walk.check_files() else { return Step { held: Held::Sound(held), ..step } };
    let dropped = step.parts.extract_if(.., |part| comes_again(part)).map(|part| part.array.id).collect();
    Step { parts: step.parts, wanted: step.wanted, held: Held::Damaged(dropped, fault), ..Step::default() }
}

impl Held {
    /// Fails if anything may be lost when `step`, whose record is `new`, takes its place.
    pub(crate) fn check(
        &self,
        folder: &Folder,
        step: &Step,
        new: Reference,
        may_replace: bool,
    ) -> Result<(), Error> {
        let is_back = |id: &ObjectId| step.parts.iter().any(|part| part.array.id == *id);
        match self {
            Self::Unreadable(id, fault) if *id != new.id => Err(folder.damaged(fault.clone())),
            Self::Damaged(dropped, fault) if !(may_replace || dropped.iter().all(is_back)) => {
                Err(Error::Conflict(format!(
                    "{}, and the input is not just what it held; give --replace to take the input's",
                    folder.damaged(fault.clone())
                )))
            }
            _ => Ok(()),
        }
    }
}
