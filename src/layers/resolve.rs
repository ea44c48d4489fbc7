//! Turns a scene into a picture: fills in what it leaves out, and finds each layer's data.

use std::rc::Rc;

use glam::DVec2;
use skybrick_bricks::{Manifest, ObjectId, Variable};
use skybrick_field::{Time, VerticalAxis};

use super::{
    Need,
    cache::MarkCache,
    defaults::{self, Defaults},
    fields::MEDIAN,
    kind_of,
    marks::Marks,
    status::LayerStatus,
    surveys::Setting,
};
use crate::{
    Error,
    data::{
        ALL_VALUES, DataCache, Field, LodSelector, Streamer,
        derived::{Operation, measure_scales},
        preview,
        statistics::Statistics,
    },
    error::{Wait, absent},
    gpu::picture::Picture,
    scene::{Layer, MAX_LAYERS, ResolvedScene, Scene, SliceAxis, Statistic, round::centred},
    work::Job,
    world::{
        camera::Camera,
        panels::Panels,
        space::{Height, Space},
    },
};

/// The element's own dataset is the first that the cache opens.
pub const MAIN_DATASET: usize = 0;
/// For each layer and the field that colours it, now and at the next times.
const KEPT_STATISTICS: usize = 6 * MAX_LAYERS;

/// A picture, with what describes it.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub picture: Picture,
    pub marks: Rc<Marks>,
    /// Of the viewer's own dataset.
    pub manifest: Rc<Manifest>,
    pub time: Time,
    pub run: Option<Time>,
    pub member: usize,
    pub layers: Vec<LayerStatus>,
}

#[derive(Default)]
pub struct Resolver {
    pub cache: DataCache,
    pub streamer: Streamer,
    pub space: Option<Rc<Space>>,
    pub mark_cache: MarkCache,
    /// The latest first.
    pub statistics: Vec<(ObjectId, [f64; 2], Job<Rc<Statistics>>)>,
}

/// The vertical axis of a scene that [`Resolver::complete`] has been through.
pub fn height_of(scene: &Scene) -> Option<Height> {
    let vertical = scene.vertical;
    Some(Height { axis: vertical.axis?, range: vertical.range?, exaggeration: vertical.exaggeration? })
}

/// What a layer lacks keeps only that layer from being drawn.
pub fn is_layer_problem(error: &Error) -> bool {
    matches!(error.code(), "absent" | "unknown_variable" | "wrong_axis" | "bad_formula")
}

/// The fields that a scene streams to the GPU.
pub fn needs_of(scene: &Scene) -> impl Iterator<Item = Need> {
    scene.layers().iter().filter(|layer| !layer.hidden).flat_map(|layer| {
        let mask =
            mask_of(layer).map(|(layer, _)| Need { layer, values: vec![ALL_VALUES], is_searched: false });
        mask.into_iter().chain(kind_of(layer).needs(layer))
    })
}

/// The layer that stands for the field of `where`, and the values that it lets through.
pub fn mask_of(layer: &Layer) -> Option<(Layer, [f64; 2])> {
    let condition = layer.condition.as_ref().filter(|_| kind_of(layer).options().cuts)?;
    Some((layer.with_variable(&condition.variable), condition.range))
}

