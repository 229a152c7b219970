// tunnels.c: draws the tube of a road's tunnels, as clamps under the hand's edits.
// Its section has a flat floor, upright walls and half an ellipse for a roof.
#include "tools/roads/roads.h"
#include "tools/volume/piles.h"

#define NARROWEST_HALF_M 0.75
#define LOWEST_M 2.5
#define SLAB_M 0.75  // The floor is laid this thick, so that it spans a cave.
#define MAX_LEVELS 6 // Of one tunnel, over one column of a brick.

typedef struct boring {
    const karst_snapshot *snapshot;
    const ks_survey *survey;
    const ks_line *line;
    karst_box map;
} boring;

// The tube's section over one column of samples.
typedef struct column {
    double beyond; // The wall. Infinite if no piece is near.
    double aside, half, floor, crown;
} column;

// A tunnel may pass a column several times. Each *pass* has the section of its nearest piece, and
// passes at about one height make one *level*.
typedef struct passes {
    column nearest;            // Of the pass in hand.
    double last;               // How far beyond the wall of the piece before.
    column levels[MAX_LEVELS]; // From the lowest up.
    int32_t count;
} passes;

double ks_tunnel_height_m(const ks_spline *spline, double half) {
    return ks_fmax(LOWEST_M, ks_fmin(1.5 * half + 0.5, 0.75 * spline->tunnel_under_m));
}

static double slab_m(const ks_layout *layout) {
    return ks_fmax(SLAB_M, 3.0 * layout->cell);
}

static double border_m(const ks_layout *layout) {
    return (KS_RAMP_CELLS + 2.0) * layout->cell;
}

karst_box ks_tunnel_box(const ks_survey *survey, const ks_line *line, const ks_station *piece) {
    const ks_section *a = &piece->is, *b = ks_piece_end(survey, piece);
    const double half = ks_fmax(ks_fmax(a->half, b->half), NARROWEST_HALF_M);
    const double lean = half * ks_fmax(fabs(a->tilt), fabs(b->tilt));
    const double below = slab_m(survey->layout) + line->record->depth_m + lean;
    const double above = ks_tunnel_height_m(line->record, half) + lean;
    const karst_box box = ks_piece_box(survey, piece);
    return ks_box_grow((karst_box){ks_sub(box.min, (karst_point){half, below, half}),
                                   ks_add(box.max, (karst_point){half, above, half})},
                       border_m(survey->layout));
}

// The next bored piece after `piece` that reaches a box, or -1. Start from -1, with the first
// chunk.
static int32_t next_piece(const boring *b, karst_box box, int32_t *chunk, int32_t piece) {
    const ks_survey *survey = b->survey;
    for (; *chunk < b->line->end_chunk; ++*chunk) {
        const ks_chunk *c = &survey->chunks.items[*chunk];
        const double reach = c->half + NARROWEST_HALF_M + border_m(survey->layout);
        if (!ks_boxes_touch(ks_box_grow(c->box, reach), box)) continue;
        for (int32_t i = ks_max(c->first, piece + 1); i < c->end; i++) {
            const ks_station *station = &survey->stations.items[i];
            if (station->is.bored && ks_boxes_touch(ks_tunnel_box(survey, b->line, station), box))
                return i;
        }
    }
    return -1;
}

static ks_cover cover(const void *user, ks_span bricks) {
    const boring *b = user;
    const karst_box box = ks_samples_box(ks_brick_samples(bricks), b->survey->layout->cell);
    int32_t chunk = b->line->first_chunk;
    return ks_boxes_touch(box, b->map) && next_piece(b, box, &chunk, -1) >= 0 ? KS_CROSSES
                                                                              : KS_MISSES;
}

static void end_pass(const boring *b, passes *p) {
    const column pass = p->nearest;
    p->nearest.beyond = p->last = INFINITY;
    if (pass.beyond >= border_m(b->survey->layout)) return;
    int32_t i = 0;
    while (i < p->count && p->levels[i].floor <= pass.floor - KS_OVERPASS_M) i++;
    if (i < p->count && p->levels[i].floor < pass.floor + KS_OVERPASS_M) {
        if (pass.beyond < p->levels[i].beyond) p->levels[i] = pass;
    } else if (p->count < MAX_LEVELS) {
        for (int32_t j = p->count++; j > i; j--) p->levels[j] = p->levels[j - 1];
        p->levels[i] = pass;
    }
}

// A new pass starts where the line comes nearer again, or has been away from the brick.
static void approach(const boring *b, const ks_station *piece, bool continues, double x, double z,
                     passes *p) {
    const ks_section *from = &piece->is, *to = ks_piece_end(b->survey, piece);
    const ks_offset at = ks_offset_from(from, to, x, z);
    const double half = ks_fmax(at.half, NARROWEST_HALF_M), beyond = at.distance - half;
    if (!continues || (beyond < p->last && p->last > p->nearest.beyond)) end_pass(b, p);
    p->last = beyond;
    if (beyond >= p->nearest.beyond) return;
    const double y = ks_piece_height(from, to, at.share, at.right);
    p->nearest = (column){beyond, at.distance, half, y - ks_bed_depth(b->line->record, at),
                          y + ks_tunnel_height_m(b->line->record, half)};
}

// The distance from the walls and the roof, positive inside. For the ellipse it is the first-order
// estimate: the value of its equation over the length of the gradient.
static double depth_in_arch(const column *c, double y) {
    const double rise = ks_fmin(c->half, 0.6 * (c->crown - c->floor));
    const double up = y - (c->crown - rise);
    if (up <= 1e-9) return -c->beyond;
    const double u = c->aside / c->half, v = up / rise, radius = sqrt(u * u + v * v);
    const double du = u / c->half, dv = v / rise;
    return (1.0 - radius) * radius / sqrt(du * du + dv * dv);
}

