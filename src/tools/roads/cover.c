// cover.c: lets a new road hide the craters and mounds in its way, and show them when it leaves.
//
// A *patch* is a connected set of hand-edited samples, found by flood fill. A new road claims each
// patch that it runs into: all of a small one in the open, and of one that leads away, such as a
// cave, only what lies over and under its width. A tunnel claims only what would block it or hole
// its floor. The claims stay in the road's cover, in the `lo` plane, for as long as the road does.
// The cover's material plane hides the claimed patches that the road still runs over.
#include "land/stack.h"
#include "tools/roads/roads.h"
#include "tools/volume/piles.h"

#define SHOULDER_M 0.5 // Beside the width.
#define BED_M 1.0      // Under the road, or the ground that it is built on.
#define HEADROOM_M 4.0
#define AROUND_M 8.0 // A patch that ends within this of the road's sides
#define ABOVE_M 16.0 // and this of its height is a small one.

enum { EDITED = 1, SEEN = 2, CHOSEN = 4, DUG = 8 }; // What is dug holds no fill.

static const ks_key steps[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};

// The road over one column of samples.
typedef struct column {
    float beyond;    // Its edge. Infinite if it is not near.
    float low, high; // What is in its way.
    bool open;       // It is no tunnel.
} column;

typedef struct site {
    ks_key key;
    uint8_t flags[KS_BRICK_SAMPLES];
    column columns[KS_BRICK_SLICE];
} site;

typedef struct sample {
    int32_t site, index;
} sample;

typedef struct covering {
    karst_snapshot *draft;
    const ks_survey *survey;
    const ks_line *line;
    uint32_t owner;
    bool claiming; // Else the road has moved, and the claims count as the edits.
    ks_map places; // From a brick to one more than its place in `sites`.
    KS_VEC(site) sites;
    KS_VEC(sample) patch;
} covering;

// Chooses what would spoil a tunnel, among the samples of one column. From a dig it needs only its
// floor: any more would bring back the rock of its walls and roof, and seal the cave.
static void clear_tunnel(const covering *c, site *s, int32_t index, column tube) {
    const double cell = c->survey->layout->cell;
    const double over_floor = tube.low + BED_M + ks_fmin(-tube.beyond, KS_RAMP_CELLS * cell);
    for (int32_t j = 0; j < KS_BRICK; j++) {
        uint8_t *flags = &s->flags[j * KS_BRICK_SLICE + index];
        const double y = (s->key.y * KS_BRICK + j) * cell;
        if (*flags && y >= tube.low && y <= (*flags & DUG ? over_floor : tube.high))
            *flags |= CHOSEN;
    }
}

// A column keeps its nearest piece, but a tunnel is cleared each time that it passes.
static void approach(const covering *c, const ks_station *piece, site *s, int32_t index) {
    const double cell = c->survey->layout->cell;
    const ks_section *a = &piece->is, *b = ks_piece_end(c->survey, piece);
    const ks_offset at = ks_offset_from(a, b, (s->key.x * KS_BRICK + (index & 7)) * cell,
                                        (s->key.z * KS_BRICK + (index >> 3)) * cell);
    const double beyond = at.distance - at.half;
    column *best = &s->columns[index];
    if (piece->next < 0 || a->bridge || (beyond > 0.0 && beyond >= best->beyond)) return;
    const double y = ks_piece_height(a, b, at.share, at.right);
    const double crown = a->bored ? ks_tunnel_height_m(c->line->record, at.half) : 0.0;
    const column here = {(float)beyond, (float)(y - BED_M), (float)(y + ks_fmax(HEADROOM_M, crown)),
                         ks_between(a->presence, b->presence, at.share) > 0.0};
    if (c->claiming && a->bored && beyond <= 0.0) clear_tunnel(c, s, index, here);
    if (beyond < best->beyond) *best = here;
}

static void measure_columns(const covering *c, site *s) {
    const ks_survey *survey = c->survey;
    const double cell = survey->layout->cell;
    const ks_span samples = ks_brick_samples((ks_span){s->key, s->key});
    const karst_box box = ks_samples_box(samples, cell);
    for (int32_t i = 0; i < KS_BRICK_SLICE; i++) s->columns[i] = (column){.beyond = INFINITY};
    for (int32_t n = c->line->first_chunk; n < c->line->end_chunk; n++) {
        const ks_chunk *chunk = &survey->chunks.items[n];
        if (!ks_boxes_touch(ks_box_grow(chunk->box, chunk->half + AROUND_M), box)) continue;
        for (int32_t p = chunk->first; p < chunk->end; p++)
            for (int32_t i = 0; i < KS_BRICK_SLICE; i++)
                approach(c, &survey->stations.items[p], s, i);
    }

    // A crater under an embankment, or a mound over a cutting, is in the way too.
    if (!c->claiming) return;
    const double ground =
        ks_ground_height(c->draft, 0.5 * (box.min.x + box.max.x), 0.5 * (box.min.z + box.max.z));
    for (int32_t i = 0; i < KS_BRICK_SLICE; i++) {
        column *own = &s->columns[i];
        if (!own->open) continue;
        own->low = (float)ks_fmin(own->low, ground - BED_M);
        own->high = (float)ks_fmax(own->high, ground + BED_M);
    }
}

