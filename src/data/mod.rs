//! Decides which parts of which fields a view needs, and gathers them.
//! `docs/internals/streaming.md` has the rules.

mod atlas;
mod bends;
mod cache;
mod culling;
pub mod derived;
mod field;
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

pub use atlas::{AtlasLayout, AtlasSlot, MAX_SIDE};
#[cfg(target_arch = "wasm32")]
pub use cache::ManifestState;
pub use cache::{DataCache, Request, Resource};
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
            let point = point.with_x(space.nearest_x(point.x, rect.centre().x));
            (point.clamp(rect.low, rect.high) - point).abs()
        };
        // A coarse lattice may reach one of its steps further than the grid does.
        let covers = |detail: &&Rc<ResidentRegion>| {
            distance(&detail.plan.lattice).cmple(distance(whole) + whole.spacing).all()
        };
        self.detail.as_ref().filter(covers).unwrap_or(&self.whole)
    }
}
