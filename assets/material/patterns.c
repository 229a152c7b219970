// patterns.c: paints the built-in materials. Each is a function over a unit square that repeats,
// drawn for a width of 4 m, and some have blades or stones strewn on top.
#include "material/patterns.h"

#include <ctype.h>

#define TURN 6.2831853F

// Strewing. Each thing hides what lies lower than it.

static void lay(const ka_canvas *canvas, float x, float y, ka_dot dot) {
    const int32_t side = canvas->side, last = side - 1;
    ka_dot *under = &canvas->dots[((int32_t)(y + (float)side) & last) * side +
                                  ((int32_t)(x + (float)side) & last)];
    if (dot.height > under->height) *under = dot;
}

// A bent stalk that rises and brightens from its root. `length` is a share of the square.
static void lay_stalk(const ka_canvas *canvas, float u, float v, float heading, float bend,
                      float length, ka_dot tip) {
    const float side = (float)canvas->side;
    const int32_t steps = (int32_t)(length * side) + 1;
    float x = u * side, y = v * side, dx = cosf(heading), dy = sinf(heading);
    for (int32_t i = 1; i <= steps; i++) {
        const float along = (float)i / (float)steps, turn = bend / (float)steps;
        lay(canvas, x, y,
            (ka_dot){tip.brightness * (0.6F + 0.4F * along), tip.second,
                     tip.height - 0.6F * (1.0F - along)});
        x += dx, y += dy;
        dx -= dy * turn, dy += dx * turn;
    }
}

// A worn stone: a dome inside five random planes, half sunk in the ground.
static void lay_stone(const ka_canvas *canvas, uint32_t id, float radius, float second) {
    const float side = (float)canvas->side, reach = radius * side;
    const float x = ka_chance(id, 1, 7) * side, y = ka_chance(id, 2, 7) * side;
    const float ground = canvas->dots[(int32_t)y * canvas->side + (int32_t)x].height;
    const float tone = 0.75F + 0.7F * ka_chance(id, 3, 7);
    float faces[5][2];
    for (uint32_t k = 0; k < 5; k++) {
        const float angle = TURN * (((float)k + 0.6F * ka_chance(id, k, 8)) / 5.0F + tone);
        const float steep = (1.3F + 0.9F * ka_chance(id, k, 9)) / reach;
        faces[k][0] = cosf(angle) * steep, faces[k][1] = sinf(angle) * steep;
    }
    const int32_t span = (int32_t)reach + 1;
    for (int32_t j = -span; j <= span; j++) {
        for (int32_t i = -span; i <= span; i++) {
            float out = (float)(i * i + j * j) / (reach * reach);
            for (size_t k = 0; k < 5; k++)
                out = fmaxf(out, faces[k][0] * (float)i + faces[k][1] * (float)j);
            if (out >= 1.0F) continue;
            const float grain = 0.9F + 0.2F * ka_chance(id, (uint32_t)i, (uint32_t)j);
            lay(canvas, x + (float)i, y + (float)j,
                (ka_dot){tone * grain, second, ground + 130.0F * radius * sqrtf(1.0F - out * out)});
        }
    }
}

// Tufts of blades that fan out, so that they cover the same share at any size of canvas.
static void strew_grass(const ka_canvas *canvas) {
    const uint32_t blades = (uint32_t)canvas->side / 36 + 1;
    for (uint32_t tuft = 0; tuft < 3400; tuft++) {
        const float u = ka_chance(tuft, 0, 1), v = ka_chance(tuft, 0, 2);
        const ka_points root = {1, {u}, {v}};
        const float vigour = 0.5F * ka_clouds(&root, 8, 3, 0.9F, 3).at[0] + ka_chance(tuft, 0, 3);
        const float dry = 0.18F + 0.35F * ka_clouds(&root, 8, 2, 0.9F, 7).at[0];
        const float comb = 2.5F * ka_waves(&root, 4, 4, 12).at[0];
        for (uint32_t i = 1; i <= blades; i++) {
            const float chance = ka_chance(tuft, i, 4);
            lay_stalk(canvas, u + 0.012F * (ka_chance(tuft, i, 5) - 0.5F),
                      v + 0.012F * (ka_chance(tuft, i, 6) - 0.5F),
                      comb + 5.0F * (ka_chance(tuft, i, 7) - 0.5F),
                      2.0F * (ka_chance(tuft, i, 8) - 0.5F), 0.014F + 0.016F * chance,
                      (ka_dot){0.95F + 0.3F * vigour + 0.6F * ka_chance(tuft, i, 9),
                               ka_unit(dry + (chance > 0.93F ? 0.8F : 0.0F)),
                               0.6F + 0.7F * vigour + 0.4F * ka_chance(tuft, i, 10)});
        }
    }
}

