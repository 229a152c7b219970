using Karst.Interop;

namespace Karst;

/// <summary>Lets pieces tumble with no physics engine, and makes each ground again where it rests.</summary>
public sealed partial class Rubble
{
    /// <summary>Makes rubble for a world, and for others that share its context.</summary>
    public static Rubble Create(WorldState world, RubbleDef? def = null)
    {
        Call.NotNull(world, nameof(world));
        using Context context = world.Context();
        return Create(context, def);
    }

    /// <summary>Lets a piece fall once <paramref name="world"/>, which lacks it, is shown. Gives its id.</summary>
    public ulong Add(WorldState world, Piece piece) => Add(world, piece.Data.ToArray());
}
