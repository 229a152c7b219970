// place.c: resamples a piece trilinearly where it has come to rest, and casts it with its own
// volumes.
#include "pieces/place.h"

#include "foliage/floors.h"
#include "pieces/body.h"
#include "pieces/turn.h"
#include "tools/volume/mould.h"

#define SOURCE 16      // Samples a side: all that a turned brick is blended from.
#define STEPS 256      // Of position in a cell. Rounding to these keeps an unturned piece exact.
#define UPRIGHT_Y 0.94 // The cosine of the most tilt that a plant survives, 20 degrees.
#define ROOT_CELLS 2.0 // How far over or under its foot a plant looks for its floor.

typedef struct placing {
    const ks_body *body;
    karst_point from, to; // The centre of mass, in cells.
    karst_point axes[3];  // Where the piece's x, y and z point.
    ks_map seen;          // Of the world's bricks.
    ks_mould mould;
} placing;

static karst_point to_world(const placing *work, karst_point at) {
    return ks_add(work->to, ks_turn(work->axes, ks_sub(at, work->from)));
}

static karst_point to_piece(const placing *work, karst_point at) {
    return ks_add(work->from, ks_turn_back(work->axes, ks_sub(at, work->to)));
}

static karst_point middle_of(ks_key brick) {
    return (karst_point){brick.x * KS_BRICK + 3.5, brick.y * KS_BRICK + 3.5,
                         brick.z * KS_BRICK + 3.5};
}

static karst_result find_axes(const double rotation[4], karst_point axes[3], karst_error *error) {
    const double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    const double square = x * x + y * y + z * z + w * w;
    if (!(square > 1e-100 && square < 1e100))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "`rotation` must be a quaternion x, y, z, w that is finite and not zero");
    ks_quaternion_axes(rotation, axes);
    return KARST_OK;
}

// The ground.

typedef struct source {
    ks_key first;
    uint8_t value[SOURCE * SOURCE * SOURCE], material[SOURCE * SOURCE * SOURCE];
} source;

static void read_source(const ks_body *body, karst_point middle, source *cube) {
    const int32_t back = SOURCE / 2 - 1;
    const ks_key first = {ks_floor(middle.x) - back, ks_floor(middle.y) - back,
                          ks_floor(middle.z) - back};
    const ks_span samples = {first,
                             {first.x + SOURCE - 1, first.y + SOURCE - 1, first.z + SOURCE - 1}};
    cube->first = first;
    ks_body_read(body, samples, cube->value, cube->material);
}

// Fills `ramp`, and the materials of the corners that give most of it.
static void blend(const source *cube, karst_point at, ks_mould_sample *out) {
    const ks_key fine = {ks_round((at.x - cube->first.x) * STEPS),
                         ks_round((at.y - cube->first.y) * STEPS),
                         ks_round((at.z - cube->first.z) * STEPS)};
    const ks_key t = {fine.x % STEPS, fine.y % STEPS, fine.z % STEPS};
    const int32_t first = (fine.y / STEPS * SOURCE + fine.z / STEPS) * SOURCE + fine.x / STEPS;
    int64_t sum = 0, most = 0;
    *out = (ks_mould_sample){.ramp = 0};
    for (int32_t k = 0; k < 8; k++) {
        const int32_t i = first + (k & 1) + (k >> 1 & 1) * SOURCE + (k >> 2) * SOURCE * SOURCE;
        const int64_t share = (int64_t)cube->value[i] * (k & 1 ? t.x : STEPS - t.x) *
                              (k & 2 ? t.z : STEPS - t.z) * (k & 4 ? t.y : STEPS - t.y);
        sum += share;
        if (share && cube->material[i] != out->material)
            out->second = share > most ? out->material : cube->material[i];
        if (share > most) most = share, out->material = cube->material[i];
    }
    const int64_t whole = (int64_t)STEPS * STEPS * STEPS;
    out->ramp = (uint8_t)((sum + whole / 2) / whole);
}

