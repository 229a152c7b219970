// caves.c: junctions lie on a jittered grid, in storeys that follow the landscape. Kruskal's
// spanning tree joins them all, by the gentlest passages first, and a few more passages make loops.
// A passage that is too steep, or would cut into another at a different height, is bent otherwise
// or left out. What that leaves apart, as on a steep hill, is joined by longer ways that may bow
// out to gain length, and what is still apart is never cut. Lengths without a unit are in widths of
// a passage.
#include "tools/generate/caves.h"

#include <stdlib.h>

#include "base/noise.h"
#include "field/brick.h"
#include "land/layout.h"
#include "land/materials.h"
#include "land/surface.h"
#include "tools/generate/hollows.h"

#define STOREY 2.2      // From one storey's floor to the next, at least.
#define HEADROOM 1.15   // From a floor to the highest roof over a passage.
#define FOOTROOM 0.2    // What a passage may cut below its floor.
#define FLOOR 0.3       // From a passage's middle line down to its floor.
#define LEAST_PITCH 3.0 // Between junctions.
#define RIM 2.0         // Junctions keep this far from the landscape's edge.
#define STATION 0.9     // The length of the straight parts that a passage is made of.
#define LOOPS 0.2       // The share of the passages that the tree leaves out, and that are cut.
#define CHAMBERS 0.35   // The share of the junctions that are chambers.
#define GENTLE 0.4      // The mean gradient of a passage that is easy to walk.
#define STEEPEST 0.7    // The gradient of any one part that can be walked.
#define LANDING 1.0 // Passages are level this far from a junction, or else to its chamber's wall.
#define GIRTH 0.65  // Half of a passage's width, with its roughness.
#define WAYS 6      // In which a junction may be joined to later ones.
#define BENDS 12    // The ways of meandering that a passage tries.
#define BOWS 9      // The ways of bowing that a longer one tries.
#define BOW 0.25    // From each to the next on its side, in shares of the straight run.
#define FURTHEST 3  // In pitches: how far apart a longer way's ends may be.
#define HEADINGS 16 // The directions that an entrance tries.
#define PASSAGE_AREA 0.95  // The hollow that a junction brings, for each length of the pitch,
#define CHAMBER_VOLUME 2.0 // and apart from that. Both are measured.

typedef struct junction {
    karst_point floor;
    double landing_m;
    uint32_t parent;  // In the union-find forest.
    uint32_t members; // Of a root's tree, once all are joined.
    bool exists;
} junction;

typedef struct edge {
    uint32_t from, to;
    double weight;
} edge;

typedef struct planner {
    const karst_snapshot *snapshot;
    const karst_feature *rule;
    karst_recipe *plan;
    uint64_t seed, random;
    karst_box room; // Where floors may lie.
    double width_m, pitch_m, storey_m;
    double least_m, most_m; // The depths of floors.
    ks_key counts;          // Of the grid; y counts storeys, downwards.
    junction *junctions;
    ks_hollows hollows;
    uint32_t owner;             // The junction that the features in hand are reached from,
    KS_VEC(uint32_t) owners;    // and that of each of the plan's.
    KS_VEC(karst_point) course; // The floor of the passage in hand, at the ends of its parts.
    bool starved;
} planner;

static double uniform(planner *p, double low, double high) {
    return low + (high - low) * ks_random_unit(&p->random);
}

static double surface_y(const planner *p, karst_point at) {
    return ks_surface_height(p->snapshot, at.x, at.z);
}

static double run_between(karst_point a, karst_point b) {
    return ks_length((karst_point){b.x - a.x, 0.0, b.z - a.z});
}

static void add(planner *p, const karst_feature *feature) {
    p->starved |= !KS_PUSH(p->plan->context, p->plan->features, *feature) ||
                  !KS_PUSH(p->plan->context, p->owners, p->owner);
}

