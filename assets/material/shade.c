// shade.c: the ground at one point. Keep it in step with render/shaders/materials.glsl, which takes
// the same steps under the same names; a test holds the two together.
#include <karst/tint.h>

#include "material/palette.h"

#define HALF (128.0F / 255.0F) // What a byte holds for zero.
#define SHUFFLE_TILES 64.0     // The shifts that hide tiling repeat after this many copies.
#define CRAG_SWAP_M 0.75F      // The footprint at which the smallest crags give way to the largest.

// The two axes along which maps are projected, with the share of each (biplanar mapping).
typedef struct projection {
    int32_t axes[2];
    float shares[2];
} projection;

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

static float fraction(float x) {
    return x - floorf(x);
}

static void add_bilinear(const uint8_t *level, int32_t side, const float uv[2], float weight,
                         float sum[4]) {
    const float x = fraction(uv[0]) * (float)side + (float)side - 0.5F;
    const float y = fraction(uv[1]) * (float)side + (float)side - 0.5F;
    const int32_t column = (int32_t)x, row = (int32_t)y, last = side - 1;
    const float across = x - (float)column, down = y - (float)row;
    for (int32_t i = 0; i < 4; i++) {
        const uint8_t *at =
            level + 4 * (size_t)(((row + i / 2) & last) * side + ((column + i % 2) & last));
        const float share =
            weight / 255.0F * (i % 2 ? across : 1.0F - across) * (i / 2 ? down : 1.0F - down);
        for (size_t k = 0; k < 4; k++) sum[k] += share * (float)at[k];
    }
}

