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


@dataclass
class Visitor:
    socket: ClientConnection
    query: str
    page: str = ""
    board_id: str = ""
    fragment: str = ""
    board: dict[str, Any] = field(default_factory=dict)
    sent: int = 0

    @classmethod
    async def arrive(cls, url: str, query: str) -> "Visitor":
        address = url.replace("http", "ws") + "/_stcore/stream"
        socket = await connect(
            address, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None
        )
        visitor = cls(socket, query)
        await visitor._ask(None)
        await visitor._answer("")
        return visitor

    async def move(self, party: int, amount: float, *, release: bool) -> None:
        """Returns when the board has its answer."""
        moves = {"edits": {party: amount}, "held": party}
        if release:
            self.sent += 1
            await self._ask({"id": str(self.sent), **moves})
            await self._answer(str(self.sent))
        answer = self.board if release else await asyncio.to_thread(self._preview, moves)
        if answer.get("problem") or abs(answer["amounts"][party] - amount) > 0.01:
            raise RuntimeError(f"the board did not follow: {answer.get('problem')}")

    def _preview(self, moves: dict[str, Any]) -> Any:
        host, port = self.socket.remote_address[:2]
        with closing(HTTPConnection(host, port, timeout=60)) as connection:
            body = json.dumps({"deal": self.board["deal"], **moves})
            connection.request("POST", self.board["route"], body)
            return json.load(connection.getresponse())

    async def follow(self) -> None:
        """Have the charts under the board redrawn, as the browser does when they are in view."""
        self.sent += 1
        await self._ask({"id": str(self.sent), "action": "follow"})
        await self._answer(str(self.sent))

    async def _ask(self, message: dict[str, Any] | None) -> None:
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name, state.page_script_hash = (
            self.query,
            "payments",
            self.page,
        )
        if message:
            state.fragment_id = self.fragment
            state.widget_states.widgets.add(
                id=self.board_id, json_value=json.dumps({"message": message})
            )
        await self.socket.send(request.SerializeToString())

    async def _answer(self, wanted: str) -> None:
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = reply.delta.new_element
            if reply.HasField("navigation"):
                self.page = reply.navigation.page_script_hash
            elif reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            elif element.HasField("exception"):
                raise RuntimeError(element.exception.message)
            elif element.HasField("bidi_component"):
                self.board_id, self.fragment = element.bidi_component.id, reply.delta.fragment_id
                self.board = json.loads(json.loads(element.bidi_component.json))
                if self.board["answers"] == wanted:
                    return
