// A small digging game on the cave hill.
//
//   W A S D walk, Space jumps, the mouse looks. The left button digs, and the right one puts back
//   what you have dug. The wheel sets the size. What you cut loose falls. Z undoes, once nothing
//   is falling, and Esc ends.
//
// With --host [ADDRESS[:PORT]] others can play too, by default only on this computer, and they give
// --join ADDRESS[:PORT]. There is then no undo.
//
// With --play-itself PICTURE.bmp it presses its own keys, and fails unless that fells a rock and
// digs a shaft.
#include <SDL.h>
#include <karst/karst.h>
#include <stdio.h>
#include <string.h>

#include "ground.h"
#include "net.h"

#define EYE_HEIGHT_M 1.65
#define WALK_M_S 5.0
#define JUMP_M_S 5.5
#define GRAVITY_M_S2 14.0
#define SELF_PLAY_FRAMES 50

typedef struct controls {
    bool keys[SDL_NUM_SCANCODES], digging, filling, quit;
    double yaw, pitch, radius_m;
} controls;

typedef struct options {
    const char *picture, *host, *join; // Each may be NULL.
} options;

typedef struct game {
    host hosting; // All zeros unless it hosts,
    guest joined; // and unless it hosts or has joined.
    karst_world *world;
    karst_view *view;
    ground *drawn;
    falls falling;    // When it plays alone.
    int pieces_moved; // How often one has been shown to.
    karst_mover player;
    karst_point spawn;
    karst_aim aim;
    double rising_m_s, carried_m3;
    controls input;
    karst_error error;
} game;

// What the player carries is kept in the world too, or digging and undoing would make ground.
static void undo(game *g) {
    if (g->joined.replica || falls_any(&g->falling)) return;
    karst_world_undo(g->world, NULL);
    const void *kept = karst_snapshot_data(karst_world_snapshot(g->world), "carried", NULL);
    g->carried_m3 = 0.0;
    if (kept) memcpy(&g->carried_m3, kept, sizeof g->carried_m3);
}

static void read_input(game *g) {
    controls *c = &g->input;
    for (SDL_Event e; SDL_PollEvent(&e);) {
        const bool down = e.type == SDL_KEYDOWN || e.type == SDL_MOUSEBUTTONDOWN;
        if (e.type == SDL_KEYDOWN || e.type == SDL_KEYUP) c->keys[e.key.keysym.scancode] = down;
        if (e.type == SDL_MOUSEBUTTONDOWN || e.type == SDL_MOUSEBUTTONUP)
            *(e.button.button == SDL_BUTTON_LEFT ? &c->digging : &c->filling) = down;
        if (e.type == SDL_MOUSEWHEEL)
            c->radius_m = SDL_clamp(c->radius_m + 0.25 * e.wheel.y, 0.5, 2.5);
        if (e.type == SDL_MOUSEMOTION) {
            c->yaw += 0.003 * e.motion.xrel;
            c->pitch = SDL_clamp(c->pitch - 0.003 * e.motion.yrel, -1.55, 1.55);
        }
        if (e.type == SDL_KEYDOWN && e.key.keysym.scancode == SDL_SCANCODE_Z) undo(g);
        c->quit |= e.type == SDL_QUIT || c->keys[SDL_SCANCODE_ESCAPE];
    }
}

static karst_point eye_of(const game *g) {
    return (karst_point){g->player.feet.x, g->player.feet.y + EYE_HEIGHT_M, g->player.feet.z};
}

static karst_point gaze_of(const controls *c) {
    return (karst_point){sin(c->yaw) * cos(c->pitch), sin(c->pitch), -cos(c->yaw) * cos(c->pitch)};
}

// The player collides with what is shown, which may be a frame behind the world.
static karst_result walk(game *g, double seconds) {
    const controls *c = &g->input;
    const double ahead = c->keys[SDL_SCANCODE_W] - c->keys[SDL_SCANCODE_S],
                 right = c->keys[SDL_SCANCODE_D] - c->keys[SDL_SCANCODE_A];
    const double stride = WALK_M_S * seconds / fmax(1.0, hypot(ahead, right));
    if (g->player.grounded) g->rising_m_s = c->keys[SDL_SCANCODE_SPACE] ? JUMP_M_S : 0.0;
    if (g->player.hit_roof) g->rising_m_s = fmin(g->rising_m_s, 0.0);
    g->rising_m_s -= GRAVITY_M_S2 * seconds;
    if (g->rising_m_s < -60.0) { // Over the rim, or buried for a while.
        g->player = karst_mover_at(g->spawn);
        g->rising_m_s = 0.0;
    }
    const karst_point motion = {(ahead * sin(c->yaw) + right * cos(c->yaw)) * stride,
                                g->rising_m_s * seconds,
                                (right * sin(c->yaw) - ahead * cos(c->yaw)) * stride};
    return karst_snapshot_move(karst_view_snapshot(g->view), NULL, &g->player, motion, &g->error);
}

