//! Turns the stacks of any number of files into fields. Nothing is read until values are asked for.
//!
//! 1. [`Contents::add`] makes each stack a [`Part`], [`Contents::complete`] relates the files to each
//!    other, and [`Selection`] drops what is not wanted. A radar's scans become parts only then, when
//!    all files and the site are known.
//! 2. [`gather`] joins the parts of one variable, time and member, from the lowest level up.
//! 3. [`place`] joins those of one time and member to their surface pressure, 3-D pressure or
//!    height, and [`derived`] adds what can be computed from them.
//!
//! A part may as well come from a dataset as from a file. That is how pieces which arrive in
//! separate jobs end up as they would have together.

mod crop;
mod field;
mod gather;
mod ground;
mod part;
mod place;
mod planes;
mod plausible;
mod provenance;
mod scans;
mod select;
mod stagger;
mod terrain;
mod thin;

pub use crop::BoundingBox;
pub use field::Field;
pub use gather::{gather, same_values};
pub use part::{Contents, Label, Part, same_columns, without_panic};
pub use place::{derived, place};
pub use planes::Planes;
pub use provenance::{Claim, Provenance, same_spacing};
pub use scans::scan_times;
pub use select::{Selection, Span, Wanted};
pub(crate) use stagger::is_staggered;
pub(crate) use terrain::over_ground;
