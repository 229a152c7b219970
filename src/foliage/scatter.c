// scatter.c: tries places against a kind's rules, by count, by density or under a brush.
#include "foliage/scatter.h"

#include "foliage/brush.h"
#include "foliage/crowd.h"
#include "foliage/growth.h"
#include "foliage/habitat.h"
#include "land/components.h"

#define PATIENCE 20000    // Failed tries in a row after which random places are given up.
#define TRIES_A_PLANT 200 // And the most for each plant that was asked for.
#define SQUARE_TRIES 32   // Failed tries in a row after which a square counts as full.
#define REPORT_EVERY 16384
#define BAND_PLACES 4096.0 // Sowing by density stores its plants after at least so many,
#define BAND_M 64.0        // and so many metres of rows.
#define GRAIN 1024.0       // Scattered plants lie on a lattice of this many points a metre.

#define SCATTER(kind, name, field, min, max, unit, help, choices)                                  \
    { name, KARST_PARAM_##kind, offsetof(karst_scatter_def, field), min, max, unit, help, choices }

static const char *const floor_names[] = {"open", "covered", "all", NULL};

static const karst_param scatter_params[] = {
    SCATTER(INTEGER, "count", count, 0, KARST_MAX_SCATTER, "",
            "How many to place; 0 goes by density.", NULL),
    SCATTER(NUMBER, "density", density, 0.0, KS_MAX_PLANT_DENSITY, "/m^2",
            "Places tried in a square metre.", NULL),
    KARST_TRAITS(.useful_min = 0.001, .useful_max = 2),
    SCATTER(CHOICE, "floors", floors, 0, 0, "", "Under the sky, in caves, or both.", floor_names),
    SCATTER(SEED, "seed", seed, 0, 0, "", "Chooses the places.", NULL),
};

karst_params karst_scatter_params(void) {
    return (karst_params){scatter_params, KS_COUNT(scatter_params)};
}

// One of the kinds that are sown together.
typedef struct species {
    int32_t id;
    double share;
    ks_needs needs;
    ks_crowd crowd;
} species;

typedef struct sowing {
    karst_snapshot *draft;
    ks_field field;
    karst_scatter_def def;          // Its region lies over the landscape.
    const karst_plant_brush *brush; // Or NULL.
    species mix[KS_BRUSH_KINDS];
    size_t mix_count;
    double shares;         // Their sum.
    KS_VEC(ks_plant) sown; // And not stored yet.
    size_t stored;
    uint64_t tries;
    uint64_t suited; // How many floors have met the rules, whether or not they had room.
} sowing;

static bool suits(const sowing *work, const ks_needs *needs, karst_point at,
                  const ks_floor_at *floor) {
    return ks_plant_within(work->def.region, at) &&
           ks_floor_suits(needs, &work->field, at, floor) &&
           ks_water_suits(work->field.snapshot, needs->kind, at);
}

static const species *choose(const sowing *work, uint64_t random) {
    random = ks_mix64(~random);
    double left = ks_random_unit(&random) * work->shares;
    const species *chosen = work->mix;
    for (; chosen + 1 < work->mix + work->mix_count && left >= chosen->share; chosen++)
        left -= chosen->share;
    return chosen;
}

static bool join_crowds(sowing *work, const ks_plant *plant) {
    const ks_kind *kind = ks_kind_of(work->draft, plant->kind);
    for (size_t k = 0; k < work->mix_count; k++)
        if (!ks_crowd_add(&work->mix[k].crowd, plant->ground, kind)) return false;
    return true;
}

static void free_crowds(sowing *work) {
    for (species *each = work->mix; each < work->mix + work->mix_count; each++) {
        if (each->crowd.snapshot) ks_crowd_free(&each->crowd);
        each->crowd.snapshot = NULL;
    }
}

// Gathers the plants that new ones in a box must keep away from. Those of rules make room.
static karst_result start_crowds(sowing *work, karst_box box, karst_error *error) {
    free_crowds(work);
    for (species *each = work->mix; each < work->mix + work->mix_count; each++)
        if (!ks_crowd_start(&each->crowd, work->draft, each->needs.kind, box, KS_RULE_PLANT_IDS))
            return KS_NO_MEMORY(error);
    for (size_t i = 0; i < work->sown.count; i++)
        if (!join_crowds(work, &work->sown.items[i])) return KS_NO_MEMORY(error);
    return KARST_OK;
}

// A tile's plants get their ids together, so only the rows of tiles before `end_row` are stored.
static karst_result store_sown(sowing *work, int32_t end_row, karst_error *error) {
    ks_plant *plants = work->sown.items;
    size_t waiting = 0;
    for (size_t i = 0; i < work->sown.count; i++) {
        const ks_plant plant = plants[i];
        if (ks_plant_tile_at(plant.ground).z < end_row) continue;
        plants[i] = plants[waiting];
        plants[waiting++] = plant;
    }
    const size_t ready = work->sown.count - waiting;
    work->sown.count = waiting;
    work->stored += ready;
    return ready ? ks_plants_add(work->draft, plants + waiting, ready, error) : KARST_OK;
}

// Tries each floor over one place. `random` decides all about it.
static karst_result try_floors(sowing *work, double x, double z, uint64_t random,
                               karst_error *error) {
    karst_point at = {floor(x * GRAIN) / GRAIN + 0.0, 0.0, floor(z * GRAIN) / GRAIN + 0.0};
    const karst_box *region = &work->def.region;
    const species *chosen = choose(work, random);
    const double chance = ks_random_unit(&random);
    if (at.x < region->min.x || at.x > region->max.x || at.z < region->min.z ||
        at.z > region->max.z || !ks_selection_admits(work->field.snapshot, at.x, at.z))
        return KARST_OK;
    if (work->brush && !work->brush->ball && ks_plant_brush_weight(work->brush, at) <= chance)
        return KARST_OK;
    const karst_plant_floors which = work->def.floors;
    ks_floor_at floors[KS_MAX_FLOORS];
    int32_t count = ks_floors_find(&work->field, at.x, at.z, region->min.y,
                                   which == KARST_FLOORS_ALL ? region->max.y : HUGE_VAL, floors);
    if (which == KARST_FLOORS_OPEN) count = ks_min(count, 1);
    for (int32_t i = which == KARST_FLOORS_COVERED; i < count; i++) {
        if (work->def.count && work->sown.count == (size_t)work->def.count) break;
        at.y = floors[i].y;
        if ((work->brush && ks_plant_brush_weight(work->brush, at) <= chance) ||
            !suits(work, &chosen->needs, at, &floors[i]))
            continue;
        work->suited++;
        if (!ks_crowd_has_room(&chosen->crowd, at)) continue;
        const ks_kind *kind = chosen->needs.kind;
        const ks_plant plant = ks_plant_grow(kind, chosen->id, at, floors[i].normal, &random);
        if (!KS_PUSH(work->draft->context, work->sown, plant) || !join_crowds(work, &plant))
            return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

static karst_result try_place(sowing *work, double x, double z, uint64_t random,
                              karst_error *error) {
    const ks_scope scope = ks_scope_open(work->draft->context);
    const karst_result result = try_floors(work, x, z, random, error);
    return ks_scope_end(&scope, result, error);
}

static karst_result report(sowing *work, double done, karst_error *error) {
    if (work->tries++ % REPORT_EVERY) return KARST_OK;
    return ks_progress_report(work->def.progress, "Scattering", done, error);
}

static bool wants_more(const sowing *work) {
    return work->sown.count < (size_t)work->def.count;
}

static karst_result try_within(sowing *work, karst_box box, uint64_t *random, karst_error *error) {
    const double x = ks_random_between(random, box.min.x, box.max.x);
    const double z = ks_random_between(random, box.min.z, box.max.z);
    KS_TRY(report(work, (double)work->sown.count / work->def.count, error));
    return try_place(work, x, z, ks_random(random), error);
}

// A square of the habitat in which the rules have held.
typedef struct fertile_square {
    uint64_t number;
    int32_t failures;
} fertile_square;
typedef KS_VEC(fertile_square) fertile_squares;

// Tries every square once, in an order that favours no part of the map.
static karst_result survey(sowing *work, const ks_habitat *habitat, uint64_t *random,
                           fertile_squares *fertile, karst_error *error) {
    const uint64_t seed = ks_random(random);
    for (uint64_t i = 0; i < habitat->squares && wants_more(work); i++) {
        const uint64_t number = ks_habitat_shuffled(habitat, seed, i), suited = work->suited;
        KS_TRY(try_within(work, ks_habitat_square(habitat, number), random, error));
        if (work->suited > suited &&
            !KS_PUSH(work->field.snapshot->context, *fertile, (fertile_square){number, 0}))
            return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

// Goes round the fertile squares until each is full.
static karst_result fill_squares(sowing *work, const ks_habitat *habitat, uint64_t *random,
                                 fertile_squares *fertile, karst_error *error) {
    while (fertile->count && wants_more(work)) {
        size_t kept = 0;
        for (size_t i = 0; i < fertile->count && wants_more(work); i++) {
            fertile_square square = fertile->items[i];
            const size_t had = work->sown.count;
            KS_TRY(try_within(work, ks_habitat_square(habitat, square.number), random, error));
            square.failures = work->sown.count > had ? 0 : square.failures + 1;
            if (square.failures < SQUARE_TRIES) fertile->items[kept++] = square;
        }
        fertile->count = kept;
    }
    return KARST_OK;
}

static karst_result search_habitat(sowing *work, uint64_t *random, karst_error *error) {
    const karst_snapshot *snapshot = work->field.snapshot;
    ks_habitat habitat;
    fertile_squares fertile = {0};
    karst_result result = ks_habitat_find(snapshot, work->mix->needs.kind, &work->def, &habitat)
                              ? survey(work, &habitat, random, &fertile, error)
                              : KS_NO_MEMORY(error);
    if (result == KARST_OK) result = fill_squares(work, &habitat, random, &fertile, error);
    ks_free(snapshot->context, habitat.areas.items);
    ks_free(snapshot->context, fertile.items);
    return result;
}

// Random places all over the region are quickest where much of it suits the kind.
static karst_result sow_count(sowing *work, uint64_t random, karst_error *error) {
    const uint64_t most = PATIENCE + (uint64_t)work->def.count * TRIES_A_PLANT;
    KS_TRY(start_crowds(work, work->def.region, error));
    int32_t failed = 0;
    while (wants_more(work) && failed < PATIENCE && work->tries < most) {
        const size_t had = work->sown.count;
        KS_TRY(try_within(work, work->def.region, &random, error));
        failed = work->sown.count == had ? failed + 1 : 0;
    }

    // If a tenth of the places suit the kind and none has room any more, the region is full.
    const bool full = failed == PATIENCE && work->suited >= work->tries / 10;
    return wants_more(work) && !full ? search_habitat(work, &random, error) : KARST_OK;
}

// One place at random in each square of a lattice that is fixed to the world. It goes band by band,
// so that a whole map's plants are never in memory together.
static karst_result sow_density(sowing *work, uint64_t seed, karst_error *error) {
    if (work->def.density < 1e-14) return KARST_OK;
    const double side = 1.0 / sqrt(work->def.density);
    const karst_point low = ks_scale(work->def.region.min, 1.0 / side),
                      high = ks_scale(work->def.region.max, 1.0 / side);
    const ks_span squares = {{ks_floor(low.x), 0, ks_floor(low.z)},
                             {ks_floor(high.x), 0, ks_floor(high.z)}};
    const double all =
        (squares.max.x - squares.min.x + 1.0) * (squares.max.z - squares.min.z + 1.0);
    if (all > KARST_MAX_SCATTER)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "density is %g, which asks for %.0f plants, but one call may ask for %d",
                       work->def.density, all, KARST_MAX_SCATTER);
    const int32_t band_rows =
        ks_ceil(ks_fmax(BAND_M / side, BAND_PLACES / (squares.max.x - squares.min.x + 1.0)));
    for (int32_t z = squares.min.z; z <= squares.max.z; z++) {
        if ((z - squares.min.z) % band_rows == 0) {
            karst_box band = work->def.region;
            band.min.z = ks_fmax(band.min.z, z * side - 1.0 / GRAIN);
            band.max.z = ks_fmin(band.max.z, (z + band_rows) * side);
            KS_TRY(store_sown(work, ks_plant_tile_at(band.min).z, error));
            KS_TRY(start_crowds(work, band, error));
        }
        for (int32_t x = squares.min.x; x <= squares.max.x; x++) {
            uint64_t random = ks_mix64(seed + ks_mix64((uint64_t)(uint32_t)x << 32 | (uint32_t)z));
            const double east = ks_random_unit(&random), south = ks_random_unit(&random);
            KS_TRY(report(work, (double)work->tries / all, error));
            KS_TRY(try_place(work, (x + east) * side, (z + south) * side, random, error));
        }
    }
    return KARST_OK;
}

static karst_box meet(karst_box a, karst_box b) {
    return (karst_box){
        {ks_fmax(a.min.x, b.min.x), ks_fmax(a.min.y, b.min.y), ks_fmax(a.min.z, b.min.z)},
        {ks_fmin(a.max.x, b.max.x), ks_fmin(a.max.y, b.max.y), ks_fmin(a.max.z, b.max.z)}};
}

static karst_result add_species(sowing *work, int32_t id, double share, karst_error *error) {
    KS_TRY(ks_kind_require(work->field.snapshot, id, error));
    work->mix[work->mix_count++] = (species){
        .id = id, .share = share, .needs = ks_needs_of(ks_kind_of(work->field.snapshot, id))};
    work->shares += share;
    return KARST_OK;
}

static karst_result sow(karst_snapshot *draft, const karst_scatter_def *def,
                        const karst_plant_brush *brush, size_t *count, karst_error *error) {
    const ks_layout *layout = ks_layout_of(draft);
    sowing work = {.draft = draft, .field = ks_field_of(draft), .def = *def, .brush = brush};
    for (size_t i = 0; brush && i < KS_BRUSH_KINDS; i++)
        if (brush->kinds[i])
            KS_TRY(add_species(&work, brush->kinds[i],
                               brush->shares[i] > 0.0 ? brush->shares[i] : 1.0, error));
    if (!work.mix_count) KS_TRY(add_species(&work, def->kind, 1.0, error));
    work.def.region =
        meet(meet(def->region, ks_plant_space()), ks_rect_box(layout, ks_selection_bounds(draft)));
    if (ks_box_empty(work.def.region)) return KARST_OK;
    const uint64_t seed = ks_mix64(ks_mix64(def->seed) + (uint64_t)work.mix->id);
    karst_result result = (def->count ? sow_count : sow_density)(&work, seed, error);
    free_crowds(&work);
    if (result == KARST_OK) result = store_sown(&work, INT32_MAX, error);
    *count = work.stored;
    ks_free(draft->context, work.sown.items);
    return result;
}

karst_result ks_scatter(karst_snapshot *draft, const karst_scatter_def *def, size_t *count,
                        karst_error *error) {
    KS_TRY(karst_params_check(karst_scatter_params(), def, error));
    KS_TRY(ks_plant_check_box("region", def->region, error));
    return sow(draft, def, NULL, count, error);
}

karst_result ks_plants_paint(karst_snapshot *draft, const karst_plant_brush *brush, size_t *count,
                             karst_error *error) {
    KS_TRY(ks_plant_brush_check(brush, error));
    karst_scatter_def def = karst_scatter_def_default(brush->kind);
    def.region = ks_plant_brush_box(brush);
    def.density = brush->density;
    def.seed = brush->seed;
    def.floors = brush->ball ? KARST_FLOORS_ALL : KARST_FLOORS_OPEN;
    return sow(draft, &def, brush, count, error);
}
