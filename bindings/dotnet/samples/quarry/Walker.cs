using Karst;

namespace Quarry;

/// <summary>The character mover, with gravity.</summary>
internal sealed class Walker(Point feet)
{
    private Mover mover = Mover.At(feet);
    private double risingMS;

    public Point Feet => mover.Feet;

    public void Step(WorldState ground, Point stride)
    {
        risingMS = (mover.Grounded || mover.Buried ? 0 : risingMS) - (9.8 * Network.TickS);
        ground.Move(ref mover, stride + (0, risingMS * Network.TickS, 0));
    }
}
