// The camera. World space is the scene's plane in km, with exaggerated height above the map as z.
// The camera stands in bent space, which differs from that only on the globe: see `globe.wgsl`.

struct View {
    clip_from_bent: mat4x4f,
    // A ray's origin and direction are linear in its pixel: `base + x * per_x + y * per_y`.
    origins: mat3x3f,
    directions: mat3x3f,
    light: vec3f,
    // A depth of 1 lies this far ahead, and 0 infinitely far.
    near: f32,
    size: vec2f,
    // A pixel is `x + y * t` wide at distance t.
    pixel_width: vec2f,
    // See `Globe`. The tilt is the cosine and the sine of its latitude.
    globe_origin: vec2f,
    radians_per_km: vec2f,
    globe_tilt: vec2f,
    globe_radius: f32,
    globe_middle: f32,
    // Without perspective, depth falls evenly from 1 to 0 over this distance. Else it is 0.
    far: f32,
}

@group(0) @binding(BindView) var<uniform> view: View;

struct Ray {
    origin: vec3f,
    direction: vec3f,
    // 1 / direction, finite along the axes too.
    per_unit: vec3f,
    // How far the origin is from the eye.
    start: f32,
    // From 0 to 1, and unlike its neighbours'.
    phase: f32,
    arc: Arc,
    // How many cells along x count as one.
    stride: f32,
}

// On the globe, a ray is a parabola from the t `enter` on, and `direction` is its tangent there.
// It does not turn back along any axis: see `arcs.wgsl`.
struct Arc {
    enter: f32,
    curl: vec3f,
    // A turn this near to its start does not count.
    grace: f32,
}

// For each axis, the t at which the tangent has come as far as the ray has at `t`.
fn travelled(arc: Arc, t: f32) -> vec3f {
    #if GLOBE
        return t + arc.curl * ((t - arc.enter) * (t - arc.enter));
    #else
        return vec3f(t);
    #endif
}

// The reverse. What the ray never reaches comes out past its ends.
fn arrival(arc: Arc, tangent: vec3f) -> vec3f {
    #if GLOBE
        let way = tangent - arc.enter;
        return arc.enter + 2.0 * way / (1.0 + sqrt(max(1.0 + 4.0 * arc.curl * way, vec3f(0.0))));
    #else
        return tangent;
    #endif
}

fn point_at(ray: Ray, t: f32) -> vec3f {
    return ray.origin + ray.direction * travelled(ray.arc, t);
}

fn heading_at(ray: Ray, t: f32) -> vec3f {
    #if GLOBE
        return ray.direction * (1.0 + 2.0 * ray.arc.curl * (t - ray.arc.enter));
    #else
        return ray.direction;
    #endif
}

const FAR = 1e30;

fn pixel_width_at(ray: Ray, t: f32) -> f32 {
    return view.pixel_width.x + view.pixel_width.y * (ray.start + t);
}

// From a bent point back along its ray.
fn way_to_eye(bent: vec3f) -> vec3f {
    return (view.origins[0] - bent) * vec3f(vec2f(f32(view.far == 0.0)), 1.0);
}

fn reciprocal(direction: vec3f) -> vec3f {
    return 1.0 / select(direction, vec3f(1e-9), abs(direction) < vec3f(1e-9));
}

// Where a ray enters and leaves a box; it misses if x >= y.
fn span_in_box(ray: Ray, low: vec3f, high: vec3f) -> vec2f {
    let a = arrival(ray.arc, (low - ray.origin) * ray.per_unit);
    let b = arrival(ray.arc, (high - ray.origin) * ray.per_unit);
    let enter = min(a, b);
    let leave = max(a, b);
    return vec2f(max(max(enter.x, enter.y), max(enter.z, ray.arc.enter)), min(leave.x, min(leave.y, leave.z)));
}
