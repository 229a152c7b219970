using Karst;

namespace Quarry;

/// <summary>What the game ships: a lake beside a mine, a pillar, a ridge from rim to rim, and gold.</summary>
internal static class Map
{
    public static readonly Point Lake = (14, 0, 14), Mine = (14, -9, 27), Pillar = (16, 0, 48);
    public static readonly Point Gold = (54, 0, 10), Stable = (50, 0, 40);
    public static readonly Box AroundLake = new(Lake - (6, 6, 6), Lake + (6, 6, 6));
    public static readonly Shape PillarCut = Shape.TurnedBox(Pillar + (0, 1.5, 0), (3.4, 0.8, 3), (0, 0, -35));

    public static Snapshot Make()
    {
        using World world = World.Create(new WorldDef { Width = 65, Height = 65 });
        world.Dig(new DigDef(Shape.Ball(Lake, 5)));
        world.Dig(new DigDef(Shape.Ball(Mine, 4)));
        world.FillBasin(Lake - (0, 2, 0), -0.5);
        world.Fill(new FillDef(Shape.Cylinder(Pillar - (0, 1, 0), Pillar + (0, 8, 0), 1)) { Material = Constants.Rock });
        world.Fill(new FillDef(Shape.TurnedBox((40, 0, 32), (4, 12, 80), default)) { Material = Constants.Rock });
        int gold = world.AddMaterial(new GroundMaterial { Name = "gold", Hardness = 6 });
        world.PaintVolume(new PaintVolumeDef(Shape.Ball(Gold - (0, 1.5, 0), 2), gold));
        return world.Snapshot();
    }
}
