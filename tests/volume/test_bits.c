// The kernels that find loose ground, plain and SIMD, against the same work one sample at a time.
#include "support/support.h"
#include "support/twins.h"

#include "mesh/lattice.h"
#include "pieces/bits.h"

#define SAMPLES (KS_CHUNK * KS_CHUNK * KS_CHUNK)

static bool has(const ks_bits *bits, ks_key at) {
    if ((at.x | at.y | at.z) & -KS_CHUNK) return false;
    return bits->rows[at.y][at.z] >> at.x & 1;
}

static void flip(ks_bits *bits, ks_key at) {
    bits->rows[at.y][at.z] ^= (uint16_t)(1U << at.x);
}

static ks_key sample_at(int32_t i) {
    return (ks_key){i % KS_CHUNK, i / (KS_CHUNK * KS_CHUNK), i / KS_CHUNK % KS_CHUNK};
}

static ks_bits random_bits(uint64_t *seed, double share) {
    ks_bits bits = {0};
    for (int32_t i = 0; i < SAMPLES; i++)
        if (test_uniform(seed, 0.0, 1.0) < share) flip(&bits, sample_at(i));
    return bits;
}

TEST(only_solid_samples_keep_their_bits) {
    enum { STRIDE = 21, AREA = STRIDE * 19 };
    static uint8_t values[KS_CHUNK * AREA];
    uint64_t seed = 3;
    for (int32_t round = 0; round < 8; round++) {
        const int32_t reach = round < 4 ? 1 : 127; // First only the values around the surface.
        for (size_t i = 0; i < sizeof values; i++)
            values[i] = (uint8_t)test_integer(&seed, KS_GROUND - reach - 1, KS_GROUND + reach);
        const ks_bits before = random_bits(&seed, 0.8);
        ks_bits after = before;
        TEST_TWIN(round % 2, ks_bits_keep_solid)(&after, values, STRIDE, AREA);
        for (int32_t i = 0; i < SAMPLES; i++) {
            const ks_key at = sample_at(i);
            const bool solid = values[at.y * AREA + at.z * STRIDE + at.x] >= KS_GROUND;
            assert_true(has(&after, at) == (solid && has(&before, at)));
        }
    }
}

// A breadth-first search, which takes what it reaches out of `open`.
static ks_bits search(ks_bits *open, const ks_bits *seeds) {
    static const ks_key steps[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                   {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    static ks_key queue[7 * SAMPLES];
    int32_t count = 0;
    for (int32_t i = 0; i < SAMPLES; i++)
        if (has(seeds, sample_at(i))) queue[count++] = sample_at(i);
    ks_bits found = {0};
    for (int32_t i = 0; i < count; i++) {
        const ks_key at = queue[i];
        if (!has(open, at)) continue;
        flip(open, at);
        flip(&found, at);
        for (size_t k = 0; k < KS_COUNT(steps); k++)
            queue[count++] = (ks_key){at.x + steps[k].x, at.y + steps[k].y, at.z + steps[k].z};
    }
    return found;
}

// Where about a third of the samples are ground, it only just hangs together, by winding ways.
TEST(a_flood_takes_what_a_search_reaches) {
    static const double shares[] = {0.0, 0.2, 0.31, 0.33, 0.36, 0.5, 1.0};
    uint64_t seed = 5;
    int32_t partial = 0;
    for (size_t round = 0; round < 140; round++) {
        const ks_bits ground = random_bits(&seed, shares[round % KS_COUNT(shares)]),
                      seeds = random_bits(&seed, 0.002);
        ks_bits left = ground;
        const ks_bits reached = search(&left, &seeds);
        partial += ks_bits_count(&reached) > 100 && ks_bits_any(&left);
        for (int32_t simd = 0; simd < 2; simd++) {
            ks_bits open = ground, found = seeds;
            TEST_TWIN(simd, ks_bits_flood)(&open, &found);
            assert_memory_equal(found.words, reached.words, sizeof found.words);
            assert_memory_equal(open.words, left.words, sizeof open.words);
        }
    }
    assert_true(partial > 20);
}

TEST_MAIN(T(only_solid_samples_keep_their_bits), T(a_flood_takes_what_a_search_reaches))
