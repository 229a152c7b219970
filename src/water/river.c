// river.c: works out a river's surface, section by section, and lays its water down.
#include "water/river.h"

#include "land/spline.h"
#include "water/kernel.h"
#include "water/pour.h"
#include "water/stream.h"

#define MOST_ACROSS 256 // Soundings on each side of a section.
#define SMOOTHING 3     // Stations each way.
#define FREE_SLOPE 0.01 // Over a gentler bed, water needs what lies downstream to find its depth.
#define STEEPEST 2.0
#define BANK_REACH_M 2.0 // Ground that lies higher over the line is a bank, whatever is beyond it.
#define KEPT (-1)        // Marks a span that had more water before the river came.

// The river at one point of its line.
typedef struct station {
    karst_spline_point line;
    double east, south;  // Downstream, of unit length.
    double slope, level; // Of its surface.
    double reach;        // How far each way it may spread.
    double wet[2];       // How far the water reaches to the left and to the right.
    double pace;         // Its speed, as a share of what its slope would give it.
} station;

typedef struct river {
    ks_water *water;
    ks_water *before; // The edit, whose new bed may have unsettled a lake. Only for laying.
    double flow;
    station *stations; // From the higher end.
    size_t count;
    int64_t added;
} river;

// The bed along a station's normal, outward on each side.
typedef struct section {
    double step;
    int32_t count;
    double floor[2][MOST_ACROSS];
} section;

static double flow_of(const karst_snapshot *snapshot, int32_t id) {
    karst_spline_def def = karst_spline_def_default();
    return karst_snapshot_spline(snapshot, id, &def) ? def.flow_m3_s : 0.0;
}

// Tracing.

static bool trace(river *r, ks_water *water, const karst_snapshot *snapshot, int32_t id) {
    karst_spline_def def = karst_spline_def_default();
    karst_snapshot_spline(snapshot, id, &def);
    *r = (river){.water = water, .flow = def.flow_m3_s};
    const double column_m = water->grid.column_m;
    karst_spline_point *line =
        ks_spline_trace(water->context, &def, 2.0 * column_m, false, &r->count);
    r->stations = ks_alloc_zero(water->context, KARST_OWNER_SCRATCH, r->count, sizeof(station));
    if (ks_water_need(water, line && r->stations)) {
        const bool turned = line[0].at.y < line[r->count - 1].at.y;
        for (size_t i = 0; i < r->count; i++)
            r->stations[i].line = line[turned ? r->count - 1 - i : i];
    }
    ks_free(water->context, line);

    double columns = 0.0;
    for (size_t i = 0; i < r->count && water->result == KARST_OK; i++) {
        station *s = r->stations + i;
        const size_t first = i > SMOOTHING ? i - SMOOTHING : 0,
                     last = i + SMOOTHING < r->count ? i + SMOOTHING : r->count - 1;
        const karst_point run = ks_sub(r->stations[last].line.at, r->stations[first].line.at);
        const double length = ks_fmax(sqrt(run.x * run.x + run.z * run.z), 1e-9);
        s->east = run.x / length;
        s->south = run.z / length;
        s->slope = ks_fclamp(-run.y / length, FREE_SLOPE, STEEPEST);
        s->wet[0] = s->wet[1] = s->line.width_m / 2.0 + s->line.falloff_m;
        if (ks_boxes_touch(water->grid.land, (karst_box){s->line.at, s->line.at}))
            columns += length / (double)(last - first) * s->line.width_m / (column_m * column_m);
    }
    if (columns > (double)KS_MAX_SPANS) ks_water_exceed(water);
    return water->result == KARST_OK;
}

// The span in which the river would run in a column.
static ks_place bed_at(ks_water *water, karst_point at, bool sample) {
    ks_key column;
    if (!ks_column_at(&water->grid, at, &column)) return (ks_place){NULL, 0};
    const ks_key key = ks_tile_of_column(column.x, column.z);
    ks_live *live = sample ? ks_water_get(water, key) : ks_water_find(water, key);
    const int32_t air = live ? ks_air_holding(live->tile, ks_column_index(column.x, column.z),
                                              ks_m_units(at.y), ks_m_units(BANK_REACH_M))
                             : -1;
    return (ks_place){air < 0 ? NULL : live, air};
}

