// options.h: one table for each operation gives its flags, its Lua options and its help.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <karst/base.h>

#include "words.h"

// Each says what it is stored as.
typedef enum option_type {
    OPTION_SWITCH,  // karst_bool.
    OPTION_NUMBERS, // `count` doubles.
    OPTION_WHOLES,  // `count` int32_t.
    OPTION_SEED,    // uint64_t.
    OPTION_CHOICE,  // An int32_t or enum that indexes `choices`.
    OPTION_TEXT,    // const char *.
    OPTION_LIST,    // option_list. The flag may be repeated.
    OPTION_PLANE    // option_plane.
} option_type;

typedef struct option_plane {
    int32_t axis; // 0, 1 or 2 for x, y or z.
    double at_m;
} option_plane;

typedef struct option_list {
    size_t count;
    const char *items[1024];
} option_list;

#define OPTION_MAX_NUMBERS 4

typedef struct option {
    const char *name; // As Lua spells it. The flag has - for _.
    option_type type;
    uint32_t offset;  // In the struct of its table.
    const char *form; // Of the flag's value, for help and errors: "LOW:HIGH".
    const char *help;
    double min, max; // Of each number.
    size_t count;    // Of numbers, if more than one.
    char separator;  // Between the flag's numbers.
    bool square;     // One number may stand for both.
    bool rising;     // The numbers' second half must lie above their first.
    const char *const *choices;
    const char *excludes; // Another option that cannot go with this one.
} option;

// Options that fill one struct. That may lie inside a larger one, at `offset`.
typedef struct option_table {
    const option *items;
    size_t count, offset;
    size_t witness; // Unless 0, where the request keeps the name of one that was given.
} option_table;

// All the options of one operation, and which of them were given.
typedef struct option_set {
    const option *items[64];
    void *fields[64];
    const char **witnesses[64];
    bool given[64];
    size_t count;
} option_set;

// `tables` ends with one that is all zeros.
void option_set_add(option_set *set, const option_table *tables, void *request);
int32_t option_set_find(const option_set *set, const char *name); // -1 if it has none.
void option_set_mark(option_set *set, size_t index);              // As given.

phrase option_flag(const char *name); // "--flip-x" for "flip_x".

// These store a value in `field`. Errors call the option `spelled`.
karst_result option_parse(const option *item, const char *spelled, const char *text, void *field,
                          karst_error *error);
karst_result option_store_numbers(const option *item, const char *spelled, const double *numbers,
                                  size_t count, void *field, karst_error *error);

// Refuses options that exclude each other.
karst_result option_set_check(const option_set *set, bool as_flags, karst_error *error);

#endif
