//! Statistics over an ensemble's members. They are not linear, so each member is interpolated first.
//!
//! Values and sections are taken from the [`Members`](super::Members) themselves. For rays, the field's
//! bricks hold the exact statistic at the points of a lattice, which becomes its display volume.

use std::{ops::Range, rc::Rc};

use skybrick_bricks::{FieldIndex, Reference, Region, Scale, tier_count};
use skybrick_field::{Axis, Blend, Grid, Levels, VerticalAxis};

use super::{
    BrickJob, DerivedCache, MemberQuery, Operation, Step, combine::difference_scale, derived_id, extent_of,
    has_columns, level_range, made_array, regrid::load_over, scale_over, union,
};
use crate::{
    data::{DataCache, FINE_DEPTH, Field},
    error::Wait,
    scene::Statistic,
};

/// The lattice parts each cell of a small grid, up to this many times each way, as far as it then has
/// few columns: at most this many, and this many over all members.
const MOST_PARTS: usize = 16;
const FEW_COLUMNS: [usize; 2] = [33_000, 660_000];

/// One statistic over `count` members. Those of a probability are given less its threshold, and
/// that of a percentile says which.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub statistic: Statistic,
    pub threshold: f64,
    pub count: usize,
    /// The factor and the offset with which it counts.
    pub units: [f64; 2],
}

pub struct Ensemble {
    /// A statistic, and perhaps one that is taken from it.
    pub terms: Vec<Term>,
    /// Those of each term in turn, all on one vertical axis.
    pub members: Vec<Field>,
    /// The Pa or m between which it is drawn.
    pub(super) within: Option<[f64; 2]>,
}

/// The sum of `terms` over their members' values at one place. It is NaN if any of those is.
pub fn evaluate(terms: &[Term], mut values: &[f32]) -> f64 {
    let mut total = 0.0;
    for term in terms {
        let own;
        (own, values) = values.split_at(term.count);
        total += term.of(own) * term.units[0] + term.units[1];
    }
    total
}

impl Term {
    /// The twin of `term_of` in `members.wgsl`.
    fn of(&self, values: &[f32]) -> f64 {
        let (first, count) = (values[0], values.len() as f32);
        // From the first member, so that a small spread of large values keeps its digits.
        let (mut sum, mut squares, mut low, mut high, mut above, mut below) = (0.0, 0.0, first, first, 0, 0);
        for &value in values {
            (sum, squares) = (sum + (value - first), squares + (value - first) * (value - first));
            (low, high) = (if value < low { value } else { low }, if value > high { value } else { high });
            (above, below) = (above + u32::from(value > 0.0), below + u32::from(value < 0.0));
        }
        match self.statistic {
            _ if sum.is_nan() => f64::NAN,
            Statistic::Mean => f64::from(first) + f64::from(sum / count),
            Statistic::Spread => f64::from(squares / count - (sum / count).powi(2)).max(0.0).sqrt(),
            Statistic::Percentile => {
                let (mut sorted, rank) = (values.to_vec(), self.threshold / 100.0 * f64::from(count - 1.0));
                sorted.sort_unstable_by(f32::total_cmp);
                let [below, above] = [rank.floor(), rank.ceil()].map(|n| f64::from(sorted[n as usize]));
                below + (above - below) * rank.fract()
            }
            Statistic::Min => low.into(),
            Statistic::Max => high.into(),
            Statistic::Above => 100.0 * f64::from(above) / f64::from(count),
            Statistic::Below => 100.0 * f64::from(below) / f64::from(count),
        }
    }

    /// Its bounds, from those of its members.
    fn range(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        match self.statistic {
            Statistic::Mean | Statistic::Min | Statistic::Max | Statistic::Percentile => [low, high],
            Statistic::Spread => [0.0, (high - low) / 2.0],
            Statistic::Above | Statistic::Below => [0.0, 100.0],
        }
    }
}

impl DerivedCache {
    /// Over `members`, which share their vertical axis. It is drawn between two positions in Pa or m.
    pub fn statistic(
        &mut self,
        (statistic, threshold): (Statistic, f64),
        members: Vec<Field>,
        within: Option<[f64; 2]>,
    ) -> Field {
        let is_linear = |it: &Field| it.index.blend.is_linear() && it.index.has_points_of(&members[0].index);
        // The mean of members on the same points is interpolated as they are.
        if statistic == Statistic::Mean && members.iter().all(is_linear) {
            return self.combined(Operation::Statistic(statistic), &members);
        }
        let terms = vec![Term { statistic, threshold, count: members.len(), units: [1.0, 0.0] }];
        self.of_ensemble(Ensemble { terms, members, within })
    }