impl Resolver {
    /// Fills in what the scene leaves out, as far as the data have arrived. `size` and `covered` are the screen's.
    pub fn complete(
        &mut self,
        scene: &mut ResolvedScene,
        size: DVec2,
        covered: f64,
    ) -> Result<(Rc<Space>, Height), Wait> {
        let manifest = self.cache.manifest(MAIN_DATASET)?;
        let lead = defaults::lead_variable(&manifest)
            .ok_or_else(|| Error::Absent("the dataset has no variable to draw".into()))?;
        let [(first_time, first), (_, last)] = self.cache.end_fields(MAIN_DATASET, lead)?;
        let space = self
            .space
            .get_or_insert_with(|| Rc::new(Space::of(scene, &first.footprint(), &last.footprint())))
            .clone();
        scene.projection.get_or_insert(space.choice.0);
        if scene.latest {
            scene.time = self.latest_time(lead)?.or(scene.time);
        }
        if scene.time.is_none() {
            scene.time = self.newest_scan()?;
        }
        scene.time.get_or_insert(first_time);

        let (axis, [a, b]) = match scene.vertical.axis.zip(scene.vertical.range) {
            Some(named) => named,
            None => self.vertical_of(scene, lead)?,
        };
        scene.vertical.axis = Some(axis);
        scene.vertical.check().map_err(Error::Scene)?;
        let range =
            *scene.vertical.range.insert(if axis.upward(a) < axis.upward(b) { [a, b] } else { [b, a] });
        let true_scale = Height { axis, range, exaggeration: 1.0 };
        let mut focus = None;
        if scene.layers.is_none() {
            scene.units = scene.units.or_celsius();
            let view = self.first_view(scene, (lead, first_time), true_scale)?;
            let is_free = scene.camera.lon.or(scene.camera.lat).or(scene.camera.distance_km).is_none();
            (scene.layers, focus) = (Some(view.layers), view.focus.filter(|_| is_free));
        }
        let exaggeration = *scene
            .vertical
            .exaggeration
            .get_or_insert_with(|| defaults::exaggeration(&space, true_scale, focus));
        let height = Height { exaggeration, ..true_scale };
        let camera = scene.camera;
        if [camera.lon, camera.lat, camera.distance_km, camera.heading, camera.pitch].contains(&None) {
            let Panels { size, covered, .. } = Panels::new(scene, size, covered);
            Camera::framing(&camera, &space, height, size, covered, focus).store(&mut scene.camera, &space);
        }
        self.complete_storm(scene)?;

        let completed: Vec<_> = (0..scene.layers().len())
            .map(|index| self.complete_layer(scene, index, &space, height))
            .collect();
        let is_fatal = |wait: &Wait| !matches!(wait, Wait::Failed(error) if is_layer_problem(error));
        completed.into_iter().filter_map(Result::err).find(is_fatal).map_or(Ok((space, height)), Err)
    }

    /// The last time, if the dataset is a radar's scans. A model has reflectivity too, and may name no run.
    pub fn newest_scan(&mut self) -> Result<Option<Time>, Wait> {
        let manifest = self.cache.manifest(MAIN_DATASET)?;
        let Some(lead) = defaults::lead_variable(&manifest) else { return Ok(None) };
        let has_air = |name: &&str| manifest.variable(name).is_ok();
        let is_radar = lead.level_type == "sweep"
            || manifest.variables.iter().any(|variable| variable.units.eq_ignore_ascii_case("dbz"))
                && !["temperature", "potential_temperature"].iter().any(has_air);
        let fields = &self.cache.store(MAIN_DATASET).fields_of(lead)?.fields;
        let is_observed = is_radar && fields.iter().all(|entry| entry.run.is_none());
        Ok(fields.iter().map(|entry| entry.time).max().filter(|_| is_observed))
    }

    /// The start of the newest run; where the data name no runs, the last time.
    fn latest_time(&mut self, lead: &Variable) -> Result<Option<Time>, Wait> {
        let fields = &self.cache.store(MAIN_DATASET).fields_of(lead)?.fields;
        Ok(fields.iter().max_by_key(|entry| (entry.run, entry.time)).map(|last| {
            let of_run = fields.iter().filter(|entry| entry.run.is_some() && entry.run == last.run);
            of_run.map(|entry| entry.time).min().unwrap_or(last.time)
        }))
    }

