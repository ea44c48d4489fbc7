//! A cache of decoded objects that never waits.
//!
//! Asking for an absent object notes the wish and answers [`Wait::Pending`]. The owner fetches the
//! wished-for paths however it can, hands in the bytes, and asks again. So the browser, the command
//! and the tests share all reading code, with no async runtime.

use std::{any::Any, collections::BTreeMap, sync::Arc};

use crate::{Error, Kind, ObjectId, Stored};

/// Why there is no answer yet.
#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    Pending,
    Failed(Error),
}

impl From<Error> for Wait {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Shared = Arc<dyn Any + Send + Sync>;
/// Gives an object and the memory that it takes.
type Decoder = fn(&[u8]) -> Result<(Shared, usize), String>;

enum Entry {
    Wanted { kind: Kind, decode: Decoder, requested: bool },
    Present { object: Shared, bytes: usize, last_use: u64 },
    Failed(Error),
}

#[derive(Default)]
pub struct Store {
    entries: BTreeMap<ObjectId, Entry>,
    clock: u64,
}

impl Store {
    pub fn get<T: Stored>(&mut self, id: ObjectId) -> Result<Arc<T>, Wait> {
        let decode: Decoder = |bytes| {
            let object = T::decode(bytes)?;
            let memory = object.memory().max(bytes.len());
            Ok((Arc::new(object), memory))
        };
        self.clock += 1;
        match self.entries.entry(id).or_insert(Entry::Wanted { kind: T::KIND, decode, requested: false }) {
            Entry::Wanted { .. } => Err(Wait::Pending),
            Entry::Failed(error) => Err(error.clone().into()),
            Entry::Present { object, last_use, .. } => {
                *last_use = self.clock;
                let cause = || Error::Damaged {
                    path: id.path(T::KIND),
                    cause: "it is listed as two kinds of object".into(),
                };
                Ok(object.clone().downcast().map_err(|_| cause())?)
            }
        }
    }

    /// Up to `limit` objects to fetch, with their paths. Each is handed out once.
    pub fn take_requests(&mut self, limit: usize) -> Vec<(ObjectId, String)> {
        let request = |(id, entry): (&ObjectId, &mut Entry)| match entry {
            Entry::Wanted { kind, requested, .. } => {
                (!std::mem::replace(requested, true)).then(|| (*id, id.path(*kind)))
            }
            _ => None,
        };
        self.entries.iter_mut().filter_map(request).take(limit).collect()
    }

    /// Hands in a request's bytes, or why there are none.
    pub fn receive(&mut self, id: ObjectId, fetched: Result<&[u8], String>) {
        let Some(&Entry::Wanted { kind, decode, .. }) = self.entries.get(&id) else { return };
        let path = id.path(kind);
        let decoded = match fetched {
            Err(cause) => Err(Error::Unreadable { path, cause }),
            Ok(bytes) if ObjectId::of(bytes) != id => {
                Err(Error::Damaged { path, cause: "its checksum is wrong".into() })
            }
            Ok(bytes) => decode(bytes).map_err(|cause| Error::Damaged { path, cause }),
        };
        let present = |(object, bytes)| Entry::Present { object, bytes, last_use: self.clock };
        self.entries.insert(id, decoded.map_or_else(Entry::Failed, present));
    }

    /// Drops the wishes that have not been handed out, for an owner that is about to ask afresh.
    pub fn forget_wishes(&mut self) {
        self.entries.retain(|_, entry| !matches!(entry, Entry::Wanted { requested: false, .. }));
    }

    /// Lets objects that failed be fetched again.
    pub fn forget_failures(&mut self) {
        self.entries.retain(|_, entry| !matches!(entry, Entry::Failed(_)));
    }

    /// Drops the objects that have gone unused longest, until `budget` bytes hold the rest.
    pub fn trim(&mut self, budget: usize) {
        let mut present: Vec<_> = (self.entries.iter())
            .filter_map(|(id, entry)| match entry {
                Entry::Present { bytes, last_use, .. } => Some((*last_use, *bytes, *id)),
                _ => None,
            })
            .collect();
        let mut total: usize = present.iter().map(|(_, bytes, _)| bytes).sum();
        present.sort_unstable();
        for (_, bytes, id) in present {
            if total <= budget {
                break;
            }
            total -= bytes;
            self.entries.remove(&id);
        }
    }

    /// Answers `question` at once, reading what it needs through `read`, which takes a path.
    pub fn resolve<T>(
        &mut self,
        read: impl Fn(&str) -> std::io::Result<Vec<u8>>,
        mut question: impl FnMut(&mut Self) -> Result<T, Wait>,
    ) -> Result<T, Error> {
        loop {
            match question(self) {
                Ok(answer) => return Ok(answer),
                Err(Wait::Failed(error)) => return Err(error),
                Err(Wait::Pending) => self.fetch_all(&read),
            }
        }
    }

    /// Serves every open request through `read`.
    pub fn fetch_all(&mut self, read: impl Fn(&str) -> std::io::Result<Vec<u8>>) {
        for (id, path) in self.take_requests(usize::MAX) {
            self.receive(id, read(&path).as_deref().map_err(ToString::to_string));
        }
    }
}
