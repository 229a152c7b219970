#include "framing.h"

#include <karst/landscape.h>
#include <karst/paging.h>
#include <karst/query.h>
#include <karst/volume.h>

#include "failure.h"

#define POSTS 97 // Along each side of the map.
#define LOOKS 96 // Steps along a line of sight.

static double *coordinate(karst_point *point, karst_axis axis) {
    return axis == KARST_AXIS_X ? &point->x : axis == KARST_AXIS_Y ? &point->y : &point->z;
}

// Turns are from the south towards the east.
static karst_point heading(double turns, double pitch_deg) {
    const double pitch = pitch_deg * KR_TURN / 360.0;
    return kr_point(sin(KR_TURN * turns) * cos(pitch), sin(pitch),
                    cos(KR_TURN * turns) * cos(pitch));
}

// How far one can see from `from`, up to `most`.
static double clearance(const karst_snapshot *snapshot, karst_box clip, karst_point from,
                        karst_point direction, double most) {
    for (int i = 1; i <= LOOKS; i++) {
        const karst_point at = kr_along(from, direction, most * i / LOOKS);
        if (kr_bounds_distance(clip, at) == 0.0 && karst_snapshot_is_solid(snapshot, at))
            return most * (i - 1) / LOOKS;
    }
    return most;
}

// `liked` if the view that way is clear, else the clearest, with a leaning towards `liked`.
static karst_point clearest(const karst_snapshot *snapshot, karst_box clip, karst_point from,
                            karst_point liked, double most, double *reach) {
    karst_point best = liked;
    *reach = clearance(snapshot, clip, from, liked, most);
    double best_score = *reach * 1.1;
    for (int i = 0; i < 32 * 5; i++) {
        const int ring = i / 32;
        const karst_point direction = heading(i / 32.0, -15.0 + 15.0 * ring);
        const double clear = clearance(snapshot, clip, from, direction, most);
        const double score =
            clear * (1.0 + 0.1 * kr_inner(direction, liked) - 0.5 * fabs(direction.y - liked.y));
        if (score > best_score) best_score = score, best = direction, *reach = clear;
    }
    return best;
}

static karst_result cut(const karst_picture_def *def, karst_box *shown, karst_box *clip,
                        karst_error *error) {
    karst_point eye = def->eye;
    const karst_axis axis = def->cut_axis;
    double *low = coordinate(&shown->min, axis), *high = coordinate(&shown->max, axis);
    const bool keeps_high = def->has_eye && *coordinate(&eye, axis) < def->cut_m;
    if (keeps_high ? def->cut_m >= *high : def->cut_m <= *low)
        return KR_FAIL(error, KARST_ERR_ARGUMENT,
                       "the cut at %c=%g leaves nothing: the ground runs from %g to %g",
                       "xyz"[axis - KARST_AXIS_X], def -> cut_m, *low, *high);
    *coordinate(keeps_high ? &clip->min : &clip->max, axis) = def->cut_m;
    *(keeps_high ? low : high) = kr_within(def->cut_m, *low, *high);
    return KARST_OK;
}

static bool is_underground(const karst_snapshot *snapshot, karst_box shown, karst_point at) {
    return kr_bounds_distance(shown, at) == 0.0 &&
           (at.y < karst_snapshot_height(snapshot, at.x, at.z) ||
            clearance(snapshot, shown, at, kr_point(0, 1, 0), 24.0) < 24.0);
}

// From the target towards the eye that shows it best.
static karst_point liked_direction(karst_axis cut_axis) {
    if (cut_axis == KARST_AXIS_X) return heading(0.19, 22.0);
    if (cut_axis == KARST_AXIS_Y) return heading(0.03, 55.0);
    return heading(0.05, cut_axis == KARST_AXIS_Z ? 20.0 : 30.0);
}

typedef struct outline {
    const karst_snapshot *snapshot;
    karst_box shown;
    karst_world_info world;
    double sea_m, headroom_m;
} outline;

// Posts from the base to the ground, then the edits. These fit tighter than one box with its
// corners as high as the highest peak.
static karst_box post(const void *user, size_t index) {
    const outline *block = user;
    karst_box box = block->world.edits;
    if (index < (size_t)POSTS * POSTS) {
        const karst_point size = kr_bounds_size(block->shown);
        const size_t column = index % POSTS, row = index / POSTS;
        box.min = block->shown.min;
        box.min.x += size.x * (double)column / (POSTS - 1);
        box.min.z += size.z * (double)row / (POSTS - 1);
        box.max = kr_point(box.min.x, karst_snapshot_height(block->snapshot, box.min.x, box.min.z),
                           box.min.z);
    }
    box = (karst_box){kr_bounds_nearest(block->shown, box.min),
                      kr_bounds_nearest(block->shown, box.max)};
    box.max.y = fmax(box.max.y + block->headroom_m, block->sea_m);
    return box;
}

