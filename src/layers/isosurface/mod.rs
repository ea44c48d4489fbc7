//! Isosurfaces: where a field has one value. They may be coloured by another, and have normal curves.

mod normals;

use std::rc::Rc;

use glam::{DVec3, Vec3Swizzles};

use self::normals::Seeding;
use super::{
    Kind, Need, Options,
    body::Body,
    defaults::Defaults,
    description::Description,
    draw::{Draw, incomplete},
    fields::pvu_in,
    legend::{Bar, Legend},
    marks::Marks,
    status::LayerStatus,
    surveys::Setting,
    text::phrase,
};
use crate::{
    data::{ALL_VALUES, Field, Plan, derived::TROPOPAUSE_PVU, preview},
    error::Wait,
    gpu::picture::{LayerStyle, Paint, ResolvedLayer},
    scene::{Clip, Color, Convention, Layer, Opacity, Palette, Scene},
    world::{
        drawing::Drawing,
        space::{Height, Rect},
    },
};

const SURFACE_COLORS: [Color; 6] = [
    Color::hex(0x5eb1e8),
    Color::hex(0xf09a36),
    Color::hex(0x62bd74),
    Color::hex(0xdb5f7e),
    Color::hex(0xa184dc),
    Color::hex(0xe3cf54),
];
/// A probability is flat wherever the same members agree. A surface at that very value would flicker
/// through the whole plateau, so it is drawn this many % outside.
const PLATEAU_MARGIN: f64 = 0.04;
/// Normal curves are seeded about this share of the picture's height apart.
const SEED_SHARE: f64 = 1.0 / 30.0;

pub struct Isosurface;

fn default_value(layer: &Layer, defaults: &mut Defaults) -> Result<f64, Wait> {
    let variable = &defaults.variable;
    Ok(match pvu_in(&variable.units).filter(|_| layer.tropopause) {
        Some(pvu) => TROPOPAUSE_PVU * pvu,
        None if layer.is_probability() && layer.minus.is_none() => 50.0,
        None => {
            let customary = Convention::of(variable).isovalue(&variable.units);
            let (statistics, is_signed) = defaults.statistics(layer)?;
            let [low, high] = statistics.range;
            match customary.filter(|&value| low < value && value < high) {
                Some(value) => value,
                None if is_signed => {
                    let [below, above] = statistics.signed_thresholds(0.95, &defaults.unit);
                    if -below > above { below } else { above }
                }
                None => statistics.threshold(0.95, &defaults.unit),
            }
        }
    })
}

fn has_faces(layer: &Layer) -> bool {
    layer.clip.is_some_and(|clip| Clip { level: None, ..clip } != Clip::default())
}

/// The values that are further from zero, if the surface may get caps over them.
fn enclosed(layer: &Layer) -> Option<[f64; 2]> {
    let may_close = layer.opacity == Some(Opacity::Even(1.0)) && !layer.tropopause && !has_faces(layer);
    layer
        .value
        .filter(|_| may_close)
        .map(|value| if value < 0.0 { [f64::MIN, value] } else { [value, f64::MAX] })
}

/// Whether those values make bodies that the domain's sides cut through. If they fill a whole level, the
/// surface is a sheet across the domain, such as an isentrope, and caps would wall it in.
fn makes_bodies([low, high]: [f64; 2], field: &Field, height: Height) -> bool {
    let index = &field.index;
    let levels = index.values.scales[preview(index, height).levels].iter().flatten();
    let is_filled = levels.map(|scale| scale.range()).any(|[least, most]| low <= least && most <= high);
    !is_filled && !index.grid.wraps && index.levels.sweeps().is_none()
}

impl Kind for Isosurface {
    fn options(&self) -> Options {
        Options { surface: false, cuts: true, filter: false }
    }

    fn complete(&self, layer: &mut Layer, defaults: &mut Defaults) -> Result<(), Wait> {
        if let Some(painter) = layer.painter() {
            defaults.color(layer, &painter)?;
        } else if layer.palette.is_none() && layer.color_by.is_some() {
            layer.palette = Palette::named("viridis");
        }
        if layer.value.is_none() {
            layer.value = Some(default_value(layer, defaults)?);
        }
        let uses =
            |color: &Color| defaults.scene.layers().iter().filter(|it| it.color == Some(*color)).count();
        layer.color = layer.color.or(SURFACE_COLORS.into_iter().min_by_key(uses));
        layer.opacity.get_or_insert(Opacity::Even(1.0));
        layer.lit.get_or_insert(true);
        Ok(())
    }

    fn needs(&self, layer: &Layer) -> Vec<Need> {
        // The face of a cut shows all that is above the value.
        let shown =
            |value| enclosed(layer).unwrap_or([value, if has_faces(layer) { f64::MAX } else { value }]);
        let values = layer.value.filter(|_| layer.normals.is_none()).map_or(ALL_VALUES, shown);
        let painter =
            layer.painter().map(|layer| Need { layer, values: vec![ALL_VALUES], is_searched: false });
        let own = Need { layer: layer.clone(), values: vec![values], is_searched: true };
        painter.into_iter().chain([own]).collect()
    }

