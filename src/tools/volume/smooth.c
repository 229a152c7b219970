// smooth.c: evens out the curvature of the surface in a brush.
//
// Blurring moves a surface by its mean curvature, which rounds an edge, but also shrinks every
// tunnel and pillar until it is gone. So the mean of that move over the surface nearby is taken off
// again (a step of surface diffusion). What one spot loses its neighbours gain, and an evenly
// curved surface stays where it is. The result is made a true ramp again, since volumes and normals
// rely on the ramp's width.
//
// A sample depends on some ten cells around it, so bricks are worked in blocks that share their
// margins. Depths are in values: 64ths of a cell under the surface.
#include <string.h>

#include "base/map.h"
#include "field/field.h"
#include "tools/volume/piles.h"
#include "tools/volume/tools.h"

#define MAX_REACH KS_BRICK
#define MAX_SPREAD (4 + MAX_REACH / 2)
#define BLOCK_BRICKS 4 // Along each axis, at most.
#define BLOCK (BLOCK_BRICKS * KS_BRICK)
#define MAX_ROWS (BLOCK + 2 * MAX_SPREAD)
#define TENT_MIDDLE (MAX_SPREAD + KS_BRICK)
#define FINE 64 // A blurred value's parts.
#define HALF_FINE 32
#define MIDDLE (255 * HALF_FINE)
#define SURFACE 127.5F
#define DEEPEST 511 // Of the depths that a blurred value can tell.
#define UNSEEN 2    // A smaller move is only rounding.
#define EVEN 0.06F  // Moves that differ by less than this share of their mean are alike.
#define SPECK 96.0F // Only a speck or a pinhole moves further than this all round. It may vanish.
#define FLATTEST 16.0F // The least slope of blurred depths that is believed, a cell.

// The new values of one brick's samples, and the materials of those that need a new one, or 0.
typedef struct smoothed_brick {
    ks_key key;
    ks_samples samples;
} smoothed_brick;

typedef struct block {
    ks_span bricks;
    KS_VEC(smoothed_brick) changed;
    bool out_of_memory;
} block;

typedef struct smoother {
    ks_shape shape;
    ks_field field;
    int32_t reach;               // Of the blur.
    int32_t spread;              // Of the mean over the surface.
    int32_t strength;            // In 256ths.
    float tent[2 * TENT_MIDDLE]; // Its weights, by distance from TENT_MIDDLE.
    KS_VEC(block) blocks;
    ks_map changed; // From a key to its smoothed_brick.
    // By a blurred value's distance from the middle, the depth under a plane that gives it.
    uint16_t depths[MIDDLE + 1];
} smoother;

// For a brick's row of samples along x, sums over the surface nearby: of its weights, of how far
// blurring moves it, and of the squares of that.
enum { WEIGHTS, MOVES, SQUARES, SUMS };
typedef struct brick_sums {
    float of[SUMS * KS_BRICK];
} brick_sums;

// The same across a block. Most rows are far from any surface, and their sums are never touched.
typedef struct row_sums {
    uint32_t used; // A bit for each brick. The others count as zeros.
    brick_sums bricks[BLOCK_BRICKS];
} row_sums;

// What one block is smoothed from. Places count from its first sample.
typedef struct window {
    ks_span samples;
    ks_key size;
    int32_t margin, strides[3]; // Of `values`, along x, y and z.
    int32_t blur_lag;           // How far each of `blurred` lies before its own place.
    uint8_t *values;

    // The weights are a tent, which is applied one axis at a time. `along_x` has the slice in hand
    // and the next, whose rows start `spread` before the block.
    row_sums along_x[2][MAX_ROWS], along_xz[BLOCK], sums[BLOCK * BLOCK];

    uint8_t piece[KS_WINDOW * KS_WINDOW_AREA]; // Room for one read.
    uint16_t blurred[];
} window;

// Reading.

static int32_t window_index(const window *w, int32_t x, int32_t y, int32_t z) {
    return (y + w->margin) * w->strides[1] + (z + w->margin) * w->strides[2] + x + w->margin;
}

