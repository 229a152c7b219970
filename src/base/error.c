// error.c: results, messages, and the rule by which structs grow.
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *karst_version(void) {
    return KARST_VERSION;
}

const char *karst_result_name(karst_result result) {
    static const char *const names[] = {
        "ok",         "bad argument", "out of memory", "not possible now", "past a limit",
        "file error", "damaged data", "not supported", "cancelled"};
    return (size_t)result < KS_COUNT(names) ? names[result] : "unknown result";
}

karst_result karst_error_set(karst_error *error, karst_result code, const char *format, ...) {
    if (!error) return code;
    char message[sizeof error->message]; // The arguments may point into `error`.
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->code = code;
    memcpy(error->message, message, strlen(message) + 1);
    return code;
}

karst_result karst_def_read(void *full, size_t full_size, const void *def, karst_error *error) {
    if (!def) return KARST_OK;
    size_t size;
    memcpy(&size, def, sizeof size);
    if (size <= sizeof size)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "a definition's size is %zu: start from its _default() function", size);
    if (size > full_size)
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "a definition's size is %zu, but karst " KARST_VERSION
                       " knows %zu bytes: the program was built for a newer one",
                       size, full_size);
    memcpy((char *)full + sizeof size, (const char *)def + sizeof size, size - sizeof size);
    return KARST_OK;
}

void ks_struct_write(void *out, const void *full, size_t full_size) {
    if (!out) return;
    size_t size;
    memcpy(&size, out, sizeof size);
    if (size > full_size) size = full_size;
    if (size > sizeof size)
        memcpy((char *)out + sizeof size, (const char *)full + sizeof size, size - sizeof size);
}

karst_result ks_progress_report(karst_progress progress, const char *task, double done,
                                karst_error *error) {
    if (!progress.report || progress.report(progress.user, task, done)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_CANCELLED, "%s was cancelled", task);
}