static bool add_site(void *user, ks_key key, const ks_block *block) {
    covering *c = user;
    karst_context *context = c->draft->context;
    const ks_clamp_entry *claims = c->claiming ? NULL : ks_pile_find(block, c->owner);
    const ks_block *hand = c->claiming ? ks_hand_brick(c->draft, key) : NULL;
    if (!claims && !hand) return true;
    ks_map_entry *place = ks_map_add(context, &c->places, ks_map_key(key));
    if (!place || !KS_RESERVE(context, c->sites, c->sites.count + 1)) return false;
    if (place->number) return true;
    site *s = &c->sites.items[c->sites.count];
    place->number = ++c->sites.count;

    ks_brick_planes planes;
    if (claims)
        ks_clamp_unpack(claims, &planes);
    else
        ks_brick_unpack(hand, &planes);
    s->key = key;
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const bool filled = planes.plane[KS_LO][i] != 0, dug = planes.plane[KS_HI][i] != 255;
        s->flags[i] = filled || dug || planes.plane[KS_MATERIAL][i] ? EDITED : 0;
        if (dug && !filled) s->flags[i] |= DUG;
    }
    return true;
}

static ks_key place_of(const covering *c, sample at) {
    const ks_key brick = c->sites.items[at.site].key;
    return (ks_key){brick.x * KS_BRICK + (at.index & 7), brick.y * KS_BRICK + (at.index >> 6),
                    brick.z * KS_BRICK + (at.index >> 3 & 7)};
}

// Whether a sample lies within some metres of the road's sides, and of the heights in its way.
static bool is_within(const covering *c, sample at, double aside, double above) {
    const column *own = &c->sites.items[at.site].columns[at.index % KS_BRICK_SLICE];
    const double y = place_of(c, at).y * c->survey->layout->cell;
    return own->beyond <= aside && y >= own->low - above && y <= own->high + above;
}

static bool is_open(const covering *c, sample at) {
    return c->sites.items[at.site].columns[at.index % KS_BRICK_SLICE].open;
}

// A patch is hidden if a new road runs into it in the open, or if one that has moved runs over it.
static bool is_in_the_way(const covering *c, sample at) {
    return c->claiming ? is_open(c, at) && is_within(c, at, 0.0, 0.0)
                       : is_within(c, at, SHOULDER_M, INFINITY);
}

static bool is_unseen(uint8_t flags) {
    return (flags & (EDITED | SEEN)) == EDITED;
}

static bool reach(covering *c, sample from, ks_key step) {
    const ks_key was = place_of(c, from), to = {was.x + step.x, was.y + step.y, was.z + step.z};
    const ks_key brick = ks_span_shift((ks_span){to, to}, KS_BRICK_SHIFT).min;
    sample next = {from.site, ks_brick_index(to.x & 7, to.y & 7, to.z & 7)};
    if (!ks_key_equal(brick, c->sites.items[from.site].key)) {
        const ks_map_entry *place = ks_map_find(&c->places, ks_map_key(brick));
        if (!place) return true;
        next.site = (int32_t)place->number - 1;
    }
    uint8_t *flags = &c->sites.items[next.site].flags[next.index];
    if (!is_unseen(*flags)) return true;
    *flags |= SEEN;
    return KS_PUSH(c->draft->context, c->patch, next);
}

static bool choose_patch(covering *c, sample seed) {
    c->patch.count = 0;
    if (!reach(c, seed, (ks_key){0, 0, 0})) return false;
    bool small = true;
    for (size_t i = 0; i < c->patch.count; i++) {
        const sample at = c->patch.items[i];
        if (c->claiming && !is_within(c, at, AROUND_M, ABOVE_M)) small = false;
        for (size_t n = 0; n < KS_COUNT(steps); n++)
            if (!reach(c, at, steps[n])) return false;
    }
    for (size_t i = 0; i < c->patch.count; i++) {
        const sample at = c->patch.items[i];
        if (small || (is_open(c, at) && is_within(c, at, SHOULDER_M, ABOVE_M)))
            c->sites.items[at.site].flags[at.index] |= CHOSEN;
    }
    return true;
}

static bool choose_patches(covering *c) {
    for (size_t i = 0; i < c->sites.count; i++) measure_columns(c, &c->sites.items[i]);
    for (sample at = {0, 0}; at.site < (int32_t)c->sites.count; at.site++)
        for (at.index = 0; at.index < KS_BRICK_SAMPLES; at.index++)
            if (is_unseen(c->sites.items[at.site].flags[at.index]) && is_in_the_way(c, at) &&
                !choose_patch(c, at))
                return false;
    return true;
}

