//! The textures that layers are drawn into.

use std::cell::OnceCell;

use glam::{UVec2, Vec2};

use super::{
    device::{Bind, Device, Texture},
    footprint::Footprint,
    lines::DrawContext,
    motion::Pyramid,
    program::{DEPTH_FORMAT, LAYERS_FORMAT, Program},
    rays::{Chosen, Level, RayMasks},
};

uniform! {
    /// `Compose` in `compose.wgsl`, which explains its members.
    pub struct ComposeUniform {
        pixel: [f32; 2],
        texel: [f32; 2],
        limit: [f32; 2],
        origin: [f32; 2],
    }
}

/// What has been drawn into the targets.
#[derive(Default)]
pub struct Painted {
    /// The rest is clear.
    pub footprint: Footprint,
    /// Whether anything in it ends abruptly.
    pub has_outlines: bool,
    /// Whether more rays would smooth those.
    pub is_jagged: bool,
}

/// Where layers are drawn.
pub struct Targets {
    /// One for a picture, or two for a pick.
    pub colors: Vec<Texture>,
    pub slice_depth: Texture,
    /// Made once there is a translucent slice.
    veil_depth: OnceCell<Texture>,
    pub masks: RayMasks,
    /// Made for the first moving frame, and for the first outlines that are smoothed.
    pub pyramid: OnceCell<Pyramid>,
    jittered: OnceCell<Texture>,
    /// The corner that is used.
    pub size: [usize; 2],
}

impl Targets {
    pub fn new(device: &Device, formats: &[wgpu::TextureFormat], size: [usize; 2]) -> Self {
        Self {
            colors: formats.iter().map(|&format| device.target(format, size)).collect(),
            slice_depth: device.target(DEPTH_FORMAT, size),
            veil_depth: OnceCell::new(),
            masks: RayMasks::new(device, size),
            pyramid: OnceCell::new(),
            jittered: OnceCell::new(),
            size,
        }
    }

    pub fn bytes(&self) -> usize {
        let others = [Some(&self.slice_depth), self.veil_depth.get(), self.jittered.get()];
        self.colors.iter().chain(others.into_iter().flatten()).map(Texture::bytes).sum::<usize>()
            + self.masks.bytes()
            + self.pyramid.get().map_or(0, Pyramid::bytes)
    }

    pub fn whole_size(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.slice_depth.shape()[axis])
    }

    pub fn veil_depth(&self, device: &Device) -> &Texture {
        self.veil_depth.get_or_init(|| device.target(DEPTH_FORMAT, self.whole_size()))
    }

    pub fn pyramid(&self, device: &Device) -> &Pyramid {
        self.pyramid.get_or_init(|| Pyramid::new(device, self.whole_size()))
    }

    pub fn jittered(&self, device: &Device) -> &Texture {
        self.jittered.get_or_init(|| device.target(LAYERS_FORMAT, self.whole_size()))
    }

    /// That of the pixels themselves.
    pub fn level(&self, chosen: Chosen) -> Level<'_> {
        Level { colors: &self.colors[0], masks: &self.masks, size: self.size, spacing: 1, chosen }
    }

    /// Lays the layers over the screen, which is as large as the whole targets.
    pub fn compose(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, painted: &Painted) {
        let (input, size, drawn) = (&self.colors[0], self.whole_size(), self.size);
        let [all, used] = [size, drawn].map(|size| Vec2::from(size.map(|side| side as f32)));
        let [pixel, texel, limit] = [used / all, Vec2::ONE, used - 0.5].map(|texels| (texels / all).into());
        let sizes = ComposeUniform { pixel, texel, limit, origin: [0.0; 2] };
        let bindings =
            [Bind::Options.uniform(&sizes), Bind::Input.texture(input), Bind::Sampler.sampler(false)];
        let program = Program::Compose { format: context.format, smooths: painted.has_outlines };
        let enlarged =
            |it: &[u32; 4]| [0, 1, 2, 3].map(|n| (it[n] as usize * size[n % 2] / drawn[n % 2]) as u32);
        let footprint = Vec::from_iter(painted.footprint.iter().map(enlarged));
        context.device.prepare(program, &bindings).cover_within(pass, &footprint);
        pass.set_scissor_rect(0, 0, size[0] as u32, size[1] as u32);
    }
}

/// Sets an opaque frame into a screen of that `size`, from the pixel `at` on.
pub fn copy(device: &Device, pass: &mut wgpu::RenderPass, frame: &Texture, at: UVec2, size: UVec2) {
    let own = UVec2::new(frame.texture.width(), frame.texture.height());
    let texel = own.as_vec2().recip().into();
    let sizes = ComposeUniform { pixel: texel, texel, limit: [1.0; 2], origin: at.as_vec2().into() };
    let bindings = [Bind::Options.uniform(&sizes), Bind::Input.texture(frame), Bind::Sampler.sampler(false)];
    let ([left, top], [right, bottom]) = (at.min(size).into(), (at + own).min(size).into());
    let program = Program::Compose { format: frame.texture.format(), smooths: false };
    device.prepare(program, &bindings).cover_within(pass, &[[left, top, right, bottom]]);
}
