// work.h: the tiles that one operation has in hand. They are borrowed from the snapshot, sampled
// from the ground where it has none or a cover, and copied when first written.
//
// No result may depend on which tiles happen to be in hand, or a run would depend on how it is
// divided into calls.
// A failure is remembered in `result`: later calls give nothing, and finishing reports it.
#ifndef KS_WATER_WORK_H
#define KS_WATER_WORK_H

#include "base/map.h"
#include "water/sample.h"

#define KS_MAX_EXITS (KS_SIDES * KS_MAX_PIPES)

typedef struct ks_gauge ks_gauge;

typedef struct ks_live {
    ks_key key;
    ks_awake timers; // With no rounds, it sleeps.
    const ks_block *block;
    ks_water_tile *tile;              // Write it only after ks_water_write. That moves it.
    struct ks_live *beside[KS_SIDES]; // Those that have been looked up.
    int64_t *marks;                   // See ks_water_mark.
    ks_gauge *gauges;                 // The step's notes on each active sheet.
    uint32_t active;                  // The sheets in which water may move in this step.
    uint32_t index;                   // In the list of awake tiles.
    bool owned, written;
    bool stale; // Its tile needs ks_water_tile_refresh.
    bool listed, busy;
} ks_live;

// One span of air. No `live` means none.
typedef struct ks_place {
    ks_live *live;
    int32_t air;
} ks_place;

typedef KS_VEC(ks_place) ks_places;
typedef KS_VEC(ks_key) ks_keys;

// A pipe as seen from one of its ends.
typedef struct ks_exit {
    ks_place to;
    int64_t sill, lintel; // Units.
} ks_exit;

typedef struct ks_live_pool {
    ks_water_pool is; // With no spans, it is gone.
    uint32_t id;
    uint32_t group; // For whoever needs a number for each.
    int64_t search; // Likewise.
    bool written;
} ks_live_pool;

// How pools are reviewed. See review.h.
typedef enum ks_review_mode {
    KS_REVIEW_WAKING,  // Water that is out of balance with a pool wakes.
    KS_REVIEW_INSTANT, // It is only noted, for a pour or a pump to deal with.
    KS_REVIEW_QUIET    // No water moves and none wakes, as in a replica.
} ks_review_mode;

// The y of each key is a pool.
typedef struct ks_reviews {
    ks_keys queue;
    size_t next;
    ks_map queued;
    ks_key last;     // Added to the queue, and still in it.
    ks_keys lost;    // Tiles in which a pool may have come apart.
    ks_keys put_off; // By an instant review, until a waking one.
    ks_review_mode mode;
    ks_place spill; // The lowest way out that an instant review has found,
    int64_t spill_sill;
    uint32_t spill_pool; // and of which pool.
} ks_reviews;

typedef struct ks_water {
    karst_context *context;
    karst_snapshot *draft; // NULL when only reading.
    ks_water_grid grid;
    ks_water_books books;
    ks_map by_key, pools_by_id;
    KS_VEC(ks_live *) tiles, awake, chunks;
    KS_VEC(ks_live_pool *) pools;
    ks_live_pool *last_pool, *flooding; // See ks_water_flood_bed.
    ks_reviews reviews;
    KS_VEC(int32_t) broken; // Streams that have lost tiles.
    ks_sampler *sampler;
    int64_t search; // Marks the spans that the present search has seen.
    bool unsorted;  // The awake tiles are.
    bool resamples; // It takes only the shut columns from stored tiles.
    karst_result result;
} ks_water;

// For reading. End with ks_water_close.
ks_water ks_water_open(const karst_snapshot *snapshot);
void ks_water_close(ks_water *water);

// For writing. Storing reviews the pools and puts what was written, unless it or `result` has
// failed. Finishing also closes.
ks_water ks_water_begin(karst_snapshot *draft);
karst_result ks_water_store(ks_water *water, karst_result result, karst_error *error);
karst_result ks_water_finish(ks_water *water, karst_result result, karst_error *error);

static inline bool ks_water_need(ks_water *water, bool had_memory) {
    if (!had_memory && water->result == KARST_OK) water->result = KARST_ERR_MEMORY;
    return had_memory;
}
static inline void ks_water_exceed(ks_water *water) {
    if (water->result == KARST_OK) water->result = KARST_ERR_LIMIT;
}
#define KS_WATER_PUSH(water, vec, ...)                                                             \
    ks_water_need(water, KS_PUSH((water)->context, vec, __VA_ARGS__))

