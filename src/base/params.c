// params.c: reads tables of parameters, and checks a definition against one.
#include <karst/params.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

// Reading a table.

// What a row of traits holds. Its table may have been compiled with a shorter struct, or a longer.
static karst_traits traits_in(const karst_param *row) {
    karst_traits traits = {0};
    size_t size;
    memcpy(&size, row->help, sizeof size);
    memcpy(&traits, row->help, size < sizeof traits ? size : sizeof traits);
    return traits;
}

// The parameter in a row, with the traits from the row after it if that holds any.
static karst_option option_at(karst_params params, size_t row) {
    karst_option option = {.size = sizeof option, .next_row = row + 1, .param = params.items[row]};
    if (row + 1 < params.count && params.items[row + 1].type == KARST_PARAM_TRAITS)
        option.traits = traits_in(&params.items[option.next_row++]);
    option.traits.size = sizeof option.traits;
    return option;
}

bool karst_params_next(karst_params params, karst_option *option) {
    size_t row = option->next_row;
    while (row < params.count && params.items[row].type == KARST_PARAM_TRAITS) row++;
    if (row >= params.count) return false;
    const karst_option full = option_at(params, row);
    ks_struct_write(option, &full, sizeof full);
    return true;
}

bool karst_params_find(karst_params params, const char *name, karst_option *option) {
    for (karst_option each = {.size = sizeof each}; karst_params_next(params, &each);) {
        if (strcmp(each.param.name, name) != 0) continue;
        ks_struct_write(option, &each, sizeof each);
        return true;
    }
    return false;
}

static size_t bytes_of(const karst_param *param) {
    switch (param->type) {
    case KARST_PARAM_INTEGER:
    case KARST_PARAM_BOOL:
    case KARST_PARAM_CHOICE:
    case KARST_PARAM_MATERIAL:
    case KARST_PARAM_COLOR: return sizeof(int32_t);
    case KARST_PARAM_NUMBER:
    case KARST_PARAM_SEED:
    case KARST_PARAM_SIZE: return sizeof(uint64_t);
    case KARST_PARAM_MAP_POINT:
    case KARST_PARAM_PAIR:
    case KARST_PARAM_RANGE: return 2 * sizeof(double);
    case KARST_PARAM_RECT: return sizeof(karst_rect);
    case KARST_PARAM_MAP_BOX: return 4 * sizeof(double);
    case KARST_PARAM_POINT: return sizeof(karst_point);
    case KARST_PARAM_TEXT: return sizeof(const char *);
    case KARST_PARAM_CHARS: return (size_t)param->max + 1;
    case KARST_PARAM_TRAITS: break;
    }
    return 0;
}

// Whether `def` is long enough to have a parameter's field. A `size` of 0 says nothing.
static bool has_field(karst_params params, const void *def, const karst_param *param) {
    if (!params.count || params.items[0].type != KARST_PARAM_TRAITS) return true;
    if (!(traits_in(params.items).flags & KARST_TRAIT_SIZED)) return true;
    size_t size;
    memcpy(&size, def, sizeof size);
    return size == 0 || param->offset + bytes_of(param) <= size;
}

void karst_params_copy(karst_params params, const void *from, void *to) {
    for (karst_option each = {.size = sizeof each}; karst_params_next(params, &each);)
        if (has_field(params, from, &each.param) && has_field(params, to, &each.param))
            memmove((char *)to + each.param.offset, (const char *)from + each.param.offset,
                    bytes_of(&each.param));
}

// Conditions.

// Where a word stands in a list with spaces, counted from 0, or -1.
static int32_t place_in(const char *list, const char *word) {
    for (int32_t place = 0; *list; place++) {
        const size_t length = strcspn(list, " ");
        if (length == strlen(word) && memcmp(list, word, length) == 0) return place;
        list += length + (list[length] == ' ');
    }
    return -1;
}

// The parameter that an option depends on. False if it has none, or this slice of its table lacks
// it.
static bool find_condition(const karst_option *option, karst_params params, karst_param *param) {
    karst_option found = {.size = sizeof found};
    if (!option->traits.when || !karst_params_find(params, option->traits.when, &found))
        return false;
    *param = found.param;
    return true;
}

bool karst_option_applies(const karst_option *option, karst_params params, const void *def) {
    karst_param condition;
    if (!find_condition(option, params, &condition)) return true;
    if (!has_field(params, def, &condition)) return false;
    int32_t value;
    memcpy(&value, (const char *)def + condition.offset, sizeof value);
    if (!option->traits.is) return value != 0;
    for (int32_t i = 0; condition.choices && condition.choices[i]; i++)
        if (i == value) return place_in(option->traits.is, condition.choices[i]) >= 0;
    return false;
}

void karst_option_select(const karst_option *option, karst_params params, void *def) {
    karst_param condition;
    if (!find_condition(option, params, &condition) || karst_option_applies(option, params, def))
        return;
    if (!has_field(params, def, &condition)) return;
    int32_t value = true;
    for (int32_t i = 0; option->traits.is && condition.choices && condition.choices[i]; i++)
        if (place_in(option->traits.is, condition.choices[i]) == 0) value = i;
    memcpy((char *)def + condition.offset, &value, sizeof value);
}

