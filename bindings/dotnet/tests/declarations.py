"""declarations.py DESCRIPTION: lists the package's functions and struct layouts, for CoverageTests.cs."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    api = json.load(file)
core = {name for name, header in api["headers"].items() if header["library"] in ("karst", "karst-nav")}
only_for_c = ("karst_def_read", "karst_error_set", "karst_nav_path_free")
for name, function in api["functions"].items():
    if function["header"] in core and "twin_of" not in function and name not in only_for_c:
        print("function", name)
for name, struct in api["structs"].items():
    if struct["header"] in core:
        for target in ("lp64", "win64"):
            offsets = [field["offset"][target] for field in struct["fields"]]
            print(target, name, struct["size"][target], *offsets)
