//! Contours: labelled lines of equal value on a level or an upright surface.

pub mod lines;

use std::rc::Rc;

use super::{
    Kind, Options, blank::NO_SUCH_VALUES, draw::Draw, legend::Legend, marks::Marks, status::LayerStatus,
    text::phrase,
};
use crate::{
    Error,
    error::Wait,
    scene::{Scene, ShownUnit},
};

pub struct Contours;

impl Kind for Contours {
    fn options(&self) -> Options {
        Options { surface: true, cuts: false, filter: true }
    }

    fn mark(&self, draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
        let field = draw.field(draw.layer)?;
        let (sample_sets, height) = (draw.sample_sets(&field)?, draw.setting.lod.height);
        let Some(whole) = sample_sets.first() else { return Ok(()) };
        let (stroke, status) = (draw.stroke(&sample_sets, marks, 1.2), &mut *draw.status);
        if status.layer.values.as_ref().is_none_or(Vec::is_empty) {
            status.layer.interval.get_or_insert_with(|| lines::default_interval(whole, &status.about.shown));
        }
        let levels = lines::levels(&status.layer, &status.about.shown, &sample_sets)?;
        status.blank = status.blank.or(levels.is_empty().then_some(NO_SUCH_VALUES));
        let key = (sample_sets.clone(), levels, draw.layer.clip_levels(), stroke, height);
        let (space, (own, levels, clip, ..)) = (marks.space.clone(), key.clone());
        let work = async move {
            let contours = lines::Contours::new(&space, &own, levels, clip).await?;
            let drawing = contours.drawing(stroke, &|sheet, position| sheet.world(position, height)).await;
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
