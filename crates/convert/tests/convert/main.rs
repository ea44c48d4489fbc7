//! Conversions of sources that are built in memory from formulas.

mod fields;
mod jobs;
mod safety;
mod selection;
mod support;
