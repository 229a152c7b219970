// erosion.c: the tools that carry soil from vertex to vertex, and so work on a whole dab at once.
#include "tools/landscape/dab.h"

#define MAX_AREA ((size_t)8200 * 8200)

// The dab's rectangle with a border that weighs nothing.
typedef struct site {
    karst_context *context;
    karst_rect rect;
    size_t area;
    uint16_t *heights;
    float *weights;
} site;

static void close_site(site *s) {
    ks_free(s->context, s->heights);
    ks_free(s->context, s->weights);
}

static karst_result open_site(ks_dab *dab, const karst_snapshot *snapshot, int32_t border, site *s,
                              karst_error *error) {
    *s = (site){.context = snapshot->context, .rect = ks_rect_grow(dab->rect, border)};
    s->area = ks_rect_area(s->rect);
    if (s->area > MAX_AREA)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the brush covers %d x %d vertices, but erosion takes at most 8192 x 8192",
                       (int)dab->rect.width, (int)dab->rect.height);
    s->heights = ks_alloc(s->context, KARST_OWNER_SCRATCH, s->area, sizeof *s->heights);
    s->weights = ks_alloc(s->context, KARST_OWNER_SCRATCH, s->area, sizeof *s->weights);
    dab->prepared =
        ks_alloc(s->context, KARST_OWNER_SCRATCH, ks_rect_area(dab->rect), sizeof *dab->prepared);
    if (!s->heights || !s->weights || !dab->prepared) return KS_NO_MEMORY(error);
    ks_ground_read(snapshot, s->rect, s->heights);
    ks_dab_weigh(dab, snapshot, s->rect, s->weights);
    return KARST_OK;
}

// Thermal erosion: what is steeper than the talus slides to its neighbours. Heights are whole
// 256ths of a step, so none of it is lost.

#define FINE 256
#define BAND_ROWS 32
#define SHARED_AREA 40000 // Smaller sites are not worth waking a worker for each step.

typedef struct sliding {
    const site *site;
    ks_talus talus;
    int32_t *now, *next;
} sliding;

static void slide_band(void *user, size_t index, int32_t lane) {
    (void)lane;
    const sliding *w = user;
    const karst_rect rect = w->site->rect;
    const int32_t first = 1 + (int32_t)index * BAND_ROWS;
    for (int32_t z = first; z < ks_min(first + BAND_ROWS, rect.height - 1); z++) {
        const int32_t at = z * rect.width + 1;
        KS_KERNEL(w->site->context->avx2, ks_slide)
        (w->now + at, w->site->weights + at, rect.width, rect.width - 2, w->talus, w->next + at);
    }
}

static ks_talus talus_of(const ks_dab *dab) {
    const double angle = dab->def->talus_deg * (KS_PI / 180.0);
    const double x = dab->layout->spacing_x, z = dab->layout->spacing_z;
    const double drop = ks_sin(angle) / ks_cos(angle) * FINE / ks_step_m(dab->layout);
    const double most = 65536.0 * FINE;
    return (ks_talus){(float)ks_round(ks_fmin(drop * x, most)),
                      (float)ks_round(ks_fmin(drop * z, most)),
                      (float)ks_round(ks_fmin(drop * sqrt(x * x + z * z), most))};
}

// Each vertex that moved hands its rounding to the next, so that the whole steps sum to zero too.
static void round_slide(const site *s, const int32_t *fine, float *changes) {
    int32_t carried = 0;
    for (int32_t z = 1; z < s->rect.height - 1; z++) {
        for (int32_t x = 1; x < s->rect.width - 1; x++) {
            const int32_t at = z * s->rect.width + x, was = s->heights[at];
            int32_t is = was;
            if (fine[at] != was * FINE) {
                is = ks_clamp((fine[at] + carried + FINE / 2) >> 8, 0, 65535);
                carried += fine[at] - is * FINE;
            }
            *changes++ = (float)(is - was);
        }
    }
}

