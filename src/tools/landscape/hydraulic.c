// hydraulic.c: a dab of hydraulic erosion, from its largest valleys down to its smallest gullies.
//
// This is multi-scale erosion (Schott and others, 2024): rain falls on a coarse grid, then on one
// of half the cell, and so on, and each cuts side valleys into the slopes that the last one left.
// The grids and their chance are fixed in metres, so a finer landscape only adds finer grids.
#include <string.h>

#include "land/erosion_maps.h"
#include "land/materials.h"
#include "land/weights.h"
#include "tools/landscape/erosion.h"
#include "tools/landscape/runoff.h"
#include "tools/landscape/runoff_kernels.h"

#define FEATURE_CELLS 6.0 // Of the coarsest grid, across one feature.
#define FINEST_CELL 1.25  // In the landscape's spacings. A finer grid would alias on it.
#define CUTTING 0.008     // See ks_runoff; for a rain of 1 on the coarsest grid.
#define FINER_CUTTING 2.2 // Times that on each of the next three, or they would barely show.
#define BURYING 0.75F     // The share of a deposit's depth that may go to level the ground.

// The share of what streams carry over the rim that stays lost. With all of it, each dab would
// lower a steep landscape by metres.
#define ESCAPING 0.25

// The room for soil that streams would carry off. See find_room.
#define FAN_ROOM 2.0F      // In depths of the sediment that streams laid nearby.
#define APRON_SHARE 0.3F   // Of the height that the ground lies below the soil's source.
#define DEEPEST_APRON 0.02 // In features.

// The planes of the dab's `prepared`, each over its `rect`.
enum { CHANGES, FLOW, WEAR, DEPOSIT, PLANES };

// The dab's vertices, with a border that weighs nothing wherever the landscape goes on.
typedef struct site {
    const ks_dab *dab;
    karst_context *context;
    karst_rect rect;
    ks_regrid_lattice vertices;
    float relief;   // From the lowest ground to the highest.
    float strength; // The tool's, times the brush's greatest weight.
    float *ground;  // In metres above the lowest.
    float *weights; // As shares of the greatest.
    float *softness;
    float *changes, *deposit; // So far, in metres.
    float *latest;            // What one grid changed; at the end, the water that passed.
    float *smooth;            // The ground as that grid saw it.
    double lost;              // Over the landscape's rim, in metres over one vertex.
} site;

static void read_ground(site *s, const karst_snapshot *snapshot, uint16_t *heights) {
    const size_t area = ks_rect_area(s->rect);
    ks_ground_read(snapshot, s->rect, heights);
    ks_dab_weigh(s->dab, snapshot, s->rect, s->weights);
    int32_t lowest = 65535, highest = 0;
    for (size_t i = 0; i < area; i++) {
        lowest = ks_min(lowest, heights[i]);
        highest = ks_max(highest, heights[i]);
    }
    float hardest = 0.0F;
    for (size_t i = 0; i < area; i++) hardest = s->weights[i] > hardest ? s->weights[i] : hardest;
    const float step = (float)ks_step_m(s->dab->layout),
                scale = hardest > 1e-9F ? 1.0F / hardest : 0.0F;
    for (size_t i = 0; i < area; i++) {
        s->ground[i] = (float)(heights[i] - lowest) * step;
        s->weights[i] *= scale;
    }
    s->relief = (float)(highest - lowest) * step;
    s->strength = hardest * (float)s->dab->def->strength;
}

// Paint wears by one over the root of its hardness, as cliffs are painted rock and must still wear.
static void read_softness(const site *s, const karst_snapshot *snapshot, uint8_t *paint) {
    const size_t area = ks_rect_area(s->rect);
    float *restrict softness = s->softness;
    uint8_t ids[255];
    const int32_t count = ks_weights_present(snapshot, s->rect, ids);
    for (int32_t k = 0; k < count; k++) {
        const ks_material *material = ks_material_of(snapshot, ids[k]);
        if (!material->blended) continue;
        const ks_plane plane = ks_weights_plane(s->dab->layout, ids[k]);
        ks_plane_read(snapshot, &plane, s->rect, paint);
        const float share = (float)(1.0 / (255.0 * sqrt(material->hardness)));
        for (size_t i = 0; i < area; i++) softness[i] += share * (float)paint[i];
    }
}

