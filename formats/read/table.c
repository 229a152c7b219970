// table.c: reads delimited text as people save it: x, y, z points, or a plain matrix of heights.
// The first row of numbers settles the delimiter and the number of fields for the whole file.
#include <float.h>

#include "read/rows.h"
#include "read/text.h"

#define MAX_TITLE_LINES 100
#define MAX_POINT_FIELDS 8 // A wider table with no header is a matrix.

typedef struct table {
    const kf_source *source;
    kf_lines lines; // From the first row of numbers.
    kf_marks *marks;
    size_t first_line;
    char delimiter; // A space stands for any run of blanks.
    size_t fields;  // Up to the last that is not empty.
    kf_span header; // The line that names the columns, or empty.
    size_t named;   // How many names it has.
    size_t axes[3]; // The fields of x, y and z.
} table;

// A line's fields are used up when `line->begin` is NULL.
static bool next_field(kf_span *line, char delimiter, kf_span *field) {
    const char *at = line->begin;
    if (!at) return false;
    if (delimiter == ' ') {
        for (size_t blank; at < line->end && (blank = kf_blank_at(at, line->end)) != 0;)
            at += blank;
        if (at == line->end) return false;
    }
    const char *begin = at;
    for (bool quoted = false; at < line->end; at++) {
        if (*at == '"') quoted = !quoted;
        if (!quoted && (*at == delimiter || (delimiter == ' ' && *at == '\t'))) break;
    }
    *field = kf_trim((kf_span){begin, at});
    line->begin = at < line->end ? at + 1 : NULL;
    return true;
}

static size_t count_fields(kf_span line, char delimiter, size_t *numbers) {
    size_t count = 0, last = 0;
    *numbers = 0;
    for (kf_span field; next_field(&line, delimiter, &field);) {
        double value;
        count++;
        if (!kf_is_empty(field)) last = count;
        *numbers += kf_parse_number(field, &(kf_marks){0}, &value);
    }
    return last;
}

// The delimiter that makes a row of numbers of this line, or 0. Commas come last, as they may be
// decimal. Under a header, two numbers are enough: the height may be missing or mistyped.
static char find_delimiter(kf_span line, bool under_header) {
    char best = 0;
    size_t most = 0;
    for (const char *delimiter = ";\t| ,"; *delimiter; delimiter++) {
        size_t numbers;
        const size_t fields = count_fields(line, *delimiter, &numbers);
        if (numbers >= 3 && numbers == fields) return *delimiter;
        if (numbers > most && 2 * numbers > fields - (under_header ? 1 : 0) &&
            (fields >= 3 || under_header)) {
            most = numbers;
            best = *delimiter;
        }
    }
    return most >= 2 ? best : 0;
}

// Names count by their first word, so "Easting (m)" and "x_coord" will do.
static kf_span first_word(kf_span name) {
    while (!kf_is_empty(name) && (kf_lower(*name.begin) < 'a' || kf_lower(*name.begin) > 'z'))
        name.begin++;
    const char *end = name.begin;
    while (end < name.end && kf_lower(*end) >= 'a' && kf_lower(*end) <= 'z') end++;
    if (kf_is_one_of((kf_span){name.begin, end}, "point|pos|utm|coord"))
        return first_word((kf_span){end, name.end});
    return (kf_span){name.begin, end};
}

static bool read_header(kf_span line, char delimiter, table *t) {
    static const char *const names[3] = {"x|e|east|easting|lon|long|lng|longitude",
                                         "y|n|north|northing|lat|latitude",
                                         "z|h|height|elev|elevation|alt|altitude|value"};
    size_t axes[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX}, count = 0;
    kf_span rest = line;
    for (kf_span field; next_field(&rest, delimiter, &field); count++) {
        if (delimiter == ' ' && !kf_is_empty(field) && strchr("([", *field.begin))
            count--; // A unit.
        else
            for (size_t axis = 0; axis < 3; axis++)
                if (axes[axis] == SIZE_MAX && kf_is_one_of(first_word(field), names[axis]))
                    axes[axis] = count;
    }
    if (axes[0] == SIZE_MAX || axes[1] == SIZE_MAX || count < 3) return false;
    if (axes[2] == SIZE_MAX) { // Take the field after the coordinates, or else the first.
        const size_t after = (axes[0] > axes[1] ? axes[0] : axes[1]) + 1;
        axes[2] = after < count ? after : 0;
    }
    if (axes[2] == axes[0] || axes[2] == axes[1]) return false;
    memcpy(t->axes, axes, sizeof axes);
    t->header = line;
    t->named = count;
    return true;
}