static bool slide(const ks_dab *dab, const site *s) {
    int32_t *memory = ks_alloc(s->context, KARST_OWNER_SCRATCH, 2 * s->area, sizeof *memory);
    if (!memory) return false;
    sliding w = {s, talus_of(dab), memory, memory + s->area};
    const float rate = (float)dab->def->strength / 9.0F; // Under an eighth, so nothing overshoots.
    for (size_t i = 0; i < s->area; i++) {
        w.now[i] = w.next[i] = s->heights[i] * FINE;
        s->weights[i] *= rate;
    }
    const size_t bands = (size_t)(dab->rect.height + BAND_ROWS - 1) / BAND_ROWS;
    for (int32_t step = 0; step < dab->def->iterations; step++) {
        if (s->area > SHARED_AREA)
            karst_context_for_each(s->context, bands, slide_band, &w);
        else
            for (size_t i = 0; i < bands; i++) slide_band(&w, i, 0);
        int32_t *const done = w.next;
        w.next = w.now;
        w.now = done;
    }
    round_slide(s, w.now, dab->prepared);
    ks_free(s->context, memory);
    return true;
}

karst_result ks_thermal_prepare(ks_dab *dab, const karst_snapshot *snapshot, karst_error *error) {
    site s;
    dab->fractions = NULL;
    karst_result result = open_site(dab, snapshot, 1, &s, error);
    if (result == KARST_OK && !slide(dab, &s)) result = KS_NO_MEMORY(error);
    close_site(&s);
    return result;
}

// Hydraulic erosion: drops of rain run downhill, taking soil where they fall fast and leaving it
// where they slow. Later drops follow the earlier ones' grooves, which is what makes gullies.
//
// The site is cut into blocks in four colours. Drops from two blocks of one colour cannot meet, so
// those blocks run at once and the result does not depend on their order.

#define BORDER 2
#define LIFE 64 // Steps of one vertex.
#define BLOCK (2 * (LIFE + 4))
#define INERTIA 0.5F
#define CAPACITY 3.0F // Soil that a drop holds, for each step that it falls.
#define PICK_UP 0.15F
#define LET_GO 0.12F
#define DRYING (1.0F / LIFE)
#define RAIN_A_ROUND 0.0625 // Little enough that the order of the colours does not show.

typedef struct raining {
    const site *site;
    float *ground; // In steps.
    float capacity;
    double rain; // Drops a vertex, in this round.
    uint64_t seed;
    int32_t colour, across; // Blocks of this colour along a row.
} raining;

// Spreads soil over the 4 x 4 vertices around a point; narrower, and drops would dig wells.
static void spread(const raining *w, int32_t at, float u, float v, float soil) {
    const int32_t stride = w->site->rect.width;
    const float across[4] = {1.0F - u, 2.0F - u, 1.0F + u, u};
    const float down[4] = {1.0F - v, 2.0F - v, 1.0F + v, v};
    float *restrict ground = w->ground + at - stride - 1;
    const float *restrict weights = w->site->weights + at - stride - 1;
    for (int32_t j = 0; j < 4; j++) {
        const float row = soil * down[j] * (1.0F / 16.0F);
        for (int32_t i = 0; i < 4; i++)
            ground[j * stride + i] += row * across[i] * weights[j * stride + i];
    }
}

static float ground_at(const float *h, int32_t stride, float u, float v) {
    const float north = h[0] + (h[1] - h[0]) * u;
    return north + (h[stride] + (h[stride + 1] - h[stride]) * u - north) * v;
}

