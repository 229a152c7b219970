using System.Numerics;

namespace Tests;

/// <summary>What an engine is given, and the cost of a frame.</summary>
internal static class EngineTests
{
    private static readonly Convention[] Conventions = [Convention.Karst, Convention.Unity, Convention.Godot];

    // Unity's front faces have the cross product of their first two edges pointing out, as karst's do,
    // though its space is mirrored. Godot's have it pointing in.
    public static void Triangles_face_the_air_in_each_engine()
    {
        using World world = Flat();
        world.Dig(Ball(20, 0, 40, 3));
        world.Pour((20, -1, 40), 20);
        foreach (Convention convention in Conventions)
        {
            var space = new EngineSpace<Vector3>(convention, (10, 0, 10));
            var buffer = new MeshBuffer<Vector3, Vector4>(space);
            Vector3 lowest = default;
            int triangles = 0;
            void Look()
            {
                for (int i = 0; i < buffer.IndexCount; i += 3, triangles++)
                {
                    Vector3 Corner(int k) => buffer.Origin + buffer.Positions[buffer.Indices[i + k]];
                    Vector3 cross = Vector3.Cross(Corner(1) - Corner(0), Corner(2) - Corner(0));
                    float outwards = Vector3.Dot(cross, buffer.Normals[buffer.Indices[i]]);
                    That((convention == Convention.Godot ? -outwards : outwards) > -1e-3, $"{convention} {Corner(0)}");
                    if (Corner(0).Y < lowest.Y) lowest = Corner(0);
                }
            }
            world.Extract(mesh =>
            {
                buffer.Read(mesh);
                Look();
                Near(mesh.Colors[1] / 255.0, buffer.Colors[0].Y, 1e-6);
            });
            Near(0, Vector3.Distance(lowest, new Vector3(10, -3, convention == Convention.Unity ? -30 : 30)), 0.5);
            Near(0, (space.ToKarst(lowest) - (20, -3, 40)).Length(), 0.5);

            int ofGround = triangles;
            world.ExtractWater(Box.All, mesh =>
            {
                buffer.Read(mesh);
                Look();
                That(buffer.Colors[0].Z > buffer.Colors[0].X); // Blue.
            });
            That(ofGround > 1000 && triangles > ofGround);
        }
    }

    // A quarter turn about +Y by the right-hand rule takes a model's +X to -Z.
    public static void Plants_stand_and_turn_alike_in_each_engine()
    {
        using World world = Flat();
        world.AddPlant(new PlantDef(Constants.Pine, (40, 0, 50)) { Scale = 2, TurnDeg = 90, OffsetM = 1 });
        float[][] expected =
        [
            [0, 0, -2, 0, 0, 2, 0, 0, 2, 0, 0, 0, 40, 1, 50, 1],
            [0, 0, 2, 0, 0, 2, 0, 0, -2, 0, 0, 0, 40, 1, -50, 1],
            [0, 0, 2, 40, 0, 2, 0, 1, -2, 0, 0, 50],
        ];
        foreach (Convention convention in Conventions)
        {
            var host = new Host(convention);
            using var plants = new PlantLoop<int>(host);
            plants.Update(world);
            for (int i = 0; i < expected[(int)convention].Length; i++) Near(expected[(int)convention][i], host.Transforms[i], 0.01);
        }
    }

    public static void A_leaning_plant_is_mirrored_whole()
    {
        Quaternion turn = Quaternion.Normalize(new Quaternion(1, 2, 3, 4));
        PlantInstance[] plant = [new() { Scale = 1, Rotation = new[] { turn.X, turn.Y, turn.Z, turn.W } }];
        var matrix = new Matrix4x4[1];
        new EngineSpace<Vector3>(Convention.Unity).CopyTransforms<Matrix4x4>(new PlantBatch(default, plant), matrix);
        Vector3 tip = new(5, 6, 7), mirror = new(1, 1, -1);
        Near(0, Vector3.Distance(Vector3.Transform(tip, turn) * mirror, Vector3.Transform(tip * mirror, matrix[0])), 1e-4);
    }

    public static void A_rotation_is_mirrored_there_and_back()
    {
        var space = new EngineSpace<Vector3>(Convention.Unity);
        Quaternion turn = Quaternion.Normalize(new Quaternion(1, 2, 3, 4)), there = space.RotationToEngine<Quaternion>(turn);
        Vector3 tip = new(5, 6, 7), mirror = new(1, 1, -1);
        Near(0, Vector3.Distance(Vector3.Transform(tip, turn) * mirror, Vector3.Transform(tip * mirror, there)), 1e-4);
        Equal<QuaternionD>(turn, space.RotationToKarst(there));
    }

