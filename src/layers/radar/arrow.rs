//! A storm's arrow on the map, and the towns that lie ahead of it.

use glam::DVec2;
use serde::Serialize;
use skybrick_field::Time;

use crate::{
    scene::Storm,
    world::{
        drawing::{Drawing, Line, StrokeStyle},
        map::places::Places,
        path,
        space::Space,
    },
};

const SHAFT: StrokeStyle = StrokeStyle { halo: true, over_fills: true, ..StrokeStyle::ink(1.0, 2.2) };
/// Towns are named this many times as far ahead as the arrow reaches.
const OUTLOOK: f64 = 2.0;
/// The corridor is half the storm's radius to each side, and widens by this share of the way.
const WIDENING: f64 = 0.12;
const MOST_TOWNS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Arrival {
    pub name: String,
    /// When the storm's middle is nearest.
    pub time: Time,
    #[serde(skip)]
    pub point: DVec2,
}

/// In km east and north of where a storm is.
pub struct Arrow {
    pub foot: [f64; 2],
    pub tip: DVec2,
    radius_km: f64,
    seconds: f64,
}

impl Arrow {
    /// Of a storm that is complete and has a motion.
    pub fn of(storm: Storm) -> Option<Self> {
        let seconds = 60.0 * storm.minutes?;
        Some(Self {
            foot: storm.place(),
            tip: DVec2::from(storm.motion?) * seconds / 1000.0,
            radius_km: storm.radius_km?,
            seconds,
        })
    }

    /// Half the corridor's width, that far along it.
    fn aside_km(&self, along_km: f64) -> f64 {
        self.radius_km / 2.0 + WIDENING * along_km
    }

    /// With the dashed edges of the corridor in which towns are named.
    pub fn drawing(&self, space: &Space) -> Drawing {
        let (length, foot_x) = (self.tip.length(), space.plane(self.foot).x);
        let Some(ahead) = self.tip.try_normalize() else { return Drawing::default() };
        let point = |along: f64, aside: f64| {
            space
                .nearest(space.plane(path::offset(self.foot, ahead * along + ahead.perp() * aside)), foot_x)
                .extend(0.0)
        };
        let (mut shaft, mut edges) =
            (Line::new(SHAFT), Line::new(StrokeStyle { dashed: true, width: 1.0, ..SHAFT }));
        shaft.add(&[point(0.0, 0.0), point(length, 0.0)]);
        shaft.add(&[
            point(0.88 * length, 0.05 * length),
            point(length, 0.0),
            point(0.88 * length, -0.05 * length),
        ]);
        let ends = [(0.0, 1.0), (OUTLOOK * length, 1.0), (OUTLOOK * length, -1.0), (0.0, -1.0)];
        edges.add(&ends.map(|(along, side)| point(along, side * self.aside_km(along))));
        Drawing { lines: vec![shaft, edges], notes: Vec::new() }
    }

    /// Of the towns in its corridor those that stand out most, in the order in which it reaches them from `time` on.
    pub fn arrivals<'a>(
        &self,
        space: &Space,
        towns: impl Iterator<Item = &'a Places>,
        time: Time,
    ) -> Vec<Arrival> {
        let (length, foot) = (self.tip.length(), space.plane(self.foot));
        // No projection stretches more, and only few places need be taken off the plane.
        let near_km = 4.0 * (OUTLOOK * length + self.radius_km);
        let near = towns
            .flat_map(Places::iter)
            .filter(|town| space.nearest(town.point, foot.x).distance(foot) < near_km);
        let mut found = Vec::from_iter(near.filter_map(|town| {
            let way = path::km_between(self.foot, space.lon_lat(town.point));
            let (along, aside) = (way.dot(self.tip) / length, way.perp_dot(self.tip) / length);
            let is_ahead = (0.0..=OUTLOOK * length).contains(&along) && aside.abs() <= self.aside_km(along);
            is_ahead.then(|| (town, time.after(self.seconds * along / length)))
        }));
        found.sort_by(|a, b| b.0.room_km.total_cmp(&a.0.room_km));
        found.truncate(MOST_TOWNS);
        found.sort_by_key(|(_, time)| *time);
        found
            .into_iter()
            .map(|(town, time)| Arrival { name: town.name.to_string(), time, point: town.point })
            .collect()
    }
}
