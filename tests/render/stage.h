// stage.h: a renderer with made-up ground, and ways to read its pictures.
#ifndef TEST_STAGE_H
#define TEST_STAGE_H

#include "render/offscreen.h"
#include "support/support.h"

#define P kr_point
#define BOX(x0, y0, z0, x1, y1, z1) ((karst_box){{x0, y0, z0}, {x1, y1, z1}})

#define STAGE_WIDTH 160
#define STAGE_HEIGHT 120
#define STAGE_BYTES (4 * STAGE_WIDTH * STAGE_HEIGHT)

typedef struct stage {
    kr_offscreen offscreen;
    test_heap heap;
    karst_world *world;
    karst_renderer *renderer;
    karst_frame_def frame;
    karst_frame_report report;
    uint8_t rgba[STAGE_BYTES];
} stage;

typedef struct color {
    double r, g, b;
} color;

void stage_open(stage *s);
void stage_close(stage *s);

// One for all of a program's cases, since building shaders takes most of the time.
extern stage stage_shared;
int stage_set_up(void **state);
int stage_tear_down(void **state);

void put_png(const char *name, const uint8_t *rgba, int32_t width,
             int32_t height); // At test_path().

// Empties it, and goes back to a default frame of low quality and no haze.
void stage_reset(stage *s);

typedef struct block {
    karst_mesh mesh;
    karst_mesh_part part;
    float positions[24 * 3], normals[24 * 3];
    uint8_t weights[24 * 4];
    uint16_t indices[36];
} block;

// A closed box of one material.
void block_make(block *made, karst_box box, uint8_t material);
void stage_add_block(stage *s, uint64_t id, karst_box box, uint8_t material); // And shows it.

void stage_look(stage *s, karst_point eye, karst_point target); // And draws.
void stage_draw(stage *s);

// The mean of the pixels within `reach` of where a point appears.
color stage_color(const stage *s, karst_point at, int reach);
color picture_color(const uint8_t *rgba, int width, int x, int y, int reach);

// How many pixels differ by more than `slack` in some channel.
int stage_changes(const stage *s, const uint8_t *before, int slack);

static inline double brightness(color c) {
    return (c.r + c.g + c.b) / 3.0;
}

static inline double color_distance(color a, color b) {
    return fabs(a.r - b.r) + fabs(a.g - b.g) + fabs(a.b - b.b);
}

static inline bool is_green(color c) {
    return c.g > c.r && c.g > c.b + 10.0;
}

static inline bool is_red(color c) {
    return c.r > c.g + 15.0 && c.r > c.b + 15.0;
}

static inline bool is_blue(color c) {
    return c.b > c.r + 10.0;
}

#endif
