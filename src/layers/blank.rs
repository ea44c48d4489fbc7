//! Why a sound layer shows nothing. Only what is certain is said, so some empty layers get no cause.

use std::rc::Rc;

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles};
use skybrick_field::{Blend, union};

use super::{body::Body, marks::Marks, status::LayerStatus};
use crate::{
    data::{
        ResidentRegions,
        section_samples::{NO_ECHO_DBZ, SectionSamples, is_within},
    },
    gpu::picture::LayerStyle,
    scene::{Layer, SliceAxis},
    world::{
        camera::Camera,
        space::{Height, Rect},
    },
};

pub type Cause = &'static str;

const OUTSIDE_RANGE: Cause = "its level is outside the vertical range";
const NO_DATA: Cause = "there are no data where it lies";
const CUT_AWAY: Cause = "its clip leaves nothing of it";
pub const NO_SUCH_VALUES: Cause = "the data have none of the values that it shows";
const CLEAR: Cause = "its opacity is zero for all of its values";
const MASKED: Cause = "its condition holds nowhere";
const TRANSPARENT: Cause = "its opacity is 0";
const COVERED: Cause = "an opaque slice lies over it";
const OUT_OF_VIEW: Cause = "it is out of the camera's view";

/// Whether one slice covers another is tried at this many places each way.
const TRIALS: usize = 16;

impl Marks {
    /// `statuses` are those of the scene's layers. Contours and barbs have been through [`of_samples`].
    pub fn explain_blanks(&self, camera: &Camera, statuses: &mut [LayerStatus]) {
        for (index, status) in statuses.iter_mut().enumerate() {
            if !status.layer.hidden && status.problem.is_none() && status.blank.is_none() {
                status.blank = self.why_blank(index, camera);
            }
        }
    }

    fn why_blank(&self, index: usize, camera: &Camera) -> Option<Cause> {
        let bounds = match self.body(index) {
            Some(body) => match body.room(camera) {
                Ok(bounds) if self.bodies.iter().any(|upper| upper.covers(body, bounds, camera)) => {
                    return Some(COVERED);
                }
                Ok(bounds) => bounds,
                Err(cause) => return Some(cause),
            },
            None => {
                let shown = self.space.shown_around(camera.target.xy());
                [shown.low.extend(0.0), shown.high.extend(self.section.height.top_z())]
            }
        };
        let Some(bounds) = camera.bent_box(bounds) else { return Some(OUT_OF_VIEW) };
        let rows = camera.clip_from_bent().transpose();
        let (x, y, ahead) = (rows.x_axis, rows.y_axis, rows.w_axis);
        let sides = [x - ahead, -x - ahead, y - ahead, -y - ahead, -ahead];
        sides.into_iter().any(|side| is_beyond(bounds, side)).then_some(OUT_OF_VIEW)
    }
}

/// Of contours or barbs.
pub fn of_samples(layer: &Layer, sample_sets: &[Rc<SectionSamples>], height: Height) -> Option<Cause> {
    let clip = layer.clip_levels();
    let Some(whole) = sample_sets.first() else {
        return Some(match layer.at.filter(|_| layer.axis == Some(SliceAxis::Level)) {
            Some(at) if is_within(at, Some(height.range)) => CUT_AWAY,
            Some(_) => OUTSIDE_RANGE,
            None => NO_DATA,
        });
    };
    let (sheet, [_, rows]) = (&whole.key.sheet, whole.raster.size);
    if !(0..rows).any(|row| sheet.level(row as f64).is_none_or(|level| is_within(level, clip))) {
        return Some(CUT_AWAY);
    }
    sample_sets.iter().flat_map(|it| &it.raster.values).all(|value| value.is_nan()).then_some(NO_DATA)
}

/// Whether all of a box is on the positive side of a plane.
fn is_beyond([low, high]: [DVec3; 2], plane: DVec4) -> bool {
    (plane.truncate() * low).min(plane.truncate() * high).element_sum() + plane.w > 0.0
}

/// Whether the levels in view may have a value between two numbers.
fn reaches(regions: &ResidentRegions, [least, most]: [f64; 2]) -> bool {
    let index = &regions.whole.field.index;
    let scales = index.values.scales[regions.whole.plan.levels.clone()].iter().flatten();
    // A surface below the weakest echo still lies between echoes and clear air.
    let floor = if index.blend == Blend::Echo { 0.0 } else { f64::MAX };
    let [low, high] = scales.map(|scale| scale.range()).fold([floor, f64::MIN], union);
    // On its way round through a fold, a blend passes values that no gate has.
    least <= high && low <= most || index.blend == Blend::Circular
}

