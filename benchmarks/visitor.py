"""A visitor of the Payments page without a browser: it speaks the page's own protocol."""

import asyncio
import json
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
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
        answer = await asyncio.to_thread(self._post, action, edits=[(name, amount)], held=name)
        if answer.get("problem") or abs(answer["amounts"][party] - amount) > 0.01:
            raise RuntimeError(f"the board did not follow: {answer.get('problem')}")

    async def watch(self) -> None:
        """Ask for changes from other tabs as often as the browser does, until cancelled."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await asyncio.to_thread(self._post, "status")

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

    def _post(self, action: str, **fields: object) -> Any:
        host, port = self.socket.remote_address[:2]
        context = {key: self.board[key] for key in ("deal", "scenario", "author")}
        with closing(HTTPConnection(host, port, timeout=60)) as connection:
            connection.request(
                "POST", "/deal-sync", json.dumps({"action": action, **context, **fields})
            )
            return json.load(connection.getresponse())
