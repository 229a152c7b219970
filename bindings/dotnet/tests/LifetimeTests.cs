using System.Runtime.CompilerServices;

namespace Tests;

/// <summary>Nothing leaks, and nothing that is gone can be touched.</summary>
internal static class LifetimeTests
{
    public static void A_closed_world_throws_and_its_snapshots_live_on()
    {
        World world = Flat();
        using Snapshot snapshot = world.Snapshot();
        ulong hash = world.Hash;
        world.Dig(Ball(9, 0, 9, 1));
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(() => world.Dig(Ball(9, 0, 9, 1)), "World");
        Throws<ObjectDisposedException>(() => world.Height(0, 0));
        Equal(hash, snapshot.Hash);
    }

    public static void A_piece_outlives_its_world_and_throws_once_disposed()
    {
        World world = Flat();
        world.Fill(new FillDef(Shape.Capsule((9, 0, 9), (9, 6, 9), 0.6)));
        DigDef cut = Ball(9, 1.5, 9, 1);
        cut.DetachM3 = 10;
        Piece piece = world.Dig(cut).Pieces.Single();
        world.Dispose();
        That(piece.Mesh.IndexCount > 0 && piece.HullPoints.Length == 3 * piece.HullPointCount);
        using World other = Flat();
        Equal(piece.VolumeM3, other.PlacePiece(piece, new PlacePieceDef((20, 5, 20))).ChangeM3);
        GroundMesh mesh = piece.Mesh;
        piece.Dispose();
        piece.Dispose();
        Throws<ObjectDisposedException>(() => mesh.Index(0));
    }

    public static void A_world_may_be_closed_from_its_own_callbacks()
    {
        World edited = Flat(), read = Flat();
        edited.Changed += _ => edited.Dispose();
        That(edited.Dig(Ball(9, 0, 9, 1)).ChangeM3 < 0 && edited.IsClosed);
        int meshes = 0;
        read.Extract(_ =>
        {
            read.Dispose();
            meshes++;
        });
        That(meshes > 1);
    }

    public static void Threads_take_turns_and_survive_a_dispose()
    {
        World world = Flat();
        Parallel.For(0, 40, i =>
        {
            world.Dig(Ball(4 + (i % 8 * 6), 0, 4 + (i / 8 * 6), 1));
            That(world.Raycast(new QueryRay((1, 5, 1), (0, -1, 0), 10)).Found);
        });
        Equal(40, world.UndoCount);
        Task digger = Task.Run(() => Throws<ObjectDisposedException>(() =>
        {
            while (true) world.Dig(Ball(30, -3, 30, 2));
        }));
        Thread.Sleep(20);
        world.Dispose();
        digger.Wait();
    }

    public static void Strokes_end_once_and_never_outlive_their_world()
    {
        World world = Flat();
        using (Stroke abandoned = Stroke.Begin(world, new StrokeDef(Tool.Raise))) abandoned.Move(Pointer.At(30, 30));
        Equal(0.0, world.Height(30, 30));

        using Stroke ended = Stroke.Begin(world, new StrokeDef(Tool.Raise));
        ended.Move(Pointer.At(30, 30));
        Equal(1ul, ended.End().Dabs);
        Throws<ObjectDisposedException>(() => ended.End());
        Equal(1.0, world.Height(30, 30));

        using Stroke open = Stroke.Begin(world, new StrokeDef(Tool.Raise));
        world.Changed += _ => open.Cancel();
        Throws<InvalidOperationException>(() => open.Move(Pointer.At(9, 9)), "in use");
        world.Dispose();
        Throws<ObjectDisposedException>(() => open.Move(Pointer.At(9, 9)));
    }

    public static void Groups_that_are_closed_out_of_order_do_no_harm()
    {
        using World world = Flat();
        world.EndGroup();
        world.CancelGroup();
        using Stroke stroke = Stroke.Begin(world, new StrokeDef(Tool.Raise));
        stroke.Move(Pointer.At(30, 30));
        world.CancelGroup();
        stroke.Dispose();
        Equal(0.0, world.Height(30, 30));
    }

    public static void A_background_save_is_finished_and_its_failure_told()
    {
        using World world = Flat();
        BackgroundSave.Start(world, "later.karst").Dispose();
        Equal(world.Hash, Library.FileInspect("later.karst").Hash);
        Throws<KarstException>(() => BackgroundSave.Start(world, "no/such/folder.karst").Dispose(), "folder.karst");
    }

