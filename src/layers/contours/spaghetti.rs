//! The same contours of every member of an ensemble, each member in its own colour.

use super::{add_lines, lines};
use crate::{
    data::together,
    error::{Wait, absent},
    layers::{draw::Draw, if_present, marks::Marks},
    scene::{Convention, Layer, Palette, round::round_to_step},
    world::drawing::StrokeStyle,
};

const MOST_MEMBERS: usize = 128;

pub fn mark(draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
    let (dataset, variable) = draw.resolver.variable_of(draw.setting.scene, draw.layer)?;
    let count = draw.resolver.cache.manifest(dataset)?.members.len();
    if !(2..=MOST_MEMBERS).contains(&count) {
        return absent(format!("spaghetti need 2 to {MOST_MEMBERS} members, and the dataset has {count}"));
    }
    let members = together((0..count).map(|n| {
        let field =
            if_present(draw.field(&Layer { member: Some(n), statistic: None, ..draw.layer.clone() }))?;
        field.map(|field| Ok::<_, Wait>((n, draw.sample_sets(&field)?))).transpose()
    }))?;
    let members = Vec::from_iter(members.into_iter().flatten().filter(|(_, sets)| !sets.is_empty()));
    let Some((_, first)) = members.first() else { return Ok(()) };
    let (stroke, status) = (draw.stroke(first, marks, 1.1), &mut *draw.status);
    status.members = Some(members.len());
    // One value from the middle of the field says most; the usual interval would make a tangle.
    if status.layer.values.as_ref().is_none_or(Vec::is_empty) && status.layer.interval.is_none() {
        let unit = &status.about.shown;
        let step = unit.scale
            * lines::default_interval(&first[0], unit, Convention::of_layer(draw.layer, &variable));
        let known =
            first[0].raster.values.iter().filter(|value| !value.is_nan()).map(|&value| [f64::from(value); 2]);
        let middle = known.reduce(skybrick_field::union).map(|[low, high]| unit.shown(low.midpoint(high)));
        status.layer.values = middle.map(|middle| vec![unit.own(round_to_step(middle, step))]);
    }
    let levels = lines::levels(&status.layer, &status.about.shown, first)?;
    for (n, sample_sets) in members {
        let color = Palette::named("turbo").and_then(|palette| palette.at((n as f64 + 0.5) / count as f64));
        let stroke = StrokeStyle { color: draw.layer.color.or(color), halo: false, ..stroke };
        add_lines(draw, marks, sample_sets, (levels.clone(), None), stroke)?;
    }
    Ok(())
}
