// mover.c: the character mover.
// It only ever moves by sweeping a capsule whose axis lies wholly in the air, and a sweep never
// brings that axis nearer to a triangle that it overlaps. So nothing can take it through the
// surface.
#include <karst/mover.h>

#include "collide/search.h"

#define SLIDES 8
#define PUSHES 6
#define MAX_STRIDES 256
#define MAX_CROSSINGS 8
#define ALIKE 0.99 // Normals whose product is above this belong to one surface.
#define LIFT 0.01
#define LEVEL 0.2 // A contact whose normal has less y than this, either way, is a wall.

static const karst_point up = {0.0, 1.0, 0.0}, down = {0.0, -1.0, 0.0};

#define NUMBER(name, field, min, max, unit, help)                                                  \
    { name, KARST_PARAM_NUMBER, offsetof(karst_mover_def, field), min, max, unit, help, NULL }

static const karst_param params[] = {
    NUMBER("radius", radius_m, 0.01, 100.0, "m", "The capsule's radius."),
    NUMBER("height", height_m, 0.02, 1000.0, "m", "From feet to crown."),
    NUMBER("max_slope", max_slope_deg, 0.0, 89.0, "degrees", "The steepest ground to walk on."),
    NUMBER("step", step_m, 0.0, 100.0, "m", "The highest ledge to walk onto."),
    NUMBER("snap", snap_m, 0.0, 100.0, "m", "The furthest drop that a walker follows."),
    NUMBER("skin", skin_m, 0.001, 1.0, "m", "The gap kept to the ground."),
    NUMBER("push", push_m, 0.0, 1000.0, "m", "The most that one move pushes out of new ground."),
};

karst_params karst_mover_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}

typedef struct walker {
    ks_reader reader;
    karst_mover_def def;
    double reach;  // The radius with the skin.
    double margin; // A sweep ignores what it would graze by less, such as the next flat triangle.
    double flattest_y; // Of the normal of ground that can be stood on.
    double low, high;  // The ends of the part of the axis that collides, above the feet.
    karst_mover at;
} walker;

static karst_point above(karst_point point, double by) {
    return (karst_point){point.x, point.y + by, point.z};
}

static karst_point flat(karst_point v) {
    return (karst_point){v.x, 0.0, v.z};
}

static ks_contact nearest(walker *w, double max_m, double lowest_y) {
    return ks_nearest(&w->reader, above(w->at.feet, w->low), above(w->at.feet, w->high), max_m,
                      lowest_y);
}

static ks_contact deepest(walker *w) {
    return nearest(w, w->reach - 0.5 * w->margin, KS_ANY_NORMAL);
}

// Moves until it touches something. `motion` becomes what is left.
static ks_contact advance(walker *w, karst_point *motion) {
    const double length = ks_length(*motion);
    if (length < KS_TOUCHING) return (ks_contact){0};
    const karst_point direction = ks_scale(*motion, 1.0 / length);
    const karst_body body = {above(w->at.feet, w->low), above(w->at.feet, w->high),
                             w->reach - w->margin};
    const ks_contact contact = ks_sweep(&w->reader, &body, direction, length);
    // It backs off by the margin, though not far after a graze: that would undo the move.
    const double closing = ks_fmax(-ks_dot(contact.normal, direction), 0.25);
    const double moved =
        contact.found ? ks_fmax(0.0, contact.distance - w->margin / closing) : length;
    w->at.feet = ks_add(w->at.feet, ks_scale(direction, moved));
    *motion = ks_scale(direction, length - moved);
    return contact;
}

static ks_contact advance_by(walker *w, karst_point motion) {
    return advance(w, &motion);
}

static void stand_on(walker *w, const ks_contact *ground) {
    w->at.grounded = ground->found;
    w->at.ground_normal = ground->normal;
    w->at.ground_material = ground->found ? ks_contact_material(ground) : 0;
}

typedef enum gait {
    WALK, // Follows walkable ground, and gains no height from anything steeper.
    FALL, // Stops on walkable ground.
    FREE
} gait;

static karst_point along(karst_point motion, karst_point normal) {
    return ks_sub(motion, ks_scale(normal, ks_fmin(ks_dot(motion, normal), 0.0)));
}

static karst_point deflect(const walker *w, karst_point motion, karst_point normal, gait how) {
    if (how != WALK || normal.y <= 0.0) return along(motion, normal);
    if (normal.y < w->flattest_y)
        return along(flat(motion), ks_scale(flat(normal), 1.0 / ks_length(flat(normal))));
    // Straight up the slope, at the same speed, so that it does not veer.
    const karst_point next = above(motion, -ks_dot(motion, normal) / normal.y);
    return ks_scale(next, ks_fmin(1.0, ks_length(motion) / ks_length(next)));
}

