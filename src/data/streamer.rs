//! Finds the best windows at hand for each field, while asking for better ones.

use std::{mem::take, rc::Rc};

use skybrick_bricks::ObjectId;

use super::{ALL_VALUES, Field, Library, Plan, Sight, Window, Windows, draft::Draft};
use crate::{error::Wait, world::space::Space};

/// Keeps the windows that are in use, or in the making, from one round of asking to the next.
#[derive(Default)]
pub struct Streamer {
    earlier: Vec<Rc<Window>>,
    current: Vec<Rc<Window>>,
    /// Each with whether this round has asked for it.
    drafts: Vec<(Draft, bool)>,
    /// The values that the scene shows of each of its fields. One that is not listed needs all.
    pub shown: Vec<(ObjectId, Vec<[f64; 2]>)>,
    /// Until the first frame, nothing is asked for that would share the line with the first looks.
    pub only_first_looks: bool,
    /// Why this round's windows are not yet the ones that the view calls for.
    pub shortfall: Option<Wait>,
}

impl Streamer {
    /// `held` are the windows of the pictures that are kept, whether or not the last round asked for them.
    pub fn begin_round(&mut self, held: &[Rc<Window>]) {
        self.shortfall = None;
        self.earlier = [&take(&mut self.current), held].concat();
    }

    /// Lets go of the windows and drafts that the round has not asked for.
    pub fn end_round(&mut self) {
        self.earlier.clear();
        self.drafts.retain_mut(|(_, is_asked_for)| take(is_asked_for));
    }

    /// Of the windows and of the drafts that are kept.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn counts(&self) -> [usize; 2] {
        [self.current.len(), self.drafts.len()]
    }

    /// `hurried` holds back new fine windows, whose resampling would stall a drag.
    pub fn windows(
        &mut self,
        library: &mut Library,
        space: &Space,
        field: &Field,
        sight: &Sight,
        hurried: bool,
    ) -> Result<Windows, Wait> {
        let choice = sight.choose(space, field);
        let listed = self.shown.iter().find(|(id, _)| *id == field.id && !sight.full_resolution);
        let shown = listed.map_or(vec![ALL_VALUES], |(_, shown)| shown.clone());
        let stand_in = |is_whole| {
            let fits = |window: &&Rc<Window>| {
                window.plan.is_whole == is_whole
                    && choice.allows(&field.index, &[&window.plan])
                    && window.can_show(&shown)
            };
            self.known().filter(fits).min_by_key(|window| window.plan.tier).cloned()
        };
        let (earlier_whole, earlier_detail) = (stand_in(true), stand_in(false));
        // It is small, and can stand in at once for any other.
        let first = self.known().find(|window| window.plan == choice.first).cloned();
        self.current.extend(first);
        // The coarse picture is fetched alone, so that it comes first. It has every brick, and so suits any threshold.
        let coarse = match earlier_whole {
            Some(window) => window,
            None => self.load(library, space, field, (&choice.first, &[ALL_VALUES]), false)?,
        };
        let mut refine = |plan: &Plan| {
            let is_wanted = |window: &&Rc<Window>| window.plan == *plan && window.can_show(&shown);
            let known = [&coarse].into_iter().chain(self.known()).find(is_wanted).cloned();
            let refined = match known {
                Some(window) => Ok(window),
                None if self.only_first_looks => Err(Wait::Pending),
                None => self.load(library, space, field, (plan, &shown), hurried),
            };
            self.current.extend(refined.iter().cloned());
            refined.map_err(|wait| self.fall_short(wait)).ok()
        };
        let detail = choice.detail.as_ref().map(&mut refine);
        // The whole gives up some of its sharpness only when the finer part is there to make up for that.
        let is_better = |whole: &Rc<Window>| detail != Some(None) || whole.plan.tier <= coarse.plan.tier;
        let whole = refine(&choice.whole).filter(is_better).unwrap_or(coarse);
        let detail = detail.and_then(|detail| detail.or(earlier_detail));
        let adds = |detail: &Rc<Window>| {
            detail.plan.tier < whole.plan.tier && choice.allows(&field.index, &[&whole.plan, &detail.plan])
        };
        let windows = Windows { detail: detail.filter(adds), whole };
        self.current.extend(windows.iter().cloned());
        Ok(windows)
    }

    /// A failure is told at once, though other things are still to come.
    fn fall_short(&mut self, wait: Wait) {
        self.shortfall = self.shortfall.take().filter(|known| *known != Wait::Pending).or(Some(wait));
    }

    fn known(&self) -> impl Iterator<Item = &Rc<Window>> {
        self.current.iter().chain(&self.earlier)
    }

    fn load(
        &mut self,
        library: &mut Library,
        space: &Space,
        field: &Field,
        (plan, shown): (&Plan, &[[f64; 2]]),
        only_fetch: bool,
    ) -> Result<Rc<Window>, Wait> {
        let earlier = self.known().find(|window| window.plan == *plan).cloned();
        let known = self.drafts.iter().position(|(draft, _)| draft.plan == *plan && draft.shown == shown);
        let at = known.unwrap_or_else(|| {
            self.drafts.push((Draft::new(plan.clone(), shown, earlier.as_deref()), true));
            self.drafts.len() - 1
        });
        self.drafts[at].1 = true;
        let window = self.drafts[at].0.advance(library, space, field, only_fetch);
        match window {
            Ok(_) => _ = self.drafts.swap_remove(at),
            // It may serve again, if the threshold goes back.
            Err(_) => self.current.extend(earlier),
        }
        window.map(Rc::new)
    }
}
