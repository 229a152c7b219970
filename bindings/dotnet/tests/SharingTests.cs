namespace Tests;

/// <summary>Merging, and a server with a replica.</summary>
internal static class SharingTests
{
    public static void A_merge_lists_its_conflicts_and_settles_them()
    {
        using World start = Flat(), ours = Flat(), theirs = Flat();
        ours.Dig(Ball(10, 0, 10, 2));
        theirs.Fill(new FillDef(Shape.Ball((10, 0, 10), 2)));
        Conflict conflict = ours.Merge(start, theirs, new MergeDef { Exceptions = [0] }).Single();
        That(conflict is { What: "volume edits", Side: Side.Theirs });
        Equal("ground filled", ours.Diff(start).Single().What);
        Equal(theirs.Hash, ours.Hash);
    }

    public static void A_replica_is_corrected_and_gets_its_yield()
    {
        using World world = Flat(), shown = Flat();
        using Server server = Server.Create(world, world);
        using Replica replica = Replica.Create(shown, shown);
        int player = server.AddPlayer();
        replica.Submit(new Command(Shape.Ball((10, 0, 10), 1)));
        replica.Submit(new Command(Shape.Ball((20, 0, 10), 1)) { Tag = 7 });
        That(!shown.IsSolid((20, -0.5, 10)));
        for (int tick = 0; tick < 10; tick++)
        {
            replica.Update(0.1, data => server.Receive(player, data));
            while (server.NextRequest(out Request request))
            {
                if (request.Command.Tag == 7) server.Refuse();
                else server.Accept();
            }
            server.Update(0.1, (_, data) => replica.Receive(data));
        }
        Equal(world.Hash, shown.Hash);
        That(shown.IsSolid((20, -0.5, 10)) && !shown.IsSolid((10, -0.5, 10)));
        That(replica.NextOutcome(out Outcome outcome) && outcome.MaterialChangeM3[Constants.Grass] < 0);
        That(replica.NextOutcome(out outcome) && outcome.Verdict == Verdict.Refused);
    }

    public static void A_bad_packet_is_no_exception()
    {
        using World world = Flat(), shown = Flat();
        using Server server = Server.Create(world, world);
        using Replica replica = Replica.Create(shown, shown);
        Equal(Result.ErrDamaged, server.Receive(server.AddPlayer(), [1, 2, 3]));
        Equal(Result.ErrLimit, replica.Receive(new byte[2000]));
    }

    public static void Tools_are_allowed_by_name()
    {
        Equal("Dig Fill", string.Join(" ", new ServerDef().AllowedTools));
        Equal(0b101U, new ServerDef { AllowedTools = [VolumeTool.Flatten, VolumeTool.Dig] }.Tools);
    }
}