static void run_drop(const raining *w, float x, float z) {
    const int32_t stride = w->site->rect.width;
    const float east = (float)(stride - 1 - BORDER),
                south = (float)(w->site->rect.height - 1 - BORDER);
    float heading_x = 0.0F, heading_z = 0.0F, soil = 0.0F;
    for (int32_t age = 0; age < LIFE; age++) {
        const int32_t at = (int32_t)z * stride + (int32_t)x;
        const float u = x - (float)(int32_t)x, v = z - (float)(int32_t)z;
        const float *h = w->ground + at;
        const float fall_x = (h[0] - h[1]) * (1.0F - v) + (h[stride] - h[stride + 1]) * v;
        const float fall_z = (h[0] - h[stride]) * (1.0F - u) + (h[1] - h[stride + 1]) * u;
        heading_x = heading_x * INERTIA + fall_x;
        heading_z = heading_z * INERTIA + fall_z;
        const float speed = sqrtf(heading_x * heading_x + heading_z * heading_z);
        if (speed < 1e-3F) return;
        x += heading_x / speed;
        z += heading_z / speed;
        if (!(x >= BORDER && z >= BORDER && x < east && z < south)) return;
        const float fall = ground_at(h, stride, u, v) -
                           ground_at(w->ground + (int32_t)z * stride + (int32_t)x, stride,
                                     x - (float)(int32_t)x, z - (float)(int32_t)z);
        const float room = fall * w->capacity * (1.0F - DRYING * (float)age) - soil;
        float taken = room > 0.0F ? room * PICK_UP : room * LET_GO;
        if (fall < 0.0F) taken = fall; // Fills the pit behind it.
        taken = ks_clampf(taken, -soil, fall > 0.0F ? fall : 0.0F);
        soil += taken;
        spread(w, at, u, v, -taken);
    }
}

static void rain_on_block(void *user, size_t index, int32_t lane) {
    (void)lane;
    const raining *w = user;
    const karst_rect rect = w->site->rect;
    const int32_t x = (2 * ((int32_t)index % w->across) + (w->colour & 1)) * BLOCK;
    const int32_t z = (2 * ((int32_t)index / w->across) + (w->colour >> 1)) * BLOCK;
    const karst_rect quads = {BORDER, BORDER, rect.width - 2 * BORDER - 1,
                              rect.height - 2 * BORDER - 1};
    const karst_rect block = ks_rect_meet((karst_rect){x, z, BLOCK, BLOCK}, quads);
    uint64_t state = ks_mix64(w->seed + index);
    const int32_t drops = ks_floor((double)ks_rect_area(block) * w->rain + ks_random_unit(&state));
    for (int32_t i = 0; i < drops; i++) {
        // In 256ths, which a float holds exactly, so no drop is rounded out of its block.
        const int32_t fine_x = block.x * 256 + ks_floor(ks_random_unit(&state) * block.width * 256);
        const int32_t fine_z =
            block.z * 256 + ks_floor(ks_random_unit(&state) * block.height * 256);
        if (w->site->weights[(fine_z >> 8) * rect.width + (fine_x >> 8)] > 0.0F)
            run_drop(w, (float)fine_x / 256.0F, (float)fine_z / 256.0F);
    }
}

static bool rain(const ks_dab *dab, const site *s) {
    const karst_stroke_def *def = dab->def;
    float *ground = ks_alloc(s->context, KARST_OWNER_SCRATCH, s->area, sizeof *ground);
    if (!ground) return false;
    for (size_t i = 0; i < s->area; i++) ground[i] = s->heights[i];
    const int32_t rounds = ks_ceil(def->rain / RAIN_A_ROUND);
    raining w = {s,
                 ground,
                 CAPACITY * (float)def->strength,
                 def->rain / ks_max(rounds, 1),
                 0,
                 0,
                 (s->rect.width + 2 * BLOCK - 1) / (2 * BLOCK)};
    const int32_t down = (s->rect.height + 2 * BLOCK - 1) / (2 * BLOCK);
    uint64_t state = ks_mix64(def->seed) + dab->index;
    for (int32_t i = 0; i < 4 * rounds; i++) {
        w.seed = ks_random(&state);
        w.colour = i & 3;
        karst_context_for_each(s->context, (size_t)w.across * (size_t)down, rain_on_block, &w);
    }
    float *changes = dab->prepared;
    for (int32_t z = BORDER; z < s->rect.height - BORDER; z++)
        for (int32_t x = BORDER; x < s->rect.width - BORDER; x++)
            *changes++ = ground[z * s->rect.width + x] - (float)s->heights[z * s->rect.width + x];
    ks_free(s->context, ground);
    return true;
}

karst_result ks_hydraulic_prepare(ks_dab *dab, const karst_snapshot *snapshot, karst_error *error) {
    site s;
    karst_result result = open_site(dab, snapshot, BORDER, &s, error);
    if (result == KARST_OK && !rain(dab, &s)) result = KS_NO_MEMORY(error);
    close_site(&s);
    return result;
}
