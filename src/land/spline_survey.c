// spline_survey.c: sets out the stations of splines, and finds their tunnels.
#include "land/spline_survey.h"

#include "land/stack.h"

#define CHUNK_STATIONS 16
#define FULLY_PRESENT 2.0 // More than 1, so that it falls evenly from the station before a mouth.

static double spacing_of(const ks_layout *layout) {
    return ks_fmax(layout->spacing_x, layout->spacing_z);
}

static karst_spline_def def_of(const karst_snapshot *snapshot, int32_t id) {
    karst_spline_def def = karst_spline_def_default();
    karst_snapshot_spline(snapshot, id, &def);
    return def;
}

// A cutting ends in a headwall, which leans over this much of the line before the tunnel.
static double headwall_m(double tunnel_under_m, double spacing) {
    return ks_fmax(ks_fmin(0.6 * tunnel_under_m, 10.0), 3.0 * spacing);
}

// Tangents are at most 1 long, and each weighs at most 4/27.
karst_box ks_span_box(const karst_spline_def *def, int32_t span) {
    const karst_point a = ks_spline_point(def, span)->at, b = ks_spline_point(def, span + 1)->at;
    const karst_box ends = ks_box_join((karst_box){a, a}, (karst_box){b, b});
    return ks_box_upright(ks_box_grow(ends, 0.3 * ks_spline_chord(def, span)));
}

karst_box ks_spline_box(const karst_snapshot *snapshot, int32_t id) {
    const karst_spline_def def = def_of(snapshot, id);
    karst_box box = ks_box_none();
    for (int32_t span = 0; span < ks_spline_spans(&def); span++)
        box = ks_box_join(box, ks_span_box(&def, span));
    return box;
}

int32_t ks_span_piece_limit(const karst_spline_def *def) {
    return def->count <= 128 ? 512 : def->count <= 1024 ? 128 : 32;
}

static double reach_of(const karst_spline_def *def, int32_t span) {
    const karst_spline_point *a = ks_spline_point(def, span), *b = ks_spline_point(def, span + 1);
    return 0.5 * ks_fmax(a->width_m, b->width_m) +
           ks_fmax(ks_fmax(a->falloff_m, b->falloff_m), def->clearance_m);
}

// Every piece visits all that it reaches, so a wide line is cut into longer ones.
static int32_t pieces_of(const karst_spline_def *def, int32_t span, double spacing) {
    const double step = ks_fmax(2.0 * spacing, reach_of(def, span) / 16.0);
    return ks_clamp(ks_floor(ks_spline_chord(def, span) / step) + 1,
                    ks_spline_is_bridge(def, span) ? 2 : 1, ks_span_piece_limit(def));
}

// The largest of each, over all splines.
typedef struct extremes {
    double spacing, reach, piece, headwall;
} extremes;

static bool add_extremes(void *user, ks_key key, const ks_block *block) {
    (void)key;
    extremes *most = user;
    const karst_spline_def def = ks_spline_def_of(block);
    most->headwall = ks_fmax(most->headwall, headwall_m(def.tunnel_under_m, most->spacing));
    for (int32_t span = 0; span < ks_spline_spans(&def); span++) {
        most->reach = ks_fmax(most->reach, reach_of(&def, span));
        most->piece = ks_fmax(most->piece,
                              ks_spline_chord(&def, span) / pieces_of(&def, span, most->spacing));
    }
    return true;
}

double ks_survey_margin_m(const karst_snapshot *snapshot) {
    extremes most = {.spacing = spacing_of(ks_layout_of(snapshot))};
    ks_tree_scan(snapshot->trees[KS_SPLINES], ks_span_all(), add_extremes, &most);
    return KS_JUNCTION_PASSES * KS_RAMP_M + KS_BRANCH_M + FULLY_PRESENT * most.headwall +
           6.0 * (most.reach + most.piece + most.spacing);
}

// Setting out.

