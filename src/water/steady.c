// steady.c: all the awake tiles that touch, or share a pool, are a *system*. If what enters it
// leaves it, it sleeps. If not, it may still sleep from its springs down, as far as that is true.
#include "water/steady.h"

#include <stdlib.h>

#define IMBALANCE 500 // What a system gains or loses is at most one part in this of what enters.
#define SHIFTING 20   // The same for any one of its tiles or pools,
#define TILE_DRIFT (KS_WATER_COLUMNS * (int64_t)KS_LIP / 2) // whose level also stays within 5 mm.
#define PART_IMBALANCE 100 // The same for a part that sleeps by itself,
#define PART_SHIFTING 400  // and any one of its tiles.

// There is one for each awake tile. Those that are their own parents hold a system's sums.
typedef struct judged {
    uint32_t parent;
    double own_gain;
    bool fed;   // A spring or a stream gives it water, whatever its level.
    bool bound; // It can only sleep with its whole system.
    bool chosen;
    bool unsteady;
    double gain, largest_gain, entered, part_gain;
} judged;

typedef struct judge {
    ks_water *water;
    judged *all;
    KS_VEC(ks_live *) chosen;
} judge;

static judged *root_of(judged *all, uint32_t i) {
    while (all[i].parent != i) i = all[i].parent = all[all[i].parent].parent;
    return all + i;
}

static void unite(judged *all, uint32_t a, uint32_t b) {
    const uint32_t root = root_of(all, a)->parent;
    root_of(all, b)->parent = root;
}

static ks_live *awake_beside(const ks_water *water, const ks_live *live, int32_t side) {
    ks_live *next = ks_water_in_hand(water, ks_key_beside(live->key, side));
    return next && next->timers.rounds ? next : NULL;
}

// Measuring.

static void note_gain(judged *system, int64_t gain) {
    system->gain += (double)gain;
    system->largest_gain = ks_fmax(system->largest_gain, (double)llabs(gain));
}

// Notes a tile's gain, and that of each pool which it is the first to meet.
static void measure_tile(ks_water *water, judged *all, ks_live *live) {
    judged *own = all + live->index;
    const int64_t volume = ks_water_tile_volume(live->tile), gain = volume - live->tile->noted;
    note_gain(own, gain);
    own->own_gain = (double)gain;
    own->bound = own->unsteady = live->timers.fresh || llabs(gain) > TILE_DRIFT;
    if (gain && ks_water_write(water, live)) live->tile->noted = volume;

    for (int32_t side = KS_EAST; side <= KS_SOUTH; side++) {
        const ks_live *next = awake_beside(water, live, side);
        if (next) unite(all, live->index, next->index);
    }
    for (ks_place place = {live, 0}; place.air < ks_air_count(live->tile); place.air++) {
        ks_live_pool *pool = ks_pool_at(place) ? ks_water_pool_get(water, ks_pool_at(place)) : NULL;
        if (!pool) continue;
        if (pool->search != water->search) {
            note_gain(own, pool->is.volume - pool->is.noted);
            pool->is.noted = pool->is.volume;
            pool->search = water->search;
            pool->group = live->index;
            pool->written = true;
        }
        own->bound = true;
        unite(all, pool->group, live->index);
    }
}

static void sum_systems(const judge *j, const ks_passages *passages) {
    judged *all = j->all;
    for (uint32_t i = 0; i < j->water->awake.count; i++) {
        judged *root = root_of(all, i);
        if (root == all + i) continue;
        root->gain += all[i].gain;
        root->largest_gain = ks_fmax(root->largest_gain, all[i].largest_gain);
        root->unsteady |= all[i].unsteady;
    }
    for (size_t i = 0; i < passages->count; i++) {
        const ks_passage *p = passages->items + i;
        if (!p->live->timers.rounds) continue;
        if (p->account < KS_REMOVED || p->account == KS_FROM_STREAM)
            root_of(all, p->live->index)->entered += (double)p->units * KS_WINDOW_STEPS;
        *(p->regulated ? &all[p->live->index].bound : &all[p->live->index].fed) = true;
    }
}

// Choosing.

static bool is_steady(const judged *system) {
    return !system->unsteady && system->entered > 0.0 &&
           fabs(system->gain) * IMBALANCE <= system->entered &&
           system->largest_gain * SHIFTING <= system->entered;
}

static bool is_settled(judged *all, const ks_live *live) {
    const judged *own = all + live->index;
    return !own->bound && fabs(own->own_gain) * PART_SHIFTING <= root_of(all, live->index)->entered;
}

static void choose(judge *j, ks_live *live) {
    j->all[live->index].chosen = true;
    (void)KS_WATER_PUSH(j->water, j->chosen, live);
}

// Settled tiles stay awake beside others, so that the stream's border lies in steady water.
static void try_tile(judge *j, ks_live *live) {
    if (!live || j->all[live->index].chosen || !is_settled(j->all, live)) return;
    for (int32_t side = 0; side < KS_SIDES; side++) {
        const ks_live *next = awake_beside(j->water, live, side);
        if (next && !is_settled(j->all, next)) return;
    }
    judged *system = root_of(j->all, live->index);
    const double gain = system->part_gain + j->all[live->index].own_gain;
    if (fabs(gain) * PART_IMBALANCE > system->entered) return;
    system->part_gain = gain;
    choose(j, live);
}

static void choose_tiles(judge *j) {
    ks_live *const *awake = j->water->awake.items;
    const size_t count = j->water->awake.count;
    for (uint32_t i = 0; i < count; i++)
        if (is_steady(root_of(j->all, i))) choose(j, awake[i]);

    // The parts grow breadth first.
    const size_t whole = j->chosen.count;
    for (uint32_t i = 0; i < count; i++)
        if (j->all[i].fed) try_tile(j, awake[i]);
    for (size_t i = whole; i < j->chosen.count; i++)
        for (int32_t side = 0; side < KS_SIDES; side++)
            try_tile(j, awake_beside(j->water, j->chosen.items[i], side));
}

void ks_water_judge_flows(ks_water *water, const ks_passages *passages) {
    ks_water_streams_mend(water);
    ks_water_sort_awake(water);
    const size_t count = water->awake.count;
    if (!count) return;
    judge j = {
        water, ks_alloc_zero(water->context, KARST_OWNER_SCRATCH, count, sizeof *j.all), {0}};
    if (!ks_water_need(water, j.all != NULL)) return;
    for (uint32_t i = 0; i < count; i++) j.all[i].parent = water->awake.items[i]->index = i;
    water->search++;
    for (size_t i = 0; i < count; i++) measure_tile(water, j.all, water->awake.items[i]);
    sum_systems(&j, passages);
    choose_tiles(&j);
    if (j.chosen.count) ks_water_stream_make(water, j.chosen.items, j.chosen.count, passages);
    ks_free(water->context, j.chosen.items);
    ks_free(water->context, j.all);
}
