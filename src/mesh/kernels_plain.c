// kernels_plain.c: the meshing kernels in plain C, which define the bits that the others must give.
#include <string.h>

#include "mesh/kernels.h"

#define AREA_MAX (40 * 38)

void ks_signs_plain(const uint8_t *values, int32_t count, uint8_t *bits) {
    for (int32_t i = 0; i < count / 8; i++) {
        uint64_t eight;
        memcpy(&eight, values + 8 * i, sizeof eight);
        bits[i] = (uint8_t)ks_high_bits(eight);
    }
}

typedef struct summary {
    uint8_t mean[AREA_MAX], min[AREA_MAX], max[AREA_MAX];
} summary;

// Takes in the neighbours that lie `step` to either side.
static void widen(const uint8_t *restrict mean, const uint8_t *restrict min,
                  const uint8_t *restrict max, int32_t step, int32_t first, int32_t end,
                  summary *restrict out) {
    for (int32_t i = first; i < end; i++) {
        out->mean[i] = (uint8_t)((mean[i - step] + 2 * mean[i] + mean[i + step] + 2) >> 2);
        out->min[i] = ks_min8(ks_min8(min[i - step], min[i]), min[i + step]);
        out->max[i] = ks_max8(ks_max8(max[i - step], max[i]), max[i + step]);
    }
}

void ks_filter_plain(const uint8_t *slice, int32_t stride, int32_t area, uint8_t *out) {
    summary a = {{0}, {0}, {0}}, b = a;
    KS_ASSERT(stride > 0 && area > 2 * stride && area <= AREA_MAX);
    widen(slice, slice, slice, area, 0, area, &a);
    widen(a.mean, a.min, a.max, stride, stride, area - stride, &b);
    widen(b.mean, b.min, b.max, 1, stride + 1, area - stride - 1, &a);
    for (int32_t i = stride + 1; i < area - stride - 1; i++) {
        const uint8_t c = slice[i], m = a.mean[i];
        const uint8_t d = ks_min8((uint8_t)(c > m ? a.max[i] - c : c - a.min[i]), 32);
        out[i] = (uint8_t)((uint16_t)(c * (32 - d) + m * d + 16) >> 5);
    }
}

static inline uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// The cells of one slice whose eight corners do not all agree.
static void cross_slice(const uint8_t *signs, int32_t slice_bytes, const uint64_t *wanted,
                        uint64_t *crossed) {
    uint64_t any[KS_CELL_WORDS + 1], all[KS_CELL_WORDS + 1];
    for (int32_t w = 0; w <= KS_CELL_WORDS; w++) {
        const uint8_t *at = signs + 8 * w;
        const uint64_t a = word_at(at), b = word_at(at + KS_ROW_BYTES),
                       c = word_at(at + slice_bytes), d = word_at(at + slice_bytes + KS_ROW_BYTES);
        any[w] = a | b | c | d;
        all[w] = a & b & c & d;
    }
    for (int32_t w = 0; w < KS_CELL_WORDS; w++)
        crossed[w] = (any[w] | any[w] >> 1 | any[w + 1] << 63) &
                     ~(all[w] & (all[w] >> 1 | all[w + 1] << 63)) & wanted[w];
}

// Writes eight entries for each byte of `bits`, and keeps as many as it has set.
static inline uint16_t *list_bits(const ks_bit_places *set_bits, uint64_t bits, uint32_t first,
                                  uint16_t *out) {
    uint64_t counts = bits - ((bits >> 1) & 0x5555555555555555U);
    counts = (counts & 0x3333333333333333U) + ((counts >> 2) & 0x3333333333333333U);
    counts = (counts + (counts >> 4)) & 0x0f0f0f0f0f0f0f0fU;
    uint64_t base = first * (uint64_t)0x0001000100010001U;
    for (int32_t i = 0; i < 8; i++, bits >>= 8, counts >>= 8, base += 0x0008000800080008U) {
        uint64_t places[2];
        memcpy(places, set_bits->of[bits & 255], sizeof places);
        places[0] += base;
        places[1] += base;
        memcpy(out, places, sizeof places);
        out += counts & 255;
    }
    return out;
}

uint16_t *ks_cells_plain(const uint8_t *signs, int32_t slice_bytes, const ks_finding *finding,
                         uint32_t first, uint16_t *out) {
    uint64_t crossed[KS_CELL_WORDS];
    cross_slice(signs, slice_bytes, finding->own_cells, crossed);
    uint32_t words = 0;
    for (int32_t w = 0; w < KS_CELL_WORDS; w++) words |= (uint32_t)(crossed[w] != 0) << w;
    for (; words; words &= words - 1) {
        const uint32_t w = (uint32_t)ks_lowest_bit(words);
        out = list_bits(&finding->set_bits, crossed[w], first + 64 * w, out);
    }
    return out;
}

static float lerp(float a, float b, float t) {
    return a + (b - a) * t;
}

