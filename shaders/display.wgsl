// The quick way to sample: one filtered read of a display volume. They share one texture.

@group(0) @binding(BindDisplay) var display: texture_3d<f32>;
@group(0) @binding(BindPolarDisplay) var polar_display: texture_3d<f32>;

// Set when an error bound could show in this pixel. The pixel is then traced again with EXACT.
var<private> needs_refinement: bool;
// No surface can lie before this distance, so the exact pass looks for them from there.
var<private> trusted: f32 = FAR;

// A moment's display volume has no room for a bound, so this stands for its smoothing.
const MOMENT_ERROR = 0.01;

// How a ray sees one region. Points are in voxels for the exact sampler and for a polar region, else in texture coordinates.
struct Lattice {
    region: u32,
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
    slice_map: i32,
    is_polar: bool,
    is_moment: bool,
    radar: Radar,
    // From beam coordinates to texture coordinates, and the greatest of those along x.
    polar_scale: vec3f,
    polar_offset: vec3f,
    last_gate: f32,
    leap: f32,
}

fn lattice_of_region(w: u32) -> Lattice {
    let in_voxels = EXACT || is_polar(w);
    let voxel = select(layers.display_texel, vec3f(1.0), in_voxels);
    let origin = vec3f(0.0, regions[w].display_origin);
    let first = select((origin + 0.5) * voxel, vec3f(0.0), in_voxels);
    return Lattice(
        w,
        regions[w].voxel_scale * voxel,
        regions[w].voxel_offset * voxel + first,
        first,
        voxel,
        regions[w].last_voxel * voxel,
        WRAPS && regions[w].period > 0.0,
        vec3f(vec2f(select(1.0, regions[w].cell_spacing, POLAR)), regions[w].level_spacing),
        regions[w].cells_per_voxel,
        regions[w].skip_z,
        regions[w].slice_map,
        is_polar(w),
        MOMENTS && regions[w].blend != BLEND_ECHO,
        radar_of(w),
        vec3f(regions[w].polar_scale, 1.0) * layers.polar_texel,
        (origin + vec3f(regions[w].polar_offset, 0.5)) * layers.polar_texel,
        regions[w].last_gate * layers.polar_texel.x,
        regions[w].leap,
    );
}

// Two branches, since software GPUs read a uniform at a fixed index many times faster.
fn lattice_of(layer: u32, in_detail: bool) -> Lattice {
    #if DETAIL
        if in_detail {
            return lattice_of_region(2u * layer + 1u);
        }
    #endif
    return lattice_of_region(2u * layer);
}

// With UNEVEN, some display volume has the levels themselves as its slices.
fn display_point(lattice: Lattice, point: vec3f) -> vec3f {
    #if UNEVEN
        let slice = slice_at(lattice.slice_map, (point.z - lattice.first.z) * (1.0 / lattice.extent.z));
        return vec3f(point.xy, lattice.first.z + lattice.voxel.z * slice);
    #else
        return point;
    #endif
}

// The value, and a bound on its distance from the exact one.
fn sample_at(lattice: Lattice, point: vec3f) -> vec2f {
    #if EXACT
        return sample_exact(lattice.region, point);
    #else
        #if POLAR
            if lattice.is_polar {
                let beam = beam_coordinates(lattice.radar, point);
                let uvw = beam.xyz * lattice.polar_scale + lattice.polar_offset;
                let sample = textureSampleLevel(polar_display, linear, vec3f(min(uvw.x, lattice.last_gate), uvw.yz), 0.0).xy;
                #if MOMENTS
                    // See `resample_moment`.
                    if lattice.is_moment {
                        // Where its gates end it jumps, which only a surface shows.
                        let jumps = (sample.y > 1.01) | (HAS_SURFACES & (abs(sample.y - 0.5) < 0.49));
                        needs_refinement |= jumps & (beam.w > 0.0);
                        let moment = vec2f(sample.x / clamp(sample.y, 0.5, 1.0), select(MOMENT_ERROR, UNBOUNDED, jumps));
                        return select(MISSING, moment, (beam.w > 0.0) & (sample.y >= 0.5));
                    }
                #endif
                return select(MISSING, sample, beam.w > 0.0);
            }
        #endif
        return textureSampleLevel(display, linear, display_point(lattice, point), 0.0).xy;
    #endif
}

// At any point, which may be outside the channel's regions.
fn sample_channel(channel: u32, world: vec3f) -> vec2f {
    let lattice = lattice_of_region(region_at(channel, world));
    var point = world * lattice.scale + lattice.offset;
    if WRAPS && lattice.wraps {
        point.x -= lattice.extent.x * floor((point.x - lattice.first.x) / lattice.extent.x);
    }
    let inset = 0.002 * lattice.voxel;
    let inside = clamp(point, lattice.first + inset, lattice.first + lattice.extent - inset);
    return select(sample_at(lattice, inside), MISSING, any(abs(point - inside) > 10.0 * inset));
}
