//! Grids, levels, times and the exact sample.

mod grids;
mod projections;
mod properties;
mod radar;
mod sampler;
mod standard_atmosphere;
mod time;
