// On the globe a ray is a curve in the flat world. It is traced as a chain of chords, each a straight ray of its own.
// Their t is the true ray's, so opacities and the width of a pixel hold as they are.

// A chord strays from the ray by at most this many pixels.
const CHORD_SLACK = select(0.6, 0.01, PICK);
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

fn chord_length(ray: Ray, t: f32, to_axis: f32) -> f32 {
    let outward = ray.origin + ray.direction * t + vec3f(0.0, 0.0, view.globe_radius);
    let radius = length(outward);
    let steepness = dot(outward, ray.direction) / radius;
    let level = sqrt(max(1.0 - steepness * steepness, 1e-6));
    let slack = CHORD_SLACK * pixel_width_at(ray, t);
    // Heights curve with the Earth, and meridians close in on the poles.
    let bend = level * (1.0 + steepness * steepness) / radius + 1.2 * level * level * (1.0 / max(to_axis, slack) - 1.0 / radius);
    return max(min(sqrt(8.0 * slack / bend), max(0.4 * to_axis, slack) / level), 1e-5 * t);
}

fn trace_chords(ray: Ray, ray_end: f32) -> Traced {
    var traced = Traced(vec4f(0.0), -1, 0.0);
    let span = span_in_shell(ray);
    let end = min(span.y, ray_end);
    var t = span.x;
    var here = unbent(ray.origin + ray.direction * t);
    var count = 0;
    if t < end {
        loop {
            let to_axis = length(off_axis(ray.origin + ray.direction * t));
            let length = min(chord_length(ray, t, to_axis), end - t);
            var step = unbent(ray.origin + ray.direction * (t + length)) - here;
            step.x -= globe_turn() * round(step.x / globe_turn());
            // A chord ends at the seam, and the next begins on its other side.
            let to_seam = 0.5 * globe_turn() * sign(step.x);
            let share = select(1.0, saturate((view.globe_middle + to_seam - here.x) / step.x), step.x != 0.0);
            let direction = step / length;
            let stride = clamp(NARROW_CELL / (to_axis * view.radians_per_km.x), 1.0, LONGEST_STRIDE);
            let chord = Ray(here - direction * t, direction, reciprocal(direction), ray.start, ray.phase, t, stride);
            t += length * share;
            let part = trace_to_caps(chord, t);
            let is_picked = part.layer >= 0;
            traced = Traced(traced.color + part.color * unveiled, select(traced.layer, part.layer, is_picked), select(traced.t, part.t, is_picked));
            unveiled = 1.0 - traced.color.a;
            here += step * share - vec3f(select(0.0, 2.0 * to_seam, share < 1.0), 0.0, 0.0);
            continuing {
                count++;
                break if !(t < end * 0.999999) | (unveiled < 0.003) | (count == 1024);
            }
        }
    }
    return traced;
}
