// json.h: builds JSON text that ignores the locale.
#ifndef KF_JSON_H
#define KF_JSON_H

#include "common.h"

// The items of one array, or any other run of text. Start from zeros and a context. After a failed
// allocation it takes no more, so one check at the end is enough.
typedef struct kf_json {
    karst_context *context;
    char *text;
    size_t length, room;
    uint32_t count; // Of items.
    bool starved;
} kf_json;

void kf_json_bytes(kf_json *json, const char *text, size_t length);

// For short text with integers. Fractions would follow the locale.
void kf_json_print(kf_json *json, const char *format, ...) KARST_PRINTF(2, 3);

// Starts the next item, with its name if it has one, and gives its index. The caller closes it.
uint32_t kf_json_item(kf_json *json, const char *name);

void kf_json_number(kf_json *json, double value);
void kf_json_numbers(kf_json *json, const char *key, const double *values, size_t count);

// Quotes any bytes as valid UTF-8.
void kf_json_string(kf_json *json, const char *text);

// The length of the well-formed UTF-8 character at `text`, or 0.
size_t kf_utf8_length(const char *text);

#endif
