//! What a kind draws a layer with.

use std::rc::Rc;

use skybrick_field::Time;

use super::{
    marks::Marks,
    resolve::{Resolver, is_layer_problem, mask_of},
    status::LayerStatus,
    surveys::Setting,
};
use crate::{
    Error,
    data::{Field, ResidentRegions, section_samples::SectionSamples},
    error::Wait,
    gpu::picture::{LayerStyle, Mask, ResolvedLayer},
    scene::{Layer, LayerKind, Palette, SliceAxis, round::centred},
    world::{drawing::StrokeStyle, space::Height},
};

/// One layer's turn in making a frame. The layer is complete, unless it had no data when the scene was completed.
pub struct Draw<'a> {
    pub resolver: &'a mut Resolver,
    pub setting: Setting<'a>,
    pub time: Time,
    /// Among the scene's layers.
    pub index: usize,
    pub layer: &'a Layer,
    pub status: &'a mut LayerStatus,
}

pub fn incomplete() -> Error {
    Error::Absent("the layer has no data to take its defaults from".into())
}

impl Resolver {
    /// Gives each sound layer a turn, and waits only afterwards, so that their data are fetched together.
    pub(super) fn each_layer(
        &mut self,
        setting: Setting,
        time: Time,
        statuses: &mut [LayerStatus],
        step: &mut dyn FnMut(&mut Draw) -> Result<(), Wait>,
    ) -> Result<(), Wait> {
        let mut outcome = Ok(());
        for (index, status) in statuses.iter_mut().enumerate().filter(|(_, it)| it.problem.is_none()) {
            let layer = &setting.scene.layers()[index];
            match step(&mut Draw { resolver: self, setting, time, index, layer, status }) {
                Err(Wait::Failed(error)) if is_layer_problem(&error) => status.problem = Some(error),
                own => outcome = outcome.and(own),
            }
        }
        outcome
    }
}

impl Draw<'_> {
    pub fn field(&mut self, layer: &Layer) -> Result<Field, Wait> {
        self.resolver.field_of(self.setting.scene, layer, self.time)
    }

    pub fn regions(&mut self, field: &Field, only_preview: bool) -> Result<ResidentRegions, Wait> {
        let (Resolver { streamer, cache, .. }, mut lod) = (&mut *self.resolver, *self.setting.lod);
        lod.only_preview = only_preview;
        streamer.regions(cache, self.setting.space, field, &lod, self.setting.interactive)
    }

    /// Puts the layer together from its field and its `style`. All data are asked for before any are awaited,
    /// so that they are fetched together.
    pub fn drawn(
        &mut self,
        only_preview: bool,
        style: fn(&mut Draw, &Field) -> Result<LayerStyle, Wait>,
    ) -> Result<ResolvedLayer, Wait> {
        let field = self.field(self.layer)?;
        let (regions, style) = (self.regions(&field, only_preview), style(self, &field));
        let mask = mask_of(self.layer).map(|(layer, range)| {
            let field = self.field(&layer)?;
            Ok::<_, Wait>(Mask { regions: self.regions(&field, false)?, range })
        });
        let (style, clip) = (style?, self.layer.clip.unwrap_or_default());
        self.status.range = style.transfer().map(|transfer| transfer.range);
        let drawn = ResolvedLayer {
            index: self.index,
            panel: self.layer.panel,
            style,
            clip,
            mask: mask.transpose()?,
            regions: regions?,
        };

        let (space, camera) = (self.setting.space, self.setting.scene.camera);
        let target = space.plane([camera.lon, camera.lat].map(Option::unwrap_or_default));
        self.status.note_thinning(drawn.style.sample_sets());
        for regions in drawn.channels().into_iter().flatten().skip(only_preview.into()) {
            let own = [regions.finest_at(space, target), &regions.whole].map(|region| 1 << region.plan.tier);
            self.status.thinning = [0, 1].map(|n| self.status.thinning[n].max(own[n]));
        }
        Ok(drawn)
    }

    /// The values at the ends of the layer's palette, where `painter` colours it with `field`.
    pub fn palette_range(
        &mut self,
        painter: &Layer,
        field: &Field,
        within: Height,
    ) -> Result<[f64; 2], Wait> {
        if let Some(range) = self.layer.fixed_range() {
            return Ok(range);
        }
        let range @ [low, high] = self.resolver.scale(self.setting.scene, painter, field, within)?;
        let is_diverging = self.layer.palette.as_ref().is_some_and(Palette::is_diverging);
        Ok(if is_diverging && low < 0.0 && high > 0.0 { centred(range) } else { range })
    }

    /// The samples that lines on the layer's surface are made from.
    pub fn sample_sets(&mut self, field: &Field) -> Result<Vec<Rc<SectionSamples>>, Wait> {
        let sample_sets = self.resolver.sample_sets(self.setting, self.layer, field)?;
        self.status.note_thinning(&sample_sets);
        self.status.blank = super::blank::of_samples(self.layer, &sample_sets, self.setting.lod.height);
        Ok(sample_sets)
    }

    /// Its ink suits the last slice that lies or stands as it does. A colour of its own gets the rim that suits that.
    pub fn stroke(&self, sample_sets: &[Rc<SectionSamples>], marks: &Marks, width: f32) -> StrokeStyle {
        let over_fills = sample_sets.iter().all(|samples| samples.key.sheet.posts().is_empty());
        let alike = marks.bodies.iter().rev().filter(|body| body.footing.is_empty() == over_fills);
        let fill = alike.map(|body| &body.drawn.style).find(|it| it.kind() == LayerKind::Slice);
        let is_on_dark = fill.filter(|fill| fill.opacity() > 0.5).and_then(|fill| fill.transfer()?.is_dark());
        let is_on_dark = is_on_dark.map(|is_dark| self.layer.color.map_or(is_dark, |color| !color.is_dark()));
        StrokeStyle {
            color: self.layer.color,
            is_on_dark,
            halo: fill.is_some(),
            over_fills,
            ..StrokeStyle::ink(1.0, width)
        }
    }

    /// Whether the layer's surveys belong in the flat section.
    pub fn is_on_path(&self, sample_sets: &[Rc<SectionSamples>]) -> bool {
        self.layer.axis == Some(SliceAxis::Path)
            && sample_sets.first().is_some_and(|it| !it.key.sheet.posts().is_empty())
    }
}
