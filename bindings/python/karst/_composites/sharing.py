"""A server's tools, and the packets that either end takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._errors import ArgumentTypeError, ClosedError, Error
from .._objects import CLASSES
from .._scope import Scope
from .._structs import layout, to_list
from .common import part

if TYPE_CHECKING:
    from .._api import Ground, World


def server(world: World, map: Ground, **options: Any) -> Any:
    if "tools" in options:
        tool = layout("karst_command").slots["tool"].codec
        names = to_list(options["tools"], "tools", "a list of volume tools")
        options["tools"] = sum({1 << tool.encode(name, "each of tools", Scope()) for name in names})
    return part("server_create")(world, map, **options)


def receive(end: Any, *packet: Any) -> bool:
    """What comes from the network must not end a game's loop."""
    function = "server_receive" if isinstance(end, CLASSES["karst_server"]) else "replica_receive"
    try:
        part(function)(end, *packet)
    except (ArgumentTypeError, ClosedError):
        raise
    except Error:
        return False
    return True