static karst_result find_start(table *t, karst_error *error) {
    kf_lines ahead = t->lines;
    kf_span line;
    for (size_t i = 0; i < MAX_TITLE_LINES && kf_next_line(&ahead, &line); i++) {
        t->delimiter = find_delimiter(line, t->named != 0);
        if (t->delimiter) {
            size_t numbers;
            t->fields = count_fields(line, t->delimiter, &numbers);
            t->first_line = ahead.number;
            return KARST_OK;
        }
        for (const char *delimiter = ";\t|, "; *delimiter && !read_header(line, *delimiter, t);)
            delimiter++;
        t->lines = ahead;
    }
    return KF_FAIL(error, KARST_ERR_UNSUPPORTED,
                   "%s is text, but holds no ASCII grid and no rows of x, y and z",
                   t->source->name);
}

static karst_result take_value(const table *t, kf_span field, bool needed, kf_marks *marks,
                               double *value, karst_error *error) {
    *value = NAN;
    const bool known = kf_is_empty(field) || kf_parse_number(field, marks, value);
    if (known && !(needed && isnan(*value))) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_DAMAGED, "%s, line %zu: \"%.*s\" is not a number",
                   t->source->name, marks->line, KF_QUOTE(field));
}

static karst_result refuse_row(const table *t, size_t line, size_t fields, size_t wanted,
                               karst_error *error) {
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "%s, line %zu: there are %zu fields where %zu were expected%s", t->source->name,
                   line, fields, wanted,
                   t->delimiter == ',' && fields > wanted
                       ? "; with decimal commas, separate the fields with semicolons"
                       : "");
}

static karst_result read_point(const table *t, kf_span line, kf_marks *marks, kf_xyz *point,
                               karst_error *error) {
    double values[3] = {NAN, NAN, NAN};
    size_t count = 0, filled = 0, found = 0;
    for (kf_span field; next_field(&line, t->delimiter, &field); count++) {
        if (!kf_is_empty(field)) filled = count + 1;
        for (size_t axis = 0; axis < 3; axis++) {
            if (t->axes[axis] != count) continue;
            KF_TRY(take_value(t, field, axis < 2, marks, &values[axis], error));
            found++;
        }
    }
    const size_t wanted = t->named ? t->named : t->fields;
    if (found < 3 || filled > wanted)
        return refuse_row(t, marks->line, found < 3 ? count : filled, wanted, error);
    if (fabs(values[0]) > 1e12 || fabs(values[1]) > 1e12)
        return KF_FAIL(error, KARST_ERR_LIMIT, "%s, line %zu: the coordinates are too large",
                       t->source->name, marks->line);
    const double z = fabs(values[2]) > FLT_MAX ? copysign(FLT_MAX, values[2]) : values[2];
    *point = (kf_xyz){values[0], values[1], (float)z, (uint32_t)marks->line};
    return KARST_OK;
}

// Files that were joined end to end repeat their header.
static bool is_header(const table *t, kf_span line) {
    const kf_span a = kf_trim(line), b = t->named ? kf_trim(t->header) : kf_span_of("");
    return a.end - a.begin == b.end - b.begin &&
           memcmp(a.begin, b.begin, (size_t)(a.end - a.begin)) == 0;
}

