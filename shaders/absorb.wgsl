// What one step through a volume adds to a pixel.
//
// Where a transfer function changes little in a step, samples are post-classified: the medium is taken as
// straight from one to the next. With PRE_INTEGRATED the field is taken as straight instead, and the step gets the mean of the
// transfer function over its values, which keeps thin features but takes a second read.

// One volume along one ray.
struct RayState {
    layer: u32,
    table: Table,
    visible: vec2f,
    air_per_length: f32,
    // The share of its light that the layers in front let through.
    light: f32,
    // Premultiplied, and the share of light that is left.
    color: vec3f,
    clear: f32,
    densest: vec2f,
    // The sum of each step's air times the bound on its value, as far as that shows.
    value_error: f32,
}

// The sum of the bounds on what each step may have got wrong.
var<private> opacity_error: f32;
// With SLABS, a step that ends before this only gives the next one its bend.
var<private> lead_in: f32;

fn start_state(layer: u32, light: f32) -> RayState {
    let visible = layers.list[layer].visible;
    return RayState(layer, table_of(layer), visible, layers.air_per_length, light, vec3f(0.0), 1.0, vec2f(0.0), 0.0);
}

fn light_left(state: RayState) -> f32 {
    return state.light * state.clear;
}

// A sample on a ray.
struct Sample {
    t: f32,
    value: f32,
    error: f32,
    // 1 where the field has a value, 0 where it is missing, or UNSEEN.
    known: f32,
    // With PRE_INTEGRATED, the mean over the step that ends here.
    medium: vec4f,
    // With PRE_INTEGRATED: that step's slope and length.
    slope: vec2f,
    mask: vec2f,
}

fn unseen_at(t: f32) -> Sample {
    return Sample(t, 0.0, 0.0, UNSEEN, vec4f(0.0), vec2f(0.0, FAR), MISSING);
}

// `b` if it counts. They have the same `t` if not.
fn either(a: Sample, b: Sample, counts: bool) -> Sample {
    return Sample(
        b.t,
        select(a.value, b.value, counts),
        0.0,
        select(a.known, b.known, counts),
        select(a.medium, b.medium, counts),
        select(a.slope, b.slope, counts),
        select(a.mask, b.mask, counts),
    );
}

fn take_sample(state: RayState, ray: Ray, walk: Walk, t: f32) -> Sample {
    let sample = sample_on(walk, t);
    var taken = unseen_at(t);
    taken.value = sample.x;
    taken.error = sample.y;
    taken.known = f32(sample.y >= 0.0);
    taken.medium = medium_at(state.table, sample);
    #if MASKS
        if layers.list[state.layer].is_masked != 0u {
            taken.mask = mask_at(state.layer, ray.origin + ray.direction * t);
        }
    #endif
    return taken;
}

// `end` with the mean medium of the step from `a`. Half of a step across an edge counts.
fn averaged(table: Table, walk: Walk, a: Sample, end: Sample) -> Sample {
    var b = end;
    let length = b.t - a.t;
    let is_whole = a.known * b.known == 1.0;
    // A chord cuts off each bend, by a twelfth of its second difference on average.
    let slope = (b.value - a.value) / max(length, 0.01 * walk.step);
    let bend = (a.slope.x - slope) * length * length / (6.0 * (length + a.slope.y));
    let most_shift = 0.02 * COLOR_COUNT / table.scale.y;
    let shift = select(0.0, clamp(bend, -most_shift, most_shift), !EXACT && is_whole);
    b.slope = vec2f(slope, select(FAR, length, is_whole && length > 0.2 * walk.step));
    let jumps = POLAR && EXACT && walk.lattice.is_polar && abs(b.value - a.value) > regions[walk.lattice.region].jump;
    let front = select(b.value, a.value, a.known == 1.0 && !jumps);
    let back = select(a.value, b.value, b.known == 1.0);
    b.medium = medium_between(table, front + shift, back + shift) * (0.5 * (a.known + b.known));
    return b;
}

// Adds the step from `a` to `end`, and gives the next one its start.
fn absorb(state: ptr<function, RayState>, ray: Ray, walk: Walk, a: Sample, end: Sample) -> Sample {
    let layer = (*state).layer;
    let clear = (*state).clear;
    var b = end;
    var extinction = 0.5 * (a.medium.a + b.medium.a);
    #if PRE_INTEGRATED
        b = averaged((*state).table, walk, a, end);
        extinction = b.medium.a;
    #endif
    var air = (b.t - a.t) * (*state).air_per_length;
    if MASKS && layers.list[layer].is_masked != 0u {
        let unmasked = share_unmasked(layer, select(b.mask, a.mask, a.known == 1.0), select(a.mask, b.mask, b.known == 1.0));
        opacity_error += 0.25 * unmasked.y * extinction * air * clear;
        air *= unmasked.x;
    }
    let depth = select(0.0, extinction * air, !SLABS || b.t > lead_in);

    // The front of a step hides some of its back, so its colour leans that way.
    var medium = a.medium * (1.0 + depth * (1.0 / 3.0)) + b.medium;
    #if PRE_INTEGRATED
        let length = b.t - a.t;
        let lean = select(0.0, min(depth / 6.0, 0.7) * length / (length + a.slope.y), a.medium.a > 0.0 && !LIT);
        medium = mix(b.medium, a.medium * (b.medium.a / max(a.medium.a, 1e-20)), lean);
    #endif
    #if LIT
        #if !PICK
            if layers.list[layer].relief * depth > 0.0 {
                let share = select(b.known, 0.5 / (1.0 + 0.3 * depth), a.known == b.known);
                let point = walk.origin + walk.direction * mix(a.t, b.t, share);
                medium = lit_medium(layer, walk.lattice, point, mix(a.value, b.value, share), medium, ray.direction);
            }
        #endif
    #endif
    (*state).clear = clear * exp(-depth);
    let added = clear - (*state).clear;
    (*state).color += medium.rgb * (added / max(medium.a, 1e-20));
    if PICK && added > (*state).densest.x {
        (*state).densest = vec2f(added, 0.5 * (a.t + b.t));
    }

    let visible = (*state).visible;
    let may_show = max(visible.x - b.value, b.value - visible.y) < b.error;
    // A radar's errors change their sign from ray to ray.
    (*state).value_error += select(0.0, max(b.error, 0.0) * air * clear, may_show) * select(1.0, 0.1, walk.lattice.is_polar);
    return b;
}