    /// `ours` less `theirs`, which a scale and an offset bring to its unit.
    pub fn difference(&mut self, [ours, theirs]: [Field; 2], [scale, offset]: [f64; 2]) -> Field {
        let Some(&Ensemble { within, .. }) = ours.ensemble().or(theirs.ensemble()).map(Rc::as_ref) else {
            return self.combined(Operation::Difference([scale, offset]), &[ours, theirs]);
        };
        let mut both = Ensemble { terms: Vec::new(), members: Vec::new(), within };
        for (field, units) in [(&ours, [1.0, 0.0]), (&theirs, [-scale, -offset])] {
            let alone = Term { statistic: Statistic::Mean, threshold: 0.0, count: 1, units };
            let (term, members) = field
                .ensemble()
                .map_or((alone, std::slice::from_ref(field)), |it| (it.terms[0], &it.members));
            both.terms.push(Term { units, ..term });
            both.members.extend_from_slice(members);
        }
        Field { members: ours.members, ..self.of_ensemble(both) }
    }

    fn of_ensemble(&mut self, ensemble: Ensemble) -> Field {
        let (first, ensemble) = (ensemble.members[0].clone(), Rc::new(ensemble));
        let describe = |index: &mut FieldIndex, id| {
            (index.grid, index.levels) = ensemble.lattice();
            index.values.tiers = vec![Reference::from(id); tier_count(&index.grid)];
            index.values.scales = ensemble.scales(&index.levels);
            // A model's own levels follow the ground.
            let lowest = index.coordinate.take().filter(|_| first.relation.is_none());
            let ground = index.ground.take().or(lowest);
            index.ground = ground.map(|it| made_array(index, derived_id(id, "ground"), vec![it.scales[0]]));
            index.blend = Blend::Linear;
        };
        self.derive(&first, Step::Ensemble(ensemble.clone()), &describe)
    }
}

fn parted(axis: &Axis, parts: usize, wraps: bool) -> Axis {
    let count = (axis.count() - 1) * parts + 1;
    if let Axis::Regular { start, step, .. } = *axis {
        let count = if wraps { count + parts - 1 } else { count };
        return Axis::Regular { start, step: step / parts as f64, count };
    }
    let at = |n: usize| {
        let [low, high] = [n / parts, n.div_ceil(parts)].map(|index| axis.at(index));
        low + (high - low) * (n % parts) as f64 / parts as f64
    };
    Axis::Listed((0..count).map(at).collect())
}

impl Ensemble {
    /// A shader cannot afford to sort the members for each pixel. So for a percentile, this stands in, whose one
    /// member is the result.
    pub fn presorted(&self) -> Option<Self> {
        let terms = vec![Term { statistic: Statistic::Mean, threshold: 0.0, count: 1, units: [1.0, 0.0] }];
        let sorts = self.terms.iter().any(|term| term.statistic == Statistic::Percentile);
        sorts.then(|| Self { terms, members: self.members[..1].into(), within: self.within })
    }

    pub(super) fn operation(&self) -> Operation {
        match self.terms.get(1) {
            Some(taken) => Operation::Difference(taken.units.map(|number| -number)),
            None => Operation::Statistic(self.terms[0].statistic),
        }
    }

    /// The first member's grid, finer if it is small, and levels at even steps of ln p or height.
    fn lattice(&self) -> (Grid, Levels) {
        let own @ FieldIndex { grid, levels, .. } = &*self.members[0].index;
        let few = FEW_COLUMNS[0].min(FEW_COLUMNS[1] / self.members.len());
        let room = if grid.row_lengths.is_some() { 0 } else { few / grid.point_count() };
        let parts = 1 << room.isqrt().clamp(1, MOST_PARTS).ilog2();
        let grid =
            Grid { x: parted(&grid.x, parts, grid.wraps), y: parted(&grid.y, parts, false), ..grid.clone() };
        if *levels == Levels::Surface {
            return (grid, Levels::Surface);
        }
        let (axis, all) = (levels.axis(), extent_of(own, 0..levels.count()));
        let in_view = self.within.map(|[a, b]| [all[0].max(a.min(b)), all[1].min(a.max(b))]);
        let [least, most] = in_view.filter(|[least, most]| least < most).unwrap_or(all);
        let native = Region::levels_between(own, [least, most]).len();
        let fewest = if grid.point_count() <= few { 2 * FINE_DEPTH } else { FINE_DEPTH };
        let steps = if least < most { (native * 6 / 5).clamp(fewest, 4 * FINE_DEPTH) - 1 } else { 0 };
        let [bottom, top] = if axis == VerticalAxis::Pressure { [most, least] } else { [least, most] };
        let (first, step) = (axis.upward(bottom), (axis.upward(top) - axis.upward(bottom)) / steps as f64);
        let at = |n: usize| if n == 0 { bottom } else { axis.position(first + step * n as f64) };
        let positions = (0..steps).map(at).chain([top]).collect();
        match axis {
            VerticalAxis::Pressure => (grid, Levels::Pressure { pa: positions }),
            VerticalAxis::Height => (grid, Levels::Height { m: positions }),
        }
    }