static karst_result read_points(const table *t, size_t rows, double *filled, karst_heightmap **map,
                                karst_error *error) {
    kf_xyz *points = karst_context_allocate(t->source->context, rows, sizeof *points);
    if (!points) return KF_NO_MEMORY(error);
    kf_lines lines = t->lines;
    kf_marks *marks = t->marks;
    size_t count = 0;
    karst_result result = KARST_OK;
    for (kf_span line; result == KARST_OK && kf_next_line(&lines, &line);) {
        marks->line = lines.number;
        if (!is_header(t, line)) result = read_point(t, line, marks, &points[count++], error);
    }
    if (result == KARST_OK) result = kf_check_marks(t->source->name, marks, error);
    if (result == KARST_OK)
        result = kf_grid_from_points(t->source, points, count, filled, map, error);
    karst_context_free(t->source->context, points);
    return result;
}

typedef struct series {
    double last, step;
    size_t count;
} series;

static bool steps_evenly(series *s, kf_span field) {
    double value;
    if (!kf_parse_number(field, &(kf_marks){0}, &value)) return false;
    if (s->count == 1) s->step = value - s->last;
    const bool even = s->count++ == 0 || fabs(value - s->last - s->step) < 0.01 * fabs(s->step);
    s->last = value;
    return even;
}

// The first row and column are labels if their corner is empty and both count evenly.
static bool has_labels(const table *t) {
    kf_lines lines = t->lines;
    kf_span line, field;
    if (!kf_next_line(&lines, &line) || !next_field(&line, t->delimiter, &field) ||
        !kf_is_empty(field))
        return false;
    series across = {0}, down = {0};
    while (across.count + 1 < t->fields && next_field(&line, t->delimiter, &field))
        if (!steps_evenly(&across, field)) return false;
    while (kf_next_line(&lines, &line))
        if (!next_field(&line, t->delimiter, &field) || !steps_evenly(&down, field)) return false;
    return true;
}

static karst_result fill_matrix(const table *t, size_t labels, kf_rows *rows, karst_error *error) {
    kf_lines lines = t->lines;
    kf_marks *marks = t->marks;
    kf_span line, field;
    if (labels) kf_next_line(&lines, &line);
    for (int32_t z = 0; z < rows->map->info.height; z++) {
        if (!kf_next_line(&lines, &line))
            return KF_FAIL(error, KARST_ERR_IO, "%s changed while it was read", t->source->name);
        KF_TRY(kf_rows_take(rows, z, 1, error));
        double *row = rows->band.values;
        marks->line = lines.number;
        size_t count = 0, filled = 0;
        for (; next_field(&line, t->delimiter, &field); count++) {
            if (!kf_is_empty(field)) filled = count + 1;
            if (count >= labels && count < t->fields)
                KF_TRY(take_value(t, field, false, marks, &row[count - labels], error));
        }
        if (count < t->fields || filled > t->fields)
            return refuse_row(t, lines.number, filled, t->fields, error);
    }
    return kf_check_marks(t->source->name, marks, error);
}

static karst_result read_matrix(const table *t, size_t rows, karst_heightmap **map,
                                karst_error *error) {
    const size_t labels = has_labels(t), width = t->fields - labels;
    KF_NOTE(t->source, "read %s as a matrix of heights, north row first%s", t->source->name,
            labels ? ", without its labels" : "");
    KF_TRY(kf_check_claim(t->source, (double)width * (double)rows, 1, error));
    kf_rows filling = {0};
    karst_result result = kf_rows_begin(&filling, t->source, "CSV", (int64_t)width,
                                        (int64_t)(rows - labels), KF_F64, map, error);
    if (result == KARST_OK) result = fill_matrix(t, labels, &filling, error);
    return kf_rows_end(&filling, result, error);
}

// How the first three columns of a narrow table behave.
typedef struct columns {
    bool like_ground; // They differ from each other much as the rest of the table does.
    bool repeat;      // One mostly repeats the line before, as a coordinate of a grid does.
} columns;

static columns survey_columns(const table *t, size_t rows) {
    double above[MAX_POINT_FIELDS] = {0}, first = 0, rest = 0;
    size_t repeats[3] = {0}, row = 0;
    kf_span line, field;
    for (kf_lines lines = t->lines; kf_next_line(&lines, &line); row++) {
        for (size_t i = 0; i < t->fields && next_field(&line, t->delimiter, &field); i++) {
            double value;
            if (!kf_parse_number(field, &(kf_marks){0}, &value) || !(value > -9999)) continue;
            if (i == 1 || i == 2) first += fabs(value - above[i - 1]) / 2;
            if (i > 2) rest += fabs(value - above[i - 1]) / (double)(t->fields - 3);
            if (row) rest += fabs(value - above[i]) / (double)t->fields;
            if (row && i < 3) repeats[i] += value == above[i];
            above[i] = value;
        }
    }
    return (columns){first <= 8 * rest,
                     2 * repeats[0] >= rows || 2 * repeats[1] >= rows || 2 * repeats[2] >= rows};
}

