//! Datasets that change under an open viewer: they gain times, are replaced, or give way to another run.

use std::collections::BTreeSet;

use skybrick_bricks::Manifest;

use super::{Viewer, states::Plane};
use crate::{
    data::Request,
    error::Wait,
    layers::resolve::MAIN_DATASET,
    world::space::{Height, Space},
};

impl Viewer {
    /// The requests for the manifests of the scene's datasets.
    pub fn renewals(&mut self) -> Vec<Request> {
        let cache = &mut self.resolver.cache;
        let mut datasets = BTreeSet::from([MAIN_DATASET]);
        datasets.extend(self.resolved.datasets.values().map(|url| cache.open(url)));
        datasets.into_iter().map(|dataset| cache.manifest_request(dataset)).collect()
    }

    /// Takes a manifest that was fetched again, and tells whether it has changed.
    pub fn renew(&mut self, url: &str, manifest: Manifest) -> bool {
        let has_changed = self.resolver.cache.renew(url, manifest);
        if has_changed {
            self.expect_changes();
        }
        has_changed
    }

    pub(super) fn expect_changes(&mut self) {
        self.ahead.clear();
        self.shortfall = Some(Wait::Pending);
        self.plane = Plane::InDoubt;
    }

    /// After a new scene, which may be on another plane.
    pub(super) fn follow_scene(&mut self) {
        self.shortfall = Some(Wait::Pending);
        let wanted = self.resolved.projection.map(|projection| (projection, self.resolved.centre));
        if self.resolver.space.as_ref().is_some_and(|space| Some(space.choice) != wanted) {
            self.plane = Plane::InDoubt;
        }
    }

    /// Fills in what the scene leaves out, as far as the data have arrived.
    pub(super) fn complete(&mut self) -> Result<(std::rc::Rc<Space>, Height), Wait> {
        if self.plane == Plane::InDoubt {
            self.renew_space();
        }
        let size = self.screen_size();
        self.resolver.complete(&mut self.resolved, size, self.screen.covered_right)
    }

    /// Finds the plane anew. If that has changed, nothing that was placed on the old one may be drawn.
    fn renew_space(&mut self) {
        let (old, size) = (self.resolver.space.take(), self.screen_size());
        _ = self.resolver.complete(&mut self.resolved.clone(), size, 0.0);
        let Some(new) = self.resolver.space.clone() else {
            self.resolver.space = old;
            return;
        };
        self.plane = Plane::Known;
        let Some(old) = old else { return };
        if old == new {
            self.resolver.space = Some(old);
            return;
        }
        let cache = std::mem::take(&mut self.resolver.cache);
        self.resolver = Default::default();
        self.resolver.cache = cache;
        self.ahead.clear();
        (self.shown, self.lod, self.map, self.mapping) = Default::default();
        self.set_device(self.device().clone());
        // A camera that looks at the old domain would show nothing of one that lies elsewhere.
        let middle = new.plane(old.lon_lat(old.extent.centre()));
        if old.choice == new.choice && !new.extent.contains(middle) {
            (self.scene.camera, self.resolved.camera) = Default::default();
        }
    }
}
