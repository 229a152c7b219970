// json.c: see json.h.
#include "mesh/json.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void kf_json_bytes(kf_json *json, const char *text, size_t length) {
    if (json->starved || !length) return;
    json->starved =
        !kf_reserve(json->context, (void **)&json->text, &json->room, json->length + length, 1);
    if (json->starved) return;
    memcpy(json->text + json->length, text, length);
    json->length += length;
}

void kf_json_print(kf_json *json, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kf_json_bytes(json, text, strlen(text));
}

uint32_t kf_json_item(kf_json *json, const char *name) {
    kf_json_print(json, "%s{", json->count ? "," : "");
    if (name) {
        kf_json_print(json, "\"name\":");
        kf_json_string(json, name);
        kf_json_print(json, ",");
    }
    return json->count++;
}

void kf_json_number(kf_json *json, double value) {
    char text[48];
    snprintf(text, sizeof text, "%.17g", value);
    const size_t whole = strspn(text, "0123456789+-e"), mark = strcspn(text + whole, "0123456789");
    kf_json_bytes(json, text, whole);
    if (mark) kf_json_print(json, ".%s", text + whole + mark);
}

void kf_json_numbers(kf_json *json, const char *key, const double *values, size_t count) {
    kf_json_print(json, "\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        kf_json_number(json, values[i]);
        kf_json_print(json, i + 1 < count ? "," : "]");
    }
}

size_t kf_utf8_length(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *at = (const uint8_t *)text;
    if (at[0] < 0x80) return 1;
    if (at[0] < 0xc0 || at[0] >= 0xf8) return 0;
    const size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    uint32_t code = at[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 63u);
    }
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length
                                                                                         : 0;
}

void kf_json_string(kf_json *json, const char *text) {
    kf_json_print(json, "\"");
    while (*text) {
        const size_t length = kf_utf8_length(text);
        const uint8_t first = (uint8_t)*text;
        if (!length)
            kf_json_print(json, "\\ufffd");
        else if (first < ' ' || first == '"' || first == '\\')
            kf_json_print(json, "\\u%04x", (unsigned)first);
        else
            kf_json_bytes(json, text, length);
        text += length ? length : 1;
    }
    kf_json_print(json, "\"");
}
