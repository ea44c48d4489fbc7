// On the globe a ray is a curve in the flat world. It is traced as a chain of arcs of parabolas, each a ray of its own.
// Their t is the true ray's, so opacities and the width of a pixel hold as they are.

// An arc strays from the ray by at most this many pixels.
const ARC_SLACK = select(0.6, 0.01, PICK);
// Toward a pole a step passes more of the narrowing cells: from a quarter of their width, and up to so many.
const NARROW_CELL = 0.25;
const LONGEST_STRIDE = 8.0;

// Where a ray is among the heights that any layer occupies, and not behind the Earth.
fn span_in_shell(ray: Ray) -> vec2f {
    let outer = span_below(ray.origin, ray.direction, layers.heights.y);
    let ground = span_below(ray.origin, ray.direction, 0.0);
    let lands = (ground.x < ground.y) & (ground.y > 0.0);
    return vec2f(max(outer.x, 0.0), select(outer.y, span_below(ray.origin, ray.direction, layers.heights.x).x, lands));
}

fn slack_at(ray: Ray, t: f32) -> f32 {
    return ARC_SLACK * pixel_width_at(ray, t);
}

// A parabola through the ends and the middle of a length L errs by L³/125 times the third derivative. For a
// longitude that is at most 2/r² at r from the Earth's axis, and less for a steep ray.
fn arc_length(ray: Ray, t: f32, to_axis: f32) -> f32 {
    let steepness = dot(normalize(ray.origin + ray.direction * t + vec3f(0.0, 0.0, view.globe_radius)), ray.direction);
    let level = sqrt(max(1.0 - steepness * steepness, 1e-6));
    let slack = slack_at(ray, t);
    let first = min(pow(62.0 * slack * to_axis * to_axis / min(3.0 * level, 1.0), 1.0 / 3.0), 0.4 * to_axis / level);
    let nearing = length(off_axis(ray.origin + ray.direction * (t + 0.5 * first))) / max(to_axis, 1e-9);
    return max(max(first * min(0.33 + 0.67 * nearing, 1.0), slack), 1e-5 * t);
}

// The slopes of parabolas `slope * s + bend * s²`. One that turns within `grace` of its start is taken to be just past that.
fn onward(slope: vec3f, bend: vec3f, grace: f32) -> vec3f {
    let least = max(2.0 * grace * abs(bend), vec3f(1e-9));
    return select(slope, select(least, -least, bend < vec3f(0.0)), abs(slope) < least);
}

// How far the first of them goes before it turns back.
fn before_turn(slope: vec3f, bend: vec3f, grace: f32) -> f32 {
    let ahead = onward(slope, bend, grace);
    let turns = select(vec3f(FAR), abs(ahead) / max(2.0 * abs(bend), vec3f(1e-20)), ahead * bend < vec3f(0.0));
    return min(turns.x, min(turns.y, turns.z));
}

// From `here` to the ray's point at t, the short way round.
fn way_to(ray: Ray, t: f32, here: vec3f) -> vec3f {
    let way = unbent(ray.origin + ray.direction * t) - here;
    return way - vec3f(globe_turn() * round(way.x / globe_turn()), 0.0, 0.0);
}

fn trace_arcs(ray: Ray, ray_end: f32) -> Traced {
    var traced = Traced(vec4f(0.0), -1, 0.0);
    let span = span_in_shell(ray);
    let end = min(span.y, ray_end);
    var t = span.x;
    var here = unbent(ray.origin + ray.direction * t);
    var count = 0;
    if t < end {
        loop {
            let to_axis = length(off_axis(ray.origin + ray.direction * t));
            let slack = slack_at(ray, t);
            var length = min(arc_length(ray, t, to_axis), end - t);
            let whole = way_to(ray, t + length, here);
            // A sag that does not show must not cost a turn.
            let sag = 0.5 * whole - way_to(ray, t + 0.5 * length, here);
            let fitted = select(4.0 * sag / length, vec3f(0.0), abs(sag) < vec3f(0.2 * slack));
            let grace = min(slack, 0.005 * length);
            let direction = onward(whole / length - fitted, fitted / length, grace);
            let bend = (whole / length - direction) / length;
            // Skip fields, boxes and cuts are each passed once, and one way.
            length = min(length, before_turn(direction, bend, grace));
            #if CUTS
                for (var n = 0u; n < SURFACES + VOLUMES; n++) {
                    let cuts = layers.list[n].cuts;
                    let normals = mat3x3f(cuts[0].xyz, cuts[1].xyz, cuts[2].xyz);
                    length = min(length, before_turn(direction * normals, bend * normals, grace));
                }
            #endif
            let stride = clamp(NARROW_CELL / (to_axis * view.radians_per_km.x), 1.0, LONGEST_STRIDE);
            let arc = Ray(here - direction * t, direction, 1.0 / direction, ray.start, ray.phase, Arc(t, bend / direction, grace), stride);
            // An arc ends at the seam, and the next begins on its other side.
            let to_seam = 0.5 * globe_turn() * sign(direction.x);
            let at_seam = max(arrival(arc.arc, (view.globe_middle + to_seam - arc.origin) * arc.per_unit).x, t);
            let wraps = at_seam < t + length;
            t = min(t + length, at_seam);
            let part = trace_to_caps(arc, t);
            let is_picked = part.layer >= 0;
            traced = Traced(traced.color + part.color * unveiled, select(traced.layer, part.layer, is_picked), select(traced.t, part.t, is_picked));
            unveiled = 1.0 - traced.color.a;
            here = point_at(arc, t) - vec3f(select(0.0, 2.0 * to_seam, wraps), 0.0, 0.0);
            continuing {
                count++;
                break if !(t < end * 0.999999) | (unveiled < 0.003) | (count == 1024);
            }
        }
    }
    return traced;
}
