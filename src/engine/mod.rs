//! The viewer's state, and the steps by which a host drives it.
//!
//! After any change the host calls [`Viewer::update`], serves the cache's requests, and calls
//! [`Viewer::draw`] if [`Viewer::needs_draw`]. Nothing here blocks.

mod ahead;
mod column;
mod extreme;
mod fields;
mod handles;
mod look;
mod marks;
mod queries;
mod resolve;
mod scale;
mod screen;
mod source;
mod status;
mod surveys;
mod times;

use std::rc::Rc;

use glam::{DVec2, Vec3Swizzles};
use skybrick_bricks::Manifest;
use skybrick_field::Time;

pub use handles::Handle;
pub use queries::{Answer, Query, Question};
pub use resolve::Resolver;
pub use screen::{Screen, Settings};
pub use status::{LayerStatus, Pick, Quantity, State, Status};

use self::resolve::{MAIN_DATASET, Resolved, height_of};
use crate::{
    Error,
    data::{DataCache, Demand, LodSelector},
    error::Wait,
    gpu::{Device, Renderer, Shot, Staged, Tracer, UploadBudget, picture::Picture},
    layers::flat::Section,
    scene::{LayerKind, Scene},
    work::{Job, TimeBudget},
    world::{
        camera::{Camera, Gesture},
        map::{Atlas, Frame, Label, Map, Overlays, Style},
        space::Space,
    },
};

pub struct Viewer {
    scene: Scene,
    settings: Settings,
    screen: Screen,
    resolver: Resolver,
    renderer: Renderer,
    /// What is on the GPU, with the scene that it came from.
    shown: Option<(Resolved, Scene)>,
    /// The pictures of the next times, as far as they are ready.
    ahead: Vec<Picture>,
    /// Data are chosen for the view at rest, not for each step of a drag.
    lod: Option<LodSelector>,
    /// The map, and whether its atlas is there.
    map: Option<(Rc<Map>, bool)>,
    atlas: Option<Job<Result<Rc<Atlas>, String>>>,
    overlays: Overlays,
    labels: Vec<Label>,
    /// The flat section of the last frame, and how many there have been.
    section: (Option<Section>, u32),
    queries: queries::Queries,
    /// While dragging: the share of the full resolution to draw at.
    drag_scale: Option<f64>,
    /// Why what is shown is not yet the scene at full quality.
    shortfall: Option<Wait>,
    notices: Vec<Error>,
    /// Whether the dataset has changed since its plane was found.
    doubts_space: bool,
    /// Whether what is shown was chosen for more memory than there now is.
    is_oversized: bool,
    /// The time and member that were last asked for.
    asked_for: Option<(Time, usize)>,
    /// Until a first frame, only previews are fetched: no finer bricks, and no outlines.
    pub(crate) may_sharpen: bool,
    /// Whether the host waits to use the GPU, which work for later times must then leave free.
    pub(crate) is_awaited: bool,
    is_drawable: bool,
    is_drawn: bool,
    waits_for_gpu: bool,
}

impl Viewer {
    /// A viewer of the dataset at the URL `src`.
    pub fn new(device: Device, src: &str, screen: Screen, settings: Settings) -> Self {
        let mut resolver = Resolver::default();
        resolver.cache.open(src);
        Self {
            scene: Scene::default(),
            settings,
            screen,
            resolver,
            renderer: Renderer::new(device),
            shown: None,
            ahead: Vec::new(),
            lod: None,
            map: None,
            atlas: None,
            overlays: Overlays::default(),
            labels: Vec::new(),
            section: (None, 0),
            queries: Default::default(),
            drag_scale: None,
            shortfall: Some(Wait::Pending),
            notices: Vec::new(),
            doubts_space: false,
            is_oversized: false,
            asked_for: None,
            may_sharpen: false,
            is_awaited: false,
            is_drawable: false,
            is_drawn: false,
            waits_for_gpu: false,
        }
    }

    pub fn cache(&mut self) -> &mut DataCache {
        &mut self.resolver.cache
    }

    pub fn device(&self) -> &Device {
        &self.renderer.device
    }