static karst_result edit_alone(game *g, double work) {
    karst_result result = karst_world_begin_group(g->world, "Tool", &g->error);
    if (result != KARST_OK) return result;
    karst_edit_report report = {.size = sizeof report};
    if (g->input.digging) {
        karst_dig_def dig = karst_dig_def_default(g->aim.shape);
        dig.work = work;
        dig.detach_m3 = DETACH_M3;
        result = karst_world_dig(g->world, &dig, &report, &g->error);
    } else if (g->carried_m3 > 0.0) {
        karst_fill_def fill = karst_fill_def_default(g->aim.shape);
        fill.volume_m3 = g->carried_m3;
        result = karst_world_fill(g->world, &fill, &report, &g->error);
    }
    g->carried_m3 -= report.change_m3;
    for (size_t i = 0; i < report.piece_count; i++) g->carried_m3 -= report.pieces[i]->volume_m3;
    if (result == KARST_OK) result = falls_add(&g->falling, g->world, &report, &g->error);
    if (result == KARST_OK)
        result = karst_world_set_data(g->world, "carried", &g->carried_m3, sizeof g->carried_m3,
                                      &g->error);
    karst_world_end_group(g->world);
    return result;
}

static karst_result use_tool(game *g, double seconds) {
    const controls *c = &g->input;
    karst_aim_def look = karst_aim_def_default(eye_of(g), gaze_of(c));
    look.radius_m = c->radius_m;
    if (!c->digging) look.sink = 0.0;
    karst_result result = karst_aim_update(&g->aim, karst_view_snapshot(g->view), &look,
                                           c->digging || c->filling, seconds, &g->error);
    if (result != KARST_OK || !g->aim.fire) return result;
    const double work = 3.0 * c->radius_m * c->radius_m; // Rock gives way more slowly than soil.
    if (!g->joined.replica) return edit_alone(g, work);
    karst_command command = karst_command_default(g->aim.shape);
    command.tool = c->digging ? KARST_VOLUME_DIG : KARST_VOLUME_FILL;
    command.amount = c->digging ? work : fmax(g->carried_m3, 0.0);
    result = karst_replica_submit(g->joined.replica, &command, NULL, NULL);

    // Any other failure may only mean that the server is slow.
    return result == KARST_ERR_MEMORY ? karst_error_set(&g->error, result, "out of memory")
                                      : KARST_OK;
}

static karst_result show_piece(void *user, const karst_piece_event *event, karst_error *error) {
    (void)error;
    game *g = user;
    ground_take_piece(g->drawn, event);
    g->pieces_moved += event->kind == KARST_PIECE_MOVED;
    return KARST_OK;
}

// Gives the status, which when playing alone is that all has come.
static karst_result talk(game *g, double seconds, karst_sync_status *status) {
    *status = (karst_sync_status){.size = sizeof *status, .ready_m = HUGE_VAL};
    if (!g->joined.replica) return KARST_OK;
    karst_result result =
        g->hosting.server ? host_update(&g->hosting, seconds, &g->error) : KARST_OK;
    karst_replica_set_viewer(g->joined.replica, eye_of(g));
    if (result == KARST_OK) result = guest_update(&g->joined, seconds, &g->error);
    karst_piece_event event = {.size = sizeof event};
    while (karst_replica_next_piece(g->joined.replica, &event)) show_piece(g, &event, NULL);
    karst_replica_get_status(g->joined.replica, status);
    g->carried_m3 = carried_m3(status);
    return result;
}

// Until the ground nearby has come, and every command has its answer.
static karst_result await_server(game *g) {
    karst_sync_status status;
    karst_result result;
    while ((result = talk(g, 0.01, &status)) == KARST_OK &&
           (status.ready_m < 30.0 || status.pending))
        SDL_Delay(10);
    return result;
}

