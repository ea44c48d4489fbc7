// How an isosurface, or a lit volume, looks.

// The normal is the difference over this many native cells or levels to either side. It varies
// smoothly, where the field's own gradient would show every cell as a facet.
const GRADIENT_REACH = vec3f(0.75, 0.75, 1.0);

struct Slope {
    // Per world length.
    gradient: vec3f,
    // A bound on the sum of its errors.
    error: f32,
}

// At a point where the field is `level`. At the domain's edge and beside missing data it is one-sided.
fn slope_at(lattice: Lattice, point: vec3f, level: f32) -> Slope {
    let reach = GRADIENT_REACH * lattice.native * lattice.voxel;
    // The inset keeps the filter off the next region's texels.
    let inset = lattice.voxel * select(0.002, 0.0, EXACT);
    var low = max(point - reach, lattice.first + inset);
    var high = min(point + reach, lattice.first + lattice.extent - inset);
    var back = point - low;
    var ahead = high - point;
    if WRAPS && lattice.wraps {
        low.x = point.x - reach.x + select(0.0, lattice.extent.x, back.x < reach.x * 0.999);
        high.x = point.x + reach.x - select(0.0, lattice.extent.x, ahead.x < reach.x * 0.999);
        back.x = reach.x;
        ahead.x = reach.x;
    }

    var values: mat2x3f;
    var errors: mat2x3f;
    #if EXACT
        // A loop, so that the exact sampler is compiled once.
        var n = 0;
        loop {
            let here = vec3i(0, 1, 2) == vec3i(n >> 1u);
            let sample = sample_at(lattice, select(point, select(low, high, (n & 1) == 1), here));
            values[n & 1] = select(values[n & 1], vec3f(sample.x), here);
            errors[n & 1] = select(errors[n & 1], vec3f(sample.y), here);
            continuing {
                n++;
                break if n == 6;
            }
        }
    #else
        let before = samples_around(lattice, point, low);
        let after = samples_around(lattice, point, high);
        values = mat2x3f(before[0], after[0]);
        errors = mat2x3f(before[1], after[1]);
    #endif
    let has_low = errors[0] >= vec3f(0.0);
    let has_high = errors[1] >= vec3f(0.0);
    let run = select(vec3f(0.0), back, has_low) + select(vec3f(0.0), ahead, has_high);
    let per_length = lattice.scale / max(run, 1e-4 * reach);
    let rise = select(vec3f(level), values[1], has_high) - select(vec3f(level), values[0], has_low);
    return Slope(rise * per_length, dot(max(errors[0], vec3f(0.0)) + max(errors[1], vec3f(0.0)), per_length));
}

// Values and errors at `point` moved to `corner` along each axis in turn.
fn samples_around(lattice: Lattice, point: vec3f, corner: vec3f) -> mat2x3f {
    let x = sample_at(lattice, vec3f(corner.x, point.yz));
    let y = sample_at(lattice, vec3f(point.x, corner.y, point.z));
    let z = sample_at(lattice, vec3f(point.xy, corner.z));
    return mat2x3f(x.x, y.x, z.x, x.y, y.y, z.y);
}

// Premultiplied colour. Both sides are lit alike.
fn shade(color: vec4f, gradient: vec3f, direction: vec3f) -> vec4f {
    let unit = normalize(gradient + direction * 1e-15);
    let toward = dot(unit, direction);
    let normal = unit * select(1.0, -1.0, toward > 0.0);
    let facing = abs(toward);
    let lit = dot(normal, view.light);
    let diffuse = 0.32 + 0.10 * normal.z + 0.46 * max(lit, 0.0) + 0.26 * facing;
    // The cosine between the reflected ray and the light.
    var glint = max(dot(direction, view.light) + 2.0 * facing * lit, 0.0);
    glint *= glint;
    glint *= glint;
    // A slanted ray stays longer in a thin shell, which outlines a translucent surface.
    let alpha = color.a / mix(max(facing, 0.2), 1.0, color.a);
    return vec4f(min(color.rgb * diffuse + 0.14 * glint * glint, vec3f(1.0)), 1.0) * alpha;
}

// Shades a medium as a surface where the field is steep, and leaves an even haze as it is.
fn lit_medium(layer: u32, lattice: Lattice, point: vec3f, value: f32, medium: vec4f, direction: vec3f) -> vec4f {
    let gradient = slope_at(lattice, point, value).gradient;
    let shaded = shade(medium / medium.a, gradient, direction) * medium.a;
    return mix(medium, shaded, saturate(length(gradient) * layers.list[layer].relief));
}
