//! How a completed layer looks, with what it leaves to its data, and the other fields that it reads.

use std::rc::Rc;

use skybrick_field::{Levels, Time};

use super::{LayerStatus, resolve::Resolver, surveys::Setting};
use crate::{
    Error,
    data::{ALL_VALUES, Field, ResidentRegions, section_samples::SectionSamples},
    error::Wait,
    gpu::picture::{LayerStyle, Mask, Paint, ResolvedLayer},
    layers::defaults,
    scene::{Clip, Layer, LayerKind, Method, Opacity, Palette, Scene, SliceAxis, round::centred},
    world::space::Height,
};

impl Layer {
    /// The layers that stand for the field that colours it, and for the one that masks it.
    pub(super) fn companions(&self) -> [Option<Self>; 2] {
        let painter = self
            .color_by
            .as_ref()
            .filter(|name| self.kind == LayerKind::Isosurface && *name != Self::ALTITUDE);
        [painter, self.condition.as_ref().map(|condition| &condition.variable)]
            .map(|name| Some(self.with_variable(name?)))
    }

    /// The values of its own field that can show, or be read. The face of a cut shows all that a surface encloses.
    pub(super) fn values_shown(&self) -> Vec<[f64; 2]> {
        let has_faces = self.clip.is_some_and(|clip| Clip { level: None, ..clip } != Clip::default());
        match (self.kind, self.value, self.transfer([0.0, 1.0])) {
            (LayerKind::Isosurface, Some(value), _) if self.normals.is_none() => {
                vec![[value, if has_faces { f64::MAX } else { value }]]
            }
            (LayerKind::Volume, _, Some(transfer)) => transfer.visible_intervals(),
            _ => vec![ALL_VALUES],
        }
    }
}

fn incomplete() -> Error {
    Error::Absent("the layer has no data to take its defaults from".into())
}

impl Resolver {
    /// Gives a layer that needs a palette that of the field which colours it.
    pub(super) fn complete_palette(&mut self, scene: &Scene, layer: &mut Layer) -> Result<(), Wait> {
        let painter = match (layer.kind, layer.companions()) {
            _ if layer.palette.is_some() => return Ok(()),
            (LayerKind::Volume | LayerKind::Slice, _) => layer.clone(),
            (_, [Some(painter), _]) => painter,
            (LayerKind::Isosurface, _) if layer.color_by.is_some() => {
                layer.palette = Palette::named("viridis");
                return Ok(());
            }
            _ => return Ok(()),
        };
        let (_, variable) = self.variable_of(scene, &painter)?;
        let is_signed = match self.field_of(scene, &painter, self.time_of(scene)?) {
            Err(Wait::Pending) => return Err(Wait::Pending),
            field => field.is_ok_and(|field| defaults::is_signed(&variable, &field.index)),
        };
        layer.palette = Some(Palette::for_variable(&variable, is_signed));
        Ok(())
    }

    /// Layer `index` of the scene, whose own field is `field`. It is complete here, unless it had no
    /// data when the scene was completed.
    pub(super) fn drawn(
        &mut self,
        setting: Setting,
        time: Time,
        index: usize,
        field: &Field,
        status: &mut LayerStatus,
    ) -> Result<ResolvedLayer, Wait> {
        let layer = &setting.scene.layers()[index];
        if field.index.levels == Levels::Surface && layer.kind != LayerKind::Slice {
            return Err(Error::Absent("a 2-D variable can be a slice or contours only".into()).into());
        }
        // All are asked for before any is awaited, so that they are fetched together.
        let mut lod = *setting.lod;
        lod.only_preview = layer.kind == LayerKind::Slice && field.ensemble().is_some();
        let regions = self.regions(Setting { lod: &lod, ..setting }, field);
        let sample_sets = lod.only_preview.then(|| self.sample_sets(setting, layer, field));
        let [painter, masker] = layer.companions().map(|other| {
            let field = other.map(|other| self.field_of(setting.scene, &other, time)).transpose()?;
            field.map(|field| Ok((self.regions(setting, &field)?, field))).transpose()
        });
        let style = match layer.kind {
            LayerKind::Isosurface => self.surface_look(setting, layer, painter)?,
            LayerKind::Volume => self.volume_look(setting, layer, field)?,
            _ => self.slice_look(setting, layer, field, status.shown.own(0.0), sample_sets)?,
        };
        status.range = style.transfer().map(|transfer| transfer.range);
        let mask = masker?
            .zip(layer.condition.as_ref())
            .map(|((regions, _), condition)| Mask { regions, range: condition.range });
        let drawn =
            ResolvedLayer { index, style, clip: layer.clip.unwrap_or_default(), mask, regions: regions? };
        let (space, camera) = (setting.space, setting.scene.camera);
        let target = space.plane([camera.lon, camera.lat].map(Option::unwrap_or_default));
        status.note_thinning(drawn.style.sample_sets());
        for regions in drawn.channels().into_iter().flatten().skip(lod.only_preview.into()) {
            let own = [regions.finest_at(space, target), &regions.whole].map(|region| 1 << region.plan.tier);
            status.thinning = [0, 1].map(|n| status.thinning[n].max(own[n]));
        }
        Ok(drawn)
    }

