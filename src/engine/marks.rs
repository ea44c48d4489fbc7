//! Finds the data for a scene's marks, and keeps what was made from them.

use std::rc::Rc;

use glam::{DVec3, Vec3Swizzles};
use skybrick_bricks::{Manifest, Variable};
use skybrick_field::{Time, axes_turn};

use super::{
    LayerStatus,
    resolve::{Resolver, is_layer_problem},
    surveys::Setting,
};
use crate::{
    Error,
    data::{
        DataCache, Field, Plan,
        relief::{self, Relief},
        section_samples::{SectionKey, SectionSamples},
    },
    error::Wait,
    gpu::picture::{LayerStyle, Picture},
    layers::{
        barbs::winds::Winds,
        blank,
        body::Body,
        contours::lines::{self, Contours, Level},
        flat::Section,
        guides,
        isosurface::normals::Seeding,
        marks::Marks,
    },
    scene::{Clip, Layer, LayerKind, Scene, SliceAxis, Statistic, Units, conversion},
    work::Job,
    world::{
        drawing::{Drawing, StrokeStyle},
        map::{graticule_line, path_line},
        space::{Height, Rect},
    },
};

/// What goes unused for this many pictures is dropped. A round makes one for each time that it prepares.
const KEPT_FOR: u32 = 12;
/// What is unfinished holds bricks, so it goes after one round.
const UNFINISHED_KEPT_FOR: u32 = 3;
/// Normal curves are seeded about this share of the picture's height apart.
const SEED_SHARE: f64 = 1.0 / 30.0;

/// Jobs by their keys, each with the number of pictures since it was used.
pub struct Recent<K, V>(Vec<(K, Job<V>, u32)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V: Clone> Recent<K, V> {
    fn find(&mut self, key: &K) -> Option<&mut Job<V>> {
        let (_, job, age) = self.0.iter_mut().find(|entry| entry.0 == *key)?;
        *age = 0;
        Some(job)
    }

    pub fn has(&mut self, key: &K) -> bool {
        self.find(key).is_some()
    }

    pub fn start(&mut self, key: K, job: Job<V>) {
        self.0.push((key, job, 0));
    }

    pub fn advance(&mut self, key: &K, cache: &mut DataCache) -> Result<V, Wait> {
        cache.scheduler.advance(self.find(key).ok_or(Wait::Pending)?)
    }

    /// What was made for `key`, or else what `work` gives.
    fn make(
        &mut self,
        key: K,
        cache: &mut DataCache,
        work: impl Future<Output = V> + 'static,
    ) -> Result<V, Wait> {
        if let Some(job) = self.find(&key) {
            return cache.scheduler.advance(job);
        }
        let mut job = Job::new(work);
        let result = cache.scheduler.advance(&mut job);
        self.start(key, job);
        result
    }

    fn age(&mut self) {
        self.0.retain_mut(|(_, job, age)| {
            *age += 1;
            *age <= if let Job::Done(_) = job { KEPT_FOR } else { UNFINISHED_KEPT_FOR }
        });
    }
}

type ContourKey = (Vec<Rc<SectionSamples>>, Vec<Level>, Option<[f64; 2]>, StrokeStyle, Height);
type Drafted = (Rc<Contours>, Rc<Drawing>);
type CurveKey = (Vec<Plan>, Seeding, Height, Clip, Option<[f64; 2]>);

/// What was made for earlier rounds.
#[derive(Default)]
pub struct MarkCache {
    pub sample_sets: Recent<SectionKey, Rc<SectionSamples>>,
    contours: Recent<ContourKey, Result<Drafted, Error>>,
    curves: Recent<CurveKey, (Rc<Drawing>, Option<[f64; 2]>)>,
    reliefs: Recent<(Vec<Plan>, Height), Rc<Relief>>,
}

impl MarkCache {
    #[cfg(not(target_arch = "wasm32"))]
    pub fn count(&self) -> usize {
        self.sample_sets.0.len() + self.contours.0.len() + self.curves.0.len() + self.reliefs.0.len()
    }
}

fn stroke_of(layer: &Layer, sample_sets: &[Rc<SectionSamples>], marks: &Marks, width: f32) -> StrokeStyle {
    let has_slice = marks.bodies.iter().any(|body| body.drawn.style.kind() == LayerKind::Slice);
    let over_fills = sample_sets.iter().all(|samples| samples.key.sheet.posts().is_empty());
    StrokeStyle { color: layer.color, halo: has_slice, over_fills, ..StrokeStyle::ink(1.0, width) }
}

fn level_clip(layer: &Layer) -> Option<[f64; 2]> {
    layer.clip.and_then(|clip| clip.level)
}

/// Whether a layer's surveys belong in the flat section.
fn is_on_path(layer: &Layer, sample_sets: &[Rc<SectionSamples>]) -> bool {
    layer.axis == Some(SliceAxis::Path)
        && sample_sets.first().is_some_and(|it| !it.key.sheet.posts().is_empty())
}

impl LayerStatus {
    pub(super) fn note_thinning(&mut self, sample_sets: &[Rc<SectionSamples>]) {
        self.thinning =
            [sample_sets.last(), sample_sets.first()].map(|it| it.map_or(1, |samples| 1 << samples.key.tier));
    }
}

/// The eastward and the northward wind on the kind of level that `own` is on.
pub(super) fn wind_parts<'a>(manifest: &'a Manifest, own: &Variable) -> Result<[&'a Variable; 2], Error> {
    let find = |name: &str| manifest.variable(name).ok().filter(|found| found.surface == own.surface);
    let (stem, level) = own.name.split_at(own.name.find('@').unwrap_or(own.name.len()));
    let part = |standard: &str, [small, capital]: [&str; 2]| {
        // 2-D winds have only their files' names, such as `10u` or `V10`.
        let twin = stem.replace(['u', 'v'], small).replace(['U', 'V'], capital) + level;
        let by_name = || find(&twin).filter(|it| it.surface && conversion(&it.units, "m/s").is_some());
        find(&format!("{standard}@{}", own.level_type)).or_else(by_name).or_else(|| find(standard))
    };
    match [part("eastward_wind", ["u", "U"]), part("northward_wind", ["v", "V"])] {
        [Some(east), Some(north)] if east.name != north.name => Ok([east, north]),
        _ if own.surface => {
            Err(Error::Absent(format!("barbs need a wind, and {} is not part of one", own.name)))
        }
        _ => {
            Err(Error::Absent("barbs need eastward_wind and northward_wind, which the dataset lacks".into()))
        }
    }
}