    fn draw(&self, draw: &mut Draw) -> Result<Option<ResolvedLayer>, Wait> {
        Ok(Some(draw.drawn(false, style)?).filter(|_| draw.layer.opacity != Some(Opacity::Even(0.0))))
    }

    fn mark(&self, draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
        if let Some((body, normals)) = marks.body(draw.index).zip(draw.layer.normals)
            && let LayerStyle::Isosurface { value, .. } = body.drawn.style
        {
            let (drawing, range) = Rc::unwrap_or_clone(curves(draw, body, value, normals.to)?);
            draw.status.normals = range;
            marks.drawings.push(drawing);
        }
        Ok(())
    }

    fn describe(&self, layer: &Layer, about: &mut Description) {
        about.position = layer.value.map(|value| about.shown.label(value)).unwrap_or_default().into();
    }

    fn legend(&self, status: &LayerStatus, scene: &Scene, legend: &mut Legend) {
        let LayerStatus { about, normals, .. } = status;
        legend.add_paint_bar(status, scene);
        if let Some((range, palette)) = normals.zip(Palette::named(normals::PALETTE)) {
            legend.bars.push(Bar {
                caption: phrase("normals", "Normal curves", []),
                ..Bar::new(&palette, range, &about.shown)
            });
        }
    }
}

fn style(draw: &mut Draw, field: &Field) -> Result<LayerStyle, Wait> {
    let (layer, height) = (draw.layer, draw.setting.lod.height);
    let [a, b] = layer.clip_levels().unwrap_or(height.range);
    let (regions, range) = match layer.painter() {
        Some(painter) => {
            let field = draw.field(&painter)?;
            let regions = draw.regions(&field, false)?;
            let within = [a, b].map(|level| height.level(height.z_within(level)));
            let range = if height.z(a) < height.z(b) { within } else { [within[1], within[0]] };
            (Some(regions), draw.palette_range(&painter, &field, Height { range, ..height })?)
        }
        None => (None, layer.fixed_range().unwrap_or([a.min(b), a.max(b)])),
    };
    let (Some(value), Some(color), Some(Opacity::Even(opacity))) = (layer.value, layer.color, &layer.opacity)
    else {
        return Err(incomplete().into());
    };
    let transfer = layer.transfer(range).filter(|_| layer.color_by.is_some());
    Ok(LayerStyle::Isosurface {
        value: if layer.is_probability() { value - PLATEAU_MARGIN } else { value },
        color: color.with_alpha(*opacity as f32),
        paint: transfer.map(|transfer| Paint { transfer, regions }),
        lit: layer.lit == Some(true),
        capped: enclosed(layer).filter(|&values| makes_bodies(values, field, height)),
    })
}

/// With the values at the ends of their palette.
type Curves = (Rc<Drawing>, Option<[f64; 2]>);

fn curves(draw: &mut Draw, body: &Rc<Body>, value: f64, to: Option<f64>) -> Result<Rc<Curves>, Wait> {
    let (Setting { scene, lod, interactive, .. }, resolver) = (draw.setting, &mut *draw.resolver);
    let (camera, height) = (&lod.camera, body.height);
    let scale = resolver.scale(scene, draw.layer, &body.field, height)?;
    let [low, high] = body.bounds(camera.target.xy());
    // Both change in steps, so that most moves of the camera keep the curves.
    let spacing = ((2.0 * (SEED_SHARE * camera.pixel_km() * camera.size.y).log2()).round() / 2.0).exp2();
    let seen = camera.footprint(1.6 * camera.distance).snapped(12.0 * spacing);
    let rect = seen.intersect(&Rect { low: low.xy(), high: high.xy() });
    let bounds: [DVec3; 2] = [rect.low.extend(low.z), rect.high.extend(high.z)];

    let plans: Vec<Plan> = body.drawn.all_regions().map(|region| region.plan.clone()).collect();
    let mask = body.drawn.mask.as_ref().map(|mask| mask.range);
    let seeding = Seeding { value, to, bounds, z_range: [low.z, high.z], scale, spacing };
    let mut key = (plans, seeding, height, body.drawn.clip, mask);
    if interactive && !resolver.mark_cache.has(&key) {
        resolver.streamer.shortfall.get_or_insert(Wait::Pending);
        key.1.spacing *= 2.5;
    }
    let (seeding, body) = (key.1, body.clone());
    resolver.mark_cache.make(key, &mut resolver.cache, async move {
        let (drawing, range) = seeding.drawing(&|point| body.value(point)).await;
        (Rc::new(drawing), range)
    })
}
