//! The two passes of a raycast: a quick one, and an exact one where that is unsure.
//!
//! The same two pipelines serve a frame at rest, each level of a moving one, and the outlines.

use super::{
    device::{Bind, Binding, Device, Texture},
    pass::{CLEAR, Pass},
    program::{MASK_FORMAT, Program, RaycastKey, Rays, SPLITS_FORMAT, TILE, TILES_FORMAT},
};

uniform! {
    /// `Level` in `levels.wgsl`, which explains its members.
    pub struct LevelUniform {
        size: [f32; 2],
        spacing: u32,
        chosen: u32,
    }
}

/// The samples of a level that get rays.
#[derive(Clone, Copy, PartialEq)]
pub enum Chosen {
    Every,
    /// Those of the split cells that the level above does not have.
    New,
    /// All of the split cells.
    Cells,
}

/// Which samples of a texture get which pass.
pub struct RayMasks {
    /// See `levels.wgsl`.
    pub splits: Texture,
    /// The samples that the quick pass leaves to the exact one, and the box around them in each tile.
    refinement: Texture,
    tiles: Texture,
}

impl RayMasks {
    pub fn new(device: &Device, size: [usize; 2]) -> Self {
        let [splits, tiles] = [SPLITS_FORMAT, TILES_FORMAT]
            .map(|format| device.target(format, size.map(|it| it.div_ceil(TILE))));
        Self { splits, refinement: device.target(MASK_FORMAT, size), tiles }
    }

    pub fn bytes(&self) -> usize {
        self.splits.bytes() + self.refinement.bytes() + self.tiles.bytes()
    }
}

/// A texture with a sample at every `spacing`th pixel.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    pub colors: &'a Texture,
    pub masks: &'a RayMasks,
    /// The corner that is used.
    pub size: [usize; 2],
    pub spacing: usize,
    pub chosen: Chosen,
}

impl Level<'_> {
    pub fn uniform(&self) -> LevelUniform {
        let size = self.size.map(|side| side as f32);
        LevelUniform { size, spacing: self.spacing as u32, chosen: self.chosen as u32 }
    }

    pub fn pass<'a>(&self, colors: &'a [&'a wgpu::TextureView], clear: Option<[f32; 4]>) -> Pass<'a> {
        Pass { colors, clear, viewport: Some([0, 0, self.size[0], self.size[1]]), ..Pass::default() }
    }

    /// Rectangles of pixels in a texture with a texel for that many `samples` a side, as far as it goes.
    pub fn scissors(&self, area: &[[u32; 4]], samples: usize) -> Vec<[u32; 4]> {
        let (pixels, limit) =
            ((self.spacing * samples) as u32, self.size.map(|it| it.div_ceil(samples) as u32));
        let scaled = |it: &[u32; 4]| {
            let [x1, y1] = [0, 1].map(|n| it[n + 2].div_ceil(pixels).min(limit[n]));
            [it[0] / pixels, it[1] / pixels, x1, y1]
        };
        area.iter().map(scaled).collect()
    }

    /// Of the two triangles over each tile in the rows that `area` reaches.
    pub fn tile_vertices(&self, area: &[[u32; 4]]) -> std::ops::Range<u32> {
        let (tiles, row) = (self.scissors(area, TILE), 6 * self.masks.tiles.shape()[0] as u32);
        row * tiles[0][1]..row * tiles[tiles.len() - 1][3]
    }
}

pub struct Raycaster<'a> {
    pub device: &'a Device,
    pub key: &'a RaycastKey,
    /// Whether the first pass is exact already.
    pub is_exact: bool,
    pub bindings: Vec<Binding<'a>>,
}

impl Raycaster<'_> {
    /// Casts the level's rays within `area`, which is in pixels and not empty. Without a colour to `clear` to,
    /// they go over what is there if the flags have slices, and else take its place.
    pub fn trace(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        level: Level,
        area: &[[u32; 4]],
        clear: Option<[f32; 4]>,
    ) {
        let (device, RayMasks { splits, refinement, tiles }, uniform) =
            (self.device, level.masks, level.uniform());
        let own = [Bind::Level.uniform(&uniform), Bind::Splits.texture(splits)];
        let mut bindings = [&self.bindings[..], &own].concat();
        if clear.is_none() && !self.is_exact {
            level.pass(&[&refinement.view], CLEAR).begin(encoder);
        }
        let first = device.prepare(self.key.program(Rays::Chosen, self.is_exact), &bindings);
        let targets = [&level.colors.view, &refinement.view];
        let mut pass = level.pass(&targets, clear).begin(encoder);
        match level.chosen {
            Chosen::Every => first.cover_within(&mut pass, &level.scissors(area, 1)),
            _ => first.draw_range(&mut pass, level.tile_vertices(area)),
        }
        drop(pass);
        if self.is_exact {
            return;
        }

        let marks = [Bind::RefinementMask.texture(refinement), Bind::Sampler.sampler(false)];
        let mut pass = Pass { colors: &[&tiles.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
        device.prepare(Program::Tiles, &marks).cover_within(&mut pass, &level.scissors(area, TILE));
        drop(pass);
        bindings.extend([marks[0], Bind::Tiles.texture(tiles)]);
        let refine = device.prepare(self.key.program(Rays::Marked, true), &bindings);
        refine.draw_range(&mut level.pass(&targets[..1], None).begin(encoder), level.tile_vertices(area));
    }
}
