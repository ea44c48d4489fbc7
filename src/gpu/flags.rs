//! What a shader is compiled for. Flags leave out the code that a picture does not need, since GPUs
//! pay for code that no ray takes.

use std::rc::Rc;

use skybrick_field::Blend;

use super::picture::{LayerStyle, ResolvedLayer};
use crate::data::ResidentRegion;

macro_rules! shader_flags {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// WGSL has each in capitals, as a constant and for `#if`.
        #[derive(Clone, Copy, Default, PartialEq)]
        pub struct ShaderFlags { $($(#[$doc])* pub $name: bool,)* }

        impl ShaderFlags {
            pub fn list(self) -> Vec<(String, bool)> {
                [$((stringify!($name), self.$name)),*].iter().map(|it| (it.0.to_ascii_uppercase(), it.1)).collect()
            }

            #[cfg(test)]
            pub fn from_fn(mut value: impl FnMut() -> bool) -> Self {
                Self { $($name: value(),)* }
            }
        }
    };
}

shader_flags! {
    /// Some region is a radar's sweeps; is reflectivity on a grid; is any other field.
    polar, echoes, linear,
    /// Some lattice does not follow its grid, and finds the columns in a table.
    mapped,
    /// Some radar is in a scene on pressures; has values that fold, as velocities do; has other values than reflectivity.
    heights, wrapping, moments,
    /// Some region is on hybrid levels; has a 3-D coordinate; has a ground that hides values.
    hybrid, auxiliary, ground,
    /// Some field has a finer region; circles the globe.
    detail, wraps,
    /// Some layer has a slanted cut; has a `where`; is coloured by another field; is lit; has caps.
    cuts, masks, paints, lit, caps,
    /// The world is bent onto the globe; opaque surfaces carry the map's lines.
    globe, coasts,
    /// Some display volume has uneven slices; the one being made is a copy of the levels.
    uneven, copies,
    /// Rays read the bricks and not the display volumes; find a place and not a colour; go through proxy slices.
    exact, pick, slabs,
    /// There are isosurfaces; volumes; several volumes; or just one layer, with nothing to be ordered with.
    has_surfaces, has_volumes, volumes_mix, alone,
    /// How `absorb.wgsl` integrates a step; whether a round of its loop takes four; whether all volumes share it.
    pre_integrated, batched, together,
    /// A ray may need several walks, because of a finer region, a seam or a cut.
    stretches,
    /// Rays end at what was drawn before; start at a translucent slice.
    slices, veils,
    /// Some slice shows an ensemble's statistic; lies on a sweep.
    members, sweeps,
    /// The target has half floats; lines write their depth; outlines are smoothed.
    halves, solid, smooths,
}

impl ShaderFlags {
    /// With what the sampler needs for these regions.
    pub fn sampling<'a>(mut self, regions: impl IntoIterator<Item = &'a Rc<ResidentRegion>>) -> Self {
        for region in regions {
            let (index, is_polar) = (&region.field.index, region.polar.is_some());
            self.polar |= is_polar;
            self.echoes |= !is_polar && index.blend == Blend::Echo;
            self.linear |= !is_polar && index.blend != Blend::Echo;
            self.mapped |= !region.plan.lattice.aligned;
            self.heights |= is_polar && region.plan.on_pressure();
            self.wrapping |= index.blend == Blend::Circular;
            self.moments |= is_polar && index.blend != Blend::Echo;
            self.hybrid |= index.levels.coordinate_levels() == 1;
            self.auxiliary |= index.levels.coordinate_levels() > 1;
            self.ground |= index.ground.is_some();
        }
        self
    }

    /// With what these layers have beyond a plain style.
    pub fn drawing<'a>(mut self, layers: impl IntoIterator<Item = &'a ResolvedLayer>) -> Self {
        for layer in layers {
            self.detail |= layer.all_regions().any(|region| !region.plan.is_whole);
            self.wraps |= layer.all_regions().any(|region| region.plan.lattice.wraps);
            self.cuts |= layer.clip.plane.or(layer.clip.quadrant).is_some();
            self.sweeps |= layer.style.sweep().is_some();
            self.masks |= layer.mask.is_some();
            self.paints |= matches!(layer.style, LayerStyle::Isosurface { paint: Some(_), .. });
        }
        self
    }

    /// For one sampler or the other. The quick one needs few flags, so that one pipeline serves most pictures.
    pub fn with_sampler(mut self, exact: bool) -> Self {
        if !exact {
            (self.wrapping, self.hybrid, self.auxiliary, self.ground) = Default::default();
        }
        if !exact && !self.polar {
            (self.echoes, self.linear, self.mapped) = Default::default();
        }
        if exact {
            (self.uneven, self.together, self.moments) = Default::default();
        }
        // Where steps are cheap, the reads of four overlap, and they share the loop's upkeep.
        Self { exact, batched: !exact, ..self }
    }
}
