// samples.c: reads, writes, copies and pastes boxes of 16-bit samples.
#include "tools/volume/samples.h"

#include <karst/samples.h>

#include "field/field.h"
#include "tools/volume/tools.h"

#define PIECE 32 // Samples along the side of one read.

struct karst_volume_clip {
    karst_context *context;
    double cell;
    karst_point inset; // From the box's least corner to its first sample, in cells.
    karst_sample_box box;
    char names[256][64]; // Of the materials of its world, by id.
    uint16_t samples[];
};

static size_t count_of(karst_sample_box box) {
    return (size_t)box.width * (size_t)box.height * (size_t)box.depth;
}

static ks_span span_of(karst_sample_box box) {
    return (ks_span){{box.x, box.y, box.z},
                     {box.x + box.width - 1, box.y + box.height - 1, box.z + box.depth - 1}};
}

static karst_result check_box(karst_sample_box box, karst_error *error) {
    if (box.width < 0 || box.height < 0 || box.depth < 0)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a box of samples has a side below zero");
    if ((double)box.width * box.height * box.depth > KARST_MAX_BOX_SAMPLES)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "a box of %d x %d x %d samples is past the limit of %d in all",
                       (int)box.width, (int)box.height, (int)box.depth, KARST_MAX_BOX_SAMPLES);
    const ks_span all = ks_editable_samples();
    if (ks_span_holds(all, (ks_key){box.x, box.y, box.z}) && box.width <= all.max.x - box.x + 1 &&
        box.height <= all.max.y - box.y + 1 && box.depth <= all.max.z - box.z + 1)
        return KARST_OK;
    return KS_FAIL(error, KARST_ERR_LIMIT,
                   "the box lies past the limit of %d samples across or %d up from the origin",
                   KARST_MAX_CELLS, KARST_MAX_CELLS_UP);
}

static karst_result check_array(karst_sample_box box, const uint16_t *samples, karst_error *error) {
    KS_TRY(check_box(box, error));
    return samples || !count_of(box) ? KARST_OK
                                     : KS_FAIL(error, KARST_ERR_ARGUMENT, "the array is NULL");
}

typedef struct reader {
    ks_field field;
    karst_sample_box box;
    size_t across, down; // Pieces.
    uint16_t *samples;
} reader;

static void read_piece(void *user, size_t index, int32_t lane) {
    (void)lane;
    const reader *r = user;
    const karst_sample_box box = r->box;
    const karst_sample_box whole = {box.x + (int32_t)(index % r->across) * PIECE,
                                    box.y + (int32_t)(index / r->across / r->down) * PIECE,
                                    box.z + (int32_t)(index / r->across % r->down) * PIECE,
                                    PIECE,
                                    PIECE,
                                    PIECE};
    const ks_span piece = ks_span_meet(span_of(whole), span_of(box));
    uint8_t values[PIECE * PIECE * PIECE], materials[PIECE * PIECE * PIECE];
    ks_field_read(&r->field, 0, piece, values, materials);
    const int32_t width = piece.max.x - piece.min.x + 1;
    int32_t from = 0;
    for (int32_t y = piece.min.y; y <= piece.max.y; y++) {
        for (int32_t z = piece.min.z; z <= piece.max.z; z++, from += width) {
            uint16_t *row = r->samples + ((y - box.y) * box.depth + z - box.z) * box.width +
                            (piece.min.x - box.x);
            for (int32_t x = 0; x < width; x++)
                row[x] = karst_sample(values[from + x], materials[from + x]);
        }
    }
}

static size_t pieces_in(int32_t samples) {
    return (size_t)(samples + PIECE - 1) / PIECE;
}

karst_result karst_snapshot_read_samples(const karst_snapshot *snapshot, karst_sample_box box,
                                         uint16_t *samples, karst_error *error) {
    KS_TRY(check_array(box, samples, error));
    reader r = {ks_field_of(snapshot), box, pieces_in(box.width), pieces_in(box.depth), samples};
    karst_context_for_each(snapshot->context, r.across * r.down * pieces_in(box.height), read_piece,
                           &r);
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

karst_result karst_snapshot_read_sample(const karst_snapshot *snapshot, int32_t level, int32_t x,
                                        int32_t y, int32_t z, uint16_t *sample,
                                        karst_error *error) {
    _Static_assert(KARST_MAX_SAMPLE_LEVEL == KS_BRICK_LEVELS - 1, "every level can be read");
    if (level < 0 || level > KARST_MAX_SAMPLE_LEVEL)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "level is %d, but must be from 0 to %d",
                       (int)level, KARST_MAX_SAMPLE_LEVEL);
    const ks_key at = {x, y, z};
    if (!ks_span_holds(ks_span_shift(ks_editable_samples(), level), at))
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the sample lies past the limit of %d cells across or %d up from the origin",
                       KARST_MAX_CELLS, KARST_MAX_CELLS_UP);
    const ks_field field = ks_field_of(snapshot);
    uint8_t value, material;
    ks_field_read(&field, level, (ks_span){at, at}, &value, &material);
    *sample = karst_sample(value, material);
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

