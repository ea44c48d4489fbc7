//! How a completed layer looks, with what it leaves to its data, and the other fields that it reads.

use skybrick_field::{Levels, Time};

use super::{LayerStatus, resolve::Resolver, surveys::Setting};
use crate::{
    Error, Layer, LayerKind, Palette, Scene,
    error::Wait,
    picture::{Drawn, Look, Mask, Paint},
    scene::{Clip, Method, Opacity, SliceAxis},
    space::Height,
    stream::{ALL_VALUES, Field, Windows},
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
    /// Gives an isosurface that another field colours that field's palette.
    pub(super) fn complete_paint(&mut self, scene: &Scene, layer: &mut Layer) -> Result<(), Wait> {
        if layer.kind == LayerKind::Isosurface && layer.color_by.is_some() && layer.palette.is_none() {
            layer.palette = match &layer.companions()[0] {
                Some(painter) => Some(Palette::for_variable(&self.variable_of(scene, painter)?.1)),
                None => Palette::named("viridis"),
            };
        }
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
    ) -> Result<Drawn, Wait> {
        let (layer, height) = (&setting.scene.layers()[index], setting.sight.height);
        if field.index.levels == Levels::Surface && layer.kind != LayerKind::Slice {
            return Err(Error::Absent("a 2-D variable can be a slice or contours only".into()).into());
        }
        // All are asked for before any is awaited, so that they are fetched together.
        let windows = self.windows(setting, field);
        let [painter, masker] = layer.companions().map(|other| {
            let field = other.map(|other| self.field_of(setting.scene, &other, time)).transpose()?;
            field.map(|field| Ok((self.windows(setting, &field)?, field))).transpose()
        });
        let look = match layer.kind {
            LayerKind::Isosurface => self.surface_look(layer, painter, height)?,
            LayerKind::Volume => self.volume_look(layer, field, height)?,
            _ => self.slice_look(setting, layer, field, status.shown.own(0.0))?,
        };
        status.range = look.transfer().map(|transfer| transfer.range);
        let mask = masker?
            .zip(layer.condition.as_ref())
            .map(|((windows, _), condition)| Mask { windows, range: condition.range });
        let drawn = Drawn { index, look, clip: layer.clip.unwrap_or_default(), mask, windows: windows? };
        let (space, camera) = (setting.space, setting.scene.camera);
        let target = space.plane([camera.lon, camera.lat].map(Option::unwrap_or_default));
        for windows in drawn.channels().into_iter().flatten() {
            let own = [windows.finest_at(space, target), &windows.whole].map(|window| 1 << window.plan.tier);
            status.thinning = [0, 1].map(|n| status.thinning[n].max(own[n]));
        }
        Ok(drawn)
    }

    fn windows(&mut self, setting: Setting, field: &Field) -> Result<Windows, Wait> {
        self.streamer.windows(&mut self.library, setting.space, field, setting.sight, setting.hurried)
    }

    fn surface_look(
        &mut self,
        layer: &Layer,
        painter: Result<Option<(Windows, Field)>, Wait>,
        height: Height,
    ) -> Result<Look, Wait> {
        let painter = painter?;
        let (Some(value), Some(color), Some(Opacity::Even(opacity))) =
            (layer.value, layer.color, &layer.opacity)
        else {
            return Err(incomplete().into());
        };
        let [a, b] = layer.clip.and_then(|clip| clip.level).unwrap_or(height.range);
        let range = match &painter {
            Some((_, field)) => {
                let within = [a, b].map(|level| height.level(height.z(level).max(0.0).min(height.top_z())));
                let range = if height.z(a) < height.z(b) { within } else { [within[1], within[0]] };
                self.range_or_data(layer.fixed_range(), field, Height { range, ..height })?
            }
            None => layer.fixed_range().unwrap_or([a.min(b), a.max(b)]),
        };
        let transfer = layer.transfer(range).filter(|_| layer.color_by.is_some());
        let paint = transfer.map(|transfer| Paint { transfer, windows: painter.map(|(windows, _)| windows) });
        Ok(Look::Isosurface { value, color: color.with_alpha(*opacity as f32), paint })
    }

    fn volume_look(&mut self, layer: &Layer, field: &Field, height: Height) -> Result<Look, Wait> {
        let Some(Opacity::Curve(curve)) = &layer.opacity else { return Err(incomplete().into()) };
        let ends = Some([curve[0][0], curve[curve.len() - 1][0]]).filter(|[low, high]| low < high);
        let range = self.range_or_data(layer.fixed_range().or(ends), field, height)?;
        let mut transfer = layer.transfer(range).ok_or_else(incomplete)?;
        // An end beyond the data would only spread the table of means thin.
        let ranges = || field.index.values.scales.iter().flatten().map(|scale| scale.range());
        transfer.filter = transfer.filter.map(|[low, high]| {
            [
                if ranges().all(|range| low <= range[0].min(0.0)) { f64::MIN } else { low },
                if ranges().all(|range| high >= range[1]) { f64::MAX } else { high },
            ]
        });
        Ok(Look::Volume { transfer, lit: layer.lit, as_slices: layer.method == Some(Method::Slices) })
    }

    /// Bands start from `zero`, which is 0 in the unit shown.
    fn slice_look(
        &mut self,
        setting: Setting,
        layer: &Layer,
        field: &Field,
        zero: f64,
    ) -> Result<Look, Wait> {
        let height = setting.sight.height;
        let (axis, at) = match (&field.index.levels, layer.axis) {
            (Levels::Surface, _) => (SliceAxis::Level, height.range[0]),
            (_, Some(SliceAxis::Path)) => (SliceAxis::Path, 0.0),
            _ => layer.axis.zip(layer.at).ok_or_else(incomplete)?,
        };
        let is_level_in_view =
            axis == SliceAxis::Level && (-1e-9..=height.top_z() + 1e-9).contains(&height.z(at));
        let within = if is_level_in_view { Height { range: [at; 2], ..height } } else { height };
        let range = self.range_or_data(layer.fixed_range(), field, within)?;
        Ok(Look::Slice {
            transfer: layer.transfer(range).ok_or_else(incomplete)?,
            axis,
            at,
            path: if axis == SliceAxis::Path { setting.scene.path.clone() } else { Vec::new() },
            bands: layer.interval.map(|interval| [zero, interval]),
        })
    }

    fn range_or_data(
        &mut self,
        range: Option<[f64; 2]>,
        field: &Field,
        height: Height,
    ) -> Result<[f64; 2], Wait> {
        range.map_or_else(|| Ok(self.statistics(field, height)?.nice_range()), Ok)
    }
}