    fn regions(&mut self, setting: Setting, field: &Field) -> Result<ResidentRegions, Wait> {
        self.streamer.regions(&mut self.cache, setting.space, field, setting.lod, setting.interactive)
    }

    fn surface_look(
        &mut self,
        setting: Setting,
        layer: &Layer,
        painter: Result<Option<(ResidentRegions, Field)>, Wait>,
    ) -> Result<LayerStyle, Wait> {
        let (painter, height) = (painter?, setting.lod.height);
        let (Some(value), Some(color), Some(Opacity::Even(opacity))) =
            (layer.value, layer.color, &layer.opacity)
        else {
            return Err(incomplete().into());
        };
        let [a, b] = layer.clip.and_then(|clip| clip.level).unwrap_or(height.range);
        let range = match painter.as_ref().zip(layer.companions()[0].as_ref()) {
            Some(((_, field), companion)) => {
                let within = [a, b].map(|level| height.level(height.z(level).max(0.0).min(height.top_z())));
                let range = if height.z(a) < height.z(b) { within } else { [within[1], within[0]] };
                self.palette_range(setting.scene, [layer, companion], field, Height { range, ..height })?
            }
            None => layer.fixed_range().unwrap_or([a.min(b), a.max(b)]),
        };
        let transfer = layer.transfer(range).filter(|_| layer.color_by.is_some());
        let paint = transfer.map(|transfer| Paint { transfer, regions: painter.map(|(regions, _)| regions) });
        Ok(LayerStyle::Isosurface { value, color: color.with_alpha(*opacity as f32), paint })
    }

    fn volume_look(&mut self, setting: Setting, layer: &Layer, field: &Field) -> Result<LayerStyle, Wait> {
        let Some(Opacity::Curve(curve)) = &layer.opacity else { return Err(incomplete().into()) };
        let ends = Some([curve[0][0], curve[curve.len() - 1][0]]).filter(|[low, high]| low < high);
        let range = match layer.fixed_range().or(ends) {
            Some(range) => range,
            None => self.palette_range(setting.scene, [layer; 2], field, setting.lod.height)?,
        };
        let mut transfer = layer.transfer(range).ok_or_else(incomplete)?;
        // An end beyond the data would only spread the table of means thin.
        let ranges = || field.index.values.scales.iter().flatten().map(|scale| scale.range());
        transfer.filter = transfer.filter.map(|[low, high]| {
            [
                if ranges().all(|range| low <= range[0].min(0.0)) { f64::MIN } else { low },
                if ranges().all(|range| high >= range[1]) { f64::MAX } else { high },
            ]
        });
        Ok(LayerStyle::Volume { transfer, lit: layer.lit, as_slices: layer.method == Some(Method::Slices) })
    }

    /// Bands start from `zero`, which is 0 in the unit shown.
    fn slice_look(
        &mut self,
        setting: Setting,
        layer: &Layer,
        field: &Field,
        zero: f64,
        sample_sets: Option<Result<Vec<Rc<SectionSamples>>, Wait>>,
    ) -> Result<LayerStyle, Wait> {
        let height = setting.lod.height;
        let (axis, at) = match (&field.index.levels, layer.axis) {
            (Levels::Surface, _) => (SliceAxis::Level, height.range[0]),
            (_, Some(SliceAxis::Path)) => (SliceAxis::Path, 0.0),
            _ => layer.axis.zip(layer.at).ok_or_else(incomplete)?,
        };
        let is_level_in_view =
            axis == SliceAxis::Level && (-1e-9..=height.top_z() + 1e-9).contains(&height.z(at));
        let within = if is_level_in_view { Height { range: [at; 2], ..height } } else { height };
        let range = self.palette_range(setting.scene, [layer; 2], field, within)?;
        Ok(LayerStyle::Slice {
            transfer: layer.transfer(range).ok_or_else(incomplete)?,
            axis,
            at,
            path: if axis == SliceAxis::Path { setting.scene.path.clone() } else { Vec::new() },
            bands: layer.interval.map(|interval| [zero, interval]),
            opacity: if let Some(Opacity::Even(opacity)) = layer.opacity { opacity as f32 } else { 1.0 },
            sample_sets: sample_sets.transpose()?.unwrap_or_default(),
        })
    }

    /// The values at the ends of the palette of `layer`, which `painter` colours with `field`.
    fn palette_range(
        &mut self,
        scene: &Scene,
        [layer, painter]: [&Layer; 2],
        field: &Field,
        within: Height,
    ) -> Result<[f64; 2], Wait> {
        if let Some(range) = layer.fixed_range() {
            return Ok(range);
        }
        let range @ [low, high] = self.scale(scene, painter, field, within)?;
        let is_diverging = layer.palette.as_ref().is_some_and(Palette::is_diverging);
        Ok(if is_diverging && low < 0.0 && high > 0.0 { centred(range) } else { range })
    }
}