    /// Carries on with another device, after the first was lost.
    pub fn set_device(&mut self, device: Device) {
        self.renderer = Renderer::new(device);
        (self.is_drawable, self.is_drawn) = (false, false);
    }

    /// Replaces the way rays are traced, and returns the one before.
    pub fn set_tracer(&mut self, tracer: Option<Tracer>) -> Option<Tracer> {
        self.renderer.set_tracer(tracer)
    }

    /// What was left out has been filled in, as far as its data have arrived.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene that the next frame shows, which may lag behind [`Self::scene`].
    pub fn shown_scene(&self) -> Option<&Scene> {
        self.shown.as_ref().map(|(_, scene)| scene)
    }

    /// The manifest that that frame's data came from.
    pub fn shown_manifest(&self) -> Option<Rc<Manifest>> {
        self.shown.as_ref().map(|(shown, _)| shown.manifest.clone())
    }

    pub fn set_scene(&mut self, scene: Scene) {
        self.scene = scene;
        self.shortfall = Some(Wait::Pending);
    }

    pub fn set_overlays(&mut self, overlays: Overlays) {
        (self.overlays, self.map) = (overlays, None);
        self.shortfall = Some(Wait::Pending);
    }

    /// While a drag lasts, `Some` share of the full resolution to draw at.
    pub fn set_drag_scale(&mut self, scale: Option<f64>) {
        self.is_drawn &= scale.is_some() || self.drag_scale.is_none();
        self.drag_scale = scale.map(|scale| scale.clamp(0.1, 1.0));
    }

    pub fn move_camera(&mut self, gesture: Gesture) {
        if let Some((space, height)) = self.resolver.space.as_ref().zip(height_of(&self.scene)) {
            let mut camera = Camera::new(&self.scene.camera, space, height, self.css_size());
            camera.apply(gesture, space);
            camera.store(&mut self.scene.camera, space);
        }
    }

    /// Brings everything as near to the scene as the data at hand allow.
    pub fn update(&mut self) {
        self.resolver.cache.scheduler.is_interactive = self.drag_scale.is_some();
        if self.settings.memory_mb == 0 {
            self.shortfall = self.complete().err().or(Some(Wait::Pending));
            self.waits_for_gpu = false;
            self.answer_queries();
        } else {
            self.prepare();
        }
        self.resolver.cache.end_round(self.cache_budget());
    }

    fn prepare(&mut self) {
        self.notices.clear();
        let held: Vec<_> = self.pictures().flat_map(Picture::regions).cloned().collect();
        self.resolver.streamer.begin_round(&held);
        self.resolver.streamer.only_previews = !self.may_sharpen;
        self.shortfall = self.advance().err();
        let mut time_budget = TimeBudget::default();
        if let Some(space) = self.resolver.space.clone().filter(|_| self.scene.map) {
            let outlines = self.advance_map(&space, &mut time_budget);
            self.shortfall = self.shortfall.take().or(outlines.err());
        }
        // Their files are asked for before those of later times.
        self.answer_queries();
        // Work for later times would delay this frame, but what is ready stays.
        let is_at_rest = self.shortfall.is_none() && self.is_drawn && self.drag_scale.is_none();
        if is_at_rest {
            self.ahead = self.resolve_ahead();
        } else if !self.pictures().take(1).flat_map(Picture::regions).all(|region| held.contains(region)) {
            self.ahead.clear();
        }
        self.resolver.streamer.end_round();
        let may_work_ahead = is_at_rest && self.queries.is_empty();
        self.waits_for_gpu =
            time_budget.has_put_off || may_work_ahead && self.is_awaited && !self.ahead.is_empty();
        if let Some((shown, _)) = self.shown.as_ref().filter(|_| self.is_drawable || !self.is_oversized) {
            let pictures: Vec<_> = [&shown.picture].into_iter().chain(&self.ahead).collect();
            let upload = UploadBudget {
                expected: 1 + self.times_ahead().len(),
                budget: self.data_budget(),
                time_budget,
                works_ahead: may_work_ahead && !self.is_awaited,
            };
            let (is_drawable, has_more) = self.renderer.hold(&pictures, upload);
            (self.is_drawable, self.waits_for_gpu) = (is_drawable, self.waits_for_gpu || has_more);
        }
    }

