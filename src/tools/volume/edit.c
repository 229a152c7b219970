// edit.c: splits a tool's reach into jobs of a few bricks, edits them on the workers, and stores
// the results in order. Workers only read the draft; it is written between batches.
#include "tools/volume/edit.h"

#include <string.h>

#include "land/components.h"
#include "land/materials.h"
#include "store/spill.h"
#include "tools/volume/crumbs.h"
#include "tools/volume/ground.h"
#include "tools/volume/piles.h"

#define JOB_HEIGHT 8
#define JOB_BRICKS (KS_GROUND_BRICKS * KS_GROUND_BRICKS * JOB_HEIGHT)
#define JOBS_A_THREAD 16 // In one batch.

typedef struct new_brick {
    ks_key key;
    const ks_block *block;
    const ks_block *pile; // Retained, since a job's pins end with it. `block` lies on it, if any.
} new_brick;

typedef struct job {
    ks_span bricks;
    bool ok;
    size_t made_count, pieces_count;
    ks_tally tally;
    new_brick made[JOB_BRICKS];
    ks_pieces pieces[JOB_BRICKS];
} job;

typedef struct edit {
    karst_snapshot *draft;
    const ks_brick_tool *tool;
    ks_field field;
    ks_tally *tally;
    uint8_t undiggable[255];
    int32_t undiggable_count;
    job *jobs;
    size_t count, capacity;
} edit;

// Inside a large brush most bricks are uniform and like the one before. This is what the tool did
// to the last such brick, so that the next costs no samples and shares the block.
typedef struct uniform_result {
    ks_cover cover; // KS_MISSES while there is none.
    bool changed;
    ks_brick brick;
    int32_t value, material; // The landscape's.
    const ks_block *block;   // Borrowed from the job.
    uint8_t values[2], materials[2];
} uniform_result;

typedef struct worker {
    const edit *work;
    job *out;
    ks_ground ground;
    ks_brick_edit site;
    ks_samples bare, after;
    uniform_result last;
    uint64_t unselected; // The columns of the stack in hand that are not selected: bit z * 8 + x.
} worker;

static void clamp_landscape(const ks_samples *restrict bare, const ks_brick_planes *restrict planes,
                            ks_samples *restrict out) {
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const uint8_t own = planes->plane[KS_MATERIAL][i], natural = bare->material[i];
        out->value[i] =
            ks_min8(ks_max8(bare->value[i], planes->plane[KS_LO][i]), planes->plane[KS_HI][i]);
        out->material[i] = own ? own : natural;
    }
}

static uint64_t find_unselected(const edit *work, ks_key key) {
    if (!ks_selection_confines(work->draft)) return 0;
    const double cell = work->field.layout->cell;
    uint64_t unselected = 0;
    for (int32_t i = 0; i < KS_STACK_AREA; i++) {
        const int32_t x = key.x * KS_BRICK + i % KS_BRICK, z = key.z * KS_BRICK + i / KS_BRICK;
        unselected |= (uint64_t)!ks_selection_admits(work->draft, x * cell, z * cell) << i;
    }
    return unselected;
}

static const uint8_t *find_locks(const edit *work, uint64_t unselected, const ks_samples *samples,
                                 uint8_t *restrict locked) {
    const uint8_t from = (uint8_t)work->tool->lock_from;
    bool any = unselected != 0;
    for (int32_t i = 0; unselected && i < KS_BRICK_SAMPLES; i++)
        locked[i] = (unselected >> (i % KS_STACK_AREA)) & 1;
    for (int32_t k = 0; k < work->undiggable_count; k++) {
        const uint8_t id = work->undiggable[k];
        if (!memchr(samples->material, id, KS_BRICK_SAMPLES)) continue;
        if (!any) memset(locked, 0, KS_BRICK_SAMPLES);
        any = true;
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++)
            locked[i] |= (uint8_t)((samples->material[i] == id) & (samples->value[i] >= from));
    }
    return any ? locked : NULL;
}

