//! Keeps what was made for earlier frames, such as surveys and contours.

use std::{any::Any, rc::Rc};

use crate::{data::DataCache, error::Wait, work::Job};

/// What goes unused for this many pictures is dropped. A round makes one for each time that it prepares.
const KEPT_FOR: u32 = 12;
/// What is unfinished holds bricks, so it goes after one round.
const UNFINISHED_KEPT_FOR: u32 = 3;

/// Keys and results may be of any type, so that a kind can keep its own.
struct Entry {
    key: Box<dyn Any>,
    job: Job<Rc<dyn Any>>,
    /// The number of pictures since it was used.
    age: u32,
}

#[derive(Default)]
pub struct MarkCache(Vec<Entry>);

impl MarkCache {
    fn find<K: Any + PartialEq>(&mut self, key: &K) -> Option<&mut Entry> {
        let entry = self.0.iter_mut().find(|entry| entry.key.downcast_ref() == Some(key))?;
        entry.age = 0;
        Some(entry)
    }

    pub fn has(&mut self, key: &(impl Any + PartialEq)) -> bool {
        self.find(key).is_some()
    }

    pub fn start<V: Any>(&mut self, key: impl Any, work: impl Future<Output = V> + 'static) {
        let job = Job::new(async { Rc::new(work.await) as Rc<dyn Any> });
        self.0.push(Entry { key: Box::new(key), job, age: 0 });
    }

    pub fn advance<V: Any>(
        &mut self,
        key: &(impl Any + PartialEq),
        cache: &mut DataCache,
    ) -> Result<Rc<V>, Wait> {
        let made = cache.scheduler.advance(&mut self.find(key).ok_or(Wait::Pending)?.job)?;
        Ok(made.downcast().expect("each type of key has one type of result"))
    }

    /// What was made for `key`, or else what `work` gives.
    pub fn make<V: Any>(
        &mut self,
        key: impl Any + PartialEq + Clone,
        cache: &mut DataCache,
        work: impl Future<Output = V> + 'static,
    ) -> Result<Rc<V>, Wait> {
        if !self.has(&key) {
            self.start(key.clone(), work);
        }
        self.advance(&key, cache)
    }

    pub fn age(&mut self) {
        self.0.retain_mut(|Entry { job, age, .. }| {
            *age += 1;
            *age <= if let Job::Done(_) = job { KEPT_FOR } else { UNFINISHED_KEPT_FOR }
        });
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn count(&self) -> usize {
        self.0.len()
    }
}
