// tile.h: the block that holds the water of 8 x 8 columns, and the ground as the water sees it.
//
// A column is split into spans of air, ranked from the top. The spans of one rank make a *sheet*,
// which is a set of dense arrays. Pipes join the spans of neighbouring columns; the few that join
// two sheets are *odd*, and are listed. A span is numbered 64 * sheet + column.
//
// A tile is stored while it is wet, awake, or edited beside the sea. Its key is (x, 0, z).
// Unedited landscape that lies wholly under one pool is stored as a small *cover* instead.
#ifndef KS_WATER_TILE_H
#define KS_WATER_TILE_H

#include "store/snapshot.h"

#define KS_WATER_SHIFT 3
#define KS_WATER_EDGE 8
#define KS_WATER_COLUMNS 64
#define KS_WATER_FAR_TILE (KARST_MAX_CELLS / 16 + 4)
#define KS_MAX_AIRS 32  // In a column. Beyond that the lowest count as ground.
#define KS_MAX_PIPES 32 // Through one side of a column.
#define KS_MAX_ODD (2 * KS_WATER_COLUMNS * KS_MAX_PIPES)

// Heads are heights in units of 2^-20 m, and volumes are such heights over a whole column.
// The ground is placed in coarser marks.
#define KS_UNITS_PER_M 1048576.0
#define KS_MARKS_PER_M 1024.0
#define KS_UNITS_PER_MARK 1024
#define KS_SKY ((1 << 30) - 1) // In marks: the ceiling of open air; negated, the floor of a void.
#define KS_WHOLE 64            // The share of a span that is as wide as its column.

// These keep every product within 64 bits, whatever a file holds.
#define KS_MAX_VOLUME ((int64_t)1 << 36)
#define KS_MAX_HEAD ((int64_t)1 << 41)
#define KS_MAX_PRESSURE (1 << 30)
#define KS_MAX_FLOW (1 << 26)
#define KS_MAX_ODD_FLOW (1 << 22)
#define KS_MAX_ID (1 << 29) // Of a pool or a stream.

#define KS_STIFFNESS 32        // How much faster the head rises once a span is full.
#define KS_FILM 2048           // Less water than this is a wet floor.
#define KS_LIP 10240           // Dry ground holds back 1 cm of still water.
#define KS_HEADROOM 10240      // With less air than 1 cm over it, water has no surface.
#define KS_LEAST_TO_FLOW 256.0 // A millimetre in the narrowest span.
#define KS_SPEED_STEPS 8       // To one m/s, in a shown velocity.

typedef enum ks_air_kind {
    KS_AIR_PLAIN,
    KS_AIR_SEA,  // Always at sea level. It holds no volume: what passes goes into the ledger.
    KS_AIR_VOID, // Has no floor.
    KS_AIR_NONE  // The column has fewer spans.
} ks_air_kind;

// Within each of these, a span's volume is linear in its level.
typedef enum ks_air_part { KS_PART_LOW, KS_PART_HIGH, KS_PART_FULL } ks_air_part;

// Opposite sides differ in their second bit. The first two are also the axes.
enum { KS_EAST, KS_SOUTH, KS_WEST, KS_NORTH, KS_SIDES };

typedef struct ks_sheet {
    // The ground, in marks. Up to its shoulder a span has `share` 64ths of its column's area,
    // which places upright walls between the columns. A pipe belongs to the column on its west or
    // north, and is closed if its sill is KS_SKY.
    int32_t floor[KS_WATER_COLUMNS], ceiling[KS_WATER_COLUMNS], shoulder[KS_WATER_COLUMNS];
    int32_t sill[2][KS_WATER_COLUMNS], lintel[2][KS_WATER_COLUMNS];
    uint8_t share[KS_WATER_COLUMNS], kind[KS_WATER_COLUMNS];
    uint8_t pipes[KS_WATER_COLUMNS]; // On all four sides.

    // What meshes are made of. It lags the water until that has visibly moved.
    uint8_t part[KS_WATER_COLUMNS];        // In which its pool has counted it.
    uint32_t pool[KS_WATER_COLUMNS];       // That holds its water, or 0 if it holds its own.
    int32_t shown_depth[KS_WATER_COLUMNS]; // Marks.
    int8_t shown_velocity[2][KS_WATER_COLUMNS];

    // What changes with every step.
    double volume[KS_WATER_COLUMNS];    // A whole number of units.
    int32_t pressure[KS_WATER_COLUMNS]; // Stands in for compression, so that rest holds no extra.
    float last_head[KS_WATER_COLUMNS];  // Metres over the floor one step ago, or 0 for none.
    int32_t flow[2][KS_WATER_COLUMNS];  // Units a step, eastward and southward.
} ks_sheet;

#define KS_SHEET_GROUND_BYTES offsetof(ks_sheet, part)
#define KS_SHEET_LOOK_BYTES offsetof(ks_sheet, volume)

