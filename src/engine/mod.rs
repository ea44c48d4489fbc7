//! The viewer's state: [`Command`]s go in, and a [`Snapshot`] comes out.
//!
//! After any command the host calls [`Viewer::update`], serves the cache's requests, and calls
//! [`Viewer::draw`] if [`Viewer::needs_draw`]. Nothing here blocks.

mod ahead;
mod command;
mod extreme;
mod handles;
mod mapping;
mod queries;
mod screen;
mod snapshot;
mod source;
mod states;
mod watch;

use std::rc::Rc;

use glam::{DVec2, Vec3Swizzles};
use skybrick_bricks::Manifest;
use skybrick_field::Time;

pub use command::Command;
pub use handles::Handle;
pub use queries::{Answer, Query, Question};
pub use screen::{Screen, Settings};
pub use snapshot::{Pick, Snapshot, State, Status};
pub use states::{GpuUse, Quality};
pub use watch::{Findings, Watch};

use self::{
    mapping::Mapping,
    states::{Canvas, NextUpdate, Plane, Residency},
};
use crate::{
    Error,
    data::{DataCache, Demand, LodSelector},
    error::Wait,
    gpu::{Device, Effort, Renderer, Shot, Staged, Tracer, UploadBudget, picture::Picture},
    layers::{
        flat::Section,
        resolve::{Frame, MAIN_DATASET, Resolver, needs_of},
    },
    scene::{ResolvedScene, Scene},
    work::TimeBudget,
    world::{
        camera::Camera,
        map::{self, Drape, Label, Map, Overlays, Style},
        space::Space,
    },
};

pub struct Viewer {
    /// What the user or the host chose.
    scene: Scene,
    resolved: ResolvedScene,
    settings: Settings,
    screen: Screen,
    resolver: Resolver,
    renderer: Renderer,
    /// What is on the GPU, with the scene that it came from.
    shown: Option<(Frame, ResolvedScene)>,
    /// The pictures of the next times, as far as they are ready.
    ahead: Vec<Picture>,
    /// Data are chosen for the view at rest, not for each step of a drag.
    lod: Option<LodSelector>,
    map: Option<Rc<Map>>,
    mapping: Mapping,
    overlays: Overlays,
    drape: Option<Rc<Drape>>,
    labels: Vec<Label>,
    /// The flat section of the last frame, and how many there have been.
    section: (Option<Section>, u32),
    queries: queries::Queries,
    watch: Watch,
    findings: Findings,
    quality: Quality,
    /// Why what is shown is not yet the scene at full quality.
    shortfall: Option<Wait>,
    notices: Vec<Error>,
    /// The time and member that were last asked for.
    asked_for: Option<(Time, usize)>,
    plane: Plane,
    residency: Residency,
    canvas: Canvas,
    next_update: NextUpdate,
}

impl Viewer {
    /// A viewer of the dataset at the URL `src`.
    pub fn new(device: Device, src: &str, screen: Screen, settings: Settings) -> Self {
        let mut resolver = Resolver::default();
        resolver.cache.open(src);
        Self {
            scene: Scene::default(),
            resolved: ResolvedScene::default(),
            settings,
            screen,
            resolver,
            renderer: Renderer::new(device),
            shown: None,
            ahead: Vec::new(),
            lod: None,
            map: None,
            mapping: Mapping::default(),
            overlays: Overlays::default(),
            drape: None,
            labels: Vec::new(),
            section: (None, 0),
            queries: Default::default(),
            watch: Watch::default(),
            findings: Findings::default(),
            quality: Quality::Exact,
            shortfall: Some(Wait::Pending),
            notices: Vec::new(),
            asked_for: None,
            plane: Plane::Known,
            residency: Residency::Uploading,
            canvas: Canvas::Blank,
            next_update: NextUpdate::OnChange,
        }
    }

    pub fn cache(&mut self) -> &mut DataCache {
        &mut self.resolver.cache
    }

