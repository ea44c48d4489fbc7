//! Finds the files that a manifest leads to, or those that it has gained since an earlier one.
//!
//! A reference fixes all that lies below it, and where. So what two manifests share need not be read.

use std::{
    collections::{BTreeSet, HashSet},
    io,
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use skybrick_bricks::{
    Array, Brick, BrickList, Error, Fetch, FieldEntry, FieldIndex, Kind, Manifest, Means, ObjectId, Page,
    Reference, Stored,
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

/// A state of the dataset to compare with. What cannot be read of it counts as new.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub manifest: &'a Manifest,
    pub read: Read<'a>,
}

/// The pages in which two manifests differ.
pub struct Pages {
    /// The fields of those that only the later one has.
    pub new: Vec<FieldEntry>,
    /// The fields of those that only the earlier one has.
    pub old: Vec<FieldEntry>,
    pub is_any_shared: bool,
}

/// Reads each index once. It reads no brick unless it is told to.
pub struct Walk<'a> {
    read: Read<'a>,
    pub most_of_a_kind: usize,
    pub reads_bricks: bool,
    seen: HashSet<Reference>,
    /// How many objects it has read.
    pub count: usize,
    pub files: BTreeSet<(ObjectId, Kind)>,
    /// One for each file.
    pub faults: Vec<Error>,
}

fn named<T: Stored>(mut object: T) -> Vec<Reference> {
    object.references().into_iter().map(|reference| *reference).collect()
}

/// Takes out what both have, and tells whether there was any.
fn drop_shared(lists: &mut [Vec<Reference>; 2]) -> bool {
    let [a, b] = lists.each_ref().map(HashSet::<&Reference>::from_iter);
    let shared: HashSet<Reference> = a.intersection(&b).map(|&&reference| reference).collect();
    lists.iter_mut().for_each(|list| list.retain(|reference| !shared.contains(reference)));
    !shared.is_empty()
}

/// Adds a fault, unless its file has one already.
pub fn note(faults: &mut Vec<Error>, fault: Error) {
    fn file(fault: &Error) -> Option<&str> {
        match fault {
            Error::Damaged { path, .. } | Error::Unreadable { path, .. } => Some(path),
            _ => None,
        }
    }
    if faults.iter().all(|known| file(known) != file(&fault)) {
        faults.push(fault);
    }
}

impl<'a> Walk<'a> {
    pub fn new(read: Read<'a>) -> Self {
        let (seen, files, faults) = Default::default();
        Self { read, most_of_a_kind: usize::MAX, reads_bricks: false, seen, count: 0, files, faults }
    }

    /// All that a reader can reach.
    pub fn manifest(&mut self, manifest: &Manifest) {
        self.variables(manifest, None);
        self.means(manifest, None);
    }

    /// The variables' indexes and fields, as far as they are new. Tells how many fields are gone.
    pub fn variables(&mut self, manifest: &Manifest, earlier: Option<Earlier>) -> usize {
        let Pages { mut new, old, .. } = self.pages(manifest, earlier);
        // The fields of a step share their packs.
        new.sort_by_key(|entry| (entry.time, entry.member));
        self.new_fields([new, old].map(|entries| entries.iter().map(|entry| entry.field).collect()))
    }

    /// Likewise, the stored means.
    pub fn means(&mut self, manifest: &Manifest, earlier: Option<Earlier>) -> usize {
        let of = |manifest: &Manifest| Vec::from_iter(manifest.variables.iter().filter_map(|it| it.means));
        let mut lists = [of(manifest), earlier.map(|it| of(it.manifest)).unwrap_or_default()];
        drop_shared(&mut lists);
        let [new, old] = lists;
        let mut other = Walk::new(earlier.map_or(self.read, |it| it.read));
        let mut fields =
            [self.follow(new, named::<Means>), other.follow(old, named::<Means>)].map(|it| it.concat());
        fields[0].sort_by_key(|field| field.extent);
        self.new_fields(fields)
    }

    /// The variables' indexes, as far as they differ.
    pub fn pages(&mut self, manifest: &Manifest, earlier: Option<Earlier>) -> Pages {
        let of = |manifest: &Manifest| Vec::from_iter(manifest.variables.iter().map(|it| it.index));
        let roots = [of(manifest), earlier.map(|it| of(it.manifest)).unwrap_or_default()];
        self.pages_below(roots, earlier.map_or(self.read, |it| it.read))
    }