static karst_result refuse_doubt(const table *t, karst_error *error) {
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "%s, line %zu: these %zu fields may be x, y and z with decimal commas; separate "
                   "the fields with semicolons, name them in a header, or give `table`",
                   t->source->name, t->first_line, t->fields);
}

// A table of 4 to 8 columns with no header holds points if its first two columns fill most of a
// grid, and otherwise heights if they look like the rest.
static karst_result read_narrow(const table *t, size_t rows, double *filled, karst_heightmap **map,
                                karst_error *error) {
    // "1,2,12,5" may be three numbers or four.
    const columns seen = survey_columns(t, rows);
    const kf_span body = t->lines.rest;
    const size_t bytes = (size_t)(body.end - body.begin);
    if (t->delimiter == ',' && t->fields <= 6 && !memchr(body.begin, '.', bytes) &&
        !memchr(body.begin, '"', bytes) && (t->fields == 4 || seen.repeat || !seen.like_ground))
        return refuse_doubt(t, error);

    const kf_marks marks = *t->marks;
    karst_error fault;
    const karst_result result = read_points(t, rows, filled, map, &fault);
    const bool matrix = has_labels(t) || (seen.like_ground && (t->fields > 4 || rows <= 16));
    if (result == KARST_OK && (*filled > 0.5 || !matrix || (seen.repeat && rows > 4 * t->fields))) {
        KF_NOTE(t->source,
                "%s has %zu fields a line, of which the first three were read as x, y and z; "
                "`table` changes it",
                t->source->name, t->fields);
        return KARST_OK;
    }
    if (result != KARST_OK && result != KARST_ERR_DAMAGED)
        return KF_FAIL(error, result, "%s", fault.message);
    if (!matrix || (seen.repeat && rows > 4 * t->fields))
        return KF_FAIL(error, result, "%s; if it is a matrix of heights, give `table`",
                       fault.message);
    karst_heightmap_destroy(*map);
    *map = NULL;
    *t->marks = marks;
    *filled = 1;
    return read_matrix(t, rows, map, error);
}

static bool holds_points(const table *t) {
    const karst_table said = t->source->def->table;
    return said == KARST_TABLE_POINTS || (!said && (t->named || t->fields == 3));
}

static bool holds_matrix(const table *t) {
    return !holds_points(t) &&
           (t->source->def->table == KARST_TABLE_MATRIX || t->fields > MAX_POINT_FIELDS);
}

bool kf_is_matrix(const kf_source *source, kf_lines lines) {
    table t = {.source = source, .lines = lines};
    return find_start(&t, NULL) == KARST_OK && holds_matrix(&t);
}

karst_result kf_read_table(const kf_source *source, kf_lines lines, kf_marks *marks,
                           karst_heightmap **map, karst_error *error) {
    table t = {.source = source, .marks = marks, .lines = lines, .axes = {0, 1, 2}};
    KF_TRY(find_start(&t, error));
    size_t rows = 0;
    kf_span line;
    for (kf_lines rest = t.lines; kf_next_line(&rest, &line);) rows++;
    double filled = 1;
    if (holds_points(&t))
        KF_TRY(read_points(&t, rows, &filled, map, error));
    else if (holds_matrix(&t))
        KF_TRY(read_matrix(&t, rows, map, error));
    else
        KF_TRY(read_narrow(&t, rows, &filled, map, error));
    const double area = (double)kf_area((*map)->info.width, (*map)->info.height);
    if (filled < 1)
        KF_NOTE(source, "%s has no point for %.0f of its grid's %.0f places, which are voids",
                source->name, area - filled * area, area);
    return KARST_OK;
}
