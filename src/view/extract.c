// extract.c: meshes a whole snapshot in one call, for export and still pictures.
#include <karst/params.h>

#include "base/stream.h"
#include "land/bounds.h"
#include "node/assemble.h"
#include "node/scratch.h"
#include "store/bulk.h"
#include "view/levels.h"

#define NODES_PER_THREAD 32 // Built and not yet taken, which bounds the memory.
#define GENERATION 8192     // The most nodes that are surveyed before any is split.
#define SURVEYS_A_JOB 128
#define MOST_COUNTED 256 // Bricks along a side of a box. In a wider one they are only estimated.
#define BALANCE_NODES 6  // No split further off than so many of its widths changes a leaf's mesh.
#define RIM_COARSER 2    // Levels by which an automatic export's walls may be coarser.

typedef struct built {
    karst_mesh *mesh;
    karst_result result;
} built;

typedef struct extraction {
    karst_extract_def def;
    ks_field field;
    int32_t coarsest, landscape_level;
    double reach_m; // The cut is chosen only this far around the select box.
    ks_cut cut;
    ks_nodes leaves;
    ks_buffers buffers;
    built *results; // A ring of `room`.
    size_t room;
    karst_mesh_fn *take;
    void *user;
    karst_result result;
    karst_error *error;
} extraction;

static const char *const level_choices[] = {"auto", "one", "eye", NULL};
static const karst_param fields[] = {
    {"levels", KARST_PARAM_CHOICE, offsetof(karst_extract_def, levels), 0, 0, "", "",
     level_choices},
    {"level", KARST_PARAM_INTEGER, offsetof(karst_extract_def, level), 0, KARST_MAX_LEVEL, "", "",
     NULL},
    {"eye", KARST_PARAM_POINT, offsetof(karst_extract_def, eye), -1e12, 1e12, "m", "", NULL},
    {"detail", KARST_PARAM_NUMBER, offsetof(karst_extract_def, detail), 0.25, 32, "", "", NULL},
    {"arrays", KARST_PARAM_INTEGER, offsetof(karst_extract_def, arrays), 1, 3, "", "", NULL},
};

static karst_result prepare(const karst_snapshot *snapshot, const karst_extract_def *def,
                            extraction *e, karst_error *error) {
    *e = (extraction){.def = karst_extract_def_default(), .field = ks_field_of(snapshot)};
    KS_TRY(karst_def_read(&e->def, sizeof e->def, def, error));
    KS_TRY(karst_params_check((karst_params){fields, KS_COUNT(fields)}, &e->def, error));
    if (ks_box_empty(e->def.clip))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the clip box is empty or not a number");
    if (ks_box_empty(e->def.select))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the select box is empty or not a number");
    e->field.clip = e->def.clip;
    e->coarsest = ks_coarsest_level(&e->field);
    const ks_layout *layout = e->field.layout;
    const double spacing = ks_fmin(layout->spacing_x, layout->spacing_z) * (1.0 + 1e-9);
    while (e->landscape_level < e->coarsest && ks_cell_m(layout, e->landscape_level + 1) <= spacing)
        e->landscape_level++;
    return KARST_OK;
}

static bool count_block(void *user, ks_key key, const ks_block *block) {
    (void)key;
    *(double *)user += block->size > sizeof(ks_brick); // A uniform brick holds no surface.
    return true;
}

static double bricks_with_surface(const ks_tree *tree, ks_span keys) {
    double bricks = 0.0;
    const ks_span there = ks_span_meet(keys, ks_tree_bounds(tree));
    if (ks_span_empty(there)) return bricks;
    if (ks_max(there.max.x - there.min.x, there.max.z - there.min.z) < MOST_COUNTED) {
        ks_tree_scan(tree, keys, count_block, &bricks);
        return bricks;
    }
    // Each has at least one plane of samples.
    const ks_summary sum = ks_pages_summary(tree, keys);
    const double blocks = (double)sum.blocks;
    return ks_fmin(blocks, ((double)sum.bytes - blocks * sizeof(ks_brick)) / KS_BRICK_SAMPLES);
}

