using Karst;

namespace Quarry;

/// <summary>A character on the server, who walks to a goal as soon as there is a way.</summary>
internal sealed class Mule : IDisposable
{
    private const double StrideM = 3 * Network.TickS;

    private readonly Nav nav;
    private readonly Walker body;
    private readonly Point goal;
    private Queue<Point> way = [];
    private int ticks;

    public Mule(WorldState world, Point at, Point goal)
    {
        (nav, body, this.goal) = (Nav.Create(world), new Walker(at), goal);
        nav.SetAnchor(new Anchor(Point.Lerp(at, goal, 0.5), Point.Distance(at, goal)));
    }

    public Point Feet => body.Feet;

    public bool FindWay(WorldState world)
    {
        nav.Update(world);
        nav.Wait(); // So that each run is alike. A game updates in each frame, and does not wait.
        way = new Queue<Point>(nav.FindPath(new NavPathDef(Feet, goal)));
        return way.Count > 0;
    }

    public void Tick(WorldState world)
    {
        if (ticks++ % 30 == 0) FindWay(world); // A path does not follow the ground's changes.
        Point ahead = way.TryPeek(out Point next) ? (next - Feet) with { Y = 0 } : default;
        if (ahead.Length() > StrideM) ahead *= StrideM / ahead.Length();
        else way.TryDequeue(out _);
        body.Step(world, ahead);
    }

    public void Dispose() => nav.Dispose();
}
