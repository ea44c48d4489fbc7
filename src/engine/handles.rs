//! Where marks can be taken hold of, and where a pointer takes them. Positions are in CSS pixels.

use glam::{DVec2, Vec3Swizzles};
use serde::Serialize;

use super::Viewer;
use crate::{
    layers::{
        flat::Section,
        guides::{place_name, waypoint_name, waypoint_text},
        kind_of,
        marks::Marks,
        radar::arrow::Arrow,
        readings::Reading,
    },
    scene::{
        Cut, Scene, SliceAxis,
        round::{nice_step, round_to_step},
    },
    world::{
        camera::Camera,
        map::{axis_foot, coordinate_name},
        path,
    },
};

/// From a place to the handle that gives it a direction.
const ARM_PIXELS: f64 = 56.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Handle {
    /// `level`, `lon`, `lat`, `waypoint`, `between` (two waypoints), `path` (all of it), `pole`, `storm`, `motion`, or
    /// one of [`cut_handles`].
    pub kind: &'static str,
    /// Of the first layer on that surface or with that cut, of the waypoint, or of the waypoint before.
    pub index: usize,
    pub at: [f64; 2],
    /// Its longitude and latitude.
    pub place: [f64; 2],
    /// Its level or its place, for people.
    pub text: String,
}

/// The foot of the vertical axis, which levels slide along.
fn rail(marks: &Marks, camera: &Camera) -> Option<DVec2> {
    axis_foot(camera, marks.space.shown_around(camera.target.xy()), marks.section.height.top_z())
}

/// Where the map is seen at a point: on a slice, on the terrain, or at the bottom.
fn floor_z(marks: &Marks, point: DVec2) -> f64 {
    marks.floor_z().max(marks.relief.as_ref().map_or(0.0, |relief| relief.z(point)))
}

/// Two corners of each box, and of each plane and quadrant its place and the way that it faces. Layers
/// that are cut alike share theirs.
fn cut_handles(scene: &Scene, arm_km: f64) -> Vec<(&'static str, usize, [f64; 2])> {
    let mut handles: Vec<(_, _, _)> = Vec::new();
    for (index, layer) in scene.layers().iter().enumerate() {
        let Some(clip) = layer.clip.filter(|_| kind_of(layer).options().cuts && !layer.hidden) else {
            continue;
        };
        let corners = clip
            .lon
            .zip(clip.lat)
            .map(|(lon, lat)| [("box_low", [lon[0], lat[0]]), ("box_high", [lon[1], lat[1]])]);
        let of_cut = |cut: Option<Cut>, [own, facing]: [&'static str; 2]| {
            let (place, way) =
                cut.map(|cut| ([cut.lon, cut.lat], DVec2::from(cut.facing.to_radians().sin_cos())))?;
            Some([(own, place), (facing, path::offset(place, way * arm_km))])
        };
        let cuts = [
            corners,
            of_cut(clip.plane, ["plane", "plane_facing"]),
            of_cut(clip.quadrant, ["quadrant", "quadrant_facing"]),
        ];
        for (kind, place) in cuts.into_iter().flatten().flatten() {
            if !handles.iter().any(|known| (known.0, known.2) == (kind, place)) {
                handles.push((kind, index, place));
            }
        }
    }
    handles
}

impl Viewer {
    /// Also while new data are being uploaded, so that no tap or drag is lost.
    pub(super) fn stage(&self) -> Option<(&Marks, Camera)> {
        let (shown, scene) = self.shown.as_ref()?;
        let camera = Camera::new(&scene.camera, &shown.marks.space, shown.picture.height, self.panels().size);
        Some((&shown.marks, camera))
    }

    /// The layers on the path, as the last frame has them.
    pub fn section(&self) -> Option<&Section> {
        self.section.0.as_ref()
    }