// The factors are what rolling ground and round caves give.
static double estimate(const extraction *e) {
    const ks_layout *layout = e->field.layout;
    if (e->def.levels == KARST_LEVELS_EYE)
        return 30000.0 * (e->def.detail + 0.5) * (e->def.detail + 0.5) * (e->coarsest + 1);

    // The landscape's part, from its sides x, y and z and its relief, all in cells.
    const karst_box land = ks_rect_box(layout, layout->vertices);
    karst_box box = {{ks_fmax(e->def.clip.min.x, e->def.select.min.x), e->def.clip.min.y,
                      ks_fmax(e->def.clip.min.z, e->def.select.min.z)},
                     {ks_fmin(e->def.clip.max.x, e->def.select.max.x), e->def.clip.max.y,
                      ks_fmin(e->def.clip.max.z, e->def.select.max.z)}};
    const bool one = e->def.levels == KARST_LEVELS_ONE;
    const double cell = ks_cell_m(layout, one ? e->def.level : e->landscape_level);
    const double x =
        ks_fmax(0.0, ks_fmin(land.max.x, box.max.x) - ks_fmax(land.min.x, box.min.x)) / cell;
    const double z =
        ks_fmax(0.0, ks_fmin(land.max.z, box.max.z) - ks_fmax(land.min.z, box.min.z)) / cell;
    const ks_bounds heights = ks_bounds_of(e->field.snapshot, layout, ks_box_rect(layout, box));
    const double y =
        (ks_height_m(layout, (heights.low + heights.high) / 2.0) - layout->floor) / cell;
    const double relief = (heights.high - heights.low) * ks_step_m(layout) / cell;
    double triangles = 2.8 * x * z + 2.0 * relief * ks_fmin(x, z);
    if (e->def.solid)
        triangles += (2.0 * x * z + 4.0 * (x + z) * y) / (one ? 1.0 : 1 << 2 * RIM_COARSER);

    // The edits' part, from the bricks that may hold surface.
    const int32_t level = one ? e->def.level : 0;
    const double per_brick = 1.0 / (ks_cell_m(layout, level) * KS_BRICK);
    box = (karst_box){ks_scale(box.min, per_brick), ks_scale(box.max, per_brick)};
    const ks_span keys = {{ks_floor(box.min.x), ks_floor(box.min.y), ks_floor(box.min.z)},
                          {ks_floor(box.max.x), ks_floor(box.max.y), ks_floor(box.max.z)}};
    return triangles +
           80.0 * bricks_with_surface(e->field.snapshot->trees[KS_BRICKS + level], keys);
}

static double width_of(const extraction *e, int32_t level) {
    return ks_cell_m(e->field.layout, level) * KS_NODE;
}

static bool is_in_reach(const extraction *e, karst_node node) {
    const double width = width_of(e, node.level);
    const karst_box box = ks_box_grow(e->def.select, e->reach_m);
    return node.x * width <= box.max.x && (node.x + 1) * width >= box.min.x &&
           node.z * width <= box.max.z && (node.z + 1) * width >= box.min.z;
}

static bool wants_split(const extraction *e, karst_node node) {
    if (!is_in_reach(e, node)) return false;
    if (node.level > e->coarsest || e->def.levels == KARST_LEVELS_EYE)
        return ks_split_is_due(node, e->coarsest, ks_node_distance(&e->field, node, e->def.eye),
                               e->def.detail) &&
               ks_split_reasons(&e->field, node, e->coarsest);
    if (!node.level) return false;
    const uint32_t found = ks_inner_survey(&e->field, node, 0);
    return found & KS_MAY_EDITS || (found & KS_MAY_SURFACE && node.level > e->landscape_level) ||
           (found & KS_MAY_RIM && node.level > e->landscape_level + RIM_COARSER);
}

// Whether the lowest corner of any of a node's leaves, which lie up to `reach` widths from its
// own, can be in the select box.
static bool is_selected(const extraction *e, karst_node node, int32_t reach) {
    const double width = width_of(e, node.level);
    const karst_box box = e->def.select;
    return node.x * width < box.max.x && (node.x + reach) * width >= box.min.x &&
           node.y * width < box.max.y && (node.y + reach) * width >= box.min.y &&
           node.z * width < box.max.z && (node.z + reach) * width >= box.min.z;
}

// One generation of the nodes that might be split: the top ones, then the children of each split.
typedef struct generation {
    const extraction *e;
    ks_nodes split;
    size_t first, end;
    bool wanted[GENERATION];
} generation;