static bool open_site(site *s, const ks_dab *dab, const karst_snapshot *snapshot) {
    const ks_layout *layout = dab->layout;
    const karst_rect rect = ks_rect_meet(ks_rect_grow(dab->rect, 1), layout->vertices);
    const size_t area = ks_rect_area(rect);
    *s = (site){.dab = dab,
                .context = snapshot->context,
                .rect = rect,
                .vertices = {{rect.x, rect.width, layout->spacing_x},
                             {rect.z, rect.height, layout->spacing_z}}};
    s->ground = ks_alloc_zero(s->context, KARST_OWNER_SCRATCH, area, 7 * sizeof *s->ground);
    void *stored = ks_alloc(s->context, KARST_OWNER_SCRATCH, area, sizeof(uint16_t));
    const bool ok = s->ground && stored;
    if (ok) {
        s->weights = s->ground + area;
        s->softness = s->weights + area;
        s->changes = s->softness + area;
        s->deposit = s->changes + area;
        s->latest = s->deposit + area;
        s->smooth = s->latest + area;
        read_ground(s, snapshot, stored);
        read_softness(s, snapshot, stored);
    }
    ks_free(s->context, stored);
    return ok;
}

// The grids that a dab uses. Grid `level` has cells of the feature's, halved that many times.
typedef struct plan {
    double feature_m; // No smaller than the landscape can show.
    int32_t first, last;
    double work, done; // In steps of a cell.
} plan;

static double cell_of(const plan *p, int32_t level) {
    return ldexp(p->feature_m / FEATURE_CELLS, -level);
}

static ks_ticks axis_over(ks_ticks vertices, double cell) {
    const double ratio = vertices.spacing / cell;
    const int32_t first = ks_floor(vertices.first * ratio);
    const int32_t count = ks_ceil((vertices.first + vertices.count - 1) * ratio) - first + 1;
    return count < 4 ? (ks_ticks){first - 1, 4, cell} : (ks_ticks){first, count, cell};
}

static ks_regrid_lattice cells_of(const site *s, const plan *p, int32_t level) {
    const double cell = cell_of(p, level);
    return (ks_regrid_lattice){axis_over(s->vertices.x, cell), axis_over(s->vertices.z, cell)};
}

// The large valleys take the longest to find their courses, and cost the least.
static int32_t steps_of(const site *s, const plan *p, int32_t level) {
    const int32_t steps = s->dab->def->iterations;
    return level - p->first < 2 ? steps : (steps + 1) / 2;
}

static plan plan_of(const site *s) {
    const ks_layout *layout = s->dab->layout;
    const double finest = FINEST_CELL * ks_fmax(layout->spacing_x, layout->spacing_z);
    plan p = {.feature_m = ks_fmax(s->dab->def->feature_m, finest * FEATURE_CELLS)};
    while (cell_of(&p, p.last + 1) >= finest) p.last++;

    // Leave out the grids whose valleys would not fit under the brush.
    const double across =
        ks_fmin((s->rect.width - 1) * layout->spacing_x, (s->rect.height - 1) * layout->spacing_z);
    while (p.first < p.last && cell_of(&p, p.first) * FEATURE_CELLS > across) p.first++;
    for (int32_t level = p.first; level <= p.last; level++)
        p.work += (double)ks_lattice_area(cells_of(s, &p, level)) * steps_of(s, &p, level);
    return p;
}

// Adds one grid's changes, as far as they stay within the heights that the dab found.
static void take_changes(const void *user, int32_t row) {
    const site *s = user;
    const int32_t width = s->rect.width, at = row * width;
    const float *latest = s->latest + at, *smooth = s->smooth + at, *weights = s->weights + at;
    float *restrict ground = s->ground + at, *restrict changes = s->changes + at;
    float *restrict deposit = s->deposit + at;
    const float relief = s->relief;
    for (int32_t x = 0; x < width; x++) {
        // Sediment buries what is too small for its grid, where it would else drape over it.
        const float cover = ks_positive(BURYING * latest[x]);
        const float whole = latest[x] + ks_clampf(smooth[x] - ground[x], -cover, cover);
        const float change = ks_clampf(whole, -ground[x], relief - ground[x]) * weights[x];
        ground[x] += change;
        changes[x] += change;
        deposit[x] = ks_positive(deposit[x] + change);
    }
}

