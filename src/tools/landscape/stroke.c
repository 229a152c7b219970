// stroke.c: checks a stroke, and decides where and when its dabs fall.
// Dabs depend on the path's shape and on the clock, never on how often either is reported.
#include "tools/landscape/stroke.h"

#include <string.h>

#include "land/surface.h"
#include "tools/landscape/clear.h"

#define REST_S 0.25
#define CATCH_UP_S 10.0 // After a longer gap between ticks, the rest of it is skipped.
#define MAX_DABS 1e6    // In one move.
#define MAX_IMAGE 16384
#define FAR_M 1e9
#define WEAK_STEPS 32.0 // Rounding a dab of more steps than this loses under 2% of it.
#define SLACK 1e-7      // What adding up many moves may lose, in metres or in dabs.

static bool uses_image(const ks_stroke *stroke) {
    const karst_brush brush = stroke->def.brush;
    return stroke->def.tool == KARST_TOOL_STAMP ||
           (stroke->tool->gesture == KARST_GESTURE_BRUSH &&
            (brush == KARST_BRUSH_ALPHA || brush == KARST_BRUSH_PATTERN));
}

static karst_result copy_image(ks_stroke *stroke, karst_stencil image, karst_error *error) {
    if (!image.values)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "image is missing, which this %s needs",
                       stroke->def.tool == KARST_TOOL_STAMP ? "tool" : "brush");
    if (image.width < 1 || image.height < 1 || image.width > MAX_IMAGE || image.height > MAX_IMAGE)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "image is %d x %d, but its sides must be 1 to %d",
                       (int)image.width, (int)image.height, MAX_IMAGE);
    const size_t count = (size_t)image.width * (size_t)image.height;
    uint16_t *values = ks_alloc(stroke->start->context, KARST_OWNER_SCRATCH, count, sizeof *values);
    if (!values) return KS_NO_MEMORY(error);
    memcpy(values, image.values, count * sizeof *values);
    stroke->def.image = (karst_stencil){values, image.width, image.height};
    return KARST_OK;
}

static karst_result take_source(ks_stroke *stroke, const karst_snapshot *source,
                                karst_error *error) {
    const karst_rect rect = stroke->def.source_rect;
    if (rect.width < 2 || rect.height < 2)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "source_rect is %d x %d, but a piece needs at least 2 x 2 vertices",
                       (int)rect.width, (int)rect.height);
    KS_TRY(ks_rect_check(rect, ks_layout_of(source)->vertices, error));
    stroke->def.source = karst_snapshot_retain(source);
    int32_t lowest = 65535;
    const ks_span tiles = ks_tiles_of(rect, 0, 0);
    for (ks_key tile = tiles.min; tile.z <= tiles.max.z; tile.z++) {
        for (tile.x = tiles.min.x; tile.x <= tiles.max.x; tile.x++) {
            const karst_rect piece = ks_rect_meet(ks_tile_rect(tile), rect);
            uint16_t heights[KS_TILE_AREA];
            ks_ground_read(source, piece, heights);
            for (size_t i = 0; i < ks_rect_area(piece); i++) lowest = ks_min(lowest, heights[i]);
        }
    }
    stroke->path.first.lowest = lowest;
    return KARST_OK;
}

static karst_result check_layer(const ks_stroke *stroke, karst_error *error) {
    const ks_layer *layer = ks_active_layer(stroke->start);
    const ks_target target = stroke->tool->target;
    if (target == KS_TARGET_MASK || target == KS_TARGET_TINT) return KARST_OK;
    KS_TRY(ks_layer_check_unlocked(layer, error));
    if (target == KS_TARGET_HOLES) return KARST_OK;
    if (layer->hidden)
        return KS_FAIL(error, KARST_ERR_STATE, "the layer %s is hidden", layer->name);
    if (stroke->def.tool == KARST_TOOL_ERASE)
        return layer->id ? KARST_OK
                         : KS_FAIL(error, KARST_ERR_STATE,
                                   "erasing needs an edit layer, but the base is active");
    if ((target == KS_TARGET_PAINT ? layer->strength : fabs(layer->strength)) < 0.01)
        return KS_FAIL(error, KARST_ERR_STATE,
                       "the layer %s has a strength of %g, so the stroke would not show",
                       layer->name, layer->strength);
    return KARST_OK;
}

