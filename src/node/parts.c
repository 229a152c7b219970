// parts.c: each quad goes to a recent part that has its materials, or room for them.
#include "node/parts.h"

#include <string.h>

#define PARTS_TRIED 16

// Adds `ids` to a palette if all of them fit. Both are filled from the front.
static bool merge(uint8_t palette[4], const uint8_t ids[4]) {
    uint8_t merged[4];
    memcpy(merged, palette, sizeof merged);
    for (int32_t i = 0; i < 4 && ids[i]; i++) {
        int32_t place = 0;
        while (place < 4 && merged[place] && merged[place] != ids[i]) place++;
        if (place == 4) return false;
        merged[place] = ids[i];
    }
    memcpy(palette, merged, sizeof merged);
    return true;
}

uint32_t ks_skip_known_plain(const ks_mix *mixes, uint32_t first, uint32_t end,
                             const uint8_t palette[4]) {
    uint8_t known[256] = {1};
    for (int32_t i = 0; i < 4; i++) known[palette[i]] = 1;
    for (; first < end; first++) {
        const uint8_t *ids = mixes[first].ids;
        if (!(known[ids[0]] & known[ids[1]] & known[ids[2]] & known[ids[3]])) break;
    }
    return first;
}

// The materials of all vertices, in rising order. False if there are more than four.
static bool one_palette(bool simd, const ks_surface *surface, uint8_t palette[4]) {
    const uint32_t count = surface->net.vertex_count;
    uint8_t found[4] = {0};
    for (uint32_t i = 0; i < count;
         i = KS_KERNEL_WITH_NEON(simd, ks_skip_known)(surface->mixes, i + 1, count, found))
        if (!merge(found, surface->mixes[i].ids)) return false;
    for (int32_t i = 0; i < 4 && found[i]; i++) {
        int32_t place = i;
        for (; place && palette[place - 1] > found[i]; place--) palette[place] = palette[place - 1];
        palette[place] = found[i];
    }
    return true;
}

// The materials of a quad's corners, or the heaviest four if there are more.
static void palette_of(const ks_surface *surface, ks_quad quad, uint8_t palette[4]) {
    bool fits = true;
    for (int32_t c = 0; c < 4 && fits; c++)
        fits = merge(palette, surface->mixes[quad.corners[c]].ids);
    if (fits) return;
    // Every corner's heaviest comes first, so that none is left with nothing.
    int32_t sums[256] = {0};
    for (int32_t c = 0; c < 4; c++) {
        const ks_mix *mix = &surface->mixes[quad.corners[c]];
        for (int32_t k = 0; k < 4; k++) sums[mix->ids[k]] += mix->weights[k] + (k ? 0 : 1024);
    }
    for (int32_t place = 0; place < 4; place++) {
        int32_t best = 1;
        for (int32_t id = 2; id < 256; id++) best = sums[id] > sums[best] ? id : best;
        palette[place] = (uint8_t)best;
        sums[best] = -1;
    }
}

static uint32_t assign(const ks_surface *surface, ks_quad quad, uint8_t style, ks_part *parts,
                       uint32_t *part_count) {
    ks_part wanted = {.kind = style == KS_STYLE_RIM     ? KARST_PART_RIM
                              : style == KS_STYLE_FLOOR ? KARST_PART_FLOOR
                                                        : KARST_PART_SURFACE};
    if (ks_is_built(style))
        wanted.materials[0] = style;
    else
        palette_of(surface, quad, wanted.materials);
    for (uint32_t i = *part_count > PARTS_TRIED ? *part_count - PARTS_TRIED : 0; i < *part_count;
         i++)
        if (parts[i].kind == wanted.kind && merge(parts[i].materials, wanted.materials)) return i;
    parts[*part_count] = wanted;
    return (*part_count)++;
}

uint32_t ks_parts_sort(bool simd, const ks_surface *surface, const ks_quad *quads,
                       const uint8_t *styles, uint32_t count, ks_part *parts, uint32_t *order,
                       uint32_t *spare) {
    parts[0] = (ks_part){.kind = KARST_PART_SURFACE, .quad_count = count};
    if (!styles && one_palette(simd, surface, parts[0].materials)) return 1;
    uint32_t part_count = 0, end = 0;
    for (uint32_t q = 0; q < count; q++) {
        spare[q] =
            assign(surface, quads[q], styles ? styles[q] : KS_STYLE_SMOOTH, parts, &part_count);
        parts[spare[q]].quad_count++;
    }

    // A counting sort. Each part's `first_quad` starts at its end, and comes down as it is filled.
    for (int32_t kind = KARST_PART_SURFACE; kind <= KARST_PART_FLOOR; kind++)
        for (uint32_t i = 0; i < part_count; i++) {
            if (parts[i].kind != (karst_part_kind)kind) continue;
            end += parts[i].quad_count;
            parts[i].first_quad = end;
        }
    for (uint32_t q = count; q-- > 0;) order[--parts[spare[q]].first_quad] = q;
    return part_count;
}
