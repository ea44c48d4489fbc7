//! What a scene leaves out, chosen so that the first view already shows the weather.

use std::rc::Rc;

use skybrick_bricks::{FieldIndex, Manifest, Variable};
use skybrick_field::{VerticalAxis, union};

use super::resolve::Resolver;
use crate::{
    data::{Field, statistics::Statistics},
    error::Wait,
    scene::{
        Layer, LayerKind, Opacity, Palette, Scene, SliceAxis, Vertical, conversion,
        round::{nice_step, round_to_step},
    },
    world::space::{Height, Space},
};

/// Above this, mesospheric winds would roof over every jet.
const TOP_HPA: f64 = 100.0;
const TOP_M: f64 = 20_000.0;

/// Beyond this, a storm's tilt and overhang cannot be read.
const STORM_EXAGGERATION: f64 = 4.0;

/// The variable that says most at a glance.
pub fn lead_variable(manifest: &Manifest) -> Option<&Variable> {
    let favourites = ["reflectivity", "wind_speed", "eastward_wind", "u", "relative_humidity", "temperature"];
    let first = manifest.variables.first()?;
    // A model may have a little reflectivity on other levels than its own.
    let is_typical = |variable: &&Variable| !variable.surface && variable.axis == first.axis;
    favourites.into_iter().find_map(|name| manifest.variable(name).ok().filter(is_typical)).or(Some(first))
}

pub fn is(variable: &Variable, standard_name: &str) -> bool {
    variable.standard_name.as_deref().unwrap_or(&variable.name) == standard_name
}

/// Whether a variable's sign is a direction, so that both sides of zero matter. One that is not known
/// by name is, if the lesser side of `field` reaches a tenth of the greater, and its unit has a true zero.
pub fn is_signed(variable: &Variable, field: &FieldIndex) -> bool {
    let signed = ["radial_velocity", "eastward_wind", "northward_wind", "relative_vorticity"];
    let units = variable.units.to_ascii_lowercase();
    let has_true_zero = conversion(&units, "K").is_none_or(|[_, offset]| offset == 0.0)
        && !["db", "deg", "°"].iter().any(|start| units.starts_with(start));
    let [low, high] = field.values.scales.iter().flatten().map(|scale| scale.range()).fold([0.0; 2], union);
    signed.iter().any(|name| is(variable, name)) || has_true_zero && high.min(-low) > 0.1 * high.max(-low)
}

/// A radar's moment or cloud as a volume, temperature as a section through the freezing level, a signed
/// quantity as a surface on each side of zero, and anything else as a solid core in a translucent shell.
pub fn layers(variable: &Variable, statistics: &Statistics, is_signed: bool) -> Vec<Layer> {
    let layer = |kind| Layer { kind, variable: Some(variable.name.clone()), ..Layer::default() };
    if is(variable, "reflectivity") || variable.level_type == "sweep" {
        return vec![layer(LayerKind::Volume)];
    }
    if is(variable, "relative_humidity") && statistics.threshold(0.99) > 85.0 {
        let opacity = Some(Opacity::Curve(vec![[80.0, 0.0], [100.0, 0.5]]));
        return vec![Layer { opacity, ..layer(LayerKind::Volume) }];
    }
    if is(variable, "temperature") && variable.units == "K" {
        let freezing =
            Layer { value: Some(273.15), opacity: Some(Opacity::Even(0.5)), ..layer(LayerKind::Isosurface) };
        return vec![freezing, Layer { axis: Some(SliceAxis::Lat), ..layer(LayerKind::Slice) }];
    }
    // The jets are westerly.
    if is_signed && !is(variable, "eastward_wind") && variable.name != "u" {
        let surface = |value| Layer { value: Some(value), ..layer(LayerKind::Isosurface) };
        return statistics.signed_thresholds(0.95).map(surface).into();
    }
    let surface = |quantile, opacity| Layer {
        value: Some(statistics.threshold(quantile)),
        opacity: Some(Opacity::Even(opacity)),
        ..layer(LayerKind::Isosurface)
    };
    let (shell, core) = (surface(0.91, 0.22), surface(0.98, 1.0));
    if shell.value == core.value { vec![core] } else { vec![shell, core] }
}

