#include "form_table.h"

static bool is_listed(const form_table *table, const karst_option *option, bool advanced) {
    const uint32_t flags = option->traits.flags;
    if (flags & (KARST_TRAIT_PLACE | KARST_TRAIT_NO_FORM)) return false;
    if (table->purpose && !karst_option_serves(option, table->purpose)) return false;
    return advanced == ((flags & KARST_TRAIT_ADVANCED) != 0);
}

static void add_row(form *self, const form_table *table, const karst_option *option) {
    void *value = (char *)table->def + option->param.offset;
    for (const form_exception *one = table->except; one < table->except + FORM_EXCEPTIONS; one++) {
        if (one->field != value) continue;
        if (one->add) one->add(self);
        value = one->instead;
        break;
    }
    if (value) form_option(self, option, table->params, table->def, value);
}

// Whether these are min_NAME and max_NAME, which lie side by side as the ends of a range do.
static bool are_limits(const karst_param *low, const karst_param *high) {
    return low->type == KARST_PARAM_NUMBER && high->type == KARST_PARAM_NUMBER &&
           g_str_has_prefix(low->name, "min_") && g_str_has_prefix(high->name, "max_") &&
           g_str_equal(low->name + 4, high->name + 4) &&
           high->offset == low->offset + sizeof(double);
}

// Makes a least value and the greatest after it one range, and steps past both.
static void join_limits(karst_params params, karst_option *option) {
    karst_option next = *option;
    if (!karst_params_next(params, &next) || !are_limits(&option->param, &next.param)) return;
    g_autofree char *help = g_strdup_printf("%s\n%s", option->param.help, next.param.help);
    option->next_row = next.next_row;
    option->param.name += 4;
    option->param.type = KARST_PARAM_RANGE;
    option->param.max = next.param.max;
    option->param.help = g_intern_string(help);
}

// `heading`, unless NULL, goes before the first row.
static void add_rows(form *self, const form_table *table, bool advanced, const char *heading) {
    for (karst_option option = {.size = sizeof option};
         karst_params_next(table->params, &option);) {
        if (!self->sliders) join_limits(table->params, &option); // A slider needs a row to itself.
        if (!is_listed(table, &option, advanced)) continue;
        if (heading) form_heading(self, heading);
        heading = NULL;
        add_row(self, table, &option);
    }
}

void form_add_plain(form *self, const form_table *table) {
    add_rows(self, table, false, NULL);
}

void form_add_more(form *self, const form_table *table) {
    add_rows(self, table, true, "More");
}

void form_add_table(form *self, const form_table *table) {
    add_rows(self, table, false, NULL);
    add_rows(self, table, true, NULL);
}

void form_params(form *self, karst_params params, void *def) {
    form_add_table(self, &(form_table){.params = params, .def = def});
}

void form_param(form *self, karst_params params, void *def, const char *name) {
    karst_option option = {.size = sizeof option};
    if (!karst_params_find(params, name, &option)) g_error("the table has no %s", name);
    form_option(self, &option, params, NULL, (char *)def + option.param.offset);
}
