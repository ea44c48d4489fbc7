//! Chooses the tiers and regions of a field that a view needs and that the memory budget allows.

use std::rc::Rc;

use glam::{DVec2, Vec3Swizzles};
use skybrick_bricks::FieldIndex;

use super::{
    Field, Plan, ResidentRegion,
    atlas::MAX_SIDE,
    distinct,
    plan::{BRICK_SIDE, bytes, preview_tier},
    polar,
};
use crate::world::{
    camera::Camera,
    lattice::Lattice,
    space::{Height, Rect, Space},
};

/// A tier is fine enough if a cell at the camera's target spans at most this many pixels.
const PIXELS_PER_CELL: f64 = 1.5;
/// With this many slices for each level, a surface is shaded as if they were the levels themselves.
const SLICES_PER_LEVEL: f64 = 2.5;
/// For the skip fields, and because the pool grows in slabs.
const SPARE_BYTES: usize = 13 << 20;

/// The regions of one field that a view calls for.
pub struct LodChoice {
    pub preview: Plan,
    pub whole: Plan,
    /// A finer part, if the screen can show more than the whole holds.
    pub detail: Option<Plan>,
    /// The GPU memory that other regions of the field may take, and the slices for each region.
    share: usize,
    most_depth: usize,
}

impl LodChoice {
    fn plans(&self) -> impl Iterator<Item = &Plan> {
        [&self.whole].into_iter().chain(&self.detail)
    }

    /// Whether these regions show the same field over the same heights, in no more memory than is set aside.
    pub fn allows(&self, index: &FieldIndex, plans: &[&Plan]) -> bool {
        let is_alike = |plan: &&Plan| {
            (plan.field, plan.upward) == (self.whole.field, self.whole.upward)
                && plan.depth <= self.most_depth
        };
        let is_planned = |plan: &&Plan| **plan == self.preview || self.plans().any(|own| own == *plan);
        plans.iter().all(is_planned) || plans.iter().all(is_alike) && bytes_of(index, plans) <= self.share
    }
}

fn bytes_of(index: &FieldIndex, plans: &[&Plan]) -> usize {
    bytes(plans.iter().map(|&plan| (index, plan)))
}

/// What a view can show.
#[derive(Clone, Copy)]
pub struct LodSelector {
    /// Sized in device pixels.
    pub camera: Camera,
    pub height: Height,
    /// GPU memory for each field, and slices for each region.
    share: usize,
    pub(super) most_depth: usize,
    /// The part of that memory which more slices may fill.
    for_slices: f64,
    budget: usize,
    /// Whether only previews may stand in for the regions that it calls for.
    pub is_strict: bool,
    /// Whether to take every column, whatever the screen can show.
    pub full_resolution: bool,
    /// For a layer that is not drawn from its regions.
    pub only_preview: bool,
    /// How many tiers to stay above those that the screen calls for.
    pub coarser: usize,
}

/// What a scene asks of the GPU's memory.
pub struct Demand<'a> {
    pub fields: &'a [Field],
    /// Of all pictures, in bytes.
    pub budget: usize,
    pub has_surfaces: bool,
    pub has_next_time: bool,
}

impl LodSelector {
    /// Each field may need two regions, all in one texture and within the budget.
    pub fn new(space: &Space, camera: Camera, height: Height, demand: Demand) -> Self {
        let Demand { fields, budget, has_surfaces, has_next_time } = demand;
        let (count, budget) = (fields.len().max(1), budget - SPARE_BYTES.min(budget / 5));
        let most_depth = (MAX_SIDE / (2 * count).next_power_of_two()).min(256);
        // Only normals gain from more slices, and those must not cost the room for the next time.
        let for_slices = f64::from(has_surfaces) / if has_next_time { 2.0 } else { 1.0 };
        let mut lod = Self {
            camera,
            height,
            share: budget / count,
            most_depth,
            for_slices,
            budget,
            is_strict: false,
            full_resolution: false,
            only_preview: false,
            coarser: 0,
        };
        // The texture is as wide as the widest region, so unlike fields take more than their sum.
        for _ in 0..if count > 1 { 10 } else { 0 } {
            let choices: Vec<_> =
                fields.iter().map(|field| (&*field.index, lod.choose(space, field))).collect();
            let regions =
                choices.iter().flat_map(|(index, choice)| choice.plans().map(|plan| (*index, plan)));
            if bytes(regions) <= budget {
                break;
            }
            lod.share = lod.share / 4 * 3;
            lod.most_depth = (lod.most_depth * 7 / 8).max(64).min(most_depth);
        }
        lod
    }