enum {
    BLOCKED = 1,  // Something other than walkable ground was in the way.
    CORNERED = 2, // Two surfaces were, at once.
    LANDED = 4
};

static uint32_t slide(walker *w, karst_point motion, gait how) {
    const karst_point wanted = motion;
    karst_point last = {0.0, 0.0, 0.0};
    uint32_t met = 0;
    for (int32_t i = 0; i < SLIDES; i++) {
        const ks_contact contact = advance(w, &motion);
        if (!contact.found) break;
        const karst_point normal = contact.normal;
        const bool walkable = normal.y >= w->flattest_y;
        if (walkable && how == FALL) {
            stand_on(w, &contact);
            return met | LANDED;
        }
        if (!walkable) {
            met |= BLOCKED;
            *(normal.y < -w->flattest_y ? &w->at.hit_roof : &w->at.hit_wall) = true;
        }
        karst_point next = deflect(w, motion, normal, how);
        const karst_point crease = ks_cross(last, normal);
        if (contact.distance < w->def.skin_m && ks_dot(next, last) < 0.0 &&
            ks_dot(last, normal) < ALIKE && ks_dot(crease, crease) > 1e-12) {
            met |= CORNERED;
            next = ks_scale(crease, ks_dot(motion, crease) / ks_dot(crease, crease));
            // Two steep walls must not make a ramp.
            if (how == WALK && next.y > 0.0 && ks_fmax(last.y, normal.y) < w->flattest_y) break;
        }
        if (ks_dot(next, wanted) <= 1e-6 * ks_dot(wanted, wanted)) break;
        // Leaving at a slight angle clears the small bumps that rounded vertices make.
        motion =
            ks_add(next, ks_scale(normal, ks_fmin(LIFT * ks_length(next), 0.25 * w->def.skin_m)));
        last = normal;
    }
    return met;
}

// Keeps the longest stretch of the axis that lies in the air. False if there is none.
static bool find_free_axis(walker *w) {
    const double bottom = w->def.radius_m, top = w->def.height_m - w->def.radius_m;
    double from = bottom, longest = -1.0;
    karst_hit hit = {0};
    for (int32_t i = 0; i < MAX_CROSSINGS && from <= top; i++) {
        const bool emerged = hit.inside != 0;
        ks_ray_cast(&w->reader, above(w->at.feet, from), up, top - from, &hit);
        const double to = hit.found ? from + hit.distance_m : top;
        const bool air = hit.found ? !hit.inside
                         : i       ? emerged
                                   : !ks_point_inside(&w->reader, above(w->at.feet, from));
        if (air && to - from > longest) {
            const double inset = ks_fmin(w->def.skin_m, 0.5 * (to - from));
            longest = to - from;
            w->low = i ? from + inset : from;
            w->high = hit.found ? to - inset : to;
        }
        if (!hit.found) break;
        from = to + w->margin;
    }
    return longest >= 0.0;
}

// Ground that can be stood on lifts it straight up, so that it does not creep down slopes.
static bool push_out(walker *w) {
    double budget = w->def.push_m;
    for (int32_t i = 0;; i++) {
        if (!find_free_axis(w)) return false;
        const ks_contact contact = deepest(w);
        w->at.squeezed = contact.found && contact.distance < w->def.radius_m;
        if (!contact.found || i == PUSHES || budget < w->margin) return true;
        const bool walkable = contact.normal.y >= w->flattest_y;
        const double depth = (w->reach - contact.distance) / (walkable ? contact.normal.y : 1.0);
        const karst_point start = w->at.feet;
        slide(w, ks_scale(walkable ? up : contact.normal, ks_fmin(depth, budget)), FREE);
        const double moved = ks_length(ks_sub(w->at.feet, start));
        budget = moved < 0.25 * w->margin ? 0.0 : budget - moved;
    }
}

// Shortens the capsule to the room that there is, so that a squeezed mover can still walk out.
static void crouch(walker *w) {
    for (int32_t i = 0; i < PUSHES && w->low < w->high; i++) {
        const ks_contact contact = deepest(w);
        if (!contact.found || fabs(contact.normal.y) < LEVEL) return;
        const double by = (w->reach - contact.distance) / contact.normal.y;
        if (by > 0.0)
            w->low = ks_fmin(w->low + by, w->high);
        else
            w->high = ks_fmax(w->high + by, w->low);
    }
}