    pub fn device(&self) -> &Device {
        &self.renderer.device
    }

    /// Replaces the way rays are traced, and returns the one before.
    pub fn set_tracer(&mut self, tracer: Option<Tracer>) -> Option<Tracer> {
        self.renderer.set_tracer(tracer)
    }

    /// Without the defaults, also where they came back unchanged in a later scene.
    pub fn chosen_scene(&self) -> &Scene {
        &self.scene
    }

    /// With the defaults, as far as their data have arrived. The picture may lag behind it.
    pub fn resolved_scene(&self) -> &Scene {
        &self.resolved
    }

    /// The scene's plane, once that is known.
    pub fn space(&self) -> Option<Rc<Space>> {
        self.resolver.space.clone()
    }

    /// The manifest that the next frame's data came from.
    pub fn shown_manifest(&self) -> Option<Rc<Manifest>> {
        self.shown.as_ref().map(|(shown, _)| shown.manifest.clone())
    }

    /// Brings everything as near to the scene as the data at hand allow.
    pub fn update(&mut self, gpu: GpuUse) {
        self.resolver.cache.scheduler.is_interactive = self.quality.is_dragged();
        if self.settings.memory_mb == 0 {
            self.shortfall = self.complete().err().or(Some(Wait::Pending));
            self.next_update = NextUpdate::OnChange;
            self.answer_queries();
        } else {
            self.prepare(gpu);
        }
        self.resolver.cache.end_round(self.cache_budget());
    }

    fn prepare(&mut self, gpu: GpuUse) {
        self.notices.clear();
        let held: Vec<_> = self.pictures().flat_map(Picture::regions).cloned().collect();
        self.resolver.streamer.begin_round(&held);
        self.resolver.streamer.only_previews = self.canvas == Canvas::Blank;
        self.shortfall = self.advance().err();
        let mut time_budget = TimeBudget::default();
        if let Some(space) = self.resolver.space.clone().filter(|_| self.resolved.map) {
            let outlines = self.advance_map(&space, &mut time_budget);
            self.shortfall = self.shortfall.take().or(outlines.err());
        }
        // Their files are asked for before those of later times.
        self.answer_queries();
        // Work for later times would delay this frame, but what is ready stays.
        let is_at_rest = self.shortfall.is_none() && self.is_drawn() && !self.quality.is_dragged();
        // A loop that is short of data keeps the line busy.
        if is_at_rest || self.quality.coarser_tiers() > 0 {
            self.ahead = self.resolve_ahead();
        } else if !self.pictures().take(1).flat_map(Picture::regions).all(|region| held.contains(region)) {
            self.ahead.clear();
        }
        self.resolver.streamer.end_round();
        let may_work_ahead = is_at_rest && self.queries.is_empty();
        let mut has_more =
            time_budget.has_put_off || may_work_ahead && gpu == GpuUse::Awaited && !self.ahead.is_empty();
        if let Some((shown, _)) = self.shown.as_ref().filter(|_| self.residency != Residency::Oversized) {
            let pictures: Vec<_> = [&shown.picture].into_iter().chain(&self.ahead).collect();
            let upload = UploadBudget {
                expected: 1 + self.times_ahead().len(),
                budget: self.data_budget(),
                time_budget,
                works_ahead: may_work_ahead && gpu == GpuUse::Free,
            };
            let (is_resident, is_unfinished) = self.renderer.hold(&pictures, upload);
            self.residency = if is_resident { Residency::Resident } else { Residency::Uploading };
            has_more |= is_unfinished;
        }
        if may_work_ahead && gpu == GpuUse::Free && !has_more {
            self.compile_ahead();
        }
        self.next_update = if has_more { NextUpdate::AfterGpu } else { NextUpdate::OnChange };
    }

    /// Whether to call [`Self::update`] again once the GPU has finished its work.
    pub fn waits_for_gpu(&self) -> bool {
        self.next_update == NextUpdate::AfterGpu || self.resolver.cache.scheduler.has_work()
    }

