// winding.c: scan-converts each triangle from above, and sorts the crossings.
// Two triangles that share an edge work out the same whole number for it in each row, so a column
// can neither slip between them nor meet both. Each column's crossings therefore cancel, and one
// running sum over all of them gives every winding number.
#include "tools/modifiers/winding.h"

#include <stdlib.h>

// The lowest bit is left for the way that the triangle faces.
static uint64_t key_of(int32_t x, int32_t y, int32_t z) {
    return (uint64_t)z << 41 | (uint64_t)x << 21 | (uint64_t)y << 1;
}

static int32_t first_sample(int64_t steps, int64_t divisor) {
    divisor *= KS_WINDING_STEPS;
    return (int32_t)((steps + divisor - 1) / divisor);
}

// Where an edge meets a row: the first column at or past it, and its place in cells.
typedef struct meeting {
    int32_t column;
    double x, y;
} meeting;

// `a` has the lesser z.
static meeting meet(ks_key a, ks_key b, int32_t z) {
    const int64_t run = b.z - a.z, gone = z - a.z;
    const int64_t x = a.x * run + (b.x - a.x) * gone, y = a.y * run + (b.y - a.y) * gone;
    const double divisor = (double)(run * KS_WINDING_STEPS);
    return (meeting){first_sample(x, run), (double)x / divisor, (double)y / divisor};
}

static bool add_row(karst_context *context, ks_winding *winding, const ks_key corners[3],
                    int32_t row) {
    // One edge crosses the row going south, and one going north.
    const int32_t z = row * KS_WINDING_STEPS;
    meeting south = {0, 0.0, 0.0}, north = south;
    for (int32_t i = 0; i < 3; i++) {
        const ks_key a = corners[i], b = corners[(i + 1) % 3];
        if (a.z <= z && z < b.z) south = meet(a, b, z);
        if (b.z <= z && z < a.z) north = meet(b, a, z);
    }
    const uint64_t facing = south.column < north.column;
    const int32_t end = ks_max(south.column, north.column);
    for (int32_t x = ks_min(south.column, north.column); x < end; x++) {
        const double t = ks_fclamp((x - south.x) / (north.x - south.x), 0.0, 1.0);
        const int32_t y = ks_ceil(south.y + t * (north.y - south.y));
        if (!KS_PUSH(context, winding->crossings, key_of(x, y, row) | facing)) return false;
    }
    return true;
}

bool ks_winding_add(karst_context *context, ks_winding *winding, const ks_key corners[3]) {
    const int32_t first = first_sample(ks_min(corners[0].z, ks_min(corners[1].z, corners[2].z)), 1);
    const int32_t end = first_sample(ks_max(corners[0].z, ks_max(corners[1].z, corners[2].z)), 1);
    for (int32_t row = first; row < end; row++)
        if (!add_row(context, winding, corners, row)) return false;
    return true;
}

static int compare_keys(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

bool ks_winding_finish(karst_context *context, ks_winding *winding) {
    const size_t count = winding->crossings.count;
    if (!count) return true;
    winding->inside = ks_alloc(context, KARST_OWNER_SCRATCH, count, 1);
    if (!winding->inside) return false;
    qsort(winding->crossings.items, count, sizeof(uint64_t), compare_keys);
    int32_t number = 0;
    for (size_t i = 0; i < count; i++) {
        number += winding->crossings.items[i] & 1 ? 1 : -1;
        winding->inside[i] = number != 0;
    }
    return true;
}

uint32_t ks_winding_column(const ks_winding *winding, ks_key first, int32_t count) {
    // Find the first crossing at or above the first sample.
    const uint64_t *crossings = winding->crossings.items;
    const uint64_t start = key_of(first.x, first.y, first.z);
    size_t next = 0;
    for (size_t end = winding->crossings.count; next < end;) {
        const size_t middle = next + (end - next) / 2;
        if (crossings[middle] < start)
            next = middle + 1;
        else
            end = middle;
    }

    // Walk up the column.
    uint32_t bits = 0;
    for (int32_t i = 0; i < count; i++) {
        const uint64_t above = key_of(first.x, first.y + i + 1, first.z);
        while (next < winding->crossings.count && crossings[next] < above) next++;
        if (next && winding->inside[next - 1]) bits |= (uint32_t)1 << i;
    }
    return bits;
}

// What is inside ends in the same column, so the two keys differ only in y.
int64_t ks_winding_count(const ks_winding *winding) {
    const uint64_t *crossings = winding->crossings.items;
    uint64_t count = 0;
    for (size_t i = 1; i < winding->crossings.count; i++)
        if (winding->inside[i - 1]) count += (crossings[i] >> 1) - (crossings[i - 1] >> 1);
    return (int64_t)count;
}

void ks_winding_free(karst_context *context, ks_winding *winding) {
    ks_free(context, winding->crossings.items);
    ks_free(context, winding->inside);
}
