// step.c: runs springs and drains, moves the water, and decides what wakes, sleeps or lies still.
#include "water/step.h"

#include "water/border.h"
#include "water/relief.h"
#include "water/review.h"
#include "water/steady.h"

#define RELIEF_STEPS 128 // Between looks at the pressure in flooded spaces.
#define FREEZE_ROUNDS 4  // Between looks at whether a tile's water is calm.
#define MOST_REVIEWS 32  // Of one pool's tiles in a round, so that no step takes long.
#define DEAD_BAND 1024   // A source lets still water be that is within 1 mm of its level.
#define STEPS_PER_REPORT 30

typedef struct stepper {
    ks_water water;
    ks_water_mover mover;
    ks_border border;
    ks_water_stream sleeping;         // What the streams that trade with nothing pass in this step.
    KS_VEC(const ks_block *) sources; // Each holds one or more.
} stepper;

// Springs and drains.

static bool list_sources(void *user, ks_key key, const ks_block *block) {
    (void)key;
    stepper *s = user;
    return KS_WATER_PUSH(&s->water, s->sources, block);
}

// One that lies in a stream is counted by that.
static void run_source(stepper *s, const ks_water_source *source) {
    ks_water *water = &s->water;
    const bool spring = source->kind == KARST_SOURCE_SPRING;
    const ks_place place = ks_water_locate(water, source->at, spring);
    if (!place.live || place.live->tile->stream) return;
    ks_air air = ks_air_at(place);
    const int64_t rate = (int64_t)ks_fmin(source->rate * KS_STEP_S / water->grid.unit_m3 + 0.5,
                                          (double)KS_MAX_VOLUME);
    const int64_t gap =
        (ks_m_units(source->level) - ks_water_head(water, &air)) * (spring ? 1 : -1);
    if (air.kind || !rate || gap <= (air.pool ? DEAD_BAND : 0)) return;
    if (air.pool) {
        ks_water_thaw(water, place.live, air.pool);
        ks_water_review(water);
        air = ks_air_at(place);
        if (air.pool) return;
    }

    const int64_t room = spring ? KS_MAX_VOLUME - air.volume : air.volume;
    const int64_t amount = ks_min64(ks_min64(rate, gap), room);
    if (amount <= 0 || !ks_water_write(water, place.live)) return;
    ks_sheet_of(place.live->tile, place.air)->volume[place.air & 63] +=
        (double)(spring ? amount : -amount);
    const ks_passage passage = {place.live, spring ? KS_SPRUNG : KS_DRAINED,
                                !spring || source->level < HUGE_VAL, amount};
    ks_water_book(water, passage.account, amount);
    ks_water_note_passage(&s->mover, passage);
    ks_water_wake(water, place.live);
    if (place.live->timers.restless < 2) place.live->timers.restless = 2;
}

static void run_sources(stepper *s) {
    for (size_t i = 0; i < s->sources.count; i++) {
        const ks_water_source *list = ks_block_data(s->sources.items[i]);
        for (size_t j = 0; j < s->sources.items[i]->size / sizeof *list; j++)
            run_source(s, list + j);
    }
}

// Looking after the tiles.

// Pools beside a tile that sleeps can no longer leave its pipes to the steps.
static void put_to_sleep(ks_water *water, ks_live *live) {
    ks_water_fall_asleep(water, live);
    ks_water_freeze(water, live);
    ks_water_ask_reviews(water, live);
    for (int32_t side = 0; side < KS_SIDES; side++) {
        const ks_live *next = ks_water_find(water, ks_key_beside(live->key, side));
        if (next) ks_water_ask_reviews(water, next);
    }
}

// Reviews the shores of the pools in an awake tile. While more are due, the tile stays awake.
static void follow_pools(ks_water *water, ks_live *live, int64_t round) {
    uint32_t last = 0;
    for (ks_place place = {live, 0}; place.air < ks_air_count(live->tile); place.air++) {
        if (!ks_pool_at(place) || ks_pool_at(place) == last) continue;
        last = ks_pool_at(place);
        ks_live_pool *pool = ks_water_pool_get(water, last);
        if (!pool || pool->search == round) continue;
        pool->search = round;
        if (!ks_water_review_due(water, pool, MOST_REVIEWS) && live->timers.rounds < 2)
            live->timers.rounds = 2;
    }
}