static ks_key size_of(ks_span span) {
    return (ks_key){span.max.x - span.min.x + 1, span.max.y - span.min.y + 1,
                    span.max.z - span.min.z + 1};
}

static void read_values(const smoother *s, window *w, ks_span samples) {
    const ks_key size = size_of(samples), first = w->samples.min;
    if (ks_max(size.x, ks_max(size.y, size.z)) > KS_WINDOW) {
        const ks_span rest = ks_span_halve(&samples);
        read_values(s, w, samples);
        read_values(s, w, rest);
        return;
    }
    ks_field_read(&s->field, 0, samples, w->piece, NULL);
    const uint8_t *row = w->piece;
    for (int32_t y = samples.min.y; y <= samples.max.y; y++)
        for (int32_t z = samples.min.z; z <= samples.max.z; z++, row += size.x)
            memcpy(w->values + window_index(w, samples.min.x - first.x, y - first.y, z - first.z),
                   row, (size_t)size.x);
}

// NULL when out of memory.
static window *open_window(const smoother *s, ks_span samples) {
    const int32_t margin = s->reach + s->spread;
    const ks_key wide = size_of(ks_span_grow(samples, margin));
    const size_t count = (size_t)wide.x * (size_t)wide.y * (size_t)wide.z;
    const size_t padded = count + 32; // The blur works in whole runs.
    window *w = ks_alloc(s->field.snapshot->context, KARST_OWNER_SCRATCH, 1,
                         sizeof *w + padded * sizeof *w->blurred + count);
    if (!w) return NULL;
    w->samples = samples;
    w->size = size_of(samples);
    w->margin = margin;
    w->strides[0] = 1, w->strides[1] = wide.x * wide.z, w->strides[2] = wide.x;
    w->blur_lag = s->reach * (w->strides[0] + w->strides[1] + w->strides[2]);
    w->values = (uint8_t *)(w->blurred + padded);
    read_values(s, w, ks_span_grow(samples, margin));
    return w;
}

// Blurring.

// One [1 2 1] step along a stride. The results move down by that stride.
static void blur_once(uint16_t *values, int32_t count, int32_t stride) {
    for (int32_t i = 0; i + 2 * stride < count; i += 32) {
        uint16_t run[32];
        const uint16_t *from = values + i;
        for (int32_t k = 0; k < 32; k++) {
            const uint16_t sum =
                (uint16_t)(from[k] + 2 * from[k + stride] + from[k + 2 * stride] + 2);
            run[k] = (uint16_t)(sum >> 2);
        }
        memcpy(values + i, run, sizeof run);
    }
}

static void blur(const smoother *s, window *w) {
    int32_t count = w->strides[1] * (w->size.y + 2 * w->margin);
    const uint8_t *restrict values = w->values;
    uint16_t *restrict blurred = w->blurred;
    for (int32_t i = 0; i < count; i++) blurred[i] = (uint16_t)(values[i] * FINE);
    memset(blurred + count, 0, 32 * sizeof *blurred);
    for (int32_t axis = 1; axis <= 3; axis++)
        for (int32_t pass = 0; pass < s->reach; pass++, count -= 2 * w->strides[axis % 3])
            blur_once(blurred, count, w->strides[axis % 3]);
}

// What blurring makes of the ramp of a plane, `depth` values from the middle.
static int32_t blurred_ramp(int32_t reach, int32_t depth) {
    int64_t sum = 0, weight = 1;
    for (int32_t k = 0; k <= 2 * reach; k++) {
        sum +=
            weight * ks_clamp(depth * FINE + HALF_FINE + (k - reach) * 64 * FINE, -MIDDLE, MIDDLE);
        weight = weight * (2 * reach - k) / (k + 1);
    }
    return (int32_t)(sum >> (2 * reach));
}

