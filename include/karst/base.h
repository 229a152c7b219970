/// Results, errors and the small value types that every other header uses.
///
/// Space is in metres, right-handed, Y up. A heightmap's columns run east along +X and its rows
/// south along +Z.
///
/// A function that can fail returns a karst_result and takes a karst_error last, which may be
/// NULL. A failure changes nothing unless the function says otherwise. Other pointers may be NULL
/// only where a comment says so, or for a definition whose `_default()` takes no argument.
///
/// A struct that starts with `size` can grow. Start a definition from its `_default()` function,
/// and a struct that karst fills from `{.size = sizeof it}`. Other structs that you allocate never
/// change. Fields named `reserved` stay zero. Enums may gain values.
#ifndef KARST_BASE_H
#define KARST_BASE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define KARST_LINKAGE extern "C"
#else
#define KARST_LINKAGE extern
#endif

#if defined(KARST_SHARED) && defined(_WIN32) && defined(KARST_BUILDING)
#define KARST_API KARST_LINKAGE __declspec(dllexport)
#elif defined(KARST_SHARED) && defined(__GNUC__) && !defined(_WIN32)
#define KARST_API KARST_LINKAGE __attribute__((visibility("default")))
#else
#define KARST_API KARST_LINKAGE
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define KARST_PRINTF(text, first) __attribute__((format(__printf__, text, first)))
#else
#define KARST_PRINTF(text, first)
#endif

#define KARST_VERSION "1.1.0"
#define KARST_VERSION_NUMBER 10100 ///< 10000 * major + 100 * minor + patch, for `#if`.

typedef enum karst_result {
    KARST_OK = 0,
    KARST_ERR_ARGUMENT,    ///< A value that the caller passed is not allowed.
    KARST_ERR_MEMORY,      ///< An allocation failed.
    KARST_ERR_STATE,       ///< Not possible now, such as undo with nothing to undo.
    KARST_ERR_LIMIT,       ///< The request or file is past a stated limit.
    KARST_ERR_IO,          ///< A file could not be read or written.
    KARST_ERR_DAMAGED,     ///< A file's contents are not what its format says.
    KARST_ERR_UNSUPPORTED, ///< A newer format, or something that this build or machine lacks.
    KARST_ERR_CANCELLED    ///< A callback asked to stop.
} karst_result;

/// The cause of a failure: one line of UTF-8, with no full stop or newline at its end.
typedef struct karst_error {
    karst_result code;
    char message[508];
} karst_error;

/// A truth value in a struct, where a one-byte bool would leave padding.
typedef int32_t karst_bool;

/// A position or direction.
typedef struct karst_point {
    double x, y, z;
} karst_point;

/// An axis-aligned box that includes its faces. Sides may lie at infinity.
typedef struct karst_box {
    karst_point min, max;
} karst_box;

static inline karst_box karst_box_all(void) {
    const karst_box all = {{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}};
    return all;
}

/// A rectangle of landscape vertices or quads: `width` columns from `x`, `height` rows from `z`.
typedef struct karst_rect {
    int32_t x, z, width, height;
} karst_rect;

/// Reports on long work, on the thread that asked for it. All zeros reports nothing.
typedef struct karst_progress {
    /// `done` runs from 0 to 1 within each `task`. Return false to cancel.
    bool (*report)(void *user, const char *task, double done);
    void *user;
} karst_progress;

/// The library's version, which may be newer than the KARST_VERSION that you compiled with.
KARST_API const char *karst_version(void);

/// A short static name, such as "out of memory".
KARST_API const char *karst_result_name(karst_result result);

/// Fills `error`, if there is one, and returns `code`. For hooks and callbacks that fail.
KARST_API karst_result karst_error_set(karst_error *error, karst_result code, const char *format,
                                       ...) KARST_PRINTF(3, 4);

/// Copies the `size` bytes that the caller knows of `def` over `full`, which holds the defaults.
/// NULL keeps them all. For libraries that build on karst and follow its rule for definitions.
KARST_API karst_result karst_def_read(void *full, size_t full_size, const void *def,
                                      karst_error *error);

#endif