static karst_point sounding(const station *s, const section *bed, int32_t side, int32_t i) {
    const double out = (side ? 1.0 : -1.0) * (i + 0.5) * bed->step;
    return ks_add(s->line.at, (karst_point){-s->south * out, 0.0, s->east * out});
}

static void sound(ks_water *water, const station *s, double reach, section *bed) {
    bed->step = ks_fmax(water->grid.column_m, reach / MOST_ACROSS);
    bed->count = ks_clamp(ks_ceil(reach / bed->step), 1, MOST_ACROSS);
    for (int32_t side = 0; side < 2; side++) {
        // Nothing past a high bank is sampled.
        bool banked = false;
        for (int32_t i = 0; i < bed->count; i++) {
            const ks_place place =
                banked ? (ks_place){NULL, 0} : bed_at(water, sounding(s, bed, side, i), true);
            const ks_air air = place.live ? ks_air_at(place) : (ks_air){.kind = KS_AIR_NONE};
            banked = air.kind == KS_AIR_NONE || air.kind == KS_AIR_VOID;
            bed->floor[side][i] = banked ? HUGE_VAL : ks_units_m(air.floor);
        }
    }
}

// Levels.

// Where the step's friction balances the slope.
static double steady_speed(double depth, double slope) {
    const double drag = KS_DRAG / depth;
    const double speed =
        (sqrt(KS_LOSS * KS_LOSS + 4.0 * drag * KS_GRAVITY * slope) - KS_LOSS) / (2.0 * drag);
    return ks_fmin(speed, sqrt(2.0 * KS_GRAVITY * depth));
}

static double sounding_flow(const station *s, const section *bed, double depth) {
    return steady_speed(depth, s->slope) * depth * bed->step;
}

// Also notes how far the water reaches.
static double discharge(station *s, const section *bed, double level) {
    double flow = 0.0;
    for (int32_t side = 0; side < 2; side++) {
        int32_t i = 0;
        for (; i < bed->count && bed->floor[side][i] < level; i++)
            flow += sounding_flow(s, bed, level - bed->floor[side][i]);
        s->wet[side] = (i + 1) * bed->step;
    }
    return flow;
}

// The level at which a section carries the flow. With no water downstream its slope is kept, which
// gives what hydraulics calls the normal depth. Otherwise the surface slopes down to that water,
// `run` metres on, which is the standard step method for backwater curves.
static double carrying_level(station *s, const section *bed, double flow, double downstream,
                             double run) {
    double low = ks_fmin(bed->floor[0][0], bed->floor[1][0]), high = low + 256.0;
    if (low == HUGE_VAL) return -HUGE_VAL;
    for (int32_t i = 0; i <= 24; i++) {
        const double middle = i < 24 ? (low + high) / 2.0 : high;
        if (downstream > -HUGE_VAL)
            s->slope = ks_fclamp((middle - downstream) / run, 0.0, STEEPEST);
        *(discharge(s, bed, middle) < flow ? &low : &high) = middle;
    }
    return high;
}

// The lower of a section's two banks.
static double bank_of(const station *s, const section *bed) {
    double banks[2] = {-HUGE_VAL, -HUGE_VAL};
    for (int32_t side = 0; side < 2; side++)
        for (int32_t i = 0; i < bed->count; i++)
            banks[side] = ks_fmax(banks[side], bed->floor[side][i]);
    return ks_fmin(ks_fmin(banks[0], banks[1]), s->line.at.y + BANK_REACH_M);
}