// Adds `weight` times a trilinear sample. `width` is the footprint as a share of the image.
static void add_sample(const karst_surface *surface, const uint8_t *image, const float uv[2],
                       float width, float weight, float sum[4]) {
    if (weight == 0.0F) return;
    const float lod =
        fminf(log2f(fmaxf(width * (float)surface->side, 1.0F)), (float)(surface->level_count - 1));
    const int32_t level = (int32_t)lod;
    const float coarser = lod - (float)level;
    add_bilinear(image + karst_surface_offset(surface, level), surface->side >> level, uv,
                 weight * (1.0F - coarser), sum);
    if (coarser > 0.0F)
        add_bilinear(image + karst_surface_offset(surface, level + 1), surface->side >> (level + 1),
                     uv, weight * coarser, sum);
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

static projection projection_of(const float normal[3]) {
    float weights[3];
    for (size_t k = 0; k < 3; k++) {
        const float facing = fmaxf(fabsf(normal[k]) - 0.35F, 0.0F);
        weights[k] = facing * facing * facing;
    }
    projection made;
    made.shares[1] = two_strongest(weights, 3, made.axes);
    made.shares[0] = 1.0F - made.shares[1];
    return made;
}

// The point in copies of an image that is `size_m` wide.
static void place_in(karst_point at, double size_m, float place[3]) {
    const double metres[3] = {at.x, at.y, at.z}, period = SHUFFLE_TILES * size_m;
    for (size_t k = 0; k < 3; k++)
        place[k] = (float)((metres[k] - floor(metres[k] / period) * period) / size_m);
}

// An image has its top to the north on level ground, and upwards on a wall.
static void project(const float place[3], int32_t axis, const float shift[2], float uv[2]) {
    uv[0] = place[axis == 0 ? 2 : 0] + shift[0];
    uv[1] = (axis == 1 ? place[2] : -place[1]) + shift[1];
}

static void add_tilt(int32_t axis, const float relief[4], float share, float tilt[3]) {
    const float right = 2.0F * (relief[0] - HALF), up = 2.0F * (relief[1] - HALF);
    const float scale = share / sqrtf(fmaxf(1.0F - right * right - up * up, 0.2F));
    tilt[axis == 0 ? 2 : 0] += right * scale;
    tilt[axis == 1 ? 2 : 1] += (axis == 1 ? -up : up) * scale;
}

static texel copy_at(const karst_surface *surface, const float place[3], const projection *along,
                     float width, float copy) {
    const float shift[2] = {fraction(copy * 0.618F), fraction(copy * 0.7549F)};
    texel found = {0};
    for (size_t i = 0; i < 2 && along->shares[i] > 0.0F; i++) {
        float uv[2], relief[4] = {0};
        project(place, along->axes[i], shift, uv);
        add_sample(surface, surface->color, uv, width, along->shares[i], found.color);
        add_sample(surface, surface->relief, uv, width, 1.0F, relief);
        add_tilt(along->axes[i], relief, along->shares[i], found.tilt);
        found.roughness += relief[2] * along->shares[i];
        found.occlusion += relief[3] * along->shares[i];
    }
    return found;
}

static texel mix_texels(texel a, texel b, float share) {
    for (size_t k = 0; k < 4; k++) a.color[k] = ka_mix(a.color[k], b.color[k], share);
    for (size_t k = 0; k < 3; k++) a.tilt[k] = ka_mix(a.tilt[k], b.tilt[k], share);
    a.roughness = ka_mix(a.roughness, b.roughness, share);
    a.occlusion = ka_mix(a.occlusion, b.occlusion, share);
    return a;
}

// Hides the tiling: a smooth field numbers bands of ground, each band shifts the maps by its own
// amount, and neighbouring bands blend by height (after Quilez's "texture repetition").
static texel material_at(const karst_surface *surface, const karst_ground_point *point,
                         const projection *along) {
    float p[3];
    place_in(point->at, surface->size_m, p);
    const float width = point->footprint_m / (float)surface->size_m;
    if (!surface->hide_tiling) return copy_at(surface, p, along, width, 0.0F);
    const float step = 6.2831853F / (float)SHUFFLE_TILES;
    const float a = step * (5.0F * p[0] + 3.0F * p[1] + 2.0F * p[2]);
    const float b = step * (-3.0F * p[0] + 4.0F * p[1] + 7.0F * p[2]);
    const float c = step * (4.0F * p[0] - 6.0F * p[1] - 5.0F * p[2]);
    const float band = 1.6F * (sinf(a + 1.3F * sinf(b)) + sinf(c + 0.9F * sinf(a)));
    const texel first = copy_at(surface, p, along, width, floorf(band));
    const texel second = copy_at(surface, p, along, width, floorf(band) + 1.0F);
    return mix_texels(
        first, second,
        ka_unit(4.0F * fraction(band) - 1.5F + 1.5F * (second.color[3] - first.color[3])));
}

static void add_crags(const karst_surface *macro, const karst_ground_point *point,
                      const projection *along, double size_m, float strength, variation *found) {
    float place[3];
    place_in(point->at, size_m, place);
    for (size_t i = 0; i < 2 && along->shares[i] > 0.0F; i++) {
        float uv[2], relief[4] = {0};
        project(place, along->axes[i], (const float[]){0.0F, 0.0F}, uv);
        add_sample(macro, macro->relief, uv, point->footprint_m / (float)size_m, 1.0F, relief);
        add_tilt(along->axes[i], relief, along->shares[i] * strength, found->tilt);
        found->tone += (relief[2] - HALF) * along->shares[i] * strength;
    }
}

// The macro pattern lies on the ground at three fixed sizes: 32 m, 256 m and 2,048 m.
static variation variation_at(const karst_surface *macro, const karst_ground_point *point,
                              const projection *along) {
    variation found = {0};
    const float footprint = point->footprint_m;
    for (int32_t i = 0; i < 3; i++) {
        const double size_m = (double)(32 << (3 * i));
        float p[3], value[4] = {0};
        place_in(point->at, size_m, p);
        add_sample(macro, macro->color, (const float[]){p[0] + 0.5F * p[1], p[2] - 0.5F * p[1]},
                   footprint / (float)size_m, 1.0F, value);
        found.patch += (value[0] - HALF) * (i ? 2.0F : 1.5F);
        found.mottle += (value[1] - HALF) * 1.6F;
    }

    float p[3], value[4] = {0};
    place_in(point->at, 64.0, p);
    add_sample(macro, macro->color, (const float[]){0.25F * (p[0] + p[2]), p[1]}, footprint / 64.0F,
               1.0F, value);
    found.bed = 2.5F * (value[2] - HALF) * ka_unit(1.4F - 1.8F * fabsf(point->normal[1]));

    // Crags far larger than what is in view would only tilt it, so they come in with distance.
    const float apart = ka_unit(fabsf(log2f(footprint / CRAG_SWAP_M)));
    add_crags(macro, point, along, footprint < CRAG_SWAP_M ? 32.0 : 2048.0, apart, &found);
    add_crags(macro, point, along, 256.0, ka_ramp(0.02F, 0.2F, footprint), &found);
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
        weights[i] = point->weights[i] / sum *
                     exp2f(3.0F * (fraction(id * 0.382F) - 0.5F) * macro->mottle +
                           6.0F * (fraction(id * 0.29F) - 0.5F) * macro->tone);
    }
    const float second = two_strongest(weights, 4, ids);
    for (size_t i = 0; i < 2; i++) ids[i] = point->materials[ids[i]];
    return second;
}

