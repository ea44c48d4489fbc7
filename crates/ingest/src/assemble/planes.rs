//! A lazy array: levels that are read or computed when asked for.

use std::{ops::Range, sync::Arc};

use skybrick_field::Plane;

use crate::{
    Error, LazyPlane, ReadPlanes,
    memory::{Footprint, MOST_LEVELS, in_batches, levels_at_once},
};

#[derive(Clone)]
pub struct Planes {
    count: usize,
    read: ReadPlanes,
    recipe: Option<Arc<str>>,
    footprint: Footprint,
}

impl Planes {
    /// Planes of a file, with so many `points` each. They have no recipe.
    pub fn new(count: usize, points: usize, read: ReadPlanes) -> Self {
        Self { count, read, recipe: None, footprint: Footprint { source_points: points, held_planes: 0 } }
    }

    /// Planes whose content `id` identifies.
    pub fn stored(id: &str, count: usize, read: ReadPlanes) -> Self {
        Self { count, read, recipe: Some(id.into()), footprint: Footprint::default() }
    }

    /// Planes that are decided by `how`, the grid and `inputs`, and by nothing else.
    pub fn computed<'a>(
        how: &str,
        inputs: impl IntoIterator<Item = &'a Self>,
        count: usize,
        read: impl Fn(Range<usize>) -> Result<Vec<LazyPlane>, Error> + Send + Sync + 'static,
    ) -> Self {
        let inputs = Vec::from_iter(inputs);
        let footprint = inputs.iter().map(|input| input.footprint).fold(Footprint::default(), Footprint::max);
        let inputs: Option<Vec<&str>> = inputs.into_iter().map(Self::recipe).collect();
        let recipe = inputs.map(|inputs| format!("{how}({})", inputs.join(",")).into());
        Self { count, read: Arc::new(read), recipe, footprint }
    }

    /// Declares that a read keeps so many more `planes` in memory than that of its inputs.
    pub(crate) fn holding(mut self, planes: usize) -> Self {
        self.footprint.held_planes += planes;
        self
    }

    pub(crate) fn footprint(&self) -> Footprint {
        self.footprint
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// On one grid, equal recipes give equal values, so a dataset computes each only once.
    pub fn recipe(&self) -> Option<&str> {
        self.recipe.as_deref()
    }

    /// Its levels, in the ranges in which a dataset's bricks hold them.
    pub(crate) fn slabs(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).step_by(MOST_LEVELS).map(|first| first..self.count.min(first + MOST_LEVELS))
    }

    pub fn lazily(&self, levels: Range<usize>) -> Result<Vec<LazyPlane>, Error> {
        (self.read)(levels)
    }

    /// All are in memory at once, so this is for a few levels or a small grid.
    pub fn read(&self, levels: Range<usize>) -> Result<Vec<Plane>, Error> {
        LazyPlane::get_all(self.lazily(levels)?)
    }

    pub fn read_one(&self, level: usize) -> Result<Plane, Error> {
        Ok(self.read(level..level + 1)?.swap_remove(0))
    }

    /// Changes each plane as `how` says.
    pub fn map(&self, how: &str, change: impl Fn(Plane) -> Plane + Send + Sync + 'static) -> Self {
        Self::combined(how, [self.clone()], move |[plane]| change(plane))
    }

    /// `formula` of each level of `inputs`, as `how` says.
    pub fn combined<const N: usize>(
        how: &str,
        inputs: [Self; N],
        formula: impl Fn([Plane; N]) -> Plane + Send + Sync + 'static,
    ) -> Self {
        let formula = Arc::new(formula);
        Self::computed(how, &inputs.clone(), inputs[0].count, move |levels| {
            let (mut lists, formula) = (std::array::from_fn(|_| Vec::new()), formula.clone());
            for (list, input) in lists.iter_mut().zip(&inputs) {
                *list = input.lazily(levels.clone())?;
            }
            Ok(LazyPlane::zip(lists, move |planes| formula(planes)))
        })
    }

    /// Each value times `scale`, plus `offset`.
    pub fn scaled(&self, [scale, offset]: [f64; 2]) -> Self {
        if [scale, offset] == [1.0, 0.0] {
            return self.clone();
        }
        self.map(&format!("scale {scale} {offset}"), move |mut plane| {
            plane.values.iter_mut().for_each(|value| *value = (f64::from(*value) * scale + offset) as f32);
            Plane { step: plane.step.map(|step| step * scale), ..plane }
        })
    }

    /// The given levels, in that order.
    pub fn select(&self, levels: &[usize]) -> Self {
        Self::join(vec![self.clone()], levels.iter().map(|&level| (0, level)).collect())
    }

    /// One level for each pick, which is a source and a level of it.
    pub fn join(sources: Vec<Self>, picks: Vec<(usize, usize)>) -> Self {
        if let Some(&(only, _)) = picks.first()
            && picks.iter().copied().eq((0..sources[only].count).map(|level| (only, level)))
        {
            return sources[only].clone();
        }
        let (how, count, inputs) = (format!("join {picks:?}"), picks.len(), sources.clone());
        let points = sources.iter().map(|source| source.footprint.source_points).max().unwrap_or(0);
        Self::computed(&how, &inputs, count, move |levels| {
            // One read for each source's run of levels, since a chunk of a file may hold them all.
            let mut order: Vec<usize> = levels.collect();
            order.sort_by_key(|&at| picks[at]);
            let runs: Vec<_> = order.chunk_by(|&a, &b| picks[b] == (picks[a].0, picks[a].1 + 1)).collect();
            let read = |run: &[usize]| {
                let (source, first) = picks[run[0]];
                sources[source].lazily(first..first + run.len())
            };
            let runs = in_batches(runs, levels_at_once(points), read)?;
            let mut planes: Vec<_> = order.iter().zip(runs.into_iter().flatten()).collect();
            planes.sort_by_key(|(at, _)| **at);
            Ok(planes.into_iter().map(|(_, plane)| plane).collect())
        })
    }
}
