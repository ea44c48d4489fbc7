//! Divides triangles of the flat world until they follow the globe, as far as the camera can tell.
//!
//! Whether an edge is halved depends on that edge alone, so neighbours leave no cracks between them.

use glam::{DVec3, Vec3Swizzles};

use crate::world::{camera::Camera, globe::Globe};

/// An edge may stray by this share of its distance from the eye. That is a fifth of a pixel, and less than
/// the bias that keeps slices in one place in their order.
const SLACK: f64 = 1.5e-4;
const MOST_HALVINGS: usize = 32;

pub struct Tessellator<'a> {
    camera: &'a Camera,
    globe: Globe,
    eye: DVec3,
    forward: DVec3,
}

/// A point of the world, and the same bent.
type Corner = [DVec3; 2];

/// If an edge is to be halved: its middle, and by how much it misses that.
type Split = Option<(Corner, f64)>;

impl<'a> Tessellator<'a> {
    /// `None` on a plane.
    pub fn of(camera: &'a Camera) -> Option<Self> {
        Some(Self { camera, globe: camera.globe?, eye: camera.eye(), forward: camera.axes()[2] })
    }

    /// Calls `add` with the corners of its parts.
    pub fn divide(&self, triangle: [DVec3; 3], add: &mut dyn FnMut(DVec3)) {
        let corners = triangle.map(|point| [point, self.globe.bent(point)]);
        self.halve(
            corners,
            [0, 1, 2].map(|n| self.split(corners[n], corners[(n + 1) % 3])),
            MOST_HALVINGS,
            add,
        );
    }

    /// Edge n leads from corner n to the next.
    fn halve(
        &self,
        mut corners: [Corner; 3],
        mut edges: [Split; 3],
        halvings: usize,
        add: &mut dyn FnMut(DVec3),
    ) {
        let miss = |n: &usize| edges[*n].map_or(0.0, |(_, miss)| miss);
        let worst = (0..3).max_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(0);
        corners.rotate_left(worst);
        edges.rotate_left(worst);
        let ([a, b, c], Some((middle, _))) = (corners, edges[0].filter(|_| halvings > 0)) else {
            return corners.into_iter().for_each(|[point, _]| add(point));
        };
        let across = self.split(middle, c);
        self.halve([a, middle, c], [self.split(a, middle), across, edges[2]], halvings - 1, add);
        self.halve([middle, b, c], [self.split(middle, b), edges[1], across], halvings - 1, add);
    }

    fn split(&self, a: Corner, b: Corner) -> Split {
        let (camera, point, step) = (self.camera, a[0].midpoint(b[0]), b[0] - a[0]);
        let bent = self.globe.bent(point);
        let miss = bent.distance(a[1].midpoint(b[1]));
        // All of a triangle lies within the length of its longest edge from that edge's middle.
        let reach =
            (step.xy() * self.globe.radians_per_km).length() * (self.globe.radius + point.z) + step.z.abs();
        let (ahead, aside) =
            ((bent - self.eye).dot(self.forward), (bent - self.eye).reject_from_normalized(self.forward));
        let [nearest, farthest] = if camera.is_chart { [camera.distance; 2] } else { [ahead, ahead + reach] };
        let is_in_view =
            aside.length() - reach < farthest * camera.pixel_angle() * camera.size.length() / 2.0;
        let shows = miss > SLACK * nearest.max(camera.distance / 2.0) && is_in_view;
        (shows && !self.globe.hides(bent, camera.way_to_eye(bent), reach)).then_some(([point, bent], miss))
    }
}
