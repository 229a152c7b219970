// talus.c: moves ground from each bed down its steepest slope, until none is too steep.
#include "tools/volume/talus.h"

// How much too steep a step must be before ground moves. Ground at rest takes more than ground
// that is sliding, so a settled heap stays as it is.
#define STARTS_AT 12
#define STOPS_AT 2
#define MOST_OVERSHOOT 8

// A slide goes to the coarser grid after this many passes over the beds that move, by when it is
// smooth enough for that grid to see. A small one is cheap, and is left to finish first.
#define PASSES 12
#define CHEAP_SHEDS 150000
#define MOST_CYCLES 3
#define LEAST_SIDE 16 // Of a grid that gets a coarser one.

// Sixteen directions make a heap round. A longer step passes over two columns, which come before
// it here, so that nothing crosses a thin wall.
typedef struct step {
    int8_t x, z;
    uint8_t via[2];
} step;

#define SIDES 4
#define CORNERS 8
static const step steps[16] = {
    {1, 0, {0, 0}},   {0, 1, {0, 0}},   {-1, 0, {0, 0}},  {0, -1, {0, 0}},
    {1, 1, {0, 1}},   {-1, 1, {2, 1}},  {-1, -1, {2, 3}}, {1, -1, {0, 3}},
    {2, 1, {0, 4}},   {1, 2, {1, 4}},   {-1, 2, {1, 5}},  {-2, 1, {2, 5}},
    {-2, -1, {2, 6}}, {-1, -2, {3, 6}}, {1, -2, {3, 7}},  {2, -1, {0, 7}}};

typedef struct slumping {
    ks_talus *talus;
    int32_t scale;                  // Of the constants above, on this grid.
    int32_t drops[KS_COUNT(steps)]; // What each step may fall.
    int32_t *queue;                 // A ring with room for every bed.
    size_t head, waiting;
} slumping;

uint8_t ks_bed_material(const ks_talus *talus, const ks_bed *bed, int32_t height) {
    if (height > bed->lowest && bed->laid) return bed->laid;
    height = ks_min(height, bed->lowest);
    if (talus->finer) {
        const ks_bed *part = ks_top_bed(talus->finer, 2 * (bed->column % talus->width),
                                        2 * (bed->column / talus->width));
        return ks_bed_material(talus->finer, part, part->top - (bed->start - height) / 4);
    }
    const int32_t y = ks_clamp((height - 1) / KS_BED_CELL, bed->first, bed->last);
    return talus
        ->materials[(size_t)y * (size_t)(talus->width * talus->depth) + (size_t)bed->column];
}

static void enqueue(slumping *work, ks_bed *bed) {
    if (bed->queued || bed->top <= bed->floor) return;
    const size_t room = work->talus->beds.count, place = work->head + work->waiting++;
    bed->queued = true;
    work->queue[place < room ? place : place - room] = (int32_t)(bed - work->talus->beds.items);
}

// The beds of the column that lies a step from x, z.
static KS_ALWAYS_INLINE ks_bed *beds_beside(const ks_talus *talus, int32_t x, int32_t z, step by,
                                            ks_bed **end) {
    x += by.x, z += by.z;
    const bool inside =
        (uint32_t)x < (uint32_t)talus->width && (uint32_t)z < (uint32_t)talus->depth;
    const int32_t column = inside ? z * talus->width + x : 0;
    *end = talus->beds.items + talus->first_beds[column + inside];
    return talus->beds.items + talus->first_beds[column];
}

// Finds the bed to which the slope is most too steep, and by how much. NULL if there is none.
static ks_bed *steepest(const slumping *work, const ks_bed *from, int32_t *excess) {
    const ks_talus *talus = work->talus;
    const int32_t x = from->column % talus->width, z = from->column / talus->width;
    bool open[KS_COUNT(steps)] = {false};
    ks_bed *best = NULL;
    *excess = (from->stirred ? STOPS_AT : STARTS_AT) * work->scale;
    for (size_t k = 0; k < KS_COUNT(steps); k++) {
        const bool first = open[steps[k].via[0]], second = open[steps[k].via[1]];
        if (k >= SIDES && !(k < CORNERS ? first || second : first && second)) continue;
        ks_bed *end;
        for (ks_bed *to = beds_beside(talus, x, z, steps[k], &end); to < end; to++) {
            // The loose ground must face some of the other bed's air.
            if (ks_min(from->top, to->roof) <= ks_max(from->floor, to->top)) continue;
            open[k] = true;
            const int32_t over = from->top - to->top - work->drops[k];
            if (over > *excess) *excess = over, best = to;
        }
    }
    return best;
}

