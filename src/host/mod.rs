//! What drives the engine: a page, or a native program.

#[cfg(not(target_arch = "wasm32"))]
pub mod offscreen;
#[cfg(not(target_arch = "wasm32"))]
pub mod reader;
#[cfg(target_arch = "wasm32")]
mod web;
