// How an isosurface looks.

// The normal is the difference over one native cell or level to either side. It varies
// smoothly, where the field's own gradient would show every cell as a facet.
fn gradient_reach(w: u32) -> vec3f {
    return vec3f(0.75, 0.75, windows[w].level_spacing);
}

// The corners of the box over which the gradient is taken; it is one-sided at the domain's edge.
fn gradient_box(w: u32, voxel: vec3f) -> mat2x3f {
    let reach = gradient_reach(w);
    let open = vec3f(select(0.0, 1e9, windows[w].period > 0.0), 0.0, 0.0);
    return mat2x3f(max(voxel - reach, -open), min(voxel + reach, windows[w].last_voxel + open));
}

fn axis_point(w: u32, voxel: vec3f, corner: vec3f, axis: i32) -> vec3f {
    return wrap_voxel(w, select(voxel, corner, vec3i(0, 1, 2) == vec3i(axis)));
}

// In world space, at a point where the field is `level`. Beside missing data it is one-sided.
fn exact_gradient(w: u32, voxel: vec3f, level: f32) -> vec3f {
    let box = gradient_box(w, voxel);
    var rise = vec3f(0.0);
    var run = vec3f(1e-6);
    for (var n = 0; n < 6; n++) {
        let corner = select(box[0], box[1], (n & 1) == 1);
        let sample = sample_exact(w, axis_point(w, voxel, corner, n >> 1u));
        let along = vec3f(vec3i(0, 1, 2) == vec3i(n >> 1u)) * f32(sample.y >= 0.0);
        rise += along * (sample.x - level) * select(-1.0, 1.0, (n & 1) == 1);
        run += along * abs(corner - voxel);
    }
    return rise / run * windows[w].voxel_scale;
}

// Premultiplied colour. Both sides are lit alike.
fn shade(color: vec4f, gradient: vec3f, direction: vec3f) -> vec4f {
    // Scaled first: a gradient per km may be too small to square.
    let scaled = gradient / max(max(abs(gradient.x), abs(gradient.y)), max(abs(gradient.z), 1e-30));
    let unit = normalize(scaled + direction * 1e-6);
    let normal = select(unit, -unit, dot(unit, direction) > 0.0);
    let facing = -dot(normal, direction);
    let diffuse = 0.30 + 0.10 * normal.z + 0.44 * max(dot(normal, view.light), 0.0) + 0.26 * facing;
    var glint = max(dot(normal, normalize(view.light - direction)), 0.0);
    glint *= glint;
    glint *= glint;
    glint *= glint;
    glint *= glint;
    // A slanted ray stays longer in a thin shell, which outlines a translucent surface.
    let alpha = color.a / mix(max(facing, 0.2), 1.0, color.a);
    return vec4f(min(color.rgb * diffuse + 0.14 * glint * glint, vec3f(1.0)), 1.0) * alpha;
}