// Each gives a tile or NULL: one that is in hand; or else stored; or else sampled.
ks_live *ks_water_in_hand(const ks_water *water, ks_key key);
ks_live *ks_water_find(ks_water *water, ks_key key);
ks_live *ks_water_get(ks_water *water, ks_key key);
ks_live *ks_water_beside(ks_water *water, ks_live *live, int32_t side);

// The tile if it sleeps in a stream, or else NULL.
ks_live *ks_water_stream_at(ks_water *water, ks_key key);

// Puts a fresh block, which it takes, in a tile's place.
ks_live *ks_water_replace(ks_water *water, ks_key key, ks_block *block);

bool ks_water_write(ks_water *water, ks_live *live);

// NULL unless the tile is a cover. It lasts until the next is put.
const ks_water_cover *ks_water_cover_at(const ks_water *water, ks_key key);

// Whether a tile is dry landscape that is not stored.
bool ks_water_is_absent(const ks_water *water, ks_key key);

// Makes a tile with no water of its own a cover, or for NULL dry. Its ground must be unedited.
void ks_water_put_cover(ks_water *water, ks_key key, const ks_water_cover *cover);

// Keeps one tile awake, or also those of its four neighbours that are in no stream.
void ks_water_keep_awake(ks_water *water, ks_live *live);
void ks_water_wake(ks_water *water, ks_live *live);

// Wakes a tile and all four after something from outside has changed it, so that it is not yet
// judged calm.
void ks_water_disturb(ks_water *water, ks_live *live);

// Stops an awake tile's water where it stands.
void ks_water_fall_asleep(ks_water *water, ks_live *live);

// Puts the awake tiles in the order in which they are stored, and drops those that sleep.
void ks_water_sort_awake(ks_water *water);

// Gives a free span a new volume, at rest under a surface at `level`. Setting disturbs its tile.
void ks_water_lay(ks_water *water, ks_place place, int64_t volume, int64_t level);
void ks_water_set(ks_water *water, ks_place place, int64_t volume, int64_t level);

// A number for each span, 0 at first. NULL on failure.
int64_t *ks_water_mark(ks_water *water, ks_place place);

// True the first time that it meets a span after `water->search` was raised.
bool ks_water_visit(ks_water *water, ks_place place);
bool ks_water_seen(ks_water *water, ks_place place);

// The pipes of a span through one side, or all four. They return how many there are.
int32_t ks_water_exits_to(ks_water *water, ks_place place, int32_t side, ks_exit *exits);
int32_t ks_water_exits(ks_water *water, ks_place place, ks_exit exits[KS_MAX_EXITS]);

// The span that holds a point, or that begins within a column's width above it.
ks_place ks_water_locate(ks_water *water, karst_point point, bool sample);

// The pool with an id, which is empty if there is none. NULL on failure.
ks_live_pool *ks_water_pool_get(ks_water *water, uint32_t id);

int32_t ks_water_new_id(ks_water *water); // For a pool or a stream.

static inline ks_air ks_air_at(ks_place place) {
    return ks_air_of(place.live->tile, place.air);
}
static inline uint32_t ks_pool_at(ks_place place) {
    return ks_sheet_of(place.live->tile, place.air)->pool[place.air & 63];
}
static inline ks_key ks_column_of(ks_place place) {
    return ks_column_in_tile(place.live->key, place.air);
}

// Whoever holds a span's water: its head, and where it ends. Both are the floor of a dry span.
int64_t ks_water_head(ks_water *water, const ks_air *air);
static inline int64_t ks_water_top(ks_water *water, const ks_air *air) {
    return ks_air_is_free(air) ? ks_air_top(air)
                               : ks_min64(ks_water_head(water, air), air->ceiling);
}

static inline void ks_water_book(ks_water *water, ks_account account, int64_t units) {
    water->books.accounts[account] += (uint64_t)units;
}

// For water that has run into a span of the sea or of the void.
static inline void ks_water_book_exit(ks_water *water, const ks_air *air, int64_t units) {
    ks_water_book(water, air->kind == KS_AIR_SEA ? KS_TO_SEA : KS_ESCAPED, units);
}

#endif
