//! What a scene leaves out, chosen so that the first view already shows the weather.

use skybrick_bricks::{FieldIndex, Manifest, Variable};
use skybrick_field::{VerticalAxis, union};

use crate::{
    data::statistics::Statistics,
    scene::{
        Color, Layer, LayerKind, Opacity, SliceAxis, Vertical, conversion,
        round::{centred, nice_range, nice_step, round_to_step},
    },
    world::space::{Height, Space},
};

/// Above this, mesospheric winds would roof over every jet.
const TOP_HPA: f64 = 100.0;
const TOP_M: f64 = 20_000.0;

/// Rain is a veil through which the cores show.
const STORM_OPACITY: [[f64; 2]; 5] = [[10.0, 0.0], [20.0, 0.02], [35.0, 0.08], [45.0, 0.25], [55.0, 0.8]];
/// Rain and snow are a veil, through which hail, debris and the melting layer show.
const CORRELATION_OPACITY: [[f64; 2]; 3] = [[0.8, 0.2], [0.92, 0.08], [0.98, 0.03]];
/// Below this, an echo is no longer all rain or all snow.
const MIXED_CORRELATION: f64 = 0.9;
/// In dB. Columns of large drops stand out.
const DIFFERENTIAL_OPACITY: [[f64; 2]; 2] = [[1.0, 0.02], [4.0, 0.25]];
/// No phase matters more than another.
const PHASE_OPACITY: f64 = 0.05;
/// Beyond this, a storm's tilt and overhang cannot be read.
const STORM_EXAGGERATION: f64 = 4.0;

const SURFACE_COLORS: [Color; 6] = [
    Color::hex(0x5eb1e8),
    Color::hex(0xf09a36),
    Color::hex(0x62bd74),
    Color::hex(0xdb5f7e),
    Color::hex(0xa184dc),
    Color::hex(0xe3cf54),
];

/// The variable that says most at a glance.
pub fn lead_variable(manifest: &Manifest) -> Option<&Variable> {
    let favourites = ["reflectivity", "wind_speed", "eastward_wind", "u", "relative_humidity", "temperature"];
    let first = manifest.variables.first()?;
    // A model may have a little reflectivity on other levels than its own.
    let is_typical = |variable: &&Variable| !variable.surface && variable.axis == first.axis;
    favourites.into_iter().find_map(|name| manifest.variable(name).ok().filter(is_typical)).or(Some(first))
}

fn is(variable: &Variable, standard_name: &str) -> bool {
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
    let (least, most) = extents
        .map(|si| si / axis.si_per_unit())
        .fold((f64::MAX, f64::MIN), |(a, b), x| (a.min(x), b.max(x)));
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

/// These moments mean the same everywhere, so light rain must not be made to look like a storm.
pub fn fit_moment(layer: &mut Layer, variable: &Variable) {
    let is_correlation = is(variable, "correlation_coefficient");
    let curve: &[[f64; 2]] = match layer.kind {
        _ if layer.minus.is_some() || layer.statistic.is_some() => return,
        LayerKind::Isosurface if is_correlation => {
            layer.value.get_or_insert(MIXED_CORRELATION);
            return;
        }
        _ if layer.kind != LayerKind::Volume || layer.range.is_some() => return,
        _ if variable.units == "dBZ" => &STORM_OPACITY,
        _ if is_correlation => &CORRELATION_OPACITY,
        _ if is(variable, "differential_reflectivity") => &DIFFERENTIAL_OPACITY,
        _ => return,
    };
    layer.opacity.get_or_insert_with(|| Opacity::Curve(curve.into()));
}

/// Whether the layer lacks what [`fit_layer`] gives.
pub fn needs_statistics(layer: &Layer) -> bool {
    match layer.kind {
        LayerKind::Isosurface => layer.value.is_none(),
        LayerKind::Volume => !matches!(layer.opacity, Some(Opacity::Curve(_))),
        LayerKind::Slice | LayerKind::Contours | LayerKind::Barbs => false,
    }
}

/// Fills in what depends on the data.
pub fn fit_layer(layer: &mut Layer, variable: &Variable, statistics: &Statistics, is_signed: bool) {
    if layer.kind == LayerKind::Isosurface {
        let [below, above] = statistics.signed_thresholds(0.95);
        let stronger = if -below > above { below } else { above };
        layer.value = Some(if is_signed { stronger } else { statistics.threshold(0.95) });
        return;
    }
    let chosen = if let Some(Opacity::Even(opacity)) = layer.opacity { Some(opacity) } else { None };
    let (peak, whole) = (chosen.unwrap_or(0.6), nice_range(statistics.range));
    let curve = if is(variable, "differential_phase") {
        layer.range.unwrap_or(whole).map(|value| [value, chosen.unwrap_or(PHASE_OPACITY)]).into()
    } else if is_signed && layer.range.is_none_or(|[low, high]| low < 0.0 && high > 0.0) {
        let [low, high] = layer.range.unwrap_or(statistics.signed_thresholds(0.998));
        let [below, above] = statistics.signed_thresholds(0.7);
        // Each side shows its own strongest part. The ends are the palette's, with zero in its middle.
        let [least, most] = centred([low, high]);
        let (below, above) = (below.max(0.5 * low), above.min(0.5 * high));
        let mut curve =
            vec![[least, peak], [low, peak], [below, 0.0], [above, 0.0], [high, peak], [most, peak]];
        curve.dedup();
        curve
    } else {
        let [low, high] = layer.range.unwrap_or([statistics.threshold(0.8), statistics.threshold(0.998)]);
        vec![[low, 0.0], [if high > low { high } else { whole[1].max(low) }, peak]]
    };
    layer.opacity = Some(Opacity::Curve(curve));
}

/// Fills in the rest. `taken` are the colours of the other layers.
pub fn complete_layer(
    layer: &mut Layer,
    variable: &Variable,
    taken: &[Color],
    space: &Space,
    height: Height,
) {
    if layer.kind == LayerKind::Isosurface {
        let uses = |color: &Color| taken.iter().filter(|other| *other == color).count();
        layer.color = layer.color.or(SURFACE_COLORS.into_iter().min_by_key(uses));
        layer.opacity.get_or_insert(Opacity::Even(1.0));
        return;
    }
    if layer.kind.is_section() && !variable.surface {
        let [south, north] = space.lon_lat_limits()[1];
        let step = nice_step((north - south) / 10.0).min(0.1);
        let [lon, lat] = space.lon_lat(space.extent.centre()).map(|degrees| round_to_step(degrees, step));
        let [bottom, top] = height.range;
        let level = match height.axis {
            VerticalAxis::Pressure if bottom > 700.0 && top < 400.0 => 500.0,
            _ => round_to_step((bottom + top) / 2.0, nice_step((top - bottom).abs() / 20.0)),
        };
        let at = match layer.axis.get_or_insert(SliceAxis::Level) {
            SliceAxis::Level => level,
            SliceAxis::Lon => lon,
            SliceAxis::Lat => lat,
            SliceAxis::Path => return,
        };
        layer.at.get_or_insert(at);
    }
}
