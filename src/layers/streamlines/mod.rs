//! Streamlines of the wind on a level, or of its part within a wall.

mod spacing;

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use skybrick_field::beam::EARTH_RADIUS_M;

use self::spacing::Surface;
use super::{
    Kind, Options,
    barbs::{wind_components, winds::Winds, winds_of},
    description::Description,
    draw::Draw,
    legend::Legend,
    marks::Marks,
    particles::Currents,
    resolve::Resolver,
    status::LayerStatus,
    text::phrase,
};
use crate::{
    data::section_samples::SectionSamples,
    error::{Wait, absent},
    scene::{Layer, Scene, Units},
    world::{
        drawing::{Drawing, Line, StrokeStyle},
        path,
        sheet::Sheet,
        space::{Height, Rect, Space},
    },
};

/// In CSS pixels, between two lines.
const DISTANCE: f64 = 22.0;
/// In shares of that distance.
const ARROW: f64 = 0.26;
/// From one arrow to the next.
const ARROW_POINTS: usize = 24;

pub struct Streamlines;

/// All that decides the lines.
#[derive(Clone, PartialEq)]
struct Stream {
    winds: Winds,
    /// On a wall, in Pa or m a second.
    rise: Option<Rc<SectionSamples>>,
    height: Height,
    /// In positions on the sheet.
    rect: Rect,
    distance_km: f64,
}

/// Lines of positions on a sheet, arrows included.
pub type Strokes = Vec<Vec<DVec2>>;

impl Stream {
    /// In positions on the sheet a second.
    fn velocity(&self, space: &Space, at: DVec2) -> Option<DVec2> {
        let sheet = self.winds.sheet();
        match (sheet, &self.rise) {
            (Sheet::Wall { posts, .. }, Some(rise)) => {
                let [a, b] = [0, 1].map(|n| posts[(at.x as usize).min(posts.len() - 2) + n].point);
                let heading = path::nearest(&[a.lon_lat, b.lon_lat], a.lon_lat).1;
                let (along, level) = (self.winds.wind(&|_| at)?.dot(heading), sheet.level(at.y)?);
                let rate = rise.shown_at(rise.key.sheet.position(sheet.unrolled(at)), None)
                    / self.height.axis.si_per_unit();
                let posts_a_metre = 1e-3 / (b.distance_km - a.distance_km);
                Some(DVec2::new(along * posts_a_metre, sheet.row(level + rate) - at.y))
                    .filter(|it| it.is_finite())
            }
            (Sheet::Level { lattice, .. }, _) => {
                let point = lattice.at(at);
                let (wind, [lon, lat]) =
                    (self.winds.wind(&|sheet| sheet.position_at(space, point))?, space.lon_lat(point));
                let [east, north] = (wind / EARTH_RADIUS_M).to_array().map(f64::to_degrees);
                let later = space.plane([lon + east / lat.to_radians().cos().max(1e-3), lat + north]);
                Some((space.nearest(later, point.x) - point) / lattice.spacing)
            }
            _ => None,
        }
    }

    async fn lines(self, space: Rc<Space>) -> (Rc<Strokes>, Rc<Drawing>, Rc<Currents>) {
        let (sheet, globe, stroke) = (self.winds.sheet(), space.globe(DVec2::ZERO), self.winds.stroke);
        let world = |at: DVec2| sheet.world(at, self.height);
        let surface = Surface {
            rect: self.rect,
            place: &|at| globe.map_or(world(at), |globe| globe.bent(world(at))),
            velocity: &|at| self.velocity(&space, at),
            distance: self.distance_km,
        };
        let (lines, mut strokes) = (surface.streamlines().await, Strokes::new());
        for points in &lines {
            strokes.push(points.iter().map(|point| point.0).collect());
            for pair in points.windows(2).skip(points.len().min(ARROW_POINTS) / 2).step_by(ARROW_POINTS) {
                let (tip, lengths) = (pair[1].0, surface.lengths(pair[1].0));
                let back = ((pair[0].0 - tip) * lengths).normalize() * ARROW * self.distance_km;
                let wing = |angle: f64| tip + DVec2::from_angle(angle).rotate(back) / lengths;
                strokes.push(vec![wing(-0.45), tip, wing(0.45)]);
            }
        }
        let mut line = Line::new(stroke);
        strokes.iter().for_each(|points| line.add(&Vec::from_iter(points.iter().map(|&at| world(at)))));
        let timed = |points: &Vec<(DVec2, f64)>| -> Vec<(DVec3, f64)> {
            points.iter().map(|it| (world(it.0), it.1)).collect()
        };
        let currents = Currents {
            lines: lines.iter().map(timed).collect(),
            color: stroke.color,
            over_fills: stroke.over_fills,
        };
        (Rc::new(strokes), Rc::new(Drawing { lines: vec![line], notes: Vec::new() }), Rc::new(currents))
    }
}

