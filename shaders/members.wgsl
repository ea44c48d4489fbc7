// An ensemble's statistic on a slice. Each member is interpolated between the points of a section first.

// Where a section's points lie.
struct Sheet {
    // A position is `(point - origin) * per_length`, where a wall's point is its post and z.
    origin: vec2f,
    per_length: vec2f,
    // 0 if it has none.
    last: vec2f,
    // In texels of `members`: from point to point, and the first.
    steps: vec2i,
    first: i32,
    is_wall: u32,
    // The points along x after which the plane repeats, or 0.
    period: f32,
    // WebGL2 binds whole vectors of 16 bytes.
    padding: f32,
}

// A `Statistic`'s number, its members, and the factor and the offset with which it counts.
struct Term {
    statistic: u32,
    count: i32,
    units: vec2f,
}

struct Ensemble {
    whole: Sheet,
    detail: Sheet,
    terms: array<Term, 2>,
    // `x + y * value` is scaled as the layer's region.
    scale: vec2f,
    // The values that show.
    passed: vec2f,
}

@group(0) @binding(BindEnsembles) var<uniform> ensembles: array<Ensemble, MAX_LAYERS>;
// The bits of floats, four members to a texel. The first member is NaN at a point that does not show.
@group(0) @binding(BindMembers) var members: texture_3d<u32>;

fn members_at(texel: i32) -> vec4u {
    let row = texel / MEMBERS_SHAPE.x;
    return textureLoad(members, vec3i(texel % MEMBERS_SHAPE.x, row % MEMBERS_SHAPE.y, row / MEMBERS_SHAPE.y), 0);
}

// The first texels of the four points around a position, and its place between them.
struct Cell {
    texels: vec4i,
    shares: vec2f,
}

fn four_members(cell: Cell, n: i32) -> vec4f {
    let texels = cell.texels + n;
    let a = bitcast<vec4f>(members_at(texels.x));
    let c = bitcast<vec4f>(members_at(texels.z));
    let low = a + (bitcast<vec4f>(members_at(texels.y)) - a) * cell.shares.x;
    let high = c + (bitcast<vec4f>(members_at(texels.w)) - c) * cell.shares.x;
    return low + (high - low) * cell.shares.y;
}

// Over the members from `first` on.
fn term_of(term: Term, cell: Cell, first: i32) -> f32 {
    let base = dot(four_members(cell, first / 4), vec4f(vec4i(first % 4) == vec4i(0, 1, 2, 3)));
    // Of the differences from the first member, of their squares, and of the members above and below 0.
    var sums = vec4f(0.0);
    var low = vec4f(0.0);
    var high = vec4f(0.0);
    for (var n = first / 4; 4 * n < first + term.count; n++) {
        let numbers = vec4f(vec4i(0, 1, 2, 3) + (4 * n - first));
        let counts = step(vec4f(0.0), numbers) * step(numbers, vec4f(f32(term.count - 1)));
        let values = four_members(cell, n);
        let apart = (values - base) * counts;
        sums += vec4f(dot(apart, counts), dot(apart, apart), dot(vec4f(values > vec4f(0.0)), counts), dot(vec4f(values < vec4f(0.0)), counts));
        low = min(low, apart);
        high = max(high, apart);
    }
    let means = sums / f32(term.count);
    var statistics = array(
        base + means.x,
        sqrt(max(means.y - means.x * means.x, 0.0)),
        base + min(min(low.x, low.y), min(low.z, low.w)),
        base + max(max(high.x, high.y), max(high.z, high.w)),
        100.0 * means.z,
        100.0 * means.w,
    );
    return statistics[term.statistic] * term.units.x + term.units.y;
}

fn position_on(sheet: Sheet, world: vec3f, post: f32) -> vec2f {
    let at = (select(world.xy, vec2f(post, world.z), sheet.is_wall != 0u) - sheet.origin) * sheet.per_length;
    return at - vec2f(sheet.period * round((at.x - 0.5 * sheet.last.x) / max(sheet.period, 1.0)), 0.0);
}

fn is_on(sheet: Sheet, at: vec2f) -> bool {
    return sheet.last.x > 0.0 && all(abs(at - clamp(at, vec2f(0.0), sheet.last)) < vec2f(0.01));
}

// Missing too where the layer's filter leaves it out.
fn sample_members(layer: u32, world: vec3f, post: f32) -> vec2f {
    var sheet = ensembles[layer].detail;
    if !is_on(sheet, position_on(sheet, world, post)) {
        sheet = ensembles[layer].whole;
    }
    let at = position_on(sheet, world, post);
    let corner = clamp(floor(at), vec2f(0.0), sheet.last - 1.0);
    let first = sheet.first + i32(corner.x) * sheet.steps.x + i32(corner.y) * sheet.steps.y;
    let cell = Cell(first + vec4i(0, sheet.steps, sheet.steps.x + sheet.steps.y), saturate(at - corner));
    let firsts = vec4u(members_at(cell.texels.x).x, members_at(cell.texels.y).x, members_at(cell.texels.z).x, members_at(cell.texels.w).x);
    if !is_on(sheet, at) || any((firsts & vec4u(0x7fffffffu)) > vec4u(0x7f800000u)) {
        return MISSING;
    }
    var value = 0.0;
    var member = 0;
    for (var n = 0; n < 2; n++) {
        let term = ensembles[layer].terms[n];
        if term.count > 0 {
            value += term_of(term, cell, member);
        }
        member += term.count;
    }
    // A GPU's division must not put a probability of 30 % under 30.
    let slack = 1e-6 * abs(value);
    let shows = value + slack >= ensembles[layer].passed.x && value - slack <= ensembles[layer].passed.y;
    return select(MISSING, vec2f(dot(ensembles[layer].scale, vec2f(1.0, value)), 0.0), shows);
}
