//! Cuts an array into bricks, one slab of levels at a time, so that no whole field is in memory.

use std::{collections::HashMap, io, mem::take};

use rayon::prelude::*;
use skybrick_field::{Grid, Plane, union};

use crate::{
    Array, BRICK_SHAPE, Brick, BrickEntry, BrickList, Codes, NO_ECHO_CODE, ObjectId, PACK_BYTES, Packer,
    Precision, RANGE_FOLDED_CODE, Reference, Scale, Tiles, brick_counts, brick_shape, code_range,
    index::check_brick_count,
    packer::{OpenPack, too_large},
    tier_count,
    tiles::{stacked, tier_shape},
    vectorised,
};

/// What is left of a tier shares a pack with other arrays, unless it has so many bytes.
const OWN_PACK_BYTES: usize = PACK_BYTES / 4;
/// So many bricks are encoded while those before them are written.
const BATCH: usize = 128;

/// Is handed each brick of full resolution, in case it is needed again.
pub type Keeper<'a> = &'a (dyn Fn(ObjectId, Brick) + Sync);

pub struct ArrayWriter<'a> {
    packer: &'a Packer,
    grid: &'a Grid,
    precision: Precision,
    keeper: Keeper<'a>,
    scales: Vec<Option<Scale>>,
    tiers: Vec<Tier>,
}

/// Its bricks lie in the order of their list, in packs that hold no other tier's.
#[derive(Default)]
struct Tier {
    list: BrickList,
    open: OpenPack,
    placed: HashMap<ObjectId, Reference>,
}

struct Encoded {
    tier: usize,
    entry: BrickEntry,
    bytes: Vec<u8>,
}

impl Tier {
    fn push(&mut self, packer: &Packer, entry: BrickEntry, bytes: &[u8]) -> io::Result<()> {
        if self.open.len() + bytes.len() > PACK_BYTES {
            self.placed.extend(packer.close(take(&mut self.open))?);
        }
        if !self.placed.contains_key(&entry.0.id) {
            self.open.push(entry.0.id, bytes);
        }
        self.list.bricks.push(entry);
        Ok(())
    }

    fn finish(mut self, packer: &Packer) -> io::Result<Reference> {
        if self.open.len() < OWN_PACK_BYTES {
            packer.put_bricks(self.open);
        } else {
            self.placed.extend(packer.close(self.open)?);
        }
        for BrickEntry(brick, _) in &mut self.list.bricks {
            *brick = *self.placed.get(&brick.id).unwrap_or(brick);
        }
        packer.put(self.list)
    }
}

/// Where a brick is in its tier, and where its codes start in each level's [`Tiles`].
struct Cut {
    tier: usize,
    at: [usize; 2],
    shape: [usize; 3],
    start: usize,
}

impl<'a> ArrayWriter<'a> {
    pub fn new(packer: &'a Packer, grid: &'a Grid, precision: Precision) -> Self {
        let tiers = Vec::from_iter((0..tier_count(grid)).map(|_| Tier::default()));
        Self { packer, grid, precision, keeper: &|_, _| {}, scales: Vec::new(), tiers }
    }

    pub fn with_keeper(self, keeper: Keeper<'a>) -> Self {
        Self { keeper, ..self }
    }

    /// Adds the next levels upward. Every call but the last brings a whole number of bricks' depths.
    pub fn push(&mut self, planes: &[Plane]) -> io::Result<()> {
        planes.chunks(BRICK_SHAPE[2]).try_for_each(|slab| {
            self.push_slab(
                slab.par_iter().map(|plane| Tiles::new(plane.clone(), self.grid, self.precision)).collect(),
            )
        })
    }

    pub fn finish(self) -> io::Result<Array> {
        let tiers = self.tiers.into_iter().map(|tier| tier.finish(self.packer)).collect::<io::Result<_>>()?;
        Ok(Array { scales: self.scales, tiers })
    }

    /// Adds the levels of one brick's depth, or the last ones.
    pub fn push_slab(&mut self, slab: Vec<Tiles<impl Codes>>) -> io::Result<()> {
        assert!(self.scales.len().is_multiple_of(BRICK_SHAPE[2]), "levels follow a partial slab");
        check_brick_count(self.grid, self.scales.len() + slab.len())
            .map_err(|cause| too_large("a field", &cause))?;
        self.scales.extend(slab.iter().map(|level| level.scale));

        let (mut cuts, mut start) = (Vec::new(), 0);
        for tier in 0..self.tiers.len() {
            let [nx, ny] = tier_shape(self.grid, tier);
            let [across, down, _] = brick_counts([nx, ny, 1]);
            for at in (0..across * down).map(|index| [index % across, index / across]) {
                let shape = brick_shape([nx, ny, slab.len()], [at[0], at[1], 0]);
                cuts.push(Cut { tier, at, shape, start });
                start += shape[0] * shape[1];
            }
        }
        let mut tiers = take(&mut self.tiers);
        let firsts = Vec::from_iter(tiers.iter().map(|tier| tier.list.bricks.len()));
        let mut pack = |batch: Vec<Encoded>| {
            batch.into_iter().try_for_each(|it| tiers[it.tier].push(self.packer, it.entry, &it.bytes))
        };
        // Tiers share batches, so that no core waits for the few bricks of a coarse one.
        let mut encoded = Vec::new();
        for batch in cuts.chunks(BATCH).chain([&[][..]]) {
            let encode = || batch.par_iter().with_max_len(1).map(|cut| self.encode(&slab, cut)).collect();
            let (packed, next): (_, io::Result<_>) = rayon::join(|| pack(encoded), encode);
            encoded = packed.and(next)?;
        }
        let (finest, coarse) = tiers.split_first_mut().expect("there is a tier 0");
        let entries = coarse.iter_mut().zip(&firsts[1..]).flat_map(|(tier, &at)| &mut tier.list.bricks[at..]);
        for (entry, cut) in entries.zip(cuts.iter().filter(|cut| cut.tier > 0)) {
            entry.1 = self.covered_bounds(&finest.list.bricks[firsts[0]..], 1 << cut.tier, cut.at);
        }
        self.tiers = tiers;
        Ok(())
    }

