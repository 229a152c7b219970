// codecs.c: lays tiles out for saving. docs/file-format.md specifies the bytes.
// A height is predicted from eight earlier neighbours, with weights fitted to its tile, and the
// error is Rice coded to suit the errors around it. Only whole tiles are worth that.
#include "land/codecs.h"

#include "land/bits.h"
#include "land/plane.h"

#define TAPS 8
#define WEIGHT_SHIFT 8
#define WEIGHT_BITS 12
#define WEIGHT_LIMIT 2047
#define FIT_SAMPLES 1024 // Every fourth row of a tile.
#define CODED_BYTES (2 * KS_TILE_AREA * KS_RICE_BYTES + 64)

enum { PLAIN, PREDICTED, RANKED }; // A tile's first byte.

// Each neighbour counts by how far it lies above the western one.
static const int32_t taps[TAPS] = {-KS_TILE,     -KS_TILE - 1,     -KS_TILE + 1, -2,
                                   -2 * KS_TILE, -2 * KS_TILE - 1, -KS_TILE - 2, -2 * KS_TILE + 1};

typedef struct predictor {
    int32_t weights[TAPS];
} predictor;

static const predictor planar = {{1 << WEIGHT_SHIFT, -(1 << WEIGHT_SHIFT)}};

static inline int32_t predict_inside(const predictor *p, const uint16_t *at) {
    const int32_t west = at[-1], *w = p->weights;
    // Summed apart from `west`, which is the last value that a decoder learns.
    const int32_t others = w[0] * at[taps[0]] + w[1] * at[taps[1]] + w[2] * at[taps[2]] +
                           w[3] * at[taps[3]] + w[4] * at[taps[4]] + w[5] * at[taps[5]] +
                           w[6] * at[taps[6]] + w[7] * at[taps[7]] + (1 << (WEIGHT_SHIFT - 1));
    const int32_t all = w[0] + w[1] + w[2] + w[3] + w[4] + w[5] + w[6] + w[7];
    return (int32_t)((others + (int64_t)((1 << WEIGHT_SHIFT) - all) * west) >> WEIGHT_SHIFT);
}

static int32_t predict_border(const uint16_t *at, int32_t x, int32_t z) {
    if (x > 0 && z > 0) return at[-1] + at[-KS_TILE] - at[-KS_TILE - 1];
    const int32_t step = z ? -KS_TILE : -1;
    if (x + z < 2) return x + z ? at[step] : 0;
    return at[step] + ((3 * (at[step] - at[2 * step]) + 2) >> 2);
}

static inline int32_t predict(const predictor *p, const uint16_t *at, int32_t x, int32_t z) {
    return z > 1 && x > 1 && x < KS_TILE - 1 ? predict_inside(p, at) : predict_border(at, x, z);
}

static inline uint32_t error_of(int32_t value, int32_t predicted) {
    return ks_fold(((value - predicted + 32768) & 0xffff) - 32768);
}

// How large the errors around a value were. A column holds four times its fading mean, and
// `row` likewise for this row.
typedef struct scale {
    uint32_t columns[KS_TILE + 2], row;
} scale;

static inline uint32_t rice_k(const scale *s, int32_t x, int32_t z) {
    const uint32_t *above = s->columns + x + 1;
    const uint32_t sum = z ? above[-1] + above[0] + above[1] + s->row : 4 * s->row;
    return ks_log2((sum + 8) >> 4) & 15;
}

static inline void learn(scale *s, int32_t x, int32_t z, uint32_t error) {
    if (x + z == 0) return; // That error is the height itself.
    s->row = (x + z == 1 ? 4 * error : s->row - (s->row + 3) / 4 + error);
    uint32_t *column = s->columns + x + 1;
    *column = z ? *column - (*column + 3) / 4 + error : s->row;
}

static inline void start_row(scale *s, int32_t z) {
    if (z == 1) s->columns[1] = s->columns[2];
    s->row = s->columns[0] = s->columns[1];
    s->columns[KS_TILE + 1] = s->columns[KS_TILE];
}

