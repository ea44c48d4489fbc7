//! The brick pool: native bricks in equal slots of one texture.
//!
//! A texture for each field would not do: one global field of 137 levels takes 284 MB.

use std::{collections::HashMap, rc::Rc};

use skybrick_bricks::{BRICK_SHAPE, Brick, LoadedArray, ObjectId};

use super::device::{Device, Texture};
use crate::{
    data::{MAX_SIDE, MOST_POOL_BYTES, ResidentRegion},
    error::Wait,
    work::TimeBudget,
};

/// Slots along x and y. The pool grows along z.
const ROW: usize = 8;
const SLOT_BYTES: usize = 2 * BRICK_SHAPE[0] * BRICK_SHAPE[1] * BRICK_SHAPE[2];

const _: () = assert!(MOST_POOL_BYTES == MAX_SIDE / BRICK_SHAPE[2] * ROW * ROW * SLOT_BYTES);

pub struct Pool {
    pub texture: Texture,
    slots: HashMap<ObjectId, (usize, State)>,
}

/// A brick gets its slot before it is uploaded.
#[derive(Clone, Copy)]
enum State {
    Cpu,
    Gpu,
}

/// A region's values, coordinates and ground.
pub fn arrays(region: &ResidentRegion) -> [Option<&LoadedArray>; 3] {
    [Some(&region.field.values), region.field.coordinate.as_ref(), region.field.ground.as_ref()]
}

fn bricks(region: &ResidentRegion) -> impl Iterator<Item = (ObjectId, &Brick)> {
    arrays(region).into_iter().flatten().flat_map(|array| &array.bricks).map(|(_, id, brick)| (*id, &**brick))
}

fn ids(regions: &[Rc<ResidentRegion>]) -> HashMap<ObjectId, (usize, State)> {
    regions.iter().flat_map(|region| bricks(region)).map(|(id, _)| (id, (0, State::Cpu))).collect()
}

impl Pool {
    pub fn new(device: &Device, slots: usize) -> Self {
        let across = slots.clamp(1, ROW);
        let shape = [across, slots.div_ceil(across).clamp(1, ROW), slots.div_ceil(ROW * ROW).max(1)];
        let shape = [0, 1, 2].map(|axis| shape[axis] * BRICK_SHAPE[axis]);
        Self { texture: device.volume(wgpu::TextureFormat::R16Uint, shape), slots: HashMap::new() }
    }

    pub fn bytes_for(regions: &[Rc<ResidentRegion>]) -> usize {
        ids(regions).len().next_multiple_of(ROW * ROW) * SLOT_BYTES
    }

    /// Gives the bricks of `regions` a slot, and no others. It shrinks if it takes over `most_bytes`. A new
    /// texture has room for that many `copies` of them, since growing means uploading everything again.
    pub fn hold(
        &mut self,
        device: &Device,
        regions: &[Rc<ResidentRegion>],
        copies: usize,
        most_bytes: usize,
    ) {
        let mut slots = ids(regions);
        let most = most_bytes.min(MOST_POOL_BYTES) / SLOT_BYTES / (ROW * ROW) * (ROW * ROW);
        let held = self.texture.bytes() / SLOT_BYTES;
        if slots.len() > held || held > most.max(slots.len().next_multiple_of(ROW * ROW)) {
            // Other times leave out other bricks.
            let count = if copies > 1 { copies * slots.len() * 9 / 8 } else { slots.len() };
            self.texture.texture.destroy();
            *self = Self::new(device, count.min(most).max(slots.len()));
        }
        let mut taken = vec![false; self.texture.bytes() / SLOT_BYTES];
        self.slots.iter().filter(|(id, _)| slots.contains_key(id)).for_each(|(_, slot)| taken[slot.0] = true);
        let mut free = (0..).filter(|&slot| !taken[slot]);
        for (id, slot) in &mut slots {
            *slot =
                self.slots.get(id).copied().unwrap_or_else(|| (free.next().unwrap_or_default(), State::Cpu));
        }
        self.slots = slots;
    }

    /// Uploads what is still absent of a region that is held.
    pub fn fill(
        &mut self,
        device: &Device,
        region: &ResidentRegion,
        time: &mut TimeBudget,
    ) -> Result<(), Wait> {
        for (id, brick) in bricks(region) {
            if let (slot, State::Cpu) = self.slots[&id] {
                time.spend()?;
                device.write(&self.texture, self.origin(id), brick.shape, bytemuck::cast_slice(&brick.codes));
                self.slots.insert(id, (slot, State::Gpu));
            }
        }
        Ok(())
    }

    /// The first texel of a resident brick.
    pub fn origin(&self, id: ObjectId) -> [usize; 3] {
        let (slot, _) = self.slots[&id];
        [slot % ROW * BRICK_SHAPE[0], slot / ROW % ROW * BRICK_SHAPE[1], slot / (ROW * ROW) * BRICK_SHAPE[2]]
    }
}