static void take_back(const ks_block *old, ks_brick_edit *site) {
    ks_brick_planes planes;
    ks_brick_unpack(old, &planes);
    for (int32_t p = 0; p < KS_PLANES; p++)
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++)
            if (site->locked[i]) site->planes.plane[p][i] = planes.plane[p][i];
}

static void add_brick(job *out, ks_key key, const ks_block *block, const ks_block *pile) {
    out->made[out->made_count++] = (new_brick){key, block, ks_block_retain(pile)};
    out->tally.bricks++;
}

static void repeat_result(const uniform_result *last, ks_key key, job *out) {
    if (!last->changed) return;
    add_brick(out, key, ks_block_retain(last->block), NULL);
    if (last->values[0] != last->values[1] ||
        (last->values[1] && last->materials[0] != last->materials[1]))
        out->tally.samples += KS_BRICK_SAMPLES;
    out->tally.change[last->materials[0]] -= ks_sample_volume(last->values[0]) * KS_BRICK_SAMPLES;
    out->tally.change[last->materials[1]] += ks_sample_volume(last->values[1]) * KS_BRICK_SAMPLES;
}

static bool ground_differs(const ks_samples *restrict before, const ks_samples *restrict after) {
    uint8_t differs = 0;
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const uint8_t was = before->value[i], is = after->value[i];
        differs |= (uint8_t)(ks_gains(ks_max8(was, is), ks_min8(was, is)) |
                             ((is > KS_EMPTY_VALUE) & (before->material[i] != after->material[i])));
    }
    return differs != 0;
}

static void lay_pile(const ks_block *pile, ks_samples *bare) {
    ks_brick_planes planes;
    ks_pile_flatten(pile, 0, &planes);
    const ks_samples landscape = *bare;
    clamp_landscape(&landscape, &planes, bare);
}

// Whether the hand's brick, `old`, changed; if so it is the job's newest.
static bool apply(worker *w, const ks_block *old, const ks_block *pile, bool needs_materials) {
    const ks_brick_tool *tool = w->work->tool;
    karst_context *context = w->work->draft->context;
    ks_brick_edit *site = &w->site;
    uint8_t locked[KS_BRICK_SAMPLES];

    // Read the brick as it shows.
    ks_ground_values(&w->ground, site->key.y, w->bare.value);
    if (needs_materials)
        ks_ground_materials(&w->ground, site->key.y, w->bare.material);
    else
        memset(w->bare.material, 0, KS_BRICK_SAMPLES);
    if (pile) lay_pile(pile, &w->bare);
    ks_brick_unpack(old, &site->planes);
    clamp_landscape(&w->bare, &site->planes, &site->before);

    // Let the tool change its planes, and take back what it may not change.
    site->locked = find_locks(w->work, w->unselected, &site->before, locked);
    const bool applied = tool->apply(tool->user, site);
    if (applied && site->locked) take_back(old, site);
    site->locked = NULL;
    w->out->ok &= !site->out_of_memory;
    if (!applied) return false;

    // Pack the result, and count it unless it is the same brick.
    clamp_landscape(&w->bare, &site->planes, &w->after);
    if (tool->crumbs && site->cover == KS_CROSSES)
        ks_pieces_find(context, site->key, w->after.value, tool->crumbs->samples,
                       &w->out->pieces[w->out->pieces_count++]);
    const ks_block *block;
    w->out->ok &= ks_brick_pack(context, &site->planes, &block);
    if (!w->out->ok || ks_block_equal(block, old)) {
        ks_block_release(context, block);
        return false;
    }
    KS_KERNEL_WITH_NEON(context->simd, ks_compare)(&site->before, &w->after, &w->out->tally);
    if (!w->out->tally.shows) w->out->tally.shows = ground_differs(&site->before, &w->after);
    add_brick(w->out, site->key, block, pile);
    return true;
}