// Gauss-Jordan elimination. The sums are positive definite, so it needs no pivots.
static predictor solve(double sums[TAPS][TAPS + 1]) {
    for (int32_t i = 0; i < TAPS; i++) {
        if (!(sums[i][i] > 0.5)) return planar;
        for (int32_t row = 0; row < TAPS; row++) {
            if (row == i) continue;
            const double share = sums[row][i] / sums[i][i];
            for (int32_t j = i; j <= TAPS; j++) sums[row][j] -= share * sums[i][j];
        }
    }
    predictor fitted;
    for (int32_t i = 0; i < TAPS; i++)
        fitted.weights[i] = ks_clamp(ks_round(sums[i][TAPS] / sums[i][i] * (1 << WEIGHT_SHIFT)),
                                     -WEIGHT_LIMIT, WEIGHT_LIMIT);
    return fitted;
}

// What predict_inside() leaves of a row from column 2 on. Products of short integers, over a
// count that is a multiple of eight, let compilers vectorise it; it reads two values past the row.
static void errors_inside(const predictor *p, const uint16_t *restrict row,
                          uint16_t *restrict errors) {
    int16_t w[TAPS], all = 0;
    for (int32_t i = 0; i < TAPS; i++) {
        w[i] = (int16_t)p->weights[i];
        all = (int16_t)(all + w[i]);
    }
    for (int32_t x = 2; x < KS_TILE + 2; x++) {
        int32_t sum = (1 << (WEIGHT_SHIFT - 1)) - all * (int16_t)(row[x - 1] - 32768);
        for (int32_t i = 0; i < TAPS; i++) sum += w[i] * (int16_t)(row[x + taps[i]] - 32768);
        const int16_t error = (int16_t)(row[x] - row[x - 1] - (sum >> WEIGHT_SHIFT));
        errors[x] = (uint16_t)((uint16_t)error << 1 ^ (uint16_t)(error >> 15));
    }
}

// A row's rises along each tap, and last its own. Short integers keep the sums exact and let
// compilers vectorise them; the few cliffs that do not fit would only mislead, so they count as 0.
static void gather_rises(const uint16_t *restrict row, int16_t (*restrict rises)[FIT_SAMPLES],
                         int32_t first) {
    enum { STEEPEST = 1400 }; // FIT_SAMPLES of its squares fit in 31 bits.
    int16_t kept[KS_TILE];
    for (int32_t x = 0; x < KS_TILE; x++) kept[x] = x < KS_TILE - 3 ? -1 : 0;
    for (int32_t i = 0; i <= TAPS; i++) {
        const uint16_t *other = row + 2 + (i < TAPS ? taps[i] : 0);
        for (int32_t x = 0; x < KS_TILE; x++) {
            const int16_t rise = rises[i][first + x] = (int16_t)(other[x] - row[x + 1]);
            kept[x] &= (int16_t) - ((uint16_t)(rise + STEEPEST) <= 2 * STEEPEST);
        }
    }
    for (int32_t i = 0; i <= TAPS; i++)
        for (int32_t x = 0; x < KS_TILE; x++) rises[i][first + x] &= kept[x];
}

static int32_t rough_bits(const predictor *p, const uint16_t *values) {
    uint16_t errors[KS_TILE + 2];
    int32_t bits = 0;
    for (int32_t z = 4; z < KS_TILE; z += 8) {
        errors_inside(p, values + z * KS_TILE, errors);
        for (int32_t x = 2; x < KS_TILE - 1; x++) bits += (int32_t)ks_log2(errors[x] + 1U);
    }
    return bits;
}

// Least squares over every fourth row.
static predictor fit(const uint16_t *values) {
    int16_t rises[TAPS + 1][FIT_SAMPLES];
    for (int32_t z = 2; z < KS_TILE; z += 4)
        gather_rises(values + z * KS_TILE, rises, z / 4 * KS_TILE);
    double sums[TAPS][TAPS + 1];
    for (int32_t i = 0; i < TAPS; i++) {
        for (int32_t j = i; j <= TAPS; j++) {
            int32_t sum = 0;
            for (int32_t s = 0; s < FIT_SAMPLES; s++) sum += rises[i][s] * rises[j][s];
            sums[i][j] = (double)sum + (i == j);
            if (j < TAPS) sums[j][i] = sums[i][j];
        }
    }
    const predictor fitted = solve(sums);
    return rough_bits(&fitted, values) < rough_bits(&planar, values) ? fitted : planar;
}

