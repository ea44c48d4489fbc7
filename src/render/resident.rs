//! Keeps on the GPU what the current picture needs and, as far as the budget goes, the next ones.

use std::rc::Rc;

use super::{
    device::{Device, Texture},
    display::{self, Display},
    pool::Pool,
    skip::{Key, SkipFields},
    tables::{Tables, WindowUniform},
};
use crate::{
    picture::{Drawn, Picture},
    stream::Window,
};

pub struct Resident {
    pub pool: Pool,
    pub tables: Texture,
    pub display: Display,
    pub skip: SkipFields,
    windows: Vec<Rc<Window>>,
    uniforms: Vec<WindowUniform>,
}

fn skip_key(layer: &Drawn, window: &Rc<Window>) -> Option<Key> {
    layer.look.raycast_intervals().map(|intervals| Key { window: window.clone(), intervals })
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

fn windows_of(pictures: &[&Picture]) -> Vec<Rc<Window>> {
    distinct(
        pictures.iter().flat_map(|picture| &picture.layers).flat_map(|layer| layer.windows.iter()).cloned(),
    )
}

fn borrowed(windows: &[Rc<Window>]) -> Vec<&Window> {
    windows.iter().map(|window| &**window).collect()
}

impl Resident {
    pub fn new(device: &Device) -> Self {
        Self {
            pool: Pool::new(device, 1),
            tables: Tables::default().upload(device),
            display: Display::new(device, [1; 3], 1),
            skip: SkipFields::new(device, &[]),
            windows: Vec::new(),
            uniforms: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        [&self.pool.texture, &self.tables, &self.display.texture, &self.skip.texture]
            .map(Texture::bytes)
            .iter()
            .sum()
    }

    /// Makes the first picture resident, and as many of the others as fit in `budget` bytes. `expected`
    /// is how many pictures to make room for. Returns how many, from the first, can now be drawn, and
    /// whether more will follow when the GPU has caught up.
    pub fn hold(
        &mut self,
        device: &Device,
        pictures: &[&Picture],
        expected: usize,
        budget: usize,
    ) -> (usize, bool) {
        let fits = |windows: &[&Window]| {
            let shape = display::shape_for(windows);
            shape[2] <= 2048 && 4 * shape.iter().product::<usize>() + Pool::bytes_for(windows) <= budget
        };
        let count = (2..=pictures.len())
            .take_while(|&count| fits(&borrowed(&windows_of(&pictures[..count]))))
            .last()
            .unwrap_or(1);
        let pictures = &pictures[..count];
        let windows = windows_of(pictures);
        if windows != self.windows {
            self.hold_windows(device, windows, expected.div_ceil(count), budget);
        }

        let keys_of = |picture: &&Picture| -> Vec<Key> {
            picture
                .layers
                .iter()
                .flat_map(|layer| layer.windows.iter().filter_map(|window| skip_key(layer, window)))
                .collect()
        };
        self.skip.keep(device, &distinct(pictures.iter().flat_map(keys_of)));
        let mut is_ready = |key: &Key| {
            let bounds = self.display.bounds(&key.window);
            if let Some(bounds) = bounds.filter(|_| self.skip.first_slice(key).is_none()) {
                self.skip.add(device, key, bounds);
            }
            bounds.is_some()
        };
        let ready = pictures.iter().take_while(|picture| keys_of(picture).iter().all(&mut is_ready)).count();
        (ready, ready < count)
    }

    /// A window of a layer of a picture that can be drawn.
    pub fn uniform(&self, layer: &Drawn, window: &Rc<Window>) -> WindowUniform {
        let mut uniform =
            self.windows.iter().position(|held| held == window).map(|n| self.uniforms[n]).unwrap_or_default();
        uniform.display_z = self.display.first_slice(window).unwrap_or(0) as f32;
        uniform.skip_z =
            skip_key(layer, window).and_then(|key| self.skip.first_slice(&key)).unwrap_or(0) as i32;
        uniform
    }

    /// `copies` is how many times these windows' slots to allocate, if a new texture is needed anyway.
    fn hold_windows(&mut self, device: &Device, windows: Vec<Rc<Window>>, copies: usize, budget: usize) {
        let (held, pool_bytes) = (borrowed(&windows), Pool::bytes_for(&borrowed(&windows)));
        let [x, y, z] = display::shape_for(&held);
        let too_large = self.display.texture.bytes() + pool_bytes > budget
            && self.display.texture.bytes() > 4 * x * y * z;
        if too_large || !self.display.has_room(&held) {
            // Growing later would mean resampling everything again.
            let copies = copies.min(budget / (4 * x * y * z + pool_bytes).max(1)).min(2048 / z).max(1);
            self.display.texture.texture.destroy();
            self.display = Display::new(device, [x, y, z * copies], held.len() * copies);
        }
        self.pool.hold(device, &held, budget.saturating_sub(self.display.texture.bytes()));
        let mut tables = Tables::default();
        self.uniforms = held.iter().map(|window| tables.add(window, &self.pool)).collect();
        self.tables = tables.upload(device);

        self.display.keep(&windows);
        for (window, &uniform) in windows.iter().zip(&self.uniforms) {
            if self.display.first_slice(window).is_none() {
                self.display.add(device, window, uniform, [&self.pool.texture, &self.tables]);
            }
        }
        self.windows = windows;
    }
}
