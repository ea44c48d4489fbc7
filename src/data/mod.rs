//! Decides which parts of which fields a view needs, and gathers them.
//! `docs/internals/streaming.md` has the rules.

mod atlas;
mod bends;
mod cache;
mod cone;
mod culling;
pub mod derived;
mod field;
pub mod flow;
mod lod;
pub mod member_rasters;
mod plan;
pub mod polar;
pub mod raster;
mod region;
mod region_builder;
pub mod relief;
pub mod section_samples;
pub mod statistics;
mod streamer;

use std::rc::Rc;

use glam::DVec2;
use skybrick_field::{Column, Grid, Levels, Wrap};

pub use atlas::{AtlasLayout, AtlasSlot, MAX_SIDE};
#[cfg(target_arch = "wasm32")]
pub use cache::ManifestState;
pub use cache::{DataCache, Request, Resource};
pub use cone::{Cone, nearest_sweep};
pub use culling::{ALL_VALUES, STEP_REACH};
pub use field::Field;
pub use lod::{Demand, LodSelector};
pub use plan::{FINE_DEPTH, MOST_POOL_BYTES, Plan, preview};
pub use polar::Polar;
pub use region::ResidentRegion;
pub use skybrick_bricks::Priority;
pub use streamer::Streamer;

use crate::world::{lattice::Lattice, space::Space};

pub fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

/// The shares of a cube's sides at which the `n`th of any number of points lies, such that they fill it evenly.
pub fn evenly(n: usize) -> [f64; 3] {
    [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9].map(|step| (step * n as f64).fract())
}

/// Asks for all before looking at any, which lets them be fetched together.
pub fn together<T, E>(asked: impl Iterator<Item = Result<T, E>>) -> Result<Vec<T>, E> {
    Vec::from_iter(asked).into_iter().collect()
}

/// The columns that have weight at a place. There are none outside the domain.
pub fn weighted(grid: &Grid, lon_lat: [f64; 2]) -> impl Iterator<Item = (Column, f64)> + use<> {
    grid.stencil(lon_lat).into_iter().flatten().filter(|&(_, weight)| weight > 0.0)
}

/// How the values of a radar's sweeps fold over, where they do.
fn wraps(levels: &Levels) -> impl Iterator<Item = Wrap> {
    levels.sweeps().into_iter().flat_map(|volume| &volume.sweeps).filter_map(|sweep| sweep.wrap)
}

/// What is drawn of one field: its whole domain, and perhaps a finer part around the camera's target.
#[derive(Clone, PartialEq)]
pub struct ResidentRegions {
    pub whole: Rc<ResidentRegion>,
    pub detail: Option<Rc<ResidentRegion>>,
}

impl ResidentRegions {
    pub fn iter(&self) -> impl Iterator<Item = &Rc<ResidentRegion>> {
        [&self.whole].into_iter().chain(&self.detail)
    }

    pub fn finest(&self) -> &Rc<ResidentRegion> {
        self.detail.as_ref().unwrap_or(&self.whole)
    }

    /// The one that is drawn at a point, or nearest to it.
    pub fn finest_at(&self, space: &Space, point: DVec2) -> &Rc<ResidentRegion> {
        let whole = &self.whole.plan.lattice;
        let distance = |lattice: &Lattice| {
            let rect = lattice.rect();
            let point = space.nearest(point, rect.centre().x);
            (point.clamp(rect.low, rect.high) - point).abs()
        };
        // A coarse lattice may reach one of its steps further than the grid does.
        let covers = |detail: &&Rc<ResidentRegion>| {
            distance(&detail.plan.lattice).cmple(distance(whole) + whole.spacing).all()
        };
        self.detail.as_ref().filter(covers).unwrap_or(&self.whole)
    }
}