    pub fn is_drawable(&self) -> bool {
        self.residency == Residency::Resident
    }

    pub fn needs_draw(&self) -> bool {
        self.is_drawable() && !self.is_drawn()
    }

    /// Outlines are not smoothed for data that finer ones will replace.
    fn is_drawn(&self) -> bool {
        let smooths = self.quality == Quality::Smooth && self.shortfall.is_none();
        self.canvas == Canvas::Current || self.canvas == Canvas::Jagged && !smooths
    }

    /// Draws a frame, if there is anything to show, and tells whether there was.
    pub fn draw(&mut self, target: &wgpu::Texture) -> bool {
        let (Some(((shown, scene), space)), Some(camera)) =
            (self.shown.as_ref().zip(self.resolver.space.as_ref()), self.shown_camera())
        else {
            return false;
        };
        let (picture, style) = (&shown.picture, Style::new(self.screen.theme, &camera, space));
        let map = self.map.as_ref().filter(|_| scene.map);
        let frame = map.map(|map| map::Frame::new(map, &camera, picture.height, style, scene.units));
        let (panels, whole) = (self.panels(), DVec2::new(target.width().into(), target.height().into()));
        let ratio = whole / self.screen_size();
        let in_pixels = |css: DVec2| (css * ratio).round();
        let size = in_pixels(panels.size).max(DVec2::ONE);
        let pictures = Vec::from_iter((0..panels.count).map(|panel| picture.in_panel(panel)));
        let effort = match self.quality.moving_scale() {
            Some(scale) => Effort::Moving(scale),
            None if self.canvas == Canvas::Jagged && !self.is_drawn() => Effort::Smoothing,
            None => Effort::Exact,
        };
        let shot = |picture| Shot {
            staged: Staged { picture, space, shown: space.shown_around(camera.target.xy()) },
            camera: camera.with_size(size),
            effort,
            pixel_ratio: size.y / camera.size.y,
            style,
            map: map.zip(frame.as_ref()),
            drape: self.drape.as_ref(),
            marks: shown.marks.lines(&camera.with_size(size * camera.size.y / size.y)),
            scene,
        };
        let shots = Vec::from_iter(
            pictures.iter().map(shot).zip(panels.rects().map(|rect| in_pixels(rect.low).as_uvec2())),
        );
        let is_jagged = self.renderer.draw_panels(&shots, target);
        let labels = self.labels_of(&shown.marks, &camera, frame);
        let moved = |by: DVec2| {
            labels.iter().map(move |label| Label { at: (by + DVec2::from(label.at)).into(), ..label.clone() })
        };
        self.labels = panels.rects().flat_map(|rect| moved(rect.low)).collect();
        let section = Some(&shown.marks.section).filter(|section| !section.sample_sets.is_empty());
        if section != self.section.0.as_ref() {
            self.section = (section.cloned(), self.section.1 + 1);
        }
        self.canvas = if is_jagged { Canvas::Jagged } else { Canvas::Current };
        true
    }

