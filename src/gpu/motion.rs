//! Moving frames, which trace only some pixels.
//!
//! Weather is smooth at the scale of a screen. So rays are cast at every eighth pixel, and the spacing is
//! halved three times, each time only where the picture so far is rough. The rest is interpolated. What coarse
//! rays could miss altogether is known beforehand, and a *guide* splits the cells there whatever they show.
//!
//! Each level has a texture of its own and is drawn in tiles, since a GPU runs neighbouring pixels together:
//! a ray at every eighth pixel of one large texture would cost as much as one at every pixel.

use std::{cell::Cell, iter};

use glam::DVec2;

use super::{
    device::{Bind, Device, Texture},
    footprint::Footprint,
    pass::{CLEAR, Pass},
    program::{LAYERS_FORMAT, MASK_FORMAT, Motion, Program, TILE},
    rays::{Chosen, Level, RayMasks, Raycaster},
    targets::Targets,
};
use crate::world::space::Rect;

const COARSER_LEVELS: usize = 3;
/// In pixels.
pub const WIDEST_SPACING: usize = 1 << COARSER_LEVELS;

/// If the guide asks for every pixel in this share of the tiles, the coarser levels cost more than they save.
const CROWDED: f64 = 0.3;

/// What must not be missed: where it is, with the screen from 0 to 1, and how many pixels wide it may be at the least.
pub type Core = (Rect, f64);

pub struct Pyramid {
    /// For each tile of pixels, 1 over the widest spacing that its rays may have, or 0.
    guide: Texture,
    /// From the spacing of two pixels on.
    pub levels: [(Texture, RayMasks); COARSER_LEVELS],
    /// Whether the last frame was too crowded for them, and traced every pixel.
    pub was_crowded: Cell<bool>,
}

/// With room for the samples beyond the last pixels.
fn padded(size: [usize; 2]) -> [usize; 2] {
    size.map(|side| side.next_multiple_of(WIDEST_SPACING) + WIDEST_SPACING)
}

impl Pyramid {
    pub fn new(device: &Device, size: [usize; 2]) -> Self {
        let level = |n: usize| {
            // The tiles of the level below read a little beyond their own cells.
            let samples = padded(size).map(|side| side / (2 << n) + TILE / 2);
            (device.target(LAYERS_FORMAT, samples), RayMasks::new(device, samples))
        };
        let guide = device.target(MASK_FORMAT, size.map(|side| side.div_ceil(TILE)));
        Self { guide, levels: std::array::from_fn(level), was_crowded: Cell::new(false) }
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|(colors, masks)| colors.bytes() + masks.bytes()).sum()
    }

    /// Tells in how many tiles it asks for every pixel.
    fn write_guide(&self, device: &Device, cores: &[Core], size: [usize; 2]) -> usize {
        let shape @ [across, down, _] = self.guide.shape();
        let (mut guide, tiles) =
            (vec![0; across * down], DVec2::from(size.map(|side| side as f64)) / TILE as f64);
        for (seen, pixels) in cores {
            // Two rays across it cannot both miss.
            let density = (255.0 / (pixels / 2.0).log2().floor().exp2()) as u8;
            let [low, high] = [seen.low, seen.high].map(|it| (it * tiles).min(tiles - 1e-6).as_uvec2());
            for row in guide.chunks_mut(across).take(high.y as usize + 1).skip(low.y as usize) {
                row[low.x as usize..=high.x as usize].iter_mut().for_each(|it| *it = density.max(*it));
            }
        }
        device.write(&self.guide, [0; 3], shape, &guide);
        guide.iter().filter(|&&density| density == u8::MAX).count()
    }

    /// Draws into the targets, over their solids if the rays' flags have any.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        rays: &Raycaster,
        targets: &Targets,
        footprint: &Footprint,
        cores: &[Core],
    ) {
        let (device, size, has_solids) = (rays.device, targets.size, rays.key.flags.slices);
        let to_edge = |n: usize, at: u32| if at as usize == size[n] { padded(size)[n] as u32 } else { at };
        let area = &Vec::from_iter(
            footprint.iter().map(|&[x0, y0, x1, y1]| [x0, y0, to_edge(0, x1), to_edge(1, y1)]),
        );
        let finest = targets.level(Chosen::New);
        let pixels: u32 = footprint.iter().map(|[x0, y0, x1, y1]| (x1 - x0) * (y1 - y0)).sum();
        self.was_crowded
            .set((self.write_guide(device, cores, size) * TILE * TILE) as f64 > CROWDED * f64::from(pixels));
        if self.was_crowded.get() {
            return rays.trace(
                encoder,
                targets.level(Chosen::Every),
                footprint,
                CLEAR.filter(|_| !has_solids),
            );
        }
        if has_solids {
            let uniform = finest.uniform();
            let bindings = [Bind::Level.uniform(&uniform), Bind::SliceDepth.texture(&targets.slice_depth)];
            let mut pass = Pass { colors: &[&self.guide.view], ..Pass::default() }.begin(encoder);
            let creases = device.prepare(Program::Motion(Motion::Creases), &bindings);
            creases.cover_within(&mut pass, &finest.scissors(area, TILE));
        }

        let coarser = self.levels.iter().enumerate().map(|(n, (colors, masks))| {
            let (spacing, chosen) = (2 << n, Chosen::New);
            Level { colors, masks, size: padded(size).map(|side| side / spacing), spacing, chosen }
        });
        let levels = Vec::from_iter(iter::once(finest).chain(coarser));
        rays.trace(encoder, Level { chosen: Chosen::Every, ..levels[COARSER_LEVELS] }, area, CLEAR);
        for &[level, above] in levels.array_windows().rev() {
            let (uniform, splits) = (level.uniform(), &level.masks.splits);
            let [own, above] = [Bind::Level.uniform(&uniform), Bind::Input.texture(above.colors)];
            let split = [own, above, Bind::Guide.texture(&self.guide)];
            let mut pass = Pass { colors: &[&splits.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
            let prepared = device.prepare(Program::Motion(Motion::Split), &split);
            prepared.cover_within(&mut pass, &level.scissors(area, TILE));
            drop(pass);

            let interpolate = [own, above, Bind::Splits.texture(splits), Bind::Sampler.sampler(false)];
            let (colors, clear) = ([&level.colors.view], CLEAR.filter(|_| level.spacing > 1 || !has_solids));
            let prepared =
                device.prepare(Program::Motion(Motion::Interpolate { over: has_solids }), &interpolate);
            prepared.cover_within(&mut level.pass(&colors, clear).begin(encoder), &level.scissors(area, 1));
            rays.trace(encoder, level, area, None);
        }
    }
}
