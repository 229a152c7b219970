// spline.c: checks, stores and evaluates splines.
#include "land/spline.h"

#include <string.h>

#include "land/curve.h"
#include "land/materials.h"

#define FAR_M 1e9
#define WIDEST_M 1e5
#define MAX_PIECES 65536.0
#define MAX_SPAN_PIECES 512 // Between two points, however far apart.

const char *const ks_curve_names[] = {"linear", "smooth", "spherical", "tip", NULL};

#define AT(member) offsetof(karst_spline_def, member)
static const karst_param params[] = {
    KARST_SIZED,
    {"name", KARST_PARAM_CHARS, AT(name), 0, 63, "", "May be empty.", NULL},
    KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED),
    {"depth", KARST_PARAM_NUMBER, AT(depth_m), 0.0, 1e4, "m",
     "Hollows the middle into a river's bed.", NULL},
    KARST_TRAITS(.useful_min = 0.1, .useful_max = 100),
    {"clearance", KARST_PARAM_NUMBER, AT(clearance_m), 0.0, 1e4, "m",
     "How far beyond its edges plants are kept off.", NULL},
    KARST_TRAITS(.when = "keep_plants_off"),
    {"curve", KARST_PARAM_CHOICE, AT(curve), 0, 3, "", "How its sides fade.", ks_curve_names},
    {"material", KARST_PARAM_MATERIAL, AT(material), 0, KARST_FIRST_BUILT - 1, "",
     "Painted over its width.", NULL},
    {"raise", KARST_PARAM_BOOL, AT(raise), 0, 1, "", "Fills the ground up to it.", NULL},
    {"lower", KARST_PARAM_BOOL, AT(lower), 0, 1, "", "Cuts the ground down to it.", NULL},
    {"keep_plants_off", KARST_PARAM_BOOL, AT(keep_plants_off), 0, 1, "",
     "Lets no plant stand on it.", NULL},
    {"closed", KARST_PARAM_BOOL, AT(closed), 0, 1, "", "Joins its last point to its first.", NULL},
    {"tunnel_under", KARST_PARAM_NUMBER, AT(tunnel_under_m), 0.0, 1e4, "m",
     "It is a tunnel wherever the ground lies more than this over it; 0 makes none.", NULL},
    KARST_TRAITS(.useful_min = 0, .useful_max = 50),
    {"flow", KARST_PARAM_NUMBER, AT(flow_m3_s), 0.0, 1000.0, "m^3/s",
     "Makes it a river that already runs in its bed, from its higher end.", NULL},
    KARST_TRAITS(.useful_min = 0, .useful_max = 50),
};
#undef AT

karst_params karst_spline_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}

#define AT(member) offsetof(karst_spline_point, member)
static const karst_param point_params[] = {
    {"at", KARST_PARAM_POINT, AT(at), -FAR_M, FAR_M, "m", "On the middle of the road's surface.",
     NULL},
    KARST_TRAITS(.flags = KARST_TRAIT_PLACE),
    {"width", KARST_PARAM_NUMBER, AT(width_m), 0.0, WIDEST_M, "m", "Of the level part.", NULL},
    KARST_TRAITS(.useful_min = 0.5, .useful_max = 100),
    {"falloff", KARST_PARAM_NUMBER, AT(falloff_m), 0.0, WIDEST_M, "m",
     "On each side, over which it fades into the ground.", NULL},
};
#undef AT

karst_params karst_spline_point_params(void) {
    return (karst_params){point_params, KS_COUNT(point_params)};
}