// Reads two values past the tile.
static void put_values(ks_bit_writer *stream, const uint16_t *values) {
    const predictor p = fit(values);
    uint16_t errors[KS_TILE + 2];
    ks_bit_writer out = *stream;
    for (int32_t i = 0; i < TAPS; i++) ks_put_bits(&out, ks_fold(p.weights[i]), WEIGHT_BITS);
    scale s = {{0}, 0};
    for (int32_t z = 0; z < KS_TILE; z++, values += KS_TILE) {
        if (z > 1) errors_inside(&p, values, errors);
        for (int32_t x = 0; x<KS_TILE; x = z> 1 && x == 1 ? KS_TILE - 1 : x + 1)
            errors[x] = (uint16_t)error_of(values[x], predict_border(values + x, x, z));
        start_row(&s, z);
        for (int32_t x = 0; x < KS_TILE; x++) {
            ks_put_rice(&out, errors[x], rice_k(&s, x, z));
            learn(&s, x, z, errors[x]);
        }
    }
    *stream = out;
}

static void get_values(ks_bit_reader *stream, uint16_t *values) {
    ks_bit_reader in = *stream;
    predictor p;
    for (int32_t i = 0; i < TAPS; i++) p.weights[i] = ks_unfold(ks_get_bits(&in, WEIGHT_BITS));
    scale s = {{0}, 0};
    for (int32_t z = 0; z < KS_TILE; z++, values += KS_TILE) {
        start_row(&s, z);
        for (int32_t x = 0; x < KS_TILE; x++) {
            const uint32_t error = ks_get_rice(&in, rice_k(&s, x, z));
            learn(&s, x, z, error);
            values[x] = (uint16_t)(predict(&p, values + x, x, z) + ks_unfold(error));
        }
    }
    *stream = in;
}

// Heights that came from whole metres, or from eight bits, take few of the values in their span.
// Their ranks among those that occur are much cheaper than they are.
typedef struct palette {
    uint64_t present[65536 / 64];
    uint16_t before[65536 / 64]; // How many values lie below each word of `present`.
    uint16_t values[KS_TILE_AREA];
    int32_t count;
} palette;

static void find_palette(const uint16_t *values, palette *used) {
    memset(used->present, 0, sizeof used->present);
    for (int32_t i = 0; i < KS_TILE_AREA; i++)
        used->present[values[i] >> 6] |= (uint64_t)1 << (values[i] & 63);
    used->count = 0;
    for (int32_t word = 0; word < (int32_t)KS_COUNT(used->present); word++) {
        used->before[word] = (uint16_t)used->count;
        for (uint64_t left = used->present[word]; left; left &= left - 1)
            used->values[used->count++] = (uint16_t)(word * 64 + ks_lowest_bit(left));
    }
}

// Whether values repeat, yet seldom have a neighbour one step away. Chance does not give that.
static bool is_sparse(const palette *used) {
    int32_t touching = 0;
    for (int32_t i = 1; i < used->count; i++)
        touching += used->values[i] - used->values[i - 1] == 1;
    return used->count < KS_TILE_AREA / 2 && touching < used->count / 2;
}

// Each gap is coded by how it differs from the median of the three before it.
typedef struct gaps {
    int32_t last[3];
    uint32_t scale;
} gaps;

static int32_t usual_gap(const gaps *g) {
    return ks_clamp(g->last[0], ks_min(g->last[1], g->last[2]), ks_max(g->last[1], g->last[2]));
}

static void learn_gap(gaps *g, int32_t gap, uint32_t error) {
    *g = (gaps){{gap, g->last[0], g->last[1]},
                g->scale - (g->scale + 3) / 4 + (error < 256 ? error : 256)};
}

