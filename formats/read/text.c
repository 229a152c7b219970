// text.c: see text.h.
#include "read/text.h"

#include <stdio.h>
#include <stdlib.h>

#include "read/feed.h"
#include "read/rows.h"

#define MAX_DIGITS 40

int kf_quote_length(kf_span span) {
    int length = 0;
    while (length < 32 && span.begin + length < span.end && (uint8_t)span.begin[length] >= ' ')
        length++;
    // Never cut a UTF-8 character in two.
    while (length > 0 && span.begin + length < span.end &&
           ((uint8_t)span.begin[length] & 0xc0) == 0x80)
        length--;
    return length;
}

static bool starts_with(const char *at, const char *end, const char *text) {
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

size_t kf_blank_at(const char *at, const char *end) {
    const uint8_t c = (uint8_t)*at;
    if (c <= ' ' || c == 0xa0) return 1;
    if (c < 0x80) return 0;
    if (starts_with(at, end, "\xc2\xa0")) return 2;
    const bool narrow =
        starts_with(at, end, "\xe2\x80\xaf") || starts_with(at, end, "\xe2\x80\x89");
    return narrow || starts_with(at, end, "\xef\xbb\xbf") ? 3 : 0;
}

kf_span kf_trim(kf_span span) {
    while (span.begin < span.end) {
        const size_t blank = *span.begin == '"' ? 1 : kf_blank_at(span.begin, span.end);
        if (!blank) break;
        span.begin += blank;
    }
    while (span.begin < span.end) {
        const uint8_t last = (uint8_t)span.end[-1];
        if (last == 0xa0 && span.end - span.begin >= 2 && (uint8_t)span.end[-2] == 0xc2)
            span.end--;
        else if (last > ' ' && last != '"' && last != 0xa0)
            break;
        span.end--;
    }
    return span;
}

bool kf_is_one_of(kf_span span, const char *words) {
    for (const char *word = words;; word++) {
        const char *at = span.begin;
        for (; at < span.end && *word && *word != '|' && kf_lower(*at) == *word; at++) word++;
        if (at == span.end && (!*word || *word == '|')) return true;
        word = strchr(word, '|');
        if (!word) return false;
    }
}

// Such as #DIV/0!, which must not pass for a comment.
static bool is_cell_error(kf_span text) {
    const char *at = text.begin + 1;
    while (at < text.end && ((*at >= 'A' && *at <= 'Z') || *at == '/' || *at == '0')) at++;
    return starts_with(text.begin, text.end, "#N/A") ||
           (at > text.begin + 1 && at < text.end && (*at == '!' || *at == '?'));
}

// Spreadsheets write an empty row as its delimiters.
static bool holds_nothing(kf_span line) {
    for (const char *at = line.begin; at < line.end;) {
        if (*at == '#') return !is_cell_error((kf_span){at, line.end});
        if (starts_with(at, line.end, "//") || starts_with(at, line.end, "```")) return true;
        const size_t blank =
            *at == ',' || *at == ';' || *at == '"' || *at == '|' ? 1 : kf_blank_at(at, line.end);
        if (!blank) return false;
        at += blank;
    }
    return true;
}

bool kf_next_line(kf_lines *lines, kf_span *line) {
    for (;;) {
        if (lines->feed) lines->rest = kf_feed_from(lines->feed, lines->offset);
        if (kf_is_empty(lines->rest)) return false;
        const char *at = lines->rest.begin, *end = lines->rest.end;
        while (at < end && *at != '\n' && *at != '\r') at++;
        *line = (kf_span){lines->rest.begin, at};
        if (at < end) at += starts_with(at, end, "\r\n") ? 2 : 1;
        lines->offset += (uint64_t)(at - lines->rest.begin);
        lines->rest.begin = at;
        lines->number++;
        if (!holds_nothing(*line)) return true;
    }
}

// A number's digits, and the marks between them: a point, a comma, or a space for any other.
typedef struct figure {
    char digits[MAX_DIGITS + 16]; // Without leading zeros.
    int32_t kept, count;          // How many of them, and how many digits in all.
    int32_t dropped;
    char marks[8];
    int32_t places[8]; // How many digits precede each mark.
    int32_t mark_count;
} figure;

static const char *scan_figure(const char *at, const char *end, figure *f) {
    f->kept = f->count = f->dropped = f->mark_count = 0;
    while (at < end && f->count < 100000) {
        if (kf_is_digit(*at)) {
            f->count++;
            if (f->kept == MAX_DIGITS)
                f->dropped++;
            else if (f->kept || *at != '0')
                f->digits[f->kept++] = *at;
            at++;
            continue;
        }
        const bool plain = *at == '.' || *at == ',';
        const size_t bytes = plain || *at == '\''                   ? 1
                             : starts_with(at, end, "\xe2\x80\x99") ? 3
                             : *at == '\t'                          ? 0
                                                                    : kf_blank_at(at, end);
        if (!bytes || f->mark_count == (int32_t)sizeof f->marks) break;
        f->marks[f->mark_count] = (char)(plain ? *at : ' ');
        f->places[f->mark_count++] = f->count;
        at += bytes;
    }
    return at;
}

// Gives how many digits follow the decimal mark, or -1 if the marks make no sense.
static int32_t count_decimals(const figure *f, kf_marks *marks) {
    if (!f->mark_count) return 0;
    const int32_t last = f->mark_count - 1;
    const char mark = f->marks[last];
    const bool decimal =
        mark != ' ' && mark != marks->thousands && (last == 0 || f->marks[last - 1] != mark);
    const int32_t groups = decimal ? last : last + 1;
    for (int32_t i = 0; i < groups; i++) {
        const int32_t next = i < last ? f->places[i + 1] : f->count;
        if (f->marks[i] != f->marks[0] || next - f->places[i] != 3 || f->places[0] < 1 ||
            f->places[0] > 3)
            return -1;
    }
    if (groups && f->marks[0] != ' ') marks->grouping = f->marks[0];
    if (!decimal) return 0;
    const int32_t decimals = f->count - f->places[last];
    if (mark == '.') {
        if (!marks->point) marks->point = marks->line;
        return decimals;
    }
    if (decimals == 0 || f->places[last] == 0) return -1;
    if (!marks->comma) marks->comma = marks->line;
    if (groups || decimals != 3 || f->places[last] > 3 || f->kept < f->count)
        marks->comma_is_decimal = true;
    return decimals;
}

static bool scan_exponent(const char *at, const char *end, int32_t *exponent) {
    *exponent = 0;
    if (at == end) return true;
    if (kf_lower(*at) != 'e' && kf_lower(*at) != 'd') return false;
    const bool negative = ++at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+')) at++;
    if (at == end) return false;
    for (; at < end && kf_is_digit(*at); at++)
        *exponent = kf_min(*exponent * 10 + (*at - '0'), 100000);
    if (negative) *exponent = -*exponent;
    return at == end;
}

// Rounds correctly: either both parts are exact doubles, or strtod gets text with no decimal mark.
static double value_of(figure *f, int32_t exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; f->kept > 15 && f->digits[f->kept - 1] == '0'; exponent++) f->kept--;
    if (f->kept <= 15 && abs(exponent) <= 22) {
        int64_t whole = 0;
        for (int32_t i = 0; i < f->kept; i++) whole = whole * 10 + (f->digits[i] - '0');
        return exponent < 0 ? (double)whole / powers[-exponent] : (double)whole * powers[exponent];
    }
    snprintf(f->digits + f->kept, sizeof f->digits - (size_t)f->kept, "e%d", (int)exponent);
    return f->kept ? strtod(f->digits, NULL) : 0;
}

