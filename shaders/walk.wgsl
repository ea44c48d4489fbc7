// A ray's way through one window, and skipping the cells where a layer cannot show.
//
// A skip field holds, for each cell and each of the eight octants that a ray can head into, the
// side of the largest empty cube that starts at the cell and extends that way. Unlike a plain
// distance, it lets a ray leave a feature, or pass beside it, in one stride.

@group(0) @binding(8) var skip: texture_3d<u32>;

// A stretch of a ray that stays in one window and on one side of its seam.
struct Walk {
    window: u32,
    // The ray in voxels; t is the world distance still.
    origin: vec3f,
    direction: vec3f,
    end: f32,
    // The distance that crosses one native cell or level.
    step: f32,
}

fn walk_from(layer: u32, ray: Ray, t: f32, end: f32) -> Walk {
    var walk = Walk(2u * layer, vec3f(0.0), vec3f(0.0), end, 0.0);
    let ahead = t + t * 2e-6 + 1e-4;
    if DETAIL {
        let detail = layers.list[layer].detail;
        let span = span_in_box(ray, vec3f(detail.xy, -1e9), vec3f(detail.zw, 1e9));
        if span.x < span.y && ahead < span.y {
            walk.window += u32(ahead >= span.x);
            walk.end = min(end, select(span.x, span.y, ahead >= span.x));
        }
    }
    let w = walk.window;
    walk.origin = ray.origin * windows[w].voxel_scale + windows[w].voxel_offset;
    walk.direction = ray.direction * windows[w].voxel_scale;
    let pace = abs(walk.direction / vec3f(1.0, 1.0, windows[w].level_spacing));
    walk.step = 1.0 / max(pace.x, max(pace.y, pace.z));

    let period = windows[w].period;
    if period > 0.0 {
        let heading = select(-0.001, 0.001, walk.direction.x >= 0.0);
        walk.origin.x -= period * floor((walk.origin.x + walk.direction.x * t + heading) / period);
        let seam = (select(0.0, period, heading > 0.0) - walk.origin.x) * reciprocal(walk.direction).x;
        walk.end = min(walk.end, max(seam, ahead));
    }
    return walk;
}

fn voxel_on(walk: Walk, t: f32) -> vec3f {
    return walk.origin + walk.direction * t;
}

// Where the walk enters and leaves the first cell from `start` on in which the layer can show.
// It enters at the walk's end if there is none.
fn next_occupied(walk: Walk, start: f32) -> vec2f {
    let w = walk.window;
    let origin = walk.origin * windows[w].cells_per_voxel;
    let direction = walk.direction * windows[w].cells_per_voxel;
    let per_cell = reciprocal(direction);
    let forward = per_cell > vec3f(0.0);
    let last_cell = max(ceil(windows[w].last_voxel * windows[w].cells_per_voxel) - 1.0, vec3f(0.0));
    let octant = vec2i(i32(forward.x) + 2 * i32(forward.y), i32(forward.z));
    let first_texel = vec3i(octant * layers.octant_size, windows[w].skip_z);
    let heading = select(vec3f(-1.0), vec3f(1.0), forward);
    let far_side = select(vec3f(1.0), vec3f(0.0), forward) - origin;
    let nudge = walk.step * 0.002 + walk.end * 1e-6;

    var span = vec2f(start);
    var side = 1.0;
    while side > 0.0 && span.y < walk.end {
        span.x = span.y;
        let cell = clamp(floor(origin + direction * (span.x + nudge)), vec3f(0.0), last_cell);
        side = f32(textureLoad(skip, first_texel + vec3i(cell), 0).x);
        let exits = (cell + far_side + heading * max(side, 1.0)) * per_cell;
        span.y = max(min(exits.x, min(exits.y, exits.z)), span.x + nudge);
    }
    return min(select(span, span.yy, side > 0.0), vec2f(walk.end));
}
