//! Conversions of sources that are built in memory from formulas.

mod fields;
mod impossible;
mod jobs;
mod means;
mod memory;
mod packs;
mod provenance;
mod radar;
mod replace;
mod safety;
mod selection;
mod support;
mod terrain;
mod window;
