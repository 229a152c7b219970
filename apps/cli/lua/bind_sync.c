// bind_sync.c: servers and replicas, with packets as strings.
#include <karst/sync.h>

#include "lua/bind_pieces.h"
#include "lua/bind_volume.h"

#define SERVER "karst.server"
#define REPLICA "karst.replica"

// What both ends share.

// Pushes an end with nothing in it, which keeps the world before the colon alive.
static void **push_end(lua_State *lua, const char *type, void (*release)(void *end)) {
    void **end = script_push_object(lua, type, release);
    lua_pushvalue(lua, 1);
    lua_setiuservalue(lua, -2, 1);
    return end;
}

// The end before the colon. Its world takes its place there, since materials go by that world's
// names, and the end stays on the stack above the arguments.
static void *enter(lua_State *lua, const char *type) {
    void *end = script_object(lua, type);
    lua_settop(lua, 4);
    lua_pushvalue(lua, 1);
    lua_getiuservalue(lua, 1, 1);
    lua_replace(lua, 1);
    return end;
}

static karst_volume_tool to_tool(lua_State *lua, int index, const char *name) {
    const char *text = script_to_text(lua, index, name);
    karst_volume_tool_info info = {.size = sizeof info};
    for (int32_t tool = 0; karst_volume_tool_describe((karst_volume_tool)tool, &info); tool++)
        if (strcmp(text, info.name) == 0) return (karst_volume_tool)tool;
    script_fail(lua, "%s must be a volume tool, such as \"dig\" or \"fill\", not \"%s\"", name,
                text);
}

static karst_command to_command(lua_State *lua, int index) {
    script_options options = script_begin(lua, index);
    const int named = script_field(&options, "tool");
    const karst_volume_tool tool = named ? to_tool(lua, named, "tool") : KARST_VOLUME_DIG;
    karst_volume_tool_info info = {.size = sizeof info};
    karst_volume_tool_describe(tool, &info);
    karst_command command = karst_command_default(karst_ball((karst_point){0.0, 0.0, 0.0}, 1.0));
    command.tool = tool;
    if (info.shape_offset) {
        command.shape = script_get_shape(&options);
    } else {
        script_require(&options, "at");
        script_get_point(&options, "at", &command.shape.at);
        command.shape.to = command.shape.at;
        script_get_point(&options, "to", &command.shape.to);
    }
    script_get_material(&options, "material", &command.material);
    script_get_number(&options, "amount", &command.amount);
    script_get_point(&options, "normal", &command.normal);
    script_get_number(&options, "block", &command.block_m);
    script_get_number(&options, "max_hardness", &command.max_hardness);
    command.detach_m3 = script_get_detach(&options);
    script_get_integer(&options, "tag", &command.tag);
    script_end(&options);
    return command;
}

// As to_command() reads it, so that a script can change a field and hand it back.
static void push_command(lua_State *lua, const karst_command *command) {
    karst_volume_tool_info info = {.size = sizeof info};
    karst_volume_tool_describe(command->tool, &info);
    if (info.shape_offset) {
        script_push_shape(lua, &command->shape);
    } else {
        lua_newtable(lua);
        script_set_point(lua, "at", command->shape.at);
        script_set_point(lua, "to", command->shape.to);
    }
    script_set_text(lua, "tool", info.name);
    script_push_material(lua, command->material);
    lua_setfield(lua, -2, "material");
    if (isfinite(command->amount)) script_set_number(lua, "amount", command->amount);
    script_set_point(lua, "normal", command->normal);
    script_set_number(lua, "block", command->block_m);
    if (isfinite(command->max_hardness))
        script_set_number(lua, "max_hardness", command->max_hardness);
    script_set_number(lua, "detach", command->detach_m3);
    script_set_integer(lua, "tag", command->tag);
}

