//! What the kinds of layer share for a radar: its single sweeps, the products that depend on the scene, and storms.

pub mod arrow;
pub mod cells;
mod matching;
mod model;
pub mod products;
pub mod sweep;
mod track;