static int32_t material_at(const karst_snapshot *snapshot, karst_point point) {
    const ks_field field = ks_field_of(snapshot);
    if (!ks_field_is_solid(&field, point)) return 0;

    // Take the nearest solid sample of the eight around the point, or the fullest if none is solid.
    const karst_point at = ks_scale(point, 1.0 / field.layout->cell);
    const ks_key first = {ks_floor(at.x), ks_floor(at.y), ks_floor(at.z)};
    uint8_t values[8], materials[8];
    ks_field_read(&field, 0, (ks_span){first, {first.x + 1, first.y + 1, first.z + 1}}, values,
                  materials);
    int32_t best = 0;
    double least = HUGE_VAL;
    for (int32_t i = 0; i < 8; i++) {
        const karst_point corner = {first.x + (i & 1), first.y + (i >> 2), first.z + (i >> 1 & 1)};
        const double cost = ks_length(ks_sub(at, corner)) + 2.0 * ks_max(KS_SOLID - values[i], 0);
        if (cost < least) least = cost, best = i;
    }
    return materials[best];
}

int32_t karst_snapshot_material_at(const karst_snapshot *snapshot, karst_point point) {
    const ks_scope scope = ks_scope_open(snapshot->context);
    const int32_t material = material_at(snapshot, point);
    return ks_scope_close(&scope) ? material : 0;
}

typedef struct writer {
    ks_span samples;
    const uint16_t *first; // What goes to `samples.min`.
    ks_key step;           // In the array, for one sample along each of the world's axes.
    karst_paste_mode mode;
    uint8_t ids[256]; // The world's material for each of the array's.
} writer;

static ks_cover cover(void *user, ks_span bricks) {
    (void)user;
    (void)bricks;
    return KS_CROSSES;
}

static void write_sample(const writer *w, ks_brick_edit *site, int32_t i, uint16_t sample) {
    const karst_paste_mode mode = w->mode;
    const uint8_t value = (uint8_t)(sample >> 8), material = w->ids[sample & 255];
    const uint8_t old = site->before.value[i];
    if (mode == KARST_PASTE_AIR ? value >= old
                                : mode == KARST_PASTE_GROUND && value <= old && value < KS_SOLID)
        return;
    ks_brick_edit_set(site, i, mode == KARST_PASTE_GROUND ? ks_max8(value, old) : value);
    if (!value)
        site->planes.plane[KS_MATERIAL][i] = old ? 0 : site->planes.plane[KS_MATERIAL][i];
    else if (mode != KARST_PASTE_AIR && material != site->before.material[i])
        site->planes.plane[KS_MATERIAL][i] = material;
}

static bool apply(void *user, ks_brick_edit *site) {
    const writer *w = user;
    const ks_key min = w->samples.min;
    const ks_span part =
        ks_span_meet(w->samples, ks_brick_samples((ks_span){site->key, site->key}));
    for (ks_key at = part.min; at.y <= part.max.y; at.y++) {
        for (at.z = part.min.z; at.z <= part.max.z; at.z++) {
            const int32_t row = (at.y - min.y) * w->step.y + (at.z - min.z) * w->step.z;
            for (at.x = part.min.x; at.x <= part.max.x; at.x++)
                write_sample(w, site, ks_brick_index(at.x & 7, at.y & 7, at.z & 7),
                             w->first[row + (at.x - min.x) * w->step.x]);
        }
    }
    return true;
}

// Finds the world's id for each material that the samples use. Those of a `clip` go by their names,
// since it may be from another world; one that has been renamed since goes by its id.
static karst_result match_materials(const karst_snapshot *snapshot, const karst_volume_clip *clip,
                                    const uint16_t *samples, size_t count, uint8_t ids[256],
                                    karst_error *error) {
    bool used[256] = {false};
    for (size_t i = 0; i < count; i++) used[samples[i] > 255 ? samples[i] & 255 : 0] = true;
    for (int32_t id = 1; id < 256; id++) {
        if (!used[id]) continue;
        const int32_t named = clip ? karst_snapshot_find_material(snapshot, clip->names[id]) : 0;
        ids[id] = (uint8_t)(named && ks_is_built(named) == ks_is_built(id) ? named : id);
        KS_TRY(ks_material_require(snapshot, ids[id], error));
    }
    return KARST_OK;
}

static karst_result run(karst_snapshot *draft, writer *w, int32_t lock_from, ks_tally *tally,
                        karst_error *error) {
    if (ks_span_empty(w->samples)) return KARST_OK;
    const ks_brick_tool tool = {.bricks = ks_span_shift(w->samples, KS_BRICK_SHIFT),
                                .cover = cover,
                                .apply = apply,
                                .user = w,
                                .lock_from = lock_from,
                                .reads_air = true};
    return ks_edit_run(draft, &tool, tally, error);
}

karst_result ks_samples_write(karst_snapshot *draft, karst_sample_box box, const uint16_t *samples,
                              ks_tally *tally, karst_error *error) {
    KS_TRY(check_array(box, samples, error));
    if (!count_of(box)) return KARST_OK;
    writer w = {.samples = span_of(box),
                .first = samples,
                .step = {1, box.width * box.depth, box.width},
                .mode = KARST_PASTE_ALL};
    KS_TRY(match_materials(draft, NULL, samples, count_of(box), w.ids, error));
    return run(draft, &w, KS_LOCK_NONE, tally, error);
}

