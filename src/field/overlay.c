// overlay.c: lays the bricks over a window.
// Waiting for memory would be most of the cost, so the bricks are listed first and fetched ahead.
#include <string.h>

#include "field/field.h"

#define MAX_BRICKS (6 * 6 * 6)
#define FETCH_AHEAD 3

typedef struct brick_list {
    struct {
        const ks_block *block;
        ks_key key;
    } items[MAX_BRICKS];
    int32_t count;
} brick_list;

static bool list_brick(void *user, ks_key key, const ks_block *block) {
    brick_list *list = user;
    list->items[list->count].block = block;
    list->items[list->count++].key = key;
    return true;
}

// The part of one brick that lies in the window.
typedef struct piece {
    int32_t width, depth, height;
    int32_t from, to;     // Its first sample in the brick and in the window.
    int32_t stride, area; // The window's.
} piece;

// A plane's rows. A uniform one has a single row, which a mask of 0 repeats.
typedef struct rows {
    const uint8_t *first;
    int32_t mask;
    uint8_t uniform[KS_BRICK];
} rows;

static inline void open_rows(const ks_brick *brick, int32_t plane, rows *out) {
    const uint8_t *data = ks_brick_plane(brick, plane);
    memset(out->uniform, brick->min[plane], sizeof out->uniform);
    out->first = data ? data : out->uniform;
    out->mask = data ? -1 : 0;
}

typedef enum action { RAISE, LOWER, COPY } action;

// Called with a constant `width` and `how`, so that a row becomes a few vector instructions.
static KS_ALWAYS_INLINE void apply_rows(piece p, size_t width, action how, const rows *plane,
                                        uint8_t *window) {
    const int32_t step = KS_BRICK & plane->mask;
    for (int32_t y = 0; y < p.height; y++) {
        const uint8_t *from = plane->first + ((p.from + ks_brick_index(0, y, 0)) & plane->mask);
        uint8_t *to = window + p.to + y * p.area;
        for (int32_t z = 0; z < p.depth; z++, from += step, to += p.stride) {
            uint8_t row[KS_BRICK] = {0}, given[KS_BRICK] = {0};
            if (how != COPY) memcpy(row, to, width);
            memcpy(given, from, width);
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 1 // Unrolled first, the loop would no longer be vectorised.
#endif
            for (size_t x = 0; x < KS_BRICK; x++)
                row[x] = how == LOWER ? ks_min8(row[x], given[x]) : ks_max8(row[x], given[x]);
            memcpy(to, row, width);
        }
    }
}

static KS_ALWAYS_INLINE void apply_plane(const ks_brick *brick, int32_t plane, piece p, action how,
                                         uint8_t *window) {
    rows from;
    open_rows(brick, plane, &from);
    if (p.width == 8 && p.depth == 8) {
        p.depth = 8; // Now a constant too.
        apply_rows(p, 8, how, &from, window);
    } else if (p.width == 4 && p.depth == 8) {
        p.depth = 8;
        apply_rows(p, 4, how, &from, window);
    } else if (p.width == 8) {
        apply_rows(p, 8, how, &from, window);
    } else if (p.width == 4) {
        apply_rows(p, 4, how, &from, window);
    } else {
        apply_rows(p, (size_t)p.width, how, &from, window);
    }
}

static inline piece piece_of(ks_key key, const ks_span *samples) {
    const ks_key first = {key.x * KS_BRICK, key.y * KS_BRICK, key.z * KS_BRICK}, min = samples->min,
                 max = samples->max;
    const int32_t x = ks_max(first.x, min.x), y = ks_max(first.y, min.y),
                  z = ks_max(first.z, min.z);
    const int32_t stride = max.x - min.x + 1, area = stride * (max.z - min.z + 1);
    return (piece){ks_min(first.x + KS_BRICK, max.x + 1) - x,
                   ks_min(first.z + KS_BRICK, max.z + 1) - z,
                   ks_min(first.y + KS_BRICK, max.y + 1) - y,
                   ks_brick_index(x & 7, y & 7, z & 7),
                   (y - min.y) * area + (z - min.z) * stride + x - min.x,
                   stride,
                   area};
}

