//! Selects paths by their ascent, and turns them into coloured lines.

use std::{cell::RefCell, rc::Rc};

use glam::{DVec3, Vec3Swizzles};
use skybrick_field::{VerticalAxis, union, wrap_degrees};

use crate::{
    data::flow::Tracing,
    layers::particles::Currents,
    scene::{Color, Layer, Palette, round::nice_range},
    work::pause,
    world::{
        drawing::{Drawing, Line, StrokeStyle},
        path,
        space::{Height, Space},
    },
};

const COLORS: usize = 24;
/// More tracks on the map would only darken it.
const MOST_TRACKS: usize = 400;
/// Near a pole, a straight piece spans at most this many degrees of longitude.
const PIECE_DEG: f64 = 4.0;
/// Where a projection is cut open, neighbours on the Earth lie further apart than this, in km.
const CUT_KM: f64 = 3000.0;

/// All that decides the lines, besides the paths.
#[derive(Clone, PartialEq)]
pub struct Look {
    height: Height,
    ascent: Option<f64>,
    color: Option<Color>,
    palette: Option<Palette>,
    is_by_altitude: bool,
    range: Option<[f64; 2]>,
}

pub struct Curves {
    pub drawing: Rc<Drawing>,
    pub currents: Rc<Currents>,
    /// The values at the ends of the palette.
    pub range: Option<[f64; 2]>,
    /// How many seeds lay within the data.
    pub started: usize,
}

/// The most hPa or m by which it rises from one point to a later one.
fn ascent_of<'a>(points: impl Iterator<Item = &'a [f32; 4]>, axis: VerticalAxis) -> f64 {
    let sign = if axis == VerticalAxis::Pressure { -1.0 } else { 1.0 };
    let heights = points.map(|point| sign * f64::from(point[2]) / axis.si_per_unit());
    heights.fold((f64::MAX, 0.0), |(lowest, most), here| (here.min(lowest), (here - lowest).max(most))).1
}

impl Look {
    pub fn of(layer: &Layer, height: Height) -> Self {
        Self {
            height,
            ascent: layer.ascent,
            color: layer.color,
            palette: layer.palette.clone().filter(|_| layer.color_by.is_some()),
            is_by_altitude: layer.painter().is_none(),
            range: layer.fixed_range(),
        }
    }

    /// Its points in the world from the earliest on, each with its seconds and the value that colours it.
    fn placed(&self, points: &[[f32; 4]], instants: &[f64], space: &Space) -> Vec<(DVec3, [f64; 2])> {
        let (mut placed, mut near) = (Vec::new(), 0.0);
        for n in 0..points.len() {
            let [before, here] = [n.saturating_sub(1), n].map(|n| points[n].map(f64::from));
            let ends @ [from, to] = [before, here].map(|[lon, lat, ..]| [lon, lat]);
            let pieces = (wrap_degrees(to[0] - from[0]).abs() / PIECE_DEG).ceil().max(1.0);
            for share in (1..=pieces as u32).map(|piece| f64::from(piece) / pieces) {
                let between = |a: f64, b: f64| a + (b - a) * share;
                let lon_lat =
                    if share < 1.0 { path::towards(from, to, share * path::length_km(&ends)) } else { to };
                let level = between(before[2], here[2]) / self.height.axis.si_per_unit();
                let point = space.wrapped(space.plane(lon_lat), near).extend(self.height.z(level).max(0.0));
                let value = if self.is_by_altitude { level } else { between(before[3], here[3]) };
                placed.push((point, [between(instants[n.saturating_sub(1)], instants[n]), value]));
                near = point.x;
            }
        }
        placed.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        placed
    }

    pub async fn curves(&self, tracing: &RefCell<Tracing>, space: &Space) -> Curves {
        let (count, mut shown, mut started) = (tracing.borrow().paths.len(), Vec::new(), 0);
        for n in 0..count {
            if n % 32 == 0 {
                pause().await;
            }
            let Tracing { paths, instants, .. } = &*tracing.borrow();
            let (points, axis) = (&paths[n].points, self.height.axis);
            let ascent = if instants[1] < 0.0 {
                ascent_of(points.iter().rev(), axis)
            } else {
                ascent_of(points.iter(), axis)
            };
            started += usize::from(!points.is_empty());
            if points.len() > 1 && self.ascent.is_none_or(|least| ascent >= least) {
                shown.push(self.placed(points, instants, space));
            }
        }
        let range = self.palette.as_ref().and_then(|_| {
            let values = shown.iter().flatten().map(|point| point.1[1]).filter(|value| !value.is_nan());
            let own = || Some(nice_range(values.map(|value| [value; 2]).reduce(union)?));
            let [a, b] = self.height.range;
            self.range.or(self.is_by_altitude.then_some([a.min(b), a.max(b)])).or_else(own)
        });
        let width = if shown.len() > MOST_TRACKS { 1.4 } else { 2.2 };
        let line = |n: usize| {
            let color =
                self.palette.as_ref().and_then(|palette| palette.at((n as f64 + 0.5) / COLORS as f64));
            Line::new(StrokeStyle { color: color.or(self.color), ..StrokeStyle::ink(1.0, width) })
        };
        let (mut lines, mut tracks) =
            (Vec::from_iter((0..COLORS).map(line)), Line::new(StrokeStyle::ink(0.12, 1.0)));
        let ([low, high], top) = (range.unwrap_or([0.0, 1.0]), self.height.top_z() + 1e-3);
        for points in &shown {
            for [(a, own), (b, next)] in points.windows(2).map(|pair| [pair[0], pair[1]]) {
                if a.z.max(b.z) <= top && a.xy().distance(b.xy()) < CUT_KM {
                    let share = (own[1].midpoint(next[1]) - low) / (high - low);
                    lines[((share * COLORS as f64) as usize).min(COLORS - 1)].add(&[a, b]);
                    if shown.len() <= MOST_TRACKS {
                        tracks.add(&[a, b].map(|point| point.with_z(0.0)));
                    }
                }
            }
            pause().await;
        }
        lines.insert(0, tracks);
        let timed = |points: Vec<(DVec3, [f64; 2])>| {
            points
                .into_iter()
                .filter(|it| it.0.z <= top)
                .map(|(point, [seconds, _])| (point, seconds))
                .collect()
        };
        let currents =
            Currents { lines: shown.into_iter().map(timed).collect(), color: None, over_fills: false };
        Curves {
            drawing: Rc::new(Drawing { lines, notes: Vec::new() }),
            currents: Rc::new(currents),
            range,
            started,
        }
    }
}

impl Curves {
    /// A short, thick piece of each path, where its parcel is so many seconds after the start.
    pub fn heads(&self, seconds: Option<f64>) -> Drawing {
        let mut heads =
            Line::new(StrokeStyle::ink(1.0, if self.currents.lines.len() > MOST_TRACKS { 2.5 } else { 4.0 }));
        for (points, now) in self.currents.lines.iter().zip(seconds.into_iter().cycle()) {
            let around = points.windows(2).find(|pair| pair[0].1 <= now && now <= pair[1].1);
            if let Some(&[(a, before), (b, after)]) = around.filter(|it| it[0].0.distance(it[1].0) < CUT_KM) {
                let here = a.lerp(b, (now - before) / (after - before));
                heads.add(&[-0.2, 0.2].map(|side| here + (b - a) * side));
            }
        }
        Drawing { lines: vec![heads], notes: Vec::new() }
    }
}
