//! The textures that layers are drawn into.

use std::{cell::OnceCell, ops::Range};

use glam::Vec2;

use super::{
    device::{Bind, Device, Texture},
    footprint::Footprint,
    lines::DrawContext,
    pass::{CLEAR, Pass},
    program::{DEPTH_FORMAT, MASK_FORMAT, Program, TILE, TILES_FORMAT},
};

uniform! {
    /// `Compose` in `compose.wgsl`, which explains its members.
    pub struct ComposeUniform {
        pixel: [f32; 2],
        texel: [f32; 2],
        limit: [f32; 2],
        padding: [f32; 2],
    }
}

/// What has been drawn into the targets.
pub struct Painted {
    /// The rest is clear.
    pub footprint: Footprint,
    /// Whether anything in it ends abruptly.
    pub has_outlines: bool,
}

/// Where layers are drawn.
pub struct Targets {
    /// One for a picture, or two for a pick.
    pub colors: Vec<Texture>,
    pub slice_depth: Texture,
    /// Made once there is a translucent slice.
    veil_depth: OnceCell<Texture>,
    /// The pixels that the quick pass leaves to the exact one, and the box around them in each tile.
    pub refinement_mask: Texture,
    pub tiles: Texture,
    /// The corner that is used.
    pub size: [usize; 2],
}

impl Targets {
    pub fn new(device: &Device, formats: &[wgpu::TextureFormat], size: [usize; 2]) -> Self {
        let [slice_depth, refinement_mask] =
            [DEPTH_FORMAT, MASK_FORMAT].map(|format| device.target(format, size));
        let tiles = device.target(TILES_FORMAT, size.map(|side| side.div_ceil(TILE)));
        Self {
            colors: formats.iter().map(|&format| device.target(format, size)).collect(),
            slice_depth,
            veil_depth: OnceCell::new(),
            refinement_mask,
            tiles,
            size,
        }
    }

    pub fn bytes(&self) -> usize {
        let others = [&self.slice_depth, &self.refinement_mask].into_iter().chain(self.veil_depth.get());
        self.colors.iter().chain(others).map(Texture::bytes).sum()
    }

    pub fn veil_depth(&self, device: &Device) -> &Texture {
        let [width, height, _] = self.slice_depth.shape();
        self.veil_depth.get_or_init(|| device.target(DEPTH_FORMAT, [width, height]))
    }

    /// Lays the layers over the screen, which is as large as the whole targets.
    pub fn compose(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, painted: &Painted) {
        let (input, drawn) = (&self.colors[0], self.size);
        let size = [0, 1].map(|axis| input.shape()[axis]);
        let [all, used] = [size, drawn].map(|size| Vec2::from(size.map(|side| side as f32)));
        let [pixel, texel, limit] = [used / all, Vec2::ONE, used - 0.5].map(|texels| (texels / all).into());
        let sizes = ComposeUniform { pixel, texel, limit, padding: [0.0; 2] };
        let bindings =
            [Bind::Options.uniform(&sizes), Bind::Input.texture(input), Bind::Sampler.sampler(false)];
        let program = Program::Compose { format: context.format, smooths: painted.has_outlines };
        let enlarged =
            |it: &[u32; 4]| [0, 1, 2, 3].map(|n| (it[n] as usize * size[n % 2] / drawn[n % 2]) as u32);
        let footprint = Vec::from_iter(painted.footprint.iter().map(enlarged));
        context.device.prepare(program, &bindings).cover_within(pass, &footprint);
        pass.set_scissor_rect(0, 0, size[0] as u32, size[1] as u32);
    }

    /// Finds the box around each tile's marked pixels, and tells which tiles may have one.
    pub fn enclose_marks(
        &self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        footprint: &Footprint,
    ) -> Range<u32> {
        let [across, top, bottom] = [self.size[0] as u32, footprint[0][1], footprint[footprint.len() - 1][3]]
            .map(|pixels| pixels.div_ceil(TILE as u32));
        let mut pass = Pass { colors: &[&self.tiles.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
        let bindings = [Bind::RefinementMask.texture(&self.refinement_mask), Bind::Sampler.sampler(false)];
        device.prepare(Program::Tiles, &bindings).cover_within(&mut pass, &[[0, top, across, bottom]]);
        let row = self.tiles.shape()[0] as u32;
        top * row..bottom * row
    }
}
