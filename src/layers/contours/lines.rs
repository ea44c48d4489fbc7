//! Labelled contours. They do not depend on the view, so the scene and the flat section share them.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use skybrick_field::union;

use crate::{
    Error,
    data::{
        raster::{Isoline, Raster, rounded},
        section_samples::SectionSamples,
    },
    scene::{
        Convention, Layer, ShownUnit,
        round::{self, nice_step},
    },
    work::pause,
    world::{
        drawing::{Drawing, Line, Note, StrokeStyle},
        map::Align,
        sheet::Sheet,
        space::{Rect, Space},
    },
};

const MOST_LEVELS: f64 = 200.0;
/// A survey is refined to about this many points, so that lines follow the field inside its cells.
const REFINED_POINTS: usize = 120_000;
/// Of a level, and of a wall, whose samples lie closer than the grid's already.
const MOST_REFINEMENT: [usize; 2] = [4, 2];
/// A line of 2ⁿ points offers about 2ⁿ⁻³ places for a label.
const POINTS_PER_NOTE: usize = 8;

/// A value in the variable's own unit, its label, and whether its line is dashed.
pub type Level = (f64, String, bool);

#[derive(PartialEq)]
pub struct Contours {
    levels: Vec<Level>,
    /// Each with the length of its refined cells, in the survey's own.
    sheets: Vec<(Rc<SectionSamples>, f64, Vec<Isoline>)>,
}

/// It holds no NaN. With this, two `Rc`s of the same contours are equal at a glance.
impl Eq for Contours {}

/// Exact where that is short, and else to three digits.
fn number(value: f64) -> String {
    let short = round::number(value, 5);
    if short == round::number(value, 7) { short } else { round::number(value, 3) }
}

/// In the variable's own unit: the customary step if that makes 3 to 40 contours, and else one that is
/// round in the shown unit and makes one or two dozen.
pub fn default_interval(samples: &SectionSamples, unit: &ShownUnit, convention: &Convention) -> f64 {
    let [low, high] = samples.raster.range();
    let span = (high - low) * unit.scale;
    let customary = convention.interval(unit).filter(|step| (3.0..=40.0).contains(&(span / step)));
    customary.unwrap_or(if high > low { nice_step(span / 11.0) } else { 1.0 }) / unit.scale
}

fn too_many() -> Error {
    Error::Absent("there are too many contours to draw; choose a larger interval".into())
}

/// The ascending levels of a layer that has `values` or an `interval`, as far as `sample_sets` reach them.
pub fn levels(
    layer: &Layer,
    unit: &ShownUnit,
    sample_sets: &[Rc<SectionSamples>],
) -> Result<Vec<Level>, Error> {
    let ranges = sample_sets.iter().map(|samples| samples.raster.range());
    let [low, high] = ranges.fold([f64::MAX, f64::MIN], union);
    let [least, most] = layer.filter.unwrap_or([f64::MIN, f64::MAX]);
    // Below 0 dBZ, no echo would count as more than an echo.
    let least = if sample_sets.iter().any(|samples| samples.is_echo) { least.max(0.0) } else { least };
    let wanted = low.max(least)..=high.min(most);

    let level = |own: f64, shown: f64| (own, number(shown), layer.dashed.unwrap_or(shown < 0.0));
    let mut levels: Vec<Level> = Vec::new();
    if let Some(values) = layer.values.as_ref().filter(|values| !values.is_empty()) {
        for &value in values.iter().filter(|value| wanted.contains(value)) {
            let shown = Some(unit.shown(value)).filter(|shown| shown.abs() > 1e-9 * unit.offset.abs());
            levels.push(level(value, shown.unwrap_or(0.0)));
        }
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    } else if let Some(step) =
        layer.interval.map(|interval| interval * unit.scale).filter(|_| !wanted.is_empty())
    {
        let [first, last] = [wanted.start(), wanted.end()].map(|&value| unit.shown(value) / step);
        if !(0.0..=MOST_LEVELS).contains(&(last - first)) {
            return Err(too_many());
        }
        let multiples = (first.ceil() as i64..=last.floor() as i64).map(|n| n as f64 * step);
        levels.extend(multiples.map(|shown| level(unit.own(shown), shown)));
    }
    Ok(levels)
}

