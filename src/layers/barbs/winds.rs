//! Places barbs anew for each frame, so that their size and density follow the zoom.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::glyph;
use crate::{
    data::section_samples::SectionSamples,
    layers::readings::Gauge,
    world::{
        camera::Camera,
        drawing::{Line, StrokeStyle},
        sheet::Sheet,
        space::{Height, Space},
    },
};

/// In CSS pixels.
pub const STAFF: f64 = 23.0;
const LEAST_SPACING: f64 = 34.0;

#[derive(Clone, PartialEq)]
pub struct Winds {
    /// The eastward and the northward wind, each on the whole sheet and perhaps on a finer part.
    pub sample_sets: [Vec<Rc<SectionSamples>>; 2],
    /// Their unit in m/s.
    pub scale: f64,
    /// Feathers change sides at the equator, which an idealised run does not have.
    pub has_south: bool,
    pub clip: Option<[f64; 2]>,
    pub stroke: StrokeStyle,
}

/// The least power of √2 that is not below `least`. Barbs then keep still while the zoom changes little.
fn rung(least: f64) -> f64 {
    ((2.0 * least.log2()).ceil() / 2.0).exp2()
}

/// The middles of steps of `step` from 0, as far as they lie between two numbers.
fn stations([low, high]: [f64; 2], step: f64) -> impl Iterator<Item = f64> {
    ((low / step - 0.5).ceil() as i64..=(high / step - 0.5).floor() as i64)
        .map(move |n| (n as f64 + 0.5) * step)
}

impl Winds {
    pub fn sheet(&self) -> &Sheet {
        &self.sample_sets[0][0].key.sheet
    }

    fn side(&self, lat: f64) -> f64 {
        if self.has_south { lat } else { 0.0 }
    }

    pub fn gauge(&self, layer: usize) -> Gauge {
        Gauge { layer, components: self.sample_sets.to_vec(), scale: self.scale }
    }

    /// In m/s, from the finest surveys that have it. `locate` gives the position on a sheet.
    pub fn wind(&self, locate: &dyn Fn(&Sheet) -> DVec2) -> Option<DVec2> {
        let part = |sample_sets: &Vec<Rc<SectionSamples>>| {
            let finest_first = sample_sets.iter().rev();
            finest_first.map(|it| it.shown_at(locate(&it.key.sheet), self.clip)).find(|it| !it.is_nan())
        };
        Some(DVec2::new(part(&self.sample_sets[0])?, part(&self.sample_sets[1])?) * self.scale)
    }

    /// Calls `add` with each barb's position and its glyph, north up, for a wall that is `pixels` large.
    pub fn on_wall(&self, pixels: DVec2, add: &mut dyn FnMut(DVec2, Vec<[DVec2; 2]>)) {
        let sheet = self.sheet();
        let counts = (pixels / LEAST_SPACING).map(|count| 1.0 / rung(1.0 / count)).round();
        let steps = 1.0 / counts.clamp(DVec2::ONE, DVec2::new(128.0, 48.0));
        for x in stations([0.0, 1.0], steps.x) {
            for shares in stations([0.0, 1.0], steps.y).map(|y| DVec2::new(x, y)) {
                let position = sheet.position(shares);
                if let Some(wind) = self.wind(&|sheet| sheet.position(shares)) {
                    let [_, lat] = sheet.posts()[position.x as usize].point.lon_lat;
                    add(position, glyph::glyph(wind.into(), self.side(lat)));
                }
            }
        }
    }

    /// `camera` is sized in CSS pixels.
    pub fn line(&self, space: &Space, height: Height, camera: &Camera) -> Line {
        let mut line = Line::new(self.stroke);
        let (pixel_km, shown) = (camera.pixel_km(), space.shown_around(camera.target.xy()));
        if let Sheet::Wall { .. } = self.sheet() {
            self.stand_on_wall(space, height, camera, &mut line);
            return line;
        }
        let z = self.sheet().world(DVec2::ZERO, height).z;
        let rect = camera.footprint_between([z; 2], 2.0 * camera.distance).intersect(&shown);
        let (step, project) = (rung(LEAST_SPACING * pixel_km).max(rect.size().y / 200.0), camera.projector());
        for y in stations([rect.low.y, rect.high.y], step) {
            // On the globe a km of the plane is shorter toward the poles, where a staff would also curl.
            let stretch = camera.stretch(DVec3::new(0.0, y, z));
            let lengths = DVec2::new(stretch.x_axis.length(), stretch.y_axis.length());
            let to_axis = camera.globe.map_or(f64::MAX, |globe| lengths.x / globe.radians_per_km.x);
            let along = stations(
                [rect.low.x, rect.high.x],
                (step * lengths.y / lengths.x).max(rect.size().x / 200.0),
            );
            for point in along.take_while(|_| to_axis > 2.0 * STAFF * pixel_km).map(|x| DVec2::new(x, y)) {
                if project(point.extend(z)).is_none() {
                    continue;
                }
                let Some(wind) = self.wind(&|sheet| sheet.position_at(space, point)) else { continue };
                // Where the air is a moment later tells its heading on any projection.
                let [lon, lat] = space.lon_lat(point);
                let drift = wind.normalize_or_zero() * 1e-4;
                let later = space.plane([lon + drift.x / lat.to_radians().cos().max(1e-3), lat + drift.y]);
                let heading = (space.nearest(later, point.x) - point) * lengths;
                for ends in glyph::turned(wind, heading, self.side(lat)) {
                    line.add(&ends.map(|end| (point + end * STAFF * pixel_km / lengths).extend(z)));
                }
            }
        }
        line
    }

