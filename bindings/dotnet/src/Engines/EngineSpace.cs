using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Karst;

/// <summary>The conventions of an engine.</summary>
public enum Convention
{
    /// <summary>As karst and glTF: right-handed and counter-clockwise. Transforms are as for Unity.</summary>
    Karst,

    /// <summary>Left-handed, with z mirrored, and clockwise. A transform is a Matrix4x4.</summary>
    Unity,

    /// <summary>Right-handed and clockwise. A transform is the 12 floats of a MultiMesh's buffer.</summary>
    Godot,
}

/// <summary>Converts between karst's space and an engine's.</summary>
/// <typeparam name="TVector">The engine's vector of three floats.</typeparam>
public sealed unsafe class EngineSpace<TVector> where TVector : unmanaged
{
    /// <param name="convention">The engine's.</param>
    /// <param name="origin">The place in karst's space that is the engine's origin.</param>
    public EngineSpace(Convention convention, Point origin = default)
    {
        if (sizeof(TVector) != sizeof(Vector3))
            throw new NotSupportedException($"{typeof(TVector).Name} is not three floats.");
        Convention = convention;
        Origin = origin;
    }

    /// <summary>The engine's conventions.</summary>
    public Convention Convention { get; }

    /// <summary>The place in karst's space that is the engine's origin.</summary>
    public Point Origin { get; }

    /// <summary>The floats in one transform.</summary>
    public int TransformFloats => Convention == Convention.Godot ? 12 : 16;

    internal float SignOfZ => Convention == Convention.Unity ? -1 : 1;

    /// <summary>One of karst's places, in the engine.</summary>
    public TVector ToEngine(Point place) => DirectionToEngine(place - Origin);

    /// <summary>One of the engine's places, in karst.</summary>
    public Point ToKarst(TVector place) => DirectionToKarst(place) + Origin;

    /// <summary>One of karst's directions, in the engine.</summary>
    public TVector DirectionToEngine(Point direction)
    {
        var vector = new Vector3((float)direction.X, (float)direction.Y, (float)direction.Z * SignOfZ);
        return *(TVector*)&vector;
    }

    /// <summary>One of the engine's directions, in karst.</summary>
    public Point DirectionToKarst(TVector direction)
    {
        Vector3 vector = *(Vector3*)&direction;
        return new Point(vector.X, vector.Y, vector.Z * SignOfZ);
    }

    /// <summary>One of karst's rotations, such as a falling piece's, in the engine.</summary>
    /// <typeparam name="T">The engine's quaternion of four floats: x, y, z and w.</typeparam>
    public T RotationToEngine<T>(QuaternionD rotation) where T : unmanaged
    {
        CheckQuaternion<T>();
        Quaternion turn = Mirrored((Quaternion)rotation);
        return *(T*)&turn;
    }

    /// <summary>One of the engine's rotations, such as that of a piece at rest, in karst.</summary>
    public QuaternionD RotationToKarst<T>(T rotation) where T : unmanaged
    {
        CheckQuaternion<T>();
        return Mirrored(*(Quaternion*)&rotation);
    }

    /// <summary>Writes a transform for each plant of a batch, from its model to the engine's space.</summary>
    /// <typeparam name="T">Floats, or the engine's matrix.</typeparam>
    public void CopyTransforms<T>(PlantBatch batch, Span<T> transforms) where T : unmanaged
    {
        Span<float> floats = MemoryMarshal.Cast<T, float>(transforms);
        Interop.Call.Needs(floats.Length / TransformFloats, batch.Count, nameof(transforms));
        for (int i = 0; i < batch.Count; i++)
        {
            // System.Numerics multiplies row vectors, so its rows are the columns of Unity and Godot.
            Matrix4x4 matrix = Transform(batch.Instances[i], batch.Origin);
            if (Convention == Convention.Godot) matrix = Matrix4x4.Transpose(matrix);
            new ReadOnlySpan<float>(&matrix, TransformFloats).CopyTo(floats[(i * TransformFloats)..]);
        }
    }

    private static void CheckQuaternion<T>() where T : unmanaged
    {
        if (sizeof(T) != sizeof(Quaternion)) throw new NotSupportedException($"{typeof(T).Name} is not four floats.");
    }

    // A mirror turns the other way about the two axes that lie in it.
    private Quaternion Mirrored(Quaternion turn) => new(turn.X * SignOfZ, turn.Y * SignOfZ, turn.Z, turn.W);

    private Matrix4x4 Transform(PlantInstance plant, Point tile)
    {
        Quaternion turn = Mirrored(new(plant.Rotation[0], plant.Rotation[1], plant.Rotation[2], plant.Rotation[3]));
        Matrix4x4 matrix = Matrix4x4.CreateScale(plant.Scale) * Matrix4x4.CreateFromQuaternion(turn);
        TVector place = ToEngine(tile + new Point(plant.Position[0], plant.Position[1], plant.Position[2]));
        matrix.Translation = *(Vector3*)&place;
        return matrix;
    }
}
