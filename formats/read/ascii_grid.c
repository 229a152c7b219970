// ascii_grid.c: reads ESRI's and Surfer's grids in text. GDAL would read 12,5 as 12, and a mistyped
// number as 0, with no word.
#include "read/rows.h"
#include "read/text.h"

#define MAX_TITLE_LINES 32

enum {
    COLUMNS,
    ROWS,
    X_CORNER,
    Y_CORNER,
    X_CENTRE,
    Y_CENTRE,
    CELL,
    CELL_X,
    CELL_Y,
    NODATA,
    KEY_COUNT
};

static const char *const keys[KEY_COUNT] = {"ncols",
                                            "nrows",
                                            "xllcorner",
                                            "yllcorner",
                                            "xllcenter|xllcentre",
                                            "yllcenter|yllcentre",
                                            "cellsize",
                                            "dx|xdim",
                                            "dy|ydim",
                                            "nodata_value|nodata|nodatavalue"};

typedef struct header {
    double values[KEY_COUNT];
    bool has[KEY_COUNT];
    bool runs_north;
} header;

// Words end at blanks, semicolons and quotes, and with `commas` at those too.
static size_t gap_at(const char *at, const char *end, bool commas) {
    if (*at == ';' || *at == '"' || (commas && *at == ',')) return 1;
    return kf_blank_at(at, end);
}

static bool next_word(kf_span *line, bool commas, kf_span *word) {
    const char *at = line->begin;
    for (size_t gap; at < line->end && (gap = gap_at(at, line->end, commas)) != 0;) at += gap;
    word->begin = at;
    while (at < line->end && (kf_is_digit(*at) || !gap_at(at, line->end, commas))) at++;
    word->end = line->begin = at;
    return !kf_is_empty(*word);
}

// Gives the key that starts `line`, or -1, and leaves what follows it.
static int32_t take_key(kf_span *line) {
    kf_span word;
    if (!next_word(line, true, &word)) return -1;
    for (const char *at = word.begin; at < word.end; at++)
        if (*at == '=' || *at == ':') word.end = line->begin = at;
    for (int32_t key = 0; key < KEY_COUNT; key++)
        if (kf_is_one_of(word, keys[key])) return key;
    return -1;
}

// Leaves `lines` before the first key.
static bool skip_title(kf_lines *lines) {
    kf_span line;
    kf_lines ahead = *lines;
    for (int32_t i = 0; i < MAX_TITLE_LINES && kf_next_line(&ahead, &line); i++) {
        if (take_key(&line) >= 0) return true;
        *lines = ahead;
    }
    return false;
}

bool kf_is_ascii_grid(kf_lines lines) {
    kf_span line;
    for (int32_t i = 0; i < MAX_TITLE_LINES && kf_next_line(&lines, &line); i++) {
        const int32_t key = take_key(&line);
        if (key == COLUMNS || key == ROWS) return true;
    }
    return false;
}

static kf_span strip_separators(kf_span text) {
    for (text = kf_trim(text); !kf_is_empty(text); text = kf_trim(text)) {
        if (strchr(",;=:", *text.begin))
            text.begin++;
        else if (strchr(",;", text.end[-1]))
            text.end--;
        else
            break;
    }
    return text;
}

static karst_result read_header(const char *name, kf_lines *lines, header *h, karst_error *error) {
    kf_span line;
    skip_title(lines);
    for (kf_lines ahead = *lines; kf_next_line(&ahead, &line); *lines = ahead) {
        const int32_t key = take_key(&line);
        if (key < 0) break;
        const kf_span text = strip_separators(line);
        double value;
        if (!kf_parse_number(text, &(kf_marks){0}, &value) || (isnan(value) && key != NODATA))
            return KF_FAIL(error, KARST_ERR_DAMAGED, "%s, line %zu: \"%.*s\" is not a number", name,
                           ahead.number, KF_QUOTE(text));
        if (key <= ROWS && (value < 1 || value != floor(value)))
            return KF_FAIL(error, KARST_ERR_DAMAGED,
                           "%s, line %zu: %s must be a whole number above zero", name, ahead.number,
                           keys[key]);
        if (key >= CELL && key <= CELL_Y && !(value > 0))
            return KF_FAIL(error, KARST_ERR_DAMAGED,
                           "%s, line %zu: the cell size must be above zero", name, ahead.number);
        if (h->has[key] && h->values[key] != value)
            return KF_FAIL(error, KARST_ERR_DAMAGED,
                           "%s, line %zu: this key was already given another value", name,
                           ahead.number);
        h->has[key] = true;
        h->values[key] = value;
    }
    for (int32_t key = COLUMNS; key <= ROWS; key++)
        if (!h->has[key])
            return KF_FAIL(error, KARST_ERR_DAMAGED,
                           "%s has no %s in its header, which ends at line %zu", name, keys[key],
                           lines->number);
    return KARST_OK;
}

// Commas separate values if that gives the first row its right length and blanks do not.
static bool uses_commas(kf_lines lines, size_t columns) {
    kf_span line, word;
    size_t counts[2] = {0, 0};
    if (!kf_next_line(&lines, &line)) return false;
    for (size_t commas = 0; commas < 2; commas++)
        for (kf_span rest = line; next_word(&rest, commas, &word);)
            counts[commas] += commas || word.end[-1] != ',';
    return counts[1] == columns && counts[0] < columns;
}