    public static void A_set_of_files_waits_for_its_outputs()
    {
        File.Delete("set.bin");
        using Context context = Context.Create();
        using FileSet set = FileSet.Begin(context);
        using OutputFile output = set.Add("set.bin");
        output.Write([1, 2, 3]);
        Throws<InvalidOperationException>(set.Commit, "in use");
        output.Commit();
        That(!File.Exists("set.bin"));
        set.Commit();
        Equal(3, File.ReadAllBytes("set.bin").Length);
    }

    public static void Meshes_last_as_long_as_the_view_says()
    {
        using World world = Flat();
        GroundMesh extracted = default;
        world.Extract(mesh => extracted = mesh);
        Throws<ObjectDisposedException>(() => extracted.Positions.ToArray());

        foreach (bool keep in new[] { true, false })
        {
            View view = View.Create(world, new ViewDef { KeepArrays = keep });
            var host = new Keeper();
            var loop = new ViewLoop<GroundMesh>(view, host);
            view.SetViewer((30, 2, 30));
            loop.Settle(world);
            world.Dig(Ball(keep ? 30 : 33, 0, 30, 1));
            loop.Settle(world);
            loop.Update(world);
            That(host.Released.Count > 0 && host.Released.All(mesh => !mesh.IsValid));
            That(host.Shown.Count > 0 && host.Shown.All(mesh => mesh.IsValid == keep));
            Throws<ObjectDisposedException>(() => host.Released[0].Position(0));
            Throws<ObjectDisposedException>(() => host.FirstEvent.Mesh.Position(0));
            if (!keep) continue;

            GroundMesh shown = host.Shown[0];
            Borrowed<float> positions = shown.Positions;
            Equal(shown.Origin.X + positions[3], shown.Position(1).X);
            Throws<ArgumentOutOfRangeException>(() => shown.Position((int)shown.VertexCount));
            Throws<ArgumentOutOfRangeException>(() => shown.Index(-1));
            WorldState picture = view.Shown!;
            view.Dispose();
            Throws<ObjectDisposedException>(() => positions.CopyTo(new float[positions.Length]));
            Throws<ObjectDisposedException>(() => picture.Height(0, 0));
        }
    }

    public static void The_collector_frees_what_is_dropped()
    {
        using Context context = Context.Create(new ContextDef { Threads = 1 });
        long Held() => context.Memory(Owner.Bricks) + context.Memory(Owner.Meshes) + context.Memory(Owner.Tiles);
        OnItsOwnStack(() =>
        {
            World world = Flat(context);
            world.Changed += _ => GC.KeepAlive(world); // A cycle through C.
            world.Dig(Ball(30, 0, 30, 3));
            new ViewLoop<GroundMesh>(View.Create(world), new Keeper()).Settle(world);
            world.Snapshot();
            Stroke.Begin(world, new StrokeDef(Tool.Raise)).Move(Pointer.At(9, 9));
        });
        Collect();
        Equal(0, Held());
    }

    public static void Hooks_live_as_long_as_anything_of_their_context()
    {
        var notes = new List<string>();
        Snapshot? snapshot = null;
        OnItsOwnStack(() =>
        {
            using Context context = Context.Create(new ContextDef { Log = notes.Add });
            using World world = Flat(context);
            snapshot = world.Snapshot();
        });
        Collect();
        using Context again = snapshot!.Context();
        snapshot.Dispose();
        Collect();
        again.Note("100%s %n");
        Equal("100%s %n", notes.Single());
    }

    // Mono's collector takes anything on a stack for a reference.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void OnItsOwnStack(ThreadStart act)
    {
        var thread = new Thread(act);
        thread.Start();
        thread.Join();
    }

    private static void Collect()
    {
        for (int i = 0; i < 3; i++)
        {
            Thread.Sleep(20);
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    private sealed class Keeper : IMeshHost<GroundMesh>
    {
        public readonly List<GroundMesh> Shown = [], Released = [];
        public ViewEvent FirstEvent;
        private int prepared;

        public GroundMesh Prepare(ViewEvent prepare)
        {
            if (prepared++ == 0) FirstEvent = prepare;
            return prepare.Mesh;
        }

        public void SetShown(GroundMesh mesh, bool shown)
        {
            if (shown) Shown.Add(mesh);
            else That(Shown.Remove(mesh));
        }

        public void Release(GroundMesh mesh) => Released.Add(mesh);
    }
}
