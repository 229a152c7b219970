using Karst;

namespace Quarry;

/// <summary>A client, who stands on a replica's ground and swings a pick at each of a list of places.</summary>
internal sealed class Player : IDisposable
{
    private readonly Replica replica;
    private readonly ReplicaPacketCallback send;
    private readonly Queue<Command> swings;
    private readonly Walker body;
    private int ticks;

    /// <param name="kept">The world as an earlier game left it, if there was one.</param>
    public Player(Host host, Snapshot map, Network network, Point at, IEnumerable<Command> swings, World? kept = null)
    {
        World = World.FromSnapshot((WorldState?)kept ?? map);
        replica = Replica.Create(World, map, new ReplicaDef { Viewer = at });
        Id = host.Connect(packet => replica.Receive(packet));
        send = data => network.Send(data, packet => host.Receive(Id, packet));
        this.swings = new Queue<Command>(swings);
        body = new Walker(at);
    }

    public World World { get; }
    public int Id { get; }
    public double[] Bag { get; } = new double[256];
    public int Refusals { get; private set; }
    public int PiecesLanded { get; private set; }
    public Point Feet => body.Feet;
    public SyncStatus Status => replica.Status;

    public void Tick()
    {
        replica.SetViewer(Feet);
        replica.Update(Network.TickS, send);
        while (replica.NextOutcome(out Outcome outcome))
        {
            if (outcome.Verdict != Verdict.Done) Refusals++;
            for (int material = 0; material < 256; material++) Bag[material] -= outcome.MaterialChangeM3[material];
        }

        // An engine would show the mesh of a piece that is added, move it, and free it once it is ground.
        while (replica.NextPiece(out PieceEvent piece))
        {
            if (piece.Kind == PieceEventKind.Removed && World.IsSolid(piece.At)) PiecesLanded++;
        }

        if (Status.ReadyM < 5) return; // The ground nearby has not come yet.
        body.Step(World, default);
        if (ticks++ % 4 == 0 && swings.TryDequeue(out Command swing)) replica.Submit(swing);
    }

    public void Dispose()
    {
        replica.Dispose();
        World.Dispose();
    }
}