typedef struct ks_odd_pipe {
    int32_t sill, lintel, flow;
    uint16_t from; // A span of this tile.
    uint8_t to;    // A sheet of the next column.
    uint8_t side;  // KS_EAST or KS_SOUTH.
} ks_odd_pipe;

// The block: this, then the sheets, then the odd pipes.
typedef struct ks_water_tile {
    int32_t sheets, odd_count;
    uint64_t sea_columns; // Where the landscape itself lies under the sea.
    uint64_t shut;        // Those of them that something keeps the sea out of.
    uint32_t coast;  // Volume edits meet the sea here, so the landscape alone does not describe it.
    int32_t highest; // The highest sill of unedited landscape, or KS_SKY for any other ground.
    int32_t stream;  // The steady flow that it sleeps in, or 0.
    uint32_t wet, open; // By sheet: whether it can give water, and whether it can hold its own.
    uint32_t pooled;    // Whether any span is in a pool.
    int64_t noted;      // Its volume when steadiness was last judged.
} ks_water_tile;

typedef struct ks_water_cover {
    uint32_t pool;
    int32_t highest; // Sill.
    int64_t floors;  // Their sum, in marks.
} ks_water_cover;

#define KS_WATER_TILE_MAX_BYTES                                                                    \
    (sizeof(ks_water_tile) + KS_MAX_AIRS * sizeof(ks_sheet) + KS_MAX_ODD * sizeof(ks_odd_pipe))

static inline int64_t ks_min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static inline int64_t ks_max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}
static inline int64_t ks_clamp64(int64_t v, int64_t low, int64_t high) {
    return ks_min64(ks_max64(v, low), high);
}

// A block of KS_WATER is one or the other. Both accept NULL.
static inline const ks_water_cover *ks_cover_in(const ks_block *block) {
    return block && block->size == sizeof(ks_water_cover) ? ks_block_data(block) : NULL;
}
static inline const ks_water_tile *ks_water_tile_in(const ks_block *block) {
    return ks_cover_in(block) ? NULL : ks_block_data(block);
}

static inline int32_t ks_air_count(const ks_water_tile *tile) {
    return tile->sheets * KS_WATER_COLUMNS;
}

// Write through these only if the tile is yours.
static inline ks_sheet *ks_sheets_of(const ks_water_tile *tile) {
    return (ks_sheet *)(tile + 1);
}
static inline ks_sheet *ks_sheet_of(const ks_water_tile *tile, int32_t air) {
    return ks_sheets_of(tile) + (air >> 6);
}
static inline ks_odd_pipe *ks_odd_pipes_of(const ks_water_tile *tile) {
    return (ks_odd_pipe *)(ks_sheets_of(tile) + tile->sheets);
}

static inline bool ks_air_exists(const ks_water_tile *tile, int32_t air) {
    return air < ks_air_count(tile) && ks_sheet_of(tile, air)->kind[air & 63] != KS_AIR_NONE;
}

static inline int32_t ks_side_x(int32_t side) {
    return (side == KS_EAST) - (side == KS_WEST);
}
static inline int32_t ks_side_z(int32_t side) {
    return (side == KS_SOUTH) - (side == KS_NORTH);
}
static inline ks_key ks_key_beside(ks_key key, int32_t side) {
    return (ks_key){key.x + ks_side_x(side), key.y, key.z + ks_side_z(side)};
}

// A column of the world, as a tile and a place in it.
static inline ks_key ks_tile_of_column(int32_t x, int32_t z) {
    return (ks_key){x >> KS_WATER_SHIFT, 0, z >> KS_WATER_SHIFT};
}
static inline int32_t ks_column_index(int32_t x, int32_t z) {
    return (z & 7) * KS_WATER_EDGE + (x & 7);
}
static inline ks_key ks_column_in_tile(ks_key tile, int32_t air) {
    return (ks_key){tile.x * KS_WATER_EDGE + (air & 7), 0, tile.z * KS_WATER_EDGE + (air >> 3 & 7)};
}

static inline int32_t ks_column_beside(int32_t column, int32_t side) {
    return ks_column_index(column + ks_side_x(side), (column >> 3) + ks_side_z(side));
}
static inline bool ks_column_on_edge(int32_t column, int32_t side) {
    return (side & 1 ? column >> 3 : column & 7) == (side & 2 ? 0 : 7);
}

// The i-th of the eight columns along one side of a tile.
static inline int32_t ks_edge_column(int32_t side, int32_t i) {
    const int32_t across = side & 2 ? 0 : 7;
    return side & 1 ? ks_column_index(i, across) : ks_column_index(across, i);
}

static inline int64_t ks_marks_units(int32_t marks) {
    return (int64_t)marks * KS_UNITS_PER_MARK;
}
static inline int32_t ks_units_marks(int64_t units) { // Rounds down.
    return (int32_t)ks_clamp64(units >> 10, -KS_SKY, KS_SKY);
}
static inline double ks_units_m(int64_t units) {
    return (double)units / KS_UNITS_PER_M;
}
static inline int64_t ks_m_units(double metres) {
    const double far = (double)ks_marks_units(KS_SKY);
    return (int64_t)floor(ks_fclamp(metres * KS_UNITS_PER_M, -far, far) + 0.5);
}

