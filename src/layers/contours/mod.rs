//! Contours.

pub mod lines;
