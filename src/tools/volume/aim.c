// aim.c: finds where a hand tool acts, and when.
#include <karst/aim.h>
#include <karst/query.h>
#include <karst/volume.h>

#include "base/error.h"
#include "base/maths.h"

#define SOON_S 1e-9 // Frames that add up to the interval do so only to within rounding.
#define FIELD(name, type, member, min, max, unit, help)                                            \
    { name, KARST_PARAM_##type, offsetof(karst_aim_def, member), min, max, unit, help, NULL }

karst_params karst_aim_params(void) {
    static const karst_param fields[] = {
        FIELD("from", POINT, from, -1e9, 1e9, "m", "Where the ray starts."),
        FIELD("dir", POINT, direction, -1e9, 1e9, "", "Where it points."),
        FIELD("radius", NUMBER, radius_m, 0.001, 1e5, "m", "The tool's radius."),
        FIELD("reach", NUMBER, reach_m, 0, HUGE_VAL, "m", "How far the tool reaches."),
        FIELD("sink", NUMBER, sink, -1, 1, "radii", "How far its centre lies in the ground."),
        FIELD("interval", NUMBER, repeat_s, 0, 3600, "s", "The time between uses while held."),
    };
    return (karst_params){fields, KS_COUNT(fields)};
}

// Lateness of less than an interval is carried over, so the rate does not depend on the frames'.
static void keep_time(karst_aim *aim, double repeat_s, bool held, double elapsed_s) {
    aim->wait_s = held && aim->held ? aim->wait_s - elapsed_s : 0.0;
    aim->held = held;
    aim->fire = held && aim->hit.found && aim->wait_s <= SOON_S;
    if (aim->fire) aim->wait_s = aim->wait_s > -repeat_s ? aim->wait_s + repeat_s : repeat_s;
    aim->wait_s = ks_fmax(aim->wait_s, 0.0);
}

karst_result karst_aim_update(karst_aim *aim, const karst_snapshot *snapshot,
                              const karst_aim_def *def, bool held, double elapsed_s,
                              karst_error *error) {
    karst_aim_def full = karst_aim_def_default((karst_point){0, 0, 0}, (karst_point){0, 0, 0});
    karst_aim next = {.size = sizeof next};
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(karst_def_read(&next, sizeof next, aim, error));
    KS_TRY(karst_params_check(karst_aim_params(), &full, error));
    if (!(elapsed_s >= 0.0))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the elapsed time is %g s, but must be 0 or more",
                       elapsed_s);
    const karst_ray ray = {full.from, full.direction, full.reach_m};
    KS_TRY(karst_snapshot_raycast(snapshot, &ray, &next.hit, error));
    const karst_point sunk = ks_scale(next.hit.normal, full.sink * full.radius_m);
    next.shape = karst_ball(ks_sub(next.hit.at, sunk), full.radius_m);
    keep_time(&next, full.repeat_s, held, elapsed_s);
    ks_struct_write(aim, &next, sizeof next);
    return KARST_OK;
}
