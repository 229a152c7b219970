// links.c: a depth-first flood over chunks, which heads down until it meets ground that is held.
// Unedited ground is no anchor, since a hilltop can be cut free around it. But a column with no
// edit between it and the floor is one, and nearly every dig has such a column in its own chunk.
#include "pieces/links.h"

#include "node/scratch.h"

#define STRIDE KS_LATTICE_STRIDE(KS_CHUNK)
#define NO_GROUND UINT64_MAX // The place of a chunk that is all air.
#define MOST_MEMBERS 65536

static karst_context *context_of(const ks_links *links) {
    return links->field.snapshot->context;
}

static ks_key first_sample(const ks_links *links, ks_key chunk) {
    return (ks_key){links->origin.x + chunk.x * KS_CHUNK, links->origin.y + chunk.y * KS_CHUNK,
                    links->origin.z + chunk.z * KS_CHUNK};
}

static ks_span moved(ks_span span, ks_key by, int32_t sign) {
    return (ks_span){
        {span.min.x + sign * by.x, span.min.y + sign * by.y, span.min.z + sign * by.z},
        {span.max.x + sign * by.x, span.max.y + sign * by.y, span.max.z + sign * by.z}};
}

static ks_span cube_at(ks_key first) {
    return moved((ks_span){{0, 0, 0}, {KS_CHUNK - 1, KS_CHUNK - 1, KS_CHUNK - 1}}, first, 1);
}

static ks_span chunks_of(const ks_links *links, ks_span samples) {
    return ks_span_shift(moved(samples, links->origin, -1), KS_CHUNK_SHIFT);
}

// Reading a chunk.

static bool count_emptied(void *user, ks_key key, const ks_block *block) {
    (void)key;
    const bool emptied = ks_brick_of(block)->max[KS_HI] < KS_SOLID;
    *(int32_t *)user += emptied;
    return emptied;
}

// Inside a large dig, the bricks' summaries say that there is no ground.
static bool is_dug_out(const ks_links *links, ks_key first) {
    const ks_span s = ks_span_shift(cube_at(first), KS_BRICK_SHIFT);
    int32_t emptied = 0;
    ks_tree_visit(links->field.snapshot->trees[KS_BRICKS], s, count_emptied, &emptied);
    return emptied == (s.max.x - s.min.x + 1) * (s.max.y - s.min.y + 1) * (s.max.z - s.min.z + 1);
}

// The bits of a box, which counts from the cube's first sample.
static void fill_box(ks_key last, ks_bits *bits) {
    memset(bits, 0, sizeof *bits);
    for (int32_t z = 0; z <= last.z; z++) bits->rows[0][z] = (uint16_t)((2U << last.x) - 1);
    for (int32_t y = 1; y <= last.y; y++)
        memcpy(bits->rows[y], bits->rows[0], sizeof bits->rows[0]);
}

// Where the box that was read starts in a slice of the window.
static int32_t first_column(const ks_window *window, ks_span box) {
    return STRIDE + box.min.x - window->samples.min.x;
}

// Reads a box no larger than a chunk, and one more sample each way for the filter.
static void read_solid(const ks_links *links, ks_span box, ks_bits *solid) {
    ks_window *window = &links->scratch->own;
    const bool simd = context_of(links)->simd;
    const ks_key last = moved(box, box.min, -1).max;
    ks_lattice shape = ks_lattice_of(KS_CHUNK, last.y + 3);
    shape.area = STRIDE * (last.z + 3);

    // Bricks are laid over a window fastest by whole rows, and next by halves.
    const int32_t by_rows = (box.min.x - 1) & -KS_BRICK;
    const int32_t x = box.max.x + 1 < by_rows + STRIDE ? by_rows : by_rows + KS_BRICK / 2;
    ks_window_read_values(&links->field, (ks_key){x + 4, box.min.y + 2, box.min.z + 2}, &shape,
                          window);
    const int32_t start = shape.area + first_column(window, box);
    fill_box(last, solid);
    KS_KERNEL_WITH_NEON(simd, ks_bits_keep_solid)(solid, window->raw + start, STRIDE, shape.area);
    ks_window_prepare(&links->field, window);
    KS_KERNEL_WITH_NEON(simd, ks_bits_keep_solid)
    (solid, window->lattice.values + start, STRIDE, shape.area);
}

