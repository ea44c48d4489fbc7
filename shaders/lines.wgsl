// Smooth lines of a fixed width on screen, one instance a segment.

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
}

@group(0) @binding(BindOptions) var<uniform> pen: Pen;

struct OnLine {
    @builtin(position) clip: vec4f,
    // Pixels from the line's middle, times w, and w: their ratio is linear on screen.
    @location(0) aside: vec2f,
    @location(1) plane: vec2f,
}

// `point`, or where the way from it to `other` comes in front of the camera.
fn in_front(point: vec4f, other: vec4f) -> vec4f {
    let near = view.near * 1.01;
    return select(point, mix(point, other, (near - point.w) / (other.w - point.w)), point.w < near && other.w > near);
}

// A point under the fills gets the depth at which its line of sight meets them.
fn projected(point: vec3f) -> vec4f {
    let share = (pen.fill_z - point.z) / max(view.eye.z - point.z, 1e-6);
    let met = mix(point.xy, view.eye.xy, share);
    let is_under = (share > 0.0) & (share < 0.99) & all(clamp(met, pen.fills.xy, pen.fills.zw) == met);
    return (view.clip_from_world * vec4f(point, 1.0)) / vec4f(1.0, 1.0, select(1.0, 1.0 - share, is_under), 1.0);
}

@vertex
fn place(@builtin(vertex_index) corner: u32, @location(0) start: vec3f, @location(1) end: vec3f) -> OnLine {
    let off_centre = 0.5 * (start.x + end.x - pen.within.x - pen.within.z);
    let shift = vec3f(pen.period * round(off_centre / max(pen.period, 1.0)), 0.0, -pen.lift);
    let first = projected(start - shift);
    let second = projected(end - shift);
    let a = in_front(first, second);
    let b = in_front(second, first);
    let along = normalize((b.xy / b.w - a.xy / a.w) * view.size + vec2f(1e-9, 0.0));
    let aside = (0.5 * pen.width + 0.5) * select(-1.0, 1.0, (corner & 1u) == 1u);
    let point = select(a, b, corner >= 2u);
    let offset = vec2f(-along.y, along.x) * aside * 2.0 / view.size;
    // A little nearer, so that a line on a slice is not hidden by it.
    let clip = point + vec4f(offset * point.w, 0.004 * point.z, 0.0);
    return OnLine(clip, vec2f(aside, 1.0) * point.w, select(start, end, corner >= 2u).xy - shift.xy);
}

@fragment
fn paint(in: OnLine) -> @location(0) vec4f {
    let coverage = saturate(0.5 * pen.width + 0.5 - abs(in.aside.x / in.aside.y));
    // A faint fringe that wrote its depth would cut a halo into what lies behind.
    if SOLID && coverage < 0.12 {
        discard;
    }
    return vec4f(pen.color.rgb, 1.0) * pen.color.a * coverage * f32(all(clamp(in.plane, pen.within.xy, pen.within.zw) == in.plane));
}
