// The samples that get rays. A level has one at every `spacing`th pixel, and twice as many along each side
// as the level above it. A cell lies between four samples of that coarser level, and has four of this
// level's: its first corner's, and three new ones. A tile is 4 × 4 cells.

struct Level {
    // Of the target, in samples.
    size: vec2f,
    spacing: u32,
    // A `Chosen`'s number.
    chosen: u32,
}

@group(0) @binding(BindLevel) var<uniform> own_level: Level;
// For each tile, a bit for each cell that is split in x and y, and the box around those in z and w.
@group(0) @binding(BindSplits) var splits: texture_2d<u32>;

fn is_chosen(sample: vec2u) -> bool {
    let tile = textureLoad(splits, sample / TILE, 0);
    let cell = (sample >> vec2u(1u)) & vec2u(3u);
    let is_split = (((tile.x | (tile.y << 8u)) >> (cell.x + 4u * cell.y)) & 1u) == 1u;
    let is_inherited = (((sample.x | sample.y) & 1u) == 0u) & (own_level.chosen == CHOSEN_NEW);
    return (is_split & !is_inherited) | (own_level.chosen == CHOSEN_EVERY);
}

// The whole viewport, or two triangles over each tile's split cells.
@vertex
fn cover_chosen(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let tile = tile_of(vertex, textureDimensions(splits).x);
    let box = 2.0 * vec4f((textureLoad(splits, tile, 0).zwzw >> vec4u(0u, 0u, 4u, 4u)) & vec4u(15u));
    return select(tile_corner(vertex, tile, box, own_level.size), screen_corner(vertex), own_level.chosen == CHOSEN_EVERY);
}
