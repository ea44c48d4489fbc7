//! Keeps on the GPU what the current picture needs and, as far as the budget goes, the next ones.

use std::rc::Rc;

use super::{
    device::{Device, Texture},
    display::{self, Bounds, Display},
    occupancy::Occupancy,
    picture::{Drawn, Picture},
    pool::Pool,
    skip::{self, Key, SkipFields},
    sweep_bounds::sweep_bounds,
    tables::{Tables, WindowUniform},
};
use crate::{
    data::{MOST_POOL_BYTES, Window, distinct},
    error::Wait,
    work::{Allowance, Job},
};

/// What one update has for making pictures resident.
pub struct Means {
    /// How many pictures to make room for, and the bytes for them.
    pub expected: usize,
    pub budget: usize,
    pub allowance: Allowance,
    /// Whether to work on any picture but the first.
    pub works_ahead: bool,
}

pub struct Resident {
    pub pool: Pool,
    pub tables: Texture,
    /// Of lattices, and of polar windows.
    pub displays: [Display; 2],
    pub skip: SkipFields,
    fastest_format: wgpu::TextureFormat,
    needs: Needs,
    /// One for each of all its windows.
    uniforms: Vec<WindowUniform>,
    /// How many pictures like the first there is room for.
    room: usize,
    /// The bounds of a window that is about to be resampled.
    gathering: Option<(Rc<Window>, Job<Option<Bounds>>)>,
    /// The first picture, once it can be drawn.
    drawable: Option<Picture>,
}

fn skip_key(layer: &Drawn, window: &Rc<Window>) -> Option<Key> {
    layer.look.raycast_intervals().map(|intervals| Key { window: window.clone(), intervals })
}

fn skip_keys(layer: &Drawn) -> impl Iterator<Item = Key> {
    layer.windows.iter().filter_map(|window| skip_key(layer, window))
}

/// The windows of some pictures.
#[derive(PartialEq)]
struct Needs {
    /// Of the display volumes.
    format: wgpu::TextureFormat,
    all: Vec<Rc<Window>>,
    /// Those that rays go through, for each display. Slices read only the bricks.
    resampled: [Vec<Rc<Window>>; 2],
}

impl Needs {
    fn of(pictures: &[&Picture], format: wgpu::TextureFormat) -> Self {
        let raycast = || pictures.iter().flat_map(|picture| picture.raycast()).flat_map(Drawn::all_windows);
        Self {
            format,
            all: distinct(pictures.iter().flat_map(|picture| picture.windows()).cloned()),
            resampled: [0, 1].map(|n| distinct(raycast().filter(|window| display_of(window) == n).cloned())),
        }
    }

    fn display_bytes(&self) -> usize {
        let bytes = |windows: &Vec<_>| display::bytes(self.format, &display::packing_for(windows));
        self.resampled.iter().map(bytes).fold(0, usize::saturating_add)
    }

    fn fit(&self, skip_fields: usize, budget: usize) -> bool {
        let pool = Pool::bytes_for(&borrowed(&self.all));
        pool <= MOST_POOL_BYTES
            && self.display_bytes().saturating_add(pool + skip_fields * skip::MOST_BYTES) <= budget
    }
}

fn display_of(window: &Window) -> usize {
    window.polar.is_some().into()
}

fn borrowed(windows: &[Rc<Window>]) -> Vec<&Window> {
    windows.iter().map(|window| &**window).collect()
}

impl Resident {
    pub fn new(device: &Device) -> Self {
        Self {
            pool: Pool::new(device, 1),
            tables: Tables::default().upload(device),
            displays: [(); 2].map(|()| Display::new(device, display::FORMAT, display::packing_for(&[]))),
            skip: SkipFields::new(device, &[]),
            fastest_format: display::fastest_format(device),
            needs: Needs::of(&[], display::FORMAT),
            uniforms: Vec::new(),
            room: 1,
            gathering: None,
            drawable: None,
        }
    }

    pub fn bytes(&self) -> usize {
        self.pool.texture.bytes() + self.tables.bytes() + self.skip.texture.bytes() + self.display_bytes()
    }

    fn display_bytes(&self) -> usize {
        self.displays.iter().map(|display| display.texture.bytes()).sum()
    }

    /// Makes the first picture resident, and as many of the others as fit. Tells whether the first can now
    /// be drawn, and whether more will follow in a later call, once the GPU has caught up.
    pub fn hold(&mut self, device: &Device, pictures: &[&Picture], means: Means) -> (bool, bool) {
        let Means { expected, budget, mut allowance, works_ahead } = means;
        let fit = |count: usize, format, budget| {
            Needs::of(&pictures[..count], format).fit(count * pictures[0].windows().count(), budget)
        };
        // Speed must not cost the room for the next time.
        let format = Some(self.fastest_format)
            .filter(|&format| format != display::FORMAT && fit(1, format, budget / expected.clamp(1, 2)))
            .unwrap_or(display::FORMAT);
        let count = (2..=pictures.len()).take_while(|&count| fit(count, format, budget)).last().unwrap_or(1);
        let pictures = &pictures[..count];
        let needs = Needs::of(pictures, format);
        if needs != self.needs {
            let copies = self.meet(device, needs, expected.div_ceil(count), budget);
            self.room = expected.min(count * copies);
        }
        let mut keys = distinct(pictures.iter().flat_map(|picture| &picture.layers).flat_map(skip_keys));
        // Room for the next times spares building this one's fields again.
        let room = self.room * distinct(pictures[0].layers.iter().flat_map(skip_keys)).len();
        keys = keys.iter().cycle().take(room.max(keys.len())).cloned().collect();
        self.skip.keep(device, &keys);

        // A picture that could be drawn stays so, even if its textures have had to grow.
        allowance.is_lifted = self.drawable.as_ref() == Some(pictures[0]);
        let (mut ready, due) = (0, if works_ahead { count } else { 1 });
        while ready < due && self.prepare(device, pictures[ready], &mut allowance, ready > 0).is_ok() {
            (ready, allowance.is_lifted) = (ready + 1, false);
        }
        self.drawable = (ready > 0).then(|| pictures[0].clone());
        (ready > 0, ready < due)
    }