// A feature with the rule's rock and floor.
static karst_feature rough(const planner *p, karst_feature_kind kind) {
    karst_feature f = karst_feature_default(kind);
    f.roughness_m = 0.13 * p->width_m;
    f.ledges_m = 0.04 * p->width_m;
    f.scale_m = 1.1 * p->width_m;
    f.cover = p->rule->cover;
    return f;
}

// The grid.

static karst_result lay_grid(planner *p, karst_error *error) {
    const karst_feature *rule = p->rule;
    const ks_layout *layout = ks_layout_of(p->snapshot);
    const double width = p->width_m;
    if (width < 4.0 * layout->cell)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "width is %g m, but must be at least 4 cells, %g m", width,
                       4.0 * layout->cell);
    if (rule->max_depth_m - rule->min_depth_m < (HEADROOM + FOOTROOM) * width)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "caves %g m wide need %g m between `min_depth` and `max_depth`", width,
                       (HEADROOM + FOOTROOM) * width);

    // Find the room that there is, across the map and down to the bedrock.
    karst_box room = ks_box_grow(ks_rect_box(layout, layout->vertices), -RIM * width);
    room.min.x = ks_fmax(room.min.x, rule->at.x - rule->radius_m);
    room.min.z = ks_fmax(room.min.z, rule->at.z - rule->radius_m);
    room.max.x = ks_fmin(room.max.x, rule->at.x + rule->radius_m);
    room.max.z = ks_fmin(room.max.z, rule->at.z + rule->radius_m);
    room.min.y = layout->floor + KS_BEDROCK_M + FOOTROOM * width;
    if (ks_box_empty(room))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "there is no room for caves, which keep %g m from the landscape's edge",
                       RIM * width);
    p->room = room;
    p->least_m = rule->min_depth_m + HEADROOM * width;
    p->most_m = ks_fmin(rule->max_depth_m - FOOTROOM * width,
                        ks_surface_range(p->snapshot, layout, room).high - room.min.y);
    if (p->most_m < p->least_m)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the ground is too shallow for caves below a `min_depth` of %g m",
                       rule->min_depth_m);

    // Each junction must bring the hollow that the density asks of its box of ground:
    // density * pitch^2 * storey = area * pitch + volume. Sparse caves get fewer storeys, so that
    // they spread evenly.
    const double band = p->most_m - p->least_m + (HEADROOM + FOOTROOM) * width;
    const double storey = ks_fmax(STOREY, 0.45 / sqrt(rule->density)) * width;
    p->counts.y = ks_max(1, ks_floor(band / storey + 0.3));
    p->storey_m = band / p->counts.y;
    const double wanted = rule->density * p->storey_m / width;
    const double root = sqrt(PASSAGE_AREA * PASSAGE_AREA + 4.0 * wanted * CHAMBER_VOLUME);
    p->pitch_m = width * ks_fmax(LEAST_PITCH, (PASSAGE_AREA + root) / (2.0 * wanted));
    p->counts.x = ks_max(2, ks_round((room.max.x - room.min.x) / p->pitch_m + 0.5));
    p->counts.z = ks_max(2, ks_round((room.max.z - room.min.z) / p->pitch_m + 0.5));

    const double area = (room.max.x - room.min.x) * (room.max.z - room.min.z);
    const double cubic_widths = rule->density * area * band / (width * width * width);
    const double bricks = cubic_widths * 10.0 * (width / (KS_BRICK * layout->cell)) *
                          (1.0 + width / (KS_BRICK * layout->cell));
    const double junctions = (double)p->counts.x * p->counts.y * p->counts.z;
    if (bricks > KARST_MAX_CAVE_BRICKS || junctions > KARST_MAX_CAVE_BRICKS)
        return KS_FAIL(
            error, KARST_ERR_LIMIT,
            "these caves would take about %.0f million bricks, but may take %d: give them a "
            "`radius`, or less `density`",
            ks_fmax(bricks, junctions) / 1e6, KARST_MAX_CAVE_BRICKS / 1000000);
    return KARST_OK;
}

static uint32_t index_of(const planner *p, ks_key at) {
    return (uint32_t)((at.y * p->counts.z + at.z) * p->counts.x + at.x);
}

