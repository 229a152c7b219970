// mover.c: the character mover, by collide and slide.
// It only ever moves by sweeping a capsule whose axis lies wholly in the air, and a sweep never
// brings that axis nearer to a triangle that it overlaps. So nothing can take it through the
// surface.
#include "collide/mover.h"

#define SLIDES 8
#define PUSHES 6
#define MAX_STRIDES 256
#define MAX_CROSSINGS 8
#define BANK_PROBES 4
#define ALIKE 0.99 // Normals whose product is above this belong to one surface.
#define LIFT 0.01  // The gradient at which a slide leaves its surface.
#define STUCK 0.1  // A move that makes less than this share of its way has failed.
#define LEVEL 0.2  // A contact whose normal has less y than this, either way, is a wall.

static const karst_point up = {0.0, 1.0, 0.0}, down = {0.0, -1.0, 0.0};

#define NUMBER(name, field, min, max, unit, help)                                                  \
    { name, KARST_PARAM_NUMBER, offsetof(karst_mover_def, field), min, max, unit, help, NULL }

static const karst_param params[] = {
    KARST_SIZED,
    NUMBER("radius", radius_m, 0.01, 100.0, "m", "The capsule's radius."),
    NUMBER("height", height_m, 0.02, 1000.0, "m", "From feet to crown."),
    NUMBER("max_slope", max_slope_deg, 0.0, 89.0, "degrees", "The steepest ground to walk on."),
    NUMBER("step", step_m, 0.0, 100.0, "m", "The highest ledge to walk onto."),
    NUMBER("snap", snap_m, 0.0, 100.0, "m", "The furthest drop that a walker follows."),
    NUMBER("skin", skin_m, 0.001, 1.0, "m", "The gap kept to the ground."),
    NUMBER("push", push_m, 0.0, 1000.0, "m", "The most that one move pushes out of new ground."),
    NUMBER("bank", bank_m, 0.0, 100.0, "m", "The highest bank over water to climb onto."),
    {"plants", KARST_PARAM_BOOL, offsetof(karst_mover_def, plants), 0, 1, "",
     "Whether it meets the plants that have a collision shape.", NULL},
};

karst_params karst_mover_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}

typedef struct walker {
    ks_scene *scene;
    karst_mover_def def;
    double reach;  // The radius with the skin.
    double margin; // A sweep ignores what it would graze by less, such as the next flat triangle.
    double girth;  // The radius that is swept: `reach` less `margin`, except to slip out of ground.
    ks_walk_limits limits;
    double low, high; // The ends of the part of the axis that collides, above the feet.
    double water_y;
    karst_mover at;
} walker;

static karst_point above(karst_point point, double by) {
    return (karst_point){point.x, point.y + by, point.z};
}

static karst_point flat(karst_point v) {
    return (karst_point){v.x, 0.0, v.z};
}

static ks_contact nearest(walker *w, double max_m, double lowest_y) {
    return ks_scene_nearest(w->scene, above(w->at.feet, w->low), above(w->at.feet, w->high), max_m,
                            lowest_y);
}

static ks_contact deepest(walker *w) {
    return nearest(w, w->reach - 0.5 * w->margin, KS_ANY_NORMAL);
}

// Whether what is swept is shorter below, or thinner, than the capsule. Nothing would then keep the
// feet from sinking into the ground, so it may not move down.
static bool feet_unguarded(const walker *w) {
    return w->low > w->def.radius_m || w->girth < w->def.radius_m;
}

// Moves until it touches something. `motion` becomes what is left.
static ks_contact advance(walker *w, karst_point *motion) {
    if (motion->y < 0.0 && feet_unguarded(w)) motion->y = 0.0;
    const double length = ks_length(*motion);
    if (length < KS_TOUCHING) return (ks_contact){0};
    const karst_point direction = ks_scale(*motion, 1.0 / length);
    const karst_body body = {above(w->at.feet, w->low), above(w->at.feet, w->high), w->girth};
    const ks_contact contact = ks_scene_sweep(w->scene, &body, direction, length);
    // It backs off by the margin, though not far after a graze, which would undo the move. Coming
    // straight down it must, or each frame's push out of a riser would let it creep lower.
    const double least_closing = direction.y < -ALIKE ? 0.02 : 0.25;
    const double closing = ks_fmax(-ks_dot(contact.normal, direction), least_closing);
    const double moved =
        contact.found ? ks_fmax(0.0, contact.distance - w->margin / closing) : length;
    w->at.feet = ks_add(w->at.feet, ks_scale(direction, moved));
    *motion = ks_scale(direction, length - moved);
    return contact;
}