// The level of a pool or the sea on the line.
static double standing_level(ks_water *water, const station *s) {
    const ks_place place = bed_at(water, s->line.at, true);
    const ks_air air = place.live ? ks_air_at(place) : (ks_air){0};
    return air.pool || air.kind == KS_AIR_SEA ? ks_units_m(ks_water_head(water, &air)) : -HUGE_VAL;
}

static void find_level(river *r, station *s, double downstream, double run) {
    // Water that its banks do not hold is kept to the spline's own width.
    section bed;
    const double half = s->line.width_m / 2.0, own_slope = s->slope;
    sound(r->water, s, s->reach = half + s->line.falloff_m, &bed);
    double normal = carrying_level(s, &bed, r->flow, -HUGE_VAL, run);
    if (ks_fmax(s->wet[0], s->wet[1]) > bed.count * bed.step) {
        sound(r->water, s, s->reach = half, &bed);
        normal = carrying_level(s, &bed, r->flow, -HUGE_VAL, run);
    }

    // It backs up behind a rise in its bed, but no higher than its banks.
    s->level = carrying_level(s, &bed, r->flow, downstream, run);
    const double highest = ks_fmax(normal, bank_of(s, &bed));
    if (s->level > highest) s->level = highest, s->slope = own_slope;
    s->level =
        ks_fmax(s->level, ks_fmax(standing_level(r->water, s), standing_level(r->before, s)));
    s->pace = r->flow / ks_fmax(discharge(s, &bed, s->level), r->flow / 2.0);
}

// From the mouth up.
static void find_levels(river *r) {
    for (size_t i = r->count; i-- > 0;) {
        station *s = r->stations + i;
        const bool is_mouth = i + 1 == r->count;
        const karst_point run = ks_sub(s[!is_mouth].line.at, s->line.at);
        find_level(r, s, is_mouth ? -HUGE_VAL : s[1].level,
                   ks_fmax(sqrt(run.x * run.x + run.z * run.z), 1e-3));
    }
}

// Columns.

// `t` is the share of the way from the station to the next.
typedef void column_fn(river *r, const station *s, double t, karst_point at, double distance);

static void each_column(river *r, column_fn *visit) {
    const ks_water_grid *grid = &r->water->grid;
    for (const station *s = r->stations; s + 1 < r->stations + r->count; s++) {
        const karst_point from = s->line.at, run = ks_sub(s[1].line.at, from);
        const double square = ks_fmax(run.x * run.x + run.z * run.z, 1e-12);
        const karst_box box =
            ks_box_join((karst_box){from, from}, (karst_box){s[1].line.at, s[1].line.at});
        const ks_span span = ks_span_meet(
            grid->columns, ks_columns_in(grid, ks_box_grow(box, ks_fmax(s->wet[0], s->wet[1]))));
        for (int32_t z = span.min.z; z <= span.max.z && r->water->result == KARST_OK; z++) {
            for (int32_t x = span.min.x; x <= span.max.x; x++) {
                const double dx = x * grid->column_m - from.x, dz = z * grid->column_m - from.z;
                const double along = (dx * run.x + dz * run.z) / square,
                             t = ks_fclamp(along, 0.0, 1.0);

                // Neighbouring pieces overlap enough to close the outside of a bend.
                if ((along < -1.0 && s > r->stations) ||
                    (along > 2.0 && s + 2 < r->stations + r->count))
                    continue;
                const double ex = dx - t * run.x, ez = dz - t * run.z,
                             distance = sqrt(ex * ex + ez * ez);
                if (distance <= s->wet[ez * run.x - ex * run.z > 0.0])
                    visit(r, s, t, (karst_point){from.x + dx, from.y + t * run.y, from.z + dz},
                          distance);
            }
        }
    }
}

static void lift_column(river *r, const station *s, double t, karst_point at, double distance) {
    (void)s, (void)t, (void)distance;
    const ks_place place = bed_at(r->water, at, false);
    const int64_t volume = place.live ? ks_air_at(place).volume : 0;
    if (!volume) return;
    ks_water_book(r->water, KS_REMOVED, volume);
    ks_water_set(r->water, place, 0, -KS_MAX_HEAD);
}

