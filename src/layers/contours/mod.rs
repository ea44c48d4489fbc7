//! Contours: labelled lines of equal value on a level or an upright surface.

mod centres;
pub mod lines;
mod spaghetti;

use std::rc::Rc;

use super::{
    Kind, Options, blank::NO_SUCH_VALUES, defaults::Defaults, draw::Draw, legend::Legend, marks::Marks,
    readings::Gauge, status::LayerStatus, text::phrase,
};
use crate::{
    Error,
    data::section_samples::SectionSamples,
    error::Wait,
    scene::{Color, Convention, Layer, Scene, ShownUnit},
    world::drawing::StrokeStyle,
};

const SECOND_COLOR: Color = Color::hex(0xd1452f);

pub struct Contours;

impl Kind for Contours {
    fn options(&self) -> Options {
        Options { surface: true, cuts: false, filter: true }
    }

    fn complete(&self, layer: &mut Layer, defaults: &mut Defaults) -> Result<(), Wait> {
        // The first of a scene are in plain ink. While they have no variable, they are these.
        let first = defaults.scene.layers().iter().find(|it| it.kind == layer.kind);
        let in_ink = first.filter(|it| it.color.is_none()).and_then(|it| it.variable.as_ref());
        if !layer.spaghetti && in_ink.is_some_and(|name| Some(name) != layer.variable.as_ref()) {
            layer.color.get_or_insert(SECOND_COLOR);
        }
        Ok(())
    }

    fn mark(&self, draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
        if draw.layer.spaghetti {
            return spaghetti::mark(draw, marks);
        }
        let field = draw.field(draw.layer)?;
        let sample_sets = draw.sample_sets(&field)?;
        let Some(whole) = sample_sets.first() else { return Ok(()) };
        let (_, variable) = draw.resolver.variable_of(draw.setting.scene, draw.layer)?;
        let convention = Convention::of_layer(draw.layer, &variable);
        let (stroke, status) = (draw.stroke(&sample_sets, marks, 1.2), &mut *draw.status);
        if status.layer.values.as_ref().is_none_or(Vec::is_empty) {
            status
                .layer
                .interval
                .get_or_insert_with(|| lines::default_interval(whole, &status.about.shown, convention));
        }
        let levels = lines::levels(&status.layer, &status.about.shown, &sample_sets)?;
        status.blank = status.blank.or(levels.is_empty().then_some(NO_SUCH_VALUES));
        let has_centres = convention.has_centres() && draw.layer.filter.is_none();
        let centres =
            status.layer.interval.filter(|_| has_centres).map(|it| (it, status.about.shown.clone()));
        marks.gauges.push(Gauge { layer: draw.index, components: vec![sample_sets.clone()], scale: 1.0 });
        add_lines(draw, marks, sample_sets, (levels, centres), stroke)
    }

    fn legend(&self, LayerStatus { layer, about, .. }: &LayerStatus, _: &Scene, legend: &mut Legend) {
        let unit = &about.shown;
        if let Some((last, others)) = layer.values.as_ref().and_then(|values| values.split_last()) {
            let others = others.iter().map(|&value| unit.number(value) + ", ");
            legend.note = String::from_iter(others.chain([unit.label(*last)])).into();
        } else if let Some(interval) = layer.interval {
            let interval = ShownUnit { offset: 0.0, ..unit.clone() }.label(interval);
            legend.note = phrase("every", "Every {}", [interval.into()]);
        }
    }
}

/// With highs and lows, if `centres` has the interval that they must stand out by.
fn add_lines(
    draw: &mut Draw,
    marks: &mut Marks,
    sample_sets: Vec<Rc<SectionSamples>>,
    (levels, centres): (Vec<lines::Level>, Option<(f64, ShownUnit)>),
    stroke: StrokeStyle,
) -> Result<(), Wait> {
    let height = draw.setting.lod.height;
    let key = (sample_sets.clone(), levels, draw.layer.clip_levels(), centres, stroke, height);
    let (space, (own, levels, clip, centres, ..)) = (marks.space.clone(), key.clone());
    let work = async move {
        let contours = lines::Contours::new(&space, &own, levels, clip).await?;
        let mut drawing = contours.drawing(stroke, &|sheet, position| sheet.world(position, height)).await;
        if let Some((interval, unit)) = centres {
            drawing.notes.splice(..0, centres::notes(&own[0], interval, &unit, height).await);
        }
        Ok::<_, Error>((Rc::new(contours), Rc::new(drawing)))
    };
    let made = draw.resolver.mark_cache.make(key, &mut draw.resolver.cache, work)?;
    let (contours, drawing) = Rc::unwrap_or_clone(made)?;
    marks.drawings.push(drawing);
    if draw.is_on_path(&sample_sets) {
        marks.section.contours.push((contours, stroke));
        marks.section.sample_sets.extend(sample_sets);
    }
    Ok(())
}
