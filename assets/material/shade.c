// shade.c: the ground at one point. Keep it in step with render/shaders/materials.glsl, which takes
// the same steps under the same names; a test holds the two together.
#include <karst/tint.h>

#include "material/palette.h"
#include "material/sample.h"

#define HALF (128.0F / 255.0F) // What a byte holds for zero.
#define CRAG_SWAP_M 0.75F      // The footprint at which the smallest crags give way to the largest.
#define FURTHEST_M 1e8

// The point in copies of an image, as sample.h counts them.
typedef struct place {
    uint32_t x, y, z;
} place;

// The point, and what all of its samples share.
typedef struct spot {
    karst_point at;
    float footprint_m, octave; // That is its logarithm.
    int32_t axes[2];           // That maps are projected along (biplanar mapping),
    float shares[2];           // and the share of each.
} spot;

// One material at the point.
typedef struct texel {
    float color[4]; // sRGB, and height.
    float tilt[3];  // What is added to the normal.
    float roughness, occlusion;
} texel;

// The macro pattern at the point, each value around 0.
typedef struct variation {
    float patch, mottle, bed, tone, tilt[3];
} variation;

// Of a number that is not negative.
static float fraction(float x) {
    return x - (float)(int32_t)x;
}

// The two strongest of `count`, and the second's share, by how far each exceeds the third. So
// nothing jumps where a third takes over.
static float two_strongest(const float *weights, int32_t count, int32_t chosen[2]) {
    int32_t order[4] = {0, 1, 2, 3};
    for (int32_t i = 1; i < count; i++) {
        for (int32_t k = i; k > 0 && weights[order[k]] > weights[order[k - 1]]; k--) {
            const int32_t weaker = order[k - 1];
            order[k - 1] = order[k];
            order[k] = weaker;
        }
    }
    chosen[0] = order[0], chosen[1] = order[1];
    const float third = weights[order[2]];
    return (weights[order[1]] - third) /
           (weights[order[0]] + weights[order[1]] - 2.0F * third + 1.0e-5F);
}

static spot spot_of(const karst_ground_point *point) {
    // A place or a width that is no number must not become an index.
    spot made = {.footprint_m = fminf(fmaxf(point->footprint_m, 1e-6F), 1e6F)};
    if (fabs(point->at.x) + fabs(point->at.y) + fabs(point->at.z) < FURTHEST_M) made.at = point->at;
    made.octave = log2f(made.footprint_m);

    float weights[3];
    for (size_t k = 0; k < 3; k++) {
        const float facing = ka_unit(fabsf(point->normal[k]) - 0.35F);
        weights[k] = facing * facing * facing;
    }
    made.shares[1] = two_strongest(weights, 3, made.axes);
    made.shares[0] = 1.0F - made.shares[1];
    return made;
}

static place place_in(const spot *here, double size_m) {
    const double scale = KA_COPY / size_m;
    return (place){(uint32_t)(int64_t)(here->at.x * scale), (uint32_t)(int64_t)(here->at.y * scale),
                   (uint32_t)(int64_t)(here->at.z * scale)};
}

// An image has its top to the north on level ground, and upwards on a wall.
static ka_uv project(place at, int32_t axis) {
    return (ka_uv){axis == 0 ? at.z : at.x, axis == 1 ? at.z : 0U - at.y};
}

static void add_tilt(int32_t axis, const float relief[4], float share, float tilt[3]) {
    const float right = 2.0F * (relief[0] - HALF), up = 2.0F * (relief[1] - HALF);
    const float scale = share / sqrtf(0.2F + ka_unit(0.8F - right * right - up * up));
    tilt[axis == 0 ? 2 : 0] += right * scale;
    tilt[axis == 1 ? 2 : 1] += (axis == 1 ? -up : up) * scale;
}

// One shifted copy of a material's maps.
typedef struct copy {
    const karst_surface *surface;
    ka_mip mip;
    ka_uv uvs[2]; // By projection.
} copy;

static copy copy_at(const karst_surface *surface, const spot *here, place at, ka_mip mip,
                    int32_t band) {
    copy made = {surface, mip, {project(at, here->axes[0]), project(at, here->axes[1])}};
    for (size_t i = 0; i < 2; i++) {
        made.uvs[i].u += (uint32_t)(band * (int32_t)(0.618 * KA_COPY));
        made.uvs[i].v += (uint32_t)(band * (int32_t)(0.7549 * KA_COPY));
    }
    return made;
}

static void add_color(const copy *from, const spot *here, texel *sum) {
    for (size_t i = 0; i < 2 && here->shares[i] > 0.0F; i++) {
        float color[4];
        ka_sample(from->surface->color, from->mip, from->uvs[i], color);
        for (size_t k = 0; k < 4; k++) sum->color[k] += color[k] * here->shares[i];
    }
}

