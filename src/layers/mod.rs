//! The kinds of layer, and what they share.

pub mod barbs;
pub mod blank;
pub mod body;
pub mod contours;
pub mod defaults;
pub mod flat;
pub mod guides;
pub mod isosurface;
pub mod marks;