static ks_key key_of(const planner *p, uint32_t index) {
    const int32_t i = (int32_t)index;
    return (ks_key){i % p->counts.x, i / (p->counts.x * p->counts.z),
                    i / p->counts.x % p->counts.z};
}

static karst_point within_room(const planner *p, karst_point at) {
    return (karst_point){ks_fclamp(at.x, p->room.min.x, p->room.max.x), at.y,
                         ks_fclamp(at.z, p->room.min.z, p->room.max.z)};
}

// Keeps a floor at the rule's depths. The roof counts at the lowest ground over the passage.
static karst_point confine(const planner *p, karst_point floor) {
    floor = within_room(p, floor);
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (int32_t i = 0; i < 4; i++) {
        const karst_point by = {i & 1 ? 0.5 : -0.5, 0.0, i & 2 ? 0.5 : -0.5};
        const double y = surface_y(p, ks_add(floor, ks_scale(by, p->width_m)));
        low = ks_fmin(low, y), high = ks_fmax(high, y);
    }
    floor.y = ks_fmin(ks_fmax(floor.y, ks_fmax(high - p->most_m, p->room.min.y)), low - p->least_m);
    return floor;
}

static junction place_junction(planner *p, uint32_t index) {
    const ks_key key = key_of(p, index);
    const karst_point side = ks_sub(p->room.max, p->room.min);
    karst_point at = p->room.min;
    at.x += side.x * (key.x + uniform(p, 0.2, 0.8)) / p->counts.x;
    at.z += side.z * (key.z + uniform(p, 0.2, 0.8)) / p->counts.z;
    const double play = ks_fmax(0.0, p->storey_m - (HEADROOM + FOOTROOM) * p->width_m);
    at.y = surface_y(p, at) - p->least_m - key.y * p->storey_m - play * uniform(p, 0.3, 0.9);
    const bool exists = at.y >= p->room.min.y && run_between(at, p->rule->at) <= p->rule->radius_m;
    return (junction){confine(p, at), LANDING * p->width_m, index, 0, exists};
}

// Passages.

static double radius_at(const planner *p, karst_point floor) {
    const karst_point at = ks_scale(floor, 0.3 / p->width_m);
    return p->width_m * (0.52 + 0.14 * ks_noise3(p->seed, at.x, at.y, at.z));
}

static void add_part(planner *p, karst_point from, karst_point to) {
    karst_feature f = rough(p, KARST_FEATURE_PASSAGE);
    const karst_point lift = {0.0, FLOOR * p->width_m, 0.0};
    f.at = ks_add(from, lift);
    f.to = ks_add(to, lift);
    f.floor_m = lift.y;
    f.radius_m = radius_at(p, from);
    f.taper = radius_at(p, to) / f.radius_m;
    add(p, &f);
}

static ks_hollow passage_at(const planner *p, karst_point floor) {
    return (ks_hollow){floor, GIRTH * p->width_m, (HEADROOM + FOOTROOM) * p->width_m};
}

static void extend_course(planner *p, karst_point floor) {
    p->starved |= !KS_PUSH(p->plan->context, p->course, floor);
}

static bool is_too_steep(const planner *p, size_t part) {
    const karst_point *ends = p->course.items + part;
    return fabs(ends[1].y - ends[0].y) > STEEPEST * run_between(ends[0], ends[1]);
}

// Counts what would keep someone from walking the course, or from walking what it cuts into. It
// stops at `enough`.
static int32_t count_faults(const planner *p, int32_t enough) {
    int32_t faults = 0;
    for (size_t i = 1; i < p->course.count; i++) faults += is_too_steep(p, i - 1);
    for (size_t i = 1; i < p->course.count && faults < enough; i++)
        faults += ks_hollows_clashes(&p->hollows, passage_at(p, p->course.items[i]));
    return faults;
}

static void cut_course(planner *p) {
    for (size_t i = 1; i < p->course.count; i++) {
        add_part(p, p->course.items[i - 1], p->course.items[i]);
        p->starved |= !ks_hollows_add(&p->hollows, passage_at(p, p->course.items[i]));
    }
}