// Whether the brick is all ground or all air, over a landscape of `value`, which may be KS_VARIES.
static bool shows_uniform(const ks_brick *brick, int32_t value) {
    const uint8_t least = value == 255 ? 255 : 0, most = value == 0 ? 0 : 255;
    return ks_min8(ks_max8(least, brick->min[KS_LO]), brick->min[KS_HI]) == 255 ||
           ks_min8(ks_max8(most, brick->max[KS_LO]), brick->max[KS_HI]) == 0;
}

static void edit_brick(worker *w, ks_key key, ks_cover cover) {
    const ks_brick_tool *tool = w->work->tool;
    const ks_block *old = ks_get(w->work->draft, KS_BRICKS, key);
    const ks_brick *brick = ks_brick_of(old);
    const int32_t value = ks_ground_value(&w->ground, key.y);
    if (tool->skips_uniform && shows_uniform(brick, value)) return;
    const ks_tree *piles = w->work->draft->trees[KS_CLAMPS];
    const ks_block *pile = piles ? ks_tree_get(piles, key) : NULL;
    w->site.key = key;
    w->site.cover = cover;
    if (pile) {
        apply(w, ks_get(w->work->draft, KS_HAND_BRICKS, key), pile, true);
        return;
    }
    const bool needs_materials = tool->reads_air || value != 0 || brick->max[KS_LO];
    const int32_t material = needs_materials ? ks_ground_material(&w->ground, key.y) : 0;
    const bool uniform = cover >= KS_ENGULFS && !w->unselected && value != KS_VARIES &&
                         material != KS_VARIES && (!old || old->size == sizeof *brick);
    uniform_result *last = &w->last;
    if (uniform && last->cover == cover && last->value == value && last->material == material &&
        memcmp(&last->brick, brick, sizeof *brick) == 0) {
        repeat_result(last, key, w->out);
        return;
    }
    const bool changed = apply(w, old, NULL, needs_materials);
    if (!uniform) return;
    *last = (uniform_result){
        .cover = cover, .changed = changed, .brick = *brick, .value = value, .material = material};
    if (!changed) return;
    last->block = w->out->made[w->out->made_count - 1].block;
    last->values[0] = w->site.before.value[0];
    last->values[1] = w->after.value[0];
    last->materials[0] = w->site.before.material[0];
    last->materials[1] = w->after.material[0];
}

static void edit_job(void *user, size_t index, int32_t lane) {
    (void)lane;
    const edit *work = user;
    worker w;
    w.work = work;
    w.out = &work->jobs[index];
    w.last.cover = KS_MISSES;
    w.site.bare = w.bare.value;
    w.site.out_of_memory = false;
    memset(&w.out->tally, 0, sizeof w.out->tally);
    const ks_span bricks = w.out->bricks;
    bool opened = false;
    for (ks_key key = bricks.min; key.z <= bricks.max.z; key.z++) {
        for (key.x = bricks.min.x; key.x <= bricks.max.x; key.x++) {
            bool chosen = false;
            for (key.y = bricks.min.y; key.y <= bricks.max.y && w.out->ok; key.y++) {
                const ks_cover cover = work->tool->cover(work->tool->user, (ks_span){key, key});
                if (cover == KS_MISSES) continue;
                if (!chosen) w.unselected = find_unselected(work, key);
                if (w.unselected == UINT64_MAX) break;
                if (!opened) ks_ground_open(&w.ground, &work->field, bricks);
                if (!chosen) ks_ground_choose(&w.ground, key.x, key.z);
                opened = chosen = true;
                edit_brick(&w, key, cover);
            }
        }
    }
}

