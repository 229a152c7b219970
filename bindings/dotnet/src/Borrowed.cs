using System;
using System.Collections;
using System.Collections.Generic;
using Karst.Interop;

namespace Karst;

/// <summary>
/// One of karst's arrays, read in place. Any thread may read it. Once karst has released it, reading
/// throws <see cref="ObjectDisposedException"/>.
/// </summary>
public readonly unsafe struct Borrowed<T> : IReadOnlyList<T> where T : unmanaged
{
    private readonly void* items;
    private readonly Lease lease;

    internal Borrowed(void* items, long length, Lease lease)
    {
        this.items = items;
        this.lease = lease;
        Length = items == null ? 0 : checked((int)length);
    }

    /// <summary>The number of values: 0 for an array that was not asked for.</summary>
    public int Length { get; }

    int IReadOnlyCollection<T>.Count => Length;

    /// <summary>One value. For many, <see cref="CopyTo"/> is much faster.</summary>
    public T this[int index]
    {
        get
        {
            using (lease.Hold()) return new ReadOnlySpan<T>(items, Length)[index];
        }
    }

    /// <summary>Copies all the values to the start of a span.</summary>
    public void CopyTo(Span<T> target)
    {
        using (lease.Hold()) new ReadOnlySpan<T>(items, Length).CopyTo(target);
    }

    /// <summary>A copy to keep.</summary>
    public T[] ToArray()
    {
        using (lease.Hold()) return new ReadOnlySpan<T>(items, Length).ToArray();
    }

    /// <summary>Goes through a copy.</summary>
    public IEnumerator<T> GetEnumerator() => ((IEnumerable<T>)ToArray()).GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>
    /// The memory itself, to upload with no copy. Only this call is checked: be done with the span
    /// before the view is next updated or disposed, or before the callback returns.
    /// </summary>
    public ReadOnlySpan<T> AsUnsafeSpan()
    {
        using (lease.Hold()) return new ReadOnlySpan<T>(items, Length);
    }
}