// One of the courses that a passage may take.
typedef struct bend {
    uint64_t seed; // Of its meanders.
    double bow;    // How far its middle lies to the side, in shares of the straight run.
} bend;

// It meanders from side to side, and is level at both ends so that floors meet without a step.
static void plot_passage(planner *p, const junction *from, const junction *to, bend how) {
    const karst_point way = ks_sub(to->floor, from->floor);
    const double run = ks_fmax(run_between(from->floor, to->floor), 0.01);
    const karst_point across = {-way.z / run, 0.0, way.x / run};
    const double about_m = ks_length(way) * sqrt(1.0 + 6.0 * how.bow * how.bow);
    const int32_t parts = ks_max(2, ks_ceil(about_m / (STATION * p->width_m)));

    // Lay it out as seen from above. For now each y is the length so far.
    karst_point last = {from->floor.x, 0.0, from->floor.z};
    p->course.count = 0;
    extend_course(p, from->floor);
    for (int32_t i = 1; i < parts; i++) {
        const double t = (double)i / parts, along = t * run / p->width_m;
        const double room = ks_fmin(ks_smoothstep(0.0, 3.0, along),
                                    ks_smoothstep(0.0, 3.0, run / p->width_m - along));
        const double aside = 2.6 * room * ks_fractal2(how.seed, 0.16 * along + 0.3, 0.4, 2, 0.4);
        karst_point at = ks_add(from->floor, ks_scale(way, t));
        at = ks_add(at, ks_scale(across, aside * p->width_m + 4.0 * t * (1.0 - t) * how.bow * run));
        at = within_room(p, at);
        at.y = last.y + run_between(last, at);
        extend_course(p, last = at);
    }

    // Spread the climb evenly between the landings.
    const double length = ks_fmax(last.y + run_between(last, to->floor), 0.01);
    const double margin_m = (GIRTH + 0.1) * p->width_m;
    const double start = ks_fmin(from->landing_m + margin_m, 0.4 * length),
                 end = length - ks_fmin(to->landing_m + margin_m, 0.4 * length);
    for (size_t i = 1; i < p->course.count; i++) {
        karst_point *at = &p->course.items[i];
        at->y = from->floor.y + way.y * ks_fclamp((at->y - start) / (end - start), 0.0, 1.0);
        *at = confine(p, *at);
    }
    extend_course(p, to->floor);
}

// Cuts the first of a few courses that has no faults. False if there is none.
static bool add_passage(planner *p, uint32_t from, uint32_t to, bool bows) {
    for (int32_t i = 0; i < (bows ? BOWS : BENDS); i++) {
        const int32_t side = i & 1 ? -(i + 1) / 2 : i / 2;
        plot_passage(p, &p->junctions[from], &p->junctions[to],
                     (bend){ks_random(&p->random), bows ? side * BOW : 0.0});
        if (count_faults(p, 1)) continue;
        p->owner = from;
        cut_course(p);
        return true;
    }
    return false;
}

static uint32_t root_of(junction *junctions, uint32_t index) {
    while (junctions[index].parent != index)
        index = junctions[index].parent = junctions[junctions[index].parent].parent;
    return index;
}

static int lighter_first(const void *first, const void *second) {
    const edge *a = first, *b = second;
    if (a->weight != b->weight) return a->weight < b->weight ? -1 : 1;
    return a->from != b->from ? (a->from < b->from ? -1 : 1) : (a->to > b->to) - (a->to < b->to);
}

