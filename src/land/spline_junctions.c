// spline_junctions.c: bends roads so that they meet at one height.
//
// Where the widths of two roads overlap, one gives way: it takes the other's surface there, and
// returns to its own over a ramp. A road that ends on another gives way to it. Otherwise the later
// one does, and where a road crosses itself, its later part.
#include <stdlib.h>

#include "land/spline_survey.h"

#define RAMP_PER_RISE 15.0 // Metres of ramp for each metre to make up, which adds 10% at most.
#define IN_LINE 0.8        // The cosine up to which one road continues another.

typedef struct note {
    double along;      // From the start of its run of stations.
    double loop;       // The length of that run, if it is closed.
    int32_t run;       // The run's first station, plus 1.
    bool branch;       // It lies near an end that is on another road.
    bool overlaps;     // It gives way here.
    double lift;       // What it must rise by to meet the other road,
    double tilt;       // and its tilt then.
    double own_y;      // Before any bending.
    double ramp_share; // The sum of the weights of the ramps that it is on.
} note;

// Two chunks of roads whose widths may overlap.
typedef struct pair {
    int32_t own, other;
} pair;

typedef struct joining {
    ks_survey *survey;
    note *notes;
    KS_VEC(pair) pairs;    // Sorted.
    size_t near, near_end; // The pairs of the chunk in hand.
} joining;

// A piece that a station overlaps.
typedef struct meeting {
    const ks_line *line;
    int32_t piece;
    ks_offset offset;
} meeting;

static void measure_run(joining *j, int32_t first) {
    const ks_station *stations = j->survey->stations.items;
    double along = 0.0;
    int32_t i = first;
    for (; i >= 0 && !j->notes[i].run; i = stations[i].next) {
        j->notes[i] = (note){.along = along, .run = first + 1, .own_y = stations[i].is.at.y};
        along += stations[i].is.length;
    }
    if (i == first) j->notes[first].loop = along;
}

static double way_between(const joining *j, int32_t a, int32_t b) {
    if (j->notes[a].run != j->notes[b].run) return INFINITY;
    const double way = fabs(j->notes[a].along - j->notes[b].along);
    const double loop = j->notes[j->notes[a].run - 1].loop;
    return loop > 0.0 ? ks_fmin(way, loop - way) : way;
}

// How far a chunk's width reaches along x.
typedef struct extent {
    double west, east;
    int32_t chunk;
} extent;

static int by_west(const void *a, const void *b) {
    const extent *p = a, *q = b;
    return (p->west > q->west) - (p->west < q->west);
}

static int by_chunks(const void *a, const void *b) {
    const pair *p = a, *q = b;
    return p->own != q->own ? p->own - q->own : p->other - q->other;
}

static bool pair_if_near(joining *j, int32_t a, int32_t b) {
    const ks_survey *survey = j->survey;
    const ks_chunk *p = &survey->chunks.items[a], *q = &survey->chunks.items[b];
    if (!ks_boxes_touch(ks_box_grow(p->box, p->half + q->half + survey->spacing), q->box))
        return true;
    return KS_PUSH(survey->context, j->pairs, (pair){a, b}) &&
           (a == b || KS_PUSH(survey->context, j->pairs, (pair){b, a}));
}

// Sweep and prune, from west to east.
static bool find_pairs(joining *j) {
    const ks_survey *survey = j->survey;
    extent *extents =
        ks_alloc(survey->context, KARST_OWNER_SCRATCH, survey->chunks.count, sizeof *extents);
    if (!extents) return false;
    size_t count = 0;
    for (size_t i = 0; i < survey->chunks.count; i++) {
        const ks_chunk *chunk = &survey->chunks.items[i];
        const double reach = chunk->half + survey->spacing;
        if (ks_spline_is_road(survey->lines.items[chunk->line].record))
            extents[count++] =
                (extent){chunk->box.min.x - reach, chunk->box.max.x + reach, (int32_t)i};
    }
    qsort(extents, count, sizeof *extents, by_west);

    bool ok = true;
    for (size_t a = 0; ok && a < count; a++)
        for (size_t b = a; ok && b < count && extents[b].west <= extents[a].east; b++)
            ok = pair_if_near(j, extents[a].chunk, extents[b].chunk);
    ks_free(survey->context, extents);
    if (j->pairs.count) qsort(j->pairs.items, j->pairs.count, sizeof(pair), by_chunks);
    return ok;
}

