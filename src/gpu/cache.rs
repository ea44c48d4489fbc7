//! Keeps on the GPU what the current picture needs and, as far as the budget goes, the next ones.

use std::rc::Rc;

use super::{
    device::{Device, Texture},
    display::{self, Bounds, Display, State},
    occupancy::Occupancy,
    picture::{Picture, ResolvedLayer},
    pool::Pool,
    skip::{self, Key, SkipFields},
    sweep_bounds::sweep_bounds,
    tables::{RegionUniform, Tables},
};
use crate::{
    data::{MOST_POOL_BYTES, ResidentRegion, distinct},
    error::Wait,
    work::{Job, TimeBudget},
};

/// What one update has for making pictures resident.
pub struct UploadBudget {
    /// How many pictures to make room for, and the bytes for them.
    pub expected: usize,
    pub budget: usize,
    pub time_budget: TimeBudget,
    /// Whether to work on any picture but the first.
    pub works_ahead: bool,
}

pub struct GpuCache {
    pub device: Device,
    pub pool: Pool,
    pub tables: Texture,
    /// Of lattices, and of polar regions.
    pub displays: [Display; 2],
    pub skip: SkipFields,
    fastest_format: wgpu::TextureFormat,
    needs: Needs,
    /// One for each of all its regions.
    uniforms: Vec<RegionUniform>,
    /// How many pictures like the first there is room for.
    room: usize,
    /// The bounds of a region that is about to be resampled.
    gathering: Option<(Rc<ResidentRegion>, Job<Option<Bounds>>)>,
    /// The first picture, once it can be drawn.
    drawable: Option<Picture>,
}

fn skip_key(layer: &ResolvedLayer, region: &Rc<ResidentRegion>) -> Option<Key> {
    let capped = layer.style.capped().filter(|_| region.plan.is_whole);
    layer.style.raycast_intervals().map(|intervals| Key { region: region.clone(), intervals, capped })
}

fn skip_keys(layer: &ResolvedLayer) -> impl Iterator<Item = Key> {
    layer.regions.iter().filter_map(|region| skip_key(layer, region))
}

/// The regions of some pictures.
#[derive(PartialEq)]
struct Needs {
    /// Of the display volumes.
    format: wgpu::TextureFormat,
    all: Vec<Rc<ResidentRegion>>,
    /// Those that rays go through, for each display. Slices read only the bricks.
    resampled: [Vec<Rc<ResidentRegion>>; 2],
}

impl Needs {
    fn of(pictures: &[&Picture], format: wgpu::TextureFormat) -> Self {
        let raycast =
            || pictures.iter().flat_map(|picture| picture.raycast()).flat_map(ResolvedLayer::all_regions);
        Self {
            format,
            all: distinct(pictures.iter().flat_map(|picture| picture.regions()).cloned()),
            resampled: [0, 1].map(|n| distinct(raycast().filter(|region| display_of(region) == n).cloned())),
        }
    }

    fn display_bytes(&self) -> usize {
        let bytes = |regions: &Vec<_>| display::bytes(self.format, &display::layout_for(regions));
        self.resampled.iter().map(bytes).fold(0, usize::saturating_add)
    }

    fn fit(&self, skip_fields: usize, budget: usize) -> bool {
        let pool = Pool::bytes_for(&self.all);
        pool <= MOST_POOL_BYTES
            && self.display_bytes().saturating_add(pool + skip_fields * skip::MOST_BYTES) <= budget
    }
}

fn display_of(region: &ResidentRegion) -> usize {
    region.polar.is_some().into()
}

impl GpuCache {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            pool: Pool::new(device, 1),
            tables: Tables::default().upload(device),
            displays: [(); 2].map(|()| Display::new(device, display::FORMAT, display::layout_for(&[]))),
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
    pub fn hold(&mut self, pictures: &[&Picture], upload: UploadBudget) -> (bool, bool) {
        let UploadBudget { expected, budget, mut time_budget, works_ahead } = upload;
        let fit = |count: usize, format, budget| {
            Needs::of(&pictures[..count], format).fit(count * pictures[0].regions().count(), budget)
        };
        // Speed must not cost the room for the next time.
        let format = Some(self.fastest_format)
            .filter(|&format| format != display::FORMAT && fit(1, format, budget / expected.clamp(1, 2)))
            .unwrap_or(display::FORMAT);
        let count = (2..=pictures.len()).take_while(|&count| fit(count, format, budget)).last().unwrap_or(1);
        let pictures = &pictures[..count];
        let needs = Needs::of(pictures, format);
        if needs != self.needs {
            let copies = self.meet(needs, expected.div_ceil(count), budget);
            self.room = expected.min(count * copies);
        }
        let mut keys = distinct(pictures.iter().flat_map(|picture| &picture.layers).flat_map(skip_keys));
        // Room for the next times spares building this one's fields again.
        let room = self.room * distinct(pictures[0].layers.iter().flat_map(skip_keys)).len();
        keys = keys.iter().cycle().take(room.max(keys.len())).cloned().collect();
        self.skip.keep(&self.device, &keys);

        // A picture that could be drawn stays so, even if its textures have had to grow.
        time_budget.is_lifted = self.drawable.as_ref() == Some(pictures[0]);
        let (mut ready, due) = (0, if works_ahead { count } else { 1 });
        while ready < due && self.prepare(pictures[ready], &mut time_budget, ready > 0).is_ok() {
            (ready, time_budget.is_lifted) = (ready + 1, false);
        }
        self.drawable = (ready > 0).then(|| pictures[0].clone());
        (ready > 0, ready < due)
    }

