// patterns.c: paints the built-in textures. Each is a function over a unit square that wraps.
#include "patterns.h"

#include <math.h>

#define SIDE KR_PATTERN_SIDE
#define LAST (SIDE - 1)

typedef struct dot {
    float brightness, second, height;
} dot;

// What lies nearest among scattered points, one in each square of a grid.
typedef struct cell {
    float distance, edge; // To the point, and roughly to its border, in squares.
    float tone, tilt;     // Its own number from 0 to 1, and the height of its own sloping plane.
} cell;

static float unit(float x) {
    return x < 0.0F ? 0.0F : x > 1.0F ? 1.0F : x;
}

static float ramp(float low, float high, float x) {
    const float t = unit((x - low) / (high - low));
    return t * t * (3.0F - 2.0F * t);
}

static float blend(float a, float b, float share) {
    return a + (b - a) * share;
}

// Smooth, from -1 to 1. The counts of waves are powers of two, and u and v are above -1.
static float waves(float u, float v, uint32_t across, uint32_t down, uint32_t seed) {
    const float x = (u + 1.0F) * (float)across + 0.37F * (float)seed;
    const float y = (v + 1.0F) * (float)down + 0.61F * (float)seed;
    const uint32_t i = (uint32_t)x, j = (uint32_t)y;
    const uint32_t x0 = i & (across - 1), x1 = (i + 1) & (across - 1);
    const uint32_t y0 = j & (down - 1), y1 = (j + 1) & (down - 1);
    float s = x - (float)i, t = y - (float)j;
    s *= s * (3.0F - 2.0F * s);
    t *= t * (3.0F - 2.0F * t);
    return 2.0F * blend(blend(kr_chance(x0, y0, seed), kr_chance(x1, y0, seed), s),
                        blend(kr_chance(x0, y1, seed), kr_chance(x1, y1, seed), s), t) -
           1.0F;
}

// Every other octave runs diagonally, which hides the grid and still wraps.
static float clouds(float u, float v, uint32_t first, uint32_t octaves, float keep, uint32_t seed) {
    float sum = 0.0F, strength = 1.0F, power = 0.0F;
    for (uint32_t i = 0; i < octaves; i++) {
        const uint32_t count = first << i;
        sum += strength * (i & 1 ? waves(u + v, u - v + 1.0F, count / 2, count / 2, seed + i)
                                 : waves(u, v, count, count, seed + i));
        power += strength * strength;
        strength *= keep;
    }
    return sum / sqrtf(power);
}

static cell cells(float u, float v, uint32_t across, uint32_t down, uint32_t seed) {
    const float x = (u + 1.0F) * (float)across, y = (v + 1.0F) * (float)down;
    float nearest = 9.0F, next = 9.0F, best_x = 0.0F, best_y = 0.0F, tone = 0.0F;
    for (uint32_t k = 0; k < 9; k++) {
        const uint32_t i = (uint32_t)x + k % 3 - 1, j = (uint32_t)y + k / 3 - 1;
        const float chance = kr_chance(i & (across - 1), j & (down - 1), seed);
        const float dx = (float)i + chance - x;
        const float dy = (float)j + (float)((uint32_t)(chance * 65536.0F) & 255) / 256.0F - y;
        const float square = dx * dx + dy * dy, further = square < nearest ? nearest : square;
        next = further < next ? further : next;
        if (square < nearest) nearest = square, best_x = dx, best_y = dy, tone = chance;
    }
    const uint32_t own = (uint32_t)(tone * 16777216.0F);
    return (cell){sqrtf(nearest), sqrtf(next) - sqrtf(nearest), kr_chance(own, 0, 1),
                  best_x * (kr_chance(own, 0, 2) - 0.5F) + best_y * (kr_chance(own, 0, 3) - 0.5F)};
}

// Broken faces that meet in creases.
static float facet(cell at) {
    return (at.tilt + 0.12F) * ramp(0.0F, 0.22F, at.edge);
}

static dot coarse(float u, float v) {
    const float warp = clouds(u, v, 16, 4, 0.55F, 10), rough = clouds(u, v, 8, 6, 0.62F, 20);
    const cell large = cells(u + 0.02F * warp, v + 0.02F * rough, 16, 8, 1);
    const cell small = cells(u + 0.008F * rough, v + 0.008F * warp, 32, 32, 2);
    const float mottle = clouds(u, v, 8, 7, 0.78F, 30);
    return (dot){1.0F + 0.7F * mottle,
                 0.5F + 0.14F * (large.tone + small.tone - 1.0F) + 0.1F * rough +
                     0.4F * facet(small) + 0.2F * clouds(u, v, 32, 4, 0.9F, 40),
                 1.3F * facet(large) + 0.5F * facet(small) + 0.45F * rough + 0.06F * mottle};
}

