// unfilter.c: each byte of a row waits for the one on its left, so one row cannot fill a vector.
// A band of rows can, if each runs one pixel behind the row above: a pixel's left, upper and
// upper-left neighbours are then all in the two steps before its own.
#include "read/unfilter.h"

#include <string.h>

#define ROWS 16
#define LANES (2 * ROWS) // A high and a low byte for each row.
#define STEP (LANES + 2) // In front of a step's lanes lies the pixel of the row above the band.

enum { NONE, SUB, UP, AVERAGE, PAETH };

// Step t holds pixel t - r of row r. Two steps of zeros come first, as left neighbours.
static size_t step_count(int32_t width) {
    return (size_t)width + ROWS + 2;
}

size_t kf_unfilter_scratch_bytes(int32_t width) {
    return step_count(width) * STEP;
}

static uint8_t *place_of(uint8_t *steps, int32_t row) {
    return steps + (size_t)(row + 2) * STEP + (size_t)(2 * row + 2);
}

static uint8_t distance(uint8_t a, uint8_t b) {
    return (uint8_t)((a > b ? a : b) - (a < b ? a : b));
}

// Bytes throughout and masks for branches, so that compilers make vectors of it.
static void unfilter_step(uint8_t *restrict now, const uint8_t *restrict left,
                          const uint8_t *restrict up, const uint8_t *restrict corner,
                          const uint8_t *restrict filters) {
    for (size_t i = 0; i < LANES; i++) {
        const uint8_t a = left[i], b = up[i], c = corner[i], filter = filters[i];
        const uint8_t from_a = distance(b, c), from_b = distance(a, c);
        // Paeth's third distance is the sum of those two, and so never the least, unless c lies
        // between a and b.
        const uint8_t outside = (uint8_t) - ((a >= c) == (b >= c));
        const uint8_t from_c = distance(from_a, from_b) | outside;
        const uint8_t least = from_a < from_b ? from_a : from_b;
        const uint8_t nearer = from_a == least ? a : b;
        const uint8_t paeth = least <= from_c ? nearer : c;
        const uint8_t mean = (uint8_t)((a & b) + ((a ^ b) >> 1));
        const uint8_t predicted =
            (uint8_t)((-(filter == SUB) & a) | (-(filter == UP) & b) |
                      (-(filter == AVERAGE) & mean) | (-(filter == PAETH) & paeth));
        now[i] = (uint8_t)(now[i] + predicted);
    }
}

bool kf_unfilter_grey16(uint8_t *rows, int32_t width, int32_t height, uint8_t *scratch) {
    const size_t count = (size_t)width;
    uint16_t *values = (uint16_t *)(void *)rows;
    // The places left of each row's first pixel stay zero, since all their neighbours are.
    memset(scratch, 0, kf_unfilter_scratch_bytes(width));
    for (int32_t first = 0; first < height; first += ROWS) {
        const int32_t band = kf_min(ROWS, height - first);
        uint8_t filters[LANES] = {NONE};
        for (int32_t r = 0; r < band; r++) {
            const uint8_t *row = rows + kf_area(2 * width + 1, first + r);
            if (row[0] > PAETH) return false;
            filters[2 * r] = filters[2 * r + 1] = row[0];
            uint8_t *place = place_of(scratch, r);
            for (size_t x = 0; x < count; x++) memcpy(place + x * STEP, row + 1 + 2 * x, 2);
        }
        for (size_t t = 2; t < step_count(width); t++) {
            uint8_t *step = scratch + t * STEP;
            unfilter_step(step + 2, step - STEP + 2, step - STEP, step - 2 * STEP, filters);
        }
        // The values end before the next band's bytes begin, as they lack the filter bytes.
        for (int32_t r = 0; r < band; r++) {
            const uint8_t *place = place_of(scratch, r);
            uint16_t *out = values + kf_area(width, first + r);
            for (size_t x = 0; x < count; x++)
                out[x] = (uint16_t)(place[x * STEP] << 8 | place[x * STEP + 1]);
        }
        const uint8_t *last = place_of(scratch, ROWS - 1);
        uint8_t *above = place_of(scratch, -1);
        for (size_t x = 0; x < count; x++) memcpy(above + x * STEP, last + x * STEP, 2);
    }
    return true;
}
