using System;
using Karst.Interop;
using Karst.Native;

namespace Karst;

/// <summary>Terrain that can be edited, with its history. Threads that edit it take turns.</summary>
public sealed unsafe partial class World
{
    private Closure? listener; // C knows this one, which tells all of `listeners`.
    private ChangeCallback? listeners;
    private Closure? watcher; // C knows this one, which tells `progress`.
    private ProgressCallback? progress;
    private double owedSteps; // The part of a step of water that is left over.

    /// <summary>
    /// Raised after each edit, undo or redo, on that thread, once for each kind that changed. A
    /// listener may read the world, but not edit it.
    /// </summary>
    [Wraps("karst_world_subscribe")]
    public event ChangeCallback Changed
    {
        add
        {
            using Call call = Call.Begin();
            IntPtr world = call.Read(this, "this");
            if (listener == null)
            {
                Closure closure = call.NewClosure();
                IntPtr function = closure.Bind(0, new ChangeCallback(Tell), Trampolines.karst_change_fn_0);
                call.Check(Api.karst_world_subscribe(world, function, closure.User, call.Error));
                listener = closure.Keep();
            }
            listeners += value;
        }
        remove => listeners -= value;
    }

    /// <summary>
    /// Has the edits that rewrite many tiles, such as <see cref="Resample"/>, report to
    /// <paramref name="report"/>, which cancels them by returning false. Null ends that.
    /// </summary>
    [Wraps("karst_world_set_progress")]
    public void SetProgress(ProgressCallback? report)
    {
        using Call call = Call.Begin();
        IntPtr world = call.Read(this, "this");
        if (watcher == null)
        {
            watcher = call.NewClosure().Keep();
            watcher.Bind(0, new ProgressCallback(Report), IntPtr.Zero);
        }
        progress = report;
        var hook = new karst_progress { report = Trampolines.karst_progress_report_0, user = watcher.User };
        Api.karst_world_set_progress(world, report == null ? default : hook);
    }

    /// <summary>Makes a piece ground again. The world gains its volume, less the report's <c>Left</c>.</summary>
    public EditReport PlacePiece(Piece piece, PlacePieceDef def) => PlacePiece(piece.Data.ToArray(), def);

    /// <summary>Makes a world from a preset, at the size that suits it.</summary>
    public static World Create(Preset preset, ulong seed = 1, Context? context = null)
    {
        var def = new WorldDef { Context = context };
        Library.PresetSuggest(preset, ref def);
        return CreatePreset(preset, seed, def);
    }

    /// <summary>
    /// Lets water flow for a frame's time, in whole steps, with no undo step. The rest of a step is kept
    /// for the next call. At most a quarter of a second counts, so one slow frame cannot cause another.
    /// </summary>
    public void AdvanceWater(double seconds)
    {
        if (!(seconds >= 0)) throw new ArgumentOutOfRangeException(nameof(seconds), seconds, "Time runs forwards.");
        double steps = owedSteps + (Math.Min(seconds, 0.25) * Constants.WaterStepsPerSecond);
        TickWater((int)steps);
        owedSteps = steps % 1;
    }

    /// <summary>Makes all that <paramref name="edits"/> does one undo step. If it throws, nothing changes.</summary>
    public void Group(string name, Action edits)
    {
        Call.NotNull(edits, nameof(edits));
        BeginGroup(name);
        try
        {
            edits();
        }
        catch
        {
            if (!IsClosed) CancelGroup();
            throw;
        }
        EndGroup();
    }

    internal override IntPtr SnapshotOf(IntPtr source) => Api.karst_world_snapshot(source);

    [Wraps("karst_world_unsubscribe")]
    private protected override void Closing(IntPtr pointer)
    {
        if (watcher != null)
        {
            Api.karst_world_set_progress(pointer, default);
            watcher.Drop();
            (watcher, progress) = (null, null);
        }
        if (listener == null) return;
        Api.karst_world_unsubscribe(pointer, Trampolines.karst_change_fn_0, listener.User);
        listener.Drop();
        (listener, listeners) = (null, null);
    }

    private bool Report(string task, double done) => progress?.Invoke(task, done) ?? true;

    private void Tell(Change change) => listeners?.Invoke(change);
}
