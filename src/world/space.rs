//! World space: the scene's projection in km, with exaggerated height as z.

use glam::DVec2;
use serde::{Deserialize, Serialize};
use skybrick_field::{Earth, Grid, Projection, VerticalAxis};

use super::globe::Globe;
use crate::scene::MapProjection;

/// Pressure falls by a factor of e over this height.
const SCALE_HEIGHT_KM: f64 = 7.0;
/// Further from a radar than this, its beams pass over all but the tops of storms.
const RADAR_VIEW_KM: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub low: DVec2,
    pub high: DVec2,
}

impl Rect {
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let empty = Self { low: DVec2::MAX, high: DVec2::MIN };
        let finite = points.into_iter().filter(|point| point.is_finite());
        finite.fold(empty, |rect, point| Self { low: rect.low.min(point), high: rect.high.max(point) })
    }

    pub fn size(&self) -> DVec2 {
        self.high - self.low
    }

    pub fn centre(&self) -> DVec2 {
        (self.low + self.high) / 2.0
    }

    pub fn has_area(&self) -> bool {
        self.size().min_element() > 0.0
    }

    pub fn contains(&self, point: DVec2) -> bool {
        point.cmpge(self.low).all() && point.cmple(self.high).all()
    }

    pub fn shifted(&self, by: DVec2) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn grown(&self, margin: DVec2) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// Grown until its sides lie on multiples of `step`.
    pub fn snapped(&self, step: f64) -> Self {
        Self { low: (self.low / step).floor() * step, high: (self.high / step).ceil() * step }
    }

    /// Without overlap, the result has no area.
    pub fn intersect(&self, other: &Self) -> Self {
        let low = self.low.max(other.low);
        Self { low, high: self.high.min(other.high).max(low) }
    }

    /// Anticlockwise from the low corner.
    pub fn corners(&self) -> [DVec2; 4] {
        [self.low, DVec2::new(self.high.x, self.low.y), self.high, DVec2::new(self.low.x, self.high.y)]
    }

    pub fn edges(&self) -> [[DVec2; 2]; 4] {
        let [a, b, c, d] = self.corners();
        [[a, b], [b, c], [c, d], [d, a]]
    }

    /// `count` × `count` points that span it evenly.
    pub fn mesh(self, count: usize) -> impl Iterator<Item = DVec2> + Clone {
        let share = move |n: usize| DVec2::new((n % count) as f64, (n / count) as f64) / (count - 1) as f64;
        (0..count * count).map(move |n| self.low + self.size() * share(n))
    }

    pub fn to_f32(self) -> [f32; 4] {
        [self.low.x, self.low.y, self.high.x, self.high.y].map(|km| km as f32)
    }
}

/// The scene's plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    projection: Projection,
    earth: Earth,
    /// In the projection's unit.
    origin: DVec2,
    km_per_unit: DVec2,
    /// Where the data are.
    pub extent: Rect,
    /// The width of the extent, if the data circle the globe. The plane then repeats along x.
    pub period: Option<f64>,
    /// The scene's projection and centre that it was made for.
    pub choice: (MapProjection, Option<[f64; 2]>),
    pub reach: Reach,
}

/// How far the data reach on the Earth. A projection may show less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    pub circles_earth: bool,
    pub south: f64,
    pub north: f64,
}

impl Space {
    /// The plane of `first`, with room for `last` too, since nests move.
    pub fn new(first: &Grid, last: &Grid) -> Self {
        let Grid { projection, earth, .. } = *first;
        let low = DVec2::new(first.x.first(), first.y.first());
        let turn = projection.x_period(earth).filter(|_| first.wraps);
        let high = DVec2::new(turn.map_or(first.x.last(), |turn| low.x + turn), first.y.last());
        let mut space = Self::spanning(projection, earth, Rect { low, high }, turn.is_some());
        if space.period.is_none() && space.is_plane_of(last) {
            let corners =
                [[0, 0], last.shape().map(|count| count - 1)].map(|column| space.plane(last.lon_lat(column)));
            space.extent = Rect::around(corners.into_iter().chain([space.extent.low, space.extent.high]));
        }
        space
    }

