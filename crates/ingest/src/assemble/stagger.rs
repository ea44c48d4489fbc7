//! Averages fields on cell faces, such as the winds of COSMO and the Unified Model, to the cell
//! centres. Only there is it known where model levels lie, and only there do u, v and T meet.

use skybrick_field::{Grid, Plane};

use super::{Field, Label, Part, Planes, same_columns};

/// How far from half a cell the offset may be, in cells. GRIB1 rounds COSMO's 0.0125° to 0.013°.
const TOLERANCE: f64 = 0.05;
/// By how many points the sides may differ: a model adds one face, and cropping may add another.
const EXTRA_POINTS: usize = 2;

/// For each centre along an axis, the two points to average; `None` where it lacks one.
type Pairs = Vec<Option<[usize; 2]>>;

/// Whether `faces` is `centres` moved by half a cell along one axis or both.
pub(crate) fn is_staggered(faces: &Grid, centres: &Grid) -> bool {
    pairs(faces, centres).is_some()
}

impl Part {
    /// This on the grid of `centres`; `None` unless it is staggered against that.
    pub(super) fn at_centres(&self, centres: &Label) -> Option<Self> {
        let planes = averaged(&self.planes, &self.label.grid, &centres.grid)?;
        let label = Label { grid: centres.grid.clone(), ..self.label.clone() };
        Some(Self { label, planes, origin: self.origin.clone() })
    }
}

impl Field {
    /// This on the grid of `centres`; `None` unless it is staggered against that, and its levels
    /// are flat. Other levels have been moved in order to place them.
    pub fn at_centres(&self, centres: &Self) -> Option<Self> {
        if self.coordinate.is_some() || self.levels.axis() != centres.levels.axis() {
            return None;
        }
        let values = averaged(&self.values, &self.label.grid, &centres.label.grid)?;
        let label = Label { grid: centres.label.grid.clone(), ..self.label.clone() };
        Some(Self { label, ground: centres.ground.clone(), ..self.with_values(values) })
    }
}

fn pairs(faces: &Grid, centres: &Grid) -> Option<[Pairs; 2]> {
    let is_full = faces.row_lengths.is_none() && centres.row_lengths.is_none();
    if !is_full || faces.projection != centres.projection || same_columns(faces, centres) {
        return None;
    }
    let pairs = [pairs_along(faces, centres, 0)?, pairs_along(faces, centres, 1)?];
    pairs.iter().flatten().flatten().any(|[one, other]| one != other).then_some(pairs)
}

/// `None` unless the centres lie on the points of `faces`, or midway between them.
fn pairs_along(faces: &Grid, centres: &Grid, axis: usize) -> Option<Pairs> {
    let [own, wanted] = [faces, centres].map(|grid| if axis == 0 { &grid.x } else { &grid.y });
    let is_alike = own.count().abs_diff(wanted.count()) <= EXTRA_POINTS
        && (own.mean_step() / wanted.mean_step() - 1.0).abs() < 0.25;
    let count = own.count() as i64;
    let turn = faces.projection.x_period(faces.earth).filter(|_| axis == 0);
    let middle = own.first().midpoint(own.last());
    let pair = |index: usize| {
        let place = wanted.at(index);
        let half_cells =
            2.0 * own.index_of(turn.map_or(place, |turn| place - turn * ((place - middle) / turn).round()));
        let nearest = half_cells.round() as i64;
        let around = [nearest.div_euclid(2), nearest.saturating_add(1).div_euclid(2)];
        let around = around.map(|at| if axis == 0 && faces.wraps { at.rem_euclid(count) } else { at });
        let is_inside = around.iter().all(|at| (0..count).contains(at));
        let is_aligned =
            (half_cells - nearest as f64).abs() < 2.0 * TOLERANCE && (-3..=2 * count + 1).contains(&nearest);
        is_aligned.then(|| is_inside.then(|| around.map(|at| at as usize)))
    };
    is_alike.then(|| (0..wanted.count()).map(pair).collect())?
}

fn averaged(planes: &Planes, faces: &Grid, centres: &Grid) -> Option<Planes> {
    let ([columns, rows], row_length) = (pairs(faces, centres)?, faces.x.count());
    Some(planes.map(&format!("centres of {:?} {:?}", faces.x, faces.y), move |Plane { values, .. }| {
        let mean = |([left, right], rows): ([usize; 2], [usize; 2])| {
            let [south, north] =
                rows.map(|row| values[row * row_length + left].midpoint(values[row * row_length + right]));
            south.midpoint(north)
        };
        let row = |&row| columns.iter().map(move |column| column.zip(row).map_or(f32::NAN, mean));
        rows.iter().flat_map(row).collect::<Vec<_>>().into()
    }))
}
