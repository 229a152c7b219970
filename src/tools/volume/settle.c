// settle.c: reads the loose ground in a shape as beds, lets them slump, and casts the result.
#include <karst/samples.h>

#include "land/components.h"
#include "land/layout.h"
#include "land/materials.h"
#include "tools/volume/mould.h"
#include "tools/volume/talus.h"
#include "tools/volume/tools.h"

#define MOST_FALL 256 // Cells under the shape. Ground with no floor that near stays where it is.
#define RAMP_ROWS 3   // To each side of a surface.

// The rows of a column that lie in the shape. None if `low` is above `high`.
typedef struct reach {
    int32_t low, high;
} reach;

typedef struct settling {
    karst_snapshot *draft;
    ks_shape shape;
    bool loose[256];
    karst_sample_box box; // Rows count from its bottom.
    uint16_t *samples;
    reach *reaches;
    ks_talus talus;
    bool lacks_floor; // Some bed runs out of the box's bottom.
} settling;

static karst_result find_loose(settling *work, const karst_settle_def *def, karst_error *error) {
    int32_t listed;
    KS_TRY(ks_materials_listed(work->draft, def->only, KS_COUNT(def->only), work->loose, &listed,
                               error));
    for (int32_t id = 1; id < 256; id++) {
        const ks_material *material = ks_material_of(work->draft, id);
        work->loose[id] = material && (material->diggable || def->force) &&
                          (listed ? work->loose[id]
                                  : !ks_is_built(id) && material->hardness <= def->max_hardness);
    }
    return KARST_OK;
}

// Reading.

static size_t index_of(const settling *work, int32_t column, int32_t y) {
    return (size_t)y * (size_t)(work->box.width * work->box.depth) + (size_t)column;
}

static int32_t value_at(const settling *work, int32_t column, int32_t y) {
    return work->samples[index_of(work, column, y)] >> 8;
}

static bool can_move(const settling *work, int32_t column, int32_t y) {
    const reach rows = work->reaches[column];
    return y >= rows.low && y <= rows.high &&
           work->loose[work->samples[index_of(work, column, y)] & 255];
}

static bool is_fixed(const settling *work, int32_t column, int32_t y) {
    return value_at(work, column, y) >= KS_SOLID && !can_move(work, column, y);
}

// Shapes are convex, so their rows are one run. Outside it, depth says how many rows to skip.
static reach reach_of(const settling *work, int32_t column) {
    const karst_sample_box box = work->box;
    const int32_t x = box.x + column % box.width, z = box.z + column / box.width;
    const double cell = ks_layout_of(work->draft)->cell;
    reach rows = {1, box.height - 1};
    if (!ks_selection_admits(work->draft, x * cell, z * cell)) return (reach){1, 0};
    for (double depth;
         rows.low <= rows.high &&
         (depth = ks_shape_depth(&work->shape, (karst_point){x, box.y + rows.low, z})) < 0.0;)
        rows.low += ks_ceil(-depth);
    for (double depth;
         rows.low <= rows.high &&
         (depth = ks_shape_depth(&work->shape, (karst_point){x, box.y + rows.high, z})) < 0.0;)
        rows.high -= ks_ceil(-depth);
    return rows;
}

// Stacks a bed's loose ground on its floor, in the order in which it lay.
static void drop(settling *work, ks_bed *bed) {
    bed->top = bed->floor;
    for (int32_t y = bed->first; y <= bed->highest; y++) {
        const int32_t volume =
            can_move(work, bed->column, y) ? ks_sample_volume(value_at(work, bed->column, y)) : 0;
        if (!volume) continue;
        const int32_t from = ks_max(bed->top / KS_BED_CELL, bed->first);
        bed->top = ks_min(bed->top + volume, bed->roof);
        for (int32_t row = from;
             row <= ks_max((bed->top - 1) / KS_BED_CELL, from) && row <= bed->last; row++)
            work->talus.materials[index_of(work, bed->column, row)] =
                (uint8_t)work->samples[index_of(work, bed->column, y)];
    }
}

