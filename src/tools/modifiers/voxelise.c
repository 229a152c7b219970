// voxelise.c: a narrow-band signed distance field of a mesh. Each triangle is listed in the bricks
// that its ramp reaches, a sample's distance is that to the nearest of them, and its sign comes
// from the winding number. Places are in cells from the corner of the mesh's bricks.
//
// Such a field counts too much volume along edges and too little in hollows. In a small or thin
// mesh that shows, so its whole surface is moved in or out until the samples hold the mesh's
// volume.
#include "tools/modifiers/voxelise.h"

#include "base/map.h"
#include "land/layout.h"
#include "tools/modifiers/frame.h"
#include "tools/modifiers/winding.h"

#define APRON 2 // Samples around a brick whose signs are read.
#define WIDE (KS_BRICK + 2 * APRON)
#define FINE_AREA 0x1p15   // A mesh is measured at a size that gives it this area in cells,
#define FINE_LENGTH 0x1p20 // or its longest edges this length, if that is less.
#define BULKY 4.0          // Volume over area, in cells. From here up the error is under 0.6%.
#define MOST_SHIFT 16 // Values: how far the surface may be moved, which is a quarter of a cell.

// One triangle in one brick's list.
typedef struct listing {
    uint32_t triangle, next; // One more than the next listing's place, or 0.
} listing;

// A brick that the surface's ramp reaches.
typedef struct crossed_brick {
    ks_key key;
    uint32_t listing; // One more than the place of its first.
    int32_t inside;   // How many of its samples are.
} crossed_brick;

typedef struct drawing {
    karst_context *context;
    const karst_modifier_def *def;
    const ks_closed_mesh *mesh;
    ks_shape bounds;
    ks_key corner;               // The brick from which places count.
    ks_key *vertices;            // In KS_WINDING_STEPS of a cell.
    double area, length, volume; // Of the triangles, their longest edges, and all parts together.
    ks_map places;               // From a key to one more than its place in `crossed`.
    KS_VEC(crossed_brick) crossed;
    KS_VEC(listing) listings;
    ks_winding winding;
    uint8_t *ramps; // Of the crossed bricks.
    int32_t shift;  // In values, outward.
} drawing;

typedef struct triangle {
    karst_point corners[3], edges[3]; // An edge runs from its corner to the next.
    karst_point normal;               // Of unit length, or zero if it has no area.
    karst_point inward[3];            // In its plane, square to each edge.
    double inverse_squares[3];        // Of the edges' lengths.
    ks_span samples;                  // Those that its ramp may reach.
} triangle;

static karst_point corner_of(const drawing *d, size_t index, size_t corner) {
    const ks_key v = d->vertices[ks_mesh_triangles(d->mesh)[3 * index + corner]];
    return ks_scale((karst_point){v.x, v.y, v.z}, 1.0 / KS_WINDING_STEPS);
}

static triangle triangle_of(const drawing *d, size_t index) {
    triangle t;
    karst_box box = ks_box_none();
    for (size_t i = 0; i < 3; i++) t.corners[i] = corner_of(d, index, i);
    for (size_t i = 0; i < 3; i++) {
        t.edges[i] = ks_sub(t.corners[(i + 1) % 3], t.corners[i]);
        t.inverse_squares[i] = 1.0 / ks_fmax(ks_dot(t.edges[i], t.edges[i]), 1e-12);
        box = ks_box_join(box, (karst_box){t.corners[i], t.corners[i]});
    }
    const karst_point across = ks_cross(t.edges[0], t.edges[1]);
    t.normal = ks_scale(across, 1.0 / ks_fmax(ks_length(across), 1e-12));
    for (size_t i = 0; i < 3; i++) t.inward[i] = ks_cross(t.normal, t.edges[i]);
    box = ks_box_grow(box, KS_RAMP_CELLS);
    t.samples = (ks_span){{ks_ceil(box.min.x), ks_ceil(box.min.y), ks_ceil(box.min.z)},
                          {ks_floor(box.max.x), ks_floor(box.max.y), ks_floor(box.max.z)}};
    return t;
}

static double height_over(const triangle *t, karst_point p) {
    return ks_dot(ks_sub(p, t->corners[0]), t->normal);
}

// The nearest point is on an edge that `p` lies beyond, or else right under it.
static double squared_distance(const triangle *t, karst_point p) {
    double least = HUGE_VAL;
    for (size_t i = 0; i < 3; i++) {
        const karst_point from = ks_sub(p, t->corners[i]);
        if (ks_dot(from, t->inward[i]) > 0.0) continue;
        const double along = ks_fclamp(ks_dot(from, t->edges[i]) * t->inverse_squares[i], 0.0, 1.0);
        const karst_point off = ks_sub(from, ks_scale(t->edges[i], along));
        least = ks_fmin(least, ks_dot(off, off));
    }
    const double height = height_over(t, p);
    return least < HUGE_VAL ? least : height * height;
}

