#include "dialogs.h"
#include "ui/sheet.h"
#include "ui/widgets.h"

// Keys and what they do. A row with no keys is a heading.
static const char *const columns[2][20][2] = {
    {{NULL, "Camera"},
     {"Middle drag, or Alt + drag", "Orbit"},
     {"The same with Shift", "Pan"},
     {"Wheel", "Zoom to the pointer"},
     {"Right drag + W A S D Q E", "Fly; Shift or the wheel for speed"},
     {"Arrows", "Orbit"},
     {"F", "Frame the world"},
     {"G", "Go to the pointer or the last edit"},
     {"C", "Cut a section at the pointer"},
     {NULL, "Tools"},
     {"1 … 9, 0", "Choose a mode"},
     {"Shift + 1 … 9", "Choose a tool"},
     {"Drag", "Use the tool"},
     {"Shift + drag", "Do the opposite"},
     {"[  ]", "Smaller, larger"},
     {"Esc", "Cancel the stroke"},
     {"I,  N", "Inspector; its next stage"}},
    {{NULL, "Files"},
     {"Ctrl + N", "New"},
     {"Ctrl + O", "Open"},
     {"Ctrl + I", "Import"},
     {"Ctrl + S", "Save; with Shift, save as"},
     {"Ctrl + E", "Export"},
     {"Ctrl + R", "Reload textures and models"},
     {"Ctrl + Z", "Undo; with Shift, redo"},
     {"Ctrl + Alt + Z", "Undo, but leave the water"},
     {"Ctrl + Q", "Quit"},
     {NULL, "Play"},
     {"P", "Start at the pointer, or leave"},
     {"W A S D", "Walk; with Shift, run"},
     {"Space,  Q", "Jump; dive"},
     {"Right drag, or arrows", "Look"},
     {"1  2  3", "Dig, fill, flatten"},
     {"Click", "Use the tool"},
     {"F5,  F9", "Quick-save; quick-load"}}};

void shortcuts_dialog_open(editor *ed) {
    sheet *card = sheet_open(ed, "Shortcuts", NULL, NULL, NULL);
    GtkWidget *both = ui_add(sheet_body(card), ui_row(30, NULL));
    for (int side = 0; side < 2; side++) {
        GtkGrid *grid = GTK_GRID(ui_add(both, gtk_grid_new()));
        gtk_grid_set_row_spacing(grid, 4);
        gtk_grid_set_column_spacing(grid, 12);
        for (int row = 0; columns[side][row][1]; row++) {
            const char *keys = columns[side][row][0];
            GtkWidget *text = ui_label(columns[side][row][1], keys ? NULL : "heading");
            gtk_grid_attach(grid, text, keys ? 1 : 0, row, 1, 1);
            if (!keys) continue;
            GtkWidget *key = ui_label(keys, "key");
            gtk_widget_set_halign(key, GTK_ALIGN_START);
            gtk_grid_attach(grid, key, 0, row, 1, 1);
        }
    }
    sheet_button(card, "Close", ANSWER_DEFAULT | ANSWER_ESCAPE, NULL);
}
