//! The display volumes: each region resampled onto its lattice, so that a step along a ray is one
//! filtered read on any kind of level. They share one texture, so that one loop serves all layers;
//! those of polar regions, which are of another shape, share a second.

use std::rc::Rc;

use super::{
    device::{Binding, Device, Readback, Texture},
    pass::{CLEAR, Pass},
    picture::CHANNELS,
    program::Program,
    skip,
    tables::{self, RegionUniform},
    variant::Sampling,
};
use crate::{
    data::{AtlasLayout, AtlasSlot, ResidentRegion},
    error::Wait,
};

/// A value, and a bound on its error.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;
/// The same at twice the size. A software GPU filters it four times as fast as half floats, and a real one slower.
const WIDE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Float;
/// Four bytes, since WebGL2 need not read a single integer channel back.
pub const BOUNDS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Long submissions make browsers reset the device.
const VOXELS_PER_SUBMISSION: usize = 1 << 21;

/// The least and greatest value in each cell, as `bounds.wgsl` codes them.
pub type Bounds = Vec<[u16; 2]>;

struct Slot {
    region: Rc<ResidentRegion>,
    slot_in_atlas: AtlasSlot,
    is_added: bool,
    /// The next slice to resample, unless all are.
    next_slice: Option<usize>,
    readback: Option<Readback>,
    bounds: Option<Bounds>,
}

pub struct Display {
    pub texture: Texture,
    /// Each atlas slot has one region at most.
    atlas_slots: Vec<AtlasSlot>,
    slots: Vec<Slot>,
}

/// A polar region may have no display volume.
fn shape_of(region: &ResidentRegion) -> [usize; 3] {
    region.display_shape().unwrap_or([1; 3])
}

pub fn layout_for(regions: &[Rc<ResidentRegion>]) -> AtlasLayout {
    AtlasLayout::of(&regions.iter().map(|region| shape_of(region)).collect::<Vec<_>>())
}

/// The format that this device draws fastest from, where memory allows it.
pub fn fastest_format(device: &Device) -> wgpu::TextureFormat {
    let filters_floats = device.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
    if filters_floats && is_software(device) { WIDE_FORMAT } else { FORMAT }
}