    pub(super) fn handles(&self) -> Vec<Handle> {
        let Some((marks, camera)) = self.stage() else { return Vec::new() };
        let (scene, space, height) = (&self.resolved, &marks.space, marks.section.height);
        let mut handles: Vec<Handle> = Vec::new();
        let mut add = |kind, index, place, text| {
            let plane = space.plane(place);
            let at = camera.project(space.nearest(plane, camera.target.x).extend(floor_z(marks, plane)));
            handles.extend(at.map(|at| Handle { kind, index, at: at.into(), place, text }));
        };

        for (n, &place) in scene.path.iter().enumerate() {
            add("waypoint", n, place, waypoint_text(n, space.km_per_degree(), place, 0.01));
            if let Some(&next) = scene.path.get(n + 1) {
                let middle = path::towards(place, next, path::distance_km(place, next) / 2.0);
                add("between", n, middle, format!("{}–{}", waypoint_name(n), waypoint_name(n + 1)));
            }
        }
        if let [first, second, ..] = scene.path[..] {
            add(
                "path",
                0,
                path::towards(first, second, path::distance_km(first, second) / 4.0),
                String::new(),
            );
        }
        if let Some(storm) = scene.storm {
            // Without a motion, there is still something to pull at.
            let tip = Arrow::of(storm).map_or(DVec2::X * ARM_PIXELS * camera.pixel_km(), |arrow| arrow.tip);
            add("storm", 0, storm.place(), place_name(space.km_per_degree(), storm.place(), 0.01));
            add("motion", 0, path::offset(storm.place(), tip), String::new());
        }
        for (kind, index, place) in cut_handles(scene, ARM_PIXELS * camera.pixel_km()) {
            add(kind, index, place, place_name(space.km_per_degree(), place, 0.01));
        }
        if let Some(place) = scene.sounding.as_ref().map(|at| [at.lon, at.lat]) {
            add("pole", 0, place, place_name(space.km_per_degree(), place, 0.01));
        }

        // Off the middle, where two walls would cross.
        let near = self.place_at((camera.size * DVec2::new(0.35, 0.62)).into()).unwrap_or_default();
        let mut walls = Vec::new();
        for (index, layer) in scene.layers().iter().enumerate() {
            let is_drawn = kind_of(layer).options().surface && !layer.hidden;
            let (kind, place, at) =
                match layer.axis.zip(layer.at).filter(|wall| is_drawn && !walls.contains(wall)) {
                    Some((SliceAxis::Lon, lon)) => ("lon", [lon, near[1]], lon),
                    Some((SliceAxis::Lat, lat)) => ("lat", [near[0], lat], lat),
                    _ => continue,
                };
            walls.extend(layer.axis.zip(layer.at));
            add(kind, index, place, coordinate_name(space.km_per_degree(), at, kind == "lon"));
        }

        let (foot, mut levels) = (rail(marks, &camera), Vec::new());
        for (index, layer) in scene.layers().iter().enumerate() {
            let is_on_level =
                kind_of(layer).options().surface && layer.axis == Some(SliceAxis::Level) && !layer.hidden;
            if let Some((level, foot)) = layer.at.filter(|at| is_on_level && !levels.contains(at)).zip(foot) {
                levels.push(level);
                let at = camera.project(foot.extend(height.z_within(level)));
                let (place, text) = (space.lon_lat(foot), scene.units.altitude(height.axis).label(level));
                handles.extend(at.map(|at| Handle { kind: "level", index, at: at.into(), place, text }));
            }
        }
        handles
    }

    /// The longitude and latitude on the map under a pixel, or the nearest that has data.
    pub fn place_at(&self, pixel: [f64; 2]) -> Option<[f64; 2]> {
        let (marks, camera) = self.stage()?;
        let pixel = self.panels().local(pixel);
        let (space, at) = (&marks.space, |z: f64| camera.at_height(pixel, z, 8.0 * camera.distance).xy());
        let mut z = [marks.section.height.top_z(), marks.floor_z()];
        for _ in 0..24 {
            let middle = (z[0] + z[1]) / 2.0;
            z[usize::from(middle < floor_z(marks, at(middle)))] = middle;
        }
        let point = at(z[1]);
        // A tenth of a pixel, at 111 km a degree.
        let step = nice_step(camera.pixel_km() / 500.0);
        let rect = space.extent.shifted(DVec2::X * space.period.map_or(0.0, |_| camera.target.x));
        // Rounding must not take it over the edge.
        let inside = rect.grown(-DVec2::splat(120.0 * step).min(rect.size() / 2.0));
        let [lon, lat] = space.lon_lat(point.max(inside.low).min(inside.high));
        Some([skybrick_field::wrap_degrees(lon), lat].map(|degrees| round_to_step(degrees, step)))
    }

    /// Of the contours and barbs that lie on levels.
    pub fn readings(&self, pixel: [f64; 2]) -> Vec<Reading> {
        self.stage()
            .map(|(marks, camera)| marks.readings(&camera, self.panels().local(pixel)))
            .unwrap_or_default()
    }

    /// The pixel of a longitude and latitude on the map.
    pub fn foot_of(&self, lon_lat: [f64; 2]) -> Option<[f64; 2]> {
        let (marks, camera) = self.stage()?;
        let plane = marks.space.nearest(marks.space.plane(lon_lat), camera.target.x);
        camera.project(plane.extend(floor_z(marks, plane))).map(Into::into)
    }

    /// The west and east, then the south and north limit of the map in view, and the km of one of its pixels.
    pub fn ground_in_view(&self) -> Option<([[f64; 2]; 2], f64)> {
        let (marks, camera) = self.stage().filter(|(marks, _)| marks.space.km_per_degree().is_none())?;
        let seen = camera.footprint_between([0.0; 2], 2.5 * camera.distance);
        let seen = seen.intersect(&marks.space.shown_around(camera.target.xy()));
        seen.has_area().then(|| (marks.space.limits_of(seen), camera.pixel_km()))
    }

    /// The hPa or m of the point of the vertical axis that is nearest to a pixel.
    pub fn level_at(&self, pixel: [f64; 2]) -> Option<f64> {
        let (marks, camera) = self.stage()?;
        let (foot, height, pixel) = (rail(marks, &camera)?, marks.section.height, self.panels().local(pixel));
        let at = |z: f64| camera.project(foot.extend(z));
        let mut ends = [0.0, height.top_z()];
        // Near the camera the axis's top may be behind it.
        let upward = at(ends[1] / 100.0)? - at(0.0)?;
        for _ in 0..24 {
            let middle = (ends[0] + ends[1]) / 2.0;
            ends[usize::from(at(middle).is_none_or(|at| (at - DVec2::from(pixel)).dot(upward) > 0.0))] =
                middle;
        }
        Some(height.level(ends[0]))
    }
}