    /// `rect` is in the projection's unit. If it `wraps`, it is one turn wide.
    pub fn spanning(projection: Projection, earth: Earth, rect: Rect, wraps: bool) -> Self {
        let origin = rect.centre();
        let km_per_unit = if projection.is_in_degrees() {
            // Shapes are true at the middle latitude.
            DVec2::new(origin.y.to_radians().cos().max(0.15), 1.0) * earth.radius_m.to_radians() / 1000.0
        } else {
            DVec2::splat(0.001)
        };
        let half = ((rect.high - origin) * km_per_unit).max(DVec2::splat(0.01));
        let (extent, period) = (Rect { low: -half, high: half }, wraps.then_some(2.0 * half.x));
        Self {
            projection,
            earth,
            origin,
            km_per_unit,
            extent,
            period,
            choice: (MapProjection::Data, None),
            reach: Reach::default(),
        }
    }

    pub fn is_globe(&self) -> bool {
        self.choice.0 == MapProjection::Globe && self.projection.is_in_degrees()
    }

    /// If the plane is bent onto the globe: as a camera sees that which looks at `target`.
    pub fn globe(&self, target: DVec2) -> Option<Globe> {
        self.is_globe().then(|| Globe {
            origin: target,
            latitude: (self.origin.y + target.y / self.km_per_unit.y).to_radians(),
            radians_per_km: 1f64.to_radians() / self.km_per_unit,
            radius: self.earth.radius_m / 1000.0,
            middle: self.shown_around(target).centre().x,
        })
    }

    pub fn is_plane_of(&self, grid: &Grid) -> bool {
        self.projection == grid.projection && (self.projection.is_in_degrees() || self.earth == grid.earth)
    }

    /// From the projection's own coordinates.
    pub fn plane_from_projected(&self, projected: [f64; 2]) -> DVec2 {
        (DVec2::from(projected) - self.origin) * self.km_per_unit
    }

    /// The distance along x after which places recur, whether or not the data reach that far.
    pub fn turn(&self) -> Option<f64> {
        self.projection.x_period(self.earth).map(|turn| turn * self.km_per_unit.x)
    }

    /// `x` moved by whole turns to lie nearest to `near`.
    pub fn nearest_x(&self, x: f64, near: f64) -> f64 {
        self.turn().map_or(x, |turn| x - turn * ((x - near) / turn).round())
    }

    /// The copy of `point` whose x is nearest to `near`.
    pub fn nearest(&self, point: DVec2, near: f64) -> DVec2 {
        point.with_x(self.nearest_x(point.x, near))
    }

    /// The same, only if the plane repeats.
    pub fn wrapped(&self, point: DVec2, near: f64) -> DVec2 {
        if self.period.is_some() { self.nearest(point, near) } else { point }
    }

    pub fn plane(&self, lon_lat: [f64; 2]) -> DVec2 {
        self.nearest(self.plane_from_projected(self.projection.forward(self.earth, lon_lat)), 0.0)
    }

    pub fn lon_lat(&self, point: DVec2) -> [f64; 2] {
        let [lon, lat] = self.projection.inverse(self.earth, (point / self.km_per_unit + self.origin).into());
        [lon, lat.clamp(-90.0, 90.0)]
    }

    /// The direction of north at a place, in degrees clockwise from the plane's y axis.
    pub fn north_at(&self, [lon, lat]: [f64; 2]) -> f64 {
        let [south, north] = [-1e-3, 1e-3].map(|nudge| self.plane([lon, lat.clamp(-89.9, 89.9) + nudge]));
        (self.nearest_x(north.x, south.x) - south.x).atan2(north.y - south.y).to_degrees()
    }

    /// Off the Earth, as in an idealised run: the km along x or y that a longitude or latitude counts.
    pub fn km_per_degree(&self) -> Option<f64> {
        (!self.projection.is_on_earth()).then(|| self.earth.radius_m.to_radians() / 1000.0)
    }

    /// Whether the plane is centred on a radar.
    pub fn is_around_radar(&self) -> bool {
        matches!(self.projection, Projection::AzimuthalEquidistant { .. })
    }