// A copy of one span, in units.
typedef struct ks_air {
    int64_t floor, ceiling, shoulder, volume;
    int32_t share, pressure;
    uint32_t pool;
    uint8_t kind, part;
} ks_air;

static inline ks_air ks_air_of(const ks_water_tile *tile, int32_t air) {
    const ks_sheet *s = ks_sheet_of(tile, air);
    const int32_t i = air & 63;
    return (ks_air){ks_marks_units(s->floor[i]),
                    ks_marks_units(s->ceiling[i]),
                    ks_marks_units(s->shoulder[i]),
                    (int64_t)s->volume[i],
                    s->share[i],
                    s->pressure[i],
                    s->pool[i],
                    s->kind[i],
                    s->part[i]};
}

// Whether it holds its own water, and so is simulated.
static inline bool ks_air_is_free(const ks_air *air) {
    return air->kind == KS_AIR_PLAIN && !air->pool;
}

static inline ks_air_part ks_air_part_at(const ks_air *air, int64_t level) {
    if (level >= air->ceiling) return KS_PART_FULL;
    return level < air->shoulder && air->shoulder > air->floor ? KS_PART_LOW : KS_PART_HIGH;
}

// In 64ths of a column: how fast the volume grows with the level.
static inline int32_t ks_air_area(const ks_air *air, ks_air_part part) {
    return part == KS_PART_FULL ? 0 : part == KS_PART_LOW ? air->share : KS_WHOLE;
}

// In 64ths of a unit: the volume by one part's line, even at a level beyond that part.
static inline int64_t ks_air_line(const ks_air *air, ks_air_part part, int64_t level) {
    if (part == KS_PART_LOW) return (level - air->floor) * air->share;
    return (air->shoulder - air->floor) * air->share +
           ((part == KS_PART_FULL ? air->ceiling : level) - air->shoulder) * KS_WHOLE;
}

// The room under a level.
static inline int64_t ks_air_room(const ks_air *air, int64_t level) {
    return level > air->floor ? ks_air_line(air, ks_air_part_at(air, level), level) / KS_WHOLE : 0;
}
static inline int64_t ks_air_capacity(const ks_air *air) {
    return ks_air_line(air, KS_PART_FULL, 0) / KS_WHOLE;
}
static inline bool ks_air_full(const ks_air *air) {
    return air->volume >= ks_air_capacity(air);
}

// The rest are about a span's own water. Where it would stand if there were no ceiling:
static inline int64_t ks_air_level(const ks_air *air) {
    const int64_t under = (air->shoulder - air->floor) * air->share / KS_WHOLE;
    return air->volume < under ? air->floor + air->volume * KS_WHOLE / air->share
                               : air->shoulder + air->volume - under;
}

// where it ends, at its surface or at the ceiling;
static inline int64_t ks_air_top(const ks_air *air) {
    return ks_min64(ks_air_level(air), air->ceiling);
}

// and the height to which its pressure would lift it.
static inline int64_t ks_air_head(const ks_air *air) {
    const int64_t level = ks_air_level(air) + air->pressure;
    if (level <= air->ceiling) return level;
    return ks_min64(air->ceiling + KS_STIFFNESS * (level - air->ceiling), KS_MAX_HEAD);
}

// How much of it lies between two heights. Compression counts as at the ceiling.
int64_t ks_air_volume_between(const ks_air *air, int64_t low, int64_t high);

// Gives a span of a tile of yours its own water, at rest under a surface at `level`.
void ks_air_set(ks_water_tile *tile, int32_t air, int64_t volume, int64_t level);

// The same for all that a span of another tile has, in the same column. Flows are left.
void ks_air_copy_water(const ks_water_tile *old, int32_t from, ks_water_tile *tile, int32_t to);

// The span of a column that holds height `y`, or whose floor is at most `reach` above it; or -1.
int32_t ks_air_holding(const ks_water_tile *tile, int32_t column, int64_t y, int64_t reach);

// A pipe as seen from one of its ends.
typedef struct ks_opening {
    int32_t air;          // At its other end.
    int32_t sill, lintel; // Marks.
    int32_t outflow;
} ks_opening;

// Lists a span's pipes through one side, and counts them. `other` holds the next column.
int32_t ks_air_openings(const ks_water_tile *tile, int32_t air, int32_t side,
                        const ks_water_tile *other, ks_opening openings[KS_MAX_PIPES]);

bool ks_sheet_is_wet(const ks_sheet *sheet);
void ks_water_tile_refresh(ks_water_tile *tile); // Makes `wet`, `open` and `pooled` true again.
int64_t ks_water_tile_volume(const ks_water_tile *tile);                        // Of its own water.
bool ks_water_tiles_alike(const ks_water_tile *a, const ks_water_tile *b);      // Water aside.
bool ks_water_tiles_look_alike(const ks_water_tile *a, const ks_water_tile *b); // Ground aside.
bool ks_water_tile_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

#endif