static int push_status(lua_State *lua, const karst_sync_status *status) {
    static const char *const connections[] = {"joining",   "live",          "timed_out",
                                              "other_map", "other_version", "broken"};
    lua_newtable(lua);
    script_set_text(lua, "connection", connections[status->connection]);
    script_set_integer(lua, "pending", status->pending);
    script_set_point(lua, "viewer", status->viewer);
    script_set_number(lua, "ready", status->ready_m);
    script_set_number(lua, "round_trip", status->round_trip_s);
    script_set_integer(lua, "bytes_sent", (int64_t)status->bytes_sent);
    script_set_integer(lua, "bytes_received", (int64_t)status->bytes_received);
    script_set_integer(lua, "repairs", (int64_t)status->repairs);
    script_set_materials(lua, status->material_change_m3, 1.0);
    return 1;
}

static const char *to_packet(lua_State *lua, int index, size_t *bytes) {
    if (lua_type(lua, index) != LUA_TSTRING)
        script_fail(lua, "data must be a packet, not %s", luaL_typename(lua, index));
    return lua_tolstring(lua, index, bytes);
}

// A packet on its way into the list on top of the stack. A replica's has player 0.
typedef struct outbox {
    lua_State *lua;
    const void *data;
    size_t bytes;
    int32_t player;
    bool starved;
} outbox;

static int append_packet(lua_State *lua) {
    const outbox *box = lua_touserdata(lua, 2);
    if (box->player) lua_newtable(lua);
    lua_pushlstring(lua, box->data, box->bytes);
    if (box->player) {
        lua_setfield(lua, -2, "data");
        script_set_integer(lua, "player", box->player);
    }
    lua_rawseti(lua, 1, (lua_Integer)lua_rawlen(lua, 1) + 1);
    return 0;
}

// Lua's errors must not jump out of a callback.
static void post_to_player(void *user, int32_t player, const void *data, size_t bytes) {
    outbox *box = user;
    if (box->starved) return;
    *box = (outbox){box->lua, data, bytes, player, false};
    lua_pushcfunction(box->lua, append_packet);
    lua_pushvalue(box->lua, -2);
    lua_pushlightuserdata(box->lua, box);
    box->starved = lua_pcall(box->lua, 2, 0, 0) != LUA_OK;
}

static void post_to_server(void *user, const void *data, size_t bytes) {
    post_to_player(user, 0, data, bytes);
}

// The server.

static karst_server *server_of(lua_State *lua) {
    return enter(lua, SERVER);
}

static uint32_t to_tools(lua_State *lua, int index) {
    if (!lua_istable(lua, index)) script_fail(lua, "tools must be a list of volume tools");
    uint32_t tools = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
        tools |= 1U << to_tool(lua, lua_gettop(lua), "each of tools");
    return tools;
}

static void destroy_server(void *server) {
    karst_server_destroy(server);
}

static int create_server(lua_State *lua) {
    karst_world *world = script_self(lua);
    const karst_snapshot *map = karst_world_snapshot(script_to_world(lua, 2, "map"));
    karst_server_def def = karst_server_def_default();
    script_options options = script_begin(lua, 3);
    script_get_number(&options, "budget", &def.budget_bytes_s);
    script_get_number(&options, "command_rate", &def.command_rate_hz);
    script_get_number(&options, "max_radius", &def.max_radius_m);
    def.detach_m3 = script_get_detach(&options);
    script_get_number(&options, "water_rate", &def.water_rate_hz);
    script_get_number(&options, "timeout", &def.timeout_s);
    const int tools = script_field(&options, "tools");
    if (tools) def.tools = to_tools(lua, tools);
    script_end(&options);
    void **end = push_end(lua, SERVER, destroy_server);
    karst_server *server;
    SCRIPT_TRY(lua, karst_server_create(world, map, &def, &server, &error));
    *end = server;
    return 1;
}

static int add_player(lua_State *lua) {
    int32_t player;
    SCRIPT_TRY(lua, karst_server_add_player(server_of(lua), &player, &error));
    lua_pushinteger(lua, player);
    return 1;
}