static void aim(const karst_snapshot *snapshot, const karst_picture_def *def, karst_box shown,
                kr_framing *framing) {
    karst_camera *camera = &framing->camera;
    karst_point liked = liked_direction(def->cut_axis);
    double reach = 0.0;
    if (!def->has_eye && !def->has_target) {
        if (camera->field_of_view_deg == 0.0) camera->field_of_view_deg = 26.0;
        camera->eye = liked;
        camera->target = kr_point(0, 0, 0);
        karst_water_def water = karst_water_def_default();
        karst_snapshot_water_settings(snapshot, &water);
        outline block = {snapshot,
                         shown,
                         {.size = sizeof(karst_world_info)},
                         water.sea ? fmin(water.sea_level_m, framing->clip.max.y) : -HUGE_VAL,
                         karst_snapshot_plant_count(snapshot, 0) ? 8.0 : 0.0};
        karst_snapshot_info(snapshot, &block.world);
        kr_camera_fit(camera, def->width, def->height,
                      POSTS * POSTS + (block.world.has_volume_edits ? 1 : 0), post, &block);
    } else if (!def->has_eye) {
        karst_point seen = def->target;
        const double surface = karst_snapshot_height(snapshot, seen.x, seen.z);
        if (!def->cut_axis && karst_snapshot_is_solid(snapshot, seen))
            seen.y = fmax(seen.y, surface + 0.5);
        karst_world_info info = {.size = sizeof info};
        karst_snapshot_info(snapshot, &info);
        // Digs are metres wide, however large the map.
        const bool is_dug = info.has_volume_edits && kr_bounds_distance(info.edits, seen) < 8.0;
        const double most =
            is_dug ? 40.0 : kr_within(0.12 * kr_norm(kr_bounds_size(shown)), 40.0, 1500.0);
        if (is_dug && !def->cut_axis) liked = heading(0.03, 12.0);
        const karst_point back = clearest(snapshot, framing->clip, seen, liked, most, &reach);
        camera->eye = kr_along(seen, back, fmax(0.85 * reach, 0.25));
    } else if (!def->has_target) {
        const karst_point eye = def->eye;
        karst_point middle = kr_bounds_middle(shown);
        middle.y = fmin(karst_snapshot_height(snapshot, middle.x, middle.z), shown.max.y);
        karst_point ahead = kr_direction(kr_minus(middle, eye));
        // Someone who stands near the middle wants the view, not their feet.
        if (kr_norm(kr_minus(middle, eye)) < 0.05 * kr_norm(kr_bounds_size(shown)))
            ahead = heading(0.5, -10.0);
        if (!def->cut_axis && is_underground(snapshot, shown, eye))
            ahead = clearest(snapshot, framing->clip, eye,
                             kr_direction(kr_point(ahead.x, 0, ahead.z - 0.01)), 32.0, &reach);
        camera->target = kr_along(eye, ahead, fmax(kr_norm(kr_minus(middle, eye)), 1.0));
    }
}

karst_result kr_framing_choose(const karst_snapshot *snapshot, const karst_picture_def *def,
                               kr_framing *framing, karst_error *error) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(snapshot, &info);
    karst_box shown = info.bounds;
    if (info.has_volume_edits) {
        shown.min.y = fmin(shown.min.y, info.edits.min.y);
        shown.max.y = fmax(shown.max.y, info.edits.max.y);
    }
    // The block is as thick as looks well, however deep the height range lets the floor lie.
    const karst_point size = kr_bounds_size(shown);
    if (def->cut_axis == KARST_AXIS_Y) shown.min.y = fmin(shown.min.y, def->cut_m);
    shown.min.y = fmax(shown.min.y - 0.03 * fmax(size.x, size.z) - 2.0, info.floor_m);
    *framing = (kr_framing){{def->eye, def->target, def->field_of_view_deg},
                            karst_extract_def_default().clip,
                            shown.min.y};
    if (def->cut_axis != KARST_AXIS_NONE) KR_TRY(cut(def, &shown, &framing->clip, error));
    aim(snapshot, def, shown, framing);
    karst_camera *camera = &framing->camera;
    if (camera->field_of_view_deg == 0.0)
        camera->field_of_view_deg =
            !def->cut_axis && is_underground(snapshot, shown, camera->eye) ? 60.0 : 45.0;
    return karst_context_check_reads(karst_snapshot_context(snapshot), error);
}