bool kf_parse_number(kf_span text, kf_marks *marks, double *value) {
    const char *at = text.begin;
    if (at == text.end) return false;
    // Word processors turn a minus into U+2212 or an en dash.
    const bool long_minus =
        starts_with(at, text.end, "\xe2\x88\x92") || starts_with(at, text.end, "\xe2\x80\x93");
    const bool negative = long_minus || *at == '-';
    at += long_minus ? 3 : negative || *at == '+';
    figure f;
    at = scan_figure(at, text.end, &f);
    if (!f.count) {
        *value = NAN;
        return kf_is_one_of(
            text, "nan|-nan|inf|-inf|+inf|infinity|-infinity|na|n/a|#n/a|null|none|nodata|*");
    }
    int32_t exponent;
    if (!scan_exponent(at, text.end, &exponent)) return false;
    const int32_t decimals = count_decimals(&f, marks);
    if (decimals < 0) return false;
    if (at < text.end && f.mark_count && f.marks[0] == ',') marks->comma_is_decimal = true;
    const double size = value_of(&f, exponent + f.dropped - decimals);
    *value = negative ? -size : size;
    return isfinite(size);
}

karst_result kf_check_marks(const char *name, const kf_marks *marks, karst_error *error) {
    if (marks->point && marks->comma)
        return KF_FAIL(error, KARST_ERR_DAMAGED,
                       "%s has a decimal comma on line %zu and a decimal point on line %zu; use "
                       "one of them, and no thousands separator",
                       name, marks->comma, marks->point);
    if (marks->grouping == '.' && marks->point)
        return KF_FAIL(error, KARST_ERR_DAMAGED,
                       "%s, line %zu: the point could mark decimals or thousands", name,
                       marks->point);
    if (marks->comma && (!marks->comma_is_decimal || marks->grouping == ','))
        return KF_FAIL(error, KARST_ERR_DAMAGED,
                       "%s, line %zu: the comma could mark decimals or thousands; save the file "
                       "with decimal points and no thousands separator",
                       name, marks->comma);
    return KARST_OK;
}