static bool add_station(ks_survey *survey, karst_spline_point point, double presence, bool bridge) {
    const ks_station station = {.is = {.at = point.at,
                                       .half = 0.5 * point.width_m,
                                       .falloff = point.falloff_m,
                                       .presence = presence,
                                       .bridge = bridge},
                                .previous = -1,
                                .next = -1};
    return KS_PUSH(survey->context, survey->stations, station);
}

static void link_stations(ks_survey *survey, int32_t from, int32_t to) {
    ks_station *a = &survey->stations.items[from], *b = &survey->stations.items[to];
    a->next = to;
    b->previous = from;
    const double dx = b->is.at.x - a->is.at.x, dz = b->is.at.z - a->is.at.z;
    const double length = sqrt(dx * dx + dz * dz);
    if (length < 1e-6) return;
    a->is.length = length;
    a->is.ahead_x = dx / length;
    a->is.ahead_z = dz / length;
}

// The road is whole up to the end of a bridge, and falls away within the bridge's first piece.
static double presence_at_point(const karst_spline_def *def, int32_t index) {
    const int32_t spans = ks_spline_spans(def);
    const int32_t behind = def->closed ? (index + spans - 1) % spans : ks_max(index - 1, 0);
    const int32_t ahead = def->closed ? index % spans : ks_min(index, spans - 1);
    const int32_t bridges = ks_spline_is_bridge(def, behind) + ks_spline_is_bridge(def, ahead);
    return bridges == 2 ? 0.0 : bridges == 1 ? 1.0 : FULLY_PRESENT;
}

static bool set_out_span(ks_survey *survey, const karst_spline_def *def, const ks_line *line,
                         int32_t span, bool continues) {
    const int32_t pieces = pieces_of(def, span, survey->spacing);
    const bool bridge = ks_spline_is_bridge(def, span);
    for (int32_t i = 0; i < pieces; i++) {
        const double presence = !i ? presence_at_point(def, span) : bridge ? 0.0 : FULLY_PRESENT;
        const karst_spline_point point =
            ks_spline_at(def, span, (double)i / pieces, !line->record->joins);
        if (!add_station(survey, point, presence, bridge)) return false;
        const int32_t added = (int32_t)survey->stations.count - 1;
        if (i || continues) link_stations(survey, added - 1, added);
    }
    return true;
}

static bool set_out(ks_survey *survey, const karst_spline_def *def, karst_box window,
                    ks_line *line) {
    const int32_t spans = ks_spline_spans(def);
    const bool has_first = ks_boxes_touch(ks_span_box(def, 0), window);
    bool has_this = has_first, continues = false;
    for (int32_t span = 0; span < spans; span++) {
        const bool is_last = span + 1 == spans;
        const bool has_next = !is_last && ks_boxes_touch(ks_span_box(def, span + 1), window);
        if (has_this && !set_out_span(survey, def, line, span, continues)) return false;

        // A run of spans ends in a station of its own, unless it comes round to the first.
        const int32_t last = (int32_t)survey->stations.count - 1;
        if (has_this && is_last && def->closed && has_first) {
            link_stations(survey, last, line->first);
        } else if (has_this && !has_next) {
            if (!add_station(survey, *ks_spline_point(def, span + 1),
                             presence_at_point(def, span + 1), false))
                return false;
            link_stations(survey, last, last + 1);
            survey->stations.items[last + 1].is.is_end = is_last && !def->closed;
        }
        continues = has_this;
        has_this = has_next;
    }
    if (has_first && !def->closed) survey->stations.items[line->first].is.is_end = true;
    line->end = (int32_t)survey->stations.count;
    return true;
}

// Tunnels.

// The ground under the splines, in the four tiles that can meet at a quad.
typedef struct ground_cache {
    const karst_snapshot *snapshot;
    ks_key tiles[4]; // With y = 1 once it is read.
    int32_t heights[4][KS_TILE_AREA];
} ground_cache;