bool karst_option_serves(const karst_option *option, const char *purpose) {
    return !option->traits.only_for || place_in(option->traits.only_for, purpose) >= 0;
}

// Checking. Every refusal names its parameter.

// `part` says which of a pair's numbers it is, or is "".
static karst_result check_number(const karst_option *option, const char *part, double value,
                                 karst_error *error) {
    const karst_param *param = &option->param;
    if (value >= param->min && value <= param->max) return KARST_OK;
    if (value == 0.0 && option->traits.unset) return KARST_OK;
    if (isnan(value))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s%s is not a number", param->name, part);
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s%s is %g, but must be %sfrom %g to %g%s%s",
                   param->name, part, value, option->traits.unset ? "0, or " : "", param->min,
                   param->max, param->unit[0] ? " " : "", param->unit);
}

static karst_result check_integer(const karst_option *option, int32_t value, karst_error *error) {
    const int32_t *values = option->traits.values;
    size_t count = 0;
    while (count < KS_COUNT(option->traits.values) && values[count]) count++;
    if (count == 0 || (value == 0 && option->traits.unset))
        return check_number(option, "", value, error);

    char list[128] = "";
    for (size_t i = 0; i < count; i++) {
        if (value == values[i]) return KARST_OK;
        const size_t used = strlen(list);
        const char *between = i + 1 < count ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%d", i ? between : "", (int)values[i]);
    }
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is %d, but must be %s", option->param.name,
                   (int)value, list);
}

static karst_result check_choice(const karst_param *param, int32_t value, karst_error *error) {
    for (int32_t i = 0; param->choices[i]; i++)
        if (i == value) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is %d, which is none of its choices", param->name,
                   (int)value);
}

static karst_result check_range(const karst_option *option, double low, double high,
                                karst_error *error) {
    KS_TRY(check_number(option, "'s low end", low, error));
    KS_TRY(check_number(option, "'s high end", high, error));
    if (low < high || (low == high && option->traits.unset)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT,
                   "%s is %g to %g, but must rise from its low end to its high end",
                   option->param.name, low, high);
}

// A rectangle or a box on the map. `extended` says that it has both a width and a height.
static karst_result check_area(const karst_option *option, const double numbers[4], bool extended,
                               karst_error *error) {
    bool zeros = true;
    for (int i = 0; i < 4; i++) {
        KS_TRY(check_number(option, "", numbers[i], error));
        zeros &= numbers[i] == 0.0;
    }
    if (extended || (zeros && option->traits.unset)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is %.10g, %.10g, %.10g, %.10g, which is empty",
                   option->param.name, numbers[0], numbers[1], numbers[2], numbers[3]);
}

static karst_result check_option(const karst_option *option, const char *field,
                                 karst_error *error) {
    const karst_param *param = &option->param;
    const size_t bytes = bytes_of(param);
    if (param->type == KARST_PARAM_CHARS && !memchr(field, 0, bytes))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s may have at most %zu bytes", param->name,
                       bytes - 1);
    union {
        double numbers[4];
        int32_t integers[4];
    } value = {{0}};
    memcpy(&value, field, bytes < sizeof value ? bytes : sizeof value);

    switch (param->type) {
    case KARST_PARAM_NUMBER:
    case KARST_PARAM_POINT:
    case KARST_PARAM_MAP_POINT:
    case KARST_PARAM_PAIR:
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            KS_TRY(check_number(option, "", value.numbers[i], error));
        return KARST_OK;
    case KARST_PARAM_RANGE: return check_range(option, value.numbers[0], value.numbers[1], error);
    case KARST_PARAM_INTEGER:
    case KARST_PARAM_MATERIAL: return check_integer(option, value.integers[0], error);
    case KARST_PARAM_SIZE:
        KS_TRY(check_number(option, "'s width", value.integers[0], error));
        return check_number(option, "'s height", value.integers[1], error);
    case KARST_PARAM_RECT: {
        const int32_t *n = value.integers;
        return check_area(option, (const double[]){n[0], n[1], n[2], n[3]}, n[2] > 0 && n[3] > 0,
                          error);
    }
    case KARST_PARAM_MAP_BOX: {
        const double *n = value.numbers;
        return check_area(option, n, n[0] < n[2] && n[1] < n[3], error);
    }
    case KARST_PARAM_CHOICE: return check_choice(param, value.integers[0], error);
    default: return KARST_OK;
    }
}

karst_result karst_params_check(karst_params params, const void *def, karst_error *error) {
    for (size_t row = 0; row < params.count; row++) {
        if (params.items[row].type == KARST_PARAM_TRAITS) continue;
        if (!has_field(params, def, &params.items[row])) continue;
        const karst_option option = option_at(params, row);
        KS_TRY(check_option(&option, (const char *)def + option.param.offset, error));
    }
    return KARST_OK;
}