    /// A coarse one is left without bounds.
    fn encode(
        &self,
        slab: &[Tiles<impl Codes>],
        &Cut { tier, shape, start, .. }: &Cut,
    ) -> io::Result<Encoded> {
        let mut brick = Brick { shape, codes: stacked(slab, start, shape[0] * shape[1])? };
        let bounds = vectorised(
            #[inline(always)]
            || {
                if tier > 0 && self.precision == Precision::Values {
                    drop_noise(&mut brick);
                }
                if tier == 0 { bounds(&brick, slab) } else { None }
            },
        );
        let bytes = brick.encode();
        let id = ObjectId::of(&bytes);
        if tier == 0 {
            (self.keeper)(id, brick);
        }
        Ok(Encoded { tier, entry: BrickEntry(id.into(), bounds), bytes })
    }

    /// The bounds of the full-resolution bricks under a coarse one, so that it never hides a core.
    fn covered_bounds(&self, finest: &[BrickEntry], stride: usize, [x, y]: [usize; 2]) -> Option<[f32; 2]> {
        let across = self.grid.x.count().div_ceil(BRICK_SHAPE[0]);
        // Thinning shifts the points of a reduced row between bricks, so its whole length counts.
        let covers = |index: usize| {
            index / across / stride == y && (self.grid.row_lengths.is_some() || index % across / stride == x)
        };
        enclosing(
            finest.iter().enumerate().filter(|(index, _)| covers(*index)).filter_map(|(_, entry)| entry.1),
        )
    }
}

/// Rounds the codes of a coarse brick where neighbours differ so much that their last bits say
/// nothing: by at most 1/16 of the mean difference, which is far less than thinning has cost.
#[inline(always)]
fn drop_noise(brick: &mut Brick) {
    const MAX_GRAIN: u32 = 16;
    let [nx, ny, _] = brick.shape;
    let mut smoothest = u32::MAX;
    for level in brick.codes.chunks_exact(nx * ny) {
        let (mut sum, mut count) = (0, 0);
        for row in level.chunks_exact(nx).step_by(4) {
            for (&a, &b) in row.iter().zip(&row[1..]) {
                let is_known = u32::from(a.max(b) < RANGE_FOLDED_CODE);
                (sum, count) = (sum + is_known * u32::from(a.abs_diff(b)), count + is_known);
            }
        }
        smoothest = smoothest.min(sum / count.max(1));
    }
    let grain: u16 = 1 << (smoothest / 8).clamp(1, MAX_GRAIN).ilog2();
    for level in brick.codes.chunks_exact_mut(nx * ny).filter(|_| grain > 1) {
        let Some([low, high]) = code_range(level) else { continue };
        let round = |code: u16| (code.saturating_add(grain / 2) & !(grain - 1)).max(low).min(high);
        level
            .iter_mut()
            .for_each(|code| *code = if *code >= RANGE_FOLDED_CODE { *code } else { round(*code) });
    }
}

#[inline(always)]
fn bounds<C>(brick: &Brick, slab: &[Tiles<C>]) -> Option<[f32; 2]> {
    let (mut ranges, mut is_clear) = (Vec::new(), false);
    for (codes, level) in brick.codes.chunks_exact(brick.shape[0] * brick.shape[1]).zip(slab) {
        if let Some(([low, high], scale)) = code_range(codes).zip(level.scale) {
            let range = [(scale.decode(low) as f32).next_down(), (scale.decode(high) as f32).next_up()];
            ranges.push(range.map(|end| end.clamp(f32::MIN, f32::MAX)));
        }
        is_clear |= codes.iter().fold(false, |found, &code| found | (code == NO_ECHO_CODE));
    }
    // Between echo and no echo, reflectivity falls to 0 dBZ.
    enclosing(ranges.into_iter().chain(is_clear.then_some([0.0; 2])))
}

fn enclosing(ranges: impl Iterator<Item = [f32; 2]>) -> Option<[f32; 2]> {
    ranges.map(|range| range.map(f64::from)).reduce(union).map(|range| range.map(|end| end as f32))
}