impl Contours {
    /// `sample_sets` are the whole sheet, and perhaps a finer part, which takes its place there.
    pub async fn new(
        space: &Space,
        sample_sets: &[Rc<SectionSamples>],
        levels: Vec<Level>,
        clip: Option<[f64; 2]>,
    ) -> Result<Self, Error> {
        let values: Vec<f64> = levels.iter().map(|level| level.0).collect();
        let mut sheets = Vec::new();
        for (n, samples) in sample_sets.iter().enumerate() {
            let finer = sample_sets.get(n + 1).map(|it| &it.key.sheet);
            let is_replaced = |at: DVec2| match (&samples.key.sheet, finer) {
                (Sheet::Level { lattice, .. }, Some(Sheet::Level { lattice: finer, .. })) => {
                    let hole = finer.rect().grown(-lattice.spacing);
                    let point = space.nearest(lattice.at(at), hole.centre().x);
                    point.cmpgt(hole.low).all() && point.cmplt(hole.high).all()
                }
                _ => false,
            };
            let coarse = &samples.raster;
            let most = MOST_REFINEMENT[usize::from(!samples.key.sheet.posts().is_empty())];
            let parts = (REFINED_POINTS / coarse.values.len()).isqrt().clamp(1, most);
            // A chart's lines would bend at each row and column of a coarse grid.
            let is_plain = !samples.is_echo && samples.members.is_none() && coarse.jump == f64::MAX;
            let is_smoothed = is_plain && parts > 1 && samples.key.sheet.posts().is_empty();
            let fine =
                Raster::new(coarse.size.map(|count| (count - 1) * parts + 1), coarse.jump, &mut |index| {
                    let at = DVec2::from(index.map(|i| i as f64 / parts as f64));
                    let shown = if is_replaced(at) { f64::NAN } else { samples.shown_at(at, clip) };
                    if is_smoothed && !shown.is_nan() { coarse.smooth_at(at).unwrap_or(shown) } else { shown }
                })
                .await;
            let exact: &dyn Fn(DVec2) -> f64 = &|at| samples.at(at / parts as f64);
            let isolines = fine.isolines(&values, samples.members.as_ref().map(|_| exact)).await;
            sheets.push((samples.clone(), 1.0 / parts as f64, isolines.ok_or_else(too_many)?));
        }
        Ok(Self { levels, sheets })
    }

    /// `place` tells where a position on a sheet is drawn.
    pub async fn drawing(&self, stroke: StrokeStyle, place: &dyn Fn(&Sheet, DVec2) -> DVec3) -> Drawing {
        let mut lines = [false, true].map(|dashed| Line::new(StrokeStyle { dashed, ..stroke }));
        // The middles of all lines come first, then their quarters, and so on.
        let mut ranks: Vec<Vec<Note>> = Vec::new();
        for (samples, cell, isolines) in &self.sheets {
            let place = |at: DVec2| place(&samples.key.sheet, at * *cell);
            for (level, points) in isolines {
                let points: Vec<DVec3> = rounded(points).into_iter().map(place).collect();
                lines[usize::from(self.levels[*level].2)].add(&straightened(&points));
                let [flat, upright] =
                    [DVec3::xy, DVec3::xz].map(|side| Rect::around(points.iter().copied().map(side)));
                let span = flat.size().extend(upright.size().y).length();
                for rank in 0..(points.len() / POINTS_PER_NOTE + 1).ilog2() as usize {
                    ranks.resize_with(ranks.len().max(rank + 1), Vec::new);
                    for odd in (1..2 << rank).step_by(2) {
                        let point = points[(points.len() as u64 * odd / (2 << rank)) as usize];
                        let mut note =
                            Note::new(self.levels[*level].1.clone(), point, [0.0; 2], Align::Centre);
                        (note.span, note.label.color) = (Some(span), stroke.color);
                        ranks[rank].push(note);
                    }
                }
                pause().await;
            }
        }
        Drawing {
            lines: lines.into_iter().filter(|line| !line.segments.is_empty()).collect(),
            notes: ranks.into_iter().flatten().collect(),
        }
    }
}

/// Leaves out the points at which a line hardly turns.
fn straightened(points: &[DVec3]) -> Vec<DVec3> {
    /// The cosine of 3°.
    const STRAIGHT: f64 = 0.9986;
    const MOST_SKIPPED: usize = 8;
    let (mut kept, mut from) = (vec![points[0]], 0);
    for (n, piece) in points.windows(2).enumerate().skip(1) {
        let (behind, ahead) = (piece[0] - points[from], piece[1] - piece[0]);
        if n - from > MOST_SKIPPED || behind.dot(ahead) < STRAIGHT * behind.length() * ahead.length() {
            kept.push(piece[0]);
            from = n;
        }
    }
    kept.extend(points.last());
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_short_but_keep_exact_values() {
        let values = [0.0, -20.000_000_000_1, 253.15, 77.753_78, 54_000.0, 0.1 + 0.2, 2e-5, -1.5e-4, 1e-4];
        let labels = ["0", "−20", "253.15", "77.8", "54000", "0.3", "2e−5", "−1.5e−4", "1e−4"];
        assert_eq!(values.map(number), labels);
    }
}
