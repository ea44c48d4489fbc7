//! Wind barbs.

pub mod glyph;
pub mod winds;