void karst_palette_shade(const karst_palette *palette, const karst_ground_point *given,
                         karst_shading *shading) {
    *shading = (karst_shading){0};

    // A place or a width that is no number must not become an index.
    karst_ground_point point = *given;
    if (!(fabs(point.at.x) + fabs(point.at.y) + fabs(point.at.z) < 1e12))
        point.at = (karst_point){0.0, 0.0, 0.0};
    point.footprint_m = fminf(fmaxf(point.footprint_m, 1e-6F), 1e6F);
    const projection along = projection_of(point.normal);
    const variation macro = variation_at(palette->macro, &point, &along);

    // Blend by height: the higher of the two shows first. From afar the border is softer.
    int32_t ids[2];
    float share = choose_materials(&point, &macro, ids);
    const karst_surface *top = karst_palette_surface(palette, ids[0]);
    const karst_surface *under = karst_palette_surface(palette, ids[1]);
    texel ground = material_at(top, &point, &along);
    if (share > 0.0F) {
        const texel other = material_at(under, &point, &along);
        const float soft = ka_mix(0.3F, 1.0F, ka_unit(4.0F * point.footprint_m));
        const float lead = (other.color[3] - ground.color[3]) * (1.0F - 0.5F * soft);
        share = ka_unit(0.5F + (2.0F * share - 1.0F + lead) / soft);
        ground = mix_texels(ground, other, share);
    }

    // Vary the colour, and tint it. From afar even soft ground is rugged where it slopes.
    float crags = ka_mix(top->crags, under->crags, share);
    crags += 2.5F * crags * (1.0F - crags) * ka_ramp(0.3F, 3.0F, point.footprint_m) *
             ka_unit(7.0F * (1.0F - point.normal[1]));
    const float stops = ka_mix(top->mottle, under->mottle, share) * macro.mottle +
                        ka_mix(top->beds, under->beds, share) * macro.bed +
                        2.0F * crags * macro.tone;
    float tint[3];
    point.at.y += point.slack_m;
    karst_snapshot_tint_at(palette->snapshot, point.at, tint);
    for (size_t k = 0; k < 3; k++) {
        const float patch = ka_mix(top->patches[k], under->patches[k], share) * macro.patch;
        shading->color[k] =
            ka_unit(ka_srgb_to_linear(ground.color[k] * tint[k]) * exp2f(stops + patch));
    }

    // Tilt the normal within the surface's own plane.
    float along_normal = 0.0F, square = 0.0F;
    for (size_t k = 0; k < 3; k++) {
        ground.tilt[k] += crags * macro.tilt[k];
        along_normal += ground.tilt[k] * point.normal[k];
    }
    for (size_t k = 0; k < 3; k++) {
        shading->normal[k] = point.normal[k] * (1.0F - along_normal) + ground.tilt[k];
        square += shading->normal[k] * shading->normal[k];
    }
    for (size_t k = 0; k < 3; k++) shading->normal[k] /= sqrtf(square);
    shading->roughness = ground.roughness;
    shading->occlusion = ground.occlusion;
}
