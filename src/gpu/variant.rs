//! What a shader is compiled for. Its flags leave out the code that a picture does not need, since
//! GPUs pay for code that no ray takes.

use std::rc::Rc;

use skybrick_field::Blend;

use super::{
    picture::{LayerStyle, Picture, ResolvedLayer},
    step_size::StepSize,
};
use crate::{data::ResidentRegion, scene::LayerKind};

pub type Flags = Vec<(&'static str, bool)>;

fn flags<const N: usize>(names: [&'static str; N], values: [bool; N]) -> Flags {
    names.into_iter().zip(values).collect()
}

/// Which of `N` properties any item has.
fn any_of<const N: usize>(items: impl Iterator<Item = [bool; N]>) -> [bool; N] {
    items.fold([false; N], |all, own| std::array::from_fn(|n| all[n] || own[n]))
}

/// What the regions of a picture need of the exact sampler.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sampling(pub [bool; 9]);

impl Sampling {
    /// The first five matter to the quick sampler of polar regions too.
    const NAMES: [&str; 9] =
        ["POLAR", "ECHOES", "LINEAR", "MAPPED", "HEIGHTS", "WRAPPING", "HYBRID", "AUXILIARY", "GROUND"];

    pub fn of<'a>(regions: impl IntoIterator<Item = &'a Rc<ResidentRegion>>) -> Self {
        Self(any_of(regions.into_iter().map(|region| {
            let (index, is_polar) = (&region.field.index, region.polar.is_some());
            [
                is_polar,
                !is_polar && index.blend == Blend::Echo,
                !is_polar && index.blend != Blend::Echo,
                !region.plan.lattice.aligned,
                is_polar && region.plan.on_pressure(),
                index.blend == Blend::Circular,
                index.levels.coordinate_levels() == 1,
                index.levels.coordinate_levels() > 1,
                index.ground.is_some(),
            ]
        })))
    }

    pub fn has_polar(self) -> bool {
        self.0[0]
    }

    /// Without what only the exact sampler needs, so that one pipeline serves most pictures.
    pub fn quick(self) -> Self {
        Self(std::array::from_fn(|n| self.has_polar() && n < 5 && self.0[n]))
    }

    pub fn flags(self) -> Flags {
        flags(Self::NAMES, self.0)
    }
}

/// What some layers have beyond a plain look.
#[derive(Clone, Copy, PartialEq)]
pub struct Extras(pub [bool; 4]);

impl Extras {
    pub fn of<'a>(layers: impl Iterator<Item = &'a ResolvedLayer>) -> Self {
        Self(any_of(layers.map(|layer| {
            [
                layer.clip.plane.or(layer.clip.quadrant).is_some(),
                layer.mask.is_some(),
                matches!(layer.style, LayerStyle::Isosurface { paint: Some(_), .. }),
                matches!(layer.style, LayerStyle::Volume { lit: true, .. }),
            ]
        })))
    }

    fn has_cuts(self) -> bool {
        self.0[0]
    }

    pub fn flags(self) -> Flags {
        flags(["CUTS", "MASKS", "PAINTS", "LIT"], self.0)
    }
}

/// The layers that a raycaster is compiled for: fixed counts let it keep their state in registers.
#[derive(Clone, PartialEq)]
pub struct Cast {
    pub surfaces: usize,
    pub volumes: usize,
    /// Whether anything with depth was drawn before.
    pub slices: bool,
    /// Whether rays start at a translucent slice.
    pub veils: bool,
    pub translucent: bool,
    pub sharp: bool,
    /// Whether any field has a finer region.
    pub detail: bool,
    pub wraps: bool,
    pub extras: Extras,
    pub tracer: Option<Rewrite>,
}

impl Cast {
    pub fn of(picture: &Picture, [slices, veils]: [bool; 2], tracer: Option<Rewrite>) -> Self {
        let regions = || picture.raycast().flat_map(ResolvedLayer::all_regions);
        Self {
            surfaces: picture.count(LayerKind::Isosurface),
            volumes: picture.count(LayerKind::Volume),
            slices,
            veils,
            translucent: picture.layers.iter().any(|layer| layer.style.is_translucent_surface()),
            sharp: picture.raycast().filter_map(StepSize::of).any(|stride| stride.is_sharp),
            detail: regions().any(|region| !region.plan.is_whole),
            wraps: regions().any(|region| region.plan.lattice.wraps),
            extras: Extras::of(picture.raycast()),
            tracer,
        }
    }

    /// Whether anything in the picture ends abruptly.
    pub fn has_outlines(&self) -> bool {
        self.surfaces > 0 || self.sharp || self.slices
    }

    pub fn flags(&self, rays: Rays) -> Flags {
        let (exact, sampling) = match rays {
            Rays::Quick(sampling) => (false, sampling),
            Rays::Slabs { sampling, exact } => (exact, sampling),
            Rays::Doubtful(sampling) | Rays::Exact(sampling) | Rays::Pick(sampling) => (true, sampling),
        };
        let pick = matches!(rays, Rays::Pick(_));
        let is_alone = self.surfaces + self.volumes == 1 && !self.translucent && !pick;
        let flags = [
            ("EXACT", exact),
            ("PICK", pick),
            ("SLABS", matches!(rays, Rays::Slabs { .. })),
            ("HAS_SURFACES", self.surfaces > 0),
            ("HAS_VOLUMES", self.volumes > 0),
            ("VOLUMES_MIX", self.volumes > 1),
            ("ALONE", is_alone),
            ("SHARP", self.sharp),
            ("SLICES", self.slices),
            ("VEILS", self.veils),
            ("DETAIL", self.detail),
            ("WRAPS", self.wraps),
            ("STRETCHES", self.detail || self.wraps || self.extras.has_cuts()),
        ];
        [sampling.flags(), self.extras.flags(), flags.into()].concat()
    }
}

/// Which pixels a raycast is for; `raycast.wgsl` says why there are two passes.
#[derive(Clone, Copy, PartialEq)]
pub enum Rays {
    Quick(Sampling),
    /// Those that the quick pass left in doubt.
    Doubtful(Sampling),
    /// All of them with the exact sampler, where there can be no quick pass.
    Exact(Sampling),
    Pick(Sampling),
    /// Those of proxy slices.
    Slabs {
        sampling: Sampling,
        exact: bool,
    },
}

/// What is done with the triangles of slices; `slice.wgsl` says how translucent ones are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Solid,
    /// Finds the depth of the next veil.
    Peel,
    Veil,
    Pick,
}

/// See [`super::Tracer`].
#[derive(Clone)]
pub struct Rewrite(pub Rc<MakeWgsl>);

pub type MakeWgsl = dyn Fn(&str, &str) -> String;

impl PartialEq for Rewrite {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