karst_result karst_snapshot_copy_volume(const karst_snapshot *snapshot, karst_box box,
                                        karst_volume_clip **clip, karst_error *error) {
    *clip = NULL;
    if (!ks_point_finite(box.min) || !ks_point_finite(box.max))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the box to copy is not finite");
    const double cell = ks_layout_of(snapshot)->cell;
    const karst_point low = ks_scale(box.min, 1.0 / cell), high = ks_scale(box.max, 1.0 / cell);
    karst_sample_box samples = {ks_ceil(low.x), ks_ceil(low.y), ks_ceil(low.z), 0, 0, 0};
    samples.width = ks_floor(high.x) - samples.x + 1;
    samples.height = ks_floor(high.y) - samples.y + 1;
    samples.depth = ks_floor(high.z) - samples.z + 1;
    if (samples.width < 1 || samples.height < 1 || samples.depth < 1)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the box to copy holds no sample");
    KS_TRY(check_box(samples, error));
    karst_volume_clip *made = ks_alloc(snapshot->context, KARST_OWNER_OTHER, 1,
                                       sizeof *made + count_of(samples) * sizeof(uint16_t));
    if (!made) return KS_NO_MEMORY(error);
    made->context = karst_context_retain(snapshot->context);
    made->cell = cell;
    made->inset = ks_sub((karst_point){samples.x, samples.y, samples.z}, low);
    made->box = samples;
    memset(made->names, 0, sizeof made->names);
    for (int32_t id = 1; id < 256; id++) {
        const ks_material *material = ks_material_of(snapshot, id);
        if (material) memcpy(made->names[id], material->name, sizeof made->names[id]);
    }
    const karst_result result =
        karst_snapshot_read_samples(snapshot, samples, made->samples, error);
    if (result == KARST_OK)
        *clip = made;
    else
        karst_volume_clip_destroy(made);
    return result;
}

void karst_volume_clip_destroy(karst_volume_clip *clip) {
    if (!clip) return;
    karst_context *context = clip->context;
    ks_free(context, clip);
    karst_context_release(context);
}

#define FIELD(name, type, member, min, max, unit, help, choices)                                   \
    { name, type, offsetof(karst_paste_volume_def, member), min, max, unit, help, choices }
static const char *const modes[] = {"all", "ground", "air", NULL};
static const karst_param paste_params[] = {
    KARST_SIZED,
    FIELD("at", KARST_PARAM_POINT, at, -1e9, 1e9, "m", "Where the least corner goes.", NULL),
    KARST_TRAITS(.flags = KARST_TRAIT_PLACE),
    FIELD("turns", KARST_PARAM_INTEGER, quarter_turns, 0, 3, "",
          "Quarter turns, counter-clockwise seen from above.", NULL),
    FIELD("mode", KARST_PARAM_CHOICE, mode, 0, 0, "",
          "Paste everything, only add ground, or only cut out air.", modes),
    FIELD("force", KARST_PARAM_BOOL, force, 0, 1, "", "Also change ground that is not diggable.",
          NULL),
    FIELD("dry_run", KARST_PARAM_BOOL, dry_run, 0, 1, "", "Give the report and change nothing.",
          NULL),
    KARST_TRAITS(.flags = KARST_TRAIT_NO_FORM),
    KS_DETACH_PARAM(karst_paste_volume_def),
};

karst_params karst_paste_volume_params(void) {
    return (karst_params){paste_params, KS_COUNT(paste_params)};
}

karst_result ks_samples_paste(karst_snapshot *draft, const karst_volume_clip *clip,
                              const karst_paste_volume_def *def, ks_tally *tally,
                              karst_error *error) {
    if (!clip) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the clip is NULL");
    const double cell = ks_layout_of(draft)->cell;
    if (clip->cell != cell)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the clip has cells of %g m, but the world has cells of %g m", clip->cell,
                       cell);
    const karst_point at = ks_add(ks_scale(def->at, 1.0 / cell), clip->inset);
    karst_sample_box box = {ks_round(at.x),  ks_round(at.y),   ks_round(at.z),
                            clip->box.width, clip->box.height, clip->box.depth};
    writer w = {.first = clip->samples, .step = {1, box.width * box.depth, box.width}};
    for (int32_t turn = 0; turn < def->quarter_turns; turn++) { // East goes north, south east.
        w.first += (box.width - 1) * w.step.x;
        w.step = (ks_key){w.step.z, w.step.y, -w.step.x};
        box = (karst_sample_box){box.x, box.y, box.z, box.depth, box.height, box.width};
    }
    KS_TRY(check_box(box, error));
    if (def->mode != KARST_PASTE_AIR)
        KS_TRY(match_materials(draft, clip, clip->samples, count_of(box), w.ids, error));
    w.samples = span_of(box);
    w.mode = def->mode;
    return run(draft, &w, ks_lock_unless(def->force, KS_LOCK_ALL), tally, error);
}
