/// Describes the fields of a definition struct, so that argument checks, script bindings, flags and
/// forms all come from one table.
///
/// Read a table with karst_params_next(). A parameter's default is what its field holds in the
/// struct that `_default()` gives. Messages put a parameter's name in backquotes where they advise
/// setting it, so that a program can put its own word there.
#ifndef KARST_PARAMS_H
#define KARST_PARAMS_H

#include "base.h"

/// Every number of a parameter lies from `min` to `max`.
typedef enum karst_param_type {
    KARST_PARAM_NUMBER,    ///< double.
    KARST_PARAM_INTEGER,   ///< int32_t.
    KARST_PARAM_BOOL,      ///< karst_bool.
    KARST_PARAM_CHOICE,    ///< An enum that indexes `choices`.
    KARST_PARAM_SEED,      ///< uint64_t.
    KARST_PARAM_MATERIAL,  ///< int32_t: a material's id.
    KARST_PARAM_POINT,     ///< karst_point.
    KARST_PARAM_MAP_POINT, ///< Two doubles: x and z.
    KARST_PARAM_PAIR,      ///< Two doubles, along x and z. Users may give one number for both.
    KARST_PARAM_SIZE,      ///< Two int32_t: width and height. Users may give one number for both.
    KARST_PARAM_RANGE,     ///< Two doubles: a low end, and a high end above it.
    KARST_PARAM_RECT,      ///< karst_rect, whose width and height are above zero.
    KARST_PARAM_MAP_BOX,   ///< Four doubles: the least x and z, then the greatest, above them.
    KARST_PARAM_TEXT,      ///< const char *, which may be NULL.
    KARST_PARAM_CHARS,     ///< An array of char, for a text of up to `max` bytes and its zero.
    KARST_PARAM_COLOR,     ///< Four uint8_t: sRGB and alpha.
    KARST_PARAM_TRAITS     ///< No parameter: the row holds the traits of the one before it.
} karst_param_type;

typedef struct karst_param {
    const char *name; ///< As scripts and error messages spell it.
    karst_param_type type;
    size_t offset; ///< In the definition struct.
    double min, max;
    const char *unit;           ///< Such as "m", or "".
    const char *help;           ///< One sentence.
    const char *const *choices; ///< Ends with NULL. NULL unless the type is a choice.
} karst_param;

/// A static table. That of a newer library may have more rows: skip those whose `offset` is not
/// below the size of your struct, or whose type you do not know.
typedef struct karst_params {
    const karst_param *items;
    size_t count;
} karst_params;

enum {
    KARST_TRAIT_PLACE = 1 << 0,    ///< In an editor the pointer or the camera sets it.
    KARST_TRAIT_ADVANCED = 1 << 1, ///< A form may fold it away.
    KARST_TRAIT_NO_FORM = 1 << 2,  ///< Only programs want it.
    KARST_TRAIT_NO_KEY = 1 << 3,   ///< Scripts and flags lack it, since others select it.
    /// Giving it makes its `when` hold, by the first of `is`, unless that parameter is given too.
    KARST_TRAIT_SELECTS = 1 << 4,
    KARST_TRAIT_NEGATED = 1 << 5, ///< A switch that scripts and flags turn off, as `no_NAME`.
    KARST_TRAIT_SIZED = 1 << 6    ///< Of a whole table: see KARST_SIZED.
};

/// What only some parameters have. Lists of words have spaces between them.
typedef struct karst_traits {
    size_t size;
    /// It matters only while this other parameter of its table is on, or is one of the choices in
    /// the list `is`. NULL for always. It is checked in any case.
    const char *when, *is;
    /// Where several calls share a table, a list of the purposes that it serves. NULL for all.
    const char *only_for;
    /// Unless NULL, all zeros is allowed too, and stands for this, such as "the file's, or 1".
    const char *unset;
    const char *form;              ///< What a text is, such as "FOLDER", or NULL.
    double useful_min, useful_max; ///< A range for a slider, or zeros for `min` to `max`.
    int32_t values[7];             ///< If there are any before a 0, an integer must be one of them.
    uint32_t flags;                ///< KARST_TRAIT_ flags.
} karst_traits;

/// A karst_param cannot grow, so its traits go in a row of their own after it, which readers that
/// do not know them skip. For a table at file scope, in C:
///
///     {"level", KARST_PARAM_INTEGER, offsetof(my_def, level), 0, 16, "", "0 is the finest.",
///     NULL}, KARST_TRAITS(.when = "levels", .is = "one"),
#define KARST_TRAITS(...)                                                                          \
    {                                                                                              \
        "", KARST_PARAM_TRAITS, SIZE_MAX, 0, 0, "",                                                \
            (const char *)&(const karst_traits){.size = sizeof(karst_traits), __VA_ARGS__}, NULL   \
    }

/// The first row of a table whose struct starts with `size` and has grown. The functions below then
/// leave alone the fields that a definition from an older program lacks.
#define KARST_SIZED KARST_TRAITS(.flags = KARST_TRAIT_SIZED)

/// One parameter of a table, with its traits. Start from `{.size = sizeof it}`.
typedef struct karst_option {
    size_t size;
    size_t next_row; ///< Where karst_params_next() goes on.
    karst_param param;
    karst_traits traits; ///< Zeros if it has none.
} karst_option;

/// Steps `option` to the table's first parameter, or its next. False after the last.
KARST_API bool karst_params_next(karst_params params, karst_option *option);

/// Fills `option`, whose `size` you have set. False if the table has no such name.
KARST_API bool karst_params_find(karst_params params, const char *name, karst_option *option);

/// Fails with KARST_ERR_ARGUMENT, naming the first field of `def` that is out of its range.
/// With a whole table of karst's, `def` may come from any earlier release. With a part of one, it
/// must hold every field.
KARST_API karst_result karst_params_check(karst_params params, const void *def, karst_error *error);

/// Copies the fields of a table from one definition to another.
KARST_API void karst_params_copy(karst_params params, const void *from, void *to);

/// Whether the `when` of one of the table's parameters holds in `def`.
KARST_API bool karst_option_applies(const karst_option *option, karst_params params,
                                    const void *def);

/// Makes it hold, as KARST_TRAIT_SELECTS says.
KARST_API void karst_option_select(const karst_option *option, karst_params params, void *def);

/// Whether its `only_for` has this purpose. The function that gives a table names its purposes.
KARST_API bool karst_option_serves(const karst_option *option, const char *purpose);

#endif
