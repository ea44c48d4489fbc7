//! Readers of weather files: one module a format, all of which describe a file as a [`Source`].

pub mod assemble;
mod c_grid;
mod cf;
mod cm1;
mod compressed;
mod container;
mod demo;
pub mod derive;
mod error;
pub mod grib;
mod idealised;
mod input;
mod layout;
mod lazy;
pub mod memory;
mod mesh;
mod open;
mod radar;
mod source;
mod unstructured;
mod wrf;

#[cfg(feature = "zarr")]
pub use container::zarr::{Extent, Host, HostedZarr};
pub use demo::demo;
pub use error::Error;
pub use input::{Input, Room};
pub use layout::Layout;
pub use lazy::{LazyPlane, ReadPlanes};
pub use open::{is_zarr, open, open_input};
pub use radar::{Chunk, Polar, Site, Volume};
pub use source::{Level, Quantity, Remark, Source, Stack, Standard, VariableInfo};