static karst_node candidate(const generation *g, size_t i) {
    return i < KS_TOP_COUNT
               ? ks_top_node((int32_t)i)
               : ks_node_child(g->split.items[(i - KS_TOP_COUNT) / 8], (int32_t)(i % 8));
}

static void survey_some(void *user, size_t index, int32_t lane) {
    (void)lane;
    generation *g = user;
    const size_t first = g->first + index * SURVEYS_A_JOB;
    for (size_t i = first; i < first + SURVEYS_A_JOB && i < g->end; i++)
        g->wanted[i - g->first] = wants_split(g->e, candidate(g, i));
}

// The children of every split are looked at, also of those made for balance, as a view does.
static bool choose(extraction *e) {
    karst_context *context = e->field.snapshot->context;
    generation g = {.e = e};
    bool ok = true;
    for (; ok && g.first < KS_TOP_COUNT + 8 * g.split.count; g.first = g.end) {
        const size_t known = KS_TOP_COUNT + 8 * g.split.count;
        g.end = known - g.first < GENERATION ? known : g.first + GENERATION;
        karst_context_for_each(context, (g.end - g.first + SURVEYS_A_JOB - 1) / SURVEYS_A_JOB,
                               survey_some, &g);
        for (size_t i = g.first; ok && i < g.end; i++)
            ok = !g.wanted[i - g.first] ||
                 ks_cut_split(context, &e->cut, candidate(&g, i), &g.split);
    }
    ks_free(context, g.split.items);
    return ok;
}

static uint32_t wanted_by(const extraction *e) {
    return e->def.solid ? KS_MAY_ANY : KS_MAY_SHOW;
}

static bool list_leaves(extraction *e, karst_node node) {
    const bool one = e->def.levels == KARST_LEVELS_ONE;
    const bool inner = one ? node.level > e->def.level : ks_cut_is_split(&e->cut, node);
    if (!is_selected(e, node, inner)) return true;
    if (!inner) return KS_PUSH(e->field.snapshot->context, e->leaves, node);
    if (one && !(ks_inner_survey(&e->field, node, e->def.level) & wanted_by(e))) return true;
    bool ok = true;
    for (int32_t i = 0; ok && i < 8; i++) ok = list_leaves(e, ks_node_child(node, i));
    return ok;
}

// How far around the select box the cut must be right, for these leaves to be those of the whole.
static double reach_needed(const extraction *e) {
    double reach_m = e->reach_m;
    for (size_t i = 0; i < e->leaves.count; i++) {
        const karst_node leaf = e->leaves.items[i];
        const double needed_m = BALANCE_NODES * width_of(e, leaf.level);
        if (needed_m > reach_m && ks_leaf_survey(&e->field, leaf) & wanted_by(e))
            reach_m = needed_m;
    }
    return reach_m;
}

// One tile of an export must not cost the whole map. So the cut is chosen near it, and again over
// more ground if that gives it wide leaves, as the floor has.
static bool find_leaves(extraction *e) {
    const bool one = e->def.levels == KARST_LEVELS_ONE;
    const karst_box select = e->def.select;
    const bool near =
        e->def.levels == KARST_LEVELS_AUTO && (isfinite(select.min.x) || isfinite(select.max.x) ||
                                               isfinite(select.min.z) || isfinite(select.max.z));
    e->reach_m = near ? BALANCE_NODES * width_of(e, e->landscape_level) : HUGE_VAL;
    for (;;) {
        bool ok = one || choose(e);
        for (int32_t i = 0; ok && i < KS_TOP_COUNT; i++) ok = list_leaves(e, ks_top_node(i));
        const double reach_m = ok && near ? reach_needed(e) : e->reach_m;
        if (reach_m == e->reach_m) return ok;
        e->reach_m = reach_m;
        e->leaves.count = 0;
        ks_map_clear(&e->cut.split);
    }
}

