//! What a scene without layers opens on: the layers that tell its weather, and where that happens.

mod survey;

use std::rc::Rc;

use glam::DVec2;
use skybrick_bricks::{Manifest, Variable};
use skybrick_field::{Time, VerticalAxis};

use self::survey::Survey;
use super::{
    defaults::{is, is_signed},
    fields::if_present,
    resolve::{MAIN_DATASET, Resolver},
};
use crate::{
    data::{Field, preview, statistics::Statistics, together},
    error::Wait,
    scene::{
        Clip, Color, Convention, Cut, Layer, LayerKind, Opacity, Palette, Scene, ShownUnit, SliceAxis,
        round::round_to_step,
    },
    world::space::{Height, Rect},
};

/// Storms are told by their echoes above this many dBZ, at heights in m that clutter does not reach.
const STORM_DBZ: f64 = 28.0;
const STORM_HEIGHTS: [f64; 3] = [2500.0, 4500.0, 7000.0];
/// The side of a view of storms, and of one of a hurricane.
const STORMS_KM: f64 = 190.0;
const HURRICANE_KM: f64 = 520.0;
/// In %.
const CLOUD_HUMIDITY: f64 = 90.0;

pub struct FirstView {
    pub layers: Vec<Layer>,
    /// The part of the plane to look at, unless that is all of it. On a globe, only its middle counts.
    pub focus: Option<Rect>,
}

fn layer_of(variable: &Variable, kind: LayerKind) -> Layer {
    Layer { kind, variable: Some(variable.name.clone()), ..Layer::default() }
}

fn square(middle: DVec2, side: f64) -> Rect {
    Rect { low: middle - side / 2.0, high: middle + side / 2.0 }
}

impl Resolver {
    /// `lead` is the main variable, and `first_time` the first at which it has data.
    pub(super) fn first_view(
        &mut self,
        scene: &Scene,
        (lead, first_time): (&Variable, Time),
        height: Height,
    ) -> Result<FirstView, Wait> {
        if lead.surface {
            return Ok(FirstView { layers: vec![layer_of(lead, LayerKind::Slice)], focus: None });
        }
        let (manifest, layer) =
            (self.cache.manifest(MAIN_DATASET)?, Layer::default().with_variable(&lead.name));
        let field = match self.field_of(scene, &layer, scene.time.unwrap_or(first_time)) {
            Err(Wait::Failed(_)) => self.field_of(scene, &Layer { member: Some(0), ..layer }, first_time),
            field => field,
        }?;
        let (unit, statistics) = (scene.units.of_variable(lead), self.statistics(&field, height)?);
        let mut layers = main_layers(lead, &unit, &statistics, is_signed(lead, &field.index));
        let space = self.space.clone().ok_or(Wait::Pending)?;
        let is_on = |axis| lead.axis == axis && height.axis == axis && space.km_per_degree().is_none();

        let mut others = Vec::from_iter(under_the_jet(&manifest, height));
        others.retain(|layer| layer.kind != LayerKind::Volume || is_wind(lead));
        let mut focus = None;
        if Convention::of(lead).is_reflectivity() && is_on(VerticalAxis::Height) {
            let echoes = |at: &dyn Fn(f64) -> f64| {
                STORM_HEIGHTS.map(|m| (at(m) - STORM_DBZ).max(0.0).powi(2)).iter().sum()
            };
            // On a continent's mosaic, a view of one storm would miss too much.
            let side = STORMS_KM.max(space.usual_view(DVec2::ZERO).size().min_element() / 3.0);
            let middle = self.survey(&field, height, "echoes", echoes)?.heaviest(side);
            focus = middle.map(|middle| square(middle, side).intersect(&space.extent));
        } else if space.is_globe() && space.period.is_some() && is_on(VerticalAxis::Pressure) && is_wind(lead)
        {
            let jets = self.survey(&field, height, "jets", |at| at(25_000.0).powi(4))?;
            focus = jets.heaviest(8000.0).map(|middle| square(middle, 1e5));
        } else if is(lead, "wind_speed")
            && is_on(VerticalAxis::Pressure)
            && let Some(eye) = self.survey(&field, height, "gales", |at| at(85_000.0))?.eye(&space)
        {
            focus = Some(square(eye, HURRICANE_KM))
                .filter(|_| space.extent.size().min_element() > 1.5 * HURRICANE_KM);
            (layers, others) = (hurricane(lead, space.lon_lat(eye)), Vec::from_iter(rain(&manifest)));
        }
        // Not every field is there at every time.
        let time = self.time_of(scene)?;
        let found = together(others.iter().map(|layer| if_present(self.field_of(scene, layer, time))))?;
        let if_shown = |(layer, field): (Layer, Option<Field>)| shows(&layer, &field?).then_some(layer);
        layers.extend(others.into_iter().zip(found).filter_map(if_shown));
        Ok(FirstView { layers, focus })
    }

    /// Of the field's preview. `name` tells it from the field's other surveys.
    fn survey(
        &mut self,
        field: &Field,
        height: Height,
        name: &'static str,
        strength: fn(&dyn Fn(f64) -> f64) -> f64,
    ) -> Result<Rc<Survey>, Wait> {
        let space = self.space.clone().ok_or(Wait::Pending)?;
        let loaded = field.load(&mut self.cache, preview(&field.index, height))?;
        let work = async move { Survey::new(&space, &loaded, strength).await };
        self.mark_cache.make((field.id, name), &mut self.cache, work)
    }
}