karst_result kf_source_text(kf_source *source, kf_span *text, karst_error *error) {
    KF_TRY(kf_source_load(source, error));
    *text = (kf_span){(const char *)source->bytes, (const char *)source->bytes + source->size};
    if (!starts_with(text->begin, text->end, "\xff\xfe") &&
        !starts_with(text->begin, text->end, "\xfe\xff"))
        return KARST_OK;
    const size_t units = (size_t)source->size / 2;
    char *narrow = karst_context_allocate(source->context, units + 1, 3);
    if (!narrow) return KF_NO_MEMORY(error);
    const size_t length = kf_from_utf16(source->bytes, units, narrow);
    narrow[length] = 0;
    karst_context_free(source->context, source->owned);
    source->bytes = source->owned = (uint8_t *)narrow;
    source->size = length;
    *text = (kf_span){narrow, narrow + length};
    if (length) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_DAMAGED, "%s starts as UTF-16, but cannot be decoded",
                   source->name);
}

static bool starts_with_word(kf_span text, const char *word) {
    const size_t length = strlen(word);
    return (size_t)(text.end - text.begin) > length && starts_with(text.begin, text.end, word) &&
           (kf_blank_at(text.begin + length, text.end) || strchr(",;", text.begin[length]));
}

static kf_text_reader *reader_for(kf_span start, kf_lines lines) {
    if (starts_with_word(start, "DSAA")) return kf_read_surfer_grid;
    return kf_is_ascii_grid(lines) ? kf_read_ascii_grid : kf_read_table;
}

// A number such as 1,023.25 shows that 500,000 has no decimals, and the file is then read again.
static karst_result read_with(kf_text_reader *read, const kf_source *source, kf_lines lines,
                              karst_heightmap **map, karst_error *error) {
    kf_marks marks = {0};
    const karst_result result = read(source, lines, &marks, map, error);
    if (result != KARST_ERR_DAMAGED || !marks.grouping) return result;
    karst_heightmap_destroy(*map);
    *map = NULL;
    marks = (kf_marks){.thousands = marks.grouping};
    return read(source, lines, &marks, map, error);
}

// Grids and matrices are read as they come. Points may come in any order, so for those, and for
// UTF-16, this gives no map.
static karst_result read_as_it_comes(const kf_source *source, karst_heightmap **map,
                                     karst_error *error) {
    kf_feed feed = {.source = source};
    const kf_lines lines = {.feed = &feed};
    const kf_span start = kf_trim(kf_feed_from(&feed, 0));
    const bool other = kf_is_empty(start) ||
                       memchr(start.begin, 0, (size_t)(start.end - start.begin)) ||
                       starts_with_word(start, "P2") || *start.begin == '<';
    kf_text_reader *read = other ? NULL : reader_for(start, lines);
    karst_result result = KARST_OK;
    if (read && (read != kf_read_table || kf_is_matrix(source, lines)))
        result = read_with(read, source, lines, map, error);
    karst_context_free(source->context, feed.bytes);
    if (feed.fault.code == KARST_OK) return result;
    return KF_FAIL(error, feed.fault.code, "%s", feed.fault.message);
}

karst_result kf_read_text(kf_source *source, karst_heightmap **map, karst_error *error) {
    if (kf_must_stream(source, (double)source->size)) {
        KF_TRY(read_as_it_comes(source, map, error));
        if (*map) return KARST_OK;
    }
    kf_lines lines = {0};
    KF_TRY(kf_source_text(source, &lines.rest, error));
    const kf_span start = kf_trim(lines.rest);
    if (starts_with_word(start, "P2")) {
        kf_source plain = *source;
        plain.bytes = (const uint8_t *)start.begin;
        plain.size = (uint64_t)(start.end - start.begin);
        return kf_read_pnm(&plain, map, error);
    }
    if (starts_with(start.begin, start.end, "<"))
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s is XML or HTML, such as a VRT file or a web page; a file that points at "
                       "a URL or at other files is never read, so give the local files themselves",
                       source->name);

    return read_with(reader_for(start, lines), source, lines, map, error);
}