static void tabulate(smoother *s) {
    int32_t next = 0, own = blurred_ramp(s->reach, 0);
    for (int32_t depth = 0; next <= MIDDLE; depth++) {
        const int32_t deeper = blurred_ramp(s->reach, depth + 1);
        const int32_t last = depth == DEEPEST ? MIDDLE : (own + deeper) / 2;
        own = deeper;
        while (next <= last) s->depths[next++] = (uint16_t)depth;
    }
}

// How far the window's sample `at` lies under the blurred surface.
static float blurred_depth(const smoother *s, const window *w, int32_t at) {
    const int32_t value = w->blurred[at - w->blur_lag];
    return value >= MIDDLE ? (float)s->depths[value - MIDDLE] + 0.5F
                           : -(float)s->depths[MIDDLE - value] - 0.5F;
}

// The mean move.

static brick_sums *sums_to_add_to(row_sums *row, int32_t brick) {
    if (!(row->used >> brick & 1)) memset(&row->bricks[brick], 0, sizeof *row->bricks);
    row->used |= 1U << brick;
    return &row->bricks[brick];
}

// Adds a share of one point of the surface, at `x`, to the row that passes it.
static void add_point(const smoother *s, const window *w, row_sums *row, int32_t x, float share,
                      float move) {
    const int32_t last = ks_min(x + s->spread - 1, w->size.x - 1) >> KS_BRICK_SHIFT;
    for (int32_t brick = ks_max(x - s->spread + 1, 0) >> KS_BRICK_SHIFT; brick <= last; brick++) {
        float *restrict sums = sums_to_add_to(row, brick)->of;
        const float *restrict tent = s->tent + TENT_MIDDLE + brick * KS_BRICK - x;
        for (int32_t i = 0; i < KS_BRICK; i++) {
            const float weight = share * tent[i];
            sums[WEIGHTS * KS_BRICK + i] += weight;
            sums[MOVES * KS_BRICK + i] += weight * move;
            sums[SQUARES * KS_BRICK + i] += weight * move * move;
        }
    }
}

// Adds a row, which lies at `place`, to those of `count` rows that its tent reaches, and empties
// it.
static void spread_row(const smoother *s, row_sums *from, int32_t place, row_sums *rows,
                       int32_t count, ptrdiff_t stride) {
    const int32_t first = ks_max(place - s->spread + 1, 0), end = ks_min(place + s->spread, count);
    for (; from->used; from->used &= from->used - 1) {
        const int32_t brick = ks_lowest_bit(from->used);
        const brick_sums own = from->bricks[brick];
        for (int32_t k = first; k < end; k++) {
            const float tent = s->tent[TENT_MIDDLE + k - place];
            float *restrict sums = sums_to_add_to(&rows[k * stride], brick)->of;
            for (int32_t i = 0; i < SUMS * KS_BRICK; i++) sums[i] += tent * own.of[i];
        }
    }
}

// Finds where the surface crosses the three edges that start at a sample.
static void add_crossings(const smoother *s, window *w, int32_t x, int32_t y, int32_t z) {
    const int32_t at = window_index(w, x, y, z);
    for (int32_t axis = 0; axis < 3; axis++) {
        const int32_t next = at + w->strides[axis];
        if ((w->values[at] >= KS_SOLID) == (w->values[next] >= KS_SOLID)) continue;
        const float t = (SURFACE - (float)w->values[at]) / (float)(w->values[next] - w->values[at]);
        const float move = blurred_depth(s, w, at) * (1.0F - t) + blurred_depth(s, w, next) * t;

        // A point between two rows is shared by them.
        add_point(s, w, &w->along_x[y & 1][z + s->spread], x, 1.0F - t, move);
        add_point(s, w, &w->along_x[(y + (axis == 1)) & 1][z + s->spread + (axis == 2)],
                  x + (axis == 0), t, move);
    }
}