static ks_contact advance_by(walker *w, karst_point motion) {
    return advance(w, &motion);
}

static bool is_walkable(const walker *w, const ks_contact *contact) {
    return ks_is_walkable(&w->scene->reader, &w->limits, contact->gap.on_triangle, contact->normal);
}

// The height of the ground that it would stand on if that were level.
static double sole_y(const walker *w) {
    return w->at.feet.y + w->low - w->reach;
}

// The height that a step counts from. On stairs the capsule hangs on the treads' edges with its
// sole below them, so that is the height of what bears it.
static double foothold_y(walker *w, const ks_contact *blocker) {
    if (blocker->normal.y >= LEVEL) return blocker->gap.on_triangle.y;
    const karst_point probe = above(w->at.feet, w->low - 3.0 * w->def.skin_m);
    const ks_contact support =
        ks_scene_nearest(w->scene, probe, probe, w->reach - 3.0 * w->margin, LEVEL);
    return support.found ? ks_fmax(sole_y(w), support.gap.on_triangle.y) : sole_y(w);
}

// A point on the top of the ledge that a steep contact belongs to, if that is within a step.
static karst_hit ledge_at(walker *w, const ks_contact *contact) {
    return ks_find_ledge(w->scene, &w->limits, contact, foothold_y(w, contact));
}

static int32_t obstacle_of(const ks_contact *contact) {
    return contact->obstacle ? contact->obstacle->id : 0;
}

static void note_hit(walker *w, const ks_contact *contact) {
    if (contact->obstacle) w->at.hit_obstacle = contact->obstacle->id;
}

static void stand_on(walker *w, const ks_contact *ground) {
    w->at.ground_obstacle = obstacle_of(ground);
    w->at.grounded = ground->found;
    w->at.ground_normal = ground->normal;
    w->at.ground_material = ground->found ? ks_contact_material(ground) : 0;
}

// Stands on a contact if that is walkable ground, or the edge of a step.
static bool try_standing(walker *w, const ks_contact *contact) {
    if (!contact->found || contact->normal.y <= 0.0) return false;
    if (is_walkable(w, contact)) {
        stand_on(w, contact);
        return true;
    }
    const karst_hit top = ledge_at(w, contact);
    if (!top.found) return false;
    w->at.grounded = true;
    w->at.ground_normal = top.normal;
    w->at.ground_material = top.material;
    w->at.ground_obstacle = obstacle_of(contact);
    return true;
}

// Rises to the top of the ledge that it has walked into. False if it is none, or there is no room.
static bool rise_to_ledge(walker *w, const ks_contact *contact) {
    const karst_hit top = ledge_at(w, contact);
    if (!top.found) return false;
    const double before = w->at.feet.y;
    const double top_y = ks_fmax(top.at.y, contact->gap.on_triangle.y);
    advance_by(w, ks_scale(up, top_y - sole_y(w) + w->margin));
    return w->at.feet.y > before + w->margin;
}

typedef enum gait {
    WALK,  // Follows walkable ground, and gains no height from anything steeper.
    CLIMB, // The same, but rises over ledges.
    FALL,  // Stops on what can be stood on.
    FREE   // Slides along everything.
} gait;

static karst_point along(karst_point motion, karst_point normal) {
    return ks_sub(motion, ks_scale(normal, ks_fmin(ks_dot(motion, normal), 0.0)));
}

// What is left of a level motion after it has met a surface.
static karst_point deflect_walk(karst_point motion, karst_point normal, bool walkable) {
    if (normal.y <= 0.0) return along(motion, normal);
    if (!walkable)
        return along(flat(motion), ks_scale(flat(normal), 1.0 / ks_length(flat(normal))));
    // Straight up the slope, at the same speed, so that it does not veer.
    const karst_point next = above(motion, -ks_dot(motion, normal) / normal.y);
    return ks_scale(next, ks_fmin(1.0, ks_length(motion) / ks_length(next)));
}

