//! The highs and the lows of a chart of pressure or height.

use glam::DVec2;

use crate::{
    data::section_samples::SectionSamples,
    scene::{Color, ShownUnit, round::number},
    work::pause,
    world::{
        drawing::Note,
        map::{Align, Label},
        sheet::Sheet,
        space::Height,
    },
};

/// A centre is the extreme within this many km, and at least that many of the sheet's cells.
const REACH_KM: f64 = 600.0;
const LEAST_REACH: f64 = 3.0;
/// Blue and red, as on charts, in shades that show on either theme.
const MARKS: [(&str, Color, f64); 2] = [("H", Color::hex(0x2f7fe0), 1.0), ("L", Color::hex(0xe0443a), -1.0)];

/// Of a level's samples, the deepest first. One that rises over its surroundings by less than half the
/// contours' `interval` is left out.
pub async fn notes(samples: &SectionSamples, interval: f64, unit: &ShownUnit, height: Height) -> Vec<Note> {
    let (sheet @ Sheet::Level { lattice, .. }, raster) = (&samples.key.sheet, &samples.raster) else {
        return Vec::new();
    };
    let reach = (REACH_KM / lattice.spacing).min(raster.last() / 8.0).max(DVec2::splat(LEAST_REACH)).round();
    let turn = (lattice.rect().size() / lattice.spacing).x.round();
    let at =
        |index: DVec2| raster.at(if lattice.wraps { index.with_x(index.x.rem_euclid(turn)) } else { index });
    let ring = |radius: DVec2| {
        let [x, y] = radius.to_array().map(|cells| -cells as i32..=cells as i32);
        y.flat_map(move |j| x.clone().map(move |i| DVec2::new(i.into(), j.into())))
    };
    let mut found = Vec::new();
    for j in 1..raster.size[1] - 1 {
        for index in (0..raster.size[0] - 1).map(|i| DVec2::new(i as f64, j as f64)) {
            for (letter, color, sign) in MARKS {
                let rise = |step: DVec2| sign * (at(index) - at(index + step));
                // Of equal neighbours, the first counts.
                let is_below =
                    |step: DVec2| rise(step) > 0.0 || rise(step) == 0.0 && (step.y, step.x) >= (0.0, 0.0);
                if !ring(DVec2::ONE).all(is_below)
                    || !ring(reach).all(|step| is_below(step) || rise(step).is_nan())
                {
                    continue;
                }
                let sides = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| rise(way * reach));
                let depth = sides.iter().filter(|it| !it.is_nan()).sum::<f64>() / 4.0;
                let label = Label {
                    color: Some(color),
                    letter: Some(letter),
                    ..Label::new(number(unit.shown(at(index)).round(), 6), DVec2::Y * 15.0, Align::Centre)
                };
                found.extend(
                    (depth >= interval / 2.0)
                        .then(|| (depth, Note { label, point: sheet.world(index, height), span: None })),
                );
            }
        }
        pause().await;
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, note)| note).collect()
}
