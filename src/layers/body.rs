//! The layers that the GPU draws, as far as marks must know them: their values, and what they hide.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{
    data::{
        Field, ResidentRegions,
        section_samples::{number_of, sample_above_ground},
    },
    gpu::picture::{LayerStyle, Mask, ResolvedLayer},
    scene::SliceAxis,
    world::space::{Height, Space},
};

/// Samples along the part of a line of sight that passes through a layer.
const STEPS: u32 = 32;

pub struct Body {
    pub drawn: ResolvedLayer,
    pub field: Field,
    pub space: Rc<Space>,
    pub height: Height,
    /// A slice that stands upright does so on these segments.
    pub footing: Vec<[DVec2; 2]>,
}

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        self.drawn == other.drawn
    }
}

impl Body {
    /// The box in which it shows, for a camera that looks at `target`.
    pub fn bounds(&self, target: DVec2) -> [DVec3; 2] {
        self.drawn.bounds(&self.space, self.space.shown_around(target), self.height)
    }

    fn sample(&self, regions: &ResidentRegions, point: DVec3) -> f64 {
        let lon_lat = self.space.lon_lat(point.xy());
        let position = self.field.own_position(self.height.level(point.z) * self.height.axis.si_per_unit());
        let mut finest_first = regions.detail.iter().chain([&regions.whole]).map(|region| &region.field);
        let value = |field| Some(number_of(field, sample_above_ground(field, lon_lat, position)));
        let found = finest_first.find_map(|field| value(field).filter(|value| !value.is_nan()));
        found.or_else(|| regions.whole.stand_in(lon_lat, position)).unwrap_or(f64::NAN)
    }

    /// Whether its `where` and its `clip` leave it at a point.
    pub fn shows_at(&self, point: DVec3) -> bool {
        let cuts = self.drawn.cuts(&self.space, self.space.shown_around(point.xy()), self.height);
        let is_cut =
            cuts.removes(point) || point.cmplt(cuts.corners[0]).any() || point.cmpgt(cuts.corners[1]).any();
        let passes =
            |mask: &Mask| (mask.range[0]..=mask.range[1]).contains(&self.sample(&mask.regions, point));
        !is_cut && self.drawn.mask.as_ref().is_none_or(passes)
    }

    /// From the data that are drawn; NaN where it does not show.
    pub fn value(&self, point: DVec3) -> f64 {
        if self.shows_at(point) { self.sample(&self.drawn.regions, point) } else { f64::NAN }
    }

    /// The share of the light from `point` that it keeps from `eye`.
    pub fn opacity(&self, eye: DVec3, point: DVec3, target: DVec2) -> f64 {
        let ([low, high], way) = (self.bounds(target), eye - point);
        let (a, b) = ((low - point) / way, (high - point) / way);
        // What a point lies on does not hide it.
        let (enter, leave) = (a.min(b).max_element().max(0.003), a.max(b).min_element().min(1.0));
        if enter > leave {
            return 0.0;
        }
        let step = (leave - enter) / f64::from(STEPS);
        let values = (0..STEPS).map(|n| self.value(point + way * (enter + step * (f64::from(n) + 0.5))));
        match &self.drawn.style {
            LayerStyle::Isosurface { value, color, .. } => {
                let sides: Vec<f64> = values.map(|own| own - value).collect();
                let crossings = sides.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
                1.0 - (1.0 - f64::from(color[3])).powi(crossings as i32)
            }
            LayerStyle::Volume { transfer, .. } => {
                let km = step * way.with_z(way.z / self.height.exaggeration).length();
                let extinction: f32 = values.filter(|it| !it.is_nan()).map(|it| transfer.medium(it)[3]).sum();
                1.0 - (-km * f64::from(extinction)).exp()
            }
            LayerStyle::Slice { transfer, opacity, .. } => {
                let through_level = self.level_z().map(|z| (z - point.z) / way.z);
                let through_wall = self.footing.iter().filter_map(|&[a, b]| {
                    let (along, mut from) = (b - a, a - point.xy());
                    from.x += self.space.wrapped(a, target.x).x - a.x;
                    let [t, share] = [along, way.xy()].map(|it| from.perp_dot(it) / way.xy().perp_dot(along));
                    (0.0..=1.0).contains(&share).then_some(t)
                });
                let is_within = |t: &f64| (enter - 1e-6..=leave + 1e-6).contains(t);
                let hits = through_level.into_iter().chain(through_wall).filter(is_within);
                let is_painted = |value: f64| !value.is_nan() && transfer.medium(value)[3] > 0.0;
                let is_hit = hits.map(|t| self.value(point + way * t)).any(is_painted);
                if is_hit { (*opacity).into() } else { 0.0 }
            }
        }
    }

    /// Where it lies, if it is a level slice.
    pub fn level_z(&self) -> Option<f64> {
        let LayerStyle::Slice { axis: SliceAxis::Level, at, .. } = self.drawn.style else { return None };
        Some(self.height.z(at))
    }
}
