namespace Tests;

/// <summary>Each sort of argument and result, there and back, and what is refused.</summary>
internal static class ValueTests
{
    public static void Definitions_start_from_their_defaults()
    {
        Equal(257, new WorldDef().Width);
        That(new ViewDef().Draw && !new ViewDef().WaitForReady);
        Equal(double.PositiveInfinity, Ball(0, 0, 0, 1).Work);
        Equal(0.0, new StrokeDef(Tool.Stamp).Falloff);
        using World world = Flat();
        Throws<ArgumentException>(() => world.Dig(default), "new DigDef");
    }

    public static void A_path_goes_round_a_pit()
    {
        using World world = Flat();
        var def = new NavPathDef(new Point(4, 0, 16), new Point(28, 0, 16));
        Equal(2, world.FindPath(def).Length);
        using Nav nav = Nav.Create(world);
        nav.SetAnchors([new Anchor { At = new Point(16, 0, 16), RadiusM = 20 }]);
        world.Dig(Ball(16, 0, 16, 5));
        nav.Update(world);
        nav.Wait();
        That(nav.FindPath(def).Any(point => Math.Abs(point.Z - 16) > 5));
    }

    public static void Failures_carry_the_message_and_change_nothing()
    {
        using World world = Flat();
        ulong before = world.Hash;
        Equal(Result.ErrArgument, Throws<KarstException>(() => world.Dig(Ball(1, 0, 1, -1)), "radius").Code);
        Equal(Result.ErrState, Throws<KarstException>(world.Undo).Code);
        Equal(Result.ErrIo, Throws<KarstException>(() => World.Open("нет.karst"), "нет.karst").Code);
        Throws<KarstException>(() => World.OpenMemory([]));
        Throws<ArgumentNullException>(() => world.Save(null!));
        Throws<ArgumentNullException>(() => world.Extract(null!));
        Throws<ArgumentNullException>(() => world.Revert(null!));
        Throws<ArgumentException>(() => world.Save("a\0b"), "zero");
        Throws<ArgumentException>(() => world.Save("a\ud800"));
        Throws<ArgumentOutOfRangeException>(() => world.LimitHistory(-1));
        Equal(before, world.Hash);
    }

    public static void Arrays_are_checked_against_their_rectangles()
    {
        using World world = Flat();
        var rect = new GridRect(3, 4, 2, 2);
        world.WriteHeights(rect, [32768, 32896, 33024, 33152]); // 128 steps are a metre.
        Equal(3.0, world.Height(4, 5));
        Equal("32768 32896 33024 33152", string.Join(" ", world.ReadHeights(rect)));
        Throws<ArgumentException>(() => world.ReadHeights(rect, new ushort[3]), "has 3 values, and needs 4");
        Throws<ArgumentException>(() => world.ReadHeights(new GridRect(0, 0, 65536, 65536), new ushort[4]), "needs");
        Throws<KarstException>(() => world.ReadHeights(new GridRect(0, 0, -2, 2)));

        world.WriteWeights(rect, [Constants.Rock, Constants.Sand], [[255, 0, 55, 0], [0, 255, 200, 0]]);
        Equal("0 255 200 0", string.Join(" ", world.ReadWeights(rect, Constants.Sand)));
        Throws<ArgumentException>(() => world.WriteWeights(rect, [Constants.Rock], [[1, 2, 3]]), "needs 4");
        Throws<ArgumentException>(() => world.WriteWeights(rect, [1, 2], [[1, 2, 3, 4]]), "needs 2");
        Throws<ArgumentException>(() => world.RaycastMany(new QueryRay[2], new Hit[1]), "hits");
        var stamp = new StrokeDef(Tool.Stamp) { Image = new Stencil { Values = new ushort[3], Width = 2, Height = 2 } };
        Throws<ArgumentException>(() => Stroke.Begin(world, stamp), "needs 4");
    }

    public static void Texts_and_fixed_arrays_go_there_and_back()
    {
        using World world = Flat();
        int id = world.AddMaterial(new GroundMaterial { Name = "глина", Color = new byte[] { 1, 2, 3, 4 } }, false);
        That(world.TryGetMaterial(id, out GroundMaterial material) && !world.TryGetMaterial(99, out _));
        Equal("глина", material.Name);
        Equal((byte)3, material.Color[2]);
        Throws<IndexOutOfRangeException>(() => material.Color[4] = 0);
        Throws<ArgumentException>(() => material.Name = new string('я', 32), "63 bytes");
        Equal("глина", material.Name);

        string longText = new('x', 60000);
        world.SetPlace(new Place { Crs = longText, Transform = new double[] { 5, 1, 0, 7, 0, -1 } });
        That(world.TryGetPlace(out Place place) && place.Crs == longText && place.Transform[3] == 7);
        world.SetData("score", [1, 2, 3]);
        That(world.Data("score")!.SequenceEqual(new byte[] { 1, 2, 3 }) && world.Data("other") == null);
        That(Library.SplineParams.Items!.Any(each => each.Choices?.Contains("smooth") ?? false));
    }

    public static void Definitions_hold_arrays_and_snapshots()
    {
        using World world = Flat();
        using Snapshot start = world.Snapshot();
        int id = world.AddSpline(new SplineDef { Name = "road", Points = [new((5, 2, 30), 4, 2), new((60, 2, 30), 4, 2)] });
        Equal(2.0, world.Height(30, 30));
        That(world.TryGetSpline(id, out SplineDef road) && road.Name == "road");
        Equal(new Point(60, 2, 30), road.Points![1].At);

        using World other = World.FromSnapshot(start);
        other.LoadMemory(world.SaveMemory(new SaveDef { Base = start }));
        Equal(world.Hash, other.Hash);
    }