static bool store(edit *work, const job *from, bool ok) {
    karst_context *context = work->draft->context;
    ok &= from->ok;
    for (size_t i = 0; i < from->made_count; i++) {
        const new_brick *made = &from->made[i];
        if (ok && !made->pile) {
            ok = ks_put_changed(work->draft, KS_BRICKS, made->key, made->block);
        } else {
            ok = ok && ks_pile_put(work->draft, made->key, made->pile, made->block);
            ks_block_release(context, made->block);
            ks_block_release(context, made->pile);
        }
    }
    work->tally->samples += from->tally.samples;
    work->tally->bricks += from->tally.bricks;
    work->tally->shows |= from->tally.shows;
    for (size_t id = 0; id < 256; id++) work->tally->change[id] += from->tally.change[id];
    ks_crumbs *crumbs = work->tool->crumbs;
    if (!ok || !from->pieces_count) return ok;
    if (!KS_RESERVE(context, crumbs->bricks, crumbs->bricks.count + from->pieces_count))
        return false;
    memcpy(crumbs->bricks.items + crumbs->bricks.count, from->pieces,
           from->pieces_count * sizeof(ks_pieces));
    crumbs->bricks.count += from->pieces_count;
    return true;
}

static bool run_batch(edit *work) {
    const ks_scope scope = ks_scope_open(work->draft->context);
    if (work->count == 1)
        edit_job(work, 0, 0);
    else
        karst_context_for_each(work->draft->context, work->count, edit_job, work);
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) ok = store(work, &work->jobs[i], ok);
    work->count = 0;
    return ks_scope_close(&scope) && ok && ks_spill_owned(work->draft, KARST_OWNER_BRICKS);
}

// How many jobs a span is wide, high and deep.
static ks_key jobs_in(ks_span s) {
    return (ks_key){(s.max.x - s.min.x) / KS_GROUND_BRICKS + 1,
                    (s.max.y - s.min.y) / JOB_HEIGHT + 1,
                    (s.max.z - s.min.z) / KS_GROUND_BRICKS + 1};
}

static bool is_one_job(ks_span bricks) {
    return ks_key_equal(jobs_in(bricks), (ks_key){1, 1, 1});
}

// Halving the longest side finds a long, slanting brush without visiting all of its box.
static bool walk(edit *work, ks_span bricks) {
    if (work->tool->cover(work->tool->user, bricks) == KS_MISSES) return true;
    if (is_one_job(bricks)) {
        job *next = &work->jobs[work->count++];
        next->bricks = bricks;
        next->ok = true;
        next->made_count = next->pieces_count = 0;
        return work->count < work->capacity || run_batch(work);
    }
    const ks_key n = jobs_in(bricks);
    ks_span first = bricks, second = bricks;
    if (n.z >= n.x && n.z >= n.y) {
        second.min.z += n.z / 2 * KS_GROUND_BRICKS;
        first.max.z = second.min.z - 1;
    } else if (n.x >= n.y) {
        second.min.x += n.x / 2 * KS_GROUND_BRICKS;
        first.max.x = second.min.x - 1;
    } else {
        second.min.y += n.y / 2 * JOB_HEIGHT;
        first.max.y = second.min.y - 1;
    }
    return walk(work, first) && walk(work, second);
}

static bool note_undiggable(void *user, ks_key key, const ks_block *block) {
    edit *work = user;
    const ks_material *material = ks_block_data(block);
    const bool *spared = work->tool->spared;
    if (spared ? spared[key.x] : !material->diggable)
        work->undiggable[work->undiggable_count++] = (uint8_t)key.x;
    return true;
}

// In a much dug world, a small edit would wait for each cold branch and brick in turn, level after
// level. Asked for together, they arrive together.
static void prefetch_bricks(const karst_snapshot *draft, ks_span bricks) {
    enum { LEVELS = 4, WIDEST = 4 };
    if (bricks.max.x - bricks.min.x >= WIDEST || bricks.max.y - bricks.min.y >= WIDEST ||
        bricks.max.z - bricks.min.z >= WIDEST)
        return;
    ks_span spans[LEVELS];
    for (int32_t level = 0; level < LEVELS; level++) spans[level] = ks_span_shift(bricks, level);
    ks_trees_prefetch(draft->trees + KS_BRICKS, spans, LEVELS,
                      sizeof(ks_block) + sizeof(ks_brick) + KS_BRICK_SAMPLES);
}