// The columns under a chunk that may still prove whole down to the floor.
typedef struct footing {
    ks_key first;
    uint16_t *rows;
} footing;

// False once no column is left.
static bool drop_dug_columns(void *user, ks_key key, const ks_block *block) {
    const footing *under = user;
    const ks_brick *brick = ks_brick_of(block);
    if (brick->min[KS_HI] == 255) return true;
    uint8_t room[KS_BRICK_SLICE];
    const ks_sliced hi = ks_brick_sliced(brick, KS_HI, room);
    const int32_t slices = ks_min(under->first.y - key.y * KS_BRICK, KS_BRICK);
    const int32_t x = key.x * KS_BRICK - under->first.x,
                  first_z = key.z * KS_BRICK - under->first.z;
    for (int32_t z = ks_max(-first_z, 0); z < ks_min(KS_BRICK, KS_CHUNK - first_z); z++) {
        uint64_t dug = 0;
        for (int32_t y = 0; y < slices; y++) dug |= ~ks_sliced_row(hi, y, z);
        // The sum carries into the top bit of each byte that is not zero.
        const uint32_t columns = ks_high_bits(((dug & ~KS_HIGH_BITS) + ~KS_HIGH_BITS) | dug);
        under->rows[first_z + z] &= (uint16_t) ~(columns << (x + KS_BRICK) >> KS_BRICK);
    }
    uint32_t any = 0;
    for (int32_t z = 0; z < KS_CHUNK; z++) any |= under->rows[z];
    return any != 0;
}

// The columns of the landscape whose sample at `y` has at least this value.
static void find_columns(const ks_window *window, ks_span box, int32_t y, int32_t value,
                         uint16_t *rows) {
    const ks_columns *columns = &window->columns;
    const int32_t width = box.max.x - box.min.x + 1;
    const int64_t least = (int64_t)(value - KS_SOLID) << 17, level = (int64_t)y * 256;
    const bool all =
        !columns->walled && (columns->relief.lowest - level) * columns->relief.steepest >= least;
    for (int32_t z = 0; z <= box.max.z - box.min.z; z++) {
        rows[z] = all ? (uint16_t)((1U << width) - 1) : 0;
        for (int32_t x = 0, i = first_column(window, box) + z * STRIDE; !all && x < width; x++, i++)
            if (columns->wall[i] == KS_INSIDE &&
                (columns->height[i] - level) * columns->steep[i] >= least)
                rows[z] |= (uint16_t)(1U << x);
    }
}

// Of the box that was just read: its samples on the floor, or on whole columns of landscape.
static void find_anchors(const ks_links *links, ks_span box, ks_bits *anchors) {
    const ks_window *window = &links->scratch->own;
    const int32_t floor = window->columns.floor;
    memset(anchors, 0, sizeof *anchors);
    if (floor > box.max.y) return;
    if (floor >= box.min.y) {
        find_columns(window, box, floor, KS_SOLID, anchors->rows[floor - box.min.y]);
        return;
    }
    footing under = {box.min, anchors->rows[0]};
    find_columns(window, box, box.min.y - 1, 255, under.rows);
    const ks_span below = {{box.min.x, floor, box.min.z}, {box.max.x, box.min.y - 1, box.max.z}};
    ks_tree_visit(links->field.snapshot->trees[KS_BRICKS], ks_span_shift(below, KS_BRICK_SHIFT),
                  drop_dug_columns, &under);
}

