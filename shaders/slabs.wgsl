// The one volume of a picture as proxy slices across an axis, blended from the back.
//
// A slice stands for the slab up to the next, and takes those of each ray's own steps that fall in
// it. The steps do not depend on the axis, so the picture does not jump when that changes.

struct OnSlab {
    @builtin(position) pixel: vec4f,
    // Where the slab starts and ends along the axis.
    @location(0) @interpolate(flat, either) ends: vec2f,
}

@vertex
fn place_slab(@location(0) corner: vec4f) -> OnSlab {
    return OnSlab(vec4f(corner.xy, 0.0, 1.0), corner.zw);
}

// Where the ray's last step before `t` ends, and how long it is.
fn last_step(ray: Ray, span: vec2f, t: f32) -> vec2f {
    let walk = walk_from(0u, ray, clamp(t, span.x, span.y), span.y);
    let step = walk.step + walk.nudge;
    return vec2f(step_before(ray, step, t), step);
}

@fragment
fn slab(in: OnSlab) -> @location(0) vec4f {
    let ray = ray_through(in.pixel.xy);
    let span = layer_span(0u, ray, distance_to_slice(ray, in.pixel.xy));
    let crossings = (in.ends - dot(ray.origin, layers.slab_axis)) * dot(ray.per_unit, layers.slab_axis);
    let start = last_step(ray, span, min(crossings.x, crossings.y));
    // A little short, or rounding could add a step of no length.
    let end = dot(last_step(ray, span, max(crossings.x, crossings.y)), vec2f(1.0, -0.002));
    lead_in = start.x + 0.01 * start.y;
    return integrate(0u, ray, max(start.x - select(0.0, start.y, PRE_INTEGRATED), span.x), end, span, 1.0).color;
}
