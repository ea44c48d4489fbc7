//! Levels that stand on the orography.
//!
//! A field at one height above the ground may be all there is, as a 10 m wind, or one level of many
//! whose others are in other files. So a reader gives it twice, as a 2-D field and as a
//! [`Level::AboveGround`], and what has arrived decides here which of the two counts.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    ops::Range,
    sync::Arc,
};

use skybrick_field::NEAR_GROUND_M;

use super::{Label, Part, Planes};
use crate::{LazyPlane, Level};

/// NCEP's reflectivities at 1 and 4 km are two maps, and say nothing of what lies between.
const FEWEST_LEVELS: usize = 3;

fn height_m(level: &Level) -> Option<f64> {
    if let Level::AboveGround { m } = level { Some(*m) } else { None }
}

fn make_volume<'a>(levels: impl IntoIterator<Item = &'a Level>) -> bool {
    let heights: BTreeSet<u64> = levels.into_iter().filter_map(height_m).map(f64::to_bits).collect();
    heights.len() >= FEWEST_LEVELS && heights.iter().any(|&m| f64::from_bits(m) > NEAR_GROUND_M)
}

impl Label {
    pub(super) fn is_above_ground(&self) -> bool {
        matches!(self.levels[0], Level::AboveGround { .. })
    }

    /// Its heights above the ground make no volume so far, so its 2-D fields show it.
    pub fn is_in_reserve(&self) -> bool {
        self.is_above_ground() && !make_volume(self.levels.iter())
    }

    /// It is a 2-D field that a volume of the same name would replace.
    pub fn is_provisional(&self) -> bool {
        let height =
            self.level_type.strip_prefix(Level::ABOVE_GROUND).and_then(|rest| rest.strip_prefix(':'));
        self.is_surface() && height.and_then(|m| m.parse::<f64>().ok()).is_some_and(|m| m > NEAR_GROUND_M)
    }
}

/// The variables whose heights above the ground make a volume, once `parts` are gathered.
pub(super) fn volumes(parts: &[Part]) -> BTreeSet<String> {
    let mut levels = BTreeMap::<&str, Vec<&Level>>::new();
    for Part { label, .. } in parts.iter().filter(|part| part.label.is_above_ground()) {
        levels.entry(&label.variable.name).or_default().extend(label.levels.iter());
    }
    let names = levels.into_iter().filter(|(_, levels)| make_volume(levels.iter().copied()));
    names.map(|(name, _)| name.into()).collect()
}

/// Drops the 2-D fields that a volume among the gathered `parts` replaces.
pub(super) fn drop_replaced(parts: &mut Vec<Part>) {
    let key = |label: &Label| (label.time, label.member, label.variable.name.clone());
    let labels = parts.iter().map(|part| &part.label);
    let volumes: HashSet<_> = labels.filter(|label| make_volume(label.levels.iter())).map(key).collect();
    parts.retain(|part| !(part.label.is_provisional() && volumes.contains(&key(&part.label))));
}

/// Each point's height above sea level, in m.
pub(super) fn heights(levels: &[Level], orography: &Planes) -> Planes {
    let row = |level: &Level| match *level {
        Level::HybridHeight { a_m, b } => Some([a_m, b]),
        _ => height_m(level).map(|m| [m, 1.0]),
    };
    let (rows, ground): (Arc<[[f64; 2]]>, _) = (levels.iter().filter_map(row).collect(), orography.clone());
    Planes::computed(&format!("over terrain {rows:?}"), [orography], rows.len(), move |levels| {
        Ok(over_ground(ground.read_one(0)?.values, rows.clone(), levels))
    })
}

/// The heights of `levels`, each at `a + b · ground` by its row.
pub(crate) fn over_ground(ground: Vec<f32>, rows: Arc<[[f64; 2]]>, levels: Range<usize>) -> Vec<LazyPlane> {
    LazyPlane::each(levels, move |level| {
        let [a, b] = rows[level];
        Ok(ground.iter().map(|&own| (a + b * f64::from(own)) as f32).collect::<Vec<_>>().into())
    })
}
