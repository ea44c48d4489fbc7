//! An input that comes again mends what has been damaged of it.
//!
//! Objects are named by their content, so a record that cannot be read is known to be restored when
//! the one that is made in its place has its id.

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
    let is_sound = || {
        let mut walk = Walk::new(&read);
        walk.steps(vec![held]);
        walk.faults.is_empty() && walk.files.iter().all(|&file| walk::read_file(&read, file).is_ok())
    };
    if !step.parts.iter().any(comes_again) || is_sound() {
        return Step { held: Held::Sound(held), ..step };
    }
    step.parts.retain(|part| !comes_again(part));
    Step { parts: step.parts, wanted: step.wanted, ..Step::default() }
}

impl Held {
    /// Fails if anything may be lost when `new` takes its place.
    pub(crate) fn check(&self, folder: &Folder, new: Reference) -> Result<(), Error> {
        match self {
            Self::Unreadable(id, fault) if *id != new.id => Err(folder.damaged(fault.clone())),
            _ => Ok(()),
        }
    }
}
