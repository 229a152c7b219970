// records.h: what the water stores besides its tiles, all in KS_WATER_SETTINGS.
#ifndef KS_WATER_RECORDS_H
#define KS_WATER_RECORDS_H

#include <karst/water.h>

#include "land/layout.h"
#include "water/tile.h"

// The y of a record's key. The first three are single, and the x of the next five is an id.
enum {
    KS_RECORD_SETTINGS,
    KS_RECORD_BOOKS,
    KS_RECORD_AWAKE,
    KS_RECORD_SOURCE,
    KS_RECORD_POOL,
    KS_RECORD_RIVER, // The springs and drains of a spline with a flow.
    KS_RECORD_STREAM,
    KS_RECORD_LAKE,
    KS_RECORD_SEA = 64,      // See sea.h.
    KS_RECORD_ASIDE = 128,   // By tile.
    KS_RECORD_DISTRICT = 256 // Plus a pool's id.
};

// The y of a key in KS_WATER_MEMO, which is not hashed.
enum {
    KS_MEMO_THROUGH, // What has passed through sleeping streams, by account.
    KS_MEMO_TRAIL,   // See trail.h.
    KS_MEMO_FORMAT1  // The hash of the water that was made from that of format 1.
};

// Tiles are looked after once in a *round* of steps, and their timers count those.
#define KS_ROUND_STEPS 4
#define KS_WINDOW_STEPS 256 // Over which a flow is judged to be steady.
#define KS_AWAKE_ROUNDS 16  // How long a tile stays awake after it or a neighbour was busy.
#define KS_FRESH_ROUNDS (KS_WINDOW_STEPS / KS_ROUND_STEPS)
#define KS_MAX_AWAKE (1 << 18)         // Tiles.
#define KS_MAX_SOURCE (1 << 30)        // Ids.
#define KS_MAX_HELD ((int64_t)1 << 55) // Units in one pool.
#define KS_MAX_RIVER_SOURCES 4096
#define KS_MAX_ASIDE 256 // Entries for one tile.
#define KS_DISTRICT_SHIFT 4

typedef struct ks_water_settings {
    double sea_level;
    int32_t sea, sea_inland, rim, column_cells;
} ks_water_settings;

// Entries, then exits.
typedef enum ks_account {
    KS_POURED,
    KS_SPRUNG,
    KS_FROM_SEA,
    KS_REMOVED,
    KS_DRAINED,
    KS_TO_SEA,
    KS_ESCAPED,
    KS_DISPLACED,
    KS_ACCOUNTS
} ks_account;

typedef struct ks_water_books {
    uint64_t accounts[KS_ACCOUNTS]; // Units. They may wrap, and their balance stays right.
    int32_t clock;                  // Steps into the window; 0 while all sleeps.
    int32_t last_source;
    int32_t last_id; // Of pools and streams.
    int32_t reserved;
} ks_water_books;

// KS_RECORD_AWAKE lists these by z and then x, so that a step never looks at a sleeping tile.
typedef struct ks_awake {
    int32_t x, z;
    uint8_t rounds;   // Until it sleeps.
    uint8_t restless; // Until its water may join a pool.
    uint8_t fresh;    // Until its flow may count as steady.
    uint8_t reserved;
} ks_awake;

// Still water at one level. Its spans hold no volume of their own. See pool.h.
typedef struct ks_water_pool {
    int64_t volume, level;
    int64_t area;  // In 64ths of a column, at that level.
    int64_t spare; // In 64ths of a unit: the volume beyond what its spans hold at that level.
    int64_t spans;
    int64_t shown;                      // The level that meshes have.
    int64_t noted;                      // Its volume when steadiness was last judged.
    int32_t low, high;                  // Marks that lie within all its tiles' bands.
    int32_t min_x, min_z, max_x, max_z; // Hold its tiles.
} ks_water_pool;

// A district lists, by rising `tile`, the tiles of a square that have spans in one pool. The first
// entry is no tile: it has the band that is common to the rest.
typedef struct ks_tile_band {
    int32_t low, high; // Marks. The tile needs no review while low <= level < high.
    uint16_t tile;     // Row by row in the district.
    uint16_t covered;
} ks_tile_band;

// Tiles that sleep in steady flow, and touch or share a pool. Their entries follow it, in rows.
typedef struct ks_water_stream {
    int64_t rates[KS_ACCOUNTS]; // The sums of theirs.
} ks_water_stream;

// A tile has one of these, or one for each account through which water enters or leaves in it.
typedef struct ks_stream_tile {
    int32_t x, z;
    uint32_t pool; // That it had when it fell asleep, or 0. Those with the same one wake together.
    int32_t account;
    int64_t rate; // Units a step.
} ks_stream_tile;

#define KS_MAX_STREAM_BYTES (sizeof(ks_water_stream) + KS_MAX_AWAKE * sizeof(ks_stream_tile))

