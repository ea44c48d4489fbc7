//! Readers of weather files: one module a format, all of which describe a file as a [`Source`].

mod error;
pub mod grib;
mod input;
mod layout;
mod open;
mod source;

pub use error::Error;
pub use input::Input;
pub use layout::Layout;
pub use open::{open, open_input};
pub use source::{Level, Quantity, ReadPlanes, Skipped, Source, Stack, VariableInfo};