enum {
    BLOCKED = 1,  // Something other than walkable ground was in the way.
    CORNERED = 2, // Two surfaces were, at once.
    LANDED = 4,
    STEPPED = 8 // It rose over a ledge, and has yet to come down on it.
};

static uint32_t slide(walker *w, karst_point motion, gait how) {
    const bool walking = how == WALK || how == CLIMB;
    const karst_point wanted = motion;
    karst_point last = {0.0, 0.0, 0.0};
    bool last_walkable = false;
    uint32_t met = 0;
    for (int32_t i = 0; i < SLIDES; i++) {
        const ks_contact contact = advance(w, &motion);
        if (!contact.found) break;
        if (how == FALL && try_standing(w, &contact)) return met | LANDED;

        // Steep ground is a ledge to go over, or else a wall or a roof.
        const karst_point normal = contact.normal;
        const bool walkable = is_walkable(w, &contact);
        if (!walkable && how == CLIMB && rise_to_ledge(w, &contact)) {
            met |= STEPPED;
            motion = flat(motion);
            last = (karst_point){0.0, 0.0, 0.0};
            continue;
        }
        if (!walkable) {
            met |= BLOCKED;
            note_hit(w, &contact);
            *(normal.y < -w->limits.flattest_y ? &w->at.hit_roof : &w->at.hit_wall) = true;
        }

        // Go on along the surface, or along its crease with the last one if that is in the way.
        karst_point next = walking ? deflect_walk(motion, normal, walkable) : along(motion, normal);
        const karst_point crease = ks_cross(last, normal);
        if (contact.distance < w->def.skin_m && ks_dot(next, last) < 0.0 &&
            ks_dot(last, normal) < ALIKE && ks_dot(crease, crease) > 1e-12) {
            met |= CORNERED;
            next = ks_scale(crease, ks_dot(motion, crease) / ks_dot(crease, crease));
            // Two steep walls must not make a ramp.
            if (walking && next.y > 0.0 && !walkable && !last_walkable) break;
        }
        if (ks_dot(next, wanted) <= 1e-6 * ks_dot(wanted, wanted)) break;

        // Leaving at a slight angle clears the small bumps that rounded vertices make.
        motion =
            ks_add(next, ks_scale(normal, ks_fmin(LIFT * ks_length(next), 0.25 * w->def.skin_m)));
        last = normal;
        last_walkable = walkable;
    }
    return met;
}

// Deep in new ground, every way out leads nearer to some triangle that the capsule overlaps, and
// sweeps refuse that. So this walks with a capsule that is only as wide as the room around its
// axis.
static void slip(walker *w, karst_point motion) {
    const ks_contact contact = deepest(w);
    if (!contact.found) return;
    const double girth = w->girth;
    w->girth = ks_fmax(contact.distance - w->margin, w->margin);
    slide(w, motion, WALK);
    w->girth = girth;
}