static dot beds(float u, float v) {
    v += 0.006F * waves(u, v, 8, 4, 1) + 0.0015F * waves(u, v, 32, 16, 2);
    const float thick = ramp(-0.25F, 0.25F, waves(u, v, 1, 32, 3)) - 0.5F;
    return (dot){1.0F + 0.3F * thick + 0.25F * waves(u, v, 2, 64, 4) +
                     0.22F * waves(u, v, 4, 256, 5),
                 0.0F, 0.0F};
}

static dot ripples(float u, float v) {
    return (dot){1.0F, 0.0F, waves(u + v, v, 16, 32, 1) + 0.7F * clouds(u, v, 32, 3, 0.45F, 2)};
}

static dot plain(float u, float v) {
    const float grain = clouds(u, v, 8, 7, 0.8F, 1);
    return (dot){1.0F + 0.22F * grain, ramp(0.0F, 1.2F, clouds(u, v, 8, 4, 0.7F, 9)), grain};
}

static dot grass(float u, float v) {
    const float tufts = clouds(u, v, 16, 4, 0.95F, 1), dry = clouds(u, v, 8, 4, 0.9F, 7);
    // Blades lie in a few directions, each in patches of its own.
    const float lean = waves(u, v, 32, 32, 12);
    const float bent = u + 0.006F * waves(u, v, 64, 64, 13);
    const float blades = lean > 0.2F    ? waves(bent, v, 256, 64, 14)
                         : lean > -0.2F ? waves(bent + v, v, 256, 64, 15)
                                        : waves(bent, v + 0.004F * lean, 64, 256, 16);
    const float speck = waves(u, v, 512, 512, 17);
    return (dot){1.0F + 0.2F * tufts + 0.36F * blades + 0.2F * speck,
                 unit(0.22F + 0.25F * dry + 0.3F * blades), tufts + 0.35F * blades};
}

static float pebble(cell at, float share) {
    const float radius = 0.18F + 0.3F * at.tone / share;
    return at.tone < share ? sqrtf(unit(1.0F - at.distance / radius)) * ramp(0.0F, 0.15F, at.edge)
                           : 0.0F;
}

static dot soil(float u, float v) {
    const float clods = clouds(u, v, 16, 6, 0.8F, 1), warp = 0.003F * waves(u, v, 64, 64, 8);
    const float large = pebble(cells(u + warp, v - warp, 32, 32, 9), 0.1F);
    const float small = pebble(cells(u, v, 128, 128, 10), 0.14F);
    return (dot){1.0F + 0.26F * clods, ramp(0.0F, 0.4F, large + 0.35F * small),
                 0.5F * clods + large + 0.3F * small};
}

static dot rock(float u, float v) {
    const float warp = clouds(u, v, 8, 5, 0.55F, 1), grain = clouds(u, v, 16, 6, 0.85F, 6);
    const cell slab = cells(u + 0.02F * warp, v + 0.012F * warp + 0.003F * grain, 4, 8, 12);
    const cell chip = cells(u + 0.01F * warp, v - 0.004F * grain, 16, 32, 13);
    const float crack =
        (1.0F - ramp(0.0F, 0.035F, slab.edge)) * ramp(-0.1F, 0.5F, waves(u, v, 8, 8, 14));
    return (dot){(1.0F + 0.2F * grain + 0.05F * slab.tone + 0.16F * (chip.tone - 0.5F)) *
                     (1.0F - 0.5F * crack),
                 ramp(-0.2F, 1.4F, clouds(u, v, 16, 5, 0.9F, 15)),
                 facet(slab) + 0.22F * facet(chip) + 0.06F * grain + 0.15F * warp - 0.05F * crack};
}

static dot sand(float u, float v) {
    const float bend = 1.1F * clouds(u, v, 4, 3, 0.45F, 1),
                phase = 6.2832F * (20.0F * v + 7.0F * u + bend);
    const float ridge = sinf(phase + 0.5F * sinf(phase)) * (0.65F + 0.35F * waves(u, v, 8, 8, 5));
    const float grain = waves(u, v, 512, 512, 6);
    return (dot){1.0F + 0.04F * ridge + 0.12F * grain, unit(0.25F - 0.25F * ridge),
                 ridge + 0.15F * grain};
}

