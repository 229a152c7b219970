// codecs.c: lays bricks out for saving. docs/file-format.md specifies the bytes.
// A plane is 0 or 255 but for a smooth ramp. Samples on the ramp are predicted from those of their
// earlier neighbours that are on it too; the rest are expected to repeat, and are coded as runs.
#include "field/brick.h"

#include "land/bits.h"

// A plane lies in a grid with a border that is off the ramp, so that no neighbour needs a test.
#define X 1
#define Z (KS_BRICK + 1)
#define Y (Z * Z)
#define GRID (Y * (KS_BRICK + 1) + Z + 1)

// How a sample was predicted, from the surest way down. Each has its own Rice parameter.
enum { CUBE, SQUARE, LINE, DIAGONAL, MISS, RUN, KINDS, EXPECTED = MISS };

#define BEYOND 12 // A prediction this far past 0 or 255 counts as sure.
#define CODED_BYTES (KS_PLANES * (2 * KS_BRICK_SAMPLES + 1) * KS_RICE_BYTES + 32)

typedef struct slope {
    int16_t x, z, y, unused;
} slope;

typedef struct model {
    uint8_t values[GRID], on_ramp[GRID];
    slope slopes[GRID]; // Of samples on the ramp: measured if possible, else handed on.
    slope latest;
    uint32_t scales[KINDS]; // Eight times the fading mean of each kind's codes.
} model;

typedef struct guess {
    int32_t value, kind;
} guess;

static void start_model(model *m) {
    static const uint32_t scales[KINDS] = {16, 32, 96, 128, 384, 256};
    memset(m->values, 0, sizeof m->values);
    memset(m->on_ramp, 0, sizeof m->on_ramp);
    memcpy(m->scales, scales, sizeof scales);
    m->latest = (slope){0, 0, 0, 0};
}

static inline int32_t earlier_step(int32_t x, int32_t z) {
    return x ? X : z ? Z : Y;
}

static inline guess bounded(int32_t value, int32_t kind) {
    const bool sure = value < -BEYOND || value > 255 + BEYOND;
    return (guess){ks_clamp(value, 0, 255), sure ? EXPECTED : kind};
}

static inline guess guess_ramp(const model *m, int32_t i, int32_t step) {
    const uint8_t *v = m->values + i, *on = m->on_ramp + i;
    const slope *s = m->slopes + i;
    if (!(on[-X] | on[-Z] | on[-Y])) {
        if (on[X - Z]) return bounded(v[X - Z] - s[X - Z].x + s[X - Z].z, DIAGONAL);
        if (on[X - Y]) return bounded(v[X - Y] - s[X - Y].x + s[X - Y].y, DIAGONAL);
        if (on[Z - Y]) return bounded(v[Z - Y] - s[Z - Y].z + s[Z - Y].y, DIAGONAL);
        return (guess){v[-step], EXPECTED};
    }
    const bool xz = on[-X] & on[-Z] & on[-X - Z], xy = on[-X] & on[-Y] & on[-X - Y],
               zy = on[-Z] & on[-Y] & on[-Z - Y];
    if (xz & xy & zy & on[-X - Z - Y])
        return bounded(v[-X] + v[-Z] + v[-Y] - v[-X - Z] - v[-X - Y] - v[-Z - Y] + v[-X - Z - Y],
                       CUBE);
    if (xz) return bounded(v[-X] + v[-Z] - v[-X - Z], SQUARE);
    if (xy) return bounded(v[-X] + v[-Y] - v[-X - Y], SQUARE);
    if (zy) return bounded(v[-Z] + v[-Y] - v[-Z - Y], SQUARE);
    if (on[-X]) return bounded(v[-X] + s[-X].x, LINE);
    if (on[-Z]) return bounded(v[-Z] + s[-Z].z, LINE);
    return bounded(v[-Y] + s[-Y].y, LINE);
}

static inline void learn_ramp(model *m, int32_t i) {
    const uint8_t *v = m->values + i, *on = m->on_ramp + i;
    if (*v == 0 || *v == 255) return;
    const slope *s = m->slopes + i;
    slope here = on[-X]      ? s[-X]
                 : on[-Z]    ? s[-Z]
                 : on[-Y]    ? s[-Y]
                 : on[X - Z] ? s[X - Z]
                 : on[X - Y] ? s[X - Y]
                 : on[Z - Y] ? s[Z - Y]
                             : m->latest;
    if (on[-X]) here.x = (int16_t)(*v - v[-X]);
    if (on[-Z]) here.z = (int16_t)(*v - v[-Z]);
    if (on[-Y]) here.y = (int16_t)(*v - v[-Y]);
    m->latest = m->slopes[i] = here;
    m->on_ramp[i] = 1;
}

// A material is that of the sample behind it, unless the row behind did not change here.
static inline guess guess_material(const model *m, int32_t i, int32_t x, int32_t z, int32_t step) {
    const uint8_t *v = m->values + i;
    const int32_t behind = z ? Z : Y;
    return (guess){x && v[-behind] != v[-behind - X] ? v[-behind] : v[-step], EXPECTED};
}

static inline uint32_t rice_k(uint32_t scale) {
    return ks_log2((scale + 4) >> 3) & 15;
}

static inline void put_code(ks_bit_writer *out, uint32_t *scale, uint32_t value) {
    ks_put_rice(out, value, rice_k(*scale));
    *scale += value - (*scale + 7) / 8;
}

static inline uint32_t get_code(ks_bit_reader *in, uint32_t *scale) {
    const uint32_t value = ks_get_rice(in, rice_k(*scale));
    *scale += value - (*scale + 7) / 8;
    return value;
}