    /// For reading back what the last frame has left.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The size of each cache by its name, for tests of leaks.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn cache_sizes(&self) -> [(&'static str, usize); 8] {
        let Resolver { cache, streamer, mark_cache, statistics, .. } = &self.resolver;
        [
            ("gpu bytes", self.renderer.bytes()),
            ("decoded bytes", cache.stores().map(|store| store.bytes()).sum()),
            ("objects", cache.stores().map(|store| store.count()).sum()),
            ("regions", streamer.counts()[0]),
            ("builders", streamer.counts()[1]),
            ("marks", mark_cache.count()),
            ("statistics", statistics.len()),
            ("questions", self.queries.len()),
        ]
    }

    /// Whether all data that the scene needs are at hand.
    pub fn is_loaded(&self) -> bool {
        self.shortfall.is_none() && self.is_drawable()
    }

    pub fn manifest(&self) -> Option<Rc<Manifest>> {
        self.resolver.cache.manifest(MAIN_DATASET).ok()
    }

    /// The camera follows the scene at once, even while the layers' data are on their way.
    fn shown_camera(&self) -> Option<Camera> {
        let (shown, scene) = self.shown.as_ref().filter(|_| self.is_drawable())?;
        Some(Camera::new(
            &scene.camera,
            self.resolver.space.as_ref()?,
            shown.picture.height,
            self.panels().size,
        ))
    }

    fn advance(&mut self) -> Result<(), Wait> {
        let completed = self.complete();
        // A camera that has gone ahead with its storm waits for the picture of that time.
        let followed = |scene: &Scene| scene.storm.filter(|storm| storm.follow).map(|storm| storm.now);
        let is_ahead =
            |scene: &Scene| followed(scene).zip(followed(&self.resolved)).is_some_and(|(a, b)| a != b);
        let is_placed = self.resolved.camera.distance_km.is_some();
        if let Some((_, scene)) = self.shown.as_mut().filter(|(_, scene)| is_placed && !is_ahead(scene)) {
            self.canvas.expire_if(scene.camera != self.resolved.camera);
            scene.camera = self.resolved.camera;
        }
        let (space, height) = completed?;
        let time = self.resolver.time_of(&self.resolved)?;
        if let Some(wanted) = self.resolved.time.filter(|&wanted| wanted != time) {
            self.notices.push(Error::Absent(format!("the dataset has nothing for {wanted}; showing {time}")));
        }

        // What failed while it was being prefetched, or on an earlier visit, may well be there now.
        let asked_for = (time, self.resolved.member);
        if self.asked_for.replace(asked_for).is_some_and(|earlier| earlier != asked_for) {
            self.resolver.cache.retry_objects();
        }

        let fields: Vec<_> =
            self.resolver.fields_of(&self.resolved, time).into_iter().map(|it| it.0).collect();
        let size = self.panels_of(&self.resolved).size * DVec2::from(self.pixel_size().map(f64::from))
            / self.screen_size();
        let moving = Camera::new(&self.resolved.camera, &space, height, size.round().max(DVec2::ONE));
        let camera = self.lod.filter(|_| self.quality.is_dragged()).map_or(moving, |lod| lod.camera);
        let demand = Demand {
            fields: &fields,
            budget: self.data_budget(),
            has_surfaces: needs_of(&self.resolved).any(|need| need.is_searched),
            has_next_time: self.settings.prefetch && self.manifest().is_some_and(|it| it.times.len() > 1),
        };
        let mut lod = LodSelector::new(&space, camera, height, demand);
        (lod.full_resolution, lod.coarser) = (self.settings.full_resolution, self.quality.coarser_tiers());
        self.lod = Some(lod);

        let interactive = self.quality.is_dragged();
        let mut resolved = self.resolver.resolve(&self.resolved, time, &space, &lod, interactive)?;
        if self.resolver.streamer.shortfall.is_some() && lod.is_exceeded_by(resolved.picture.regions()) {
            lod.is_strict = true;
            resolved = self.resolver.resolve(&self.resolved, time, &space, &lod, interactive)?;
        }
        // A loop would flicker if each step began with its preview.
        if let Some(wait) =
            self.resolver.streamer.shortfall.clone().filter(|_| lod.coarser > 0 && self.is_drawable())
        {
            return Err(wait);
        }
        let shown = Some((resolved, self.resolved.clone()));
        self.canvas.expire_if(shown != self.shown);
        self.shown = shown;
        if self.residency == Residency::Oversized {
            self.residency = Residency::Uploading;
        }
        self.resolver.streamer.shortfall.clone().map_or(Ok(()), Err)
    }

    /// The one that is shown, then those of the next times.
    fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.shown.iter().map(|(shown, _)| &shown.picture).chain(&self.ahead)
    }
}