static bool mould_brick(placing *work, ks_key key) {
    if (ks_map_find(&work->seen, ks_map_key(key))) return true;
    if (!ks_map_add(work->body->context, &work->seen, ks_map_key(key))) return false;
    source cube;
    read_source(work->body, to_piece(work, middle_of(key)), &cube);
    ks_mould_brick *brick = NULL;
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const karst_point at = {key.x * KS_BRICK + (i & 7), key.y * KS_BRICK + (i >> 6),
                                key.z * KS_BRICK + (i >> 3 & 7)};
        ks_mould_sample blended;
        blend(&cube, to_piece(work, at), &blended);
        if (!blended.ramp) continue;
        if (!brick) brick = ks_mould_brick_at(&work->mould, key);
        if (!brick) return false;
        brick->samples[i].ramp = blended.ramp;
        brick->samples[i].material = blended.material;
        brick->samples[i].second = blended.second;
    }
    return true;
}

// Moulds all that one of the piece's bricks reaches.
static karst_result mould_around(placing *work, ks_key from, karst_error *error) {
    const karst_point *a = work->axes, middle = to_world(work, middle_of(from));
    const karst_point reach = ks_scale((karst_point){fabs(a[0].x) + fabs(a[1].x) + fabs(a[2].x),
                                                     fabs(a[0].y) + fabs(a[1].y) + fabs(a[2].y),
                                                     fabs(a[0].z) + fabs(a[1].z) + fabs(a[2].z)},
                                       4.5);
    const karst_point low = ks_sub(middle, reach), high = ks_add(middle, reach);
    const ks_span samples = {{ks_ceil(low.x), ks_ceil(low.y), ks_ceil(low.z)},
                             {ks_floor(high.x), ks_floor(high.y), ks_floor(high.z)}};
    if (!ks_span_holds(ks_editable_samples(), samples.min) ||
        !ks_span_holds(ks_editable_samples(), samples.max))
        return KS_FAIL(
            error, KARST_ERR_LIMIT,
            "the piece would lie past the limit of %g m across or %g m up from the origin",
            KARST_MAX_CELLS * work->body->cell, KARST_MAX_CELLS_UP * work->body->cell);
    const ks_span bricks = ks_span_shift(samples, KS_BRICK_SHIFT);
    for (ks_key key = bricks.min; key.y <= bricks.max.y; key.y++)
        for (key.z = bricks.min.z; key.z <= bricks.max.z; key.z++)
            for (key.x = bricks.min.x; key.x <= bricks.max.x; key.x++)
                if (!mould_brick(work, key)) return KS_NO_MEMORY(error);
    return KARST_OK;
}

// Beyond the rim or under the floor, a piece can rest only on the rim itself or on a fill.
static karst_result check_place(const placing *work, karst_point at, karst_error *error) {
    const karst_snapshot *draft = work->mould.draft;
    const ks_layout *layout = ks_layout_of(draft);
    const ks_span own = ks_brick_samples(ks_body_bricks(work->body));
    const karst_box extent = ks_samples_box(own, layout->cell);
    const double radius = ks_length(ks_sub(extent.max, extent.min));
    const karst_box near = ks_box_grow((karst_box){at, at}, radius);
    karst_box map = ks_rect_box(layout, layout->vertices);
    map.min.y = layout->floor;
    if (ks_boxes_touch(near, map) ||
        ks_tree_any(draft->trees[KS_BRICKS], ks_bricks_around(near, layout->cell)))
        return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT,
                   "`at` is %g, %g, %g, which is off the map: that goes from x = %g to %g and "
                   "z = %g to %g, over a floor at y = %g",
                   at.x, at.y, at.z, map.min.x, map.max.x, map.min.z, map.max.z, map.min.y);
}

static karst_result cast(placing *work, ks_outcome *outcome, karst_error *error) {
    const ks_body *body = work->body;
    for (size_t b = 0; b < body->bricks.count; b++)
        KS_TRY(mould_around(work, body->bricks.items[b].key, error));
    int64_t volumes[256], missed = 0;
    ks_body_volumes(body, volumes);
    ks_mould_cast(&work->mould, volumes);
    KS_TRY(ks_mould_store(&work->mould, &outcome->tally, error));
    for (int32_t id = 0; id < 256; id++) missed += volumes[id] - outcome->tally.change[id];
    outcome->left = (double)missed * (body->cell * body->cell * body->cell / 128.0);
    return KARST_OK;
}