// Plane by plane, which leaves the predictor a single count to guess.
static inline void fetch_planes(const ks_block *block) {
    const uint8_t *first = (const uint8_t *)(ks_brick_of(block) + 1);
    for (size_t planes = block->size / KS_BRICK_SAMPLES; planes;
         planes--, first += KS_BRICK_SAMPLES)
        for (int32_t at = 63; at < KS_BRICK_SAMPLES; at += 64) KS_PREFETCH(first + at);
}

ks_overlay ks_bricks_apply(const karst_snapshot *snapshot, int32_t level, ks_span samples,
                           uint8_t *values, uint8_t *materials) {
    KS_ASSERT(samples.max.x - samples.min.x < KS_WINDOW &&
              samples.max.y - samples.min.y < KS_WINDOW &&
              samples.max.z - samples.min.z < KS_WINDOW);
    brick_list list;
    list.count = 0;
    const ks_scope scope = ks_scope_open(snapshot->context);
    ks_tree_visit(snapshot->trees[KS_BRICKS + level], ks_span_shift(samples, KS_BRICK_SHIFT),
                  list_brick, &list);
    ks_overlay found = {.slices = {KS_WINDOW, 0}, .edited = list.count > 0};
    for (int32_t i = -FETCH_AHEAD; i < list.count; i++) {
        if (i + FETCH_AHEAD < list.count) fetch_planes(list.items[i + FETCH_AHEAD].block);
        if (i < 0) continue;
        const ks_brick *brick = ks_brick_of(list.items[i].block);
        const piece p = piece_of(list.items[i].key, &samples);
        found.whole |= p.width * p.depth * p.height == KS_BRICK_SAMPLES;
        const int32_t y = list.items[i].key.y * KS_BRICK - samples.min.y;
        found.slices =
            (ks_slice_range){ks_min(found.slices.first, y), ks_max(found.slices.end, y + KS_BRICK)};
        found.built |= ks_is_built(brick->max[KS_MATERIAL]);
        found.raised |= brick->max[KS_LO] > 0;
        if (brick->max[KS_LO] > 0) apply_plane(brick, KS_LO, p, RAISE, values);
        if (brick->min[KS_HI] < 255) apply_plane(brick, KS_HI, p, LOWER, values);
        if (!materials || !brick->max[KS_MATERIAL]) continue;
        if (!found.materials)
            memset(materials, 0, (size_t)p.area * (size_t)(samples.max.y - samples.min.y + 1));
        found.materials = true;
        apply_plane(brick, KS_MATERIAL, p, COPY, materials);
    }
    ks_scope_close(&scope);
    return found;
}

static bool is_unedited(void *user, ks_key key, const ks_block *block) {
    const ks_brick *brick = ks_brick_of(block), *none = ks_brick_of(NULL);
    const piece p = piece_of(key, user);
    for (int32_t plane = 0; plane < KS_PLANES; plane++) {
        const uint8_t *data = ks_brick_plane(brick, plane);
        if (!data && brick->min[plane] != none->min[plane]) return false;
        for (int32_t y = 0; data && y < p.height; y++)
            for (int32_t z = 0; z < p.depth; z++)
                for (int32_t x = 0; x < p.width; x++)
                    if (data[p.from + ks_brick_index(x, y, z)] != none->min[plane]) return false;
    }
    return true;
}

bool ks_samples_edited(const karst_snapshot *snapshot, int32_t level, ks_span samples) {
    return !ks_tree_scan(snapshot->trees[KS_BRICKS + level], ks_span_shift(samples, KS_BRICK_SHIFT),
                         is_unedited, &samples);
}
