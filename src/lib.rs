//! The viewer: one [`Scene`] decides a picture, for which bricks are streamed and raycast.
//!
//! [`Viewer`] knows nothing of the DOM or of HTTP. Its host fetches what it asks for and gives it
//! a texture to draw on: `host::web` does so in the browser, and [`Offscreen`] natively.

mod data;
mod engine;
mod error;
mod gpu;
mod host;
mod layers;
mod scene;
mod work;
mod world;

pub use data::{DataCache, Request, Resource, derived::Relation, flow::Motion, statistics::Histogram};
pub use engine::{
    Answer, Command, Findings, GpuUse, Handle, Pick, Quality, Question, Screen, Settings, Snapshot, State,
    Status, Viewer, Watch,
};
pub use error::Error;
pub use gpu::{Device, Passes, Texture, Tracer};
#[cfg(not(target_arch = "wasm32"))]
pub use host::{
    offscreen::{Image, Offscreen},
    reader::{Paths, Reader},
};
pub use layers::{
    description::{Description, Quantity},
    flat::{Chart, Section},
    legend::{Bar, Legend},
    radar::{arrow::Arrival, cells::Cell},
    readings::Reading,
    sounding::Sounding,
    status::LayerStatus,
    text::Text,
};
pub use scene::{
    Color, Film, Layer, LayerKind, MapProjection, Method, Palette, Scene, ShownAltitude, ShownUnit,
    SliceAxis, Statistic, Storm, Units, transfer::Transfer,
};
#[cfg(not(target_arch = "wasm32"))]
pub use work::set_step_ms;
pub use world::{
    map::{Align, Drape, Label, Look, Overlay, Overlays, Theme},
    space::Rect,
};
