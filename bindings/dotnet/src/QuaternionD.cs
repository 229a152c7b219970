using System.Numerics;
using System.Runtime.InteropServices;

namespace Karst;

/// <summary>A rotation in karst's space. <see cref="EngineSpace{TVector}"/> converts it for an engine.</summary>
[StructLayout(LayoutKind.Sequential)]
public record struct QuaternionD(double X, double Y, double Z, double W)
{
    /// <summary>No rotation.</summary>
    public static QuaternionD Identity => new(0, 0, 0, 1);

    /// <summary>Widens each part.</summary>
    public static implicit operator QuaternionD(Quaternion turn) => new(turn.X, turn.Y, turn.Z, turn.W);

    /// <summary>Rounds each part to a float.</summary>
    public static explicit operator Quaternion(QuaternionD turn) =>
        new((float)turn.X, (float)turn.Y, (float)turn.Z, (float)turn.W);
}
