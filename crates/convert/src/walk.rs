//! Finds the files that a manifest leads to.

use std::{
    collections::{BTreeSet, HashSet},
    io,
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use skybrick_bricks::{
    Array, Brick, BrickList, Error, Fetch, FieldIndex, Kind, Manifest, Means, ObjectId, Page, Reference,
    Stored,
};

use crate::{
    ledger::{Ledger, Step},
    steps::PageRecord,
};

/// A walk gives up after so many, since a host that is gone would take hours to fail every request.
pub const MOST_FAULTS: usize = 12;

/// Gives the range that is asked for, or the whole file.
pub type Read<'a> = &'a (dyn Fn(&Fetch) -> io::Result<Vec<u8>> + Sync);

/// An object whose checksum is right.
pub fn open<T: Stored>(read: Read, reference: Reference) -> Result<T, Error> {
    open_all(read, &Fetch::one(reference, T::KIND)).remove(0)
}

fn open_all<T: Stored>(read: Read, request: &Fetch) -> Vec<Result<T, Error>> {
    let answer = read(request).map_err(|cause| cause.to_string());
    let open = |&(reference, _): &_| request.open(reference, answer.as_deref().map_err(String::as_str));
    request.objects.iter().map(open).collect()
}

/// The bytes of a whole file whose checksum is right.
pub fn read_file(read: Read, (id, kind): (ObjectId, Kind)) -> Result<Vec<u8>, Error> {
    let file = Reference::from(id);
    let bytes = read(&Fetch::one(file, kind));
    let bytes = bytes.map_err(|cause| Error::Unreadable { path: id.path(kind), cause: cause.to_string() })?;
    id.check(kind, &bytes).map(|()| bytes).map_err(|cause| file.damaged(kind, cause))
}

/// A brick that would decode.
struct SoundBrick;

impl Stored for SoundBrick {
    const KIND: Kind = Kind::Brick;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        Brick::unpack(bytes).map(|_| Self)
    }
}

/// Reads each index once. It reads no brick unless it is told to.
pub struct Walk<'a> {
    read: Read<'a>,
    pub most_of_a_kind: usize,
    pub reads_bricks: bool,
    seen: HashSet<Reference>,
    pub files: BTreeSet<(ObjectId, Kind)>,
    pub faults: Vec<Error>,
}

fn named<T: Stored>(mut object: T) -> Vec<Reference> {
    object.references().into_iter().map(|reference| *reference).collect()
}

impl<'a> Walk<'a> {
    pub fn new(read: Read<'a>) -> Self {
        let (seen, files, faults) = Default::default();
        Self { read, most_of_a_kind: usize::MAX, reads_bricks: false, seen, files, faults }
    }

    /// All that a reader can reach.
    pub fn manifest(&mut self, manifest: &Manifest) {
        self.variables(manifest.variables.iter().map(|variable| variable.index).collect());
        let means = manifest.variables.iter().filter_map(|variable| variable.means).collect();
        let fields = self.follow(means, named::<Means>).concat();
        self.fields(fields);
    }

    /// All that a later job may read.
    pub fn ledger(&mut self, ledger: Reference) {
        for ledger in self.follow(vec![ledger], |ledger: Ledger| ledger) {
            self.variables(ledger.listings.iter().map(|listing| listing.index).collect());
            let mut pages = self.follow(ledger.steps.records().collect(), |page: PageRecord| page.steps);
            pages.push(ledger.unpaged);
            self.steps(pages.iter().flatten().map(|entry| entry.step).collect());
        }
    }

    pub(crate) fn steps(&mut self, steps: Vec<Reference>) {
        let (arrays, fields): (Vec<_>, Vec<_>) =
            self.follow(steps, |step: Step| (Vec::from_iter(step.arrays()), step.fields)).into_iter().unzip();
        let lists = self.follow(arrays.concat(), named::<Array>).concat();
        self.lists(lists);
        self.fields(fields.concat());
    }

    fn variables(&mut self, roots: Vec<Reference>) {
        let split = |page: Page| (Vec::from_iter(page.fields.iter().map(|entry| entry.field)), page.pages);
        let (mut fields, pages): (Vec<_>, Vec<_>) = self.follow(roots, split).into_iter().unzip();
        fields.extend(self.follow(pages.concat(), |page| split(page).0));
        self.fields(fields.concat());
    }

    fn fields(&mut self, fields: Vec<Reference>) {
        let lists = self.follow(fields, named::<FieldIndex>).concat();
        self.lists(lists);
    }

    fn lists(&mut self, lists: Vec<Reference>) {
        // A run has millions of bricks.
        const LISTS_AT_ONCE: usize = 256;
        for lists in lists.chunks(LISTS_AT_ONCE).take(self.most_of_a_kind) {
            let bricks = self.follow(lists.into(), named::<BrickList>).concat();
            if self.reads_bricks {
                self.read(BTreeSet::from_iter(bricks), |_: SoundBrick| ());
            } else {
                self.files.extend(bricks.iter().map(|brick| brick.file(Kind::Brick)));
            }
        }
    }

    /// What `take` makes of each of the `indexes` that is new.
    fn follow<T: Stored, R: Send>(
        &mut self,
        indexes: Vec<Reference>,
        take: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let new = indexes.into_iter().filter(|&index| self.seen.insert(index)).collect();
        self.read(new, take)
    }

    fn read<T: Stored, R: Send>(
        &mut self,
        objects: BTreeSet<Reference>,
        take: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let objects = Vec::from_iter(objects.into_iter().take(self.most_of_a_kind).map(|it| (it, T::KIND)));
        self.files.extend(objects.iter().map(|(object, kind)| object.file(*kind)));
        let failures = AtomicUsize::new(self.faults.len());
        let (found, faults): (Vec<Vec<R>>, Vec<Option<Error>>) = Fetch::all(&objects)
            .par_iter()
            .filter(|_| failures.load(Ordering::Relaxed) < MOST_FAULTS)
            .map(|request| {
                let mut fault = None;
                let objects = open_all(self.read, request).into_iter();
                let found = objects.filter_map(|it| it.map_err(|cause| fault = Some(cause)).ok());
                let found = found.map(&take).collect();
                failures.fetch_add(fault.iter().len(), Ordering::Relaxed);
                (found, fault)
            })
            .unzip();
        for fault in faults.into_iter().flatten() {
            if !self.faults.contains(&fault) {
                self.faults.push(fault);
            }
        }
        found.into_iter().flatten().collect()
    }
}