karst_result ks_edit_run(karst_snapshot *draft, const ks_brick_tool *tool, ks_tally *tally,
                         karst_error *error) {
    const ks_span bricks =
        ks_span_meet(tool->bricks, ks_span_shift(ks_editable_samples(), KS_BRICK_SHIFT));
    if (ks_span_empty(bricks)) return KARST_OK;
    prefetch_bricks(draft, bricks);
    edit work = {.draft = draft, .tool = tool, .field = ks_field_of(draft), .tally = tally};
    if (tool->lock_from != KS_LOCK_NONE)
        ks_tree_visit(draft->trees[KS_MATERIALS], ks_span_all(), note_undiggable, &work);
    const int32_t threads = draft->context->threads;
    const ks_key n = jobs_in(bricks);
    work.capacity = tool->in_order || threads == 1
                        ? 1
                        : (size_t)ks_fmin((double)n.x * n.y * n.z, threads * JOBS_A_THREAD);
    work.jobs = ks_alloc(draft->context, KARST_OWNER_SCRATCH, work.capacity, sizeof(job));
    const bool ok = work.jobs && walk(&work, bricks) && (!work.count || run_batch(&work));
    ks_free(draft->context, work.jobs);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

ks_edit_mark ks_edit_mark_keep(const karst_snapshot *draft) {
    const ks_edit_mark mark = ks_edit_mark_of(draft);
    return (ks_edit_mark){ks_tree_retain(mark.bricks), ks_tree_retain(mark.hand)};
}

void ks_edit_mark_release(karst_context *context, ks_edit_mark mark) {
    ks_tree_release(context, mark.bricks);
    ks_tree_release(context, mark.hand);
}

void ks_edit_drop_if_idle(karst_snapshot *draft, ks_edit_mark before, ks_tally *tally) {
    if (tally->shows) return;
    ks_put_tree(draft, KS_BRICKS, before.bricks);
    ks_put_tree(draft, KS_HAND_BRICKS, before.hand);
    *tally = (ks_tally){.samples = 0};
}

karst_result ks_materials_listed(const karst_snapshot *snapshot, const int32_t *only, size_t room,
                                 bool listed[256], int32_t *count, karst_error *error) {
    *count = 0;
    for (size_t i = 0; i < room; i++) {
        if (!only[i]) continue;
        KS_TRY(ks_material_require(snapshot, only[i], error));
        listed[only[i]] = true;
        ++*count;
    }
    return KARST_OK;
}

ks_cover ks_cover_by_shape(void *user, ks_span bricks) {
    return ks_shape_cover(user, bricks);
}

ks_cover ks_cover_each_sample(void *user, ks_span bricks) {
    return ks_shape_cover(user, bricks) == KS_MISSES ? KS_MISSES : KS_CROSSES;
}

void ks_brick_edit_dig(ks_brick_edit *site, const uint8_t *ramp) {
    ks_clamp_carve(&site->planes, ramp);
}

void ks_brick_edit_fill(ks_brick_edit *restrict site, const uint8_t *restrict ramp,
                        uint8_t material) {
    ks_brick_planes *planes = &site->planes;
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const uint8_t old = planes->plane[KS_MATERIAL][i];
        const bool gains = ks_gains(ramp[i], site->before.value[i]);
        planes->plane[KS_LO][i] = ks_max8(planes->plane[KS_LO][i], ramp[i]);
        planes->plane[KS_HI][i] = ks_max8(planes->plane[KS_HI][i], ramp[i]);
        planes->plane[KS_MATERIAL][i] = gains ? material : old;
    }
}
