// options.c: parses and checks the values of options. The program never leaves the C locale.
#include "options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void option_set_add(option_set *set, const option_table *tables, void *request) {
    for (; tables->items; tables++) {
        for (size_t i = 0; i < tables->count; i++) {
            assert(set->count < COUNT(set->items));
            set->items[set->count] = &tables->items[i];
            set->witnesses[set->count] =
                tables->witness ? (const char **)(void *)((char *)request + tables->witness) : NULL;
            set->fields[set->count++] = (char *)request + tables->offset + tables->items[i].offset;
        }
    }
}

int32_t option_set_find(const option_set *set, const char *name) {
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->items[i]->name, name) == 0) return (int32_t)i;
    return -1;
}

void option_set_mark(option_set *set, size_t index) {
    set->given[index] = true;
    if (set->witnesses[index]) *set->witnesses[index] = set->items[index]->name;
}

phrase option_flag(const char *name) {
    phrase flag;
    snprintf(flag.text, sizeof flag.text, "--%s", name);
    for (char *c = flag.text; *c; c++)
        if (*c == '_') *c = '-';
    return flag;
}

karst_result option_set_check(const option_set *set, bool as_flags, karst_error *error) {
    for (size_t i = 0; i < set->count; i++) {
        const option *item = set->items[i];
        if (!set->given[i] || !item->excludes) continue;
        const int32_t other = option_set_find(set, item->excludes);
        if (other < 0 || !set->given[other]) continue;
        const phrase first = option_flag(item->name), second = option_flag(item->excludes);
        return karst_error_set(error, KARST_ERR_ARGUMENT, "give %s or %s, but not both",
                               as_flags ? first.text : item->name,
                               as_flags ? second.text : item->excludes);
    }
    return KARST_OK;
}

karst_result option_store_numbers(const option *item, const char *spelled, const double *numbers,
                                  size_t count, void *field, karst_error *error) {
    const size_t wanted = item->count ? item->count : 1;
    for (size_t i = 0; i < count; i++) {
        if (!(numbers[i] >= item->min && numbers[i] <= item->max))
            return karst_error_set(error, KARST_ERR_ARGUMENT,
                                   "%s has %.10g, but must be from %.10g to %.10g", spelled,
                                   numbers[i], item->min, item->max);
        if (item->type == OPTION_WHOLES && numbers[i] != floor(numbers[i]))
            return karst_error_set(error, KARST_ERR_ARGUMENT, "%s has %.10g, but must be whole",
                                   spelled, numbers[i]);
    }
    for (size_t i = 0; item->rising && i < count / 2; i++)
        if (numbers[i] >= numbers[i + count / 2])
            return karst_error_set(error, KARST_ERR_ARGUMENT,
                                   "%s runs from %.10g to %.10g, but must rise", spelled,
                                   numbers[i], numbers[i + count / 2]);
    for (size_t i = 0; i < wanted; i++) {
        const double value = numbers[i < count ? i : 0];
        if (item->type == OPTION_WHOLES)
            ((int32_t *)field)[i] = (int32_t)value;
        else
            ((double *)field)[i] = value;
    }
    return KARST_OK;
}

// Decimal only: strtod alone would read the size 0x10 as sixteen. NULL if there is no number.
static const char *scan_number(const char *text, double *number) {
    char digits[64];
    const size_t length = strspn(text, "+-.0123456789eE");
    if (length == 0 || length >= sizeof digits) return NULL;
    memcpy(digits, text, length);
    digits[length] = '\0';
    char *end;
    *number = strtod(digits, &end);
    return *end || !isfinite(*number) ? NULL : text + length;
}

// How many numbers `text` holds, or 0 if it is not of the option's form.
static size_t scan_numbers(const option *item, const char *text, double *numbers) {
    const size_t wanted = item->count ? item->count : 1;
    for (size_t count = 1; count <= wanted; count++) {
        text = scan_number(text + strspn(text, " "), &numbers[count - 1]);
        if (!text) return 0;
        if (!*text) return count == wanted || item->square ? count : 0;
        if (tolower((unsigned char)*text++) != item->separator) return 0;
    }
    return 0;
}

// A negative seed wraps, as it does in Lua.
static bool scan_seed(const char *text, uint64_t *seed) {
    if (!isdigit((unsigned char)text[text[0] == '-'])) return false;
    char *end;
    errno = 0;
    *seed = strtoull(text, &end, 10);
    return !*end && errno == 0;
}

static bool scan_plane(const char *text, option_plane *plane) {
    plane->axis = tolower((unsigned char)text[0]) - 'x';
    if (plane->axis < 0 || plane->axis > 2 || text[1] != '=') return false;
    text = scan_number(text + 2, &plane->at_m);
    return text && !*text;
}

karst_result option_parse(const option *item, const char *spelled, const char *text, void *field,
                          karst_error *error) {
    double numbers[OPTION_MAX_NUMBERS];
    switch (item->type) {
    case OPTION_SWITCH:
        return karst_error_set(error, KARST_ERR_ARGUMENT, "%s takes no value", spelled);
    case OPTION_NUMBERS:
    case OPTION_WHOLES: {
        const size_t count = scan_numbers(item, text, numbers);
        if (count) return option_store_numbers(item, spelled, numbers, count, field, error);
        break;
    }
    case OPTION_SEED:
        if (scan_seed(text, field)) return KARST_OK;
        break;
    case OPTION_CHOICE:
        *(int32_t *)field = words_find(item->choices, text);
        if (*(int32_t *)field >= 0) return KARST_OK;
        return karst_error_set(error, KARST_ERR_ARGUMENT, "%s is '%s', but must be one of %s",
                               spelled, text, words_join(item->choices, ", ").text);
    case OPTION_TEXT:
        *(const char **)field = text;
        if (*text) return KARST_OK;
        break;
    case OPTION_LIST: {
        option_list *list = field;
        if (list->count == COUNT(list->items))
            return karst_error_set(error, KARST_ERR_ARGUMENT, "%s is given more than %zu times",
                                   spelled, list->count);
        list->items[list->count++] = text;
        return KARST_OK;
    }
    case OPTION_PLANE:
        if (scan_plane(text, field)) return KARST_OK;
        break;
    }
    return karst_error_set(error, KARST_ERR_ARGUMENT, "%s is '%s', but must have the form %s",
                           spelled, text, item->form);
}
