// level_codec.c: a tile is coded in *sheets*: each column's highest level, then its second, and so
// on. A sheet is a one bit, its rows' masks of wet columns, and its levels. Each level is predicted
// from its neighbours by JPEG-LS's median rule. Runs of right predictions, and the misses between
// them, have exponential Golomb codes.
//
// A *change* codes the same sheets against those of the tile before. Its masks and levels are
// predicted by the old ones, and a sheet that has not changed is one bit more.
#include "sync/level_codec.h"

#include <string.h>

#include "sync/wire.h"

#define MOST_STEPS (1 << 26)
#define FIRST_ORDER 7 // Of the code of a sheet's first level.

typedef struct sheet {
    uint64_t wet;
    int32_t steps[KS_WATER_COLUMNS];
} sheet;

typedef struct bits {
    uint8_t *out;
    const uint8_t *in;
    size_t at, end; // In bits.
    bool damaged;
} bits;

static void put(bits *b, uint64_t value, int32_t count) {
    for (int32_t i = 0; i < count; i++, b->at++) {
        if (b->at % 8 == 0) b->out[b->at / 8] = 0;
        b->out[b->at / 8] |= (uint8_t)((value >> i & 1) << b->at % 8);
    }
}

static uint64_t get(bits *b, int32_t count) {
    uint64_t value = 0;
    b->damaged |= (size_t)count > b->end - b->at;
    for (int32_t i = 0; !b->damaged && i < count; i++, b->at++)
        value |= (uint64_t)(b->in[b->at / 8] >> b->at % 8 & 1) << i;
    return value;
}

static void put_golomb(bits *b, uint64_t value, int32_t order) {
    for (uint64_t span = (uint64_t)1 << order; value >= span; span *= 2, order++) {
        put(b, 0, 1);
        value -= span;
    }
    put(b, value << 1 | 1, order + 1);
}

static uint64_t get_golomb(bits *b, int32_t order) {
    uint64_t value = 0;
    for (uint64_t span = (uint64_t)1 << order; !get(b, 1) && !b->damaged; span *= 2, order++) {
        value += span;
        b->damaged = order > 30;
    }
    return b->damaged ? 0 : value + get(b, order);
}

static bool is_wet(const sheet *s, int32_t column) {
    return column >= 0 && (s->wet >> column & 1);
}

static int32_t predict_from_neighbours(const sheet *s, int32_t column, int32_t last) {
    const int32_t west = column % KS_WATER_EDGE ? column - 1 : -1, north = column - KS_WATER_EDGE;
    if (!is_wet(s, north)) return last;
    if (!is_wet(s, west)) return s->steps[north];
    if (!is_wet(s, north - 1)) return s->steps[west];
    const int32_t w = s->steps[west], n = s->steps[north];
    return ks_clamp(w + n - s->steps[north - 1], ks_min(w, n), ks_max(w, n));
}

// In all that follows, `old` is NULL unless a change is coded and the old tile has the sheet.
static int32_t change_at(const sheet *s, const sheet *old, int32_t column) {
    return is_wet(s, column) && is_wet(old, column) ? s->steps[column] - old->steps[column] : 0;
}

// A level is taken to have changed as much as both of its neighbours have.
static int32_t predict(const sheet *s, const sheet *old, int32_t column, int32_t last) {
    if (!old || !is_wet(old, column)) return predict_from_neighbours(s, column, last);
    const int32_t north = change_at(s, old, column - KS_WATER_EDGE),
                  west = column % KS_WATER_EDGE ? change_at(s, old, column - 1) : north;
    const int32_t change =
        column < KS_WATER_EDGE ? west : ks_clamp(0, ks_min(west, north), ks_max(west, north));
    return old->steps[column] + change;
}

// Misses are turned so that the likelier sign has the shorter code: that towards the level which
// the neighbours suggest.
static int32_t lean_of(const sheet *s, int32_t column, int32_t predicted, int32_t last,
                       int32_t last_miss) {
    const int32_t towards = predict_from_neighbours(s, column, last) - predicted;
    return (towards ? towards : last_miss) > 0 ? -1 : 1;
}

static uint64_t predict_row(const sheet *s, const sheet *old, uint64_t z) {
    return old ? old->wet >> 8 * z & 255 : z ? s->wet >> 8 * (z - 1) & 255 : 255;
}

static void put_mask(bits *b, const sheet *s, const sheet *old) {
    if (old) put(b, s->wet != old->wet, 1);
    for (uint64_t z = 0; z < KS_WATER_EDGE && !(old && s->wet == old->wet); z++) {
        const uint64_t row = s->wet >> 8 * z & 255;
        const bool differs = row != predict_row(s, old, z);
        put(b, row << 1 | differs, differs ? 9 : 1);
    }
}

static void get_mask(bits *b, sheet *s, const sheet *old) {
    s->wet = old && !get(b, 1) ? old->wet : 0;
    for (uint64_t z = s->wet ? KS_WATER_EDGE : 0; z < KS_WATER_EDGE; z++)
        s->wet |= (get(b, 1) ? get(b, 8) : predict_row(s, old, z)) << 8 * z;
    b->damaged |= !s->wet;
}

static int32_t first_of(const sheet *s) {
    return s->steps[ks_lowest_bit(s->wet)];
}