// Listing.

static bool reaches(const triangle *t, ks_span bricks) {
    karst_point middle, reach;
    ks_bricks_reach(bricks, &middle, &reach);
    const karst_point n = {fabs(t->normal.x), fabs(t->normal.y), fabs(t->normal.z)};
    const double radius = ks_length(reach) + KS_RAMP_CELLS;
    return fabs(height_over(t, middle)) <= ks_dot(n, reach) + KS_RAMP_CELLS &&
           squared_distance(t, middle) <= radius * radius;
}

static bool list_in(drawing *d, const triangle *t, uint32_t index, ks_span bricks) {
    if (!reaches(t, bricks)) return true;
    if (!ks_key_equal(bricks.min, bricks.max)) {
        const ks_span rest = ks_span_halve(&bricks);
        return list_in(d, t, index, bricks) && list_in(d, t, index, rest);
    }
    ks_map_entry *place = ks_map_add(d->context, &d->places, ks_map_key(bricks.min));
    if (!place) return false;
    if (!place->number) {
        if (!KS_PUSH(d->context, d->crossed, (crossed_brick){.key = bricks.min})) return false;
        place->number = d->crossed.count;
    }
    crossed_brick *brick = &d->crossed.items[place->number - 1];
    if (!KS_PUSH(d->context, d->listings, (listing){index, brick->listing})) return false;
    brick->listing = (uint32_t)d->listings.count;
    return true;
}

static bool list_all(drawing *d) {
    for (uint32_t i = 0; i < d->mesh->triangle_count; i++) {
        const triangle t = triangle_of(d, i);
        const uint32_t *indices = ks_mesh_triangles(d->mesh) + 3 * (size_t)i;
        const ks_key corners[3] = {d->vertices[indices[0]], d->vertices[indices[1]],
                                   d->vertices[indices[2]]};
        if (!list_in(d, &t, i, ks_span_shift(t.samples, KS_BRICK_SHIFT)) ||
            !ks_winding_add(d->context, &d->winding, corners))
            return false;
    }
    return ks_winding_finish(d->context, &d->winding);
}

// The ramps.

static void approach(const triangle *t, ks_span samples, double *squares) {
    const ks_span part = ks_span_meet(t->samples, samples);
    for (int32_t y = part.min.y; y <= part.max.y; y++) {
        for (int32_t z = part.min.z; z <= part.max.z; z++) {
            for (int32_t x = part.min.x; x <= part.max.x; x++) {
                const karst_point p = {x, y, z};
                const double height = height_over(t, p);
                double *square = &squares[ks_brick_index(x & 7, y & 7, z & 7)];
                if (height * height < *square) *square = ks_fmin(*square, squared_distance(t, p));
            }
        }
    }
}

// Each column of a brick and its apron, with a bit for each sample.
typedef struct signs {
    uint32_t columns[WIDE][WIDE];
} signs;

// Leaves the samples whose 26 neighbours are all set. The outermost columns are cleared.
static signs erode(const signs *from) {
    signs to = {{{0}}};
    for (int32_t z = 1; z < WIDE - 1; z++) {
        for (int32_t x = 1; x < WIDE - 1; x++) {
            uint32_t all = UINT32_MAX;
            for (int32_t i = 0; i < 9; i++) all &= from->columns[z - 1 + i / 3][x - 1 + i % 3];
            to.columns[z][x] = all & all << 1 & all >> 1;
        }
    }
    return to;
}

static void fill_ramp(void *user, size_t index, int32_t lane) {
    (void)lane;
    const drawing *d = user;
    crossed_brick *brick = &d->crossed.items[index];
    uint8_t *ramp = d->ramps + index * KS_BRICK_SAMPLES;

    // Find each sample's distance, as far as the ramp goes.
    const ks_span samples = ks_brick_samples((ks_span){brick->key, brick->key});
    double squares[KS_BRICK_SAMPLES];
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) squares[i] = KS_RAMP_CELLS * KS_RAMP_CELLS;
    for (uint32_t next = brick->listing; next;) {
        const listing *each = &d->listings.items[next - 1];
        const triangle t = triangle_of(d, each->triangle);
        approach(&t, samples, squares);
        next = each->next;
    }

    // Where parts overlap, faces lie inside the solid. They must not leave a crack, so a sample is
    // at least as deep as its neighbours show it to be.
    signs inside;
    const ks_key first = ks_span_grow(samples, APRON).min;
    for (int32_t z = 0; z < WIDE; z++)
        for (int32_t x = 0; x < WIDE; x++)
            inside.columns[z][x] =
                ks_winding_column(&d->winding, (ks_key){first.x + x, first.y, first.z + z}, WIDE);
    const signs one_deep = erode(&inside), two_deep = erode(&one_deep);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const int32_t x = (i & 7) + APRON, z = (i >> 3 & 7) + APRON, y = (i >> 6) + APRON;
        const uint32_t least =
            (one_deep.columns[z][x] >> y & 1) + (two_deep.columns[z][x] >> y & 1);
        const double distance = sqrt(squares[i]);
        const bool is_inside = inside.columns[z][x] >> y & 1;
        ramp[i] = ks_encode(is_inside ? ks_fmax(distance, least) : -distance);
        brick->inside += is_inside;
    }
}