// Looks at eight samples at a time. The top bit of a value says whether it is solid.
static void add_crossings_of_row(const smoother *s, window *w, int32_t y, int32_t z) {
    const int32_t end = w->size.x - 1 + s->spread;
    for (int32_t x = -s->spread; x < end; x += 8) {
        const uint8_t *values = w->values + window_index(w, x, y, z);
        uint64_t own, next, crossed = 0;
        memcpy(&own, values, sizeof own);
        for (int32_t axis = 0; axis < 3; axis++) {
            memcpy(&next, values + w->strides[axis], sizeof next);
            crossed |= (own ^ next) & 0x8080808080808080U;
        }
        for (; crossed && x + ks_lowest_bit(crossed) / 8 < end; crossed &= crossed - 1)
            add_crossings(s, w, x + ks_lowest_bit(crossed) / 8, y, z);
    }
}

static void sum_moves(const smoother *s, window *w) {
    for (int32_t z = 0; z < MAX_ROWS; z++) w->along_x[0][z].used = w->along_x[1][z].used = 0;
    for (int32_t z = 0; z < w->size.z; z++) {
        w->along_xz[z].used = 0;
        for (int32_t y = 0; y < w->size.y; y++) w->sums[y * BLOCK + z].used = 0;
    }

    const int32_t spread = s->spread;
    for (int32_t y = -spread; y < w->size.y - 1 + spread; y++) {
        for (int32_t z = -spread; z < w->size.z - 1 + spread; z++) add_crossings_of_row(s, w, y, z);
        for (int32_t z = -spread; z < w->size.z + spread; z++)
            spread_row(s, &w->along_x[y & 1][z + spread], z, w->along_xz, w->size.z, 1);
        for (int32_t z = 0; z < w->size.z; z++)
            spread_row(s, &w->along_xz[z], y, w->sums + z, w->size.y, BLOCK);
    }
}

// The new samples.

// The value that the window's sample `at` has under the smoothed surface. `sums` starts at its own.
static int32_t smoothed_value(const smoother *s, const window *w, const float *sums, int32_t at) {
    const float weight = sums[WEIGHTS * KS_BRICK];
    if (weight == 0.0F) return w->values[at];
    const float mean = sums[MOVES * KS_BRICK] / weight;
    const float variance = sums[SQUARES * KS_BRICK] / weight - mean * mean;
    const float alike = UNSEEN + EVEN * fabsf(mean);
    if (fabsf(mean) <= SPECK && variance <= alike * alike) return w->values[at];

    // Blurring flattens the ramp where the surface is curved, so divide by its slope.
    float square = 0.0F;
    for (int32_t axis = 0; axis < 3; axis++) {
        const float rise =
            blurred_depth(s, w, at + w->strides[axis]) - blurred_depth(s, w, at - w->strides[axis]);
        square += 0.25F * rise * rise;
    }
    const double slope = ks_fclamp(sqrtf(square), FLATTEST, 64.0);
    const double depth = blurred_depth(s, w, at) - ks_fclamp(mean, -SPECK, SPECK);
    return ks_encode(depth / slope);
}

// A brick's samples and their neighbours.
enum { NEAR = KS_BRICK + 2 };
typedef struct neighbourhood {
    uint8_t values[NEAR * NEAR * NEAR], materials[NEAR * NEAR * NEAR];
} neighbourhood;

// New ground is made of what it grows on: the most solid sample beside it, or else its own.
static uint8_t material_near(const neighbourhood *around, int32_t at) {
    if (around->values[at] >= KS_SOLID) return around->materials[at];
    static const int32_t steps[] = {-NEAR * NEAR, -1, 1, -NEAR, NEAR, NEAR * NEAR};
    int32_t best = at;
    for (size_t k = 0; k < KS_COUNT(steps); k++)
        if (around->values[at + steps[k]] > around->values[best]) best = at + steps[k];
    return around->materials[best];
}

// The share of a change that the brush makes. Inside it that is never nothing, however weak it is.
static int32_t weighted(const smoother *s, int32_t change, uint8_t ramp) {
    const int32_t part = change * ramp * s->strength / (255 * 256);
    if (part || ramp < KS_SOLID) return part;
    return change > 0 ? 1 : -1;
}

