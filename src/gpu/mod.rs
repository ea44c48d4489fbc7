//! Draws a [`Picture`]. `docs/rendering.md` follows a frame through these modules.

#[macro_use]
mod uniform;

mod cache;
mod colors;
mod device;
mod display;
mod flags;
mod footprint;
mod ground;
mod layers;
mod lines;
pub mod marks;
mod members;
mod occupancy;
mod pass;
pub mod picture;
mod pool;
mod program;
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
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod uniforms;
mod view;

use std::rc::Rc;

pub use cache::UploadBudget;
pub use device::{Device, Texture};
use glam::{DVec2, DVec3, Vec2};
pub use layers::{Passes, Staged, Tracer};

use self::{
    device::Bind,
    ground::Ground,
    layers::Layers,
    lines::{Depth, Lines, Sheet},
    marks::{MarkLines, MarkShot},
    pass::Pass,
    picture::Picture,
    program::{LAYERS_FORMAT, PICK_FORMAT, Program},
    shadow::Shadow,
    targets::Targets,
    terrain::Terrain,
    view::ViewUniform,
};
use crate::{
    scene::{LayerKind, Scene},
    world::{
        camera::Camera,
        map::{Frame, Map, Style},
        space::Rect,
    },
};

uniform! {
    /// `Compose` in `compose.wgsl`, which explains its members.
    struct ComposeUniform {
        pixel: [f32; 2],
        texel: [f32; 2],
        limit: [f32; 2],
        padding: [f32; 2],
    }
}

/// All that one frame shows.
pub struct Shot<'a> {
    pub staged: Staged<'a>,
    /// Sized in the target's pixels.
    pub camera: Camera,
    /// Layers are raycast at this share of the full resolution.
    pub scale: f64,
    pub pixel_ratio: f64,
    pub style: Style,
    pub map: Option<(&'a Rc<Map>, &'a Frame)>,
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
}

impl Renderer {
    pub fn new(device: Device) -> Self {
        Self {
            layers: Layers::new(&device),
            device,
            ground: None,
            terrain: None,
            shadow: None,
            marks: None,
            targets: None,
        }
    }

    pub fn set_tracer(&mut self, tracer: Option<Tracer>) -> Option<Tracer> {
        std::mem::replace(&mut self.layers.tracer, tracer)
    }

    /// See [`cache::GpuCache::hold`].
    pub fn hold(&mut self, pictures: &[&Picture], upload: UploadBudget) -> (bool, bool) {
        self.layers.cache.hold(&self.device, pictures, upload)
    }

    pub fn layers_texture(&self) -> Option<(&Texture, [usize; 2])> {
        self.targets.as_ref().map(|targets| (&targets.colors[0], targets.size))
    }

    /// The GPU memory that grows with the data and with the screen.
    pub fn bytes(&self) -> usize {
        self.layers.cache.bytes()
            + self.layers.members.as_ref().map_or(0, |members| members.texture.bytes())
            + self.terrain.as_ref().map_or(0, Terrain::bytes)
            + self.targets.as_ref().map_or(0, Targets::bytes)
    }

