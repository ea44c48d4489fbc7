//! The brick pool: native bricks in equal slots of one texture.
//!
//! A texture for each field would not do: one global field of 137 levels takes 284 MB.

use std::collections::HashMap;

use skybrick_bricks::{BRICK_SHAPE, Brick, LoadedArray, ObjectId};

use super::device::{Device, Texture};
use crate::stream::Window;

/// Slots along x and y. The pool grows along z.
const ROW: usize = 8;
const SLOT_BYTES: usize = 2 * BRICK_SHAPE[0] * BRICK_SHAPE[1] * BRICK_SHAPE[2];

/// A 3-D texture is at most 2048 deep.
pub const MOST_BYTES: usize = 2048 / BRICK_SHAPE[2] * ROW * ROW * SLOT_BYTES;

pub struct Pool {
    pub texture: Texture,
    slots: HashMap<ObjectId, usize>,
}

/// A window's values, coordinates and ground.
pub fn arrays(window: &Window) -> [Option<&LoadedArray>; 3] {
    [Some(&window.field.values), window.field.coordinate.as_ref(), window.field.ground.as_ref()]
}

fn bricks<'a>(windows: &[&'a Window]) -> HashMap<ObjectId, &'a Brick> {
    let arrays = windows.iter().flat_map(|window| arrays(window)).flatten();
    arrays.flat_map(|array| &array.bricks).map(|(_, id, brick)| (*id, &**brick)).collect()
}

impl Pool {
    pub fn new(device: &Device, slots: usize) -> Self {
        let across = slots.clamp(1, ROW);
        let shape = [across, slots.div_ceil(across).clamp(1, ROW), slots.div_ceil(ROW * ROW).max(1)];
        let shape = [0, 1, 2].map(|axis| shape[axis] * BRICK_SHAPE[axis]);
        Self {
            texture: device.data(wgpu::TextureFormat::R16Uint, wgpu::TextureViewDimension::D3, shape),
            slots: HashMap::new(),
        }
    }

    pub fn bytes_for(windows: &[&Window]) -> usize {
        bricks(windows).len().next_multiple_of(ROW * ROW) * SLOT_BYTES
    }

    /// Makes the bricks of `windows` resident, and no others. Shrinks if it takes over `most_bytes`.
    pub fn hold(&mut self, device: &Device, windows: &[&Window], most_bytes: usize) {
        let bricks = bricks(windows);
        if bricks.len() * SLOT_BYTES > self.texture.bytes()
            || self.texture.bytes() > most_bytes.max(Self::bytes_for(windows))
        {
            self.texture.texture.destroy();
            *self = Self::new(device, bricks.len());
        }
        self.slots.retain(|id, _| bricks.contains_key(id));
        let mut taken = vec![false; self.texture.bytes() / SLOT_BYTES];
        self.slots.values().for_each(|&slot| taken[slot] = true);
        let absent: Vec<_> = bricks.into_iter().filter(|(id, _)| !self.slots.contains_key(id)).collect();
        for ((id, brick), slot) in absent.into_iter().zip((0..).filter(|&slot| !taken[slot])) {
            self.slots.insert(id, slot);
            device.write(&self.texture, self.origin(id), brick.shape, bytemuck::cast_slice(&brick.codes));
        }
    }

    /// The first texel of a resident brick.
    pub fn origin(&self, id: ObjectId) -> [usize; 3] {
        let slot = self.slots[&id];
        [slot % ROW * BRICK_SHAPE[0], slot / ROW % ROW * BRICK_SHAPE[1], slot / (ROW * ROW) * BRICK_SHAPE[2]]
    }
}
