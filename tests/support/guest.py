import json

import av
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

FROM_THE_FRONT = [-1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 600, 0, 1]


def closing_code(socket):
    with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        while True:
            socket.recv(120)
    return closed.value.rcvd.code


class Guest:
    """A client in plain Python, which takes its video over the WebSocket."""

    def __init__(self, member, session):
        self.socket = member.socket(f"/ws/sessions/{session}/", max_queue=None)
        self.decoder = av.CodecContext.create("h264", "r")
        self.state = self.hear(lambda told: told.get("subject"))

    def say(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def hear(self, wanted):
        while not (isinstance(told := self._next(), dict) and wanted(told)):
            pass
        return told

    def pose(self, number):
        eye = {"to_patient": FROM_THE_FRONT, "tangents": [-0.2, 0.2, -0.2, 0.2]}
        self.say("pose", id=number, size=[600, 600], eyes=[eye])

    def frame(self):
        while isinstance(told := self._next(), dict):
            pass
        bits = told[-8, (np.arange(16) * 2 + 1) * told.shape[1] // 48] > 128
        return int(bits @ 2 ** np.arange(16)), told[:-16]

    def _next(self):
        if isinstance(data := self.socket.recv(120), str):
            return json.loads(data)
        self.say("ack")
        return self.decoder.decode(av.Packet(data[1:]))[0].to_ndarray(format="gray")