// The host's own player joins like any other.
static karst_result connect_game(game *g, const options *chosen) {
    const char *address = chosen->join;
    char own[80];
    if (chosen->host) {
        const karst_result result =
            host_start(&g->hosting, karst_world_snapshot(g->world), chosen->host, &g->error);
        if (result != KARST_OK) return result;
        const ENetAddress *bound = &g->hosting.socket->address;
        char name[64] = LOOPBACK;
        if (bound->host != ENET_HOST_ANY) enet_address_get_host_ip(bound, name, sizeof name);
        snprintf(own, sizeof own, "%s:%d", name, bound->port);
        address = own;
    }
    if (!address) return KARST_OK;
    const karst_result result = guest_start(&g->joined, g->world, address, eye_of(g), &g->error);
    return result == KARST_OK ? await_server(g) : result;
}

static karst_result update_view(game *g) {
    const karst_point eye = eye_of(g);
    const karst_anchor around = {eye, 4.0}; // Has the player's colliders built in the background.
    karst_result result = karst_view_set_viewers(g->view, &eye, 1, &g->error);
    if (result == KARST_OK) result = karst_view_set_anchors(g->view, &around, 1, &g->error);
    return result == KARST_OK
               ? karst_view_update(g->view, karst_world_snapshot(g->world), &g->error)
               : result;
}