    /// Whether to call [`Self::update`] again once the GPU has finished its work.
    pub fn waits_for_gpu(&self) -> bool {
        self.waits_for_gpu || self.resolver.cache.scheduler.has_work()
    }

    pub fn is_drawable(&self) -> bool {
        self.is_drawable
    }

    pub fn needs_draw(&self) -> bool {
        self.is_drawable && !self.is_drawn
    }

    /// Draws a frame from scratch, if there is anything to show, and tells whether there was.
    pub fn draw(&mut self, target: &wgpu::Texture) -> bool {
        let (Some(((shown, scene), space)), Some(camera)) =
            (self.shown.as_ref().zip(self.resolver.space.as_ref()), self.shown_camera())
        else {
            return false;
        };
        let (picture, style) = (&shown.picture, Style::new(self.screen.theme, &camera, space));
        let map = self.map.as_ref().filter(|_| scene.map).map(|(map, _)| map);
        let frame = map.map(|map| Frame::new(map, &camera, picture.height, style, scene.units));
        let size = DVec2::new(target.width().into(), target.height().into());
        let shot = Shot {
            staged: Staged { picture, space, shown: space.shown_around(camera.target.xy()) },
            camera: camera.with_size(size),
            scale: self.drag_scale.unwrap_or(1.0),
            pixel_ratio: size.y / camera.size.y,
            style,
            map: map.zip(frame.as_ref()),
            marks: &shown.marks,
            scene,
        };
        self.renderer.draw(&shot, target);
        self.labels = frame.map(|frame| frame.labels).unwrap_or_default();
        shown.marks.add_labels(&camera, &mut self.labels);
        let section = Some(&shown.marks.section).filter(|section| !section.sample_sets.is_empty());
        if section != self.section.0.as_ref() {
            self.section = (section.cloned(), self.section.1 + 1);
        }
        (self.is_drawn, self.may_sharpen) = (true, true);
        true
    }

    /// The last frame's layers alone, premultiplied, with the size of the corner that they fill.
    pub fn layers_texture(&self) -> Option<(&crate::gpu::Texture, [usize; 2])> {
        self.renderer.layers_texture()
    }

