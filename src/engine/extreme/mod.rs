//! Finds the greatest or the least value that a layer shows, reading as few bricks as it can.
//!
//! Between its points a field is a mean of them, so an extreme lies at a point, or where a level, a wall,
//! a cut or the edge of the view passes between points. The search takes [`patches`] in the order of the
//! most that they may hold, and samples their candidates in the same order, until none can beat the best.
//! From there it climbs between the points. Values are *ranks* throughout: negated for a minimum.

mod patches;
mod scope;

use glam::DVec2;
use serde::Serialize;
use skybrick_bricks::ObjectId;
use skybrick_field::{Altitude, Missing, Place, Time, union};

use self::{
    patches::Patch,
    scope::{Point, Scope},
};
use super::{Answer, Query, Question, Viewer};
use crate::{
    Error,
    data::{DataCache, Field, derived::Members, section_samples::sample_above_ground, together},
    error::Wait,
    layers::{
        kind_of,
        resolve::{height_of, mask_of},
    },
    scene::Layer,
    world::camera::Camera,
};

/// Candidates that are sampled in one step of work.
const BATCH: usize = 256;
/// A climb ends once its steps are this share of a cell, or after so many rounds.
const LEAST_STRIDE: f64 = 1.0 / 512.0;
const MOST_ROUNDS: u32 = 48;
/// A rank must be better by this share, so that rounding moves no extreme off its grid point.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Extreme {
    #[serde(flatten)]
    pub place: Place,
    pub value: f64,
}

/// The fields that a layer's values come from.
struct Subject {
    /// Its own; for barbs, the two parts of the wind.
    parts: Vec<Field>,
    /// Makes a rank of a value.
    sign: f64,
    /// Of the wind's unit, in m/s.
    scale: f64,
    mask: Option<(Field, [f64; 2])>,
}

/// A point, and its rank or the most that this may be.
type Ranked = (f64, Point);

#[derive(Default)]
pub struct Search {
    fields: Vec<ObjectId>,
    /// Those that are still to be read, each with the most that it may hold. The most promising is last.
    patches: Option<Vec<(f64, Patch)>>,
    /// Of the patch that was read last, in the same order.
    candidates: Vec<Ranked>,
    best: Option<Ranked>,
    /// How many rounds the climb has taken, and how many of them found nothing better.
    rounds: [u32; 2],
}

fn ascend<T>(list: &mut [(f64, T)]) {
    list.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
}

/// The exact values at some points; NaN where they are missing or underground.
fn read(cache: &mut DataCache, field: &Field, scope: &Scope, points: &[Point]) -> Result<Vec<f64>, Wait> {
    let position = |point: &Point| scope.position(field, point.level);
    let placed = Vec::from_iter(points.iter().map(|point| (point.lon_lat, position(point))));
    let members = field.ensemble().map(|ensemble| {
        let ends = placed.iter().map(|(_, at)| [*at; 2]).fold([f64::MAX, f64::MIN], union);
        Members::over(cache, ensemble, &Vec::from_iter(placed.iter().map(|(lon_lat, _)| *lon_lat)), ends)
    });
    let loaded = field.pattern().load_around(cache, &placed)?;
    let members = members.transpose()?;
    let value = |point: &Point| match (sample_above_ground(&loaded, point.lon_lat, position(point)), &members)
    {
        (sample @ Err(Missing::BelowBottom), _) | (sample, None) => sample,
        (_, Some(members)) => members.sample(point.lon_lat, position(point)),
    };
    Ok(points.iter().map(|point| value(point).unwrap_or(f64::NAN)).collect())
}

impl Subject {
    /// The best of some points that the layer shows.
    fn best_of(
        &self,
        cache: &mut DataCache,
        scope: &Scope,
        mut points: Vec<Point>,
    ) -> Result<Option<Ranked>, Wait> {
        points.retain(|point| scope.holds(point));
        if points.is_empty() {
            return Ok(None);
        }
        let values = together(self.fields().map(|field| read(cache, field, scope, &points)))?;
        let ranked = points.into_iter().enumerate().filter_map(|(n, point)| {
            let value = match &values[..self.parts.len()] {
                [east, north] => self.scale * east[n].hypot(north[n]),
                own => own[0][n],
            };
            let passes =
                |(_, [low, high]): &(_, [f64; 2])| (*low..=*high).contains(&values[self.parts.len()][n]);
            (scope.shows_value(value) && self.mask.as_ref().is_none_or(passes))
                .then_some((self.sign * value, point))
        });
        Ok(ranked.max_by(|a, b| a.0.total_cmp(&b.0)))
    }

    /// No rank is above this, so a search may end at a probability of 100 %.
    fn ceiling(&self) -> f64 {
        let [own] = &self.parts[..] else { return f64::MAX };
        let ends = own.index.values.scales.iter().flatten().flat_map(|scale| scale.range());
        ends.map(|end| self.sign * end).fold(f64::MIN, f64::max)
    }

