//! Converts files in memory to a dataset in memory, for a web page.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use skybrick_bricks::{Fetch, Kind, MANIFEST_PATH, Manifest, Pack, Sink};
use skybrick_ingest::{
    Error as Unreadable, Remark, Room,
    assemble::{Contents, Part, Selection, without_panic},
    open_input,
};

use crate::{
    Error, Progress, Upkeep, add,
    folder::{Files, Publisher},
    take_parts,
};

/// Both are for all the files together.
#[derive(Clone, Copy)]
pub struct Limits {
    /// What compressed files may unpack to.
    pub unpacked_bytes: u64,
    /// Of all fields, before any is derived.
    pub values: u64,
}

pub struct Converted {
    /// By their paths in the dataset.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What is in the input but cannot be drawn.
    pub left_out: BTreeSet<Remark>,
}

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// Past one of the [`Limits`].
    TooLarge,
    /// Says why.
    Failed(String),
}

impl Refusal {
    fn of(error: Error, prefix: &str) -> Self {
        match error {
            Error::Input(Unreadable::Io(cause)) if cause.kind() == io::ErrorKind::OutOfMemory => {
                Self::TooLarge
            }
            Error::NothingToConvert(ref skipped) => Self::explained(&error.to_string(), &[skipped]),
            error => Self::Failed(format!("{prefix}{error}")),
        }
    }

    /// With one example of each kind of what was `left_out`.
    fn explained(cause: &str, left_out: &[&BTreeSet<Remark>]) -> Self {
        let examples = left_out.iter().filter_map(|remarks| remarks.first());
        let examples = examples.map(|Remark { name, reason }| format!(" ({name}: {reason})"));
        Self::Failed(format!("{cause}{}", String::from_iter(examples)))
    }
}

#[derive(Default)]
struct Memory(Mutex<BTreeMap<String, Vec<u8>>>);

impl Memory {
    fn files(&self) -> MutexGuard<'_, BTreeMap<String, Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Memory {
    fn root(&self) -> &Path {
        Path::new("the dataset")
    }

    fn read(&self, Fetch { path, range, .. }: &Fetch) -> io::Result<Vec<u8>> {
        let files = self.files();
        let file = files.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(range.as_ref().map_or(&file[..], |range| &file[range.start as usize..range.end as usize]).into())
    }
}

impl Sink for Memory {
    fn write(&self, pack: Pack) -> io::Result<()> {
        self.files().insert(pack.id.path(Kind::Pack), pack.bytes);
        Ok(())
    }
}

impl Publisher for Memory {
    fn publish(&self, _: &Manifest, bytes: &[u8]) -> io::Result<()> {
        self.files().insert(MANIFEST_PATH.into(), bytes.into());
        Ok(())
    }
}

/// The dataset that [`crate::convert`] makes of all that `files` hold. Each comes with its name.
pub fn convert_in_memory(
    files: Vec<(String, Vec<u8>)>,
    limits: Limits,
    progress: Progress,
) -> Result<Converted, Refusal> {
    let first = files.first().map(|file| file.0.clone());
    let (mut contents, selection) = (read(files, limits)?, Selection::default());
    let refusal = |error| Refusal::of(error, "");
    let parts = take_parts(&mut contents, &selection).map_err(refusal)?;
    contents.title = contents.title.or(first);
    let values = |part: &Part| part.label.grid.point_count() as u64 * part.planes.count() as u64;
    if parts.iter().map(values).sum::<u64>() > limits.values {
        return Err(Refusal::TooLarge);
    }
    let memory = Arc::new(Memory::default());
    let (report, _) = add(memory.clone(), &parts, contents.into(), &selection, Upkeep::default(), progress)
        .map_err(refusal)?;
    if report.manifest.variables.is_empty() {
        let cause = "there is nothing to draw; open all the files of the run together";
        return Err(Refusal::explained(cause, &[&report.waiting, &report.skipped]));
    }
    let files = std::mem::take(&mut *memory.files());
    Ok(Converted { files, left_out: &report.skipped | &report.waiting })
}

fn read(files: Vec<(String, Vec<u8>)>, limits: Limits) -> Result<Contents, Refusal> {
    let (mut contents, room) = (Contents::default(), Room::new(limits.unpacked_bytes));
    let are_several = files.len() > 1;
    for (name, bytes) in files {
        match without_panic(|| open_input(room.input(bytes))) {
            Ok(source) => contents.add(&name, source),
            // Whoever takes all of a folder gets its indexes and checksums too.
            Err(Unreadable::Unsupported(reason)) if are_several => {
                contents.skipped.insert(Remark { reason, name });
            }
            Err(error) => return Err(Refusal::of(error.into(), &format!("{name}: "))),
        }
    }
    Ok(contents)
}