// Fills a brick's new values, and gives whether any is new.
static bool move_samples(const smoother *s, const window *w, smoothed_brick *brick) {
    uint8_t ramp[KS_BRICK_SAMPLES];
    ks_shape_ramp(&s->shape, brick->key, KS_CROSSES, ramp);
    const ks_key own = ks_brick_samples((ks_span){brick->key, brick->key}).min;
    const ks_key first = {own.x - w->samples.min.x, own.y - w->samples.min.y,
                          own.z - w->samples.min.z};
    bool moved = false;
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i += KS_BRICK) {
        const int32_t y = first.y + (i >> 6), z = first.z + (i >> 3 & 7);
        const int32_t at = window_index(w, first.x, y, z), across = first.x >> KS_BRICK_SHIFT;
        uint8_t *values = memcpy(brick->samples.value + i, w->values + at, KS_BRICK);
        const row_sums *row = &w->sums[y * BLOCK + z];
        for (int32_t x = 0; row->used >> across & 1 && x < KS_BRICK; x++) {
            if (!ramp[i + x]) continue;
            const int32_t change =
                smoothed_value(s, w, row->bricks[across].of + x, at + x) - values[x];
            if (change <= UNSEEN && change >= -UNSEEN) continue;
            values[x] = (uint8_t)(values[x] + weighted(s, change, ramp[i + x]));
            moved = true;
        }
    }
    return moved;
}

// Names the material of each sample that gains its first ground, and takes back the moves of those
// that are built, or lie on what is.
static void choose_materials(const smoother *s, smoothed_brick *brick) {
    neighbourhood around;
    ks_field_read(&s->field, 0,
                  ks_span_grow(ks_brick_samples((ks_span){brick->key, brick->key}), 1),
                  around.values, around.materials);
    memset(brick->samples.material, 0, KS_BRICK_SAMPLES);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const int32_t at = (((i >> 6) + 1) * NEAR + (i >> 3 & 7) + 1) * NEAR + (i & 7) + 1;
        const uint8_t old = around.values[at], own = around.materials[at];
        uint8_t *value = &brick->samples.value[i];
        if (*value == old) continue;
        const uint8_t material = material_near(&around, at);
        if (ks_is_built(material) || ks_is_built(own))
            *value = old;
        else if (old <= KS_EMPTY_VALUE && *value > KS_EMPTY_VALUE && material != own)
            brick->samples.material[i] = material;
    }
}

// Blocks.

// A ramp reaches two cells from its surface, and other samples stay as they are.
static bool may_change(const smoother *s, ks_span bricks) {
    return ks_shape_cover(&s->shape, bricks) != KS_MISSES &&
           ks_field_survey(&s->field, 0, ks_span_grow(ks_brick_samples(bricks), 2));
}

static void smooth_block(void *user, size_t index, int32_t lane) {
    (void)lane;
    const smoother *s = user;
    karst_context *context = s->field.snapshot->context;
    block *own = &s->blocks.items[index];

    // Find the bricks near a surface, which often lie in one slice of the block.
    ks_key keys[BLOCK_BRICKS * BLOCK_BRICKS * BLOCK_BRICKS];
    size_t count = 0;
    ks_span near = ks_span_none();
    for (ks_key key = own->bricks.min; key.y <= own->bricks.max.y; key.y++) {
        for (key.z = own->bricks.min.z; key.z <= own->bricks.max.z; key.z++) {
            for (key.x = own->bricks.min.x; key.x <= own->bricks.max.x; key.x++) {
                if (!may_change(s, (ks_span){key, key})) continue;
                keys[count++] = key;
                near = ks_span_join(near, (ks_span){key, key});
            }
        }
    }
    if (!count) return;

    window *w = open_window(s, ks_brick_samples(near));
    own->out_of_memory = !w;
    if (!w) return;
    blur(s, w);
    sum_moves(s, w);
    for (size_t i = 0; i < count && !own->out_of_memory; i++) {
        smoothed_brick brick = {.key = keys[i]};
        if (!move_samples(s, w, &brick)) continue;
        choose_materials(s, &brick);
        own->out_of_memory = !KS_PUSH(context, own->changed, brick);
    }
    ks_free(context, w);
}