static void add_relief(const copy *from, const spot *here, float weight, texel *sum) {
    for (size_t i = 0; i < 2 && weight * here->shares[i] > 0.0F; i++) {
        const float share = weight * here->shares[i];
        float relief[4];
        ka_sample(from->surface->relief, from->mip, from->uvs[i], relief);
        add_tilt(here->axes[i], relief, share, sum->tilt);
        sum->roughness += relief[2] * share;
        sum->occlusion += relief[3] * share;
    }
}

static texel mix_texels(texel a, texel b, float share) {
    for (size_t k = 0; k < 4; k++) a.color[k] = ka_mix(a.color[k], b.color[k], share);
    for (size_t k = 0; k < 3; k++) a.tilt[k] = ka_mix(a.tilt[k], b.tilt[k], share);
    a.roughness = ka_mix(a.roughness, b.roughness, share);
    a.occlusion = ka_mix(a.occlusion, b.occlusion, share);
    return a;
}

// The sine of an angle that has 2^32 steps to the turn, to about four digits.
static float sine(uint32_t angle) {
    const float x = (float)(int32_t)(angle >> 1) * 0x1p-30F - 1.0F, square = x * x;
    return x * (square - 1.0F) *
           (3.1415F + square * (-2.0248F + square * (0.5175F - square * 0.0637F)));
}

static uint32_t angle_of(float radians) {
    return 2U * (uint32_t)(int32_t)(radians * (0x1p31F / 6.2831853F));
}

// Hides the tiling: a smooth field numbers bands of ground, each band shifts the maps by its own
// amount, and neighbouring bands blend by height (after Quilez's "texture repetition").
static texel material_at(const karst_surface *surface, const spot *here) {
    const place p = place_in(here, surface->size_m);
    const ka_mip mip = ka_mip_for(surface, here->octave - log2f((float)surface->size_m));
    float band = 0.0F;
    if (surface->hide_tiling) {
        // The field repeats after 64 copies, which is a quarter of a place's range.
        const uint32_t a = 4 * (5 * p.x + 3 * p.y + 2 * p.z), b = 4 * (4 * p.y + 7 * p.z - 3 * p.x),
                       c = 4 * (4 * p.x - 6 * p.y - 5 * p.z);
        band = 1.6F * (sine(a + angle_of(1.3F * sine(b))) + sine(c + angle_of(0.9F * sine(a))));
    }
    const int32_t number = (int32_t)(band + 4.0F) - 4;
    const copy first = copy_at(surface, here, p, mip, number);
    texel found = {0};
    add_color(&first, here, &found);

    // The heights decide the blend, so a copy that they hide needs no relief.
    float share = 0.0F;
    if (surface->hide_tiling) {
        const copy second = copy_at(surface, here, p, mip, number + 1);
        texel other = {0};
        add_color(&second, here, &other);
        share = ka_unit(4.0F * (band - (float)number) - 1.5F +
                        1.5F * (other.color[3] - found.color[3]));
        for (size_t k = 0; k < 4; k++)
            found.color[k] = ka_mix(found.color[k], other.color[k], share);
        add_relief(&second, here, share, &found);
    }
    add_relief(&first, here, 1.0F - share, &found);
    return found;
}

// The pattern is 2^`power` metres wide.
static void add_crags(const karst_surface *macro, const spot *here, int32_t power, float strength,
                      variation *found) {
    const place at = place_in(here, 1 << power);
    const ka_mip mip = ka_mip_for(macro, here->octave - (float)power);
    for (size_t i = 0; i < 2 && strength * here->shares[i] > 0.0F; i++) {
        float relief[4];
        ka_sample(macro->relief, mip, project(at, here->axes[i]), relief);
        add_tilt(here->axes[i], relief, here->shares[i] * strength, found->tilt);
        found->tone += (relief[2] - HALF) * here->shares[i] * strength;
    }
}

// The macro pattern lies on the ground at three fixed sizes: 32 m, 256 m and 2,048 m.
static variation variation_at(const karst_surface *macro, const spot *here, float upright) {
    variation found = {0};
    float value[4];
    for (int32_t power = 5; power <= 11; power += 3) {
        const place p = place_in(here, 1 << power);
        ka_sample(macro->color, ka_mip_for(macro, here->octave - (float)power),
                  (ka_uv){p.x + p.y / 2, p.z - p.y / 2}, value);
        found.patch += (value[0] - HALF) * (power > 5 ? 2.0F : 1.5F);
        found.mottle += (value[1] - HALF) * 1.6F;
    }

    const float steep = ka_unit(1.4F - 1.8F * fabsf(upright));
    if (steep > 0.0F) {
        const place p = place_in(here, 64.0);
        ka_sample(macro->color, ka_mip_for(macro, here->octave - 6.0F),
                  (ka_uv){(p.x + p.z) / 4, p.y}, value);
        found.bed = 2.5F * (value[2] - HALF) * steep;
    }

    // Crags far larger than what is in view would only tilt it, so they come in with distance.
    const float swap = here->octave - log2f(CRAG_SWAP_M);
    add_crags(macro, here, swap < 0.0F ? 5 : 11, ka_unit(fabsf(swap)), &found);
    add_crags(macro, here, 8, ka_ramp(0.02F, 0.2F, here->footprint_m), &found);
    return found;
}