static karst_result check_def(const ks_stroke *stroke, karst_error *error) {
    const karst_stroke_def *def = &stroke->def;
    if (!stroke->tool)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "tool is %d, which is none of its choices",
                       (int)def->tool);
    KS_TRY(karst_params_check(stroke->tool->params, def, error));
    if (stroke->tool->gesture == KARST_GESTURE_BRUSH) {
        KS_TRY(karst_params_check(karst_brush_params(KARST_BRUSH_ALL), def, error));
        KS_TRY(karst_params_check(karst_brush_params(def->brush), def, error));
    }
    if (stroke->tool->target == KS_TARGET_PAINT)
        KS_TRY(ks_paint_require(stroke->start, def->material, error));
    if (def->tool == KARST_TOOL_PAINT_RULE && def->min_slope_deg > def->max_slope_deg)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "min_slope is above max_slope");
    if (def->tool == KARST_TOOL_PAINT_RULE && def->min_height_m > def->max_height_m)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "min_height is above max_height");
    return check_layer(stroke, error);
}

karst_result ks_stroke_open(ks_stroke *stroke, const karst_snapshot *snapshot,
                            const karst_stroke_def *def, karst_error *error) {
    karst_stroke_def full = karst_stroke_def_default(KARST_TOOL_RAISE);
    *stroke = (ks_stroke){.start = karst_snapshot_retain(snapshot), .path.heading_x = 1.0};
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    stroke->def = full;
    stroke->def.image.values = NULL;
    stroke->def.source = NULL;
    stroke->tool = ks_tool_of(full.tool);
    KS_TRY(check_def(stroke, error));
    if (uses_image(stroke)) KS_TRY(copy_image(stroke, full.image, error));
    if (full.tool == KARST_TOOL_PASTE)
        KS_TRY(take_source(stroke, full.source ? full.source : snapshot, error));
    return KARST_OK;
}

void ks_stroke_close(ks_stroke *stroke) {
    karst_context *context = stroke->start->context;
    ks_fractions_free(context, &stroke->fractions);
    ks_free(context, stroke->def.image.values);
    karst_snapshot_release(stroke->def.source);
    karst_snapshot_release(stroke->start);
}

// The stroke was checked against these, and a redone gesture goes back to ground made from them.
static karst_result check_unchanged(const ks_stroke *stroke, const karst_snapshot *draft,
                                    karst_error *error) {
    static const ks_channel fixed[] = {KS_LAYOUT, KS_MATERIALS, KS_LAYERS, KS_SPLINES};
    for (size_t i = 0; i < KS_COUNT(fixed); i++)
        if (stroke->start->trees[fixed[i]] != draft->trees[fixed[i]])
            return KS_FAIL(error, KARST_ERR_STATE,
                           "the layout, materials, layers or splines changed during the stroke");
    return KARST_OK;
}

static ks_dab dab_of(const ks_stroke *stroke) {
    return (ks_dab){.def = &stroke->def,
                    .tool = stroke->tool,
                    .layout = ks_layout_of(stroke->start),
                    .start = stroke->start,
                    .layer = ks_active_layer(stroke->start),
                    .first = stroke->path.first,
                    .cos = 1.0,
                    .pressure = 1.0F,
                    .index = stroke->path.dabs,
                    .dab_count = stroke->dab_count};
}

static double snap(double value, double parts) {
    return floor(value * parts + 0.5) / parts;
}

static bool follows(const ks_stroke *stroke) {
    return uses_image(stroke) && stroke->def.tool != KARST_TOOL_STAMP &&
           stroke->def.brush == KARST_BRUSH_ALPHA && stroke->def.follow;
}

static void turn(const ks_stroke *stroke, ks_dab *dab) {
    if (!uses_image(stroke) && stroke->def.tool != KARST_TOOL_PASTE) return;
    const double angle = stroke->def.angle_deg * (KS_PI / 180.0);
    const double c = ks_cos(angle), s = ks_sin(angle);
    const double x = follows(stroke) ? snap(stroke->path.heading_x, 65536.0) : 1.0;
    const double z = follows(stroke) ? snap(stroke->path.heading_z, 65536.0) : 0.0;
    dab->cos = c * x - s * z;
    dab->sin = s * x + c * z;
}

