// failure.h: returning errors, as the core does.
#ifndef KR_FAILURE_H
#define KR_FAILURE_H

#include <karst/base.h>

#define KR_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KR_FAIL(error, code, ...)                                                                  \
    ((void)karst_error_set(error, code, __VA_ARGS__), (karst_result)(code))
#define KR_NO_MEMORY(error) KR_FAIL(error, KARST_ERR_MEMORY, "out of memory")
#define KR_TRY(call)                                                                               \
    do {                                                                                           \
        const karst_result tried = (call);                                                         \
        if (tried != KARST_OK) return tried;                                                       \
    } while (0)

typedef struct kr_rule {
    bool holds;
    const char *message;
} kr_rule;

// Refuses the caller's arguments with the first rule that does not hold.
static inline karst_result kr_rules_check(const kr_rule *rules, size_t count, karst_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!rules[i].holds) return KR_FAIL(error, KARST_ERR_ARGUMENT, "%s", rules[i].message);
    return KARST_OK;
}

#endif