static int remove_player(lua_State *lua) {
    karst_server *server = server_of(lua);
    karst_server_remove_player(server, script_to_integer(lua, 2, "player"));
    return 0;
}

static int server_status(lua_State *lua) {
    const karst_server *server = server_of(lua);
    karst_sync_status status = {.size = sizeof status};
    if (karst_server_get_status(server, script_to_integer(lua, 2, "player"), &status))
        return push_status(lua, &status);
    lua_pushnil(lua);
    return 1;
}

static int server_receive(lua_State *lua) {
    karst_server *server = server_of(lua);
    const int32_t player = script_to_integer(lua, 2, "player");
    size_t bytes;
    const char *data = to_packet(lua, 3, &bytes);
    lua_pushboolean(lua, karst_server_receive(server, player, data, bytes, NULL) == KARST_OK);
    return 1;
}

static int next_request(lua_State *lua) {
    karst_request request = {.size = sizeof request};
    if (!karst_server_next_request(server_of(lua), &request)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_integer(lua, "player", request.player);
    push_command(lua, &request.command);
    lua_setfield(lua, -2, "command");
    return 1;
}

static int accept_request(lua_State *lua) {
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_server_accept(server_of(lua), &report, &error));
    return script_push_report(lua, &report, 1.0);
}

static int amend_request(lua_State *lua) {
    karst_server *server = server_of(lua);
    const karst_command command = to_command(lua, 2);
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_server_amend(server, &command, &report, &error));
    return script_push_report(lua, &report, 1.0);
}

static int refuse_request(lua_State *lua) {
    karst_server_refuse(server_of(lua));
    return 0;
}

static int run_command(lua_State *lua) {
    karst_server *server = server_of(lua);
    const karst_command command = to_command(lua, 2);
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_server_run(server, &command, &report, &error));
    return script_push_report(lua, &report, 1.0);
}

static int server_update(lua_State *lua) {
    karst_server *server = server_of(lua);
    const double seconds = script_to_number(lua, 2, "seconds");
    outbox box = {.lua = lua};
    lua_newtable(lua);
    SCRIPT_TRY(lua, karst_server_update(server, seconds, post_to_player, &box, &error));
    if (box.starved) script_fail(lua, "out of memory");
    return 1;
}

static int add_piece(lua_State *lua) {
    karst_server *server = server_of(lua);
    size_t bytes;
    const char *data = script_to_piece_data(lua, 2, &bytes);
    const karst_point at = script_to_point(lua, 3, "at");
    int32_t id;
    SCRIPT_TRY(lua, karst_server_add_piece(server, data, bytes, at, &id, &error));
    lua_pushinteger(lua, id);
    return 1;
}

static int move_piece(lua_State *lua) {
    karst_server *server = server_of(lua);
    const int32_t id = script_to_integer(lua, 2, "id");
    const karst_point at = script_to_point(lua, 3, "at");
    double rotation[4];
    script_to_numbers(lua, 4, "rotation", "{x, y, z, w}", rotation, 4);
    SCRIPT_TRY(lua, karst_server_move_piece(server, id, at, rotation, &error));
    return 0;
}

static int remove_piece(lua_State *lua) {
    karst_server *server = server_of(lua);
    SCRIPT_TRY(lua, karst_server_remove_piece(server, script_to_integer(lua, 2, "id"), &error));
    return 0;
}

// A replica.

static karst_replica *replica_of(lua_State *lua) {
    return enter(lua, REPLICA);
}

static void destroy_replica(void *replica) {
    karst_replica_destroy(replica);
}