    /// All that a later job may read.
    pub fn ledger(&mut self, ledger: Reference) {
        for ledger in self.follow(vec![ledger], |ledger: Ledger| ledger) {
            let roots = ledger.listings.iter().map(|listing| listing.index).collect();
            let entries = self.pages_below([roots, Vec::new()], self.read).new;
            self.fields(entries.iter().map(|entry| entry.field).collect());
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

    /// `level` has the later roots and the earlier ones.
    fn pages_below(&mut self, mut level: [Vec<Reference>; 2], read_earlier: Read) -> Pages {
        let mut other = Walk::new(read_earlier);
        let (mut fields, mut is_any_shared) = ([Vec::new(), Vec::new()], false);
        // The roots, and then the pages that they name.
        for _ in 0..2 {
            is_any_shared |= drop_shared(&mut level);
            let [new, old] = std::mem::take(&mut level);
            let pages = [self.follow(new, |page: Page| page), other.follow(old, |page: Page| page)];
            for (side, pages) in pages.into_iter().enumerate() {
                for page in pages {
                    fields[side].extend(page.fields);
                    level[side].extend(page.pages);
                }
            }
        }
        let [new, old] = fields;
        Pages { new, old, is_any_shared }
    }

    /// Those of the later `fields` that are not among the earlier. Tells how many of these are gone.
    fn new_fields(&mut self, mut fields: [Vec<Reference>; 2]) -> usize {
        drop_shared(&mut fields);
        let [new, gone] = fields;
        self.fields(new);
        gone.len()
    }

    pub(crate) fn fields(&mut self, mut fields: Vec<Reference>) {
        // Few, so that a reader of whole packs still has theirs at hand for their bricks.
        const FIELDS_AT_ONCE: usize = 64;
        self.thin(&mut fields);
        for fields in fields.chunks(FIELDS_AT_ONCE) {
            let lists = self.follow(fields.into(), named::<FieldIndex>).concat();
            self.lists(lists);
        }
    }

    fn lists(&mut self, mut lists: Vec<Reference>) {
        // A run has millions of bricks.
        const LISTS_AT_ONCE: usize = 1024;
        self.thin(&mut lists);
        for lists in lists.chunks(LISTS_AT_ONCE) {
            let bricks = self.follow(lists.into(), named::<BrickList>).concat();
            if self.reads_bricks {
                self.read(BTreeSet::from_iter(bricks), |_: SoundBrick| ());
            } else {
                self.files.extend(bricks.iter().map(|brick| brick.file(Kind::Brick)));
            }
        }
    }

    /// Fails with the first fault that it has met, or that any of its files has as a whole.
    pub(crate) fn check_files(self) -> Result<(), Error> {
        self.faults.into_iter().next().map_or(Ok(()), Err)?;
        self.files.into_iter().try_for_each(|file| read_file(self.read, file).map(drop))
    }

    /// Keeps as many as it may read, evenly spread.
    fn thin(&self, objects: &mut Vec<Reference>) {
        let stride = objects.len().div_ceil(self.most_of_a_kind).max(1);
        *objects = objects.iter().copied().step_by(stride).collect();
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

    /// One thread makes all requests to a file, one after the other.
    fn read<T: Stored, R: Send>(
        &mut self,
        objects: BTreeSet<Reference>,
        take: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let mut objects =
            Vec::from_iter(objects.into_iter().take(self.most_of_a_kind).map(|it| (it, T::KIND)));
        objects.sort_by_key(|(object, _)| object.extent);
        self.count += objects.len();
        self.files.extend(objects.iter().map(|(object, kind)| object.file(*kind)));
        let failures = AtomicUsize::new(self.faults.len());
        let (found, faults): (Vec<Vec<R>>, Vec<Option<Error>>) = Fetch::all(&objects)
            .par_chunk_by(|a, b| a.path == b.path)
            .filter(|_| failures.load(Ordering::Relaxed) < MOST_FAULTS)
            .map(|requests| {
                let mut fault = None;
                let objects = requests.iter().flat_map(|request| open_all(self.read, request));
                let found = objects.filter_map(|it| it.map_err(|cause| fault = Some(cause)).ok());
                let found = found.map(&take).collect();
                failures.fetch_add(fault.iter().len(), Ordering::Relaxed);
                (found, fault)
            })
            .unzip();
        faults.into_iter().flatten().for_each(|fault| note(&mut self.faults, fault));
        found.into_iter().flatten().collect()
    }
}
