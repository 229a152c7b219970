// spline.h: splines, and the marks that they leave on tiles.
//
// Each spline is drawn once into two planes of KS_SPLINE_TILES, so combining a tile never walks a
// line. Layer 2 * id has its height, plus 65536 times its closeness; layer 2 * id + 1 has its paint
// and its marks. Layer 0 is 255 wherever any spline keeps plants off.
#ifndef KS_SPLINE_H
#define KS_SPLINE_H

#include <karst/splines.h>

#include "land/paint_tile.h"

// A record of KS_SPLINES, with the key (id, 0, 0). Its points follow it, and then its flow if it
// has one. If it has bridges, their numbers come next, rising, and then their count.
typedef struct ks_spline {
    char name[64]; // Padded with zeros.
    double depth_m, clearance_m;
    uint8_t curve, material, raise, lower, keep_plants_off, closed;
    uint8_t joins; // 0 for one from format 1, which keeps its shape until it is edited.
    uint8_t tail;  // What follows its points.
    double tunnel_under_m;
} ks_spline;

enum { KS_SPLINE_BRIDGES = 1, KS_SPLINE_FLOW = 2 };

#define KS_SPLINE_MAX_BYTES                                                                        \
    (sizeof(ks_spline) + sizeof(double) + sizeof(int32_t) +                                        \
     KARST_MAX_SPLINE_POINTS * (sizeof(karst_spline_point) + sizeof(int32_t)))

// Closeness rises evenly across the falloff, up to the first of these. All three are the level
// width, and where two roads overlap the higher one shows. A spline from format 1 has its weight
// in place of its closeness.
enum {
    KS_LEVEL_CAP = 65533, // The round end.
    KS_LEVEL_YIELDS,      // Near a junction at which it gives way.
    KS_LEVEL_THROUGH
};

// Marks, above the byte of paint.
enum { KS_MARK_KEEP_OFF = 256, KS_MARK_ROAD = 512 };

// NULL if there is none.
static inline const ks_spline *ks_spline_of(const karst_snapshot *snapshot, int32_t id) {
    return ks_block_data(ks_get(snapshot, KS_SPLINES, (ks_key){id, 0, 0}));
}

// Whether it sets the ground to a level width. Only such splines meet in junctions.
static inline bool ks_spline_is_road(const ks_spline *spline) {
    return spline->raise && spline->lower && spline->depth_m == 0.0;
}

static inline ks_plane ks_spline_plane(const ks_layout *layout, int32_t layer) {
    return (ks_plane){KS_SPLINE_TILES, layer, !layer ? 1 : layer & 1 ? 2 : 4, 0, layout->vertices};
}

karst_spline_def ks_spline_def_of(const ks_block *block); // It borrows the points.

karst_result ks_spline_check(const karst_spline_def *def, karst_error *error);
bool ks_spline_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

// Checks and stores an edited spline, or removes it if `def` is NULL. It draws nothing.
karst_result ks_spline_put(karst_snapshot *draft, int32_t id, const karst_spline_def *def,
                           karst_error *error);

// Stores a spline that has not been edited, with its points moved by `shift`. False when out of
// memory.
bool ks_spline_store(karst_snapshot *draft, int32_t id, const karst_spline_def *def,
                     karst_point shift);

// Draws a stored spline's planes, and adds their tiles to `touched`.
bool ks_spline_draw(karst_snapshot *draft, int32_t id, ks_tile_set *touched, uint64_t *clamped);
bool ks_spline_draw_format1(karst_snapshot *draft, int32_t id, ks_tile_set *touched,
                            uint64_t *clamped);

// A span is the line from one point to the next.
static inline int32_t ks_spline_spans(const karst_spline_def *def) {
    return (int32_t)def->count - !def->closed;
}

// Indices wrap around a closed line, and stop at the ends of an open one.
const karst_spline_point *ks_spline_point(const karst_spline_def *def, int32_t index);
double ks_spline_chord(const karst_spline_def *def, int32_t span);
bool ks_spline_is_bridge(const karst_spline_def *stored, int32_t span);

// The line at the share `u` of a span. Format 1 let its height overshoot the points.
karst_spline_point ks_spline_at(const karst_spline_def *def, int32_t span, double u,
                                bool overshoots);

// The line as straight pieces about `step_m` long, in memory that the caller frees. NULL when out
// of memory.
karst_spline_point *ks_spline_trace(karst_context *context, const karst_spline_def *def,
                                    double step_m, bool overshoots, size_t *count);

// These apply all splines to one tile. The first is true if there are any.
bool ks_splines_shape(const karst_snapshot *snapshot, ks_key tile, uint16_t *heights);
bool ks_splines_have_paint(const karst_snapshot *snapshot, ks_key tile);
bool ks_splines_paint(const karst_snapshot *snapshot, ks_key tile, ks_paint_tile *paint);
bool ks_keep_off_emit(const karst_snapshot *snapshot, ks_key tile, ks_writes *writes);

// Fills a tile with 1 on the width of a road in the open, and 0 elsewhere. False if it has none.
bool ks_roads_mask(const karst_snapshot *snapshot, ks_key tile, uint8_t *on_road);

#endif