static void strew_soil(const ka_canvas *canvas) {
    for (uint32_t i = 0; i < 2600; i++) {
        const float size = ka_chance(i, 0, 6), cube = size * size * size;
        lay_stone(canvas, i, 0.0022F + 0.003F * size + 0.012F * cube * cube * cube * cube,
                  0.25F + 0.75F * ka_chance(i, 4, 7));
    }
    // Dead stalks and twigs.
    for (uint32_t i = 0; i < 2 * (uint32_t)canvas->side; i++)
        lay_stalk(canvas, ka_chance(i, 0, 1), ka_chance(i, 0, 2), TURN * ka_chance(i, 0, 3),
                  ka_chance(i, 0, 4) - 0.5F, 0.008F + 0.02F * ka_chance(i, 0, 5),
                  (ka_dot){0.6F + 1.4F * ka_chance(i, 1, 5), 0.0F, 0.5F});
}

static void strew_gravel(const ka_canvas *canvas) {
    for (uint32_t i = 0; i < 14000; i++) {
        const float size = ka_chance(i, 0, 6);
        lay_stone(canvas, i, 0.004F + 0.009F * size * size * size, ka_chance(i, 4, 7));
    }
}

static void strew_sand(const ka_canvas *canvas) {
    for (uint32_t i = 0; i < 160; i++)
        lay_stone(canvas, i, 0.002F + 0.003F * ka_chance(i, 0, 6), 1);
}

// The patterns.

static void plain(const ka_points *at, ka_dot *dots) {
    const ka_run grain = ka_clouds(at, 8, 7, 0.8F, 1), stain = ka_clouds(at, 8, 4, 0.7F, 9);
    for (size_t i = 0; i < at->count; i++)
        dots[i] =
            (ka_dot){1.0F + 0.22F * grain.at[i], ka_ramp(0.0F, 1.2F, stain.at[i]), grain.at[i]};
}

static void thatch(const ka_points *at, ka_dot *dots) {
    const ka_run grain = ka_clouds(at, 64, 3, 1.0F, 1);
    for (size_t i = 0; i < at->count; i++)
        dots[i] =
            (ka_dot){0.62F + 0.2F * grain.at[i], 0.35F + 0.3F * grain.at[i], 0.15F * grain.at[i]};
}

static void earth(const ka_points *at, ka_dot *dots) {
    const ka_run clods = ka_clouds(at, 16, 6, 0.68F, 1), damp = ka_clouds(at, 4, 4, 0.9F, 8);
    const ka_run grain = ka_waves(at, 512, 512, 9);
    for (size_t i = 0; i < at->count; i++)
        dots[i] =
            (ka_dot){1.0F + 0.2F * clods.at[i] + 0.2F * damp.at[i] + 0.14F * grain.at[i],
                     ka_unit(0.1F + 0.2F * damp.at[i]), 0.45F * clods.at[i] + 0.3F * damp.at[i]};
}

// Broken faces that meet in steps: each cell is a tilted plane at a height of its own.
static float facet(const ka_cell *at, float bevel) {
    return ka_mix(at->next_plane, at->plane, ka_ramp(-bevel, bevel, at->edge));
}