// The ways that a junction may be joined: two along its storey, and ramps down across the
// diagonals, where no other passage lies over them. Weights from 8 up are too steep to walk with
// ease.
static size_t list_edges(planner *p, uint32_t from, edge *edges) {
    const ks_key at = key_of(p, from);
    ks_key ends[WAYS] = {{at.x + 1, at.y, at.z}, {at.x, at.y, at.z + 1}};
    for (int32_t i = 2; i < WAYS; i++)
        ends[i] = (ks_key){at.x + (i & 1 ? -1 : 1), at.y + 1, at.z + (i & 2 ? -1 : 1)};
    const ks_span grid = {{0, 0, 0}, {p->counts.x - 1, p->counts.y - 1, p->counts.z - 1}};
    size_t count = 0;
    for (int32_t i = 0; i < WAYS && p->junctions[from].exists; i++) {
        if (!ks_span_holds(grid, ends[i]) || !p->junctions[index_of(p, ends[i])].exists) continue;
        const uint32_t to = index_of(p, ends[i]);
        const karst_point a = p->junctions[from].floor, b = p->junctions[to].floor;
        const double gradient = fabs(b.y - a.y) / ks_fmax(run_between(a, b), 0.01);
        const double chance = uniform(p, 0.0, i >= 2 ? 8.0 : 1.0);
        edges[count++] = (edge){from, to, gradient > GENTLE ? 8.0 + gradient : chance};
    }
    return count;
}

// Tries each junction of any storey that lies `pitches` from this one, and is still apart from it.
static void join_further(planner *p, uint32_t from, int32_t pitches) {
    const ks_key at = key_of(p, from);
    const ks_span grid = {{0, 0, 0}, {p->counts.x - 1, p->counts.y - 1, p->counts.z - 1}};
    ks_span near = ks_span_meet(ks_span_grow((ks_span){at, at}, pitches), grid);
    near.min.y = 0, near.max.y = grid.max.y;
    for (ks_key key = near.min; key.y <= near.max.y; key.y++) {
        for (key.z = near.min.z; key.z <= near.max.z; key.z++) {
            for (key.x = near.min.x; key.x <= near.max.x; key.x++) {
                const uint32_t to = index_of(p, key);
                if (to <= from || !p->junctions[to].exists ||
                    ks_max(abs(key.x - at.x), abs(key.z - at.z)) != pitches)
                    continue;
                const uint32_t a = root_of(p->junctions, from), b = root_of(p->junctions, to);
                const karst_point start = p->junctions[from].floor, end = p->junctions[to].floor;
                if (a != b && fabs(end.y - start.y) <= run_between(start, end) &&
                    add_passage(p, from, to, true))
                    p->junctions[a].parent = b;
            }
        }
    }
}

static void join_junctions(planner *p, uint32_t count, edge *edges) {
    size_t edge_count = 0;
    for (uint32_t i = 0; i < count; i++) edge_count += list_edges(p, i, edges + edge_count);
    qsort(edges, edge_count, sizeof *edges, lighter_first);
    for (const edge *way = edges; way < edges + edge_count; way++) {
        const uint32_t a = root_of(p->junctions, way->from), b = root_of(p->junctions, way->to);
        const bool is_loop = way->weight < 1.0 && a == b && uniform(p, 0.0, 1.0) < LOOPS;
        if ((a != b || is_loop) && add_passage(p, way->from, way->to, false))
            p->junctions[a].parent = b;
    }
    for (int32_t pitches = 1; pitches <= FURTHEST; pitches++)
        for (uint32_t i = 0; i < count; i++)
            if (p->junctions[i].exists) join_further(p, i, pitches);
}

// Drops the junctions that no one could walk to from the largest part, and all their features.
static void keep_largest_part(planner *p, uint32_t count) {
    uint32_t largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t root = root_of(p->junctions, i);
        p->junctions[root].members += p->junctions[i].exists;
        if (p->junctions[root].members > p->junctions[largest].members) largest = root;
    }
    for (uint32_t i = 0; i < count; i++)
        p->junctions[i].exists &= root_of(p->junctions, i) == largest;
    if (p->starved) return;
    size_t kept = 0;
    for (size_t i = 0; i < p->plan->features.count; i++)
        if (p->junctions[p->owners.items[i]].exists)
            p->plan->features.items[kept++] = p->plan->features.items[i];
    p->plan->features.count = kept;
}

// Entrances.