// Lays a level over those below it, so that its floor goes through their roofs.
static void draw_column(const boring *b, const column *c, ks_key first, int32_t index,
                        ks_brick_planes *planes) {
    const double cell = b->survey->layout->cell, slab = slab_m(b->survey->layout);
    for (int32_t j = 0; j < KS_BRICK; j++) {
        const int32_t i = j * KS_BRICK_SLICE + index;
        const double y = (first.y + j) * cell, over = y - c->floor;
        const double in_slab = ks_fmin(ks_fmin(-over, over + slab), -c->beyond);
        const uint8_t most = (uint8_t)~ks_encode(ks_fmin(over, depth_in_arch(c, y)) / cell);
        const uint8_t least = ks_encode(in_slab / cell);
        planes->plane[KS_HI][i] = ks_min8(ks_max8(planes->plane[KS_HI][i], least), most);
        planes->plane[KS_LO][i] = ks_min8(ks_max8(planes->plane[KS_LO][i], least), most);
        if (most && over > -slab && over < cell && c->beyond < 0.5 * cell)
            planes->plane[KS_MATERIAL][i] = b->line->record->material;
    }
}

static bool has_ground(const boring *b, double x, double z) {
    const karst_box at = {{x, 0.0, z}, {x, 0.0, z}};
    if (!ks_boxes_touch(at, b->map)) return false;
    if (!b->snapshot->trees[KS_HOLES]) return true;
    const ks_plane holes = ks_holes_plane(b->survey->layout);
    const karst_rect around = ks_box_rect(b->survey->layout, at);
    uint8_t hole;
    ks_plane_read(b->snapshot, &holes, (karst_rect){around.x, around.z, 1, 1}, &hole);
    return !hole;
}

static void draw(const void *user, ks_key key, ks_cover how, ks_brick_planes *planes) {
    (void)how;
    const boring *b = user;
    const double cell = b->survey->layout->cell;
    const ks_span samples = ks_brick_samples((ks_span){key, key});
    const karst_box box = ks_samples_box(samples, cell);

    // Find the levels over each column.
    passes columns[KS_BRICK_SLICE];
    for (int32_t i = 0; i < KS_BRICK_SLICE; i++)
        columns[i] = (passes){.nearest = {.beyond = INFINITY}, .last = INFINITY};
    int32_t chunk = b->line->first_chunk;
    for (int32_t piece = -1, last = -1; (piece = next_piece(b, box, &chunk, piece)) >= 0;
         last = piece) {
        const ks_station *station = &b->survey->stations.items[piece];
        for (int32_t i = 0; i < KS_BRICK_SLICE; i++)
            approach(b, station, station->previous == last, (samples.min.x + (i & 7)) * cell,
                     (samples.min.z + (i >> 3)) * cell, &columns[i]);
    }

    for (int32_t i = 0; i < KS_BRICK_SLICE; i++) {
        end_pass(b, &columns[i]);
        if (!columns[i].count) continue;
        for (int32_t level = 0; level < columns[i].count; level++)
            draw_column(b, &columns[i].levels[level], samples.min, i, planes);

        // The floor must not hang beyond the rim, or in a hole.
        if (has_ground(b, (samples.min.x + (i & 7)) * cell, (samples.min.z + (i >> 3)) * cell))
            continue;
        for (int32_t j = 0; j < KS_BRICK; j++) planes->plane[KS_LO][j * KS_BRICK_SLICE + i] = 0;
    }
}

static karst_result check_size(const boring *b, karst_box box, karst_error *error) {
    const ks_survey *survey = b->survey;
    const double side = KS_BRICK * survey->layout->cell;
    double bricks = 0.0, widest = 0.0;
    int32_t chunk = b->line->first_chunk;
    for (int32_t i = -1; (i = next_piece(b, box, &chunk, i)) >= 0;) {
        const ks_station *piece = &survey->stations.items[i];
        const karst_box tube = ks_tunnel_box(survey, b->line, piece);
        const double across =
            2.0 * ks_fmax(piece->is.half, ks_piece_end(survey, piece)->half) / side + 1.0;
        const double section = across * ((tube.max.y - tube.min.y) / side + 1.0);
        if (!ks_boxes_touch(tube, b->map)) continue;
        bricks += section * piece->is.length / side;
        widest = ks_fmax(widest, section * across);
    }
    bricks += widest; // The round ends.
    if (bricks <= KARST_MAX_SHAPE_BRICKS) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_LIMIT,
                   "the tunnels of spline %d would cover some %.0f bricks, past the limit of %d: "
                   "make it narrower, or lay it in parts",
                   (int)b->line->id, bricks, KARST_MAX_SHAPE_BRICKS);
}

karst_result ks_tunnels_draw(karst_snapshot *draft, const ks_survey *survey, const ks_line *line,
                             karst_box box, karst_error *error) {
    if (ks_box_empty(box)) return KARST_OK;
    const boring b = {draft, survey, line, ks_rect_box(survey->layout, survey->layout->vertices)};
    KS_TRY(check_size(&b, box, error));
    const ks_clamp_source source = {ks_clamp_owner(KS_CLAMP_TUNNEL, line->id),
                                    ks_bricks_around(box, survey->layout->cell), cover, draw, &b};
    return ks_clamps_draw(draft, &source, error);
}