static karst_result rain_on(site *s, plan *p, int32_t level, ks_runoff *r, karst_error *error) {
    const ks_dab *dab = s->dab;
    const karst_rect all = dab->layout->vertices, own = dab->rect;
    r->open_west = own.x == all.x;
    r->open_north = own.z == all.z;
    r->open_east = own.x + own.width == all.x + all.width;
    r->open_south = own.z + own.height == all.z + all.height;
    r->strength = s->strength;
    r->cutting = (float)(CUTTING * sqrt(dab->def->rain));
    for (int32_t i = p->first; i < ks_min(level, p->first + 3); i++)
        r->cutting *= (float)FINER_CUTTING;

    uint64_t state = ks_mix64(ks_mix64(dab->def->seed) + (uint64_t)level) + dab->index;
    for (int32_t step = steps_of(s, p, level); step > 0; step--) {
        ks_runoff_step(r, ks_random(&state));
        p->done += (double)r->area;
        KS_TRY(ks_dab_report(dab, KS_PREPARED_SHARE * p->done / p->work, error));
    }
    const double cell = cell_of(p, level);
    s->lost += ESCAPING * r->lost * (cell / s->vertices.x.spacing) * (cell / s->vertices.z.spacing);
    return KARST_OK;
}

// Flow is a half where the ground that drains through a cell would fill half a feature, squared.
static void turn_water_to_flow(const plan *p, ks_runoff *r) {
    const float scale = (float)(2.0 * r->cells.x.spacing / p->feature_m);
    for (size_t i = 0; i < r->area; i++) {
        const float side = sqrtf(r->water[i] / (float)r->steps - 1.0F) * scale;
        r->water[i] = side / (side + 1.0F);
    }
}

static karst_result erode_level(site *s, plan *p, int32_t level, karst_error *error) {
    const ks_regrid_lattice cells = cells_of(s, p, level);
    ks_runoff r;
    ks_regrid there, back;
    bool ok = ks_runoff_open(&r, s->context, cells);
    ok &= ks_regrid_open(&there, s->context, s->vertices, cells);
    ok &= ks_regrid_open(&back, s->context, cells, s->vertices);
    karst_result result = ok ? KARST_OK : KS_NO_MEMORY(error);
    if (ok) {
        ks_regrid_run(&there, s->ground, r.bases);
        ks_regrid_run(&there, s->weights, r.weights);
        ks_regrid_run(&there, s->softness, r.softness);
        result = rain_on(s, p, level, &r, error);
    }
    if (result == KARST_OK) {
        ks_regrid_run(&back, r.changes, s->latest);
        ks_regrid_run(&back, r.bases, s->smooth);
        ks_each_row(s->context, s->rect.width, s->rect.height, take_changes, s);
    }
    if (result == KARST_OK && level == p->last) {
        turn_water_to_flow(p, &r);
        ks_regrid_run(&back, r.water, s->latest);
    }
    ks_runoff_close(&r);
    ks_regrid_close(&there);
    ks_regrid_close(&back);
    return result;
}

static double sum_of(const float *values, size_t count) {
    double sum = 0.0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum;
}

// The share of `depths` that would make up for the soil that is missing, up to all of them.
static float share_needed(const site *s, const float *depths) {
    const size_t area = ks_rect_area(s->rect);
    const double missing = -sum_of(s->changes, area) - s->lost, sum = sum_of(depths, area);
    return missing > 0.0 && sum > 0.0 ? (float)ks_fmin(missing / sum, 1.0) : 0.0F;
}

// Takes out what is smaller than a feature, by way of a coarse grid.
typedef struct blur {
    ks_regrid there, back;
    float *first, *second; // Two planes of that grid.
} blur;

// The mean height that the dab's soil was cut from.
static double source_height(const site *s) {
    double cut = 0.0, moment = 0.0;
    for (size_t i = 0; i < ks_rect_area(s->rect); i++) {
        const double depth = ks_positive(-s->changes[i]);
        cut += depth;
        moment += depth * s->ground[i];
    }
    return cut > 0.0 ? moment / cut : 0.0;
}

// Finds the depth of sediment that each vertex has room for: around what streams have laid down,
// and in an apron over the ground below where the soil was cut. Ridges stand out of both.
static void find_room(const site *s, const plan *p, const blur *b, float *room) {
    const size_t area = ks_rect_area(s->rect);
    for (size_t i = 0; i < area; i++) room[i] = s->ground[i] - s->changes[i];
    ks_regrid_run(&b->there, room, b->first);
    ks_regrid_run(&b->back, b->first, s->smooth);

    const float source = (float)source_height(s);
    const float deepest = (float)(DEEPEST_APRON * FEATURE_CELLS * cell_of(p, p->first));
    ks_regrid_run(&b->there, s->deposit, b->second);
    for (size_t i = 0; i < ks_lattice_area(b->there.to); i++)
        b->second[i] = FAN_ROOM * b->second[i] +
                       ks_clampf(APRON_SHARE * (source - b->first[i]), 0.0F, deepest);
    ks_regrid_run(&b->back, b->second, room);

    // A ridge is as high as it stood above the blurred ground, before the dab.
    for (size_t i = 0; i < area; i++) {
        const float ridge = ks_positive(s->ground[i] - s->changes[i] - s->smooth[i]);
        const float most = ks_positive(s->relief - s->ground[i] - ks_positive(-s->changes[i]));
        room[i] = ks_clampf(room[i] - ridge, 0.0F, most) * s->weights[i];
    }
}

