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
    // For a chord: the t at which it begins, and how many cells along x count as one.
    enter: f32,
    stride: f32,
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
    let a = (low - ray.origin) * ray.per_unit;
    let b = (high - ray.origin) * ray.per_unit;
    let enter = min(a, b);
    let leave = max(a, b);
    return vec2f(max(max(enter.x, enter.y), max(enter.z, ray.enter)), min(leave.x, min(leave.y, leave.z)));
}
