//! Follows a storm from one time to the next.

use glam::{DVec2, IVec2};
use skybrick_bricks::Manifest;
use skybrick_field::{Time, VerticalAxis, wrap_degrees};

use super::{
    matching::{self, HALF, square},
    products::echoes_of,
};
use crate::{
    data::{Field, section_samples::number_of, together},
    error::Wait,
    layers::{
        if_present,
        resolve::{MAIN_DATASET, Resolver},
    },
    scene::{Convention, Layer, Scene, Storm, round::round_to_step},
    world::path,
};

const CELL_RADIUS_KM: f64 = 15.0;
const ARROW_MINUTES: f64 = 30.0;
/// In m/s.
const MOST_SPEED: f64 = 40.0;
/// In points of the pattern.
const MOST_REACH: f64 = 40.0;
/// Over more times than these, some are passed over.
const MOST_STEPS: usize = 64;
/// A motion is the mean over so many steps, since one alone is rough.
const MOTION_STEPS: usize = 3;
/// Lighter rain changes its shape too fast.
const LEAST_DBZ: f64 = 25.0;

/// What shows a dataset's storms best, with the Pa or m at which it is read.
fn pattern_of(manifest: &Manifest) -> Option<(&str, VerticalAxis, f64)> {
    let flat = |id| manifest.variables.iter().find(|it| it.surface && Convention::of(it).id == id);
    let wind = manifest.variable("wind_speed").ok().filter(|it| !it.surface);
    let (composite, echoes) = (manifest.variable("composite_reflectivity").ok(), echoes_of(manifest));
    let variable = flat("sea_level_pressure").or(wind).or(composite).or(echoes)?;
    Some((
        &variable.name,
        variable.axis,
        if variable.axis == VerticalAxis::Pressure { 85_000.0 } else { 3000.0 },
    ))
}

fn seconds_between(from: Time, to: Time) -> f64 {
    (to.seconds() - from.seconds()) as f64
}

impl Resolver {
    /// Fills in the scene's storm and finds it at the scene's time. A scene that follows it moves there.
    pub(crate) fn complete_storm(&mut self, scene: &mut Scene) -> Result<(), Wait> {
        let Some(mut storm) = scene.storm else { return Ok(()) };
        let time = self.time_of(scene)?;
        storm.time.get_or_insert(time);
        storm.radius_km.get_or_insert(CELL_RADIUS_KM);
        storm.minutes.get_or_insert(ARROW_MINUTES);
        if storm.motion.is_none() {
            storm.motion = self.motion_of(scene, storm)?;
        }
        let (before, now) =
            (storm.place(), self.track(scene, storm, time)?.0.map(|it| round_to_step(it, 1e-5)));
        if storm.follow && before != now {
            scene.shift([wrap_degrees(now[0] - before[0]), now[1] - before[1]]);
        }
        scene.storm = Some(Storm { now: Some(now), ..storm });
        Ok(())
    }

    /// As the times before its own show it, else those after, else for a cell a model.
    fn motion_of(&mut self, scene: &Scene, storm: Storm) -> Result<Option<[f64; 2]>, Wait> {
        let (manifest, place) = (self.cache.manifest(MAIN_DATASET)?, [storm.lon, storm.lat]);
        let (times, Some(own)) = (&manifest.times, storm.time) else { return Ok(None) };
        let at = times.partition_point(|&time| time < own);
        for other in
            [at.saturating_sub(MOTION_STEPS), (at + MOTION_STEPS).min(times.len() - 1)].map(|n| times[n])
        {
            if let (there, true) = self.track(scene, storm, other)? {
                let motion = path::km_between(place, there) * 1000.0 / seconds_between(own, other);
                return Ok(Some(motion.to_array().map(|part| round_to_step(part, 0.1))));
            }
        }
        let is_cell = storm.radius_km <= Some(2.0 * CELL_RADIUS_KM);
        if is_cell { self.model_motion(scene, place, own) } else { Ok(None) }
    }

    /// Where it is at `time`, and whether it was found again on the way. Where it is lost, it keeps its course.
    pub fn track(&mut self, scene: &Scene, storm: Storm, time: Time) -> Result<([f64; 2], bool), Wait> {
        let (manifest, start) = (self.cache.manifest(MAIN_DATASET)?, storm.time.unwrap_or(time));
        let is_between =
            |other: &Time| (start.min(time)..=start.max(time)).contains(other) && *other != start;
        let mut times = Vec::from_iter(manifest.times.iter().copied().filter(is_between));
        if time > start {
            times.reverse();
        }
        // Counted from the far end, so that it is reached.
        let mut times =
            Vec::from_iter(times.iter().copied().step_by(times.len().div_ceil(MOST_STEPS).max(1)));
        times.push(start);
        times.reverse();

        let pattern = pattern_of(&manifest).filter(|_| times.len() > 1);
        let fields = together(times.iter().map(|&time| {
            let Some((name, axis, _)) = pattern else { return Ok(None) };
            if_present(self.field_on(scene, &Layer::default().with_variable(name), time, Some(axis)))
        }))?;
        let (mut place, mut was_found) = ([storm.lon, storm.lat], false);
        let mut km_a_second = DVec2::from(storm.motion.unwrap_or_default()) / 1000.0;
        for (pair, times) in fields.windows(2).zip(times.windows(2)) {
            let seconds = seconds_between(times[0], times[1]);
            if let ([Some(before), Some(after)], Some((.., position))) = (pair, pattern)
                && let Some(km) =
                    self.step([before, after], position, place, storm.radius_km.unwrap_or(CELL_RADIUS_KM))?
            {
                (km_a_second, was_found) = (km / seconds, true);
            }
            place = path::offset(place, km_a_second * seconds);
        }
        Ok((place, was_found))
    }

    /// The km east and north by which the pattern around a place has moved from one field to the other.
    fn step(
        &mut self,
        fields: [&Field; 2],
        position: f64,
        place: [f64; 2],
        radius_km: f64,
    ) -> Result<Option<DVec2>, Wait> {
        let key = (fields.map(|field| field.id), place, radius_km);
        if !self.mark_cache.has(&key) {
            let spacing = radius_km / f64::from(HALF);
            let farthest = MOST_SPEED * seconds_between(fields[0].time, fields[1].time).abs() / 1000.0;
            let reach = (farthest / spacing + 1.0).ceil().min(MOST_REACH) as i32;
            let pictures = together(fields.iter().zip([HALF, HALF + reach]).map(|(field, half)| {
                let on_map = |point: IVec2| path::offset(place, point.as_dvec2() * spacing);
                let points = Vec::from_iter(square(half).map(|point| (on_map(point), position)));
                let loaded = field.pattern().load_around(&mut self.cache, &points)?;
                let least = if loaded.index.blend.is_linear() { f64::MIN } else { LEAST_DBZ };
                let value =
                    |&(at, _): &_| number_of(&loaded, loaded.sample(at, position)).clamp(least, f64::MAX);
                Ok::<_, Wait>(Vec::from_iter(points.iter().map(value)))
            }))?;
            let work =
                async move { Some(matching::shift(&pictures[0], &pictures[1], reach).await? * spacing) };
            self.mark_cache.start(key, work);
        }
        Ok(*self.mark_cache.advance(&key, &mut self.cache)?)
    }
}