// Keeps the longest stretch of the axis that lies in the air. False if there is none.
static bool find_free_axis(walker *w) {
    const double bottom = w->def.radius_m, top = w->def.height_m - w->def.radius_m;
    double from = bottom, longest = -1.0;
    karst_hit hit = {0};
    for (int32_t i = 0; i < MAX_CROSSINGS && from <= top; i++) {
        const bool emerged = hit.inside != 0;
        ks_ray_cast(&w->scene->reader, above(w->at.feet, from), up, top - from, &hit);
        const double to = hit.found ? from + hit.distance_m : top;
        const bool air = hit.found ? !hit.inside
                         : i       ? emerged
                                   : !ks_point_inside(&w->scene->reader, above(w->at.feet, from));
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

// Slips sideways from a contact, if that leaves it with more room.
static void slip_away(walker *w, const ks_contact *contact, double distance_m) {
    const karst_point away = flat(contact->normal);
    if (ks_length(away) < LEVEL) return;
    const karst_mover start = w->at;
    slip(w, ks_scale(away, distance_m / ks_length(away)));
    const ks_contact after = deepest(w);
    if (after.found && after.distance < contact->distance + w->margin) w->at = start;
}

// Moves it out of ground that it overlaps, deepest contact first. False if it is buried.
static bool push_out(walker *w) {
    double budget = w->def.push_m;
    for (int32_t i = 0;; i++) {
        if (!find_free_axis(w)) return false;
        const ks_contact contact = deepest(w);
        w->at.squeezed = contact.found && contact.distance < w->def.radius_m;
        if (!contact.found || i == PUSHES || budget < w->margin) return true;

        // Walkable ground lifts it straight up, so that it does not creep down slopes.
        const bool walkable = is_walkable(w, &contact);
        if (!walkable && w->at.squeezed) note_hit(w, &contact);
        const double depth = (w->reach - contact.distance) / (walkable ? contact.normal.y : 1.0);
        const double push = ks_fmin(depth, budget);
        const karst_point start = w->at.feet;
        slide(w, ks_scale(walkable ? up : contact.normal, push), FREE);
        double moved = ks_length(ks_sub(w->at.feet, start));
        if (w->at.squeezed && !walkable && moved < STUCK * push) {
            slip_away(w, &contact, push - moved);
            moved = ks_length(ks_sub(w->at.feet, start));
        }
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

// Moves down by at most `drop_m` onto something to stand on. False, and unmoved, if there is none.
static bool settle(walker *w, double drop_m) {
    const karst_point start = w->at.feet;
    const ks_contact contact = advance_by(w, ks_scale(down, drop_m + w->def.skin_m));
    if (try_standing(w, &contact)) return true;

    // At the foot of a steep slope it may meet that first, with level ground just below.
    if (contact.found) {
        const ks_contact ground = nearest(w, w->reach + 0.5 * w->def.skin_m, w->limits.flattest_y);
        if (try_standing(w, &ground)) return true;
    }
    w->at.feet = start;
    return false;
}

// The level part of a stride. True if it went over a ledge, and so already stands again.
static bool walk(walker *w, karst_point motion, bool on_foot) {
    const karst_mover start = w->at;
    if (slide(w, motion, on_foot ? CLIMB : WALK) & STEPPED) {
        if (settle(w, ks_fmax(w->at.feet.y - start.feet.y, 0.0) + w->def.snap_m)) return true;
        // There was nothing to land on, so the ledge is a wall after all.
        w->at = start;
        slide(w, motion, WALK);
    }
    const double made = ks_dot(ks_sub(w->at.feet, start.feet), motion);
    if (w->at.squeezed && made < STUCK * ks_dot(motion, motion)) {
        w->at.feet = start.feet;
        slip(w, motion);
    }
    return false;
}

// Whether, just ahead, there is something too steep to walk up.
static bool faces_wall(walker *w, karst_point heading, double distance_m) {
    const karst_point start = w->at.feet;
    const ks_contact contact = advance_by(w, ks_scale(heading, distance_m));
    w->at.feet = start;
    return contact.found && !is_walkable(w, &contact);
}

// Tries the whole way onto a bank: straight up, ahead a little at a time, and down. Gives the
// height of the feet up there, or -HUGE_VAL if there is no room or nothing low enough to stand on.
static double find_bank(walker *w, karst_point heading) {
    const karst_point start = w->at.feet;
    const double highest_y = w->water_y + w->def.bank_m;
    advance_by(w, ks_scale(up, ks_fmax(0.0, highest_y + 2.0 * w->def.skin_m - start.y)));
    double top_y = -HUGE_VAL;
    for (int32_t i = 0; i < BANK_PROBES && top_y == -HUGE_VAL; i++) {
        if (advance_by(w, ks_scale(heading, w->reach)).found) break;
        const karst_point over = w->at.feet;
        const ks_contact ground = advance_by(w, ks_scale(down, over.y - start.y + w->def.snap_m));
        if (ground.found && is_walkable(w, &ground) &&
            ground.gap.on_triangle.y <= highest_y + w->def.skin_m)
            top_y = ks_fmax(w->at.feet.y, ground.gap.on_triangle.y + w->def.skin_m);
        w->at.feet = over;
    }
    w->at.feet = start;
    return top_y;
}

// Climbs out of water at the pace of the level motion: ahead where it can, and else up. False if
// this stride is an ordinary one.
static bool climb_bank(walker *w, karst_point motion) {
    const bool was_climbing = w->at.climbing != 0;
    const double pace = ks_length(motion);
    w->at.climbing = false;
    if (w->water_y == -HUGE_VAL || pace < KS_TOUCHING || w->at.squeezed) return false;
    const karst_point heading = ks_scale(motion, 1.0 / pace), start = w->at.feet;
    const bool walled = faces_wall(w, heading, pace + w->def.skin_m);
    if (!walled && (!was_climbing || settle(w, 0.0))) return false;
    const double top_y = find_bank(w, heading);
    if (top_y <= start.y + (was_climbing ? -w->def.snap_m : w->def.skin_m)) return false;

    // A wall that leans away lets it a little further ahead with each rise.
    if (walled) advance_by(w, ks_scale(up, ks_fclamp(top_y + w->def.skin_m - start.y, 0.0, pace)));
    advance_by(w, motion);
    if (ks_length(ks_sub(w->at.feet, start)) < STUCK * pace) return false;
    stand_on(w, &(ks_contact){0});
    w->at.climbing = w->at.grounded = true;
    return true;
}

static void stride(walker *w, karst_point motion) {
    if (climb_bank(w, flat(motion))) return;
    const bool on_foot = w->at.grounded && motion.y <= 0.0;
    if (walk(w, flat(motion), on_foot)) return;

    // Rise or fall. A walker then follows the ground down.
    const double before_y = w->at.feet.y;
    const uint32_t met = slide(w, ks_scale(up, motion.y), motion.y > 0.0 ? FREE : FALL);
    if (met & LANDED) return;
    if (motion.y <= 0.0 && settle(w, on_foot ? w->def.snap_m : 0.0)) return;

    // Wedged between steep walls, or jammed in new ground, it stands too. Otherwise it would fall
    // for ever on the spot.
    ks_contact ground = {0};
    const bool wedged = ((met & CORNERED) || (met && w->at.squeezed)) && motion.y < -w->margin &&
                        before_y - w->at.feet.y < -0.02 * motion.y;
    if (wedged || (motion.y <= 0.0 && feet_unguarded(w))) {
        ground = nearest(w, w->reach + w->def.skin_m, 0.0);
        if (!ground.found) ground = deepest(w);
    }
    stand_on(w, &ground);
}

// A walker's strides are so short that walkable ground drops by less than `snap` in each. It then
// keeps its feet on the way down at any speed and frame rate.
static double stride_m(const walker *w) {
    if (!w->at.grounded) return w->reach;
    const double drop_per_m = 2.0 * ks_fmax(w->limits.gradient, 0.1);
    return ks_fclamp(w->def.snap_m / drop_per_m, w->reach / 8.0, w->reach);
}

static void move(walker *w, karst_point motion) {
    if (!push_out(w)) {
        w->at.grounded = w->at.climbing = false;
        w->at.squeezed = w->at.buried = true;
        return;
    }
    if (w->at.squeezed) crouch(w);
    const int32_t strides =
        ks_clamp(ks_ceil(ks_length(flat(motion)) / stride_m(w)), 1, MAX_STRIDES);
    for (int32_t i = 0; i < strides && !w->scene->reader.failed; i++)
        stride(w, ks_scale(motion, 1.0 / strides));
}

ks_walk_limits ks_walk_limits_of(const karst_mover_def *def) {
    const double slope = def->max_slope_deg * (KS_PI / 180.0);
    return (ks_walk_limits){.flattest_y = ks_cos(slope) - 1e-9,
                            .gradient = ks_sin(slope) / ks_cos(slope),
                            .step_m = def->step_m,
                            .radius_m = def->radius_m,
                            .margin_m = 0.01 * def->skin_m};
}

// On stairs and slopes it also moves up and down, and footing.c probes up to 4 steps ahead.
double ks_move_reach_m(const karst_mover_def *def, karst_point motion) {
    return 3.0 * ks_length(motion) + def->push_m + def->snap_m + 4.0 * def->step_m +
           3.0 * (def->radius_m + def->skin_m);
}

karst_mover ks_move(ks_scene *scene, const karst_mover_def *def, const karst_mover *start,
                    karst_point motion, double water_y) {
    walker w = {.scene = scene,
                .def = *def,
                .reach = def->radius_m + def->skin_m,
                .limits = ks_walk_limits_of(def),
                .water_y = water_y,
                .at = karst_mover_at(start->feet)};
    w.margin = w.limits.margin_m;
    w.girth = w.reach - w.margin;
    w.at.grounded = start->grounded != 0;
    w.at.climbing = start->climbing != 0;
    move(&w, motion);
    return w.at;
}
