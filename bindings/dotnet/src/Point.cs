using System;

namespace Karst;

public partial record struct Point
{
    /// <summary>Its distance from the origin.</summary>
    public readonly double Length() => Math.Sqrt((X * X) + (Y * Y) + (Z * Z));

    /// <summary>The distance between two points.</summary>
    public static double Distance(Point a, Point b) => (a - b).Length();

    /// <summary>The point that lies a share of the way from one to another.</summary>
    public static Point Lerp(Point from, Point to, double share) => from + ((to - from) * share);

    /// <summary>Its coordinates, as in <c>(1, 2.5, 3)</c>.</summary>
    public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");

    /// <summary>Lets <c>(x, y, z)</c> stand for a point.</summary>
    public static implicit operator Point((double X, double Y, double Z) point) => new(point.X, point.Y, point.Z);

    /// <summary>Adds each coordinate.</summary>
    public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

    /// <summary>Subtracts each coordinate.</summary>
    public static Point operator -(Point a, Point b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

    /// <summary>Scales each coordinate.</summary>
    public static Point operator *(Point a, double scale) => new(a.X * scale, a.Y * scale, a.Z * scale);

    /// <summary>Scales each coordinate.</summary>
    public static Point operator *(double scale, Point a) => a * scale;

    /// <summary>Divides each coordinate.</summary>
    public static Point operator /(Point a, double divisor) => new(a.X / divisor, a.Y / divisor, a.Z / divisor);

    /// <summary>Points the other way.</summary>
    public static Point operator -(Point a) => new(-a.X, -a.Y, -a.Z);
}