impl Scene {
    /// Apart from a radar's rings.
    fn has_marks(&self) -> bool {
        let is_marked = |layer: &Layer| {
            layer.kind > LayerKind::Slice || layer.normals.is_some() || layer.axis == Some(SliceAxis::Path)
        };
        self.sounding.is_some()
            || !self.path.is_empty()
            || self.layers().iter().any(|layer| !layer.hidden && is_marked(layer))
    }
}

impl Resolver {
    /// `statuses` has one for each of the scene's layers.
    pub fn marks(
        &mut self,
        setting: Setting,
        time: Time,
        picture: &Picture,
        statuses: &mut [LayerStatus],
    ) -> Result<Rc<Marks>, Wait> {
        let (Setting { scene, space, .. }, height) = (setting, picture.height);
        self.mark_cache.sample_sets.age();
        self.mark_cache.contours.age();
        self.mark_cache.curves.age();
        self.mark_cache.reliefs.age();
        let section = Section {
            waypoints: scene.path.clone(),
            km_per_degree: space.km_per_degree(),
            height,
            units: scene.units,
            fills: Vec::new(),
            contours: Vec::new(),
            winds: Vec::new(),
            sample_sets: Vec::new(),
        };
        let shared_space = self.space.clone().ok_or(Wait::Pending)?;
        let mut marks = Marks {
            space: shared_space,
            drawings: Vec::new(),
            winds: Vec::new(),
            bodies: Vec::new(),
            section,
            relief: None,
        };
        for drawn in &picture.layers {
            let footing = match drawn.style {
                LayerStyle::Slice { axis: SliceAxis::Level, .. } => Vec::new(),
                LayerStyle::Slice { axis: SliceAxis::Path, .. } => {
                    path_line(space, space.extent, &scene.path)
                }
                LayerStyle::Slice { axis, at, .. } => {
                    graticule_line(space, space.extent, axis == SliceAxis::Lon, at)
                }
                _ => Vec::new(),
            };
            let field = self.field_of(scene, &scene.layers()[drawn.index], time)?;
            marks.bodies.push(Rc::new(Body {
                drawn: drawn.clone(),
                field,
                space: marks.space.clone(),
                height,
                footing,
            }));
        }
        let is_polar = |body: &Rc<Body>| body.field.index.levels.sweeps().is_some();
        if scene.has_marks() || scene.terrain || marks.bodies.iter().any(is_polar) {
            self.add_marks(setting, time, picture, statuses, &mut marks)?;
        }
        Ok(Rc::new(marks))
    }

