// The reference picture. It shares the camera, the exact sampler and the lighting with the
// product, and nothing of its display volumes, skipping, stepping or pre-integration.

const STEPS_PER_CELL = 6.0;
// llvmpipe ends all loops of a fragment after 65,535 rounds in total, so rays need a budget.
const MOST_STEPS = 1500.0;

fn field_at(layer: u32, ray: Ray, t: f32) -> vec2f {
    let world = point_at(ray, t);
    let inside = all(world >= layers.list[layer].low) && all(world <= layers.list[layer].high);
    let sides = vec4f(world, 1.0) * mat3x4f(layers.list[layer].cuts[0], layers.list[layer].cuts[1], layers.list[layer].cuts[2]);
    return select(MISSING, sample_layer(layer, world), inside && sides.x <= 0.0 && min(sides.y, sides.z) <= 0.0);
}

// The region at a point, and the point in it.
fn lattice_at(layer: u32, world: vec3f, point: ptr<function, vec3f>) -> Lattice {
    let lattice = lattice_of_region(region_at(layer, world));
    *point = world * lattice.scale + lattice.offset;
    (*point).x -= select(0.0, lattice.extent.x * floor((*point).x / lattice.extent.x), lattice.wraps);
    return lattice;
}

fn side_of(layer: u32, sample: vec2f) -> f32 {
    return select(select(-1.0, 1.0, sample.x >= layers.list[layer].level), 0.0, sample.y < 0.0);
}

// The crossing between two points that differ in side or in being missing; FAR if there is none.
fn crossing(layer: u32, ray: Ray, span: vec2f, sides: vec2f) -> f32 {
    var ends = span;
    var known = sides;
    for (var n = 0; n < 12; n++) {
        let t = 0.5 * (ends.x + ends.y);
        let side = side_of(layer, field_at(layer, ray, t));
        // Of two changes in one step, keep the one that is a crossing.
        let end = u32(side != known.x && side * known.y != -1.0);
        ends[end] = t;
        known[end] = side;
    }
    return select(FAR, 0.5 * (ends.x + ends.y), known.x * known.y == -1.0);
}

fn trace(ray: Ray, ray_end: f32) -> Traced {
    var span = vec2f(FAR, 0.0);
    var step = FAR;
    for (var i = 0u; i < SURFACES + VOLUMES; i++) {
        let own = span_in_box(ray, layers.list[i].low, layers.list[i].high);
        span = select(span, vec2f(min(span.x, own.x), max(span.y, own.y)), own.x < own.y);
        let w = 2u * i + u32(layers.details[i].x < 1e7);
        let pace = abs(max(abs(ray.direction), abs(heading_at(ray, ray_end))) * regions[w].voxel_scale / vec3f(vec2f(regions[w].cell_spacing), regions[w].level_spacing));
        step = min(step, 1.0 / (STEPS_PER_CELL * max(pace.x, max(pace.y, pace.z))));
    }
    span.y = min(span.y, ray_end);
    let count = min(ceil((span.y - span.x) / step), MOST_STEPS);
    step = (span.y - span.x) / count;

    var color = vec4f(0.0);
    var sides: array<f32, max(SURFACES, 1u)>;
    for (var n = 0.0; n <= count && span.x < span.y && color.a < 0.9995; n += 1.0) {
        let t = span.x + n * step;
        var hits: array<f32, max(SURFACES, 1u)>;
        for (var i = 0u; i < SURFACES; i++) {
            let side = side_of(i, field_at(i, ray, t));
            hits[i] = FAR;
            if side != sides[i] && n > 0.0 {
                hits[i] = crossing(i, ray, vec2f(t - step, t), vec2f(sides[i], side));
            }
            sides[i] = side;
        }
        for (var turn = 0u; turn < SURFACES; turn++) {
            var first = 0u;
            for (var i = 1u; i < SURFACES; i++) {
                first = select(first, i, hits[i] < hits[first]);
            }
            if hits[first] < FAR {
                let world = point_at(ray, hits[first]);
                var point: vec3f;
                let lattice = lattice_at(first, world, &point);
                let gradient = slope_at(lattice, point, layers.list[first].level).gradient;
                color += (1.0 - color.a) * surface_look(first, world, gradient, heading_at(ray, hits[first])) * f32(!is_masked(first, world));
                hits[first] = FAR;
            }
        }
        var medium = vec4f(0.0);
        for (var i = SURFACES; i < SURFACES + VOLUMES && n < count; i++) {
            let sample = field_at(i, ray, t + 0.5 * step);
            let world = point_at(ray, t + 0.5 * step);
            var own = medium_between(table_of(i), sample.x, sample.x) * f32(sample.y >= 0.0 && !is_masked(i, world));
            #if LIT
                own = vec4f(own.rgb * brightness_at(i, world, 1.0 - color.a), own.a);
            #endif
            medium += own;
        }
        let alpha = 1.0 - exp(-medium.a * step * layers.air_per_length);
        color += (1.0 - color.a) * alpha * medium / max(medium.a, 1e-20);
    }
    return Traced(color, -1, 0.0);
}
