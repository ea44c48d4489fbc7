// Integrates a volume layer along a ray.

// A sample on a ray.
struct Stop {
    t: f32,
    value: f32,
    // 1 where the field has a value, 0 where it is missing, or UNSEEN.
    known: f32,
}

// A pixel's opacity may be off by this much at the worst. Errors of both signs cancel along a
// ray, so it is usually off by less than one 8-bit level.
const VOLUME_SLACK = 0.06;

struct Haze {
    // Premultiplied.
    color: vec4f,
    // For picking: the most that one step added, and where.
    densest: vec2f,
    // Where to go on; this may be far past the end that was asked for, if the way there is clear.
    resume: Stop,
}

// The sum of the bounds on what each step may have got wrong.
var<private> haze_error: f32;
// With SLABS, a step that ends before this only gives the next one its bend.
var<private> lead_in: f32;

// Past this, what is behind cannot change an 8-bit pixel.
const LEAST_LIGHT = 0.002;
// Steps grow as the light fades: to twice the usual at a ninth of it, and to this many native cells at the most.
const GROWTH = 0.67;
const LONGEST_IN_SHADE = 4.0;

// One volume along one ray.
struct Passage {
    layer: u32,
    table: Table,
    // The share of its light that the layers in front let through.
    light: f32,
    haze: Haze,
    // The sum of each step's air times the bound on its value, as far as that shows.
    value_error: f32,
}

fn light_left(passage: ptr<function, Passage>) -> f32 {
    return (*passage).light * (1.0 - (*passage).haze.color.a);
}

