// Smooth lines of a fixed width on screen, one instance a segment, and the triangles of fills on the ground.

struct Pen {
    color: vec4f,
    // Nothing is drawn outside: the low corner is in xy, the high one in zw.
    within: vec4f,
    // The same of the level slices that the line shows through, the highest of which is at `fill_z`.
    fills: vec4f,
    // In pixels.
    width: f32,
    // Segments are moved by whole periods along x, to lie nearest to the middle of `within`; 0 leaves them.
    period: f32,
    // Added to z.
    lift: f32,
    fill_z: f32,
    // The pixels from one dash to the next, or 0.
    dash: f32,
}

@group(0) @binding(BindOptions) var<uniform> pen: Pen;

struct OnLine {
    @builtin(position) clip: vec4f,
    // Pixels from the line's middle, times w, and w: their ratio is linear on screen.
    @location(0) aside: vec2f,
    // The point of the plane, and its `clearance`.
    @location(1) plane: vec3f,
    // What counts the dashes of a pixel's position: the screen's axis that the line is nearer to.
    @location(2) @interpolate(flat, either) per_pixel: vec2f,
}

// `point`, or where the way from it to `other` comes in front of the camera.
fn in_front(point: vec4f, other: vec4f) -> vec4f {
    let near = view.near * 1.01;
    return select(point, mix(point, other, (near - point.w) / (other.w - point.w)), point.w < near && other.w > near);
}

// A point under the fills gets the depth at which its line of sight meets them.
fn projected(bent: vec3f, z: f32) -> vec4f {
    let clip = view.clip_from_bent * vec4f(bent, 1.0);
    let way = way_to_eye(bent);
    let share = span_below(bent, normalize(way), pen.fill_z).y / length(way);
    let met = bent + way * saturate(share);
    let plane = unbent(met).xy;
    let is_under = (z < pen.fill_z) & (share < 0.99) & all(clamp(plane, pen.fills.xy, pen.fills.zw) == plane);
    let lifted = view.clip_from_bent * vec4f(met, 1.0);
    return vec4f(clip.xy, select(clip.z, lifted.z / lifted.w * clip.w, is_under), clip.w);
}

@vertex
fn place(@builtin(vertex_index) corner: u32, @location(0) start: vec3f, @location(1) end: vec3f) -> OnLine {
    let off_centre = 0.5 * (start.x + end.x - pen.within.x - pen.within.z);
    let shift = vec3f(pen.period * round(off_centre / max(pen.period, 1.0)), 0.0, -pen.lift);
    let bent = mat2x3f(bent_at(start - shift).point, bent_at(end - shift).point);
    let first = projected(bent[0], start.z + pen.lift);
    let second = projected(bent[1], end.z + pen.lift);
    let a = in_front(first, second);
    let b = in_front(second, first);
    let along = normalize((b.xy / b.w - a.xy / a.w) * view.size + vec2f(1e-9, 0.0));
    let aside = (0.5 * pen.width + 0.5) * select(-1.0, 1.0, (corner & 1u) == 1u);
    let point = select(a, b, corner >= 2u);
    let offset = vec2f(-along.y, along.x) * aside * 2.0 / view.size;
    // A little nearer, so that a line on a slice is not hidden by it.
    let clip = point + vec4f(offset * point.w, 0.004 * point.z, 0.0);
    let world = select(start, end, corner >= 2u) - shift;
    let plane = vec3f(world.xy, clearance(select(bent[0], bent[1], corner >= 2u), world.z));
    let per_pixel = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), abs(along.x) > abs(along.y)) / max(pen.dash, 1.0);
    return OnLine(clip, vec2f(aside, 1.0) * point.w, plane, per_pixel * f32(pen.dash > 0.0));
}

@fragment
fn paint(in: OnLine) -> @location(0) vec4f {
    // On the globe, the two ends of the plane meet.
    let is_whole = GLOBE & (pen.within.z - pen.within.x > 0.999 * globe_turn());
    let is_within = (clamp(in.plane.xy, pen.within.xy, pen.within.zw) == in.plane.xy) | vec2(is_whole, false);
    let shows = (in.plane.z >= 0.0) & (fract(dot(in.clip.xy, in.per_pixel)) < 0.62);
    let coverage = saturate(0.5 * pen.width + 0.5 - abs(in.aside.x / in.aside.y)) * f32(shows);
    // A faint fringe that wrote its depth would cut a halo into what lies behind.
    if SOLID && coverage < 0.12 {
        discard;
    }
    return vec4f(pen.color.rgb, 1.0) * pen.color.a * coverage * f32(all(is_within));
}

struct OnArea {
    @builtin(position) clip: vec4f,
    // As a line's.
    @location(0) plane: vec3f,
}

@vertex
fn place_area(@location(0) point: vec2f) -> OnArea {
    let bent = bent_at(vec3f(point, 0.0)).point;
    return OnArea(view.clip_from_bent * vec4f(bent, 1.0), vec3f(point, clearance(bent, 0.0)));
}

@fragment
fn paint_area(in: OnArea) -> @location(0) vec4f {
    let shows = all(clamp(in.plane.xy, pen.within.xy, pen.within.zw) == in.plane.xy) & (in.plane.z >= 0.0);
    return vec4f(pen.color.rgb, 1.0) * pen.color.a * f32(shows);
}