static inline uint32_t error_of(int32_t value, int32_t predicted) {
    return ks_fold(((value - predicted + 128) & 0xff) - 128);
}

static inline guess guess_at(const model *m, bool ramp, int32_t i, int32_t x, int32_t z) {
    const int32_t step = earlier_step(x, z);
    return ramp ? guess_ramp(m, i, step) : guess_material(m, i, x, z, step);
}

static inline int32_t grid_index(int32_t sample) {
    return ((sample & 7) + 1) * X + ((sample >> 3 & 7) + 1) * Z + ((sample >> 6) + 1) * Y;
}

// A run's length comes before the codes that fall inside it, so the guesses are all made first.
static void put_plane(ks_bit_writer *out, const uint8_t *plane, bool ramp) {
    model m;
    start_model(&m);
    uint8_t kinds[KS_BRICK_SAMPLES], errors[KS_BRICK_SAMPLES];
    for (int32_t s = 0; s < KS_BRICK_SAMPLES; s++) {
        const int32_t i = grid_index(s);
        const guess g = guess_at(&m, ramp, i, s & 7, s >> 3 & 7);
        kinds[s] = (uint8_t)g.kind;
        errors[s] = (uint8_t)error_of(plane[s], g.value);
        m.values[i] = plane[s];
        if (ramp) learn_ramp(&m, i);
    }
    bool in_run = false;
    for (int32_t s = 0; s < KS_BRICK_SAMPLES; s++) {
        if (kinds[s] == EXPECTED && !in_run) {
            uint32_t run = 0;
            for (int32_t t = s; t < KS_BRICK_SAMPLES && !(kinds[t] == EXPECTED && errors[t]); t++)
                run += kinds[t] == EXPECTED;
            put_code(out, &m.scales[RUN], run);
            in_run = true;
        }
        if (kinds[s] == EXPECTED && !errors[s]) continue;
        put_code(out, &m.scales[kinds[s]], errors[s]);
        in_run &= kinds[s] != EXPECTED;
    }
}

static void get_plane(ks_bit_reader *in, uint8_t *plane, bool ramp) {
    model m;
    start_model(&m);
    int32_t run = -1; // Until the next is read.
    for (int32_t s = 0; s < KS_BRICK_SAMPLES; s++) {
        const int32_t i = grid_index(s);
        guess g = guess_at(&m, ramp, i, s & 7, s >> 3 & 7);
        if (g.kind == EXPECTED && run < 0) run = (int32_t)get_code(in, &m.scales[RUN]);
        if (g.kind != EXPECTED || run-- == 0) g.value += ks_unfold(get_code(in, &m.scales[g.kind]));
        plane[s] = m.values[i] = (uint8_t)g.value;
        if (ramp) learn_ramp(&m, i);
    }
}

// What a plane holds, in two bits.
enum { ALL_0, ALL_255, ALL_SAME, VARIED };

static void summarise(const uint8_t *plane, int32_t p, ks_brick *brick) {
    uint8_t min = 255, max = 0;
    for (int32_t s = 0; s < KS_BRICK_SAMPLES; s++) {
        min = ks_min8(min, plane[s]);
        max = ks_max8(max, plane[s]);
    }
    brick->min[p] = min;
    brick->max[p] = max;
}

// The summary is left out, so this is false for a block whose summary is not true.
static bool put_brick(ks_bit_writer *out, const uint8_t *block, size_t size) {
    ks_brick brick = {{0}, {0}, {0}};
    size_t used = sizeof brick;
    if (size < used) return false;
    for (int32_t p = 0; p < KS_PLANES; p++) {
        const uint8_t min = block[p];
        if (min == block[KS_PLANES + p]) {
            const uint32_t form = min == 0 ? ALL_0 : min == 255 ? ALL_255 : ALL_SAME;
            ks_put_bits(out, form, 2);
            if (form == ALL_SAME) ks_put_bits(out, min, 8);
            brick.min[p] = brick.max[p] = min;
            continue;
        }
        if (size - used < KS_BRICK_SAMPLES) return false;
        ks_put_bits(out, VARIED, 2);
        put_plane(out, block + used, p != KS_MATERIAL);
        summarise(block + used, p, &brick);
        used += KS_BRICK_SAMPLES;
    }
    return used == size && memcmp(&brick, block, sizeof brick) == 0;
}

static size_t encode(const uint8_t *block, size_t size, uint8_t *out) {
    uint8_t coded[CODED_BYTES];
    ks_bit_writer stream = {coded, 0, 0};
    const bool shorter = put_brick(&stream, block, size) && ks_bits_written(&stream, coded) < size;
    if (shorter) size = ks_bits_written(&stream, coded);
    memcpy(out, shorter ? coded : block, size);
    return size;
}

static bool decode(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) {
        memcpy(block, in, size);
        return true;
    }
    ks_brick brick = {{0}, {0}, {0}};
    size_t used = sizeof brick;
    if (size < used) return false;
    ks_bit_reader stream = {in, in_size, 0};
    for (int32_t p = 0; p < KS_PLANES; p++) {
        const uint32_t form = ks_get_bits(&stream, 2);
        if (form != VARIED) {
            const uint32_t value = form == ALL_SAME ? ks_get_bits(&stream, 8) : form * 255;
            brick.min[p] = brick.max[p] = (uint8_t)value;
            continue;
        }
        if (size - used < KS_BRICK_SAMPLES) return false;
        get_plane(&stream, block + used, p != KS_MATERIAL);
        summarise(block + used, p, &brick);
        used += KS_BRICK_SAMPLES;
    }
    memcpy(block, &brick, sizeof brick);
    return used == size && ks_bits_ended(&stream);
}

const ks_codec ks_brick_codec = {0, encode, decode};
