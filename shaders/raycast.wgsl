// Casts one ray a sample, up to the nearest slice. Among translucent slices, it is cast from each to the next.

@group(0) @binding(BindSliceDepth) var slice_depth: texture_2d<f32>;
@group(0) @binding(BindRefinementMask) var refinement_mask: texture_2d<f32>;
@group(0) @binding(BindTiles) var tiles: texture_2d<f32>;
@group(0) @binding(BindVeilDepth) var veil_depth: texture_2d<f32>;

struct Traced {
    // Premultiplied.
    color: vec4f,
    // When picking: the layer, or -1, and the distance to it.
    layer: i32,
    t: f32,
}

// The share of the light that the arcs before this one let through.
var<private> unveiled: f32 = 1.0;

fn distance_at(depth: f32, pixel: vec2f) -> f32 {
    return select(view.near / depth * length(view.directions * vec3f(1.0, pixel)), (1.0 - depth) * view.far, view.far > 0.0);
}

// It starts at the scene's top, because distances from a far eye are too coarse for thin voxels.
fn ray_through(pixel: vec2f) -> Ray {
    let eye = view.origins * vec3f(1.0, pixel);
    let direction = normalize(view.directions * vec3f(1.0, pixel));
    var start = clamp(span_below(eye, direction, layers.top).x, 0.0, 1e7);
    #if VEILS
        start = max(start, distance_at(textureLoad(veil_depth, vec2u(pixel), 0).x, pixel));
    #endif
    let phase = fract(dot(floor(pixel), vec2f(0.7548777, 0.5698403)));
    return Ray(eye + direction * start, direction, reciprocal(direction), start, phase, Arc(), 1.0);
}

fn distance_to_slice(ray: Ray, pixel: vec2f) -> f32 {
    #if SLICES
        let depth = textureLoad(slice_depth, vec2u(min(pixel, view.size - 0.5)), 0).x;
        return select(FAR, distance_at(depth, pixel) - ray.start, depth > 0.0);
    #else
        return FAR;
    #endif
}

fn trace_to_caps(ray: Ray, end: f32) -> Traced {
    #if CAPS
        let cap = cap_before(ray, end);
        var traced = trace(ray, cap.t);
        if PICK && cap.layer >= 0 && (1.0 - traced.color.a) * unveiled > 0.5 {
            return cap;
        }
        traced.color += (1.0 - traced.color.a) * cap.color;
        return traced;
    #else
        return trace(ray, end);
    #endif
}

fn trace_ray(ray: Ray, end: f32) -> Traced {
    #if GLOBE
        return trace_arcs(ray, end);
    #else
        return trace_to_caps(ray, end);
    #endif
}

fn pixel_of(sample: vec2u) -> vec2f {
    return vec2f(sample * own_level.spacing) + 0.5;
}

struct Quick {
    @location(0) color: vec4f,
    @location(1) mark: vec4f,
}

// A pixel of the refinement mask is one byte: 0 to leave it, 4 to trace the whole ray again, and from 5 up a distance `trusted`.
// No mark is lost in the mean of four pixels. This gives the distance of 5, and that from one code to the next.
fn mark_scale(ray: Ray) -> vec2f {
    #if GLOBE
        let span = span_in_shell(ray);
    #else
        let span = span_in_box(ray, layers.list[0].occupied_low, layers.list[0].occupied_high);
    #endif
    return select(vec2f(0.0, FAR), vec2f(span.x, (span.y - span.x) / 250.0), span.x < span.y);
}

// Without EXACT: reads only display volumes, and marks the pixels that it leaves to `refine`.
@fragment
fn raycast(@builtin(position) position: vec4f) -> Quick {
    let pixel = pixel_of(vec2u(position.xy));
    let ray = ray_through(pixel);
    let is_own = is_chosen(vec2u(position.xy));
    let color = trace_ray(ray, select(0.0, distance_to_slice(ray, pixel), is_own)).color;
    let scale = mark_scale(ray);
    let code = clamp(floor((trusted - scale.x) / scale.y) + 5.0, 4.0, 255.0);
    if !is_own {
        discard;
    }
    return Quick(select(color, vec4f(0.0), needs_refinement), vec4f(select(0.0, code / 255.0, needs_refinement)));
}

// Two triangles over each tile's marked pixels. A depth or stencil test would be simpler, but
// software GPUs run the shader before they apply it.
@vertex
fn cover_marked(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let tile = tile_of(vertex, textureDimensions(tiles).x);
    return tile_corner(vertex, tile, round(textureLoad(tiles, tile, 0) * 255.0), own_level.size);
}

// With EXACT. GPUs pay for code even where no ray takes it, so one shader that could sample in both
// ways would be several times slower.
@fragment
fn refine(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = pixel_of(vec2u(position.xy));
    let ray = ray_through(pixel);
    let code = round(255.0 * textureLoad(refinement_mask, vec2u(position.xy), 0).x);
    let is_marked = code > 0.0;
    trusted = select(0.0, dot(mark_scale(ray), vec2f(1.0, code - 5.0)), code > 4.0);
    return trace_ray(ray, select(0.0, distance_to_slice(ray, pixel), is_marked)).color * f32(is_marked);
}

@fragment
fn pick(in: Covered) -> Picked {
    let ray = ray_through(in.pixel.xy);
    let end = distance_to_slice(ray, in.pixel.xy);
    let traced = trace_ray(ray, end);
    if traced.layer < 0 || traced.color.a < select(0.5, 1.0 / 255.0, end == FAR || layers.has_slices == 0u) {
        discard;
    }
    let point = unbent(ray.origin + ray.direction * traced.t);
    return picked_at(u32(traced.layer), point, sample_layer(u32(traced.layer), point));
}
