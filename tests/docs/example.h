// example.h: what the programs around the manual's C examples share.
#ifndef KARST_TESTS_DOCS_EXAMPLE_H
#define KARST_TESTS_DOCS_EXAMPLE_H

#include <karst/karst.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// The examples leave most results unread. A failure still fills this, and every EXPECT looks here.
static karst_error error;

#define EXPECT(condition) expect(condition, #condition)

static inline void expect(bool holds, const char *promise) {
    if (holds && error.code == KARST_OK) return;
    fprintf(stderr, "at %s: %s\n", promise, error.code == KARST_OK ? "not so" : error.message);
    exit(EXIT_FAILURE);
}

// Grass at y = 0, with vertices 1 m apart.
static inline karst_world *flat_world(int32_t vertices) {
    karst_world_def def = karst_world_def_default();
    def.width = def.height = vertices;
    karst_world *world = NULL;
    EXPECT(karst_world_create(&def, &world, &error) == KARST_OK);
    return world;
}

static inline double height_at(const karst_world *world, double x, double z) {
    return karst_snapshot_height(karst_world_snapshot(world), x, z);
}

#endif
