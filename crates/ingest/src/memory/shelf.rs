//! Numbers that wait to be used: in memory while the budget lasts, and else in a nameless file.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytemuck::Pod;
use skybrick_field::Plane;

use super::Lease;
use crate::{Error, LazyPlane};

static FOLDERS: Mutex<Vec<Arc<Path>>> = Mutex::new(Vec::new());

/// While it lives, shelves may make their files in a folder. Without any, as in a page, they keep all
/// in memory. The system's temporary folder would not do, since that is often in memory itself.
pub struct Scratch(Arc<Path>);

impl Scratch {
    pub fn new(folder: &Path) -> Self {
        let folder = Arc::<Path>::from(folder);
        lock(&FOLDERS).push(folder.clone());
        Self(folder)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        lock(&FOLDERS).retain(|folder| !Arc::ptr_eq(folder, &self.0));
    }
}

/// For numbers that are needed about equally long, since its file lasts until all are dropped.
#[derive(Default)]
pub struct Shelf(Mutex<Option<Arc<Spill>>>);

struct Spill {
    file: Mutex<File>,
    folder: Arc<Path>,
}

pub struct Shelved<T>(Place<T>);

enum Place<T> {
    Memory { numbers: Vec<T>, _lease: Lease },
    File { spill: Arc<Spill>, start: u64, len: usize },
}

impl Shelf {
    pub fn put<T: Pod>(&self, numbers: Vec<T>) -> io::Result<Shelved<T>> {
        match Lease::if_free(numbers.capacity() * size_of::<T>()) {
            Some(_lease) => Ok(Shelved(Place::Memory { numbers, _lease })),
            None => self.put_away(numbers),
        }
    }

    /// Leaves the budget to others.
    pub fn put_away<T: Pod>(&self, numbers: Vec<T>) -> io::Result<Shelved<T>> {
        let Some(spill) = self.spill()? else {
            return Ok(Shelved(Place::Memory { numbers, _lease: Lease::needed(0) }));
        };
        let start = spill.append(bytemuck::cast_slice(&numbers)).map_err(|why| blame(&spill.folder, why))?;
        Ok(Shelved(Place::File { spill, start, len: numbers.len() }))
    }

    pub(crate) fn put_plane(&self, Plane { values, step }: Plane) -> Result<ShelvedPlane, Error> {
        Ok(ShelvedPlane { values: self.put(values)?, step })
    }

    fn spill(&self) -> io::Result<Option<Arc<Spill>>> {
        let mut spill = lock(&self.0);
        if spill.is_none()
            && let Some(folder) = lock(&FOLDERS).last()
        {
            let file = tempfile::tempfile_in(folder).map_err(|why| blame(folder, why))?;
            *spill = Some(Arc::new(Spill { file: file.into(), folder: folder.clone() }));
        }
        Ok(spill.clone())
    }
}

impl Spill {
    /// Gives where they start.
    fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut file = lock(&self.file);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| start)
    }

    fn read<T: Pod>(&self, start: u64, range: Range<usize>) -> io::Result<Vec<T>> {
        let mut numbers = bytemuck::zeroed_vec(range.len());
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(start + (range.start * size_of::<T>()) as u64))
            .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut numbers)))
            .map_err(|why| blame(&self.folder, why))?;
        Ok(numbers)
    }
}

impl<T: Pod> Shelved<T> {
    pub fn get(&self, range: Range<usize>) -> io::Result<Cow<'_, [T]>> {
        match &self.0 {
            Place::Memory { numbers, .. } => Ok(numbers[range].into()),
            Place::File { spill, start, .. } => spill.read(*start, range).map(Cow::Owned),
        }
    }

    pub(crate) fn all(&self) -> io::Result<Cow<'_, [T]>> {
        self.get(match &self.0 {
            Place::Memory { numbers, .. } => 0..numbers.len(),
            Place::File { len, .. } => 0..*len,
        })
    }

    pub(crate) fn take(self) -> io::Result<Vec<T>> {
        match self.0 {
            Place::Memory { numbers, .. } => Ok(numbers),
            Place::File { .. } => self.all().map(Cow::into_owned),
        }
    }
}

pub(crate) struct ShelvedPlane {
    values: Shelved<f32>,
    pub(crate) step: Option<f64>,
}

impl ShelvedPlane {
    pub(crate) fn values(&self) -> Result<Cow<'_, [f32]>, Error> {
        Ok(self.values.all()?)
    }

    pub(crate) fn lazy(self) -> LazyPlane {
        LazyPlane::new(move || Ok(Plane { values: self.values.take()?, step: self.step }))
    }
}

fn blame(folder: &Path, why: io::Error) -> io::Error {
    io::Error::new(why.kind(), format!("cannot use a scratch file in {}: {why}", folder.display()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