static uint16_t flags_of(const int32_t cell[3], const bool crosses[3], bool solid) {
    const bool owned = cell[0] >= 0 && cell[1] >= 0 && cell[2] >= 0;
    int32_t flags = solid ? KS_STARTS_SOLID : 0;
    for (int32_t axis = 0; axis < 3; axis++) {
        if (owned && crosses[axis])
            flags |= (cell[axis] == KS_NODE - 1 ? KS_CROSSES_LAST : KS_CROSSES) << axis;
        if (cell[axis] < 0) flags |= KS_ZONE_LOW << axis;
        if (cell[axis] >= KS_NODE - 2) flags |= KS_ZONE_HIGH << axis;
    }
    return (uint16_t)flags;
}

static ks_vertex vertex_of(const ks_lattice *lattice, int32_t index) {
    // The corners at which each axis's four edges start. The other two axes count up in turn.
    static const uint8_t starts[3][4] = {{0, 2, 4, 6}, {0, 1, 2, 3}, {0, 1, 4, 5}};
    float v[8], falls[3][4], along[3], count = 0.0F, far[3] = {0.0F, 0.0F, 0.0F};
    bool first_crosses[3];
    for (int32_t c = 0; c < 8; c++)
        v[c] = (float)lattice->values[index + ks_corner_offset(lattice, c)] - 127.5F;
    for (int32_t axis = 0; axis < 3; axis++) {
        along[axis] = 0.0F;
        for (int32_t e = 0; e < 4; e++) {
            const int32_t start = starts[axis][e];
            const float a = v[start], b = v[start + ks_corner_bit(axis)];
            const bool crosses = (a < 0.0F) != (b < 0.0F);
            falls[axis][e] = a - b;
            if (e == 0) first_crosses[axis] = crosses;
            if (!crosses) continue;
            along[axis] += a / (a - b);
            count += 1.0F;
            for (int32_t other = 0; other < 3; other++)
                far[other] += start & ks_corner_bit(other) ? 1.0F : 0.0F;
        }
    }
    const int32_t cell[3] = {index % lattice->stride - 4, index / lattice->area - 3,
                             index % lattice->area / lattice->stride - 3};
    ks_vertex vertex = {.flags = flags_of(cell, first_crosses, v[0] > 0.0F)};
    if (count == 0.0F) vertex.flags |= KS_NO_CROSSING;
    float t[3];
    for (int32_t axis = 0; axis < 3; axis++) {
        const int32_t units =
            count == 0.0F
                ? 128
                : ks_clamp((int32_t)((along[axis] + far[axis]) * (256.0F / count) + 0.5F), 1, 255);
        vertex.position[axis] = (uint16_t)(cell[axis] * KS_UNITS + KS_POSITION_BIAS + units);
        t[axis] = (float)units * (1.0F / 256.0F);
    }
    const float x =
        lerp(lerp(falls[0][0], falls[0][1], t[2]), lerp(falls[0][2], falls[0][3], t[2]), t[1]);
    const float y =
        lerp(lerp(falls[1][0], falls[1][1], t[0]), lerp(falls[1][2], falls[1][3], t[0]), t[2]);
    const float z =
        lerp(lerp(falls[2][0], falls[2][1], t[0]), lerp(falls[2][2], falls[2][3], t[0]), t[1]);
    const float square = x * x + y * y + z * z;
    if (square > 0.0F) {
        const float scale = 32767.0F / sqrtf(square);
        vertex.normal[0] = (int16_t)(x * scale);
        vertex.normal[1] = (int16_t)(y * scale);
        vertex.normal[2] = (int16_t)(z * scale);
    } else {
        vertex.normal[1] = 32767;
    }
    return vertex;
}

void ks_vertices_plain(const ks_lattice *lattice, const uint16_t *cells, uint32_t count,
                       ks_vertex *out) {
    for (uint32_t i = 0; i < count; i++) out[i] = vertex_of(lattice, cells[i]);
}

ks_lists ks_list_plain(const ks_vertex *vertices, const uint16_t *cells, uint32_t first,
                       uint32_t end, const ks_bit_places *places, ks_lists to) {
    (void)places;
    for (uint32_t i = first; i < end; i++) {
        const uint32_t flags = vertices[i].flags;
        for (uint32_t axis = 0; axis < 3; axis++) {
            *to.edges = ks_edge_of(cells[i], flags, axis);
            to.edges += flags >> axis & 1;
        }
        *to.shell = *to.last = (uint16_t)i;
        to.shell += (flags & KS_ZONES) != 0;
        to.last += (flags & 7 * KS_CROSSES_LAST) != 0;
    }
    return to;
}

static int32_t square_distance(const ks_vertex *a, const ks_vertex *b) {
    const int32_t x = a->position[0] - b->position[0], y = a->position[1] - b->position[1],
                  z = a->position[2] - b->position[2];
    return x * x + y * y + z * z;
}

void ks_diagonals_plain(const ks_vertex *vertices, ks_quad *quads, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const uint16_t *c = quads[i].corners;
        if (square_distance(&vertices[c[1]], &vertices[c[3]]) <
            square_distance(&vertices[c[0]], &vertices[c[2]]))
            quads[i] = (ks_quad){{c[1], c[2], c[3], c[0]}};
    }
}
