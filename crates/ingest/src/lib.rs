//! Readers of weather files: one module a format, all of which describe a file as a [`Source`].

mod error;
mod source;

pub use error::Error;
pub use source::{Level, Quantity, ReadPlanes, Skipped, Source, Stack, VariableInfo};
