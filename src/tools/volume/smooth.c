// smooth.c: blurs the samples in a brush and makes a true ramp of them again.
// Blurring alone would widen the ramp with each use, and volumes and normals rely on its width.
#include <string.h>

#include "field/field.h"
#include "tools/volume/tools.h"

#define MAX_REACH KS_BRICK
#define MAX_SIDE (KS_BRICK + 2 * MAX_REACH)
#define MAX_VOLUME (MAX_SIDE * MAX_SIDE * MAX_SIDE)
#define FINE 64 // A blurred value's parts.
#define MIDDLE (255 * FINE / 2)
#define UNSEEN 2 // A smaller change is only rounding, so planes stay as they are.

typedef struct smoother {
    ks_shape shape;
    ks_field before;
    int32_t reach, side;
    int32_t strength; // In 256ths.
    // By a blurred value's distance from the middle, what the plane that gives it had before.
    uint8_t sharpened[MIDDLE + 1];
} smoother;

// One [1 2 1] step along a stride. The results move down by that stride.
static void blur_once(uint16_t *values, int32_t count, int32_t stride) {
    for (int32_t i = 0; i + 2 * stride < count; i += 32) {
        uint16_t run[32];
        const uint16_t *from = values + i;
        for (int32_t k = 0; k < 32; k++)
            run[k] = (uint16_t)((from[k] + 2 * from[k + stride] + from[k + 2 * stride] + 2) >> 2);
        memcpy(values + i, run, sizeof run);
    }
}

// What blurring makes of the ramp of a plane, `depth` values from the middle.
static int32_t blurred_ramp(int32_t reach, int32_t depth) {
    int64_t sum = 0, weight = 1;
    for (int32_t k = 0; k <= 2 * reach; k++) {
        sum +=
            weight * ks_clamp(depth * FINE + FINE / 2 + (k - reach) * 64 * FINE, -MIDDLE, MIDDLE);
        weight = weight * (2 * reach - k) / (k + 1);
    }
    return (int32_t)(sum >> (2 * reach));
}

static void tabulate(smoother *s) {
    int32_t next = 0;
    for (int32_t depth = 0; depth < 127; depth++) {
        const int32_t end = (blurred_ramp(s->reach, depth) + blurred_ramp(s->reach, depth + 1)) / 2;
        while (next <= end) s->sharpened[next++] = (uint8_t)depth;
    }
    while (next <= MIDDLE) s->sharpened[next++] = 127;
}

static uint8_t sharpen(const smoother *s, int32_t blurred) {
    return (uint8_t)(blurred >= MIDDLE ? 128 + s->sharpened[blurred - MIDDLE]
                                       : 127 - s->sharpened[MIDDLE - blurred]);
}

// New ground is made of what it grows on: the most solid sample beside it, or else its own.
static uint8_t material_near(const uint8_t *values, const uint8_t *materials, int32_t at,
                             int32_t side) {
    if (values[at] >= KS_SOLID) return materials[at];
    const int32_t steps[] = {-side * side, -1, 1, -side, side, side * side};
    int32_t best = at;
    for (size_t k = 0; k < KS_COUNT(steps); k++)
        if (values[at + steps[k]] > values[best]) best = at + steps[k];
    return materials[best];
}

static bool apply(void *user, ks_site *site) {
    const smoother *s = user;
    const int32_t side = s->side, count = side * side * side;
    uint8_t values[MAX_VOLUME], materials[MAX_VOLUME], ramp[KS_BRICK_SAMPLES];
    uint16_t blurred[MAX_VOLUME + 32];
    const ks_span window =
        ks_span_grow(ks_brick_samples((ks_span){site->key, site->key}), s->reach);
    ks_field_read(&s->before, 0, window, values, materials);
    for (int32_t i = 0; i < count; i++) blurred[i] = (uint16_t)(values[i] * FINE);
    memset(blurred + count, 0, 32 * sizeof *blurred);
    int32_t used = count;
    for (int32_t stride = side * side; stride; stride /= side)
        for (int32_t pass = 0; pass < s->reach; pass++, used -= 2 * stride)
            blur_once(blurred, used, stride);

    ks_shape_ramp(&s->shape, site->key, site->cover, ramp);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const int32_t at = ((i >> 6) * side + (i >> 3 & 7)) * side + (i & 7);
        const int32_t old = site->before.value[i], change = sharpen(s, blurred[at]) - old;
        if (!ramp[i] || (change <= UNSEEN && change >= -UNSEEN)) continue;
        const uint8_t material =
            material_near(values, materials, at + s->reach * (side * side + side + 1), side);
        if (ks_is_built(material) || ks_is_built(site->before.material[i])) continue;
        const int32_t value = old + change * ramp[i] * s->strength / (255 * 256);
        ks_site_set(site, i, (uint8_t)value);
        if (old <= KS_EMPTY_VALUE && value > KS_EMPTY_VALUE && material != site->before.material[i])
            site->planes.plane[KS_MATERIAL][i] = material;
    }
    return true;
}

karst_result ks_volume_smooth(karst_snapshot *draft, const ks_volume_def *any, ks_outcome *outcome,
                              karst_error *error) {
    const karst_smooth_volume_def *def = &any->smooth;
    smoother s = {.reach = def->reach,
                  .side = KS_BRICK + 2 * def->reach,
                  .strength = ks_round(def->strength * 256.0)};
    KS_TRY(ks_shape_of(draft, &def->shape, &s.shape, error));
    tabulate(&s);
    // The draft changes between batches, and each brick must see its neighbours as they were.
    karst_snapshot *before = ks_draft_of(draft);
    if (!before) return KS_NO_MEMORY(error);
    s.before = ks_field_of(before);
    const ks_brick_tool tool = {.bricks = ks_shape_bricks(&s.shape),
                                .cover = ks_cover_each_sample,
                                .apply = apply,
                                .user = &s,
                                .lock_from = ks_lock_unless(def->force, KS_LOCK_ALL),
                                .reads_air = true,
                                .skips_uniform = true};
    const karst_result result = ks_edit_run(draft, &tool, &outcome->tally, error);
    karst_snapshot_release(before);
    return result;
}