karst_result ks_spline_check(const karst_spline_def *def, karst_error *error) {
    KS_TRY(karst_params_check(karst_spline_params(), def, error));
    if (!def->points || def->count < 2 || def->count > KARST_MAX_SPLINE_POINTS)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a spline has %zu points, but needs 2 to %d",
                       def->points ? def->count : 0, KARST_MAX_SPLINE_POINTS);
    for (size_t i = 0; i < def->count; i++)
        KS_TRY(karst_params_check(karst_spline_point_params(), &def->points[i], error));
    if (def->closed && def->flow_m3_s > 0.0)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "a `closed` spline has no ends, so it has no `flow`");
    if (def->bridge_count && !def->bridges)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the spline's bridges are missing");
    for (size_t i = 0; i < def->bridge_count; i++)
        if (def->bridges[i] < 0 || def->bridges[i] >= ks_spline_spans(def))
            return KS_FAIL(error, KARST_ERR_ARGUMENT,
                           "`bridges` names a stretch that is not one of the spline's %d",
                           (int)ks_spline_spans(def));
    return KARST_OK;
}

// The bytes of a record that follow its points.
static uint64_t tail_bytes(const ks_block *block) {
    const ks_spline *record = ks_block_data(block);
    uint32_t count;
    memcpy(&count, (const uint8_t *)record + block->size - sizeof count, sizeof count);
    return (record->tail & KS_SPLINE_FLOW ? sizeof(double) : 0) +
           (record->tail & KS_SPLINE_BRIDGES ? ((uint64_t)count + 1) * sizeof count : 0);
}

karst_spline_def ks_spline_def_of(const ks_block *block) {
    const ks_spline *record = ks_block_data(block);
    const size_t tail = (size_t)tail_bytes(block);
    karst_spline_def def = {.size = sizeof def,
                            .points = (const karst_spline_point *)(record + 1),
                            .count = (block->size - sizeof *record - tail) / sizeof *def.points,
                            .depth_m = record->depth_m,
                            .clearance_m = record->clearance_m,
                            .curve = (karst_curve)record->curve,
                            .material = record->material,
                            .raise = record->raise,
                            .lower = record->lower,
                            .keep_plants_off = record->keep_plants_off,
                            .closed = record->closed,
                            .tunnel_under_m = record->tunnel_under_m};
    const double *flow = (const double *)(def.points + def.count);
    const size_t flows = record->tail & KS_SPLINE_FLOW ? 1 : 0;
    if (flows) def.flow_m3_s = *flow;
    if (record->tail & KS_SPLINE_BRIDGES) {
        def.bridges = (const int32_t *)(flow + flows);
        def.bridge_count = (tail - flows * sizeof *flow) / sizeof *def.bridges - 1;
    }
    memcpy(def.name, record->name, sizeof def.name);
    return def;
}

bool karst_snapshot_spline(const karst_snapshot *snapshot, int32_t id, karst_spline_def *def) {
    const ks_block *block = ks_get(snapshot, KS_SPLINES, (ks_key){id, 0, 0});
    if (!block) return false;
    const karst_spline_def full = ks_spline_def_of(block);
    ks_struct_write(def, &full, sizeof full);
    return true;
}

static bool take_id(void *user, ks_key key, const ks_block *block) {
    (void)block;
    *(int32_t *)user = key.x;
    return false;
}

int32_t karst_snapshot_next_spline(const karst_snapshot *snapshot, int32_t id) {
    int32_t next = 0;
    const ks_span later = {{ks_clamp(id, 0, KARST_MAX_SPLINES) + 1, 0, 0}, {INT32_MAX, 0, 0}};
    ks_tree_visit(snapshot->trees[KS_SPLINES], later, take_id, &next);
    return next;
}

static uint8_t tail_of(const karst_spline_def *def) {
    return (uint8_t)((def->bridge_count ? KS_SPLINE_BRIDGES : 0) |
                     (def->flow_m3_s > 0.0 ? KS_SPLINE_FLOW : 0));
}

bool ks_spline_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    if (key.x < 1 || key.x > KARST_MAX_SPLINES || key.y || key.z ||
        block->size < sizeof(ks_spline) || block->size - sizeof(ks_spline) < tail_bytes(block) ||
        (block->size - sizeof(ks_spline) - tail_bytes(block)) % sizeof(karst_spline_point))
        return false;
    const ks_spline *record = ks_block_data(block);
    const karst_spline_def def = ks_spline_def_of(block);
    for (size_t i = 1; i < def.bridge_count; i++)
        if (def.bridges[i - 1] >= def.bridges[i]) return false;
    return (def.raise | def.lower | def.keep_plants_off | def.closed | record->joins) <= 1 &&
           record->tail == tail_of(&def) &&
           (record->joins || (!record->tail && def.tunnel_under_m == 0.0)) &&
           ks_spline_check(&def, NULL) == KARST_OK &&
           (!def.material || ks_material_of(snapshot, def.material));
}

