// Integrates a volume layer along a ray: where to sample. `absorb.wgsl` has what a step adds.

// A pixel's opacity may be off by this much at the worst. Errors of both signs cancel along a
// ray, so it is usually off by less than one 8-bit level.
const VOLUME_SLACK = 0.06;
// Past this, what is behind cannot change an 8-bit pixel.
const LEAST_LIGHT = 0.002;
// Steps grow as the light fades: to twice the usual at a ninth of it, and to STEP_REACH cells at the most.
const GROWTH = 0.67;
// Each round of closing in on an edge divides the gap by this.
const NARROWING = select(1.99, 3.98, BATCHED);

struct Accumulated {
    // Premultiplied.
    color: vec4f,
    // For picking: the most that one step added, and where.
    densest: vec2f,
    // Where to go on; this may be far past the end that was asked for, if the way there is clear.
    resume: f32,
}

// Neighbouring rays step out of phase, or what sampling misses of a peak would show as wood grain.
fn step_before(ray: Ray, step: f32, t: f32) -> f32 {
    return (floor(t / step + ray.phase) - ray.phase) * step;
}

// One round of steps.
struct Round {
    // The last sample that was absorbed.
    last: Sample,
    finest: f32,
    // Where a step ended that passed the edge of missing data by more than that, or FAR. No step counts from that one on.
    past_edge: f32,
    // The extinction there.
    beyond: f32,
}

fn step_to(state: ptr<function, RayState>, ray: Ray, walk: Walk, round: ptr<function, Round>, t: f32) {
    let a = (*round).last;
    var b = take_sample(*state, ray, walk, t);
    let was_open = (*round).past_edge == FAR;
    let counts = was_open & ((b.known == a.known) | (t - a.t <= (*round).finest));
    (*round).past_edge = select((*round).past_edge, t, was_open != counts);
    (*round).beyond = select((*round).beyond, b.medium.a, was_open);
    b.t = select(a.t, t, counts);
    (*round).last = either(a, absorb(state, ray, walk, a, b), counts);
}

// What the steps of one walk may be, in world length.
struct Pace {
    // Steps end on multiples of this, and are at most so many of it long.
    step: f32,
    most_steps: f32,
    // The edge of missing data is found to within the first, and may itself be off by the second.
    finest: f32,
    edge_slack: f32,
}

fn pace_of(walk: Walk) -> Pace {
    let step = walk.step + walk.nudge;
    let cells = walk.speed * step / (walk.lattice.voxel * walk.lattice.native);
    let most_steps = clamp(STEP_REACH / max(cells.x, max(cells.y, cells.z)), 1.0, 4.0);
    // A display volume's data end at the nearest voxel, and a radar's beams exactly.
    let edge_slack = select(min(step, 0.25 * abs(walk.lattice.voxel.z / walk.speed.z)), 0.0, walk.lattice.is_polar);
    return Pace(step, most_steps, step * select(0.13, 0.005, EXACT) + walk.nudge, edge_slack);
}

// Where the first of a round's steps from `a` ends, and how long the others are.
fn usual_steps(state: RayState, ray: Ray, walk: Walk, pace: Pace, a: Sample, has_jumped: bool) -> vec2f {
    // A step's error grows with the square of its length, and shows as far as light is left.
    var steps = clamp(GROWTH * inverseSqrt(light_left(state)), 1.0, pace.most_steps);
    #if POLAR
        // A batch must hold for longer.
        let leap = (state.visible.x - a.value) * walk.lattice.leap * select(1.0, 0.7, BATCHED);
        steps = max(steps, min(leap * f32((a.known == 1.0) & !has_jumped), LONGEST_LEAP));
    #endif
    #if EXACT
        let length = local_step(walk) * steps + walk.nudge;
        return vec2f(a.t + length, length);
    #else
        let length = floor(steps) * pace.step;
        return vec2f(step_before(ray, pace.step, a.t + 0.05 * pace.step) + length, length);
    #endif
}

// Steps on from `start` until `pause` or the walk's end, and tells where it has got to. It is one loop,
// so that a ray in cloud and a neighbour that is still skipping do not wait for each other.
fn step_through(state: ptr<function, RayState>, ray: Ray, walk: Walk, start: f32, pause: f32) -> f32 {
    let end = min(pause, walk.end);
    let pace = pace_of(walk);
    var a = unseen_at(start);
    // While closing in on an edge: a point past it.
    var past_edge = FAR;
    loop {
        let narrows = past_edge < FAR;
        var enter = a.t;
        if (a.medium.a == 0.0) & !narrows {
            enter = next_occupied(walk, a.t).enter;
        }
        // Landing on the unskipped ray's own steps keeps the cells' outlines out of the picture.
        let landing = select(step_before(ray, pace.step, enter), walk.end, enter >= walk.end);
        let jumps = (landing > a.t + 0.5 * pace.step) | (enter >= walk.end);
        a.t = select(a.t, landing, jumps);
        if BATCHED | (a.t < end) {
            let short = max((past_edge - a.t) / NARROWING, select(0.9 * pace.finest, 0.0, BATCHED));
            let steps = select(usual_steps(*state, ray, walk, pace, a, jumps), vec2f(a.t + short, short), narrows);
            // A step of no length takes the first sample.
            let is_unseen = jumps | (a.known == UNSEEN);
            let first = select(steps.x, steps.x - steps.y, is_unseen);
            let ends = max(min(first + steps.y * vec4f(0.0, 1.0, 2.0, 3.0), vec4f(min(end, past_edge))), vec4f(a.t));
            var round = Round(a, pace.finest, FAR, 0.0);
            step_to(state, ray, walk, &round, select(ends.x, a.t, is_unseen));
            #if BATCHED
                step_to(state, ray, walk, &round, ends.y);
                step_to(state, ray, walk, &round, ends.z);
                step_to(state, ray, walk, &round, ends.w);
            #endif
            a = round.last;
            let is_found = round.past_edge - a.t <= NARROWING * pace.finest;
            opacity_error += select(0.0, (a.medium.a + round.beyond) * pace.edge_slack * (*state).air_per_length * (*state).clear, is_found);
            past_edge = min(round.past_edge, select(past_edge, FAR, a.t >= past_edge));
        }
        continuing {
            break if !((a.t < end) & (light_left(*state) > LEAST_LIGHT));
        }
    }
    return a.t;
}

// From `start` up to `pause`. `span` is where the ray is in the layer's box, and `light` the share
// that the layers in front let through.
fn integrate(layer: u32, ray: Ray, start: f32, pause: f32, span: vec2f, light: f32) -> Accumulated {
    var state = start_state(layer, light);
    var t = start;
    if t < min(pause, span.y) {
        loop {
            t = step_through(&state, ray, walk_from(layer, ray, t, span.y), t, pause);
            continuing {
                break if !STRETCHES || !(t < min(pause, span.y) && light_left(state) > LEAST_LIGHT);
            }
        }
    }
    opacity_error += state.value_error * layers.list[layer].sensitivity;
    return Accumulated(vec4f(state.color, 1.0 - state.clear), state.densest, select(t, FAR, t >= span.y));
}
