//! What forecasters derive from a radar's moments.

mod column;
pub mod hail;
mod repeat;
mod verticals;

pub use column::{ECHO_TOP_DBZ, Echo, composite, echo_top, vil};
pub use repeat::{repeat_name, repeat_of};
pub use verticals::{Verticals, map_grid};
