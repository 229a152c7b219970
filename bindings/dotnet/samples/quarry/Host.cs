using System.Text.Json;
using Karst;

namespace Quarry;

/// <summary>The server: it judges each dig, keeps the bags, lets rock fall and runs the water.</summary>
internal sealed class Host : IDisposable
{
    private readonly Snapshot map;
    private readonly Network network;
    private readonly Server server;
    private readonly Rubble rubble;
    private readonly Dictionary<int, Action<byte[]>> addresses = [];
    private readonly Dictionary<ulong, int> falling = []; // From a piece's id in the rubble to the server's.

    /// <summary>Takes over a world: a copy of the map, or a saved game.</summary>
    public Host(World world, Snapshot map, Network network)
    {
        (World, this.map, this.network) = (world, map, network);
        world.LimitHistory(0);
        server = Server.Create(world, map, new ServerDef { DetachM3 = 100, AllowedTools = [VolumeTool.Dig] });
        rubble = Rubble.Create(world);
        Bags = world.Data("bags") is byte[] json ? JsonSerializer.Deserialize<Dictionary<int, double[]>>(json)! : [];
    }

    public World World { get; }

    /// <summary>Cubic metres, by player and material. A real game would go by accounts.</summary>
    public Dictionary<int, double[]> Bags { get; }

    public int Connect(Action<byte[]> address)
    {
        int player = server.AddPlayer();
        addresses[player] = address;
        Bags.TryAdd(player, new double[256]);
        return player;
    }

    public void Receive(int player, byte[] packet) => server.Receive(player, packet);

    public void Tick()
    {
        while (server.NextRequest(out Request request))
        {
            if (request.Command.Shape.At.Y < -20) server.Refuse();
            else Credit(request.Player, server.Accept());
        }
        Fall(Network.TickS);
        World.AdvanceWater(Network.TickS);
        server.Update(Network.TickS, (player, data) => network.Send(data, addresses[player]));
    }

    public void Save(string path)
    {
        Fall(Constants.MaxFallS); // What is in the air is no part of the world.
        World.SetData("bags", JsonSerializer.SerializeToUtf8Bytes(Bags));
        World.Save(path, new SaveDef { Base = map });
    }

    public void Dispose()
    {
        rubble.Dispose();
        server.Dispose();
        World.Dispose();
    }

    private void Credit(int player, EditReport dug)
    {
        for (int material = 0; material < 256; material++) Bags[player][material] -= dug.MaterialChangeM3[material];
        foreach (Piece piece in dug.Pieces)
        {
            using (piece) falling[rubble.Add(World, piece)] = server.AddPiece(piece);
        }
    }

    private void Fall(double seconds)
    {
        rubble.Update(World, null, seconds);
        foreach ((ulong id, int shared) in falling)
        {
            if (rubble.TryGetPose(id, out RubblePose pose))
            {
                server.MovePiece(shared, pose.At, pose.Rotation);
                continue;
            }
            server.RemovePiece(shared);
            falling.Remove(id);
        }
    }
}