impl Body {
    /// Whether this is an opaque slice that hides all of another, whose box is given: as a later one in
    /// the same place, or as a level between that and the eye.
    fn covers(&self, lower: &Self, [low, high]: [DVec3; 2], camera: &Camera) -> bool {
        let (
            LayerStyle::Slice { transfer, axis, at, opacity, .. },
            LayerStyle::Slice { axis: its_axis, at: its_at, sweep: None, .. },
        ) = (&self.drawn.style, &lower.drawn.style)
        else {
            return false;
        };
        let eye = camera.eye_from(camera.target);
        let share = self.level_z().zip(lower.level_z()).map_or(0.0, |(z, its)| (z - its) / (eye.z - its));
        let is_over = match at == its_at {
            true => axis == its_axis && self.drawn.index > lower.drawn.index,
            false => share > 0.0 && share < 1.0,
        };
        let is_solid = *opacity == 1.0 && transfer.filter.is_none() && self.drawn.mask.is_none();
        let is_seen_together = self.drawn.panel.is_none() || self.drawn.panel == lower.drawn.panel;
        if !is_over
            || !is_solid
            || !is_seen_together
            || !transfer.palette.is_opaque()
            || self.room(camera).is_err()
        {
            return false;
        }
        let point = |shares: DVec2| match lower.level_z() {
            Some(z) => (low.xy() + (high - low).xy() * shares).extend(z),
            None => {
                let along = shares.x * lower.footing.len() as f64;
                let [a, b] = lower.footing[along as usize];
                a.lerp(b, along.fract()).extend(low.z + (high.z - low.z) * shares.y)
            }
        };
        let paints =
            |body: &Self, point| Some(body.value(point)).is_some_and(|it| !it.is_nan() && it != NO_ECHO_DBZ);
        let trials = Rect { low: DVec2::splat(0.005), high: DVec2::splat(0.995) }.mesh(TRIALS).map(point);
        let mut painted = trials.filter(|&point| paints(lower, point)).peekable();
        painted.peek().is_some()
            && painted.all(|point| paints(self, point.lerp(camera.eye_from(point), share)))
    }

    /// The box in which it can show.
    fn room(&self, camera: &Camera) -> Result<[DVec3; 2], Cause> {
        let unless = |holds: bool, cause| if holds { Ok(()) } else { Err(cause) };
        let (drawn, height, index) = (&self.drawn, self.height, &self.field.index);
        unless(drawn.style.opacity() > 0.0, TRANSPARENT)?;
        let [mut low, mut high] = self.bounds(camera.target.xy());
        let in_view = self.level_z().map_or([0.0, height.top_z()], |z| [z - 1e-9, z + 1e-9]);
        unless(in_view[0] <= height.top_z() && in_view[1] >= 0.0, OUTSIDE_RANGE)?;

        let own = |z: f64| self.field.own_position(height.level(z) * height.axis.si_per_unit());
        let ([a, b], count) = (in_view.map(own), index.levels.count());
        let extents = || (0..count).filter_map(|level| index.level_extent(level)).flatten();
        let is_between = extents().any(|at| at >= a.min(b)) && extents().any(|at| at <= a.max(b));
        let is_wall =
            matches!(drawn.style, LayerStyle::Slice { sweep: None, .. }) && self.level_z().is_none();
        unless((is_between || extents().next().is_none()) && !(is_wall && self.footing.is_empty()), NO_DATA)?;

        let cuts = drawn.cuts(&self.space, self.space.shown_around(camera.target.xy()), height);
        let is_thick = self.level_z().is_some() || low.z < high.z;
        (low.z, high.z) = (low.z.max(in_view[0]), high.z.min(in_view[1]));
        let is_cut = |plane: &DVec4| is_beyond([low, high], *plane);
        let is_left = !is_cut(&cuts.plane) && !cuts.quadrant.iter().all(is_cut);
        unless(is_thick && low.z <= high.z && low.xy().cmplt(high.xy()).all() && is_left, CUT_AWAY)?;

        let (passed, shown) = match &drawn.style {
            LayerStyle::Isosurface { value, .. } => ([*value; 2], vec![[*value; 2]]),
            LayerStyle::Volume { transfer, .. } | LayerStyle::Slice { transfer, .. } => {
                (transfer.passed(), transfer.visible_intervals())
            }
        };
        unless(reaches(&drawn.regions, passed), NO_SUCH_VALUES)?;
        unless(shown.into_iter().any(|values| reaches(&drawn.regions, values)), CLEAR)?;
        unless(drawn.mask.as_ref().is_none_or(|mask| reaches(&mask.regions, mask.range)), MASKED)?;
        Ok([low, high])
    }
}