// Valid until the next call. NULL if it has no ground, or when out of memory.
static ks_chunk *chunk_at(ks_links *links, ks_key key) {
    karst_context *context = context_of(links);
    const ks_map_entry *known = ks_map_find(&links->places, ks_map_key(key));
    if (known) return known->number == NO_GROUND ? NULL : &links->chunks.items[known->number - 1];

    if (!links->scratch) links->scratch = ks_scratch_take(context);
    const bool room = links->scratch && KS_RESERVE(context, links->chunks, links->chunks.count + 1);
    ks_map_entry *place = room ? ks_map_add(context, &links->places, ks_map_key(key)) : NULL;
    if (!place) {
        links->out_of_memory = true;
        return NULL;
    }
    place->number = NO_GROUND;
    const ks_key first = first_sample(links, key);
    if (is_dug_out(links, first)) return NULL;
    ks_chunk *chunk = &links->chunks.items[links->chunks.count];
    read_solid(links, cube_at(first), &chunk->open);
    if (!ks_bits_any(&chunk->open)) return NULL;

    chunk->key = key;
    memset(&chunk->found, 0, sizeof chunk->found);
    find_anchors(links, cube_at(first), &chunk->held);
    KS_KERNEL_WITH_NEON(context_of(links)->simd, ks_bits_flood)(&chunk->open, &chunk->held);
    place->number = ++links->chunks.count;
    return chunk;
}

// Flooding.

// Floods a chunk from `entry`, and notes the ways on. False if the ground is now too large.
static bool enter(ks_links *links, ks_chunk *chunk, ks_bits *entry) {
    static const int32_t last_first[] = {KS_UP, KS_WEST, KS_NORTH, KS_EAST, KS_SOUTH, KS_DOWN};
    karst_context *context = context_of(links);
    const uint32_t index = (uint32_t)(chunk - links->chunks.items);
    if (!ks_bits_any(&chunk->found) && !KS_PUSH(context, links->members, index))
        links->out_of_memory = true;
    KS_KERNEL_WITH_NEON(context_of(links)->simd, ks_bits_flood)(&chunk->open, entry);
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) chunk->found.words[i] |= entry->words[i];
    for (size_t i = 0; i < KS_COUNT(last_first); i++)
        if (!KS_PUSH(context, links->exits, (ks_chunk_side){index, last_first[i]}))
            links->out_of_memory = true;
    links->found_samples += ks_bits_count(entry);
    return links->found_samples <= links->most_samples && links->members.count <= MOST_MEMBERS;
}

// Follows the ground that has been entered. False as soon as it proves to be held.
static bool flood_all(ks_links *links) {
    while (links->exits.count && !links->out_of_memory) {
        const ks_chunk_side way = links->exits.items[--links->exits.count];
        ks_bits entry;
        ks_bits_across(&links->chunks.items[way.chunk].found, way.side, &entry);
        if (!ks_bits_any(&entry)) continue;

        ks_key key = links->chunks.items[way.chunk].key;
        *(way.side <= KS_EAST ? &key.x
          : way.side <= KS_UP ? &key.y
                              : &key.z) += way.side & 1 ? 1 : -1;
        ks_chunk *next = chunk_at(links, key);
        if (!next) continue;
        if (ks_bits_meet(&entry, &next->held)) return false;
        if (ks_bits_meet(&entry, &next->open) && !enter(links, next, &entry)) return false;
    }
    return !links->out_of_memory;
}

static void put_down(ks_links *links, bool gone) {
    for (size_t m = 0; m < links->members.count; m++) {
        ks_chunk *chunk = &links->chunks.items[links->members.items[m]];
        for (int32_t i = 0; !gone && i < KS_CHUNK_WORDS; i++)
            chunk->held.words[i] |= chunk->found.words[i];
        memset(&chunk->found, 0, sizeof chunk->found);
    }
    links->members.count = links->exits.count = 0;
    links->found_samples = 0;
}

