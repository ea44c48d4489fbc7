//! Conversions of sources that are built in memory from formulas.

mod fields;
mod impossible;
mod jobs;
mod memory;
mod provenance;
mod radar;
mod safety;
mod selection;
mod support;
mod terrain;