// Adding zero turns -0 into 0, which would otherwise hash differently.
static bool store(karst_snapshot *draft, int32_t id, const karst_spline_def *def, karst_point shift,
                  bool joins) {
    // The bridges may come in any order, and more than once.
    bool is_bridge[KARST_MAX_SPLINE_POINTS] = {false};
    size_t bridge_count = 0;
    for (size_t i = 0; i < def->bridge_count; i++) {
        bridge_count += !is_bridge[def->bridges[i]];
        is_bridge[def->bridges[i]] = true;
    }

    const size_t flows = def->flow_m3_s > 0.0 ? 1 : 0;
    const size_t tail =
        flows * sizeof(double) + (bridge_count ? (bridge_count + 1) * sizeof(int32_t) : 0);
    ks_block *block = ks_block_new(draft->context, ks_channel_owner(KS_SPLINES),
                                   sizeof(ks_spline) + def->count * sizeof *def->points + tail);
    if (!block) return false;
    ks_spline *record = ks_block_bytes(block);
    *record = (ks_spline){.depth_m = def->depth_m + 0.0,
                          .clearance_m = def->clearance_m + 0.0,
                          .curve = (uint8_t)def->curve,
                          .material = (uint8_t)def->material,
                          .raise = def->raise != 0,
                          .lower = def->lower != 0,
                          .keep_plants_off = def->keep_plants_off != 0,
                          .closed = def->closed != 0,
                          .joins = joins,
                          .tail = tail_of(def),
                          .tunnel_under_m = def->tunnel_under_m + 0.0};
    memcpy(record->name, def->name, strlen(def->name) + 1);
    karst_spline_point *points = (karst_spline_point *)(record + 1);
    for (size_t i = 0; i < def->count; i++)
        points[i] =
            (karst_spline_point){ks_add(def->points[i].at, shift), def->points[i].width_m + 0.0,
                                 def->points[i].falloff_m + 0.0};
    double *flow = (double *)(points + def->count);
    if (flows) *flow = def->flow_m3_s;
    int32_t *numbers = (int32_t *)(flow + flows);
    for (size_t i = 0; i < def->count; i++)
        if (is_bridge[i]) *numbers++ = (int32_t)i;
    if (bridge_count) *numbers = (int32_t)bridge_count;
    return ks_put(draft, KS_SPLINES, (ks_key){id, 0, 0}, block);
}

bool ks_spline_store(karst_snapshot *draft, int32_t id, const karst_spline_def *def,
                     karst_point shift) {
    return store(draft, id, def, shift, ks_spline_of(draft, id)->joins);
}

karst_result ks_spline_put(karst_snapshot *draft, int32_t id, const karst_spline_def *def,
                           karst_error *error) {
    if (def) KS_TRY(ks_spline_check(def, error));
    if (def && def->material) KS_TRY(ks_paint_require(draft, def->material, error));
    const bool ok = def ? store(draft, id, def, (karst_point){0.0, 0.0, 0.0}, true)
                        : ks_put(draft, KS_SPLINES, (ks_key){id, 0, 0}, NULL);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

bool ks_spline_is_bridge(const karst_spline_def *stored, int32_t span) {
    size_t low = 0, high = stored->bridge_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (stored->bridges[middle] < span)
            low = middle + 1;
        else
            high = middle;
    }
    return low < stored->bridge_count && stored->bridges[low] == span;
}

const karst_spline_point *ks_spline_point(const karst_spline_def *def, int32_t index) {
    const int32_t count = (int32_t)def->count;
    if (!def->closed) return &def->points[ks_clamp(index, 0, count - 1)];
    return &def->points[index < 0 ? index + count : index >= count ? index - count : index];
}