// Takes a smooth sheet off the cuts, which spares the slopes and keeps the valleys' shape. Where
// the sheet is thicker than the cut, the rest is sediment, as far as there is room for that.
static void spare_soil(const site *s, const blur *b, float *room) {
    const size_t area = ks_rect_area(s->rect), cells = ks_lattice_area(b->there.to);
    float *sheet = s->smooth;

    // Blur the net cut, and divide by the blurred weight, so that the sheet fades as cuts do.
    ks_regrid_run(&b->there, s->changes, b->first);
    ks_regrid_run(&b->there, s->weights, b->second);
    for (size_t i = 0; i < cells; i++)
        b->first[i] = ks_positive(-b->first[i]) / (b->second[i] + 0.01F);
    ks_regrid_run(&b->back, b->first, sheet);
    for (size_t i = 0; i < area; i++) sheet[i] = ks_positive(sheet[i]) * s->weights[i];

    const float share = share_needed(s, sheet);
    for (size_t i = 0; i < area; i++) {
        const float depth = share * sheet[i];
        const float spared = ks_clampf(-s->changes[i], 0.0F, depth);
        const float settled = ks_clampf(depth - spared, 0.0F, room[i]);
        s->changes[i] += spared + settled;
        s->deposit[i] += settled;
        room[i] -= settled;
    }
}

// Lays the soil that is still missing in the room that is left.
static void settle_soil(const site *s, const float *room) {
    const float share = share_needed(s, room);
    for (size_t i = 0; i < ks_rect_area(s->rect); i++) {
        s->changes[i] += share * room[i];
        s->deposit[i] += share * room[i];
    }
}

// Streams carry soil out of the brush, where ground must not change, and a heap at its edge would
// be a dam. So that soil is left uncut, or settles low down. This uses up `softness` and `smooth`.
static bool keep_soil(const site *s, const plan *p) {
    const ks_regrid_lattice cells = cells_of(s, p, p->first - 1);
    blur b = {.first = ks_alloc(s->context, KARST_OWNER_SCRATCH, ks_lattice_area(cells),
                                2 * sizeof(float))};
    bool ok = ks_regrid_open(&b.there, s->context, s->vertices, cells);
    ok &= ks_regrid_open(&b.back, s->context, cells, s->vertices) && b.first;
    if (ok) {
        b.second = b.first + ks_lattice_area(cells);
        float *room = s->softness;
        find_room(s, p, &b, room);
        spare_soil(s, &b, room);
        settle_soil(s, room);
    }
    ks_regrid_close(&b.there);
    ks_regrid_close(&b.back);
    ks_free(s->context, b.first);
    return ok;
}

// What the dab's cuts and fills are scaled by.
typedef struct balance {
    const site *site;
    float cut, fill;
} balance;

// Soil may find no room to settle, and filtering and the limits on heights spoil its sum a little.
// Scaling the larger side down restores it, and can take no vertex out of bounds.
static balance balance_of(const site *s) {
    double cut = 0.0, fill = 0.0;
    for (size_t i = 0; i < ks_rect_area(s->rect); i++) {
        cut += ks_positive(-s->changes[i]);
        fill += ks_positive(s->changes[i]);
    }
    const double lost = s->lost;
    if (cut > fill + lost) return (balance){s, (float)((fill + lost) / cut), 1.0F};
    return (balance){s, 1.0F, fill > cut ? (float)(cut / fill) : 1.0F};
}