static int create_replica(lua_State *lua) {
    karst_world *world = script_self(lua);
    const karst_snapshot *map = karst_world_snapshot(script_to_world(lua, 2, "map"));
    karst_replica_def def = karst_replica_def_default();
    script_options options = script_begin(lua, 3);
    script_get_point(&options, "viewer", &def.viewer);
    script_get_number(&options, "timeout", &def.timeout_s);
    script_end(&options);
    void **end = push_end(lua, REPLICA, destroy_replica);
    karst_replica *replica;
    SCRIPT_TRY(lua, karst_replica_create(world, map, &def, &replica, &error));
    *end = replica;
    return 1;
}

static int replica_status(lua_State *lua) {
    karst_sync_status status = {.size = sizeof status};
    karst_replica_get_status(replica_of(lua), &status);
    return push_status(lua, &status);
}

static int set_viewer(lua_State *lua) {
    karst_replica *replica = replica_of(lua);
    karst_replica_set_viewer(replica, script_to_point(lua, 2, "at"));
    return 0;
}

static int submit(lua_State *lua) {
    karst_replica *replica = replica_of(lua);
    const karst_command command = to_command(lua, 2);
    int32_t id;
    SCRIPT_TRY(lua, karst_replica_submit(replica, &command, &id, &error));
    lua_pushinteger(lua, id);
    return 1;
}

static int replica_receive(lua_State *lua) {
    karst_replica *replica = replica_of(lua);
    size_t bytes;
    const char *data = to_packet(lua, 2, &bytes);
    lua_pushboolean(lua, karst_replica_receive(replica, data, bytes, NULL) == KARST_OK);
    return 1;
}

static int replica_update(lua_State *lua) {
    karst_replica *replica = replica_of(lua);
    const double seconds = script_to_number(lua, 2, "seconds");
    outbox box = {.lua = lua};
    lua_newtable(lua);
    SCRIPT_TRY(lua, karst_replica_update(replica, seconds, post_to_server, &box, &error));
    if (box.starved) script_fail(lua, "out of memory");
    return 1;
}

static int next_outcome(lua_State *lua) {
    static const char *const verdicts[] = {"done",      "refused",  "forbidden",
                                           "too_large", "too_fast", "failed"};
    karst_outcome outcome = {.size = sizeof outcome};
    if (!karst_replica_next_outcome(replica_of(lua), &outcome)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_integer(lua, "id", outcome.id);
    script_set_text(lua, "verdict", verdicts[outcome.verdict]);
    script_set_materials(lua, outcome.material_change_m3, 1.0);
    return 1;
}

static int next_piece(lua_State *lua) {
    static const char *const kinds[] = {"added", "moved", "removed"};
    karst_piece_event event = {.size = sizeof event};
    if (!karst_replica_next_piece(replica_of(lua), &event)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_integer(lua, "id", event.id);
    script_set_text(lua, "kind", kinds[event.kind]);
    script_set_point(lua, "at", event.at);
    script_push_numbers(lua, event.rotation, 4);
    lua_setfield(lua, -2, "rotation");
    if (event.piece) {
        script_push_piece(lua, event.piece);
        lua_setfield(lua, -2, "piece");
    }
    return 1;
}

void bind_sync(lua_State *lua) {
    static const luaL_Reg server[] = {
        {"add_player", add_player},     {"remove_player", remove_player},
        {"status", server_status},      {"receive", server_receive},
        {"next_request", next_request}, {"accept", accept_request},
        {"amend", amend_request},       {"refuse", refuse_request},
        {"run", run_command},           {"update", server_update},
        {"add_piece", add_piece},       {"move_piece", move_piece},
        {"remove_piece", remove_piece}, {NULL, NULL}};
    static const luaL_Reg replica[] = {{"status", replica_status}, {"set_viewer", set_viewer},
                                       {"submit", submit},         {"receive", replica_receive},
                                       {"update", replica_update}, {"next_outcome", next_outcome},
                                       {"next_piece", next_piece}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"server", create_server}, {"replica", create_replica}, {NULL, NULL}};
    script_add_type(lua, SERVER, server);
    script_add_type(lua, REPLICA, replica);
    script_add_methods(lua, methods);
}