// Makes `seed` one open sample of those in `span`, which counts from the chunk's first.
static bool pick_seed(const ks_chunk *chunk, ks_span span, ks_bits *seed) {
    if (!ks_bits_any(&chunk->open)) return false;
    const uint32_t along_x = (2U << span.max.x) - (1U << span.min.x);
    for (int32_t y = span.min.y; y <= span.max.y; y++) {
        for (int32_t z = span.min.z; z <= span.max.z; z++) {
            const uint32_t row = chunk->open.rows[y][z] & along_x;
            if (!row) continue;
            memset(seed, 0, sizeof *seed);
            seed->rows[y][z] = (uint16_t)(1U << ks_lowest_bit(row));
            return true;
        }
    }
    return false;
}

static void search_chunk(ks_links *links, ks_key key, ks_span seeds, ks_loose_fn *loose,
                         void *user) {
    const ks_key first = first_sample(links, key);
    const ks_span within = moved(ks_span_meet(seeds, cube_at(first)), first, -1);
    while (!links->out_of_memory) {
        ks_chunk *chunk = chunk_at(links, key);
        ks_bits seed;
        if (!chunk || !pick_seed(chunk, within, &seed)) return;
        put_down(links, enter(links, chunk, &seed) && flood_all(links) && loose(user, links));
    }
}

// After most small digs, all ground among the seeds reaches an anchor without leaving their box.
// That takes fewer samples than a chunk has, and no lists.
static bool hold_themselves(ks_links *links, ks_span seeds) {
    const ks_key last = moved(seeds, seeds.min, -1).max;
    if (ks_max(ks_max(last.x, last.y), last.z) >= KS_CHUNK) return false;
    links->scratch = ks_scratch_take(context_of(links));
    links->out_of_memory |= !links->scratch;
    if (!links->scratch) return false;
    ks_bits open, held;
    read_solid(links, seeds, &open);
    find_anchors(links, seeds, &held);
    KS_KERNEL_WITH_NEON(context_of(links)->simd, ks_bits_flood)(&open, &held);
    return !ks_bits_any(&open);
}

void ks_links_search(ks_links *links, ks_span seeds, ks_loose_fn *loose, void *user) {
    if (ks_span_empty(seeds) || (!links->scratch && hold_themselves(links, seeds))) return;
    const ks_span chunks = chunks_of(links, seeds);
    for (ks_key key = chunks.min; key.y <= chunks.max.y; key.y++)
        for (key.z = chunks.min.z; key.z <= chunks.max.z; key.z++)
            for (key.x = chunks.min.x; key.x <= chunks.max.x; key.x++)
                search_chunk(links, key, seeds, loose, user);
}

ks_span ks_links_bounds(const ks_links *links, size_t member) {
    const ks_chunk *chunk = &links->chunks.items[links->members.items[member]];
    return moved(ks_bits_bounds(&chunk->found), first_sample(links, chunk->key), 1);
}

void ks_links_cube(ks_links *links, ks_key first, ks_bits *found, ks_bits *others) {
    memset(found, 0, sizeof *found);
    if (others) memset(others, 0, sizeof *others);
    const ks_span chunks = chunks_of(links, cube_at(first));
    for (ks_key key = chunks.min; key.y <= chunks.max.y; key.y++) {
        for (key.z = chunks.min.z; key.z <= chunks.max.z; key.z++) {
            for (key.x = chunks.min.x; key.x <= chunks.max.x; key.x++) {
                if (!others && !ks_map_find(&links->places, ks_map_key(key))) continue;
                const ks_chunk *chunk = chunk_at(links, key);
                if (!chunk) continue;
                const ks_key offset = moved(cube_at(first_sample(links, key)), first, -1).min;
                ks_bits_add(found, &chunk->found, offset);
                if (!others) continue;
                ks_bits_add(others, &chunk->open, offset);
                ks_bits_add(others, &chunk->held, offset);
            }
        }
    }
}

void ks_links_free(ks_links *links) {
    karst_context *context = context_of(links);
    ks_scratch_give(context, links->scratch);
    ks_map_free(context, &links->places);
    ks_free(context, links->chunks.items);
    ks_free(context, links->exits.items);
    ks_free(context, links->members.items);
}
