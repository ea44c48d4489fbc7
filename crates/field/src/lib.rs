//! The one primitive of Skybrick: the value of a field at a place.
//!
//! A field is values on a horizontal [`Grid`] and a set of [`Levels`]. [`sample`] defines its value
//! everywhere else, in `f64`; the shaders are tested against it. This crate does no I/O.

mod axis;
pub mod beam;
mod blend;
mod difference;
mod dynamics;
mod earth;
mod equal_area;
pub mod flow;
pub mod formula;
mod grid;
mod levels;
mod metric;
mod plane;
mod projection;
pub mod radar;
mod range;
mod sampler;
pub mod sounding;
pub mod standard_atmosphere;
mod sweeps;
pub mod thermodynamics;
mod time;
mod transverse_mercator;

pub use axis::Axis;
pub use blend::{Blend, Wrap};
pub use difference::three_around;
pub use dynamics::Layer;
pub use earth::Earth;
pub use grid::{Column, Grid, Stencil};
pub use levels::{Altitude, Levels, NEAR_GROUND_M, VerticalAxis, is_level_type};
pub use metric::{Bearings, Metric, axes_turn};
pub use plane::Plane;
pub use projection::{Projection, wrap_degrees};
pub use range::union;
pub use sampler::{Columns, Missing, Place, level_position, sample, sample_column};
pub use sweeps::{BeamCoordinates, Pair, Sweep, Sweeps};
pub use time::Time;
