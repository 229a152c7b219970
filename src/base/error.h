// error.h: failing with a message, and assertions for our own mistakes.
#ifndef KS_ERROR_H
#define KS_ERROR_H

#include <assert.h>
#include <karst/base.h>

#define KS_ASSERT(condition) assert(condition)
#define KS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// The code stands last as a constant so that static analysis sees which result is returned.
#define KS_FAIL(error, code, ...)                                                                  \
    ((void)karst_error_set(error, code, __VA_ARGS__), (karst_result)(code))
#define KS_NO_MEMORY(error) KS_FAIL(error, KARST_ERR_MEMORY, "out of memory")

// Returns from the calling function on failure. Only where nothing needs releasing.
#define KS_TRY(call)                                                                               \
    do {                                                                                           \
        const karst_result tried = (call);                                                         \
        if (tried != KARST_OK) return tried;                                                       \
    } while (0)

// Copies as much of `full` as the caller's `out->size` has room for, keeping that size.
void ks_struct_write(void *out, const void *full, size_t full_size);

// Fails with KARST_ERR_CANCELLED if the callback asks to stop.
karst_result ks_progress_report(karst_progress progress, const char *task, double done,
                                karst_error *error);

#endif