static ks_bed measure_bed(settling *work, int32_t column, int32_t first, int32_t last) {
    ks_bed bed = {.column = column, .first = first, .last = last, .highest = first - 1};
    bed.roof = (last + 1) * KS_BED_CELL;
    bed.floor = (first - 1) * KS_BED_CELL + ks_sample_volume(value_at(work, column, first - 1));
    if (!can_move(work, column, first))
        bed.floor += ks_sample_volume(value_at(work, column, first));

    // Ground rests on the floor up to the first air. What lies clear above that hangs.
    int32_t rests = first - 1, hanging = 0;
    while (rests < last && value_at(work, column, rests + 1) >= KS_SOLID) rests++;
    for (int32_t y = first; y <= last; y++) {
        const int32_t value = value_at(work, column, y);
        if (!value || !can_move(work, column, y)) continue;
        bed.highest = y;
        if (y > rests + 2 || (y > rests && value >= KS_SOLID)) hanging += ks_sample_volume(value);
    }
    bed.hollow = hanging >= KS_BED_CELL / 4;

    // A surface is read where its values cross, which is truer than their volume on a slope.
    if (bed.hollow || rests < first) {
        drop(work, &bed);
    } else if (rests == last) {
        bed.top = bed.roof;
    } else {
        const int32_t under = value_at(work, column, rests),
                      over = value_at(work, column, rests + 1);
        bed.top = rests * KS_BED_CELL + KS_BED_CELL / 2 +
                  (2 * under - 255) * KS_BED_CELL / (2 * (under - over));
    }
    bed.start = bed.lowest = bed.top;
    bed.stirred = bed.hollow;
    return bed;
}

static bool find_beds(settling *work, int32_t column) {
    const reach rows = work->reaches[column] = reach_of(work, column);
    for (int32_t y = rows.low; y <= rows.high; y++) {
        if (is_fixed(work, column, y)) continue;
        int32_t first = y;
        while (first > 0 && !is_fixed(work, column, first - 1)) first--;
        while (y < rows.high && !is_fixed(work, column, y + 1)) y++;
        work->lacks_floor |= first == 0;
        if (first &&
            !KS_PUSH(work->draft->context, work->talus.beds, measure_bed(work, column, first, y)))
            return false;
    }
    return true;
}

static void forget(settling *work) {
    karst_context *context = work->draft->context;
    ks_free(context, work->samples);
    ks_free(context, work->reaches);
    ks_talus_free(context, &work->talus);
}

