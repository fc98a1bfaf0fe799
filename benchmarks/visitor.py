"""A visitor of the Payments page without a browser: it speaks the page's own protocol."""

import asyncio
import json
import re
from asyncio import open_connection
from dataclasses import dataclass, field
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

POLL_SECONDS = 0.8


@dataclass
class Visitor:
    socket: ClientConnection
    query: str
    page: str = ""
    board: dict[str, Any] = field(default_factory=dict)
    # Connections that are kept open between requests, as a browser keeps them.
    idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = field(default_factory=list)

    @classmethod
    async def arrive(cls, url: str, query: str) -> "Visitor":
        address = url.replace("http", "ws") + "/_stcore/stream"
        socket = await connect(
            address, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None
        )
        visitor = cls(socket, query)
        await visitor.redraw()
        return visitor

    async def move(self, party: int, amount: float, *, release: bool) -> None:
        """Move a slider, and return when the board has its answer."""
        name = self.board["parties"][party]["name"]
        action = "save" if release else "preview"
        answer = await self._post(action, edits=[(name, amount)], held=name)
        if answer.get("problem") or abs(answer["amounts"][party] - amount) > 0.01:
            raise RuntimeError(f"the board did not follow: {answer.get('problem')}")

    async def watch(self) -> None:
        """Ask for changes from other tabs as often as the browser does, until cancelled."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await self._post("status")

    async def redraw(self) -> None:
        """Have the whole page drawn, as the browser does when the charts are in view."""
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name = self.query, "payments"
        state.page_script_hash = self.page
        await self.socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = reply.delta.new_element
            if reply.HasField("navigation"):
                self.page = reply.navigation.page_script_hash
            elif reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            elif element.HasField("exception"):
                raise RuntimeError(element.exception.message)
            elif element.bidi_component.component_name == "bbshare_board":
                self.board = json.loads(json.loads(element.bidi_component.json))
            elif reply.WhichOneof("type") == "script_finished" and self.board:
                return

    async def _post(self, action: str, **fields: object) -> Any:
        """Speak HTTP directly, because a client library would use as much CPU as the server."""
        host, port = self.socket.remote_address[:2]
        context = {key: self.board[key] for key in ("deal", "scenario", "author")}
        body = json.dumps({"action": action, **context, **fields})
        head = f"POST /deal-sync HTTP/1.1\r\nHost: {host}:{port}\r\nContent-Length: {len(body)}"
        while True:
            is_reused = bool(self.idle)
            reader, writer = self.idle.pop() if is_reused else await open_connection(host, port)
            writer.write(f"{head}\r\n\r\n{body}".encode())
            try:
                headers = await reader.readuntil(b"\r\n\r\n")
                break
            except (asyncio.IncompleteReadError, ConnectionError):
                if not is_reused:  # the server closes a connection that has been idle for long
                    raise
        length = int(re.findall(rb"content-length: (\d+)", headers.lower())[0])
        answer = json.loads(await reader.readexactly(length))
        self.idle.append((reader, writer))
        return answer
