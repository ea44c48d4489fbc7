//! What the controls show beyond the picture. It is kept up to date for as long as they ask for it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use skybrick_field::{Place, Time, VerticalAxis};

use super::Viewer;
use crate::{
    data::statistics::Histogram,
    error::Wait,
    layers::resolve::{MAIN_DATASET, height_of},
    scene::{Layer, ResolvedScene, Scene},
};

#[derive(Default, Deserialize)]
pub struct Watch {
    /// Layers by any keys. They need not be the scene's.
    pub histograms: BTreeMap<String, Layer>,
    /// URLs, whose manifests are fetched even if no layer shows them.
    pub datasets: Vec<String>,
    /// A place whose pixel is wanted.
    pub pin: Option<Place>,
}

/// Of the latest scene, which the picture may lag behind.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// A key is missing while its data are on their way.
    pub histograms: BTreeMap<String, Option<Histogram>>,
    /// The newest run at each time: the last time of each stretch, and its run.
    pub runs: Vec<(Time, Option<Time>)>,
    /// The time that a scene without one gets.
    pub opening_time: Option<Time>,
    pub newest_scan: Option<Time>,
    /// The least pressure that the main variable reaches, in hPa.
    pub top_hpa: Option<f64>,
}

impl Viewer {
    pub(super) fn find(&mut self) -> Findings {
        for url in &self.watch.datasets {
            self.resolver.cache.open(url);
        }
        let layers = self.watch.histograms.clone();
        let histogram = |(key, layer)| match self.histogram(&layer) {
            Err(Wait::Pending) => None,
            found => Some((key, found.ok())),
        };
        let histograms = layers.into_iter().filter_map(histogram).collect();
        let Scene { vertical, camera, .. } = *self.resolved;
        let mut bare =
            ResolvedScene(Scene { vertical, camera, layers: Some(Vec::new()), ..Scene::default() });
        _ = self.resolver.complete(&mut bare, self.screen_size(), 0.0);
        let runs = self.runs().unwrap_or_default();
        Findings {
            histograms,
            runs,
            opening_time: bare.time,
            newest_scan: self.newest_scan(),
            top_hpa: self.top_hpa(),
        }
    }

    fn top_hpa(&mut self) -> Option<f64> {
        let (dataset, lead) = self.resolver.variable_of(&self.resolved, &Layer::default()).ok()?;
        let [(_, index), _] = self.resolver.cache.end_fields(dataset, &lead).ok()?;
        let top =
            index.level_extent(index.levels.count() - 1).filter(|_| lead.axis == VerticalAxis::Pressure)?;
        Some(top[0].max(top[1]) / 100.0)
    }

    /// Of a layer's values in the vertical range.
    pub fn histogram(&mut self, layer: &Layer) -> Result<Histogram, Wait> {
        let height = height_of(&self.resolved).ok_or(Wait::Pending)?;
        let field = self.resolver.field_of(&self.resolved, layer, self.resolver.time_of(&self.resolved)?)?;
        Ok(self.resolver.statistics(&field, height)?.histogram())
    }

    /// The time that a radar's dataset opens on, once that is known.
    pub fn newest_scan(&mut self) -> Option<Time> {
        self.resolver.newest_scan().ok()?
    }

    /// Of its own dataset's first layer, or else of the lead variable. The variable's index tells, so they
    /// are known before any values have come.
    fn runs(&mut self) -> Option<Vec<(Time, Option<Time>)>> {
        let (scene, resolver, lead) = (&self.resolved, &mut self.resolver, Layer::default());
        let layers = scene.layers().iter().filter(|layer| !layer.hidden && layer.dataset.is_none());
        let index = layers.chain([&lead]).find_map(|layer| {
            let (_, variable) = resolver.variable_of(scene, layer).ok()?;
            resolver.cache.store(MAIN_DATASET).fields_of(&variable).ok()
        })?;
        let times = index.fields.chunk_by(|a, b| a.time == b.time).rev();
        let mut runs =
            Vec::from_iter(times.map(|all| (all[0].time, all.iter().filter_map(|it| it.run).max())));
        runs.dedup_by_key(|(_, run)| *run);
        runs.reverse();
        Some(runs)
    }
}
