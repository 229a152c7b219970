using System;
using System.Collections.Generic;
using System.Linq;
using Karst.Interop;
using Karst.Native;

namespace Karst;

/// <summary>
/// Anything that can be read as a world: a <see cref="World"/> as it is now, a <see cref="Snapshot"/>,
/// or what a view has <see cref="View.Shown"/>. Any thread may read it.
/// </summary>
public abstract partial class WorldState : Handle
{
    private protected WorldState(IntPtr pointer, Sharing sharing) : base(pointer, sharing) { }

    /// <summary>The ids of its materials, rising.</summary>
    public int[] MaterialIds() => Enumerable.Range(1, 255).Where(id => TryGetMaterial(id, out _)).ToArray();

    /// <summary>The ids of its kinds of plant, rising.</summary>
    public int[] PlantKindIds() => Enumerable.Range(1, 255).Where(id => TryGetPlantKind(id, out _)).ToArray();

    /// <summary>The ids of its layers, from the base up.</summary>
    public int[] LayerIds() => Enumerable.Range(0, LayerCount).Select(LayerAt).ToArray();

    /// <summary>The ids of its splines.</summary>
    public int[] SplineIds() => Ids(NextSpline);

    /// <summary>The ids of its modifiers.</summary>
    public int[] ModifierIds() => Ids(NextModifier);

    /// <summary>The ids of its rules.</summary>
    public int[] RuleIds() => Ids(NextRule);

    /// <summary>The ids of its springs and drains.</summary>
    public int[] SourceIds() => Ids(NextSource);

    /// <summary>The names under which it has a game's data.</summary>
    public string[] DataNames()
    {
        var names = new List<string>();
        ListData((name, _) => names.Add(name));
        return [.. names];
    }

    /// <summary>The handle that has the snapshot.</summary>
    internal virtual Handle Source => this;

    /// <summary>The snapshot, from the pointer of <see cref="Source"/>.</summary>
    internal abstract IntPtr SnapshotOf(IntPtr source);

    private static int[] Ids(Func<int, int> next)
    {
        var ids = new List<int>();
        for (int id = next(0); id != 0; id = next(id)) ids.Add(id);
        return [.. ids];
    }
}

/// <summary>A world as it was at one moment. It never changes, and outlives its world.</summary>
public sealed partial class Snapshot
{
    internal override IntPtr SnapshotOf(IntPtr source) => source;

    /// <summary>Makes a private snapshot stand for another state, which spares a new object.</summary>
    internal void MoveTo(WorldState state)
    {
        using Call call = Call.Begin();
        Replace(Api.karst_snapshot_retain(call.Snapshot(state, nameof(state))));
        Inherit(state.Source);
    }
}