/// In hPa or m: all of the data, up to the default top.
pub fn vertical_range(field: &FieldIndex, axis: VerticalAxis) -> [f64; 2] {
    let levels = (0..field.levels.count()).filter(|_| field.levels.axis() == axis);
    let extents = levels.filter_map(|level| field.level_extent(level)).flatten();
    let [least, most] = extents.map(|si| [si / axis.si_per_unit(); 2]).fold([f64::MAX, f64::MIN], union);
    let range = match axis {
        VerticalAxis::Pressure if least < most && most > 2.0 * TOP_HPA => {
            [(most / 25.0).ceil() * 25.0, ((least / 25.0).floor() * 25.0).max(TOP_HPA)]
        }
        VerticalAxis::Pressure => [most, least],
        VerticalAxis::Height => {
            let top = (most / 500.0).ceil() * 500.0;
            [0.0, if least < TOP_M / 2.0 { top.clamp(500.0, TOP_M) } else { top }]
        }
    };
    let is_usable = Vertical { axis: Some(axis), range: Some(range), exaggeration: None }.check().is_ok();
    match axis {
        _ if least < most && is_usable => range,
        VerticalAxis::Pressure => [1000.0, TOP_HPA],
        VerticalAxis::Height => [0.0, TOP_M],
    }
}

/// Makes the scene a fifth as high as it is wide, and the whole globe half that.
pub fn exaggeration(space: &Space, true_scale: Height) -> f64 {
    let size = space.extent.size();
    let share = if space.period.is_some() { 0.11 } else { 0.22 };
    let most = match true_scale.axis {
        _ if space.is_around_radar() => STORM_EXAGGERATION,
        // Mosaics are on heights.
        VerticalAxis::Height if size.max_element() < 2000.0 => 2.0 * STORM_EXAGGERATION,
        _ => 1e4,
    };
    let ideal = (share * (size.x * size.y).sqrt() / true_scale.top_z()).clamp(1.0, most);
    round_to_step(ideal, nice_step(ideal / 10.0).max(1.0))
}

/// What a kind takes a layer's defaults from.
pub struct Defaults<'a> {
    pub resolver: &'a mut Resolver,
    pub scene: &'a Scene,
    pub space: &'a Space,
    pub height: Height,
    /// Without a name and a unit for a probability or a difference, which their defaults would not suit.
    pub variable: Variable,
}

impl Defaults<'_> {
    pub fn field(&mut self, layer: &Layer) -> Result<Field, Wait> {
        self.resolver.field_of(self.scene, layer, self.resolver.time_of(self.scene)?)
    }

    /// Of the layer's values, and whether those are signed.
    pub fn statistics(&mut self, layer: &Layer) -> Result<(Rc<Statistics>, bool), Wait> {
        let field = self.field(layer)?;
        Ok((self.resolver.statistics(&field, self.height)?, is_signed(&self.variable, &field.index)))
    }

    /// The palette for the values of `painter`.
    pub fn palette(&mut self, painter: &Layer) -> Result<Option<Palette>, Wait> {
        Ok(match painter {
            _ if painter.minus.is_some() => Palette::named("blue_red"),
            _ if painter.is_probability() => Palette::named("blues"),
            _ if painter.is_difference() => Palette::named("purples"),
            _ => {
                let (_, variable) = self.resolver.variable_of(self.scene, painter)?;
                let is_signed = match self.field(painter) {
                    Err(Wait::Pending) => return Err(Wait::Pending),
                    field => field.is_ok_and(|field| is_signed(&variable, &field.index)),
                };
                Some(Palette::for_variable(&variable, is_signed))
            }
        })
    }

    /// Fills in `axis` and `at`.
    pub fn place(&self, layer: &mut Layer) {
        let [south, north] = self.space.lon_lat_limits()[1];
        let step = nice_step((north - south) / 10.0).min(0.1);
        let [lon, lat] =
            self.space.lon_lat(self.space.extent.centre()).map(|degrees| round_to_step(degrees, step));
        let [bottom, top] = self.height.range;
        let has_500_hpa = self.height.axis == VerticalAxis::Pressure && bottom > 700.0 && top < 400.0;
        let at = match layer.axis.get_or_insert(SliceAxis::Level) {
            SliceAxis::Level if has_500_hpa => 500.0,
            SliceAxis::Level => round_to_step((bottom + top) / 2.0, nice_step((top - bottom).abs() / 20.0)),
            SliceAxis::Lon => lon,
            SliceAxis::Lat => lat,
            SliceAxis::Path => return,
        };
        layer.at.get_or_insert(at);
    }
}
