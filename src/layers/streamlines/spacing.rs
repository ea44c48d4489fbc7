//! Streamlines that keep their distance, after Jobard and Lefer (1997): each ends where it comes near another.

use std::collections::HashMap;

use glam::{DVec2, DVec3, IVec3};

use crate::{work::pause, world::space::Rect};

/// In shares of the distance between two seeds: a step, and how near two lines may come.
const STEP: f64 = 0.35;
const NEAREST: f64 = 0.5;
/// Each way from its seed.
const MOST_STEPS: usize = 120;
const LEAST_POINTS: usize = 8;
const MOST_SEEDS_A_SIDE: f64 = 200.0;

/// Positions on a surface, each with the seconds at which a parcel passes it.
pub type Streamline = Vec<(DVec2, f64)>;

pub struct Surface<'a> {
    /// The positions that lines stay among.
    pub rect: Rect,
    /// Where a position is as it is seen, in km.
    pub place: &'a dyn Fn(DVec2) -> DVec3,
    /// In positions a second.
    pub velocity: &'a dyn Fn(DVec2) -> Option<DVec2>,
    /// Between two seeds, in km.
    pub distance: f64,
}

/// The places of the lines so far, in cubes that are twice as wide as the distance.
type Taken = HashMap<IVec3, Vec<DVec3>>;

impl Surface<'_> {
    /// The km of one unit of the position along each axis.
    pub fn lengths(&self, at: DVec2) -> DVec2 {
        let here = (self.place)(at);
        DVec2::from([DVec2::X, DVec2::Y].map(|axis| (self.place)(at + axis * 1e-3).distance(here) * 1e3))
    }

    fn cube(&self, place: DVec3) -> IVec3 {
        (place / (2.0 * self.distance)).floor().as_ivec3()
    }

    fn is_free(&self, taken: &Taken, at: DVec2, share: f64) -> bool {
        let (place, reach) = ((self.place)(at), share * self.distance);
        let [low, high] = [place - reach, place + reach].map(|corner| self.cube(corner));
        let rows = (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y)));
        let cubes = rows.flat_map(|(x, y)| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)));
        cubes.filter_map(|cube| taken.get(&cube)).flatten().all(|other| other.distance(place) >= reach)
    }

    /// By the midpoint rule, with the wind for a `sign` of 1 and against it for -1.
    fn follow(&self, taken: &Taken, seed: DVec2, sign: f64) -> Streamline {
        let step = |&(at, seconds): &(DVec2, f64)| {
            let lengths = self.lengths(at);
            let duration = |velocity: DVec2| sign * STEP * self.distance / (velocity * lengths).length();
            let first = (self.velocity)(at)?;
            // Steps shorten in a bend. What turns more sharply still is the eye of a vortex, or a calm.
            let (middle, elapsed) = [1.0, 0.5, 0.25].into_iter().find_map(|share| {
                let middle = (self.velocity)(at + first * share * duration(first) / 2.0)?;
                let is_smooth = (first * lengths).normalize().dot((middle * lengths).normalize()) > 0.975;
                is_smooth.then(|| (middle, share * duration(middle)))
            })?;
            let next = at + middle * elapsed;
            (self.rect.contains(next) && self.is_free(taken, next, NEAREST))
                .then_some((next, seconds + elapsed))
        };
        let mut line = Vec::from_iter(std::iter::successors(Some((seed, 0.0)), step).take(MOST_STEPS));
        let is_round =
            |(at, _): &(DVec2, f64)| (self.place)(*at).distance((self.place)(seed)) < NEAREST * self.distance;
        if let Some(closed) = line.iter().skip(LEAST_POINTS).position(is_round) {
            line.truncate(closed + LEAST_POINTS + 1);
        }
        line
    }

    pub async fn streamlines(&self) -> Vec<Streamline> {
        let counts = (self.rect.size() * self.lengths(self.rect.centre()) / self.distance * 2.0).ceil();
        let seeds = counts.min(DVec2::splat(MOST_SEEDS_A_SIDE)).element_product() as usize;
        let (mut taken, mut lines) = (Taken::new(), Vec::new());
        for n in 1..=seeds {
            let [x, y, _] = crate::data::evenly(n);
            let seed = self.rect.low + self.rect.size() * DVec2::new(x, y);
            if n % 16 == 0 {
                pause().await;
            }
            if !self.is_free(&taken, seed, 1.0) {
                continue;
            }
            let ahead = self.follow(&taken, seed, 1.0);
            let gap = (self.place)(ahead[ahead.len() - 1].0).distance((self.place)(seed));
            let is_closed = ahead.len() > LEAST_POINTS && gap < NEAREST * self.distance;
            let behind = if is_closed { Vec::new() } else { self.follow(&taken, seed, -1.0) };
            let line = Vec::from_iter(behind.into_iter().skip(1).rev().chain(ahead));
            if line.len() >= LEAST_POINTS {
                for place in line.iter().map(|&(at, _)| (self.place)(at)) {
                    taken.entry(self.cube(place)).or_default().push(place);
                }
                lines.push(line);
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::at_once;

    #[test]
    fn in_a_vortex_they_are_circles_that_keep_their_distance_and_take_its_period() {
        let surface = Surface {
            rect: Rect { low: DVec2::splat(-50.0), high: DVec2::splat(50.0) },
            place: &|at| (at * 2.0).extend(0.0),
            velocity: &|at| Some(at.perp() * 1e-3),
            distance: 10.0,
        };
        let lines = at_once(surface.streamlines());
        assert!(lines.len() >= 10, "{}", lines.len());
        for (n, line) in lines.iter().enumerate() {
            let radius = line[0].0.length();
            assert!(line.iter().all(|(at, _)| (at.length() - radius).abs() < 0.2), "{radius}");
            for pair in line.windows(2) {
                assert!((pair[0].0.angle_to(pair[1].0) / (pair[1].1 - pair[0].1) / 1e-3 - 1.0).abs() < 0.05);
            }
            let others = lines[..n].iter().flatten();
            assert!(others.flat_map(|it| line.iter().map(|own| own.0.distance(it.0))).all(|gap| gap >= 2.5));
        }
    }
}
