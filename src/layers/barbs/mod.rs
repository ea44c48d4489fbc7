//! Wind barbs. The layer's variable only tells which winds to take, where there are some on several kinds of level.

pub mod glyph;
pub mod winds;

use skybrick_bricks::{Manifest, Variable};
use skybrick_field::axes_turn;

use self::winds::Winds;
use super::{
    Kind, Options,
    defaults::Defaults,
    description::Description,
    draw::Draw,
    legend::Legend,
    marks::Marks,
    resolve::Resolver,
    status::LayerStatus,
    text::{Text, phrase},
};
use crate::{
    error::{Wait, absent},
    scene::{Color, Layer, Scene, Statistic, Units, conversion},
};

/// It tells them from contours, on either theme.
const COLOR: Color = Color::hex(0x3579ec);

pub struct Barbs;

impl Kind for Barbs {
    fn options(&self) -> Options {
        Options { surface: true, cuts: false, filter: false }
    }

    fn complete(&self, layer: &mut Layer, _: &mut Defaults) -> Result<(), Wait> {
        layer.color.get_or_insert(COLOR);
        Ok(())
    }

    fn components(
        &self,
        resolver: &mut Resolver,
        scene: &Scene,
        layer: &Layer,
    ) -> Result<(Vec<Layer>, f64), Wait> {
        wind_components(resolver, scene, layer)
    }

    fn mark(&self, draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
        let winds = winds_of(draw, marks)?;
        if draw.is_on_path(&winds.sample_sets[0]) {
            marks.section.sample_sets.push(winds.sample_sets[0][0].clone());
            marks.section.winds.push(winds.clone());
        }
        marks.gauges.push(winds.gauge(draw.index));
        marks.winds.extend((!winds.sample_sets[0].is_empty()).then_some(winds));
        Ok(())
    }

    fn describe(&self, _: &Layer, about: &mut Description) {
        let flat = about.variable.as_ref().filter(|it| it.surface).map(|it| format!(" ({})", it.name));
        about.name = Text::Run(vec![phrase("barbsName", "Wind", []), flat.unwrap_or_default().into()]);
        (about.units, about.shown) = ("m/s".into(), Units::KNOTS.shown("m/s"));
    }

    fn legend(&self, _: &LayerStatus, _: &Scene, legend: &mut Legend) {
        legend.note = phrase("barbsKey", "Half barb 5, barb 10, pennant 50 kt", []);
    }
}

fn kind_name(layer: &Layer) -> String {
    format!("{:?}", layer.kind).to_lowercase()
}

/// The layers that stand for the eastward and the northward wind, and the factor that gives m/s.
pub fn wind_components(
    resolver: &mut Resolver,
    scene: &Scene,
    layer: &Layer,
) -> Result<(Vec<Layer>, f64), Wait> {
    let kind = kind_name(layer);
    if layer.statistic.is_some_and(|statistic| statistic != Statistic::Mean) {
        return absent(format!("{kind} can show a member or the mean, but no other statistic"));
    }
    let (dataset, own) = resolver.variable_of(scene, layer)?;
    let manifest = resolver.cache.manifest(dataset)?;
    let winds = wind_parts(&manifest, &own, &kind)?;
    let parts = winds.map(|wind| Layer { variable: Some(wind.name.clone()), ..layer.clone() });
    Ok((parts.into(), conversion(&winds[0].units, "m/s").map_or(1.0, |[scale, _]| scale)))
}

/// On the layer's surface.
pub fn winds_of(draw: &mut Draw, marks: &Marks) -> Result<Winds, Wait> {
    let (parts, scale) = wind_components(draw.resolver, draw.setting.scene, draw.layer)?;
    let [east, north] = [&parts[0], &parts[1]].map(|part| {
        let ((_, variable), field) =
            (draw.resolver.variable_of(draw.setting.scene, part)?, draw.field(part)?);
        if variable.surface && variable.standard_name.is_none() && axes_turn(field.index.grid.projection) {
            let (kind, name) = (kind_name(draw.layer), variable.name);
            return absent(format!("{kind} need earth-relative winds, and {name} may follow the grid"));
        }
        draw.sample_sets(&field)
    });
    let sample_sets = [east?, north?];
    Ok(Winds {
        stroke: draw.stroke(&sample_sets[0], marks, 1.15),
        sample_sets,
        scale,
        has_south: marks.space.km_per_degree().is_none(),
        clip: draw.layer.clip_levels(),
    })
}

/// The eastward and the northward wind on the kind of level that `own` is on.
fn wind_parts<'a>(manifest: &'a Manifest, own: &Variable, kind: &str) -> Result<[&'a Variable; 2], Wait> {
    let find = |name: &str| manifest.variable(name).ok().filter(|found| found.surface == own.surface);
    let (stem, level) = own.name.split_at(own.name.find('@').unwrap_or(own.name.len()));
    let part = |standard: &str, [small, capital]: [&str; 2]| {
        // 2-D winds have only their files' names, such as `10u` or `V10`.
        let twin = stem.replace(['u', 'v'], small).replace(['U', 'V'], capital) + level;
        let by_name = || find(&twin).filter(|it| it.surface && conversion(&it.units, "m/s").is_some());
        find(&format!("{standard}@{}", own.level_type)).or_else(by_name).or_else(|| find(standard))
    };
    match [part("eastward_wind", ["u", "U"]), part("northward_wind", ["v", "V"])] {
        [Some(east), Some(north)] if east.name != north.name => Ok([east, north]),
        _ if own.surface => absent(format!("{kind} need a wind, and {} is not part of one", own.name)),
        _ => absent(format!("{kind} need eastward_wind and northward_wind, which the dataset lacks")),
    }
}