    /// Takes a picture that is held as far toward being drawn as this update can.
    fn prepare(
        &mut self,
        device: &Device,
        picture: &Picture,
        allowance: &mut Allowance,
        is_ahead: bool,
    ) -> Result<(), Wait> {
        for window in picture.windows() {
            self.pool.fill(device, window, allowance)?;
            self.resample(device, window, allowance, is_ahead)?;
        }
        for layer in &picture.layers {
            let lacking: Vec<_> = skip_keys(layer).filter(|key| self.skip.find(key).is_none()).collect();
            let display = &mut self.displays[display_of(&layer.windows.whole)];
            if lacking.iter().any(|key| display.bounds(&key.window).is_none()) {
                return Err(Wait::Pending);
            }
            // A layer's fields are built together, or a threshold that keeps moving would never be drawn.
            if !lacking.is_empty() {
                allowance.spend()?;
            }
            for key in &lacking {
                self.skip.add(device, key, display.bounds(&key.window).ok_or(Wait::Pending)?);
            }
        }
        Ok(())
    }

    /// Goes on with a window's display volume, if it needs one.
    fn resample(
        &mut self,
        device: &Device,
        window: &Rc<Window>,
        allowance: &mut Allowance,
        is_ahead: bool,
    ) -> Result<(), Wait> {
        let n = display_of(window);
        if !self.needs.resampled[n].contains(window) || self.displays[n].is_resampled(window) {
            return Ok(());
        }
        if !self.displays[n].is_added(window) {
            self.gathering.take_if(|(gathered, _)| gathered != window);
            let own = window.clone();
            let start = || (window.clone(), Job::new(async move { sweep_bounds(&own).await }));
            let bounds = match window.polar {
                Some(_) => self.gathering.get_or_insert_with(start).1.advance(allowance)?,
                None => None,
            };
            self.displays[n].add(window, bounds);
            self.gathering = None;
        }
        allowance.spend()?;
        let voxels =
            if allowance.is_lifted { usize::MAX } else { display::voxels_at_a_time(device, is_ahead) };
        let uniform = self.table_uniform(window);
        self.displays[n].resample(device, window, uniform, [&self.pool.texture, &self.tables], voxels)
    }

    fn table_uniform(&self, window: &Rc<Window>) -> WindowUniform {
        self.needs.all.iter().position(|held| held == window).map(|n| self.uniforms[n]).unwrap_or_default()
    }

    /// A window of a layer of a picture that can be drawn.
    pub fn uniform(&self, layer: &Drawn, window: &Rc<Window>) -> WindowUniform {
        let mut uniform = self.table_uniform(window);
        uniform.display_origin = self.displays[display_of(window)].origin(window);
        uniform.skip_z =
            skip_key(layer, window).and_then(|key| self.skip.find(&key)).map_or(0, |found| found.0) as f32;
        uniform
    }

    pub fn occupancy(&self, layer: &Drawn, window: &Rc<Window>) -> Option<Occupancy> {
        self.skip.find(&skip_key(layer, window)?)?.1
    }

    /// Makes room for `needs`. A new texture gets that many `copies` of their slots, or as many as fit, which is returned.
    fn meet(&mut self, device: &Device, needs: Needs, copies: usize, budget: usize) -> usize {
        let all = borrowed(&needs.all);
        let (pool_bytes, display_bytes) = (Pool::bytes_for(&all), needs.display_bytes());
        // Growing later would mean resampling everything again.
        let skip_bytes = all.len() * skip::MOST_BYTES;
        let copies = copies.min(budget / display_bytes.saturating_add(pool_bytes + skip_bytes)).max(1);
        let is_over_budget = self.display_bytes() + pool_bytes > budget;
        for (display, windows) in self.displays.iter_mut().zip(&needs.resampled) {
            let packing = display::packing_for(windows);
            if is_over_budget && display.texture.bytes() > display::bytes(needs.format, &packing)
                || display.texture.texture.format() != needs.format
                || !display.hold(windows)
            {
                display.texture.texture.destroy();
                *display = Display::new(device, needs.format, packing.repeated(copies));
                assert!(display.hold(windows), "the packing was made for them");
            }
        }
        self.pool.hold(
            device,
            &all,
            copies,
            budget.saturating_sub(self.display_bytes() + copies * skip_bytes),
        );
        let mut tables = Tables::default();
        self.uniforms = all.iter().map(|window| tables.add(window, &self.pool)).collect();
        self.tables = tables.upload(device);
        self.gathering.take_if(|(window, _)| !needs.all.contains(window));
        self.needs = needs;
        copies
    }
}
