// A ray's way through one region, and skipping the cells where a layer cannot show.
//
// A skip field holds, for each cell and each of the eight octants that a ray can head into, the
// side of the largest empty cube that starts at the cell and extends that way. Unlike a plain
// distance, it lets a ray leave a feature, or pass beside it, in one step.

@group(0) @binding(BindSkip) var skip: texture_3d<u32>;

// A polar region's cells are long, so a step in it may be this many times the usual where the
// field is far from what shows.
const LONGEST_LEAP = 3.0;

// A stretch of a ray that stays in one region, and on one side of its seam and of a cut. Everything that its
// loops need is worked out here, once.
struct Walk {
    lattice: Lattice,
    // The ray in the lattice's points; t is the world distance still.
    origin: vec3f,
    direction: vec3f,
    arc: Arc,
    // The most points that it passes in a unit of t.
    speed: vec3f,
    end: f32,
    // The layer's step size, as a distance.
    step: f32,
    // The ray in the texels of its octant's skip field.
    cell_origin: vec3f,
    cell_direction: vec3f,
    per_cell: vec3f,
    // A cell's near faces are passed at `cell * per_cell + cell_entry`.
    cell_entry: vec3f,
    // Enough to get off a face despite rounding.
    nudge: f32,
    // The whole stretch is cut away.
    is_cut: bool,
    #if TOGETHER
        // From the first volume to each: the texture coordinates along y and z, and the slices of the skip fields.
        partners: array<vec3f, max(VOLUMES, 1u)>,
    #endif
}

// Where a ray is on the positive side of a plane.
fn span_beyond(ray: Ray, plane: vec4f) -> vec2f {
    let bend = dot(plane.xyz, ray.direction * ray.arc.curl);
    let rate = onward(vec3f(dot(plane.xyz, ray.direction)), vec3f(bend), ray.arc.grace).x;
    let ahead = -dot(plane, vec4f(point_at(ray, ray.arc.enter), 1.0)) / rate;
    let t = arrival(Arc(ray.arc.enter, vec3f(bend / rate), 0.0), vec3f(ray.arc.enter + ahead)).x;
    return select(vec2f(t, FAR), vec2f(-FAR, t), rate < 0.0);
}

fn walk_from(layer: u32, ray: Ray, t: f32, span_end: f32) -> Walk {
    var end = span_end;
    var in_detail = false;
    let ahead = t + span_end * 1e-5;
    #if DETAIL
        let detail = layers.details[layer];
        let span = span_in_box(ray, vec3f(detail.xy, -1e9), vec3f(detail.zw, 1e9));
        if span.x < span.y && ahead < span.y {
            in_detail = ahead >= span.x;
            end = min(end, select(span.x, span.y, in_detail));
        }
    #endif
    var is_cut = false;
    #if CUTS
        let first = span_beyond(ray, layers.list[layer].cuts[1]);
        let second = span_beyond(ray, layers.list[layer].cuts[2]);
        let hole = vec2f(max(first.x, second.x), min(first.y, second.y));
        if hole.x < hole.y && ahead < hole.y {
            is_cut = ahead >= hole.x;
            end = min(end, select(hole.x, hole.y, is_cut));
        }
    #endif
    var lattice = lattice_of(layer, in_detail);
    lattice.native.x *= ray.stride;
    var origin = ray.origin * lattice.scale + lattice.offset;
    let direction = ray.direction * lattice.scale;
    let per_point = ray.per_unit / lattice.scale;
    let forward = select(vec3f(0.0), vec3f(1.0), per_point > vec3f(0.0));
    // A ray that runs along the seam or a cell's face is taken to be just past it, or it would crawl.
    let past = 2.0 * forward - 1.0;
    if WRAPS && lattice.wraps {
        let turns = (origin.x + direction.x * travelled(ray.arc, ahead).x - lattice.first.x) / lattice.extent.x;
        origin.x -= lattice.extent.x * floor(turns + past.x * 1e-6);
        end = min(end, max(arrival(ray.arc, (lattice.first + forward * lattice.extent - origin) * per_point).x, ahead));
    }
    let speed = max(max(abs(ray.direction), abs(heading_at(ray, end))), vec3f(1e-9)) * abs(lattice.scale);
    let crossings = 1.0 / speed * lattice.voxel * lattice.native * layers.list[layer].step_size.xxy;
    let step = min(crossings.x, min(crossings.y, crossings.z));

    let cells = lattice.cells_per_voxel / lattice.voxel;
    let octant = vec3f(vec2f(forward.x + 2.0 * forward.y, forward.z) * layers.octant_size, lattice.skip_z);
    let cell_origin = (origin - lattice.first) * cells + octant;
    let per_cell = per_point / cells;
    let nudge = step * 0.004 + end * 2e-6;
    let cell_entry = (1.0 - forward - cell_origin) * per_cell;
    let in_cell = cell_origin + past * 1e-3;
    #if TOGETHER
        var partners: array<vec3f, max(VOLUMES, 1u)>;
        for (var n = 1u; n < VOLUMES; n++) {
            // A surface has no partners.
            let other = lattice_of(select(layer, SURFACES + n, layer == SURFACES), in_detail);
            partners[n] = vec3f(other.first.yz - lattice.first.yz, other.skip_z - lattice.skip_z);
        }
    #endif
    return Walk(
        lattice, origin, direction, ray.arc, speed, end, step, in_cell, direction * cells, per_cell, cell_entry, nudge, is_cut,
        #if TOGETHER
            partners,
        #endif
    );
}

fn point_on(walk: Walk, t: f32) -> vec3f {
    return walk.origin + walk.direction * travelled(walk.arc, t);
}

fn sample_on(walk: Walk, t: f32) -> vec2f {
    return sample_at(walk.lattice, point_on(walk, t));
}

// The longest step from the last sample on. Few pixels are traced exactly, and they take more care.
fn local_step(walk: Walk) -> f32 {
    return select(walk.step, clamp(0.8 * local_spacing / walk.speed.z, walk.step / 16.0, 0.5 * walk.step), EXACT);
}

// A stretch of a walk in one occupied cell, or in a cube of empty ones.
struct Reach {
    enter: f32,
    leave: f32,
    is_empty: bool,
}

fn empty_side(cell: vec3f) -> f32 {
    return f32(textureLoad(skip, vec3i(cell), 0).x);
}

fn reach_from(walk: Walk, t: f32) -> Reach {
    let inside = t + walk.nudge;
    let cell = floor(walk.cell_origin + walk.cell_direction * travelled(walk.arc, inside));
    var side = empty_side(cell);
    #if TOGETHER
        for (var n = 1u; n < VOLUMES; n++) {
            side = min(side, empty_side(cell + vec3f(0.0, 0.0, walk.partners[n].z)));
        }
    #endif
    let exits = arrival(walk.arc, cell * walk.per_cell + walk.cell_entry + abs(walk.per_cell) * max(side, 1.0));
    let leave = min(max(min(exits.x, min(exits.y, exits.z)), inside), walk.end);
    let is_cut = CUTS & walk.is_cut;
    return Reach(t, select(leave, walk.end, is_cut), (side > 0.0) | is_cut);
}

// The first cell from `start` on in which the layer can show. If there is none, an empty one at the walk's end.
fn next_occupied(walk: Walk, start: f32) -> Reach {
    var reach = Reach(start, start, true);
    loop {
        reach = reach_from(walk, reach.leave);
        continuing {
            break if !(reach.is_empty & (reach.leave < walk.end));
        }
    }
    return Reach(select(reach.enter, walk.end, reach.is_empty), reach.leave, reach.is_empty);
}