static inline const ks_stream_tile *ks_stream_tiles_in(const ks_block *block, size_t *count) {
    *count = (block->size - sizeof(ks_water_stream)) / sizeof(ks_stream_tile);
    return (const ks_stream_tile *)((const ks_water_stream *)ks_block_data(block) + 1);
}

// Water that a setting has unseated from some columns of a tile. A record holds several.
typedef struct ks_aside {
    uint64_t columns;
    int64_t volume, bottom, level;
} ks_aside;

#define KS_LAKE_COLUMNS 5

// A whole pool that is set aside, since a setting has taken its shore away.
typedef struct ks_lake_aside {
    int64_t volume, level;
    struct {
        int32_t x, z;
    } columns[KS_LAKE_COLUMNS];         // Of it. The first is by the gap, and the rest spread out.
    int32_t min_x, min_z, max_x, max_z; // Of its tiles.
} ks_lake_aside;

typedef struct ks_water_source {
    karst_point at;
    double rate, level;
    int32_t kind, reserved;
} ks_water_source;

// A snapshot's grid of columns. Column i has its centre on sample i * column_cells.
typedef struct ks_water_grid {
    const karst_snapshot *snapshot;
    const ks_layout *layout;
    ks_water_settings settings;
    double column_m, unit_m3;
    int64_t sea_level; // Units; a whole number of marks.
    karst_box land;    // The landscape's footprint.
    ks_span columns;   // Those whose centre lies on it.
} ks_water_grid;

ks_water_grid ks_water_grid_of(const karst_snapshot *snapshot);

static inline bool ks_column_on_land(const ks_water_grid *grid, int32_t x, int32_t z) {
    return ks_span_holds(grid->columns, (ks_key){x, 0, z});
}

// The column nearest to a point of the landscape's footprint. False outside it.
bool ks_column_at(const ks_water_grid *grid, karst_point point, ks_key *column);

// The columns whose centres lie in a box's footprint, and the tiles that hold them.
ks_span ks_columns_in(const ks_water_grid *grid, karst_box box);

// The footprint of a span of tiles, with the column that they read on every side.
karst_box ks_water_tiles_box(const ks_water_grid *grid, ks_span tiles);

// The tiles whose ks_water_tiles_box touches a box's footprint.
ks_span ks_water_tiles_reading(const ks_water_grid *grid, karst_box box);

static inline ks_key ks_record_key(int32_t record) {
    return (ks_key){0, record, 0};
}
static inline ks_span ks_source_keys(int32_t first) {
    return (ks_span){{first, KS_RECORD_SOURCE, 0}, {KS_MAX_SOURCE, KS_RECORD_SOURCE, 0}};
}

static inline ks_key ks_id_key(int32_t record, int64_t id) {
    return (ks_key){(int32_t)id, record, 0};
}

// All the records of one kind.
static inline ks_span ks_record_keys(int32_t record) {
    return (ks_span){{INT32_MIN, record, INT32_MIN}, {INT32_MAX, record, INT32_MAX}};
}

// NULL if there is none.
static inline const ks_water_pool *ks_water_pool_of(const karst_snapshot *snapshot, uint32_t id) {
    return ks_block_data(ks_get(snapshot, KS_WATER_SETTINGS, ks_id_key(KS_RECORD_POOL, id)));
}

static inline ks_span ks_water_pool_tiles(const ks_water_pool *pool) {
    return (ks_span){{pool->min_x, 0, pool->min_z}, {pool->max_x, 0, pool->max_z}};
}

static inline bool ks_has_water(const karst_snapshot *snapshot) {
    return snapshot->trees[KS_WATER] || snapshot->trees[KS_WATER_SETTINGS];
}

// The tiles that are awake, in rows.
const ks_awake *ks_water_awake_list(const karst_snapshot *snapshot, size_t *count);
bool ks_water_is_awake(const karst_snapshot *snapshot, ks_key tile);

// The order of tiles in lists: by z, and then by x.
static inline int ks_row_order(int32_t x, int32_t z, int32_t other_x, int32_t other_z) {
    return z != other_z ? z - other_z : x - other_x;
}

uint64_t ks_water_hash(const karst_snapshot *snapshot); // Of all that is hashed of the water.

ks_water_books ks_water_books_of(const karst_snapshot *snapshot);
uint64_t ks_water_books_balance(const ks_water_books *books);
bool ks_water_books_blank(const ks_water_books *books); // No account has an entry.

// These are false when out of memory. Defaults are stored as nothing.
bool ks_water_settings_put(karst_snapshot *draft, ks_water_settings settings);
bool ks_water_books_put(karst_snapshot *draft, const ks_water_books *books);

karst_result ks_source_check(const karst_source_def *def, karst_error *error);
karst_result ks_water_def_check(const karst_water_def *def, karst_error *error);
karst_water_def ks_water_def_of(const ks_water_settings *settings);
karst_source_def ks_source_def_of(const ks_water_source *source);
bool ks_water_record_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

#endif