static double vertex_steps(ground_cache *cache, int32_t x, int32_t z) {
    const ks_key tile = {x >> KS_TILE_SHIFT, 1, z >> KS_TILE_SHIFT};
    const int32_t slot = (tile.x & 1) + 2 * (tile.z & 1);
    if (!ks_key_equal(cache->tiles[slot], tile))
        ks_layers_sum(cache->snapshot, (ks_key){tile.x, 0, tile.z}, cache->heights[slot]);
    cache->tiles[slot] = tile;
    return ks_clamp(cache->heights[slot][ks_tile_index(x, z)], 0, 65535);
}

static double ground_at(ground_cache *cache, const ks_layout *layout, karst_point at) {
    const karst_rect all = layout->vertices;
    const double across = (at.x - layout->origin_x) / layout->spacing_x;
    const double down = (at.z - layout->origin_z) / layout->spacing_z;
    const int32_t x = ks_clamp(ks_floor(across), all.x, all.x + all.width - 2);
    const int32_t z = ks_clamp(ks_floor(down), all.z, all.z + all.height - 2);
    const double u = ks_fclamp(across - x, 0.0, 1.0), v = ks_fclamp(down - z, 0.0, 1.0);
    const double north = ks_between(vertex_steps(cache, x, z), vertex_steps(cache, x + 1, z), u);
    const double south =
        ks_between(vertex_steps(cache, x, z + 1), vertex_steps(cache, x + 1, z + 1), u);
    return ks_height_m(layout, ks_between(north, south, v));
}

typedef struct sounding {
    double excess; // Of the ground over the depth at which a tunnel starts.
    double mouth;  // The distance along the line to the nearest mouth, up to a limit.
} sounding;

static void spread_mouth(const ks_survey *survey, const ks_line *line, sounding *soundings,
                         int32_t station, double distance, bool forward) {
    const ks_station *stations = survey->stations.items;
    while (station >= 0 && distance < soundings[station - line->first].mouth) {
        soundings[station - line->first].mouth = distance;
        const int32_t on = forward ? stations[station].next : stations[station].previous;
        if (on >= 0) distance += stations[forward ? station : on].is.length;
        station = on;
    }
}

static bool find_tunnels(ks_survey *survey, const ks_line *line, ground_cache *cache) {
    sounding *soundings = ks_alloc(survey->context, KARST_OWNER_SCRATCH,
                                   (size_t)(line->end - line->first), sizeof *soundings);
    if (!soundings) return false;
    ks_station *stations = survey->stations.items;
    const double under = line->record->tunnel_under_m;
    const double headwall = headwall_m(under, survey->spacing);

    // Sound the ground over each station. A bridge is never a tunnel.
    for (int32_t i = line->first; i < line->end; i++) {
        const ks_section *is = &stations[i].is;
        const double excess = ground_at(cache, survey->layout, is->at) - is->at.y - under;
        soundings[i - line->first] = (sounding){is->presence > 0.0 ? excess : ks_fmin(excess, 0.0),
                                                FULLY_PRESENT * headwall};
    }

    // A mouth lies where the excess passes through 0.
    for (int32_t i = line->first; i < line->end; i++) {
        if (stations[i].next < 0) continue;
        const double a = soundings[i - line->first].excess;
        const double b = soundings[stations[i].next - line->first].excess;
        if ((a > 0.0) == (b > 0.0)) continue;
        const double length = stations[i].is.length, before = length * (a / (a - b));
        spread_mouth(survey, line, soundings, i, before, false);
        spread_mouth(survey, line, soundings, stations[i].next, length - before, true);
    }

    // The cutting fades towards a mouth, and the tube starts before it does.
    for (int32_t i = line->first; i < line->end; i++) {
        const sounding here = soundings[i - line->first];
        const double presence = (here.excess > 0.0 ? -here.mouth : here.mouth) / headwall;
        ks_section *is = &stations[i].is;
        is->presence = ks_fmin(is->presence, presence);
        if (presence > 1.5) continue;
        is->bored = !is->bridge && stations[i].next >= 0;
        if (stations[i].previous < 0) continue;
        ks_section *behind = &stations[stations[i].previous].is;
        behind->bored = !behind->bridge;
    }
    ks_free(survey->context, soundings);
    return true;
}