static karst_point step_of(const karst_spline_def *def, int32_t span) {
    return ks_sub(ks_spline_point(def, span + 1)->at, ks_spline_point(def, span)->at);
}

double ks_spline_chord(const karst_spline_def *def, int32_t span) {
    return ks_length(step_of(def, span));
}

// Fritsch and Carlson's limit: a cubic stays between its ends if neither end's slope opposes its
// chord's, or is more than three times that.
static double limit_slope(double slope, karst_point step, double chord) {
    if (chord <= 1e-9) return slope;
    const double most = 3.0 * step.y / chord;
    return ks_fclamp(slope, ks_fmin(most, 0.0), ks_fmax(most, 0.0));
}

// For one metre along the line. Dividing by the chords keeps uneven points from making loops.
static karst_point tangent(const karst_spline_def *def, int32_t index, bool overshoots) {
    const karst_point behind = step_of(def, index - 1), ahead = step_of(def, index);
    const double back = ks_length(behind), forth = ks_length(ahead), length = back + forth;
    karst_point mean =
        ks_scale(ks_sub(ks_spline_point(def, index + 1)->at, ks_spline_point(def, index - 1)->at),
                 length > 1e-9 ? 1.0 / length : 0.0);
    if (!overshoots) mean.y = limit_slope(limit_slope(mean.y, behind, back), ahead, forth);
    return mean;
}

karst_spline_point ks_spline_at(const karst_spline_def *def, int32_t span, double u,
                                bool overshoots) {
    const karst_spline_point *a = ks_spline_point(def, span), *b = ks_spline_point(def, span + 1);
    const double v = 1.0 - u, rise = u * u * (3.0 - 2.0 * u);
    const double length = ks_spline_chord(def, span);
    const karst_point bend =
        ks_add(ks_scale(tangent(def, span, overshoots), length * u * v * v),
               ks_scale(tangent(def, span + 1, overshoots), -length * u * u * v));
    return (karst_spline_point){ks_add(ks_add(a->at, ks_scale(ks_sub(b->at, a->at), rise)), bend),
                                a->width_m + (b->width_m - a->width_m) * rise,
                                a->falloff_m + (b->falloff_m - a->falloff_m) * rise};
}

static karst_spline_point evaluate(const karst_spline_def *def, double t, bool overshoots) {
    const int32_t spans = ks_spline_spans(def);
    t = ks_fclamp(t, 0.0, spans);
    const int32_t span = ks_min(ks_floor(t), spans - 1);
    return ks_spline_at(def, span, t - span, overshoots);
}

karst_spline_point karst_spline_evaluate(const karst_spline_def *def, double t) {
    return def->count < 2 ? def->points[0] : evaluate(def, t, false);
}

static int32_t pieces_of(const karst_spline_def *def, int32_t span, double step_m) {
    return ks_min(ks_floor(ks_spline_chord(def, span) / step_m) + 1, MAX_SPAN_PIECES);
}

karst_spline_point *ks_spline_trace(karst_context *context, const karst_spline_def *def,
                                    double step_m, bool overshoots, size_t *count) {
    const int32_t spans = ks_spline_spans(def);
    double length = 0.0;
    for (int32_t i = 0; i < spans; i++) length += ks_spline_chord(def, i);
    step_m = ks_fmax(step_m, length / MAX_PIECES);
    size_t room = 1;
    for (int32_t i = 0; i < spans; i++) room += (size_t)pieces_of(def, i, step_m);
    karst_spline_point *line = ks_alloc(context, KARST_OWNER_SCRATCH, room, sizeof *line);
    *count = 0;
    if (!line) return NULL;
    for (int32_t i = 0; i < spans; i++) {
        const int32_t pieces = pieces_of(def, i, step_m);
        for (int32_t j = 0; j < pieces; j++)
            line[(*count)++] = evaluate(def, (double)i + (double)j / pieces, overshoots);
    }
    line[(*count)++] = *ks_spline_point(def, spans);
    return line;
}
