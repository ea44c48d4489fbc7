//! The kinds of layer, one folder each, and what they share.
//!
//! A [`Resolver`](resolve::Resolver) takes each layer through its [`Kind`]: it is completed with its
//! defaults, names the fields that it needs, is drawn from them, and has a legend. A kind draws in two ways. The GPU
//! samples a [`ResolvedLayer`] for each pixel; [`Marks`] are lines and labels, made on the CPU.

mod barbs;
mod blank;
mod body;
mod cache;
pub mod column;
mod contours;
mod defaults;
pub mod description;
mod draw;
mod fields;
mod first_view;
pub mod flat;
mod flight;
pub mod formulas;
pub mod guides;
mod isosurface;
pub mod legend;
pub mod marks;
mod notes;
pub mod particles;
pub mod radar;
pub mod readings;
pub mod resolve;
mod scale;
mod slice;
pub mod sounding;
pub mod status;
mod streamlines;
mod surveys;
pub mod text;
mod times;
mod trajectories;
mod volume;

#[cfg(target_arch = "wasm32")]
pub use barbs::glyph::glyph as barb_glyph;

pub use self::fields::if_present;
use self::{
    defaults::Defaults, description::Description, draw::Draw, legend::Legend, marks::Marks,
    resolve::Resolver, status::LayerStatus,
};
use crate::{
    error::Wait,
    gpu::picture::ResolvedLayer,
    scene::{Layer, LayerKind, Scene, transfer::Transfer},
};

/// Registers the kinds.
pub fn kind_of(layer: &Layer) -> &'static dyn Kind {
    match layer.kind {
        LayerKind::Isosurface => &isosurface::Isosurface,
        LayerKind::Volume => &volume::Volume,
        LayerKind::Slice => &slice::Slice,
        LayerKind::Contours => &contours::Contours,
        LayerKind::Barbs => &barbs::Barbs,
        LayerKind::Streamlines => &streamlines::Streamlines,
        LayerKind::Trajectories => &trajectories::Trajectories,
    }
}

/// Which of the members that several kinds share a kind heeds.
#[derive(Clone, Copy)]
pub struct Options {
    /// It lies on the surface that `axis` and `at` give, and can show a 2-D field.
    pub surface: bool,
    /// `where`, and more of `clip` than its `level`.
    pub cuts: bool,
    pub filter: bool,
}

/// A field that is streamed to the GPU.
pub struct Need {
    /// Stands for the field.
    pub layer: Layer,
    /// The values that can show, or be read.
    pub values: Vec<[f64; 2]>,
    /// Rays search it for a surface, which takes more memory.
    pub is_searched: bool,
}

pub trait Kind {
    fn options(&self) -> Options;

    /// Fills in what the layer leaves out, apart from its surface.
    fn complete(&self, _layer: &mut Layer, _defaults: &mut Defaults) -> Result<(), Wait> {
        Ok(())
    }

    /// Those that [`Self::draw`] reads, apart from the field of `where`.
    fn needs(&self, _layer: &Layer) -> Vec<Need> {
        Vec::new()
    }

    /// The layers that stand for the components of its values, and a factor on their length.
    fn components(&self, _: &mut Resolver, _: &Scene, layer: &Layer) -> Result<(Vec<Layer>, f64), Wait> {
        Ok((vec![layer.clone()], 1.0))
    }

    /// If some of its values are clear.
    fn opacities(&self, _layer: &Layer) -> Option<Transfer> {
        None
    }

    /// What the GPU samples of it.
    fn draw(&self, _draw: &mut Draw) -> Result<Option<ResolvedLayer>, Wait> {
        Ok(None)
    }

    /// Adds its lines and labels, after all layers have been through [`Self::draw`].
    fn mark(&self, _draw: &mut Draw, _marks: &mut Marks) -> Result<(), Wait> {
        Ok(())
    }

    /// Changes what is said of any layer.
    fn describe(&self, _layer: &Layer, _about: &mut Description) {}

    /// Adds its own bars and notes.
    fn legend(&self, status: &LayerStatus, scene: &Scene, legend: &mut Legend);
}