    /// The axis and range, where the scene leaves one out. Layers on heights decide before those on
    /// pressures, because a model can be put on heights more exactly than a radar on pressures.
    fn vertical_of(&mut self, scene: &Scene, lead: &Variable) -> Result<(VerticalAxis, [f64; 2]), Wait> {
        let asked: Vec<_> = scene.layers().iter().map(|layer| self.variable_of(scene, layer)).collect();
        if asked.iter().any(|variable| matches!(variable, Err(Wait::Pending))) {
            return Err(Wait::Pending);
        }
        let variables = || asked.iter().flatten().filter(|(_, variable)| !variable.surface);
        let on = |axis| variables().find(|(_, variable)| variable.axis == axis);
        let preferred = scene.vertical.axis.unwrap_or(VerticalAxis::Height);
        let (dataset, variable) =
            on(preferred).or(variables().next()).map_or((MAIN_DATASET, lead), |it| (it.0, &it.1));
        let axis = scene.vertical.axis.unwrap_or(variable.axis);
        let range = match scene.vertical.range {
            Some(range) => range,
            None => defaults::vertical_range(&self.cache.end_fields(dataset, variable)?[0].1, axis),
        };
        Ok((axis, range))
    }

    fn complete_layer(
        &mut self,
        scene: &mut Scene,
        index: usize,
        space: &Space,
        height: Height,
    ) -> Result<(), Wait> {
        let mut layer = scene.layers()[index].clone();
        let (_, mut variable) = self.variable_of(scene, &layer)?;
        layer.variable.get_or_insert_with(|| variable.name.clone());
        if layer.is_probability() && layer.threshold.is_none() {
            let plain = Layer { statistic: None, minus: None, ..layer.clone() };
            let field = self.field_of(scene, &plain, self.time_of(scene)?)?;
            layer.threshold =
                Some(self.statistics(&field, height)?.threshold(0.5, &scene.units.of_variable(&variable)));
        }
        if layer.statistic == Some(Statistic::Percentile) {
            layer.percentile.get_or_insert(MEDIAN);
        }
        let unit = scene.units.of_layer(&layer, &variable);
        if layer.is_probability() || layer.is_difference() {
            (variable.name, variable.long_name, variable.units, variable.standard_name) = Default::default();
        }
        let (kind, mut defaults) =
            (kind_of(&layer), Defaults { resolver: self, scene, space, height, variable, unit });
        kind.complete(&mut layer, &mut defaults)?;
        if kind.options().surface && !defaults.variable.surface {
            defaults.place(&mut layer);
        }
        scene.layers.get_or_insert_default()[index] = layer;
        Ok(())
    }

    /// The dataset's time that stands for the scene's: that one, else the next, else the last.
    pub fn time_of(&self, scene: &Scene) -> Result<Time, Wait> {
        let times = &self.cache.manifest(MAIN_DATASET)?.times;
        let time = times.iter().find(|&&time| Some(time) >= scene.time).or(times.last());
        Ok(*time.ok_or_else(|| Error::Absent("the dataset has no times".into()))?)
    }

    /// The distinct fields that a scene draws, as far as they are known yet, with the values that it shows of each.
    pub fn fields_of(&mut self, scene: &Scene, time: Time) -> Vec<(Field, Vec<[f64; 2]>)> {
        let mut fields: Vec<(Field, Vec<_>)> = Vec::new();
        for Need { layer, values, .. } in needs_of(scene) {
            let Ok(field) = self.field_of(scene, &layer, time) else { continue };
            match fields.iter_mut().find(|(known, _)| known.id == field.id) {
                Some((_, known)) => known.extend(values),
                None => fields.push((field, values)),
            }
        }
        fields
    }

    pub fn statistics(&mut self, field: &Field, height: Height) -> Result<Rc<Statistics>, Wait> {
        let is_known = |(id, range, _): &(_, _, _)| (*id, *range) == (field.id, height.range);
        if let Some(at) = self.statistics.iter().position(is_known) {
            self.statistics[..=at].rotate_right(1);
        } else {
            let (mut coarse, operation) =
                (field.load(&mut self.cache, preview(&field.index, height))?, field.operation());
            if field.stored_values().is_none() {
                measure_scales(&mut coarse);
            }
            let job = Job::new(async move {
                let mut statistics = Statistics::new(&coarse, height).await;
                statistics.range = match operation {
                    Some(Operation::Difference(_)) => centred(statistics.range),
                    Some(Operation::Statistic(statistic)) if statistic.is_probability() => [0.0, 100.0],
                    _ => statistics.range,
                };
                Rc::new(statistics)
            });
            self.statistics.truncate(KEPT_STATISTICS);
            self.statistics.insert(0, (field.id, height.range, job));
        }
        self.cache.scheduler.advance(&mut self.statistics[0].2)
    }

