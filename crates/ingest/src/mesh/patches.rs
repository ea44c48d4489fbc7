//! Finds the even grid of a mesh in which patches of points lie beside their places.
//!
//! Feedback in WRF copies a nest's longitudes and latitudes into its parent, from a point that may be
//! off the parent's own by a part of a cell. The patch may hold most of the points, so no median helps.
//! But all of it is shifted alike. So any window that lies wholly inside or outside it gives the
//! projection and the spacing, and the true grid is the one that reaches the most rows and columns.

use std::cmp::Reverse;

use skybrick_field::{Column, Earth, Projection};

use super::{CHECKED_LINES, Mesh, ROUNDING_M, TOLERANCE_CELLS, WGS84, corners, lines, spread};
use crate::Layout;

/// How far a patch may be shifted, in tolerances: half a cell along both axes.
const MOST_SHIFT: f64 = 15.0;
/// How far points may stray in any other way, on a projection that the file states.
const MOST_DENT: f64 = 10.0;
/// Beyond this a point is no place at all. Nests before WRF 3.9 averaged 180° with -180°.
const GARBLED: f64 = 2000.0;
/// The windows' sides lie at multiples of this part of the mesh's.
const WINDOW_PARTS: usize = 4;
/// Scores of [`Lattice::anchored`], in which a line that is met exactly counts 1.
const CLEARLY_BETTER: f64 = 0.02;
const ALL_LINES_MET: f64 = 2.0 * CHECKED_LINES as f64;

/// Two opposite corners.
type Window = [Column; 2];
/// From a point's place on a lattice to that in the mesh, in tolerances.
type Offset = [f64; 2];

pub fn layout(mesh: &Mesh, stated: Option<Projection>, earth: Earth) -> Option<Layout> {
    let mercator = mesh.mercator();
    let recovered = |window: &Mesh| {
        let on_sphere = [Some(Projection::LonLat), mercator, window.cone(earth), window.rotated_pole()];
        let all = on_sphere
            .map(|own| own.zip(Some(earth)))
            .into_iter()
            .chain([window.cone(WGS84).zip(Some(WGS84))]);
        all.flatten().collect()
    };
    let on_stated = stated.and_then(|stated| best_lattice(mesh, |_| vec![(stated, earth)]));
    let lattice = on_stated.filter(|own| own.holds(mesh, true));
    lattice.or_else(|| best_lattice(mesh, recovered).filter(|own| own.holds(mesh, false)))?.layout(mesh.shape)
}

/// `propose` gives the projections for a window, the most usual first.
fn best_lattice(mesh: &Mesh, propose: impl Fn(&Mesh) -> Vec<(Projection, Earth)>) -> Option<Lattice> {
    let (mut best, mut best_score) = (None, 0.0);
    for window in windows(mesh.shape) {
        for (rank, (projection, earth)) in propose(&sample(mesh, window)).into_iter().enumerate() {
            for (score, lattice) in Lattice::through(mesh, window, projection, earth).anchored(mesh) {
                // A small domain fits several. The less usual must fit clearly better.
                let score = score - CLEARLY_BETTER * rank as f64;
                if score > best_score {
                    (best, best_score) = (Some(lattice), score);
                }
            }
        }
        if best_score > ALL_LINES_MET {
            break;
        }
    }
    best
}

/// The largest first.
fn windows(shape: [usize; 2]) -> Vec<Window> {
    let spans = |side: usize| {
        let parts = (0..WINDOW_PARTS).flat_map(|low| (low + 1..=WINDOW_PARTS).map(move |high| [low, high]));
        parts
            .map(move |ends| ends.map(|part| part * (side - 1) / WINDOW_PARTS))
            .filter(|[low, high]| low < high)
    };
    let across =
        |[west, east]: [usize; 2]| spans(shape[1]).map(move |[south, north]| [[west, south], [east, north]]);
    let mut windows: Vec<Window> = spans(shape[0]).flat_map(across).collect();
    windows.sort_by_key(|[low, high]| Reverse((high[0] - low[0]) * (high[1] - low[1])));
    windows
}

/// A few points that span a window, row by row.
fn points([low, high]: Window) -> impl Iterator<Item = Column> {
    let along = move |axis: usize| spread(high[axis] - low[axis] + 1).map(move |index| low[axis] + index);
    along(1).flat_map(move |j| along(0).map(move |i| [i, j]))
}

fn sample(mesh: &Mesh, window: Window) -> Mesh {
    let lon_lat = [0, 1].map(|part| points(window).map(|column| mesh.at(column)[part] as f32).collect());
    Mesh { shape: [CHECKED_LINES; 2], strides: [1, CHECKED_LINES], lon_lat }
}

fn apart(a: Offset, b: Offset) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Evenly spaced points on a projection's plane, in the mesh's order.
#[derive(Clone, Copy)]
struct Lattice {
    projection: Projection,
    earth: Earth,
    start: [f64; 2],
    step: [f64; 2],
}

