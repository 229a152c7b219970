// peer_vtk.cpp: one filter and one image, kept from run to run.
#include <vtkCellArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkSMPTools.h>

#include <cstring>
#include <vector>

#include "peers.h"

namespace {

struct Mesher {
    vtkNew<vtkImageData> image;
    vtkNew<vtkFlyingEdges3D> filter;
    std::vector<float> positions;
    std::vector<uint32_t> indices;

    Mesher() {
        vtkSMPTools::SetBackend("Sequential");
        image->SetDimensions(PEER_SIDE, PEER_SIDE, PEER_SIDE);
        image->AllocateScalars(VTK_UNSIGNED_CHAR, 1);
        filter->SetInputData(image);
        filter->SetValue(0, 127.5);
        filter->ComputeNormalsOn();
        filter->ComputeGradientsOff();
        filter->ComputeScalarsOff();
    }
};

Mesher &mesher() {
    static Mesher only;
    return only;
}

} // namespace

uint8_t *vtk_window(void) {
    return static_cast<uint8_t *>(mesher().image->GetScalarPointer());
}

void vtk_run(void) {
    mesher().image->Modified();
    mesher().filter->Update();
}

void vtk_counts(size_t *vertices, size_t *triangles) {
    *vertices = static_cast<size_t>(mesher().filter->GetOutput()->GetNumberOfPoints());
    *triangles = static_cast<size_t>(mesher().filter->GetOutput()->GetNumberOfPolys());
}

peer_mesh vtk_result(void) {
    Mesher &m = mesher();
    peer_mesh mesh = {};
    vtk_counts(&mesh.vertex_count, &mesh.triangle_count);
    if (!mesh.triangle_count) return mesh;
    vtkPolyData *output = m.filter->GetOutput();
    m.positions.resize(3 * mesh.vertex_count + 1);
    std::memcpy(m.positions.data(), output->GetPoints()->GetVoidPointer(0),
                3 * mesh.vertex_count * sizeof(float));
    const auto *corners = output->GetPolys()->GetConnectivityArray64()->GetPointer(0);
    m.indices.assign(corners, corners + 3 * mesh.triangle_count);
    mesh.positions = m.positions.data();
    mesh.indices = m.indices.data();
    return mesh;
}
