//! Decides which parts of which fields a view needs, and gathers them. `docs/streaming.md` has the rules.

mod bends;
pub mod computed;
mod draft;
mod field;
mod library;
pub mod member_rasters;
mod packing;
mod plan;
pub mod polar;
pub mod raster;
pub mod relief;
mod sieve;
mod sight;
pub mod statistics;
mod streamer;
pub mod survey;
mod window;

use std::rc::Rc;

use glam::DVec2;

pub use field::Field;
pub use library::{Library, Request, Resource};
pub use packing::{Berth, Packing};
pub use plan::{FINE_DEPTH, MOST_POOL_BYTES, Plan, first_look};
pub use polar::Polar;
pub use sieve::{ALL_VALUES, STEP_REACH};
pub use sight::{Demand, Sight};
pub use streamer::Streamer;
pub use window::Window;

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
pub struct Windows {
    pub whole: Rc<Window>,
    pub detail: Option<Rc<Window>>,
}

impl Windows {
    pub fn iter(&self) -> impl Iterator<Item = &Rc<Window>> {
        [&self.whole].into_iter().chain(&self.detail)
    }

    pub fn finest(&self) -> &Rc<Window> {
        self.detail.as_ref().unwrap_or(&self.whole)
    }

    /// The one that is drawn at a point, or nearest to it.
    pub fn finest_at(&self, space: &Space, point: DVec2) -> &Rc<Window> {
        let whole = &self.whole.plan.lattice;
        let distance = |lattice: &Lattice| {
            let rect = lattice.rect();
            let point = point.with_x(space.nearest_x(point.x, rect.centre().x));
            (point.clamp(rect.low, rect.high) - point).abs()
        };
        // A coarse lattice may reach one of its steps further than the grid does.
        let covers = |detail: &&Rc<Window>| {
            distance(&detail.plan.lattice).cmple(distance(whole) + whole.spacing).all()
        };
        self.detail.as_ref().filter(covers).unwrap_or(&self.whole)
    }
}