static void draw_crosshair(int width, int height) {
    glEnable(GL_SCISSOR_TEST);
    glClearColor(1.0F, 1.0F, 1.0F, 1.0F);
    glScissor(width / 2 - 6, height / 2 - 1, 12, 2);
    glClear(GL_COLOR_BUFFER_BIT);
    glScissor(width / 2 - 1, height / 2 - 6, 2, 12);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

static void draw(const game *g, const ground *drawn, SDL_Window *window) {
    int width, height;
    SDL_GL_GetDrawableSize(window, &width, &height);
    const karst_point eye = eye_of(g), gaze = gaze_of(&g->input);
    mat4 projection, view, both;
    glm_perspective(1.2F, (float)width / (float)height, 0.1F, 2000.0F, projection);
    glm_look(GLM_VEC3_ZERO, (vec3){(float)gaze.x, (float)gaze.y, (float)gaze.z}, GLM_YUP, view);
    glm_mat4_mul(projection, view, both);
    glViewport(0, 0, width, height);
    glClearColor(0.63F, 0.75F, 0.90F, 1.0F);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    ground_draw(drawn, eye, both,
                eye.y < karst_snapshot_height(karst_view_snapshot(g->view), eye.x, eye.z) - 4.0);
    draw_crosshair(width, height);
    char title[64];
    snprintf(title, sizeof title, "digger: carrying %.1f m3, radius %.2f m", g->carried_m3,
             g->input.radius_m);
    SDL_SetWindowTitle(window, title);
}

// Cuts the stem ahead, walks a little, digs at its feet, and at last looks up again.
static void press_own_keys(int frame) {
    SDL_Event e = {0};
    if (frame == 1 || frame == 5)
        e.key = (SDL_KeyboardEvent){.type = frame == 5 ? SDL_KEYUP : SDL_KEYDOWN,
                                    .keysym.scancode = SDL_SCANCODE_W};
    if (frame == 6 || frame == 48)
        e.motion = (SDL_MouseMotionEvent){.type = SDL_MOUSEMOTION, .yrel = frame == 6 ? 600 : -600};
    if (frame == 0 || frame == 2 || frame == 7 || frame == 17)
        e.button = (SDL_MouseButtonEvent){.type = frame == 0 || frame == 7 ? SDL_MOUSEBUTTONDOWN
                                                                           : SDL_MOUSEBUTTONUP,
                                          .button = SDL_BUTTON_LEFT};
    if (e.type) SDL_PushEvent(&e);
}

// Saves the frame, and says whether ground fills its lowest row.
static bool save_picture(SDL_Window *window, const char *path) {
    int width, height, sky = 0;
    SDL_GL_GetDrawableSize(window, &width, &height);
    SDL_Surface *picture =
        SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_RGBA32);
    if (!picture) return false;
    uint8_t *row = picture->pixels;
    for (int y = height - 1; y >= 0; y--, row += picture->pitch)
        glReadPixels(0, y, width, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
    row -= picture->pitch;
    for (int x = 0; x < width; x++) sky += row[4 * x + 2] > row[4 * x] + 40;
    const bool saved = SDL_SaveBMP(picture, path) == 0;
    SDL_FreeSurface(picture);
    return saved && !sky && glGetError() == GL_NO_ERROR;
}

static karst_result start_game(game *g, bool self_play) {
    const karst_result result = make_map(&g->world, &g->error);
    if (result != KARST_OK) return result;
    const karst_snapshot *snapshot = karst_world_snapshot(g->world);
    g->spawn = start_of(snapshot);
    g->player = karst_mover_at(g->spawn);
    karst_view_def view = karst_view_def_default();
    view.keep_arrays = false; // They are on the graphics card.
    if (self_play) view.hand_over_ms = HUGE_VAL, view.detail = 1.0;
    return karst_view_create(karst_snapshot_context(snapshot), &view, &g->view, &g->error);
}

static bool play(game *g, ground *drawn, SDL_Window *window, const char *picture) {
    karst_view_stats stats = {.size = sizeof stats};
    do { // The loading screen.
        if (update_view(g) != KARST_OK) return false;
        karst_view_wait(g->view);
        if (!ground_take_events(drawn, g->view)) return false;
        karst_view_get_stats(g->view, &stats);
    } while (stats.stage != KARST_STAGE_SHOWN);

    uint64_t last = SDL_GetTicks64();
    for (int frame = 0; !g->input.quit; frame++) {
        const uint64_t now = SDL_GetTicks64();
        const double seconds = picture ? 0.05 : fmin(0.05, (double)(now - last) / 1000.0);
        last = now;
        if (picture) press_own_keys(frame);
        read_input(g);
        karst_sync_status status;
        if ((picture ? await_server(g) : KARST_OK) != KARST_OK ||
            talk(g, seconds, &status) != KARST_OK)
            return false;
        if ((status.ready_m > 3.0 && walk(g, seconds) != KARST_OK) ||
            use_tool(g, seconds) != KARST_OK || update_view(g) != KARST_OK)
            return false;
        if (picture) karst_view_wait(g->view);
        if (!ground_take_events(drawn, g->view)) return false;
        if (falls_update(&g->falling, g->world, karst_view_snapshot(g->view), seconds, show_piece,
                         g, &g->error) != KARST_OK)
            return false;
        if (!picture || frame % 10 == 0) draw(g, drawn, window);
        if (picture && frame == SELF_PLAY_FRAMES) {
            const double depth = karst_snapshot_height(karst_world_snapshot(g->world),
                                                       g->player.feet.x, g->player.feet.z) -
                                 g->player.feet.y;
            printf("walked %.1f m, dug %.1f m3 and stands %.1f m down\n",
                   g->spawn.z - g->player.feet.z, g->carried_m3, depth);
            return save_picture(window, picture) && g->spawn.z - g->player.feet.z > 0.5 &&
                   g->carried_m3 > 2.0 && g->carried_m3 < 18.0 && depth > 0.8 &&
                   g->player.grounded && g->pieces_moved > 0;
        }
        SDL_GL_SwapWindow(window);
    }
    return true;
}

static bool read_options(char **words, options *chosen) {
    for (; *words; words++) {
        const char *flag = *words, *value = words[1] && words[1][0] != '-' ? *++words : NULL;
        if (strcmp(flag, "--host") == 0)
            chosen->host = value ? value : LOOPBACK;
        else if (value && strcmp(flag, "--join") == 0)
            chosen->join = value;
        else if (value && strcmp(flag, "--play-itself") == 0)
            chosen->picture = value;
        else
            return false;
    }
    return !chosen->host || !chosen->join;
}

int main(int argc, char **argv) {
    options chosen = {0};
    if (argc > 1 && !read_options(argv + 1, &chosen)) {
        fprintf(stderr, "usage: digger [--host [ADDRESS[:PORT]] | --join ADDRESS[:PORT]] "
                        "[--play-itself PICTURE.bmp]\n");
        return 2;
    }
    const char *picture = chosen.picture;
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
        window = SDL_CreateWindow("digger", 0, 0, picture ? 630 : 1280, picture ? 400 : 720,
                                  SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
    }
    if (!window || !SDL_GL_CreateContext(window)) {
        fprintf(stderr, "cannot open a window with OpenGL 3.3: %s\n", SDL_GetError());
        return 1;
    }
    SDL_GL_SetSwapInterval(1);
    SDL_SetRelativeMouseMode(picture ? SDL_FALSE : SDL_TRUE);

    game g = {.aim.size = sizeof g.aim, .input.radius_m = 1.25};
    ground drawn;
    g.drawn = &drawn;
    const bool ok = ground_start(&drawn) && start_game(&g, picture != NULL) == KARST_OK &&
                    connect_game(&g, &chosen) == KARST_OK && play(&g, &drawn, window, picture);
    if (g.error.code != KARST_OK) fprintf(stderr, "%s\n", g.error.message);
    ground_stop(&drawn);
    falls_stop(&g.falling);
    guest_stop(&g.joined);
    host_stop(&g.hosting);
    karst_view_destroy(g.view);
    karst_world_destroy(g.world);
    SDL_Quit();
    return !ok;
}
