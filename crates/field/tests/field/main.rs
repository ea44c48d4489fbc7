//! Grids, levels, times and the exact sample.

mod formulas;
mod grids;
mod products;
mod projections;
mod properties;
mod radar;
mod sampler;
mod sounding;
mod standard_atmosphere;
mod time;
