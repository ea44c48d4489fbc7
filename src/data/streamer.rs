//! Finds the best regions at hand for each field, while asking for better ones.

use std::{mem::take, rc::Rc};

use skybrick_bricks::ObjectId;

use super::{
    ALL_VALUES, DataCache, Field, LodSelector, Plan, ResidentRegion, ResidentRegions,
    region_builder::RegionBuilder,
};
use crate::{error::Wait, world::space::Space};

/// Keeps the regions that are in use, or in the making, from one round of asking to the next.
#[derive(Default)]
pub struct Streamer {
    earlier: Vec<Rc<ResidentRegion>>,
    current: Vec<Rc<ResidentRegion>>,
    /// Each with whether this round has asked for it.
    builders: Vec<(RegionBuilder, bool)>,
    /// The values that the scene shows of each of its fields. One that is not listed needs all.
    pub shown: Vec<(ObjectId, Vec<[f64; 2]>)>,
    /// Until the first frame, nothing is asked for that would share the line with the previews.
    pub only_previews: bool,
    /// Why this round's regions are not yet the ones that the view calls for.
    pub shortfall: Option<Wait>,
}

impl Streamer {
    /// `held` are the regions of the pictures that are kept, whether or not the last round asked for them.
    pub fn begin_round(&mut self, held: &[Rc<ResidentRegion>]) {
        self.shortfall = None;
        self.earlier = [&take(&mut self.current), held].concat();
    }

    /// Lets go of the regions and builders that the round has not asked for.
    pub fn end_round(&mut self) {
        self.earlier.clear();
        self.builders.retain_mut(|(_, is_asked_for)| take(is_asked_for));
    }

    /// Of the regions and of the builders that are kept.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn counts(&self) -> [usize; 2] {
        [self.current.len(), self.builders.len()]
    }

    /// `interactive` holds back new fine regions, whose resampling would stall a drag.
    pub fn regions(
        &mut self,
        cache: &mut DataCache,
        space: &Space,
        field: &Field,
        lod: &LodSelector,
        interactive: bool,
    ) -> Result<ResidentRegions, Wait> {
        let choice = lod.choose(space, field);
        let listed = self.shown.iter().find(|(id, _)| *id == field.id && !lod.full_resolution);
        let shown = listed.map_or(vec![ALL_VALUES], |(_, shown)| shown.clone());
        let stand_in = |is_whole| {
            let fits = |region: &&Rc<ResidentRegion>| {
                region.plan.is_whole == is_whole
                    && choice.allows(&field.index, &[&region.plan])
                    && region.can_show(&shown)
            };
            self.known().filter(fits).min_by_key(|region| region.plan.tier).cloned()
        };
        let (earlier_whole, earlier_detail) = (stand_in(true), stand_in(false));
        // It is small, and can stand in at once for any other.
        let preview = self.known().find(|region| region.plan == choice.preview).cloned();
        self.current.extend(preview);
        // The coarse picture is fetched alone, so that it comes first. It has every brick, and so suits any threshold.
        let coarse = match earlier_whole {
            Some(region) => region,
            None => self.load(cache, space, field, (&choice.preview, &[ALL_VALUES]), false)?,
        };
        let mut refine = |plan: &Plan| {
            let is_wanted = |region: &&Rc<ResidentRegion>| region.plan == *plan && region.can_show(&shown);
            let known = [&coarse].into_iter().chain(self.known()).find(is_wanted).cloned();
            let refined = match known {
                Some(region) => Ok(region),
                None if self.only_previews => Err(Wait::Pending),
                None => self.load(cache, space, field, (plan, &shown), interactive),
            };
            self.current.extend(refined.iter().cloned());
            refined.map_err(|wait| self.fall_short(wait)).ok()
        };
        let detail = choice.detail.as_ref().map(&mut refine);
        // The whole gives up some of its resolution only when the finer part is there to make up for that.
        let is_better =
            |whole: &Rc<ResidentRegion>| detail != Some(None) || whole.plan.tier <= coarse.plan.tier;
        let whole = refine(&choice.whole).filter(is_better).unwrap_or(coarse);
        let detail = detail.and_then(|detail| detail.or(earlier_detail));
        let adds = |detail: &Rc<ResidentRegion>| {
            detail.plan.tier < whole.plan.tier && choice.allows(&field.index, &[&whole.plan, &detail.plan])
        };
        let regions = ResidentRegions { detail: detail.filter(adds), whole };
        self.current.extend(regions.iter().cloned());
        Ok(regions)
    }

    /// A failure is told at once, though other things are still to come.
    fn fall_short(&mut self, wait: Wait) {
        self.shortfall = self.shortfall.take().filter(|known| *known != Wait::Pending).or(Some(wait));
    }

    fn known(&self) -> impl Iterator<Item = &Rc<ResidentRegion>> {
        self.current.iter().chain(&self.earlier)
    }

    fn load(
        &mut self,
        cache: &mut DataCache,
        space: &Space,
        field: &Field,
        (plan, shown): (&Plan, &[[f64; 2]]),
        only_fetch: bool,
    ) -> Result<Rc<ResidentRegion>, Wait> {
        let earlier = self.known().find(|region| region.plan == *plan).cloned();
        let known =
            self.builders.iter().position(|(builder, _)| builder.plan == *plan && builder.shown == shown);
        let at = known.unwrap_or_else(|| {
            self.builders.push((RegionBuilder::new(plan.clone(), shown, earlier.as_deref()), true));
            self.builders.len() - 1
        });
        self.builders[at].1 = true;
        let region = self.builders[at].0.advance(cache, space, field, only_fetch);
        match region {
            Ok(_) => _ = self.builders.swap_remove(at),
            // It may serve again, if the threshold goes back.
            Err(_) => self.current.extend(earlier),
        }
        region.map(Rc::new)
    }
}