static karst_result read_values(const char *name, kf_lines lines, const header *h, kf_marks *marks,
                                kf_rows *rows, karst_error *error) {
    const int32_t height = rows->map->info.height;
    const size_t columns = (size_t)rows->map->info.width;
    const uint64_t wanted = (uint64_t)columns * (uint64_t)height;
    const bool commas = uses_commas(lines, columns);
    // Values written as floats have more digits than the header gives its no-data value.
    const double nodata = h->has[NODATA] ? h->values[NODATA] : NAN,
                 tolerance = fabs(nodata) > 1e30 ? fabs(nodata) * 1e-5 : 0;

    uint64_t count = 0, first_length = 0;
    size_t odd_line = 0, column = columns;
    for (kf_span line, word; kf_next_line(&lines, &line);) {
        marks->line = lines.number;
        const uint64_t before = count;
        while (next_word(&line, commas, &word)) {
            double value;
            if (!kf_parse_number(word, marks, &value))
                return KF_FAIL(error, KARST_ERR_DAMAGED, "%s, line %zu: \"%.*s\" is not a number",
                               name, lines.number, KF_QUOTE(word));
            if (count++ >= wanted) continue;
            if (column == columns) {
                const int32_t z = (int32_t)((count - 1) / columns);
                KF_TRY(kf_rows_take(rows, h->runs_north ? height - 1 - z : z, 1, error));
                column = 0;
            }
            ((double *)rows->band.values)[column++] =
                fabs(value - nodata) <= tolerance ? NAN : value;
        }
        if (!first_length) first_length = count;
        if (!odd_line &&
            (before >= wanted || (first_length == columns && count - before != columns)))
            odd_line = lines.number;
    }
    if (count == wanted) return kf_check_marks(name, marks, error);
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "%s, line %zu: there are %llu values in all, but the header calls for %llu",
                   name, odd_line ? odd_line : lines.number, (unsigned long long)count,
                   (unsigned long long)wanted);
}

static karst_result read_grid(const kf_source *source, kf_lines lines, const header *h,
                              const char *format, kf_marks *marks, karst_heightmap **map,
                              karst_error *error) {
    const double *v = h->values, columns = fmin(v[COLUMNS], 1e18), rows = fmin(v[ROWS], 1e18);
    KF_TRY(kf_check_size_within(source->name, (int64_t)columns, (int64_t)rows,
                                kf_rows_limit(source), error));
    KF_TRY(kf_check_claim(source, 2 * columns * rows, 1, error));
    kf_rows filling = {0};
    karst_result result = kf_rows_begin(&filling, source, format, (int64_t)columns, (int64_t)rows,
                                        KF_F64, map, error);
    if (result == KARST_OK) result = read_values(source->name, lines, h, marks, &filling, error);
    KF_TRY(kf_rows_end(&filling, result, error));
    (*map)->declares_voids = h->has[NODATA];

    const double cell_x = v[h->has[CELL_X] ? CELL_X : h->has[CELL] ? CELL : CELL_Y];
    const double cell_y = v[h->has[CELL_Y] ? CELL_Y : h->has[CELL] ? CELL : CELL_X];
    if (cell_x > 0)
        kf_map_set_cells(*map, cell_x, cell_y, h->has[X_CENTRE] || h->has[X_CORNER],
                         h->has[X_CENTRE] ? v[X_CENTRE] : v[X_CORNER] + cell_x / 2,
                         h->has[Y_CENTRE] ? v[Y_CENTRE] : v[Y_CORNER] + cell_y / 2);
    else
        KF_NOTE(source, "%s has no cellsize", source->name);
    return KARST_OK;
}

// Keys in any order and case, then rows from north to south.
karst_result kf_read_ascii_grid(const kf_source *source, kf_lines lines, kf_marks *marks,
                                karst_heightmap **map, karst_error *error) {
    header h = {.runs_north = false};
    KF_TRY(read_header(source->name, &lines, &h, error));
    return read_grid(source, lines, &h, "ASCII grid", marks, map, error);
}

// After its mark, a line each for the size and the spans of x, y and z. Rows run north.
karst_result kf_read_surfer_grid(const kf_source *source, kf_lines lines, kf_marks *marks,
                                 karst_heightmap **map, karst_error *error) {
    double v[8];
    kf_span line, word;
    kf_next_line(&lines, &line);
    for (size_t i = 0; i < KF_COUNT(v); i++) {
        if ((i % 2 == 0 && !kf_next_line(&lines, &line)) || !next_word(&line, false, &word) ||
            !kf_parse_number(word, &(kf_marks){0}, &v[i]) ||
            (i < 2 ? !(v[i] >= 2) || v[i] != floor(v[i]) : i % 2 && i < 6 && !(v[i] > v[i - 1])))
            return KF_FAIL(error, KARST_ERR_DAMAGED,
                           "%s, line %zu: a Surfer grid has two numbers here: its size, or the "
                           "low and the high end of x, y or z",
                           source->name, lines.number);
    }
    const header h = {
        {[COLUMNS] = v[0],
         [ROWS] = v[1],
         [X_CENTRE] = v[2],
         [Y_CENTRE] = v[4],
         [CELL_X] = (v[3] - v[2]) / (v[0] - 1),
         [CELL_Y] = (v[5] - v[4]) / (v[1] - 1),
         [NODATA] = 1.70141e38},
        {[X_CENTRE] = true, [Y_CENTRE] = true, [CELL_X] = true, [CELL_Y] = true, [NODATA] = true},
        true};
    return read_grid(source, lines, &h, "Surfer grid", marks, map, error);
}
