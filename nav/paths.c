// paths.c: nearest points and paths, on a mesh that is kept or on one that grows for one search.
#include <karst/mover.h>

#include "route.h"
#include "state.h"

#define SPACING 4.0   // Columns between the points at which a path is laid on the ground.
#define SAG 0.6       // Columns by which a path may leave the ground between two of its points.
#define CLEARANCE 1.0 // Columns that a corner or an end keeps from the mesh's edge, if it can.
#define FOOTING 2.5   // Columns by which a corner or an end may move, for the agent to stand there.

#define ROW(name, type, field, min, max, unit, help)                                               \
    { name, KARST_PARAM_##type, offsetof(karst_nav_path_def, field), min, max, unit, help, NULL }

static const karst_param params[] = {
    ROW("from", POINT, from, -KARST_MAX_QUERY_M, KARST_MAX_QUERY_M, "m",
        "Where the agent's feet are."),
    ROW("to", POINT, to, -KARST_MAX_QUERY_M, KARST_MAX_QUERY_M, "m", "Where they are to be."),
    ROW("snap", NUMBER, snap_m, 0.0, 1000.0, "m",
        "How far each may lie from ground that can be walked."),
    ROW("reach", NUMBER, reach_m, 0.0, KARST_MAX_NAV_M, "m",
        "How far from the straight line a search with no mesh looks."),
    ROW("partial", BOOL, partial, 0, 1, "", "If there is no way, go as near as there is one."),
};

karst_params karst_nav_path_params(void) {
    return (karst_params){params, sizeof params / sizeof params[0]};
}

static karst_point in_world(const karst_nav *nav, const float at[3]) {
    const karst_point origin = nav->agent.def.origin;
    return (karst_point){origin.x + at[0], origin.y + at[1], origin.z + at[2]};
}

// These keep their first failure in `fault`, which starts as zeros.
static bool succeeded(karst_result result, const karst_error *error, karst_error *fault) {
    if (result != KARST_OK && fault->code == KARST_OK) *fault = *error;
    return result == KARST_OK;
}

// The mesh's heights are only nearly right, so a ray finds the ground itself. If it cannot,
// the point stays.
static karst_point on_ground(const karst_nav *nav, karst_point at, karst_error *fault) {
    karst_error error;
    karst_ray ray = {
        {at.x, at.y + nav->agent.column_m, at.z}, {0.0, -1.0, 0.0}, nav->agent.def.height_m};
    karst_hit hit;
    karst_result result = karst_snapshot_raycast(nav->shown, &ray, &hit, &error);
    if (result == KARST_OK && (!hit.found || hit.inside)) {
        ray.direction.y = 1.0;
        result = karst_snapshot_raycast(nav->shown, &ray, &hit, &error);
        hit.found = hit.found && hit.inside;
    }
    if (succeeded(result, &error, fault) && hit.found) at.y = hit.at.y;
    return at;
}

// Only the middles of the columns have been judged, and the mesh's edge lies up to a column beyond
// them. So a place near it steps away, for as long as that gives it more room.
static kn_place off_the_edge(const karst_nav *nav, kn_place place) {
    const float wanted_m = (float)(CLEARANCE * nav->agent.column_m);
    float edge[3], next_edge[3], to[3];
    if (kn_mesh_clearance(nav->mesh, place, wanted_m, edge) >= wanted_m) return place;
    place = kn_mesh_inside(nav->mesh, place.polygon, place.at);
    float room_m = kn_mesh_clearance(nav->mesh, place, wanted_m, edge), share = 1.0F;
    for (int32_t tries = 0; tries < 6 && room_m > 0.0F && room_m < 0.95F * wanted_m; tries++) {
        const float by = share * (wanted_m - room_m) / room_m;
        for (int32_t i = 0; i < 3; i++) to[i] = place.at[i] + by * (place.at[i] - edge[i]);
        const kn_place next = kn_mesh_slide(nav->mesh, place, to);
        const float next_m = kn_mesh_clearance(nav->mesh, next, wanted_m, next_edge);
        if (next_m <= room_m) {
            share *= 0.5F;
            continue;
        }
        place = next;
        room_m = next_m;
        memcpy(edge, next_edge, sizeof edge);
    }
    return place;
}

// A corner or an end of a path. If the mover would still be in a wall there, or slide off, it moves
// to the nearest point where the mover stays.
static karst_point with_footing(const karst_nav *nav, kn_place place, karst_error *fault) {
    const karst_nav_def *agent = &nav->agent.def;
    karst_mover_def def = karst_mover_def_default();
    def.radius_m = agent->radius_m;
    def.height_m = agent->height_m;
    def.max_slope_deg = agent->max_slope_deg;
    def.step_m = agent->step_m;
    def.plants = agent->plants;
    def.push_m = agent->radius_m;

    // Most points are sound, which one move shows.
    const karst_point at = on_ground(nav, in_world(nav, off_the_edge(nav, place).at), fault);
    karst_mover mover = karst_mover_at((karst_point){at.x, at.y + def.skin_m, at.z});
    const karst_point drop = {0.0, -agent->radius_m, 0.0};
    karst_error error;
    if (!succeeded(karst_snapshot_move(nav->shown, &def, &mover, drop, &error), &error, fault))
        return at;
    const bool stayed = hypot(mover.feet.x - at.x, mover.feet.z - at.z) <= def.skin_m;
    if (stayed && mover.grounded && !mover.squeezed) return at;

    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(nav->shown, &info);
    const double reach_m = fmin(FOOTING * nav->agent.column_m, KARST_MAX_STAND_CELLS * info.cell_m);
    karst_stand stand = {.size = sizeof stand};
    const karst_result result =
        karst_snapshot_find_stand(nav->shown, &def, at, reach_m, &stand, &error);
    return succeeded(result, &error, fault) && stand.found ? on_ground(nav, stand.feet, fault) : at;
}

// Detour looks at every tile under its cube, so that starts small and stops where the tiles do.
static kn_place find_place(const karst_nav *nav, karst_point point, double max_m) {
    const karst_point origin = nav->agent.def.origin;
    const float at[3] = {(float)(point.x - origin.x), (float)(point.y - origin.y),
                         (float)(point.z - origin.z)};
    if (!nav->shown || !(kn_distance(point, origin) < 4.0 * KARST_MAX_NAV_M) || !(max_m >= 0.0))
        return (kn_place){0};
    max_m = fmin(max_m + nav->agent.column_m, 256.0 * nav->agent.tile_m);
    for (double reach_m = fmin(max_m, nav->agent.tile_m);;) {
        const kn_place place = kn_mesh_nearest(nav->mesh, at, (float)reach_m);
        const double distance_m =
            place.polygon ? kn_distance(point, in_world(nav, place.at)) : HUGE_VAL;
        if (distance_m <= reach_m) return place;
        if (reach_m == max_m) return (kn_place){0};
        reach_m = fmin(max_m, 2.0 * reach_m);
    }
}

bool karst_nav_nearest(const karst_nav *nav, karst_point point, double max_m,
                       karst_point *nearest) {
    const kn_place place = find_place(nav, point, max_m);
    karst_error fault = {KARST_OK, ""};
    if (place.polygon) *nearest = with_footing(nav, place, &fault);
    if (fault.code != KARST_OK)
        karst_context_note(nav->context, "the nearest point is only that of the mesh: %s",
                           fault.message);
    return place.polygon != 0;
}

// One search.

typedef struct trail {
    const karst_nav *nav;
    KN_VEC(karst_point) points;
    size_t kept; // The points from here on lie between the last corner and the next.
    karst_error fault;
} trail;

// Keeps those of the points between two corners that a straight line would pass too far over or
// under, by Douglas and Peucker's method. It writes behind where it reads.
static void thin(trail *t, karst_point from, size_t first, size_t last) {
    karst_point *points = t->points.items;
    size_t worst = last;
    double most = SAG * t->nav->agent.column_m;
    for (size_t i = first; i < last; i++) {
        const double away = kn_distance_to_line(points[i], from, points[last]);
        if (away > most) most = away, worst = i;
    }
    if (worst == last) {
        points[t->kept++] = points[last];
        return;
    }
    const karst_point middle = points[worst];
    thin(t, from, first, worst);
    thin(t, middle, worst + 1, last);
}

static bool add_point(trail *t, karst_point point) {
    return KN_PUSH(t->nav->context, t->points, point);
}

// Adds points up to the next corner. Both corners have stepped off the mesh's edge, so the straight
// line between them may have come nearer to another edge, and bends away from that.
static bool lay_leg(trail *t, const kn_route *route, int32_t corner) {
    const karst_nav *nav = t->nav;
    const karst_point from = t->points.items[t->kept - 1], origin = nav->agent.def.origin,
                      to = with_footing(nav, kn_route_corner(route, corner + 1), &t->fault);
    const int32_t parts =
        (int32_t)(kn_route_run_m(route, corner) / (SPACING * nav->agent.column_m)) + 1;
    for (int32_t i = 1; i < parts; i++) {
        const karst_point at = kn_between(from, to, (double)i / parts);
        const float wanted[3] = {(float)(at.x - origin.x), 0.0F, (float)(at.z - origin.z)};
        const kn_place place =
            kn_mesh_slide(nav->mesh, kn_route_at(route, corner, (double)i / parts), wanted);
        const karst_point near = in_world(nav, off_the_edge(nav, place).at);
        if (!add_point(t, on_ground(nav, near, &t->fault))) return false;
    }
    if (!add_point(t, to)) return false;
    thin(t, from, t->kept, t->points.count - 1);
    t->points.count = t->kept;
    return true;
}

// False when out of memory. The first point only keeps room for the context that frees the rest.
static bool lay_route(trail *t, const kn_route *route) {
    if (!add_point(t, (karst_point){0.0, 0.0, 0.0}) ||
        !add_point(t, with_footing(t->nav, route->from, &t->fault)))
        return false;
    t->kept = 2;
    for (int32_t corner = 0; corner + 1 < route->line.count; corner++)
        if (!lay_leg(t, route, corner)) return false;
    return true;
}

// The place that a partial path heads for when its goal is off the mesh.
static kn_place find_goal(const karst_nav *nav, const karst_nav_path_def *path) {
    const kn_place place = find_place(nav, path->to, path->snap_m);
    if (place.polygon || !path->partial) return place;
    const double distance_m = kn_distance(path->from, path->to), most_m = 128.0 * nav->agent.tile_m;
    const karst_point toward = kn_between(path->from, path->to, fmin(1.0, most_m / distance_m));
    return find_place(nav, toward, fmin(distance_m, most_m) + path->snap_m);
}

static karst_result search(karst_nav *nav, const karst_nav_path_def *path, karst_point **points,
                           size_t *count, karst_error *error) {
    const kn_place from = find_place(nav, path->from, path->snap_m);
    const kn_place to = from.polygon ? find_goal(nav, path) : from;
    if (!to.polygon) return KARST_OK;
    kn_route route;
    trail t = {.nav = nav};
    karst_result result =
        kn_route_find(nav->context, nav->mesh, &nav->agent, from, to, &route, error);
    const bool serves = result == KARST_OK && (route.outcome == KN_ARRIVED || path->partial);
    if (serves && !lay_route(&t, &route)) result = KN_NO_MEMORY(error);
    if (t.fault.code != KARST_OK) result = KN_FAIL(error, t.fault.code, "%s", t.fault.message);
    karst_context_free(nav->context, route.memory);
    if (result != KARST_OK) {
        karst_context_free(nav->context, t.points.items);
        return result;
    }
    if (serves) {
        karst_context *context = karst_context_retain(nav->context);
        memcpy(t.points.items, (void *)&context, sizeof(karst_context *));
        *points = t.points.items + 1;
        *count = t.points.count - 1;
    }
    if (serves || route.outcome == KN_CUT_OFF) return KARST_OK;
    return KN_FAIL(error, KARST_ERR_LIMIT,
                   "the search met %d polygons and no way: go in stages, with `partial`",
                   KN_MAX_NODES);
}

void karst_nav_path_free(karst_point *points) {
    if (!points) return;
    karst_context *context;
    memcpy((void *)&context, points - 1, sizeof(karst_context *));
    karst_context_free(context, points - 1);
    karst_context_release(context);
}

static karst_result read_path(karst_nav_path_def *full, const karst_nav_path_def *path,
                              karst_error *error) {
    if (!path) return KN_FAIL(error, KARST_ERR_ARGUMENT, "the path's definition is NULL");
    *full = karst_nav_path_def_default(path->from, path->to);
    KN_TRY(karst_def_read(full, sizeof *full, path, error));
    return karst_params_check(karst_nav_path_params(), full, error);
}

karst_result karst_nav_find_path(karst_nav *nav, const karst_nav_path_def *path,
                                 karst_point **points, size_t *count, karst_error *error) {
    *points = NULL;
    *count = 0;
    karst_nav_path_def full;
    KN_TRY(read_path(&full, path, error));
    return search(nav, &full, points, count, error);
}

// A mesh that grows.

typedef struct frontier {
    const karst_nav *nav;
    karst_rect ground;
} frontier;

static bool is_surrounded(void *user, int32_t x, int32_t z) {
    const frontier *f = user;
    for (int32_t way = 0; way < 4; way++) {
        const int32_t next_x = x + (way == 0) - (way == 1), next_z = z + (way == 2) - (way == 3);
        if (next_x >= f->ground.x && next_x < f->ground.x + f->ground.width &&
            next_z >= f->ground.z && next_z < f->ground.z + f->ground.height &&
            !kn_tile_find(f->nav, next_x, next_z))
            return false;
    }
    return true;
}

// Searches for the outcome and the cost alone. `shut_in` is set if more tiles could not help, since
// all that can be reached has been built.
static karst_result probe(karst_nav *nav, kn_place from, kn_place to, kn_route *route,
                          bool *shut_in, karst_error *error) {
    const karst_result result =
        kn_route_find(nav->context, nav->mesh, &nav->agent, from, to, route, error);
    karst_context_free(nav->context, route->memory);
    frontier f = {nav, nav->ground};
    *shut_in = result == KARST_OK && route->outcome == KN_CUT_OFF &&
               kn_mesh_searched(nav->mesh, is_surrounded, &f);
    return result;
}

// How far from the straight line a better way may lie: within the ellipse that this one's cost
// gives. A few percent are let pass, or every boulder on a long way would widen the band.
static double band_for(const karst_nav_path_def *path, double cost) {
    const double direct_m = kn_distance(path->from, path->to), worth = 0.95 * cost;
    return 0.5 * sqrt(fmax(0.0, worth * worth - direct_m * direct_m));
}

// Builds a band around the straight line, twice as wide each time, until no wider one could give a
// way or a better way.
static karst_result grow(karst_nav *nav, const karst_nav_path_def *path, karst_error *error) {
    const double widest_m = fmax(path->reach_m, path->snap_m);
    bool found = false;
    for (double band_m = fmin(fmax(0.5 * nav->agent.tile_m, path->snap_m), widest_m);;) {
        const karst_result wanted = kn_tiles_want(nav, path->from, path->to, band_m, error);
        if (wanted != KARST_OK) return wanted == KARST_ERR_LIMIT && found ? KARST_OK : wanted;
        KN_TRY(karst_nav_wait(nav, error));
        const kn_place from = find_place(nav, path->from, path->snap_m);
        const kn_place to = from.polygon ? find_goal(nav, path) : from;
        if (!to.polygon || band_m >= widest_m) return KARST_OK;

        kn_route route, back;
        bool shut_in;
        KN_TRY(probe(nav, from, to, &route, &shut_in, error));
        found = route.outcome == KN_ARRIVED;
        if (!found && !shut_in && !path->partial)
            KN_TRY(probe(nav, to, from, &back, &shut_in, error));
        const double needed_m = found ? band_for(path, route.cost) : widest_m;
        if (shut_in || needed_m <= band_m || route.outcome == KN_TOO_FAR) return KARST_OK;
        band_m = fmin(fmin(2.0 * band_m, needed_m + 1.0), widest_m);
    }
}

karst_result karst_snapshot_find_path(const karst_snapshot *snapshot, const karst_nav_def *def,
                                      const karst_nav_path_def *path, karst_point **points,
                                      size_t *count, karst_error *error) {
    *points = NULL;
    *count = 0;
    karst_nav_path_def full;
    kn_agent agent;
    karst_nav_def own = karst_nav_def_default();
    KN_TRY(read_path(&full, path, error));
    KN_TRY(kn_agent_of(def, &agent, error));
    KN_TRY(karst_def_read(&own, sizeof own, def, error));
    own.size = sizeof own;
    if (kn_distance(full.from, full.to) > KARST_MAX_NAV_M)
        return KN_FAIL(error, KARST_ERR_LIMIT, "from and to are more than %g m apart",
                       KARST_MAX_NAV_M);

    // The origin is near, and on the grid that an origin of 0 has.
    const double grid_m = 128.0 * agent.tile_m;
    own.origin =
        (karst_point){round(full.from.x / grid_m) * grid_m, round(full.from.y / grid_m) * grid_m,
                      round(full.from.z / grid_m) * grid_m};
    karst_nav *nav;
    KN_TRY(karst_nav_create(snapshot, &own, &nav, error));
    nav->is_fleeting = true;
    karst_result result = grow(nav, &full, error);
    if (result == KARST_OK) result = search(nav, &full, points, count, error);
    karst_nav_destroy(nav);
    return result;
}
