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

use crate::{Brick, Error, Fetch, Kind, ObjectId, Reference, Stored, Wait};

type Shared = Arc<dyn Any + Send + Sync>;
/// Gives an object and the memory that it takes.
type Decoder = fn(Reference, &[u8]) -> Result<(Shared, usize), Error>;

/// Why an object is wanted, the most urgent first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// For the picture on screen.
    #[default]
    Visible,
    /// For a probe, a profile or a maximum.
    Query,
    /// For a later time.
    Prefetch,
}

#[derive(Clone, Copy)]
struct Wish {
    object: (Reference, Kind),
    decode: Decoder,
    priority: Priority,
    /// When it was first asked for in the last round that wanted it.
    asked: u64,
}

/// An object's states, in the order that it goes through them.
enum Entry {
    Queued(Wish),
    Downloading(Wish),
    /// Checked and decoded, in main memory.
    Cpu {
        object: Shared,
        bytes: usize,
        last_use: u64,
    },
    Failed(Error),
}

impl Entry {
    fn wish(&self) -> Option<Wish> {
        if let Self::Queued(wish) | Self::Downloading(wish) = self { Some(*wish) } else { None }
    }

    fn bytes(&self) -> usize {
        if let Self::Cpu { bytes, .. } = self { *bytes } else { 0 }
    }

    /// Dropping an object that is still held elsewhere would free nothing.
    fn unused_since(&self) -> Option<u64> {
        let Self::Cpu { object, last_use, .. } = self else { return None };
        (Arc::strong_count(object) == 1).then_some(*last_use)
    }

    fn place_in_queue(&self) -> Option<(Priority, u64)> {
        if let Self::Queued(wish) = self { Some((wish.priority, wish.asked)) } else { None }
    }
}

#[derive(Default)]
pub struct Store {
    /// That of the objects that are asked for from now on.
    pub priority: Priority,
    entries: HashMap<Reference, Entry>,
    /// Counts every `get`.
    clock: u64,
    round_start: u64,
}

/// A brick is the same wherever it lies. An index is not, since it comes with the places of others.
fn key((reference, kind): (Reference, Kind)) -> Reference {
    if kind == Kind::Brick { reference.id.into() } else { reference }
}

impl Store {
    pub fn get<T: Stored>(&mut self, reference: impl Into<Reference>) -> Result<Arc<T>, Wait> {
        let decode: Decoder = |reference, bytes| {
            reference.open::<T>(bytes).map(|(object, memory)| (Arc::new(object) as Shared, memory))
        };
        let object = (reference.into(), T::KIND);
        let found = self.wish(object, decode)?.downcast();
        Ok(found.map_err(|_| object.0.damaged(T::KIND, "it is listed as two kinds of object"))?)
    }

    fn wish(&mut self, object: (Reference, Kind), decode: Decoder) -> Result<Shared, Wait> {
        self.clock += 1;
        let new = Wish { object, decode, priority: self.priority, asked: self.clock };
        match self.entries.entry(key(object)).or_insert(Entry::Queued(new)) {
            Entry::Queued(wish) | Entry::Downloading(wish) => {
                if wish.asked <= self.round_start || new.priority < wish.priority {
                    (wish.priority, wish.asked) = (new.priority, new.asked);
                }
                Err(Wait::Pending)
            }
            Entry::Failed(error) => Err(error.clone().into()),
            Entry::Cpu { object, last_use, .. } => {
                *last_use = self.clock;
                Ok(object.clone())
            }
        }
    }

