//! Where in a region a layer can show, in brief.

use std::rc::Rc;

use glam::{DVec3, UVec3};

use super::{
    display::{Bounds, CODES_PER_UNIT},
    skip::{cell_counts, cell_shape},
};
use crate::data::ResidentRegion;

/// Few enough to be projected onto the screen for every frame.
const BLOCKS: UVec3 = UVec3::new(32, 32, 4);
/// A core stands out by this share of the values that show.
const LEAST_PROMINENCE: f32 = 0.2;

/// Lengths are in voxels.
#[derive(Clone)]
pub struct Occupancy {
    /// Boxes, each as its low and high corner, that together hold all occupied cells.
    pub blocks: Rc<[[DVec3; 2]]>,
    /// The cells that hold a narrow ridge or trough.
    pub cores: Rc<[[DVec3; 2]]>,
    /// The box around the blocks.
    pub hull: [DVec3; 2],
    pub cell: DVec3,
    /// The mean difference between an occupied cell's least and greatest scaled value.
    pub mean_range: f64,
}

/// The occupied cells of one row of a block.
#[derive(Default)]
struct Run {
    span: [u32; 2],
    count: u32,
    ranges: u32,
}

impl Run {
    /// Its form is that of `skip::occupy`.
    #[inline(never)]
    fn of(empty: &[u8], bounds: &[[u16; 2]]) -> Self {
        let (mut run, mut x) = (Self::default(), 0);
        while x < empty.len() {
            if empty[x] == 0 {
                run.span = [if run.count == 0 { x as u32 } else { run.span[0] }, x as u32 + 1];
                run.count += 1;
                run.ranges += u32::from(bounds[x][1] - bounds[x][0]);
            }
            x += 1;
        }
        run
    }
}

impl Occupancy {
    /// `empty` is 0 for the cells that `intervals` of codes occupy. `None` if there are none.
    pub fn of(
        region: &ResidentRegion,
        empty: &[u8],
        bounds: &Bounds,
        intervals: &[[u16; 2]],
    ) -> Option<Self> {
        let [counts, cell] =
            [cell_counts(region), cell_shape(region)].map(|sides| UVec3::from(sides.map(|side| side as u32)));
        let per_block = (counts + BLOCKS - 1) / BLOCKS;
        let mut blocks = vec![[UVec3::MAX, UVec3::ZERO]; BLOCKS.element_product() as usize];
        let (mut count, mut ranges) = (0, 0);
        for (row, (empty, bounds)) in
            (0..).zip(empty.chunks(counts.x as usize).zip(bounds.chunks(counts.x as usize)))
        {
            let (y, z) = (row % counts.y, row / counts.y);
            let first_block = (z / per_block.z * BLOCKS.y + y / per_block.y) * BLOCKS.x;
            let runs = empty.chunks(per_block.x as usize).zip(bounds.chunks(per_block.x as usize));
            for (n, (empty, bounds)) in (0..).zip(runs) {
                let Run { span: [from, to], count: cells, ranges: sum } = Run::of(empty, bounds);
                if cells > 0 {
                    let (x, [low, high]) = (n * per_block.x, &mut blocks[(first_block + n) as usize]);
                    *low = UVec3::new(x + from, y, z).min(*low);
                    *high = UVec3::new(x + to, y + 1, z + 1).max(*high);
                    (count, ranges) = (count + cells, ranges + u64::from(sum));
                }
            }
        }
        let occupied = blocks.into_iter().filter(|[_, high]| *high != UVec3::ZERO);
        let blocks: Rc<[_]> =
            occupied.map(|corners| corners.map(|corner| (corner * cell).as_dvec3())).collect();
        let hull = blocks.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some(Self {
            blocks,
            cores: cores(counts, empty, bounds, intervals)
                .map(|at| [at, at + 1].map(|it| (it * cell).as_dvec3()))
                .collect(),
            hull,
            cell: cell.as_dvec3(),
            mean_range: ranges as f64 / f64::from(count) / CODES_PER_UNIT,
        })
    }
}

/// The cells in which the field reaches values that show, and that it leaves again within two cells on
/// both sides, along x or along y. A point's peak lies in all cells that touch it, so one would not do.
/// Specks of a surface have each other as neighbours. They are told by a range that no slope explains.
fn cores(
    counts: UVec3,
    empty: &[u8],
    bounds: &Bounds,
    intervals: &[[u16; 2]],
) -> impl Iterator<Item = UVec3> {
    let cells = &bounds[..empty.len()];
    let [least, most] = cells.iter().fold([u16::MAX, 0], |[a, b], &[low, high]| [a.min(low), b.max(high)]);
    let shows = move |low: u16, high: u16| {
        let is_prominent = |&[from, to]: &[u16; 2]| {
            let overlap = f32::from(high.min(to)) - f32::from(low.max(from));
            overlap >= LEAST_PROMINENCE * f32::from(to.min(most).saturating_sub(from.max(least)))
        };
        low < high && intervals.iter().any(is_prominent)
    };
    let is_surface = matches!(intervals, [[from, to]] if to - from <= 1);
    (0..empty.len() as u32).filter(|&n| empty[n as usize] == 0).filter_map(move |n| {
        let at = UVec3::new(n % counts.x, n / counts.x % counts.y, n / (counts.x * counts.y));
        let [low, high] = cells[n as usize];
        // Beyond the edge lies nothing, as in a cell without data.
        let beside =
            |axis: usize, by: i32| match at[axis].checked_add_signed(by).filter(|&it| it < counts[axis]) {
                Some(_) => {
                    cells
                        [n.wrapping_add_signed(by * [1, counts.x, counts.x * counts.y][axis] as i32) as usize]
                }
                None => [u16::MAX, 0],
            };
        let is_narrow = |axis| {
            let [a, b, c, d] = [-2, -1, 1, 2].map(|by| beside(axis, by));
            shows(a[1].min(b[1]).max(c[1].min(d[1])).saturating_add(1).max(low), high)
                || shows(low, a[0].max(b[0]).min(c[0].max(d[0])).saturating_sub(1).min(high))
        };
        let slope = |axis| {
            let [before, after] =
                [-1, 1].map(|by| beside(axis, by)).map(|it| if it[0] <= it[1] { it } else { [low, high] });
            (f32::from(before[0]) + f32::from(before[1]) - f32::from(after[0]) - f32::from(after[1])).abs()
                / 4.0
        };
        let has_specks = || is_surface && slope(0) + slope(1) + slope(2) < 0.4 * f32::from(high - low);
        (is_narrow(0) || is_narrow(1) || has_specks()).then_some(at)
    })
}
