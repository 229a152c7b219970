// form_table.h: fills a form from one of the library's tables, so that a new parameter shows by
// itself. Its traits decide: those that the pointer sets or that only programs want are left out,
// and the advanced ones come last. Where there are no sliders, min_NAME and max_NAME share a row.
#ifndef EDITOR_FORM_TABLE_H
#define EDITOR_FORM_TABLE_H

#include "form.h"

#define FORM_EXCEPTIONS 3

// A field of the definition that the editor keeps elsewhere, or sets by other means.
typedef struct form_exception {
    const void *field;
    void *instead;           // What its row edits, or NULL for no row.
    void (*add)(form *rows); // Unless NULL, adds other rows in its place.
} form_exception;

typedef struct form_table {
    karst_params params;
    void *def;
    const char *purpose; // Of those that the table names, or NULL.
    form_exception except[FORM_EXCEPTIONS];
} form_table;

void form_add_table(form *self, const form_table *table);
void form_params(form *self, karst_params params, void *def); // With no purpose or exception.

// The same in two parts. The second has the heading "More", unless it is empty.
void form_add_plain(form *self, const form_table *table);
void form_add_more(form *self, const form_table *table);

// One row, for a tool that takes only that of the table's parameters.
void form_param(form *self, karst_params params, void *def, const char *name);

#endif