    /// Takes a picture that is held as far toward being drawn as this update can.
    fn prepare(&mut self, picture: &Picture, time: &mut TimeBudget, is_ahead: bool) -> Result<(), Wait> {
        for region in picture.regions() {
            self.pool.fill(&self.device, region, time)?;
            self.resample(region, time, is_ahead)?;
        }
        for layer in &picture.layers {
            let lacking: Vec<_> = skip_keys(layer).filter(|key| self.skip.find(key).is_none()).collect();
            let display = &mut self.displays[display_of(&layer.regions.whole)];
            if lacking.iter().any(|key| display.bounds(&key.region).is_none()) {
                return Err(Wait::Pending);
            }
            // A layer's fields are built together, or a threshold that keeps moving would never be drawn.
            if !lacking.is_empty() {
                time.spend()?;
            }
            for key in &lacking {
                self.skip.add(&self.device, key, display.bounds(&key.region).ok_or(Wait::Pending)?);
            }
        }
        Ok(())
    }

    /// Goes on with a region's display volume, if it needs one.
    fn resample(
        &mut self,
        region: &Rc<ResidentRegion>,
        time: &mut TimeBudget,
        is_ahead: bool,
    ) -> Result<(), Wait> {
        let n = display_of(region);
        let Some(state) = self.displays[n].state(region).filter(|&it| it != State::Gpu) else {
            return Ok(());
        };
        if state == State::Queued {
            self.gathering.take_if(|(gathered, _)| gathered != region);
            let own = region.clone();
            let start = || (region.clone(), Job::new(async move { sweep_bounds(&own).await }));
            let bounds = match region.polar {
                Some(_) => self.gathering.get_or_insert_with(start).1.advance(time)?,
                None => None,
            };
            self.displays[n].start(region, bounds);
            self.gathering = None;
        }
        time.spend()?;
        let voxels =
            if time.is_lifted { usize::MAX } else { display::voxels_at_a_time(&self.device, is_ahead) };
        let uniform = self.table_uniform(region);
        self.displays[n].resample(&self.device, region, uniform, [&self.pool.texture, &self.tables], voxels)
    }

    fn table_uniform(&self, region: &Rc<ResidentRegion>) -> RegionUniform {
        self.needs.all.iter().position(|held| held == region).map(|n| self.uniforms[n]).unwrap_or_default()
    }

    /// A region of a layer of a picture that can be drawn.
    pub fn uniform(&self, layer: &ResolvedLayer, region: &Rc<ResidentRegion>) -> RegionUniform {
        let mut uniform = self.table_uniform(region);
        uniform.display_origin = self.displays[display_of(region)].origin(region);
        uniform.skip_z =
            skip_key(layer, region).and_then(|key| self.skip.find(&key)).map_or(0, |found| found.0) as f32;
        uniform
    }

    pub fn occupancy(&self, layer: &ResolvedLayer, region: &Rc<ResidentRegion>) -> Option<Occupancy> {
        self.skip.find(&skip_key(layer, region)?)?.1
    }

    /// Makes room for `needs`. A new texture gets that many `copies` of their slots, or as many as fit, which is returned.
    fn meet(&mut self, needs: Needs, copies: usize, budget: usize) -> usize {
        let all = &needs.all;
        let (pool_bytes, display_bytes) = (Pool::bytes_for(all), needs.display_bytes());
        // Growing later would mean resampling everything again.
        let skip_bytes = all.len() * skip::MOST_BYTES;
        let copies = copies.min(budget / display_bytes.saturating_add(pool_bytes + skip_bytes)).max(1);
        let is_over_budget = self.display_bytes() + pool_bytes > budget;
        for (display, regions) in self.displays.iter_mut().zip(&needs.resampled) {
            let layout = display::layout_for(regions);
            if is_over_budget && display.texture.bytes() > display::bytes(needs.format, &layout)
                || display.texture.texture.format() != needs.format
                || !display.hold(regions)
            {
                display.texture.texture.destroy();
                *display = Display::new(&self.device, needs.format, layout.repeated(copies));
                assert!(display.hold(regions), "the layout was made for them");
            }
        }
        let left = budget.saturating_sub(self.display_bytes() + copies * skip_bytes);
        self.pool.hold(&self.device, all, copies, left);
        let mut tables = Tables::default();
        self.uniforms = all.iter().map(|region| tables.add(region, &self.pool)).collect();
        self.tables = tables.upload(&self.device);
        self.gathering.take_if(|(region, _)| !needs.all.contains(region));
        self.needs = needs;
        copies
    }
}