// Fitting the volume.

// The move fades out in the ramp's outer halves, which hold no volume, so its ends stay.
static uint8_t shifted(int32_t value, int32_t shift) {
    return (uint8_t)(value + shift * ks_min(ks_min(value, 255 - value), 64) / 64);
}

// Parts may overlap, so the volume is measured by the winding rule too: on a finer lattice, which
// is askew so that no face lies along it and rounding evens out. False when out of memory.
static bool measure_volume(const drawing *d, double *volume) {
    const double finer = ks_fmax(ks_fmin(sqrt(FINE_AREA / d->area), FINE_LENGTH / d->length), 1.0);
    karst_point axes[3];
    ks_turned_axes((karst_point){23.4, 31.7, 17.9}, axes);

    // No place may be below zero.
    double reach = 0.0;
    for (size_t i = 0; i < d->mesh->vertex_count; i++) {
        const ks_key v = d->vertices[i];
        reach = ks_fmax(reach, ks_length((karst_point){v.x, v.y, v.z}) / KS_WINDING_STEPS);
    }
    const double scale = ks_fmin(finer, 0x1p16 / reach);

    ks_winding winding = {.inside = NULL};
    bool ok = true;
    for (size_t i = 0; ok && i < d->mesh->triangle_count; i++) {
        ks_key corners[3];
        for (size_t k = 0; k < 3; k++) {
            const karst_point p = corner_of(d, i, k);
            const double steps = scale * KS_WINDING_STEPS;
            corners[k] = (ks_key){ks_round((ks_dot(p, axes[0]) + reach) * steps),
                                  ks_round((ks_dot(p, axes[1]) + reach) * steps),
                                  ks_round((ks_dot(p, axes[2]) + reach) * steps)};
        }
        ok = ks_winding_add(d->context, &winding, corners);
    }
    ok = ok && ks_winding_finish(d->context, &winding);
    if (ok) *volume = (double)ks_winding_count(&winding) / (scale * scale * scale);
    ks_winding_free(d->context, &winding);
    return ok;
}

// Chooses the shift that comes nearest. False when out of memory.
static bool fit_volume(drawing *d) {
    if (fabs(d->volume) >= BULKY * d->area) return true;
    double wanted = 0.0;
    if (!measure_volume(d, &wanted)) return false;

    // The bricks that are not crossed hold their samples whatever the shift.
    int64_t counts[256] = {0}, engulfed = ks_winding_count(&d->winding);
    for (size_t i = 0; i < d->crossed.count; i++) engulfed -= d->crossed.items[i].inside;
    for (size_t i = 0; i < d->crossed.count * KS_BRICK_SAMPLES; i++) counts[d->ramps[i]]++;

    // Moves are tried from none up, and a larger one must be worth its while.
    double least = HUGE_VAL;
    for (int32_t turn = 0; turn <= 2 * MOST_SHIFT && least > 0.002 * wanted; turn++) {
        const int32_t shift = turn & 1 ? -(turn + 1) / 2 : turn / 2;
        int64_t sum = 128 * engulfed;
        for (int32_t value = 0; value < 256; value++)
            sum += counts[value] * ks_sample_volume(shifted(value, shift));
        const double miss = fabs((double)sum / 128.0 - wanted);
        if (miss < least) least = miss, d->shift = shift;
    }
    return true;
}

static bool make_ramps(drawing *d) {
    if (!list_all(d)) return false;
    d->ramps = ks_alloc(d->context, KARST_OWNER_SCRATCH, d->crossed.count, KS_BRICK_SAMPLES);
    if (!d->ramps) return false;
    karst_context_for_each(d->context, d->crossed.count, fill_ramp, d);
    return fit_volume(d);
}

// Drawing.

static ks_key own_brick(const drawing *d, ks_key key) {
    return (ks_key){key.x - d->corner.x, key.y - d->corner.y, key.z - d->corner.z};
}

