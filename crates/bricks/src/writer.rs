//! Cuts an array into bricks, one slab of levels at a time, so that no whole field is in memory.

use std::io;

use rayon::prelude::*;
use serde::Serialize;
use skybrick_field::{Grid, Plane};

use crate::{
    Array, BRICK_SHAPE, Brick, BrickEntry, BrickList, Kind, MISSING_CODE, NO_ECHO_CODE, ObjectId, Precision,
    RANGE_FOLDED_CODE, Scale, brick_counts, brick_shape, code_range, index::check_brick_count, tier_count,
    untrusted::check_size,
};

/// Where objects go. The same object may be put more than once.
pub trait Sink: Sync {
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()>;

    fn put(&self, kind: Kind, bytes: &[u8]) -> io::Result<ObjectId> {
        check_size(bytes, kind.max_bytes()).map_err(|cause| too_large("an index", &cause))?;
        let id = ObjectId::of(bytes);
        self.write(&id.path(kind), bytes).map(|()| id)
    }

    fn put_json(&self, object: &impl Serialize) -> io::Result<ObjectId> {
        self.put(Kind::Json, &serde_json::to_vec(object)?)
    }
}

/// No reader would take it.
fn too_large(what: &str, cause: &str) -> io::Error {
    io::Error::other(format!("{what} would be too large: {cause}; split the input over several datasets"))
}

pub struct ArrayWriter<'a, S> {
    sink: &'a S,
    grid: &'a Grid,
    precision: Precision,
    scales: Vec<Option<Scale>>,
    tiers: Vec<BrickList>,
}

/// One quantised level at full resolution.
struct Level {
    scale: Option<Scale>,
    codes: Vec<u16>,
}

impl<'a, S: Sink> ArrayWriter<'a, S> {
    pub fn new(sink: &'a S, grid: &'a Grid, precision: Precision) -> Self {
        Self {
            sink,
            grid,
            precision,
            scales: Vec::new(),
            tiers: vec![BrickList::default(); tier_count(grid)],
        }
    }

    /// Adds the next levels upward. Every call but the last brings a whole number of bricks' depths.
    pub fn push(&mut self, planes: &[Plane]) -> io::Result<()> {
        assert!(self.scales.len().is_multiple_of(BRICK_SHAPE[2]), "levels follow a partial slab");
        check_brick_count(self.grid, self.scales.len() + planes.len())
            .map_err(|cause| too_large("a field", &cause))?;
        planes.chunks(BRICK_SHAPE[2]).try_for_each(|slab| self.push_slab(slab))
    }

    pub fn finish(self) -> io::Result<Array> {
        let tiers = self.tiers.iter().map(|list| self.sink.put_json(list)).collect::<io::Result<_>>()?;
        Ok(Array { scales: self.scales, tiers })
    }

    fn push_slab(&mut self, planes: &[Plane]) -> io::Result<()> {
        let quantise = |plane: &Plane| {
            assert_eq!(plane.values.len(), self.grid.point_count(), "a plane does not fit its grid");
            let scale = Scale::fit(plane, self.precision);
            let codes = scale
                .map_or_else(|| vec![MISSING_CODE; plane.values.len()], |scale| scale.encode(&plane.values));
            Level { scale, codes }
        };
        let slab: Vec<Level> = planes.par_iter().map(quantise).collect();
        self.scales.extend(slab.iter().map(|level| level.scale));

        let finest = self.tier_entries(&slab, 1, |_, brick| bounds(brick, &slab))?;
        for tier in 1..self.tiers.len() {
            let entries =
                self.tier_entries(&slab, 1 << tier, |at, _| self.covered_bounds(&finest, 1 << tier, at))?;
            self.tiers[tier].bricks.extend(entries);
        }
        self.tiers[0].bricks.extend(finest);
        Ok(())
    }

    fn tier_entries(
        &self,
        slab: &[Level],
        stride: usize,
        bounds: impl Fn([usize; 2], &Brick) -> Option<[f32; 2]> + Sync,
    ) -> io::Result<Vec<BrickEntry>> {
        let [nx, ny] = self.grid.shape().map(|points| points.div_ceil(stride));
        let [across, down, _] = brick_counts([nx, ny, 1]);
        let entry = |index: usize| {
            let at = [index % across, index / across];
            let [x, y] = [0, 1].map(|axis| at[axis] * BRICK_SHAPE[axis]);
            let mut brick =
                self.cut(slab, stride, [x, y], brick_shape([nx, ny, slab.len()], [at[0], at[1], 0]));
            if stride > 1 && self.precision == Precision::Values {
                drop_noise(&mut brick);
            }
            Ok(BrickEntry(self.sink.put(Kind::Brick, &brick.encode())?, bounds(at, &brick)))
        };
        (0..across * down).into_par_iter().map(entry).collect()
    }

