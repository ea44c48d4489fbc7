//! The proxy slices of a volume whose method is `slices`, which `slabs.wgsl` draws. They are made anew
//! for each frame, and trimmed to the part of the screen that their occupied cells project onto.

use std::rc::Rc;

use glam::DVec3;

use super::{footprint, layers::Staged, picture::LayerStyle, uniforms::voxel_size, view::ViewUniform};
use crate::{data::ResidentRegion, world::camera::Camera};

/// At the full rate, steps are this many times as long as the raycaster's.
const COARSENESS: f64 = 1.8;
/// The native cells or levels that one slice stands for, at the full rate.
const CELLS_PER_SLICE: f64 = 96.0;
/// In native cells, at the full rate.
const LONGEST_STEP: f64 = 3.0;
const SLICE_COUNTS: [f64; 2] = [2.0, 16.0];

pub struct Slabs {
    pub axis: DVec3,
    rate: f64,
    /// Triangles from the back: each corner in clip space, and where its slab starts and ends.
    pub corners: Vec<[f32; 4]>,
}

impl Slabs {
    /// `None` unless the picture's one raycast layer asks for them: they cannot be sorted among
    /// surfaces, or bent around the globe. `boxes` hold its occupied cells, and `rate` falls from 1 as frames get too slow.
    pub fn of(
        staged: Staged,
        boxes: &[[DVec3; 2]],
        (camera, view): (&Camera, &ViewUniform),
        size: [usize; 2],
        rate: f64,
    ) -> Option<Self> {
        let mut layers = staged.picture.raycast();
        let layer =
            layers.next().filter(|layer| matches!(layer.style, LayerStyle::Volume { as_slices: true, .. }));
        let regions = &layer.filter(|_| layers.next().is_none() && camera.globe.is_none())?.regions;
        let n = camera.axes()[2].abs().max_position();

        let cell_of = |region: &Rc<ResidentRegion>| voxel_size(region, staged)[n] * region.native()[n];
        // A step that a slab takes may start this far outside it.
        let (cell, reach) = (cell_of(regions.finest()), cell_of(&regions.whole) * LONGEST_STEP / rate);
        let (first, last) = boxes.iter().fold((f64::MAX, f64::MIN), |(a, b), [low, high]| {
            (a.min(low[n] - reach), b.max(high[n] + reach))
        });
        let count = ((last - first) / cell / CELLS_PER_SLICE).clamp(SLICE_COUNTS[0], SLICE_COUNTS[1]) * rate;
        let count = count.ceil() as usize;
        let edge = |slab: usize| first + (last - first) * slab as f64 / count as f64;

        // A ray meets the slabs on one side of the eye only, and the eye's own first.
        let own = (0..count).take_while(|&slab| edge(slab + 1) < camera.eye()[n]).count();
        let mut corners = Vec::new();
        for slab in (0..own).chain((own..count).rev()) {
            let [near, far] = [edge(slab), edge(slab + 1)];
            let within = boxes
                .iter()
                .filter(|[low, high]| low[n] < far + reach && high[n] > near - reach)
                .map(|&[mut low, mut high]| {
                    (low[n], high[n]) = (low[n].max(near - reach), high[n].min(far + reach));
                    [low, high]
                });
            let covered = footprint::covering(within, view.clip_from_bent(), size);
            let corner = |(x, y): (u32, u32)| {
                [
                    2.0 * x as f32 / size[0] as f32 - 1.0,
                    1.0 - 2.0 * y as f32 / size[1] as f32,
                    near as f32,
                    far as f32,
                ]
            };
            for [left, top, right, bottom] in covered {
                let [a, b, c, d] = [(left, top), (right, top), (right, bottom), (left, bottom)].map(corner);
                corners.extend([a, b, c, a, c, d]);
            }
        }
        Some(Self { axis: DVec3::AXES[n], rate, corners })
    }

    /// The step, in native cells, in place of the raycaster's.
    pub fn step_size(&self, usual: f32) -> f32 {
        ((f64::from(usual) * COARSENESS).min(LONGEST_STEP) / self.rate) as f32
    }
}
