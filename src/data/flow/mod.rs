//! Follows parcels through a dataset's times, on its own levels. `docs/reference/methods.md` has the method.

mod air;

use skybrick_field::{
    Time, VerticalAxis,
    flow::{Parcel, Velocity},
    thermodynamics,
};

use self::air::{Air, Sample, Seek, Stop, THIRD};
use super::{DataCache, Field};
use crate::error::{Wait, absent};

/// A path has a point at least this often, and this many from one time of the data to the next.
const LONGEST_STRETCH_S: f64 = 3600.0;
const LEAST_STRETCHES: f64 = 3.0;
/// A step takes four samples, and passes at most this many cells, and this many Pa or m.
const STEP_CELLS: f64 = 3.0;
const STEP_PA: f64 = 10_000.0;
const STEP_M: f64 = 1000.0;
const MOST_STEPS: f64 = 200.0;

/// What moves a parcel up and down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// The data's vertical motion.
    Kinematic,
    Isentropic,
    /// The same, but the heat of condensation takes a parcel to higher isentropes. It needs the dew point too.
    Moist,
    /// It keeps its pressure or height.
    Level,
}

impl Motion {
    fn is_isentropic(self) -> bool {
        matches!(self, Self::Isentropic | Self::Moist)
    }
}

pub struct Journey {
    pub start: Time,
    /// Negative for the way back.
    pub seconds: f64,
    pub motion: Motion,
    /// In the order in which they are met: the seconds from `start` to a time, and the two winds then, what
    /// `motion` needs, and perhaps a field to be read along the way. With only one time, the flow is steady.
    pub times: Vec<(f64, Vec<Field>)>,
}

pub struct Path {
    /// For the first of [`Tracing::instants`], until it leaves the domain: its longitude, its latitude, its Pa
    /// or m, and the field that is read along the way.
    pub points: Vec<[f32; 4]>,
    parcel: Parcel,
    velocity: Velocity,
    mixing_ratio: f32,
    has_left: bool,
}

struct Flow {
    airs: Vec<(f64, Air)>,
    motion: Motion,
    /// The air that comes before the parcels now.
    leg: usize,
    /// Of each air: how many fields move a parcel, and how many there are.
    counts: [usize; 2],
    /// Whether a place lies among the same points at all times.
    is_rigid: bool,
    /// The most radians, and Pa or m, of a step.
    longest: [f64; 2],
}

pub struct Tracing {
    /// Seconds from the start.
    pub instants: Vec<f64>,
    pub paths: Vec<Path>,
    flow: Flow,
    /// For each leg, how many instants there are up to its end.
    ends: Vec<usize>,
    /// The paths that have not got to the leg's end, and how many of those have had their turn in this round.
    behind: Vec<usize>,
    tried: usize,
}

impl Flow {
    /// Linear in time.
    fn sample(&mut self, lon_lat: [f64; 2], seek: Seek, seconds: f64, count: usize) -> Result<Sample, Stop> {
        let ((from, before), later) = self.airs[self.leg..].split_first_mut().ok_or(Stop::Left)?;
        let at = before.locate(lon_lat, seek);
        let earlier = at.as_ref().map_err(|&stop| stop).and_then(|at| before.read(at, count));
        let Some((to, after)) = later.first_mut() else { return earlier };
        let share = (seconds - *from) / (*to - *from);
        let at = if self.is_rigid { at } else { after.locate(lon_lat, seek) };
        let (a, b) = match (earlier, at.and_then(|at| after.read(&at, count))) {
            // A moving nest has come, or gone.
            (Ok(only), Err(Stop::Left)) if share < 0.5 => (only, only),
            (Err(Stop::Left), Ok(only)) if share >= 0.5 => (only, only),
            (a, b) => (a?, b?),
        };
        let blend = |a: f64, b: f64| a + (b - a) * share;
        let values = std::array::from_fn(|n| blend(a.values[n], b.values[n]));
        Ok(Sample { values, position: blend(a.position, b.position) })
    }

    /// With the parcel's point.
    fn velocity(
        &mut self,
        parcel: &Parcel,
        seconds: f64,
        count: usize,
    ) -> Result<(Velocity, [f64; 4]), Stop> {
        let seek = if self.motion.is_isentropic() { Seek::Isentrope } else { Seek::Position };
        let [lon, lat] = parcel.lon_lat();
        let Sample { values, position } = self.sample([lon, lat], seek(parcel.level), seconds, count)?;
        let grid = &self.airs[self.leg].1.grid;
        // On the plane of an idealised run, the meridians are parallel.
        let narrowing = if grid.projection.is_on_earth() { 1.0 } else { lat.to_radians().cos() };
        let rise = if self.motion == Motion::Kinematic { values[THIRD] } else { 0.0 };
        let velocity = [narrowing * values[0] / grid.earth.radius_m, values[1] / grid.earth.radius_m, rise];
        let is_known = !velocity.iter().sum::<f64>().is_nan();
        is_known.then_some((velocity, [lon, lat, position, values[count - 1]])).ok_or(Stop::Left)
    }

    /// Gives a path its first point, or changes nothing.
    fn start(&mut self, path: &mut Path) -> Result<(), Stop> {
        let (mut parcel, count) = (path.parcel, self.counts[1]);
        let Sample { values, position } =
            self.sample(parcel.lon_lat(), Seek::Position(parcel.level), 0.0, count)?;
        parcel.level = if self.motion.is_isentropic() { values[THIRD] } else { position };
        let (velocity, [lon, lat, ..]) = self.velocity(&parcel, 0.0, count)?;
        if self.motion == Motion::Moist {
            let vapour = thermodynamics::saturation_vapour_pressure(values[THIRD + 1] as f32);
            path.mixing_ratio = thermodynamics::mixing_ratio(vapour, position as f32);
        }
        (path.parcel, path.velocity) = (parcel, velocity);
        path.points.push([lon, lat, position, values[count - 1]].map(|number| number as f32));
        Ok(())
    }

