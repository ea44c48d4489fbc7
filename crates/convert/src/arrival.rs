//! The parts of a job's input, each stored when linking comes to it.

use std::sync::{Arc, OnceLock};

use skybrick_bricks::Reference;
use skybrick_ingest::assemble::{Field, Label, Part, Planes, Wanted, derived, place};

use crate::{Error, Progress, arrays::Arrays, kept::Kept, ledger::StoredPart};

/// With its origin.
pub(crate) type Arrived = (StoredPart, Arc<str>);

/// Clones share what is stored.
#[derive(Clone)]
pub(crate) struct Arrival {
    pub(crate) part: Part,
    /// Of all the job's values.
    pub(crate) share: f64,
    /// Once it is sealed.
    array: Arc<OnceLock<Reference>>,
}

fn size(label: &Label) -> f64 {
    (label.grid.point_count() * label.levels.len()) as f64
}

impl Arrival {
    pub(crate) fn all(parts: &[Part]) -> Vec<Self> {
        let total: f64 = parts.iter().map(|part| size(&part.label)).sum();
        parts
            .iter()
            .map(|part| Self { part: part.clone(), share: size(&part.label) / total, array: Arc::default() })
            .collect()
    }

    /// Unless it [has been](Self::note), it is stored, and `progress` is told its share.
    pub(crate) fn stored(
        &self,
        arrays: &Arrays,
        kept: Option<&Kept>,
        progress: Progress,
    ) -> Result<Arrived, Error> {
        let stored = match self.array.get() {
            Some(&array) => StoredPart { label: self.part.label.clone(), array },
            None => arrays.store(&self.part, kept, &|share| progress(share * self.share))?,
        };
        Ok((stored, self.part.origin.clone()))
    }

    /// Remembers the `array` that it was stored as, if that has been sealed.
    pub(crate) fn note(&self, arrays: &Arrays, array: Reference) {
        arrays.folder.packer.sealed(array).map(|array| self.array.set(array));
    }
}

/// How many of `arrivals` may wait in memory for a pack. Most of a large one does not wait.
pub(crate) fn batch_size(arrivals: &[&Arrival]) -> usize {
    const VALUES: f64 = 32e6;
    let largest = arrivals.iter().map(|arrival| size(&arrival.part.label)).fold(1.0, f64::max);
    ((VALUES / largest) as usize).max(16)
}

/// What linking a step will probably compute, as far as the labels tell. It decides no result.
pub(crate) struct Outlook {
    /// For each arrival, whether its values will be needed again.
    pub(crate) is_ingredient: Vec<bool>,
    /// The part of the step's work that is storing.
    pub(crate) storing: f64,
}

impl Outlook {
    pub(crate) fn new(arrivals: &[&Arrival], held: &[Part], context: &[Part], wanted: &Wanted) -> Self {
        let name = |at: usize| format!("<arrival {at}>");
        let unread = |(at, Arrival { part, .. }): (usize, &&Arrival)| Part {
            planes: Planes::stored(&name(at), part.planes.count(), Arc::new(|_| Ok(Vec::new()))),
            ..part.clone()
        };
        let parts: Vec<Part> = arrivals.iter().enumerate().map(unread).chain(held.iter().cloned()).collect();
        let (fields, _) = place(&parts, context).unwrap_or_default();
        let derived = derived(&fields, wanted);
        let arrays =
            |field: &'_ Field| [Some(field.values.clone()), field.coordinate.clone(), field.ground.clone()];
        let listed = fields.iter().filter(|field| !field.label.variable.hidden).chain(&derived);
        let arrays: Vec<Planes> = listed.flat_map(arrays).flatten().collect();
        let recipes: Vec<&str> =
            arrays.iter().filter_map(Planes::recipe).filter(|recipe| !recipe.starts_with('<')).collect();
        let stored: f64 = arrivals.iter().map(|arrival| size(&arrival.part.label)).sum();
        let computed: f64 = derived.iter().map(|field| size(&field.label)).sum();
        Self {
            is_ingredient: (0..arrivals.len())
                .map(name)
                .map(|name| recipes.iter().any(|recipe| recipe.contains(&name)))
                .collect(),
            storing: stored / (stored + computed).max(1.0),
        }
    }
}
