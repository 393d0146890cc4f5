"""The least that a live stage could do: pass each datagram on to a WebSocket."""

import asyncio

from websockets.asyncio.server import ServerConnection, broadcast, serve

_viewers: set[ServerConnection] = set()


class _Relay(asyncio.DatagramProtocol):
    def datagram_received(self, data: bytes, address: object) -> None:
        broadcast(_viewers, data)


async def _watch(viewer: ServerConnection) -> None:
    _viewers.add(viewer)
    await viewer.wait_closed()


async def _main() -> None:
    loop = asyncio.get_running_loop()
    transport, _ = await loop.create_datagram_endpoint(_Relay, ("127.0.0.1", 0))
    async with serve(_watch, "127.0.0.1", 0, compression=None) as server:
        udp, tcp = transport.get_extra_info("sockname"), next(iter(server.sockets)).getsockname()
        print(f"msms://127.0.0.1:{udp[1]} http://127.0.0.1:{tcp[1]}", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_main())
