//! The display volumes: each window resampled onto its lattice, so that a step along a ray is one
//! filtered read on any kind of level. They share one texture, so that one loop serves all layers;
//! those of polar windows, which are of another shape, share a second.

use std::rc::Rc;

use super::{
    device::{Binding, Device, Readback, Texture},
    pass::{CLEAR, Pass},
    picture::CHANNELS,
    program::Program,
    skip,
    tables::{self, WindowUniform},
    variant::Sampling,
};
use crate::{
    data::{Berth, Packing, Window},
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
    window: Rc<Window>,
    berth: Berth,
    is_added: bool,
    /// The next slice to resample, unless all are.
    next_slice: Option<usize>,
    readback: Option<Readback>,
    bounds: Option<Bounds>,
}

pub struct Display {
    pub texture: Texture,
    /// Each berth has one window at most.
    berths: Vec<Berth>,
    slots: Vec<Slot>,
}

/// A polar window may have no display volume.
fn shape_of(window: &Window) -> [usize; 3] {
    window.display_shape().unwrap_or([1; 3])
}

pub fn packing_for(windows: &[Rc<Window>]) -> Packing {
    Packing::of(&windows.iter().map(|window| shape_of(window)).collect::<Vec<_>>())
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

pub fn bytes(format: wgpu::TextureFormat, packing: &Packing) -> usize {
    packing.texels().saturating_mul(if format == WIDE_FORMAT { 8 } else { 4 })
}

impl Display {
    pub fn new(device: &Device, format: wgpu::TextureFormat, Packing { shape, berths }: Packing) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        Self {
            texture: device.texture(format, wgpu::TextureViewDimension::D3, shape, usage),
            berths,
            slots: Vec::new(),
        }
    }

    /// Frees the berths of all other windows, and gives each of these the smallest that holds it. Tells
    /// whether all have one.
    pub fn hold(&mut self, windows: &[Rc<Window>]) -> bool {
        self.slots.retain(|slot| windows.contains(&slot.window));
        let lacks = |slots: &[Slot], window: &Rc<Window>| slots.iter().all(|slot| slot.window != *window);
        // The deepest go first, so that they all fit a packing that was made for them.
        while let Some(window) = windows
            .iter()
            .filter(|window| lacks(&self.slots, window))
            .max_by_key(|window| shape_of(window)[2])
        {
            let [x, y, z] = shape_of(window);
            let holds = |berth: &&Berth| {
                berth.room[0] >= y
                    && berth.room[1] >= z
                    && self.slots.iter().all(|slot| slot.berth != **berth)
            };
            let smallest = self.berths.iter().filter(holds).min_by_key(|berth| berth.room);
            let Some(&berth) = smallest.filter(|_| x <= self.texture.shape()[0]) else { return false };
            self.slots.push(Slot {
                window: window.clone(),
                berth,
                is_added: false,
                next_slice: Some(0),
                readback: None,
                bounds: None,
            });
        }
        true
    }

    fn slot(&self, window: &Window) -> Option<&Slot> {
        self.slots.iter().find(|slot| *slot.window == *window)
    }

    /// The window's first row and slice.
    pub fn origin(&self, window: &Window) -> [f32; 2] {
        self.slot(window).map_or([0.0; 2], |slot| slot.berth.origin.map(|at| at as f32))
    }

    /// Starts on a window that is held. Bounds that are not given are measured after resampling.
    pub fn add(&mut self, window: &Rc<Window>, bounds: Option<Bounds>) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.window == *window) {
            (slot.is_added, slot.bounds) = (true, bounds);
        }
    }

    pub fn is_added(&self, window: &Window) -> bool {
        self.slot(window).is_some_and(|slot| slot.is_added)
    }

    pub fn is_resampled(&self, window: &Window) -> bool {
        self.slot(window).is_some_and(|slot| slot.next_slice.is_none())
    }

    /// Resamples about that many more `voxels` of a window that was added. The rest is for a later call,
    /// once the GPU has caught up.
    pub fn resample(
        &mut self,
        device: &Device,
        window: &Window,
        mut uniform: WindowUniform,
        [pool, lookups]: [&Texture; 2],
        voxels: usize,
    ) -> Result<(), Wait> {
        uniform.display_origin = self.origin(window);
        let slot = self.slots.iter_mut().find(|slot| *slot.window == *window).ok_or(Wait::Pending)?;
        let (from, [row, first]) = (slot.next_slice.unwrap_or(0), slot.berth.origin);
        let [nx, ny, nz] = window.display_shape().unwrap_or([1, 1, 0]);
        let end = nz.min(from.saturating_add((voxels / (nx * ny)).max(1)));
        let windows = [uniform; 2 * CHANNELS];
        let windows = (1, Binding::Uniform(bytemuck::cast_slice(&windows)));

        let program = Program::Resample(Sampling::of([&slot.window]), self.texture.texture.format());
        let sources = [windows, (2, Binding::Texture(pool)), (3, Binding::Texture(lookups))];
        let batch = (VOXELS_PER_SUBMISSION / (nx * ny)).max(1);
        for start in (from..end).step_by(batch) {
            // A window without a display volume has no slices, and so compiles nothing.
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
        let cells: usize = skip::cell_counts(window).iter().product();
        let list = device.target(BOUNDS_FORMAT, [tables::WIDTH, cells.div_ceil(tables::WIDTH)]);
        let measure = device.prepare(Program::Bounds, &[windows, (4, Binding::Texture(&self.texture))]);
        device.submit(|encoder| {
            measure
                .cover(&mut Pass { colors: &[&list.view], clear: CLEAR, ..Pass::default() }.begin(encoder), 0)
        });
        slot.readback = Some(device.read(&list));
        Ok(())
    }

    /// A window's bounds, once they have come back.
    pub fn bounds(&mut self, window: &Window) -> Option<&Bounds> {
        let slot = self.slots.iter_mut().find(|slot| *slot.window == *window)?;
        if let Some(bytes) = slot.readback.as_mut().and_then(Readback::try_take) {
            (slot.bounds, slot.readback) = (Some(bytemuck::pod_collect_to_vec(&bytes)), None);
        }
        slot.bounds.as_ref()
    }
}