static size_t encode_ranks(const uint16_t *values, const palette *used, uint8_t *coded) {
    ks_bit_writer out = {coded, 0, 0};
    ks_put_bits(&out, RANKED, 8);
    ks_put_bits(&out, (uint32_t)used->count - 1, 12);
    ks_put_bits(&out, used->values[0], 16);
    gaps g = {{0}, 0};
    for (int32_t i = 1; i < used->count; i++) {
        const int32_t gap = used->values[i] - used->values[i - 1];
        const uint32_t error = error_of(gap, usual_gap(&g));
        ks_put_rice(&out, error, ks_log2(g.scale / 4));
        learn_gap(&g, gap, error);
    }
    uint16_t ranks[KS_TILE_AREA + 2] = {0};
    for (int32_t i = 0; i < KS_TILE_AREA; i++) {
        const uint64_t below = ((uint64_t)1 << (values[i] & 63)) - 1;
        ranks[i] = (uint16_t)(used->before[values[i] >> 6] +
                              ks_popcount(used->present[values[i] >> 6] & below));
    }
    put_values(&out, ranks);
    return ks_bits_written(&out, coded);
}

static bool decode_ranks(ks_bit_reader *in, uint16_t *values) {
    uint16_t used[KS_TILE_AREA];
    const uint32_t count = ks_get_bits(in, 12) + 1;
    used[0] = (uint16_t)ks_get_bits(in, 16);
    gaps g = {{0}, 0};
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t error = ks_get_rice(in, ks_log2(g.scale / 4));
        const int32_t gap = (usual_gap(&g) + ks_unfold(error)) & 0xffff;
        used[i] = (uint16_t)(used[i - 1] + gap);
        learn_gap(&g, gap, error);
    }
    get_values(in, values);
    for (int32_t i = 0; i < KS_TILE_AREA; i++) {
        if (values[i] >= count) return false;
        values[i] = used[values[i]];
    }
    return true;
}

static size_t encode_heights(const uint8_t *block, size_t size, uint8_t *out) {
    uint16_t values[KS_TILE_AREA + 2] = {0};
    out[0] = PLAIN;
    memcpy(out + 1, block, size);
    if (size != KS_TILE_AREA * sizeof *values) return size + 1;
    memcpy(values, block, size);

    uint8_t coded[CODED_BYTES];
    palette used;
    find_palette(values, &used);
    size_t best = size + 1;
    if (is_sparse(&used)) {
        const size_t bytes = encode_ranks(values, &used, coded);
        if (bytes < best) memcpy(out, coded, best = bytes);
        if (used.count < KS_TILE_AREA / 4) return best; // So short a list of values costs little.
    }
    ks_bit_writer stream = {coded, 0, 0};
    ks_put_bits(&stream, PREDICTED, 8);
    put_values(&stream, values);
    const size_t bytes = ks_bits_written(&stream, coded);
    if (bytes < best) memcpy(out, coded, best = bytes);
    return best;
}

static bool decode_heights(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size + 1 && in[0] == PLAIN) {
        memcpy(block, in + 1, size);
        return true;
    }
    uint16_t values[KS_TILE_AREA];
    ks_bit_reader stream = {in, in_size, 0};
    const uint32_t form = ks_get_bits(&stream, 8);
    if (size != sizeof values) return false;
    if (form == PREDICTED)
        get_values(&stream, values);
    else if (form != RANKED || !decode_ranks(&stream, values))
        return false;
    memcpy(block, values, size);
    return ks_bits_ended(&stream);
}

const ks_codec ks_height_tile_codec = {1, encode_heights, decode_heights};

// Paint is mostly 0 or 255, with patches between. A tile is two masks of a bit a value, each row
// given by how it differs from the row to the north, and then the values between, Rice coded.
#define MASK_BYTES (2 * KS_TILE * sizeof(uint64_t))

typedef struct byte_scale {
    uint32_t columns[KS_TILE], row;
} byte_scale;

