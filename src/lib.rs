//! The viewer: one [`Scene`] decides a picture, for which bricks are streamed and raycast.
//!
//! [`Viewer`] knows nothing of the DOM or of HTTP. Its host fetches what it asks for and gives it
//! a texture to draw on: `web` does so in the browser, and [`Offscreen`] natively.

mod annex;
mod camera;
mod computed;
mod cuts;
mod error;
mod map;
mod marks;
#[cfg(not(target_arch = "wasm32"))]
mod offscreen;
mod picture;
mod relief;
mod render;
mod scene;
mod space;
mod statistics;
mod stream;
mod transfer;
mod viewer;
#[cfg(target_arch = "wasm32")]
mod web;

pub use camera::Gesture;
pub use computed::Relation;
pub use error::Error;
pub use map::{Align, Label, Overlays, Theme, coordinate_name};
pub use marks::flat::{Chart, Section};
#[cfg(not(target_arch = "wasm32"))]
pub use offscreen::{Image, Offscreen};
pub use render::{Device, Passes, Texture, Tracer};
pub use scene::{
    Color, Layer, LayerKind, Method, Palette, Scene, ShownAltitude, ShownUnit, SliceAxis, Statistic, Units,
};
pub use statistics::Histogram;
#[cfg(not(target_arch = "wasm32"))]
pub use stream::set_step_ms;
pub use stream::{Library, Request, Resource};
pub use transfer::Transfer;
pub use viewer::{
    Answer, Handle, LayerStatus, Pick, Quantity, Question, Screen, Settings, State, Status, Viewer,
};
