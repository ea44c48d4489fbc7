// How an isosurface, or a lit volume, looks.

// The share of the sun's and of the sky's light that arrives.
@group(0) @binding(BindLight) var light_volume: texture_3d<f32>;
@group(0) @binding(BindLand) var coasts: texture_2d<f32>;

// What is left of a colour in the deepest shade, so that it can still be found in the legend.
const DARKEST_VOLUME = 0.4;
const DARKEST_SURFACE = 0.55;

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

fn light_at(world: vec3f) -> vec2f {
    var point = world * layers.light_scale + layers.light_offset;
    #if WRAPS
        let period = 1.0 - 2.0 * LIGHT_MARGIN;
        point.x -= period * floor((point.x - LIGHT_MARGIN) / period) * f32(layers.light_wraps);
    #endif
    return textureSampleLevel(light_volume, linear, point, 0.0).xy;
}

fn contrasting(color: vec3f) -> vec3f {
    return vec3f(select(0.08, 0.95, dot(color, vec3f(0.3, 0.59, 0.11)) < 0.27));
}

// Only the sky's light is taken away, as the direct light on a surface follows the camera.
fn surface_look(layer: u32, world: vec3f, gradient: vec3f, direction: vec3f) -> vec4f {
    let bent = bent_at(world);
    var color = shade(surface_color(layer, world), bent.axes * (gradient / bent.lengths), bent.axes * (direction * bent.lengths));
    #if COASTS
        let uv = (world.xy - layers.coasts.xy) / (layers.coasts.zw - layers.coasts.xy);
        let line = textureSampleLevel(coasts, linear, uv, 0.0).x * f32(all(uv == saturate(uv)) & (color.a >= 1.0));
        // On a steep side a line would be drawn out into a curtain.
        let flatness = saturate(4.0 * abs(normalize(gradient + direction * 1e-15).z) - 0.6);
        color = vec4f(mix(color.rgb, contrasting(color.rgb), line * flatness), color.a);
    #endif
    #if LIT
        // A little off the surface, or it would stand in its own shade.
        let outward = faceForward(normalize(gradient + direction * 1e-15), direction, gradient);
        let voxel = 1.0 / (vec3f(textureDimensions(light_volume)) * layers.light_scale);
        let shadow = (1.0 - light_at(world + 1.5 * outward * voxel).y) * layers.list[layer].lit;
        color = vec4f(color.rgb * mix(1.0, DARKEST_SURFACE, shadow), color.a);
    #endif
    return color;
}

// What a volume's colour is multiplied by, where `clear` of its light reaches the eye. What is seen lies some way
// inside, so only the light that is lost beyond that counts as shade: the sunny side has the legend's colours.
fn brightness_at(layer: u32, world: vec3f, clear: f32) -> f32 {
    let shadow = saturate(1.0 - light_at(world) / max(clear, 0.05));
    return mix(1.0, DARKEST_VOLUME, dot(shadow, vec2f(0.75, 0.25)) * layers.list[layer].lit);
}
