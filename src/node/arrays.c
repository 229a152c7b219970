// arrays.c: the plain kernels of arrays.h.
#include "node/arrays.h"

#include <string.h>

void ks_arrays_choose(ks_arrays *arrays, const karst_snapshot *snapshot,
                      const uint8_t materials[4]) {
    static const uint8_t missing[4] = {128, 128, 128, 255};
    memcpy(arrays->ids, materials, sizeof arrays->ids);
    memset(arrays->rgba, 0, sizeof arrays->rgba);
    memset(arrays->shifts, 32, sizeof arrays->shifts);
    for (int32_t k = 0; k < 4 && materials[k]; k++) {
        const ks_material *material = ks_material_of(snapshot, materials[k]);
        arrays->shifts[materials[k]] = (uint8_t)(8 * k);
        memcpy(arrays->rgba[k], material ? material->color : missing, sizeof missing);
    }
}

// Four bytes in the part's order. What the part had no room for goes to the heaviest material.
static inline uint32_t weights_of(const uint8_t shifts[256], const ks_mix *mix) {
    uint64_t weights = 0;
    for (int32_t k = 0; k < 4; k++) weights += (uint64_t)mix->weights[k] << shifts[mix->ids[k]];
    return (uint32_t)(weights + ((weights >> 32) << shifts[mix->ids[0]]));
}

// Each of `colors` is four channels of 16 bits.
static inline uint32_t color_of(const uint64_t colors[4], uint32_t weights) {
    uint64_t sum = 0x0080008000800080U;
    for (int32_t k = 0; k < 4; k++) sum += colors[k] * (weights >> (8 * k) & 255);
    sum = (sum + (sum >> 8 & 0x00ff00ff00ff00ffU)) >> 8 & 0x00ff00ff00ff00ffU; // Over 255, rounded.
    sum = (sum | sum >> 8) & 0x0000ffff0000ffffU;
    return (uint32_t)(sum | sum >> 16);
}

static void pack_normal(const float n[3], int8_t out[2]) {
    const float scale = 127.0F / (fabsf(n[0]) + fabsf(n[1]) + fabsf(n[2]));
    const float x = n[0] * scale, z = n[2] * scale;
    const float folded_x = copysignf(127.0F - fabsf(z), x),
                folded_z = copysignf(127.0F - fabsf(x), z);
    out[0] = (int8_t)((int32_t)((n[1] < 0.0F ? folded_x : x) + 128.5F) - 128);
    out[1] = (int8_t)((int32_t)((n[1] < 0.0F ? folded_z : z) + 128.5F) - 128);
}

void ks_write_vertices_plain(ks_arrays *restrict arrays, uint32_t first, uint32_t end) {
    static const int16_t facings[7][3] = {{0},           {32767, 0, 0},  {-32767, 0, 0},
                                          {0, 32767, 0}, {0, -32767, 0}, {0, 0, 32767},
                                          {0, 0, -32767}};
    uint64_t colors[4] = {0, 0, 0, 0};
    for (int32_t k = 0; k < 4; k++)
        for (int32_t c = 0; c < 4; c++) colors[k] |= (uint64_t)arrays->rgba[k][c] << (16 * c);
    for (uint32_t i = first; i < end; i++) {
        const ks_vertex_origin from = arrays->origins[i];
        const ks_vertex vertex = arrays->surface->net.vertices[from.vertex];
        const int16_t *fixed = from.facing ? facings[from.facing] : vertex.normal;
        const uint32_t weights =
            from.built ? 255U << (arrays->shifts[from.built] & 31)
                       : weights_of(arrays->shifts, &arrays->surface->mixes[from.vertex]);
        float normal[3];
        for (int32_t axis = 0; axis < 3; axis++) {
            normal[axis] = (float)fixed[axis] * (1.0F / 32767.0F);
            arrays->low[axis] = (uint16_t)ks_min(arrays->low[axis], vertex.position[axis]);
            arrays->high[axis] = (uint16_t)ks_max(arrays->high[axis], vertex.position[axis]);
        }
        if (arrays->positions) {
            const uint32_t color = color_of(colors, weights);
            for (uint32_t axis = 0; axis < 3; axis++)
                arrays->positions[3 * i + axis] =
                    (float)(vertex.position[axis] - KS_POSITION_BIAS) * arrays->unit;
            memcpy(arrays->normals + 3 * i, normal, sizeof normal);
            memcpy(arrays->colors + 4 * i, &color, sizeof color);
            memcpy(arrays->weights + 4 * i, &weights, sizeof weights);
        }
        if (arrays->packed) {
            memcpy(arrays->packed[i].position, vertex.position, sizeof vertex.position);
            pack_normal(normal, arrays->packed[i].normal);
            memcpy(arrays->packed[i].weights, &weights, sizeof weights);
        }
    }
}

uint64_t ks_hash_array_plain(const void *array, size_t bytes, uint64_t seed) {
    return ks_hash_bytes(array, bytes, seed);
}
