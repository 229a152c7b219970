// raw.c: reads RAW files in any layout.
// A RAW layout comes from the options, then from a sidecar. What they leave open is settled by
// trying each layout that fits the length: ground is smooth only when it is read rightly.
#include <stdio.h>
#include <string.h>

#include "bytes.h"
#include "read/rows.h"

#define SAMPLES 4096
#define MAX_ASPECT 64

typedef struct layout {
    int32_t width, height, depth;
    bool big_endian;
    bool width_evident, order_evident;
    double roughness; // About 1 for noise, and near 0 for ground.
    int32_t limit;    // Of a stated one: the longest side that may be tried.
} layout;

// Reads single values, from a file that may be too large to load.
typedef struct probe {
    const kf_source *source;
    karst_error unread; // The first failure.
} probe;

int32_t kf_raw_extension_depth(const char *name) {
    if (kf_has_extension(name, ".r8")) return 8;
    if (kf_has_extension(name, ".r16")) return 16;
    if (kf_has_extension(name, ".r32") || kf_has_extension(name, ".f32")) return 32;
    return kf_has_extension(name, ".raw") ? 0 : -1;
}

static karst_result stated_layout(const kf_source *source, layout *stated, karst_error *error) {
    const karst_read_def *def = source->def;
    *stated = (layout){.width = def->width, .height = def->height, .depth = def->depth};
    stated->limit =
        kf_must_stream(source, (double)source->size) ? kf_rows_limit(source) : KF_MAX_WHOLE_SIDE;
    if (!source->input || (def->width && def->height)) return KARST_OK;
    char *path = kf_path_with(source->context, source->name, "", ".json");
    if (!path) return KF_NO_MEMORY(error);
    kf_sidecar sidecar = {0};
    karst_result result = KARST_OK;
    if (strcmp(path, source->name) != 0)
        result = kf_read_sidecar(source->context, path, &sidecar, error);
    if (result == KARST_OK && (sidecar.width || sidecar.height || sidecar.depth))
        KF_NOTE(source, "took the layout from %s", path);
    karst_context_free(source->context, path);
    if (!stated->width) stated->width = sidecar.width;
    if (!stated->height) stated->height = sidecar.height;
    if (!stated->depth) stated->depth = sidecar.depth;
    return result;
}

// Whether the file can have this width and depth. Sets the height.
static bool fits(uint64_t bytes, const layout *stated, layout *tried) {
    const uint64_t row_bytes = (uint64_t)tried->width * (uint64_t)(tried->depth / 8);
    if ((stated->depth && stated->depth != tried->depth) ||
        (stated->width && stated->width != tried->width))
        return false;
    if (bytes % row_bytes || bytes / row_bytes > (uint64_t)stated->limit) return false;
    tried->height = (int32_t)(bytes / row_bytes);
    if (stated->width || stated->height) return !stated->height || stated->height == tried->height;
    const int32_t narrow = kf_min(tried->width, tried->height);
    return narrow >= 2 && kf_max(tried->width, tried->height) <= narrow * MAX_ASPECT;
}

// Advances `tried` to the next width that fits. Start from a width of 0.
static bool next_fit(uint64_t bytes, const layout *stated, layout *tried) {
    const int32_t widest = bytes < (uint64_t)stated->limit ? (int32_t)bytes : stated->limit;
    while (++tried->width <= widest)
        if (fits(bytes, stated, tried)) return true;
    return false;
}

static const int32_t depths[] = {16, 8, 32};

// Lists the squarest layouts, and gives how many fit in all.
static size_t list_layouts(uint64_t bytes, const layout *stated, char *list, size_t room) {
    size_t count = 0, used = 0;
    list[0] = 0;
    for (int32_t aspect = 1; aspect <= MAX_ASPECT; aspect *= 2) {
        for (size_t d = 0; d < KF_COUNT(depths); d++) {
            for (layout l = {.depth = depths[d]}; next_fit(bytes, stated, &l);) {
                const int32_t ratio = kf_max(l.width, l.height) / kf_min(l.width, l.height);
                if (ratio < aspect || ratio >= 2 * aspect) continue;
                if (used + 32 < room)
                    used += (size_t)snprintf(list + used, room - used, "%s%dx%d at %d bits",
                                             count ? ", " : "", (int)l.width, (int)l.height,
                                             (int)l.depth);
                count++;
            }
        }
    }
    return count;
}

static bool any_fit(uint64_t bytes, const layout *stated) {
    for (size_t d = 0; d < KF_COUNT(depths); d++)
        if (next_fit(bytes, stated, &(layout){.depth = depths[d]})) return true;
    return false;
}

static karst_result refuse_length(const kf_source *source, const layout *stated,
                                  karst_error *error) {
    char list[256], given[64] = "any grid within the limits";
    const size_t count =
        list_layouts(source->size, &(layout){.limit = stated->limit}, list, sizeof list);
    int used = 0;
    if (stated->width || stated->height)
        used = snprintf(given, sizeof given, "%dx%d", (int)stated->width, (int)stated->height);
    if (stated->depth)
        snprintf(given + used, sizeof given - (size_t)used, "%s at %d bits", used ? "" : "a grid",
                 (int)stated->depth);
    return KF_FAIL(error, KARST_ERR_DAMAGED, "%s has %llu bytes, which as RAW does not fit %s%s%s",
                   source->name, (unsigned long long)source->size, given,
                   count ? "; these would: " : "", list);
}

