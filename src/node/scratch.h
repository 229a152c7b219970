// scratch.h: the working memory in which a node is built.
#ifndef KS_SCRATCH_H
#define KS_SCRATCH_H

#include "field/paint.h"
#include "mesh/mesher.h"
#include "node/node.h"

#define KS_SAMPLES_ROOM (KS_LATTICE_MAX + KS_LATTICE_SLACK)
#define KS_MAX_BOX_CELLS 24576 // A larger box of a node is hardly quicker to mesh than all of it.

// One level's samples around a node, on their way from the field to the mesher.
typedef struct ks_window {
    ks_span samples;
    ks_columns columns;
    ks_overlay overlay;
    ks_lattice lattice;
    uint8_t *raw; // In `room`, after a spare slice.
    uint8_t room[KS_WINDOW_AREA + KS_SAMPLES_ROOM], filtered[KS_SAMPLES_ROOM],
        walled[KS_SAMPLES_ROOM];
    uint8_t materials[KS_SAMPLES_ROOM], walls[KS_SAMPLES_ROOM];
} ks_window;

// By cell of a window's footprint.
typedef struct ks_mixing {
    ks_paint paint;
    ks_mix painted[KS_WINDOW_AREA];
    int32_t height[KS_WINDOW_AREA], steep[KS_WINDOW_AREA];
} ks_mixing;

struct ks_scratch {
    ks_scratch *next;
    uintptr_t thread; // That last gave it back.
    bool overflowed;  // Why the last build failed, if not for lack of memory.
    union {
        struct {
            ks_window own;
            ks_mixing mixing;
            union {
                ks_window parent;
                ks_mix box_mixes[KS_MAX_BOX_CELLS];
            };
        };
        _Alignas(16) uint8_t room[KS_SCRATCH_ROOM];
    };
    ks_mesher mesher;
};

// Reads `raw` for a cube of `edge` cells at `first`, as if there were no walls.
void ks_window_read(const ks_field *field, int32_t level, ks_key first, int32_t edge, int32_t rows,
                    ks_window *window);

// The same for a lattice of any shape. `edited` then says only that some brick meets the window.
void ks_window_read_box(const ks_field *field, int32_t level, ks_key first, const ks_lattice *shape,
                        ks_window *window);

// The same at level 0, for a caller that needs no materials. Built ground still shapes the values.
void ks_window_read_values(const ks_field *field, ks_key first, const ks_lattice *shape,
                           ks_window *window);

// Puts ore among a window's materials, as if bricks named it. Only edits and walls lay it bare.
void ks_window_add_ore(const ks_field *field, ks_window *window);

// Filters it and adds the walls, which completes its lattice.
void ks_window_prepare(const ks_field *field, ks_window *window);

// The materials of vertices that were made from `window`. Those of parent cells have `shift` 1.
void ks_mix_vertices(const ks_field *field, const ks_window *window, const ks_vertex *vertices,
                     uint32_t count, int32_t shift, ks_mixing *work, ks_mix *mixes);

// A surface with room for its arrays, which are left to be written. NULL when out of memory.
ks_surface *ks_surface_new(karst_context *context, karst_node node, uint32_t vertices,
                           uint32_t quads, bool styled);

typedef struct ks_stopwatch {
    const karst_context *context; // NULL if nobody asked for times.
    ks_build_times *times, unused;
    uint64_t last;
} ks_stopwatch;

static inline void ks_stopwatch_start(ks_stopwatch *watch, const karst_context *context,
                                      ks_build_times *times) {
    *watch = (ks_stopwatch){.times = &watch->unused};
    if (times) *watch = (ks_stopwatch){context, times, {0, 0, 0}, ks_now_ns(context)};
}

// Adds the time since the last lap to one of its `times`.
static inline void ks_stopwatch_lap(ks_stopwatch *watch, uint64_t *total) {
    if (!watch->context) return;
    const uint64_t now = ks_now_ns(watch->context);
    *total += now - watch->last;
    watch->last = now;
}

#endif
