using System;
using System.Linq;
using Karst.Interop;

namespace Karst;

public sealed partial class Server
{
    /// <summary>Shows all players a loose piece where it lay, and gives its id.</summary>
    public int AddPiece(Piece piece) => AddPiece(piece.Data.ToArray(), piece.Center);
}

/// <summary>What a server allows its players, and sends them.</summary>
public partial struct ServerDef
{
    /// <summary>The tools that players may use: <see cref="Tools"/> as a list. Default: dig and fill.</summary>
    public VolumeTool[] AllowedTools
    {
        readonly get
        {
            uint bits = Tools;
            return ((VolumeTool[])Enum.GetValues(typeof(VolumeTool))).Where(tool => (bits & BitOf(tool)) != 0).ToArray();
        }
        set
        {
            Call.NotNull(value, nameof(value));
            Tools = value.Aggregate(0U, (bits, tool) => bits | BitOf(tool));
        }
    }

    private static uint BitOf(VolumeTool tool) => 1U << (int)tool;
}