static void put_sheet(bits *b, const sheet *s, const sheet *old) {
    put_mask(b, s, old);
    int32_t last = first_of(old ? old : s), last_miss = 0;
    if (!old) put_golomb(b, ks_zigzag(last), FIRST_ORDER);
    uint64_t run = 0;
    for (uint64_t left = old ? s->wet : s->wet & (s->wet - 1); left; left &= left - 1) {
        const int32_t column = ks_lowest_bit(left);
        const int32_t predicted = predict(s, old, column, last),
                      miss = s->steps[column] - predicted;
        if (miss) {
            put_golomb(b, run, 0);
            put_golomb(
                b, ks_zigzag((int64_t)miss * lean_of(s, column, predicted, last, last_miss)) - 1,
                0);
            last_miss = miss;
        }
        last = s->steps[column];
        run = miss ? 0 : run + 1;
    }
    if (run) put_golomb(b, run, 0);
}

static void get_sheet(bits *b, sheet *s, const sheet *old) {
    get_mask(b, s, old);
    int32_t last = old ? first_of(old) : 0, last_miss = 0;
    int64_t run = -1; // Right predictions before the next miss, or -1 if that is still to be read.
    for (uint64_t left = s->wet; left && !b->damaged; left &= left - 1) {
        const int32_t column = ks_lowest_bit(left);
        int64_t steps;
        if (left == s->wet && !old) {
            steps = ks_unzigzag(get_golomb(b, FIRST_ORDER));
        } else {
            if (run < 0) run = (int64_t)get_golomb(b, 0);
            const int32_t predicted = predict(s, old, column, last);
            steps = predicted;
            if (run-- == 0) {
                steps += ks_unzigzag(get_golomb(b, 0) + 1) *
                         lean_of(s, column, predicted, last, last_miss);
                last_miss = steps > predicted ? 1 : -1;
            }
        }
        b->damaged |= steps < -MOST_STEPS || steps > MOST_STEPS;
        last = s->steps[column] = b->damaged ? 0 : (int32_t)steps;
    }
}

// Whole tiles. Columns that are not wet have steps of 0.

typedef struct tile {
    int32_t count;
    sheet sheets[KS_MAX_AIRS];
} tile;

static const sheet *sheet_of(const tile *t, int32_t rank) {
    return t && rank < t->count ? t->sheets + rank : NULL;
}

static size_t put_tile(const tile *t, const tile *old, uint8_t *out) {
    bits b = {0};
    b.out = out;
    for (int32_t rank = 0; rank < t->count; rank++) {
        const sheet *s = t->sheets + rank, *was = sheet_of(old, rank);
        const bool same = was && memcmp(s, was, sizeof *s) == 0;
        put(&b, 1U | (uint64_t)same << 1, was ? 2 : 1);
        if (!same) put_sheet(&b, s, was);
    }
    put(&b, 0, 1);
    return (b.at + 7) / 8;
}

static bool get_tile(const uint8_t *in, size_t size, const tile *old, tile *t) {
    bits b = {.in = in, .end = 8 * size};
    for (t->count = 0; get(&b, 1) && !b.damaged; t->count++) {
        if (t->count == KS_MAX_AIRS) return false;
        const sheet *was = sheet_of(old, t->count);
        const bool same = was && get(&b, 1);
        t->sheets[t->count] = same ? *was : (sheet){0};
        if (!same) get_sheet(&b, t->sheets + t->count, was);
    }
    return !b.damaged && (b.at + 7) / 8 == size;
}

// A flooded passage is rounded up, so that it gets no surface.
static int32_t steps_of(const ks_water_levels *levels, int32_t i) {
    const bool flooded = levels->has_heads && levels->heads[i] > levels->tops[i];
    const double steps = (double)levels->tops[i] / KS_LEVEL_STEP;
    return (int32_t)ks_fclamp(flooded ? ceil(steps) : floor(steps + 0.5), -MOST_STEPS, MOST_STEPS);
}

size_t ks_levels_pack(const ks_water_levels *levels, uint8_t out[KS_LEVEL_BYTES]) {
    tile t;
    t.count = 0;
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        for (int32_t i = levels->first[column + 1], rank = 0; i-- > levels->first[column];) {
            if (levels->tops[i] - levels->floors[i] < KS_LEVEL_FILM) continue;
            if (rank == t.count) t.sheets[t.count++] = (sheet){0};
            t.sheets[rank].wet |= (uint64_t)1 << column;
            t.sheets[rank++].steps[column] = steps_of(levels, i);
        }
    }
    return put_tile(&t, NULL, out);
}

bool ks_levels_unpack(const uint8_t *in, size_t size, ks_water_levels *levels) {
    tile t;
    const bool sound = get_tile(in, size, NULL, &t);
    uint16_t total = 0;
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        levels->first[column] = total;
        for (int32_t i = sound ? t.count - 1 : -1; i >= 0; i--)
            if (is_wet(&t.sheets[i], column))
                levels->tops[total++] = (int64_t)t.sheets[i].steps[column] * KS_LEVEL_STEP;
    }
    levels->first[KS_WATER_COLUMNS] = total;
    return sound;
}

size_t ks_levels_recode(const ks_block *old, const uint8_t *in, size_t size, bool to_change,
                        uint8_t out[KS_LEVEL_BYTES]) {
    tile was, is;
    if (!old || !get_tile(ks_block_data(old), old->size, NULL, &was) ||
        !get_tile(in, size, to_change ? NULL : &was, &is))
        return 0;
    return put_tile(&is, to_change ? &was : NULL, out);
}