static inline int32_t predict_byte(const uint8_t *at, int32_t x, int32_t z) {
    if (!x || !z) return x ? at[-1] : z ? at[-KS_TILE] : 128;
    const int32_t west = at[-1], north = at[-KS_TILE];
    const int32_t east = x < KS_TILE - 1 ? at[1 - KS_TILE] : north;
    return ks_clamp((6 * west + 5 * north - 4 * at[-KS_TILE - 1] + east + 4) >> 3, 1, 254);
}

static inline uint32_t byte_k(const byte_scale *s, int32_t x) {
    return ks_log2((s->columns[x] + s->row + 4) >> 3) & 7;
}

static inline void learn_byte(byte_scale *s, int32_t x, uint32_t error) {
    s->row += error - (s->row + 3) / 4;
    s->columns[x] = (s->columns[x] + s->row) / 2;
}

// One bit for each of a row's values that is `wanted`.
static uint64_t mask_of(const uint8_t *row, uint8_t wanted) {
    const uint64_t low = 0x7f7f7f7f7f7f7f7fU;
    uint64_t mask = 0;
    for (int32_t x = 0; x < KS_TILE; x += 8) {
        uint64_t word;
        memcpy(&word, row + x, sizeof word);
        word ^= wanted * (uint64_t)0x0101010101010101U;
        const uint64_t zeros = ~(((word & low) + low) | word | low);
        mask |= (zeros >> 7) * 0x0102040810204080U >> 56 << x;
    }
    return mask;
}

static size_t encode_bytes(const uint8_t *block, size_t size, uint8_t *out) {
    if (size == KS_TILE_AREA) {
        uint8_t coded[MASK_BYTES + KS_TILE_AREA * KS_RICE_BYTES + 8];
        uint64_t masks[2][KS_TILE], empty = 0, full = 0;
        ks_bit_writer stream = {coded + MASK_BYTES, 0, 0};
        byte_scale s = {{0}, 64};
        for (int32_t z = 0; z < KS_TILE; z++) {
            const uint8_t *row = block + z * KS_TILE;
            empty ^= masks[0][z] = empty ^ mask_of(row, 0);
            full ^= masks[1][z] = full ^ mask_of(row, 255);
            for (uint64_t left = ~(empty | full); left; left &= left - 1) {
                const int32_t x = ks_lowest_bit(left);
                const uint32_t error = ks_fold(row[x] - predict_byte(row + x, x, z));
                ks_put_rice(&stream, error, byte_k(&s, x));
                learn_byte(&s, x, error);
            }
        }
        memcpy(coded, masks, MASK_BYTES);
        const size_t bytes = ks_bits_written(&stream, coded);
        if (bytes < size) {
            memcpy(out, coded, bytes);
            return bytes;
        }
    }
    memcpy(out, block, size);
    return size;
}

static bool decode_bytes(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) {
        memcpy(block, in, size);
        return true;
    }
    if (size != KS_TILE_AREA || in_size < MASK_BYTES) return false;
    uint64_t masks[2][KS_TILE], empty = 0, full = 0;
    memcpy(masks, in, MASK_BYTES);
    ks_bit_reader stream = {in + MASK_BYTES, in_size - MASK_BYTES, 0};
    byte_scale s = {{0}, 64};
    memset(block, 0, size);
    for (int32_t z = 0; z < KS_TILE; z++) {
        uint8_t *row = block + z * KS_TILE;
        empty ^= masks[0][z];
        full ^= masks[1][z];
        for (uint64_t left = full; left; left &= left - 1) row[ks_lowest_bit(left)] = 255;
        for (uint64_t left = ~(empty | full); left; left &= left - 1) {
            const int32_t x = ks_lowest_bit(left);
            const uint32_t error = ks_get_rice(&stream, byte_k(&s, x));
            row[x] = (uint8_t)(predict_byte(row + x, x, z) + ks_unfold(error));
            learn_byte(&s, x, error);
        }
    }
    return ks_bits_ended(&stream);
}

const ks_codec ks_byte_tile_codec = {0, encode_bytes, decode_bytes};
