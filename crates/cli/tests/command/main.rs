//! The command as people run it, on small NetCDF files that the tests write.

mod convert;
mod probe;
mod serve;
mod support;