// The last station has no piece, and so takes the direction of the one before it.
static const ks_section *heading_of(const ks_survey *survey, const ks_station *station) {
    return station->next < 0 ? &survey->stations.items[station->previous].is : &station->is;
}

static bool overlaps(const joining *j, int32_t station, int32_t piece, ks_offset *offset) {
    const ks_survey *survey = j->survey;
    const ks_station *own = &survey->stations.items[station],
                     *other = &survey->stations.items[piece];
    const ks_section *a = &other->is, *b = ks_piece_end(survey, other);
    const double own_stretch = 3.0 * (own->is.half + a->half + survey->spacing) + a->length;
    if (other->next < 0 || way_between(j, station, piece) <= own_stretch) return false;

    // The station's cross section must reach the piece, or at an end its round cap.
    const ks_section *heading = heading_of(survey, own);
    const double cosine = fabs(heading->ahead_x * a->ahead_x + heading->ahead_z * a->ahead_z);
    *offset = ks_offset_from(a, b, own->is.at.x, own->is.at.z);
    const double reach =
        own->is.half * (own->is.is_end ? 1.0 : cosine) + survey->spacing * (1.0 - cosine);
    if (offset->distance > offset->half + reach) return false;

    // A road that continues another meets it only with its end.
    const bool past = offset->ahead < 0.0 || offset->ahead > a->length;
    if (past && cosine > IN_LINE && !own->is.is_end &&
        fabs(offset->ahead - offset->share * a->length) > 0.5 * fabs(offset->right) + 1e-6)
        return false;

    const bool open =
        own->is.presence > 0.0 && ks_between(a->presence, b->presence, offset->share) > 0.0;
    const double gap = ks_between(a->at.y, b->at.y, offset->share) - j->notes[station].own_y;
    if (a->bridge || (heading->bridge && !open)) return false;
    return open || fabs(gap) < KS_OVERPASS_M;
}

// Lower ranks go first. A road from format 1 keeps its shape, so it goes before all.
static int32_t rank_of(const joining *j, const ks_line *line, int32_t station) {
    const int32_t order = !line->record->joins ? 0 : j->notes[station].branch ? 2 : 1;
    return order * (KARST_MAX_SPLINES + 1) + line->id;
}

// Finds the nearest piece of the first road that a station overlaps. With `ahead_only`, that must
// be one to which it gives way.
static bool find_meeting(const joining *j, const ks_line *line, int32_t station, bool ahead_only,
                         meeting *best) {
    const ks_survey *survey = j->survey;
    const karst_point at = survey->stations.items[station].is.at;
    const double own_reach = survey->stations.items[station].is.half + survey->spacing;
    const int32_t own_rank = rank_of(j, line, station);
    int32_t best_rank = INT32_MAX;
    for (size_t n = j->near; n < j->near_end; n++) {
        const ks_chunk *chunk = &survey->chunks.items[j->pairs.items[n].other];
        if (!ks_boxes_touch(ks_box_grow((karst_box){at, at}, own_reach + chunk->half), chunk->box))
            continue;
        meeting found = {.line = &survey->lines.items[chunk->line]};
        for (found.piece = chunk->first; found.piece < chunk->end; found.piece++) {
            const ks_section *start = &survey->stations.items[found.piece].is;
            if (ks_fmax(fabs(start->at.x - at.x), fabs(start->at.z - at.z)) >
                own_reach + chunk->half + start->length + 1e-3)
                continue;
            const int32_t rank = rank_of(j, found.line, found.piece);
            const bool ahead = rank < own_rank || (rank == own_rank && found.piece < station);
            if ((ahead_only && !ahead) || rank > best_rank ||
                !overlaps(j, station, found.piece, &found.offset) ||
                (rank == best_rank && found.offset.distance >= best->offset.distance))
                continue;
            *best = found;
            best_rank = rank;
        }
    }
    return best_rank != INT32_MAX;
}

static int32_t step_from(const ks_station *stations, int32_t station, bool forward, double *way) {
    const int32_t on = forward ? stations[station].next : stations[station].previous;
    if (on >= 0) *way += stations[forward ? station : on].is.length;
    return on;
}

static void note_branch(joining *j, const ks_line *line, int32_t station) {
    const ks_station *stations = j->survey->stations.items;
    meeting found;
    if (!stations[station].is.is_end || !find_meeting(j, line, station, false, &found)) return;
    const bool forward = stations[station].next >= 0;
    for (double way = 0.0; station >= 0 && way <= KS_BRANCH_M;) {
        j->notes[station].branch = true;
        station = step_from(stations, station, forward, &way);
    }
}

