//! Datasets that change under an open viewer: they gain times, are replaced, or give way to another run.

use skybrick_bricks::MANIFEST_PATH;
use skybrick_field::Time;

use super::{Viewer, states::Plane};
use crate::{
    error::Wait,
    layers::resolve::MAIN_DATASET,
    scene::Layer,
    world::space::{Height, Space},
};

impl Viewer {
    /// Of the datasets that the scene shows; the viewer's own comes first.
    pub fn manifest_urls(&mut self) -> Vec<String> {
        let cache = &mut self.resolver.cache;
        let mut datasets = vec![MAIN_DATASET];
        datasets.extend(
            self.resolved
                .layers()
                .iter()
                .flat_map(Layer::datasets)
                .map(|id| cache.open(&self.resolved.datasets[id])),
        );
        datasets.into_iter().map(|dataset| format!("{}{MANIFEST_PATH}", cache.url(dataset))).collect()
    }

    /// Takes a manifest that was fetched again, and tells whether it has changed.
    pub fn renew(&mut self, url: &str, bytes: &[u8]) -> bool {
        let has_changed = self.resolver.cache.renew(url, bytes);
        if has_changed {
            self.expect_changes();
        }
        has_changed
    }

    /// The newest run that the scene's time has of its own dataset's first layer, or else of the lead
    /// variable. The variable's index tells, so it is known before that time's data have come.
    pub fn run(&mut self) -> Option<Time> {
        let (scene, resolver, lead) = (&self.resolved, &mut self.resolver, Layer::default());
        let time = resolver.time_of(scene).ok()?;
        let layers = scene.layers().iter().filter(|layer| !layer.hidden && layer.dataset.is_none());
        layers.chain([&lead]).find_map(|layer| {
            let (_, variable) = resolver.variable_of(scene, layer).ok()?;
            let index = resolver.cache.store(MAIN_DATASET).fields_of(&variable).ok()?;
            index.at(time).iter().map(|entry| entry.run).max()?
        })
    }

    /// The time that a radar's dataset opens on, once that is known.
    pub fn newest_scan(&mut self) -> Option<Time> {
        self.resolver.newest_scan().ok()?
    }

    pub(super) fn expect_changes(&mut self) {
        self.ahead.clear();
        self.shortfall = Some(Wait::Pending);
        self.plane = Plane::InDoubt;
    }

    /// Fills in what the scene leaves out, as far as the data have arrived.
    pub(super) fn complete(&mut self) -> Result<(std::rc::Rc<Space>, Height), Wait> {
        if self.plane == Plane::InDoubt {
            self.renew_space();
        }
        let size = self.css_size();
        self.resolver.complete(&mut self.resolved, size, self.screen.covered_right)
    }

    /// Finds the plane anew. If that has changed, nothing that was placed on the old one may be drawn.
    fn renew_space(&mut self) {
        let (old, size) = (self.resolver.space.take(), self.css_size());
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
        (self.shown, self.lod, self.map, self.atlas) = (None, None, None, None);
        self.set_device(self.device().clone());
        // A camera that looks at the old domain would show nothing of one that lies elsewhere.
        let middle = new.plane(old.lon_lat(old.extent.centre()));
        if middle.clamp(new.extent.low, new.extent.high) != middle {
            (self.scene.camera, self.resolved.camera) = Default::default();
        }
    }
}
