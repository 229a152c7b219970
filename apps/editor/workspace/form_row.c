// form_row.c: reads and writes the fields behind a form's rows.
#include "form.h"

// How the types that are numbers lie in memory.
typedef struct layout {
    int parts;
    bool whole; // int32_t, and not double.
    bool twins; // One number may stand for both.
    const char *names[4];
} layout;

static layout layout_of(const form_row *row) {
    switch (row->option.param.type) {
    case KARST_PARAM_NUMBER:
    case KARST_PARAM_SEED: return (layout){.parts = 1};
    case KARST_PARAM_INTEGER: return (layout){.parts = 1, .whole = true};
    case KARST_PARAM_POINT: return (layout){.parts = 3, .names = {"X", "Y", "Z"}};
    case KARST_PARAM_MAP_POINT: return (layout){.parts = 2, .names = {"X", "Z"}};
    case KARST_PARAM_PAIR: return (layout){.parts = 2, .twins = true, .names = {"X", "Z"}};
    case KARST_PARAM_SIZE:
        return (layout){.parts = 2, .whole = true, .twins = true, .names = {"width", "height"}};
    case KARST_PARAM_RANGE: return (layout){.parts = 2, .names = {"low", "high"}};
    case KARST_PARAM_RECT:
        return (layout){.parts = 4, .whole = true, .names = {"X", "Z", "width", "height"}};
    case KARST_PARAM_MAP_BOX:
        return (layout){.parts = 4, .names = {"least X", "least Z", "greatest X", "greatest Z"}};
    default: return (layout){0};
    }
}

int form_row_parts(const form_row *row) {
    return layout_of(row).parts;
}

const char *form_row_part_name(const form_row *row, int part) {
    return layout_of(row).names[part];
}

double form_row_number(const form_row *row, int part) {
    if (row->option.param.type == KARST_PARAM_SEED) return (double)*(const uint64_t *)row->value;
    if (layout_of(row).whole) return ((const int32_t *)row->value)[part];
    return ((const double *)row->value)[part];
}

bool form_row_is_unset(const form_row *row) {
    for (int part = 0; part < form_row_parts(row); part++)
        if (form_row_number(row, part) != 0.0) return false;
    return row->option.traits.unset != NULL;
}

const char *form_row_text(const form_row *row) {
    if (row->option.param.type == KARST_PARAM_CHARS) return row->value;
    const char *text = *(const char *const *)row->value;
    return text ? text : "";
}

// Such a row stays in view while its switch is off, since filling it in turns that on.
static bool turns_switch_on(const form_row *row) {
    return row->def && (row->option.traits.flags & KARST_TRAIT_SELECTS) && !row->option.traits.is;
}

bool form_row_is_shown(const form_row *row) {
    if (row->applies && !row->applies(row->form->data)) return false;
    return !row->def || turns_switch_on(row) ||
           karst_option_applies(&row->option, row->params, row->def);
}

void form_show_if(form *self, const void *value, form_test_fn *applies) {
    for (guint i = 0; i < self->rows->len; i++) {
        form_row *row = self->rows->pdata[i];
        if (row->value == value) row->applies = applies;
    }
    form_sync(self);
}

void form_sync(form *self) {
    for (guint i = 0; self->viewer.show && i < self->rows->len; i++)
        self->viewer.show(self->rows->pdata[i]);
}

// What the user does.

// Other rows may come or go with this one, so all are shown anew.
static void announce(form_row *row) {
    if (turns_switch_on(row)) karst_option_select(&row->option, row->params, row->def);
    form_sync(row->form);
    if (row->changed) row->changed(row->form->editor, row->form->data);
}

static void write_number(form_row *row, int part, double number) {
    if (row->option.param.type == KARST_PARAM_SEED)
        *(uint64_t *)row->value = (uint64_t)number;
    else if (layout_of(row).whole)
        ((int32_t *)row->value)[part] = (int32_t)lround(number);
    else
        ((double *)row->value)[part] = number;
}

void form_row_set_number(form_row *row, int part, double number) {
    const layout numbers = layout_of(row);
    const bool unsets =
        row->option.traits.unset && number == 0.0 && (numbers.parts == 1 || numbers.twins);
    if (fabs(number) >= FORM_UNLIMITED) number = copysign(HUGE_VAL, number);
    if (!unsets) number = within(number, row->option.param.min, row->option.param.max);
    if (number == form_row_number(row, part)) return;

    // Twins that were equal follow the first. They are also set and unset together.
    const bool were_equal = numbers.twins && form_row_number(row, 0) == form_row_number(row, 1);
    if (numbers.twins && (unsets || form_row_is_unset(row) || (part == 0 && were_equal)))
        write_number(row, part == 0 ? 1 : 0, number);
    write_number(row, part, number);
    announce(row);
}

void form_row_set_flag(form_row *row, bool on) {
    *(karst_bool *)row->value = on;
    announce(row);
}

void form_row_choose(form_row *row, size_t place) {
    if (place >= g_strv_length(row->choices)) return;
    *(int32_t *)row->value = row->ids[place];
    announce(row);
}

void form_row_set_text(form_row *row, const char *text) {
    if (g_str_equal(text, form_row_text(row))) return;
    if (row->option.param.type == KARST_PARAM_TEXT) {
        // Definitions are copied freely and own nothing, so the text is kept for good.
        *(const char **)row->value = *text ? g_intern_string(text) : NULL;
    } else {
        // Text that is too long ends with the last whole character that fits.
        const size_t most = (size_t)row->option.param.max;
        const char *end = NULL;
        g_utf8_validate(text, (gssize)MIN(strlen(text), most), &end);
        memset(row->value, 0, most + 1);
        memcpy(row->value, text, (size_t)(end - text));
    }
    announce(row);
}

void form_row_set_colour(form_row *row, const uint8_t rgb[3]) {
    memcpy(row->value, rgb, 3);
    announce(row);
}

void form_row_press(form_row *row) {
    row->changed(row->form->editor, row->form->data);
}
