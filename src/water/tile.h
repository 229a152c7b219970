// tile.h: the block that holds the water of 8 x 8 columns, and the ground as the water sees it.
// A column is split into spans of air, and pipes join the spans of neighbouring columns.
// A tile is stored while it is wet, awake, or edited beside the sea. Its key is (x, 0, z).
#ifndef KS_WATER_TILE_H
#define KS_WATER_TILE_H

#include "store/snapshot.h"

#define KS_WATER_SHIFT 3
#define KS_WATER_EDGE 8
#define KS_WATER_COLUMNS 64
#define KS_WATER_FAR_TILE (KARST_MAX_CELLS / 16 + 4)
#define KS_MAX_AIRS 32  // In a column. Beyond that the lowest count as ground.
#define KS_MAX_PIPES 32 // Through one side of a column.

// Heads and volumes are heights in units of 2^-20 m. The ground is placed in coarser marks.
#define KS_UNITS_PER_M 1048576.0
#define KS_MARKS_PER_M 1024.0
#define KS_UNITS_PER_MARK 1024
#define KS_SKY (1 << 30) // In marks: the ceiling of open air, and negated the floor of a void.

// These keep every product of the simulation within 64 bits, whatever a file holds.
#define KS_MAX_VOLUME ((int64_t)1 << 36)
#define KS_MAX_HEAD ((int64_t)1 << 44)
#define KS_MAX_PRESSURE (1 << 30)
#define KS_MAX_FLOW (1 << 26)

#define KS_STIFFNESS 32   // How much faster the head rises once a span is full.
#define KS_FILM 2048      // Less water than this is a wet floor.
#define KS_HEADROOM 10240 // With less air than 1 cm over it, water has no surface.

typedef enum ks_air_kind {
    KS_AIR_PLAIN,
    KS_AIR_SEA, // Always at sea level. It holds no volume: what passes goes into the ledger.
    KS_AIR_VOID // Has no floor.
} ks_air_kind;

typedef struct ks_air {
    int32_t floor, ceiling; // Marks.
    int64_t volume;
    int64_t last_head;    // One step ago.
    int64_t noticed_head; // When it last kept its tile awake.
    int32_t pressure;     // Stands in for compression, so that a full span at rest holds no extra.
    uint8_t kind;
    uint8_t pipes; // On all four sides.
    uint16_t column;
} ks_air;

// Opposite sides differ in their second bit.
enum { KS_EAST, KS_SOUTH, KS_WEST, KS_NORTH, KS_SIDES };

// Belongs to the column on its west or north.
typedef struct ks_pipe {
    int32_t sill, lintel; // Marks.
    int32_t flow;         // Units a step, towards `to`.
    uint16_t from;        // A span of this tile.
    uint8_t to;           // Counted from the lowest span of the next column.
    uint8_t side;         // KS_EAST or KS_SOUTH.
} ks_pipe;

// The block: this, then the spans by column and upward, then the pipes by column and side.
typedef struct ks_water_tile {
    uint64_t sea_columns; // Where the landscape itself lies under the sea.
    uint16_t first_air[KS_WATER_COLUMNS + 1];
    uint16_t first_pipe[2 * KS_WATER_COLUMNS + 1];
    uint32_t coast; // Volume edits meet the sea here, so the landscape alone does not describe it.
} ks_water_tile;

#define KS_WATER_TILE_MAX_BYTES                                                                    \
    (sizeof(ks_water_tile) +                                                                       \
     KS_WATER_COLUMNS * (KS_MAX_AIRS * sizeof(ks_air) + sizeof(ks_pipe) * 2 * KS_MAX_PIPES))

static inline int64_t ks_min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static inline int64_t ks_max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int32_t ks_air_count(const ks_water_tile *tile) {
    return tile->first_air[KS_WATER_COLUMNS];
}
static inline int32_t ks_pipe_count(const ks_water_tile *tile) {
    return tile->first_pipe[2 * KS_WATER_COLUMNS];
}
static inline const ks_air *ks_airs_of(const ks_water_tile *tile) {
    return (const ks_air *)(tile + 1);
}
static inline const ks_pipe *ks_pipes_of(const ks_water_tile *tile) {
    return (const ks_pipe *)(ks_airs_of(tile) + ks_air_count(tile));
}

static inline const ks_water_tile *ks_water_tile_at(const karst_snapshot *snapshot, ks_key key) {
    return ks_block_data(ks_get(snapshot, KS_WATER, key));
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

static inline int32_t ks_column_beside(int32_t column, int32_t side) {
    return ks_column_index(column + ks_side_x(side), (column >> 3) + ks_side_z(side));
}
static inline bool ks_column_on_edge(int32_t column, int32_t side) {
    return (side & 1 ? column >> 3 : column & 7) == (side & 2 ? 0 : 7);
}

// The span that a pipe leads to in `column` of `tile`, or -1 if a file has put none there.
static inline int32_t ks_pipe_end(const ks_water_tile *tile, int32_t column, const ks_pipe *pipe) {
    const int32_t air = tile->first_air[column] + pipe->to;
    return air < tile->first_air[column + 1] ? air : -1;
}

static inline int64_t ks_marks_units(int32_t marks) {
    return (int64_t)marks * KS_UNITS_PER_MARK;
}
static inline double ks_units_m(int64_t units) {
    return (double)units / KS_UNITS_PER_M;
}
static inline int64_t ks_m_units(double metres) {
    const double far = (double)ks_marks_units(KS_SKY);
    return (int64_t)floor(ks_fclamp(metres * KS_UNITS_PER_M, -far, far) + 0.5);
}

static inline int64_t ks_air_capacity(const ks_air *air) {
    return ks_marks_units(air->ceiling) - ks_marks_units(air->floor);
}
static inline bool ks_air_full(const ks_air *air) {
    return air->volume >= ks_air_capacity(air);
}

static inline bool ks_air_has_headroom(const ks_air *air) {
    return air->volume < ks_air_capacity(air) - KS_HEADROOM;
}

// Where the water ends: at its surface or at the ceiling.
static inline int64_t ks_air_top(const ks_air *air, int64_t sea_level) {
    if (air->kind == KS_AIR_SEA) return sea_level;
    return ks_marks_units(air->floor) + ks_min64(air->volume, ks_air_capacity(air));
}

static inline int64_t ks_air_head(const ks_air *air, int64_t sea_level) {
    if (air->kind == KS_AIR_SEA) return sea_level;
    const int64_t level = ks_marks_units(air->floor) + air->volume + air->pressure;
    const int64_t ceiling = ks_marks_units(air->ceiling);
    return level > ceiling ? ceiling + KS_STIFFNESS * (level - ceiling) : level;
}

// Forgets how a span's head has moved, so that a change made to it starts no wave.
static inline void ks_air_calm(ks_air *air, int64_t sea_level) {
    air->last_head = air->noticed_head = ks_air_head(air, sea_level);
}

// The span of a column that holds height `y`, or whose floor is at most `reach` above it; or -1.
int32_t ks_air_holding(const ks_water_tile *tile, int32_t column, int64_t y, int64_t reach);

// How much of a span's water lies between two heights. Compression counts as at the ceiling.
int64_t ks_air_volume_between(const ks_air *air, int64_t low, int64_t high);

int64_t ks_water_tile_volume(const ks_water_tile *tile);
bool ks_water_tiles_alike(const ks_water_tile *a, const ks_water_tile *b); // Water aside.
bool ks_water_tile_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

#endif