static void build_leaf(void *user, size_t index) {
    extraction *e = user;
    const karst_snapshot *snapshot = e->field.snapshot;
    const karst_node node = e->leaves.items[index];
    built *out = &e->results[index % e->room];
    *out = (built){NULL, KARST_OK};
    const bool one = e->def.levels == KARST_LEVELS_ONE;
    if (!((one ? ks_inner_survey(&e->field, node, node.level) : ks_leaf_survey(&e->field, node)) &
          wanted_by(e)))
        return;
    const ks_neighbours neighbours = one ? 0 : ks_cut_neighbours(&e->cut, node);
    const ks_build how = one                          ? KS_BUILD_MANIFOLD
                         : ks_any_coarser(neighbours) ? KS_BUILD_SEAMS
                                                      : KS_BUILD_PLAIN;
    const ks_surface *surface = NULL;
    ks_scratch *scratch = ks_scratch_take(snapshot->context);
    const bool ok = scratch && ks_surface_build(&e->field, node, how, scratch, &surface, NULL) &&
                    (!surface || ks_mesh_assemble(snapshot, surface,
                                                  (ks_assembly){.neighbours = neighbours,
                                                                .arrays = e->def.arrays,
                                                                .solid = e->def.solid != 0},
                                                  scratch, &e->buffers, &out->mesh));
    out->result = ok                               ? KARST_OK
                  : scratch && scratch->overflowed ? KARST_ERR_LIMIT
                                                   : KARST_ERR_MEMORY;
    ks_surface_release(snapshot->context, surface);
    ks_scratch_give(snapshot->context, scratch);
}

static karst_result deliver(const built *b, karst_mesh_fn *take, void *user, karst_error *error) {
    if (b->result == KARST_ERR_MEMORY) return KS_NO_MEMORY(error);
    if (b->result != KARST_OK)
        return KS_FAIL(error, b->result,
                       "the ground is too finely checkered for a manifold mesh: turn the world's "
                       "filter on, or use a coarser level");
    return b->mesh ? take(user, b->mesh, error) : KARST_OK;
}

static bool take_leaf(void *user, size_t index) {
    extraction *e = user;
    const built *b = &e->results[index % e->room];
    e->result = ks_reads_check(e->field.snapshot->context, e->result, e->error);
    if (e->result == KARST_OK) e->result = deliver(b, e->take, e->user, e->error);
    ks_buffer_give(&e->buffers, b->mesh);
    const size_t done = index + 1;
    if (e->result == KARST_OK && (done % NODES_PER_THREAD == 0 || done == e->leaves.count))
        e->result = ks_progress_report(e->def.progress, "Meshing",
                                       (double)done / (double)e->leaves.count, e->error);
    return e->result == KARST_OK;
}

static karst_result build_all(extraction *e, karst_mesh_fn *take, void *user, karst_error *error) {
    karst_context *context = e->field.snapshot->context;
    e->room = (size_t)context->threads * NODES_PER_THREAD;
    e->results = ks_alloc(context, KARST_OWNER_SCRATCH, e->room, sizeof(built));
    if (!e->results) return KS_NO_MEMORY(error);
    e->take = take, e->user = user, e->error = error;
    ks_buffers_init(&e->buffers, context, KARST_OWNER_MESHES, 32);
    ks_stream_run(context, &(ks_stream){e->leaves.count, e->room, build_leaf, take_leaf, e});
    ks_buffers_destroy(&e->buffers);
    ks_free(context, e->results);
    return e->result;
}

karst_result karst_snapshot_extract(const karst_snapshot *snapshot, const karst_extract_def *def,
                                    karst_mesh_fn *take, void *user, karst_error *error) {
    extraction e;
    KS_TRY(prepare(snapshot, def, &e, error));
    if (!take) return KS_FAIL(error, KARST_ERR_ARGUMENT, "take is NULL");
    const double expected = estimate(&e);
    if (expected > (double)e.def.max_triangles)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the mesh would have about %.0f million triangles, past the limit of %g "
                       "million: choose a coarser level or a region",
                       expected / 1e6, (double)e.def.max_triangles / 1e6);
    const karst_result result =
        find_leaves(&e) ? build_all(&e, take, user, error) : KS_NO_MEMORY(error);
    ks_map_free(snapshot->context, &e.cut.split);
    ks_free(snapshot->context, e.leaves.items);
    return ks_reads_check(snapshot->context, result, error);
}

karst_result karst_snapshot_estimate_triangles(const karst_snapshot *snapshot,
                                               const karst_extract_def *def, double *triangles,
                                               karst_error *error) {
    extraction e;
    KS_TRY(prepare(snapshot, def, &e, error));
    *triangles = estimate(&e);
    return ks_reads_check(snapshot->context, KARST_OK, error);
}