    public static void Structs_are_updated_in_place()
    {
        using World world = Flat();
        Mover mover = Mover.At((30, 5, 30));
        world.Move(ref mover, (0, -10, 0));
        That(mover.Grounded);
        Near(0, mover.Feet.Y, 0.05);
        Aim aim = default;
        aim.Update(world, new AimDef((30, 5, 30), (0, -1, 0)), true, 0.1);
        That(aim.Fire);
        Near(5, aim.Hit.DistanceM, 0.01);
    }

    public static void A_mover_asks_for_obstacles_until_they_fit()
    {
        using World world = Flat();
        var post = new Obstacle { Id = 7, At = (33, 0, 30), To = (33, 3, 30), RadiusM = 0.5 };
        var def = new MoverDef
        {
            FindObstacles = (box, found) =>
            {
                That(box.Min.X < 30 && box.Max.X > 33);
                found.Fill(post);
                return 300;
            },
        };
        Mover mover = Mover.At((30, 0.01, 30));
        world.Move(ref mover, (5, 0, 0), def);
        Near(33 - 0.5 - def.RadiusM, mover.Feet.X, 0.05);
        Equal(7, mover.HitObstacle);
        def.FindObstacles = (_, _) => throw new FormatException();
        Throws<FormatException>(() => world.Move(ref mover, (1, 0, 0), def));
    }

    public static void What_is_visited_also_comes_as_an_array()
    {
        using World world = Flat();
        using Snapshot bare = world.Snapshot();
        ulong pine = world.AddPlant(new PlantDef(Constants.Pine, (9, 0, 9)));
        Equal(pine, world.Plants(Box.All).Single().Id);
        Equal(ChangeKind.Plants, world.Compare(bare).Single().Kind);
        That(world.Triangles(new Box((1, -1, 1), (3, 1, 3))).Length >= 2 * 8 * 8);

        int first = world.AddSource(SourceDef.Spring((5, 1, 5), 1)), second = world.AddSource(SourceDef.Drain((7, 0, 7), 1));
        world.SetData("score", [1]);
        Equal($"{first} {second}", string.Join(" ", world.SourceIds()));
        Equal("1 2 3 4 5 6 128", string.Join(" ", world.MaterialIds()));
        Equal("score", world.DataNames().Single());
        EditReport report = world.Dig(Ball(30, 0, 30, 3));
        Equal(report.ChangeM3, report.MaterialChangeM3.Sum());
    }

    public static void Progress_outlasts_its_call_and_can_cancel()
    {
        using World world = Flat();
        world.WriteHeights(new GridRect(3, 4, 1, 1), [40000]);
        ulong before = world.Hash;
        int calls = 0;
        world.SetProgress((_, _) => ++calls < 0);
        world.Compare(null, _ => GC.KeepAlive(world)); // Another callback must not take its place.
        GC.Collect();
        Equal(Result.ErrCancelled, Throws<KarstException>(() => world.Resample(1100, 1100)).Code);
        world.SetProgress((_, _) => throw new FormatException());
        Throws<FormatException>(() => world.Resample(1100, 1100));
        That(calls == 1 && world.Hash == before);
        world.SetProgress(null);
        world.Resample(1100, 1100);
        Equal(1100, world.Info.Vertices.Width);
    }

    public static void Exceptions_of_callbacks_reach_the_caller()
    {
        using World world = Flat();
        int calls = 0;
        Throws<FormatException>(() => world.Extract(_ => throw new FormatException($"call {++calls}")), "call 1");
        Throws<FormatException>(() => world.Compare(null, _ => throw new FormatException($"call {++calls}")), "call 2");
        Equal(2, calls);
        using Context context = Context.Create(new ContextDef { Threads = 3 });
        Throws<FormatException>(() => context.ForEach(1000, (_, _) => throw new FormatException()));

        var stopped = new ExtractDef { Progress = (_, _) => false };
        Equal(Result.ErrCancelled, Throws<KarstException>(() => world.Extract(_ => { }, stopped)).Code);
        Throws<FormatException>(() => world.Group("Two", () =>
        {
            world.Dig(Ball(9, 0, 9, 1));
            throw new FormatException();
        }));
        That(!world.Info.HasVolumeEdits && world.UndoCount == 0);
    }

    public static void Listeners_hear_until_they_leave()
    {
        using World world = Flat();
        var heard = new List<ChangeKind>();
        ChangeCallback listener = change => heard.Add(change.Kind);
        world.Changed += listener;
        GC.Collect();
        world.Dig(Ball(9, 0, 9, 1));
        world.Changed -= listener;
        world.Undo();
        Equal(ChangeKind.Volume, heard.Single());
        world.Changed += _ => world.Undo();
        Equal(Result.ErrState, Throws<KarstException>(world.Redo).Code);
    }

    public static void Water_keeps_the_rest_of_a_step()
    {
        using World world = Flat();
        world.AddSource(SourceDef.Spring((30, 1, 30), 3));
        for (int frame = 0; frame < 64; frame++) world.AdvanceWater(1.0 / 64);
        Near(3, world.WaterLedger.SpringsM3, 0.01);
    }
}