    pub fn draw(&mut self, shot: &Shot, target: &wgpu::Texture) {
        let (device, picture) = (&self.device, shot.staged.picture);
        let size = [target.width(), target.height()].map(|side| side as usize);
        let drawn = size.map(|side| (side as f64 * shot.scale).ceil() as usize);
        self.targets.take_if(|targets| targets.colors[0].shape()[..2] != size);
        let targets = self.targets.get_or_insert_with(|| Targets::new(device, &[LAYERS_FORMAT], size));
        targets.size = drawn;
        let targets = &*targets;
        self.layers.hold_members(device, picture);

        self.ground = shot.map.map(|(map, _)| Ground::of(self.ground.take(), device, map, shot.style));
        let (kept, relief) = (self.terrain.take(), shot.marks.relief);
        self.terrain = relief
            .zip(self.ground.as_ref())
            .map(|(relief, ground)| Terrain::of(kept, device, relief, ground));
        self.shadow = self.ground.as_ref().filter(|_| shot.scene.shadows).map(|ground| {
            let kept = self.shadow.take().filter(|shadow| shadow.picture == picture.without_slices());
            kept.unwrap_or_else(|| Shadow::cast(device, &mut self.layers, shot.staged, ground.map.rect))
        });

        self.marks = MarkLines::of(self.marks.take(), device, shot, relief);

        let whole = Rect { low: DVec2::ZERO, high: shot.camera.size };
        let sheet = Sheet {
            view: ViewUniform::new(&shot.camera, whole, size),
            format: target.format(),
            pixel_ratio: shot.pixel_ratio as f32,
            depth: Depth::Ignore,
        };
        let slice_sheet = Sheet {
            view: ViewUniform::new(&shot.camera, whole, drawn),
            format: LAYERS_FORMAT,
            pixel_ratio: (shot.pixel_ratio * shot.scale) as f32,
            depth: Depth::Test,
        };
        let shadows = self.shadow.as_ref().map(|shadow| &shadow.texture);
        let draw_solids = |pass: &mut wgpu::RenderPass| {
            if let Some(ground) = &self.ground {
                if let Some(terrain) = &self.terrain {
                    terrain.draw(device, pass, &slice_sheet, (ground, shot.staged.shown), shadows);
                }
                slice::levels(shot.staged)
                    .for_each(|level| ground.draw_on_slice(device, pass, &slice_sheet, level));
            }
            if let Some(marks) = &self.marks {
                marks.draw(device, pass, &slice_sheet);
            }
        };
        let has_solids =
            self.terrain.is_some() || self.marks.is_some() || picture.count(LayerKind::Slice) > 0;
        let [all, used] = [size, drawn].map(|size| Vec2::from(size.map(|side| side as f32)));
        let [pixel, texel, limit] = [used / all, Vec2::ONE, used - 0.5].map(|texels| (texels / all).into());
        let sizes = ComposeUniform { pixel, texel, limit, padding: [0.0; 2] };
        let compose = [
            Bind::Options.uniform(&sizes),
            Bind::Input.texture(&targets.colors[0]),
            Bind::Sampler.sampler(false),
        ];
        let draw_strokes = |pass: &mut wgpu::RenderPass, strokes| {
            Lines::upload(device, strokes)
                .iter()
                .for_each(|lines| lines.draw(device, pass, &sheet, lines.pen));
        };

        device.submit(|encoder| {
            let painted = self.layers.draw(
                device,
                encoder,
                shot.staged,
                slice_sheet.view,
                targets,
                has_solids.then_some(&draw_solids),
            );

            let (screen, clear) =
                (target.create_view(&Default::default()), Some(shot.style.theme.background()));
            let mut pass = Pass { colors: &[&screen], clear, ..Pass::default() }.begin(encoder);
            if let Some((ground, (_, frame))) = self.ground.as_ref().zip(shot.map) {
                ground.draw(device, &mut pass, &sheet, frame.rect, shadows);
                draw_strokes(&mut pass, &frame.behind);
            }
            let program = Program::Compose { format: sheet.format, smooths: painted.has_outlines };
            let enlarged = |rectangle: &[u32; 4]| {
                [0, 1, 2, 3].map(|n| (rectangle[n] as usize * size[n % 2] / drawn[n % 2]) as u32)
            };
            device
                .prepare(program, &compose)
                .cover_within(&mut pass, &Vec::from_iter(painted.footprint.iter().map(enlarged)));
            pass.set_scissor_rect(0, 0, target.width(), target.height());
            if let Some((_, frame)) = shot.map {
                draw_strokes(&mut pass, &frame.in_front);
            }
        });
    }

    /// Traces the one ray through `pixel` of the camera's picture.
    pub fn pick(
        &mut self,
        staged: Staged,
        camera: &Camera,
        pixel: DVec2,
    ) -> impl Future<Output = Option<Picked>> + use<> {
        self.layers.hold_members(&self.device, staged.picture);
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
        let hide = self.terrain.as_ref().zip(self.ground.as_ref()).map(|(terrain, ground)| {
            move |pass: &mut wgpu::RenderPass| terrain.hide(device, pass, &view, (ground, staged.shown))
        });
        let solids = hide.as_ref().map(|hide| hide as _);
        device.submit(|encoder| _ = self.layers.draw(device, encoder, staged, view, &targets, solids));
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
