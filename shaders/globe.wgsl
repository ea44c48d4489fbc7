// The world bent onto a sphere: the twin of `globe.rs`. A GPU's own trigonometry may be kilometres off, so
// these are polynomials, in forms that keep their precision near the camera's target.

const TURN = 6.28318531;

// The sines and the cosines of half of two angles, by Taylor's series.
fn half_angles(angles: vec2f) -> mat2x2f {
    let x = 0.5 * (angles - TURN * round(angles / TURN));
    let s = x * x;
    let sines = 1.0 - s / 6.0 * (1.0 - s / 20.0 * (1.0 - s / 42.0 * (1.0 - s / 72.0 * (1.0 - s / 110.0))));
    let cosines = 1.0 - s / 2.0 * (1.0 - s / 12.0 * (1.0 - s / 30.0 * (1.0 - s / 56.0 * (1.0 - s / 90.0 * (1.0 - s / 132.0)))));
    return mat2x2f(x * sines, cosines);
}

// Two arc tangents, by Abramowitz and Stegun's 4.4.49. They err by 2e-8.
fn arc_tangents(y: vec2f, x: vec2f) -> vec2f {
    let ratio = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), vec2f(1e-20));
    let s = ratio * ratio;
    let high = -0.0752896400 + s * (0.0429096138 + s * (-0.0161657367 + s * 0.0028662257));
    let octant = ratio * (1.0 + s * (-0.3333314528 + s * (0.1999355085 + s * (-0.1420889944 + s * (0.1065626393 + s * high)))));
    let quadrant = select(octant, 0.25 * TURN - octant, abs(y) > abs(x));
    return select(quadrant, 0.5 * TURN - quadrant, x < vec2f(0.0)) * select(vec2f(1.0), vec2f(-1.0), y < vec2f(0.0));
}

struct Bent {
    point: vec3f,
    // East, north and up, and how long a unit of the world is along each.
    axes: mat3x3f,
    lengths: vec3f,
}

fn bent_at(world: vec3f) -> Bent {
    #if GLOBE
        let half = half_angles((world.xy - view.globe_origin) * view.radians_per_km);
        let sines = 2.0 * half[0] * half[1];
        let versines = 2.0 * half[0] * half[0];
        let tilt = view.globe_tilt;
        let cosine = tilt.x * (1.0 - versines.y) - tilt.y * sines.y;
        let drop = versines.y + cosine * tilt.x * versines.x;
        let up = vec3f(cosine * sines.x, sines.y + cosine * tilt.y * versines.x, 1.0 - drop);
        let east = vec3f(1.0 - versines.x, sines.x * tilt.y, -sines.x * tilt.x);
        let radius = view.globe_radius + world.z;
        let lengths = view.radians_per_km * vec2f(max(cosine, 1e-4), 1.0) * radius;
        return Bent(vec3f(up.xy * radius, world.z - radius * drop), mat3x3f(east, cross(up, east), up), vec3f(lengths, 1.0));
    #else
        return Bent(world, mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0), vec3f(1.0));
    #endif
}

// From the Earth's axis: toward the origin's meridian, and east of that.
fn off_axis(bent: vec3f) -> vec2f {
    return vec2f((bent.z + view.globe_radius) * view.globe_tilt.x - bent.y * view.globe_tilt.y, bent.x);
}

// The square of a point's distance from the Earth's centre, less that of the radius.
fn excess_of(bent: vec3f) -> f32 {
    return dot(bent, bent) + 2.0 * view.globe_radius * bent.z;
}

fn globe_turn() -> f32 {
    return TURN / view.radians_per_km.x;
}

fn unbent(bent: vec3f) -> vec3f {
    #if GLOBE
        let off = off_axis(bent);
        let reach = length(off);
        let surplus = select(reach - off.x, off.y * off.y / (reach + off.x), off.x > 0.0);
        let up = bent.z + view.globe_radius;
        let along = vec2f(bent.y, up) + surplus * vec2f(-view.globe_tilt.y, view.globe_tilt.x);
        let plane = view.globe_origin + arc_tangents(vec2f(off.y, along.x), vec2f(off.x, along.y)) / view.radians_per_km;
        let x = plane.x - globe_turn() * round((plane.x - view.globe_middle) / globe_turn());
        return vec3f(x, plane.y, excess_of(bent) / (length(along) + view.globe_radius));
    #else
        return bent;
    #endif
}

// Where a line in bent space, with a `direction` of length 1, goes below the height `z` and rises above it again.
// It passes by if x > y.
fn span_below(origin: vec3f, direction: vec3f, z: f32) -> vec2f {
    #if GLOBE
        let nearest = -dot(origin, direction) - view.globe_radius * direction.z;
        let spare = nearest * nearest - excess_of(origin) + z * (2.0 * view.globe_radius + z);
        return nearest + vec2f(-1.0, 1.0) * sign(spare) * sqrt(abs(spare));
    #else
        let t = (z - origin.z) * reciprocal(direction).z;
        return select(vec2f(-FAR, t), vec2f(t, FAR), direction.z < -1e-9);
    #endif
}

// Negative where the Earth hides a point at the height `z` from the eye.
fn clearance(bent: vec3f, z: f32) -> f32 {
    #if GLOBE
        let way = way_to_eye(bent);
        let rise = dot(bent + vec3f(0.0, 0.0, view.globe_radius), normalize(way));
        return max(rise + sqrt(max(z * (2.0 * view.globe_radius + z), 0.0)), -rise - length(way));
    #else
        return 1.0;
    #endif
}