// A ramp that leaves a junction level and climbs to daylight. False if it leaves the landscape
// first.
static bool plot_ramp(planner *p, const junction *from, int32_t heading) {
    const ks_layout *layout = ks_layout_of(p->snapshot);
    const karst_box land = ks_box_grow(ks_rect_box(layout, layout->vertices), -p->width_m);
    const double angle = (heading + 0.5) * (2.0 * KS_PI / HEADINGS);
    p->course.count = 0;
    for (int32_t part = 0; !p->starved; part++) {
        const double run = part * STATION * p->width_m;
        const double rise = GENTLE * ks_fmax(0.0, run - from->landing_m - GIRTH * p->width_m);
        const karst_point at =
            ks_add(from->floor, (karst_point){run * ks_cos(angle), rise, run * ks_sin(angle)});
        if (!ks_boxes_touch(land, (karst_box){at, at})) return false;
        extend_course(p, at);
        if (at.y >= surface_y(p, at)) return true;
    }
    return false;
}

// Takes the shortest of the ramps with the fewest faults, which must be none unless it `must`.
static bool add_entrance(planner *p, const junction *from, bool must) {
    const int32_t first = (int32_t)uniform(p, 0.0, HEADINGS);
    int32_t best = -1, fewest = must ? INT32_MAX : 0;
    size_t shortest = SIZE_MAX;
    for (int32_t heading = first; heading < first + HEADINGS; heading++) {
        if (!plot_ramp(p, from, heading)) continue;
        const int32_t faults = count_faults(p, INT32_MAX);
        if (faults > fewest || (faults == fewest && p->course.count >= shortest)) continue;
        best = heading, fewest = faults, shortest = p->course.count;
    }
    if (best < 0 || !plot_ramp(p, from, best)) return false;
    cut_course(p);
    return true;
}

// Spreads them evenly over the top storey's junctions, starting with one at once. Gives their
// count.
static int32_t add_entrances(planner *p, bool must) {
    const uint32_t count = (uint32_t)(p->counts.x * p->counts.z);
    const uint32_t first = (uint32_t)uniform(p, 0.0, count);
    int32_t made = 0;
    double owed = 1.0;
    for (uint32_t i = 0; i < count; i++) {
        const junction *at = &p->junctions[(first + i) % count];
        if (!at->exists) continue;
        if (owed >= 1.0 && add_entrance(p, at, must)) owed -= 1.0, made++;
        owed += p->rule->entrances;
    }
    return made;
}

// Chambers.

// A stalactite, and under some a stalagmite. They stand off the middle, where passages meet.
static void add_dripstone(planner *p, const karst_feature *chamber) {
    const double angle = uniform(p, 0.0, 2.0 * KS_PI), out = uniform(p, 0.5, 0.75);
    const double radius = 0.5 * ks_fmin(chamber->size_m.x, chamber->size_m.z) * out;
    const double height = 0.5 * chamber->size_m.y + chamber->floor_m;
    karst_feature f = rough(p, KARST_FEATURE_SPIRE);
    f.radius_m = p->width_m * uniform(p, 0.13, 0.2);
    f.roughness_m = 0.15 * f.radius_m;
    f.ledges_m = 0.0;
    f.cover = 0;
    f.taper = 0.25;
    f.at = ks_add(chamber->at, (karst_point){radius * ks_cos(angle), 0.5 * chamber->size_m.y,
                                             radius * ks_sin(angle)});
    const ks_strata *strata = ks_strata_of(p->snapshot);
    f.material = strata->materials[strata->count - 1];
    f.to = f.at;
    f.to.y -= height * uniform(p, 0.35, 0.55);
    add(p, &f);
    if (uniform(p, 0.0, 1.0) < 0.5) return;
    f.at.y = chamber->at.y - chamber->floor_m - 0.5 * f.radius_m;
    f.to.y = f.at.y + height * uniform(p, 0.2, 0.4);
    add(p, &f);
}