static karst_result store_site(const covering *c, const site *s, karst_error *error) {
    karst_snapshot *draft = c->draft;
    ks_brick_planes planes;
    ks_clamp_unpack(NULL, &planes);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        planes.plane[KS_LO][i] = (s->flags[i] & (c->claiming ? CHOSEN : EDITED)) != 0;
        planes.plane[KS_MATERIAL][i] = (s->flags[i] & CHOSEN) != 0;
    }
    const ks_block *pile;
    if (!ks_pile_with(draft->context, ks_get(draft, KS_CLAMPS, s->key), c->owner, &planes, &pile))
        return KS_NO_MEMORY(error);
    const bool crowded = ks_pile_is_crowded(pile);
    const bool ok = ks_pile_put(draft, s->key, pile, ks_hand_brick(draft, s->key)) &&
                    (!c->claiming || ks_hand_bury(draft, c->owner, (ks_span){s->key, s->key}));
    ks_block_release(draft->context, pile);
    if (crowded) return ks_refuse_crowd(error);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

// Chooses among the sites, if they were all `found`, stores the cover, and frees them.
static karst_result finish(covering *c, bool found, karst_error *error) {
    karst_context *context = c->draft->context;
    const bool covers = c->line && ks_spline_is_road(c->line->record);
    karst_result result = found && (!covers || choose_patches(c)) ? KARST_OK : KS_NO_MEMORY(error);
    for (size_t i = 0; result == KARST_OK && i < c->sites.count; i++)
        result = store_site(c, &c->sites.items[i], error);
    ks_map_free(context, &c->places);
    ks_free(context, c->sites.items);
    ks_free(context, c->patch.items);
    return result;
}

karst_result ks_claims_make(karst_snapshot *draft, const ks_survey *survey, const ks_line *line,
                            karst_error *error) {
    if (!ks_spline_is_road(line->record)) return KARST_OK;
    covering c = {.draft = draft,
                  .survey = survey,
                  .line = line,
                  .owner = ks_clamp_owner(KS_CLAMP_COVER, line->id),
                  .claiming = true};

    // Look a little further than a small patch may reach, to see which lead away.
    bool ok = true;
    for (int32_t n = line->first_chunk; ok && n < line->end_chunk; n++) {
        const ks_chunk *chunk = &survey->chunks.items[n];
        const double around = chunk->half + AROUND_M + 2.0 * survey->layout->cell;
        ok = ks_tree_visit(draft->trees[KS_BRICKS],
                           ks_bricks_around(ks_box_grow(chunk->box, around), survey->layout->cell),
                           add_site, &c);
    }
    return finish(&c, ok, error);
}

// How far from its middle a road hides what it has claimed.
static double reach_of(const karst_snapshot *snapshot, int32_t id) {
    karst_spline_def def = karst_spline_def_default();
    karst_snapshot_spline(snapshot, id, &def);
    double width = 0.0;
    for (size_t i = 0; i < def.count; i++) width = ks_fmax(width, def.points[i].width_m);
    return 0.5 * width + SHOULDER_M + ks_layout_of(snapshot)->cell;
}

// A patch can run along the road for any length, so this adds all the claims that join the sites.
// It gives a box around them.
static bool add_joined_sites(covering *c, karst_box *box) {
    const double cell = ks_layout_of(c->draft)->cell;
    for (size_t i = 0; i < c->sites.count; i++) {
        const ks_key key = c->sites.items[i].key;
        *box = ks_box_join(*box, ks_samples_box(ks_brick_samples((ks_span){key, key}), cell));
        for (size_t n = 0; n < KS_COUNT(steps); n++) {
            const ks_key next = {key.x + steps[n].x, key.y + steps[n].y, key.z + steps[n].z};
            if (!add_site(c, next, ks_get(c->draft, KS_CLAMPS, next))) return false;
        }
    }
    return true;
}

karst_result ks_claims_follow(const karst_snapshot *before, karst_snapshot *draft, int32_t id,
                              karst_box stretch, karst_error *error) {
    const double reach = ks_fmax(reach_of(before, id), reach_of(draft, id));
    const ks_span bricks = ks_bricks_around(ks_box_grow(stretch, reach), ks_layout_of(draft)->cell);
    ks_survey survey = {0};
    covering c = {.draft = draft, .survey = &survey, .owner = ks_clamp_owner(KS_CLAMP_COVER, id)};
    karst_box box = ks_box_none();
    bool ok =
        ks_tree_visit(draft->trees[KS_CLAMPS], bricks, add_site, &c) && add_joined_sites(&c, &box);
    if (ok && c.sites.count) {
        ok = ks_survey_make(draft, ks_box_upright(ks_box_grow(box, reach)), &survey);
        c.line = ks_survey_line(&survey, id);
    }
    const karst_result result = finish(&c, ok, error);
    ks_survey_free(&survey);
    return result;
}
