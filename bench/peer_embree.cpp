// peer_embree.cpp: scenes over shared buffers, so that nothing is copied.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "peers.h"

embree_scene *embree_build(peer_mesh mesh, int robust_medium) {
    static RTCDevice device = rtcNewDevice("threads=1");
    const RTCBuildQuality quality =
        robust_medium ? RTC_BUILD_QUALITY_MEDIUM : RTC_BUILD_QUALITY_LOW;
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, robust_medium ? RTC_SCENE_FLAG_ROBUST : RTC_SCENE_FLAG_NONE);
    rtcSetSceneBuildQuality(scene, quality);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(geometry, quality);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh.positions, 0, 3 * sizeof(float), mesh.vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.indices,
                               0, 3 * sizeof(uint32_t), mesh.triangle_count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return reinterpret_cast<embree_scene *>(scene);
}

void embree_free(embree_scene *scene) {
    rtcReleaseScene(reinterpret_cast<RTCScene>(scene));
}

float embree_ray(embree_scene *scene, const float from[3], const float direction[3], float max) {
    RTCRayHit query;
    query.ray = {from[0], from[1], from[2], 0.0F, direction[0], direction[1], direction[2], 0.0F,
                 max,     ~0U,     0,       0};
    query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
    rtcIntersect1(reinterpret_cast<RTCScene>(scene), &query);
#else
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(reinterpret_cast<RTCScene>(scene), &context, &query);
#endif
    return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? -1.0F : query.ray.tfar;
}