// Whether the stroke's dabs are so weak that its fractions of a step must outlast it.
static bool is_weak(const ks_stroke *stroke, double pressure) {
    const karst_stroke_def *def = &stroke->def;
    const double amount = fabs(def->amount_m) / ks_step_m(ks_layout_of(stroke->start));
    if (stroke->tool->gesture != KARST_GESTURE_BRUSH) pressure = 1.0;
    const double share = def->strength * pressure;
    switch (def->tool) {
    case KARST_TOOL_RAISE:
    case KARST_TOOL_LOWER:
    case KARST_TOOL_NOISE: return amount * pressure < WEAK_STEPS;
    case KARST_TOOL_STAMP:
        return def->placing == KARST_PLACING_ADD ? amount * share < WEAK_STEPS
                                                 : share < KS_WEAK_SHARE;
    case KARST_TOOL_MASK:
    case KARST_TOOL_PAINT:
    case KARST_TOOL_PAINT_ERASE:
    case KARST_TOOL_PAINT_NOISE: return 255.0 * share < WEAK_STEPS;
    // A rule's strength is its goal, and not its pace.
    case KARST_TOOL_PAINT_RULE: return pressure < KS_WEAK_SHARE;
    case KARST_TOOL_HOLES:
    case KARST_TOOL_MIRROR:
    case KARST_TOOL_PAINT_TINT:
    case KARST_TOOL_CUSTOM: return false;
    default: return share < KS_WEAK_SHARE;
    }
}

// While the pointer travels, a brush that has no radius acts once on each place that it reaches.
static karst_result dab_at(ks_stroke *stroke, karst_snapshot *draft, karst_pointer at, bool travels,
                           karst_error *error) {
    ks_path *path = &stroke->path;
    const bool brush = stroke->tool->gesture == KARST_GESTURE_BRUSH;
    ks_dab dab = dab_of(stroke);
    dab.at = ks_spot_at(dab.layout, at.x, at.z);
    dab.invert = at.invert != 0;
    if (brush) dab.pressure = (float)snap(at.pressure, 4096.0);
    if ((brush && !stroke->single) || stroke->fractions.lasting) dab.fractions = &stroke->fractions;
    ks_brush_snap(&dab);
    turn(stroke, &dab);
    dab.rect = ks_brush_rect(&dab);
    stroke->dab_count.done++;
    if (travels && !ks_brush_has_radius(stroke->def.brush) &&
        memcmp(&dab.rect, &path->covered, sizeof dab.rect) == 0)
        return KARST_OK;
    path->covered = dab.rect;
    path->hardest = ks_fmax(path->hardest, dab.pressure);
    if (stroke->tool->target == KS_TARGET_MASK) draft->heeds_mask = true;
    path->owes_first = false;
    path->dabs++;
    KS_TRY(ks_dab_report(&dab, 0.0, error));
    return ks_dab_apply(draft, &dab, &path->clamped, error);
}

static double dab_spacing_m(const ks_stroke *stroke) {
    const ks_layout *layout = ks_layout_of(stroke->start);
    const double finest = ks_fmin(layout->spacing_x, layout->spacing_z);
    if (!ks_brush_has_radius(stroke->def.brush)) return finest;
    return ks_fmax(stroke->def.spacing * stroke->def.radius_m, finest / 16.0);
}

static double dabs_between(const ks_stroke *stroke, karst_pointer from, karst_pointer to) {
    const double length = ks_length((karst_point){to.x - from.x, 0.0, to.z - from.z});
    if (length > 0.0)
        return stroke->def.brush == KARST_BRUSH_ALL ? 0.0 : length / dab_spacing_m(stroke);
    if (!stroke->tool->continuous) return 0.0;
    return ks_fclamp(to.time_s - from.time_s, 0.0, CATCH_UP_S) * stroke->def.rate_hz;
}

void ks_stroke_expect(ks_stroke *stroke, const karst_pointer *path, size_t count) {
    double dabs = 1.0;
    if (stroke->tool->gesture != KARST_GESTURE_BRUSH) {
        if (count > 1) dabs = 2.0; // One for the first point, and one that redoes it for the last.
    } else if (stroke->def.progress.report) {
        if (stroke->path.started && count) dabs += dabs_between(stroke, stroke->path.last, path[0]);
        for (size_t i = 1; i < count; i++) dabs += dabs_between(stroke, path[i - 1], path[i]);
    }
    // The pointers have not been checked yet.
    stroke->dab_count = (ks_dab_count){0.0, isfinite(dabs) ? dabs : 1.0};
}

karst_result ks_stroke_report_end(const ks_stroke *stroke, karst_error *error) {
    if (stroke->dab_count.done == 0.0) return KARST_OK;
    return ks_progress_report(stroke->def.progress, stroke->tool->title, 1.0, error);
}