static void rock(const ka_points *at, ka_dot *dots) {
    const ka_run warp = ka_clouds(at, 4, 5, 0.55F, 1), grain = ka_clouds(at, 32, 5, 0.85F, 6);
    const ka_run lumps = ka_clouds(at, 8, 4, 0.6F, 20), stain = ka_clouds(at, 8, 6, 0.9F, 17);
    const ka_run joints = ka_waves(at, 4, 8, 15), wear = ka_waves(at, 8, 8, 16);
    const ka_run speck = ka_waves(at, 256, 256, 18);

    // It breaks at three sizes, each along crooked lines.
    ka_cell slab[KA_RUN], block[KA_RUN], chip[KA_RUN];
    ka_points bent = ka_warp(at, &lumps, 0.016F, &warp, 0.014F);
    bent = ka_warp(&bent, &grain, 0.0F, &grain, 0.003F);
    ka_cells(&bent, 4, 8, 12, slab);
    bent = ka_warp(at, &warp, 0.006F, &lumps, 0.006F);
    bent = ka_warp(&bent, &grain, 0.002F, &grain, 0.002F);
    ka_cells(&bent, 8, 16, 13, block);
    bent = ka_warp(at, &grain, 0.004F, &warp, 0.005F);
    ka_cells(&bent, 32, 64, 14, chip);

    for (size_t i = 0; i < at->count; i++) {
        // Only some stretches of the joints are open.
        const float crack =
            (1.0F - ka_ramp(0.0F, 0.04F, slab[i].edge)) * ka_ramp(0.0F, 0.5F, joints.at[i]);
        const float broken = ka_ramp(-0.5F, 0.5F, wear.at[i]);
        const float lichen = ka_ramp(0.5F, 0.62F, 0.6F * grain.at[i] - 0.6F * stain.at[i]);
        dots[i] = (ka_dot){
            (1.0F + 0.28F * grain.at[i] + 0.16F * speck.at[i] + 0.24F * (block[i].tone - 0.5F) +
             0.3F * (chip[i].tone - 0.5F) * broken + 0.1F * lumps.at[i] + 0.6F * lichen) *
                (1.0F - 0.55F * crack),
            ka_ramp(-0.3F, 1.0F, stain.at[i]),
            0.7F * facet(&slab[i], 0.07F) + 0.42F * facet(&block[i], 0.1F) +
                0.14F * (0.3F + broken) * facet(&chip[i], 0.2F) + 0.042F * grain.at[i] +
                0.004F * speck.at[i] + 0.16F * lumps.at[i] - 0.05F * crack};
    }
}

static void sand(const ka_points *at, ka_dot *dots) {
    const ka_run bends = ka_clouds(at, 4, 3, 0.45F, 1), depth = ka_waves(at, 4, 4, 5);
    const ka_run grain = ka_waves(at, 512, 512, 6);
    for (size_t i = 0; i < at->count; i++) {
        const float bend = 1.1F * bends.at[i],
                    phase = TURN * (20.0F * at->v[i] + 7.0F * at->u[i] + bend);
        const float ridge = sinf(phase + 0.5F * sinf(phase)) * (0.5F + 0.5F * depth.at[i]);
        dots[i] =
            (ka_dot){1.0F + 0.03F * ridge + 0.14F * grain.at[i], ka_unit(0.25F - 0.2F * ridge),
                     0.25F * ridge + 0.05F * grain.at[i] + 0.4F * bend};
    }
}

// Long ridges that run aslant, as the wind leaves them.
static ka_run furrows(const ka_points *at, uint32_t seed) {
    ka_points sheared = *at;
    for (size_t i = 0; i < at->count; i++) sheared.u[i] += at->v[i];
    return ka_waves(&sheared, 8, 32, seed);
}

static void snow(const ka_points *at, ka_dot *dots) {
    const ka_run heaps = ka_clouds(at, 4, 6, 0.5F, 1), ridges = furrows(at, 8);
    const ka_run crust = ka_waves(at, 256, 256, 9);
    for (size_t i = 0; i < at->count; i++) {
        const float drift = heaps.at[i] + 0.3F * ridges.at[i];
        dots[i] = (ka_dot){1.0F + 0.025F * crust.at[i], ka_ramp(0.0F, 1.2F, -drift),
                           drift + 0.02F * crust.at[i]};
    }
}

