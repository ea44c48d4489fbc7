//! The check of one dataset's files.

use std::{
    collections::BTreeMap,
    io,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use skybrick_bricks::{Error, Fetch, Kind, MANIFEST_PATH, Manifest, ObjectId, Reference};
use skybrick_convert::{
    files,
    walk::{self, MOST_FAULTS, Walk},
};

use super::{
    Check, MEND_SITE,
    findings::{Finding, Severity},
    ranges,
};
use crate::{catalogue::Listing, http, location::Location, report::counted, shelf::Shelf};

/// The objects of each kind that `--quick` reads.
const SAMPLE: usize = 4;

const MEND_DATASET: &str = "Convert the same input into the dataset again, all of it in one job; if that is refused, into a new folder.";
const MEND_UNUSED: &str = "Delete it; the dataset does not use it any more.";

/// Unless the check is quick, it fetches each pack whole, and once.
struct Reader<'a> {
    check: &'a Check,
    root: &'a Location,
    shelf: Shelf,
    /// The packs that have come whole, each with what is wrong with it.
    packs: Mutex<BTreeMap<ObjectId, Option<Error>>>,
}

pub fn check(check: &Check, root: &Location, listing: Option<&Listing>) -> Result<()> {
    let _hold = root.hold();
    let manifest = check.read(root, &Fetch::file(MANIFEST_PATH));
    let manifest = Manifest::parse(&manifest.with_context(|| format!("{MANIFEST_PATH} could not be read"))?)?;
    let reader = Reader { check, root, shelf: Shelf::default(), packs: Mutex::default() };
    if let (Location::Url(base), Some(variable)) = (root, manifest.variables.first()) {
        reader.try_range(base, variable.index);
    }

    let read = |request: &_| reader.read(request);
    let mut walk = Walk::new(&read);
    (walk.most_of_a_kind, walk.reads_bricks) = (if check.is_quick { SAMPLE } else { usize::MAX }, true);
    walk.manifest(&manifest);
    let folder =
        if let (Location::Folder(folder), false) = (root, check.is_quick) { Some(folder) } else { None };
    manifest.ledger.into_iter().filter(|_| folder.is_some()).for_each(|ledger| walk.ledger(ledger));
    // A pack's own checksum says more than that of an object in it.
    let mut faults = Vec::from_iter(reader.packs().values().flatten().cloned());
    walk.faults.iter().for_each(|fault| walk::note(&mut faults, fault.clone()));

    let rest = folder.filter(|_| faults.len() < MOST_FAULTS).map(|folder| check_rest(folder, &walk));
    let mut unused = rest.unwrap_or_default();
    // What a damaged index leads to was not reached, but may well be in use.
    if !walk.faults.is_empty() {
        faults.append(&mut unused);
    }
    let [mut faults, unused] = [faults, unused].map(|it| Vec::from_iter(it.iter().map(ToString::to_string)));
    if !unused.is_empty() {
        check.findings.add(&root.to_string(), Finding::of_files(Severity::Warning, unused, MEND_UNUSED));
    }
    if let Some([_, last]) = listing.map(|listing| listing.times)
        && manifest.times.last() < Some(&last)
    {
        faults.push(format!("{MANIFEST_PATH} is out of date: it lacks {last}, which the catalogue has"));
    }
    let (objects, title) = (counted(walk.count, "object"), &manifest.title);
    let what = if check.is_quick {
        format!("a sample of {objects} of {title}")
    } else {
        format!("{objects} in {} of {title}", counted(walk.files.len(), "file"))
    };
    let remedy = if manifest.ledger.is_some() { MEND_DATASET } else { MEND_SITE };
    check.report(root, &what, faults, remedy)
}

impl Reader<'_> {
    fn packs(&self) -> MutexGuard<'_, BTreeMap<ObjectId, Option<Error>>> {
        self.packs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, request: &Fetch) -> io::Result<Vec<u8>> {
        self.shelf.read(&request.path, request, || {
            if self.check.is_quick || request.range.is_none() {
                return self.check.read(self.root, request);
            }
            self.check.read(self.root, &Fetch::file(&request.path)).inspect(|bytes| self.note(request, bytes))
        })
    }

    /// Of the whole pack that a request goes to.
    fn note(&self, request: &Fetch, bytes: &[u8]) {
        let Some(pack) = ObjectId::at_path(&request.path) else { return };
        let fault = pack.check(Kind::Pack, bytes).err();
        self.packs().insert(pack, fault.map(|cause| Reference::from(pack).damaged(Kind::Pack, cause)));
    }

    /// Asks a host for an index as the viewer does. If the file itself is at fault, the walk will tell.
    fn try_range(&self, base: &str, index: Reference) {
        let request = Fetch::one(index, Kind::Index);
        let (url, Some(range)) = (format!("{base}{}", request.path), &request.range) else { return };
        let Ok(answer) = http::get(&url, Some(self.check.asker.origin()), Some(range)) else { return };
        self.check.note_headers(&url, &answer);
        let is_index = |bytes: &[u8]| index.id.check(Kind::Index, bytes).is_ok();
        let is_file_sound = || {
            let whole = self.check.read(self.root, &Fetch::file(&request.path));
            whole.is_ok_and(|bytes| request.part(index, Ok(&bytes)).is_ok_and(is_index))
        };
        let (finding, whole) = ranges::judge(answer, |bytes| is_index(bytes) || !is_file_sound());
        finding.into_iter().for_each(|finding| self.check.findings.add(&url, finding));
        if let Some(bytes) = whole {
            self.note(&request, &bytes);
            self.shelf.read(&request.path, &request, || Ok(bytes)).ok();
        }
    }
}

/// Checks the files that `walk` has not reached.
fn check_rest(folder: &Path, walk: &Walk) -> Vec<Error> {
    let is_reached =
        |id| [Kind::Index, Kind::Brick, Kind::Pack].iter().any(|&kind| walk.files.contains(&(id, kind)));
    let mut rest = Vec::from_iter(files::objects_in(folder).filter(|(_, id)| !is_reached(*id)));
    rest.sort();
    let check = |(path, id): &(String, ObjectId)| {
        let kind = if *path == id.path(Kind::Pack) { Kind::Pack } else { Kind::Index };
        walk::read_file(&|request| files::fetch(folder, request), (*id, kind)).err()
    };
    rest.par_iter().filter_map(check).collect()
}