static void end_round(ks_water *water) {
    ks_water_sort_awake(water);
    const size_t count = water->awake.count;
    const int64_t round = ++water->search;
    for (size_t i = 0; i < count; i++) {
        ks_live *live = water->awake.items[i];
        if (live->stale || live->tile->pooled) follow_pools(water, live, round);
    }

    // Tiles take turns at the look for calm water, so that it costs each round the same.
    const int32_t turn = water->books.clock / KS_ROUND_STEPS;
    for (size_t i = 0; i < count; i++) {
        ks_live *live = water->awake.items[i];
        ks_awake *timers = &live->timers;
        if (timers->restless) timers->restless--;
        if (timers->fresh) timers->fresh--;
        if (--timers->rounds == 0)
            put_to_sleep(water, live);
        else if (!timers->restless && !((turn + live->key.x + live->key.z) & (FREEZE_ROUNDS - 1)))
            ks_water_freeze(water, live);
    }
    ks_water_review(water);
}

// False once nothing will ever move again, or on failure.
static bool step(stepper *s) {
    ks_water *water = &s->water;
    ks_water_mover *mover = &s->mover;
    mover->last_of_window = water->books.clock == KS_WINDOW_STEPS - 1;
    mover->passages.count = mover->thaws.count = 0;
    run_sources(s);
    ks_water_streams_mend(water);
    ks_water_sort_awake(water);
    s->sleeping = ks_water_streams_sum(water->draft);
    if (!water->awake.count || water->result != KARST_OK) return false;
    ks_border_find(&s->border, mover, &s->sleeping);
    ks_water_move(mover);
    ks_border_trade(&s->border, mover);

    for (size_t i = 0, count = water->awake.count; i < count; i++) {
        ks_live *live = water->awake.items[i];
        if (live->busy) ks_water_wake(water, live);
        live->busy = false;
    }

    // One at a time, so that each search for a split starts from one place.
    for (size_t i = 0; i < mover->thaws.count && water->result == KARST_OK; i++) {
        const ks_key at = mover->thaws.items[i];
        ks_water_thaw(water, ks_water_in_hand(water, (ks_key){at.x, 0, at.z}), (uint32_t)at.y);
        ks_water_review(water);
    }

    const int32_t clock = water->books.clock = (water->books.clock + 1) % KS_WINDOW_STEPS;
    if (clock % KS_ROUND_STEPS == 0) end_round(water);
    if (clock % RELIEF_STEPS == 0) ks_water_relieve(water);
    if (clock == 0) ks_water_judge_flows(water, &mover->passages);
    ks_water_streams_mend(water);
    ks_water_sort_awake(water);
    if (!water->awake.count) water->books.clock = 0;
    return true;
}

karst_result ks_water_run(karst_snapshot *draft, int32_t steps, karst_progress progress,
                          karst_error *error) {
    stepper s = {.water = ks_water_begin(draft)};
    s.mover = ks_water_mover_for(&s.water);
    ks_tree *records = ks_tree_retain(draft->trees[KS_WATER_SETTINGS]); // Holds the sources.
    ks_tree_visit(records, ks_source_keys(1), list_sources, &s);
    ks_tree_visit(records, ks_record_keys(KS_RECORD_RIVER), list_sources, &s);

    uint64_t passed[KS_ACCOUNTS] = {0};
    karst_result result = KARST_OK;
    for (int32_t done = 0; result == KARST_OK && done < steps;) {
        const int32_t taken = step(&s) ? 1 : steps - done;
        for (int32_t i = 0; i < KS_ACCOUNTS; i++)
            passed[i] += (uint64_t)s.sleeping.rates[i] * (uint64_t)taken;
        if (taken == 1 && done % STEPS_PER_REPORT == 0)
            result = ks_progress_report(progress, "Flowing", (double)done / steps, error);
        done += taken;
    }
    ks_water_need(&s.water, ks_water_streams_pass(draft, passed));
    result = ks_water_store(&s.water, result, error);
    ks_tree_release(draft->context, records);
    ks_free(draft->context, s.sources.items);
    ks_border_free(draft->context, &s.border);
    ks_water_mover_free(&s.mover);
    ks_water_close(&s.water);
    return result;
}