// False when out of memory, as is the next.
static bool list_blocks(smoother *s, ks_span bricks) {
    if (!may_change(s, bricks)) return true;
    const ks_key size = size_of(bricks);
    if (ks_max(size.x, ks_max(size.y, size.z)) <= BLOCK_BRICKS)
        return KS_PUSH(s->field.snapshot->context, s->blocks, (block){.bricks = bricks});
    const ks_span rest = ks_span_halve(&bricks);
    return list_blocks(s, bricks) && list_blocks(s, rest);
}

static bool smooth_blocks(smoother *s, ks_span *changed) {
    karst_context *context = s->field.snapshot->context;
    karst_context_for_each(context, s->blocks.count, smooth_block, s);
    for (size_t i = 0; i < s->blocks.count; i++) {
        const block *each = &s->blocks.items[i];
        if (each->out_of_memory) return false;
        for (size_t k = 0; k < each->changed.count; k++) {
            smoothed_brick *brick = &each->changed.items[k];
            ks_map_entry *entry = ks_map_add(context, &s->changed, ks_map_key(brick->key));
            if (!entry) return false;
            entry->pointer = brick;
            *changed = ks_span_join(*changed, (ks_span){brick->key, brick->key});
        }
    }
    return true;
}

// Storing.

static ks_cover cover(void *user, ks_span bricks) {
    const smoother *s = user;
    if (!ks_key_equal(bricks.min, bricks.max)) return ks_cover_each_sample(user, bricks);
    return ks_map_find(&s->changed, ks_map_key(bricks.min)) ? KS_CROSSES : KS_MISSES;
}

static bool apply(void *user, ks_brick_edit *site) {
    const smoother *s = user;
    const smoothed_brick *brick = ks_map_find(&s->changed, ks_map_key(site->key))->pointer;
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        ks_brick_edit_set(site, i, brick->samples.value[i]);
        const uint8_t material = brick->samples.material[i];
        if (material) site->planes.plane[KS_MATERIAL][i] = material;
    }
    return true;
}

karst_result ks_volume_smooth(karst_snapshot *draft, const ks_volume_def *any, ks_outcome *outcome,
                              karst_error *error) {
    const karst_smooth_volume_def *def = &any->smooth;
    smoother s = {.field = ks_field_of(draft),
                  .reach = def->reach,
                  .spread = 4 + def->reach / 2,
                  .strength = ks_round(def->strength * 256.0)};
    KS_TRY(ks_shape_of(draft, &def->shape, &s.shape, error));
    if (def->strength == 0.0) return KARST_OK;
    tabulate(&s);
    for (int32_t k = 0; k < s.spread; k++)
        s.tent[TENT_MIDDLE - k] = s.tent[TENT_MIDDLE + k] = (float)(s.spread - k);

    // Nothing is stored until all is worked out, so each brick sees its neighbours as they were.
    ks_brick_tool tool = {.bricks = ks_span_none(),
                          .cover = cover,
                          .apply = apply,
                          .user = &s,
                          .lock_from = ks_lock_unless(def->force, KS_LOCK_ALL),
                          .reads_air = true,
                          .skips_uniform = true};
    const karst_result result =
        list_blocks(&s, ks_shape_bricks(&s.shape)) && smooth_blocks(&s, &tool.bricks)
            ? ks_edit_run(draft, &tool, &outcome->tally, error)
            : KS_NO_MEMORY(error);
    for (size_t i = 0; i < s.blocks.count; i++)
        ks_free(draft->context, s.blocks.items[i].changed.items);
    ks_free(draft->context, s.blocks.items);
    ks_map_free(draft->context, &s.changed);
    return result;
}
