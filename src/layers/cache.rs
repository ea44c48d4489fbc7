//! Keeps what was made for earlier frames, such as surveys and contours.

use std::any::Any;

use crate::{data::DataCache, error::Wait, work::Job};

/// What goes unused for this many pictures is dropped. A round makes one for each time that it prepares.
const KEPT_FOR: u32 = 12;
/// What is unfinished holds bricks, so it goes after one round.
const UNFINISHED_KEPT_FOR: u32 = 3;

/// Jobs by their keys, each with the number of pictures since it was used.
pub struct Recent<K, V>(Vec<(K, Job<V>, u32)>);

impl<K: PartialEq, V: Clone> Recent<K, V> {
    fn find(&mut self, key: &K) -> Option<&mut Job<V>> {
        let (_, job, age) = self.0.iter_mut().find(|entry| entry.0 == *key)?;
        *age = 0;
        Some(job)
    }

    pub fn has(&mut self, key: &K) -> bool {
        self.find(key).is_some()
    }

    pub fn start(&mut self, key: K, job: Job<V>) {
        self.0.push((key, job, 0));
    }

    pub fn advance(&mut self, key: &K, cache: &mut DataCache) -> Result<V, Wait> {
        cache.scheduler.advance(self.find(key).ok_or(Wait::Pending)?)
    }

    /// What was made for `key`, or else what `work` gives.
    pub fn make(
        &mut self,
        key: K,
        cache: &mut DataCache,
        work: impl Future<Output = V> + 'static,
    ) -> Result<V, Wait> {
        if let Some(job) = self.find(&key) {
            return cache.scheduler.advance(job);
        }
        let mut job = Job::new(work);
        let result = cache.scheduler.advance(&mut job);
        self.start(key, job);
        result
    }
}

trait Shelf: Any {
    fn age(&mut self);
    #[cfg(not(target_arch = "wasm32"))]
    fn count(&self) -> usize;
}

impl<K: 'static, V: 'static> Shelf for Recent<K, V> {
    fn age(&mut self) {
        self.0.retain_mut(|(_, job, age)| {
            *age += 1;
            *age <= if let Job::Done(_) = job { KEPT_FOR } else { UNFINISHED_KEPT_FOR }
        });
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn count(&self) -> usize {
        self.0.len()
    }
}

/// It has a shelf for each type of key and result, so that a kind can keep its own.
#[derive(Default)]
pub struct MarkCache(Vec<Box<dyn Shelf>>);

impl MarkCache {
    pub fn of<K: 'static, V: 'static>(&mut self) -> &mut Recent<K, V> {
        if !self.0.iter().any(|shelf| (&**shelf as &dyn Any).is::<Recent<K, V>>()) {
            self.0.push(Box::new(Recent::<K, V>(Vec::new())));
        }
        self.0
            .iter_mut()
            .find_map(|shelf| (&mut **shelf as &mut dyn Any).downcast_mut())
            .expect("it was added")
    }

    pub fn age(&mut self) {
        self.0.iter_mut().for_each(|shelf| shelf.age());
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn count(&self) -> usize {
        self.0.iter().map(|shelf| shelf.count()).sum()
    }
}
