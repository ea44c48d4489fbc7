// What one step through a volume adds to a pixel.
//
// Where a transfer function changes little in a step, samples are post-classified: the medium is taken as
// straight from one to the next. With PRE_INTEGRATED the field is taken as straight instead, and the step gets the mean of the
// transfer function over its values, which keeps thin features but takes a second read.
//
// With TOGETHER all volumes lie on one lattice. They are walked as the first one, with their media added up.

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
    #if TOGETHER
        // The other volumes' values and slopes, FAR where they are missing, and a bound on their extinction's error.
        partners: vec4f,
        partner_slopes: vec4f,
        doubt: f32,
    #endif
}

fn unseen_at(t: f32) -> Sample {
    return Sample(
        t, 0.0, 0.0, UNSEEN, vec4f(0.0), vec2f(0.0, FAR), MISSING,
        #if TOGETHER
            vec4f(FAR), vec4f(FAR), 0.0,
        #endif
    );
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
        #if TOGETHER
            select(a.partners, b.partners, counts), select(a.partner_slopes, b.partner_slopes, counts), 0.0,
        #endif
    );
}

fn error_that_shows(sample: vec2f, visible: vec2f) -> f32 {
    return select(0.0, max(sample.y, 0.0), max(visible.x - sample.x, sample.x - visible.y) < sample.y);
}

fn take_sample(state: RayState, ray: Ray, walk: Walk, t: f32) -> Sample {
    let sample = sample_on(walk, t);
    var taken = unseen_at(t);
    taken.value = sample.x;
    taken.error = sample.y;
    taken.known = f32(sample.y >= 0.0);
    taken.medium = medium_at(state.table, sample);
    #if TOGETHER
        let point = display_point(walk.lattice, point_on(walk, t));
        for (var n = 1u; n < VOLUMES; n++) {
            let other = textureSampleLevel(display, linear, point + vec3f(0.0, walk.partners[n].xy), 0.0).xy;
            taken.partners[n] = select(other.x, FAR, other.y < 0.0);
            taken.medium += medium_at(table_of(SURFACES + n), other);
            taken.doubt += error_that_shows(other, layers.list[SURFACES + n].visible) * layers.list[SURFACES + n].sensitivity;
        }
    #endif
    #if MASKS
        if layers.list[state.layer].is_masked != 0u {
            taken.mask = mask_at(state.layer, point_at(ray, t));
        }
    #endif
    return taken;
}

// A chord cuts off each bend, by a twelfth of its second difference on average. A step is its slope and length.
fn bend_shift(table: Table, before: vec2f, step: vec2f) -> f32 {
    let most = 0.02 * COLOR_COUNT / table.scale.y;
    return clamp((before.x - step.x) * step.y * step.y / (6.0 * (step.y + before.y)), -most, most);
}

// `end` with the mean medium of the step from `a`. Half of a step across an edge counts.
fn averaged(table: Table, walk: Walk, a: Sample, end: Sample) -> Sample {
    var b = end;
    let length = b.t - a.t;
    let is_whole = a.known * b.known == 1.0;
    let slope = (b.value - a.value) / max(length, 0.01 * walk.step);
    let shift = select(0.0, bend_shift(table, a.slope, vec2f(slope, length)), !EXACT && is_whole);
    b.slope = vec2f(slope, select(FAR, length, is_whole && length > 0.2 * walk.step));
    let jumps = POLAR && EXACT && walk.lattice.is_polar && abs(b.value - a.value) > regions[walk.lattice.region].jump;
    let front = select(b.value, a.value, a.known == 1.0 && !jumps);
    let back = select(a.value, b.value, b.known == 1.0);
    b.medium = medium_between(table, front + shift, back + shift) * (0.5 * (a.known + b.known));
    #if TOGETHER
        for (var n = 1u; n < VOLUMES; n++) {
            let ends = vec2f(a.partners[n], b.partners[n]);
            let has_ends = ends < vec2f(FAR);
            let own = vec2f((ends.y - ends.x) / max(length, 0.01 * walk.step), length);
            b.partner_slopes[n] = select(FAR, own.x, all(has_ends));
            let bend = bend_shift(table_of(SURFACES + n), vec2f(a.partner_slopes[n], a.slope.y), own);
            let known = select(ends.yx, ends, has_ends) + select(0.0, bend, max(a.partner_slopes[n], b.partner_slopes[n]) < FAR);
            b.medium += medium_between(table_of(SURFACES + n), known.x, known.y) * dot(vec2f(has_ends), vec2f(0.5));
        }
    #endif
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
        let lean = select(0.0, min(depth / 6.0, 0.7) * length / (length + a.slope.y), a.medium.a > 0.0);
        medium = mix(b.medium, a.medium * (b.medium.a / max(a.medium.a, 1e-20)), lean);
    #endif
    #if LIT
        // What is seen of a step lies toward its front, and toward its denser end.
        let share = 0.5 / (1.0 + 0.3 * depth);
        let denser = select((b.medium.a - a.medium.a) / max(6.0 * (a.medium.a + b.medium.a), 1e-20), 0.0, PRE_INTEGRATED);
        let seen = mix(a.t, b.t, share + denser);
        // A proxy slice does not know what is in front of it.
        let reaching = select(light_left(*state) * exp(-depth * share), 0.5, SLABS);
        medium = vec4f(medium.rgb * brightness_at(layer, point_at(ray, seen), reaching), medium.a);
    #endif
    (*state).clear = clear * exp(-depth);
    let added = clear - (*state).clear;
    (*state).color += medium.rgb * (added / max(medium.a, 1e-20));
    if PICK && added > (*state).densest.x {
        (*state).densest = vec2f(added, 0.5 * (a.t + b.t));
    }

    // A radar's errors change their sign from ray to ray.
    (*state).value_error += error_that_shows(vec2f(b.value, b.error), (*state).visible) * air * clear * select(1.0, 0.1, walk.lattice.is_polar);
    #if TOGETHER
        opacity_error += b.doubt * air * clear;
    #endif
    return b;
}
