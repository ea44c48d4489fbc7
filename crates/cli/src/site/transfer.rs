//! Brings a dataset's copy up to date, all but its manifest.
//!
//! What the published manifest leads to has reached the copy. So a job follows the new one only where
//! it differs, unless a [survey](super::survey) is due.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use skybrick_bricks::{Kind, Manifest, ObjectId};
use skybrick_convert::{
    Error, add_means, files,
    walk::{self, Earlier, Read, Walk},
};

use super::{
    copy::{Copy, Unsound},
    record::Entry,
    run::Run,
    survey::Tally,
};
use crate::report::Progress;

/// Of each kind of object.
const SAMPLE: usize = 8;

/// What a manifest leads to, or has gained.
struct Reach {
    files: BTreeSet<(ObjectId, Kind)>,
    /// The indexes that were read, and the fields that are gone.
    count: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Variables,
    /// The source need not have them.
    Means,
}

struct Transfer<'a> {
    run: &'a Run,
    copy: &'a Copy,
    published: Option<&'a Manifest>,
    repairs: bool,
    /// In a survey, the sizes of the copy's files by their paths.
    held: Option<BTreeMap<String, u64>>,
}

/// Writes what `copy` lacks, and notes that in its `entry`. Gives the manifest's new file, and the paths
/// of those in use that the published one may not lead to.
pub fn files(
    run: &Run,
    copy: &Copy,
    entry: &mut Entry,
    repairs: bool,
) -> Result<(Vec<u8>, BTreeSet<String>)> {
    let (published, checksum) = copy.manifest().unzip();
    let mut transfer = Transfer { run, copy, published: published.as_ref(), repairs, held: None };
    let new = transfer.reach(&run.manifest, Side::Variables, transfer.published)?;
    let tally = (entry.tally.filter(|tally| Some(tally.manifest) == checksum))
        .map(|tally| Tally { changes: tally.changes + new.count, ..tally })
        .filter(|tally| !(repairs || tally.is_due()));
    match tally {
        Some(_) => transfer.sample_source()?,
        None => transfer.held = Some(copy.held()?),
    }

    let variables = transfer.bring(&run.manifest, Side::Variables, new)?;
    let (manifest, means) = match transfer.means(transfer.published) {
        // Those that only the copy had may be damaged.
        Err(error) if error.is::<Unsound>() && published.is_some() => transfer.means(None)?,
        outcome => outcome?,
    };
    // The converter's ledger is not named, so that no job takes the copy for a dataset to add to.
    let manifest = Manifest { title: entry.title.clone(), ledger: None, ..manifest };
    let bytes = manifest.to_bytes().map_err(anyhow::Error::msg).with_context(|| transfer.unsound())?;

    let used: BTreeSet<_> = variables.files.union(&means.files).map(|(id, kind)| id.path(*kind)).collect();
    let (size, changes) = if let Some(Tally { size, changes, .. }) = tally {
        entry.note_used(&used);
        (size, changes + means.count)
    } else {
        let held = transfer.held.into_iter().flatten();
        let unused = Vec::from_iter(held.map(|(path, _)| path).filter(|path| !used.contains(path)));
        let size = variables.count + means.count + used.len() + unused.len();
        entry.note_unused(unused);
        (size, 0)
    };
    entry.tally = Some(Tally { manifest: ObjectId::of(&bytes), size, changes });
    Ok((bytes, used))
}

impl Transfer<'_> {
    fn unsound(&self) -> Unsound {
        Unsound(self.run.source.clone())
    }

    /// Finds out a source that is half deleted, although the copy needs nothing of that half.
    fn sample_source(&self) -> Result<()> {
        let read = |request: &_| files::fetch(&self.run.source, request);
        let mut walk = Walk::new(&read);
        (walk.most_of_a_kind, walk.reads_bricks) = (SAMPLE, true);
        walk.variables(&self.run.manifest, None);
        walk.faults.pop().map_or(Ok(()), Err).with_context(|| self.unsound())
    }

    /// What `manifest` leads to and `earlier` may not.
    fn reach(&self, manifest: &Manifest, side: Side, earlier: Option<&Manifest>) -> Result<Reach> {
        let source: Read = &|request| files::fetch(&self.run.source, request);
        let either: Read = &|request| self.copy.read_near(&self.run.source, request);
        let earlier = earlier.map(|manifest| Earlier { manifest, read: either });
        let mut walk = Walk::new(if side == Side::Means { either } else { source });
        let gone = match side {
            Side::Variables => walk.variables(manifest, earlier),
            Side::Means => walk.means(manifest, earlier),
        };
        match walk.faults.into_iter().next() {
            Some(fault) => Err(fault).with_context(|| self.unsound()),
            None => Ok(Reach { files: walk.files, count: walk.count + gone }),
        }
    }

    /// The run's manifest with all means, which the copy then has. It takes what it can from `earlier`.
    fn means(&self, earlier: Option<&Manifest>) -> Result<(Manifest, Reach)> {
        let (mut manifest, copy, source) =
            (self.run.manifest.clone(), self.copy.clone(), self.run.source.clone());
        let read = Box::new(move |request: &_| copy.read_near(&source, request));
        match add_means(&mut manifest, earlier, &self.run.source, read, Arc::new(self.copy.clone())) {
            Ok(()) => {}
            Err(Error::Write { cause, .. }) => return Err(cause.into()),
            Err(Error::Dataset { cause, .. }) => return Err(cause).with_context(|| self.unsound()),
            Err(error) => return Err(error).with_context(|| self.unsound()),
        }
        let new = self.reach(&manifest, Side::Means, self.published)?;
        self.bring(&manifest, Side::Means, new).map(|reach| (manifest, reach))
    }

    /// Copies what is lacking of the `new` files, or in a survey of all. Gives those that it has looked at.
    fn bring(&self, manifest: &Manifest, side: Side, new: Reach) -> Result<Reach> {
        let all = (self.held.is_some() && self.published.is_some()).then(|| self.reach(manifest, side, None));
        let all = all.transpose()?;
        let (files, progress) = (&all.as_ref().unwrap_or(&new).files, Progress::new());
        files.par_iter().try_for_each(|&file| {
            progress.advance("Copying", 1.0 / files.len() as f64);
            // After a power cut, one that no manifest has named may have the right size and hold nothing.
            let is_in_doubt = self.repairs || !self.copy.is_durable() && new.files.contains(&file);
            let path = file.0.path(file.1);
            let is_whole =
                if is_in_doubt { self.copy.has_whole(file) } else { self.seems_whole(&path, side)? };
            if is_whole {
                return Ok(());
            }
            let bytes = walk::read_file(&|request| files::fetch(&self.run.source, request), file);
            self.copy.add(&path, &bytes.with_context(|| self.unsound())?)
        })?;
        Ok(all.unwrap_or(new))
    }

    fn seems_whole(&self, path: &str, side: Side) -> Result<bool> {
        let listed = self.held.as_ref().map(|held| held.get(path).copied());
        Ok(match (self.run.source.join(path).metadata(), listed) {
            (Ok(own), Some(size)) => size == Some(own.len()),
            (Ok(own), None) => self.copy.size(path)? == Some(own.len()),
            // It may have been made since the listing.
            (Err(_), _) => {
                side == Side::Means && (listed.flatten().is_some() || self.copy.size(path)?.is_some())
            }
        })
    }
}
