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

/// Lengths are in voxels.
#[derive(Clone)]
pub struct Occupancy {
    /// Boxes, each as its low and high corner, that together hold all occupied cells.
    pub blocks: Rc<[[DVec3; 2]]>,
    /// The box around them.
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
    /// `empty` is 0 for the occupied cells. `None` if there are none.
    pub fn of(region: &ResidentRegion, empty: &[u8], bounds: &Bounds) -> Option<Self> {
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
            hull,
            cell: cell.as_dvec3(),
            mean_range: ranges as f64 / f64::from(count) / CODES_PER_UNIT,
        })
    }
}