    /// For each of the lattice's levels.
    fn scales(&self, lattice: &Levels) -> Vec<Option<Scale>> {
        let (axis, count) = (lattice.axis(), lattice.count());
        let upward: Vec<f64> = (0..count).map(|level| axis.upward(lattice.coefficients(level)[0])).collect();
        // The lattice's levels at which a member's level has weight, and one more each way.
        let reach = |index: &FieldIndex, level: usize| -> Range<usize> {
            if !has_columns(index) {
                return 0..count;
            }
            let around = level.saturating_sub(1)..index.levels.count().min(level + 2);
            let [a, b] = extent_of(index, around).map(|at| axis.upward(at));
            let [first, end] = [a.min(b), a.max(b)].map(|at| upward.partition_point(|&own| own < at));
            if a.max(b) < upward[0] - 1e-6 || a.min(b) > upward[count - 1] + 1e-6 {
                return 0..0;
            }
            first.saturating_sub(1)..count.min(end + 1)
        };
        let (mut members, mut bounds) = (self.members.iter(), vec![[[f64::NAN; 2]; 2]; count]);
        for (n, term) in self.terms.iter().enumerate() {
            for Field { index, .. } in members.by_ref().take(term.count) {
                for level in 0..index.levels.count() {
                    let Some(range) = level_range(index, level) else { continue };
                    bounds[reach(index, level)].iter_mut().for_each(|it| it[n] = union(it[n], range));
                }
            }
        }
        let scale = |[ours, theirs]: [[f64; 2]; 2]| {
            let (own, count) = (self.terms[0].range(ours), self.terms[0].count);
            let scale = match self.terms.get(1) {
                Some(taken) => {
                    let [scale, offset] = taken.units;
                    difference_scale(own, taken.range(theirs).map(|value| -value * scale - offset))
                }
                None if self.terms[0].statistic.is_probability() => {
                    Scale { offset: 0.0, step: 100.0 / count as f64, top: count as u16 }
                }
                None => scale_over(own),
            };
            (!ours[0].is_nan()).then_some(scale)
        };
        bounds.into_iter().map(scale).collect()
    }
}

/// All levels of a stack at once, since each column of each member is then read only once.
pub(super) fn make(cache: &mut DataCache, job: &mut BrickJob, field: &Field) -> Result<Vec<f64>, Wait> {
    job.levels = 0..job.index.levels.count();
    let positions: Vec<f64> =
        job.levels.clone().map(|level| job.index.levels.coefficients(level)[0]).collect();
    let columns: Vec<_> = job.columns().collect();
    let query = MemberQuery {
        field,
        key: &job.stack.map(|at| at as f64),
        tier: (&job.index.grid, job.base.region.tier),
        places: (columns.len(), &|n| job.base.grid.lon_lat(columns[n].1)),
        positions: &positions,
        keeps_members: false,
    };
    let found = query.run(cache)?;
    let (area, mut values) = (job.area(), vec![f64::NAN; job.area() * positions.len()]);
    for (&(at, _), found) in columns.iter().zip(found.chunks(positions.len())) {
        for (level, &value) in found.iter().enumerate() {
            values[level * area + at] = value.into();
        }
    }
    Ok(values)
}

/// The first member's ground under a job's columns.
pub(super) fn make_ground(cache: &mut DataCache, job: &BrickJob, first: &Field) -> Result<Vec<f64>, Wait> {
    let (first, shares) = load_over(cache, job, first, extent_of(&first.index, 0..1))?;
    let mut values = vec![f64::NAN; job.area()];
    if let Some(ground) = first.ground.as_ref().or(first.coordinate.as_ref()) {
        for shares in shares.chunk_by(|a, b| a.at == b.at) {
            values[shares[0].at] = shares.iter().map(|share| share.weight * ground.at(share.other, 0)).sum();
        }
    }
    Ok(values)
}