// Notes the weight, or the height and slope, under the pointer. False when out of memory.
static bool read_first_point(ks_stroke *stroke, karst_pointer pointer) {
    const karst_snapshot *start = stroke->start;
    const ks_layout *layout = ks_layout_of(start);
    ks_first_point *first = &stroke->path.first;
    first->at = ks_spot_at(layout, pointer.x, pointer.z);
    const karst_rect all = layout->vertices;
    const int32_t column =
        ks_clamp(first->at.column + (first->at.across >= 0.5), all.x, all.x + all.width - 1);
    const int32_t row =
        ks_clamp(first->at.row + (first->at.down >= 0.5), all.z, all.z + all.height - 1);
    if (stroke->tool->target == KS_TARGET_PAINT) {
        uint8_t weight;
        const bool ok =
            ks_paint_tile_read_stacked(start, ks_active_layer(start)->id, stroke->def.material,
                                       (karst_rect){column, row, 1, 1}, &weight);
        first->weight = weight;
        return ok;
    }
    first->steps = ks_steps_of(layout, ks_surface_height(start, pointer.x, pointer.z));

    // The slope is taken between the nearest vertex's neighbours, as far as the rim allows.
    const ks_plane plane = ks_heights_plane(layout);
    const karst_rect near = ks_rect_meet((karst_rect){column - 1, row - 1, 3, 3}, all);
    uint16_t h[9];
    ks_plane_read(start, &plane, near, h);
    const uint16_t *across = h + (row - near.z) * near.width, *down = h + (column - near.x);
    first->per_column = (across[near.width - 1] - across[0]) / (near.width - 1.0);
    first->per_row = (down[(near.height - 1) * near.width] - down[0]) / (near.height - 1.0);
    return true;
}

static karst_result travel(ks_stroke *stroke, karst_snapshot *draft, karst_pointer to,
                           karst_error *error) {
    ks_path *path = &stroke->path;
    const karst_pointer from = path->last;
    const double east = to.x - from.x, south = to.z - from.z;
    const double length = sqrt(east * east + south * south), spacing = dab_spacing_m(stroke);
    if (stroke->def.brush == KARST_BRUSH_ALL || length < 1e-12) return KARST_OK;
    if (length / spacing > MAX_DABS)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "a move of %g m would make over a million dabs: raise radius or spacing",
                       length);
    path->heading_x = east / length;
    path->heading_z = south / length;
    if (path->owes_first) KS_TRY(dab_at(stroke, draft, from, false, error));
    while (path->to_next_m <= length + SLACK) {
        const double t = ks_fmin(path->to_next_m / length, 1.0);
        karst_pointer at = to;
        at.x = from.x + east * t;
        at.z = from.z + south * t;
        at.pressure = from.pressure + (to.pressure - from.pressure) * t;
        KS_TRY(dab_at(stroke, draft, at, true, error));
        path->to_next_m += spacing;
    }
    path->to_next_m -= length;
    return KARST_OK;
}

static karst_result redo_gesture(ks_stroke *stroke, karst_snapshot *draft, karst_pointer pointer,
                                 karst_error *error) {
    static const ks_channel ground[] = {KS_HEIGHTS,       KS_WEIGHTS,       KS_HOLES,
                                        KS_LAYER_HEIGHTS, KS_LAYER_WEIGHTS, KS_HAND_PAINT,
                                        KS_RULE_COVERS,   KS_SHORES,        KS_TINT};
    for (size_t i = 0; i < KS_COUNT(ground); i++)
        ks_put_tree(draft, ground[i], stroke->start->trees[ground[i]]);
    ks_fractions_free(draft->context, &stroke->fractions);
    stroke->path.dabs = stroke->path.clamped = 0;
    return dab_at(stroke, draft, pointer, false, error);
}

static karst_result check_pointer(karst_pointer pointer, karst_error *error) {
#define AT(member) offsetof(karst_pointer, member)
    static const karst_param fields[] = {
        {"the pointer's x", KARST_PARAM_NUMBER, AT(x), -FAR_M, FAR_M, "m", "", NULL},
        {"the pointer's z", KARST_PARAM_NUMBER, AT(z), -FAR_M, FAR_M, "m", "", NULL},
        {"pressure", KARST_PARAM_NUMBER, AT(pressure), 0.0, 1.0, "", "", NULL},
        {"time", KARST_PARAM_NUMBER, AT(time_s), -1e12, 1e12, "s", "", NULL},
    };
#undef AT
    return karst_params_check((karst_params){fields, KS_COUNT(fields)}, &pointer, error);
}

