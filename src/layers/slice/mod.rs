//! Slices: a field's colours on a level, an upright surface or a radar's sweep.

use skybrick_field::Levels;

use super::{
    Kind, Need, Options,
    defaults::Defaults,
    draw::{Draw, incomplete},
    if_present,
    legend::{Legend, UNBOUNDED},
    marks::Marks,
    radar::sweep::ShownSweep,
    status::LayerStatus,
    text::{Text, phrase},
};
use crate::{
    data::{ALL_VALUES, Cone, Field},
    error::Wait,
    gpu::picture::{LayerStyle, OnSweep, ResolvedLayer},
    scene::{
        Convention, Layer, Opacity, Scene, SliceAxis,
        round::{number, round_to_step},
    },
    world::space::Height,
};

/// Of a legend's bar. Narrower bands cannot be told from smooth colours.
const LEAST_BAND: f64 = 0.01;

pub struct Slice;

fn opacity_of(layer: &Layer) -> f64 {
    if let Some(Opacity::Even(opacity)) = layer.opacity { opacity } else { 1.0 }
}

impl Kind for Slice {
    fn options(&self) -> Options {
        Options { surface: true, cuts: true, filter: true }
    }

    fn complete(&self, layer: &mut Layer, defaults: &mut Defaults) -> Result<(), Wait> {
        // A layer that has its palette was completed before, or was written with care.
        let convention = Convention::of(&defaults.variable);
        if layer.palette.is_none() && convention.is_total() {
            layer.per_interval.get_or_insert(true);
        } else if let Some(least) = convention.least.filter(|_| layer.palette.is_none()) {
            layer.filter.get_or_insert([least, UNBOUNDED]);
        }
        if let Some(lowest) = layer.sweep().filter(|_| layer.at.is_none()) {
            let cone = if_present(defaults.field(layer))?.and_then(|field| Cone::of(&field, lowest));
            layer.at = cone.map(|cone| round_to_step(cone.elevation_deg, 0.1));
        }
        defaults.color(layer, &layer.clone())
    }

    fn needs(&self, layer: &Layer) -> Vec<Need> {
        vec![Need { layer: layer.clone(), values: vec![ALL_VALUES], is_searched: false }]
    }

    fn draw(&self, draw: &mut Draw) -> Result<Option<ResolvedLayer>, Wait> {
        // An ensemble's statistic is drawn from surveys of its members.
        let is_surveyed = draw.field(draw.layer)?.ensemble().is_some();
        draw.drawn(is_surveyed, style).map(Some)
    }

    /// Copies it to the flat section.
    fn mark(&self, draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
        let Some(body) = marks.body(draw.index).cloned() else { return Ok(()) };
        if let LayerStyle::Slice { axis: SliceAxis::Path, .. } = body.drawn.style {
            let (sample_sets, section) =
                (draw.resolver.sample_sets(draw.setting, draw.layer, &body.field)?, &mut marks.section);
            if draw.is_on_path(&sample_sets) {
                section.sample_sets.insert(section.fills.len(), sample_sets[0].clone());
                section.fills.push((sample_sets[0].clone(), body));
            }
        }
        Ok(())
    }

    fn legend(&self, status: &LayerStatus, _: &Scene, legend: &mut Legend) {
        let (LayerStatus { layer, about, .. }, opacity) = (status, opacity_of(&status.layer));
        if opacity < 1.0 {
            let percent = format!(" {} %", number(100.0 * opacity, 6));
            legend.note = Text::Run(vec![phrase("opacity", "Opacity", []), percent.into()]);
        }
        if let Some(ShownSweep { elevations, index, scans, scan }) = &status.sweep {
            legend.value = format!("{:.1}°", elevations[*index]).into();
            if let Some(time) = scans[*scan] {
                let clock = format!("{:02}:{:02}:{:02} UTC", time.hour, time.minute, time.second);
                legend.note.push(phrase("radar.scannedAt", "Scanned {}", [clock.into()]));
            }
        }
        let Some(bar) = legend.add_own_bar(status) else { return };
        bar.opacity = opacity;
        if let (Some(palette), Some([low, high]), Some(interval)) =
            (&layer.palette, status.range, layer.interval)
            && let width = interval / (high - low)
            && width >= LEAST_BAND
        {
            // Each band has the colour of its middle.
            let first = -(low - about.shown.own(0.0)).rem_euclid(interval) / (high - low);
            let edges = (0..).map(|n| first + f64::from(n) * width).take_while(|&edge| edge < 1.0);
            let band = |edge: f64| {
                [edge.max(0.0), (edge + width).min(1.0)].map(|at| (at, palette.at(edge + width / 2.0)))
            };
            bar.stops = edges.flat_map(band).collect();
        }
        let is_polar = about.variable.as_ref().is_some_and(|it| it.level_type == "sweep");
        if is_polar || about.variable.as_ref().is_some_and(|it| it.units == "dBZ") {
            legend.keys.push(("no-data", phrase("noData", "No data", [])));
        }
        legend.keys.extend(is_polar.then(|| ("folded", phrase("rangeFolded", "Range folded", []))));
    }
}

fn style(draw: &mut Draw, field: &Field) -> Result<LayerStyle, Wait> {
    let (layer, height) = (draw.layer, draw.setting.lod.height);
    let sample_sets = field.ensemble().map(|_| draw.resolver.sample_sets(draw.setting, layer, field));
    let (axis, at) = match (&field.index.levels, layer.axis) {
        (Levels::Surface, _) => (SliceAxis::Level, height.range[0]),
        (_, Some(SliceAxis::Path)) => (SliceAxis::Path, 0.0),
        _ => layer.axis.zip(layer.at).ok_or_else(incomplete)?,
    };
    let is_level_in_view =
        axis == SliceAxis::Level && (-1e-9..=height.top_z() + 1e-9).contains(&height.z(at));
    let within = if is_level_in_view { Height { range: [at; 2], ..height } } else { height };
    Ok(LayerStyle::Slice {
        transfer: layer.transfer(draw.palette_range(layer, field, within)?).ok_or_else(incomplete)?,
        axis,
        at,
        path: if axis == SliceAxis::Path { draw.setting.scene.path.clone() } else { Vec::new() },
        bands: layer.interval.map(|interval| [draw.status.about.shown.own(0.0), interval]),
        opacity: opacity_of(layer) as f32,
        sweep: layer.sweep().and_then(|elevation| Cone::of(field, elevation)).map(|cone| OnSweep {
            cone,
            is_sharp: layer.sharp,
            is_flat: draw.setting.scene.camera.chart,
        }),
        sample_sets: sample_sets.transpose()?.unwrap_or_default(),
    })
}