static void hand_over(const void *user, int32_t row) {
    const balance *b = user;
    const site *s = b->site;
    const karst_rect rect = s->dab->rect;
    const size_t area = ks_rect_area(rect);
    const int32_t first = (rect.z + row - s->rect.z) * s->rect.width + (rect.x - s->rect.x);
    const float per_metre = (float)(1.0 / ks_step_m(s->dab->layout));
    float *out = s->dab->prepared + (ptrdiff_t)row * rect.width, carried = 0.0F;
    for (int32_t at = first; at < first + rect.width; at++, out++) {
        const float scale = s->changes[at] < 0.0F ? b->cut : b->fill;
        out[CHANGES * area] = s->changes[at] * scale * per_metre;
        out[FLOW * area] = s->latest[at] * s->weights[at];
        out[WEAR * area] = ks_positive(s->deposit[at] - s->changes[at]) * scale;
        out[DEPOSIT * area] = s->deposit[at] * scale;

        // Unless fractions are kept, each vertex hands its rounding on, so that thin layers count.
        if (!s->dab->fractions && *out != 0.0F) *out = (float)ks_take_steps(*out, &carried);
    }
}

static karst_result erode(ks_dab *dab, site *s, karst_error *error) {
    plan p = plan_of(s);
    for (int32_t level = p.first; level <= p.last; level++)
        KS_TRY(erode_level(s, &p, level, error));
    if (!keep_soil(s, &p)) return KS_NO_MEMORY(error);
    dab->prepared = ks_alloc(s->context, KARST_OWNER_SCRATCH, ks_rect_area(dab->rect),
                             PLANES * sizeof *dab->prepared);
    if (!dab->prepared) return KS_NO_MEMORY(error);
    const balance b = balance_of(s);
    ks_each_row(s->context, dab->rect.width, dab->rect.height, hand_over, &b);
    return KARST_OK;
}

karst_result ks_hydraulic_prepare(ks_dab *dab, const karst_snapshot *snapshot, karst_error *error) {
    KS_TRY(ks_erosion_check_size(dab, error));
    if (dab->fractions && !dab->fractions->lasting) dab->fractions = NULL;
    site s;
    karst_result result = open_site(&s, dab, snapshot) ? KARST_OK : KS_NO_MEMORY(error);
    if (result == KARST_OK && s.relief > 0.0F && s.strength > 1e-9F && dab->def->rain > 0.0)
        result = erode(dab, &s, error);
    else
        dab->rect.width = 0;
    ks_free(s.context, s.ground);
    return result;
}

// Wear takes off the old deposit before it reaches the ground under that.
static void mark_row(const float *prepared, size_t area, int32_t count, uint16_t *flow,
                     uint16_t *wear, uint16_t *deposit) {
    for (int32_t x = 0; x < count; x++) {
        const float *new = prepared + x;
        flow[x] = (uint16_t)ks_max(flow[x], ks_erosion_stored(new[FLOW * area]));
        if (new[WEAR * area] == 0.0F && new[DEPOSIT * area] == 0.0F) continue;
        const float left =
            (float)ks_erosion_value(KS_EROSION_DEPOSIT, deposit[x]) - new[WEAR * area];
        const float kept = ks_positive(left);
        wear[x] =
            ks_erosion_stored((float)ks_erosion_value(KS_EROSION_WEAR, wear[x]) + (kept - left));
        deposit[x] = ks_erosion_stored(kept + new[DEPOSIT * area]);
    }
}

bool ks_hydraulic_kernel(const ks_dab_patch *patch) {
    const ks_dab *dab = patch->dab;
    const karst_rect all = dab->rect, part = ks_rect_meet(patch->rect, all);
    uint16_t maps[KS_EROSION_MAPS][KS_TILE_AREA];
    for (int32_t map = 0; map < KS_EROSION_MAPS; map++) {
        const ks_plane plane = ks_erosion_plane(dab->layout, map);
        const ks_key key = {patch->tile.x, map, patch->tile.z};
        ks_tile_unpack(&plane, ks_get(patch->snapshot, KS_EROSION, key), maps[map]);
    }
    for (int32_t z = part.z; z < part.z + part.height; z++) {
        const int32_t at = ks_tile_index(part.x, z);
        mark_row(dab->prepared + (ptrdiff_t)(z - all.z) * all.width + (part.x - all.x),
                 ks_rect_area(all), part.width, maps[KS_EROSION_FLOW] + at,
                 maps[KS_EROSION_WEAR] + at, maps[KS_EROSION_DEPOSIT] + at);
    }
    for (int32_t map = 0; map < KS_EROSION_MAPS; map++) {
        const ks_plane plane = ks_erosion_plane(dab->layout, map);
        if (!ks_writes_tile(patch->writes, &plane, patch->tile, maps[map])) return false;
    }
    return ks_dab_change(patch, 1.0F);
}
