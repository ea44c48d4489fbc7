//! Answers questions about a dataset as the page does, without a GPU.

use skybrick_field::{Missing, Place, Time, VerticalAxis};

use crate::{
    Error,
    data::{
        DataCache,
        flow::{Motion, Tracing},
    },
    error::Wait,
    layers::{radar::cells::Cell, resolve::Resolver, sounding::Sounding},
    scene::{Layer, Scene},
};

const CACHE_BYTES: usize = 64 << 20;

pub struct Reader {
    resolver: Resolver,
    /// Serves all of the cache's requests.
    serve: fn(&mut DataCache),
    /// Its time and member are those that are asked about.
    pub scene: Scene,
}

pub struct Paths {
    pub motion: Motion,
    pub times: Vec<Time>,
    /// For each parcel and each time until it has left: its longitude, its latitude, its Pa or m, and the value
    /// of the layer's `color_by`.
    pub points: Vec<Vec<[f32; 4]>>,
}

impl Reader {
    pub fn new(src: &str, serve: fn(&mut DataCache)) -> Self {
        let mut resolver = Resolver::default();
        resolver.cache.open(src);
        Self { resolver, serve, scene: Scene::default() }
    }

    fn ask<T>(
        &mut self,
        mut question: impl FnMut(&mut Resolver, &Scene) -> Result<T, Wait>,
    ) -> Result<T, Error> {
        loop {
            let answer = question(&mut self.resolver, &self.scene);
            (self.serve)(&mut self.resolver.cache);
            match answer {
                Ok(answer) => return Ok(answer),
                Err(Wait::Failed(error)) => return Err(error),
                Err(Wait::Pending) => self.resolver.cache.end_round(CACHE_BYTES),
            }
        }
    }

    /// Whether a variable or a formula is a 2-D field.
    pub fn is_flat(&mut self, variable: &str) -> Result<bool, Error> {
        let layer = Layer::default().with_variable(variable);
        self.ask(|resolver, scene| Ok(resolver.variable_of(scene, &layer)?.1.surface))
    }

    pub fn value(&mut self, variable: &str, place: Place) -> Result<Result<f64, Missing>, Error> {
        let layer = Layer::default().with_variable(variable);
        self.ask(|resolver, scene| resolver.value(scene, &layer, place))
    }

    pub fn sounding(&mut self, lon_lat: [f64; 2]) -> Result<Sounding, Error> {
        self.ask(|resolver, scene| resolver.sounding(scene, &Layer::default(), lon_lat))
    }

    pub fn cells(&mut self) -> Result<Vec<Cell>, Error> {
        self.ask(|resolver, scene| resolver.cells(scene, &Layer::default()))
    }

    /// As a layer of trajectories with these seeds, whose levels are in Pa or m on `axis`. No path may have more than `most_points`.
    pub fn trace(
        &mut self,
        layer: &Layer,
        axis: VerticalAxis,
        seeds: &[[f64; 3]],
        most_points: usize,
    ) -> Result<Paths, Error> {
        let journey = self.ask(|resolver, scene| resolver.journey(scene, layer, axis))?;
        let mut tracing = self.ask(|_, _| Tracing::new(&journey, seeds, 0, most_points * seeds.len()))?;
        self.ask(|resolver, _| tracing.advance(&mut resolver.cache))?;
        Ok(Paths {
            motion: journey.motion,
            times: tracing.instants.iter().map(|&seconds| journey.start.after(seconds)).collect(),
            points: tracing.paths.into_iter().map(|path| path.points).collect(),
        })
    }
}