// Reads the shape's samples, and `fall` rows under them.
static karst_result read_beds(settling *work, ks_span samples, int32_t fall, karst_error *error) {
    karst_context *context = work->draft->context;
    const int32_t bottom = ks_max(samples.min.y - fall, ks_editable_samples().min.y);
    const karst_sample_box box = {samples.min.x,
                                  bottom,
                                  samples.min.z,
                                  samples.max.x - samples.min.x + 1,
                                  samples.max.y - bottom + 1,
                                  samples.max.z - samples.min.z + 1};
    const size_t columns = (size_t)box.width * (size_t)box.depth,
                 count = columns * (size_t)box.height;
    forget(work);
    work->box = box;
    work->lacks_floor = false;
    work->samples = ks_alloc(context, KARST_OWNER_SCRATCH, count, sizeof(uint16_t));
    work->reaches = ks_alloc(context, KARST_OWNER_SCRATCH, columns, sizeof(reach));
    work->talus = (ks_talus){
        .width = box.width,
        .depth = box.depth,
        .first_beds = ks_alloc(context, KARST_OWNER_SCRATCH, columns + 1, sizeof(int32_t)),
        .materials = ks_alloc(context, KARST_OWNER_SCRATCH, count, 1)};
    if (!work->samples || !work->reaches || !work->talus.first_beds || !work->talus.materials)
        return KS_NO_MEMORY(error);

    KS_TRY(karst_snapshot_read_samples(work->draft, box, work->samples, error));
    for (size_t i = 0; i < count; i++) work->talus.materials[i] = (uint8_t)work->samples[i];
    for (size_t column = 0; column <= columns; column++) {
        work->talus.first_beds[column] = (int32_t)work->talus.beds.count;
        if (column < columns && !find_beds(work, (int32_t)column)) return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

// Writing.

// A ramp that runs straight up holds exactly the volume under its surface.
static bool mould_bed(const settling *work, const ks_bed *bed, ks_mould *mould) {
    const karst_sample_box box = work->box;
    const int32_t x = box.x + bed->column % box.width, z = box.z + bed->column / box.width;
    const int32_t first = bed->hollow ? 0 : bed->lowest / KS_BED_CELL - RAMP_ROWS;
    const int32_t last = ks_max(bed->highest, bed->top / KS_BED_CELL + RAMP_ROWS);
    for (int32_t y = ks_max(first, bed->first - 1); y <= ks_min(last, bed->last); y++) {
        ks_mould_brick *brick =
            ks_mould_brick_at(mould, (ks_key){x >> KS_BRICK_SHIFT, (box.y + y) >> KS_BRICK_SHIFT,
                                              z >> KS_BRICK_SHIFT});
        if (!brick) return false;
        ks_mould_sample *s = &brick->samples[ks_brick_index(x & 7, (box.y + y) & 7, z & 7)];
        const int32_t middle = y * KS_BED_CELL + KS_BED_CELL / 2;
        if (can_move(work, bed->column, y)) s->least = 0;
        if (y < bed->first && bed->top == bed->floor) continue;
        s->ramp = (uint8_t)ks_clamp((255 + bed->top - middle) >> 1, 0, 255);
        s->material = ks_bed_material(&work->talus, bed, ks_min(middle, bed->top));
        s->second =
            s->material == bed->laid ? ks_bed_material(&work->talus, bed, bed->lowest) : bed->laid;
    }
    return true;
}

static karst_result write_beds(const settling *work, bool force, ks_tally *tally,
                               karst_error *error) {
    ks_mould mould = {.draft = work->draft, .force = force};
    bool ok = true;
    for (size_t i = 0; ok && i < work->talus.beds.count; i++) {
        const ks_bed *bed = &work->talus.beds.items[i];
        if (bed->hollow || bed->top != bed->start) ok = mould_bed(work, bed, &mould);
    }

    // A few grains in a cranny may have no form with the same volume. They stay as they are.
    const int64_t none[256] = {0};
    karst_result result = ok ? KARST_OK : KS_NO_MEMORY(error);
    if (ok && ks_mould_cast(&mould, none) == 0) result = ks_mould_store(&mould, tally, error);
    ks_mould_free(&mould);
    return result;
}

karst_result ks_volume_settle(karst_snapshot *draft, const ks_volume_def *any, ks_outcome *outcome,
                              karst_error *error) {
    const karst_settle_def *def = &any->settle;
    settling work = {.draft = draft};
    KS_TRY(ks_shape_of(draft, &def->shape, &work.shape, error));
    KS_TRY(find_loose(&work, def, error));
    const ks_span samples =
        ks_span_meet(ks_span_grow(ks_shape_samples(&work.shape), -1), ks_editable_samples());
    if (ks_span_empty(samples)) return KARST_OK;
    const int32_t side =
        ks_max(samples.max.y - samples.min.y,
               ks_max(samples.max.x - samples.min.x, samples.max.z - samples.min.z));
    if (side > KARST_MAX_SETTLE_CELLS + 1)
        return KS_FAIL(
            error, KARST_ERR_LIMIT,
            "the shape is past the limit of %g m a side for settling: settle it in parts",
            KARST_MAX_SETTLE_CELLS * ks_layout_of(draft)->cell);

    // Look further down while some column has no floor.
    karst_result result = read_beds(&work, samples, 4, error);
    for (int32_t fall = 16; result == KARST_OK && work.lacks_floor && fall <= MOST_FALL; fall *= 4)
        result = read_beds(&work, samples, fall, error);

    const double radians = def->repose_deg * (KS_PI / 180.0);
    if (result == KARST_OK &&
        !ks_talus_slump(draft->context, &work.talus, ks_sin(radians) / ks_cos(radians)))
        result = KS_NO_MEMORY(error);
    if (result == KARST_OK) result = write_beds(&work, def->force, &outcome->tally, error);
    forget(&work);
    return result;
}