static void bedrock(const ka_points *at, ka_dot *dots) {
    const ka_run grain = ka_clouds(at, 32, 5, 0.9F, 1), speck = ka_waves(at, 256, 256, 7);
    const ka_points bent = ka_warp(at, &grain, 0.003F, &grain, 0.0F);
    ka_cell column[KA_RUN];
    ka_cells(&bent, 8, 8, 6, column);
    for (size_t i = 0; i < at->count; i++) {
        const float joint = ka_ramp(0.0F, 0.09F, column[i].edge);
        dots[i] =
            (ka_dot){(0.8F + 0.4F * column[i].tone + 0.2F * grain.at[i]) * (0.5F + 0.5F * joint),
                     ka_ramp(0.6F, 1.0F, speck.at[i]),
                     joint * (1.0F + column[i].plane) + 0.1F * grain.at[i]};
    }
}

// At the default size of 4 m, a joint falls on every border of a 25 cm cell's height.
static void brick(const ka_points *at, ka_dot *dots) {
    const ka_run grain = ka_clouds(at, 32, 5, 0.9F, 1);
    for (size_t i = 0; i < at->count; i++) {
        const float y = 32.0F * at->v[i], x = 12.0F * at->u[i] + ((uint32_t)y & 1 ? 0.5F : 0.0F);
        const float across = 0.5F - fabsf(x - floorf(x) - 0.5F);
        const float down = 0.5F - fabsf(y - floorf(y) - 0.5F);
        const float face =
            ka_ramp(0.04F, 0.13F, fminf(across * 32.0F / 12.0F, down) + 0.015F * grain.at[i]);
        const float tone = ka_chance((uint32_t)x % 12, (uint32_t)y, 2);
        dots[i] = (ka_dot){ka_mix(1.0F, 0.7F + 0.6F * tone, face) + 0.13F * grain.at[i],
                           1.0F - face, face + 0.12F * grain.at[i]};
    }
}

static void ripples(const ka_points *at, ka_dot *dots) {
    const ka_run swell = furrows(at, 1), chop = ka_clouds(at, 16, 4, 0.42F, 2);
    for (size_t i = 0; i < at->count; i++)
        dots[i] = (ka_dot){1.0F, 0.0F, 0.6F * swell.at[i] + chop.at[i]};
}

// clang-format off
static const ka_pattern patterns[] = {
    {.words = "bedrock basalt", .paint = bedrock, .second = {1.3F, 1.3F, 1.3F}, .grey = 0.04F,
     .slope = 0.3F, .roughness = 0.75F, .polish = 0.3F,
     .mottle = 0.4F, .crags = 0.4F, .beds = 0.3F},
    {.words = "brick", .paint = brick, .second = {0.2F, 0.2F, 0.2F}, .grey = 0.27F,
     .slope = 0.2F, .roughness = 0.95F, .polish = 0.2F, .mottle = 0.3F},
    {.words = "rock stone cliff granite marble slate", .paint = rock, .shade = {0.24F, 0.19F, 0.23F},
     .second = {0.72F, 0.66F, 0.5F}, .slope = 0.36F, .roughness = 0.78F, .polish = 0.36F,
     .patches = {0.36F, 0.26F, 0.08F}, .mottle = 0.45F, .crags = 1.0F, .beds = 0.6F},
    {.words = "grass moss meadow turf", .paint = thatch, .strew = strew_grass,
     .shade = {0.14F, 0.3F, 0.2F}, .second = {1.9F, 1.1F, 1.1F}, .grey = 0.012F,
     .slope = 0.36F, .roughness = 1.0F, .polish = 0.2F,
     .patches = {0.8F, 0.45F, 0.35F}, .mottle = 0.45F, .crags = 0.16F},
    {.words = "gravel scree shingle", .paint = earth, .strew = strew_gravel,
     .second = {0.5F, 0.5F, 0.5F}, .grey = 0.09F, .slope = 0.5F, .roughness = 0.95F, .polish = 0.3F,
     .patches = {0.2F, 0.14F, 0.04F}, .mottle = 0.35F, .crags = 0.2F},
    {.words = "soil dirt mud earth clay", .paint = earth, .strew = strew_soil, .shade = {0.28F, 0.12F, 0.04F},
     .second = {0.5F, 0.55F, 0.55F}, .grey = 0.09F, .slope = 0.3F, .roughness = 1.0F, .polish = 0.25F,
     .patches = {0.2F, 0.28F, 0.36F}, .mottle = 0.5F, .crags = 0.4F, .beds = 0.35F},
    {.words = "sand dune beach", .paint = sand, .strew = strew_sand,
     .second = {0.72F, 0.66F, 0.58F}, .slope = 0.14F, .roughness = 0.9F, .polish = 0.1F,
     .patches = {-0.08F, -0.12F, -0.2F}, .mottle = 0.15F, .crags = 0.07F, .beds = 0.15F},
    {.words = "snow", .paint = snow, .second = {0.88F, 0.93F, 1.0F},
     .slope = 0.11F, .roughness = 0.7F, .polish = 0.2F, .crags = 0.16F},
    {.words = "water", .paint = ripples, .slope = 0.2F, .roughness = 0.1F},
    {.words = "", .paint = plain, .second = {0.8F, 0.76F, 0.7F}, .grey = 0.01F,
     .slope = 0.15F, .roughness = 0.9F, .polish = 0.1F,
     .patches = {0.12F, 0.1F, 0.06F}, .mottle = 0.3F, .crags = 0.2F, .beds = 0.1F},
};
// clang-format on

