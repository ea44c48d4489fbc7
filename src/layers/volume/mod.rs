//! Volumes: air that glows and absorbs by a field's value.

use super::{
    Kind, Need, Options,
    defaults::{Defaults, is},
    draw::{Draw, incomplete},
    if_present,
    legend::{Legend, UNBOUNDED},
    status::LayerStatus,
};
use crate::{
    data::{ALL_VALUES, Field},
    error::Wait,
    gpu::picture::{LayerStyle, ResolvedLayer},
    scene::{
        Condition, Convention, Layer, Method, Opacity, Scene,
        round::{centred, nice_range},
        transfer::Transfer,
    },
};

/// No phase matters more than another.
const PHASE_OPACITY: f64 = 0.05;
/// No echo counts as 0 dBZ.
const LEAST_ECHO_DBZ: f64 = 1.0;

pub struct Volume;

impl Kind for Volume {
    fn options(&self) -> Options {
        Options { surface: false, cuts: true, filter: true }
    }

    fn complete(&self, layer: &mut Layer, defaults: &mut Defaults) -> Result<(), Wait> {
        layer.lit.get_or_insert(true);
        defaults.color(layer, &layer.clone())?;
        if layer.opacity.is_none() && layer.condition.is_none() {
            layer.condition = without_clutter(layer, defaults)?;
        }
        layer.opacity = Some(Opacity::Curve(match layer.opacity {
            Some(Opacity::Curve(_)) => return Ok(()),
            Some(Opacity::Even(peak)) => fitted_curve(layer, defaults, Some(peak))?,
            None => default_curve(layer, defaults)?,
        }));
        Ok(())
    }

    fn needs(&self, layer: &Layer) -> Vec<Need> {
        let values = self.opacities(layer).map_or(vec![ALL_VALUES], |transfer| transfer.visible_intervals());
        vec![Need { layer: layer.clone(), values, is_searched: false }]
    }

    fn opacities(&self, layer: &Layer) -> Option<Transfer> {
        layer
            .transfer(layer.fixed_range().unwrap_or([0.0, 1.0]))
            .filter(|_| matches!(layer.opacity, Some(Opacity::Curve(_))))
    }

    fn draw(&self, draw: &mut Draw) -> Result<Option<ResolvedLayer>, Wait> {
        draw.drawn(false, style).map(Some)
    }

    fn legend(&self, status: &LayerStatus, _: &Scene, legend: &mut Legend) {
        legend.add_own_bar(status);
    }
}

/// Keeps a moment to where the cleaned reflectivity has an echo, if its dataset has one.
fn without_clutter(layer: &Layer, defaults: &mut Defaults) -> Result<Option<Condition>, Wait> {
    if defaults.variable.level_type != "sweep" || Convention::of(&defaults.variable).is_reflectivity() {
        return Ok(None);
    }
    let clean = if_present(
        defaults.resolver.variable_of(defaults.scene, &layer.with_variable("clean_reflectivity")),
    )?;
    Ok(clean.map(|(_, variable)| Condition { variable: variable.name, range: [LEAST_ECHO_DBZ, UNBOUNDED] }))
}

fn default_curve(layer: &Layer, defaults: &mut Defaults) -> Result<Vec<[f64; 2]>, Wait> {
    // A radar's moments mean the same everywhere, so light rain must not be made to look like a storm.
    let (variable, is_plain) = (&defaults.variable, layer.statistic.is_none() && layer.range.is_none());
    Ok(match layer {
        _ if layer.minus.is_some() => {
            let field = defaults.field(layer)?;
            let most = defaults.resolver.scale(defaults.scene, layer, &field, defaults.height)?[1];
            vec![[-most, 0.6], [-most / 5.0, 0.0], [most / 5.0, 0.0], [most, 0.6]]
        }
        _ if layer.is_probability() => vec![[0.0, 0.0], [100.0, 0.4]],
        _ => match Convention::of(variable).opacity.filter(|_| is_plain) {
            Some(curve) => curve.into(),
            None => fitted_curve(layer, defaults, None)?,
        },
    })
}

/// One that suits the data, and rises to the `chosen` opacity.
fn fitted_curve(layer: &Layer, defaults: &mut Defaults, chosen: Option<f64>) -> Result<Vec<[f64; 2]>, Wait> {
    let (statistics, is_signed) = defaults.statistics(layer)?;
    let unit = &defaults.unit;
    let (peak, whole) = (chosen.unwrap_or(0.6), nice_range(statistics.range));
    Ok(if is(&defaults.variable, "differential_phase") {
        layer.range.unwrap_or(whole).map(|value| [value, chosen.unwrap_or(PHASE_OPACITY)]).into()
    } else if is_signed && layer.range.is_none_or(|[low, high]| low < 0.0 && high > 0.0) {
        let [low, high] = layer.range.unwrap_or(statistics.signed_thresholds(0.998, unit));
        let [below, above] = statistics.signed_thresholds(0.7, unit);
        // Each side shows its own strongest part. The ends are the palette's, with zero in its middle.
        let [least, most] = centred([low, high]);
        let (below, above) = (below.max(0.5 * low), above.min(0.5 * high));
        let mut curve =
            vec![[least, peak], [low, peak], [below, 0.0], [above, 0.0], [high, peak], [most, peak]];
        curve.dedup();
        curve
    } else {
        let [low, high] =
            layer.range.unwrap_or([statistics.threshold(0.8, unit), statistics.threshold(0.998, unit)]);
        vec![[low, 0.0], [if high > low { high } else { whole[1].max(low) }, peak]]
    })
}

fn style(draw: &mut Draw, field: &Field) -> Result<LayerStyle, Wait> {
    let layer = draw.layer;
    let Some(Opacity::Curve(curve)) = &layer.opacity else { return Err(incomplete().into()) };
    let ends = Some([curve[0][0], curve[curve.len() - 1][0]]).filter(|[low, high]| low < high);
    let range = match layer.fixed_range().or(ends) {
        Some(range) => range,
        None => draw.palette_range(layer, field, draw.setting.lod.height)?,
    };
    let mut transfer = layer.transfer(range).ok_or_else(incomplete)?;
    // An end beyond the data would only spread the table of means thin.
    let ranges = || field.index.values.scales.iter().flatten().map(|scale| scale.range());
    transfer.filter = transfer.filter.map(|[low, high]| {
        let is_open =
            [ranges().all(|range| low <= range[0].min(0.0)), ranges().all(|range| high >= range[1])];
        [if is_open[0] { f64::MIN } else { low }, if is_open[1] { f64::MAX } else { high }]
    });
    Ok(LayerStyle::Volume {
        transfer,
        lit: layer.lit == Some(true),
        as_slices: layer.method == Some(Method::Slices),
    })
}