    /// They face the camera, as on a skew-T, and stand a little before the wall so as not to cut into it.
    fn stand_on_wall(&self, space: &Space, height: Height, camera: &Camera, line: &mut Line) {
        let (sheet, [right, up, _], project) = (self.sheet(), camera.axes(), camera.projector());
        let on_screen = |ends: [DVec3; 2]| {
            let step = camera.bent(ends[1]) - camera.bent(ends[0]);
            DVec2::new(step.dot(right), step.dot(up)).length()
        };
        let (posts, margin) = (sheet.posts(), camera.size / 20.0);
        let steps = posts.windows(2).map(|pair| [0, 1].map(|end| pair[end].plane.extend(0.0)));
        let upright = [0.0, height.top_z()].map(|z| posts[posts.len() / 2].plane.extend(z));
        let km = DVec2::new(steps.map(on_screen).sum(), on_screen(upright));
        self.on_wall(km / camera.pixel_km(), &mut |position, glyph| {
            let mut point = sheet.world(position, height);
            point.x = space.wrapped(point.xy(), camera.target.x).x;
            if project(point).is_some_and(|at| camera.screen().grown(margin).contains(at)) {
                let bent = camera.bent(point);
                let station = bent + camera.way_to_eye(bent) * 2.0 * STAFF * camera.pixel_angle();
                let staff = STAFF * camera.pixel_km_at(station).min(camera.pixel_km());
                let place = |end: DVec2| {
                    let end = camera.unbent(station + (right * end.x + up * end.y) * staff);
                    space.wrapped(end.xy(), point.x).extend(end.z)
                };
                glyph.iter().for_each(|ends| line.add(&ends.map(place)));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use skybrick_bricks::ObjectId;
    use skybrick_field::{Axis, Earth, Grid, Projection, VerticalAxis, wrap_degrees};

    use super::*;
    use crate::{
        data::{raster::Raster, section_samples::SectionKey},
        scene,
        work::at_once,
        world::lattice::Lattice,
    };

    /// Around a pole, east has every direction on the plane.
    #[test]
    fn a_westerly_follows_the_parallels_of_a_polar_map_at_any_zoom() {
        let height = Height { axis: VerticalAxis::Pressure, range: [1000.0, 100.0], exaggeration: 10.0 };
        for (true_lat, distance_km) in [(60.0, 9000.0), (-60.0, 9000.0), (60.0, 900.0)] {
            let side = Axis::Regular { start: -4e6, step: 2e5, count: 41 };
            let projection = Projection::PolarStereographic { central_lon: -105.0, true_lat };
            let grid = Grid::new(projection, Earth::sphere(6_371_229.0), side.clone(), side);
            let space = Space::new(&grid, &grid);
            let samples = |value: f64| {
                let sheet = Sheet::Level { lattice: Lattice::over(&space, &grid), level: Some(500.0) };
                let raster = at_once(Raster::new(sheet.size(), f64::MAX, &mut |_| value));
                let key = SectionKey { field: ObjectId::of(&[]), tier: 0, sheet };
                vec![Rc::new(SectionSamples {
                    key,
                    raster,
                    gaps: vec![],
                    ground: vec![],
                    is_echo: false,
                    members: None,
                })]
            };
            // 10 kt is a staff and one feather.
            let winds = Winds {
                sample_sets: [samples(5.14), samples(0.0)],
                scale: 1.0,
                has_south: true,
                clip: None,
                stroke: StrokeStyle::ink(1.0, 1.0),
            };
            let (lat, distance_km) = (Some(true_lat * 1.2), Some(distance_km));
            let wanted = scene::Camera { lat, distance_km, pitch: Some(90.0), ..Default::default() };
            let camera = Camera::new(&wanted, &space, height, DVec2::splat(400.0));

            let line = winds.line(&space, height, &camera);
            assert!((60..=150).contains(&(line.segments.len() / 2)), "{}", line.segments.len());
            for barb in line.segments.chunks(2) {
                let [station, end, tip] =
                    [barb[0][0], barb[0][1], barb[1][1]].map(|at| glam::Vec3::from(at).as_dvec3());
                let pixels = camera.project(station).unwrap().distance(camera.project(end).unwrap());
                assert!((pixels - STAFF).abs() < 1.0);
                // The pole is the plane's origin.
                let (poleward, staff) = (-station.xy().normalize(), (end - station).xy().normalize());
                assert!(staff.dot(poleward).abs() < 0.01 && (tip - end).xy().dot(poleward) > 0.0);
                assert!(wrap_degrees(space.lon_lat(end.xy())[0] - space.lon_lat(station.xy())[0]) < 0.0);
            }
        }
    }
}