static ks_contact up_over_down(walker *w, karst_point motion) {
    const double start = w->at.feet.y;
    advance_by(w, ks_scale(up, w->def.step_m));
    slide(w, motion, WALK);
    return advance_by(w, ks_scale(down, w->at.feet.y - start + w->def.skin_m));
}

// A short stride leaves the capsule perched on a ledge's lip, where it cannot tell a step from a
// cliff. So it first tries a stride of one radius, to see what it would land on.
static bool step_up(walker *w, const karst_mover *start, karst_point motion, ks_contact *ledge) {
    const karst_mover slid = w->at;
    const double length = ks_length(motion);
    const double sole = start->feet.y + w->low - w->reach;
    w->at = *start;
    *ledge = up_over_down(w, ks_scale(motion, ks_fmax(1.0, w->reach / length)));
    if (ledge->found && ledge->normal.y >= w->flattest_y &&
        ledge->gap.on_triangle.y <= sole + w->def.step_m + w->margin) {
        w->at = *start;
        const ks_contact landing = up_over_down(w, motion);
        if (landing.found && ks_dot(ks_sub(w->at.feet, slid.feet), motion) > 0.01 * length * length)
            return true;
    }
    w->at = slid;
    return false;
}

static void stride(walker *w, karst_point motion) {
    const bool walking = w->at.grounded && motion.y <= 0.0;
    const karst_mover start = w->at;
    ks_contact ground = {0};
    if ((slide(w, flat(motion), WALK) & BLOCKED) && walking && w->def.step_m > 0.0 &&
        step_up(w, &start, flat(motion), &ground)) {
        stand_on(w, &ground);
        return;
    }
    const karst_point before = w->at.feet;
    const uint32_t met = slide(w, ks_scale(up, motion.y), motion.y > 0.0 ? FREE : FALL);
    if (met & LANDED) return;
    ground = (ks_contact){0};
    if (motion.y <= 0.0) {
        const karst_point fallen = w->at.feet;
        ground = advance_by(w, ks_scale(down, (walking ? w->def.snap_m : 0.0) + w->def.skin_m));
        // At the foot of a steep slope it may meet that first.
        if (ground.found && ground.normal.y < w->flattest_y)
            ground = nearest(w, w->reach + 0.5 * w->def.skin_m, w->flattest_y);
        if (!ground.found) w->at.feet = fallen;
    }
    // Wedged between steep walls, or jammed in new ground, it stands too. Otherwise it would fall
    // for ever on the spot.
    const bool wedged = (met & CORNERED) || (met && w->at.squeezed);
    if (!ground.found && wedged && motion.y < -w->margin &&
        before.y - w->at.feet.y < -0.02 * motion.y) {
        ground = nearest(w, w->reach + w->def.skin_m, 0.0);
        if (!ground.found) ground = deepest(w);
    }
    stand_on(w, &ground);
}

static void move(walker *w, karst_point motion) {
    if (!push_out(w)) {
        w->at.grounded = false;
        w->at.squeezed = w->at.buried = true;
        return;
    }
    if (w->at.squeezed) crouch(w);
    const int32_t strides = ks_clamp(ks_ceil(ks_length(flat(motion)) / w->reach), 1, MAX_STRIDES);
    for (int32_t i = 0; i < strides && !w->reader.failed; i++)
        stride(w, ks_scale(motion, 1.0 / strides));
}

karst_result karst_snapshot_move(const karst_snapshot *snapshot, const karst_mover_def *def,
                                 karst_mover *mover, karst_point motion, karst_error *error) {
    walker w = {.def = karst_mover_def_default()};
    karst_mover given = karst_mover_at((karst_point){0.0, 0.0, 0.0});
    KS_TRY(karst_def_read(&w.def, sizeof w.def, def, error));
    KS_TRY(karst_def_read(&given, sizeof given, mover, error));
    KS_TRY(karst_params_check(karst_mover_params(), &w.def, error));
    if (w.def.height_m < 2.0 * w.def.radius_m)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "height is %g m, which is less than two radii",
                       w.def.height_m);
    KS_TRY(ks_check_point(given.feet, "feet", error));
    KS_TRY(ks_check_point(motion, "motion", error));
    w.reach = w.def.radius_m + w.def.skin_m;
    w.margin = 0.01 * w.def.skin_m;
    w.flattest_y = ks_cos(w.def.max_slope_deg * (KS_PI / 180.0)) - 1e-9;
    w.at = karst_mover_at(given.feet);
    w.at.grounded = given.grounded != 0;

    KS_TRY(ks_reader_open(&w.reader, snapshot, error));
    move(&w, motion);
    KS_TRY(ks_reader_close(&w.reader, error));
    ks_struct_write(mover, &w.at, sizeof w.at);
    return KARST_OK;
}
