//! A cache of decoded objects that never waits.
//!
//! Asking for an absent object notes the wish and answers [`Wait::Pending`]. The owner fetches the
//! wished-for paths however it can, hands in the bytes, and asks again. So the browser, the command
//! and the tests share all reading code, with no async runtime.

use std::{
    any::Any,
    collections::{BinaryHeap, HashMap},
    sync::Arc,
};

use crate::{Brick, Error, Kind, ObjectId, Stored, Wait};

type Shared = Arc<dyn Any + Send + Sync>;
/// Gives an object and the memory that it takes.
type Decoder = fn(&[u8]) -> Result<(Shared, usize), String>;

enum Entry {
    Wanted { kind: Kind, decode: Decoder, requested: bool, last_use: u64 },
    Present { object: Shared, bytes: usize, last_use: u64 },
    Failed(Error),
}

impl Entry {
    fn bytes(&self) -> usize {
        if let Self::Present { bytes, .. } = self { *bytes } else { 0 }
    }

    /// Dropping an object that is still held elsewhere would free nothing.
    fn can_be_freed(&self) -> bool {
        matches!(self, Self::Present { object, .. } if Arc::strong_count(object) == 1)
    }
}

#[derive(Default)]
pub struct Store {
    entries: HashMap<ObjectId, Entry>,
    /// Counts every `get`.
    clock: u64,
    round_start: u64,
}

impl Store {
    pub fn get<T: Stored>(&mut self, id: ObjectId) -> Result<Arc<T>, Wait> {
        let decode: Decoder = |bytes| {
            let object = T::decode(bytes)?;
            let memory = object.memory().max(bytes.len());
            Ok((Arc::new(object), memory))
        };
        self.clock += 1;
        match self.entries.entry(id).or_insert(Entry::Wanted {
            kind: T::KIND,
            decode,
            requested: false,
            last_use: 0,
        }) {
            Entry::Wanted { last_use, .. } => {
                if *last_use <= self.round_start {
                    *last_use = self.clock;
                }
                Err(Wait::Pending)
            }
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

    /// Up to `limit` objects to fetch, in the order they were asked for. Each is handed out once.
    pub fn take_requests(&mut self, limit: usize) -> Vec<(ObjectId, Kind)> {
        let mut requests = Vec::new();
        for (_, id) in
            self.by_last_use(|entry| matches!(entry, Entry::Wanted { requested: false, .. })).take(limit)
        {
            if let Some(Entry::Wanted { kind, requested, .. }) = self.entries.get_mut(&id) {
                *requested = true;
                requests.push((id, *kind));
            }
        }
        requests
    }

    /// The `chosen` entries with the time of their last use, the earliest first. A heap sorts them
    /// with a tenth of the code of the slice sorts, which the viewer would have to ship.
    fn by_last_use(&self, chosen: fn(&Entry) -> bool) -> std::vec::IntoIter<(u64, ObjectId)> {
        let used =
            self.entries.iter().filter(|(_, entry)| chosen(entry)).filter_map(|(id, entry)| match entry {
                Entry::Wanted { last_use, .. } | Entry::Present { last_use, .. } => Some((*last_use, *id)),
                Entry::Failed(_) => None,
            });
        used.collect::<BinaryHeap<_>>().into_sorted_vec().into_iter()
    }

    /// How many objects are wished for or on their way.
    pub fn pending(&self) -> usize {
        self.entries.values().filter(|entry| matches!(entry, Entry::Wanted { .. })).count()
    }

    /// How many objects it knows of, in any state.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The memory that its objects take.
    pub fn bytes(&self) -> usize {
        self.entries.values().map(Entry::bytes).sum()
    }

    pub fn wants(&self, id: ObjectId) -> bool {
        matches!(self.entries.get(&id), Some(Entry::Wanted { .. }))
    }

    /// Hands in a brick that was checked and decoded elsewhere, such as on another thread.
    pub fn receive_brick(&mut self, id: ObjectId, brick: Brick) {
        if self.wants(id) {
            self.entries.insert(
                id,
                Entry::Present { bytes: brick.memory(), object: Arc::new(brick), last_use: self.clock },
            );
        }
    }

    /// Hands in a request's bytes, or why there are none.
    pub fn receive(&mut self, id: ObjectId, fetched: Result<&[u8], String>) {
        let Some(&Entry::Wanted { kind, decode, .. }) = self.entries.get(&id) else { return };
        let path = id.path(kind);
        let decoded = match fetched {
            Err(cause) => Err(Error::Unreadable { path, cause }),
            Ok(bytes) => id
                .check(kind, bytes)
                .and_then(|()| decode(bytes).map_err(|cause| Error::Damaged { path, cause })),
        };
        let present = |(object, bytes)| Entry::Present { object, bytes, last_use: self.clock };
        self.entries.insert(id, decoded.map_or_else(Entry::Failed, present));
    }

    /// For an owner that asks for all it needs again and again: drops the wishes that were not
    /// repeated since the last call, and trims what was not used since then to `budget` bytes.
    pub fn end_round(&mut self, budget: usize) {
        let start = self.round_start;
        self.entries
            .retain(|_, entry| !matches!(entry, Entry::Wanted { last_use, .. } if *last_use <= start));
        self.trim_used_before(start, budget);
        self.round_start = self.clock;
    }

    /// Lets objects that failed be fetched again.
    pub fn forget_failures(&mut self) {
        self.entries.retain(|_, entry| !matches!(entry, Entry::Failed(_)));
    }

    /// Drops the objects that have gone unused longest, until `budget` bytes hold the rest.
    pub fn trim(&mut self, budget: usize) {
        self.trim_used_before(self.clock, budget);
    }

    fn trim_used_before(&mut self, time: u64, budget: usize) {
        let mut total = self.bytes();
        if total <= budget {
            return;
        }
        for (last_use, id) in self.by_last_use(Entry::can_be_freed) {
            if total <= budget || last_use > time {
                break;
            }
            total -= self.entries.remove(&id).as_ref().map_or(0, Entry::bytes);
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
        for (id, kind) in self.take_requests(usize::MAX) {
            self.receive(id, read(&id.path(kind)).as_deref().map_err(ToString::to_string));
        }
    }
}