// NaN for a float that no height would be.
static double value_at(probe *p, const layout *l, uint64_t i) {
    uint8_t bytes[4];
    const size_t size = (size_t)l->depth / 8;
    if (p->unread.code != KARST_OK ||
        kf_source_read(p->source, i * size, bytes, size, &p->unread) != KARST_OK)
        return NAN;
    if (l->depth == 8) return bytes[0];
    if (l->depth == 16) return kf_u16_at(bytes, 0, l->big_endian);
    static const karst_heightmap plain = {0};
    const double value = kf_f32_at(bytes, 0, l->big_endian);
    return value == 0 || (fabs(value) > 1e-12 && fabs(value) < 1e6 &&
                          !kf_is_undeclared_void(&plain, value))
               ? value
               : NAN;
}

// Sets the roughness: the step to a neighbour, over the step to anywhere. Gives how much columns
// bend, which tells widths apart even on a plain ramp.
static double measure(probe *p, layout *l) {
    const uint64_t width = (uint64_t)l->width, count = width * (uint64_t)l->height;
    double near = 0, far = 0, bend = 0, used = 0;
    const uint64_t samples = count < SAMPLES ? count : SAMPLES;
    uint64_t state = 1;
    for (uint64_t n = 0; n < samples && count > 2 * width; n++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        const uint64_t i = width + (state >> 32) % (count - 2 * width);
        const double here = value_at(p, l, i), above = value_at(p, l, i - width);
        const double below = value_at(p, l, i + width), beside = value_at(p, l, i + 1);
        const double other = value_at(p, l, (state >> 8 & 0xffffffff) % count);
        if (isnan(here + above + below + beside + other)) continue;
        near += (fabs(here - beside) + fabs(here - below)) / 2;
        far += fabs(here - other);
        bend += fabs(above - 2 * here + below);
        used++;
    }
    // The small constant lets flat files tie, and the other rules choose.
    l->roughness = 1e-4 + (far > 0 ? near / far : 0);
    if (count > 2 * width && used < (double)samples / 16) l->roughness = 10;
    return used > 0 ? bend / used : HUGE_VAL;
}

// Ground that barely changes along its rows is smoother still when each row is folded into several.
// Such a reading gives itself away by stepping only where the true rows end.
static bool folds_rows(probe *p, const layout *narrow, const layout *square) {
    const uint64_t width = (uint64_t)narrow->width, side = (uint64_t)square->width;
    if (width >= side) return false;
    double within = 0, across = 0;
    for (uint64_t row = 0; row + 1 < side; row++) {
        const uint64_t end = (row + 1) * side;
        const uint64_t inner = row * side + row % (side - width), last = end - 1 - row % width;
        const double a = value_at(p, narrow, inner) - value_at(p, narrow, inner + width);
        const double b = value_at(p, narrow, last) - value_at(p, narrow, last + width);
        if (isnan(a + b)) continue;
        within += fabs(a);
        across += fabs(b);
    }
    return within < 0.25 * across;
}

// A square wins unless another width is far smoother. Gives a width of 0 if none fits.
static layout choose_width(probe *p, const layout *stated, int32_t depth, bool big_endian) {
    const kf_source *source = p->source;
    layout best = {0}, square = {0};
    double least = HUGE_VAL, next = HUGE_VAL, square_bend = HUGE_VAL;
    size_t count = 0;
    for (layout l = {.depth = depth, .big_endian = big_endian}; next_fit(source->size, stated, &l);
         count++) {
        const double bend = measure(p, &l);
        if (l.width == l.height) {
            square = l;
            square_bend = bend;
        }
        next = fmin(next, fmax(bend, least));
        if (bend < least || !count) {
            least = bend;
            best = l;
        }
    }
    best.width_evident = count == 1 || (least < 0.8 * next && source->size >= 256);
    if (square.width &&
        (!best.width_evident || least >= 0.6 * square_bend || folds_rows(p, &best, &square))) {
        square.width_evident = true;
        return square;
    }
    return best;
}

static layout choose_order(probe *p, const layout *stated, int32_t depth) {
    const karst_byte_order order = p->source->def->byte_order;
    layout first = choose_width(p, stated, depth, order == KARST_BYTE_ORDER_BIG);
    if (order != KARST_BYTE_ORDER_AUTO || depth == 8 || !first.width) return first;
    layout big = choose_width(p, stated, depth, true);
    big.order_evident = big.roughness < 0.75 * first.roughness;
    first.order_evident = first.roughness < 0.75 * big.roughness;
    return big.order_evident ? big : first;
}