// A chamber is as high as its storey and the ground over it allow.
static void add_chamber(planner *p, junction *at) {
    const karst_point floor = at->floor;
    karst_feature f = rough(p, KARST_FEATURE_CHAMBER);
    f.size_m.x = p->width_m * uniform(p, 2.2, 3.4);
    f.size_m.z = p->width_m * uniform(p, 2.0, 2.8);
    f.turn_deg.y = uniform(p, 0.0, 180.0);
    double roof_y = floor.y + ks_fmin(p->width_m * uniform(p, 1.3, 1.9), 0.75 * p->storey_m);
    for (int32_t i = 0; i < 4; i++) {
        const karst_point by = {i & 1 ? 0.8 : -0.8, 0.0, i & 2 ? 0.8 : -0.8};
        const double top_y = surface_y(p, ks_add(floor, ks_scale(by, p->width_m)));
        roof_y = ks_fmin(roof_y, top_y - p->rule->min_depth_m - f.roughness_m - f.ledges_m);
    }
    const ks_hollow hollow = {floor, 0.5 * ks_fmax(f.size_m.x, f.size_m.z),
                              roof_y - floor.y + FOOTROOM * p->width_m};
    if (roof_y - floor.y < 0.8 * p->width_m || ks_hollows_clashes(&p->hollows, hollow)) return;
    p->starved |= !ks_hollows_add(&p->hollows, hollow);
    at->landing_m = hollow.radius_m;
    f.floor_m = 0.25 * (roof_y - floor.y);
    f.size_m.y = 6.0 * f.floor_m;
    f.at = (karst_point){floor.x, floor.y + f.floor_m, floor.z};
    add(p, &f);
    for (int32_t left = (int32_t)uniform(p, 2.0, 7.0); left > 0; left--) add_dripstone(p, &f);
}

// Chambers come before passages, which then clear their way through the dripstones.
static void plan_all(planner *p, uint32_t count, edge *edges) {
    for (uint32_t i = 0; i < count; i++) {
        p->junctions[i] = place_junction(p, i);
        if (p->junctions[i].exists)
            p->starved |= !ks_hollows_add(&p->hollows, passage_at(p, p->junctions[i].floor));
    }
    for (p->owner = 0; p->owner < count; p->owner++)
        if (p->junctions[p->owner].exists && uniform(p, 0.0, 1.0) < CHAMBERS)
            add_chamber(p, &p->junctions[p->owner]);
    join_junctions(p, count, edges);
    keep_largest_part(p, count);
    if (p->rule->entrances > 0.0 && !add_entrances(p, false) && !add_entrances(p, true) &&
        !p->starved)
        karst_context_note(p->plan->context,
                           "the caves have no entrance, since a ramp would leave the landscape");
}

karst_result ks_caves_plan(const karst_snapshot *snapshot, const karst_feature *rule, uint64_t seed,
                           karst_recipe *plan, karst_error *error) {
    planner p = {.snapshot = snapshot,
                 .rule = rule,
                 .plan = plan,
                 .seed = seed,
                 .random = seed,
                 .width_m = rule->width_m,
                 .hollows = {.context = plan->context,
                             .cube_m = 3.4 * rule->width_m,
                             .step_m = 0.07 * rule->width_m}};
    KS_TRY(lay_grid(&p, error));
    const uint32_t count = (uint32_t)(p.counts.x * p.counts.y * p.counts.z);
    p.junctions = ks_alloc_zero(plan->context, KARST_OWNER_SCRATCH, count, sizeof *p.junctions);
    edge *edges = ks_alloc(plan->context, KARST_OWNER_SCRATCH, count, WAYS * sizeof *edges);
    p.starved = !p.junctions || !edges;
    if (!p.starved) plan_all(&p, count, edges);
    ks_hollows_free(&p.hollows);
    ks_free(plan->context, p.course.items);
    ks_free(plan->context, p.owners.items);
    ks_free(plan->context, edges);
    ks_free(plan->context, p.junctions);
    return p.starved ? KS_NO_MEMORY(error) : KARST_OK;
}
