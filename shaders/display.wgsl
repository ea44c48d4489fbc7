// The quick way to sample: one filtered read of a display volume. They are stacked along z in one texture.

@group(0) @binding(4) var display: texture_3d<f32>;

// Set when an error bound could show in this pixel. The pixel is then traced again with EXACT.
var<private> doubt: bool;

// How a ray sees one window. Points are in voxels for the exact sampler, else in texture coordinates.
struct Lattice {
    window: u32,
    // point = world * scale + offset
    scale: vec3f,
    offset: vec3f,
    // The points of the first voxel, and from there to the next and to the last.
    first: vec3f,
    voxel: vec3f,
    extent: vec3f,
    wraps: bool,
    // Voxels in one native cell or level.
    native: vec3f,
    cells_per_voxel: vec3f,
    skip_z: f32,
}

fn lattice_of_window(w: u32) -> Lattice {
    let voxel = select(layers.display_texel, vec3f(1.0), EXACT);
    let first = select(vec3f(0.5, 0.5, 0.5 + windows[w].display_z) * voxel, vec3f(0.0), EXACT);
    return Lattice(
        w,
        windows[w].voxel_scale * voxel,
        windows[w].voxel_offset * voxel + first,
        first,
        voxel,
        windows[w].last_voxel * voxel,
        WRAPS && windows[w].period > 0.0,
        vec3f(1.0, 1.0, windows[w].level_spacing),
        windows[w].cells_per_voxel,
        windows[w].skip_z,
    );
}

// Two branches, since software GPUs read a uniform at a fixed index many times faster.
fn lattice_of(layer: u32, in_detail: bool) -> Lattice {
    if DETAIL && in_detail {
        return lattice_of_window(2u * layer + 1u);
    }
    return lattice_of_window(2u * layer);
}

// The value, and a bound on its distance from the exact one.
fn sample_at(lattice: Lattice, point: vec3f) -> vec2f {
    if EXACT {
        return sample_exact(lattice.window, point);
    }
    return textureSampleLevel(display, linear, point, 0.0).xy;
}