static void note_overlap(joining *j, const ks_line *line, int32_t station) {
    const ks_survey *survey = j->survey;
    note *own = &j->notes[station];
    own->lift = own->tilt = own->ramp_share = 0.0;
    meeting found;
    own->overlaps = find_meeting(j, line, station, true, &found);
    if (!own->overlaps) return;
    const ks_station *piece = &survey->stations.items[found.piece];
    const ks_section *a = &piece->is, *b = ks_piece_end(survey, piece);
    own->lift = ks_piece_height(a, b, found.offset.share, found.offset.right) - own->own_y;

    // The other road's grade, as far as it runs across this one, becomes this one's tilt.
    const ks_section *heading = heading_of(survey, &survey->stations.items[station]);
    const double grade = a->length > 0.0 ? (b->at.y - a->at.y) / a->length : 0.0;
    own->tilt = ks_fclamp(grade, -1.0, 1.0) *
                (a->ahead_z * heading->ahead_x - a->ahead_x * heading->ahead_z);
}

typedef void station_fn(joining *j, const ks_line *line, int32_t station);

// For the stations of the roads that can bend.
static void each_station(joining *j, station_fn *call) {
    for (j->near = 0; j->near < j->pairs.count; j->near = j->near_end) {
        const int32_t own = j->pairs.items[j->near].own;
        for (j->near_end = j->near;
             j->near_end < j->pairs.count && j->pairs.items[j->near_end].own == own;)
            j->near_end++;
        const ks_chunk *chunk = &j->survey->chunks.items[own];
        const ks_line *line = &j->survey->lines.items[chunk->line];
        if (!line->record->joins) continue;
        for (int32_t i = chunk->first; i < chunk->end; i++) call(j, line, i);
    }
}

static void lay_ramp(joining *j, int32_t from, bool forward) {
    const ks_station *stations = j->survey->stations.items;
    const note *start = &j->notes[from];
    const double shortest = 4.0 * ks_fmax(stations[from].is.half, j->survey->spacing);
    const double length = ks_fmin(ks_fmax(RAMP_PER_RISE * fabs(start->lift), shortest), KS_RAMP_M);
    double way = 0.0;
    for (int32_t i = from; (i = step_from(stations, i, forward, &way)) >= 0;) {
        note *on = &j->notes[i];
        if (on->overlaps || way >= length) break;
        const double weight = 1.0 - ks_smoothstep(0.0, length, way);
        on->lift += weight * start->lift;
        on->tilt += weight * start->tilt;
        on->ramp_share += weight;
    }
}

// False if no road gives way.
static bool bend(joining *j) {
    const int32_t count = (int32_t)j->survey->stations.count;
    bool any = false;
    for (int32_t i = 0; i < count; i++) {
        if (!j->notes[i].overlaps) continue;
        lay_ramp(j, i, true);
        lay_ramp(j, i, false);
        any = true;
    }
    for (int32_t i = 0; i < count; i++) {
        const note *own = &j->notes[i];
        ks_section *is = &j->survey->stations.items[i].is;
        const double shares = ks_fmax(own->ramp_share, 1.0);
        is->at.y = own->own_y + own->lift / shares;
        is->tilt = own->tilt / shares;
        is->yields = own->overlaps || own->ramp_share > 0.0;
    }
    return any;
}

bool ks_survey_join(ks_survey *survey) {
    const int32_t count = (int32_t)survey->stations.count;
    if (!count) return true;
    joining j = {
        .survey = survey,
        .notes = ks_alloc_zero(survey->context, KARST_OWNER_SCRATCH, (size_t)count, sizeof(note))};
    if (!j.notes) return false;

    // Open runs are measured from their starts. What remains is closed.
    for (int32_t i = 0; i < count; i++)
        if (survey->stations.items[i].previous < 0) measure_run(&j, i);
    for (int32_t i = 0; i < count; i++)
        if (!j.notes[i].run) measure_run(&j, i);

    // A second pass lets a road meet one that is itself on a ramp.
    const bool ok = find_pairs(&j);
    if (ok) each_station(&j, note_branch);
    for (int32_t pass = 0; ok && pass < KS_JUNCTION_PASSES; pass++) {
        each_station(&j, note_overlap);
        if (!bend(&j)) break;
    }
    ks_free(survey->context, j.notes);
    ks_free(survey->context, j.pairs.items);
    return ok;
}