static ks_cover cover(const void *user, ks_span bricks) {
    const drawing *d = user;
    if (ks_shape_cover(&d->bounds, bricks) == KS_MISSES) return KS_MISSES;
    const ks_key own = own_brick(d, bricks.min);
    if (!ks_key_equal(bricks.min, bricks.max) || ks_map_find(&d->places, ks_map_key(own)))
        return KS_CROSSES;
    const ks_key sample = ks_brick_samples((ks_span){own, own}).min;
    return ks_winding_column(&d->winding, sample, 1) ? KS_ENGULFS : KS_MISSES;
}

static void draw(const void *user, ks_key key, ks_cover how, ks_brick_planes *planes) {
    const drawing *d = user;
    uint8_t ramp[KS_BRICK_SAMPLES];
    if (how == KS_CROSSES) {
        const size_t place = (size_t)ks_map_find(&d->places, ks_map_key(own_brick(d, key)))->number;
        const uint8_t *plain = d->ramps + (place - 1) * KS_BRICK_SAMPLES;
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) ramp[i] = shifted(plain[i], d->shift);
    } else {
        memset(ramp, 255, sizeof ramp);
    }
    ks_modifier_clamp(d->def, ramp, planes);
}

static void place_vertices(drawing *d, double cell) {
    const ks_frame frame = ks_frame_of(d->def);
    const karst_point corner =
        ks_scale((karst_point){d->corner.x, d->corner.y, d->corner.z}, KS_BRICK);
    for (size_t i = 0; i < d->mesh->vertex_count; i++) {
        const karst_point m = ks_frame_place(&frame, ks_mesh_vertex(ks_mesh_vertices(d->mesh), i));
        const karst_point p = ks_scale(ks_sub(ks_scale(m, 1.0 / cell), corner), KS_WINDING_STEPS);
        d->vertices[i] = (ks_key){ks_round(p.x), ks_round(p.y), ks_round(p.z)};
    }
}

static void measure_triangles(drawing *d) {
    for (size_t i = 0; i < d->mesh->triangle_count; i++) {
        const karst_point first = corner_of(d, i, 0);
        const karst_point a = ks_sub(corner_of(d, i, 1), first),
                          b = ks_sub(corner_of(d, i, 2), first);
        d->area += 0.5 * ks_length(ks_cross(a, b));
        d->length += ks_fmax(ks_fmax(ks_length(a), ks_length(b)), ks_length(ks_sub(a, b)));
        d->volume += ks_dot(first, ks_cross(a, b)) / 6.0;
    }
}

// The work goes by the area of the triangles, and for thin ones by their length.
static karst_result check_work(double area, double length, double cell, karst_error *error) {
    if (area > KARST_MAX_MODIFIER_AREA_CELLS)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the mesh's surface is %.0f square metres, past the limit of %.0f",
                       area * cell * cell, KARST_MAX_MODIFIER_AREA_CELLS * cell * cell);
    if (length > KARST_MAX_MODIFIER_EDGE_CELLS)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the mesh's triangles are %.0f km long in all, past the limit of %.0f",
                       length * cell / 1000.0, KARST_MAX_MODIFIER_EDGE_CELLS * cell / 1000.0);
    return KARST_OK;
}

karst_result ks_modifier_mesh_draw(karst_snapshot *draft, uint32_t owner,
                                   const karst_modifier_def *def, const ks_closed_mesh *mesh,
                                   ks_span *bricks, karst_error *error) {
    karst_context *context = draft->context;
    const double cell = ks_layout_of(draft)->cell;
    drawing d = {.context = context, .def = def, .mesh = mesh};
    KS_TRY(ks_frame_bounds(draft, def, ks_mesh_box(mesh), &d.bounds, error));
    const ks_clamp_source source = {owner, ks_shape_bricks(&d.bounds), cover, draw, &d};
    d.corner = ks_span_grow(source.bricks, 1).min; // So that no place is below zero.
    d.vertices = ks_alloc(context, KARST_OWNER_SCRATCH, mesh->vertex_count, sizeof *d.vertices);
    if (!d.vertices) return KS_NO_MEMORY(error);

    place_vertices(&d, cell);
    measure_triangles(&d);
    karst_result result = check_work(d.area, d.length, cell, error);
    if (result == KARST_OK && !def->hidden) {
        *bricks = source.bricks;
        result = make_ramps(&d) ? ks_clamps_draw(draft, &source, error) : KS_NO_MEMORY(error);
    }
    ks_free(context, d.vertices);
    ks_free(context, d.listings.items);
    ks_free(context, d.crossed.items);
    ks_free(context, d.ramps);
    ks_map_free(context, &d.places);
    ks_winding_free(context, &d.winding);
    return result;
}