fn is_software(device: &Device) -> bool {
    device.adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

/// What is submitted cannot be taken back, and all else waits behind it: a pick, or another time.
pub fn voxels_at_a_time(device: &Device, is_ahead: bool) -> usize {
    let voxels = if is_software(device) { 1 << 21 } else { 1 << 26 };
    if is_ahead { voxels / 8 } else { voxels }
}

pub fn bytes(format: wgpu::TextureFormat, layout: &AtlasLayout) -> usize {
    layout.texels().saturating_mul(if format == WIDE_FORMAT { 8 } else { 4 })
}

impl Display {
    pub fn new(
        device: &Device,
        format: wgpu::TextureFormat,
        AtlasLayout { shape, atlas_slots }: AtlasLayout,
    ) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        Self {
            texture: device.texture(format, wgpu::TextureViewDimension::D3, shape, usage),
            atlas_slots,
            slots: Vec::new(),
        }
    }

    /// Frees the atlas slots of all other regions, and gives each of these the smallest that holds it. Tells
    /// whether all have one.
    pub fn hold(&mut self, regions: &[Rc<ResidentRegion>]) -> bool {
        self.slots.retain(|slot| regions.contains(&slot.region));
        let lacks =
            |slots: &[Slot], region: &Rc<ResidentRegion>| slots.iter().all(|slot| slot.region != *region);
        // The deepest go first, so that they all fit a packing that was made for them.
        while let Some(region) = regions
            .iter()
            .filter(|region| lacks(&self.slots, region))
            .max_by_key(|region| shape_of(region)[2])
        {
            let [x, y, z] = shape_of(region);
            let holds = |slot_in_atlas: &&AtlasSlot| {
                slot_in_atlas.room[0] >= y
                    && slot_in_atlas.room[1] >= z
                    && self.slots.iter().all(|slot| slot.slot_in_atlas != **slot_in_atlas)
            };
            let smallest =
                self.atlas_slots.iter().filter(holds).min_by_key(|slot_in_atlas| slot_in_atlas.room);
            let Some(&slot_in_atlas) = smallest.filter(|_| x <= self.texture.shape()[0]) else {
                return false;
            };
            self.slots.push(Slot {
                region: region.clone(),
                slot_in_atlas,
                is_added: false,
                next_slice: Some(0),
                readback: None,
                bounds: None,
            });
        }
        true
    }

    fn slot(&self, region: &ResidentRegion) -> Option<&Slot> {
        self.slots.iter().find(|slot| *slot.region == *region)
    }

    /// The region's first row and slice.
    pub fn origin(&self, region: &ResidentRegion) -> [f32; 2] {
        self.slot(region).map_or([0.0; 2], |slot| slot.slot_in_atlas.origin.map(|at| at as f32))
    }

    /// Starts on a region that is held. Bounds that are not given are measured after resampling.
    pub fn add(&mut self, region: &Rc<ResidentRegion>, bounds: Option<Bounds>) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.region == *region) {
            (slot.is_added, slot.bounds) = (true, bounds);
        }
    }

    pub fn is_added(&self, region: &ResidentRegion) -> bool {
        self.slot(region).is_some_and(|slot| slot.is_added)
    }

    pub fn is_resampled(&self, region: &ResidentRegion) -> bool {
        self.slot(region).is_some_and(|slot| slot.next_slice.is_none())
    }

    /// Resamples about that many more `voxels` of a region that was added. The rest is for a later call,
    /// once the GPU has caught up.
    pub fn resample(
        &mut self,
        device: &Device,
        region: &ResidentRegion,
        mut uniform: RegionUniform,
        [pool, lookups]: [&Texture; 2],
        voxels: usize,
    ) -> Result<(), Wait> {
        uniform.display_origin = self.origin(region);
        let slot = self.slots.iter_mut().find(|slot| *slot.region == *region).ok_or(Wait::Pending)?;
        let (from, [row, first]) = (slot.next_slice.unwrap_or(0), slot.slot_in_atlas.origin);
        let [nx, ny, nz] = region.display_shape().unwrap_or([1, 1, 0]);
        let end = nz.min(from.saturating_add((voxels / (nx * ny)).max(1)));
        let regions = [uniform; 2 * CHANNELS];
        let regions = (1, Binding::Uniform(bytemuck::cast_slice(&regions)));

        let program = Program::Resample(Sampling::of([&slot.region]), self.texture.texture.format());
        let sources = [regions, (2, Binding::Texture(pool)), (3, Binding::Texture(lookups))];
        let batch = (VOXELS_PER_SUBMISSION / (nx * ny)).max(1);
        for start in (from..end).step_by(batch) {
            // A region without a display volume has no slices, and so compiles nothing.
            let resample = device.prepare(program.clone(), &sources);
            device.submit(|encoder| {
                for z in start..end.min(start + batch) {
                    let slice = Some((first + z) as u32);
                    let mut pass =
                        Pass { colors: &[&self.texture.view], slice, ..Pass::default() }.begin(encoder);
                    pass.set_viewport(0.0, row as f32, nx as f32, ny as f32, 0.0, 1.0);
                    resample.cover(&mut pass, z as u32);
                }
            });
        }

        slot.next_slice = (end < nz).then_some(end);
        if end < nz {
            return Err(Wait::Pending);
        } else if slot.bounds.is_some() {
            return Ok(());
        }
        let cells: usize = skip::cell_counts(region).iter().product();
        let list = device.target(BOUNDS_FORMAT, [tables::WIDTH, cells.div_ceil(tables::WIDTH)]);
        let measure = device.prepare(Program::Bounds, &[regions, (4, Binding::Texture(&self.texture))]);
        device.submit(|encoder| {
            measure
                .cover(&mut Pass { colors: &[&list.view], clear: CLEAR, ..Pass::default() }.begin(encoder), 0)
        });
        slot.readback = Some(device.read(&list));
        Ok(())
    }

    /// A region's bounds, once they have come back.
    pub fn bounds(&mut self, region: &ResidentRegion) -> Option<&Bounds> {
        let slot = self.slots.iter_mut().find(|slot| *slot.region == *region)?;
        if let Some(bytes) = slot.readback.as_mut().and_then(Readback::try_take) {
            (slot.bounds, slot.readback) = (Some(bytemuck::pod_collect_to_vec(&bytes)), None);
        }
        slot.bounds.as_ref()
    }
}
