//! Bricks that stay in memory while a step is linked, so that they need not be read back.
//!
//! A brick's codec loses nothing, so what is kept is just what its file would give.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use skybrick_bricks::{BRICK_SHAPE, Brick, ObjectId, Stored};
use skybrick_ingest::memory::Lease;

/// For all steps that a process works on at once.
static ROOM_BYTES: AtomicUsize = AtomicUsize::new(160 << 20);
/// A larger slab would take the memory that computing from it needs.
const LARGEST_SLAB_BYTES: usize = 128 << 20;

/// It keeps the first that come and evicts none: fields are read from the bottom up, again and
/// again, so a brick that made room for a later one would be the next to be needed.
#[derive(Default)]
pub(crate) struct Kept(Mutex<HashMap<ObjectId, (Arc<Brick>, Lease)>>);

impl Kept {
    /// Whether the bricks of an array of this size may wait in memory.
    pub(crate) fn suits(points: usize, levels: usize) -> bool {
        points * size_of::<u16>() <= LARGEST_SLAB_BYTES / levels.clamp(1, BRICK_SHAPE[2])
    }

    fn bricks(&self) -> MutexGuard<'_, HashMap<ObjectId, (Arc<Brick>, Lease)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get(&self, id: ObjectId) -> Option<Arc<Brick>> {
        self.bricks().get(&id).map(|(brick, _)| brick.clone())
    }

    /// Tells whether it is kept.
    pub(crate) fn offer(&self, id: ObjectId, brick: Arc<Brick>) -> bool {
        let mut bricks = self.bricks();
        let take = |room: usize| room.checked_sub(brick.memory());
        if !bricks.contains_key(&id)
            && let Some(lease) = Lease::if_free(brick.memory())
            && ROOM_BYTES.fetch_update(Relaxed, Relaxed, take).is_ok()
        {
            bricks.insert(id, (brick, lease));
        }
        bricks.contains_key(&id)
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        ROOM_BYTES.fetch_add(self.bricks().values().map(|(brick, _)| brick.memory()).sum(), Relaxed);
    }
}
