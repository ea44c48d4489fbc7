//! Where a layer shows in a view, and which of its values.

use glam::{DVec2, Vec3Swizzles};
use skybrick_field::Levels;

use crate::{
    data::{ALL_VALUES, Cone, Field, section_samples::is_within},
    layers::kind_of,
    scene::{Clip, Layer, SliceAxis, transfer::Transfer},
    world::{
        camera::Camera,
        cuts::Cuts,
        lattice::Lattice,
        map::limits,
        path,
        space::{Height, Rect, Space},
    },
};

const KM_PER_DEGREE: f64 = 111.2;
/// In km: what lies this near to an edge is within it.
const ON_EDGE: f64 = 1e-6;
/// In hPa or m: what lies this near to a sweep is on it.
const ON_CONE: f64 = 0.05;
/// A climb's first steps up and down are this share of the vertical range.
const FIRST_RISE: f64 = 1.0 / 24.0;
const MOST_POSTS: f64 = 20_000.0;
/// A view that is narrower than so many cells gets a mesh of so many places a side.
const FEW_CELLS: f64 = 48.0;
const MESH_SIDE: usize = 25;

#[derive(Clone, Copy)]
pub struct Point {
    /// On the scene's plane; on a wall, its x is the km along that.
    at: DVec2,
    pub lon_lat: [f64; 2],
    /// In hPa or m.
    pub level: f64,
}

/// The line on which an upright section stands.
enum Wall<'a> {
    Meridian(f64),
    Parallel(f64),
    Path(&'a [[f64; 2]]),
}

pub struct Scope<'a> {
    space: &'a Space,
    camera: Camera,
    pub height: Height,
    wall: Option<Wall<'a>>,
    /// Of a slice on a sweep.
    cone: Option<Cone>,
    cuts: Cuts,
    /// Holds all that is in view, has data and is not cut away.
    room: Rect,
    /// The size of the field's cells, in km.
    cell: DVec2,
    /// The bottom and the top, in hPa or m.
    pub levels: [f64; 2],
    filter: [f64; 2],
    /// Of a volume, which does not show the values at which it is clear.
    transfer: Option<Transfer>,
}

impl<'a> Scope<'a> {
    /// `None` if the layer shows nowhere.
    pub fn new(
        space: &'a Space,
        camera: Camera,
        height: Height,
        waypoints: &'a [[f64; 2]],
        layer: &Layer,
        field: &Field,
    ) -> Option<Self> {
        let (is_flat, options) = (field.index.levels == Levels::Surface, kind_of(layer).options());
        let only_levels = Clip { level: layer.clip_levels().filter(|_| !is_flat), ..Clip::default() };
        let clip = layer.clip.filter(|_| options.cuts).unwrap_or(only_levels);
        let (mut levels, mut wall) = (if is_flat { [height.range[0]; 2] } else { height.range }, None);
        match (layer.axis.filter(|_| options.surface && !is_flat), layer.at) {
            (Some(SliceAxis::Level), Some(at)) => levels = [is_within(at, Some(levels)).then_some(at)?; 2],
            (Some(SliceAxis::Lon), Some(lon)) => wall = Some(Wall::Meridian(lon)),
            (Some(SliceAxis::Lat), Some(lat)) => wall = Some(Wall::Parallel(lat)),
            (Some(SliceAxis::Path), _) => {
                wall = Some((waypoints.len() > 1).then_some(Wall::Path(waypoints))?)
            }
            _ => {}
        }
        if let Some([a, b]) = clip.level {
            let kept = levels.map(|level| level.clamp(a.min(b), a.max(b)));
            levels = is_within(kept[0], Some(levels)).then_some(kept)?;
        }

        let shown = space.shown_around(camera.target.xy());
        let (cuts, lattice) =
            (Cuts::new(&clip, space, shown, height), Lattice::over(space, &field.index.footprint()));
        let (own, [low, high]) = (lattice.rect(), cuts.corners.map(Vec3Swizzles::xy));
        let shift = space.nearest(own.centre(), shown.centre().x) - own.centre();
        let data = if lattice.wraps { shown } else { own.shifted(shift) };
        let room = camera
            .footprint_between(levels.map(|level| height.z(level)), 1e3 * camera.distance)
            .intersect(&data)
            .intersect(&Rect { low, high });
        room.has_area().then(|| Self {
            space,
            camera,
            height,
            wall,
            cone: layer.sweep().and_then(|elevation| Cone::of(field, elevation)),
            cuts,
            room: room.grown(DVec2::splat(ON_EDGE)),
            cell: lattice.spacing,
            levels,
            filter: layer.filter.filter(|_| options.filter).unwrap_or(ALL_VALUES),
            transfer: kind_of(layer).opacities(layer),
        })
    }

    pub fn is_upright(&self) -> bool {
        self.wall.is_some()
    }

    pub fn is_level(&self) -> bool {
        self.levels[0] == self.levels[1]
    }

    /// In Pa or m, as the field's levels are.
    pub fn position(&self, field: &Field, level: f64) -> f64 {
        field.own_position(level * self.height.axis.si_per_unit())
    }

