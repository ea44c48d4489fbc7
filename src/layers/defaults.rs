//! What a scene or a layer leaves out, chosen to suit its data.

use std::rc::Rc;

use skybrick_bricks::{FieldIndex, Manifest, Variable};
use skybrick_field::{VerticalAxis, union};

use super::resolve::Resolver;
use crate::{
    data::{Field, derived::has_bounds, statistics::Statistics},
    error::Wait,
    scene::{
        Convention, Group, Layer, Palette, Scene, ShownUnit, SliceAxis, Vertical, conversion,
        round::{nice_step, round_to_step},
    },
    world::space::{Height, Rect, Space},
};

/// Above this, mesospheric winds would roof over every jet.
const TOP_HPA: f64 = 100.0;
const TOP_M: f64 = 20_000.0;

/// Low enough for rain, and high enough for the lowest beam to reach out 170 km.
const RADAR_LEVEL_M: f64 = 3000.0;
/// Beyond this, a storm's tilt and overhang cannot be read.
const STORM_EXAGGERATION: f64 = 4.0;

/// The variable that says most at a glance.
pub fn lead_variable(manifest: &Manifest) -> Option<&Variable> {
    let favourites = [
        "clean_reflectivity",
        "reflectivity",
        "dealiased_velocity",
        "wind_speed",
        "eastward_wind",
        "u",
        "relative_humidity",
        "temperature",
    ];
    let first = manifest.variables.first()?;
    // A model may have a little reflectivity on other levels than its own.
    let is_typical = |variable: &&Variable| !variable.surface && variable.axis == first.axis;
    favourites.into_iter().find_map(|name| manifest.variable(name).ok().filter(is_typical)).or(Some(first))
}

pub fn is(variable: &Variable, standard_name: &str) -> bool {
    variable.standard_name.as_deref().unwrap_or(&variable.name) == standard_name
}

/// Whether a variable's sign is a direction, so that both sides of zero matter. One that is not known
/// by name is, if the lesser side of its range reaches a tenth of the greater, and its unit has a true zero.
pub fn is_signed(variable: &Variable, field: &FieldIndex) -> bool {
    has_sign(variable, field.values.scales.iter().flatten().map(|scale| scale.range()).fold([0.0; 2], union))
}

fn has_sign(variable: &Variable, [low, high]: [f64; 2]) -> bool {
    let units = variable.units.to_ascii_lowercase();
    let has_true_zero = conversion(&units, "K").is_none_or(|[_, offset]| offset == 0.0)
        && !["db", "deg", "°"].iter().any(|start| units.starts_with(start));
    Convention::of(variable).is_signed || has_true_zero && high.min(-low) > 0.1 * high.max(-low)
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

/// Makes the scene a fifth as high as it is wide, and a map around the Earth half that, or a tenth of the globe's radius.
pub fn exaggeration(space: &Space, true_scale: Height, focus: Option<Rect>) -> f64 {
    let size = focus.map_or(space.extent, |focus| focus.intersect(&space.extent)).size();
    let share = if space.lon_lat_limits()[0] == [-180.0, 180.0] { 0.11 } else { 0.22 };
    let most = match true_scale.axis {
        _ if space.is_around_radar() => STORM_EXAGGERATION,
        // Mosaics are on heights.
        VerticalAxis::Height if size.max_element() < 2000.0 => 2.0 * STORM_EXAGGERATION,
        _ => 1e4,
    };
    let top = (share * (size.x * size.y).sqrt())
        .min(space.globe(size).map_or(f64::MAX, |globe| globe.radius / 10.0));
    let ideal = (top / true_scale.top_z()).clamp(1.0, most);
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
    /// That in which the layer's values are shown, and its defaults are round.
    pub unit: ShownUnit,
}

impl Defaults<'_> {
    pub fn field(&mut self, layer: &Layer) -> Result<Field, Wait> {
        self.resolver.field_of(self.scene, layer, self.resolver.time_of(self.scene)?)
    }

    /// Of the layer's values, and whether those are signed.
    pub fn statistics(&mut self, layer: &Layer) -> Result<(Rc<Statistics>, bool), Wait> {
        let field = self.field(layer)?;
        Ok((self.resolver.statistics(&field, self.height)?, self.is_signed(&self.variable.clone(), &field)?))
    }

    fn is_signed(&mut self, variable: &Variable, field: &Field) -> Result<bool, Wait> {
        Ok(match has_bounds(&field.index.values) {
            true => is_signed(variable, &field.index),
            false => has_sign(variable, self.resolver.statistics(field, self.height)?.range),
        })
    }

    /// Fills in the palette of `layer` for the values of `painter`, and the range if that palette needs one.
    pub fn color(&mut self, layer: &mut Layer, painter: &Layer) -> Result<(), Wait> {
        if layer.palette.is_none() {
            layer.palette = self.palette(painter)?;
            let (_, variable) = self.resolver.variable_of(self.scene, painter)?;
            let (unit, customary) =
                (self.scene.units.of_variable(&variable), Convention::of_layer(painter, &variable).range);
            layer.range = layer.range.or(customary.map(|range| range.map(|shown| unit.short_own(shown))));
        }
        if let Some(palette) =
            layer.palette.as_ref().filter(|it| it.classes().is_some() && layer.range.is_none())
        {
            let unit = self.resolver.unit_of(self.scene, painter)?;
            layer.range = palette.own_range().map(|range| range.map(|shown| unit.short_own(shown)));
        }
        Ok(())
    }

    fn palette(&mut self, painter: &Layer) -> Result<Option<Palette>, Wait> {
        Ok(match painter {
            _ if painter.minus.is_some() => Palette::named("blue_red"),
            _ if painter.is_probability() => Palette::named("blues"),
            _ if painter.is_difference() => Palette::named("purples"),
            _ => {
                let (_, variable) = self.resolver.variable_of(self.scene, painter)?;
                let is_signed = match self.field(painter) {
                    Err(Wait::Pending) => return Err(Wait::Pending),
                    Err(_) => false,
                    Ok(field) => self.is_signed(&variable, &field)?,
                };
                let general = if is_signed { "blue_red" } else { "viridis" };
                Palette::named(Convention::of(&variable).palette.unwrap_or(general))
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
        let is_radar =
            Convention::of(&self.variable).group == Group::Radar && self.height.axis == VerticalAxis::Height;
        let at = match layer.axis.get_or_insert(SliceAxis::Level) {
            SliceAxis::Level if has_500_hpa => 500.0,
            SliceAxis::Level if is_radar && bottom < RADAR_LEVEL_M && RADAR_LEVEL_M < top => RADAR_LEVEL_M,
            SliceAxis::Level => round_to_step((bottom + top) / 2.0, nice_step((top - bottom).abs() / 20.0)),
            SliceAxis::Lon => lon,
            SliceAxis::Lat => lat,
            SliceAxis::Path | SliceAxis::Sweep => return,
        };
        layer.at.get_or_insert(at);
    }
}