    /// Keeps under `key` what `make` puts together from objects. It gives the memory that that takes too.
    pub fn derived<T: Send + Sync + 'static>(
        &mut self,
        key: Reference,
        make: impl FnOnce(&mut Self) -> Result<(usize, T), Wait>,
    ) -> Result<Arc<T>, Wait> {
        self.clock += 1;
        if let Some(Entry::Cpu { object, last_use, .. }) = self.entries.get_mut(&key)
            && let Ok(known) = object.clone().downcast()
        {
            *last_use = self.clock;
            return Ok(known);
        }
        let (bytes, made) = make(self).map(|(bytes, made)| (bytes, Arc::new(made)))?;
        self.entries.insert(key, Entry::Cpu { object: made.clone(), bytes, last_use: self.clock });
        Ok(made)
    }

    /// Up to `limit` requests: by priority, then in the order of asking. Each is handed out once.
    pub fn take_requests(&mut self, limit: usize) -> Vec<Fetch> {
        if limit == 0 {
            return Vec::new();
        }
        let queue = self.sorted_by(Entry::place_in_queue).into_iter();
        let wanted = queue.filter_map(|(_, key)| Some(self.entries[&key].wish()?.object));
        let mut requests = Fetch::all(&Vec::from_iter(wanted));
        requests.truncate(limit);
        for &object in requests.iter().flat_map(|request| &request.objects) {
            if let Some(entry @ &mut Entry::Queued(wish)) = self.entries.get_mut(&key(object)) {
                *entry = Entry::Downloading(wish);
            }
        }
        requests
    }

    /// The highest priority among the objects that are queued.
    pub fn most_urgent(&self) -> Option<Priority> {
        Some(self.entries.values().filter_map(Entry::place_in_queue).min()?.0)
    }

    /// The entries that have a `rank`, the least first. A heap sorts them with a tenth of the code of
    /// the slice sorts, which the viewer would have to ship.
    fn sorted_by<K: Ord>(&self, rank: fn(&Entry) -> Option<K>) -> Vec<(K, Reference)> {
        let ranked = self.entries.iter().filter_map(|(key, entry)| Some((rank(entry)?, *key)));
        ranked.collect::<BinaryHeap<_>>().into_sorted_vec()
    }

    /// How many objects are wished for or on their way.
    pub fn pending(&self) -> usize {
        self.entries.values().filter(|entry| entry.wish().is_some()).count()
    }

    /// How many objects it knows of, in any state.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The memory that its objects take.
    pub fn bytes(&self) -> usize {
        self.entries.values().map(Entry::bytes).sum()
    }

    /// Whether any of a request's objects is still wished for.
    pub fn wants(&self, request: &Fetch) -> bool {
        request.objects.iter().any(|&object| self.entries.get(&key(object)).and_then(Entry::wish).is_some())
    }

    /// Hands in a brick that was checked and decoded elsewhere, such as on another thread.
    pub fn receive_brick(&mut self, id: ObjectId, brick: Brick) {
        if let Some(entry @ (Entry::Queued(_) | Entry::Downloading(_))) = self.entries.get_mut(&id.into()) {
            *entry = Entry::Cpu { bytes: brick.memory(), object: Arc::new(brick), last_use: self.clock };
        }
    }

    /// Hands in a request's range or its whole file, or why there is neither.
    pub fn receive(&mut self, request: &Fetch, answer: Result<&[u8], &str>) {
        for &object @ (reference, _) in &request.objects {
            let Some(
                entry @ &mut (Entry::Queued(Wish { decode, .. }) | Entry::Downloading(Wish { decode, .. })),
            ) = self.entries.get_mut(&key(object))
            else {
                continue;
            };
            let decoded = request.part(reference, answer).and_then(|bytes| decode(reference, bytes));
            let present = |(object, bytes)| Entry::Cpu { object, bytes, last_use: self.clock };
            *entry = decoded.map_or_else(Entry::Failed, present);
        }
    }

    /// For an owner that asks for all it needs again and again: drops the wishes that were not
    /// repeated since the last call, and trims what was not used since then to `budget` bytes.
    pub fn end_round(&mut self, budget: usize) {
        let start = self.round_start;
        self.entries.retain(|_, entry| entry.wish().is_none_or(|wish| wish.asked > start));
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
        for (last_use, id) in self.sorted_by(Entry::unused_since) {
            if total <= budget || last_use > time {
                break;
            }
            total -= self.entries.remove(&id).as_ref().map_or(0, Entry::bytes);
        }
    }

    /// Answers `question` at once, reading what it needs through `read`.
    pub fn resolve<T>(
        &mut self,
        read: impl Fn(&Fetch) -> std::io::Result<Vec<u8>>,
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
    pub fn fetch_all(&mut self, read: impl Fn(&Fetch) -> std::io::Result<Vec<u8>>) {
        for request in self.take_requests(usize::MAX) {
            let answer = read(&request).map_err(|cause| cause.to_string());
            self.receive(&request, answer.as_deref().map_err(String::as_str));
        }
    }
}