const ka_pattern *ka_pattern_for(const char *name) {
    char lower[64] = "";
    for (size_t i = 0; i + 1 < sizeof lower && name[i]; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    const ka_pattern *found = patterns;
    for (; *found->words; found++) {
        for (const char *words = found->words; *words; words += strspn(words, " ")) {
            char word[16] = "";
            memcpy(word, words, strcspn(words, " "));
            if (strstr(lower, word)) return found;
            words += strlen(word);
        }
    }
    return found;
}

void ka_macro_paint(const ka_points *at, ka_macro_dot *dots) {
    const ka_run warp = ka_clouds(at, 8, 4, 0.55F, 10), rough = ka_clouds(at, 8, 6, 0.6F, 20);
    const ka_run mottle = ka_clouds(at, 16, 5, 0.85F, 30), patch = ka_clouds(at, 8, 6, 0.72F, 40);
    const ka_run scrub = ka_clouds(at, 8, 6, 0.8F, 60);

    // Crags of three sizes, and clouds.
    ka_cell large[KA_RUN], small[KA_RUN], chip[KA_RUN];
    ka_points bent = ka_warp(at, &warp, 0.012F, &rough, 0.012F);
    const ka_run billow = ka_clouds(&bent, 4, 7, 0.56F, 50);
    ka_cells(&bent, 16, 8, 1, large);
    bent = ka_warp(at, &rough, 0.004F, &warp, 0.004F);
    ka_cells(&bent, 32, 32, 2, small);
    bent = ka_warp(at, &warp, 0.002F, &rough, 0.002F);
    ka_cells(&bent, 64, 128, 3, chip);

    // Beds of three thicknesses, which are not quite level.
    bent = ka_warp(at, &warp, 0.0F, &warp, 0.006F);
    const ka_run thick = ka_waves(&bent, 2, 32, 3), thin = ka_waves(&bent, 4, 64, 4),
                 fine = ka_waves(&bent, 8, 256, 5);

    for (size_t i = 0; i < at->count; i++) {
        // Patches with an edge, which read as lush grass from nearby and as scrub from afar.
        const float thicket = ka_ramp(0.1F, 0.3F, scrub.at[i]);
        dots[i] = (ka_macro_dot){
            .patch = 0.7F * patch.at[i] + 0.2F - 0.62F * thicket,
            .mottle = mottle.at[i],
            .bed = 0.6F * ka_ramp(-0.25F, 0.25F, thick.at[i]) - 0.3F + 0.4F * thin.at[i] +
                   0.3F * fine.at[i],
            .cloud = 0.85F * billow.at[i],
            .tone = 0.2F * (large[i].tone + small[i].tone + chip[i].tone - 1.5F) +
                    0.25F * rough.at[i] + 0.25F * mottle.at[i],
            .height = 1.1F * facet(&large[i], 0.2F) + 0.5F * facet(&small[i], 0.22F) +
                      0.15F * facet(&chip[i], 0.35F) + 0.55F * rough.at[i] + 0.05F * mottle.at[i]};
    }
}