// The two materials that show, and the share of the second before their heights are known. The
// macro pattern tips the balance, so that borders are ragged from afar too.
static float choose_materials(const karst_ground_point *point, const variation *macro,
                              int32_t ids[2]) {
    float weights[4], sum = 1e-20F;
    for (size_t i = 0; i < 4; i++) sum += point->weights[i];
    for (size_t i = 0; i < 4; i++) {
        const float id = point->materials[i];
        weights[i] = point->weights[i] / sum;
        if (weights[i] > 0.0F && weights[i] < 1.0F)
            weights[i] *= exp2f(3.0F * (fraction(id * 0.382F) - 0.5F) * macro->mottle +
                                6.0F * (fraction(id * 0.29F) - 0.5F) * macro->tone);
    }
    const float second = two_strongest(weights, 4, ids);
    for (size_t i = 0; i < 2; i++) ids[i] = point->materials[ids[i]];
    return second;
}

static float light_of(const karst_palette *palette, float srgb) {
    const float byte = 255.0F * ka_unit(srgb);
    const int32_t below = byte < 254.0F ? (int32_t)byte : 254;
    return ka_mix(palette->gamma.linear[below], palette->gamma.linear[below + 1],
                  byte - (float)below);
}

void karst_palette_shade(const karst_palette *palette, const karst_ground_point *point,
                         karst_shading *shading) {
    *shading = (karst_shading){0};
    const spot here = spot_of(point);
    const variation macro = variation_at(palette->macro, &here, point->normal[1]);

    // Blend by height: the higher of the two shows first. From afar the border is softer.
    int32_t ids[2];
    float share = choose_materials(point, &macro, ids);
    const karst_surface *top = karst_palette_surface(palette, ids[0]);
    const karst_surface *under = karst_palette_surface(palette, ids[1]);
    texel ground = material_at(top, &here);
    if (share > 0.0F) {
        const texel other = material_at(under, &here);
        const float soft = ka_mix(0.3F, 1.0F, ka_unit(4.0F * here.footprint_m));
        const float lead = (other.color[3] - ground.color[3]) * (1.0F - 0.5F * soft);
        share = ka_unit(0.5F + (2.0F * share - 1.0F + lead) / soft);
        ground = mix_texels(ground, other, share);
    }

    // Vary the colour, and tint it. From afar even soft ground is rugged where it slopes.
    float crags = ka_mix(top->crags, under->crags, share);
    crags += 2.5F * crags * (1.0F - crags) * ka_ramp(0.3F, 3.0F, here.footprint_m) *
             ka_unit(7.0F * (1.0F - point->normal[1]));
    const float stops = ka_mix(top->mottle, under->mottle, share) * macro.mottle +
                        ka_mix(top->beds, under->beds, share) * macro.bed +
                        2.0F * crags * macro.tone;
    float tint[3] = {1.0F, 1.0F, 1.0F};
    if (palette->has_tint)
        karst_snapshot_tint_at(palette->snapshot,
                               (karst_point){here.at.x, here.at.y + point->slack_m, here.at.z},
                               tint);
    for (size_t k = 0; k < 3; k++) {
        const float patch = ka_mix(top->patches[k], under->patches[k], share) * macro.patch;
        shading->color[k] =
            ka_unit(light_of(palette, ground.color[k] * tint[k]) * exp2f(stops + patch));
    }

    // Tilt the normal within the surface's own plane.
    float along_normal = 0.0F, square = 0.0F;
    for (size_t k = 0; k < 3; k++) {
        ground.tilt[k] += crags * macro.tilt[k];
        along_normal += ground.tilt[k] * point->normal[k];
    }
    for (size_t k = 0; k < 3; k++) {
        shading->normal[k] = point->normal[k] * (1.0F - along_normal) + ground.tilt[k];
        square += shading->normal[k] * shading->normal[k];
    }
    for (size_t k = 0; k < 3; k++) shading->normal[k] /= sqrtf(square);
    shading->roughness = ground.roughness;
    shading->occlusion = ground.occlusion;
}