karst_result ks_stroke_move(ks_stroke *stroke, karst_snapshot *draft, karst_pointer pointer,
                            karst_error *error) {
    KS_TRY(check_pointer(pointer, error));
    KS_TRY(check_unchanged(stroke, draft, error));
    ks_path *path = &stroke->path;
    if (!path->started && !read_first_point(stroke, pointer)) return KS_NO_MEMORY(error);
    if (!path->started) stroke->fractions.lasting = is_weak(stroke, pointer.pressure);
    if (stroke->tool->gesture != KARST_GESTURE_BRUSH) {
        KS_TRY(redo_gesture(stroke, draft, pointer, error));
    } else if (!path->started) {
        path->to_next_m = dab_spacing_m(stroke);
        path->owes_first = follows(stroke);
        if (!path->owes_first) KS_TRY(dab_at(stroke, draft, pointer, false, error));
    } else if (pointer.x == path->last.x && pointer.z == path->last.z) {
        path->last = pointer;
        return ks_stroke_tick(stroke, draft, pointer.time_s, error);
    } else {
        KS_TRY(travel(stroke, draft, pointer, error));
    }
    path->started = true;
    path->last = pointer;
    path->still_since_s = pointer.time_s;
    path->rested = 0.0;
    return KARST_OK;
}

karst_result ks_stroke_tick(ks_stroke *stroke, karst_snapshot *draft, double time_s,
                            karst_error *error) {
    ks_path *path = &stroke->path;
    KS_TRY(check_pointer((karst_pointer){.time_s = time_s}, error));
    KS_TRY(check_unchanged(stroke, draft, error));
    const double rate = stroke->def.rate_hz;
    if (!path->started || !stroke->tool->continuous || rate == 0.0) return KARST_OK;

    // Count the dabs that are due since the pointer stopped, and make those that are missing.
    const double due = floor((time_s - path->still_since_s - REST_S) * rate + SLACK) + 1.0;
    if (due <= path->rested) return KARST_OK;
    int32_t count = ks_ceil(ks_fmin(due - path->rested, CATCH_UP_S * rate));
    if (path->owes_first) count++;
    if (stroke->dab_count.done == 0.0)
        stroke->dab_count.expected = ks_fmax(stroke->dab_count.expected, count);
    for (int32_t i = 0; i < count; i++) KS_TRY(dab_at(stroke, draft, path->last, false, error));
    path->rested = due;
    return KARST_OK;
}

karst_result ks_stroke_finish(ks_stroke *stroke, karst_snapshot *draft, karst_error *error) {
    if (check_unchanged(stroke, draft, NULL) != KARST_OK) return KARST_OK;
    if (stroke->path.owes_first) KS_TRY(dab_at(stroke, draft, stroke->path.last, false, error));
    if (stroke->fractions.lasting && is_weak(stroke, stroke->path.hardest) &&
        !ks_fractions_store(&stroke->fractions, draft))
        return KS_NO_MEMORY(error);
    if (!stroke->def.clear_volume || stroke->tool->target != KS_TARGET_HEIGHTS) return KARST_OK;
    return ks_clear_near_surface(stroke->start, draft, stroke->def.clear_m, error);
}

static bool write_kernel(const ks_dab_patch *patch) {
    const ks_dab *dab = patch->dab;
    const karst_rect rect = patch->rect, all = dab->rect;
    uint16_t now[KS_TILE_AREA];
    ks_dab_read(patch, rect, now);
    for (int32_t z = 0, i = 0; z < rect.height; z++) {
        for (int32_t x = 0; x < rect.width; x++, i++) {
            if (patch->values[i] == 0.0F) continue;
            const ptrdiff_t at = (ptrdiff_t)(rect.z + z - all.z) * all.width + (rect.x + x - all.x);
            const int32_t wanted = dab->tool->target == KS_TARGET_PAINT
                                       ? ((const uint8_t *)dab->extra)[at]
                                       : ((const uint16_t *)dab->extra)[at];
            patch->values[i] *= (float)(wanted - now[i]);
        }
    }
    return ks_dab_change(patch, 1.0F);
}

karst_result ks_stroke_write(ks_stroke *stroke, karst_snapshot *draft, karst_rect rect,
                             int32_t material, const void *values, karst_error *error) {
    KS_TRY(check_unchanged(stroke, draft, error));
    KS_TRY(ks_rect_check(rect, ks_layout_of(draft)->vertices, error));
    if (!values) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the array is NULL");
    const ks_tool tool = {.title = stroke->tool->title,
                          .gesture = KARST_GESTURE_PLACE,
                          .target = material ? KS_TARGET_PAINT : KS_TARGET_HEIGHTS,
                          .kernel = write_kernel};
    ks_stroke writer = *stroke;
    writer.tool = &tool;
    writer.def.tool = KARST_TOOL_CUSTOM;
    writer.def.material = material;
    KS_TRY(check_layer(&writer, error));
    ks_dab dab = dab_of(&writer);
    dab.rect = rect;
    dab.extra = values;
    stroke->dab_count.done++;
    return ks_dab_apply(draft, &dab, &stroke->path.clamped, error);
}
