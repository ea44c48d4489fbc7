//! The projections that the shape of a mesh suggests.

use skybrick_field::{Earth, Projection, wrap_degrees};

use super::{Mesh, corners, direction, length, minus};

impl Mesh {
    fn middle(&self) -> [f64; 2] {
        self.at(self.shape.map(|side| (side - 1) / 2))
    }

    /// Where the cylinder cuts the Earth only scales the plane, but at a pole to a point.
    pub(super) fn mercator(&self) -> Option<Projection> {
        let [central_lon, true_lat] = self.middle().map(f64::round);
        (true_lat.abs() < 85.0).then_some(Projection::Mercator { central_lon, true_lat })
    }

    /// The conformal cone on which the mesh is a rectangle. Where the cone cuts the Earth only scales
    /// the plane, so the tangent one serves.
    pub(super) fn cone(&self, earth: Earth) -> Option<Projection> {
        let corners = corners(self.shape).map(|corner| self.at(corner));
        let [middle_lon, middle_lat] = self.middle();
        let sides = |projection: Projection| {
            let [a, b, c, d] = corners.map(|corner| projection.forward(earth, corner));
            [[c[0] - a[0], c[1] - a[1]], [d[0] - b[0], d[1] - b[1]]]
        };
        let cone = |lat: f64, central_lon: f64| {
            if lat.abs() > 89.5 {
                Projection::PolarStereographic { central_lon, true_lat: 90f64.copysign(lat) }
            } else {
                Projection::Lambert { central_lon, origin_lat: lat, parallels: [lat; 2] }
            }
        };
        let splay = |lat: f64| {
            let [left, right] = sides(cone(lat, middle_lon));
            (left[0] * right[1] - left[1] * right[0]).atan2(left[0] * right[0] + left[1] * right[1])
        };
        // The side columns turn steadily with the cone's opening, and are parallel on the right one.
        let pole = 90f64.copysign(middle_lat);
        let (mut flat, mut steep) = (pole / 1000.0, pole);
        // Places in single precision are off by a metre or so, which tilts a short side.
        let [left, _] = sides(cone(pole, middle_lon));
        if splay(pole).abs() > (3.0 / left[0].hypot(left[1])).max(1e-5) {
            for _ in 0..50 {
                let lat = (flat + steep) / 2.0;
                *(if splay(lat) * splay(flat) > 0.0 { &mut flat } else { &mut steep }) = lat;
            }
        }
        let [first, last] = [0, 1].map(|corner| cone(steep, middle_lon).forward(earth, corners[corner]));
        let [x, y] = [last[0] - first[0], last[1] - first[1]];
        // On a polar plane a row may run any way, and is taken to run along x. On a cone, x is eastward.
        let tilt = if steep.abs() > 89.5 { (-y).atan2(x) } else { (-y / x).atan() };
        let central_lon = wrap_degrees(middle_lon - tilt.to_degrees() / steep.to_radians().sin());
        central_lon.is_finite().then(|| cone(steep, central_lon))
    }

    /// The pole about which the middle row is a circle.
    pub(super) fn rotated_pole(&self) -> Option<Projection> {
        let (last, row) = (self.shape[0] - 1, self.shape[1] / 2);
        // The ends of a row that circles the globe are too close to fix a plane.
        let [a, b, c] = [last / 8, last / 2, last - last / 8].map(|i| direction(self.at([i, row])));
        let (u, v) = (minus(b, a), minus(c, b));
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        (length(normal) > 0.0).then(|| Projection::RotatedPole {
            pole_lon: normal[1].atan2(normal[0]).to_degrees(),
            pole_lat: (normal[2] / length(normal)).asin().to_degrees(),
            north_pole_grid_lon: 0.0,
        })
    }
}