static karst_result choose_layout(const kf_source *source, const layout *stated, layout *chosen,
                                  karst_error *error) {
    const int32_t named_depth = kf_raw_extension_depth(source->name);
    double least = HUGE_VAL, next = HUGE_VAL;
    *chosen = (layout){0};
    probe p = {.source = source};
    for (size_t d = 0; d < KF_COUNT(depths); d++) {
        const layout l = choose_order(&p, stated, depths[d]);
        if (!l.width) continue;
        // Bytes read in pairs, or pairs read as bytes, can be nearly as smooth as the truth.
        const double score =
            l.roughness * (l.width == l.height ? 1 : 3) * (l.depth == named_depth ? 0.2 : 1);
        next = fmin(next, fmax(score, least));
        if (score < least) {
            least = score;
            *chosen = l;
        }
    }
    if (p.unread.code != KARST_OK) return KF_FAIL(error, p.unread.code, "%s", p.unread.message);
    const bool said_raw = named_depth >= 0 || stated->width || stated->height || stated->depth;
    if (!said_raw && (chosen->roughness > 0.25 || !chosen->width_evident || source->size < 256))
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s is in no known heightmap format; if it is RAW, give `size` and `depth`",
                       source->name);
    if (chosen->width_evident && least < 0.8 * next) return KARST_OK;
    char list[256];
    list_layouts(source->size, stated, list, sizeof list);
    return KF_FAIL(error, KARST_ERR_ARGUMENT,
                   "%s fits several RAW layouts, so give `size` and `depth`: %s", source->name,
                   list);
}

static void copy_row(const uint8_t *restrict bytes, const layout *l, void *restrict values) {
    const size_t count = (size_t)l->width;
    uint16_t *integers = values;
    if (l->depth == 8)
        for (size_t i = 0; i < count; i++) integers[i] = bytes[i];
    else if (l->depth == 32)
        for (size_t i = 0; i < count; i++)
            ((float *)values)[i] = kf_f32_at(bytes, i, l->big_endian);
    else if (l->big_endian)
        for (size_t i = 0; i < count; i++) integers[i] = kf_u16_at(bytes, i, true);
    else
        for (size_t i = 0; i < count; i++) integers[i] = kf_u16_at(bytes, i, false);
}

static karst_result read_rows(const kf_source *source, const layout *l, karst_heightmap **map,
                              karst_error *error) {
    const size_t row_bytes = (size_t)l->width * (size_t)(l->depth / 8);
    uint8_t *line = karst_context_allocate(source->context, row_bytes, 1);
    if (!line) return KF_NO_MEMORY(error);
    kf_rows rows = {0};
    karst_result result = kf_rows_begin(&rows, source, "RAW", l->width, l->height,
                                        l->depth == 32 ? KF_F32 : KF_U16, map, error);
    for (int32_t z = 0; result == KARST_OK && z < l->height; z++) {
        result = kf_rows_take(&rows, z, 1, error);
        if (result == KARST_OK)
            result = kf_source_read(source, (uint64_t)z * row_bytes, line, row_bytes, error);
        if (result == KARST_OK) copy_row(line, l, rows.band.values);
    }
    karst_context_free(source->context, line);
    return kf_rows_end(&rows, result, error);
}

static void note_layout(const kf_source *source, const layout *l) {
    const char *order = l->depth == 8 ? "" : l->big_endian ? ", big-endian" : ", little-endian";
    const char *reason =
        l->order_evident ? " (the smoother reading)" : " (assumed: `byte_order` changes it)";
    if (l->depth == 8 || source->def->byte_order != KARST_BYTE_ORDER_AUTO) reason = "";
    KF_NOTE(source, "read %s as RAW, %dx%d at %d bits%s%s", source->name, (int)l->width,
            (int)l->height, (int)l->depth, order, reason);
    if (l->roughness > 0.6 && source->size >= 4096)
        KF_NOTE(source,
                "%s looks like noise when read this way: check `size`, `depth` and `byte_order`",
                source->name);
}

karst_result kf_read_raw(kf_source *source, karst_heightmap **map, karst_error *error) {
    layout stated, l;
    KF_TRY(stated_layout(source, &stated, error));
    KF_TRY(kf_check_size_within(source->name, kf_max(stated.width, 1), kf_max(stated.height, 1),
                                stated.limit, error));
    if (!any_fit(source->size, &stated)) {
        if (kf_raw_extension_depth(source->name) >= 0 || stated.width || stated.height ||
            stated.depth)
            return refuse_length(source, &stated, error);
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED, "%s is in no known heightmap format",
                       source->name);
    }
    if (!kf_must_stream(source, (double)source->size)) KF_TRY(kf_source_load(source, error));
    KF_TRY(choose_layout(source, &stated, &l, error));
    KF_TRY(read_rows(source, &l, map, error));
    karst_heightmap *made = *map;
    made->info.depth = l.depth;
    made->info.full_scale = l.depth == 32 ? 0 : (1 << l.depth) - 1;
    made->maybe_unit_range = l.depth == 32;
    made->big_endian = l.big_endian;
    made->order_evident = l.order_evident;
    note_layout(source, &l);
    return KARST_OK;
}
