//! Makes the next times ready while the viewer rests.

use skybrick_field::Time;

use super::Viewer;
use crate::gpu::picture::Picture;

const TIMES_AHEAD: usize = 2;

impl Viewer {
    /// The times to prefetch; a loop goes on from the first.
    pub(super) fn times_ahead(&self) -> Vec<Time> {
        let Some(((shown, _), manifest)) =
            self.shown.as_ref().zip(self.manifest()).filter(|_| self.settings.prefetch)
        else {
            return Vec::new();
        };
        let (earlier, later) =
            manifest.times.split_at(manifest.times.partition_point(|&time| time <= shown.time));
        later.iter().chain(earlier).copied().filter(|&time| time != shown.time).take(TIMES_AHEAD).collect()
    }

    /// The pictures of the next times, as far as they are whole.
    pub(super) fn resolve_ahead(&mut self) -> Vec<Picture> {
        let Some((space, lod)) = self.resolver.space.clone().zip(self.lod) else { return Vec::new() };
        let times = self.times_ahead();
        self.resolver.cache.priority = crate::data::Priority::Prefetch;
        let resolve = |time| {
            let resolved = self.resolver.resolve(&self.resolved, time, &space, &lod, false).ok()?;
            self.resolver.streamer.shortfall.is_none().then_some(resolved.picture)
        };
        times.into_iter().map_while(resolve).collect()
    }
}
