// text.h: lines, words and numbers of text files, whatever the locale.
#ifndef KF_TEXT_H
#define KF_TEXT_H

#include <string.h>

#include "read/map.h"

typedef struct kf_span {
    const char *begin, *end;
} kf_span;

// For "%.*s" in messages.
#define KF_QUOTE(span) kf_quote_length(span), (span).begin
int kf_quote_length(kf_span span);

static inline kf_span kf_span_of(const char *text) {
    return (kf_span){text, text + strlen(text)};
}

static inline bool kf_is_empty(kf_span span) {
    return span.begin == span.end;
}

// The bytes of the blank at `at`, which may be a no-break space; 0 if there is none.
size_t kf_blank_at(const char *at, const char *end);

kf_span kf_trim(kf_span span); // Takes off blanks and quotes.

// `words` are in lower case, with | between them. The span may be in any case.
bool kf_is_one_of(kf_span span, const char *words);

typedef struct kf_feed kf_feed;

// A place in a text. A copy of it can be taken up again later.
typedef struct kf_lines {
    kf_span rest;
    size_t number; // Of the line last taken, from 1.
    // Unless NULL, what follows comes from here, and a line lasts only until another is taken.
    kf_feed *feed;
    uint64_t offset;
} kf_lines;

// Takes the next line that is not blank or a comment. It may end with LF, CRLF or CR.
bool kf_next_line(kf_lines *lines, kf_span *line);

// The decimal marks that a file's numbers have used. Start from zeros.
typedef struct kf_marks {
    size_t line;           // The reader keeps this at the line being read.
    size_t point, comma;   // The first lines with each as a decimal mark.
    bool comma_is_decimal; // Some comma could not have stood between thousands.
    char grouping;         // A mark that some number plainly had between thousands.
    char thousands;        // Set by the reader: a mark that is never decimal.
} kf_marks;

// Takes a decimal point or comma, and digits in groups where those cannot be mistaken. Words for a
// missing value give NaN.
bool kf_parse_number(kf_span text, kf_marks *marks, double *value);

// Fails if the commas of the numbers that were read may have separated thousands.
karst_result kf_check_marks(const char *name, const kf_marks *marks, karst_error *error);

// Gives the whole of a file as UTF-8, or as the bytes of its code page.
karst_result kf_source_text(kf_source *source, kf_span *text, karst_error *error);

bool kf_is_ascii_grid(kf_lines lines);
bool kf_is_matrix(const kf_source *source, kf_lines lines); // Plainly so, by its first lines.
typedef karst_result kf_text_reader(const kf_source *source, kf_lines lines, kf_marks *marks,
                                    karst_heightmap **map, karst_error *error);
kf_text_reader kf_read_ascii_grid, kf_read_surfer_grid, kf_read_table;

typedef struct kf_xyz {
    double x, y;
    float z;
    uint32_t line;
} kf_xyz;

// Finds the regular grid that points in any order lie on. y runs north. `*filled` is the
// share of its places that have a point.
karst_result kf_grid_from_points(const kf_source *source, const kf_xyz *points, size_t count,
                                 double *filled, karst_heightmap **map, karst_error *error);

#endif