    /// What the map fills: all of the globe, or else [`Self::padded_extent`].
    pub fn map_rect(&self) -> Rect {
        let half = DVec2::new(180.0, 90.0) * self.km_per_unit;
        let earth =
            Rect { low: -half, high: half }.shifted(DVec2::NEG_Y * self.origin.y * self.km_per_unit.y);
        if self.is_globe() { earth } else { self.padded_extent() }
    }

    /// The extent with a margin, which global data have no room for.
    pub fn padded_extent(&self) -> Rect {
        let margin = if self.period.is_some() { 0.0 } else { 0.025 * self.extent.size().max_element() };
        self.extent.grown(DVec2::splat(margin))
    }

    /// What is shown when looking at `target`. A map that circles the Earth is cut open on the far side of it.
    pub fn shown_around(&self, target: DVec2) -> Rect {
        self.map_rect().shifted(DVec2::X * if self.period.is_some() { target.x } else { 0.0 })
    }

    /// What a camera that looks at `target` shows unless it is told otherwise.
    pub fn usual_view(&self, target: DVec2) -> Rect {
        let reach = DVec2::splat(if self.is_around_radar() { RADAR_VIEW_KM } else { 1e9 });
        let data = self.padded_extent().shifted(DVec2::X * self.period.map_or(0.0, |_| target.x));
        data.intersect(&Rect { low: target - reach, high: target + reach })
    }

    /// The west, east, south and north limits of the extent in degrees; east may exceed 180.
    pub fn lon_lat_limits(&self) -> [[f64; 2]; 2] {
        self.limits_of(self.extent)
    }

    /// The same for any part of the plane.
    pub fn limits_of(&self, rect: Rect) -> [[f64; 2]; 2] {
        let middle = self.lon_lat(rect.centre())[0];
        let unwrapped = |point| {
            let [lon, lat] = self.lon_lat(point);
            DVec2::new(middle + skybrick_field::wrap_degrees(lon - middle), lat)
        };
        let Rect { low, high } = Rect::around(rect.mesh(33).map(unwrapped));
        if high.x - low.x <= 330.0 {
            return [[low.x, high.x], [low.y, high.y]];
        }
        let or_pole = |lat: f64, pole: f64| if rect.contains(self.plane([0.0, pole])) { pole } else { lat };
        [[-180.0, 180.0], [or_pole(low.y, -90.0), or_pole(high.y, 90.0)]]
    }

    /// The same for the map, which on the globe goes on beyond the data.
    pub fn map_limits(&self) -> [[f64; 2]; 2] {
        if self.is_globe() { [[-180.0, 180.0], [-90.0, 90.0]] } else { self.lon_lat_limits() }
    }
}

/// The scene's vertical axis. Its bottom is z = 0, where the map lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Height {
    pub axis: VerticalAxis,
    /// Bottom and top, in hPa or m.
    pub range: [f64; 2],
    pub exaggeration: f64,
}

impl Height {
    /// -ln p or height, from hPa or m. A pressure of 0 or less lies above all others.
    pub fn upward(&self, level: f64) -> f64 {
        let level = if self.axis == VerticalAxis::Pressure && level <= 0.0 { 1e-30 } else { level };
        self.axis.upward(level * self.axis.si_per_unit())
    }

    pub fn z_from_upward(&self, upward: f64) -> f64 {
        (upward - self.upward(self.range[0])) * self.z_per_upward()
    }

    pub fn z(&self, level: f64) -> f64 {
        self.z_from_upward(self.upward(level))
    }

    /// As [`Self::z`], but no further than the bottom or the top.
    pub fn z_within(&self, level: f64) -> f64 {
        self.z(level).max(0.0).min(self.top_z())
    }

    pub fn top_z(&self) -> f64 {
        self.z(self.range[1])
    }

    /// The hPa or m at `z`.
    pub fn level(&self, z: f64) -> f64 {
        let rise = z / self.z_per_upward();
        match self.axis {
            VerticalAxis::Pressure => self.range[0] * (-rise).exp(),
            VerticalAxis::Height => self.range[0] + rise,
        }
    }

    pub fn z_per_upward(&self) -> f64 {
        self.exaggeration * if self.axis == VerticalAxis::Pressure { SCALE_HEIGHT_KM } else { 0.001 }
    }
}
