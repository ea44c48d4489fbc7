//! The display volumes: each region resampled onto its lattice, so that a step along a ray is one
//! filtered read on any kind of level. They share one texture, so that one loop serves all layers;
//! those of polar regions, which are of another shape, share a second.

use std::rc::Rc;

use super::{
    device::{Bind, Device, Readback, Texture},
    flags::ShaderFlags,
    pass::{CLEAR, Pass},
    picture::CHANNELS,
    program::Program,
    skip,
    tables::{self, RegionUniform},
};
use crate::{
    data::{AtlasLayout, AtlasSlot, ResidentRegion},
    error::Wait,
};

/// A value, and a bound on its error.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;
/// The same at twice the size. A software GPU filters it four times as fast as half floats.
const WIDE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Float;
/// Four bytes, since WebGL2 need not read a single integer channel back.
pub const BOUNDS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Long submissions make browsers reset the device.
const VOXELS_PER_SUBMISSION: usize = 1 << 21;

/// The least and greatest value in each cell, as `bounds.wgsl` codes them.
pub type Bounds = Vec<[u16; 2]>;
pub const CODES_PER_UNIT: f64 = u16::MAX as f64 / 2.0;

pub fn bound_code(scaled: f64) -> f64 {
    (scaled + 1.0) * CODES_PER_UNIT
}

/// A region's way into its slot.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Queued,
    Resampling { next_slice: usize },
    Gpu,
}

struct Entry {
    region: Rc<ResidentRegion>,
    slot: AtlasSlot,
    state: State,
    readback: Option<Readback>,
    bounds: Option<Bounds>,
}

pub struct Display {
    pub texture: Texture,
    /// Each atlas slot has one region at most.
    slots: Vec<AtlasSlot>,
    entries: Vec<Entry>,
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
    pub fn new(device: &Device, format: wgpu::TextureFormat, layout: AtlasLayout) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let texture = device.texture(format, wgpu::TextureViewDimension::D3, layout.shape, usage);
        Self { texture, slots: layout.slots, entries: Vec::new() }
    }

    /// Frees the atlas slots of all other regions, and gives each of these the smallest that holds it. Tells
    /// whether all have one.
    pub fn hold(&mut self, regions: &[Rc<ResidentRegion>]) -> bool {
        self.entries.retain(|entry| regions.contains(&entry.region));
        // The deepest go first, so that they all fit a layout that was made for them.
        while let Some(region) = regions
            .iter()
            .filter(|region| self.find(region).is_none())
            .max_by_key(|region| shape_of(region)[2])
        {
            let [x, y, z] = shape_of(region);
            let holds = |slot: &&AtlasSlot| {
                slot.room[0] >= y
                    && slot.room[1] >= z
                    && self.entries.iter().all(|entry| entry.slot != **slot)
            };
            let smallest = self.slots.iter().filter(holds).min_by_key(|slot| slot.room);
            let Some(&slot) = smallest.filter(|_| x <= self.texture.shape()[0]) else {
                return false;
            };
            let region = region.clone();
            self.entries.push(Entry { region, slot, state: State::Queued, readback: None, bounds: None });
        }
        true
    }

    fn find(&self, region: &ResidentRegion) -> Option<usize> {
        self.entries.iter().position(|entry| *entry.region == *region)
    }

    /// The region's first row and slice.
    pub fn origin(&self, region: &ResidentRegion) -> [f32; 2] {
        self.find(region).map_or([0.0; 2], |n| self.entries[n].slot.origin.map(|at| at as f32))
    }

    /// `None` unless the region is held.
    pub fn state(&self, region: &ResidentRegion) -> Option<State> {
        Some(self.entries[self.find(region)?].state)
    }

    /// Starts on a region that is queued. Bounds that are not given are measured after resampling.
    pub fn start(&mut self, region: &ResidentRegion, bounds: Option<Bounds>) {
        if let Some(entry) = self.find(region).map(|n| &mut self.entries[n]) {
            (entry.state, entry.bounds) = (State::Resampling { next_slice: 0 }, bounds);
        }
    }

    /// Resamples about that many more `voxels`. The rest is for a later call, once the GPU has caught up.
    pub fn resample(
        &mut self,
        device: &Device,
        region: &ResidentRegion,
        mut uniform: RegionUniform,
        [pool, lookups]: [&Texture; 2],
        voxels: usize,
    ) -> Result<(), Wait> {
        uniform.display_origin = self.origin(region);
        let entry = self.find(region).map(|n| &mut self.entries[n]).ok_or(Wait::Pending)?;
        let State::Resampling { next_slice: from } = entry.state else { return Ok(()) };
        let [row, first] = entry.slot.origin;
        let [nx, ny, nz] = region.display_shape().unwrap_or([1, 1, 0]);
        let end = nz.min(from.saturating_add((voxels / (nx * ny)).max(1)));
        let regions = [uniform; 2 * CHANNELS];
        let regions = Bind::Regions.uniform(&regions);

        let format = self.texture.texture.format();
        let copies = region.plan.copies_levels(&region.field.index);
        let flags =
            ShaderFlags { halves: format == FORMAT, copies, ..Default::default() }.sampling([&entry.region]);
        let sources = [regions, Bind::Pool.texture(pool), Bind::Tables.texture(lookups)];
        let batch = (VOXELS_PER_SUBMISSION / (nx * ny)).max(1);
        for start in (from..end).step_by(batch) {
            // A region without a display volume has no slices, and so compiles nothing.
            let resample = device.prepare(Program::Resample(flags, format), &sources);
            device.submit(|encoder| {
                for z in start..end.min(start + batch) {
                    let (slice, viewport) = (Some((first + z) as u32), Some([0, row, nx, ny]));
                    let pass = Pass { colors: &[&self.texture.view], slice, viewport, ..Pass::default() };
                    resample.cover(&mut pass.begin(encoder), z as u32);
                }
            });
        }

        entry.state = if end < nz { State::Resampling { next_slice: end } } else { State::Gpu };
        if end < nz {
            return Err(Wait::Pending);
        } else if entry.bounds.is_some() {
            return Ok(());
        }
        let cells: usize = skip::cell_counts(region).iter().product();
        let list = device.target(BOUNDS_FORMAT, [tables::WIDTH, cells.div_ceil(tables::WIDTH)]);
        let measure =
            device.prepare(Program::Bounds, &[regions, sources[2], Bind::Display.texture(&self.texture)]);
        device.submit(|encoder| {
            measure
                .cover(&mut Pass { colors: &[&list.view], clear: CLEAR, ..Pass::default() }.begin(encoder), 0)
        });
        entry.readback = Some(device.read(&list));
        Ok(())
    }

    /// A region's bounds, once they have come back.
    pub fn bounds(&mut self, region: &ResidentRegion) -> Option<&Bounds> {
        let entry = self.find(region).map(|n| &mut self.entries[n])?;
        if let Some(bytes) = entry.readback.as_mut().and_then(Readback::try_take) {
            (entry.bounds, entry.readback) = (Some(bytemuck::pod_collect_to_vec(&bytes)), None);
        }
        entry.bounds.as_ref()
    }
}