    public static void The_loops_follow_digs_and_undo()
    {
        using World world = Flat();
        world.Scatter(new ScatterDef(Constants.Pine) { Count = 100 });
        world.Scatter(new ScatterDef(Constants.Bush) { Count = 100 });
        using View view = View.Create(world);
        var host = new Host(Convention.Unity);
        var ground = new ViewLoop<int>(view, host);
        var plants = new PlantLoop<int>(host);
        view.SetViewer((30, 2, 30));
        view.SetAnchor(new Anchor((30, 0, 30), 5));
        That(view.Shown == null);
        foreach (Action edit in new Action[] { () => { }, () => world.Dig(Ball(30, 0, 30, 12)), world.Undo })
        {
            edit();
            ground.Settle(world);
            plants.Update(view.Shown);
            Equal(world.Hash, view.Shown!.Hash);
            Equal((long)view.Stats.Triangles, host.ShownTriangles);
            Equal(world.PlantCount(0), host.Plants);
            That(host.Plants == 200 != world.Info.HasVolumeEdits);
        }
        ground.Dispose();
        plants.Dispose();
        That(host.Meshes == 0 && host.ShownTriangles == 0 && host.Plants == 0);
    }

    public static void A_frame_makes_no_garbage()
    {
        using Context context = Context.Create(new ContextDef { Threads = 1 });
        using World world = Flat(context);
        world.Scatter(new ScatterDef(Constants.Bush) { Count = 400 });
        world.Dig(Ball(26, 0, 30, 2));
        world.AddSource(SourceDef.Spring((26, -1, 30), 1));
        int changes = 0;
        world.Changed += _ => changes++;
        using Snapshot start = world.Snapshot();
        using View view = View.Create(world, new ViewDef { BuildMs = 1e6, HandOverMs = 1e6 });
        var host = new Host(Convention.Unity);
        using var ground = new ViewLoop<int>(view, host);
        using var plants = new PlantLoop<int>(host);
        var heights = new ushort[16];

        void Play()
        {
            Aim aim = default;
            Mover mover = Mover.At((20, 0.1, 34));
            for (int frame = 0; frame < 40; frame++)
            {
                world.Move(ref mover, (0.4, -0.1, 0));
                Point eye = mover.Feet + (0, 1.7, 0);
                aim.Update(view.Shown ?? world, new AimDef(eye, (0, -1, -2)), true, 0.1);
                if (aim.Fire) world.Dig(new DigDef(aim.Shape));
                world.AdvanceWater(1.0 / 30);
                world.TryGetWaterAt(eye, out _);
                world.ReadHeights(new GridRect(0, 0, 4, 4), heights);
                view.SetViewer(eye);
                view.SetAnchor(new Anchor(eye, 4));
                ground.Update(world);
                plants.Update(view.Shown);
            }
            world.Revert(start);
            ground.Settle(world);
        }

        // The first rounds grow the buffers.
        Play();
        Play();
        (host.Prepared, host.Batches, changes) = (0, 0, 0);
        long before = GC.GetAllocatedBytesForCurrentThread();
        Play();
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Equal(0, garbage);
        That(host.Prepared > 40 && host.Batches > 2 && changes > 40, $"{host.Prepared} {host.Batches} {changes}");
        That(world.SaveMemory().Length <= GC.GetAllocatedBytesForCurrentThread() - before, "The counter does not count.");
    }

    // Its meshes are their numbers of triangles, and its batches their numbers of plants.
    private sealed class Host(Convention convention) : IMeshHost<int>, IPlantHost<int>
    {
        public readonly float[] Transforms = new float[16 * 1000];
        public long ShownTriangles, Plants;
        public int Meshes, Prepared, Batches;
        private readonly EngineSpace<Vector3> space = new(convention);
        private readonly MeshBuffer<Vector3, uint> buffer = new(new EngineSpace<Vector3>(convention));

        public int Prepare(ViewEvent prepare)
        {
            buffer.Read(prepare);
            (Meshes, Prepared) = (Meshes + 1, Prepared + 1);
            return buffer.IndexCount / 3;
        }

        public void SetShown(int mesh, bool shown) => ShownTriangles += shown ? mesh : -mesh;

        public void Release(int mesh) => Meshes--;

        public int AddPlants(PlantBatch batch)
        {
            space.CopyTransforms<float>(batch, Transforms);
            foreach (PlantInstance plant in batch.Instances) That(plant.Kind == batch.Kind);
            (Plants, Batches) = (Plants + batch.Count, Batches + 1);
            return batch.Count;
        }

        public void RemovePlants(int batch) => Plants -= batch;
    }
}