static void set_flow(ks_water *water, ks_place place, const station *s, double depth) {
    ks_sheet *sheet = ks_sheet_of(place.live->tile, place.air);
    const int32_t i = place.air & 63;
    const double speed = depth > 0.0 ? steady_speed(depth, s->slope) * s->pace : 0.0;
    for (int32_t axis = 0; axis < 2; axis++) {
        const double velocity = speed * (axis ? s->south : s->east);
        const double units = velocity * depth * KS_STEP_S / water->grid.column_m * KS_UNITS_PER_M;
        if (sheet->sill[axis][i] < KS_SKY)
            sheet->flow[axis][i] = ks_clamp(ks_round(units), -KS_MAX_FLOW, KS_MAX_FLOW);
        sheet->shown_velocity[axis][i] =
            (int8_t)ks_clamp(ks_round(velocity * KS_SPEED_STEPS), -127, 127);
    }
}

// The nearest piece of the line decides. A span's mark is that distance, over this search's base.
static void lay_column(river *r, const station *s, double t, karst_point at, double distance) {
    ks_water *water = r->water;
    if (s->level == -HUGE_VAL || s[1].level == -HUGE_VAL) return;
    const ks_place place = bed_at(water, at, true);
    int64_t *mark = place.live ? ks_water_mark(water, place) : NULL;
    if (!mark) return;
    const ks_air air = ks_air_at(place);
    const int64_t level = ks_m_units(s->level + t * (s[1].level - s->level));
    const int64_t volume = ks_min64(ks_air_room(&air, level), KS_MAX_VOLUME);
    const int64_t base = water->search << 32, nearness = base + 1 + ks_round(distance * 1024.0);
    if (*mark <= base + KEPT - 1 && air.volume > volume) *mark = base + KEPT;
    if (!ks_air_is_free(&air) || (*mark >= base + KEPT && *mark <= nearness)) return;
    *mark = nearness;
    if (!volume && !air.volume) return;
    r->added += volume - air.volume;
    ks_water_lay(water, place, volume, level);
    ks_water_keep_awake(water, place.live);
    if (water->result == KARST_OK)
        set_flow(water, place, s, ks_units_m(ks_min64(level, air.ceiling) - air.floor));
}

// Springs and drains.

typedef KS_VEC(ks_water_source) source_list;

static int64_t units_of(const ks_water *water, double rate_m3_s) {
    return (int64_t)ks_fmin(rate_m3_s * KS_STEP_S / water->grid.unit_m3 + 0.5,
                            (double)KS_MAX_VOLUME);
}

// Shares the flow among the soundings of the first station from one end that has water.
static void add_row(river *r, karst_source_kind kind, source_list *sources, ks_passages *passages) {
    const bool spring = kind == KARST_SOURCE_SPRING;
    section bed = {0};
    station *s = NULL;
    double all = 0.0;
    for (size_t i = 0; i < r->count && all <= 0.0; i++) {
        s = r->stations + (spring ? i : r->count - 1 - i);
        sound(r->water, s, s->reach, &bed);
        all = discharge(s, &bed, s->level);
    }
    for (int32_t side = 0; side < 2 && all > 0.0; side++) {
        for (int32_t i = 0; i < bed.count && bed.floor[side][i] < s->level; i++) {
            const double rate =
                r->flow * sounding_flow(s, &bed, s->level - bed.floor[side][i]) / all;
            karst_point at = sounding(s, &bed, side, i);
            const ks_place place = bed_at(r->water, at, true);
            if (!place.live) continue;
            at.y = bed.floor[side][i];

            // Drains have room to spare, and take only what stands over the river's level.
            const ks_water_source source = {at, spring ? rate : ks_fmin(2.0 * rate, 1000.0),
                                            spring ? HUGE_VAL : s->level, (int32_t)kind, 0};
            (void)KS_WATER_PUSH(r->water, *sources, source);
            ks_water_keep_awake(r->water, place.live);
            const bool sea = ks_air_at(place).kind == KS_AIR_SEA;
            const ks_account account = spring ? KS_SPRUNG : sea ? KS_TO_SEA : KS_DRAINED;
            (void)KS_WATER_PUSH(r->water, *passages,
                                (ks_passage){place.live, account, false, units_of(r->water, rate)});
        }
    }
}