    /// Adds the point of the next instant, or changes nothing.
    fn extend(&mut self, path: &mut Path, instants: &[f64]) -> Result<(), Stop> {
        let Some(last) = path.points.len().checked_sub(1) else { return self.start(path) };
        let (from, to) = (instants[last], instants[last + 1]);
        let Path { mut parcel, mut velocity, mut mixing_ratio, .. } = *path;
        let speed = (velocity[0].powi(2) + velocity[1].powi(2)).sqrt();
        let pace = (speed / self.longest[0]).max(velocity[2].abs() / self.longest[1]);
        let steps = (pace * (to - from).abs()).ceil().clamp(1.0, MOST_STEPS) as u32;
        let (step, mut point) = ((to - from) / f64::from(steps), path.points[last].map(f64::from));
        for n in 1..=steps {
            let (now, [moving, all]) = (from + step * f64::from(n - 1), self.counts);
            parcel = parcel
                .after(step, velocity, |there, later| Ok(self.velocity(there, now + later, moving)?.0))?;
            if self.motion == Motion::Moist {
                let theta;
                [theta, mixing_ratio] =
                    thermodynamics::after_condensation([parcel.level as f32, mixing_ratio], point[2] as f32);
                parcel.level = theta.into();
            }
            (velocity, point) = self.velocity(&parcel, now + step, if n == steps { all } else { moving })?;
            if self.motion == Motion::Kinematic {
                parcel.level = point[2];
            }
        }
        (path.parcel, path.velocity, path.mixing_ratio) = (parcel, velocity, mixing_ratio);
        path.points.push(point.map(|number| number as f32));
        Ok(())
    }
}

impl Tracing {
    /// A seed is a longitude, a latitude, and Pa or m. `room` is the most points of all paths together.
    pub fn new(
        Journey { seconds, motion, times, .. }: &Journey,
        seeds: &[[f64; 3]],
        tier: usize,
        room: usize,
    ) -> Result<Self, Wait> {
        let (mut instants, mut ends) = (vec![0.0], Vec::new());
        let within = |at: f64| at.clamp(seconds.min(0.0), seconds.max(0.0));
        let legs = times.windows(2).map(|pair| [within(pair[0].0), within(pair[1].0)]);
        for [from, to] in legs.chain((times.len() == 1).then_some([0.0, *seconds])) {
            let least = if times.len() == 1 { 8.0 * LEAST_STRETCHES } else { LEAST_STRETCHES };
            let count = ((to - from).abs() / LONGEST_STRETCH_S).ceil().max(least);
            instants.extend((1..=count as u32).map(|n| from + (to - from) * f64::from(n) / count));
            ends.push(instants.len());
        }
        if instants.len().saturating_mul(seeds.len()) > room {
            return absent(format!(
                "paths of {} points are too long for so many parcels; take fewer, or fewer hours",
                instants.len()
            ));
        }
        let airs = Vec::from_iter(times.iter().map(|(at, fields)| (*at, Air::new(fields.clone(), tier))));
        let (grid, fields) = (&airs[0].1.grid, &times[0].1);
        let cell = grid.y.mean_step();
        let cell =
            if grid.projection.is_in_degrees() { cell.to_radians() } else { cell / grid.earth.radius_m };
        let rise = if airs[0].1.axis == VerticalAxis::Pressure { STEP_PA } else { STEP_M };
        let counts = [THIRD + usize::from(*motion == Motion::Kinematic), fields.len()];
        let is_rigid = !motion.is_isentropic() && airs.iter().all(|(_, air)| air.has_points_of(&airs[0].1));
        let path = |&[lon, lat, level]: &[f64; 3]| Path {
            points: Vec::with_capacity(instants.len()),
            parcel: Parcel::new([lon, lat], level),
            velocity: [0.0; 3],
            mixing_ratio: 0.0,
            has_left: false,
        };
        Ok(Self {
            paths: seeds.iter().map(path).collect(),
            flow: Flow {
                motion: *motion,
                leg: 0,
                is_rigid,
                counts,
                longest: [STEP_CELLS * cell, rise],
                airs,
            },
            behind: (0..seeds.len()).collect(),
            tried: 0,
            instants,
            ends,
        })
    }

    /// Goes on from where the last call had to wait. Only two times are held at once.
    pub fn advance(&mut self, cache: &mut DataCache) -> Result<(), Wait> {
        while let Some(&end) = self.ends.get(self.flow.leg) {
            let airs = self.flow.airs[self.flow.leg..].iter_mut().take(2);
            super::together(airs.map(|(_, air)| air.load(cache)))?;
            while let Some(&n) = self.behind.get(self.tried) {
                if self.tried.is_multiple_of(32) {
                    cache.scheduler.budget.spend()?;
                }
                let (path, mut outcome) = (&mut self.paths[n], Ok(()));
                while !path.has_left && path.points.len() < end && outcome.is_ok() {
                    outcome = self.flow.extend(path, &self.instants);
                    path.has_left = matches!(outcome, Err(Stop::Left));
                }
                self.tried += 1;
            }
            self.behind.retain(|&n| !self.paths[n].has_left && self.paths[n].points.len() < end);
            self.tried = 0;
            if self.behind.is_empty() {
                self.flow.airs[self.flow.leg].1.release();
                self.flow.leg += 1;
                self.behind.extend(0..self.paths.len());
            }
        }
        self.flow.airs.clear();
        Ok(())
    }
}