static dot snow(float u, float v) {
    const float drift = clouds(u, v, 4, 6, 0.5F, 1) + 0.3F * waves(u + v, v, 8, 32, 8);
    const float crust = waves(u, v, 256, 256, 9);
    return (dot){1.0F + 0.025F * crust, ramp(0.0F, 1.2F, -drift), drift + 0.02F * crust};
}

static dot bedrock(float u, float v) {
    const float grain = clouds(u, v, 32, 5, 0.9F, 1);
    const cell column = cells(u + 0.003F * grain, v, 8, 8, 6);
    const float joint = ramp(0.0F, 0.09F, column.edge);
    return (dot){(0.8F + 0.4F * column.tone + 0.2F * grain) * (0.5F + 0.5F * joint),
                 ramp(0.6F, 1.0F, waves(u, v, 256, 256, 7)),
                 joint * (1.0F + column.tilt) + 0.1F * grain};
}

// At the default size of 4 m, a joint falls on every border of a 25 cm cell's height.
static dot brick(float u, float v) {
    const float y = 32.0F * v, x = 12.0F * u + ((uint32_t)y & 1 ? 0.5F : 0.0F);
    const float across = 0.5F - fabsf(x - floorf(x) - 0.5F),
                down = 0.5F - fabsf(y - floorf(y) - 0.5F);
    const float grain = clouds(u, v, 32, 5, 0.9F, 1);
    const float face = ramp(0.04F, 0.13F, fminf(across * 32.0F / 12.0F, down) + 0.015F * grain);
    const float tone = kr_chance((uint32_t)x % 12, (uint32_t)y, 2);
    return (dot){blend(1.0F, 0.7F + 0.6F * tone, face) + 0.13F * grain, 1.0F - face,
                 face + 0.12F * grain};
}

static dot (*const painters[KR_PATTERNS])(float u, float v) = {
    coarse, beds, ripples, plain, grass, soil, rock, sand, snow, bedrock, brick};

typedef struct canvas {
    kr_pattern pattern;
    dot *dots;
} canvas;

static void paint_row(void *user, size_t row, int32_t lane) {
    (void)lane;
    const canvas *job = user;
    for (size_t x = 0; x < SIDE; x++)
        job->dots[row * SIDE + x] =
            painters[job->pattern](((float)x + 0.5F) / SIDE, ((float)row + 0.5F) / SIDE);
}

static float rise(const dot *dots, size_t i, size_t dx, size_t dy) {
    const size_t x = i % SIDE, y = i / SIDE;
    return dots[((y + dy) & LAST) * SIDE + ((x + dx) & LAST)].height -
           dots[((y - dy) & LAST) * SIDE + ((x - dx) & LAST)].height;
}

static uint8_t to_byte(float value) {
    return (uint8_t)(int32_t)(unit(value) * 255.0F + 0.499F);
}

bool kr_pattern_paint(karst_context *context, kr_pattern pattern, uint8_t *texels) {
    const size_t count = (size_t)SIDE * SIDE;
    canvas job = {pattern, karst_context_allocate(context, count, sizeof(dot))};
    if (!job.dots) return false;
    karst_context_for_each(context, SIDE, paint_row, &job);
    // All come out equally bright and equally rough, so a material's colour and bumps mean the
    // same.
    double brightness = 0.0, steepness = 1e-9;
    for (size_t i = 0; i < count; i++) {
        brightness += job.dots[i].brightness;
        steepness += fabsf(rise(job.dots, i, 0, 1));
    }
    const float gain = (float)(0.5 * (double)count / brightness),
                relief = (float)(0.11 * (double)count / steepness);
    for (size_t i = 0; i < count; i++) {
        texels[4 * i] = to_byte(job.dots[i].brightness * gain);
        texels[4 * i + 1] = to_byte(job.dots[i].second);
        texels[4 * i + 2] = to_byte(0.5F + rise(job.dots, i, 1, 0) * relief);
        texels[4 * i + 3] = to_byte(0.5F + rise(job.dots, i, 0, 1) * relief);
    }
    karst_context_free(context, job.dots);
    return true;
}