// Changed splines.

typedef struct changing {
    const karst_snapshot *before, *after;
    ks_water *water;
    ks_passages passages; // Of the tiles that are to sleep.
} changing;

static bool is_no_river(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    const changing *c = user;
    return flow_of(c->before, key.x) == 0.0 && flow_of(c->after, key.x) == 0.0;
}

bool ks_rivers_differ(const karst_snapshot *before, const karst_snapshot *after) {
    changing c = {.before = before, .after = after};
    return !ks_tree_diff(before->trees[KS_SPLINES], after->trees[KS_SPLINES], is_no_river, &c);
}

static bool lift(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    const changing *c = user;
    river r = {0};
    if (flow_of(c->before, key.x) > 0.0 && trace(&r, c->water, c->before, key.x))
        each_column(&r, lift_column);
    ks_free(c->water->context, r.stations);
    return c->water->result == KARST_OK;
}

karst_result ks_rivers_lift(karst_snapshot *lifted, const karst_snapshot *after,
                            karst_error *error) {
    if (!ks_rivers_differ(lifted, after)) return KARST_OK;
    ks_water water = ks_water_begin(lifted);
    changing c = {lifted, after, &water, {0}};
    ks_tree_diff(lifted->trees[KS_SPLINES], after->trees[KS_SPLINES], lift, &c);
    return ks_water_finish(&water, KARST_OK, error);
}

static bool lay(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    changing *c = user;
    ks_water *water = c->water;
    river r = {0};
    source_list sources = {0};
    if (flow_of(c->after, key.x) > 0.0 && trace(&r, water, c->after, key.x)) {
        ks_water old = ks_water_open(c->before);
        r.before = &old;
        find_levels(&r);
        ks_water_need(water, old.result == KARST_OK);
        ks_water_close(&old);
        r.before = NULL;
        water->search++;
        each_column(&r, lay_column);
        ks_water_book(water, r.added > 0 ? KS_POURED : KS_REMOVED,
                      r.added > 0 ? r.added : -r.added);
        add_row(&r, KARST_SOURCE_SPRING, &sources, &c->passages);
        add_row(&r, KARST_SOURCE_DRAIN, &sources, &c->passages);
    }
    const ks_key record = ks_id_key(KS_RECORD_RIVER, key.x);
    ks_water_need(water, sources.count
                             ? ks_put_bytes(water->draft, KS_WATER_SETTINGS, record, sources.items,
                                            sources.count * sizeof *sources.items)
                             : ks_put(water->draft, KS_WATER_SETTINGS, record, NULL));
    ks_free(water->context, sources.items);
    ks_free(water->context, r.stations);
    return water->result == KARST_OK;
}

// Keeps what entered and left in the tiles of a stream that the edit has woken.
static bool keep_rates(void *user, ks_key key, const ks_block *block) {
    (void)key;
    changing *c = user;
    size_t count;
    const ks_stream_tile *tiles = ks_stream_tiles_in(block, &count);
    for (const ks_stream_tile *t = tiles; t < tiles + count; t++) {
        ks_live *live = t->rate ? ks_water_in_hand(c->water, (ks_key){t->x, 0, t->z}) : NULL;
        if (live)
            (void)KS_WATER_PUSH(c->water, c->passages,
                                (ks_passage){live, (ks_account)t->account, false, t->rate});
    }
    return true;
}