// The material of what has slid into a bed is found by Boyer and Moore's majority vote.
void ks_bed_receive(ks_bed *bed, uint8_t material, int32_t amount) {
    if (bed->top == bed->lowest) bed->votes = 0;
    bed->votes += material == bed->laid ? amount : -amount;
    if (bed->votes < 0) {
        bed->laid = material;
        bed->votes = -bed->votes;
    }
    bed->top += amount;
    bed->stirred = true;
}

static void wake_higher(slumping *work, const ks_bed *bed) {
    const ks_talus *talus = work->talus;
    const int32_t x = bed->column % talus->width, z = bed->column / talus->width;
    for (size_t k = 0; k < KS_COUNT(steps); k++) {
        ks_bed *end;
        for (ks_bed *other = beds_beside(talus, x, z, steps[k], &end); other < end; other++) {
            if (other->top - bed->top - work->drops[k] <= STOPS_AT * work->scale) continue;
            other->stirred = true;
            enqueue(work, other);
        }
    }
}

static void shed(slumping *work, ks_bed *from) {
    const int32_t before = from->top;
    int32_t excess;
    for (ks_bed *to; from->top > from->floor && (to = steepest(work, from, &excess));) {
        // Half the excess would even the step out. Nearly all of it, as in successive
        // over-relaxation, carries ground down a long slope many times sooner.
        const int32_t over =
            ks_max(excess / 2, ks_min(excess - 1, MOST_OVERSHOOT * work->scale + excess / 2));
        const int32_t amount = ks_min(over, ks_min(from->top - from->floor, to->roof - to->top));
        ks_bed_receive(to, ks_bed_material(work->talus, from, from->top - amount / 2), amount);
        enqueue(work, to);
        from->top -= amount;
        from->lowest = ks_min(from->lowest, from->top);
        from->stirred = true;
    }
    if (from->top != before) wake_higher(work, from);
}

// Every move lowers some ground, so this ends. False if it has to stop first, which only one that
// is `brief` does.
static bool relax(slumping *work, bool brief) {
    const ks_talus *talus = work->talus;
    const size_t count = talus->beds.count;
    for (size_t i = 0; i < count; i++) enqueue(work, &talus->beds.items[i]);
    size_t sheds = 0;
    for (int32_t pass = 0; work->waiting; pass++) {
        if (brief && pass >= PASSES && sheds >= (talus->finer ? 0 : count + CHEAP_SHEDS))
            return false;
        sheds += work->waiting;
        for (size_t left = work->waiting; left; left--) {
            ks_bed *bed = &talus->beds.items[work->queue[work->head]];
            work->head = work->head + 1 < count ? work->head + 1 : 0;
            work->waiting--;
            bed->queued = false;
            shed(work, bed);
        }
    }
    return true;
}

// A coarser grid's steps are twice as long, and its heights are sums of four.
static bool slump(karst_context *context, ks_talus *talus, double slope, int32_t scale) {
    if (!talus->beds.count) return true;
    slumping work = {
        .talus = talus,
        .scale = scale,
        .queue = ks_alloc(context, KARST_OWNER_SCRATCH, talus->beds.count, sizeof(int32_t))};
    for (size_t k = 0; k < KS_COUNT(steps); k++)
        work.drops[k] = ks_round(KS_BED_CELL * scale * slope *
                                 sqrt(steps[k].x * steps[k].x + steps[k].z * steps[k].z));

    const int32_t cycles = ks_min(talus->width, talus->depth) >= LEAST_SIDE ? MOST_CYCLES : 0;
    bool ok = work.queue != NULL;
    for (int32_t cycle = 0; ok && !relax(&work, cycle < cycles); cycle++) {
        ks_talus coarse;
        ok = ks_talus_coarsen(context, talus, &coarse) && slump(context, &coarse, slope, 8 * scale);
        if (ok) ks_talus_refine(&coarse);
        ks_talus_free(context, &coarse);
    }
    ks_free(context, work.queue);
    return ok;
}

bool ks_talus_slump(karst_context *context, ks_talus *talus, double slope) {
    return slump(context, talus, slope, 1);
}

void ks_talus_free(karst_context *context, ks_talus *talus) {
    ks_free(context, talus->beds.items);
    ks_free(context, talus->first_beds);
    ks_free(context, talus->materials);
}
