"""A UDP relay on loopback that loses packets, put between a page and its WebRTC peer."""

import random
import select
import socket
import threading

REROUTE = """
const original = RTCPeerConnection.prototype.setRemoteDescription;
RTCPeerConnection.prototype.setRemoteDescription = async function ({ type, sdp }) {
  const [, port] = /127\\.0\\.0\\.1 (\\d+) typ host/.exec(sdp);
  const rerouted = sdp.replaceAll(` ${port} typ host`, ` ${await relayTo(+port)} typ host`);
  return original.call(this, { type, sdp: rerouted });
};
"""


class LossyRelay:
    def __init__(self, page, loss=0.0):
        self.loss, self.lost, self.open = loss, 0, True
        page.expose_function("relayTo", self._relay_to)
        page.add_init_script(REROUTE)
        page.on("close", lambda _: setattr(self, "open", False))

    def _relay_to(self, port):
        relay = socket.socket(type=socket.SOCK_DGRAM)
        relay.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        relay.bind(("127.0.0.1", 0))
        threading.Thread(
            target=self._forward, args=(relay, ("127.0.0.1", port)), daemon=True
        ).start()
        return relay.getsockname()[1]

    def _forward(self, relay, server):
        dice, browser = random.Random(0), None
        with relay:
            while self.open:
                if not select.select([relay], [], [], 0.2)[0]:
                    continue
                data, sender = relay.recvfrom(2048)
                browser = browser if sender == server else sender
                if dice.random() < self.loss:
                    self.lost += 1
                else:
                    relay.sendto(data, browser if sender == server else server)