    /// The text that belongs over the last frame.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn status(&self) -> Status {
        let error = match &self.shortfall {
            Some(Wait::Failed(error)) => Some(error.clone()),
            _ => None,
        };
        let error = self.device().check().err().or(error);
        let is_settled = self.is_loaded() && self.is_drawn && self.drag_scale.is_none();
        let state = match error {
            Some(_) => State::Failed,
            None if is_settled => State::Settled,
            None => State::Loading,
        };
        let (notices, pending) = (self.notices.clone(), self.resolver.cache.pending());
        let mut status =
            Status { state, error, notices, pending, gpu_bytes: self.renderer.bytes(), ..Status::default() };
        if let Some((shown, _)) = &self.shown {
            status.full_resolution = shown.layers.iter().all(|layer| layer.thinning[0] <= 1);
            (status.time, status.run, status.member) = (Some(shown.time), shown.run, shown.member);
            status.km_per_degree = shown.marks.space.km_per_degree();
            status.layers.clone_from(&shown.layers);
            self.shown_camera().inspect(|camera| shown.marks.explain_blanks(camera, &mut status.layers));
        }
        status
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
        self.shortfall.is_none() && self.is_drawable
    }

    pub fn manifest(&self) -> Option<Rc<Manifest>> {
        self.resolver.cache.manifest(MAIN_DATASET).ok()
    }

    /// The west and east, then the south and north limit of the data.
    pub fn lon_lat_limits(&self) -> Option<[[f64; 2]; 2]> {
        self.resolver.space.as_ref().map(|space| space.lon_lat_limits())
    }

    /// The camera follows the scene at once, even while the layers' data are on their way.
    fn shown_camera(&self) -> Option<Camera> {
        let (shown, scene) = self.shown.as_ref().filter(|_| self.is_drawable)?;
        Some(Camera::new(&scene.camera, self.resolver.space.as_ref()?, shown.picture.height, self.css_size()))
    }

    fn advance(&mut self) -> Result<(), Wait> {
        let completed = self.complete();
        if let Some((_, scene)) = self.shown.as_mut().filter(|_| self.scene.camera.distance_km.is_some()) {
            self.is_drawn &= scene.camera == self.scene.camera;
            scene.camera = self.scene.camera;
        }
        let (space, height) = completed?;
        let time = self.resolver.time_of(&self.scene)?;
        if let Some(wanted) = self.scene.time.filter(|&wanted| wanted != time) {
            self.notices.push(Error::Absent(format!("the dataset has nothing for {wanted}; showing {time}")));
        }

        // What failed while it was being prefetched, or on an earlier visit, may well be there now.
        if self.asked_for.replace((time, self.scene.member)).is_some_and(|it| it != (time, self.scene.member))
        {
            self.resolver.cache.retry_objects();
        }

        let fields: Vec<_> = self.resolver.fields_of(&self.scene, time).into_iter().map(|it| it.0).collect();
        let moving =
            Camera::new(&self.scene.camera, &space, height, DVec2::from(self.pixel_size().map(f64::from)));
        let camera = self.lod.filter(|_| self.drag_scale.is_some()).map_or(moving, |lod| lod.camera);
        let demand = Demand {
            fields: &fields,
            budget: self.data_budget(),
            has_surfaces: self.scene.layers().iter().any(|it| it.kind == LayerKind::Isosurface && !it.hidden),
            has_next_time: self.settings.prefetch && self.manifest().is_some_and(|it| it.times.len() > 1),
        };
        let mut lod = LodSelector::new(&space, camera, height, demand);
        lod.full_resolution = self.settings.full_resolution;
        self.lod = Some(lod);

        let interactive = self.drag_scale.is_some();
        let mut resolved = self.resolver.resolve(&self.scene, time, &space, &lod, interactive)?;
        if self.resolver.streamer.shortfall.is_some() && lod.is_exceeded_by(resolved.picture.regions()) {
            lod.is_strict = true;
            resolved = self.resolver.resolve(&self.scene, time, &space, &lod, interactive)?;
        }
        let shown = Some((resolved, self.scene.clone()));
        self.is_drawn &= shown == self.shown;
        (self.shown, self.is_oversized) = (shown, false);
        self.resolver.streamer.shortfall.clone().map_or(Ok(()), Err)
    }

    /// The one that is shown, then those of the next times.
    fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.shown.iter().map(|(shown, _)| &shown.picture).chain(&self.ahead)
    }

    fn advance_map(&mut self, space: &Rc<Space>, time_budget: &mut TimeBudget) -> Result<(), Wait> {
        // The outlines can be larger than all else that the first picture needs.
        let atlas =
            if self.may_sharpen { self.advance_atlas(space, time_budget) } else { Err(Wait::Pending) };
        if self.map.as_ref().is_none_or(|(_, has_atlas)| *has_atlas != atlas.is_ok()) {
            let map = Map::new(space, atlas.clone().unwrap_or_default(), &self.overlays);
            self.map = Some((Rc::new(map), atlas.is_ok()));
            self.is_drawn = false;
        }
        match atlas {
            Err(Wait::Pending) => return Err(Wait::Pending),
            Err(Wait::Failed(error)) => self.notices.push(error),
            Ok(_) => {}
        }
        Ok(())
    }

    fn advance_atlas(&mut self, space: &Rc<Space>, time_budget: &mut TimeBudget) -> Result<Rc<Atlas>, Wait> {
        let (cache, file) = (&mut self.resolver.cache, Map::file_for(space));
        let (space, outlines) = (space.clone(), cache.outlines(file)?);
        let start = || Job::new(async move { Atlas::new(&space, &outlines).await.map(Rc::new) });
        self.atlas.get_or_insert_with(start).advance(time_budget)?.map_err(|cause| {
            self.atlas = None;
            cache.reject_outlines(file, cause)
        })
    }
}
