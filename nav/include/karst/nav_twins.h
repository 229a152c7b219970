/// Exported twins of the inline functions of karst-nav, for other languages.
///
/// A twin that ends in `_init` writes the struct that its inline function returns, as far as the
/// `size` bytes that you have room for, and sets that struct's own `size` to them. One that ends in
/// `_call` takes and returns the same as its inline function.
#ifndef KARST_NAV_TWINS_H
#define KARST_NAV_TWINS_H

#include "nav.h"

// Generated. `./dev record api` writes these from the inline functions.

KARST_API void karst_nav_def_init(karst_nav_def *def, size_t size);
KARST_API void karst_nav_path_def_init(karst_nav_path_def *def, size_t size, karst_point from,
                                       karst_point to);

#endif