    /// The reverse of [`Self::position`].
    pub fn level(&self, field: &Field, position: f64) -> f64 {
        field.heights.as_ref().map_or(position, |heights| heights.pressure_pa(position))
            / self.height.axis.si_per_unit()
    }

    /// The nearest level at which the layer shows.
    pub fn nearest(&self, level: f64) -> f64 {
        let [a, b] = self.levels;
        level.clamp(a.min(b), a.max(b))
    }

    fn plane(&self, lon_lat: [f64; 2]) -> DVec2 {
        self.space.nearest(self.space.plane(lon_lat), self.room.centre().x)
    }

    /// At the bottom of a layer that is not upright.
    pub fn point(&self, lon_lat: [f64; 2]) -> Point {
        Point { at: self.plane(lon_lat), lon_lat, level: self.levels[0] }
    }

    fn point_at(&self, at: DVec2) -> Point {
        let lon_lat = match self.wall {
            None => self.space.lon_lat(at),
            Some(Wall::Meridian(lon)) => [lon, (at.x / KM_PER_DEGREE).clamp(-90.0, 90.0)],
            Some(Wall::Parallel(lat)) => [at.x / KM_PER_DEGREE, lat],
            Some(Wall::Path(waypoints)) => path::along(waypoints, at.x.max(0.0)),
        };
        Point { at, lon_lat, level: self.levels[0] }
    }

    /// Whether some of the area around these places may show.
    pub fn meets(&self, places: impl Iterator<Item = [f64; 2]>) -> bool {
        let area = Rect::around(places.map(|lon_lat| self.plane(lon_lat))).grown(self.cell);
        area.intersect(&self.room).has_area()
    }

    /// Whether a point within the layer's levels is in view, and left by its cuts.
    pub fn holds(&self, point: &Point) -> bool {
        let world = self.plane(point.lon_lat).extend(self.height.z(point.level));
        self.room.contains(world.xy())
            && self
                .cone
                .as_ref()
                .is_none_or(|cone| (cone.level_over(point.lon_lat) - point.level).abs() < ON_CONE)
            && !self.cuts.removes(world)
            && self.camera.project(world).is_some_and(|pixel| self.camera.screen().contains(pixel))
    }

    pub fn shows_value(&self, value: f64) -> bool {
        (self.filter[0]..=self.filter[1]).contains(&value)
            && self.transfer.as_ref().is_none_or(|transfer| transfer.medium(value)[3] > 0.0)
    }

    /// The stretches of values that may show.
    pub fn values(&self) -> Vec<[f64; 2]> {
        self.transfer.as_ref().map_or_else(|| vec![self.filter], Transfer::visible_intervals)
    }

    /// The places between the field's own columns that must be looked at: a wall's posts, half a cell
    /// apart, or a mesh over a view that has few columns.
    pub fn places(&self) -> Vec<Point> {
        let [lon, lat] = limits(self.space).map(|ends| ends.map(|degrees| degrees * KM_PER_DEGREE));
        let [first, last] = match self.wall {
            None if (self.room.size() / self.cell).min_element() > FEW_CELLS => return Vec::new(),
            None => {
                let inside = self.room.grown(DVec2::splat(-2.0 * ON_EDGE));
                return inside.mesh(MESH_SIDE).map(|at| self.point_at(at)).collect();
            }
            Some(Wall::Meridian(_)) => lat,
            Some(Wall::Parallel(_)) => lon,
            Some(Wall::Path(waypoints)) => [0.0, path::length_km(waypoints)],
        };
        let step = (self.cell / 2.0).min(self.room.size() / FEW_CELLS).min_element();
        let count = ((last - first) / step).ceil().clamp(1.0, MOST_POSTS);
        let post = |n: u32| self.point_at(DVec2::X * (first + (last - first) * f64::from(n) / count));
        (0..=count as u32).map(post).filter(|post| self.room.contains(self.plane(post.lon_lat))).collect()
    }

    /// The layer's points within `stride` cells of one of them.
    pub fn around(&self, centre: Point, stride: f64) -> Vec<Point> {
        let steps = |is_free: bool| if is_free { &[-1.0, -0.5, 0.0, 0.5, 1.0][..] } else { &[0.0] };
        let cell = if self.is_upright() { DVec2::splat(self.cell.max_element()) } else { self.cell };
        let mut points = Vec::new();
        for (&x, &y) in steps(true).iter().flat_map(|x| steps(!self.is_upright()).iter().map(move |y| (x, y)))
        {
            let point = self.point_at(centre.at + DVec2::new(x, y) * cell * stride);
            points.extend(steps(!self.is_level()).iter().map(|&up| {
                let z = self.height.z(centre.level) + up * stride * FIRST_RISE * self.height.top_z();
                point.on(if up == 0.0 { centre.level } else { self.nearest(self.height.level(z)) })
            }));
        }
        points
    }
}

impl Point {
    pub fn on(self, level: f64) -> Self {
        Self { level, ..self }
    }
}