    /// Stand-ins that each keep to their field's share may still be too unlike to fit together.
    pub fn is_exceeded_by<'a>(&self, regions: impl Iterator<Item = &'a Rc<ResidentRegion>>) -> bool {
        let regions = distinct(regions);
        !self.full_resolution
            && bytes(regions.iter().map(|region| (&*region.field.index, &region.plan))) > self.budget
    }

    pub fn choose(&self, space: &Space, field: &Field) -> LodChoice {
        let index = &*field.index;
        let lattice = Lattice::over(space, polar::square(index).as_ref().unwrap_or(&index.grid));
        let at_tier = |tier| Plan::whole(space, field, self, lattice, tier);
        let (finest, preview) = (at_tier(0), at_tier(preview_tier(index, self.height)));
        let Self { share, most_depth, .. } = *self;
        let leeway = if self.is_strict { 0 } else { share };
        let choice =
            |whole, detail| LodChoice { preview: preview.clone(), whole, detail, share: leeway, most_depth };
        let finest_within = |tier: usize, share: usize| {
            let fits = |plan: &Plan| bytes_of(index, &[plan]) <= share;
            (tier..preview.tier).map(at_tier).find(fits).unwrap_or(preview.clone())
        };
        if self.only_preview {
            return choice(preview.clone(), None);
        }
        if self.full_resolution {
            return choice(finest, None);
        }
        // Every ray is needed at long range, so a polar volume is whole.
        if index.levels.sweeps().is_some() {
            return choice(finest_within(self.coarser, share), None);
        }

        let pixel_km = self.camera.pixel_km();
        let cells_per_pixel = pixel_km / finest.lattice.spacing.min_element();
        // Thinning a field that is nearly as small as its preview would save little.
        let coarsest = if preview.tier > 1 { preview.tier } else { 0 };
        let fine_enough = ((cells_per_pixel * PIXELS_PER_CELL).log2().max(0.0) as usize).min(coarsest);
        let fine_enough = (fine_enough + self.coarser).min(preview.tier);
        let seen = self.camera.footprint(3.0 * self.camera.distance);
        let seen_cells = seen.size().min(finest.lattice.rect().size()) / finest.lattice.spacing;
        let is_close_up =
            seen_cells.element_product() < 0.25 * (finest.lattice.size[0] * finest.lattice.size[1]) as f64;

        let (mut alone, mut backdrop) =
            (finest_within(fine_enough, share), finest_within(fine_enough + 2, share / 2));
        let with_part = |whole: Plan| (self.part_in_view(space, &whole, seen, f64::MAX), whole);
        let mut tiers = (fine_enough..).map(at_tier).map(with_part).peekable();
        let fits = |part: &Plan, backdrop: &Plan| bytes_of(index, &[part, backdrop]) <= share;
        if is_close_up {
            alone = backdrop.clone();
        } else if !tiers.peek().and_then(|it| it.0.as_ref()).is_some_and(|part| fits(part, &backdrop)) {
            // Some of it will show.
            backdrop = finest_within(fine_enough, share / 2);
        }
        let largest_part = |(in_view, whole): (Option<Plan>, Plan)| {
            let (mut part, mut stacks) = (in_view?, f64::MAX);
            let wanted = part.lattice.size;
            loop {
                stacks =
                    stacks.min(part.lattice.size.map(|it| it.div_ceil(BRICK_SIDE) as f64).iter().product());
                if stacks <= 4.0 || fits(&part, &backdrop) {
                    break;
                }
                stacks *= 0.92;
                part = self.part_in_view(space, &whole, seen, stacks)?;
            }
            // A finer region is worth its memory if it covers a good part of the picture's height.
            let needed = pixel_km * self.camera.size.y / whole.lattice.spacing;
            let covers =
                |axis: usize| part.lattice.size[axis] as f64 >= needed[axis].min(wanted[axis] as f64);
            (covers(0) && covers(1)).then_some(part)
        };
        match tiers.take(alone.tier.saturating_sub(fine_enough)).find_map(largest_part) {
            Some(detail) => choice(backdrop.clone(), Some(self.deepened(index, detail, &[&backdrop]))),
            // The preview is at hand already.
            None if alone == preview => choice(alone, None),
            None => choice(self.deepened(index, alone, &[]), None),
        }
    }

    /// With as many more slices as surfaces gain from, and as there is room for beside `others`.
    fn deepened(&self, index: &FieldIndex, plan: Plan, others: &[&Plan]) -> Plan {
        let wanted = ((plan.levels.len() as f64 * SLICES_PER_LEVEL) as usize).min(self.most_depth);
        let room = (self.share as f64 * self.for_slices) as usize;
        let deeper =
            (plan.depth / 8 + 1..=wanted / 8).rev().map(|eights| Plan { depth: 8 * eights, ..plan.clone() });
        let fits = |deeper: &Plan| bytes_of(index, &[others, &[deeper]].concat()) <= room;
        let may_gain = room > 0 && plan.gains_from_slices(index);
        deeper.take_while(|_| may_gain).find(fits).unwrap_or(plan)
    }

    /// The bricks of a whole plan that are `seen`, cut down around the target to about that many `stacks`.
    fn part_in_view(&self, space: &Space, whole: &Plan, seen: Rect, stacks: f64) -> Option<Plan> {
        let lattice = whole.lattice;
        let target = space.nearest(self.camera.target.xy(), lattice.rect().centre().x);
        let seen = seen.shifted(target - self.camera.target.xy());
        let in_bricks = |point: DVec2| (point - lattice.origin) / lattice.spacing / BRICK_SIDE as f64;
        let all = DVec2::from(lattice.size.map(|count| count.div_ceil(BRICK_SIDE) as f64));
        let beyond = DVec2::new(if lattice.wraps { f64::MAX } else { 0.0 }, 0.0);
        let low = in_bricks(seen.low).floor().max(-beyond);
        let high = in_bricks(seen.high).ceil().min(all + beyond);
        let wanted = (high - low).min(all).min(DVec2::splat((MAX_SIDE / BRICK_SIDE) as f64));
        if wanted.min_element() < 1.0 {
            return None;
        }
        // The longer side gives way first.
        let longest = (stacks / wanted.min_element()).max(stacks.sqrt()).floor().max(2.0);
        let bricks = wanted.min(DVec2::splat(longest));
        let centred = (in_bricks(target) - bricks / 2.0).round().clamp(low, high - bricks);

        let (mut first, mut size) = (DVec2::ZERO, lattice.size);
        for axis in (0..2).filter(|&axis| bricks[axis] < all[axis]) {
            first[axis] = centred[axis] * BRICK_SIDE as f64;
            let left = lattice.size[axis] - if beyond[axis] > 0.0 { 0 } else { first[axis] as usize };
            size[axis] = (bricks[axis] as usize * BRICK_SIDE).min(left);
        }
        let lattice = lattice.part(first, size);
        (size[0] > 1 && size[1] > 1).then(|| Plan { lattice, is_whole: false, ..whole.clone() })
    }
}