    /// Adds all but the bodies.
    pub fn add_marks(
        &mut self,
        setting: Setting,
        time: Time,
        picture: &Picture,
        statuses: &mut [LayerStatus],
        marks: &mut Marks,
    ) -> Result<(), Wait> {
        let (Setting { scene, space, .. }, height) = (setting, picture.height);
        let pole =
            scene.sounding.as_ref().map(|at| guides::pole(space, height, scene.units, [at.lon, at.lat]));
        let frame =
            (!scene.path.is_empty()).then(|| guides::path_frame(space, height, &scene.path, marks.floor_z()));
        marks.drawings.extend(pole.into_iter().chain(frame).map(Rc::new));

        let (mut wait, mut fields) = (None, Vec::new());
        for (index, (layer, status)) in scene.layers().iter().zip(statuses).enumerate() {
            if layer.hidden || status.problem.is_some() {
                continue;
            }
            let added = match layer.kind {
                LayerKind::Barbs => self.add_barbs(setting, time, status, marks),
                _ => self.field_of(scene, layer, time).and_then(|field| {
                    fields.push(field.clone());
                    match layer.kind {
                        LayerKind::Contours => self.add_contours(setting, &field, status, marks),
                        _ => self.add_to_body(setting, index, status, marks),
                    }
                }),
            };
            match added {
                Err(Wait::Failed(error)) if is_layer_problem(&error) => status.problem = Some(error),
                outcome => wait = wait.or(outcome.err()),
            }
        }

        let mut sites = Vec::new();
        for field in fields.iter().filter(|_| scene.rings && scene.map) {
            let site = field.index.grid.projection;
            if let Some(volume) = field.index.levels.sweeps().filter(|_| !sites.contains(&site)) {
                sites.push(site);
                marks.drawings.push(Rc::new(guides::radar(space, height, field, volume)));
            }
        }
        let mut in_order = Vec::from_iter(&picture.layers);
        in_order.sort_by_key(|layer| layer.index);
        let regions = Vec::from_iter(in_order.iter().map(|layer| &layer.regions));
        if let Some(source) = relief::Source::of(&regions, height).filter(|_| scene.terrain && scene.map) {
            let (key, space) = (source.key(), marks.space.clone());
            let work = async move { Rc::new(source.relief(&space).await) };
            match self.mark_cache.reliefs.make(key, &mut self.cache, work) {
                Ok(relief) => marks.relief = Some(relief),
                Err(pending) => wait = wait.or(Some(pending)),
            }
        }
        wait.map_or(Ok(()), Err)
    }

    fn add_contours(
        &mut self,
        setting: Setting,
        field: &Field,
        status: &mut LayerStatus,
        marks: &mut Marks,
    ) -> Result<(), Wait> {
        let sample_sets = self.sample_sets(setting, &status.layer, field)?;
        status.note_thinning(&sample_sets);
        let (layer, height) = (&mut status.layer, setting.lod.height);
        status.blank = blank::of_samples(layer, &sample_sets, height);
        let Some(whole) = sample_sets.first() else { return Ok(()) };
        if layer.values.as_ref().is_none_or(Vec::is_empty) {
            layer.interval.get_or_insert_with(|| lines::default_interval(whole, &status.shown));
        }
        let (levels, stroke) =
            (lines::levels(layer, &status.shown, &sample_sets)?, stroke_of(layer, &sample_sets, marks, 1.2));
        status.blank = status.blank.or(levels.is_empty().then_some(blank::NO_SUCH_VALUES));
        let key = (sample_sets.clone(), levels, level_clip(layer), stroke, height);
        let (space, (own, levels, clip, ..)) = (marks.space.clone(), key.clone());
        let work = async move {
            let contours = Contours::new(&space, &own, levels, clip).await?;
            let drawing = contours.drawing(stroke, &|sheet, position| sheet.world(position, height)).await;
            Ok((Rc::new(contours), Rc::new(drawing)))
        };
        let (contours, drawing) = self.mark_cache.contours.make(key, &mut self.cache, work)??;
        marks.drawings.push(drawing);
        if is_on_path(layer, &sample_sets) {
            marks.section.contours.push((contours, stroke));
            marks.section.sample_sets.extend(sample_sets);
        }
        Ok(())
    }

