//! Tests that draw, on a native device with default limits and no optional feature.

mod budget;
mod caps;
mod compositing;
mod culling;
mod defaults;
mod derived;
mod extremes;
mod faults;
mod fields;
mod legends;
mod light;
mod looks;
mod marks;
mod motion;
mod opening;
mod outlines;
mod pictures;
mod radar;
mod sampler;
mod skipping;
mod slices;
mod streaming;
mod support;
mod terrain;