// Steps on until `pause` or the walk's end. It is one loop, so that a ray in cloud and a neighbour that
// is still skipping do not wait for each other.
fn step_through(passage: ptr<function, Passage>, ray: Ray, walk: Walk, pause: f32) {
    let end = min(pause, walk.end);
    let layer = (*passage).layer;
    let visible = layers.list[layer].visible;
    let air_per_length = layers.air_per_length;
    let most_shift = 0.02 * COLOR_COUNT / (*passage).table.scale.y;
    let step = walk.step + walk.nudge;
    let per_step = 1.0 / step;
    // Steps are counted from here. Neighbouring rays step out of phase, or what sampling misses of
    // a peak would show as wood grain.
    let anchor = -ray.phase * step;
    // The edge of missing data is found to within this.
    let finest = step * select(0.13, 0.005, EXACT) + walk.nudge;
    let cells = abs(walk.direction) * step / (walk.lattice.voxel * walk.lattice.native);
    let most_steps = clamp(LONGEST_IN_SHADE / max(cells.x, max(cells.y, cells.z)), 1.0, 4.0);
    let has_mask = MASKS && layers.list[layer].is_masked != 0u;
    var mask = MISSING;
    var a = (*passage).haze.resume;
    // A step that goes on from a pause needs the mask there, which a step of no length fetches.
    var next = select(anchor + floor((a.t - anchor) * per_step + 1.05) * step, a.t, a.known == UNSEEN || has_mask);
    // The nearest point that is known to lie past an edge.
    var past_edge = FAR;
    // The last step's slope and length.
    var last = vec2f(0.0, FAR);
    // Its colour and optical depth.
    var last_tint = vec4f(0.0);
    // Up to here there is no need to look for empty space.
    var occupied_to = a.t;
    var goes_on = true;
    loop {
        if a.t >= occupied_to {
            let cell = next_occupied(walk, a.t);
            occupied_to = cell.y;
            // Landing on the unskipped ray's own steps keeps the cells' outlines out of the picture.
            let landing = select(anchor + floor((cell.x - anchor) * per_step) * step, walk.end, cell.x >= walk.end);
            if landing > a.t + 0.5 * step || cell.x >= walk.end {
                a = Stop(landing, 0.0, UNSEEN);
                next = landing;
            }
        }
        if !(a.t < end) {
            break;
        }
        let t = min(next, end);
        let sample = sample_on(walk, t);
        let b = Stop(t, sample.x, f32(sample.y >= 0.0));
        let length = t - a.t;
        let is_whole = a.known * b.known == 1.0;
        let is_edge = a.known + b.known == 1.0;
        let narrows = is_edge && length > finest;

        // A chord cuts off each bend, by a twelfth of its second difference on average.
        let slope = (b.value - a.value) / max(length, 0.01 * step);
        let along = length / (length + last.y);
        let bend = (last.x - slope) * length * along / 6.0;
        let shift = select(0.0, clamp(bend, -most_shift, most_shift), !EXACT && is_whole);
        last = vec2f(slope, select(FAR, length, is_whole && length > 0.2 * step));
        let jumps = POLAR && EXACT && walk.lattice.is_polar && abs(b.value - a.value) > windows[walk.lattice.window].jump;
        let front = select(b.value, a.value, a.known == 1.0 && !jumps);
        let back = select(a.value, b.value, b.known == 1.0);
        var medium = medium_between((*passage).table, front + shift, back + shift);
        var air = length * air_per_length * select(f32(is_whole), 0.5, is_edge && !narrows);
        let clear = 1.0 - (*passage).haze.color.a;
        if MASKS && has_mask {
            let here = mask_at(layer, ray.origin + ray.direction * t);
            let is_inside = vec2(a.known == 1.0 && length > 0.0, b.known == 1.0);
            let unmasked = share_unmasked(layer, select(here, mask, is_inside.x), select(mask, here, is_inside.y));
            haze_error += 0.25 * unmasked.y * medium.a * air * clear;
            air *= unmasked.x;
            mask = select(here, mask, narrows);
        }
        if LIT && !PICK && layers.list[layer].relief * medium.a * air > 0.0 {
            // Light comes from the front of a step that little gets through.
            let share = select(b.known, 0.5 / (1.0 + 0.3 * medium.a * air), is_whole);
            let point = walk.origin + walk.direction * mix(a.t, t, share);
            medium = lit_medium(layer, walk.lattice, point, mix(front, back, share), medium, ray.direction);
        }
        let depth = medium.a * air;
        let added = clear * (1.0 - exp(-select(0.0, depth, !SLABS || t > lead_in)));
        // The front of a step hides some of its back, so its colour leans toward the last one's.
        let tint = medium.rgb * (1.0 / max(medium.a, 1e-20));
        let lean = select(0.0, min(depth / 6.0, 0.7) * along, last_tint.a > 0.0 && !LIT);
        (*passage).haze.color += vec4f(mix(tint, last_tint.rgb, lean), 1.0) * added;
        last_tint = vec4f(tint, depth);
        if PICK && added > (*passage).haze.densest.x {
            (*passage).haze.densest = vec2f(added, 0.5 * (a.t + t));
        }

        let may_show = sample.x + sample.y > visible.x && sample.x - sample.y < visible.y && is_whole;
        // A radar's errors change their sign from ray to ray.
        (*passage).value_error += select(0.0, sample.y * air * clear, may_show) * select(1.0, 0.1, walk.lattice.is_polar);
        // A display volume's data end at the nearest voxel, and a radar's beams exactly.
        let edge_slack = min(step, 0.25 * abs(walk.lattice.voxel.z / walk.direction.z)) * air_per_length;
        haze_error += select(0.0, medium.a * edge_slack * clear, is_edge && !narrows && !walk.lattice.is_polar);

        // A step's error grows with the square of its length, and shows as far as light is left.
        let light = light_left(passage);
        var steps = clamp(GROWTH * inverseSqrt(max(light, LEAST_LIGHT)), 1.0, most_steps);
        if POLAR {
            steps = max(steps, min((visible.x - b.value) * walk.lattice.leap * b.known, LONGEST_LEAP));
        }
        let on_step = anchor + (floor((t - anchor) * per_step + 0.05) + floor(steps)) * step;
        // The nudge keeps rounding from stopping the ray.
        next = select(max(on_step, t + walk.nudge), t + local_step(walk) * steps + walk.nudge, EXACT);
        past_edge = select(select(past_edge, FAR, t >= past_edge), t, narrows);
        a = Stop(select(t, a.t, narrows), select(b.value, a.value, narrows), select(b.known, a.known, narrows));
        next = select(next, select(past_edge, 0.5 * (a.t + past_edge), past_edge - a.t > finest), past_edge < FAR);
        // A ray in cloud needs no map of empty space.
        occupied_to = max(occupied_to, select(0.0, t + walk.nudge, depth > 0.0 || past_edge < FAR));
        goes_on = a.t < end && light > LEAST_LIGHT;
        continuing {
            break if !goes_on;
        }
    }
    (*passage).haze.resume = a;
}

// From `start` up to `pause`. `span` is where the ray is in the layer's box.
fn integrate(layer: u32, ray: Ray, start: Stop, pause: f32, span: vec2f, light: f32) -> Haze {
    var passage = Passage(layer, table_of(layer), light, Haze(vec4f(0.0), vec2f(0.0), start), 0.0);
    if start.t < min(pause, span.y) {
        loop {
            step_through(&passage, ray, walk_from(layer, ray, passage.haze.resume.t, span.y), pause);
            continuing {
                break if !STRETCHES || !(passage.haze.resume.t < min(pause, span.y) && light_left(&passage) > LEAST_LIGHT);
            }
        }
    }
    haze_error += passage.value_error * layers.list[layer].sensitivity;
    passage.haze.resume.t = select(passage.haze.resume.t, FAR, passage.haze.resume.t >= span.y);
    return passage.haze;
}
