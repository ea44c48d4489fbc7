// Slices and the faces of cuts: any triangles, coloured by the exact sampler or from an ensemble's members.

const HATCH_COLOR = vec4f(0.5, 0.5, 0.5, 1.0) * 0.45;
// In pixels.
const HATCH_SPACING = 8u;

// Translucent slices, or veils, are peeled off from the back. These hold the depth of what has been
// drawn, and of the next veil.
@group(0) @binding(BindSliceDepth) var slice_depth: texture_2d<f32>;
@group(0) @binding(BindVeilDepth) var veil_depth: texture_2d<f32>;
// Depths within this factor count as one, since two pipelines need not round alike.
const SAME_DEPTH = 1.0001;

struct OnSlice {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) @interpolate(flat, either) layer: u32,
    @location(2) post: f32,
    @location(3) clearance: f32,
}

@vertex
fn place(@location(0) point: vec4f, @location(1) post: f32) -> OnSlice {
    let z = select(point.z, 0.0, layers.list[u32(point.w)].is_flat != 0u);
    let bent = bent_at(vec3f(point.xy, z)).point;
    let clip = view.clip_from_bent * vec4f(bent, 1.0);
    return OnSlice(clip * vec4f(1.0, 1.0, 1.0 + layers.list[u32(point.w)].depth_bias, 1.0), point.xyz, u32(point.w), post, clearance(bent, z));
}

fn point_of(in: OnSlice) -> vec3f {
    return clamp(in.world, layers.list[in.layer].low, layers.list[in.layer].high);
}

fn is_face(in: OnSlice) -> bool {
    return layers.list[in.layer].slice_opacity == 0.0;
}

fn is_drawn_already(in: OnSlice) -> bool {
    return in.clip.z <= SAME_DEPTH * textureLoad(slice_depth, vec2u(in.clip.xy), 0).x;
}

// The depth test keeps the farthest.
@fragment
fn peel(in: OnSlice) {
    if is_drawn_already(in) || in.clearance < 0.0 {
        discard;
    }
}

fn is_clear(in: OnSlice, value: f32) -> bool {
    return in.clearance < 0.0 || (!is_face(in) && palette_color(in.layer, value).a == 0.0);
}

// The gates follow from the place on the map alone.
fn sample_sweep(layer: u32, plane: vec2f) -> vec2f {
    var region = regions[2u * layer];
    region.blend = select(region.blend, BLEND_NEAREST, layers.list[layer].is_sharp != 0u);
    let local = grid_index_at(region, plane * region.voxel_scale.xy + region.voxel_offset.xy) * region.local_scale.xy + region.local_offset.xy;
    let turn = length(local) / EFFECTIVE_RADIUS_KM;
    let around = vec2f(1.0 - turn * turn / 2.0, turn * (1.0 - turn * turn / 6.0));
    let range = EFFECTIVE_RADIUS_KM * around.y / dot(layers.list[layer].elevation, around * vec2f(1.0, -1.0));
    let azimuth = angles(local.xx, local.yy).x;
    let gates = gates_around(region, layers.list[layer].sweep, vec2f(range, azimuth + select(0.0, 360.0, azimuth < 0.0)), 1.0);
    let shape = lookup(region.sweeps + 2 * layers.list[layer].sweep);
    return select(blend_gates(region, gates, Gates(gates.codes, vec4f(0.0), gates.scale)), MISSING, shape.x + shape.y * range > shape.z - 0.5);
}

fn sample_own(in: OnSlice) -> vec2f {
    #if SWEEPS
        if layers.list[in.layer].sweep >= 0 {
            return sample_sweep(in.layer, point_of(in).xy);
        }
    #endif
    return sample_layer(in.layer, point_of(in));
}

// Missing too where the layer does not show it.
fn sample_slice(in: OnSlice) -> vec2f {
    #if MEMBERS
        if ensembles[in.layer].whole.last.x > 0.0 {
            return select(sample_members(in.layer, point_of(in), in.post), MISSING, is_masked(in.layer, point_of(in)));
        }
    #endif
    let sample = sample_own(in);
    let visible = layers.list[in.layer].visible;
    var shows = sample.x >= visible.x && sample.x <= visible.y && !is_masked(in.layer, point_of(in));
    if is_face(in) && layers.list[in.layer].color.a == 0.0 {
        shows &= medium_between(table_of(in.layer), sample.x, sample.x).a > 0.0;
    }
    return select(MISSING, sample, select(shows, !is_face(in), sample.y < 0.0));
}

@fragment
fn paint(in: OnSlice) -> @location(0) vec4f {
    let normal = normalize(cross(dpdx(in.world), dpdy(in.world)));
    var opacity = 1.0;
    if GLOBE && in.clearance < 0.0 {
        discard;
    }
    #if VEILS
        if is_drawn_already(in) || in.clip.z > SAME_DEPTH * textureLoad(veil_depth, vec2u(in.clip.xy), 0).x {
            discard;
        }
        opacity = layers.list[in.layer].slice_opacity;
    #endif
    let sample = sample_slice(in);
    if sample.y == RANGE_FOLDED {
        return FOLDED_COLOR * opacity;
    }
    if sample.y == NO_DATA && u32(in.clip.x + in.clip.y) % HATCH_SPACING == 0u {
        return HATCH_COLOR * opacity;
    }
    if sample.y < 0.0 || is_clear(in, sample.x) {
        discard;
    }
    var color = palette_color(in.layer, sample.x).rgb;
    if layers.list[in.layer].color.a > 0.0 {
        color = surface_color(in.layer, point_of(in)).rgb;
    }
    return vec4f(color * select(1.0, face_brightness(normal), is_face(in)), 1.0) * opacity;
}

@fragment
fn pick(in: OnSlice) -> Picked {
    let sample = sample_slice(in);
    if sample.y < 0.0 || is_clear(in, sample.x) {
        discard;
    }
    return picked_at(in.layer, point_of(in), sample);
}
