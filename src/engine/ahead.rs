//! Makes the next times, and the pipelines that come next, ready while the viewer rests.

use glam::Vec3Swizzles;
use skybrick_field::Time;

use super::Viewer;
use crate::gpu::{Staged, picture::Picture};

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
            self.resolver.streamer.shortfall = None;
            _ = self.resolved.storm.map(|storm| self.resolver.track(&self.resolved, storm, time));
            let resolved = self.resolver.resolve(&self.resolved, time, &space, &lod, false).ok()?;
            self.resolver.streamer.shortfall.is_none().then_some(resolved.picture)
        };
        let mut pictures = times.into_iter().map(resolve);
        let whole = pictures.by_ref().map_while(|picture| picture).collect();
        // One time after the other leaves the line idle in between, which a loop cannot afford.
        pictures.take(lod.coarser.min(1)).for_each(drop);
        whole
    }

    pub(super) fn compile_ahead(&mut self) {
        let camera = self.shown_camera().filter(|_| self.settings.prefetch);
        if let Some(((camera, (shown, _)), space)) = camera.zip(self.shown.as_ref()).zip(self.space()) {
            let staged = Staged {
                picture: &shown.picture.in_panel(0),
                space: &space,
                shown: space.shown_around(camera.target.xy()),
            };
            self.renderer.compile_ahead(staged, &camera);
        }
    }
}
