//! Draws a [`Picture`]. `docs/internals/rendering.md` follows a frame through these modules.

#[macro_use]
mod uniform;

mod cache;
mod coasts;
mod colors;
mod device;
mod display;
mod flags;
mod footprint;
mod ground;
mod layers;
mod light;
mod lines;
pub mod marks;
mod members;
mod motion;
mod occupancy;
mod outlines;
mod panels;
mod pass;
pub mod picture;
mod pool;
mod program;
mod rays;
mod shadow;
mod skip;
mod slabs;
mod slice;
mod source;
mod step_size;
mod sweep_bounds;
mod sweep_tables;
mod tables;
mod targets;
mod terrain;
mod tessellation;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod uniforms;
mod view;

use std::rc::Rc;

pub use cache::UploadBudget;
pub use device::{Device, Texture};
use glam::{DVec2, DVec3};
pub use layers::{Passes, Staged, Tracer};

use self::{
    coasts::Coasts,
    ground::Ground,
    layers::{Coverage, Layers},
    lines::{Depth, DrawContext, Lines},
    marks::{MarkLines, MarkShot},
    panels::Pane,
    pass::Pass,
    picture::Picture,
    program::{LAYERS_FORMAT, PICK_FORMAT},
    shadow::Shadow,
    targets::{Painted, Targets},
    terrain::Terrain,
    view::ViewUniform,
};
use crate::{
    scene::{LayerKind, Scene},
    world::{
        camera::Camera,
        map::{Drape, Frame, Map, Style},
        space::Rect,
    },
};

/// How a frame's layers are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// With few rays, at this share of the full resolution.
    Moving(f64),
    /// With a ray for each pixel.
    Exact,
    /// The last frame, which was exact and shows the same, with more rays on its outlines.
    Smoothing,
}

/// All that one frame shows.
pub struct Shot<'a> {
    pub staged: Staged<'a>,
    /// Sized in the target's pixels.
    pub camera: Camera,
    pub effort: Effort,
    pub pixel_ratio: f64,
    pub style: Style,
    pub map: Option<(&'a Rc<Map>, &'a Frame)>,
    pub drape: Option<&'a Rc<Drape>>,
    pub marks: MarkShot<'a>,
    pub scene: &'a Scene,
}

/// What the GPU found under a pixel.
pub struct Picked {
    /// Its place in the picture.
    pub layer: usize,
    pub point: DVec3,
    /// As its region scales it.
    pub value: Option<f64>,
}

pub struct Renderer {
    pub device: Device,
    layers: Layers,
    ground: Option<Ground>,
    terrain: Option<Terrain>,
    shadow: Option<Shadow>,
    marks: Option<MarkLines>,
    targets: Option<Targets>,
    /// What is in those.
    painted: Painted,
    /// While there are several panels, each has its own of those.
    panes: Vec<Pane>,
    /// How many pipelines the device had after [`Self::compile_ahead`].
    compiled: usize,
}

impl Renderer {
    pub fn new(device: Device) -> Self {
        let layers = Layers::new(&device);
        let (ground, terrain, shadow, marks, targets, painted, panes, compiled) = Default::default();
        Self { device, layers, ground, terrain, shadow, marks, targets, painted, panes, compiled }
    }

    pub fn set_tracer(&mut self, tracer: Option<Tracer>) -> Option<Tracer> {
        std::mem::replace(&mut self.layers.tracer, tracer)
    }

    /// See [`cache::GpuCache::hold`].
    pub fn hold(&mut self, pictures: &[&Picture], upload: UploadBudget) -> (bool, bool) {
        self.layers.cache.hold(pictures, upload)
    }

