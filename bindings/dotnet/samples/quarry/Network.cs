namespace Quarry;

/// <summary>Stands for UDP on a bad day: it loses a tenth of the packets, and delays each by 50 to 150 ms.</summary>
internal sealed class Network
{
    public const double TickS = 1.0 / 30;

    private readonly PriorityQueue<Action, double> underWay = new();
    private readonly Random dice = new(1);
    private double nowS;

    public void Send(ReadOnlySpan<byte> data, Action<byte[]> receive)
    {
        if (dice.NextDouble() < 0.1) return;
        byte[] packet = data.ToArray();
        underWay.Enqueue(() => receive(packet), nowS + 0.05 + (0.1 * dice.NextDouble()));
    }

    public void Tick()
    {
        nowS += TickS;
        while (underWay.TryPeek(out _, out double dueS) && dueS <= nowS) underWay.Dequeue()();
    }
}