impl Kind for Streamlines {
    fn options(&self) -> Options {
        Options { surface: true, cuts: false, filter: false }
    }

    fn components(
        &self,
        resolver: &mut Resolver,
        scene: &Scene,
        layer: &Layer,
    ) -> Result<(Vec<Layer>, f64), Wait> {
        wind_components(resolver, scene, layer)
    }

    fn mark(&self, draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
        let (scene, camera, height) = (draw.setting.scene, draw.setting.lod.camera, draw.setting.lod.height);
        let mut winds = winds_of(draw, marks)?;
        let Some(whole) = winds.sample_sets[0].first().cloned() else { return Ok(()) };
        winds.stroke = StrokeStyle { alpha: 0.6, width: 1.0, halo: false, ..winds.stroke };
        // Both change in steps, so that most moves of the camera keep the lines.
        let pixel_km = camera.pixel_km() * (camera.size.y / 800.0).max(1.0);
        let mut distance_km = ((2.0 * (DISTANCE * pixel_km).log2()).round() / 2.0).exp2();
        let (mut rect, mut rise) = (Rect { low: DVec2::ZERO, high: whole.raster.last() }, None);
        if let Sheet::Level { lattice, .. } = &whole.key.sheet {
            let z = whole.key.sheet.world(DVec2::ZERO, height).z;
            let seen = camera
                .footprint_between([z; 2], 2.0 * camera.distance)
                .intersect(&marks.space.shown_around(camera.target.xy()));
            let seen = seen.snapped(8.0 * distance_km);
            let seen =
                Rect::around([seen.low, seen.high].map(|corner| (corner - lattice.origin) / lattice.spacing));
            rect = if lattice.wraps {
                seen.intersect(&rect.grown(rect.size().with_y(0.0)))
            } else {
                seen.intersect(&rect)
            };
        } else {
            let Some(layer) = draw.resolver.vertical_motion(scene, draw.layer, height.axis)? else {
                return absent("streamlines on a wall need the vertical motion, which the dataset lacks");
            };
            let field = draw.field(&Layer { axis: draw.layer.axis, ..layer })?;
            rise = draw.resolver.sample_sets(draw.setting, draw.layer, &field)?.first().cloned();
            distance_km = (distance_km / 1.5).min(height.top_z() / 12.0);
        }
        let stream = Stream { winds: winds.clone(), rise, height, rect, distance_km };
        let work = stream.clone().lines(marks.space.clone());
        let (strokes, drawing, currents) =
            Rc::unwrap_or_clone(draw.resolver.mark_cache.make(stream, &mut draw.resolver.cache, work)?);
        if draw.is_on_path(&winds.sample_sets[0]) {
            marks.section.streamlines.push((whole.clone(), strokes, winds.stroke));
            marks.section.sample_sets.push(whole);
        }
        marks.gauges.push(winds.gauge(draw.index));
        marks.drawings.push(drawing);
        marks.currents.push(currents);
        Ok(())
    }

    fn describe(&self, _: &Layer, about: &mut Description) {
        about.name = phrase("types.streamlines", "Streamlines", []);
        (about.units, about.shown) = ("m/s".into(), Units::KNOTS.shown("m/s"));
    }

    fn legend(&self, _: &LayerStatus, _: &Scene, _: &mut Legend) {}
}
