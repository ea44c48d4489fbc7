//! What forecasters derive from a radar's moments.

mod borders;
pub mod clutter;
mod column;
mod dealias;
pub mod hail;
mod patches;
mod ppi;
mod repeat;
mod rings;
mod shear;
mod verticals;

pub use column::{COLUMN_PRODUCTS, ECHO_TOP_DBZ, Echo, composite, echo_top, vil};
pub use dealias::{folds, unfold};
pub use ppi::Ppi;
pub use repeat::{repeat_name, repeat_of, without_repeat};
pub use shear::azimuthal_shear;
pub use verticals::{Verticals, map_grid};