static bool find_all_tunnels(const karst_snapshot *snapshot, ks_survey *survey) {
    ground_cache *cache = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < survey->lines.count; i++) {
        const ks_line *line = &survey->lines.items[i];
        if (line->record->tunnel_under_m == 0.0) continue;
        if (!cache) cache = ks_alloc_zero(survey->context, KARST_OWNER_SCRATCH, 1, sizeof *cache);
        if (!cache) return false;
        cache->snapshot = snapshot;
        ok = find_tunnels(survey, line, cache);
    }
    ks_free(survey->context, cache);
    return ok;
}

// The whole.

static void measure_chunk(const ks_survey *survey, ks_chunk *chunk) {
    chunk->box = ks_box_none();
    for (int32_t i = chunk->first; i < chunk->end; i++) {
        const ks_station *from = &survey->stations.items[i];
        const ks_section *to = ks_piece_end(survey, from);
        chunk->box = ks_box_join(chunk->box, ks_piece_box(survey, from));
        chunk->half = ks_fmax(chunk->half, ks_fmax(from->is.half, to->half));
        chunk->falloff = ks_fmax(chunk->falloff, ks_fmax(from->is.falloff, to->falloff));
    }
}

static bool add_line(ks_survey *survey, ks_line line) {
    line.first_chunk = (int32_t)survey->chunks.count;
    for (int32_t first = line.first; first < line.end; first += CHUNK_STATIONS) {
        ks_chunk chunk = {.line = (int32_t)survey->lines.count,
                          .first = first,
                          .end = ks_min(first + CHUNK_STATIONS, line.end)};
        measure_chunk(survey, &chunk);
        chunk.box = ks_box_upright(chunk.box);
        if (!KS_PUSH(survey->context, survey->chunks, chunk)) return false;
    }
    line.end_chunk = (int32_t)survey->chunks.count;
    return line.first == line.end || KS_PUSH(survey->context, survey->lines, line);
}

bool ks_survey_make_of(const karst_snapshot *snapshot, const ks_spline_ids *ids, karst_box window,
                       ks_survey *survey) {
    const ks_layout *layout = ks_layout_of(snapshot);
    *survey =
        (ks_survey){.context = snapshot->context, .layout = layout, .spacing = spacing_of(layout)};
    for (size_t i = 0; i < ids->count; i++) {
        ks_line line = {.id = ids->items[i],
                        .record = ks_spline_of(snapshot, ids->items[i]),
                        .first = (int32_t)survey->stations.count};
        if (!line.record) continue;
        const karst_spline_def def = def_of(snapshot, line.id);
        if (!set_out(survey, &def, window, &line) || !add_line(survey, line)) return false;
    }
    return find_all_tunnels(snapshot, survey) && ks_survey_join(survey);
}

bool ks_survey_make(const karst_snapshot *snapshot, karst_box window, ks_survey *survey) {
    *survey = (ks_survey){.context = NULL};
    ks_spline_ids all = {.count = 0};
    bool ok = true;
    for (int32_t id = 0; ok && (id = karst_snapshot_next_spline(snapshot, id)) != 0;)
        ok = KS_PUSH(snapshot->context, all, id);
    ok = ok && ks_survey_make_of(snapshot, &all, window, survey);
    ks_free(snapshot->context, all.items);
    return ok;
}

void ks_survey_free(ks_survey *survey) {
    if (!survey->context) return;
    ks_free(survey->context, survey->lines.items);
    ks_free(survey->context, survey->stations.items);
    ks_free(survey->context, survey->chunks.items);
}

const ks_line *ks_survey_line(const ks_survey *survey, int32_t id) {
    size_t low = 0;
    for (size_t end = survey->lines.count; low < end;) {
        const size_t middle = (low + end) / 2;
        if (survey->lines.items[middle].id < id)
            low = middle + 1;
        else
            end = middle;
    }
    const bool found = low < survey->lines.count && survey->lines.items[low].id == id;
    return found ? &survey->lines.items[low] : NULL;
}