/// Dry air has no cloud.
fn shows(layer: &Layer, field: &Field) -> bool {
    let mut scales = field.index.values.scales.iter().flatten();
    layer.kind != LayerKind::Volume || scales.any(|scale| scale.range()[1] > CLOUD_HUMIDITY)
}

fn is_wind(variable: &Variable) -> bool {
    is(variable, "wind_speed") || is(variable, "eastward_wind") || variable.name == "u"
}

/// A radar's moment or cloud as a volume, temperature as a section through the freezing level, a signed
/// quantity as a surface on each side of zero, and anything else as a solid core in a translucent shell.
fn main_layers(
    variable: &Variable,
    unit: &ShownUnit,
    statistics: &Statistics,
    is_signed: bool,
) -> Vec<Layer> {
    let layer = |kind| layer_of(variable, kind);
    if Convention::of(variable).is_reflectivity() || variable.level_type == "sweep" {
        return vec![layer(LayerKind::Volume)];
    }
    if is(variable, "relative_humidity") && statistics.threshold(0.99, unit) > 85.0 {
        let opacity = Some(Opacity::Curve(vec![[80.0, 0.0], [100.0, 0.5]]));
        return vec![Layer { opacity, ..layer(LayerKind::Volume) }];
    }
    if is(variable, "temperature") && variable.units == "K" {
        let value = Convention::of(variable).isovalue(&variable.units);
        let freezing = Layer { value, opacity: Some(Opacity::Even(0.5)), ..layer(LayerKind::Isosurface) };
        return vec![freezing, Layer { axis: Some(SliceAxis::Lat), ..layer(LayerKind::Slice) }];
    }
    // The jets are westerly.
    if is_signed && !is_wind(variable) {
        let surface = |value| Layer { value: Some(value), ..layer(LayerKind::Isosurface) };
        return statistics.signed_thresholds(0.95, unit).map(surface).into();
    }
    let surface = |quantile, opacity| Layer {
        value: Some(statistics.threshold(quantile, unit)),
        opacity: Some(Opacity::Even(opacity)),
        ..layer(LayerKind::Isosurface)
    };
    let (shell, core) = (surface(0.91, 0.22), surface(0.98, 1.0));
    if shell.value == core.value { vec![core] } else { vec![shell, core] }
}

/// Its first 2-D field of one of the quantities, which are in the order of preference.
fn flat_field<'a>(manifest: &'a Manifest, ids: &[&str]) -> Option<&'a Variable> {
    ids.iter().find_map(|id| manifest.variables.iter().find(|it| it.surface && Convention::of(it).id == *id))
}

fn rain(manifest: &Manifest) -> Option<Layer> {
    let ids = ["precipitation_rate", "precipitation", "grid_scale_precipitation"];
    flat_field(manifest, &ids).map(|rain| layer_of(rain, LayerKind::Slice))
}

/// Rain, isobars and cloud, as far as the dataset has them. Heights at 850 hPa stand in for isobars.
fn under_the_jet(manifest: &Manifest, height: Height) -> impl Iterator<Item = Layer> {
    let on_pressure =
        height.axis == VerticalAxis::Pressure && height.range[0] > 850.0 && height.range[1] < 700.0;
    let aloft =
        |name| manifest.variable(name).ok().filter(|it| !it.surface && it.axis == height.axis && on_pressure);
    let heights = aloft("geopotential_height").map(|heights| Layer {
        axis: Some(SliceAxis::Level),
        at: Some(850.0),
        ..layer_of(heights, LayerKind::Contours)
    });
    let isobars = flat_field(manifest, &["sea_level_pressure"]).map(|it| layer_of(it, LayerKind::Contours));
    // Low cloud would hide the chart, and cirrus all the rest.
    let cloud = aloft("relative_humidity").map(|humidity| Layer {
        palette: Palette::named("cloud"),
        range: Some([80.0, 100.0]),
        opacity: Some(Opacity::Curve(vec![[CLOUD_HUMIDITY, 0.0], [100.0, 0.14]])),
        clip: Some(Clip { level: Some([800.0, 500.0]), ..Clip::default() }),
        ..layer_of(humidity, LayerKind::Volume)
    });
    [cloud, rain(manifest), isobars.or(heights)].into_iter().flatten()
}

/// The winds of hurricane force, cut open at the eye toward the viewer, with barbs near the ground.
fn hurricane(wind: &Variable, eye: [f64; 2]) -> Vec<Layer> {
    let [lon, lat] = eye.map(|degrees| round_to_step(degrees, 0.01));
    let clip = Clip {
        level: Some([1100.0, 400.0]),
        quadrant: Some(Cut { lon, lat, facing: 160.0, tilt: None }),
        ..Clip::default()
    };
    let surface = |value, color, opacity| Layer {
        value: Some(value),
        color: Some(Color::hex(color)),
        opacity: Some(Opacity::Even(opacity)),
        clip: Some(clip),
        ..layer_of(wind, LayerKind::Isosurface)
    };
    let barbs =
        Layer { kind: LayerKind::Barbs, axis: Some(SliceAxis::Level), at: Some(925.0), ..Layer::default() };
    [surface(33.0, 0x5eb1e8, 0.25), surface(45.0, 0xdb5f7e, 1.0), barbs].into()
}
