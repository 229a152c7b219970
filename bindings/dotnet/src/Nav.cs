using System;

namespace Karst;

/// <summary>A navigation mesh for one size of agent, which follows edits near its anchors.</summary>
public sealed unsafe partial class Nav
{
    /// <summary>Makes one place the only one that needs paths.</summary>
    public void SetAnchor(Anchor anchor) => SetAnchors(new ReadOnlySpan<Anchor>(&anchor, 1));
}