// Takes the sources of a changed river's old line off those.
static bool discount(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    changing *c = user;
    const ks_block *block = ks_get(c->before, KS_WATER_SETTINGS, ks_id_key(KS_RECORD_RIVER, key.x));
    const ks_water_source *sources = ks_block_data(block);
    for (size_t i = 0; block && i < block->size / sizeof *sources; i++) {
        ks_key column;
        if (!ks_column_at(&c->water->grid, sources[i].at, &column)) continue;
        const ks_key tile = ks_tile_of_column(column.x, column.z);
        const ks_water_tile *was = ks_water_tile_in(ks_get(c->before, KS_WATER, tile));
        ks_live *live = was && was->stream ? ks_water_in_hand(c->water, tile) : NULL;
        if (!live) continue;
        const bool spring = sources[i].kind == KARST_SOURCE_SPRING;
        const ks_account exit = was->sea_columns ? KS_TO_SEA : KS_DRAINED;
        const int64_t units = units_of(c->water, sources[i].rate / (spring ? 1.0 : 2.0));
        (void)KS_WATER_PUSH(c->water, c->passages,
                            (ks_passage){live, spring ? KS_SPRUNG : exit, false, -units});
    }
    return true;
}

// All that the edit has woken sleeps with the new river, such as one that it runs into.
static void put_to_sleep(changing *c) {
    ks_water *water = c->water;
    ks_water_streams_mend(water);
    ks_tree_visit(c->before->trees[KS_WATER_SETTINGS], ks_record_keys(KS_RECORD_STREAM), keep_rates,
                  c);
    ks_tree_diff(c->before->trees[KS_SPLINES], c->after->trees[KS_SPLINES], discount, c);
    ks_water_sort_awake(water);
    KS_VEC(ks_live *) tiles = {0};
    for (size_t i = 0; i < water->awake.count; i++) {
        ks_live *live = water->awake.items[i];
        if (live->marks || !ks_water_is_awake(c->before, live->key))
            (void)KS_WATER_PUSH(water, tiles, live);
    }
    ks_water_stream_make(water, tiles.items, tiles.count, &c->passages);
    ks_free(water->context, tiles.items);
}

karst_result ks_rivers_lay(const karst_snapshot *before, karst_snapshot *draft,
                           karst_error *error) {
    if (!ks_rivers_differ(before, draft)) return KARST_OK;
    ks_water water = ks_water_begin(draft);
    changing c = {before, draft, &water, {0}};
    ks_tree_diff(before->trees[KS_SPLINES], draft->trees[KS_SPLINES], lay, &c);
    if (c.passages.count && water.result == KARST_OK) put_to_sleep(&c);
    ks_free(draft->context, c.passages.items);
    return ks_water_finish(&water, KARST_OK, error);
}

// Lakes at the mouth.

static bool raise_drains(void *user, ks_key key, const ks_block *block) {
    ks_water *water = user;
    const ks_water_source *sources = ks_block_data(block);
    ks_block *raised = NULL;
    for (size_t i = 0; i < block->size / sizeof *sources; i++) {
        if (sources[i].kind != KARST_SOURCE_DRAIN) continue;
        const ks_place place = ks_water_locate(water, sources[i].at, false);
        if (!place.live || !ks_pool_at(place)) continue;
        const ks_air air = ks_air_at(place);
        const double level = ks_units_m(ks_water_head(water, &air));
        if (level <= sources[i].level) continue;
        if (!raised)
            raised = ks_block_from(water->context, KARST_OWNER_WATER, sources, block->size);
        if (!ks_water_need(water, raised != NULL)) return false;
        ((ks_water_source *)ks_block_bytes(raised))[i].level = level;
    }
    return !raised || ks_water_need(water, ks_put(water->draft, KS_WATER_SETTINGS, key, raised));
}

void ks_rivers_meet_lakes(ks_water *water) {
    ks_tree *records = ks_tree_retain(water->draft->trees[KS_WATER_SETTINGS]);
    ks_tree_visit(records, ks_record_keys(KS_RECORD_RIVER), raise_drains, water);
    ks_tree_release(water->context, records);
}
