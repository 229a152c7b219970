// The ground of a digging game for four, with no engine: a server and its players in one process, over
// a bad network. It plays half a minute, and throws unless all has gone as it should.
using Karst;
using Quarry;

using Snapshot map = Map.Make();
var network = new Network();
using var host = new Host(World.FromSnapshot(map), map, network);

// Ann drains the lake into the mine, Bo fells the pillar, and Cy digs a way for the mule.
using var ann = new Player(host, map, network, Map.Mine, Digs(Map.Mine, Map.Lake - (0, 4, 0), 0.9, 24));
using var bo = new Player(host, map, network, Map.Pillar + (-8, 0, 0), [new(Map.PillarCut)]);
using var cy = new Player(host, map, network, (34, 0, 32), Digs((37, 1.2, 32), (43, 1.2, 32), 1.3, 12));
List<Player> players = [ann, bo, cy];
using var mule = new Mule(host.World, (30, 0, 22), Map.Stable);
Expect(!mule.FindWay(host.World), "the ridge stops the mule");
Play(10);

// Di comes late. She mines the gold under her feet, and then tries where the game forbids it.
Point tooDeep = Map.Gold - (0, 25, 0);
using var di = new Player(host, map, network, Map.Gold,
    [.. Digs(Map.Gold, Map.Gold - (0, 2, 0), 1, 4), new(Shape.Ball(tooDeep, 1))]);
players.Add(di);
Play(20);

double drainedM3 = map.WaterVolume(Map.AroundLake) - host.World.WaterVolume(Map.AroundLake);
Expect(drainedM3 > 20, "the lake drains");
Expect(host.World.TryGetWaterUnder(Map.Mine, out WaterSample flood), "the mine floods");
Expect(Point.Distance(mule.Feet, Map.Stable) < 0.2, "the mule walks through the tunnel");
Expect(players.Take(3).All(player => player.PiecesLanded == 1), "those who were there see the pillar land");
Expect(di.Refusals == 1 && di.World.IsSolid(tooDeep), "a dig that is refused is taken back");
Expect(di.Bag[map.FindMaterial("gold")] > 5 && di.Feet.Y is < -2 and > -3.1, "Di stands in her pit with gold");
foreach (Player player in players)
{
    Expect(SameGround(player.World, host.World), "all have the server's ground");
    player.World.TryGetWaterUnder(Map.Mine, out WaterSample seen);
    Expect(Math.Abs(seen.LevelM - flood.LevelM) < 0.1, "all see the flood");
    Expect(player.Bag.SequenceEqual(host.Bags[player.Id]), "each knows what the server has credited");
}
foreach (int material in map.MaterialIds())
{
    double lostM3 = VolumeOf(map, material) - VolumeOf(host.World, material);
    Expect(lostM3 == players.Sum(player => player.Bag[material]), "what the world has lost is in the bags");
}

// Another day. A saved game holds only what differs from the map, and a player who kept hers needs little.
host.Save("quarry.kchange");
var saved = World.FromSnapshot(map);
saved.Load("quarry.kchange");
Expect(saved.Hash == host.World.Hash, "the saved game is the same, with its running water");
using var next = new Host(saved, map, network);
using var back = new Player(next, map, network, di.Feet, [], di.World);
Expect(next.Bags[di.Id].SequenceEqual(di.Bag), "the bags are saved with it");
while (back.Status.ReadyM < double.PositiveInfinity) Tick(next, [back]);
Expect(SameGround(back.World, saved) && back.Status.BytesReceived < di.Status.BytesReceived / 4, "coming back is cheap");
Console.WriteLine($"{drainedM3:F0} m3 drained. The bags hold {string.Join(", ", players.Select(each => $"{each.Bag.Sum():F1}"))} m3.");

void Play(double seconds)
{
    for (int tick = 0; tick < seconds / Network.TickS; tick++)
    {
        Tick(host, players);
        mule.Tick(host.World);
    }
}

void Tick(Host server, List<Player> present)
{
    network.Tick();
    server.Tick();
    present.ForEach(player => player.Tick());
}

static IEnumerable<Command> Digs(Point from, Point to, double radiusM, int steps) =>
    Enumerable.Range(0, steps + 1).Select(i => new Command(Shape.Ball(Point.Lerp(from, to, (double)i / steps), radiusM)));

// A replica's water is rounded, so its hash is not the server's.
static bool SameGround(WorldState a, WorldState b) => !a.Diff(b).Any(each => each.What.StartsWith("ground"));

static double VolumeOf(WorldState state, int material)
{
    using World world = World.FromSnapshot(state);
    var all = new DigDef(Shape.TurnedBox((32, 0, 32), (100, 40, 100), default)) { DryRun = true };
    return -world.Dig(all).MaterialChangeM3[material];
}

static void Expect(bool holds, string promise)
{
    if (!holds) throw new InvalidOperationException($"It is not so that {promise}.");
}