    /// The last frame's layers alone, premultiplied, with the size of the corner that they fill.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn layers_texture(&self) -> Option<(&Texture, [usize; 2])> {
        self.targets.as_ref().map(|targets| (&targets.colors[0], targets.size))
    }

    /// Of the last moving frame: the rays of its coarsest level, and what `levels.wgsl` calls `splits` of the others.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn moving_rays(&self) -> (u32, impl Iterator<Item = &Texture>) {
        let pixels: u32 = self.painted.footprint.iter().map(|[x0, y0, x1, y1]| (x1 - x0) * (y1 - y0)).sum();
        let is_crowded = self.targets.iter().flat_map(|it| it.pyramid.get()).any(|it| it.was_crowded.get());
        let masks = self.targets.iter().filter(move |_| !is_crowded).flat_map(|targets| {
            let levels = targets.pyramid.get().into_iter().flat_map(|pyramid| &pyramid.levels);
            levels.map(|(_, masks)| masks).chain([&targets.masks])
        });
        (
            if is_crowded { pixels } else { pixels / motion::WIDEST_SPACING.pow(2) as u32 },
            masks.map(|masks| &masks.splits),
        )
    }

    /// The GPU memory that grows with the data and with the screen.
    pub fn bytes(&self) -> usize {
        self.layers.cache.bytes()
            + self.layers.members.as_ref().map_or(0, |members| members.texture.bytes())
            + self.layers.light.as_ref().map_or(0, |light| light.texture.bytes())
            + self.layers.coasts.as_ref().map_or(0, |coasts| coasts.texture.bytes())
            + self.terrain.as_ref().map_or(0, Terrain::bytes)
            + self.targets.as_ref().map_or(0, Targets::bytes)
            + self.panes.iter().map(Pane::bytes).sum::<usize>()
    }

    /// Brings all that lies around the layers up to date, keeping what has not changed.
    fn hold_scenery(&mut self, shot: &Shot) {
        let (device, staged, kept) = (&self.device, shot.staged, self.terrain.take());
        self.ground = shot.map.map(|(map, _)| Ground::of(self.ground.take(), device, map, shot.style));
        self.ground.iter_mut().for_each(|ground| ground.drape(device, shot.drape));
        let ground = self.ground.as_ref();
        self.terrain =
            shot.marks.relief.zip(ground).map(|(it, ground)| Terrain::of(kept, device, it, ground));
        self.shadow = ground.filter(|_| shot.scene.shadows).map(|_| {
            let kept = self.shadow.take().filter(|shadow| shadow.picture == staged.picture.without_slices());
            kept.unwrap_or_else(|| {
                Shadow::cast(device, &mut self.layers, staged, staged.space.padded_extent())
            })
        });
        let hides_map = staged.picture.raycast().any(|layer| layer.style.is_opaque_surface());
        let in_css = shot.camera.with_size(shot.camera.size / shot.pixel_ratio);
        let kept = self.layers.coasts.take();
        self.layers.coasts =
            ground.filter(|_| hides_map).and_then(|it| Coasts::of(kept, device, it, &in_css, staged.shown));
        self.marks = MarkLines::of(self.marks.take(), device, shot);
    }

    /// Tells whether [`Effort::Smoothing`] would add to the frame.
    fn draw(&mut self, shot: &Shot, target: &wgpu::Texture) -> bool {
        self.layers.hold_members(shot.staged.picture);
        self.layers.hold_light(shot.staged);
        self.hold_scenery(shot);
        let Self { device, layers, ground, terrain, shadow, marks, targets, painted, .. } = self;
        let size = [target.width(), target.height()].map(|side| side as usize);
        let scale = if let Effort::Moving(scale) = shot.effort { scale } else { 1.0 };
        let drawn = size.map(|side| (side as f64 * scale).ceil() as usize);
        targets.take_if(|targets| targets.whole_size() != size);
        let targets = targets.get_or_insert_with(|| Targets::new(device, &[LAYERS_FORMAT], size));
        targets.size = drawn;

        let context = |size, format, scale: f64, depth| {
            let view =
                ViewUniform::new(&shot.camera, Rect { low: DVec2::ZERO, high: shot.camera.size }, size);
            let (pixel_ratio, shadows) =
                ((shot.pixel_ratio * scale) as f32, shadow.as_ref().map(|it| &it.texture));
            DrawContext { device, view, format, pixel_ratio, depth, shadows }
        };
        let on_screen = context(size, target.format(), 1.0, Depth::Ignore);
        let in_depth = context(drawn, LAYERS_FORMAT, scale, Depth::Test);
        let has_slices = shot.staged.picture.count(LayerKind::Slice) > 0;
        let mut draw_layers = |encoder: &mut wgpu::CommandEncoder, view, coverage| {
            let in_depth = DrawContext { view, ..in_depth };
            let draw_solids = |pass: &mut wgpu::RenderPass| {
                if let Some(ground) = ground.as_ref() {
                    terrain
                        .iter()
                        .for_each(|terrain| terrain.draw(pass, &in_depth, ground, shot.staged.shown));
                    slice::levels(shot.staged).for_each(|level| ground.draw_on_slice(pass, &in_depth, level));
                }
                marks.iter().for_each(|marks| marks.draw(pass, &in_depth));
            };
            let solids = (has_slices || terrain.is_some() || marks.is_some()).then_some(&draw_solids as _);
            layers.draw(encoder, shot.staged, (Some(&shot.camera), view), targets, solids, coverage)
        };
        device.submit(|encoder| match shot.effort {
            Effort::Moving(_) => *painted = draw_layers(encoder, in_depth.view, Coverage::Moving),
            Effort::Exact => *painted = draw_layers(encoder, in_depth.view, Coverage::Every),
            Effort::Smoothing => {
                outlines::find(device, encoder, targets, &painted.footprint);
                for (count, jitter) in (1..).zip(outlines::JITTERS) {
                    draw_layers(encoder, in_depth.view.jittered(jitter), Coverage::Outlines);
                    outlines::average(device, encoder, targets, &painted.footprint, count);
                }
                (painted.has_outlines, painted.is_jagged) = (false, false);
            }
        });
        let draw_strokes = |pass: &mut wgpu::RenderPass, strokes| {
            Lines::upload(device, shot.staged.space, strokes)
                .iter()
                .for_each(|lines| lines.draw(pass, &on_screen, lines.pen));
        };

        device.submit(|encoder| {
            let (screen, clear) = (target.create_view(&Default::default()), shot.style.theme.background());
            let mut pass = Pass { colors: &[&screen], clear: Some(clear), ..Pass::default() }.begin(encoder);
            if let Some((ground, (_, frame))) = ground.as_ref().zip(shot.map) {
                ground.draw(&mut pass, &on_screen, frame.rect);
                draw_strokes(&mut pass, &frame.behind);
            }
            targets.compose(&mut pass, &on_screen, painted);
            if let Some((_, frame)) = shot.map {
                draw_strokes(&mut pass, &frame.in_front);
            }
        });
        painted.is_jagged
    }

    /// Compiles what a first drag or pick would wait for, by doing each on a few pixels.
    pub fn compile_ahead(&mut self, staged: Staged, camera: &Camera) {
        if self.compiled == self.device.pipeline_count() {
            return;
        }
        let size = [2 * motion::WIDEST_SPACING; 2];
        let targets = Targets::new(&self.device, &[LAYERS_FORMAT], size);
        let view = ViewUniform::new(camera, Rect { low: DVec2::ZERO, high: camera.size }, size);
        let no_solids = |_: &mut wgpu::RenderPass| {};
        let solids = (self.terrain.is_some() || self.marks.is_some()).then_some(&no_solids as _);
        self.device.submit(|encoder| {
            _ = self.layers.draw(encoder, staged, (Some(camera), view), &targets, solids, Coverage::Moving)
        });
        drop(self.pick(staged, camera, camera.size / 2.0));
        self.compiled = self.device.pipeline_count();
    }

    /// Traces the one ray through `pixel` of the camera's picture.
    pub fn pick(
        &mut self,
        staged: Staged,
        camera: &Camera,
        pixel: DVec2,
    ) -> impl Future<Output = Option<Picked>> + use<> {
        self.layers.hold_members(staged.picture);
        let first = self.pick_once(staged, camera, pixel);
        // A faint volume gives way to a slice behind it, and the shader cannot tell that from terrain.
        let picture = &staged.picture.without_slices();
        let may_have_missed = self.terrain.is_some()
            && picture.count(LayerKind::Volume) > 0
            && picture.layers.len() < staged.picture.layers.len();
        let second = may_have_missed.then(|| self.pick_once(Staged { picture, ..staged }, camera, pixel));
        async {
            match first.await {
                None => second?.await,
                picked => picked,
            }
        }
    }

    fn pick_once(
        &mut self,
        staged: Staged,
        camera: &Camera,
        pixel: DVec2,
    ) -> impl Future<Output = Option<Picked>> + use<> {
        let device = &self.device;
        let targets = Targets::new(device, &[PICK_FORMAT; 2], [1, 1]);
        let view = ViewUniform::new(camera, Rect { low: pixel - 0.5, high: pixel + 0.5 }, [1, 1]);
        let context = DrawContext {
            device,
            view,
            format: PICK_FORMAT,
            pixel_ratio: 1.0,
            depth: Depth::Test,
            shadows: None,
        };
        let hide = self.terrain.as_ref().zip(self.ground.as_ref()).map(|(terrain, ground)| {
            move |pass: &mut wgpu::RenderPass| terrain.draw(pass, &context, ground, staged.shown)
        });
        let solids = hide.as_ref().map(|hide| hide as _);
        device.submit(|encoder| {
            _ = self.layers.draw(encoder, staged, (Some(camera), view), &targets, solids, Coverage::Every)
        });
        let [point, layer] = [0, 1].map(|n| device.read(&targets.colors[n]));
        async {
            let [x, y, z, value] =
                bytemuck::pod_read_unaligned::<[f32; 4]>(&point.take().await?).map(f64::from);
            let [layer, has_value, ..] = bytemuck::pod_read_unaligned::<[u32; 4]>(&layer.take().await?);
            Some(Picked {
                layer: layer.checked_sub(1)? as usize,
                point: DVec3::new(x, y, z),
                value: (has_value == 1).then_some(value),
            })
        }
    }
}