    /// The layer's variable only tells which winds to take, where there are some on several kinds of level.
    fn add_barbs(
        &mut self,
        setting: Setting,
        time: Time,
        status: &mut LayerStatus,
        marks: &mut Marks,
    ) -> Result<(), Wait> {
        let layer = status.layer.clone();
        (status.long_name, status.units) = ("Wind".into(), "m/s".into());
        status.shown = Units::KNOTS.shown(&status.units, false);
        if layer.statistic.is_some_and(|statistic| statistic != Statistic::Mean) {
            return Err(
                Error::Absent("barbs can show a member or the mean, but no other statistic".into()).into()
            );
        }
        let (dataset, own) = self.variable_of(setting.scene, &layer)?;
        let manifest = self.cache.manifest(dataset)?;
        let mut scale = 1.0;
        let [east, north] = wind_parts(&manifest, &own)?.map(|variable| {
            scale = conversion(&variable.units, "m/s").map_or(1.0, |[scale, _]| scale);
            let part = Layer { variable: Some(variable.name.clone()), ..layer.clone() };
            let field = self.field_of(setting.scene, &part, time)?;
            if variable.surface && variable.standard_name.is_none() && axes_turn(field.index.grid.projection)
            {
                let cause =
                    format!("barbs need earth-relative winds, and {} may follow the grid", variable.name);
                return Err(Error::Absent(cause).into());
            }
            let sample_sets = self.sample_sets(setting, &layer, &field)?;
            status.note_thinning(&sample_sets);
            status.blank = blank::of_samples(&layer, &sample_sets, setting.lod.height);
            Ok::<_, Wait>(sample_sets)
        });
        let sample_sets = [east?, north?];
        let winds = Winds {
            stroke: stroke_of(&layer, &sample_sets[0], marks, 1.15),
            sample_sets,
            scale,
            has_south: marks.space.km_per_degree().is_none(),
            clip: level_clip(&layer),
        };
        if is_on_path(&layer, &winds.sample_sets[0]) {
            marks.section.sample_sets.push(winds.sample_sets[0][0].clone());
            marks.section.winds.push(winds.clone());
        }
        marks.winds.extend((!winds.sample_sets[0].is_empty()).then_some(winds));
        Ok(())
    }

    /// Adds what goes with a layer that the GPU draws: an isosurface's normal curves, or a slice's flat copy.
    fn add_to_body(
        &mut self,
        setting: Setting,
        index: usize,
        status: &mut LayerStatus,
        marks: &mut Marks,
    ) -> Result<(), Wait> {
        let Some(body) = marks.bodies.iter().find(|body| body.drawn.index == index) else { return Ok(()) };
        let layer = &status.layer;
        match (&body.drawn.style, layer.normals) {
            (LayerStyle::Isosurface { value, .. }, Some(normals)) => {
                let scale = self.scale(setting.scene, layer, &body.field, body.height)?;
                let (drawing, range) = self.curves(setting, body, *value, normals.to, scale)?;
                status.normals = range;
                marks.drawings.push(drawing);
            }
            (LayerStyle::Slice { axis: SliceAxis::Path, .. }, _) => {
                let sample_sets = self.sample_sets(setting, layer, &body.field)?;
                if is_on_path(layer, &sample_sets) {
                    let (samples, section) = (sample_sets[0].clone(), &mut marks.section);
                    section.sample_sets.insert(section.fills.len(), samples.clone());
                    section.fills.push((samples, body.clone()));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn curves(
        &mut self,
        setting: Setting,
        body: &Rc<Body>,
        value: f64,
        to: Option<f64>,
        scale: [f64; 2],
    ) -> Result<(Rc<Drawing>, Option<[f64; 2]>), Wait> {
        let (camera, height) = (&setting.lod.camera, body.height);
        let [low, high] = body.bounds(camera.target.xy());
        // Both change in steps, so that most moves of the camera keep the curves.
        let spacing = ((2.0 * (SEED_SHARE * camera.distance * camera.pixel_angle() * camera.size.y).log2())
            .round()
            / 2.0)
            .exp2();
        let (seen, step) = (camera.footprint(height.top_z(), 1.6 * camera.distance), 12.0 * spacing);
        let seen = Rect { low: (seen.low / step).floor() * step, high: (seen.high / step).ceil() * step };
        let rect = seen.intersect(&Rect { low: low.xy(), high: high.xy() });
        let bounds: [DVec3; 2] = [rect.low.extend(low.z), rect.high.extend(high.z)];

        let plans: Vec<Plan> = body.drawn.all_regions().map(|region| region.plan.clone()).collect();
        let mask = body.drawn.mask.as_ref().map(|mask| mask.range);
        let mut key = (
            plans,
            Seeding { value, to, bounds, z_range: [low.z, high.z], scale, spacing },
            height,
            body.drawn.clip,
            mask,
        );
        let curves = &mut self.mark_cache.curves;
        if setting.interactive && !curves.has(&key) {
            self.streamer.shortfall.get_or_insert(Wait::Pending);
            key.1.spacing *= 2.5;
        }
        let (seeding, body) = (key.1, body.clone());
        curves.make(key, &mut self.cache, async move {
            let (drawing, range) = seeding.drawing(&|point| body.value(point)).await;
            (Rc::new(drawing), range)
        })
    }
}
