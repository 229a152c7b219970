// Rolls balls, with the ODE physics engine, over ground that is being dug away under them.
// Each ball is an anchor, so the view hands over the finest triangles around it. Old and new
// triangles swap between two physics steps, so there is never a step with no ground.
// It ends with an error if a ball gets into the ground, or if the balls do not follow the dig down.
#include <karst/karst.h>
#include <ode/ode.h>
#include <stdio.h>
#include <stdlib.h>

#define BALLS 8
#define BALL_RADIUS_M 0.4
#define STEP_S (1.0 / 120.0)
#define MAX_PATCHES 1024
#define MAX_CONTACTS 8

// One node's triangles.
typedef struct patch {
    dGeomID geom;
    dTriMeshDataID data;
    dTriIndex *indices;
} patch;

typedef struct scene {
    karst_world *world;
    karst_view *view;
    dWorldID physics;
    dSpaceID space;
    dJointGroupID contacts;
    dBodyID balls[BALLS];
    patch patches[MAX_PATCHES]; // By karst_mesh_slot().
    karst_error error;
} scene;

static void fail(const char *message) {
    fprintf(stderr, "rolling: %s\n", message);
    exit(1);
}

static void check(const scene *s, karst_result result) {
    if (result != KARST_OK) fail(s->error.message);
}

// ODE borrows the positions, which karst keeps until the mesh is released.
static void cook(scene *s, patch *p, const karst_mesh *mesh) {
    p->indices = malloc(mesh->index_count * sizeof *p->indices);
    if (!p->indices) fail("out of memory");
    for (uint32_t i = 0; i < mesh->index_count; i++) p->indices[i] = karst_mesh_index(mesh, i);
    p->data = dGeomTriMeshDataCreate();
    dGeomTriMeshDataBuildSingle(p->data, mesh->positions, 3 * sizeof(float),
                                (int)mesh->vertex_count, p->indices, (int)mesh->index_count,
                                3 * sizeof(dTriIndex));
    p->geom = dCreateTriMesh(s->space, p->data, NULL, NULL, NULL);
    dGeomSetPosition(p->geom, (dReal)mesh->origin.x, (dReal)mesh->origin.y, (dReal)mesh->origin.z);
    dGeomDisable(p->geom);
}

static void discard(patch *p) {
    if (!p->geom) return;
    dGeomDestroy(p->geom);
    dGeomTriMeshDataDestroy(p->data);
    free(p->indices);
    p->geom = NULL;
}

static patch *patch_of(scene *s, karst_mesh_id id) {
    if (karst_mesh_slot(id) >= MAX_PATCHES) fail("too many meshes");
    return &s->patches[karst_mesh_slot(id)];
}

static karst_point place_of(dBodyID ball) {
    const dReal *p = dBodyGetPosition(ball);
    return (karst_point){p[0], p[1], p[2]};
}

static void follow_ground(scene *s) {
    karst_anchor anchors[BALLS];
    for (int i = 0; i < BALLS; i++) anchors[i] = (karst_anchor){place_of(s->balls[i]), 3.0};
    check(s, karst_view_set_anchors(s->view, anchors, BALLS, &s->error));
    check(s, karst_view_update(s->view, karst_world_snapshot(s->world), &s->error));
    karst_view_wait(s->view); // With no frame to draw, physics would outrun the jobs.
    for (const karst_event *event; (event = karst_view_next_event(s->view));) {
        if (event->kind == KARST_EVENT_PREPARE) cook(s, patch_of(s, event->id), event->mesh);
        if (event->kind == KARST_EVENT_RELEASE) discard(patch_of(s, event->id));
        if (event->kind != KARST_EVENT_SWITCH) continue;
        for (size_t i = 0; i < event->hidden_count; i++)
            dGeomDisable(patch_of(s, event->hidden[i])->geom);
        for (size_t i = 0; i < event->shown_count; i++)
            dGeomEnable(patch_of(s, event->shown[i])->geom);
    }
}

static void touch(void *user, dGeomID a, dGeomID b) {
    const scene *s = user;
    if (!dGeomGetBody(a) && !dGeomGetBody(b)) return;
    dContact found[MAX_CONTACTS] = {0};
    const int count = dCollide(a, b, MAX_CONTACTS, &found[0].geom, sizeof found[0]);
    for (int i = 0; i < count; i++) {
        found[i].surface = (dSurfaceParameters){.mode = dContactApprox1, .mu = 1};
        dJointAttach(dJointCreateContact(s->physics, s->contacts, &found[i]), dGeomGetBody(a),
                     dGeomGetBody(b));
    }
}

static void start_physics(scene *s) {
    dInitODE();
    s->physics = dWorldCreate();
    s->space = dSimpleSpaceCreate(NULL);
    s->contacts = dJointGroupCreate(0);
    dWorldSetGravity(s->physics, 0, (dReal)-9.81, 0);
    dWorldSetAngularDamping(s->physics, (dReal)0.01);
    for (int i = 0; i < BALLS; i++) {
        dMass mass;
        dMassSetSphere(&mass, 500, (dReal)BALL_RADIUS_M);
        s->balls[i] = dBodyCreate(s->physics);
        dBodySetMass(s->balls[i], &mass);
        dBodySetPosition(s->balls[i], (dReal)(28.5 + i), 1, (dReal)(31.5 + i % 2));
        dBodySetLinearVel(s->balls[i], (dReal)(0.2 * (3.5 - i)), 0, 0);
        dGeomSetBody(dCreateSphere(s->space, (dReal)BALL_RADIUS_M), s->balls[i]);
    }
}

static void stop_physics(scene *s) {
    for (int i = 0; i < MAX_PATCHES; i++) discard(&s->patches[i]);
    dJointGroupDestroy(s->contacts);
    dSpaceDestroy(s->space);
    dWorldDestroy(s->physics);
    dCloseODE();
}

int main(void) {
    static scene s;
    check(&s, karst_world_create(NULL, &s.world, &s.error));
    karst_view_def def = karst_view_def_default();
    def.draw = false;
    def.hand_over_ms = HUGE_VAL;
    check(&s, karst_view_create(karst_snapshot_context(karst_world_snapshot(s.world)), &def,
                                &s.view, &s.error));
    start_physics(&s);

    for (int step = 0; step < 900; step++) {
        if (step >= 60 && step < 720 && step % 15 == 0) {
            karst_point under = place_of(s.balls[step / 15 % BALLS]);
            under.y += 1.0; // The hole is shallow, and its floor is 0.6 m below the ball.
            const karst_dig_def dig = karst_dig_def_default(karst_ball(under, 2.0));
            check(&s, karst_world_dig(s.world, &dig, NULL, &s.error));
        }
        follow_ground(&s);
        dSpaceCollide(s.space, &s, touch);
        dWorldQuickStep(s.physics, (dReal)STEP_S);
        dJointGroupEmpty(s.contacts);
        for (int i = 0; i < BALLS; i++)
            if (karst_snapshot_is_solid(karst_view_snapshot(s.view), place_of(s.balls[i])))
                fail("a ball is in the ground");
    }
    for (int i = 0; i < BALLS; i++) {
        const karst_point at = place_of(s.balls[i]);
        printf("ball %d is at %.2f, %.2f, %.2f\n", i, at.x, at.y, at.z);
        if (at.y > -1.0) fail("a ball did not follow the ground down");
    }
    stop_physics(&s);
    karst_view_destroy(s.view);
    karst_world_destroy(s.world);
    return 0;
}