// The plants.

// How far the piece has turned about +Y, in 32768ths of half a circle, by bisection.
static int32_t heading_of(karst_point east) {
    const int32_t first = east.z > 0.0 ? -32768 : 0;
    int32_t turn = first;
    for (int32_t step = 16384; step; step /= 2) {
        const double radians = (turn + step - 0.5) * (KS_PI / 32768.0);
        if (ks_sin(radians) * east.x + ks_cos(radians) * east.z < 0.0) turn += step;
    }
    return turn;
}

// Those of rules are left out, since their rules sow the new ground.
static karst_result replant(const placing *work, ks_body *body, karst_error *error) {
    if (work->axes[1].y < UPRIGHT_Y || !body->plants.count) return KARST_OK;
    const ks_field field = ks_field_of(work->mould.draft);
    const int32_t heading = heading_of(work->axes[0]);
    size_t kept = 0;
    for (size_t i = 0; i < body->plants.count; i++) {
        ks_plant plant = body->plants.items[i];
        const karst_point at =
            ks_scale(to_world(work, ks_scale(plant.ground, 1.0 / body->cell)), body->cell);
        const double reach = ROOT_CELLS * body->cell;
        ks_floor_at floors[KS_MAX_FLOORS];
        if (ks_local_id(plant.id) >= KS_RULE_PLANT_IDS ||
            !ks_plant_within(ks_box_grow(ks_plant_space(), -reach), at) ||
            !ks_floors_find(&field, at.x, at.z, at.y - reach, at.y + reach, floors) ||
            ks_kept_clear(&field, at.x, at.z, floors))
            continue;
        plant.ground = (karst_point){at.x, floors->y, at.z};
        ks_pack_normal(floors->normal, plant.normal);
        plant.turn = (int16_t)(((plant.turn + heading + 32768) & 65535) - 32768);
        body->plants.items[kept++] = plant;
    }
    return ks_plants_add(work->mould.draft, body->plants.items, kept, error);
}

karst_result ks_piece_place(karst_snapshot *draft, const void *data, size_t bytes,
                            const karst_place_piece_def *def, ks_outcome *outcome,
                            karst_error *error) {
    ks_body body;
    placing work = {.body = &body, .mould = {.draft = draft, .keeps_shape = true}};
    KS_TRY(find_axes(def->rotation, work.axes, error));
    karst_result result = ks_body_decode_one(draft, data, bytes, &body, error);
    if (result == KARST_OK) result = check_place(&work, def->at, error);
    if (result == KARST_OK) {
        work.from = ks_body_centre(&body);
        work.to = ks_scale(def->at, 1.0 / body.cell);
        result = cast(&work, outcome, error);
    }
    if (result == KARST_OK && def->replant && outcome->tally.shows)
        result = replant(&work, &body, error);
    ks_map_free(draft->context, &work.seen);
    ks_mould_free(&work.mould);
    ks_body_free(&body);
    return result;
}

#define FIELD(name, type, member, min, max, unit, help)                                            \
    {                                                                                              \
        name, KARST_PARAM_##type, offsetof(karst_place_piece_def, member), min, max, unit, help,   \
            NULL                                                                                   \
    }
static const karst_param params[] = {
    FIELD("at", POINT, at, -1e9, 1e9, "m", "Where its centre of mass goes."),
    KARST_TRAITS(.flags = KARST_TRAIT_PLACE),
    FIELD("replant", BOOL, replant, 0, 1, "", "Its plants root again if it lies upright enough."),
    FIELD("dry_run", BOOL, dry_run, 0, 1, "", "Give the report and change nothing."),
    KARST_TRAITS(.flags = KARST_TRAIT_NO_FORM),
};

karst_params karst_place_piece_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}