    /// Fails if a 2-D field would answer for an altitude, under a name that means a field on levels.
    pub fn check_aloft(&mut self, scene: &Scene, layer: &Layer) -> Result<(), Wait> {
        let (dataset, variable) = self.variable_of(scene, layer)?;
        let manifest = self.cache.manifest(dataset)?;
        if manifest.variable(&variable.name).is_ok() {
            manifest.variable_aloft(layer.variable.as_ref().unwrap_or(&variable.name))?;
        }
        Ok(())
    }

    /// Says what a layer's values are and where they come from, and fails if it cannot show them.
    fn introduce(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        time: Time,
        status: &mut LayerStatus,
    ) -> Result<(), Wait> {
        status.about = self.describe(scene, layer);
        let (_, variable) = self.variable_of(scene, layer)?;
        if layer.hidden {
            return Ok(());
        }
        if variable.surface && !kind_of(layer).options().surface {
            return absent(format!("{} is a 2-D field; show it as a slice or as contours", variable.name));
        }
        if layer.at.is_some() {
            self.check_aloft(scene, layer)?;
        }
        let is_on_sweep =
            layer.axis == Some(SliceAxis::Sweep) && kind_of(layer).options().surface && !variable.surface;
        if is_on_sweep && layer.sweep().is_none() {
            return absent("only a slice can lie on a sweep");
        }
        let (components, _) = kind_of(layer).components(self, scene, layer)?;
        let field = self.field_of(scene, &components[0], time)?;
        (status.time, status.run) = (Some(field.time), field.run);
        status.remark = match scene.flight_of(layer) {
            Some(_) => self.flight_remark(scene, &components[0], &field)?,
            None => self.product_remark(scene, layer, &field)?,
        };
        if is_on_sweep {
            status.sweep = self.shown_sweep(scene, layer, field.time)?;
        }
        let levels = &field.index.levels;
        let middle =
            |level| field.index.level_extent(level).map(|[a, b]| a.midpoint(b) / levels.axis().si_per_unit());
        let ends = middle(0)
            .zip(middle(levels.count() - 1))
            .filter(|_| levels.sweeps().is_none() && !variable.surface);
        status.extent = ends.map(|(a, b)| [a.min(b), a.max(b)]);
        (status.members, status.relation, status.since) = (field.members, field.relation, field.since);
        Ok(())
    }

    /// The best picture of a completed scene at `time` that the data at hand allow.
    pub fn resolve(
        &mut self,
        scene: &Scene,
        time: Time,
        space: &Space,
        lod: &LodSelector,
        interactive: bool,
    ) -> Result<Frame, Wait> {
        let fields = self.fields_of(scene, time).into_iter();
        self.streamer.shown = fields.map(|(field, values)| (field.id, values)).collect();
        let setting = Setting { scene, space, lod, interactive };
        let status = |layer: &Layer| LayerStatus { layer: layer.clone(), ..LayerStatus::default() };
        let (mut layers, mut drawn) = (Vec::from_iter(scene.layers().iter().map(status)), Vec::new());
        let gathered = self.each_layer(setting, time, &mut layers, &mut |draw| {
            draw.resolver.introduce(scene, draw.layer, time, draw.status)?;
            if !draw.layer.hidden {
                drawn.extend(kind_of(draw.layer).draw(draw)?);
            }
            Ok(())
        });
        let picture = Picture::new(lod.height, drawn);
        let marks = self.marks(setting, time, &picture, &mut layers);
        gathered?;
        let run = layers.iter().filter(|status| status.layer.dataset.is_none()).find_map(|status| status.run);
        let manifest = self.cache.manifest(MAIN_DATASET)?;
        Ok(Frame { picture, marks: marks?, manifest, time, run, member: scene.member, layers })
    }
}
