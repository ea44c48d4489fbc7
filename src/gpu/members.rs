//! Ensembles' section samples on the GPU, for the slices that show their statistics.

use std::rc::Rc;

use glam::DVec2;

use super::{
    device::{Device, Texture},
    layers::Staged,
    picture::Picture,
};
use crate::{
    data::{distinct, section_samples::SectionSamples},
    scene::{MAX_LAYERS, transfer::Transfer},
    world::sheet::Sheet,
};

/// The texture is one list, broken into rows and slices of these sizes.
pub const SHAPE: [usize; 2] = [2048, 64];

uniform! {
    /// `Sheet` in `members.wgsl`, which explains all three.
    pub struct SheetUniform {
        origin: [f32; 2],
        per_length: [f32; 2],
        last: [f32; 2],
        steps: [i32; 2],
        first: i32,
        is_wall: u32,
        period: f32,
        padding: f32,
    }

    pub struct TermUniform {
        statistic: u32,
        count: i32,
        units: [f32; 2],
    }

    pub struct EnsembleUniform {
        whole: SheetUniform,
        detail: SheetUniform,
        terms: [TermUniform; 2],
        scale: [f32; 2],
        passed: [f32; 2],
    }
}

pub struct MemberTexture {
    pub texture: Texture,
    sample_sets: Vec<Rc<SectionSamples>>,
}

/// Four values to a texel.
fn rows(samples: &SectionSamples) -> impl Iterator<Item = &[f32]> {
    samples.members.iter().flat_map(|members| members.values.chunks(4 * SHAPE[0]))
}

impl MemberTexture {
    /// Keeps `earlier` if it holds the same. `None` if no slice is an ensemble's.
    pub fn of(earlier: Option<Self>, device: &Device, picture: &Picture) -> Option<Self> {
        let sample_sets =
            distinct(picture.layers.iter().flat_map(|layer| layer.style.sample_sets()).cloned());
        let kept = earlier.filter(|earlier| earlier.sample_sets == sample_sets);
        if kept.is_some() || sample_sets.is_empty() {
            return kept;
        }
        let ([width, height], all) =
            (SHAPE, Vec::from_iter(sample_sets.iter().flat_map(|samples| rows(samples))));
        // As integers, since a GPU need not keep a NaN.
        let (format, shape) = (wgpu::TextureFormat::Rgba32Uint, [width, height, all.len().div_ceil(height)]);
        let texture = device.volume(format, shape);
        for (n, row) in all.into_iter().enumerate() {
            let origin = [0, n % height, n / height];
            device.write(&texture, origin, [row.len() / 4, 1, 1], bytemuck::cast_slice(row));
        }
        Some(Self { texture, sample_sets })
    }

    /// One for each place in the picture.
    pub fn uniforms(&self, Staged { picture, space, .. }: Staged) -> [EnsembleUniform; MAX_LAYERS] {
        let mut uniforms = [EnsembleUniform::default(); MAX_LAYERS];
        for (uniform, layer) in uniforms.iter_mut().zip(&picture.layers) {
            for (own, samples) in
                [&mut uniform.whole, &mut uniform.detail].into_iter().zip(layer.style.sample_sets())
            {
                let Some(members) = &samples.members else { continue };
                let last = samples.raster.last();
                let (origin, spacing, period) = match &samples.key.sheet {
                    Sheet::Level { lattice, .. } => (lattice.origin, lattice.spacing, space.turn()),
                    Sheet::Wall { .. } => {
                        (DVec2::ZERO, DVec2::new(1.0, picture.height.top_z() / last.y), None)
                    }
                };
                let before = self.sample_sets.iter().take_while(|other| *other != samples);
                *own = SheetUniform {
                    origin: origin.as_vec2().into(),
                    per_length: spacing.recip().as_vec2().into(),
                    last: last.as_vec2().into(),
                    steps: members.steps.map(|step| step as i32 / 4),
                    first: (SHAPE[0] * before.flat_map(|other| rows(other)).count()) as i32,
                    is_wall: (!samples.key.sheet.posts().is_empty()).into(),
                    period: period.map_or(0.0, |period| period / spacing.x) as f32,
                    padding: 0.0,
                };
                for (own, term) in uniform.terms.iter_mut().zip(&members.ensemble.terms) {
                    let units = term.units.map(|number| number as f32);
                    *own = TermUniform { statistic: term.statistic as u32, count: term.count as i32, units };
                }
            }
            let (region, filter) = (&layer.regions.whole, layer.style.transfer().map(Transfer::passed));
            uniform.scale = [region.scaled(0.0), region.scaled_difference(1.0)].map(|number| number as f32);
            uniform.passed = filter.unwrap_or_default().map(|end| end.clamp(-1e38, 1e38) as f32);
        }
        uniforms
    }
}
