// info.h: the command that describes a heightmap, a world or a change file.
#ifndef CLI_INFO_H
#define CLI_INFO_H

#include "command.h"

karst_result run_info(invocation *call, karst_error *error);

#endif
