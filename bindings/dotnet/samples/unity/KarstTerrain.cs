// Diggable terrain for Unity 2021.3 or newer. Put it on a GameObject; the ground ignores that
// object's transform. It was checked against Unity's documentation, but has not been run in Unity.
using System.Collections.Generic;
using Karst;
using UnityEngine;
using UnityEngine.Rendering;

public sealed class KarstTerrain : MonoBehaviour, IMeshHost<GameObject>, IPlantHost<KarstTerrain.Plants>
{
    private const int MostInstances = 511; // In one call, with Unity's own shaders.

    public TextAsset worldFile; // A .karst file renamed to .bytes. With none, the cave hill.
    public Transform player; // Detail and collision follow it.
    public Material groundMaterial, waterMaterial; // Their shaders should use sRGB vertex colours.
    public Material plantMaterial; // Turn on its GPU instancing.
    public Mesh[] plantMeshes = new Mesh[0]; // By the id of their kind, from 1.

    private readonly EngineSpace<Vector3> space = new EngineSpace<Vector3>(Convention.Unity);
    private readonly HashSet<Plants> drawnPlants = new HashSet<Plants>();
    private MeshBuffer<Vector3, Color32> buffer;
    private View view;
    private ViewLoop<GameObject> ground;
    private PlantLoop<Plants> plants;

    public World World { get; private set; }

    public void Dig(Vector3 at, float radius) => World.Dig(new DigDef(Shape.Ball(space.ToKarst(at), radius)));

    private void Start()
    {
        World = worldFile != null ? World.OpenMemory(worldFile.bytes) : World.Create(Preset.Caves);
        view = View.Create(World);
        buffer = new MeshBuffer<Vector3, Color32>(space);
        ground = new ViewLoop<GameObject>(view, this);
        plants = new PlantLoop<Plants>(this);
        FollowPlayer();
        ground.Settle(World); // There is ground to stand on before physics starts.
    }

    private void FixedUpdate() => World.AdvanceWater(Time.fixedDeltaTime);

    private void Update()
    {
        FollowPlayer();
        ground.Update(World);
        plants.Update(view.Shown);
        var settings = new RenderParams(plantMaterial);
        foreach (Plants batch in drawnPlants)
        {
            for (int first = 0; first < batch.Transforms.Length; first += MostInstances)
            {
                int count = Mathf.Min(MostInstances, batch.Transforms.Length - first);
                Graphics.RenderMeshInstanced(settings, batch.Mesh, 0, batch.Transforms, count, first);
            }
        }
    }

    private void OnDestroy()
    {
        plants?.Dispose();
        ground?.Dispose();
        view?.Dispose();
        World?.Dispose();
    }

    private void FollowPlayer()
    {
        Point at = space.ToKarst(player.position);
        view.SetViewer(at);
        view.SetAnchor(new Anchor(at, 12));
    }

    public GameObject Prepare(ViewEvent prepare)
    {
        buffer.Read(prepare);
        var mesh = new Mesh { indexFormat = buffer.VertexCount > 65535 ? IndexFormat.UInt32 : IndexFormat.UInt16 };
        mesh.SetVertices(buffer.Positions, 0, buffer.VertexCount);
        mesh.SetNormals(buffer.Normals, 0, buffer.VertexCount);
        mesh.SetColors(buffer.Colors, 0, buffer.VertexCount);
        mesh.SetTriangles(buffer.Indices, 0, buffer.IndexCount, 0);

        var node = new GameObject("karst");
        node.SetActive(false);
        node.transform.position = buffer.Origin;
        node.AddComponent<MeshFilter>().sharedMesh = mesh;
        if (prepare.Use == MeshUse.Collide) node.AddComponent<MeshCollider>().sharedMesh = mesh;
        else node.AddComponent<MeshRenderer>().sharedMaterial = prepare.Use == MeshUse.Water ? waterMaterial : groundMaterial;
        return node;
    }

    public void SetShown(GameObject mesh, bool shown)
    {
        if (mesh != null) mesh.SetActive(shown); // A scene that unloads may have destroyed it first.
    }

    public void Release(GameObject mesh)
    {
        if (mesh == null) return;
        Destroy(mesh.GetComponent<MeshFilter>().sharedMesh);
        Destroy(mesh);
    }

    public Plants AddPlants(PlantBatch batch)
    {
        if (batch.Kind >= plantMeshes.Length || plantMeshes[batch.Kind] == null) return null;
        var added = new Plants { Mesh = plantMeshes[batch.Kind], Transforms = new Matrix4x4[batch.Count] };
        space.CopyTransforms<Matrix4x4>(batch, added.Transforms);
        drawnPlants.Add(added);
        return added;
    }

    public void RemovePlants(Plants batch) => drawnPlants.Remove(batch);

    public sealed class Plants
    {
        public Mesh Mesh;
        public Matrix4x4[] Transforms;
    }
}