    fn cut(&self, slab: &[Level], stride: usize, [x, y]: [usize; 2], [nx, ny, _]: [usize; 3]) -> Brick {
        let width = self.grid.x.count();
        let mut codes = Vec::with_capacity(nx * ny * slab.len());
        if self.grid.row_lengths.is_some() {
            let source = |column| self.grid.thinned_from(stride, column).map(|[i, j]| j * width + i);
            let sources: Vec<_> =
                (y..y + ny).flat_map(|j| (x..x + nx).map(move |i| source([i, j]))).collect();
            for level in slab {
                codes.extend(sources.iter().map(|source| source.map_or(MISSING_CODE, |at| level.codes[at])));
            }
        } else {
            for row in
                slab.iter().flat_map(|level| (y..y + ny).map(|j| &level.codes[(j * width + x) * stride..]))
            {
                match stride {
                    1 => codes.extend_from_slice(&row[..nx]),
                    _ => codes.extend((0..nx).map(|i| row[i * stride])),
                }
            }
        }
        Brick { shape: [nx, ny, slab.len()], codes }
    }

    /// The bounds of the full-resolution bricks under a coarse one, so that it never hides a core.
    fn covered_bounds(&self, finest: &[BrickEntry], stride: usize, [x, y]: [usize; 2]) -> Option<[f32; 2]> {
        let across = self.grid.x.count().div_ceil(BRICK_SHAPE[0]);
        // Thinning shifts the points of a reduced row between bricks, so its whole length counts.
        let covers = |index: usize| {
            index / across / stride == y && (self.grid.row_lengths.is_some() || index % across / stride == x)
        };
        finest
            .iter()
            .enumerate()
            .filter(|(index, _)| covers(*index))
            .filter_map(|(_, entry)| entry.1)
            .reduce(union)
    }
}

/// Rounds the codes of a coarse brick where neighbours differ so much that their last bits say
/// nothing: by at most 1/16 of the mean difference, which is far less than thinning has cost.
fn drop_noise(brick: &mut Brick) {
    const MAX_GRAIN: u32 = 16;
    let [nx, ny, _] = brick.shape;
    let mean_difference = |level: &[u16]| {
        let (mut sum, mut count) = (0, 0);
        for row in level.chunks_exact(nx).step_by(4) {
            for (&a, &b) in row.iter().zip(&row[1..]) {
                let is_known = u32::from(a.max(b) < RANGE_FOLDED_CODE);
                (sum, count) = (sum + is_known * u32::from(a.abs_diff(b)), count + is_known);
            }
        }
        sum / count.max(1)
    };
    let smoothest = brick.codes.chunks_exact(nx * ny).map(mean_difference).min().unwrap_or(0);
    let grain: u16 = 1 << (smoothest / 8).clamp(1, MAX_GRAIN).ilog2();
    for level in brick.codes.chunks_exact_mut(nx * ny).filter(|_| grain > 1) {
        let Some([low, high]) = code_range(level) else { continue };
        let round = |code: u16| (code.saturating_add(grain / 2) & !(grain - 1)).max(low).min(high);
        level
            .iter_mut()
            .for_each(|code| *code = if *code >= RANGE_FOLDED_CODE { *code } else { round(*code) });
    }
}

fn bounds(brick: &Brick, slab: &[Level]) -> Option<[f32; 2]> {
    let of_level = |(codes, level): (&[u16], &Level)| {
        let [low, high] = code_range(codes)?;
        let scale = level.scale?;
        Some(
            [(scale.decode(low) as f32).next_down(), (scale.decode(high) as f32).next_up()]
                .map(|v| v.clamp(f32::MIN, f32::MAX)),
        )
    };
    // Between echo and no echo, reflectivity falls to 0 dBZ.
    let clear = brick.codes.contains(&NO_ECHO_CODE).then_some([0.0; 2]);
    brick
        .codes
        .chunks_exact(brick.shape[0] * brick.shape[1])
        .zip(slab)
        .filter_map(of_level)
        .chain(clear)
        .reduce(union)
}

fn union(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