    fn fields(&self) -> impl Iterator<Item = &Field> {
        self.parts.iter().chain(self.mask.iter().map(|(field, _)| field))
    }
}

impl Search {
    /// Goes on from where the last call had to wait.
    fn advance(
        &mut self,
        cache: &mut DataCache,
        subject: &Subject,
        scope: &Scope,
    ) -> Result<Option<Ranked>, Wait> {
        // The dataset may have been replaced meanwhile.
        let fields: Vec<_> = subject.fields().map(|field| field.id).collect();
        if self.fields != fields {
            *self = Self { fields, ..Self::default() };
        }
        if self.patches.is_none() {
            ascend(self.patches.insert(patches::of(cache, subject, scope)?));
        }
        let ceiling = subject.ceiling();
        while self.best.is_none_or(|(rank, _)| rank < ceiling - ROUNDING * ceiling.abs()) {
            cache.scheduler.budget.spend()?;
            let floor = self.best.map_or(f64::NEG_INFINITY, |(rank, _)| rank + ROUNDING * rank.abs());
            let patches = self.patches.get_or_insert_default();
            let count = self.candidates.iter().rev().take(BATCH).take_while(|it| it.0 > floor).count();
            let mut better =
                |points| Ok::<_, Wait>(subject.best_of(cache, scope, points)?.filter(|it| it.0 > floor));
            let stride = 0.5_f64.powf(self.rounds[1].into());
            if count > 0 {
                let rest = self.candidates.len() - count;
                self.best = better(self.candidates[rest..].iter().map(|it| it.1).collect())?.or(self.best);
                self.candidates.truncate(rest);
            } else if let Some((_, patch)) = patches.last().filter(|patch| patch.0 > floor) {
                self.candidates = patch.candidates(cache, subject, scope, floor)?;
                ascend(&mut self.candidates);
                patches.pop();
            } else if let Some((_, point)) =
                self.best.filter(|_| stride >= LEAST_STRIDE && self.rounds[0] < MOST_ROUNDS)
            {
                let found = better(scope.around(point, stride))?;
                self.rounds = [self.rounds[0] + 1, self.rounds[1] + u32::from(found.is_none())];
                self.best = found.or(self.best);
            } else {
                break;
            }
        }
        Ok(self.best)
    }
}

impl Viewer {
    pub(crate) fn extreme(&mut self, query: &mut Query, time: Time) -> Result<Answer, Wait> {
        let (size, Query { layer, question, scene, search, .. }, resolver) =
            (self.panels_of(&query.scene).size, query, &mut self.resolver);
        let Some((space, height)) = resolver.space.clone().zip(height_of(scene)) else {
            let failure = self.shortfall.clone().filter(|wait| *wait != Wait::Pending);
            return Err(failure.unwrap_or_else(|| Error::Absent("the scene shows nothing".into()).into()));
        };
        let (parts, scale) = kind_of(layer).components(resolver, scene, layer)?;
        let mut field_of = |layer: &Layer| resolver.field_of(scene, layer, time);
        let mask = mask_of(layer).map(|(layer, range)| field_of(&layer).map(|field| (field, range)));
        let subject = Subject {
            parts: parts.iter().map(field_of).collect::<Result<_, _>>()?,
            sign: if matches!(question, Question::Minimum) { -1.0 } else { 1.0 },
            scale,
            mask: mask.transpose()?,
        };
        let camera = Camera::new(&scene.camera, &space, height, size);
        let Some(scope) = Scope::new(&space, camera, height, &scene.path, layer, &subject.parts[0]) else {
            return Ok(Answer::Extreme(None));
        };
        let found = search.advance(&mut resolver.cache, &subject, &scope)?;
        Ok(Answer::Extreme(found.map(|(rank, Point { lon_lat: [lon, lat], level, .. })| Extreme {
            place: Place { lon, lat, altitude: Altitude::new(height.axis, level) },
            // Adding zero turns -0 into 0.
            value: subject.sign * rank + 0.0,
        })))
    }

    /// The CSS pixel of a place on the scene's vertical axis, if the picture has it.
    pub fn pixel_of(&self, place: Place) -> Option<[f64; 2]> {
        let (marks, camera) = self.stage()?;
        let (space, height) = (&marks.space, marks.section.height);
        let level = place.altitude.on(height.axis)? / height.axis.si_per_unit();
        let plane = space.nearest(space.plane([place.lon, place.lat]), camera.target.x);
        let pixel = camera.project(plane.extend(height.z(level)))?;
        // An extreme may lie on the very edge.
        (pixel.distance(pixel.clamp(DVec2::ZERO, camera.size)) < 1.0).then_some(pixel.into())
    }
}