impl Lattice {
    fn through(mesh: &Mesh, [low, high]: Window, projection: Projection, earth: Earth) -> Self {
        let [first, next, last] =
            [low, [low[0] + 1, low[1]], high].map(|column| projection.forward(earth, mesh.at(column)));
        let cells = [0, 1].map(|axis| (high[axis] - low[axis]) as f64);
        let mut lattice = Self { projection, earth, start: first, step: [0.0; 2] };
        // The first step tells which way round the globe the rows run.
        let about = cells[0] * lattice.within_turn(next[0] - first[0]);
        lattice.step = [
            (about + lattice.within_turn(last[0] - first[0] - about)) / cells[0],
            (last[1] - first[1]) / cells[1],
        ];
        lattice.start = [0, 1].map(|axis| first[axis] - lattice.step[axis] * low[axis] as f64);
        lattice
    }

    /// A distance along x, the short way round.
    fn within_turn(&self, x: f64) -> f64 {
        self.projection.x_period(self.earth).map_or(x, |period| x - period * (x / period).round())
    }

    /// Along x and y, in the plane's unit.
    fn tolerance(&self) -> [f64; 2] {
        let unit_m = if self.projection.is_in_degrees() { self.earth.radius_m.to_radians() } else { 1.0 };
        self.step.map(|step| (TOLERANCE_CELLS * step.abs()).max(ROUNDING_M / unit_m))
    }

    fn offset(&self, mesh: &Mesh, column: Column) -> Offset {
        let (place, tolerance) = (self.projection.forward(self.earth, mesh.at(column)), self.tolerance());
        let [x, y] =
            [0, 1].map(|axis| place[axis] - self.start[axis] - self.step[axis] * column[axis] as f64);
        [self.within_turn(x) / tolerance[0], y / tolerance[1]]
    }

    /// Moved onto each corner of the mesh in turn, with a score: first how many rows and columns it
    /// meets, and then how many points.
    fn anchored(self, mesh: &Mesh) -> [(f64, Self); 4] {
        let corners = corners(mesh.shape);
        let offsets: Vec<Offset> =
            points([corners[0], corners[3]]).map(|column| self.offset(mesh, column)).collect();
        corners.map(|corner| {
            let anchor = self.offset(mesh, corner);
            let (mut nearest, mut sum) = ([[0f64; CHECKED_LINES]; 2], 0.0);
            for (at, &offset) in offsets.iter().enumerate() {
                let closeness = (1.0 - apart(offset, anchor)).max(0.0);
                for (lines, line) in nearest.iter_mut().zip([at / CHECKED_LINES, at % CHECKED_LINES]) {
                    lines[line] = lines[line].max(closeness);
                }
                sum += closeness;
            }
            let start = [0, 1].map(|axis| self.start[axis] + anchor[axis] * self.tolerance()[axis]);
            (nearest.as_flattened().iter().sum::<f64>() + sum / offsets.len() as f64, Self { start, ..self })
        })
    }

    /// Whether the mesh is this lattice but for patches. One that bends is not, however gently.
    fn holds(&self, mesh: &Mesh, is_stated: bool) -> bool {
        let size = |offset: &Offset| apart(*offset, [0.0; 2]);
        let [rows, columns] = [0, 1].map(|axis| -> Vec<Vec<Offset>> {
            let offsets = |line| Iterator::map(line, |column| self.offset(mesh, column));
            lines(mesh.shape, axis)
                .map(|line| offsets(line).filter(|own| size(own) < GARBLED).collect())
                .collect()
        });
        let sizes: Vec<f64> = rows.iter().chain(&columns).flatten().map(size).collect();
        let farthest = sizes.iter().copied().fold(0.0, f64::max);
        let met = rows.iter().chain(&columns).filter(|line| line.iter().any(|own| size(own) <= 1.0)).count();
        let checked = CHECKED_LINES * (mesh.shape[0] + mesh.shape[1]);
        if 10 * sizes.len() < 9 * checked || farthest > MOST_SHIFT || met < CHECKED_LINES {
            return false;
        }
        let is_mostly_right = 2 * sizes.iter().filter(|&&size| size <= 1.0).count() > sizes.len();
        let is_dented = is_stated && farthest < MOST_DENT && (is_mostly_right || met == 2 * CHECKED_LINES);
        let jumps = jumps(&rows).zip(jumps(&columns));
        farthest <= 1.0 || is_dented || jumps.is_some_and(|(along_x, along_y)| along_x + along_y > 0)
    }

    fn layout(&self, shape: [usize; 2]) -> Option<Layout> {
        let along = |axis: usize| {
            (0..shape[axis]).map(|index| self.start[axis] + self.step[axis] * index as f64).collect()
        };
        let [x, y]: [Vec<f64>; 2] = [0, 1].map(along);
        Layout::new(self.projection, self.earth, &x, &y).ok()
    }
}

/// How often the offset jumps along some lines. `None` unless that is seldom, and it is level in between.
fn jumps(lines: &[Vec<Offset>]) -> Option<usize> {
    let runs = || lines.iter().flat_map(|line| line.chunk_by(|a, b| apart(*a, *b) <= 1.0));
    let is_level = runs().all(|run| run.iter().all(|&offset| apart(offset, run[run.len() / 2]) <= 1.0));
    let count = runs().count().saturating_sub(lines.len());
    (is_level && 4 * count <= lines.iter().map(Vec::len).sum()).then_some(count)
}
